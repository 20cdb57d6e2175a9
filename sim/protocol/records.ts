import type { GroupRecord } from "./messages/groups.ts";
import type { TopicPartition } from "./topic-partition.ts";
import { MARKER_BYTES, type TransactionMarker, type TransactionMetadata } from "./transactions.ts";

/**
 * One producer's records for one partition, numbered from 0 in the order they were sent. The numbers
 * are not Kafka's sequence numbers, which reset. A single record's content is worked out on demand.
 */
export interface RecordStream {
  readonly producer: string;
  /** The node that sent them, where the producer has several instances. */
  readonly instance?: string;
  readonly tp: TopicPartition;
  /** How many have been sent so far. */
  readonly count: number;
  /** Its producer id stands for one from before time 0. */
  readonly isEstablished?: boolean;
  timestampUs(record: number): number;
  key(record: number): string | null;
  /** Null for a tombstone, and undefined for a generated record, which has only a size. */
  value(record: number): string | null | undefined;
  isTombstone(record: number): boolean;
  /** From record `first` up to this one, the keys repeat every `period` records. */
  keyRun(record: number): { first: number; period: number };
  /** For a mirror's stream: what these records are copies of. */
  origins(from: number, to: number): Origin[];
  /** Whether any record so far has a key. */
  readonly hasKeys: boolean;
  /** The `hashedOver` of all keyed runs from this record on, or null if they differ. */
  hashedOver(record: number): number | null;
  sentRun(record: number): SentRun;
  sendOrder(record: number): SendOrder;
}

/** Consecutive records of a stream that have one source, and got their partition by one rule. */
export interface SentRun {
  /** The number of the record after its last. */
  end: number;
  /** After how many records the keys repeat. It is 0 without keys. */
  period: number;
  /** The number of partitions over which the keys were hashed. Null if their partitioner ignores keys. */
  hashedOver: number | null;
  /** For copies that keep their timestamps, this is who wrote the originals. Otherwise it is empty. */
  author: string;
}

/** Orders a producer's records across partitions: by the first of these fields that differs. */
export interface SendOrder {
  /** When the process that sent it was started. */
  startedUs: number;
  timeUs: number;
  /** Sources are numbered as they send their first record. */
  source: number;
  index: number;
}

/** A record whose key and value the scenario spells out. A null value makes it a tombstone. */
export interface GivenRecord {
  key: string | null;
  value: string | null;
}

/** The node that sent a stream's records. */
export const senderOf = ({ producer, instance }: RecordStream): string => instance ?? producer;

/** Records of another stream, in a row along a lane: all of that stream, or those of its keys that share a partition. */
export interface Origin {
  stream: RecordStream;
  lane: string;
  position: number;
  count: number;
  /** How many of the lane's records come before this record of `stream`. */
  positionOf(record: number): number;
}

/** A record that a broker writes itself. */
export type InternalRecord = GroupRecord | TransactionMetadata | TransactionMarker;

export const NO_PRODUCER_ID = -1;
export const NO_EPOCH = -1;

/** A run of records, as it travels and as it is stored. Immutable, so replicas share it. */
export class RecordBatch {
  /** It stands for several of the producer's batches, so a fetch may end anywhere inside it. */
  merged = false;
  /** It belongs to its producer's transaction, or is the marker that ends it. */
  transactional = false;

  constructor(
    readonly tp: TopicPartition,
    /** An application's records, or else a broker's own. */
    readonly stream: RecordStream | null,
    readonly internalRecords: readonly InternalRecord[] | null,
    /** The number of its first record in the stream. */
    readonly first: number,
    readonly count: number,
    readonly bytes: number,
    readonly firstTimestampUs: number,
    readonly lastTimestampUs: number,
    readonly producerId: number,
    readonly producerEpoch: number,
    readonly sequence: number,
    /** Both are -1 until a leader appends it. */
    readonly baseOffset: number,
    readonly leaderEpoch: number,
  ) {}

  /** With a `producer`, the records are part of its transaction. */
  static ofInternalRecords(
    tp: TopicPartition,
    records: readonly InternalRecord[],
    bytes: number,
    nowUs: number,
    producer?: { producerId: number; producerEpoch: number },
  ): RecordBatch {
    const { producerId = NO_PRODUCER_ID, producerEpoch = 0 } = producer ?? {};
    const batch = new RecordBatch(
      tp,
      null,
      records,
      0,
      records.length,
      bytes,
      nowUs,
      nowUs,
      producerId,
      producerEpoch,
      0,
      -1,
      NO_EPOCH,
    );
    batch.transactional = producer !== undefined;
    return batch;
  }

