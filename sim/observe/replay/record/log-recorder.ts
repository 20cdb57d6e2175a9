// Records what happens inside the logs: segments, truncations, single records, and what turns out to be lost.

import { sumOf } from "../../../kernel/collections.ts";
import { firstIndex } from "../../../kernel/search.ts";
import {
  countFiles,
  type DataState,
  fileOffset,
  type LogView,
  type SegmentView,
  segmentFileName,
} from "../../../protocol/facts/data.ts";
import { type RecordBatch, type RecordStream, senderOf } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import { RangeSet } from "../../audit/range-set.ts";
import type { Observer } from "../../observer.ts";
import type { NotableEvent } from "../../view/notable-event.ts";
import type { Loss } from "../format/recording.ts";
import { keyOf } from "../format/tracks.ts";
import type { HistoryWriter } from "./history-writer.ts";

const SEGMENTS_AT_EACH_END = 3;

/** The stored batches from the one that holds this offset on. */
export function batchesFrom({ batches }: Pick<LogView, "batches">, offset: number): readonly RecordBatch[] {
  return batches.slice(firstIndex(batches.length, (index) => batches[index].endOffset > offset));
}

/** The stored batch that holds this offset, if one does. */
export function batchAt({ batches }: LogView, offset: number): RecordBatch | undefined {
  const batch = batches.at(firstIndex(batches.length, (index) => batches[index].endOffset > offset));
  return batch && batch.baseOffset <= offset ? batch : undefined;
}

/** Spells out the record at one offset of a batch. */
function recordAt(stream: RecordStream, { tp, first, baseOffset }: RecordBatch, offset: number) {
  const index = first + offset - baseOffset;
  const value = stream.value(index);
  const key = stream.key(index);
  return {
    producer: senderOf(stream),
    partition: tp.name,
    index,
    offset,
    key,
    ...(value !== undefined && { value }),
  };
}

const atEachEnd = (count: number): number[] =>
  Array.from({ length: Math.min(count, 2 * SEGMENTS_AT_EACH_END) }, (_, place) =>
    place < SEGMENTS_AT_EACH_END ? place : place + Math.max(0, count - 2 * SEGMENTS_AT_EACH_END),
  );

/** The oldest and the newest files of a log. */
function filesAtEachEnd(segments: readonly SegmentView[]): { name: string; bytes: number }[] {
  const files = atEachEnd(segments.length).flatMap((index) => {
    const run = segments[index];
    return atEachEnd(run.files).map((file) => ({
      name: segmentFileName(fileOffset(run, segments[index + 1]?.baseOffset ?? run.baseOffset, file)),
      bytes: Math.round(run.bytes / run.files),
    }));
  });
  return atEachEnd(files.length).map((index) => files[index]);
}

export class LogRecorder {
  /** For each replica, the offset up to which its records are in the recording. */
  private readonly written = new Map<string, number>();

  constructor(
    private readonly historyWriter: HistoryWriter,
    private readonly observer: Observer,
    private readonly recorded: ReadonlySet<TopicPartition>,
    private readonly showsRecords: boolean,
  ) {}

  observe(event: NotableEvent): void {
    if (event.type !== "log-truncated" || this.historyWriter.get("partition", event.partition) === null)
      return;
    const replica = keyOf(event.node, event.partition);
    this.written.set(replica, Math.min(event.to, this.written.get(replica) ?? 0));
    this.historyWriter.append("truncation", replica, { from: event.to, to: event.from });
  }

  list({ node, tp, directory, offline, segments }: Extract<DataState, { type: "segments" }>): void {
    if (!this.recorded.has(tp)) return;
    const omitted = Math.max(0, countFiles(segments) - 2 * SEGMENTS_AT_EACH_END);
    this.historyWriter.set("files", keyOf(node, tp.name), {
      directory,
      offline,
      segments: filesAtEachEnd(segments),
      omitted,
      closedBytes: sumOf(segments.slice(0, -1), ({ bytes }) => bytes),
    });
    if (this.showsRecords) this.noteCompacted(node, this.observer.clusterView.logs.on(node, tp));
  }

  received(node: string, batches: readonly RecordBatch[]): void {
    if (!this.showsRecords) return;
    const { historyWriter } = this;
    let count = historyWriter.get("receivedCount", node) ?? 0;
    for (const batch of batches) {
      for (let offset = batch.baseOffset; batch.stream && offset < batch.endOffset; offset++)
        historyWriter.append("received", keyOf(node, count++), recordAt(batch.stream, batch, offset));
    }
    historyWriter.set("receivedCount", node, count);
  }

  flush(): void {
    if (!this.showsRecords) return;
    for (const [broker, logs] of this.observer.clusterView.logs.disks) {
      for (const log of logs.values()) if (this.recorded.has(log.tp)) this.writeRecords(broker, log);
    }
  }

  /** This is valid only after the record audit has finished. */
  losses(): Loss[] {
    const held = [...this.observer.clusterView.logs.disks].flatMap(([broker, logs]) =>
      [...logs.values()].map(({ tp, batches }) => ({ broker, tp, batches, droppedMs: null })),
    );
    const dropped = [...this.observer.clusterView.truncations].flatMap(([tp, truncations]) =>
      truncations.map(({ event, dropped }) => ({
        broker: event.node,
        tp,
        batches: dropped,
        droppedMs: event.atMs,
      })),
    );
    return [...dropped, ...held].flatMap(({ broker, tp, batches, droppedMs }) => {
      const lost = new RangeSet();
      for (const { stream, first, count, baseOffset } of this.recorded.has(tp) ? batches : []) {
        const ranges = stream ? this.observer.records.lostRecords(stream).ranges(first, first + count) : [];
        for (const [from, to] of ranges) lost.add(from - first + baseOffset, to - first + baseOffset);
      }
      const offsets = [...lost.ranges()].map(([from, to]) => ({ from, to }));
      return lost.size > 0 ? { partition: tp.name, broker, droppedMs, offsets } : [];
    });
  }

  private noteCompacted(broker: string, { tp, startOffset, batches }: LogView): void {
    let offset = startOffset;
    for (const { baseOffset, endOffset } of batches) {
      for (; offset < baseOffset; offset++)
        this.historyWriter.set("compacted", keyOf(broker, tp.name, offset), true);
      offset = endOffset;
    }
  }

  private writeRecords(broker: string, log: LogView): void {
    const replica = keyOf(broker, log.tp.name);
    const from = this.written.get(replica) ?? 0;
    if (from === log.endOffset) return;
    this.written.set(replica, log.endOffset);
    for (const batch of batchesFrom(log, from)) {
      const { stream, baseOffset, endOffset, leaderEpoch, marker, producerId } = batch;
      if (marker)
        this.historyWriter.append("marker", keyOf(replica, baseOffset), {
          producerId,
          result: marker.result,
        });
      for (let offset = Math.max(from, baseOffset); stream && offset < endOffset; offset++) {
        const record = {
          ...recordAt(stream, batch, offset),
          leaderEpoch,
          ...(batch.transactional && { inTransactionOf: producerId }),
        };
        this.historyWriter.append("record", keyOf(replica, offset), record);
      }
    }
  }
}
