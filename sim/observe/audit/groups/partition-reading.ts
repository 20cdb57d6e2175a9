import { entryOf } from "../../../kernel/collections.ts";
import { NEVER } from "../../../kernel/time.ts";
import { isExisting } from "../../../protocol/existing-records.ts";
import { isHidden, type LogView } from "../../../protocol/facts/data.ts";
import type { RecordBatch, RecordStream } from "../../../protocol/records.ts";

import { RangeSet } from "../range-set.ts";

export const NO_OFFSET = -1;

/** Records are identified by stream and number, because after a truncation an offset can hold another record. */
interface StreamProgress {
  readonly stream: RecordStream | null;
  readonly processed: RangeSet;
  /** The number of the record that follows the one processed last. */
  next: number;
}

export interface Pause {
  fromUs: number;
  toUs: number;
}

const NO_PAUSE: Readonly<Pause> = { fromUs: 0, toUs: 0 };
const NO_STREAM: StreamProgress = { stream: null, processed: new RangeSet(), next: 0 };

/** The part of a log from one offset up to another, without markers and aborted records. */
export function* recordsBetween(log: LogView | null, from: number, to: number): Generator<RecordBatch> {
  for (const batch of log?.batches ?? []) {
    if (batch.baseOffset >= to) return;
    if (batch.endOffset > from && !isHidden(batch, log as LogView)) yield batch.slice(from, to);
  }
}

/** Which of a partition's records one group has processed, repeated or passed over, and how long they waited. */
export class PartitionReading {
  /** Where it goes on reading: after the record that was processed last, and any markers that follow it. */
  nextOffset: number;
  /** The offset after the record that was processed last. */
  processedEnd = 0;
  reprocessed = 0;
  /** Those of `reprocessed` that are in the log more than once. */
  duplicatesRead = 0;
  firstRepeatUs = NEVER;
  /** When the group first jumped ahead of the record that it processed last. */
  firstGapUs = NEVER;
  private passedOver: Map<RecordStream | null, RangeSet> | null = null;
  /** The result of the last call to `skipped`, without the records before the place where the group started. */
  skippedSinceStart = 0;
  longestPause = NO_PAUSE;
  /** Since when acknowledged records have been waiting, with none processed. */
  private waitingSinceUs = NEVER;
  private lastAcked: RecordBatch | null = null;
  private ackedEnd = NO_OFFSET;
  private streams: Map<RecordStream | null, StreamProgress> | null = null;
  private recent = NO_STREAM;
  /** The offsets that were processed. They are needed where retention has deleted the records themselves. */
  private readonly offsets = new RangeSet();
  /** The offsets of the markers and aborted records that its consumers have dropped. */
  private dropped: RangeSet | null = null;

  constructor(
    private readonly startUs: number,
    /** How many records were there at time 0. */
    private readonly existing: number,
  ) {
    this.nextOffset = existing;
  }

  acknowledged(batch: RecordBatch, baseOffset: number, nowUs: number): void {
    this.lastAcked = batch;
    this.ackedEnd = baseOffset < 0 ? NO_OFFSET : baseOffset + batch.count;
    if (this.waitingSinceUs === NEVER && this.isBehind()) this.waitingSinceUs = Math.max(nowUs, this.startUs);
  }

  /** Returns how many of the records are new to the group. A wait for a step of a skipped stretch is no pause. */
  processed(batch: RecordBatch, firstUs: number, gapUs: number, isStep = false): number {
    const { first, count, baseOffset } = batch;
    const progress = this.progressOf(batch.stream);
    const fresh = progress.processed.add(first, first + count);
    progress.next = first + count;
    if (fresh < count) {
      this.reprocessed += count - fresh;
      this.firstRepeatUs = Math.min(this.firstRepeatUs, firstUs);
    }
    if (baseOffset > this.nextOffset) this.firstGapUs = Math.min(this.firstGapUs, firstUs);
    const freshOffsets = this.offsets.add(baseOffset, baseOffset + count);
    if (freshOffsets > fresh) this.duplicatesRead += freshOffsets - fresh;
    this.processedEnd = baseOffset + count;
    this.nextOffset =
      this.dropped === null ? baseOffset + count : this.dropped.firstGapFrom(baseOffset + count);
    if (!isStep) this.endPause(firstUs);
    this.waitingSinceUs = this.isBehind() ? firstUs + (count - 1) * gapUs : NEVER;
    return fresh;
  }

  /** A consumer drops these as it polls, which may be before the records ahead of them are processed. */
  drop({ baseOffset, endOffset, stream }: RecordBatch, nowUs: number): void {
    this.dropped ??= new RangeSet();
    this.dropped.add(baseOffset, endOffset);
    const before = this.nextOffset;
    this.nextOffset = this.dropped.firstGapFrom(before);
    if (this.nextOffset === before || (stream === null && this.isBehind())) return;
    this.endPause(nowUs);
    this.waitingSinceUs = this.isBehind() ? nowUs : NEVER;
  }

