import type { ErrorCode } from "../../protocol/errors.ts";
import { Idempotence } from "./idempotence.ts";
import type { ProducerBatch } from "./partition-queue.ts";

/**
 * librdkafka answers any gap in a sequence with a new epoch, and numbers the waiting records of every partition again.
 * So trouble on one partition can duplicate a retry on another.
 */
export class LibrdkafkaIdempotence extends Idempotence {
  private lastUsedEpoch = -1;

  override assignSequence(batch: ProducerBatch): void {
    super.assignSequence(batch);
    this.lastUsedEpoch = this.epoch;
  }

  override retrying({ queue }: ProducerBatch): void {
    if (queue.producerEpoch !== this.epoch) this.renumber(queue);
  }

  /** As in rd_kafka_handle_idempotent_Produce_error. */
  override recovers(batch: ProducerBatch, error: ErrorCode): boolean {
    const { queue, sequence, attempts } = batch;
    if (error !== "OUT_OF_ORDER_SEQUENCE_NUMBER" && error !== "UNKNOWN_PRODUCER_ID") return false;
    const isFatal = error === "UNKNOWN_PRODUCER_ID" ? attempts > 0 : sequence === queue.ackedSequence;
    if (!isFatal) {
      if (batch.producerEpoch === this.epoch) this.raiseEpoch();
      return true;
    }
    const { probe, process } = this.context;
    if (!this.hasStopped) probe.event({ type: "producer-stopped", node: process.name, tp: queue.stream.tp });
    this.hasStopped = true;
    return false;
  }

  /** A record is numbered as it is produced, so even one that was never sent leaves a gap. */
  override failed(): void {
    if (!this.hasStopped && this.lastUsedEpoch === this.epoch) this.raiseEpoch();
  }
}
