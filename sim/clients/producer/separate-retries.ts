import type { Timer } from "../../kernel/clock.ts";
import { MS } from "../../kernel/time.ts";
import { type ErrorCode, isRetriableProduceError } from "../../protocol/errors.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { Channel } from "../../rpc/channel.ts";
import { retryWaitUs } from "../retry-wait.ts";
import { DeliveryTracker } from "./delivery-tracker.ts";
import { swapLastTwo } from "./overtaking-sends.ts";
import { NOT_TRIED, type PartitionQueue, type ProducerBatch } from "./partition-queue.ts";

/** An idempotent producer's send fails when it has waited this long for the one before it. */
const LOCK_TIMEOUT_US = 0xffff * MS;

/** The first sends wait for metadata and then for a connection, while Node loads kafkajs. The times are from the recordings. */
const FIRST_METADATA_US = { least: 40 * MS, most: 75 * MS };
const FIRST_CONNECTION_US = { least: 10 * MS, most: 35 * MS };

/** A send that waits for fresh metadata. */
interface Waiting {
  batch: ProducerBatch;
  error: ErrorCode;
  /** With no broker to ask, it waits through two rounds of retries: one for metadata, and one for a connection. */
  isSecondRound: boolean;
}

/**
 * kafkajs has no queue. Each `send()` retries on its own, while later ones overtake it. After most errors it first
 * waits for fresh metadata, and fails if the client's retries for that run out.
 */
export class SeparateRetries extends DeliveryTracker {
  private waiting: Waiting[] = [];
  private readonly round = this.context.process.timer(() => this.aroundExpiry(() => this.endRound()));
  /** Null until the first send. */
  private loading: Timer | null = null;

  override watch(batch: ProducerBatch): void {
    this.loading ??= this.load();
    if (this.idempotence) this.expiry.noLaterThan(this.deadlineUs(batch));
  }

  /** No send goes ahead on expired metadata. */
  override holdsAll(): boolean {
    if (!this.client.isMetadataExpired) return this.loading?.isSet ?? false;
    if (this.accumulator.heldBatches > 0) this.startRound();
    return true;
  }

  override metadataUpdated(): void {
    this.round.cancel();
    for (const { batch, error } of this.waiting.splice(0)) this.retryLater(batch, error);
    // A topic can be deleted, and come back with fewer partitions.
    for (const queue of this.accumulator.queues.values()) {
      const { topic, partition } = queue.stream.tp;
      if (queue.batches.length === 0 || partition < this.client.partitionsOf(topic).length) continue;
      for (const batch of takeAll(queue)) {
        this.accumulator.unordered?.add(batch);
        this.retryLater(batch, "UNKNOWN_TOPIC_OR_PARTITION");
      }
    }
  }

  override metadataUnanswered(): void {
    if (!this.client.hasConnection) return;
    for (const { batch } of this.takeWaiting()) this.retryLater(batch, "REQUEST_TIMED_OUT");
  }

  override connectionFailed(channel: Channel): void {
    const node = this.accumulator.nodes.find((each) => each.channel === channel);
    for (const queue of node?.queues ?? [])
      for (const batch of takeAll(queue)) this.awaitMetadata(batch, "NETWORK_EXCEPTION");
  }

  protected override retryOrFail(
    batch: ProducerBatch,
    _sent: RecordBatch,
    error: ErrorCode,
    isAnswered: boolean,
  ): void {
    this.idempotence?.takeBack(batch);
    if (error === "NETWORK_EXCEPTION") this.client.expireMetadata();
    if (!isRetriableProduceError(error)) this.fail(batch, error, false);
    // The client's own timeout is the one retriable error after which it keeps its metadata.
    else if (!isAnswered && error === "REQUEST_TIMED_OUT") this.retryLater(batch, error);
    else this.awaitMetadata(batch, error);
  }

  protected override expire(): void {
    const { now } = this.context.process;
    for (const { batches } of this.accumulator.queues.values()) {
      while (batches.length > 0 && this.deadlineUs(batches.at(0)) <= now)
        this.fail(batches.shift() as ProducerBatch, "DELIVERY_TIMEOUT", false);
      if (batches.length > 0) this.watch(batches.at(0));
    }
  }

