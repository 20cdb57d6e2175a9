// What a window must show of each producer, for steps to stand in for its requests.

import type { Producer } from "../../clients/producer/producer.ts";
import { entryOf, groupedBy, sumOf } from "../../kernel/collections.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import { producerNameOf } from "../../protocol/node-context.ts";
import type { TopicConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { ProducerPlan } from "../../scenario/plan/cluster-plan.ts";
import { isSupportedTopic, STEP_US } from "./supported.ts";
import type { ProducerMeasures, Window } from "./window.ts";

/** A queue that is served by something busier than this drains too slowly for a short window to show its length. */
export const MOST_BUSY = 0.7;
/** A connection is barely full if a request takes within this share of the time from one lingering batch to the next. */
const BARELY = 0.25;

export function fitsItsTopics({ context, accumulator, client }: Producer, window: Window): boolean {
  const { observer, brokers } = window.participants;
  const name = producerNameOf(context);
  const plan = observer.clusterView.topology.writerOf(name) as ProducerPlan;
  const { bytes, batches } = window.producers.find((each) => each.name === name) as ProducerMeasures;
  const stepBytes = (bytes.total * STEP_US) / window.timeUs.total;
  // A step's batch is not held to the limits of size, so no single batch may come near them.
  const largestBytes = Math.min(
    Math.max(plan.config["batch.size"], accumulator.format.sizeBound),
    (8 * bytes.total) / Math.max(1, batches.total),
  );
  return client.topics.every((topic) => {
    const partitions = client.partitionsOf(topic);
    return [...brokers.values()].every(({ replicas }) => {
      const config = replicas.configOf(topic);
      const { cacheBytes } = replicas.logs.directories[0].disk;
      return (
        isSupportedTopic(config, plan) &&
        (!config["cleanup.policy"].includes("compact") || rollsNoSegment(topic, config, window)) &&
        largestBytes <= Math.min(config["max.message.bytes"], config["segment.bytes"]) &&
        stepBytes <= Math.min(config["segment.bytes"] * Math.max(1, partitions.length), cacheBytes / 10)
      );
    });
  });
}

/**
 * What the cleaner keeps depends on the order of single records, and on a follower's high watermark, which is a step
 * behind. It leaves the active segment alone.
 */
function rollsNoSegment(
  topic: string,
  config: TopicConfig,
  { participants, streams, timeUs }: Window,
): boolean {
  const { durationUs } = participants.observer.clusterView.plan;
  const own = [...streams].filter(([{ tp }]) => tp.topic === topic);
  const ageMs = Math.min(config["segment.ms"] - config["segment.jitter.ms"], config["max.compaction.lag.ms"]);
  return (
    ageMs * MS > durationUs &&
    [...groupedBy(own, ([{ tp }]) => tp).values()].every(
      (written) =>
        (sumOf(written, ([, { bytes }]) => bytes.total) * durationUs) / timeUs.total <
        config["segment.bytes"] / 2,
    )
  );
}

/** By leader, what a producer had acknowledged in the window. */
function sentByLeader({ accumulator }: Producer, window: Window) {
  const byLeader = new Map<number, { records: number; batches: number }>();
  for (const { stream, leadership } of accumulator.queues.values()) {
    const measured = window.streams.get(stream);
    const sums = entryOf(byLeader, leadership.leader, () => ({ records: 0, batches: 0 }));
    sums.records += measured?.records.total ?? 0;
    sums.batches += measured?.batches.total ?? 0;
  }
  return byLeader;
}

/** By leader, the time for which a Produce request held its connection, with what the producer sent there. */
function connectionsOf(producer: Producer, window: Window) {
  return [...sentByLeader(producer, window)].flatMap(([leader, sent]) => {
    const served = window.produced.get(leader);
    return served && sent.batches > 0
      ? { ...sent, requestUs: served.timeUs.total / served.requests.total }
      : [];
  });
}

/**
 * A broker serves one request of a connection at a time. A client that sends each batch alone cannot catch up by sending
 * more at once, so on a busy connection one extra request can start a queue that never drains.
 */
export function hasTimeToSpare(producer: Producer, window: Window): boolean {
  if (!producer.context.rules.onePartitionPerRequest) return true;
  return connectionsOf(producer, window).every(
    ({ batches, requestUs }) => batches * requestUs <= MOST_BUSY * window.timeUs.total,
  );
}

/**
 * A connection that is only just full can stay so for no other reason than that its batches have grown. A stretch leaves
 * it empty, and it may then stay empty too.
 */
export function isBarelyFull(producer: Producer, window: Window): boolean {
  if (window.fullConnections.get(producer)?.total === 0) return false;
  return connectionsOf(producer, window).some(({ records, requestUs }) => {
    const lingeringUs = producer.accumulator.lingerUs + window.timeUs.total / records;
    return Math.abs(requestUs - lingeringUs) <= BARELY * lingeringUs;
  });
}

/**
 * A step deals records without keys evenly. A sticky partitioner does that too, if it has come round to every partition
 * within the window, and unless full connections make some brokers' batches larger than others'.
 */
export function favoursNoBroker(producer: Producer, window: Window): boolean {
  const { application, accumulator, client } = producer;
  if (!application.isSticky || application.nextDueUs === NEVER) return true;
  const hasRecords = (tp: TopicPartition) => {
    const queue = accumulator.queues.get(tp);
    return queue !== undefined && (window.streams.get(queue.stream)?.records.total ?? 0) > 0;
  };
  if (!client.topics.every((topic) => client.partitionsOf(topic).every(hasRecords))) return false;
  if (window.fullConnections.get(producer)?.total === 0) return true;
  const sizes = [...sentByLeader(producer, window).values()].map(({ records, batches }) => records / batches);
  return Math.max(...sizes) <= 1.02 * Math.min(...sizes);
}