  jumped(offset: number, nowUs: number): void {
    if (offset > this.nextOffset) this.firstGapUs = Math.min(this.firstGapUs, nowUs);
    const passesAll = this.ackedEnd === NO_OFFSET ? offset > this.nextOffset : offset >= this.ackedEnd;
    this.nextOffset = offset;
    if (passesAll) {
      this.endPause(nowUs);
      this.lastAcked = null;
      this.waitingSinceUs = NEVER;
    } else if (offset < this.ackedEnd) {
      this.waitingSinceUs = Math.min(this.waitingSinceUs, nowUs);
    }
  }

  /** Returns the pause that is still going on, unless the records that the group waits for have been lost. */
  ongoingPause(log: LogView | null, nowUs: number): Pause | null {
    const isWaiting = this.waitingSinceUs < nowUs && (!log || log.endOffset > this.nextOffset);
    return isWaiting ? { fromUs: this.waitingSinceUs, toUs: nowUs } : null;
  }

  /**
   * Counts the records before `readUpTo` that the group never processed. It started to read at `origin`. `inHand` are
   * the batches that its consumer has fetched and is yet to process. `hidden` has the offsets of the markers and aborted
   * records that are no longer in the log.
   */
  skipped(
    log: LogView | null,
    origin: number,
    readUpTo: number,
    inHand: readonly RecordBatch[],
    hidden: RangeSet,
  ): number {
    const deletedEnd = Math.min(readUpTo, log?.startOffset ?? readUpTo);
    // The existing data before the group's start was never meant for it.
    const meantFrom = origin === NO_OFFSET ? this.existing : Math.min(origin, this.existing);
    // Only the batches that were not processed in full are looked at more closely.
    const behind = new Map<RecordStream | null, RangeSet>();
    const beforeOrigin = new Map<RecordStream | null, number>();
    for (const { stream, first, count, baseOffset } of recordsBetween(log, deletedEnd, readUpTo)) {
      if (this.processedOf(stream).firstGapFrom(first) < first + count)
        entryOf(behind, stream, () => new RangeSet()).add(first, first + count);
      if (baseOffset < origin) beforeOrigin.set(stream, first + Math.min(count, origin - baseOffset));
    }
    const deleted = new RangeSet();
    deleted.add(meantFrom, deletedEnd);
    const heldOffsets = new RangeSet();
    for (const { baseOffset, endOffset } of inHand) heldOffsets.add(baseOffset, endOffset);
    const unread = deleted.minus(this.offsets).minus(heldOffsets).minus(hidden);
    let skipped = unread.size;
    this.passedOver = null;
    this.skippedSinceStart = unread.countIn(origin, Infinity);
    for (const [stream, numbers] of behind) {
      const held = new RangeSet();
      for (const batch of inHand)
        if (batch.stream === stream) held.add(batch.first, batch.first + batch.count);
      const missed = numbers.minus(this.processedOf(stream)).minus(held);
      if (missed.size > 0) {
        this.passedOver ??= new Map();
        this.passedOver.set(stream, missed);
      }
      this.skippedSinceStart += missed.countIn(beforeOrigin.get(stream) ?? 0, Infinity);
      skipped += missed.size - (isExisting(stream) ? missed.countIn(0, meantFrom) : 0);
    }

    return skipped;
  }

  processedStreams(): [RecordStream, RangeSet][] {
    return [...(this.streams?.values() ?? [])].flatMap(({ stream, processed }) =>
      stream ? [[stream, processed]] : [],
    );
  }

  processedOf(stream: RecordStream | null): RangeSet {
    return this.progressOf(stream).processed;
  }

  /** The skipped records of a stream that are still in the log, as of the last call to `skipped`. */
  skippedOf(stream: RecordStream): RangeSet {
    return this.passedOver?.get(stream) ?? new RangeSet();
  }

  private isBehind(): boolean {
    const { lastAcked } = this;
    if (lastAcked === null || this.progressOf(lastAcked.stream).next >= lastAcked.first + lastAcked.count)
      return false;
    return this.dropped === null || this.nextOffset < this.ackedEnd || !this.dropped.has(this.ackedEnd - 1);
  }

  private endPause(nowUs: number): void {
    const { longestPause, waitingSinceUs } = this;
    if (nowUs - waitingSinceUs <= longestPause.toUs - longestPause.fromUs) return;
    this.longestPause = { fromUs: waitingSinceUs, toUs: nowUs };
  }

  private progressOf(stream: RecordStream | null): StreamProgress {
    if (this.recent.stream !== stream || this.recent === NO_STREAM)
      this.recent = this.streams?.get(stream) ?? this.open(stream);
    return this.recent;
  }

  private open(stream: RecordStream | null): StreamProgress {
    const progress = { stream, processed: new RangeSet(), next: 0 };
    this.streams ??= new Map();
    this.streams.set(stream, progress);
    return progress;
  }
}
