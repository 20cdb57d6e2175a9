import type { Timer } from "../../kernel/clock.ts";
import { MS } from "../../kernel/time.ts";
import {
  type ErrorCode,
  isRetriableProduceError,
  meansStaleMetadata,
  type SendError,
} from "../../protocol/errors.ts";
import type { ProduceResult } from "../../protocol/messages/data.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import { NO_EPOCH, NO_PRODUCER_ID, RecordBatch } from "../../protocol/records.ts";
import type { ProducerConfig } from "../../protocol/settings/index.ts";
import type { Channel } from "../../rpc/channel.ts";
import type { KafkaClient } from "../kafka-client.ts";
import type { Idempotence } from "./idempotence.ts";
import { NOT_TRIED, type PartitionQueue, type ProducerBatch } from "./partition-queue.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";

/** Callbacks for an application that acts on the result of each send. */
export interface SendCallbacks {
  /** `baseOffset` is -1 with an error, or with acks=0. */
  completed(batch: RecordBatch, baseOffset: number, error: SendError): void;
  metadataUpdated(): void;
}

/**
 * Follows each batch to its end: it is acknowledged, perhaps after retries, or it fails or expires. These are Java's
 * rules. Its subclasses have those in which the other clients differ.
 */
export class DeliveryTracker {
  protected readonly expiry: Timer;
  protected readonly deliveryTimeoutUs: number;

  constructor(
    protected readonly context: ClientContext,
    protected readonly config: ProducerConfig,
    protected readonly client: KafkaClient,
    protected readonly accumulator: RecordAccumulator,
    protected readonly idempotence: Idempotence | null,
    private readonly callbacks: SendCallbacks | undefined,
    /** Wraps each check for expired batches. The application catches up before it, and the sender runs after it. */
    protected readonly aroundExpiry: (expire: () => void) => void,
  ) {
    const timeoutMs = context.rules.deliveryTimeout
      ? config["delivery.timeout.ms"]
      : config["linger.ms"] + config["request.timeout.ms"];
    this.deliveryTimeoutUs = timeoutMs * MS;
    this.expiry = context.process.timer(() => aroundExpiry(() => this.expire()));
  }

  watch(batch: ProducerBatch): void {
    this.expiry.noLaterThan(this.deadlineUs(batch));
  }

  /**
   * Before KIP-91 a retry renews a batch's deadline, so the batch that waited behind it may be overdue by now. The
   * sender takes what it can before it looks for such batches.
   */
  watchNext({ batches }: PartitionQueue): void {
    if (this.context.rules.deliveryTimeout || batches.length === 0) return;
    this.expiry.noLaterThan(Math.max(this.deadlineUs(batches.at(0)), this.context.process.now + 1));
  }

  /** How long a request that starts with this batch may go unanswered. */
  requestTimeoutUs(_batch: ProducerBatch): number {
    return this.client.channelOptions.requestTimeoutUs;
  }

  /** Whether the sender must hold back every batch for now. */
  holdsAll(): boolean {
    return false;
  }

  metadataUpdated(): void {}

  metadataUnanswered(): void {}

  connectionFailed(_channel: Channel): void {}

  /** The batch as it goes on the wire. */
  toRecordBatch({
    queue,
    first,
    count,
    firstTimestampUs,
    producerEpoch,
    sequence,
    bulkBytes,
  }: ProducerBatch): RecordBatch {
    const { stream } = queue;
    const { format } = this.accumulator;
    const bytes =
      bulkBytes?.(stream, count) ??
      (stream.hasGivenRecords ? format.bytesOf(stream, first, count) : format.batchBytes(count));
    const batch = new RecordBatch(
      stream.tp,
      stream,
      null,
      first,
      count,
      bytes,
      firstTimestampUs,
      count === 1 ? firstTimestampUs : stream.timestampUs(first + count - 1),
      this.idempotence?.producerId ?? NO_PRODUCER_ID,
      producerEpoch,
      sequence,
      -1,
      NO_EPOCH,
    );
    batch.merged = bulkBytes !== null;
    if (this.idempotence?.isTransactional) batch.transactional = true;
    return batch;
  }

  answered(
    batch: ProducerBatch,
    sent: RecordBatch,
    { error, baseOffset, currentLeader }: ProduceResult,
    isAnswered: boolean,
  ): void {
    batch.queue.inFlight--;
    if (error !== "NONE") {
      if (!batch.done) this.retryOrFail(batch, sent, error, isAnswered);
      if (currentLeader !== null) this.client.followHint(sent.tp, currentLeader);
      if (meansStaleMetadata(error)) this.client.requestUpdate();
    } else {
      if (!batch.done) this.acknowledge(batch, sent, baseOffset);
      this.idempotence?.acknowledged(batch);
    }
    this.watchNext(batch.queue);
    this.accumulator.updateReadyTime(batch.queue);
  }

  /** Fails a batch that was about to be sent. */
  refuse(batch: ProducerBatch, error: SendError): void {
    batch.queue.inFlight--;
    this.fail(batch, error, false);
    this.accumulator.updateReadyTime(batch.queue);
  }

  /** The process has ended, so every batch that is still in its memory fails. */
  abandonAll(error: SendError): void {
    for (const batch of this.unresolved())
      this.context.probe.records.failed(this.toRecordBatch(batch), error);
  }

