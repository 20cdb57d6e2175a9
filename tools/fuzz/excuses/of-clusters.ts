// The ways in which brokers and controllers stay as they are.

import { MS } from "../../../sim/kernel/time.ts";
import { type Excuse, hasExited, isOfClients } from "./excuse.ts";

export const excusesOfClusters = {
  /** It stays offline until the broker's next start (KIP-112). */
  "a log directory failed": (_, { report }) => report.events["log-dir-failed"] > 0,

  /** Before 2.2, the broker is then never told which partitions it has (KIP-380). */
  "the controller missed a restart": (_, { report }) => report.events["bounce-missed"] > 0,

  /** Before 2.1, it exits each time that it starts. */
  "a follower is ahead of its leader": (_, { events }) => hasExited(events, /ahead of/),

  /** Unclean election is on by default before 0.11, and such a controller may empty an ISR. A newer one never refills it. */
  "an old controller emptied an ISR": (_, { report }, { clusters, timeline }) =>
    report.mode === "zookeeper" &&
    Object.values(report.partitions).some(({ isr }) => isr.length === 0) &&
    (clusters.some(({ brokers }) => brokers.some(({ release }) => release !== brokers[0].release)) ||
      timeline.some((action) => "release" in action && action.release)),

  /** Under ZooKeeper, the replicas that only the first was adding are stopped at once, even if no other is in sync. */
  "a reassignment was replaced": (part, { report, events }) =>
    report.mode === "zookeeper" &&
    Object.entries(report.partitions).some(
      ([name, { isr }]) =>
        isr.length === 0 &&
        (part.subject === name || isOfClients(part)) &&
        events.filter((event) => event.type === "reassignment-started" && event.partition === name).length >
          1,
    ),

  /** One socket buffer gets through in each round trip, so a distant follower's fetch can time out every time. */
  "a fetch outlasts its timeout": (_, { report }, { clusters }) => {
    const behind = Object.values(report.partitions).filter(
      ({ isr, replicas }) => isr.length < replicas.length,
    );
    const sizeBytes = Math.max(0, ...behind.map((partition) => partition.sizeBytes));
    return clusters
      .flatMap(({ brokers }) => brokers)
      .some(({ config, network }) => {
        const bytes = Math.min(sizeBytes, config["replica.fetch.max.bytes"]);
        const roundTrips = 1 + bytes / config["replica.socket.receive.buffer.bytes"];
        return roundTrips * 2 * network.latencyUs > config["request.timeout.ms"] * MS;
      });
  },

  /** Before 3.7, every write with acks=all is then refused. */
  "a topic has fewer replicas than its min ISR": (part, { report }) =>
    isOfClients(part) && report.metrics.UnderMinIsrPartitionCount.last > 0,

  /** Under ZooKeeper, a broker that was away when a reassignment took a partition from it is never told. */
  "a broker leads a partition that has left it": (part, { clusterView }) =>
    [...clusterView.hostedPartitions].some(([name, hosted]) =>
      hosted.led().some(
        ({ tp, leader }) =>
          clusterView.topology.isUp(name) &&
          clusterView.metadataOf(tp).cluster.plan.quorum.mode === "zookeeper" &&
          clusterView.stored(tp)?.replicas.includes(leader) === false &&
          // As a coordinator it keeps its clients, since it never answers NOT_COORDINATOR.
          (tp.internal ? isOfClients(part) : part.kind === "unsettled"),
      ),
    ),

  /** Under ZooKeeper it writes the state znode itself, and the new topic's version can match the one that it remembers. */
  "a deleted topic's leader overwrote its successor": (part, { events }) =>
    events.some(
      (event) =>
        event.type === "leader-elected" &&
        event.reason.startsWith("follower-") &&
        (part.subject === event.partition || isOfClients(part)),
    ),
} satisfies Record<string, Excuse>;
