import { NEVER } from "../../../kernel/time.ts";
import { isHidden, type LogView } from "../../../protocol/facts/data.ts";
import { NO_EPOCH, type RecordBatch, type RecordStream } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { RangeSet } from "../range-set.ts";
import { NO_OFFSET, PartitionReading } from "./partition-reading.ts";

/** A run may have a million pairs of a group and a partition. Those that have had no records share this. */
const NOTHING_READ = new PartitionReading(0, 0);

type ReadingFigures = Readonly<
  Pick<
    PartitionReading,
    | "reprocessed"
    | "duplicatesRead"
    | "firstRepeatUs"
    | "firstGapUs"
    | "longestPause"
    | "ongoingPause"
    | "skippedOf"
  >
>;

/** Where one group stands in one partition. */
export class PartitionProgress {
  committed = NO_OFFSET;
  committedEpoch = NO_EPOCH;
  /** Where the group started to read. */
  origin = NO_OFFSET;
  /** Where it last started. With no committed offset, a new owner starts afresh, and what it passes over is no lag. */
  private latestStart = NO_OFFSET;
  private reading: PartitionReading;

  /** `existing` is how many records were there at time 0. */
  constructor(
    readonly tp: TopicPartition,
    private readonly startUs: number,
    existing: number,
  ) {
    this.reading = existing === 0 ? NOTHING_READ : new PartitionReading(startUs, existing);
  }

  get figures(): ReadingFigures {
    return this.reading;
  }

  get nextOffset(): number {
    return this.reading.nextOffset;
  }

  get processedEnd(): number {
    return this.reading.processedEnd;
  }

  get skippedSinceStart(): number {
    return this.reading.skippedSinceStart;
  }

  /** The partition's own reading, which may be changed. */
  startReading(): PartitionReading {
    if (this.reading === NOTHING_READ) this.reading = new PartitionReading(this.startUs, 0);
    return this.reading;
  }

  jumped(offset: number, nowUs: number): void {
    if (this.origin === NO_OFFSET) this.origin = offset;
    this.latestStart = offset;
    if (offset !== 0 || this.reading !== NOTHING_READ) this.startReading().jumped(offset, nowUs);
  }

  /** Without a committed offset, lag counts from where the group last started to read, or would start. */
  lag(log: LogView | null, startsAtEnd: boolean): number {
    if (!log) return 0;
    const known = this.committed === NO_OFFSET ? this.latestStart : this.committed;
    const unknown = startsAtEnd ? log.highWatermark : log.startOffset;
    return Math.max(0, log.highWatermark - (known === NO_OFFSET ? unknown : known));
  }

  /** When the oldest record that counts as lag was sent; NEVER if there is none. */
  oldestUncommittedUs(log: LogView | null): number {
    const from = this.committed === NO_OFFSET ? this.latestStart : this.committed;
    if (!log || from === NO_OFFSET || from >= log.highWatermark) return NEVER;
    const batch = log.batches.find((each) => each.endOffset > from && !isHidden(each, log));
    // Records behind an open transaction are no backlog of the group's own making.
    return batch && batch.baseOffset < log.lastStableOffset
      ? batch.timestampUs(Math.max(0, from - batch.baseOffset))
      : NEVER;
  }

  /** Counts the records before the group's position that it never processed. `position` is that of its consumer, if any. */
  skipped(log: LogView | null, position: number, inHand: readonly RecordBatch[], hidden: RangeSet): number {
    const resumesAt = this.committed === NO_OFFSET ? this.nextOffset : this.committed;
    const readUpTo = Math.max(0, position === NO_OFFSET ? resumesAt : position);
    if (readUpTo === 0 && this.reading === NOTHING_READ) return 0;
    return this.startReading().skipped(log, this.origin, readUpTo, inHand, hidden);
  }

  processedStreams(): [RecordStream, RangeSet][] {
    return this.reading.processedStreams();
  }
}
