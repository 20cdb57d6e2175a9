// The logs of the offsets topic and of the transaction log: the size of their records, what compaction keeps, and how
// old batches are merged to save memory.

import { entryOf, groupedBy, sumOf } from "../kernel/collections.ts";
import { firstIndex } from "../kernel/search.ts";
import { SECOND } from "../kernel/time.ts";
import { type InternalRecord, RecordBatch } from "../protocol/records.ts";

const RECORD_BYTES = { batch: 61, offset: 60, member: 200, partition: 4, transaction: 60 };

/** Returns the size of one batch with these records. */
export function bytesOf(records: readonly InternalRecord[]): number {
  let bytes = RECORD_BYTES.batch;
  for (const record of records) {
    if ("offsets" in record) bytes += record.offsets.length * RECORD_BYTES.offset;
    else if (record.kind === "transaction")
      bytes += RECORD_BYTES.transaction + record.partitions.length * RECORD_BYTES.partition;
    else if (record.kind !== "classic-group") bytes += RECORD_BYTES.member;
    else
      for (const { partitions } of record.value?.members ?? [])
        bytes += RECORD_BYTES.member + partitions.length * RECORD_BYTES.partition;
  }
  return bytes;
}

/**
 * Compacts each leader epoch into one batch at its last offset, so that a truncation to the epoch's end keeps
 * its records.
 */
export function survivingInternalRecords(batches: readonly RecordBatch[]): RecordBatch[] {
  return [...groupedBy(batches, (batch) => batch.leaderEpoch).values()].map((run) => {
    const last = run[run.length - 1];
    const survivor = last.slice(last.endOffset - 1, last.endOffset);
    const records = latestOf(run);
    return mergedFrom(survivor, survivor, bytesOf(records), records);
  });
}

/**
 * This is longer than data waits in the page cache, so that a power cut loses single commits and never a
 * merged batch.
 */
const KEPT_UNMERGED_US = 120 * SECOND;

/**
 * Merges the newest run of old, committed batches into one batch of the same size. Returns the index after
 * that batch.
 */
export function mergeOldInternalBatches(batches: RecordBatch[], stableOffset: number): number {
  const horizonUs = batches[batches.length - 1].lastTimestampUs - KEPT_UNMERGED_US;
  const isRecent = ({ endOffset, lastTimestampUs }: RecordBatch) =>
    endOffset > stableOffset || lastTimestampUs > horizonUs;
  const end = firstIndex(batches.length, (index) => isRecent(batches[index]));
  // A batch's bytes are taken to be spread evenly over its offsets, so it must not span a gap that compaction left.
  const continues = (before: RecordBatch, next: RecordBatch) =>
    before.endOffset === next.baseOffset && before.leaderEpoch === next.leaderEpoch;
  let start = end - 1;
  while (start > 0 && continues(batches[start - 1], batches[start])) start--;
  if (end - start < 2) return end;
  const run = batches.slice(start, end);
  const bytes = sumOf(run, (batch) => batch.bytes);
  batches.splice(start, run.length, mergedFrom(run[0], batches[end - 1], bytes, latestOf(run)));
  return start + 1;
}

/** The merged batch belongs to no producer, since it holds the records of many. */
function mergedFrom(
  first: RecordBatch,
  last: RecordBatch,
  bytes: number,
  records: InternalRecord[],
): RecordBatch {
  return RecordBatch.ofInternalRecords(first.tp, [], bytes, first.firstTimestampUs)
    .appendedAt(first.baseOffset, first.leaderEpoch)
    .through(last, bytes, records);
}

/** Drops what a later record has replaced. */
function latestOf(batches: readonly RecordBatch[]): InternalRecord[] {
  const latest: InternalRecord[] = [];
  const seenByOwner = new Map<string, Set<unknown>>();
  for (const record of withMarkersApplied(
    batches.flatMap(({ internalRecords }) => internalRecords ?? []),
  ).reverse()) {
    if (record.kind === "marker" || record.kind === "pending-commit") {
      latest.push(record);
      continue;
    }
    const seen = entryOf(
      seenByOwner,
      "groupId" in record ? record.groupId : record.transactionalId,
      () => new Set(),
    );
    const isNew = (key: unknown) => seen.size < seen.add(key).size;
    if (record.kind === "commit") {
      const offsets = record.offsets.filter(({ tp }) => isNew(tp));
      if (offsets.length > 0) latest.push({ ...record, offsets });
    } else if (record.kind === "expiry") {
      if (record.partitions.filter(isNew).length > 0) latest.push(record);
    } else if (isNew(record.kind === "consumer-member" ? record.memberId : record.kind)) {
      latest.push(record);
    }
  }
  return latest.reverse();
}

/** Turns pending commits into commits, or drops them. A producer's first marker stays, for what came before these. */
function withMarkersApplied(records: readonly InternalRecord[]): InternalRecord[] {
  const applied: InternalRecord[] = [];
  const pending = new Map<number, Extract<InternalRecord, { kind: "pending-commit" }>[]>();
  const marked = new Set<number>();
  for (const record of records) {
    if (record.kind === "pending-commit") entryOf(pending, record.producerId, () => []).push(record);
    else if (record.kind !== "marker") applied.push(record);
    else {
      if (marked.size < marked.add(record.producerId).size) applied.push(record);
      const commits = record.result === "commit" ? (pending.get(record.producerId) ?? []) : [];
      for (const { groupId, offsets, timeUs } of commits)
        applied.push({ kind: "commit", groupId, offsets, timeUs });
      pending.delete(record.producerId);
    }
  }
  return [...applied, ...[...pending.values()].flat()];
}
