// The ways in which a client stays down, or a group stays behind.

import type { NotableEvent } from "../../../sim/index.ts";
import { sumOf } from "../../../sim/kernel/collections.ts";
import type { PartitionProgress } from "../../../sim/observe/audit/groups/partition-progress.ts";
import { writersIn } from "../../../sim/scenario/plan/cluster-plan.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Observed } from "../observed.ts";
import { type Excuse, isOfClients } from "./excuse.ts";

/** A static member's return starts no rebalance, so a cooperative rebalance can be left without its second round. */
export function missesSecondRound(name: string, allEvents: NotableEvent[]): boolean {
  const events = allEvents.filter((event) => "group" in event && event.group === name);
  const last = events.findLast((event) => event.type === "rebalance-finished");
  if (!last || last.unowned === 0) return false;
  return events.some((event) => event.id > last.id && event.type === "member-joined" && event.replaces);
}

export const excusesOfGroups = {
  "a cooperative rebalance lost its second round": ({ kind, subject }, { report, events }) =>
    Object.keys(report.groups).some(
      (name) => (kind === "unsettled" || subject === name) && missesSecondRound(name, events),
    ),

  /** It gets its stored assignment, and takes the partitions that exist by then for those that were assigned (KIP-814). */
  "a static member's return hid new partitions": ({ kind, subject = "" }, { report, events }, plan) => {
    const last = events.findLast(
      (event) =>
        (event.type === "rebalance-finished" || event.type === "member-joined") && event.group === subject,
    );
    if (kind !== "lag" || last?.type !== "member-joined" || !last.replaces) return false;
    const assigned = Object.values(report.groups[subject].assignment).flat();
    return events.some((event) => {
      if (event.id > last.id) return false;
      if (event.type === "partitions-added")
        return assigned.includes(`${event.topic}-0`) && !assigned.includes(`${event.topic}-${event.to - 1}`);
      return (
        event.type === "topic-created" &&
        groupOf(subject, plan)?.topics.includes(event.topic) &&
        !assigned.includes(`${event.topic}-${event.partitions - 1}`)
      );
    });
  },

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

  /** Kafka keeps them until they expire, and its own tools count their lag too. */
  "a group has offsets in a topic that it does not read": ({ kind, subject = "" }, outcome, plan) =>
    kind === "lag" &&
    plan.timeline.some((step) => step.do === "reset-offsets" && step.group === subject) &&
    laggingIn(subject, outcome).length > 0 &&
    laggingIn(subject, outcome).every(({ tp }) => !groupOf(subject, plan)?.topics.includes(tp.topic)),

  /** The response is emptied, and counts for nothing, so the next fetch asks for the same (KAFKA-9677). */
  "a fetch is larger than its quota's window": ({ kind, subject = "" }, outcome, plan) =>
    (kind === "lag" || kind === "mirror") &&
    laggingIn(subject, outcome).some((progress) => exceedsQuotaWindow(subject, progress, outcome, plan)),
} satisfies Record<string, Excuse>;

function groupOf(group: string | undefined, { clusters }: Plan) {
  return clusters.flatMap(({ groups }) => groups).find(({ name }) => name === group);
}

function familyOf(group: string | undefined, plan: Plan): string | undefined {
  return groupOf(group, plan)?.client.family;
}

function laggingIn(group: string, { groups }: Observed): PartitionProgress[] {
  return [...groups.progress(group)].filter(({ tp }) => groups.partitionLag(group, tp) > 0);
}

/** Whether the smallest response that the leader can make from the group's position is too large. */
function exceedsQuotaWindow(
  group: string,
  { tp, nextOffset }: PartitionProgress,
  { clusterView }: Observed,
  plan: Plan,
): boolean {
  const client = clusterView.throttles.of(group, "consumer_byte_rate");
  const metadata = clusterView.metadataOf(tp);
  const leader = metadata.nodeOf(metadata.stored(tp)?.leader ?? -1);
  if (leader === null || !client?.byBroker.has(leader)) return false;
  const { fetchFitsQuotaWindow, throttleMutesChannel } = clusterView.topology.rulesOf(leader);
  const [{ config }] = metadata.cluster.plan.brokers;
  const windowBytes =
    client.bytesPerSecond * (config["quota.window.num"] - 1) * config["quota.window.size.seconds"];
  const unread = clusterView.logs.on(leader, tp).batches.filter(({ endOffset }) => endOffset > nextOffset);
  const mostBytes = fetchFitsQuotaWindow
    ? 0
    : (groupOf(group, plan)?.config["max.partition.fetch.bytes"] ?? 0);
  const firstBytes = unread[0]?.merged === false ? unread[0].bytes : 0;
  const leastBytes = Math.max(
    firstBytes,
    Math.min(
      mostBytes,
      sumOf(unread, ({ bytes }) => bytes),
    ),
  );
  return throttleMutesChannel && leastBytes > windowBytes;
}

function wasReset(group: string | undefined, { events }: Observed): boolean {
  return events.some(
    (event) => event.type === "offset-reset" && event.group === group && event.from !== null,
  );
}
