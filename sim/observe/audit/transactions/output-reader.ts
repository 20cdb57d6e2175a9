// Counts a pipeline's output while the run goes on, as a read_committed reader of the leaders' logs would find it.

import { entryOf } from "../../../kernel/collections.ts";
import { firstIndex } from "../../../kernel/search.ts";
import { isHidden, type LogView } from "../../../protocol/facts/data.ts";
import type { RecordBatch } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { StoredMetadata } from "../../view/stored-metadata.ts";
import type { GroupAudit } from "../groups/audit.ts";
import { Originals } from "../originals.ts";
import { RangeSet } from "../range-set.ts";
import { countWritten, type WrittenCounts } from "./outputs.ts";

interface Cursor {
  offset: number;
  /** The pipeline's records before `offset`. */
  read: RecordBatch[];
  /** The batch that was read last, whoever wrote it. */
  last: RecordBatch | undefined;
}

/** It reads only when it is asked, so a run that nobody watches pays nothing. */
export class OutputReader {
  private readonly cursors = new Map<TopicPartition, Cursor>();
  private written = new Originals();
  private copies = 0;
  private hasMissedSome = false;
  /** Null once the output has changed. */
  private counted: WrittenCounts | null = null;

  constructor(
    private readonly group: string,
    private readonly topic: string,
    private readonly metadata: StoredMetadata,
    private readonly clusterView: ClusterView,
    private readonly groups: GroupAudit,
  ) {}

  /** Null if retention or compaction has removed records before they were read here. */
  counts(): WrittenCounts | null {
    for (const tp of this.metadata.topics.get(this.topic)?.partitions ?? []) {
      const cursor = entryOf(this.cursors, tp, () => ({ offset: 0, read: [], last: undefined }));
      const log = this.clusterView.logs.best(tp);
      if (cursor.last && isTruncated(cursor.last, log)) this.rewind(cursor, log);
      this.advance(cursor, log);
    }
    if (this.hasMissedSome) return null;
    const { written, copies } = this;
    const partitions = [...this.groups.progress(this.group)];
    // A full count takes longer as the run goes on. It is needed only if an input can have gone two ways.
    if (partitions.every(({ figures }) => figures.reprocessed === 0))
      return { written: written.size, repeated: copies - written.size };
    this.counted ??= countWritten(written, copies, partitions);
    return this.counted;
  }

  private advance(cursor: Cursor, log: LogView): void {
    const { batches, lastStableOffset } = log;
    if (cursor.offset < log.startOffset) this.hasMissedSome = true;
    for (
      let at = indexOf(cursor.offset, log);
      cursor.offset < lastStableOffset && at < batches.length;
      at++
    ) {
      if (batches[at].baseOffset > cursor.offset) this.hasMissedSome = true;
      if (this.hasMissedSome) return;
      const batch = batches[at].slice(cursor.offset, lastStableOffset);
      cursor.offset = batch.endOffset;
      cursor.last = batch;
      if (batch.stream?.producer !== this.group || isHidden(batch, log)) continue;
      cursor.read.push(batch);
      this.count(batch);
    }
  }

  /** A new leader lacks some of what was read, so that no longer counts. */
  private rewind(cursor: Cursor, log: LogView): void {
    // Without its marker, a transaction is open again, or has been aborted since.
    const isKept = (batch: RecordBatch) =>
      !isTruncated(batch, log) &&
      (!batch.transactional ||
        batch.endOffset <= log.startOffset ||
        log.transactions?.transactionOf(batch)?.result === "commit");
    cursor.read.length = cursor.read.findLastIndex(isKept) + 1;
    cursor.last = cursor.read.at(-1);
    cursor.offset = Math.max(cursor.last?.endOffset ?? 0, log.startOffset);
    this.written = new Originals();
    this.copies = 0;
    this.counted = null;
    for (const { read } of this.cursors.values()) for (const batch of read) this.count(batch);
  }

  private count({ stream, first, count }: RecordBatch): void {
    const numbers = new RangeSet();
    this.counted = null;
    this.copies += numbers.add(first, first + count);
    if (stream) this.written.addCopies(stream, numbers);
  }
}

const indexOf = (offset: number, { batches }: LogView) =>
  firstIndex(batches.length, (index) => batches[index].endOffset > offset);

/** Whether the log ends before this batch does, or has another leader's record in the place of its last. */
function isTruncated({ endOffset, leaderEpoch }: RecordBatch, log: LogView): boolean {
  if (endOffset > log.endOffset) return true;
  const held = log.batches.at(indexOf(endOffset - 1, log));
  return held !== undefined && held.baseOffset < endOffset && held.leaderEpoch !== leaderEpoch;
}
