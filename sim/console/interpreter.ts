// Runs one pipeline of commands.

import { nearest, quote } from "../scenario/schema/problems.ts";
import { type Context, linesOf } from "./command.ts";
import { Refusal } from "./failures.ts";
import { DELIVERY_MS, type JobControl } from "./job-control.ts";
import { endConsumer, isOver, startConsumer } from "./jobs/consumer-job.ts";
import { closeProducer, producerJob, sendLines } from "./jobs/producer-job.ts";
import { builtins } from "./shell/builtins.ts";
import { programOf, WRAPPERS } from "./shell/pasted.ts";
import { expand, type Pipeline, type SimpleCommand, type Word } from "./shell/syntax.ts";
import { textCommands } from "./shell/text-commands.ts";
import { launch } from "./tool.ts";
import { configs } from "./tools/configs.ts";
import { type ConsumerSetup, consumer } from "./tools/consumer.ts";
import { groups } from "./tools/groups.ts";
import { type ProducerSetup, producer } from "./tools/producer.ts";
import { topics } from "./tools/topics.ts";

const adminTools = [topics, groups, configs];
const toolNames = [...adminTools, producer, consumer].map(({ name }) => name);

export const commandNames: readonly string[] = [
  ...toolNames,
  ...Object.keys(builtins),
  ...Object.keys(textCommands),
];

/** The steps of Kafka's quickstart that come before the first topic. */
const STARTS_CLUSTER = ["kafka-server-start", "zookeeper-server-start", "kafka-storage"];
/** How long a consumer that nobody will interrupt may wait for the records that `--max-messages` asks for. */
const UNATTENDED_WAIT_MS = 60_000;

/** Where a command stands in its pipeline. */
interface Place {
  /** Null if it reads the terminal. */
  input: string | null;
  /** Its output goes into a pipe or a file. */
  isPiped: boolean;
  isBackground: boolean;
}

export class Interpreter {
  /** The gravest exit status of Kafka's tools so far. A grep that finds nothing is no error. */
  toolStatus = 0;

  constructor(
    private readonly context: Context,
    private readonly jobs: JobControl,
    /** Nobody is there to press Ctrl-C. */
    private readonly isScript: boolean,
  ) {}

  /** Returns the exit status of the last command. */
  run({ commands, end }: Pipeline): number {
    const { context } = this;
    let piped: string | null = null;
    let status = 0;
    for (const [index, command] of commands.entries()) {
      const { input, output, errors } = command;
      const isPiped = index < commands.length - 1 || output !== undefined;
      let text = "";
      const write = (more: string) => {
        if (isPiped) text += more;
        else for (const line of linesOf(more)) context.out(line);
      };
      const out = (line: string) => write(`${line}\n`);
      const err = { dropped() {}, output: out, terminal: context.err }[errors ?? "terminal"];
      const given =
        input && ("file" in input ? context.readFile(this.textOf(input.file)) : this.textOf(input.text));
      const place = { input: given ?? piped, isPiped, isBackground: end === "&" };
      status = this.runCommand(command, place, { ...context, out, err }, write);
      if (output) this.writeFile(this.textOf(output.file), text, output.appends);
      piped = output ? "" : text;
    }
    return status;
  }

  private textOf(word: Word): string {
    return expand(word, this.jobs.terminal.variables).join(" ");
  }

  private writeFile(path: string, text: string, appends: boolean): void {
    const { terminal } = this.jobs;
    if (path === "/dev/null") return;
    terminal.files = new Map(terminal.files).set(
      path,
      (appends ? (terminal.files.get(path) ?? "") : "") + text,
    );
    this.context.note(`${path} is kept for this session, and is not written to a disk.`);
  }

