import { NONE } from "../kernel/collections.ts";
import { LARGE_ZERO } from "../kernel/counter.ts";
import type { Random } from "../kernel/random.ts";
import { firstIndex, firstIndexNearEnd } from "../kernel/search.ts";
import { fileOffset, type LogView, offsetForTime } from "../protocol/facts/data.ts";
import type { EpochEnd } from "../protocol/messages/data.ts";
import { NO_EPOCH, type RecordBatch, sizeOf } from "../protocol/records.ts";
import type { TopicConfig } from "../protocol/settings/index.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";
import type { BrokerRules } from "../protocol/versions/index.ts";
import { CachedFile } from "../world/cached-file.ts";
import type { LogDirectory } from "./directory.ts";
import { mergeOldInternalBatches } from "./internal-topics.ts";
import { type EpochStart, endOfEpoch, epochsFrom } from "./leader-epochs.ts";
import { mergeOldBatches } from "./merge.ts";
import { Segment } from "./segment.ts";
import { TransactionIndex } from "./transaction-index.ts";

export interface LogOwner {
  readonly rules: BrokerRules;
  readonly jitter: Random;
  segmentsChanged(log: Log): void;
}

const NO_SEGMENT = new Segment(0, 0);
const MERGE_EVERY_BATCHES = 48;

/** One replica's records. Its producers' sequences are read from the batches themselves. */
export class Log implements LogView {
  batches: RecordBatch[] = NONE;
  /** The last of them. Like `active`, it saves each request a way through the list, which is seldom in the processor's cache. */
  last: RecordBatch | undefined = undefined;
  segments: Segment[] = NONE;
  /** The last segment. */
  private active = NO_SEGMENT;
  /** How far each compaction got, and when. */
  cleanings: { endOffset: number; atUs: number }[] = NONE;
  startOffset = 0;
  endOffset = 0;
  highWatermark = 0;
  /** Every record below this offset has been synced to the disk. */
  recoveryPoint = 0;
  /** The checkpointed values, which are what a restarted broker reads. */
  checkpointedHighWatermark = 0;
  checkpointedRecoveryPoint = 0;
  bytes = LARGE_ZERO;
  /** The leader epoch of the last record. */
  lastEpoch = NO_EPOCH;
  lastFlushUs = LARGE_ZERO;
  transactions: TransactionIndex | null = null;
  private epochs: readonly EpochStart[] = NONE;
  private file: CachedFile | null = null;
  /** The batches before this index are merged as far as they can be. */
  private mergedUpTo = 0;
  private nextMergeAt = MERGE_EVERY_BATCHES;

  constructor(
    readonly tp: TopicPartition,
    readonly directory: LogDirectory,
    private readonly owner: LogOwner,
  ) {}

  get lastStableOffset(): number {
    const { transactions, highWatermark } = this;
    if (transactions === null) return highWatermark;
    return Math.min(
      highWatermark,
      Math.max(this.startOffset, transactions.firstUnstableOffset(highWatermark)),
    );
  }

  /** Returns the time at which the write is done. It includes a sync once `flush.messages` records are unsynced. */
  append(batch: RecordBatch, config: TopicConfig): number {
    const file = this.file ?? this.createFile();
    const { clock } = this.directory.disk;
    const timestampUs = this.owner.rules.recordTimestamps ? batch.lastTimestampUs : clock.now;
    if (clock.isSkippingAhead && batch.stream !== null) this.spreadOverSegments(batch, config);
    else this.segmentFor(batch, timestampUs, config).add(batch.bytes, timestampUs);
    this.batches.push(batch);
    this.last = batch;
    this.endOffset = batch.endOffset;
    if (batch.leaderEpoch !== this.lastEpoch) this.beginEpoch(batch);
    if (batch.transactional) {
      this.transactions ??= new TransactionIndex();
      this.transactions.append(batch, this.highWatermark);
    }
    this.bytes += batch.bytes;
    this.directory.usedBytes += batch.bytes;
    if (this.batches.length >= this.nextMergeAt) this.merge();
    const doneUs = file.append(batch.bytes, this.endOffset);
    return this.endOffset - this.recoveryPoint >= config["flush.messages"] ? this.flush() : doneUs;
  }

