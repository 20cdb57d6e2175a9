// Runs commands.txt through Kafka 4.1's own tools and through the console, and prints where they differ.
// With --record it starts real brokers and renews the recording. Without, it uses the recording.

import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { missingRequirements, VERSIONS } from "../real-kafka/harness/installation.ts";
import { differences, KNOWN_DIFFERENCES, playOnModel, withoutJvmDetail } from "./compare.ts";
import { playOnKafka } from "./real.ts";
import { commands, type Printed, RECORDING } from "./script.ts";

const { values } = parseArgs({ options: { record: { type: "boolean" } } });
if (values.record) {
  const missing = missingRequirements();
  if (missing.length > 0) throw new Error(`Recording needs ${missing.join("; ")}.`);
  const kafka = VERSIONS["4.1"] as string;
  const printed = (await playOnKafka(kafka, commands())).map(withoutJvmDetail);
  writeFileSync(RECORDING, `${JSON.stringify({ kafka, printed }, null, 1)}\n`);
}
const recording: { kafka: string; printed: Printed[] } = JSON.parse(readFileSync(RECORDING, "utf8"));
const found = differences(recording.printed, playOnModel(commands()));
for (const { command, real, model } of found)
  console.log(`$ ${command}\n${KNOWN_DIFFERENCES[command] ?? `--- Kafka\n${real}\n--- console\n${model}`}\n`);
if (found.some(({ command }) => !KNOWN_DIFFERENCES[command])) process.exitCode = 1;
const { length } = recording.printed;
console.log(
  `${length - found.length} of ${length} commands give what the tools of Kafka ${recording.kafka} gave.`,
);
