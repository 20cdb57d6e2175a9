// The ways in which brokers and controllers stay as they are.

import { MS } from "../../../sim/kernel/time.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Observed } from "../observed.ts";
import { dependsOn, type Excuse, isOfClients, nodesThatExited } from "./excuse.ts";

/** A broker that cannot register exits after 60 s, and any other is back sooner. */
const LEFT_FENCED_MS = 90_000;

export const excusesOfClusters = {
  /** It stays offline until the broker's next start (KIP-112). */
  "a log directory failed": (part, outcome) => dependsOn(part, outcome, nodesWith("log-dir-failed", outcome)),

  /** Before 2.2, the broker is then never told which partitions it has (KIP-380). */
  "the controller missed a restart": (part, outcome) =>
    dependsOn(part, outcome, nodesWith("bounce-missed", outcome)),

  /** Before 2.1, it exits each time that it starts. */
  "a follower is ahead of its leader": (part, outcome) =>
    dependsOn(part, outcome, nodesThatExited(outcome.events, /ahead of/)),

  /** Unclean election is on by default before 0.11, and such a controller may empty an ISR. A newer one never refills it. */
  "an old controller emptied an ISR": (part, { report }, { clusters, timeline }) =>
    report.mode === "zookeeper" &&
    Object.entries(report.partitions).some(
      ([name, { isr }]) => isr.length === 0 && (part.subject === name || isOfClients(part)),
    ) &&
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
  "a fetch outlasts its timeout": (part, { report }, { clusters }) => {
    if (part.kind === "leader") return false;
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

  /** The controller takes it while the successor is still fenced, and the successor never registers again. */
  "a dead process registered after its successor": (part, outcome) =>
    dependsOn(
      part,
      outcome,
      brokersLeftFenced(outcome).filter((name) => endedWhileCutOff(name, outcome)),
    ),

  /** A voter raised the epoch in vain, and then forgot it. The quorum refuses every fetch from a later epoch than its own. */
  "a broker knows a later epoch than the quorum": (part, outcome, plan) =>
    dependsOn(part, outcome, brokersLeftFenced(outcome)) && wipedVoterDuringElection(outcome, plan),
} satisfies Record<string, Excuse>;

const nodesWith = (type: "log-dir-failed" | "bounce-missed", { events }: Observed): string[] =>
  events.flatMap((event) => (event.type === type ? event.node : []));

/** KRaft brokers that run, and that the controller still does not count long after the last fault or exit. */
function brokersLeftFenced({ report, events, clusterView: { topology, registered } }: Observed): string[] {
  const last = events.findLast(({ type }) => type.startsWith("action") || type === "process-exited");
  if (report.simulatedMs - (last?.atMs ?? 0) < LEFT_FENCED_MS) return [];
  return topology
    .ofKind("broker")
    .map(({ name }) => name)
    .filter((name) => topology.clusterOf(name).plan.quorum.mode === "kraft")
    .filter((name) => topology.isUp(name) && !registered.has(name));
}

/** Its last process but one could still have had a request on its way. */
function endedWhileCutOff(broker: string, { events }: Observed): boolean {
  const cuts = new Set<number>();
  let endedInCut = false;
  for (const event of events) {
    if (event.type === "broker-registered" && event.node === broker) endedInCut = false;
    if (event.type === "action-undone") cuts.delete(event.action);
    if (event.type !== "action") continue;
    if (event.do === "cut" && [...event.nodes, ...event.from].includes(broker)) cuts.add(event.action);
    if ((event.do === "kill" || event.do === "stop") && event.nodes.includes(broker))
      endedInCut ||= cuts.size > 0;
  }
  return endedInCut;
}

function wipedVoterDuringElection({ events }: Observed, { timeline }: Plan): boolean {
  return events.some((event) => {
    if (event.type !== "action") return false;
    const step = timeline[event.action];
    if (step.do !== "start" || !step.wipe) return false;
    const last = events.findLast(({ id, type }) => id < event.id && type.startsWith("quorum-"));
    return last?.type === "quorum-lost" && event.nodes.some((node) => last.nodes.includes(node));
  });
}
