// Once its faults have ended, a cluster heals.

import { REFRESH_TOPICS_US } from "../../../sim/clients/mirror/mirror-maker-2.ts";
import type { Outcome } from "../../../sim/index.ts";
import { sumOf } from "../../../sim/kernel/collections.ts";
import { MS, SECOND } from "../../../sim/kernel/time.ts";
import { isFaultName } from "../../../sim/protocol/faults.ts";
import { type GroupPlan, type ProducerPlan, writersIn } from "../../../sim/scenario/plan/cluster-plan.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Verb } from "../draft.ts";

const TIME_TO_HEAL_US = 120 * SECOND;

export interface Unhealed {
  kind: "leader" | "isr" | "pending" | "unsettled" | "mirror" | "lag";
  /** The partition, mirror or group, if it is about one. */
  subject?: string;
  text: string;
}

function longestWaitOfGroupMs({ config, mirror }: GroupPlan, { timeline }: Plan): number {
  const has = (verb: Verb) => timeline.some((action) => action.do === verb);
  return Math.max(
    // It is also the rebalance timeout. MirrorMaker 2 joins no group.
    mirror?.version === 2 ? 0 : config["max.poll.interval.ms"],
    // A target with a broker down may refuse the new partitions, and is asked again only much later.
    mirror?.version === 2 && has("add-partitions") ? REFRESH_TOPICS_US / MS : 0,
    // A JoinGroup or a Fetch to a host that lost power waits out its whole timeout.
    has("power-off") ? config["request.timeout.ms"] : 0,
    // New partitions are not assigned until the group's leader refreshes its metadata.
    has("add-partitions") ? config["metadata.max.age.ms"] : 0,
  );
}

function longestWaitOfProducerMs({ config, client }: ProducerPlan, { timeline }: Plan): number {
  // kafkajs has no delivery timeout, so a send can wait out a request timeout for each of its attempts.
  if (client.rules.retryOrder === "apart") return (config.retries + 1) * config["request.timeout.ms"];
  // A send to a partition that is gone waits until it expires.
  return timeline.some((action) => action.do === "delete-topic") ? config["delivery.timeout.ms"] : 0;
}

/** Two minutes after the last fault and the last send, and later by the longest timeout that a client may wait out. */
export function deadlineUs({ events }: Outcome, plan: Plan): number {
  const { timeline, clusters } = plan;
  const ends = timeline.flatMap(({ do: verb, atUs, forUs }) =>
    isFaultName(verb) && verb !== "fail-disk" ? atUs + (forUs ?? Infinity) : [],
  );
  // The plan cannot tell when a rolling restart stops its last node.
  const lastActionUs = (events.findLast(({ type }) => type === "action")?.atMs ?? 0) * MS;
  const stops = clusters.flatMap(({ producers }) => producers.map(({ stopUs }) => stopUs));
  const waitsMs = clusters.flatMap((cluster) => [
    ...cluster.groups.map((group) => longestWaitOfGroupMs(group, plan)),
    ...writersIn(cluster).map((writer) => longestWaitOfProducerMs(writer, plan)),
  ]);
  return Math.ceil(
    Math.max(lastActionUs, ...ends, ...stops) + TIME_TO_HEAL_US + Math.max(0, ...waitsMs) * MS,
  );
}

/**
 * It grows for as long as a run works off a backlog, and stands still in a loop that repeats the same records. The
 * requests that a producer has given up, and left on an open connection, are a backlog too.
 */
export const progressOf = ({ report: { producers, groups, mirrors } }: Outcome): number =>
  sumOf(Object.entries(producers), ([name, { acked, pending, duplicated, failedButWritten }]) =>
    name in groups ? 0 : acked + (pending === 0 ? duplicated + failedButWritten : 0),
  ) +
  sumOf(Object.values(groups), ({ processed }) => processed) +
  sumOf(Object.values(mirrors), ({ copied }) => copied);

/** Names each thing that has not healed. */
export function* unhealedParts({ report }: Outcome, plan: Plan): Generator<Unhealed> {
  for (const [subject, { leader, replicas, isr }] of Object.entries(report.partitions)) {
    if (leader === null) yield { kind: "leader", subject, text: `${subject} stayed without a leader` };
    if (isr.length < replicas.length)
      yield { kind: "isr", subject, text: `${subject} stayed under-replicated` };
  }
  if (report.records.pending > 0) yield { kind: "pending", text: "records stayed pending" };
  if (!report.settled)
    yield { kind: "unsettled", text: `it did not settle: ${report.verdict.text.split(/(?<=\.) /).at(-1)}` };
  for (const { name: subject, commit, consumers, mirror } of plan.clusters.flatMap(({ groups }) => groups)) {
    if (mirror && report.mirrors[subject].behindMs > 0)
      yield { kind: "mirror", subject, text: `mirror ${subject} did not catch up` };
    // Lag counts from the last commit, and only an automatic commit follows a seek or an offset reset.
    if (!mirror && consumers > 0 && commit === "auto" && report.groups[subject].lag > 0)
      yield { kind: "lag", subject, text: `${subject} did not catch up` };
  }
}
