import type { PartitionState } from "../../protocol/cluster-image.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { StoredMetadata } from "./stored-metadata.ts";

export interface ReplicaCounts {
  hosted: number;
  led: number;
  underReplicated: number;
  underMinIsr: number;
  atMinIsr: number;
}

export const NO_REPLICAS: ReplicaCounts = {
  hosted: 0,
  led: 0,
  underReplicated: 0,
  underMinIsr: 0,
  atMinIsr: 0,
};

/** What one broker process has been told about the partitions that it hosts. */
export class HostedPartitions {
  private readonly told = new Map<TopicPartition, PartitionState>();
  private counted: ReplicaCounts | null = null;

  constructor(
    private readonly id: number,
    private readonly metadata: StoredMetadata,
  ) {}

  update(tp: TopicPartition, state: PartitionState | null): void {
    const { told, counted } = this;
    if (counted) {
      this.count(counted, told.get(tp), -1);
      this.count(counted, state, 1);
    }
    if (state) told.set(tp, state);
    else told.delete(tp);
  }

  /** To be called when `min.insync.replicas` may have changed. */
  recount(): void {
    this.counted = null;
  }

  leads(tp: TopicPartition): boolean {
    return this.told.get(tp)?.leader === this.id;
  }

  led(): PartitionState[] {
    return [...this.told.values()].filter((state) => state.leader === this.id);
  }

  counts(): ReplicaCounts {
    if (this.counted === null) {
      this.counted = { ...NO_REPLICAS };
      for (const state of this.told.values()) this.count(this.counted, state, 1);
    }
    return { ...this.counted };
  }

  private count(counts: ReplicaCounts, state: PartitionState | null | undefined, step: 1 | -1): void {
    if (!state) return;
    counts.hosted += step;
    if (state.leader !== this.id) return;
    const spare = state.isr.length - this.metadata.minIsr(state);
    counts.led += step;
    if (state.isr.length < state.replicas.length - state.adding.length) counts.underReplicated += step;
    if (spare < 0) counts.underMinIsr += step;
    if (spare === 0) counts.atMinIsr += step;
  }
}
