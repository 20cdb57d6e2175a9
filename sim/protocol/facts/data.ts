import { sumOf } from "../../kernel/collections.ts";
import { firstIndex } from "../../kernel/search.ts";
import type { ClusterImage, PartitionState } from "../cluster-image.ts";
import type { BatchEncoding } from "../compression.ts";
import type { ErrorCode, SendError } from "../errors.ts";
import type { QuotaType } from "../quotas.ts";
import type { RecordBatch, RecordStream } from "../records.ts";
import type { TopicPartition } from "../topic-partition.ts";
import type { TransactionIndexView } from "./transactions.ts";

/** What `send()` waits for: room in the buffer, a topic's first metadata, or metadata after a rebootstrap. */
export type BlockedOn = "memory" | "metadata" | "rebootstrap";

/** A log has `diverged` when its tail is not in the leader's. */
export type TruncationReason = "diverged" | "high-watermark" | "out-of-range" | "power-loss" | "wiped";

export type DataEvent =
  /** The log ended at `from`, and now ends at `to`. */
  | {
      type: "log-truncated";
      node: string;
      tp: TopicPartition;
      from: number;
      to: number;
      reason: TruncationReason;
      dropped: readonly RecordBatch[];
    }
  /** An idempotent producer gave up on its sequence numbers, and starts them again. */
  | { type: "producer-epoch-bumped"; node: string; epoch: number }
  /** An idempotent librdkafka producer met a gap in its sequence that it cannot explain, which is a fatal error. */
  | { type: "producer-stopped"; node: string; tp: TopicPartition }
  /** `send()` has begun to block. Not stated again until it has been free for ten seconds. */
  | { type: "producer-blocked"; node: string; on: BlockedOn }
  /** librdkafka has begun to refuse records. Not stated again until it has taken them for ten seconds. */
  /** `node` is a consumer or a follower, whose next record is larger than it may fetch. */
  | { type: "fetch-stuck"; node: string; tp: TopicPartition; offset: number; limitBytes: number }
  | { type: "queue-full"; node: string; records: number }
  /** A quota has begun to hold back a producer or a group. Not stated again until it has been free for ten seconds. */
  | {
      type: "client-throttled";
      node: string;
      client: string;
      broker: string;
      quota: QuotaType;
      bytesPerSecond: number;
    };

/** A broker holds back one connection of a client that is over its quota. */
export interface Throttle {
  /** The client's node. */
  client: string;
  broker: string;
  type: QuotaType;
  bytesPerSecond: number;
  throttleTimeUs: number;
}

export type StorageEvent =
  /** On the leader. The log started at `from`, and now starts at `to`. */
  | {
      type: "segments-deleted";
      node: string;
      tp: TopicPartition;
      count: number;
      by: "size" | "time";
      from: number;
      to: number;
    }
  /** On the leader. Below offset `to`, each key now has only its latest record. */
  | { type: "log-compacted"; node: string; tp: TopicPartition; to: number; removed: number; kept: number }
  | { type: "log-dir-failed"; node: string; directory: string; error: "failed" | "full"; replicas: number };

export interface SegmentView {
  readonly baseOffset: number;
  readonly bytes: number;
  /** More than 1 where one object stands for a run of equal segments. */
  readonly files: number;
}

export const countFiles = (segments: readonly SegmentView[]): number => sumOf(segments, ({ files }) => files);

/** Where one file of a run of segments starts. The run ends at `endOffset`. */
export const fileOffset = ({ baseOffset, files }: SegmentView, endOffset: number, file: number): number =>
  baseOffset + Math.floor(((endOffset - baseOffset) / files) * file);

export function segmentFileName(baseOffset: number): string {
  return `${String(baseOffset).padStart(20, "0")}.log`;
}

