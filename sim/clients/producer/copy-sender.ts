import { firstIndex } from "../../kernel/search.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { RecordBatch, RecordStream } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { KafkaClient } from "../kafka-client.ts";
import type { BulkPartitioner } from "./bulk-partitioner.ts";
import { type PartitionerFactory, tableInTurn } from "./partitioner-factory.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";
import { RepeatingTable } from "./repeating-table.ts";
import { TablePartitioner } from "./table-partitioner.ts";
import { Keys, type RecordSource } from "./workload.ts";

/** Keys that take longer than this to repeat are listed in pieces of this length. */
const MAX_KEYS_LISTED = 65_536;
/** The first piece is short and each next one as long as all before it, so that copying a few records lists few keys. */
const FIRST_KEYS_LISTED = 256;
/** kafkajs has no limit of its own, so an application that never waited would take a whole backlog into memory. */
const MOST_UNAWAITED_RECORDS = 1000;
const ONE_PARTITION = new RepeatingTable([0], 1);

interface CopiedStream {
  readonly source: RecordSource;
  /**
   * The number of the original record that the source starts at. It is null for records without keys, which
   * start at 0.
   */
  readonly run: number | null;
  partitioner: BulkPartitioner | null;
  /** The partitions that `partitioner` was made for. */
  partitions: readonly TopicPartition[];
  /** Null if the copies keep the originals' timestamps. */
  readonly sendTimes: SendTimes | null;
}

/** When each of a source's records was sent. */
class SendTimes {
  /** The index after the last record that was sent. */
  end = 0;
  private readonly firsts: number[] = [];
  private readonly timesUs: number[] = [];

  add(from: number, to: number, nowUs: number): void {
    this.end = to;
    if (this.timesUs.at(-1) === nowUs) return;
    this.firsts.push(from);
    this.timesUs.push(nowUs);
  }

  timeOf(index: number): number {
    const { firsts } = this;
    return this.timesUs[Math.max(0, firstIndex(firsts.length, (send) => firsts[send] > index) - 1)];
  }
}

/** The producer's `send()` for a mirror or a pipeline, which sends one record for each that it has read, with the same key. */
export class CopySender {
  /** The topics that a `send()` has had to wait for. The producer asks for these, and so may create them. */
  readonly awaited = new Set<string>();
  private readonly streams = new Map<RecordStream, CopiedStream>();

  constructor(
    private readonly context: ClientContext,
    private readonly client: KafkaClient,
    private readonly accumulator: RecordAccumulator,
    private readonly partitioners: PartitionerFactory,
    private readonly keepsTimestamps: boolean,
  ) {}

  /**
   * Takes records from the start of a batch, and returns how many: none while it has to wait for memory or
   * metadata. Without a `partition`, the partitioner chooses.
   */
  send(batch: RecordBatch, topic: string, partition: number | null): number {
    const { accumulator } = this;
    const stream = batch.stream as RecordStream;
    const partitions = this.client.partitionsOf(topic);
    if (this.client.hasForgottenMetadata || partitions.length <= (partition ?? 0)) {
      this.awaited.add(topic);
      this.client.requestUpdate();
      return 0;
    }
    const copied = this.copiedStreamFor(stream, batch.first, topic);
    const from = batch.first - (copied.run ?? 0);
    if (copied.partitions !== partitions)
      copied.partitioner = this.partitionerFor(copied, from, partitions, partition);
    copied.partitions = partitions;
    const partitioner = copied.partitioner as BulkPartitioner;

    let count = Math.min(batch.count, this.room());
    if (count <= 0) return 0;
    while (count > 1 && (keyedRunOf(stream, batch.first + count - 1)?.first ?? null) !== copied.run)
      count = Math.floor(count / 2);
    while (count > 1 && partitioner.batchesFor(count) > accumulator.freeBatches)
      count = Math.floor(count / 2);
    if (accumulator.freeBatches === 0 && accumulator.roomIn(partitioner.queueFor(copied.source, from)) === 0)
      return 0;
    copied.sendTimes?.add(from, from + count, this.context.process.now);
    // Copies may keep their old timestamps, but their batches are created now.
    accumulator.unblockedUs = this.context.process.now;
    partitioner.appendRecords(copied.source, from, from + count);
    return count;
  }

  /** Returns how many records have been sent to a partition. */
  sentTo(tp: TopicPartition): number {
    return this.accumulator.queue(tp).stream.count;
  }

  /** Java's buffer counts batches. An application waits for room in librdkafka's queue, and sets its own limit for kafkajs. */
  private room(): number {
    if (this.context.rules.sendBlocks) return Infinity;
    const { maxRecords, heldRecords } = this.accumulator;
    return (maxRecords === Infinity ? MOST_UNAWAITED_RECORDS : Math.max(1, maxRecords)) - heldRecords;
  }

  private partitionerFor(
    copied: CopiedStream,
    from: number,
    partitions: readonly TopicPartition[],
    partition: number | null,
  ) {
    const { accumulator } = this;
    if (partition !== null) return new TablePartitioner(accumulator, ONE_PARTITION, [partitions[partition]]);
    if (!this.partitioners.dealsOut(copied.source)) {
      return this.partitioners.partitionerFor(copied.source, from, copied.partitioner);
    }
    // The turn goes by the record's number here, so that a repeated copy goes to the same partition and the audit sees it.
    return new TablePartitioner(accumulator, tableInTurn(partitions), partitions);
  }

  private copiedStreamFor(stream: RecordStream, record: number, topic: string): CopiedStream {
    const keyed = keyedRunOf(stream, record);
    const run = keyed?.first ?? null;
    const known = this.streams.get(stream);
    const first = run ?? 0;
    // Records that are sent again need timestamps of their own.
    if (known?.run === run && record - first >= (known.sendTimes?.end ?? 0)) return known;
    const sendTimes = this.keepsTimestamps ? null : new SendTimes();
    const keys = Array.from({ length: keyed?.keys ?? 0 }, (_, index) => ({
      name: stream.key(first + index) ?? "",
      weight: 1,
    }));
    const source: RecordSource = {
      topic,
      keys: run === null ? null : new Keys(keys),
      keepsBacklog: true,
      valueAt: (index) => stream.value(first + index),
      origin: { stream, first },
      keepsTimestamps: this.keepsTimestamps,
      dueBy: () => 0,
      timeOf: (index) => sendTimes?.timeOf(index) ?? stream.timestampUs(first + index),
    };
    const copied = { source, run, partitioner: null, partitions: [], sendTimes };
    this.streams.set(stream, copied);
    return copied;
  }
}

/** The range around a record that one list of keys covers, and the list's length. Null for a record without a key. */
function keyedRunOf(stream: RecordStream, record: number): { first: number; keys: number } | null {
  if (stream.key(record) === null) return null;
  const { first, period } = stream.keyRun(record);
  const index = record - first;
  if (period <= FIRST_KEYS_LISTED) return { first, keys: period };
  if (index < FIRST_KEYS_LISTED) return { first, keys: FIRST_KEYS_LISTED };
  let keys = FIRST_KEYS_LISTED;
  while (2 * keys <= index && keys < Math.min(period, MAX_KEYS_LISTED)) keys *= 2;
  return keys >= period ? { first: first + keys, keys: period } : { first: record - (index % keys), keys };
}
