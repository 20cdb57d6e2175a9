// The ways in which real Kafka does not heal either. test/fuzz/excuses.test.ts has a scenario for each, and its remedy.

import type { NotableEvent } from "../../../sim/index.ts";
import { MS } from "../../../sim/kernel/time.ts";
import { writersIn } from "../../../sim/scenario/plan/cluster-plan.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Observed } from "../observed.ts";
import type { Unhealed } from "./healing.ts";

type Excuse = (part: Unhealed, outcome: Observed, plan: Plan) => boolean;

const hasExited = (events: NotableEvent[], reason: RegExp, node = /^/) =>
  events.some(
    (event) => event.type === "process-exited" && reason.test(event.reason) && node.test(event.node),
  );

const isOfClients = ({ kind }: Unhealed) => kind !== "leader" && kind !== "isr";

/** A static member's return starts no rebalance, so a cooperative rebalance can be left without its second round. */
export function missesSecondRound(name: string, allEvents: NotableEvent[]): boolean {
  const events = allEvents.filter((event) => "group" in event && event.group === name);
  const last = events.findLast((event) => event.type === "rebalance-finished");
  if (!last || last.unowned === 0) return false;
  return events.some((event) => event.id > last.id && event.type === "member-joined" && event.replaces);
}

export const excuses = {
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

  "a cooperative rebalance lost its second round": ({ kind, subject }, { report, events }) =>
    Object.keys(report.groups).some(
      (name) => (kind === "unsettled" || subject === name) && missesSecondRound(name, events),
    ),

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

  /** It gets its stored assignment, and takes the partitions that exist by then for those that were assigned (KIP-814). */
  "a static member's return hid new partitions": ({ kind, subject = "" }, { report, events }) => {
    const last = events.findLast(
      (event) =>
        (event.type === "rebalance-finished" || event.type === "member-joined") && event.group === subject,
    );
    if (kind !== "lag" || last?.type !== "member-joined" || !last.replaces) return false;
    const assigned = Object.values(report.groups[subject].assignment).flat();
    return events.some(
      (event) =>
        event.type === "partitions-added" &&
        event.id < last.id &&
        assigned.includes(`${event.topic}-0`) &&
        !assigned.includes(`${event.topic}-${event.to - 1}`),
    );
  },

  /** It cannot write a batch above the `segment.bytes` that it has copied, or a record above its `max.request.size`. */
  "a mirror's batch is too large": ({ kind, subject }, { events }, { clusters }) =>
    clusters
      .flatMap(({ groups }) => groups)
      .some(({ name, mirror }) => {
        if (!mirror) return false;
        // Each restart copies some records again, which keeps the target's readers busy.
        const readers = clusters.find(({ prefix }) => prefix === mirror.target)?.groups ?? [];
        const isAffected = subject === name || readers.some((reader) => reader.name === subject);
        return (
          (kind === "unsettled" || kind === "pending" || isAffected) &&
          hasExited(events, /RECORD_(LIST_)?TOO_LARGE/, new RegExp(`^${name}-`))
        );
      }),

  /** Under ZooKeeper, no partition can be placed while only some brokers have a rack. */
  "a mirror's target cannot add partitions": ({ kind, subject }, { report }, { clusters, timeline }) =>
    clusters.some(({ prefix, groups }) =>
      groups.some(({ name, mirror }) => {
        const target = clusters.find((each) => each.prefix === mirror?.target);
        if (!mirror || target?.quorum.mode !== "zookeeper" || kind !== "mirror" || subject !== name)
          return false;
        const added = timeline.flatMap((step) =>
          step.do === "add-broker" && step.broker.name.startsWith(`${target.prefix}broker-`)
            ? step.broker
            : [],
        );
        const hasRacks = new Set([...target.brokers, ...added].map(({ rack }) => rack !== null));
        const count = (topic: string) =>
          Object.keys(report.partitions).filter((each) => each.replace(/-\d+$/, "") === topic).length;
        return (
          hasRacks.size > 1 &&
          [...mirror.topics].some(([from, to]) => count(prefix + from) > count(target.prefix + to))
        );
      }),
    ),

  /** Its transaction aborts, so it reads the same records again, and makes the same batch. */
  "a pipeline's batch is too large": pipelineAbortsOn("RECORD_LIST_TOO_LARGE"),

  /** A compacted topic refuses each attempt. */
  "a pipeline's records have no keys": pipelineAbortsOn("INVALID_RECORD"),

  /** Each attempt reads the same backlog, and is aborted before the quota has let its output through. */
  "a quota holds a pipeline's transaction past its timeout": (part, { report, events }, { clusters }) =>
    isOfClients(part) &&
    clusters
      .flatMap(({ groups }) => groups)
      .some(
        ({ name, output }) =>
          output?.exactlyOnce &&
          report.producers[name].throttledMs > report.simulatedMs / 4 &&
          events.some((event) => event.type === "transaction-timed-out" && event.node.startsWith(`${name}-`)),
      ),

  /** After a fatal error, a producer of librdkafka or a consumer of kafkajs stays down until its process restarts. */
  "a client gave up": (part, { events }) =>
    isOfClients(part) &&
    events.some(
      (event) => event.type === "producer-stopped" || (event.type === "consumer-crashed" && !event.restarts),
    ),

  /** It commits nothing for a fetch that holds only markers or aborted records. */
  "kafkajs does not commit past a marker": ({ kind, subject }, _, { clusters }) =>
    kind === "lag" &&
    clusters.flatMap(writersIn).some(({ transaction }) => transaction !== null) &&
    clusters
      .flatMap(({ groups }) => groups)
      .some(({ name, client }) => name === subject && client.rules.storesOffsets === "after-record"),

  /** It commits only after a batch with records, so a commit that failed waits for the next one. */
  "kafkajs does not repeat a failed commit": ({ kind, subject }, { events }, plan) => {
    const last = events.findLast(
      (event) =>
        (event.type === "commit-failed" || event.type === "rebalance-finished") && event.group === subject,
    );
    return kind === "lag" && last?.type === "commit-failed" && familyOf(subject, plan) === "kafkajs";
  },

  /** It stores an offset only with a record, so a jump to the end stays uncommitted until the next one comes. */
  "librdkafka does not commit a jump": ({ kind, subject }, outcome, plan) =>
    kind === "lag" &&
    familyOf(subject, plan) === "librdkafka" &&
    (plan.timeline.some((step) => step.do === "seek" && step.group === subject) ||
      wasReset(subject, outcome)),

  /** Out of range, it commits only "earliest" or "latest", and so no offset until the next record comes. */
  "kafkajs does not commit a reset": ({ kind, subject }, outcome, plan) =>
    kind === "lag" && familyOf(subject, plan) === "kafkajs" && wasReset(subject, outcome),
} satisfies Record<string, Excuse>;

export const excuseFor = (part: Unhealed, outcome: Observed, plan: Plan): string | undefined =>
  Object.entries<Excuse>(excuses).find(([, applies]) => applies(part, outcome, plan))?.[0];

function familyOf(group: string | undefined, { clusters }: Plan): string | undefined {
  return clusters.flatMap(({ groups }) => groups).find(({ name }) => name === group)?.client.family;
}

function wasReset(group: string | undefined, { events }: Observed): boolean {
  return events.some(
    (event) => event.type === "offset-reset" && event.group === group && event.from !== null,
  );
}

function pipelineAbortsOn(error: "RECORD_LIST_TOO_LARGE" | "INVALID_RECORD"): Excuse {
  return (part, { report }, { clusters }) =>
    isOfClients(part) &&
    clusters
      .flatMap(({ groups }) => groups)
      .some(({ name, output }) => output?.exactlyOnce && report.producers[name].errors[error]);
}
