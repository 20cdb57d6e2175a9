import { MS, NEVER, SECOND } from "../../kernel/time.ts";
import type { BlockedOn } from "../../protocol/facts/data.ts";
import { type ClientContext, producerNameOf } from "../../protocol/node-context.ts";
import type { ProducerConfig } from "../../protocol/settings/index.ts";
import type { BulkPartitioner } from "./bulk-partitioner.ts";
import type { PartitionerFactory } from "./partitioner-factory.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";
import type { SendSteps } from "./send-steps.ts";
import { StickyPartitioner } from "./sticky-partitioner.ts";
import type { RecordSource } from "./workload.ts";

export interface SourceProgress {
  readonly source: RecordSource;
  /** The index of the source's first record that `send()` has not finished with. */
  next: number;
  partitioner: BulkPartitioner | null;
  /** It stands in for a sticky partitioner while the run skips ahead. */
  even?: BulkPartitioner;
}

interface BlockedSend {
  progress: SourceProgress;
  on: BlockedOn;
  sinceUs: number;
}

export const BLOCK_EVENT_GAP_US = 10 * SECOND;

/**
 * The thread that calls `send()`. To save events, it does not run for each record. Just before the sender
 * reads the accumulator, `catchUp` appends all the records that have become due since the last time.
 */
export class ProducerApplication {
  block: BlockedSend | null = null;
  caughtUpUs = 0;
  steps: SendSteps | null = null;
  protected sources: SourceProgress[] = [];
  private readonly maxBlockUs: number;
  /** Its records are above `max.request.size` or `buffer.memory`. */
  readonly tooLarge: boolean;
  private blockedEventUs = -NEVER;
  private isMetadataForgotten = false;

  constructor(
    protected readonly context: ClientContext,
    protected readonly config: ProducerConfig,
    protected readonly accumulator: RecordAccumulator,
    private readonly partitioners: PartitionerFactory,
  ) {
    this.maxBlockUs = config["max.block.ms"] * MS;
    const limit = Math.min(config["max.request.size"], config["buffer.memory"]);
    this.tooLarge = accumulator.format.sizeBound > limit || accumulator.freeBatches === 0;
  }

  /** When its next record is due, or NEVER. */
  get nextDueUs(): number {
    return this.sources.reduce((first, { source, next }) => Math.min(first, source.timeOf(next)), NEVER);
  }

  get isSticky(): boolean {
    return this.sources.some(({ partitioner }) => partitioner instanceof StickyPartitioner);
  }

  /** Starts to send the source's records, from the present time on. */
  add(source: RecordSource): void {
    const next = source.dueBy(this.context.process.now - 1);
    this.sources = this.sources.filter(
      (progress) => !progress.source.keepsBacklog || progress.source.timeOf(progress.next) !== NEVER,
    );
    this.sources.push({ source, next, partitioner: this.partitioners.partitionerFor(source, next, null) });
  }

  metadataUpdated(): void {
    this.isMetadataForgotten = false;
    for (const progress of this.sources) {
      progress.even = undefined;
      progress.partitioner = this.partitioners.partitionerFor(
        progress.source,
        progress.next,
        progress.partitioner,
      );
    }
  }

  /** Records that were due before now still had the old metadata. */
  metadataForgotten(): void {
    this.catchUp(this.context.process.now);
    this.isMetadataForgotten = true;
  }

  /** Whether records wait for the partitions of this topic, or of any. */
  awaitsMetadata(topic?: string): boolean {
    const { block } = this;
    if (block === null) return false;
    return topic === undefined ? block.on !== "memory" : block.progress.source.topic === topic;
  }

  catchUp(nowUs: number): void {
    this.caughtUpUs = nowUs;
    if (this.accumulator.bulkBytes !== null) return;
    const dueByUs = this.steps === null ? nowUs : this.steps.dueByUs(nowUs, this.sources);
    do {
      if (this.block !== null && !this.unblock(this.block, nowUs)) return;
      for (let index = 0; index < this.sources.length && this.block === null; index++) {
        const progress = this.sources[index];
        this.offer(progress, progress.source.dueBy(dueByUs));
      }
    } while (this.block !== null);
  }

  /** While the run skips ahead, only this takes records. They need no memory, so nothing blocks. */
  catchUpInBulk(dueByUs: number): void {
    for (const progress of this.sources) {
      const { source, next, partitioner } = progress;
      const due = source.dueBy(dueByUs);
      if (next >= due || partitioner === null) continue;
      if (partitioner instanceof StickyPartitioner) {
        partitioner.passOver(source, next, due);
        progress.even ??= this.partitioners.evenPartitionerFor(source, next);
      }
      (progress.even ?? partitioner).appendRecords(source, next, due);
      progress.next = due;
    }
  }