  protected override deadlineUs(batch: ProducerBatch): number {
    return Math.max(this.handedOverUs(batch), batch.retryAtUs) + LOCK_TIMEOUT_US;
  }

  private load(): Timer {
    return this.afterLoading(FIRST_METADATA_US, () => {
      if (!this.idempotence?.isTransactional) swapLastTwo(this.accumulator.queues.values());
      this.loading = this.afterLoading(FIRST_CONNECTION_US, () => {});
    });
  }

  private afterLoading({ least, most }: { least: number; most: number }, then: () => void): Timer {
    const { process } = this.context;
    const us = this.client.random.between(least, most) * process.machine.handoverFactor;
    return process.after(Math.round(us), () => this.aroundExpiry(then));
  }

  private awaitMetadata(batch: ProducerBatch, error: ErrorCode): void {
    this.accumulator.unordered?.add(batch);
    this.waiting.push({ batch, error, isSecondRound: false });
    this.startRound();
  }

  private startRound(): void {
    const { client, config } = this;
    client.requestUpdate();
    if (this.round.isSet) return;
    const retriesMs =
      config.unknownTopicMs * client.random.between(1 - config.retryJitter, 1 + config.retryJitter);
    // A round is at least one attempt, which may have to connect first.
    this.round.after(Math.ceil(Math.max(retriesMs, config["socket.connection.setup.timeout.ms"])) * MS);
  }

  /** On expired metadata, the sends that have yet to start wait like those that failed. */
  private takeWaiting(): Waiting[] {
    if (this.client.isMetadataExpired) {
      for (const queue of this.accumulator.queues.values())
        for (const batch of takeAll(queue)) this.awaitMetadata(batch, "NETWORK_EXCEPTION");
    }
    return this.waiting.splice(0);
  }

  private endRound(): void {
    const { hasConnection, wasRefused } = this.client;
    for (const waiting of this.takeWaiting()) {
      if (hasConnection && wasRefused) this.fail(waiting.batch, "LEADER_NOT_AVAILABLE", false);
      else if (!hasConnection && waiting.isSecondRound) this.fail(waiting.batch, "NETWORK_EXCEPTION", false);
      // A response can be slow, since it comes only after those to the produce requests before it.
      else this.waiting.push({ ...waiting, isSecondRound: !hasConnection });
    }
    if (this.waiting.length > 0) this.startRound();
  }

  private retryLater(batch: ProducerBatch, error: ErrorCode): void {
    const { context, config, client } = this;
    if (batch.attempts >= config.retries) {
      this.fail(batch, error, false);
      return;
    }
    context.probe.records.retried(this.toRecordBatch(batch), error);
    context.process.after(retryWaitUs(config, batch.attempts++, client.random), () =>
      this.aroundExpiry(() => this.sendAgain(this.partitionedAgain(batch))),
    );
  }

  /** Each attempt asks the partitioner again, so a record without a key may escape a broken partition. */
  private partitionedAgain(batch: ProducerBatch): ProducerBatch {
    const { accumulator, client } = this;
    const { stream } = batch.queue;
    const partitions = client.partitionsOf(stream.tp.topic);
    // A transaction's records are counted by partition, so those are left where they are.
    if (stream.key(batch.first) !== null || partitions.length === 0 || this.idempotence?.isTransactional)
      return batch;
    const queue = accumulator.queue(client.random.pick(partitions));
    if (queue === batch.queue) return batch;
    const moved = accumulator.reroute(batch, queue);
    this.context.probe.records.rerouted(this.toRecordBatch(batch), queue.stream, moved.first);
    return moved;
  }

  private sendAgain(batch: ProducerBatch): void {
    const { queue } = batch;
    batch.triedEpoch = NOT_TRIED;
    batch.retryAtUs = this.context.process.now;
    queue.open = null;
    queue.batches.push(batch);
    // The records of the next transaction wait for this one to end, so they must not stand in its way.
    if (this.idempotence?.isTransactional)
      for (const each of queue.batches.drain().sort((a, b) => a.first - b.first)) queue.batches.push(each);
    this.accumulator.updateReadyTime(queue);
    this.watch(batch);
  }
}

function takeAll(queue: PartitionQueue): ProducerBatch[] {
  queue.open = null;
  return queue.batches.drain();
}