  static ofMarker(tp: TopicPartition, marker: TransactionMarker, nowUs: number): RecordBatch {
    return RecordBatch.ofInternalRecords(tp, [marker], MARKER_BYTES, nowUs, marker);
  }

  /** Null unless this is a control batch. */
  get marker(): TransactionMarker | null {
    const record = this.transactional ? this.internalRecords?.[0] : undefined;
    return record?.kind === "marker" ? record : null;
  }

  /** The offset after its last record. */
  get endOffset(): number {
    return this.baseOffset + this.count;
  }

  /** `bytes` differs from the batch's own if the leader has changed its codec. */
  appendedAt(baseOffset: number, leaderEpoch: number, bytes = this.bytes): RecordBatch {
    const { count, firstTimestampUs, lastTimestampUs } = this;
    const stored = this.derive(0, count, bytes, firstTimestampUs, lastTimestampUs, baseOffset, leaderEpoch);
    stored.merged = this.merged;
    return stored;
  }

  /** The part of a stored batch from one offset up to another. */
  slice(fromOffset: number, toOffset: number): RecordBatch {
    const skip = Math.max(0, fromOffset - this.baseOffset);
    const count = Math.min(this.count, toOffset - this.baseOffset) - skip;
    if (count === this.count) return this;
    const bytes = Math.ceil((this.bytes * count) / this.count);
    const firstUs = this.timestampUs(skip);
    const lastUs = this.timestampUs(skip + count - 1);
    const part = this.derive(skip, count, bytes, firstUs, lastUs, this.baseOffset + skip, this.leaderEpoch);
    part.merged = this.merged;
    return part;
  }

  /** Of the record `index` places into the batch. */
  timestampUs(index: number): number {
    return this.stream?.timestampUs(this.first + index) ?? this.firstTimestampUs;
  }

  /** Whether `next` carries on where this one ends, in every respect. */
  isContinuedBy(next: RecordBatch): boolean {
    return (
      this.stream !== null &&
      next.stream === this.stream &&
      next.first === this.first + this.count &&
      next.baseOffset === this.endOffset &&
      next.leaderEpoch === this.leaderEpoch &&
      next.producerId === this.producerId &&
      next.producerEpoch === this.producerEpoch
    );
  }

  /** One batch for the unbroken run from this one to `last`, which holds `bytes` in all. */
  through(last: RecordBatch, bytes: number, internalRecords = this.internalRecords): RecordBatch {
    const { baseOffset, firstTimestampUs, leaderEpoch } = this;
    const count = last.endOffset - baseOffset;
    const run = this.derive(
      0,
      count,
      bytes,
      firstTimestampUs,
      last.lastTimestampUs,
      baseOffset,
      leaderEpoch,
      internalRecords,
    );
    run.merged = true;
    return run;
  }

  private derive(
    skip: number,
    count: number,
    bytes: number,
    firstTimestampUs: number,
    lastTimestampUs: number,
    baseOffset: number,
    leaderEpoch: number,
    internalRecords = this.internalRecords,
  ): RecordBatch {
    const part = new RecordBatch(
      this.tp,
      this.stream,
      // A coordinator's records take effect together, with the batch's last offset.
      skip + count < this.count ? null : internalRecords,
      this.first + skip,
      count,
      bytes,
      firstTimestampUs,
      lastTimestampUs,
      this.producerId,
      this.producerEpoch,
      this.sequence + skip,
      baseOffset,
      leaderEpoch,
    );
    part.transactional = this.transactional;
    return part;
  }
}

export function sizeOf(parts: readonly { bytes: number }[]): number {
  let bytes = 0;
  for (let index = 0; index < parts.length; index++) bytes += parts[index].bytes;
  return bytes;
}

export function hasKeylessRecord({ stream, first, count }: RecordBatch): boolean {
  if (stream === null) return false;
  // Either all records of a run have keys, or none has.
  for (let record = first + count - 1; record >= first; record = stream.keyRun(record).first - 1)
    if (stream.key(record) === null) return true;
  return false;
}
