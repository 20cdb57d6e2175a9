// Judges a window: whether the run was steady in it, with room to spare, and for how long it may be taken to stay so.

import type { Producer } from "../../clients/producer/producer.ts";
import { entryOf, sumOf } from "../../kernel/collections.ts";
import { MS, NEVER, SECOND } from "../../kernel/time.ts";
import { quantileUs } from "../../observe/metrics/histogram.ts";
import { producerNameOf } from "../../protocol/node-context.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { ProducerPlan } from "../../scenario/plan/cluster-plan.ts";
import { oldestWaitingUs } from "./settled.ts";
import { firstUnmet, isSupportedTopic, STEP_US } from "./supported.ts";
import type { ClientMeasures, Growth, Window } from "./window.ts";

/** In each half of a window: for the whole run, and for each client that is sending or reading. */
const LEAST_BATCHES = 1000;
const LEAST_FOR_A_CLIENT = 100;
/** A queue that is served by something busier than this drains too slowly for a short window to show its length. */
const MOST_BUSY = 0.7;
/** A step is there at once, so it stands only for records that wait briefly. */
export const LONGEST_WAIT_US = 250 * MS;
/** Lag and commits are off by the time that records wait, which must be this small a share of a commit interval. */
const WAIT_PER_COMMIT_INTERVAL = 1 / 20;
/** How far a count or a median may differ between the halves, beyond chance. */
const DRIFT = { count: 0.05, median: 0.02 };
const SMALLEST_DRIFT_US = 100;
/** A stretch lasts this many times as long as its window at most. Chance in a window thus evens out over a long run. */
const LONGEST_IN_WINDOWS = 200;
/** How far a stretch may shift the phase of a consumer's commits, as a share of their interval. */
const COMMIT_SHIFT = 0.01;

/** Whether the first half of the window has enough records. A producer with none due before `untilUs` needs none. */
export function hasEnoughRecords(window: Window, untilUs: number): boolean {
  const sending = window.participants.producers.filter(({ application }) => application.nextDueUs < untilUs);
  const names = new Set(sending.map(({ context }) => producerNameOf(context)));
  const producers = window.producers.filter(({ name }) => names.has(name));
  const topics = new Set(producers.flatMap((producer) => producer.topics));
  const groups = window.groups.filter((group) => group.topics.some((topic) => topics.has(topic)));
  return (
    sumOf(producers, ({ batches }) => batches.soFar) >= LEAST_BATCHES &&
    producers.every(({ batches }) => batches.soFar >= LEAST_FOR_A_CLIENT) &&
    groups.every(({ records }) => records.soFar >= LEAST_FOR_A_CLIENT)
  );
}

/** Returns what the window lacks to count as steady, or null. */
export function unsteadyBy(window: Window): string | null {
  const { participants, producers, groups, timeUs } = window;
  const { world, consumers } = participants;
  const clients = [...producers, ...groups];
  const waitUs = consumers.reduce(
    (least, { consumer: { setup, committer } }) =>
      committer.dueUs === NEVER
        ? least
        : Math.min(least, setup.config["auto.commit.interval.ms"] * MS * WAIT_PER_COMMIT_INTERVAL),
    LONGEST_WAIT_US,
  );
  const disks = [...world.hosts.values()].flatMap((host) => host.disks);
  return firstUnmet({
    "no failed or retried sends": producers.every(({ mishaps }) => mishaps.total === 0),
    "capacity to spare": window.busyUs.every(({ total }) => total <= MOST_BUSY * timeUs.total),
    "short waits":
      world.clock.now - oldestWaitingUs(participants) <= waitUs &&
      clients.every(({ latencies }) => quantileUs(latencies.between(0, 2), 1) <= waitUs) &&
      disks.every((disk) => disk.sync() - disk.profile.latencyUs <= world.clock.now + waitUs),
    "steady latencies": clients.every(hasSteadyLatency),
    "steady counts": [...window.requests, ...producers.map(({ batches }) => batches)].every(isSteady),
    "supported topics": participants.producers.every((producer) => fitsItsTopics(producer, window)),
    "memory to spare": participants.producers.every(
      ({ accumulator }) => accumulator.freeBatches >= accumulator.heldBatches,
    ),
    "no favoured broker": participants.producers.every((producer) => favoursNoBroker(producer, window)),
  });
}

