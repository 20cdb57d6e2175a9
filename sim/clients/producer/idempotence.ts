import { sumOf } from "../../kernel/collections.ts";
import type { ErrorCode, SendError } from "../../protocol/errors.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import { NO_PRODUCER_ID } from "../../protocol/records.ts";
import { NO_SEQUENCE, type PartitionQueue, type ProducerBatch } from "./partition-queue.ts";

/** The part of Kafka's TransactionManager that assigns sequence numbers, and recovers from a gap in them. */
export class Idempotence {
  producerId = NO_PRODUCER_ID;
  /** librdkafka has met its fatal error. */
  hasStopped = false;
  readonly isTransactional: boolean = false;
  protected epoch = 0;

  constructor(protected readonly context: ClientContext) {}

  /** When the application handed the batch over, which is when its time for delivery starts. */
  handedOverUs(batch: ProducerBatch): number {
    return batch.createdUs;
  }

  holdsBack(batch: ProducerBatch): boolean {
    const { queue } = batch;
    if (this.producerId === NO_PRODUCER_ID) return true;
    if (this.context.rules.drainsBeforeRetry && queue.inFlight > 0) {
      // librdkafka sends nothing to a new leader until the requests to the old one have ended.
      if (queue.sentTo !== queue.node) return true;
      // It retries only once the partition has nothing in flight.
      if (batch.sequence !== NO_SEQUENCE) return true;
      // It means to limit a partition to five requests in flight, but it counts their records.
      if (sumOf(queue.incomplete, ({ count }) => count) >= 5) return true;
    }
    // Retries go one at a time, in order.
    if (batch.sequence !== NO_SEQUENCE) return queue.incomplete[0] !== batch;
    if (queue.unresolvedSequence !== NO_SEQUENCE) return true;
    return queue.producerEpoch !== this.epoch && queue.incomplete.length > 0;
  }

  assignSequence(batch: ProducerBatch): void {
    const { queue } = batch;
    if (queue.producerEpoch !== this.epoch) {
      queue.producerEpoch = this.epoch;
      queue.nextSequence = queue.ackedSequence = 0;
    }
    batch.producerEpoch = this.epoch;
    batch.sequence = queue.nextSequence;
    queue.nextSequence += batch.count;
  }

  /** A batch that already has its numbers is about to be sent again. */
  retrying(_batch: ProducerBatch): void {}

  acknowledged({ queue, sequence, count }: ProducerBatch): void {
    // A renumbered batch counts too, though the leader has it under its old number. So the next is refused, and raises the epoch again.
    queue.ackedSequence = Math.max(queue.ackedSequence, sequence + count);
    this.resolve(queue);
  }

  /** Whether a batch that the leader refused for its sequence number may be tried again. */
  recovers(batch: ProducerBatch, error: ErrorCode): boolean {
    if (error !== "OUT_OF_ORDER_SEQUENCE_NUMBER" && error !== "UNKNOWN_PRODUCER_ID") return false;
    const { queue } = batch;
    const { rules } = this.context;
    if (rules.afterSequenceError === "fails") return false;
    const unresolved = queue.unresolvedSequence !== NO_SEQUENCE;
    // It was refused only because an earlier batch has not been written yet.
    if (!unresolved && (batch.renumbered || batch.sequence !== queue.ackedSequence)) return true;
    if (!rules.producerBumpsEpoch) return false;
    if (!unresolved || batch.sequence === queue.unresolvedSequence) this.bumpEpoch(queue);
    return true;
  }

  /**
   * `mayBeWritten` is true if the batch ran out of time or retries. Otherwise it has certainly left a gap in
   * the sequence.
   */
  failed({ queue, sequence, count }: ProducerBatch, mayBeWritten: boolean, _error: SendError): void {
    if (sequence === NO_SEQUENCE) return;
    if (!mayBeWritten) {
      this.bumpEpoch(queue);
      return;
    }
    queue.unresolvedSequence = Math.max(queue.unresolvedSequence, sequence + count);
    this.resolve(queue);
  }

  /**
   * kafkajs takes back the numbers of a failed request, although the leader may have appended it. The leader then takes
   * the next records for a retry, and acknowledges them without appending them.
   */
  takeBack(batch: ProducerBatch): void {
    if (batch.sequence !== NO_SEQUENCE) batch.queue.nextSequence -= batch.count;
    batch.sequence = NO_SEQUENCE;
  }

  private resolve(queue: PartitionQueue): void {
    if (queue.unresolvedSequence === NO_SEQUENCE || queue.incomplete.length > 0) return;
    if (queue.ackedSequence === queue.nextSequence) queue.unresolvedSequence = NO_SEQUENCE;
    else this.bumpEpoch(queue);
  }

  /**
   * After a new epoch the leader cannot recognise a batch that was sent before, so a retry may duplicate it
   * (KIP-360).
   */
  private bumpEpoch(queue: PartitionQueue): void {
    this.raiseEpoch();
    queue.unresolvedSequence = NO_SEQUENCE;
    this.renumber(queue);
  }

  protected raiseEpoch(): void {
    const { probe, process } = this.context;
    this.epoch++;
    probe.event({ type: "producer-epoch-bumped", node: process.name, epoch: this.epoch });
  }

  protected renumber(queue: PartitionQueue): void {
    if (queue.producerEpoch === this.epoch) queue.nextSequence = 0;
    for (const batch of queue.incomplete) {
      this.assignSequence(batch);
      batch.renumbered = true;
    }
  }
}
