// Reads what a client's workload has come to so far: its batches, and the time that quotas held it back.

import type { Codec } from "../../../protocol/compression.ts";
import { type QuotaType, quotaTypes } from "../../../protocol/quotas.ts";
import type { BatchReport } from "../../../report/report.ts";
import { batchReportOf } from "../../metrics/batch-sizes.ts";
import type { ThrottleFrame } from "../format/frame.ts";
import { type Moment, SENDS, THROTTLE } from "../format/recording.ts";
import { keyOf } from "../format/tracks.ts";

/** A client that is over its quota is free for a moment between throttle times. */
const STILL_THROTTLED_MS = 1000;

/** The last step of a skipped stretch has left the rate's span by then. */
const AFTER_STRETCH_MS = 2000;

/**
 * The rate is taken over the last second, or over the last step where samples are further apart than that. In a skipped
 * stretch it is the whole stretch's, since a second there can hold two steps of records, or part of one.
 */
export function readAckedPerSecond(
  { recording: { samples, stepMs, report }, atMs }: Moment,
  producer: string,
): number {
  const stretch = report?.skippedAhead.find(
    ({ fromMs, toMs }) => atMs > fromMs && atMs < toMs + AFTER_STRETCH_MS,
  );
  const spanMs = Math.ceil((stretch ? stretch.toMs - stretch.fromMs + stepMs : 1000) / stepMs) * stepMs;
  const endMs = stretch ? stretch.fromMs + spanMs : atMs;
  const ackedAt = (ms: number) => samples.rowAt(ms).read(keyOf("sends", producer), SENDS.ackedAtStep) ?? 0;
  return ((ackedAt(endMs) - ackedAt(endMs - spanMs)) * 1000) / spanMs;
}

export function readBatches({ row }: Moment, producer: string, codec: Codec): BatchReport {
  const read = (column: number) => row.read(keyOf("sends", producer), column) ?? 0;
  return batchReportOf({
    codec,
    count: read(SENDS.batches),
    records: read(SENDS.acked),
    bytes: read(SENDS.bytes),
    plainBytes: read(SENDS.plainBytes),
  });
}

/** Has an entry for each of these quotas that has held the client back by now. */
export function readThrottles(
  { row, atMs }: Moment,
  client: string,
  types: readonly QuotaType[] = quotaTypes,
): ThrottleFrame[] {
  return types.flatMap((quota) => {
    const read = (column: number) => row.read(keyOf("throttle", quota, client), column) ?? 0;
    const bytesPerSecond = read(THROTTLE.bytesPerSecond);
    const isActive = atMs < read(THROTTLE.untilMs) + STILL_THROTTLED_MS;
    return bytesPerSecond > 0 ? { quota, bytesPerSecond, totalMs: read(THROTTLE.totalMs), isActive } : [];
  });
}
