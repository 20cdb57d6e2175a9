import type { Timer } from "../../kernel/clock.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import { type BatchEncoding, storedCodec } from "../../protocol/compression.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { ProduceRequest, ProduceResponse, ProduceResult } from "../../protocol/messages/data.ts";
import { FIRST_VERSION } from "../../protocol/messages/header.ts";
import { hasKeylessRecord, NO_PRODUCER_ID, type RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { TransactionMarker } from "../../protocol/transactions.ts";
import type { Caller } from "../../rpc/connection.ts";
import { drawPace } from "../../rpc/service-times.ts";
import type { Process } from "../../world/process.ts";
import type { ClientQuota, ClientQuotaManager } from "../quotas/client-quota-manager.ts";
import type { Partition, PendingWrite } from "./partition.ts";
import type { ReplicaManager } from "./replica-manager.ts";

type Responder = Pick<Caller<ProduceResponse>, "respond">;

/** A process's first NOT_LEADER_OR_FOLLOWER runs code that the JVM has yet to load. */
const FIRST_REFUSAL_US = 25 * MS;

const isNotLeader = ({ error }: ProduceResult) => error === "NOT_LEADER_OR_FOLLOWER";

/** One partition's share of a produce request. */
class Append implements PendingWrite {
  readonly result: ProduceResult = { error: "NONE", baseOffset: -1, currentLeader: null };
  partition: Partition | null = null;
  endOffset = 0;

  constructor(private readonly produce: DelayedProduce) {}

  complete(error: ErrorCode): void {
    if (this.produce.waitingFor === 0) return;
    this.result.error = error;
    if (error !== "NONE" && this.partition)
      this.result.currentLeader = this.produce.hints?.leaderHint(this.partition.tp, error) ?? null;
    this.produce.partitionDone();
  }
}

class DelayedProduce {
  readonly appends: Append[];
  readonly results: ProduceResult[];
  waitingFor = 0;
  /** The time at which its disk writes finish. */
  writtenUs = 0;
  deadlineUs = NEVER;

  constructor(
    /** Null if the request's version is too old for a leader hint (KIP-951). */
    readonly hints: Pick<ReplicaManager, "leaderHint"> | null,
    private readonly responder: Responder,
    private readonly owner: Appends,
    partitions: number,
  ) {
    this.appends = new Array(partitions);
    this.results = new Array(partitions);
  }

  partitionDone(): void {
    if (--this.waitingFor === 0) this.respond();
  }

  respond(): void {
    const { purgatory } = this.owner;
    const index = purgatory.indexOf(this);
    if (index >= 0) {
      purgatory[index] = purgatory[purgatory.length - 1];
      purgatory.pop();
    }
    this.waitingFor = 0;
    this.owner.answer(this.responder, { results: this.results });
  }
}

/**
 * The leader's write path, with the purgatory in which acks=all requests wait. A later error never undoes an
 * append.
 */
export class Appends {
  readonly purgatory: DelayedProduce[] = [];
  private readonly process: Process;
  private readonly timeout: Timer;
  private hasRefused = false;

  constructor(
    private readonly replicas: ReplicaManager,
    private readonly quotas: ClientQuotaManager | null,
  ) {
    this.process = replicas.broker.context.process;
    this.timeout = this.process.timer(() => this.expire());
  }

  /** `refusals` has the result of each batch's verification, if the request is part of a transaction. */
  produce(
    { batches, acks, timeoutUs, encoding }: ProduceRequest,
    caller: Caller<ProduceResponse>,
    refusals: readonly ErrorCode[] | null = null,
  ): void {
    for (let index = 0; index < batches.length; index++) caller.recordBytes.produce += batches[index].bytes;
    const takesHints = caller.header.apiVersion >= FIRST_VERSION.Produce.leaderHints;
    const responder = acks === 0 ? withoutResponse(caller) : caller;
    const quota = this.quotas?.quotaOf(caller);
    const writtenUs = this.append(
      batches,
      encoding,
      acks,
      timeoutUs,
      quota ? withQuota(responder, caller, quota) : responder,
      takesHints,
      refusals,
    );
    if (writtenUs > this.process.now) caller.waitForDisk(writtenUs);
  }

  /** Writes the broker's own batches, as its coordinators do. */
  appendInternal(
    batches: readonly RecordBatch[],
    acks: number,
    timeoutUs: number,
    done: (errors: ErrorCode[]) => void,
  ): void {
    const respond = ({ results }: ProduceResponse) => done(results.map(({ error }) => error));
    this.append(batches, null, acks, timeoutUs, { respond }, false);
  }

  whenCommitted(tp: TopicPartition, endOffset: number, done: (highWatermark: number | null) => void): void {
    const partition = this.replicas.partition(tp);
    const complete = (error: ErrorCode) => {
      const isCommitted = error === "NONE" || error === "NOT_ENOUGH_REPLICAS_AFTER_APPEND";
      done(partition && isCommitted ? partition.log.highWatermark : null);
    };
    if (partition) partition.completeWhenCommitted({ endOffset, complete });
    else done(null);
  }

  answer(responder: Responder, response: ProduceResponse): void {
    if (!this.hasRefused && response.results.some(isNotLeader)) this.refuseSlowly(responder, response);
    else responder.respond(response);
  }

  /** The producer meanwhile sends more batches, which is how a handover can reorder them. */
  private refuseSlowly(responder: Responder, response: ProduceResponse): void {
    const { process } = this;
    this.hasRefused = true;
    const pace = drawPace(process.random("first refusal")) * process.machine.handoverFactor;
    process.after(FIRST_REFUSAL_US * pace, () => responder.respond(response));
  }

  /** Returns the time at which the disk writes finish. */
  private append(
    batches: readonly RecordBatch[],
    encoding: BatchEncoding | null,
    acks: number,
    timeoutUs: number,
    responder: Responder,
    takesHints: boolean,
    refusals: readonly ErrorCode[] | null = null,
  ): number {
    const produce = new DelayedProduce(takesHints ? this.replicas : null, responder, this, batches.length);
    for (let index = 0; index < batches.length; index++) {
      const batch = batches[index];
      const append = new Append(produce);
      const refusal = refusals === null ? "NONE" : refusals[index];
      const error =
        refusal === "NONE" ? this.appendToLeader(batch, encoding, acks, append, produce) : refusal;
      append.result.error = error;
      if (error !== "NONE") {
        append.result.currentLeader = produce.hints?.leaderHint(batch.tp, error) ?? null;
        if (acks === 0) this.replicas.broker.context.probe.records.refused(batch, this.process.name, error);
      }
      produce.appends[index] = append;
      produce.results[index] = append.result;
    }
    if (produce.writtenUs > this.process.now) this.replicateLater(produce, acks, timeoutUs);
    else this.replicate(produce, acks, timeoutUs);
    return produce.writtenUs;
  }

  /** The checks come in Kafka's order. */
  private appendToLeader(
    batch: RecordBatch,
    encoding: BatchEncoding | null,
    acks: number,
    append: Append,
    produce: DelayedProduce,
  ): ErrorCode {
    const partition = this.replicas.partition(batch.tp);
    if (!partition?.isr) return this.replicas.notLeaderError(batch.tp);
    const { writableLog: log, config, traffic } = partition;
    if (acks === -1 && partition.isr.underMinIsr) return "NOT_ENOUGH_REPLICAS";
    const { recordBatches } = this.replicas.broker.context.rules;
    const sentAs = encoding?.codec ?? "none";
    const storedAs = storedCodec(config["compression.type"], sentAs);
    const bytes = encoding && storedAs !== sentAs ? encoding.bytesUnder(storedAs, batch.count) : batch.bytes;
    // The limit holds both for what arrives and for what is stored. Before format v2, each uncompressed record is a
    // message of its own.
    const largestBytes = Math.max(
      recordBatches || sentAs !== "none" ? batch.bytes : batch.bytes / batch.count,
      recordBatches || storedAs !== "none" ? bytes : bytes / batch.count,
    );
    // A merged batch stands for many, each of which is within the limits.
    if (largestBytes > config["max.message.bytes"] && !batch.merged) return "MESSAGE_TOO_LARGE";
    if (partition.isCompacted && hasKeylessRecord(batch)) return "INVALID_RECORD";
    if (bytes > config["segment.bytes"] && !batch.merged) return "RECORD_LIST_TOO_LARGE";

    const { producers } = partition;
    let stored = batch.producerId === NO_PRODUCER_ID ? "NONE" : producers.check(batch);
    if (typeof stored === "string") {
      if (stored !== "NONE") return stored;
      if (this.replicas.failsToWrite(log.directory, bytes)) return "KAFKA_STORAGE_ERROR";
      if (batch.marker !== null && producers.isLate(batch.marker)) this.reportLate(batch.marker, log.tp);
      producers.appending(batch);
      stored = batch.appendedAt(log.endOffset, partition.state.leaderEpoch, bytes);
      produce.writtenUs = Math.max(produce.writtenUs, log.append(stored, config));
      traffic.messagesIn += batch.count;
      traffic.bytesIn += batch.bytes;
    }
    append.partition = partition;
    append.result.baseOffset = stored.baseOffset;
    append.endOffset = stored.endOffset;
    return "NONE";
  }

  private reportLate({ origin, result }: TransactionMarker, tp: TopicPartition): void {
    const { node, transactionalId } = origin;
    this.replicas.broker.context.probe.event({
      type: "marker-arrived-late",
      node,
      transactionalId,
      tp,
      result,
    });
  }

  private replicateLater(produce: DelayedProduce, acks: number, timeoutUs: number): void {
    this.process.timer(() => this.replicate(produce, acks, timeoutUs)).at(produce.writtenUs);
  }

  private replicate(produce: DelayedProduce, acks: number, timeoutUs: number): void {
    // The count starts at one, so that the response is not sent before every partition has been added.
    produce.waitingFor = 1;
    for (let index = 0; index < produce.appends.length; index++) {
      const append = produce.appends[index];
      if (append.partition === null) continue;
      append.partition.appended();
      if (acks !== -1) continue;
      produce.waitingFor++;
      append.result.error = "REQUEST_TIMED_OUT";
      append.partition.completeWhenCommitted(append);
    }
    if (produce.waitingFor > 1) {
      produce.deadlineUs = this.process.now + timeoutUs;
      this.purgatory.push(produce);
      this.timeout.noLaterThan(produce.deadlineUs);
    }
    produce.partitionDone();
    this.replicas.delayedFetches.checkAndComplete();
  }

  private expire(): void {
    for (const produce of [...this.purgatory]) {
      if (produce.deadlineUs > this.process.now) this.timeout.noLaterThan(produce.deadlineUs);
      else if (produce.waitingFor > 0) produce.respond();
    }
  }
}

/**
 * A request counts against the quota once it is ready to be answered, even if it failed. With acks=0 the connection is
 * muted all the same, and the producer is not told.
 */
function withQuota(responder: Responder, caller: Caller<ProduceResponse>, quota: ClientQuota): Responder {
  return {
    respond: (response) =>
      quota.throttle(caller, quota.record(caller.requestBytes), () => responder.respond(response)),
  };
}

/** acks=0 has no response, so closing the connection is the only way to report an error. */
function withoutResponse(caller: Caller<ProduceResponse>): Responder {
  return {
    respond: ({ results }) =>
      results.every(({ error }) => error === "NONE") ? caller.skipResponse() : caller.disconnect(),
  };
}
