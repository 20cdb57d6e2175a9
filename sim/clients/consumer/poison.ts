// Records that an application's code throws on, such as one that it cannot parse.

import type { RecordBatch } from "../../protocol/records.ts";

export interface Poison {
  key: string;
  /** The process dies without closing its consumer, or logs the error and goes on. */
  onError: "crash" | "skip";
}

/** The offset of the first record with this key, or null. Keys repeat, so one turn of each run is enough to look at. */
function offsetOf(key: string, { stream, first, count, baseOffset }: RecordBatch): number | null {
  for (let start = first; stream?.hasKeys && start < first + count; ) {
    const { end, period } = stream.sentRun(start);
    for (let record = start; record < Math.min(start + period, end, first + count); record++)
      if (stream.key(record) === key) return baseOffset + record - first;
    start = end;
  }
  return null;
}

export interface Screened {
  /** What the application gets through. */
  batches: readonly RecordBatch[];
  /** The record at which it crashes, and all that it has polled behind that. */
  unreached: readonly RecordBatch[];
  skipped: readonly RecordBatch[];
}

export function screen(polled: readonly RecordBatch[], { key, onError }: Poison): Screened {
  const batches: RecordBatch[] = [];
  const skipped: RecordBatch[] = [];
  for (const [index, batch] of polled.entries()) {
    for (let from = batch.baseOffset; from < batch.endOffset; ) {
      const offset = offsetOf(key, batch.slice(from, batch.endOffset)) ?? batch.endOffset;
      if (offset > from) batches.push(batch.slice(from, offset));
      if (offset === batch.endOffset) break;
      if (onError === "crash") {
        return {
          batches,
          skipped,
          unreached: [batch.slice(offset, batch.endOffset), ...polled.slice(index + 1)],
        };
      }
      skipped.push(batch.slice(offset, offset + 1));
      from = offset + 1;
    }
  }
  return { batches, skipped, unreached: [] };
}
