import type { ErrorCode } from "../protocol/errors.ts";
import { NO_EPOCH, type RecordBatch } from "../protocol/records.ts";
import type { TransactionMarker } from "../protocol/transactions.ts";
import type { BrokerRules } from "../protocol/versions/index.ts";
import type { EarlierWrites } from "./earlier-writes.ts";
import type { Log } from "./log.ts";
import { REMEMBERED_BATCHES } from "./merge.ts";

/** A leader is waiting to hear whether a producer's write may open a transaction. */
export interface Verification {
  readonly producerEpoch: number;
  readonly isVersion2: boolean;
  /** A later batch must not overtake this one, even if its own verification ends first. */
  lowestSequence: number;
}

/**
 * A leader's check of producers' epochs and sequence numbers. Kafka rebuilds this state from the log, so
 * it survives a failover and is undone by a truncation; here it is read from the log when first needed.
 */
export class ProducerStates {
  /**
   * Each producer's latest batch, saved when another producer appends after it, so that the log need not be
   * searched.
   */
  private readonly latestByProducer = new Map<number, RecordBatch>();
  private verifications: Map<number, Verification> | null = null;

  constructor(
    private readonly log: Log,
    private readonly rules: BrokerRules,
    public expirationUs: number,
    private readonly earlierWrites: EarlierWrites | null = null,
  ) {}

  /**
   * Returns NONE if the batch is next in its sequence, the stored copy if it is a duplicate, and otherwise an
   * error.
   */
  check(batch: RecordBatch): ErrorCode | RecordBatch {
    const last = this.latest(batch.producerId);
    if (last === undefined && this.followsEarlierWrites(batch))
      return batch.sequence === 0 ? "NONE" : "OUT_OF_ORDER_SEQUENCE_NUMBER";
    if (last === undefined || this.hasExpired(last, batch.firstTimestampUs)) {
      return batch.sequence > 0 && this.rules.unknownProducerMustStartAtZero ? "UNKNOWN_PRODUCER_ID" : "NONE";
    }
    if (batch.producerEpoch < last.producerEpoch) return "INVALID_PRODUCER_EPOCH";
    if (
      this.rules.refusesLateMarkers &&
      batch.marker?.isVersion2 &&
      batch.producerEpoch === last.producerEpoch
    )
      if (this.log.transactions?.isOpen(batch.producerId)) return "INVALID_PRODUCER_EPOCH";
    if (batch.internalRecords !== null) return this.checkCoordinatorEpoch(batch);
    const data = last.internalRecords !== null ? this.latestData(last) : last;
    const expected = batch.producerEpoch === data?.producerEpoch ? data.sequence + data.count : 0;
    return batch.sequence === expected ? "NONE" : this.findDuplicate(batch);
  }

  /** Whether this marker, or a later one, is in the log already, so that the open transaction is not its own. */
  isLate({ producerId, origin }: TransactionMarker): boolean {
    const open = this.log.transactions?.isOpen(producerId);
    return open === true && origin.sentUs <= (this.latestMarker(producerId)?.origin.sentUs ?? -1);
  }

  /** Call before any batch is appended, with or without a producer id. */
  appending(batch: RecordBatch): void {
    const { producerId } = batch;
    const { last } = this.log;
    const verification = this.verifications?.get(producerId);
    // Under version 2 a marker carries the epoch of the next transaction, which may have begun its verification.
    const isOfNext = verification?.isVersion2 && batch.marker?.producerEpoch === verification.producerEpoch;
    if (verification && !isOfNext) this.verifications?.delete(producerId);
    if (last !== undefined && last.producerId !== producerId)
      this.latestByProducer.set(last.producerId, last);
  }

  /** Returns NONE if the batch's transaction is open here already. */
  beginVerification(
    { producerId, producerEpoch, sequence }: RecordBatch,
    isVersion2: boolean,
  ): Verification | ErrorCode {
    const lastEpoch = this.latest(producerId)?.producerEpoch ?? NO_EPOCH;
    if (producerEpoch < lastEpoch) return "INVALID_PRODUCER_EPOCH";
    if (producerEpoch === lastEpoch && this.log.transactions?.isOpen(producerId)) return "NONE";
    this.verifications ??= new Map();
    let verification = this.verifications.get(producerId);
    if (verification === undefined || verification.producerEpoch < producerEpoch) {
      verification = { producerEpoch, isVersion2, lowestSequence: sequence };
      this.verifications.set(producerId, verification);
    }
    verification.lowestSequence = Math.min(verification.lowestSequence, sequence);
    return verification;
  }

  /** The coordinator has said yes. That no longer holds if a marker has arrived since the leader asked. */
  endVerification(batch: RecordBatch, begun: Verification): ErrorCode {
    const current = this.beginVerification(batch, begun.isVersion2);
    if (typeof current === "string") return current;
    if (current !== begun) return "INVALID_TXN_STATE";
    const startsLate = begun.isVersion2 && batch.sequence > 0 && this.latest(batch.producerId) === undefined;
    return startsLate || batch.sequence > current.lowestSequence ? "OUT_OF_ORDER_SEQUENCE_NUMBER" : "NONE";
  }

  private followsEarlierWrites({ stream, firstTimestampUs }: RecordBatch): boolean {
    const isRemembered = stream?.isEstablished === true && firstTimestampUs <= this.expirationUs;
    return isRemembered && (this.earlierWrites?.areLatestIn(this.log) ?? false);
  }

  private hasExpired(last: RecordBatch, nowUs: number): boolean {
    return (
      nowUs - last.lastTimestampUs > this.expirationUs && !this.log.transactions?.isOpen(last.producerId)
    );
  }

  private checkCoordinatorEpoch({ producerId, marker }: RecordBatch): ErrorCode {
    const isDeposed =
      marker && marker.coordinatorEpoch < (this.latestMarker(producerId)?.coordinatorEpoch ?? NO_EPOCH);
    return isDeposed ? "TRANSACTION_COORDINATOR_FENCED" : "NONE";
  }

  private latestMarker(producerId: number): TransactionMarker | null {
    return this.recent(producerId, 1, (batch) => batch.marker !== null)[0]?.marker ?? null;
  }

  /** The batch whose sequence goes on after this marker. There is none if the marker has raised the epoch. */
  private latestData({ producerId, producerEpoch }: RecordBatch): RecordBatch | undefined {
    return this.recent(
      producerId,
      1,
      (batch) => batch.internalRecords === null || batch.producerEpoch < producerEpoch,
    )[0];
  }

  private latest(producerId: number): RecordBatch | undefined {
    const { last } = this.log;
    if (last?.producerId === producerId) return last;
    return this.latestByProducer.get(producerId) ?? this.recent(producerId, 1)[0];
  }

  private findDuplicate(batch: RecordBatch): ErrorCode | RecordBatch {
    const duplicate = this.recent(batch.producerId, REMEMBERED_BATCHES, ({ marker }) => marker === null).find(
      ({ producerEpoch, sequence, count }) =>
        producerEpoch === batch.producerEpoch && sequence === batch.sequence && count === batch.count,
    );
    return duplicate ?? "OUT_OF_ORDER_SEQUENCE_NUMBER";
  }

  private recent(producerId: number, count: number, test?: (batch: RecordBatch) => boolean): RecordBatch[] {
    const { batches } = this.log;
    const found: RecordBatch[] = [];
    for (let index = batches.length - 1; index >= 0 && found.length < count; index--) {
      if (batches[index].producerId === producerId && (!test || test(batches[index])))
        found.push(batches[index]);
    }
    return found;
  }
}
