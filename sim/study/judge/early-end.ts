// Whether the last seconds of a run, after its faults are over and every client has recovered, can be left out.

import type { Simulation } from "../../cluster/simulation.ts";
import { sumOf } from "../../kernel/collections.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { ClusterView } from "../../observe/view/cluster-view.ts";
import { faultsOf } from "../faults.ts";
import { testedTopics } from "./breaches.ts";

/** Slow developments, such as a queue that grows, get no further in this time than they have come already. */
const MOST_LEFT_OUT_US = 30 * SECOND;
const FULLEST_DISK = 0.25;
const LONGEST_SYNC_US = SECOND;

/** The caller has seen every client keep up since the last fault ended. */
export function mayEndNow({ plan, world, observer, skipAhead }: Simulation): boolean {
  const { now } = world.clock;
  const { timeline, expectations, durationUs } = plan;
  const [{ producers, groups, brokers }] = plan.clusters;
  const leftUs = durationUs - now;
  const ending = faultsOf(plan).filter((step) => step.forUs !== null || step.do === "rolling-restart");
  const isAsAtFirst = ending.length === timeline.length;
  // A goal may count records, or measure a share of the whole time.
  if (expectations.length > 0 || timeline.length === 0 || !isAsAtFirst || leftUs > MOST_LEFT_OUT_US)
    return false;
  if ([...producers, ...groups].some(({ startUs }) => now - startUs < leftUs)) return false;
  if (!skipAhead.restsUntil(durationUs) || hasGoneBack(observer.clusterView)) return false;
  const { topology, logs } = observer.clusterView;
  const tested = new Set(testedTopics(observer));
  const hasRoom = (broker: string) =>
    world
      .host(broker)
      .disks.every(
        (disk) =>
          disk.sync() - now <= LONGEST_SYNC_US &&
          sumOf(logs.disks.get(broker)?.values() ?? [], ({ bytes }) => bytes) <=
            FULLEST_DISK * disk.profile.capacityBytes,
      );
  return (
    producers.every(({ topics }) => topics.every(({ name }) => tested.has(name))) &&
    brokers.every(({ name }) => hasRoom(name)) &&
    // With acks=0, the next record on such a connection is lost.
    topology
      .ofKind("producer")
      .every(({ name }) => [...world.host(name).sockets].every(({ isHalfOpen }) => !isHalfOpen))
  );
}

/**
 * Whether a partition may have got a leader without all of its committed records. A client that had got further than
 * that leader's log may meet the gap only much later.
 */
function hasGoneBack({ eventIndex, allMetadata, nowUs }: ClusterView): boolean {
  const [metadata] = allMetadata;
  const leaders = new Map(metadata.all().map(({ tp, leader }) => [tp.name, metadata.nodeOf(leader)]));
  const hasLed = (node: string, partition: string, sinceMs: number) =>
    eventIndex.between("leader-elected", partition, sinceMs, nowUs / MS).some((each) => each.node === node);
  return (
    eventIndex.all("leader-elected").some(({ reason }) => reason === "unclean-election") ||
    eventIndex
      .all("log-truncated")
      .some(
        ({ reason, node, partition, atMs }) =>
          (reason === "power-loss" || reason === "wiped") &&
          (hasLed(node, partition, atMs) || leaders.get(partition) === node),
      )
  );
}
