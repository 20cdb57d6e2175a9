// Records each consumer group as its coordinator has it.

import { MS } from "../../../kernel/time.ts";
import type { StateFact } from "../../../protocol/facts/index.ts";
import { offsetsPartitionOf } from "../../../protocol/hashes.ts";
import { OFFSETS_TOPIC } from "../../../protocol/topic-partition.ts";
import { type GroupPlan, hasCoordinator } from "../../../scenario/plan/cluster-plan.ts";
import type { GroupMember } from "../../audit/groups/membership.ts";
import type { Observer } from "../../observer.ts";
import type { ObservedCluster } from "../../view/topology.ts";
import { keyOf } from "../format/tracks.ts";
import type { HistoryWriter } from "./history-writer.ts";

export class GroupRecorder {
  /** The members that were written last, by group. */
  private readonly rosters = new Map<string, ReadonlySet<GroupMember>>();
  private changed: Set<string> | "all" = "all";

  constructor(
    private readonly historyWriter: HistoryWriter,
    private readonly observer: Observer,
  ) {}

  observe(fact: StateFact): void {
    if (fact.type === "coordinator" || fact.type === "process") this.changed = "all";
    if (fact.type === "partition-stored" && fact.state.tp.internal) this.changed = "all";
    if (this.changed !== "all" && "group" in fact && fact.group !== null) this.changed.add(fact.group);
  }

  /** A group that the timeline adds is written from then on, even while it has no consumer. */
  added(): void {
    this.changed = "all";
  }

  flush(): void {
    const { changed } = this;
    if (changed !== "all" && changed.size === 0) return;
    this.changed = new Set();
    for (const cluster of this.observer.clusterView.topology.clusters) {
      for (const group of cluster.plan.groups)
        if (changed === "all" || changed.has(group.name)) this.write(group, cluster);
    }
  }

  private write(group: GroupPlan, cluster: ObservedCluster): void {
    const { name, topics, addedUs = 0 } = group;
    if (addedUs / MS > this.historyWriter.nowMs) return;
    const { prefix } = cluster.plan;
    const { state, generation, members } = this.observer.groups.snapshot(name);
    this.historyWriter.set("group", name, {
      cluster: prefix,
      state,
      generation,
      coordinator: this.coordinatorOf(group, cluster),
      topics: topics.map((topic) => prefix + topic),
    });
    this.writeRoster(name, members);
  }

  private writeRoster(group: string, members: readonly GroupMember[]): void {
    const before = this.rosters.get(group) ?? new Set();
    const ids = new Set(members.map(({ memberId }) => memberId));
    for (const { memberId } of before)
      if (!ids.has(memberId)) this.historyWriter.set("roster", keyOf(group, memberId), null);
    for (const { memberId, node, partitions } of members.filter((member) => !before.has(member))) {
      const names = partitions.map(({ name }) => name);
      this.historyWriter.set("roster", keyOf(group, memberId), { group, node, partitions: names });
    }
    this.rosters.set(group, new Set(members));
  }

  private coordinatorOf(group: GroupPlan, { image }: ObservedCluster): string | null {
    const partitions = image.topics.get(OFFSETS_TOPIC)?.partitions ?? [];
    const tp = hasCoordinator(group) && partitions.at(offsetsPartitionOf(group.name, partitions.length));
    if (!tp) return null;
    const metadata = this.observer.clusterView.metadataOf(tp);
    return metadata.nodeOf(metadata.stored(tp)?.leader ?? -1);
  }
}
