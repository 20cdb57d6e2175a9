// Once its faults have ended, a cluster heals. Each exception is a way in which real Kafka does not.

import type { NotableEvent, Outcome, Report } from "../../../sim/index.ts";
import { MS, SECOND } from "../../../sim/kernel/time.ts";
import { isFaultName } from "../../../sim/protocol/faults.ts";
import { type GroupPlan, writersIn } from "../../../sim/scenario/plan/cluster-plan.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Verb } from "../draft.ts";

const TIME_TO_HEAL_US = 120 * SECOND;

/** Every fault ends in good time, and every producer stops. */
function hasTimeToHeal({ events }: Outcome, { timeline, clusters, durationUs }: Plan): boolean {
  const ends = timeline.flatMap(({ do: verb, atUs, forUs }) =>
    isFaultName(verb) && verb !== "fail-disk" ? atUs + (forUs ?? Infinity) : [],
  );
  // The plan cannot tell when a rolling restart stops its last node.
  const lastActionUs = (events.findLast(({ type }) => type === "action")?.atMs ?? 0) * MS;
  const stops = clusters.flatMap(({ producers }) => producers.map(({ stopUs }) => stopUs));
  return Math.max(lastActionUs, ...ends, ...stops) + TIME_TO_HEAL_US <= durationUs;
}

/** The cases in which a broker stays out of service until an operator steps in. */
function needsOperator({ report, events }: Outcome, { clusters, timeline }: Plan): boolean {
  const count = report.events;
  const hasExited = (reason: RegExp) =>
    events.some((event) => event.type === "process-exited" && reason.test(event.reason));
  // 1. A failed log directory stays offline until the broker's next start.
  if (count["log-dir-failed"] > 0) return true;
  // 2. Before 2.2, a broker whose quick restart the controller missed is never told which partitions it has.
  if (count["bounce-missed"] > 0) return true;
  // 3. Before 2.1, a follower that is ahead of its leader exits each time that it starts.
  if (hasExited(/ahead of/)) return true;
  // 4. Voters whose ephemeral disks held the only copies of the metadata cannot start again.
  if (hasExited(/metadata is lost/)) return true;
  if (report.mode !== "zookeeper") return false;
  // 5. A ZooKeeper server that has lost all its data refuses the clients that have seen more.
  const wiped = timeline.flatMap((action) => (action.do === "start" && action.wipe ? action.target : []));
  if (clusters.some(({ quorum: { nodes } }) => nodes.length === 1 && wiped.includes(nodes[0].name)))
    return true;
  // 6. Unclean election is on by default before 0.11, and such a controller may empty an ISR. A newer one never refills it.
  const hasEmptyIsr = Object.values(report.partitions).some(({ isr }) => isr.length === 0);
  const mixesReleases =
    clusters.some(({ brokers }) => brokers.some(({ release }) => release !== brokers[0].release)) ||
    timeline.some((action) => "release" in action && action.release);
  if (hasEmptyIsr && mixesReleases) return true;
  // 7. A replica that a dying controller did not delete makes its broker refuse a new topic of that name.
  return count["reassignment-started"] > 0 && count["controller-elected"] > 0 && count["topic-deleted"] > 0;
}

/** 8. One socket buffer gets through in each round trip, so a distant follower's fetch can time out every time. */
function fetchCanTimeOut({ partitions }: Report, { clusters }: Plan): boolean {
  const sizeBytes = Math.max(...Object.values(partitions).map((partition) => partition.sizeBytes));
  return clusters
    .flatMap(({ brokers }) => brokers)
    .some(({ config, network }) => {
      const bytes = Math.min(sizeBytes, config["replica.fetch.max.bytes"]);
      const roundTrips = 1 + bytes / config["replica.socket.receive.buffer.bytes"];
      return roundTrips * 2 * network.latencyUs > config["request.timeout.ms"] * MS;
    });
}

/** 9. The group has a timeout that could outlast the time to heal. */
function mayWaitTooLong({ config, mirror }: GroupPlan, { timeline }: Plan): boolean {
  const has = (verb: Verb) => timeline.some((action) => action.do === verb);
  const longestWaitMs = Math.max(
    // It is also the rebalance timeout. MirrorMaker 2 joins no group.
    mirror?.version === 2 ? 0 : config["max.poll.interval.ms"],
    // A JoinGroup or a Fetch to a host that lost power waits out its whole timeout.
    has("power-off") ? config["request.timeout.ms"] : 0,
    // New partitions are not assigned until the group's leader refreshes its metadata.
    has("add-partitions") ? config["metadata.max.age.ms"] : 0,
  );
  return longestWaitMs * MS > TIME_TO_HEAL_US / 2;
}

