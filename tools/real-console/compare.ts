// Plays the script in the console, and holds what it prints against what Kafka's own tools printed.

import { emptyCluster, newTerminal, Session } from "../../sim/console/index.ts";
import type { Printed } from "./script.ts";

const SERVER = "--bootstrap-server localhost:9092";

/** Each command on which the console differs, and why. */
export const KNOWN_DIFFERENCES: Record<string, string> = {
  "kafka-topics.sh --list --bootstrap-server localhost":
    "Any address means the simulated cluster, even without a port.",
  "kafka-topics.sh": "The help is the console's own.",
  [`kafka-console-consumer.sh ${SERVER} --topic orders --max-messages many`]:
    "Kafka reads this flag only once its consumer runs, and so first reports 0 messages.",
  [`kafka-configs.sh ${SERVER} --describe --topic orders --all`]:
    "Only the simulated settings have defaults.",
  [`kafka-configs.sh ${SERVER} --describe --topic my.users`]:
    "A setting that is not simulated has no default among its synonyms.",
};

export function playOnModel(commands: readonly string[]): Printed[] {
  const session = new Session();
  let state = { scenario: emptyCluster, atMs: 0, terminal: newTerminal };
  const inBackground: string[] = [];
  return commands.flatMap((command) => {
    const reply = session.enter(state, { line: command, isScript: true });
    // A real producer that is given no input ends at once.
    const closing = session.enter(reply, { key: "ctrl-d" });
    state = closing;
    const output = [...reply.output, ...closing.output];
    const [out, err] = [false, true].map((wanted) =>
      output.filter(({ isError }) => isError === wanted).map(({ text }) => text),
    );
    if (command.endsWith("&")) inBackground.push(...out);
    if (/^(sleep|broker) |&$/.test(command)) return [];
    if (command.startsWith("kill")) out.unshift(...inBackground.splice(0));
    return { command, out, err, status: reply.status };
  });
}

/** Takes out of a real run what only a JVM has: stack traces, the log's layout, and the table of options. */
export function withoutJvmDetail({ err, ...printed }: Printed): Printed {
  const table = err.findIndex((line) => /^Option +Description/.test(line));
  const own = (table < 0 ? err : err.slice(0, table))
    .filter((line) => !/^(\s+at |\s+\.\.\. \d+ more|Caused by: | \(org\.apache\.\S+\)$)/.test(line))
    // The clients' own warnings, about metadata and retries, are not reproduced.
    .filter((line) => !/\] WARN \[(Producer|Consumer|AdminClient) /.test(line))
    .map((line) => line.replace(/^\[[\d :,-]+\] (.*?)(?: \(org\.apache\.\S+\))?$/, "$1"));
  return { ...printed, err: own };
}

/** What Kafka draws at random or takes from its machine. */
const VARYING: [RegExp, string][] = [
  [/TopicId: \S+/, "TopicId: ID"],
  [/CreateTime:\d+/, "CreateTime:TIME"],
  [/^console-consumer-\d+$/, "console-consumer-N"],
  [/console-consumer-[\da-f-]{8,36} +\/\S+ +/, "MEMBER HOST "],
  [/CONSUMER-ID {2,}HOST +/, "CONSUMER-ID HOST "],
  [/(localhost|broker-\d+):\d+ +\(\d+\) +/, "COORDINATOR "],
];

/** Kafka lists these in the order of a hash table, or as the brokers happen to answer. */
const hasNoOrder = (command: string) =>
  /^kill|--include|groups.* --list|--export|consumer.sh.* --topic orders/.test(command);
const sortedList = (line: string) =>
  line.replace(/(?<=Configs: |must be one of: |Valid states are: ).*/, (list) =>
    list.split(/, ?/).sort().join(),
  );

function comparable({ command, out, err, status }: Printed): string {
  const clean = (lines: string[]) =>
    lines.map((line) =>
      sortedList(VARYING.reduce((text, [pattern, name]) => text.replace(pattern, name), line)).trimEnd(),
    );
  const printed = hasNoOrder(command) ? clean(out).sort() : clean(out);
  const complaints = clean(err).filter((line) => line !== "" && !line.startsWith("highwater: "));
  return [
    ...printed.map((line) => `out: ${line}`),
    ...complaints.map((line) => `err: ${line}`),
    `exit ${status}`,
  ].join("\n");
}

export interface Difference {
  command: string;
  real: string;
  model: string;
}

export function differences(real: readonly Printed[], model: readonly Printed[]): Difference[] {
  return real
    .map((printed, index) => ({
      command: printed.command,
      real: comparable(printed),
      model: comparable(model[index]),
    }))
    .filter(({ real, model }) => real !== model);
}
