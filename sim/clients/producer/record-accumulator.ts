import { entryOf, rotate } from "../../kernel/collections.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import { type ClientContext, producerNameOf } from "../../protocol/node-context.ts";
import type { ProducerConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Channel } from "../../rpc/channel.ts";
import type { KafkaClient } from "../kafka-client.ts";
import { CompressionEstimator } from "./compression-estimator.ts";
import type { Idempotence } from "./idempotence.ts";
import {
  type BulkBytes,
  NO_SEQUENCE,
  NOT_TRIED,
  NodeQueue,
  PartitionQueue,
  ProducerBatch,
  TopicQueues,
} from "./partition-queue.ts";
import type { RecordFormat } from "./record-format.ts";
import { SendingProcess, SentStream, type SourceSlice } from "./sent-stream.ts";

/** No topic has more partitions. */
const RANKS_PER_TOPIC = 1_000_000;

/** Holds a producer's batches by partition, accounts for their memory, and decides when each may be sent. */
export class RecordAccumulator {
  readonly nodes: NodeQueue[] = [];
  readonly lingerUs: number;
  /** Records in a full batch. With compression each batch has its own capacity, and this is the least. */
  readonly capacity: number;
  /** How many more batches `buffer.memory` has room for. */
  freeBatches: number;
  /** How many records a client whose sends never block can hold. */
  readonly maxRecords: number;
  /** Batches that are not yet done. */
  heldBatches = 0;
  /** The records in those batches. */
  heldRecords = 0;
  /** The batches that were sent and are not yet done, where the client does not keep them in order. */
  readonly unordered: Set<ProducerBatch> | null;
  /**
   * The time at which `send()` last stopped blocking. A new batch is created no earlier, though its records
   * may be older.
   */
  unblockedUs = 0;
  /** It is set while the run skips ahead. Each partition then has one batch, however large. */
  bulkBytes: BulkBytes | null = null;
  private readonly nodesById = new Map<number, NodeQueue>();
  private readonly topics = new Map<string, TopicQueues>();
  private readonly followed: TopicQueues[] = [];
  private byPartition = new Map<TopicPartition, PartitionQueue>();
  private isSorted = true;
  private nextRank = 0;
  private readonly batchBytes: number;
  private readonly maxRequestBytes: number;
  private readonly oneAtATime: boolean;
  private readonly sendingProcess: SendingProcess;

  constructor(
    private readonly context: ClientContext,
    config: ProducerConfig,
    readonly format: RecordFormat,
    private readonly client: KafkaClient,
    private readonly idempotence: Idempotence | null,
    private readonly opened: (batch: ProducerBatch) => void,
  ) {
    const batchBytes = Math.max(config["batch.size"], format.sizeBound);
    this.lingerUs = config["linger.ms"] * MS;
    this.batchBytes = batchBytes;
    this.capacity =
      this.newEstimator()?.leastCapacity ?? Math.min(format.capacity(batchBytes), config.maxBatchRecords);
    const { sendBlocks, retryOrder } = context.rules;
    this.freeBatches = sendBlocks ? Math.floor(config["buffer.memory"] / batchBytes) : Infinity;
    const queueRecords = Math.floor(config["buffer.memory"] / Math.max(1, format.valueBytes));
    this.maxRecords = sendBlocks ? Infinity : Math.min(config.maxQueuedRecords, queueRecords);
    this.unordered = retryOrder === "first" || (retryOrder === "sorted" && idempotence) ? null : new Set();
    this.maxRequestBytes = config["max.request.size"];
    this.oneAtATime = config["max.in.flight.requests.per.connection"] === 1;
    this.sendingProcess = new SendingProcess(context.process.now, context.isEstablished ?? false);
  }

  /** The queues in the order of their ranks, which is the order of their batches in a request after a change of leaders. */
  get queues(): ReadonlyMap<TopicPartition, PartitionQueue> {
    if (!this.isSorted)
      this.byPartition = new Map([...this.byPartition].sort(([, a], [, b]) => a.rank - b.rank));
    this.isSorted = true;
    return this.byPartition;
  }

