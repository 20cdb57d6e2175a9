// A console on a simulated cluster. Each call takes a scenario, a time and some input, and gives back the output,
// the longer scenario and the later time.

import { withEscapes } from "../kernel/safe-text.ts";
import { figure } from "../kernel/wording.ts";
import { limits } from "../scenario/schema/limits.ts";
import { ScenarioError } from "../scenario/schema/problems.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import type { Context, Host } from "./command.ts";
import type { LiveAction } from "./edits.ts";
import { Refusal } from "./failures.ts";
import { commandNames, Interpreter } from "./interpreter.ts";
import { JobControl } from "./job-control.ts";
import { LiveRun } from "./live-run.ts";
import { hasPrompt, programOf, runsKafkaTool, startOf, withoutPrompt } from "./shell/pasted.ts";
import { parse } from "./shell/syntax.ts";
import { copyOf, foregroundOf, type Terminal } from "./terminal.ts";

export interface ConsoleState {
  scenario: Scenario;
  atMs: number;
  terminal: Terminal;
}

export type ConsoleInput =
  /** One line or several. In a script, a producer gathers its lines and sends them when it ends. */
  | { line: string; isScript?: boolean }
  /** "hang-up" ends everything that runs in this terminal. */
  | { key: "ctrl-c" | "ctrl-d" | "hang-up" }
  /** With 0, it only prints what has come in by now. */
  | { waitMs: number }
  | { action: LiveAction };

export interface OutputLine {
  /** It holds no control character but the tab. */
  text: string;
  /** It goes to standard error. */
  isError: boolean;
}

export interface ConsoleReply extends ConsoleState {
  output: OutputLine[];
  /** "$ " for a command, ">" for a producer's next record, "> " for the rest of a command, or "" while `isBusy`. */
  prompt: string;
  /** A consumer holds the terminal. */
  isBusy: boolean;
  /** 0, or 1 if one of Kafka's tools exited with an error, or 2 if the console itself refused something. */
  status: number;
  failed: boolean;
}

export class Session {
  private run: LiveRun | null = null;

  constructor(private readonly host: Host = {}) {}

  /** Bad input shows in the reply. Only a scenario that is not valid to begin with throws. */
  enter({ scenario, atMs, terminal }: ConsoleState, input: ConsoleInput): ConsoleReply {
    const turn = new Turn(this.runAt(scenario, atMs), copyOf(terminal), this.host);
    turn.take(input);
    return turn.reply();
  }

  /** The last run goes on if it can. After a rewind or an edit, the scenario is played again from the start. */
  private runAt(scenario: Scenario, atMs: number): LiveRun {
    const last = this.run;
    const isSame =
      last && (last.scenario === scenario || JSON.stringify(last.scenario) === JSON.stringify(scenario));
    const run = isSame && last.nowMs <= Math.ceil(atMs) ? last : new LiveRun(scenario);
    this.run = run;
    run.runTo(atMs);
    return run;
  }
}

/** One call of `enter`. */
class Turn {
  private readonly output: OutputLine[] = [];
  private readonly context: Context;
  private readonly jobs: JobControl;
  private status = 0;

  constructor(
    private readonly run: LiveRun,
    private readonly terminal: Terminal,
    host: Host,
  ) {
    const print = (isError: boolean) => (text: string) =>
      void this.output.push({ text: withEscapes(text), isError });
    this.context = {
      run,
      host,
      out: print(false),
      err: print(true),
      note: (text) => print(true)(`highwater: ${text}`),
      readFile(path) {
        const own = terminal.files.get(path);
        const found = own !== undefined ? { text: own } : host.readFile?.(path);
        if (found && "text" in found) return found.text;
        throw new Refusal(
          found?.problem ?? `There is no file ${path} here. Make one with: echo TEXT > ${path}`,
        );
      },
    };
    this.jobs = new JobControl(terminal, this.context);
  }

  take(input: ConsoleInput): void {
    const { jobs, run } = this;
    this.attempt(() => jobs.report());
    if ("line" in input) {
      for (const line of input.line.replace(/\r?\n$/, "").split(/\r\n|\r|\n/))
        this.attempt(() => this.read(line, input.isScript ?? false));
      if (!input.isScript) this.attempt(() => jobs.flush());
    } else if ("key" in input) this.attempt(() => this.press(input.key));
    else if ("waitMs" in input) this.attempt(() => jobs.pass(input.waitMs));
    else this.attempt(() => void run.act(input.action));
  }

  reply(): ConsoleReply {
    const { run, terminal, output, status } = this;
    const isBusy = foregroundOf(terminal) !== undefined;
    const prompt = terminal.unfinished ? "> " : terminal.producer ? ">" : isBusy ? "" : "$ ";
    return {
      scenario: run.scenario,
      atMs: run.nowMs,
      terminal,
      output,
      prompt,
      isBusy,
      status,
      failed: status !== 0,
    };
  }

