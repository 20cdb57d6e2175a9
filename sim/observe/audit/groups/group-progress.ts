import type { Clock } from "../../../kernel/clock.ts";
import { entryOf, groupedBy } from "../../../kernel/collections.ts";
import type { LogView } from "../../../protocol/facts/data.ts";
import type { ConsumerView, WorkView } from "../../../protocol/facts/groups.ts";
import type { PartitionOffset } from "../../../protocol/messages/groups.ts";
import { PartitionMap } from "../../../protocol/partition-map.ts";
import type { RecordBatch, RecordStream } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { GroupPlan } from "../../../scenario/plan/cluster-plan.ts";
import { Histogram } from "../../metrics/histogram.ts";
import { KeyOrder } from "../key-order.ts";
import { RangeSet } from "../range-set.ts";
import { PartitionProgress } from "./partition-progress.ts";
import { NO_OFFSET, recordsBetween } from "./partition-reading.ts";

/**
 * Lag is a sum over all partitions. The more there are, the less often a commit recomputes it to look for a
 * peak.
 */
const LAG_CHECK_GAP_US_PER_PARTITION = 500;
const FEW_CONSUMERS = 4;

/** What one group has processed and committed. */
export class GroupProgress {
  readonly partitions = new PartitionMap<PartitionProgress>();
  readonly committed = new Map<TopicPartition, number>();
  /** The consumers whose processes are alive. */
  readonly readers = new Map<string, { view: ConsumerView; work: WorkView }>();
  readonly endToEnd = new Histogram();
  readonly keyOrder: KeyOrder;
  /** Each record counts once, however often it was processed. */
  processedCount = 0;
  maxLag = 0;
  private readonly startsAtEnd: boolean;
  private lastPeakCheckUs = 0;
  private lastLag = { atUs: -1, sequence: 0, records: 0 };

  constructor(
    private readonly plan: GroupPlan,
    private readonly clock: Clock,
    private readonly leaderLog: (tp: TopicPartition) => LogView | null,
    private readonly existingCount: (tp: TopicPartition) => number,
    private readonly opened: (progress: PartitionProgress) => void,
  ) {
    this.startsAtEnd = plan.config["auto.offset.reset"] === "latest";
    this.keyOrder = new KeyOrder(
      clock,
      () => this.reportedUntilUs(),
      () => this.readers.size <= FEW_CONSUMERS,
    );
  }

  of(tp: TopicPartition): PartitionProgress {
    let progress = this.partitions.get(tp);
    if (progress === undefined) {
      progress = new PartitionProgress(tp, this.plan.startUs, this.existingCount(tp));
      this.partitions.add(progress);
      this.opened(progress);
    }
    return progress;
  }

  processed(batch: RecordBatch, firstUs: number, gapUs: number): void {
    this.processedCount += this.of(batch.tp)
      .startReading()
      .processed(batch, firstUs, gapUs, this.endToEnd.isEstimating);
    this.keyOrder.processed(batch, firstUs, gapUs);
    // Nobody waited for a record from before the run, or for a mirror's copy of one.
    if (batch.firstTimestampUs < 0) return;
    const ofFirst = firstUs - batch.firstTimestampUs;
    const ofLast = firstUs + (batch.count - 1) * gapUs - batch.lastTimestampUs;
    this.endToEnd.addSpread(Math.min(ofFirst, ofLast), Math.max(ofFirst, ofLast), batch.count);
  }

  commit(offsets: readonly PartitionOffset[]): void {
    // Lag peaks just before a commit.
    const { now } = this.clock;
    if (now - this.lastPeakCheckUs >= this.partitions.size * LAG_CHECK_GAP_US_PER_PARTITION)
      this.notePeakLag();
    this.store(offsets);
  }

  replaceOffsets(offsets: readonly PartitionOffset[]): void {
    for (const progress of this.partitions.values()) progress.committed = NO_OFFSET;
    this.committed.clear();
    this.store(offsets);
  }

