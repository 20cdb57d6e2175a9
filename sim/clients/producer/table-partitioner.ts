import { NEVER, SECOND } from "../../kernel/time.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { type BulkPartitioner, isLingering, startsSendableBatch } from "./bulk-partitioner.ts";
import type { PartitionQueue } from "./partition-queue.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";
import type { RepeatingTable } from "./repeating-table.ts";
import type { SourceSlice } from "./sent-stream.ts";
import type { RecordSource } from "./workload.ts";

interface TableSlice extends SourceSlice {
  readonly queue: PartitionQueue;
  /** How many of the slice's records have been appended or skipped. */
  position: number;
  /** The partitioner's `skips` when `position` was computed. If they differ, `position` is out of date. */
  skips: number;
}

/**
 * Partitions one source by a fixed table: of keys that were hashed once, or of partitions in turn or in
 * random order.
 */
export class TablePartitioner implements BulkPartitioner {
  /** By group. It has holes for the partitions that no record has gone to. */
  private readonly slices: TableSlice[] = [];
  /** Where the last range ended. Starting elsewhere means that records were skipped. */
  private next = -1;
  private skips = 0;
  private isFollowing = false;

  constructor(
    private readonly accumulator: RecordAccumulator,
    readonly table: RepeatingTable,
    readonly partitions: readonly TopicPartition[],
  ) {}

  queueFor(_: RecordSource, index: number): PartitionQueue {
    return this.accumulator.queue(this.partitions[this.table.groupAt(index)]);
  }

  batchesFor(count: number): number {
    return Math.min(count, this.partitions.length + Math.floor(count / this.accumulator.capacity));
  }

  appendRecords(source: RecordSource, from: number, to: number): void {
    const { accumulator, table } = this;
    this.moveTo(from);
    this.next = to;
    if (to - from <= 2 * this.partitions.length) {
      const slots = table.groups.length;
      for (let index = from, slot = from % slots; index < to; index++) {
        const slice = this.slice(source, table.groupIn(slot), from);
        accumulator.append(slice.queue, slice, slice.position++, 1);
        if (++slot === slots) slot = 0;
      }
      return;
    }
    for (const group of this.allGroups()) {
      const slice = this.slice(source, group, from);
      const end = table.countBefore(group, to);
      if (end > slice.position) accumulator.append(slice.queue, slice, slice.position, end - slice.position);
      slice.position = end;
    }
  }

  nextReadyUs(source: RecordSource, next: number, plannedUs: number): number {
    const { lingerUs, capacity } = this.accumulator;
    const firstUs = source.timeOf(next);
    if (firstUs >= plannedUs) return NEVER;
    this.moveTo(next);
    const startUs = firstUs + lingerUs < plannedUs ? source.timeOf(this.nextToStart(source, next)) : NEVER;
    const readyUs = Math.min(plannedUs, startUs + lingerUs);
    if (lingerUs === 0 || readyUs === NEVER) return readyUs;
    // A batch can fill before it has lingered only if a whole batch of records arrives within `linger.ms`. Counting
    // random arrivals means drawing them, so the count is skipped when the linger time is very long.
    const mayFill =
      lingerUs > 60 * SECOND || source.dueBy(readyUs) - source.dueBy(readyUs - lingerUs - 1) >= capacity;
    return mayFill ? Math.min(readyUs, source.timeOf(this.nextToOverflow(source, next))) : readyUs;
  }

  private nextToStart(source: RecordSource, next: number): number {
    const { table } = this;
    for (let index = next; index < next + Math.min(this.partitions.length, 32); index++) {
      if (startsSendableBatch(this.slice(source, table.groupAt(index), next).queue)) return index;
    }
    const groups = this.allGroups();
    if (!this.accumulator.nodes.some(({ accepting }) => accepting)) return NEVER;
    let first = NEVER;
    for (const group of groups) {
      if (!this.hasQueue(group)) first = Math.min(first, this.nthOfUnused(group, next, 0));
      else {
        const { queue, position } = this.slice(source, group, next);
        if (startsSendableBatch(queue)) first = Math.min(first, table.nth(group, position));
      }
    }
    return first;
  }

  private nextToOverflow(source: RecordSource, next: number): number {
    const { accumulator, table } = this;
    // A batch that holds only one record is ready as soon as it has it.
    const roomInNew = accumulator.capacity > 1 ? accumulator.capacity : 0;
    let first = NEVER;
    for (const group of this.allGroups()) {
      if (!this.hasQueue(group)) {
        first = Math.min(first, this.nthOfUnused(group, next, roomInNew));
        continue;
      }
      const { queue, position } = this.slice(source, group, next);
      if (isLingering(queue)) first = Math.min(first, table.nth(group, position + accumulator.roomIn(queue)));
      else if (startsSendableBatch(queue)) first = Math.min(first, table.nth(group, position + roomInNew));
    }
    return first;
  }

  /** Looking at every partition takes the leaders of all of them. */
  private allGroups(): readonly number[] {
    const { partitions } = this;
    if (!this.isFollowing) {
      if (partitions.length > 1) this.accumulator.follow(partitions[0].topic);
      else this.accumulator.queue(partitions[0]);
    }
    this.isFollowing = true;
    return this.table.usedGroups;
  }

  private hasQueue(group: number): boolean {
    return this.slices[group] !== undefined || this.accumulator.hasQueue(this.partitions[group]);
  }

  /** For a partition without a queue: its nth record from `next` on, or NEVER if its leader accepts nothing. */
  private nthOfUnused(group: number, next: number, n: number): number {
    const { table } = this;
    const { accepting } = this.accumulator.nodeOf(this.partitions[group]);
    return accepting ? table.nth(group, table.countBefore(group, next) + n) : NEVER;
  }

  private moveTo(index: number): void {
    if (index !== this.next) this.skips++;
    this.next = index;
  }

  /** `from` is the index of the next record to be appended. */
  private slice(source: RecordSource, group: number, from: number): TableSlice {
    const known = this.slices[group];
    if (known !== undefined && known.skips === this.skips) return known;
    const { table } = this;
    const slice = known ?? {
      source,
      table,
      group,
      queue: this.accumulator.queue(this.partitions[group]),
      position: 0,
      skips: 0,
    };
    slice.position = table.countBefore(group, from);
    slice.skips = this.skips;
    this.slices[group] = slice;
    return slice;
  }
}
