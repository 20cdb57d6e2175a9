import { NONE } from "../kernel/collections.ts";
import type { TopicPartition } from "./topic-partition.ts";

/** The cache doubles once it has missed so often for each of the map's entries, up to as many slots for each. */
const MISSES_PER_ENTRY = 4;

/** A map with a cache in front of it: a request looks up each of its partitions several times. */
export class PartitionMap<Value extends { readonly tp: TopicPartition }> {
  size = 0;
  /** Among many brokers, most fetch sessions have a single partition. The map is made only for a second. */
  private only: Value | undefined = undefined;
  private all: Map<TopicPartition, Value> | null = null;
  /**
   * Each slot is a partition and then its value. Most of a large cluster's partitions are idle, so the cache grows
   * only as it misses.
   */
  private recent: (TopicPartition | Value | undefined)[] = NONE;
  private misses = 0;

  get(tp: TopicPartition): Value | undefined {
    if (this.all === null) return this.only?.tp === tp ? this.only : undefined;
    const slot = this.slotOf(tp);
    return this.recent[slot] === tp
      ? (this.recent[slot + 1] as Value | undefined)
      : this.lookUp(this.all, tp);
  }

  add(value: Value): void {
    const { tp } = value;
    if (this.all === null) {
      if (this.only === undefined || this.only.tp === tp) {
        this.only = value;
        this.size = 1;
        return;
      }
      this.all = new Map().set(this.only.tp, this.only);
      this.only = undefined;
      this.recent = emptySlots(1);
    }
    this.size = this.all.set(tp, value).size;
    this.remember(tp, value);
  }

  delete(tp: TopicPartition): void {
    if (this.get(tp) === undefined) return;
    this.size--;
    this.only = undefined;
    if (this.all?.delete(tp)) this.remember(tp, undefined);
  }

  /** Do not add to the map while going through these. */
  values(): Iterable<Value> {
    return this.all?.values() ?? (this.only ? [this.only] : NONE);
  }

  private lookUp(all: Map<TopicPartition, Value>, tp: TopicPartition): Value | undefined {
    const value = all.get(tp);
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