  /** Returns the exit status of this step. */
  private attempt(step: () => unknown): number {
    let status = 2;
    try {
      status = Number(step() ?? 0);
    } catch (error) {
      if (error instanceof Refusal) this.context.note(error.message);
      else if (!(error instanceof ScenarioError)) throw error;
      else
        for (const message of new Set(error.problems.map((problem) => problem.message)))
          this.context.note(message);
    }
    this.status = Math.max(this.status, status);
    return status;
  }

  private press(key: "ctrl-c" | "ctrl-d" | "hang-up"): number {
    const { terminal, jobs } = this;
    const { unfinished } = terminal;
    terminal.unfinished = null;
    // A consumer does not read its input, so Ctrl-D does not end it.
    const status = key === "ctrl-d" && !terminal.producer ? 0 : jobs.interrupt();
    for (const job of key === "hang-up" ? terminal.consumers : []) jobs.end(job);
    if (unfinished && key !== "ctrl-c")
      throw new Refusal(
        `The input ended in the middle of a command. ${unfinished.awaits ? `It needs a line with ${unfinished.awaits}.` : "Close its quotes or its loop."}`,
      );
    return status;
  }

  private read(line: string, isScript: boolean): number {
    const { terminal } = this;
    const { unfinished, producer } = terminal;
    // biome-ignore lint/suspicious/noControlCharactersInRegex: a script may hold the keys themselves
    const [, before, key] = /^(.*?)(\^[CD]|[\x03\x04])\s*$/s.exec(line) ?? [];
    if (key && /^>?\s*$/.test(before))
      return this.press(
        key === "^C" || key === "\x03" ? "ctrl-c" : isScript && !producer ? "ctrl-c" : "ctrl-d",
      );
    if (unfinished) {
      if (unfinished.text.length > limits.fileBytes) {
        terminal.unfinished = null;
        throw new Refusal(`The command is too long: the limit is ${figure(limits.fileBytes)} characters.`);
      }
      const text = `${unfinished.text}${unfinished.text.endsWith("\\\n") ? line.replace(/^> /, "") : line}\n`;
      if (unfinished.awaits === "" || line.trim() === unfinished.awaits) return this.execute(text, isScript);
      terminal.unfinished = { ...unfinished, text };
      return 0;
    }
    const command = withoutPrompt(line);
    const name = programOf(command.trim().split(/\s/)[0]);
    const isKnown = commandNames.includes(name) || Object.hasOwn(this.context.host.commands ?? {}, name);
    if (producer && !runsKafkaTool(line) && !(isKnown && line.startsWith("$ "))) {
      if (/^(exit|save \S+|sleep \d+|broker [a-z-]+ \d+)$/.test(line))
        this.context.note(
          `"${line}" is sent as a record. To run it as a command, first end the producer with ${isScript ? "a line ^D" : "Ctrl-D"}.`,
        );
      producer.held += `${line.replace(/^>/, "")}\n`;
      return 0;
    }
    // Empty lines before the next command only set it apart.
    while (producer?.held.endsWith("\n\n")) producer.held = producer.held.slice(0, -1);
    // What is typed while a consumer runs goes nowhere, and is often the output that an example shows. A script
    // without prompts shows no output, so there it is a mistyped command.
    const { exampleOutput } = terminal;
    const goesNowhere =
      foregroundOf(terminal) !== undefined && (!isScript || exampleOutput !== null || /^\s*(#|$)/.test(line));
    const isOutput = goesNowhere || exampleOutput?.includes(startOf(line));
    if (isOutput && !isKnown && !hasPrompt(line) && !runsKafkaTool(line) && !/^\s*(export )?\w+=/.test(line))
      return 0;
    const printedBefore = this.output.length;
    const status = this.execute(`${command}\n`, isScript);
    if (command.trim() !== "")
      terminal.exampleOutput = hasPrompt(line)
        ? [...new Set(this.output.slice(printedBefore).map(({ text }) => startOf(text)))]
        : null;
    return status;
  }

  private execute(text: string, isScript: boolean): number {
    const { terminal, jobs } = this;
    terminal.unfinished = null;
    const parsed = parse(text);
    if ("awaits" in parsed) {
      terminal.unfinished = { text, awaits: parsed.awaits };
      return 0;
    }
    const interpreter = new Interpreter(this.context, jobs, isScript);
    let last = { status: 0, end: ";" };
    for (const pipeline of parsed) {
      const isSkipped = last.end === (last.status === 0 ? "||" : "&&");
      this.attempt(() => jobs.interrupt());
      // A pipeline that the console refuses has failed.
      let status = isSkipped ? last.status : 2;
      if (!isSkipped)
        this.attempt(() => {
          status = interpreter.run(pipeline);
        });
      last = { status, end: pipeline.end };
      jobs.report();
    }
    return interpreter.toolStatus;
  }
}