  queue(tp: TopicPartition): PartitionQueue {
    return this.byPartition.get(tp) ?? this.openQueue(tp);
  }

  hasQueue(tp: TopicPartition): boolean {
    return this.byPartition.has(tp);
  }

  /** For a partitioner that looks at all of a topic's partitions: keeps track of their leaders, and makes no queue. */
  follow(name: string): TopicQueues {
    const topic = this.topic(name);
    if (topic.firstRank !== null) return topic;
    topic.firstRank = this.nextRank;
    this.nextRank += RANKS_PER_TOPIC;
    this.followed.push(topic);
    this.findNodes(topic);
    return topic;
  }

  /** Where a record for this partition of a followed topic would be sent. */
  nodeOf(tp: TopicPartition): NodeQueue {
    return this.byPartition.get(tp)?.node ?? this.node(this.client.leaders.ofTopic(tp.topic).leaderOf(tp));
  }

  /** Returns the channel to a broker, and gives it to that broker's queue. */
  channelTo(broker: number): Channel {
    const channel = this.client.channel(broker);
    const node = this.nodesById.get(broker);
    if (node) node.channel = channel;
    return channel;
  }

  /** Their open batches take no more records, and so do not linger. */
  closeBatches(queues: Iterable<PartitionQueue>): void {
    for (const queue of queues) {
      queue.open = null;
      this.updateReadyTime(queue);
    }
  }

  /** Returns how many more records fit into the partition's open batch. */
  roomIn({ open }: PartitionQueue): number {
    return open === null ? 0 : open.capacity - open.count;
  }

  /** The caller must have checked that there is memory for these records. */
  append(queue: PartitionQueue, slice: SourceSlice, position: number, count: number): void {
    const { stream } = queue;
    stream.extend(slice, position, count);
    this.heldRecords += count;
    for (let left = count; left > 0; ) {
      const { open } = queue;
      const batch =
        open !== null && open.count < open.capacity ? open : this.openBatch(queue, stream.count - left);
      const taken = Math.min(left, batch.capacity - batch.count);
      batch.count += taken;
      left -= taken;
    }
  }

  /**
   * Takes the batches for one request. When one batch is ready, the request also carries the other waiting
   * batches for that broker, except in librdkafka.
   */
  drain(node: NodeQueue, nowUs: number, skipsLinger: boolean): ProducerBatch[] {
    const { queues } = node;
    const { onePartitionPerRequest } = this.context.rules;
    const drained: ProducerBatch[] = [];
    let bytes = 0;
    let kept = 0;
    let firstLeftOut = 0;
    node.drainedUs = nowUs;
    node.readyAtUs = NEVER;
    for (let index = 0; index < queues.length; index++) {
      const queue = queues[index];
      const batch = queue.batches.peek();
      const waitsItsTurn = onePartitionPerRequest && !skipsLinger;
      if (
        batch !== undefined &&
        (waitsItsTurn ? this.readyAtUs(queue) : this.sendableAtUs(queue, batch)) <= nowUs
      ) {
        if (batch.bulkBytes === null)
          bytes += onePartitionPerRequest ? Infinity : this.format.batchBytes(batch.count);
        if (bytes <= this.maxRequestBytes || drained.length === 0) {
          drained.push(this.take(queue, batch));
          firstLeftOut = kept + Math.min(1, queue.batches.length);
        }
      }
      queue.isListed = queue.batches.length > 0;
      if (!queue.isListed) continue;
      queues[kept++] = queue;
      node.readyAtUs = Math.min(node.readyAtUs, this.readyAtUs(queue));
    }
    while (queues.length > kept) queues.pop();
    // A full request leaves some partitions out, and they go first next time.
    if (bytes > this.maxRequestBytes) rotate(queues, firstLeftOut);
    return drained;
  }

