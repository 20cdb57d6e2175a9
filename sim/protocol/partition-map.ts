import type { TopicPartition } from "./topic-partition.ts";

/** The cache doubles once it has missed so often for each of the map's entries, up to as many slots for each. */
const MISSES_PER_ENTRY = 4;

/** A map with a cache in front of it: a request looks up each of its partitions several times. */
export class PartitionMap<Value extends { readonly tp: TopicPartition }> {
  size = 0;
  private readonly all = new Map<TopicPartition, Value>();
  /**
   * Each slot is a partition and then its value. Most of a large cluster's partitions are idle, so the cache grows
   * only as it misses.
   */
  private recent: (TopicPartition | Value | undefined)[] = emptySlots(1);
  private misses = 0;

  get(tp: TopicPartition): Value | undefined {
    const slot = this.slotOf(tp);
    return this.recent[slot] === tp ? (this.recent[slot + 1] as Value | undefined) : this.lookUp(tp);
  }

  add(value: Value): void {
    const { tp } = value;
    this.size = this.all.set(tp, value).size;
    this.remember(tp, value);
  }

  delete(tp: TopicPartition): void {
    if (this.all.delete(tp)) this.size--;
    this.remember(tp, undefined);
  }

  values(): Iterable<Value> {
    return this.all.values();
  }

  private lookUp(tp: TopicPartition): Value | undefined {
    const value = this.all.get(tp);
    const limit = MISSES_PER_ENTRY * this.size;
    if (++this.misses > limit) {
      const slots = this.recent.length / 2;
      if (slots < limit) this.recent = emptySlots(2 * slots);
      this.misses = 0;
    }
    this.remember(tp, value);
    return value;
  }

  private remember(tp: TopicPartition, value: Value | undefined): void {
    const slot = this.slotOf(tp);
    this.recent[slot] = tp;
    this.recent[slot + 1] = value;
  }

  private slotOf({ id }: TopicPartition): number {
    return (2 * id) & (this.recent.length - 1);
  }
}

const emptySlots = (count: number): undefined[] => new Array(2 * count).fill(undefined);