  lag(): number {
    const { now, sequence } = this.clock;
    // Several samplers ask at the same moment, so the last answer is cached.
    if (now === this.lastLag.atUs && sequence === this.lastLag.sequence) return this.lastLag.records;
    let records = 0;
    for (const progress of this.partitions.values()) records += this.lagOf(progress);
    this.rememberLag(records);
    return records;
  }

  /** For a caller that has summed this group's present lag along with that of others. */
  rememberLag(records: number): void {
    this.lastLag = { atUs: this.clock.now, sequence: this.clock.sequence, records };
  }

  lagOf(progress: PartitionProgress, log = this.leaderLog(progress.tp)): number {
    return progress.lag(log, this.startsAtEnd);
  }

  /** Updates `maxLag`, and returns the present lag. */
  notePeakLag(): number {
    const lag = this.lag();
    if (this.clock.now >= this.plan.startUs) this.maxLag = Math.max(this.maxLag, lag);
    this.lastPeakCheckUs = this.clock.now;
    return lag;
  }

  /** Counts, for each partition, the records that the group skipped and never processed. */
  *skipped(hiddenOffsets: (tp: TopicPartition) => RangeSet): Generator<[PartitionProgress, number]> {
    const inHand = this.held((work) => work.inHand());
    const positions = this.positions();
    for (const progress of this.partitions.values()) {
      const { tp } = progress;
      const position = positions.get(tp) ?? NO_OFFSET;
      yield [
        progress,
        progress.skipped(this.leaderLog(tp), position, inHand.get(tp) ?? [], hiddenOffsets(tp)),
      ];
    }
  }

  /** The records that it has processed, has given to its producer, and will not read again. */
  finishedRecords(): [RecordStream, RangeSet][] {
    const unsent = this.held((work) => work.unsent?.() ?? []);
    // An abort takes an exactly-once group back to its committed offsets.
    const positions = this.plan.output?.exactlyOnce ? null : this.positions();
    return [...this.partitions.values()].flatMap((progress) => {
      const { tp, committed, origin } = progress;
      const from = positions?.get(tp) ?? NO_OFFSET;
      const ahead = recordsBetween(
        this.leaderLog(tp),
        from !== NO_OFFSET ? from : committed !== NO_OFFSET ? committed : origin,
        Infinity,
      );
      const unfinished = new Map<RecordStream | null, RangeSet>();
      for (const { stream, first, count } of [...ahead, ...(unsent.get(tp) ?? [])])
        entryOf(unfinished, stream, () => new RangeSet()).add(first, first + count);
      return progress
        .processedStreams()
        .map(([stream, numbers]): [RecordStream, RangeSet] => [
          stream,
          numbers.minus(unfinished.get(stream) ?? new RangeSet()),
        ]);
    });
  }

  private reportedUntilUs(): number {
    let untilUs = this.clock.now;
    for (const { work } of this.readers.values())
      untilUs = Math.min(untilUs, work.unstatedFromUs?.() ?? untilUs);
    return untilUs;
  }

  private held(batchesOf: (work: WorkView) => readonly RecordBatch[]): Map<TopicPartition, RecordBatch[]> {
    return groupedBy(
      [...this.readers.values()].flatMap(({ work }) => batchesOf(work)),
      ({ tp }) => tp,
    );
  }

  /** Where two consumers think that they own a partition, the one that is further on counts. */
  private positions(): Map<TopicPartition, number> {
    const positions = new Map<TopicPartition, number>();
    for (const { view } of this.readers.values()) {
      for (const [tp, { position }] of view.positions)
        positions.set(tp, Math.max(position, positions.get(tp) ?? NO_OFFSET));
    }
    return positions;
  }

  private store(offsets: readonly PartitionOffset[]): void {
    this.lastLag.atUs = -1;
    for (const { tp, offset, leaderEpoch } of offsets) {
      const progress = this.of(tp);
      progress.committed = offset;
      progress.committedEpoch = leaderEpoch;
      this.committed.set(tp, offset);
    }
  }
}