  /** Puts a batch back at the front for a retry. Batches with sequence numbers keep their order, and others may not. */
  requeue(batch: ProducerBatch): void {
    const { batches } = batch.queue;
    const earlier: ProducerBatch[] = [];
    for (
      let head = batches.peek();
      head && head.sequence !== NO_SEQUENCE && head.first < batch.first;
      head = batches.peek()
    ) {
      earlier.push(batches.shift() as ProducerBatch);
    }
    for (const each of [batch, ...earlier.reverse()]) batches.unshift(each);
  }

  /**
   * Splits a batch that the broker found too large into pieces of `batch.size`, as if they would not compress. Without
   * compression that is the size which it already has, so it stays as it is. From 4.2 a piece is halved (KAFKA-8350).
   */
  split(batch: ProducerBatch): ProducerBatch[] {
    const { queue, count } = batch;
    queue.estimator?.reset(count);
    const halves = this.context.rules.halvesLargeBatches;
    const capacity = halves && batch.isPiece ? Math.floor(count / 2) : (queue.estimator?.capacity ?? count);
    if (capacity >= count && !halves) return [batch];
    const pieces = Array.from({ length: Math.ceil(count / capacity) }, (_, index) => {
      const skip = index * capacity;
      const first = batch.first + skip;
      const piece = new ProducerBatch(
        queue,
        first,
        queue.stream.timestampUs(first),
        batch.createdUs,
        capacity,
      );
      piece.count = Math.min(capacity, count - skip);
      piece.isPiece = true;
      piece.triedEpoch = batch.triedEpoch;
      piece.producerEpoch = batch.producerEpoch;
      if (batch.sequence !== NO_SEQUENCE) piece.sequence = batch.sequence + skip;
      return piece;
    });
    queue.incomplete.splice(queue.incomplete.indexOf(batch), 0, ...pieces);
    this.heldBatches += pieces.length;
    this.heldRecords += count;
    this.release(batch);
    return pieces;
  }

  /** Makes a batch of the same records for another partition, and gives up the old one. */
  reroute(batch: ProducerBatch, queue: PartitionQueue): ProducerBatch {
    const { first, count, firstTimestampUs, createdUs } = batch;
    const moved = new ProducerBatch(queue, queue.stream.count, firstTimestampUs, createdUs, count);
    moved.count = count;
    moved.attempts = batch.attempts;
    // The open batch must end where the stream does.
    queue.open = null;
    queue.stream.extendFrom(batch.queue.stream, first, count);
    this.heldBatches++;
    this.heldRecords += count;
    this.release(batch);
    return moved;
  }

  release(batch: ProducerBatch): void {
    const { incomplete } = batch.queue;
    batch.done = true;
    if (!batch.isPiece && batch.bulkBytes === null) this.freeBatches++;
    this.heldBatches--;
    this.heldRecords -= batch.count;
    this.unordered?.delete(batch);
    if (batch.queue.open === batch) batch.queue.open = null;
    const index = incomplete.indexOf(batch);
    if (index < 0) return;
    for (let later = index + 1; later < incomplete.length; later++) incomplete[later - 1] = incomplete[later];
    incomplete.pop();
  }

  /** Something has changed that may let this partition's next batch go sooner. */
  updateReadyTime(queue: PartitionQueue): void {
    if (queue.batches.length === 0) return;
    const { node } = queue;
    if (!queue.isListed) node.queues.push(queue);
    queue.isListed = true;
    node.readyAtUs = Math.min(node.readyAtUs, this.readyAtUs(queue));
  }

  /** Groups the partitions by their present leaders. */
  groupByLeader(): void {
    for (const node of this.nodes) {
      node.queues = [];
      node.readyAtUs = NEVER;
    }
    for (const topic of this.followed) this.findNodes(topic);
    for (const queue of this.queues.values()) {
      queue.node = this.node(queue.leadership.leader);
      queue.isListed = false;
      this.updateReadyTime(queue);
    }
  }

