import type { TopicPartition } from "./topic-partition.ts";

const LEAST_SLOTS = 16;
const MOST_SLOTS = 1024;

/** A map with a cache in front of it: a request looks up each of its partitions several times. */
export class PartitionMap<Value extends { readonly tp: TopicPartition }> {
  size = 0;
  private readonly all = new Map<TopicPartition, Value>();
  /**
   * Each slot is a partition and then its value. Most of the maps in a large cluster hold one partition, so the cache
   * grows with the map.
   */
  private recent: (TopicPartition | Value | undefined)[] = emptySlots(1);

  get(tp: TopicPartition): Value | undefined {
    const slot = this.slotOf(tp);
    return this.recent[slot] === tp ? (this.recent[slot + 1] as Value | undefined) : this.lookUp(tp);
  }

  add(value: Value): void {
    const { tp } = value;
    this.size = this.all.set(tp, value).size;
    const slots = this.recent.length / 2;
    if (this.size > 1 && slots < Math.min(2 * this.size, MOST_SLOTS))
      this.recent = emptySlots(Math.max(LEAST_SLOTS, 4 * slots));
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
