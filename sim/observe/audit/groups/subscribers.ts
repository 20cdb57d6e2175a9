import { entryOf } from "../../../kernel/collections.ts";
import { PartitionMap } from "../../../protocol/partition-map.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { PartitionProgress } from "./partition-progress.ts";
import type { AuditedGroup } from "./results.ts";

const topicOf = ({ name }: TopicPartition) => name.slice(0, name.lastIndexOf("-"));

/** The groups that are due each partition's records. A topic that only an added consumer reads counts from its start. */
export class Subscribers {
  private readonly byTopic = new Map<string, Set<AuditedGroup>>();
  private readonly byPartition = new PartitionMap<{ tp: TopicPartition; all: PartitionProgress[] }>();

  of(tp: TopicPartition): PartitionProgress[] {
    const known = this.byPartition.get(tp);
    if (known) return known.all;
    const all = Array.from(this.byTopic.get(topicOf(tp)) ?? [], ({ groupProgress }) => groupProgress.of(tp));
    this.byPartition.add({ tp, all });
    return all;
  }

  /** Consumers that call `assign()` are due only their own partitions. */
  addTopics(group: AuditedGroup, topics: readonly string[]): void {
    for (const topic of group.plan.assignsByHand ? [] : topics) {
      const name = group.cluster.prefix + topic;
      const groups = entryOf(this.byTopic, name, () => new Set());
      if (groups.has(group)) continue;
      groups.add(group);
      for (const { tp } of this.byPartition.values()) if (topicOf(tp) === name) this.addPartition(group, tp);
    }
  }

  addPartition({ groupProgress }: AuditedGroup, tp: TopicPartition): void {
    const [all, progress] = [this.of(tp), groupProgress.of(tp)];
    if (!all.includes(progress)) all.push(progress);
  }
}
