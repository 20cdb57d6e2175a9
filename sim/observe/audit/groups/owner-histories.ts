import type { TopicPartition } from "../../../protocol/topic-partition.ts";

export interface OwnerHistory {
  /** The consumer that a coordinator last assigned the partition to, and the index of that rebalance. */
  readonly owner: string | null;
  readonly assignedIn: number;
  /**
   * The consumer that last started to read the partition, the generation in which it did, and when it
   * stopped.
   */
  readonly holder: string | null;
  readonly generation: number;
  readonly releasedUs: number | null;
}

const NEVER_OWNED: OwnerHistory = {
  owner: null,
  assignedIn: -1,
  holder: null,
  generation: -1,
  releasedUs: null,
};

/** Who has had each of a group's partitions. A consumer's partitions mostly change together, and then share one history. */
export class OwnerHistories {
  private readonly byPartition = new Map<TopicPartition, OwnerHistory>();

  of(tp: TopicPartition): OwnerHistory {
    return this.byPartition.get(tp) ?? NEVER_OWNED;
  }

  /** One for each partition that has had an owner. */
  all(): OwnerHistory[] {
    return [...this.byPartition.values()];
  }

  /** Returns a function that makes this change to the history of a partition. */
  change(change: Partial<OwnerHistory>): (tp: TopicPartition) => void {
    let before: OwnerHistory | null = null;
    let after = NEVER_OWNED;
    return (tp) => {
      const history = this.of(tp);
      if (history !== before) after = { ...history, ...change };
      before = history;
      this.byPartition.set(tp, after);
    };
  }
}
