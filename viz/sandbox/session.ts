// Carries out what is typed or pressed, at the playhead. A worker of its own keeps the cluster alive between inputs.

import type { Remote } from "comlink";
import { withoutActionsFrom } from "../../sim/console/edits.ts";
import {
  type ConsoleInput,
  type ConsoleReply,
  newTerminal,
  type Session,
  type Terminal,
} from "../../sim/console/index.ts";
import { withEngine } from "../engine/workers.ts";
import { word } from "../learn/words.ts";
import { draft, notice, playheadMs, playing, scenarioText, seek, setData, undo } from "../state/index.ts";
import { opening } from "../state/workspace.ts";
import type { Deed } from "./deeds.ts";
import {
  actionCount,
  addExchange,
  currentTerminal,
  forgetExchangesAfter,
  type Line,
  lastOf,
  pastOf,
  SHELL_PROMPT,
  terminals,
} from "./terminals.ts";
import { actionMs, justAfter, lastBeyond, noteActivity, untilReplayed, withTimeAhead } from "./time.ts";

const PRINT_EVERY_MS = 250;

let session: Promise<Remote<Session>> | null = null;
let queue: Promise<unknown> = Promise.resolve();

/** Returns a function that ends the session. */
export function startSession(): () => void {
  const controller = new AbortController();
  session = new Promise((resolve, reject) => {
    const keep = async (made: Promise<unknown>) => {
      resolve((await made) as Remote<Session>);
      await new Promise(() => {});
    };
    withEngine((engine) => keep(engine.session()), controller.signal).catch(reject);
  });
  queue = Promise.resolve();
  inTurn(async () => void (await session));
  let timer: ReturnType<typeof setTimeout>;
  const printSoon = () => {
    if (!controller.signal.aborted)
      timer = setTimeout(() => inTurn(printNews).then(printSoon), PRINT_EVERY_MS);
  };
  printSoon();
  return () => {
    clearTimeout(timer);
    controller.abort();
    session = null;
  };
}

/** Each input builds on the scenario that the one before it left. */
function inTurn<T>(job: () => Promise<T>): Promise<T | undefined> {
  const result = queue.then(job).catch(({ message }: Error) => {
    notice.value = { severity: "bad", text: message };
    return undefined;
  });
  queue = result;
  return result;
}

interface Outcome extends ConsoleReply {
  /** When the first input was entered. */
  fromMs: number;
  /** How many actions they added. */
  acted: number;
}

/** The inputs succeed together or change nothing. Null if the scenario was left meanwhile. */
async function ask(terminal: Terminal, inputs: ConsoleInput[], fromMs: number): Promise<Outcome | null> {
  const [opened, text, whole] = [opening.peek(), scenarioText.peek(), draft.peek()];
  const remote = await session;
  if (!remote || !whole) return null;
  const past = withoutActionsFrom(whole, justAfter(fromMs));
  let reply = { scenario: past, atMs: fromMs, terminal } as ConsoleReply;
  for (const input of inputs) {
    reply = await remote.enter(
      { scenario: reply.scenario, atMs: reply.atMs, terminal: reply.terminal },
      input,
    );
    if (reply.failed && inputs.length > 1) {
      reply.scenario = past;
      break;
    }
  }
  if (opening.peek() !== opened) return null;
  if (scenarioText.peek() !== text) return ask(terminal, inputs, fromMs);
  return { ...reply, fromMs, acted: (reply.scenario.timeline?.length ?? 0) - (past.timeline?.length ?? 0) };
}

/** An action in the past replaces what came after it, as typing does after an undo. */
async function enter(terminal: Terminal, inputs: ConsoleInput[]): Promise<Outcome | null> {
  const reply = await ask(terminal, inputs, actionMs());
  if (!reply) return null;
  notice.value = null;
  if (reply.acted === 0) lastBeyond(reply.atMs);
  else {
    const dropped = actionCount.peek() + reply.acted - (reply.scenario.timeline?.length ?? 0);
    forgetExchangesAfter(reply.fromMs);
    setData(withTimeAhead(reply.scenario, reply.atMs));
    if (dropped > 0)
      notice.value = {
        severity: "ok",
        text: word("futureDropped"),
        action: { label: word("undo"), act: undo },
      };
  }
  await untilReplayed();
  seek(Math.max(playheadMs.peek(), reply.atMs));
  noteActivity();
  if (reply.acted > 0) playing.value = true;
  return reply;
}

const printed = ({ output }: ConsoleReply): Line[] =>
  output.map(({ text, isError }) => ({ text, kind: isError ? "error" : "output" }));

function show(
  index: number,
  reply: Outcome,
  lines: Line[],
  left: Pick<ConsoleReply, "terminal" | "prompt" | "isBusy"> = reply,
): void {
  const { terminal, prompt, isBusy } = left;
  const { fromMs, atMs, scenario } = reply;
  addExchange(index, fromMs, {
    atMs,
    actions: scenario.timeline?.length ?? 0,
    lines,
    terminal,
    prompt,
    isBusy,
  });
}

const stateOf = (index: number) => lastOf(pastOf(terminals.peek()[index] ?? [], actionMs()));

export function type(input: { line: string } | { key: "ctrl-c" | "ctrl-d" }): Promise<void> {
  const index = currentTerminal.peek();
  return inTurn(async () => {
    const { terminal, prompt } = stateOf(index);
    const reply = await enter(terminal, [input]);
    const echo = "line" in input ? input.line : input.key === "ctrl-c" ? "^C" : "^D";
    if (reply) show(index, reply, [{ text: prompt + echo, kind: "typed" }, ...printed(reply)]);
  });
}

/** Resolves to whether it was done. The terminal shows its command too, unless a program is using that terminal. */
export async function perform(deedOf: () => Deed): Promise<boolean> {
  const isDone = await inTurn(async () => {
    const { command, actions } = deedOf();
    const reply = await enter(newTerminal, actions?.map((action) => ({ action })) ?? [{ line: command }]);
    if (!reply) return false;
    const index = currentTerminal.peek();
    const state = stateOf(index);
    if (state.prompt === SHELL_PROMPT)
      show(index, reply, [{ text: SHELL_PROMPT + command, kind: "button" }, ...printed(reply)], state);
    if (reply.failed)
      notice.value = { severity: "bad", text: reply.output.find(({ text }) => text !== "")?.text ?? "" };
    return !reply.failed;
  });
  return isDone === true;
}

/** Shows what the terminals' consumers have printed since they were last asked. */
async function printNews(): Promise<void> {
  const atMs = Math.floor(playheadMs.peek());
  for (const [index, exchanges] of terminals.peek().entries()) {
    const last = lastOf(pastOf(exchanges, Infinity));
    if (last.terminal === newTerminal || last.atMs >= atMs) continue;
    const reply = await ask(last.terminal, [{ waitMs: 0 }], atMs);
    if (reply && (reply.output.length > 0 || reply.prompt !== last.prompt))
      show(index, reply, printed(reply));
  }
}