/** 10. A static member's return starts no rebalance, so a cooperative rebalance can be left without its second round. */
export function missesSecondRound(name: string, allEvents: NotableEvent[]): boolean {
  const events = allEvents.filter((event) => "group" in event && event.group === name);
  const last = events.findLast((event) => event.type === "rebalance-finished");
  if (!last || last.unowned === 0) return false;
  return events.some((event) => event.id > last.id && event.type === "member-joined" && event.replaces);
}

/** 11. Under ZooKeeper, a broker that was away when a reassignment took a partition from it is never told. */
function hasStrayLeader({ verdict, partitions, mode }: Report): boolean {
  const [, id, name] =
    /broker-(\d+) still thought it was the leader of (\S+?)[.,]( |$)/.exec(verdict.text) ?? [];
  return mode === "zookeeper" && partitions[name]?.replicas.includes(Number(id)) === false;
}

/** 12. A mirror cannot write a batch above the `segment.bytes` that it has copied, or a record above its `max.request.size`. */
const hasOversizedBatch = (mirror: string, events: NotableEvent[]): boolean =>
  events.some(
    (event) =>
      event.type === "process-exited" &&
      event.node.startsWith(`${mirror}-`) &&
      /RECORD_(LIST_)?TOO_LARGE/.test(event.reason),
  );

/** 13. After a fatal error, a producer of librdkafka or a consumer of kafkajs stays down until its process restarts. */
const hasClientGivenUp = (events: NotableEvent[]): boolean =>
  events.some(
    (event) => event.type === "producer-stopped" || (event.type === "consumer-crashed" && !event.restarts),
  );

/** A consumer crashes on a poison record until its code is changed. */
const crashesOnPoison = ({ clusters }: Plan): boolean =>
  clusters.some(({ groups }) => groups.some(({ poison }) => poison?.onError === "crash"));

export const mustHeal = (outcome: Outcome, plan: Plan): boolean =>
  hasTimeToHeal(outcome, plan) && !crashesOnPoison(plan) && !needsOperator(outcome, plan);

/** Names each thing that should have healed by the end of a calm run, and has not. */
export function* unhealedParts(outcome: Outcome, plan: Plan): Generator<string> {
  if (!mustHeal(outcome, plan)) return;
  const { report, events } = outcome;
  for (const [name, { leader, replicas, isr }] of Object.entries(report.partitions)) {
    if (leader === null) yield `${name} stayed without a leader`;
    if (isr.length < replicas.length && !fetchCanTimeOut(report, plan))
      yield `${name} stayed under-replicated`;
  }
  // With every replica in sync, this means that a topic has fewer replicas than its min ISR.
  if (report.metrics.UnderMinIsrPartitionCount.last > 0) return;
  if (hasClientGivenUp(events)) return;
  if (report.records.pending > 0) yield "records stayed pending";

  const groups = plan.clusters.flatMap((cluster) => cluster.groups);
  const hasTransactions = plan.clusters.flatMap(writersIn).some(({ transaction }) => transaction !== null);
  const prompt = groups.filter(
    (group) => !mayWaitTooLong(group, plan) && !missesSecondRound(group.name, events),
  );
  if (prompt.length === groups.length && !report.settled && !hasStrayLeader(report))
    yield `it did not settle: ${report.verdict.text.split(/(?<=\.) /).at(-1)}`;
  for (const { name, commit, consumers, mirror, client } of prompt) {
    if (mirror && report.mirrors[name].behindMs > 0 && !hasOversizedBatch(name, events))
      yield `mirror ${name} did not catch up`;
    // Lag counts from the last commit, and only an automatic commit follows a seek or an offset reset.
    // 14. kafkajs commits nothing for a fetch that holds only markers or aborted records.
    const keepsLag = hasTransactions && client.rules.storesOffsets === "after-record";
    if (!mirror && consumers > 0 && commit === "auto" && !keepsLag && report.groups[name].lag > 0)
      yield `${name} did not catch up`;
  }
}
