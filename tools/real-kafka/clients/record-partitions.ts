// Has each real client send 10,000 keys to one real broker with each of its partitioners.
// Writes test/real-kafka/client-partitions.json: npm run conformance:partitions

import { tmpdir } from "node:os";
import { join } from "node:path";
import { missingRequirements } from "../harness/installation.ts";
import { versionOf } from "../harness/libraries.ts";
import { Queue } from "../harness/queue.ts";
import { realScenarioOf, type Settings } from "../harness/scenario.ts";
import { sentRecords } from "../summary/records.ts";
import { RunLogs } from "../summary/run-logs.ts";
import { digestOf, KEYS, writePartitioning } from "./facts.ts";

const PARTITION_COUNTS = [12, 35];
const JAVA = ["java-2.8", "java-3.9", "java-4.1"];
const PARTITIONERS: { client: string; config: Settings }[] = [
  ...[...JAVA, "librdkafka", "kafkajs"].map((client) => ({ client, config: {} })),
  ...["consistent", "murmur2", "murmur2_random", "fnv1a", "fnv1a_random"].map((partitioner) => ({
    client: "librdkafka",
    config: { partitioner },
  })),
  { client: "kafkajs", config: { createPartitioner: "LegacyPartitioner" } },
];

const missing = missingRequirements();
if (missing.length > 0) {
  console.error(missing.map((need) => `The harness needs ${need}.`).join("\n"));
  process.exit(2);
}
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

const topics = PARTITION_COUNTS.map((partitions) => ({ name: `keys${partitions}`, partitions }));
const producers = PARTITIONERS.map(({ client, config }, index) => ({
  name: `producer${index}`,
  topic: topics[0].name,
  client,
  config: { ...config, ...(client === "kafkajs" && { messages: 500 }) },
}));
const scenario = realScenarioOf(
  "clients",
  JSON.stringify({
    kafka: "4.1",
    kraft: { controllers: 1, combined: true },
    duration: "45s",
    brokers: 1,
    topics,
    producers,
    timeline: producers.flatMap(({ name: producer }, index) =>
      topics.map(({ name: topic }) => ({
        at: `${2 + 2 * index}s`,
        do: "produce",
        producer,
        topic,
        keys: KEYS,
      })),
    ),
  }),
);

const logs = join(tmpdir(), "highwater-real-kafka");
const queue = new Queue({
  runs: 1,
  jobs: 1,
  logs,
  resume: process.argv.includes("--resume"),
  logRequests: false,
  stockJvm: false,
});
const [directory] = await (await queue.start(scenario)).done;
const acked = sentRecords(new RunLogs(directory)).filter(({ fate }) => fate === "acked");

function digestFor(producer: string, topic: string): string {
  const sent = acked.filter(
    (record) => record.producer === producer && record.partition.startsWith(`${topic}-`),
  );
  if (sent.length !== KEYS.length) throw new Error(`${producer} wrote only ${sent.length} keys to ${topic}`);
  return digestOf(sent.map(({ partition }) => Number(partition.slice(topic.length + 1))));
}

writePartitioning(
  PARTITIONERS.map(({ client, config }, index) => ({
    client,
    version: versionOf(client),
    config,
    digests: Object.fromEntries(
      topics.map(({ name, partitions }) => [partitions, digestFor(producers[index].name, name)]),
    ),
  })),
);
