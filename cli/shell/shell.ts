// A console session on the command line: it prints the replies, reads the user's files, and saves the scenario.

import { readFileSync } from "node:fs";
import { type ConsoleInput, type ConsoleReply, newTerminal, Session } from "../../sim/console/index.ts";
import {
  decodeText,
  fileTooLarge,
  formatScenario,
  limits,
  type Scenario,
  withoutSecrets,
} from "../../sim/index.ts";
import { exitStatus, InputError } from "../failures.ts";
import { checkOutput, fileError, statOf, writeOutput } from "../files.ts";
import { print, tell } from "../output/terminal.ts";

export class Shell {
  hasExited = false;
  last: ConsoleReply;
  private readonly session: Session;
  private readonly saves: string[] = [];

  /** `inputs` are the files that `save` must not overwrite. */
  constructor(
    scenario: Scenario,
    private readonly inputs: string[],
  ) {
    const exit = { help: "exit ends the session, as Ctrl-D does.", run: () => this.exit() };
    const save = {
      help: "save FILE writes the session as a scenario, which highwater run and view replay.",
      run: (args: string[]) => this.planSave(args),
    };
    this.session = new Session({ readFile: (path) => this.readFile(path), commands: { save, exit } });
    this.last = this.session.enter({ scenario, atMs: 0, terminal: newTerminal }, { waitMs: 0 });
  }

  /** Returns the exit status. In a script, a refusal names its line. */
  async enter(input: ConsoleInput, lineNumber?: number): Promise<number> {
    this.last = this.session.enter(this.last, input);
    const { output, status } = this.last;
    const place = lineNumber && status === exitStatus.badInput ? `line ${lineNumber}: ` : "";
    for (let from = 0, to = 0; from < output.length; from = to) {
      const { isError } = output[from];
      while (output[to]?.isError === isError) to++;
      const lines = output.slice(from, to).map(({ text }) => text);
      if (!isError) print(lines);
      else
        process.stderr.write(lines.map((line) => `${line.replace(/^highwater: /, `$&${place}`)}\n`).join(""));
    }
    try {
      for (const path of this.saves.splice(0)) await this.save(path);
      return status;
    } catch (error) {
      // The session must outlive a full disk, or all of it would be lost.
      tell(messageOf(error));
      return exitStatus.badInput;
    }
  }

  async save(path: string): Promise<void> {
    const { scenario } = this.last;
    // The session played every request, so its replay must not skip ahead over a steady workload.
    const exact = scenario.producers?.some(({ rate }) => rate) && { exact: true };
    await writeOutput(path, `${formatScenario(withoutSecrets({ ...scenario, ...exact }))}\n`);
    tell(`Saved the session as ${path}, which highwater run and highwater view replay.`);
  }

  private exit(): undefined {
    this.hasExited = true;
  }

  private planSave(args: string[]): string | undefined {
    if (args.length !== 1) return "Give one file's name, as in: save session.json";
    try {
      checkOutput(args[0], this.inputs);
      this.saves.push(args[0]);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  private readFile(path: string): { text: string } | { problem: string } {
    const stats = statOf(path);
    if (stats && !stats.isFile()) return { problem: `${path}: This is not a plain file. Name one.` };
    if (stats && stats.size > limits.fileBytes)
      return { problem: `${path}: ${fileTooLarge(limits.fileBytes)}` };
    try {
      const text = decodeText(readFileSync(path));
      this.inputs.push(path);
      return { text };
    } catch (error) {
      return { problem: messageOf(fileError(path, "read", error)) };
    }
  }
}

function messageOf(error: unknown): string {
  if (error instanceof InputError) return error.message;
  throw error;
}
