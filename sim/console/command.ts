// What a command is given, and what the commands share.

import { MS, SECOND } from "../kernel/time.ts";
import { quote } from "../scenario/schema/problems.ts";
import type { LiveAction } from "./edits.ts";
import { JavaException, Refusal, timedOut } from "./failures.ts";
import type { LiveRun } from "./live-run.ts";

export interface Printer {
  out(line: string): void;
  err(line: string): void;
  /** A remark of the console's own, which Kafka's tools do not print. */
  note(text: string): void;
}

/** What the program around the console adds to it. */
export interface Host {
  /** The text of a file that a command names, or else a sentence on why it cannot be read. */
  readFile?(path: string): { text: string } | { problem: string };
  /** Commands of its own, each with its line for `help`. One that cannot run returns a sentence on why. */
  commands?: Record<string, { help: string; run(args: string[]): string | undefined }>;
}

export interface Context extends Printer {
  run: LiveRun;
  host: Host;
  /** Throws a Refusal if there is no such file. */
  readFile(path: string): string;
}

/** Time 0 of a run is 2025-01-01T00:00:00Z, for the timestamps of records and for `--to-datetime`. */
export const EPOCH_MS = 1_735_689_600_000;

/** The default of `default.api.timeout.ms`. */
export const API_TIMEOUT_MS = (60 * SECOND) / MS;

/** A real tool takes about this long to start, so by then the last one's change has reached every broker. */
const TOOL_START_MS = 1000;

/** The lines of a text. The break after the last one starts no other. */
export const linesOf = (text: string): string[] =>
  text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);

/** Waits, as a tool does, until some broker can answer. */
export function reachCluster(run: LiveRun, call: string): void {
  const { registered } = run.observer.clusterView;
  const brokers = () => run.observer.clusterView.topology.ofKind("broker", run.metadata.cluster);
  const isUp = () => brokers().some(({ name, state }) => state === "running" && registered.has(name));
  if (!run.waitFor(isUp, API_TIMEOUT_MS)) throw timedOut(call);
}

/** Carries out an operator's action. `known` has Kafka's exception for the error codes that the caller expects. */
export function administer(
  run: LiveRun,
  call: string,
  actions: LiveAction[],
  known: Record<string, JavaException> = {},
): void {
  const reason = run.ask(...actions);
  if (reason === null) {
    run.runTo(run.nowMs + TOOL_START_MS);
    return;
  }
  const [, code = ""] = /\((\w+)\)$/.exec(reason) ?? [];
  if (code === "REQUEST_TIMED_OUT" || code === "COORDINATOR_NOT_AVAILABLE") throw timedOut(call);
  throw known[code] ?? new Refusal(`The cluster refused: ${reason}.`);
}

/** Runs a tool's body, and lets the tool print an exception in its own way. Returns the exit status. */
export function catching(body: () => unknown, print: (exception: JavaException) => number): number {
  try {
    body();
    return 0;
  } catch (error) {
    if (error instanceof JavaException) return print(error);
    throw error;
  }
}

const MOST_REPETITIONS = 3;

/** Null if it is no regular expression. One that could take very long to match is refused. */
export function patternOf(source: string, { isWhole = true, flags = "" } = {}): RegExp | null {
  const bare = source.replace(/\\.|\[[^\]]*\]/g, "x").replace(/\(\?/g, "(");
  const choices = bare.includes("(") ? [bare] : bare.split("|");
  if (/\)[*+{]/.test(bare) || choices.some((choice) => choice.split(/[*+?{]/).length > MOST_REPETITIONS + 1))
    throw new Refusal(
      `${quote(source)} could take very long to match. Repeat no group, and use at most three of * + ? in each choice.`,
    );
  try {
    const pattern = new RegExp(source, flags);
    return isWhole ? new RegExp(`^(?:${source})$`, flags) : pattern;
  } catch {
    return null;
  }
}
