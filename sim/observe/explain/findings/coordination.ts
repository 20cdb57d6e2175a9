// Findings about groups that cannot form, keep their members, or commit.

import { highest } from "../../../kernel/collections.ts";
import { MS, SECOND } from "../../../kernel/time.ts";
import { counted, sentences, span } from "../../../kernel/wording.ts";
import { offsetsPartitionOf } from "../../../protocol/hashes.ts";
import { OFFSETS_TOPIC, type TopicPartition } from "../../../protocol/topic-partition.ts";
import { lacksOffsetsTopic } from "../../../scenario/plan/brokers.ts";
import type { ClusterPlan } from "../../../scenario/plan/cluster-plan.ts";
import type { Loop } from "../../audit/groups/rebalances.ts";
import type { GroupResults } from "../../audit/groups/results.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { lengthUs } from "../../view/stored-metadata.ts";
import { settingOf } from "../client-words.ts";
import { describeReason } from "../events/timeline.ts";
import { groupPlan } from "./consumers.ts";
import type { FindingDraft, Why } from "./draft.ts";
import { whyAway } from "./faults.ts";
import {
  describeLength,
  describePeriod,
  type Interval,
  shortOfReplicas,
  whyOffline,
  whyUnavailable,
  whyUnderMinIsr,
} from "./outages.ts";

/** The group's partition of the offsets topic, whose leader is its coordinator. */
export function offsetsPartitionOfGroup(group: string, clusterView: ClusterView): TopicPartition[] {
  const metadata = clusterView.metadataOf({ name: clusterView.topology.group(group).cluster.plan.prefix });
  const partitions = metadata.topics.get(OFFSETS_TOPIC)?.partitions ?? [];
  return partitions.length > 0 ? [partitions[offsetsPartitionOf(group, partitions.length)]] : [];
}

/** Explains which state of the offsets topic kept a group from storing anything in a period. */
export function whyNotStored(group: string, period: Interval, clusterView: ClusterView) {
  return whyUnavailable(offsetsPartitionOfGroup(group, clusterView), period, true, clusterView);
}

export function loopFindings({ loops, unsettled }: GroupResults, clusterView: ClusterView): FindingDraft[] {
  return loops.map((loop) => {
    const { group, count, fromUs, toUs } = loop;
    const first = <Type extends "poll-interval-exceeded" | "rebalance-started" | "commit-failed">(
      type: Type,
    ) => clusterView.eventIndex.between(type, group, fromUs / MS, toUs / MS)[0];
    const lasting =
      unsettled.includes(group) || clusterView.nowUs - toUs < (2 * (toUs - fromUs)) / (count - 1);
    const { text, causes } = whyLooping(loop, clusterView);
    return {
      kind: "rebalance-loop",
      severity: "bad",
      title: `${group} ${lasting ? "is" : "was"} caught in a rebalance loop`,
      text: `${group} went round a rebalance loop ${counted(count, "time")} between ${span(fromUs / MS)} and ${span(toUs / MS)}: ${text}`,
      causes: [
        ...causes,
        first("poll-interval-exceeded"),
        first("rebalance-started"),
        first("commit-failed"),
      ],
      lasting,
    };
  });
}

/**
 * Explains one round of a rebalance loop. The text starts with a clause, and then names the settings or
 * faults behind it.
 */
function whyLooping(loop: Loop, clusterView: ClusterView): Why {
  const { group, reason, fromUs, toUs } = loop;
  const consumers = clusterView.topology.consumersOf(group);
  if (reason === "assignment-not-stored") {
    const why = whyNotStored(group, loop, clusterView);
    const round = "its coordinator cannot write the assignment to __consumer_offsets, and starts over.";
    return { text: sentences(round, why?.text), causes: why?.causes ?? [] };
  }
  if (reason === "closed") {
    const exit = clusterView.eventIndex
      .all("process-exited")
      .findLast(({ node }) => consumers.includes(node));
    return {
      text: sentences("a consumer exits and is started again.", exit && describeReason(exit.reason)),
      causes: [exit],
    };
  }
  const plan = groupPlan(group, clusterView);
  const { config, processingTimeUs, client } = plan;
  const limit = reason === "poll-timeout" ? "max.poll.interval.ms" : "session.timeout.ms";
  const takesOne = client.rules.storesOffsets !== "after-poll";
  const records = takesOne ? 1 : config["max.poll.records"];
  const pollMs = (records * processingTimeUs) / MS;
  const round = "a consumer is still at work when its time runs out, drops out of the group and joins again.";
  const allowance = `${settingOf(plan, limit)} allows ${span(config[limit])}`;
  if (Number.isFinite(pollMs) && pollMs > config[limit]) {
    const work = takesOne ? "One record" : `A poll of ${counted(records, "record")} (max.poll.records)`;
    const arithmetic = `${work} takes ${span(pollMs)} to process, and ${allowance}.`;
    const silence = client.family === "kafkajs" && "kafkajs sends no heartbeat meanwhile.";
    return { text: sentences(round, arithmetic, silence), causes: [] };
  }
  const faults = whyAway(consumers, [], fromUs / MS - config[limit], toUs / MS, clusterView);
  return { text: sentences(round, `Between two polls, ${allowance}.`, faults.text), causes: faults.causes };
}