  /** Gives an empty log the records that it holds at time 0. They are committed and synced, and not cached. */
  preload(batch: RecordBatch, segmentBytes: number): void {
    const { endOffset } = batch;
    const closed = Math.min(batch.count - 1, Math.ceil(batch.bytes / segmentBytes) - 1);
    const activeFrom = Math.max(closed, Math.floor(batch.count * ((closed * segmentBytes) / batch.bytes)));
    const activeOffset = Math.min(activeFrom, endOffset - 1);
    this.createFile().preload(endOffset);
    this.batches = [batch];
    this.findEnds();
    this.segments = [
      ...(closed > 0 ? [this.segmentBetween(0, activeOffset, closed)] : []),
      this.segmentBetween(activeOffset, endOffset, 1),
    ];
    this.beginEpoch(batch);
    this.endOffset = this.highWatermark = this.checkpointedHighWatermark = endOffset;
    this.recoveryPoint = this.checkpointedRecoveryPoint = endOffset;
    this.cleanings = [{ endOffset: activeOffset, atUs: 0 }];
    this.resized();
  }

  /** Divides a run of segments in two. The first part has this many files. */
  splitSegments(index: number, files: number): void {
    const run = this.segments[index];
    if (files <= 0 || files >= run.files) return;
    const endOffset = this.segmentEnd(index);
    const offset = fileOffset(run, endOffset, files);
    const first = this.segmentBetween(run.baseOffset, offset, files);
    this.segments = this.segments.toSpliced(
      index,
      1,
      first,
      this.segmentBetween(offset, endOffset, run.files - files),
    );
    this.findEnds();
  }

  segmentEnd(index: number): number {
    return this.segments[index + 1]?.baseOffset ?? this.endOffset;
  }

  /** Whether the offset is in the page cache. The last batch always is. */
  isCached(offset: number): boolean {
    return this.file === null || this.last?.baseOffset === offset || offset >= this.file.cachedFrom();
  }

  /** Returns the time at which the sync is done. */
  flush(startUs = this.directory.disk.clock.now): number {
    if (this.file === null || this.recoveryPoint === this.endOffset) return startUs;
    this.recoveryPoint = this.endOffset;
    this.lastFlushUs = startUs;
    return this.file.sync(startUs);
  }

  /**
   * Returns whole batches from one offset up to another, within `maxBytes`. With `atLeastOne`, the first
   * batch is returned whatever its size, so that a reader always makes progress.
   */
  read(fromOffset: number, toOffset: number, maxBytes: number, atLeastOne: boolean): RecordBatch[] {
    const { batches, last } = this;
    // Most readers want just the last batch.
    if (last?.baseOffset === fromOffset && last.endOffset <= toOffset && last.bytes <= maxBytes)
      return [last];
    let result: RecordBatch[] = NONE;
    let room = maxBytes;
    for (let index = this.indexOf(fromOffset); index < batches.length; index++) {
      let batch = batches[index];
      if (batch.baseOffset >= toOffset) break;
      if (batch.baseOffset < fromOffset || batch.endOffset > toOffset)
        batch = batch.slice(fromOffset, toOffset);
      const overflows = batch.bytes > room;
      if (overflows) {
        const least = atLeastOne && result.length === 0 ? 1 : 0;
        const fitting = Math.max(least, Math.floor((room * batch.count) / batch.bytes));
        if (batch.merged ? fitting === 0 : least === 0) break;
        if (batch.merged) batch = batch.slice(fromOffset, batch.baseOffset + fitting);
      }
      if (result.length === 0) result = [batch];
      else result.push(batch);
      if (overflows) break;
      room -= batch.bytes;
    }
    return result;
  }

  epochEnd(epoch: number): EpochEnd {
    return endOfEpoch(this.epochs, epoch, this.endOffset);
  }

