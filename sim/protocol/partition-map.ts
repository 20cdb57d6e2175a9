import type { TopicPartition } from "./topic-partition.ts";

const LEAST_SLOTS = 16;
const MOST_SLOTS = 1024;

/** A map with a cache in front of it: a request looks up each of its partitions several times. */
export class PartitionMap<Value extends { readonly tp: TopicPartition }> {
  size = 0;
  private readonly all = new Map<TopicPartition, Value>();
  /** Most of the maps in a large cluster hold one partition, so the cache grows with the map. */
  private recent: (Value | undefined)[] = new Array(1).fill(undefined);

  get(tp: TopicPartition): Value | undefined {
    const { recent } = this;
    const slot = tp.id & (recent.length - 1);
    const cached = recent[slot];
    if (cached !== undefined && cached.tp === tp) return cached;
    const value = this.all.get(tp);
    recent[slot] = value;
    return value;
  }

  add(value: Value): void {
    this.size = this.all.set(value.tp, value).size;
    const slots = this.recent.length;
    if (this.size > 1 && slots < Math.min(2 * this.size, MOST_SLOTS))
      this.recent = new Array(Math.max(LEAST_SLOTS, 4 * slots)).fill(undefined);
    this.recent[value.tp.id & (this.recent.length - 1)] = value;
  }

  delete(tp: TopicPartition): void {
    if (this.all.delete(tp)) this.size--;
    this.recent[tp.id & (this.recent.length - 1)] = undefined;
  }

  values(): Iterable<Value> {
    return this.all.values();
  }
}
