import type { Random } from "../../kernel/random.ts";
import { firstIndex } from "../../kernel/search.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import type { ProducerConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { KnownLeaders } from "../known-leaders.ts";
import { type BulkPartitioner, isLingering, startsSendableBatch } from "./bulk-partitioner.ts";
import type { NodeQueue, PartitionQueue, TopicQueues } from "./partition-queue.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";
import type { SourceSlice } from "./sent-stream.ts";
import type { RecordSource } from "./workload.ts";

/**
 * - `sticky-bytes`: KIP-794 moves on after `batch.size` bytes, and prefers short queues.
 * - `sticky-batch`: KIP-480 moves on whenever a new batch is needed.
 * - `sticky-time`: librdkafka moves on after `sticky.partitioning.linger.ms`.
 * - `skipping`: Java's RoundRobinPartitioner is asked again when a record would open a batch (KAFKA-9965).
 */
export type Stickiness = "sticky-bytes" | "sticky-batch" | "sticky-time" | "skipping";

/** Partitions records by a strategy that depends on what is already in the accumulator. */
export class StickyPartitioner implements BulkPartitioner {
  private partitions: readonly TopicPartition[] = [];
  private current: PartitionQueue | null = null;
  private slice: SourceSlice | null = null;
  /** The bytes appended since the partitioner moved to the current partition, as estimated after compression. */
  private bytes = 0;
  private untilUs = 0;
  private turn = 0;
  private readonly batchBytes: number;

  constructor(
    private readonly accumulator: RecordAccumulator,
    private readonly topic: TopicQueues,
    private readonly leaders: KnownLeaders,
    private readonly stickiness: Stickiness,
    private readonly config: ProducerConfig,
    private readonly random: Random,
  ) {
    this.batchBytes = Math.max(1, config["batch.size"]);
  }

  setPartitions(partitions: readonly TopicPartition[]): void {
    this.partitions = partitions;
  }

  queueFor(source: RecordSource, index: number): PartitionQueue {
    if (this.current !== null && this.recordsLeft(this.current, source, index) > 0) return this.current;
    const timeUs = source.timeOf(index);
    this.current = this.accumulator.queue(this.choose(timeUs));
    this.bytes = 0;
    this.untilUs = timeUs + this.config.stickyMs * MS;
    return this.current;
  }

  batchesFor(count: number): number {
    return Math.min(count, this.partitions.length + Math.floor(count / this.accumulator.capacity));
  }

  appendRecords(source: RecordSource, from: number, to: number): void {
    const { accumulator } = this;
    if (this.slice?.source !== source) this.slice = { source, table: null, group: 0 };
    for (let index = from; index < to; ) {
      const queue = this.queueFor(source, index);
      const before = accumulator.roomIn(queue) > 0 ? (queue.open?.count ?? 0) : 0;
      const count = Math.min(to - index, this.recordsLeft(queue, source, index));
      accumulator.append(queue, this.slice, index, count);
      const { format } = accumulator;
      const plainBytes = format.plainBytes(before + count) - format.plainBytes(before);
      this.bytes += plainBytes * (queue.estimator?.weight ?? 1) + (before > 0 ? 0 : format.headerBytes);
      index += count;
    }
  }

  /** These records are dealt by another. A partitioner that goes by time still moves on when it would have. */
  passOver(source: RecordSource, from: number, to: number): void {
    if (this.stickiness !== "sticky-time") return;
    const nextChoice = (least: number) => Math.max(least, source.dueBy(this.untilUs - 1));
    for (let index = nextChoice(from); index < to; index = nextChoice(index + 1))
      this.untilUs = source.timeOf(index) + this.config.stickyMs * MS;
  }

  nextReadyUs(source: RecordSource, next: number): number {
    const { accumulator, current } = this;
    const lingerUs = accumulator.capacity > 1 ? accumulator.lingerUs : 0;
    const left = current === null ? 0 : this.recordsLeft(current, source, next);
    if (current === null || left === 0) return this.anyAccepting() ? source.timeOf(next) : NEVER;
    // The next choice may well be a partition that can be sent to.
    const choiceUs = this.anyAccepting() ? source.timeOf(next + left) : NEVER;
    if (startsSendableBatch(current)) return Math.min(choiceUs, source.timeOf(next) + lingerUs);
    return isLingering(current)
      ? Math.min(choiceUs, source.timeOf(next + accumulator.roomIn(current)))
      : choiceUs;
  }