  private runCommand(
    { words }: SimpleCommand,
    place: Place,
    context: Context,
    write: (text: string) => void,
  ): number {
    const { terminal } = this.jobs;
    const all = words.flatMap((word) => expand(word, terminal.variables));
    const assignments = all
      .slice(all[0] === "export" ? 1 : 0)
      .map((word) => /^([A-Za-z_]\w*)=(.*)$/s.exec(word));
    if (assignments.every((found) => found !== null)) {
      terminal.variables = new Map([
        ...terminal.variables,
        ...assignments.map(([, name, value]) => [name, value] as const),
      ]);
      return 0;
    }
    const toolAt = WRAPPERS.includes(all[0])
      ? all.findIndex((word) => toolNames.includes(programOf(word)))
      : 0;
    const [word, ...args] = all.slice(Math.max(0, toolAt));
    const name = programOf(word);
    const { commands: ofHost = {} } = context.host;
    if (toolNames.includes(name)) {
      const status = this.runTool(name, args, all.join(" "), place, context);
      this.toolStatus = Math.max(this.toolStatus, status);
      return status;
    }
    if (Object.hasOwn(textCommands, name)) {
      const result = textCommands[name](args, place.input ?? "", context);
      const { text, status } = typeof result === "string" ? { text: result, status: 0 } : result;
      write(text);
      return status;
    }
    if (Object.hasOwn(builtins, name)) builtins[name](args, context, this.jobs);
    else if (Object.hasOwn(ofHost, name)) {
      const problem = ofHost[name].run(args);
      if (problem !== undefined) throw new Refusal(problem);
    } else if (STARTS_CLUSTER.includes(name))
      context.note("The simulated cluster runs already. To bring a broker back: broker start ID");
    else throw new Refusal(unknownCommand(name));
    return 0;
  }

  private runTool(name: string, args: string[], command: string, place: Place, context: Context): number {
    const tool = adminTools.find((each) => each.name === name);
    if (tool) return launch(tool, args, context);
    if (name === producer.name) return this.produce(launch(producer, args, context), place, context);
    return this.consume(launch(consumer, args, context), command, place, context);
  }

  private produce(setup: ProducerSetup | number, { input }: Place, context: Context): number {
    if (typeof setup === "number") return setup;
    const job = producerJob(setup);
    if (input === null) {
      this.jobs.terminal.producer = { ...job, held: "" };
      return 0;
    }
    const status = sendLines(job, linesOf(input), context);
    closeProducer(job, context);
    this.jobs.pass(DELIVERY_MS);
    return status;
  }

  private consume(
    setup: ConsumerSetup | number,
    command: string,
    { isPiped, isBackground }: Place,
    context: Context,
  ): number {
    if (typeof setup === "number") return setup;
    if (isPiped && isBackground)
      throw new Refusal(
        "A consumer in the background prints to the terminal. Leave out the pipe or the file.",
      );
    const { run } = context;
    const { consumers } = this.jobs.terminal;
    const job = startConsumer(setup, command, context);
    const endsByItself = job.timeoutMs !== null || job.maxMessages !== null;
    if (endsByItself && !isBackground && (isPiped || this.isScript))
      run.waitFor(
        () => isOver(job, run),
        Math.min(job.timeoutMs ?? 0, 10 * UNATTENDED_WAIT_MS) + UNATTENDED_WAIT_MS,
      );
    if (isPiped || isOver(job, run)) endConsumer(job, context);
    else consumers.push(job);
    if (isBackground) {
      job.number = consumers.reduce((most, { number }) => Math.max(most, number ?? 0), 0) + 1;
      context.note(`[${job.number}] ${job.node} reads in the background. To stop it: kill %${job.number}`);
    }
    return 0;
  }
}

function unknownCommand(name: string): string {
  const meant = nearest(name, commandNames);
  if (meant && meant.length - name.length < 3 && name.length - meant.length < 3)
    return `${quote(name)}: command not found. Did you mean ${meant}?`;
  if (name.startsWith("kafka-")) return `${name} is not simulated. These are: ${toolNames.join(", ")}.`;
  return `${quote(name)}: command not found. Type help to see the commands.`;
}
