import { firstIndex } from "../../kernel/search.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { ProduceResult } from "../../protocol/messages/data.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import { MAX_INT } from "../../protocol/settings/setting.ts";
import { DeliveryTracker } from "./delivery-tracker.ts";
import { NO_SEQUENCE, type PartitionQueue, ProducerBatch } from "./partition-queue.ts";

/** A request whose first record is already overdue still gets this long. */
const LAST_CHANCE_US = 100 * MS;
/** Records that fail on time are taken in steps of this length, which saves an event for each. */
const ON_TIME_US = 100 * MS;
/** Records whose backoffs end this close together are sent again in one batch. */
const JOIN_WITHIN_US = 5 * MS;

/**
 * librdkafka queues records, and makes a batch only to send it. So each record has a deadline of its own, and the
 * records of a failed request go back to their places in the queue.
 */
export class RecordDeadlines extends DeliveryTracker {
  /** A broker's thread looks for overdue records once a second. Records without a leader fail on time. */
  override watch(batch: ProducerBatch): void {
    const dueUs = Math.max(this.deadlineUs(batch), this.context.process.now + 1);
    const stepUs = batch.queue.node.broker === NO_LEADER ? ON_TIME_US : SECOND;
    this.expiry.noLaterThan(Math.ceil(dueUs / stepUs) * stepUs);
  }

  /** Overdue requests are noticed once a second too. */
  override requestTimeoutUs(batch: ProducerBatch): number {
    const { now } = this.context.process;
    const leftUs = this.deadlineUs(batch) - now;
    const timeoutUs = Math.min(super.requestTimeoutUs(batch), leftUs > 0 ? leftUs : LAST_CHANCE_US);
    return Math.ceil((now + timeoutUs) / SECOND) * SECOND - now;
  }

  override answered(
    batch: ProducerBatch,
    sent: RecordBatch,
    result: ProduceResult,
    isAnswered: boolean,
  ): void {
    if (result.error === "NONE" && batch.sequence !== NO_SEQUENCE)
      this.acknowledgeEarlier(batch, result.baseOffset);
    super.answered(batch, sent, result, isAnswered);
  }

  protected override retryOrFail(
    batch: ProducerBatch,
    sent: RecordBatch,
    error: ErrorCode,
    isAnswered: boolean,
  ): void {
    super.retryOrFail(batch, sent, error);
    // The thread also looks whenever its connection changes state, so an overdue record is not sent on the next one.
    const { now } = this.context.process;
    if (!isAnswered && this.deadlineUs(batch) <= now) this.expiry.noLaterThan(now);
    if (!this.idempotence?.hasStopped) return;
    for (const each of this.unresolved()) this.fail(each, error, true);
    for (const { batches } of this.accumulator.queues.values()) batches.drain();
  }

  protected override requeue(batch: ProducerBatch): void {
    const { batches } = batch.queue;
    const earlier: ProducerBatch[] = [];
    while (batches.length > 0 && batches.at(0).first < batch.first)
      earlier.push(batches.shift() as ProducerBatch);
    const previous = earlier.at(-1);
    if (previous && this.canJoin(previous, batch)) {
      previous.count += batch.count;
      batch.count = 0;
      this.accumulator.release(batch);
    } else batches.unshift(batch);
    for (const each of earlier.reverse()) batches.unshift(each);
  }

  /** Only waiting records expire. Those in flight end with their request. */
  protected override expire(): void {
    const { now } = this.context.process;
    for (const queue of this.accumulator.queues.values()) {
      const { batches } = queue;
      while (batches.length > 0 && this.deadlineUs(batches.at(0)) <= now)
        this.fail(this.takeOverdue(queue, now - this.deliveryTimeoutUs), "DELIVERY_TIMEOUT", true);
      if (batches.length > 0) this.watch(batches.at(0));
      this.accumulator.updateReadyTime(queue);
    }
  }

  /**
   * An idempotent producer takes a batch's success as proof that those before it were written, and does not retry them
   * (rd_kafka_dr_implicit_ack). That is wrong if the leader knew nothing of the producer, and so took any sequence number.
   */
  private acknowledgeEarlier({ queue, first }: ProducerBatch, baseOffset: number): void {
    const { batches } = queue;
    while (batches.length > 0 && batches.at(0).first < first) {
      const earlier = batches.shift() as ProducerBatch;
      const sent = this.toRecordBatch(earlier);
      this.context.probe.records.presumedWritten(sent);
      this.acknowledge(earlier, sent, Math.max(0, baseOffset - (first - earlier.first)));
    }
  }

  /** A batch that has sequence numbers must be sent again as it was. */
  private canJoin(previous: ProducerBatch, next: ProducerBatch): boolean {
    const { retries, "retry.backoff.ms": backoffMs } = this.config;
    const outlastsDeadline = retries * backoffMs > Math.min(this.config["delivery.timeout.ms"], MAX_INT);
    return (
      next.sequence === NO_SEQUENCE &&
      next.retryAtUs - previous.retryAtUs <= JOIN_WITHIN_US &&
      previous.first + previous.count === next.first &&
      previous.count + next.count <= previous.capacity &&
      (previous.attempts === next.attempts || outlastsDeadline)
    );
  }

  /** Takes the records that were produced by this time from the front of the queue's first batch. */
  private takeOverdue(queue: PartitionQueue, producedByUs: number): ProducerBatch {
    const head = queue.batches.at(0);
    const { first, firstTimestampUs, createdUs } = head;
    const count = firstIndex(head.count, (index) => queue.stream.timestampUs(first + index) > producedByUs);
    if (count === head.count || head.sequence !== NO_SEQUENCE) return queue.batches.shift() as ProducerBatch;
    const overdue = new ProducerBatch(queue, first, firstTimestampUs, createdUs, count);
    overdue.count = count;
    this.accumulator.heldBatches++;
    head.first += count;
    head.count -= count;
    head.firstTimestampUs = head.createdUs = queue.stream.timestampUs(head.first);
    return overdue;
  }
}
