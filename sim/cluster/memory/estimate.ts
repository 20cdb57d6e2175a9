// How much memory a run takes at the least: for its plan, and for what it has gathered since it began.

import { strategyOf } from "../../clients/producer/partitioner-factory.ts";
import { entryOf, sumOf } from "../../kernel/collections.ts";
import { SECOND } from "../../kernel/time.ts";
import type { ClusterView } from "../../observe/view/cluster-view.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { type ClusterPlan, type ProducerPlan, writersIn } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";

export interface MemoryUse {
  /** In the plural, for a message. */
  what: string;
  count: number;
  bytes: number;
  /** The scenario's field that has the most effect on it. */
  field: "topics" | "producers" | "groups" | "brokers";
}

/** The heap that each of these holds in Node 20, rounded down. `npm run bench -- clients` shows the sum beside real runs. */
const BYTES = {
  /** With its part of the report. */
  partition: 900,
  replica: 600,
  partitionRead: 1100,
  partitionWritten: 1500,
  /** For each group that reads what a producer has written to a partition. */
  streamRead: 200,
  connection: 3000,
  client: 10_000,
};

/** The same for what a run gathers as it goes. An event's figure includes its part of the story and the digest. */
const GATHERED_BYTES = { event: 500, batch: 200 };

export function gatheredBytes({ eventIndex, logs }: ClusterView): number {
  // Replicas share their batches, so only the longest log of each partition counts.
  const batches = new Map<TopicPartition, number>();
  for (const disk of logs.disks.values())
    for (const [tp, log] of disk) batches.set(tp, Math.max(batches.get(tp) ?? 0, log.batches.length));
  return (
    eventIndex.events.length * GATHERED_BYTES.event +
    sumOf(batches.values(), (count) => count) * GATHERED_BYTES.batch
  );
}

export function memoryUses(plan: Plan): MemoryUse[] {
  const counts = plan.clusters.map((cluster) => countsOf(cluster, plan));
  const total = (name: keyof (typeof counts)[number]) => Math.round(sumOf(counts, (each) => each[name]));
  const use = (what: string, field: MemoryUse["field"], name: keyof typeof BYTES, more = 0) => ({
    what,
    field,
    count: total(name),
    bytes: total(name) * BYTES[name] + more,
  });
  return [
    use("replicas", "topics", "replica", total("partition") * BYTES.partition),
    use("pairs of a group and a partition that it reads", "groups", "partitionRead"),
    use(
      "pairs of a producer and a partition that it writes to",
      "producers",
      "partitionWritten",
      total("streamRead") * BYTES.streamRead,
    ),
    use("connections to brokers", "brokers", "connection"),
    use("clients", "groups", "client"),
  ];
}

function countsOf(cluster: ClusterPlan, plan: Plan): Record<keyof typeof BYTES, number> {
  const { brokers, groups, brokerConfig } = cluster;
  const topics = topicsOf(cluster, plan);
  const partitionsOf = (topic: string) => topics.get(topic)?.partitions ?? brokerConfig["num.partitions"];
  const partition = sumOf(topics.values(), ({ partitions }) => partitions);
  const replica = sumOf(topics.values(), (each) => each.partitions * each.replicationFactor);
  const counts = {
    partition,
    replica,
    partitionRead: 0,
    partitionWritten: 0,
    streamRead: 0,
    connection: Math.min(replica - partition, brokers.length * (brokers.length - 1)),
    client: 0,
  };
  const readers = new Map<string, number>();
  for (const { topics: read, consumers, startUs } of groups) {
    if (consumers === 0 || startUs >= plan.durationUs) continue;
    const partitions = sumOf(read, partitionsOf);
    for (const topic of read) readers.set(topic, (readers.get(topic) ?? 0) + 1);
    counts.partitionRead += partitions;
    counts.connection += consumers + Math.min(partitions, consumers * brokers.length);
    counts.client += consumers;
  }
  for (const producer of writersIn(cluster)) {
    const { instances } = producer;
    const weights = sumOf(producer.topics, ({ weight }) => weight);
    let partitions = 0;
    for (const { name, weight } of producer.topics) {
      const used = Math.min(partitionsOf(name), partitionsChosen(producer, weight / weights, plan));
      partitions += used;
      counts.streamRead += instances * used * (readers.get(name) ?? 0);
    }
    counts.partitionWritten += instances * partitions;
    counts.connection += instances * Math.min(1 + partitions, brokers.length);
    counts.client += instances;
  }
  return counts;
}

/** With what the timeline creates and adds. A topic that it deletes still counts, since it was there. */
function topicsOf({ topics, prefix, brokerConfig }: ClusterPlan, { timeline }: Plan) {
  const sizes = new Map(
    topics.map(({ name, partitions, replicationFactor }) => [name, { partitions, replicationFactor }]),
  );
  const usual = () => ({ partitions: 0, replicationFactor: brokerConfig["default.replication.factor"] });
  for (const step of timeline) {
    if (step.do === "create-topic" && step.cluster === prefix) sizes.set(step.topic.name, { ...step.topic });
    if (step.do !== "add-partitions" || step.cluster !== prefix) continue;
    const size = entryOf(sizes, step.topic, usual);
    size.partitions = Math.max(size.partitions, step.total);
  }
  return sizes;
}

/** About how many times one instance picks a partition of a topic that gets this share of its records. */
function partitionsChosen(producer: ProducerPlan, share: number, { durationUs }: Plan): number {
  const { partitioner, config, client, keys, rate, instances, recordSize, startUs, stopUs } = producer;
  const records = (share * rate * Math.max(0, Math.min(stopUs, durationUs) - startUs)) / SECOND / instances;
  const strategy = strategyOf(partitioner, config, client.rules, keys.length > 0);
  if (strategy === "by-key") return Math.min(records, keys.length);
  if (strategy === "one-partition") return Math.min(records, 1);
  if (strategy === "round-robin" || strategy === "random") return records;
  // A sticky partitioner moves on at the latest when it has filled a batch.
  return Math.min(records, 1 + (records * recordSize) / Math.max(1, config["batch.size"]));
}