export type DataState =
  /** A replica's files have changed. `segments` is live, and may be long. */
  | {
      type: "segments";
      node: string;
      tp: TopicPartition;
      directory: string;
      offline: boolean;
      segments: readonly SegmentView[];
    }
  /** What a broker was last told about a partition that it hosts; null once it has stopped the replica. */
  | { type: "replica"; node: string; tp: TopicPartition; state: PartitionState | null }
  /** A broker's metadata cache. */
  | { type: "broker-metadata"; node: string; image: ClusterImage }
  /** Whom a client takes for a partition's leader. */
  | { type: "client-leader"; node: string; tp: TopicPartition; leader: number }
  /** The same for every partition of one topic. */
  | { type: "client-leaders"; node: string; leaders: LeadersView };

export interface LeadersView {
  readonly partitions: readonly TopicPartition[];
  leaderOf(tp: TopicPartition): number;
}

export interface LogView {
  readonly tp: TopicPartition;
  readonly startOffset: number;
  readonly endOffset: number;
  readonly highWatermark: number;
  /** A `read_committed` consumer reads up to here. */
  readonly lastStableOffset: number;
  /** Null if no transaction has written to it. */
  readonly transactions: TransactionIndexView | null;
  readonly bytes: number;
  readonly segments: readonly SegmentView[];
  /** In offset order. Old neighbours are merged, so these are not the producer's own batches. */
  readonly batches: readonly RecordBatch[];
}

export interface TopicTraffic {
  messagesIn: number;
  bytesIn: number;
  bytesOut: number;
  replicationBytesIn: number;
  replicationBytesOut: number;
}

export type ReplicationView =
  /** A broker's disk, which outlives its processes. A replica that was never written to may be absent. */
  { kind: "logs"; node: string; logs: ReadonlyMap<TopicPartition, LogView> };

export interface MovedKey {
  key: string;
  from: TopicPartition;
  to: TopicPartition;
}

/** A producer has learned of added partitions, and hashes its keys anew. */
export interface KeysMoved {
  topic: string;
  moves: readonly MovedKey[];
}

/** What becomes of the records that applications send. */
/** A `read_committed` application never sees a marker, or the records of an aborted transaction. */
export const isHidden = (batch: RecordBatch, log: LogView): boolean =>
  batch.transactional &&
  (batch.marker !== null || log.transactions?.transactionOf(batch)?.result === "abort");

export interface RecordProbe {
  /** The first record for this partition is about to be sent. */
  opened(stream: RecordStream, encoding: BatchEncoding): void;
  /** `baseOffset` is -1 with acks=0. */
  acknowledged(batch: RecordBatch, baseOffset: number): void;
  /** These are about to be acknowledged only because a later batch was. */
  presumedWritten(batch: RecordBatch): void;
  failed(batch: RecordBatch, error: SendError): void;
  /** One failed attempt that will be retried. */
  retried(batch: RecordBatch, error: SendError): void;
  /** The retry of these records goes to another partition, where they are those from `first` on in `stream`. */
  rerouted(batch: RecordBatch, stream: RecordStream, first: number): void;
  /** With acks=0, a broker would not append these, and the producer is never told. */
  refused(batch: RecordBatch, node: string, error: ErrorCode): void;
  /** `send()` failed before the records had a partition. */
  rejected(producer: string, count: number, error: SendError): void;
  notOffered(producer: string, count: number): void;
  /** Retention or compaction, on some replica, left only `kept` of `batches` in `log`. */
  removed(batches: readonly RecordBatch[], kept: readonly RecordBatch[], log: LogView): void;
  /** A broker deleted its whole log of a partition, which has been moved away or deleted. */
  deleted(node: string, tp: TopicPartition, batches: readonly RecordBatch[]): void;
  keysMoved(moved: KeysMoved): void;
}

/** The first offset whose record is no older than this, or -1. */
export function offsetForTime({ batches }: Pick<LogView, "batches">, timeUs: number): number {
  const batch = batches.find(({ lastTimestampUs }) => lastTimestampUs >= timeUs);
  return batch
    ? batch.baseOffset + firstIndex(batch.count, (index) => batch.timestampUs(index) >= timeUs)
    : -1;
}