  /** Fails the partition's batches before record `end` that have never been sent. */
  abortUnsent({ batches }: PartitionQueue, end: number): void {
    const aborted = batches
      .toArray()
      .filter(({ triedEpoch, first }) => triedEpoch === NOT_TRIED && first < end);
    for (const batch of aborted) batch.done = true;
    for (const batch of batches.drain()) if (!batch.done) batches.push(batch);
    for (const batch of aborted) this.fail(batch, "TRANSACTION_ABORTED", false);
  }

  protected unresolved(): Set<ProducerBatch> {
    const { queues, unordered } = this.accumulator;
    const queued = [...queues.values()].flatMap(({ incomplete, batches }) => [
      ...incomplete,
      ...batches.toArray(),
    ]);
    return new Set([...queued, ...(unordered ?? [])]);
  }

  protected costsRetry(error: ErrorCode): boolean {
    const isWrongLeader =
      meansStaleMetadata(error) && error !== "NETWORK_EXCEPTION" && error !== "KAFKA_STORAGE_ERROR";
    const isOutOfSequence = error === "OUT_OF_ORDER_SEQUENCE_NUMBER" || error === "UNKNOWN_PRODUCER_ID";
    return this.context.rules.wrongLeaderCostsRetry || !(isWrongLeader || isOutOfSequence);
  }

  protected requeue(batch: ProducerBatch): void {
    this.accumulator.requeue(batch);
  }

  protected retryOrFail(
    batch: ProducerBatch,
    sent: RecordBatch,
    error: ErrorCode,
    _isAnswered?: boolean,
  ): void {
    const { client, context } = this;
    const { now } = context.process;
    const { rules } = context;
    const splits =
      error === "MESSAGE_TOO_LARGE" && batch.count > 1 && rules.recordBatches && rules.splitsLargeBatches;
    const hasTime = !rules.deliveryTimeout || rules.expiresEachRecord || now < this.deadlineUs(batch);
    const cost = this.costsRetry(error) ? 1 : 0;
    const mayRetry = hasTime && batch.attempts + cost <= this.config.retries;
    if (
      !splits &&
      !(mayRetry && (isRetriableProduceError(error) || this.idempotence?.recovers(batch, error)))
    ) {
      this.fail(batch, error, !mayRetry && error !== "OUT_OF_ORDER_SEQUENCE_NUMBER");
      return;
    }
    context.probe.records.retried(sent, error);
    if (!splits) {
      batch.retryAtUs = now + client.retryBackoff.delayUs(batch.attempts, client.random);
      batch.attempts += cost;
    }
    for (const piece of splits ? this.accumulator.split(batch).reverse() : [batch]) this.requeue(piece);
    this.watch(batch);
  }

  protected acknowledge(batch: ProducerBatch, sent: RecordBatch, baseOffset: number): void {
    this.accumulator.release(batch);
    this.context.probe.records.acknowledged(sent, baseOffset);
    this.callbacks?.completed(sent, baseOffset, "NONE");
  }

  protected fail(batch: ProducerBatch, error: SendError, mayBeWritten: boolean): void {
    this.accumulator.release(batch);
    const sealed = this.toRecordBatch(batch);
    this.context.probe.records.failed(sealed, error);
    this.idempotence?.failed(batch, mayBeWritten, error);
    this.callbacks?.completed(sealed, -1, error);
  }

  protected expire(): void {
    const { now } = this.context.process;
    const keepsOrder = this.config["max.in.flight.requests.per.connection"] === 1;
    for (const queue of this.accumulator.queues.values()) {
      const { batches } = queue;
      // Before KIP-91 such a producer let no batch expire while an earlier one was in flight.
      if (!this.context.rules.deliveryTimeout && keepsOrder && queue.inFlight > 0) continue;
      // Before KIP-91 only a batch that is waiting in the accumulator could expire.
      const sent = this.context.rules.deliveryTimeout ? queue.incomplete : queue.incomplete.filter(isQueued);
      const expired = sent.filter((batch) => this.deadlineUs(batch) <= now);
      for (const batch of expired) this.fail(batch, "DELIVERY_TIMEOUT", true);
      if (expired.length > 0) for (const batch of batches.drain()) if (!batch.done) batches.push(batch);
      for (let head = batches.peek(); head && this.deadlineUs(head) <= now; head = batches.peek()) {
        this.fail(batches.shift() as ProducerBatch, "DELIVERY_TIMEOUT", true);
      }
      for (const batch of sent) if (!batch.done) this.watch(batch);
      if (batches.length > 0) this.watch(batches.at(0));
      this.accumulator.updateReadyTime(queue);
    }
  }

  protected deadlineUs(batch: ProducerBatch): number {
    const sinceUs = this.handedOverUs(batch);
    return (
      (this.context.rules.deliveryTimeout ? sinceUs : Math.max(sinceUs, batch.retryAtUs)) +
      this.deliveryTimeoutUs
    );
  }

  protected handedOverUs(batch: ProducerBatch): number {
    return this.idempotence?.handedOverUs(batch) ?? batch.createdUs;
  }
}

function isQueued(batch: ProducerBatch): boolean {
  return batch.queue.batches.toArray().includes(batch);
}