  /** A partition without a leader counts too, because its first batch makes the sender ask for metadata. */
  private anyAccepting(): boolean {
    return this.topic.nodes.some(isAccepting);
  }

  /** Returns how many records from `index` on go to `queue` before the next check, or 0 to choose another partition. */
  private recordsLeft(queue: PartitionQueue, source: RecordSource, index: number): number {
    const { capacity, format } = this.accumulator;
    const room = this.accumulator.roomIn(queue);
    const justChosen = this.bytes === 0;
    switch (this.stickiness) {
      case "sticky-bytes": {
        if (room === 0 && this.bytes >= this.batchBytes) return 0;
        const recordBytes = format.recordBytes * (queue.estimator?.weight ?? 1);
        const untilTwice = Math.ceil((2 * this.batchBytes - this.bytes) / recordBytes);
        return Math.max(0, Math.min(room || capacity, untilTwice));
      }
      case "sticky-batch":
        return justChosen ? room || capacity : room;
      case "sticky-time":
        return Math.max(justChosen ? 1 : 0, source.dueBy(this.untilUs - 1) - index);
      case "skipping":
        return justChosen ? 1 : 0;
    }
  }

  private choose(nowUs: number): TopicPartition {
    const { accumulator, random } = this;
    const available = this.leaders.ofTopic(this.topic.name).available(this.partitions);
    switch (this.stickiness) {
      case "sticky-bytes":
        return this.config["partitioner.adaptive.partitioning.enable"]
          ? this.chooseByLoad(this.responsive(available, nowUs))
          : random.pick(available);
      case "sticky-batch": {
        const place = this.current && available.length > 1 ? placeOf(this.current, available) : -1;
        if (place < 0) return random.pick(available);
        const other = random.below(available.length - 1);
        return available[other < place ? other : other + 1];
      }
      case "sticky-time":
        return random.pick(available);
      case "skipping": {
        const first = available[this.turn++ % available.length];
        const hasRoom = accumulator.hasQueue(first) && accumulator.roomIn(accumulator.queue(first)) > 0;
        return hasRoom ? first : available[this.turn++ % available.length];
      }
    }
  }

  private responsive(available: readonly TopicPartition[], nowUs: number): readonly TopicPartition[] {
    const timeoutUs = this.config["partitioner.availability.timeout.ms"] * MS || NEVER;
    const isResponsive = (node: NodeQueue) => node.accepting || nowUs - node.drainedUs <= timeoutUs;
    if (timeoutUs === NEVER || this.topic.nodes.every(isResponsive)) return available;
    const responsive = available.filter((tp) => isResponsive(this.accumulator.nodeOf(tp)));
    return responsive.length > 0 ? responsive : available;
  }

  /** A partition's weight is one more than the longest queue, less its own queue. Only those with batches are visited. */
  private chooseByLoad(candidates: readonly TopicPartition[]): TopicPartition {
    const waiting: { place: number; batches: number }[] = [];
    let fullWeight = 1;
    let batches = 0;
    for (const queue of this.topic.queues) {
      const place = queue.batches.length > 0 ? placeOf(queue, candidates) : -1;
      if (place < 0) continue;
      waiting.push({ place, batches: queue.batches.length });
      fullWeight = Math.max(fullWeight, queue.batches.length + 1);
      batches += queue.batches.length;
    }
    let ticket = this.random.below(candidates.length * fullWeight - batches);
    // The ticket steps over the part of each full weight that a partition's own batches take away.
    for (const each of waiting.sort((a, b) => a.place - b.place)) {
      if (ticket < (each.place + 1) * fullWeight - each.batches) break;
      ticket += each.batches;
    }
    return candidates[Math.floor(ticket / fullWeight)];
  }
}

const isAccepting = ({ accepting }: NodeQueue) => accepting;

/** Returns -1 if the queue's partition is not among these, which are in order. */
function placeOf({ stream: { tp } }: PartitionQueue, partitions: readonly TopicPartition[]): number {
  if (partitions[tp.partition] === tp) return tp.partition;
  const place = firstIndex(partitions.length, (index) => partitions[index].partition >= tp.partition);
  return partitions[place] === tp ? place : -1;
}