  epochAt(offset: number): number {
    return this.batches[this.indexOf(offset)]?.leaderEpoch ?? this.lastEpoch;
  }

  /** Returns the offset of the first record with a timestamp at or after `timeUs`, or -1. */
  offsetForTime(timeUs: number): number {
    return offsetForTime(this, timeUs);
  }

  /** Removes and returns everything from `offset` on. */
  truncateTo(offset: number): RecordBatch[] {
    if (offset >= this.endOffset) {
      // An epoch that retention has emptied goes all the same, or a leader that lacks it would report divergence for ever.
      this.endEpochsAt(this.endOffset);
      return NONE;
    }
    const index = this.segments.findLastIndex(({ baseOffset }) => baseOffset <= offset);
    if (index >= 0) {
      const { baseOffset, files } = this.segments[index];
      this.splitSegments(
        index,
        Math.floor((files * (offset - baseOffset)) / (this.segmentEnd(index) - baseOffset)),
      );
    }
    const dropped = this.batches.splice(this.indexOf(offset));
    const [first] = dropped;
    if (first && first.baseOffset < offset) {
      this.batches.push(first.slice(first.baseOffset, offset));
      dropped[0] = first.slice(offset, first.endOffset);
    }
    this.startOffset = Math.min(this.startOffset, offset);
    this.endAt(offset);
    return dropped;
  }

  /** Starts afresh at `offset`, as a follower does that has fallen behind the leader's log start. */
  restartAt(offset: number): void {
    (this.file ?? this.createFile()).truncate(0);
    this.batches = [];
    this.segments = [];
    this.epochs = NONE;
    this.transactions = null;
    this.startOffset = this.highWatermark = offset;
    this.endAt(offset);
  }

  /** Removes the oldest segments, and returns their records. An active one is replaced by an empty one. */
  deleteSegments(count: number): RecordBatch[] {
    if (count === this.segments.length) this.roll(this.endOffset);
    this.startOffset = this.segments[count].baseOffset;
    this.epochs = epochsFrom(this.epochs, this.startOffset);
    return this.replaceBelow(count, [], []);
  }

  /** Puts what compaction left of the oldest segments in their place, in as few segments as will hold it. */
  replaceSegments(count: number, survivors: RecordBatch[], segmentBytes: number): void {
    const cleaned = [new Segment(this.segments[0].baseOffset, 0)];
    for (const batch of survivors) {
      const last = cleaned[cleaned.length - 1];
      if (last.bytes > 0 && last.bytes + batch.bytes > segmentBytes)
        cleaned.push(new Segment(batch.baseOffset, 0));
      cleaned[cleaned.length - 1].add(batch.bytes, batch.lastTimestampUs);
    }
    for (const each of cleaned) each.files = Math.max(1, Math.floor(each.bytes / segmentBytes));
    this.replaceBelow(count, survivors, cleaned);
  }

  /** Where the log would end if the power failed now. */
  durableEndOffset(): number {
    return Math.max(this.startOffset, this.file?.durableEnd() ?? 0);
  }

  private beginEpoch({ leaderEpoch: epoch, baseOffset: startOffset }: RecordBatch): void {
    this.epochs = [...this.epochs, { epoch, startOffset }];
    this.lastEpoch = epoch;
  }

  private endEpochsAt(offset: number): void {
    if (this.epochs.length > 0) this.epochs = this.epochs.filter(({ startOffset }) => startOffset < offset);
    this.lastEpoch = this.epochs.at(-1)?.epoch ?? NO_EPOCH;
  }

  private segmentFor(batch: RecordBatch, timestampUs: number, config: TopicConfig): Segment {
    const { active } = this;
    return active.takes(batch.bytes, timestampUs, config) ? active : this.roll(batch.baseOffset);
  }

