import { appended, NONE } from "../../kernel/collections.ts";
import { firstIndexNearEnd } from "../../kernel/search.ts";
import {
  type Origin,
  type RecordStream,
  type SendOrder,
  type SentRun,
  senderOf,
} from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { RepeatingTable } from "./repeating-table.ts";
import type { RecordSource } from "./workload.ts";

/**
 * The records of a source that go to one partition. They are one group of a table, or all records if there is
 * no table.
 */
export interface SourceSlice {
  readonly source: RecordSource;
  readonly table: RepeatingTable | null;
  readonly group: number;
}

/** What the streams of one producer process share, so that their records can be put in order. */
export class SendingProcess {
  private readonly numbers = new WeakMap<RecordSource, number>();
  private sources = 0;

  constructor(
    readonly startedUs: number,
    readonly isEstablished: boolean,
  ) {}

  numberOf(source: RecordSource): number {
    if (!this.numbers.has(source)) this.numbers.set(source, this.sources++);
    return this.numbers.get(source) as number;
  }
}

const indexIn = ({ table, group }: SourceSlice, position: number): number =>
  table === null ? position : table.nth(group, position);

/** A mirror that keeps each record's partition puts a key wherever the original's producer did. */
function hashedOverOf({ source: { origin }, table }: SourceSlice): number | null {
  if (table?.hashesKeys) return table.groupCount;
  if (!origin || table?.groupCount !== 1) return null;
  return origin.stream.sentRun(origin.first).hashedOver;
}

/**
 * Remembers which of the application's records went to one partition, so that the key and time of any of them
 * can be computed later. Consecutive records of one source slice are stored as a single run.
 */
export class SentStream implements RecordStream {
  count = 0;
  hasKeys = false;
  /** Some of its records have values of their own, and so sizes of their own. */
  hasGivenRecords = false;
  // Each run has an entry in all three arrays. Adding its shift to a record's number gives the record's position in the
  // slice.
  private firsts: number[] = NONE;
  private slices: SourceSlice[] = NONE;
  private shifts: number[] = NONE;
  // Each batch asks about the last run, so its three entries are also kept at hand.
  private lastFirst = 0;
  private lastSlice: SourceSlice | null = null;
  private lastShift = 0;
  /** How the keys have been hashed since record `from`. */
  private hashing: { from: number; over: number | null } = { from: 0, over: null };

  constructor(
    private readonly process: SendingProcess,
    readonly producer: string,
    readonly tp: TopicPartition,
    readonly instance?: string,
  ) {}

  get isEstablished(): boolean {
    return this.process.isEstablished;
  }

  extend(slice: SourceSlice, position: number, count: number): void {
    const shift = position - this.count;
    if (slice !== this.lastSlice || shift !== this.lastShift) {
      this.lastFirst = this.count;
      this.lastSlice = slice;
      this.lastShift = shift;
      this.firsts = appended(this.firsts, this.count);
      this.slices = appended(this.slices, slice);
      this.shifts = appended(this.shifts, shift);
      if (slice.source.isGiven) this.hasGivenRecords = true;
      if (slice.source.keys) this.beginKeys(slice);
    }
    this.count += count;
  }

  /** Adds records of another stream to this one. */
  extendFrom(other: SentStream, first: number, count: number): void {
    for (let record = first; record < first + count; record++) {
      const run = other.runOf(record);
      this.extend(other.slices[run], record + other.shifts[run], 1);
    }
  }

  timestampUs(record: number): number {
    const { lastSlice } = this;
    if (lastSlice !== null && record >= this.lastFirst)
      return lastSlice.source.timeOf(indexIn(lastSlice, record + this.lastShift));
    const run = this.runOf(record);
    return this.slices[run].source.timeOf(this.indexInSource(run, record));
  }

  key(record: number): string | null {
    const run = this.runOf(record);
    return this.slices[run].source.keys?.at(this.indexInSource(run, record)) ?? null;
  }

  value(record: number): string | null | undefined {
    const run = this.runOf(record);
    return this.slices[run].source.valueAt?.(this.indexInSource(run, record));
  }

  isTombstone(record: number): boolean {
    return this.value(record) === null;
  }

  keyRun(record: number): { first: number; period: number } {
    const run = this.runOf(record);
    const { source, table, group } = this.slices[run];
    const keys = source.keys?.table.groups.length ?? 1;
    if (table === null) return { first: this.firsts[run], period: keys };
    const slots = table.groups.length;
    return {
      first: this.firsts[run],
      period: table.countBefore(group, slots % keys === 0 ? slots : slots * keys),
    };
  }

  origins(from: number, to: number): Origin[] {
    const origins: Origin[] = [];
    for (let run = this.runOf(from); run < this.firsts.length && this.firsts[run] < to; run++) {
      const { source, table, group } = this.slices[run];
      if (!source.origin) continue;
      const { stream, first } = source.origin;
      const start = Math.max(from, this.firsts[run]);
      const count = Math.min(to, this.firsts[run + 1] ?? this.count) - start;
      const position = start + this.shifts[run];
      if (table === null || table.groupCount === 1) {
        origins.push({ stream, lane: "", position: first + position, count, positionOf: (record) => record });
      } else {
        const positionOf = (record: number) => table.countBefore(group, Math.max(0, record - first));
        origins.push({ stream, lane: `${first} ${group}/${table.groupCount}`, position, count, positionOf });
      }
    }
    return origins;
  }

  hashedOver(record: number): number | null {
    return record >= this.hashing.from ? this.hashing.over : null;
  }

  sentRun(record: number): SentRun {
    const run = this.runOf(record);
    const slice = this.slices[run];
    const { keys, origin, keepsTimestamps } = slice.source;
    return {
      end: run + 1 < this.firsts.length ? this.firsts[run + 1] : this.count,
      period: keys ? this.keyRun(record).period : 0,
      hashedOver: hashedOverOf(slice),
      author:
        origin && keepsTimestamps
          ? origin.stream.sentRun(origin.first).author || senderOf(origin.stream)
          : "",
    };
  }

  sendOrder(record: number): SendOrder {
    const { process } = this;
    const run = this.runOf(record);
    const { source } = this.slices[run];
    const index = this.indexInSource(run, record);
    return {
      startedUs: process.startedUs,
      timeUs: source.timeOf(index),
      source: process.numberOf(source),
      index,
    };
  }

  private beginKeys(slice: SourceSlice): void {
    const over = hashedOverOf(slice);
    if (over !== this.hashing.over) this.hashing = { from: this.hasKeys ? this.count : 0, over };
    this.hasKeys = true;
    this.process.numberOf(slice.source);
  }

  private indexInSource(run: number, record: number): number {
    return indexIn(this.slices[run], record + this.shifts[run]);
  }

  private runOf(record: number): number {
    return record >= this.lastFirst ? this.firsts.length - 1 : this.search(record);
  }

  private search(record: number): number {
    return firstIndexNearEnd(this.firsts.length, (run) => this.firsts[run] > record) - 1;
  }
}