  private topic(name: string): TopicQueues {
    return entryOf(this.topics, name, () => new TopicQueues(name, this.newEstimator()));
  }

  private findNodes(topic: TopicQueues): void {
    topic.nodes = this.client.leaders.ofTopic(topic.name).brokers.map((broker) => this.node(broker));
  }

  private openQueue(tp: TopicPartition): PartitionQueue {
    const { context } = this;
    const { queues, estimator, firstRank } = this.topic(tp.topic);
    const leadership = this.client.leadership(tp);
    const instance = context.fleet && context.process.name;
    const stream = new SentStream(this.sendingProcess, producerNameOf(context), tp, instance);
    const rank = firstRank === null ? this.nextRank++ : firstRank + tp.partition;
    const queue = new PartitionQueue(stream, leadership, this.node(leadership.leader), estimator, rank);
    this.isSorted &&= firstRank === null;
    this.byPartition.set(tp, queue);
    queues.push(queue);
    context.probe.records.opened(stream, this.format);
    return queue;
  }

  private openBatch(queue: PartitionQueue, first: number): ProducerBatch {
    const timestampUs = queue.stream.timestampUs(first);
    const createdUs = Math.max(timestampUs, this.unblockedUs, this.context.process.resumedAtUs);
    const batch = new ProducerBatch(
      queue,
      first,
      timestampUs,
      createdUs,
      this.bulkBytes === null ? (queue.estimator?.capacity ?? this.capacity) : Number.MAX_SAFE_INTEGER,
    );
    batch.bulkBytes = this.bulkBytes;
    if (this.bulkBytes === null) this.freeBatches--;
    this.heldBatches++;
    queue.open = batch;
    queue.batches.push(batch);
    this.updateReadyTime(queue);
    this.opened(batch);
    return batch;
  }

  private take(queue: PartitionQueue, batch: ProducerBatch): ProducerBatch {
    queue.batches.shift();
    if (queue.open === batch) queue.open = null;
    if (batch.triedEpoch === NOT_TRIED) {
      this.idempotence?.assignSequence(batch);
      if (this.unordered === null) queue.incomplete.push(batch);
      else this.unordered.add(batch);
    } else this.idempotence?.retrying(batch);
    if (batch.bulkBytes === null) queue.estimator?.batchClosed(batch.count);
    batch.renumbered = false;
    batch.triedEpoch = queue.leadership.leaderEpoch;
    queue.inFlight++;
    queue.sentTo = queue.node;
    return batch;
  }

  private readyAtUs(queue: PartitionQueue): number {
    const batch = queue.batches.at(0);
    const lingers = batch === queue.open && batch.capacity > 1;
    return Math.max(this.sendableAtUs(queue, batch), batch.createdUs + (lingers ? this.lingerUs : 0));
  }

  private sendableAtUs(queue: PartitionQueue, batch: ProducerBatch): number {
    if (this.oneAtATime && queue.inFlight > 0) return NEVER;
    if (this.idempotence?.holdsBack(batch)) return NEVER;
    const hasNewLeader = this.context.rules.leaderHints && queue.leadership.leaderEpoch > batch.triedEpoch;
    return hasNewLeader ? 0 : batch.retryAtUs;
  }

  private newEstimator(): CompressionEstimator | null {
    const { compressionEstimate: method } = this.context.rules;
    const isUsed = this.format.codec !== "none" && method !== "none";
    return isUsed ? new CompressionEstimator(this.format, this.batchBytes, method) : null;
  }

  private node(broker: number): NodeQueue {
    let node = this.nodesById.get(broker);
    if (!node) {
      node = new NodeQueue(broker);
      if (broker !== NO_LEADER) node.channel = this.client.willUse(broker);
      this.nodesById.set(broker, node);
      this.nodes.push(node);
    }
    return node;
  }
}