/** Counts may differ by chance too, by about their square root. */
function isSteady({ halves: [first, second] }: Growth): boolean {
  return Math.abs(second - first) <= DRIFT.count * first + 3 * Math.sqrt(first + second);
}

function hasSteadyLatency({ latencies }: ClientMeasures): boolean {
  const [first, second] = [0, 1].map((half) => quantileUs(latencies.between(half, half + 1), 0.5));
  return Math.abs(second - first) <= Math.max(DRIFT.median * first, SMALLEST_DRIFT_US);
}

function fitsItsTopics({ context, accumulator, client }: Producer, window: Window): boolean {
  const { observer, brokers } = window.participants;
  const name = producerNameOf(context);
  const plan = observer.clusterView.topology.writerOf(name) as ProducerPlan;
  const { bytes, batches } = window.producers.find((each) => each.name === name) as Window["producers"][0];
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
        largestBytes <= Math.min(config["max.message.bytes"], config["segment.bytes"]) &&
        stepBytes <= Math.min(config["segment.bytes"] * Math.max(1, partitions.length), cacheBytes / 10)
      );
    });
  });
}

/**
 * A step deals records without keys evenly. A sticky partitioner does that too, if it has come round to every partition
 * within the window, and unless full connections make some brokers' batches larger than others'.
 */
function favoursNoBroker(producer: Producer, window: Window): boolean {
  const { application, accumulator, client } = producer;
  if (!application.isSticky || application.nextDueUs === NEVER) return true;
  const hasRecords = (tp: TopicPartition) => {
    const queue = accumulator.queues.get(tp);
    return queue !== undefined && (window.streams.get(queue.stream)?.records.total ?? 0) > 0;
  };
  if (!client.topics.every((topic) => client.partitionsOf(topic).every(hasRecords))) return false;
  if (window.fullConnections.get(producer)?.total === 0) return true;
  const byLeader = new Map<number, { records: number; batches: number }>();
  for (const { stream, leadership } of accumulator.queues.values()) {
    const measured = window.streams.get(stream);
    const sums = entryOf(byLeader, leadership.leader, () => ({ records: 0, batches: 0 }));
    sums.records += measured?.records.total ?? 0;
    sums.batches += measured?.batches.total ?? 0;
  }
  const sizes = [...byLeader.values()].map(({ records, batches }) => records / batches);
  return Math.max(...sizes) <= 1.02 * Math.min(...sizes);
}

/** How long a stretch may last on the evidence of this window. */
export function longestStretchUs({ timeUs, consumers, groups }: Window): number {
  const waitUs = Math.max(0, ...groups.map(({ latencies }) => quantileUs(latencies.between(0, 2), 0.5)));
  let longestUs = LONGEST_IN_WINDOWS * timeUs.total;
  for (const [{ consumer, processingTimeUs }, { records, commits }] of consumers) {
    const busyShare = (records.total * processingTimeUs) / timeUs.total;
    if (busyShare === 0 || !consumer.committer.waitsForPoll) continue;
    // Each commit waits for the next poll, and the next interval starts only then. The mean wait is known only roughly.
    const errorUs = (busyShare * waitUs) / 2 / Math.sqrt(commits.total);
    const intervalUs = consumer.setup.config["auto.commit.interval.ms"] * MS;
    longestUs = Math.min(longestUs, (COMMIT_SHIFT * intervalUs * intervalUs) / errorUs);
  }
  return Math.floor(longestUs / SECOND) * SECOND;
}
