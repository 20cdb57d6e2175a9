// What the actions on groups look up as they happen.

import type { Observer } from "../../observe/observer.ts";
import { type LogView, offsetForTime } from "../../protocol/facts/data.ts";
import type { PartitionOffset } from "../../protocol/messages/groups.ts";
import { NO_EPOCH } from "../../protocol/records.ts";
import type { Catalog, TopicPartition } from "../../protocol/topic-partition.ts";
import type { GroupOffsets, ResetTarget } from "../../scenario/plan/actions.ts";
import type { GroupPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Group } from "../nodes/kafka-cluster.ts";
import type { Node, Nodes } from "../nodes/nodes.ts";
import { Skipped } from "../skipped.ts";

/**
 * Where `kafka-consumer-groups --reset-offsets` would move a group in one partition, before it keeps the result
 * within the log. A shift needs a committed offset, and gives null without one.
 */
export function wantedOffset(to: ResetTarget, log: LogView, committed: number | undefined): number | null {
  if (to === "earliest") return log.startOffset;
  if (to === "latest") return log.highWatermark;
  if ("shift" in to) return committed === undefined ? null : committed + to.shift;
  if ("offset" in to) return to.offset;
  const found = offsetForTime(log, to.timeUs);
  return found >= 0 && found < log.highWatermark ? found : log.highWatermark;
}

export const withinLog = (offset: number, { startOffset, highWatermark }: LogView): number =>
  Math.max(startOffset, Math.min(offset, highWatermark));

export function partitionsOf(
  { topics, partitions }: GroupOffsets,
  catalog: Catalog,
  { clusterView }: Observer,
): TopicPartition[] {
  return [
    ...topics.flatMap((topic) => {
      const known = clusterView.metadataOf(catalog.partition(topic, 0)).topics.get(topic);
      if (!known) throw new Skipped(`there is no topic ${topic}`);
      return known.partitions;
    }),
    ...partitions.map(({ topic, partition }) => catalog.partition(topic, partition)),
  ];
}

export function offsetsToCommit(
  { group, to }: { group: string; to: ResetTarget },
  partitions: readonly TopicPartition[],
  { clusterView, groups }: Observer,
): PartitionOffset[] {
  const { committed } = groups.snapshot(group);
  return partitions.map((tp) => {
    const log = clusterView.logs.liveLeader(tp);
    if (!log) throw new Skipped(`${tp.name} has no leader to ask for its offsets`);
    const offset = wantedOffset(to, log, committed.get(tp));
    if (offset === null) throw new Skipped(`${group} has no offset in ${tp.name} to shift`);
    return { tp, offset: withinLog(offset, log), leaderEpoch: NO_EPOCH };
  });
}

function protocolOf({ config, topics, subscription = topics }: GroupPlan): string {
  const [assignor] = config["partition.assignment.strategy"];
  const forTopics = ` for ${subscription.toSorted().join(", ")}`;
  if (config["group.protocol"] !== "classic") return `the consumer protocol${forTopics}`;
  return `the classic protocol with the ${assignor} assignor${assignor.endsWith("sticky") ? forTopics : ""}`;
}

/**
 * The coordinators here hold no vote on assignors, convert no group from one protocol to the other, and under
 * KIP-848 or a sticky assignor give the same topics to every member.
 */
export function refuseOtherProtocol({ joiners, plan: usual }: Group, newcomer: Node, nodes: Nodes): void {
  const own = joiners.get(newcomer);
  for (const [{ name, supervisor }, plan] of own ? joiners : []) {
    // A member that is down may return, unless it is a command that has ended.
    const hasEnded = plan !== usual && supervisor.state === "stopped";
    if (!own || hasEnded || protocolOf(plan) === protocolOf(own)) continue;
    // No later action may start it, or wait for it.
    nodes.byName.delete(newcomer.name);
    throw new Skipped(
      `${name} uses ${protocolOf(plan)}, and a group that mixes this with another is not simulated`,
    );
  }
}
