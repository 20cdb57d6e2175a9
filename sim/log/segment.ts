import { MS } from "../kernel/time.ts";
import type { SegmentView } from "../protocol/facts/data.ts";
import type { RecordBatch } from "../protocol/records.ts";
import type { TopicConfig } from "../protocol/settings/index.ts";

/**
 * One file of a log. It ends where the next begins. The closed segments that a log has at time 0 are one object,
 * which stands for `files` equal ones, so that their number costs nothing.
 */
export class Segment implements SegmentView {
  bytes = 0;
  files = 1;
  /** Rolling goes by the segment's first timestamp, and retention by its highest. */
  firstTimestampUs = 0;
  maxTimestampUs = 0;

  constructor(
    readonly baseOffset: number,
    /** The share of `segment.jitter.ms` by which this segment rolls early, from 0 to 1. */
    readonly jitter: number,
  ) {}

  /** False if the log must roll first. */
  takes(bytes: number, timestampUs: number, config: TopicConfig): boolean {
    if (this.bytes === 0) return true;
    if (this.bytes + bytes > config["segment.bytes"]) return false;
    const ageUs = timestampUs - this.firstTimestampUs;
    if (ageUs > this.longestAgeUs(config)) return false;
    // A compacted topic also rolls in time for its records to be cleaned within the maximum lag.
    return ageUs <= config["max.compaction.lag.ms"] * MS || !config["cleanup.policy"].includes("compact");
  }

  longestAgeUs(config: TopicConfig): number {
    const jitterMs = config["segment.jitter.ms"] && this.jitter * config["segment.jitter.ms"];
    return (config["segment.ms"] - jitterMs) * MS;
  }

  add(bytes: number, timestampUs: number): void {
    if (this.bytes === 0) this.firstTimestampUs = this.maxTimestampUs = timestampUs;
    if (timestampUs > this.maxTimestampUs) this.maxTimestampUs = timestampUs;
    this.bytes += bytes;
  }

  /** The segment, or the run of them, that holds these batches. */
  static holding(
    baseOffset: number,
    batches: readonly RecordBatch[],
    files: number,
    jitter: number,
  ): Segment {
    const segment = new Segment(baseOffset, jitter);
    segment.files = files;
    for (const batch of batches) {
      segment.add(batch.bytes, batch.lastTimestampUs);
      segment.firstTimestampUs = Math.min(segment.firstTimestampUs, batch.firstTimestampUs);
    }
    return segment;
  }
}