export function coordinatorFindings({ reports }: GroupResults, clusterView: ClusterView): FindingDraft[] {
  return [...reports].flatMap(([group, { coordinatorlessMs }]): FindingDraft[] => {
    const [tp] = offsetsPartitionOfGroup(group, clusterView);
    const plan = tp && clusterView.metadataOf(tp).cluster.plan;
    if (plan && lacksOffsetsTopic(plan)) return [neverStarted(group, plan)];
    // The wait for a failover is reported as part of the pause that it causes. Only an offline partition is
    // reported here.
    const offline = clusterView.eventIndex.all("coordinator-moved", group).find(({ node }) => node === null);
    const periods = (tp && clusterView.metadataOf(tp).histories.get(tp)?.leaderless) ?? [];
    if (!offline || periods.length === 0 || coordinatorlessMs < 1000) return [];
    const period = highest(periods, (each) => lengthUs(each, clusterView.nowUs));
    const lasting = period.toUs === Infinity;
    const title = `${group} had no coordinator ${describeLength(coordinatorlessMs, lasting && periods.length === 1)}`;
    const why = whyOffline(tp, period, clusterView);
    const text = sentences(
      `${title}.`,
      `Its partition of __consumer_offsets went offline at ${span(period.fromUs / MS)}, so no consumer could join or commit.`,
      why.text.replace(/^It(s?) /, (_, s) => `That partition${s && "'s"} `),
    );
    return [
      { kind: "no-coordinator", severity: "bad", title, text, causes: [offline, ...why.causes], lasting },
    ];
  });
}

function neverStarted(group: string, { brokerConfig, brokers }: ClusterPlan): FindingDraft {
  const title = `${group} never started`;
  const text = `${title}. Kafka cannot create __consumer_offsets with ${brokerConfig["offsets.topic.replication.factor"]} replicas (offsets.topic.replication.factor) on ${counted(brokers.length, "broker")}, so no group has a coordinator.`;
  return { kind: "no-coordinator", severity: "bad", title, text, causes: [], lasting: true };
}

const FAILOVER_MS = 60_000;

/** Groups whose coordinator was there, and could not store their commits. */
export function commitFindings({ reports }: GroupResults, clusterView: ClusterView): FindingDraft[] {
  const { eventIndex, nowUs } = clusterView;
  return [...reports.keys()].flatMap((group): FindingDraft[] => {
    const [tp] = offsetsPartitionOfGroup(group, clusterView);
    // A consumer reports a failed commit only when the error changes, so this one may date from the failover.
    const failureIn = ({ fromUs, toUs }: Interval) =>
      eventIndex.between("commit-failed", group, fromUs / MS - FAILOVER_MS, toUs / MS).at(-1);
    const periods = (tp ? shortOfReplicas(tp, clusterView) : []).filter(
      (period) => lengthUs(period, nowUs) >= SECOND && failureIn(period),
    );
    if (periods.length === 0) return [];
    const period = highest(periods, (each) => lengthUs(each, nowUs));
    const lasting = period.toUs === Infinity;
    const lengthMs = lengthUs(period, nowUs) / MS;
    const title = `${group} could not commit ${describeLength(lengthMs, lasting)}`;
    const why = whyUnderMinIsr(tp, period, clusterView);
    const text = sentences(
      `${title}.`,
      `${tp.name}, which holds its offsets, was below min.insync.replicas ${describePeriod(period)}.`,
      why.text,
    );
    const causes = [...why.causes, failureIn(period)];
    return [
      {
        kind: "cannot-commit",
        severity: lasting ? "bad" : "warning",
        title,
        text,
        causes,
        lasting,
        lengthMs,
      },
    ];
  });
}
