// The records that a partition holds at time 0. They are one batch, so their number costs no time and no memory.

import {
  NO_PRODUCER_ID,
  type Origin,
  RecordBatch,
  type RecordStream,
  type SendOrder,
  type SentRun,
} from "./records.ts";
import type { TopicPartition } from "./topic-partition.ts";

/** Records without keys, written at an even pace over `ageUs`, until time 0. */
class ExistingStream implements RecordStream {
  readonly producer = "(existing data)";
  readonly hasKeys = false;

  constructor(
    readonly tp: TopicPartition,
    readonly count: number,
    private readonly ageUs: number,
  ) {}

  timestampUs(record: number): number {
    return Math.round(this.ageUs * ((record + 1) / this.count - 1));
  }

  key(): null {
    return null;
  }

  value(): undefined {
    return undefined;
  }

  isTombstone(): boolean {
    return false;
  }

  keyRun(): { first: number; period: number } {
    return { first: 0, period: 1 };
  }

  origins(): Origin[] {
    return [];
  }

  hashedOver(): null {
    return null;
  }

  sentRun(): SentRun {
    return { end: this.count, period: 0, hashedOver: null, author: "" };
  }

  sendOrder(index: number): SendOrder {
    return { startedUs: -this.ageUs, timeUs: this.timestampUs(index), source: 0, index };
  }
}

export const isExisting = (stream: RecordStream | null): boolean => stream instanceof ExistingStream;

/** The batch is at offset 0, in the first leader epoch. */
export function existingBatch(
  tp: TopicPartition,
  bytes: number,
  { recordBytes, ageUs }: { recordBytes: number; ageUs: number },
): RecordBatch {
  const count = Math.ceil(bytes / recordBytes);
  const stream = new ExistingStream(tp, count, ageUs);
  const firstUs = stream.timestampUs(0);
  const batch = new RecordBatch(tp, stream, null, 0, count, bytes, firstUs, 0, NO_PRODUCER_ID, 0, 0, 0, 0);
  batch.merged = true;
  return batch;
}