  /** Returns the time at which the sender must next run, which is `plannedUs` at the latest. */
  nextReadyUs(plannedUs: number): number {
    if (this.accumulator.bulkBytes !== null) return plannedUs;
    if (this.block !== null) return Math.min(plannedUs, this.block.sinceUs + this.maxBlockUs);
    if (this.steps !== null && this.steps.nextUs > this.caughtUpUs)
      return Math.min(plannedUs, this.steps.nextUs);
    let readyUs = plannedUs;
    for (let index = 0; index < this.sources.length && !this.tooLarge; index++) {
      const { source, next, partitioner } = this.sources[index];
      readyUs = Math.min(
        readyUs,
        partitioner === null || this.isMetadataForgotten
          ? source.timeOf(next)
          : partitioner.nextReadyUs(source, next, readyUs),
      );
    }
    return readyUs;
  }

  /** Stops sending. Records that were due but were waiting behind a blocked `send()` count as never offered. */
  stop(nowUs: number): void {
    if (this.accumulator.bulkBytes !== null) this.catchUpInBulk(nowUs);
    this.steps = null;
    this.catchUp(nowUs);
    for (const progress of this.sources) this.skip(progress, progress.source.dueBy(nowUs));
    this.sources = [];
    this.block = null;
  }

  protected offer(progress: SourceProgress, due: number): void {
    const { accumulator } = this;
    const { source, partitioner } = progress;
    if (progress.next >= due) return;
    if (this.tooLarge) {
      this.context.probe.records.rejected(
        producerNameOf(this.context),
        due - progress.next,
        "RECORD_TOO_LARGE",
      );
      progress.next = due;
      return;
    }
    if (partitioner === null || this.isMetadataForgotten) {
      this.beginBlock(progress, partitioner === null ? "metadata" : "rebootstrap");
      return;
    }
    while (progress.next < due) {
      let count = due - progress.next;
      while (count > 1 && partitioner.batchesFor(count) > accumulator.freeBatches)
        count = Math.floor(count / 2);
      if (count === 1 && !this.fits(progress)) {
        this.beginBlock(progress, "memory");
        return;
      }
      partitioner.appendRecords(source, progress.next, progress.next + count);
      progress.next += count;
    }
  }

  private fits({ source, next, partitioner }: SourceProgress): boolean {
    const { accumulator } = this;
    return (
      partitioner !== null &&
      (accumulator.freeBatches > 0 || accumulator.roomIn(partitioner.queueFor(source, next)) > 0)
    );
  }

  private beginBlock(progress: SourceProgress, on: BlockedOn): void {
    const { process } = this.context;
    const sinceUs = Math.max(
      progress.source.timeOf(progress.next),
      this.accumulator.unblockedUs,
      process.resumedAtUs,
    );
    this.block = { progress, on, sinceUs };
    // Every producer waits briefly for its first metadata, so that wait is not reported.
    if (on !== "metadata") this.reportBlock(on);
  }

  /** Returns false while `send()` is still blocked. */
  private unblock({ progress, on, sinceUs }: BlockedSend, nowUs: number): boolean {
    const { probe } = this.context;
    const timedOut = sinceUs + this.maxBlockUs <= nowUs;
    const isWaiting = (on === "rebootstrap" && this.isMetadataForgotten) || !this.fits(progress);
    if (!timedOut && isWaiting) return false;
    const endUs = Math.min(nowUs, sinceUs + this.maxBlockUs);
    this.block = null;
    this.accumulator.unblockedUs = endUs;
    if (timedOut) {
      this.reportBlock(on);
      probe.records.rejected(
        producerNameOf(this.context),
        1,
        on === "memory" ? "BUFFER_EXHAUSTED" : "METADATA_TIMEOUT",
      );
      progress.next++;
    } else if (on !== "metadata") {
      progress.partitioner?.appendRecords(progress.source, progress.next, ++progress.next);
    } else {
      return true;
    }
    if (endUs === sinceUs) return true;
    for (const each of this.sources) if (!each.source.keepsBacklog) this.skip(each, each.source.dueBy(endUs));
    return true;
  }

  private skip(progress: SourceProgress, to: number): void {
    if (to <= progress.next) return;
    this.context.probe.records.notOffered(producerNameOf(this.context), to - progress.next);
    progress.next = to;
  }

  private reportBlock(on: BlockedOn): void {
    const { probe, process } = this.context;
    const isNews = process.now - this.blockedEventUs >= BLOCK_EVENT_GAP_US;
    this.blockedEventUs = process.now;
    if (isNews) probe.event({ type: "producer-blocked", node: process.name, on });
  }
}
