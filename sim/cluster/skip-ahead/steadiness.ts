// Judges a window: whether the run was steady in it, with room to spare, and for how long it may be taken to stay so.

import { sumOf } from "../../kernel/collections.ts";
import { MS, NEVER, SECOND } from "../../kernel/time.ts";
import { quantileUs } from "../../observe/metrics/histogram.ts";
import { producerNameOf } from "../../protocol/node-context.ts";
import {
  favoursNoBroker,
  fitsItsTopics,
  hasTimeToSpare,
  isBarelyFull,
  MOST_BUSY,
} from "./producer-conditions.ts";
import { oldestWaitingUs } from "./settled.ts";
import { firstUnmet } from "./supported.ts";
import { type Growth, type ProducerMeasures, replicatesRecords, type Window } from "./window.ts";

/** In each half of a window: for the whole run, and for each client that is sending or reading. */
const LEAST_BATCHES = 1000;
const LEAST_FOR_A_CLIENT = 100;
/** With random arrivals, the standard error that a window may leave in the mean number of records in a batch. */
const BATCH_ERROR = 0.004;
/** A step is there at once, so it stands only for records that wait briefly. */
export const LONGEST_WAIT_US = 250 * MS;
/** Lag and commits are off by the time that records wait, which must be this small a share of a commit interval. */
const WAIT_PER_COMMIT_INTERVAL = 1 / 20;
/** How far a count or a median may differ between the halves, beyond chance. */
const DRIFT = { count: 0.05, median: 0.02 };
const SMALLEST_DRIFT_US = 100;
/** If half of the records are fast and half are slow, this share of them would decide which the median is. */
const MEDIAN_EDGE = 0.002;
export const STEADY_LATENCIES = "steady latencies";
/** A stretch lasts this many times as long as its window at most, in case something drifts too slowly for a window to show. */
const LONGEST_IN_WINDOWS = 1000;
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
    producers.every(
      (each) => each.batches.soFar >= Math.max(LEAST_FOR_A_CLIENT, batchesAgainstChance(each)),
    ) &&
    groups.every(({ records }) => records.soFar >= LEAST_FOR_A_CLIENT)
  );
}

/** For half of a window. A batch has its first record, and a Poisson count of others. */
function batchesAgainstChance({ hasRandomArrivals, records, batches }: ProducerMeasures): number {
  const mean = records.soFar / Math.max(1, batches.soFar);
  return hasRandomArrivals && mean > 1 ? (mean - 1) / (2 * mean * mean * BATCH_ERROR * BATCH_ERROR) : 0;
}

export const longestLatencyUs = (window: Window): number => Math.max(0, ...quantilesUs(window, 1));

/**
 * Returns what the window lacks to count as steady, or null. `previous` is a window that has just failed. Latencies that
 * wander would sooner or later agree between two halves by chance, so they must agree with its second half too.
 */
export function unsteadyBy(window: Window, previous: Window | null): string | null {
  const { participants, producers, timeUs } = window;
  const { world, consumers } = participants;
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
    "connections with time to spare": participants.producers.every((each) => hasTimeToSpare(each, window)),
    "no connection that is barely full": !participants.producers.some((each) => isBarelyFull(each, window)),
    "short waits":
      world.clock.now - oldestWaitingUs(participants) <= waitUs &&
      longestLatencyUs(window) <= waitUs &&
      disks.every((disk) => disk.sync() - disk.profile.latencyUs <= world.clock.now + waitUs),
    [STEADY_LATENCIES]:
      agree(mediansUs(window, 0), mediansUs(window, 1)) &&
      (previous === null || agree(mediansUs(previous, 1), mediansUs(window, 1))),
    "clear medians": agree(quantilesUs(window, 0.5 - MEDIAN_EDGE), quantilesUs(window, 0.5 + MEDIAN_EDGE)),
    "steady counts": [...window.requests, ...producers.map(({ batches }) => batches)].every(isSteady),
    "follower fetches that chance does not decide": !commitsDecideFetches(window),
    "supported topics": participants.producers.every((producer) => fitsItsTopics(producer, window)),
    "memory to spare": participants.producers.every(
      ({ accumulator }) => accumulator.freeBatches >= accumulator.heldBatches,
    ),
    "no favoured broker": participants.producers.every((producer) => favoursNoBroker(producer, window)),
  });
}

/**
 * Where followers fetch only commits, two commits take one fetch or two, by how close together they come. A stretch knows
 * only the mean of their drift.
 */
function commitsDecideFetches({ participants: { brokers, consumers } }: Window): boolean {
  const committing = consumers.filter(({ consumer }) => consumer.committer.dueUs !== NEVER);
  return (
    brokers.size > 1 &&
    committing.length > 1 &&
    committing.some(
      ({ consumer, processingTimeUs }) => processingTimeUs > 0 && consumer.committer.waitsForPoll,
    ) &&
    ![...brokers.values()].some(replicatesRecords)
  );
}

/** Counts may differ by chance too, by about their square root. */
function isSteady({ halves: [first, second] }: Growth): boolean {
  return Math.abs(second - first) <= DRIFT.count * first + 3 * Math.sqrt(first + second);
}

const quantilesUs = ({ producers, groups }: Window, share: number, from = 0, to = 2) =>
  [...producers, ...groups].map(({ latencies }) => quantileUs(latencies.between(from, to), share));

const mediansUs = (window: Window, half: number) => quantilesUs(window, 0.5, half, half + 1);

const agree = (firstUs: number[], secondUs: number[]) =>
  firstUs.every(
    (us, index) => Math.abs(secondUs[index] - us) <= Math.max(DRIFT.median * us, SMALLEST_DRIFT_US),
  );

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