  /** A batch that stands for many fills the active segment as they would have, and goes on in the next. */
  private spreadOverSegments(batch: RecordBatch, config: TopicConfig): void {
    const { baseOffset, count, bytes } = batch;
    const bytesBefore = (record: number) => Math.round((bytes * record) / count);
    for (let from = 0; from < count; ) {
      const { active } = this;
      const bytesTo = (end: number) => bytesBefore(end) - bytesBefore(from);
      const overflows = (end: number) => !active.takes(bytesTo(end), batch.timestampUs(end - 1), config);
      let end = count;
      // An empty segment takes anything, so it is given one record to begin with.
      if (active.bytes === 0) end = from + 1;
      else if (overflows(count))
        end = from + firstIndex(count - from, (index) => overflows(from + index + 1));
      if (end > from) active.add(bytesTo(end), batch.timestampUs(end - 1));
      else this.roll(baseOffset + from);
      this.endOffset = baseOffset + end;
      from = end;
    }
  }

  /** The old segment is synced in the background. */
  private roll(baseOffset: number): Segment {
    const segment = new Segment(baseOffset, this.owner.jitter.next());
    this.flush();
    this.segments.push(segment);
    this.active = segment;
    this.owner.segmentsChanged(this);
    return segment;
  }

  private merge(): void {
    const { batches } = this;
    this.mergedUpTo = this.tp.internal
      ? mergeOldInternalBatches(batches, this.lastStableOffset)
      : mergeOldBatches(batches, this.mergedUpTo, this.highWatermark);
    this.nextMergeAt = batches.length + Math.max(MERGE_EVERY_BATCHES, batches.length - this.mergedUpTo);
    this.findEnds();
  }

  private replaceBelow(count: number, batches: RecordBatch[], segments: Segment[]): RecordBatch[] {
    const offset = this.segments[count].baseOffset;
    const removed = this.read(0, offset, Number.POSITIVE_INFINITY, true);
    this.batches = [...batches, ...this.read(offset, this.endOffset, Number.POSITIVE_INFINITY, true)];
    this.segments = [...segments, ...this.segments.slice(count)];
    this.mergedUpTo = this.nextMergeAt = 0;
    this.resized();
    return removed;
  }

  private endAt(offset: number): void {
    this.findEnds();
    this.endOffset = offset;
    this.highWatermark = Math.min(this.highWatermark, offset);
    this.checkpointedHighWatermark = Math.min(this.checkpointedHighWatermark, offset);
    this.recoveryPoint = Math.max(this.startOffset, Math.min(this.recoveryPoint, offset));
    this.cleanings = this.cleanings.filter(({ endOffset }) => endOffset <= offset);
    this.endEpochsAt(offset);
    this.mergedUpTo = Math.min(this.mergedUpTo, this.batches.length);
    this.file?.truncate(offset);
    this.transactions?.truncateTo(offset);

    const kept = this.segments.filter(({ baseOffset }) => baseOffset <= offset);
    this.segments = [...kept.slice(0, -1), this.segmentBetween(kept.at(-1)?.baseOffset ?? offset, offset, 1)];
    this.resized();
  }

  private segmentBetween(fromOffset: number, toOffset: number, files: number): Segment {
    const batches = this.read(fromOffset, toOffset, Number.POSITIVE_INFINITY, true);
    return Segment.holding(fromOffset, batches, files, this.owner.jitter.next());
  }

  private findEnds(): void {
    this.last = this.batches.at(-1);
    this.active = this.segments.at(-1) ?? NO_SEGMENT;
  }

  private resized(): void {
    this.findEnds();
    const bytes = sizeOf(this.segments);
    this.directory.usedBytes += bytes - this.bytes;
    this.bytes = bytes;
    this.owner.segmentsChanged(this);
  }

  /** The first batch that ends after `offset`. */
  private indexOf(offset: number): number {
    const { batches } = this;
    return firstIndexNearEnd(batches.length, (index) => batches[index].endOffset > offset);
  }

  private createFile(): CachedFile {
    this.batches = [];
    this.segments = [];
    this.cleanings = [];
    this.roll(this.endOffset);
    this.file = new CachedFile(this.directory.disk);
    return this.file;
  }
}
