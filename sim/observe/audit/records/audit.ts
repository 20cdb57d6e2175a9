import type { Clock } from "../../../kernel/clock.ts";
import { entryOf, sumOf } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import type { BatchEncoding } from "../../../protocol/compression.ts";
import type { ErrorCode, SendError } from "../../../protocol/errors.ts";
import { isExisting } from "../../../protocol/existing-records.ts";
import { isHidden, type KeysMoved, type LogView, type RecordProbe } from "../../../protocol/facts/data.ts";
import type { RecordBatch, RecordStream } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { BatchReport, ProducerReport, RecordCounts } from "../../../report/report.ts";
import { batchReportOf } from "../../metrics/batch-sizes.ts";
import { RangeSet } from "../range-set.ts";
import { type FinalLogs, fatesOf, type StreamFate } from "./fates.ts";
import { addReroutes } from "./reroutes.ts";
import { ProducerCounters, type Stall, StreamAudit } from "./stream-audit.ts";

export interface Failure {
  producer: string;
  error: SendError;
  count: number;
  firstUs: number;
  lastUs: number;
}

/** With acks=0, the records of one stream that one broker would not append, for one reason. */
export interface Refusal {
  node: string;
  error: ErrorCode;
  records: RangeSet;
  firstUs: number;
}

/** A log that a broker deleted as a whole. */
export interface Deletion {
  node: string;
  atUs: number;
  batches: readonly RecordBatch[];
}

type ProducerResult = Omit<ProducerReport, "transactions" | "throttledMs" | "instances" | "batches">;

export interface RecordResults {
  totals: RecordCounts;
  producers: Map<string, ProducerResult>;
  batches: Map<string, BatchReport>;
  /** The streams in which some record was lost, duplicated, reordered, at risk, or written although it failed. */
  streams: StreamFate[];
  failures: Failure[];
  stalls: Stall[];
  /** How many records were there at time 0. */
  existing: number;
  /** How many records the producers sent to each partition. */
  sent: ReadonlyMap<TopicPartition, number>;
  refusals: ReadonlyMap<RecordStream, Refusal[]>;
  /** The records that were acknowledged only because later ones were. */
  presumed: ReadonlyMap<RecordStream, RangeSet>;
  deletions: ReadonlyMap<TopicPartition, Deletion[]>;
}

/** Follows every record from `send()` to the final logs. It works on ranges of records, as the facts arrive. */
export class RecordAudit implements RecordProbe {
  readonly producerCounters = new Map<string, ProducerCounters>();
  readonly streamAudits = new Map<RecordStream, StreamAudit>();
  /** How many records each partition held at time 0, if any. */
  readonly existingCounts = new Map<TopicPartition, number>();
  private readonly failures = new Map<string, Failure>();
  private readonly refusals = new Map<RecordStream, Refusal[]>();
  private readonly presumed = new Map<RecordStream, RangeSet>();
  private readonly deletions = new Map<TopicPartition, Deletion[]>();
  private readonly removedHidden = new Map<TopicPartition, RangeSet>();
  private readonly aborted = new Map<RecordStream, RangeSet>();
  private fates: StreamFate[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly listener: Pick<RecordProbe, "acknowledged" | "keysMoved"> & {
      failed(producer: string, error: SendError, count: number, batch: RecordBatch | null): void;
    },
  ) {}

  opened(stream: RecordStream, encoding: BatchEncoding): void {
    this.streamAudits.set(stream, new StreamAudit(stream, this.countersOf(stream.producer), encoding));
  }

  /** Records of time 0 were acknowledged before the run. They count in no figure of it but `lost`. */
  existed({ stream, count }: RecordBatch): void {
    const streamAudit = new StreamAudit(stream as RecordStream, new ProducerCounters());
    streamAudit.acked.add(0, count);
    this.streamAudits.set(streamAudit.stream, streamAudit);
    this.existingCounts.set(streamAudit.stream.tp, count);
  }

  acknowledged(batch: RecordBatch, baseOffset: number): void {
    this.auditOf(batch).acknowledge(batch, baseOffset < 0, this.clock.now);
    this.listener.acknowledged(batch, baseOffset);
  }

  presumedWritten({ stream, first, count }: RecordBatch): void {
    entryOf(this.presumed, stream as RecordStream, () => new RangeSet()).add(first, first + count);
  }

  failed(batch: RecordBatch, error: SendError): void {
    const streamAudit = this.auditOf(batch);
    streamAudit.fail(batch, this.clock.now);
    this.countFailure(streamAudit.stream.producer, error, batch.count, batch);
  }

  retried(batch: RecordBatch, error: SendError): void {
    countError(this.auditOf(batch).counters, error, batch.count);
  }

  rerouted(batch: RecordBatch, stream: RecordStream, first: number): void {
    this.auditOf(batch).reroute(batch, this.streamAudits.get(stream) as StreamAudit, first, this.clock.now);
  }

  refused(batch: RecordBatch, node: string, error: ErrorCode): void {
    const streamAudit = this.auditOf(batch);
    streamAudit.refuse(batch);
    const all = entryOf(this.refusals, streamAudit.stream, () => []);
    const refusal =
      all.find((each) => each.node === node && each.error === error) ??
      all[all.push({ node, error, records: new RangeSet(), firstUs: this.clock.now }) - 1];
    refusal.records.add(batch.first, batch.first + batch.count);
  }

  deleted(node: string, tp: TopicPartition, batches: readonly RecordBatch[]): void {
    entryOf(this.deletions, tp, () => []).push({ node, atUs: this.clock.now, batches });
  }

  rejected(producer: string, count: number, error: SendError): void {
    this.countersOf(producer).rejected += count;
    this.countFailure(producer, error, count);
  }

  notOffered(producer: string, count: number): void {
    this.countersOf(producer).notOffered += count;
  }

  throttled(producer: string, throttleTimeUs: number): void {
    const counters = this.countersOf(producer);
    counters.throttledUntilUs = Math.max(counters.throttledUntilUs, this.clock.now + throttleTimeUs);
  }

  removed(batches: readonly RecordBatch[], kept: readonly RecordBatch[], log: LogView): void {
    const keptOffsets = new RangeSet();
    for (const batch of kept) keptOffsets.add(batch.baseOffset, batch.endOffset);
    for (const batch of log.tp.internal ? [] : batches) {
      if (batch.stream) this.auditOf(batch).copies.removed(batch, log, keptOffsets);
      if (isHidden(batch, log)) this.hiddenOffsets(log.tp).add(batch.baseOffset, batch.endOffset);
    }
  }

  keysMoved(moved: KeysMoved): void {
    this.listener.keysMoved(moved);
  }

  /** This is valid only after `finish`. */
  lostRecords(stream: RecordStream): RangeSet {
    return this.fates.find((fate) => fate.stream === stream)?.lost ?? new RangeSet();
  }

  /** This is valid only after `finish`. */
  abortedRecords(stream: RecordStream): RangeSet {
    return this.aborted.get(stream) ?? new RangeSet();
  }

  /** The offsets of the markers and aborted records that retention or compaction has removed. */
  hiddenOffsets(tp: TopicPartition): RangeSet {
    return entryOf(this.removedHidden, tp, () => new RangeSet());
  }

  finish(finalLogs: (tp: TopicPartition) => FinalLogs): RecordResults {
    const { now } = this.clock;
    const byPartition = new Map<TopicPartition, StreamAudit[]>();
    for (const streamAudit of this.streamAudits.values()) {
      streamAudit.close(now);
      const { tp } = streamAudit.stream;
      if (streamAudit.stream.count > 0) entryOf(byPartition, tp, () => []).push(streamAudit);
    }
    const fates = [...byPartition].flatMap(([tp, streamAudits]) => fatesOf(streamAudits, finalLogs(tp), now));
    const reroutes = new Map();
    for (const fate of fates) addReroutes(fate, this.streamAudits.get(fate.stream) as StreamAudit, reroutes);
    this.fates = fates.filter(
      (fate) => fate.lost.size + fate.duplicated + fate.reordered + fate.failedButWritten + fate.atRisk > 0,
    );

    const producers = new Map(
      [...this.producerCounters].map(([name, counters]) => [name, reportOf(counters)]),
    );
    const totals = countsOf(new ProducerCounters());
    for (const fate of fates) {
      if (isExisting(fate.stream)) {
        totals.lost += fate.lost.size;
        continue;
      }
      const report = producers.get(fate.stream.producer) as ProducerResult;
      const { acked, failed, rerouted } = this.streamAudits.get(fate.stream) as StreamAudit;
      report.sent += fate.stream.count - rerouted.size;
      // `pending` comes from the ranges, and `acked` and `failed` from running sums. So the counts do not add
      // up if a record was reported twice, which an invariant catches.
      report.pending += fate.stream.count - rerouted.size - acked.size - failed.minus(acked).size;
      report.lost += fate.lost.size;
      report.aborted += fate.aborted.size;
      if (fate.aborted.size > 0) this.aborted.set(fate.stream, fate.aborted);
      for (const key of ["atRisk", "duplicated", "reordered", "failedButWritten"] as const)
        report[key] += fate[key];
    }
    for (const report of producers.values()) {
      for (const key of Object.keys(totals) as (keyof RecordCounts)[]) totals[key] += report[key];
    }
    const stalls = [...this.producerCounters.values()].flatMap((counters) => counters.stalls);
    return {
      totals,
      producers,
      batches: new Map(
        [...this.producerCounters].map(([name, { batches }]) => [name, batchReportOf(batches)]),
      ),
      streams: this.fates,
      failures: [...this.failures.values()],
      stalls,
      existing: sumOf(this.existingCounts.values(), (count) => count),
      sent: new Map(
        [...byPartition].flatMap(([tp, own]) => {
          const count = sumOf(own, ({ stream, rerouted }) =>
            isExisting(stream) ? 0 : stream.count - rerouted.size,
          );
          return count > 0 ? [[tp, count] as const] : [];
        }),
      ),
      refusals: this.refusals,
      presumed: this.presumed,
      deletions: this.deletions,
    };
  }

  countersOf(producer: string): ProducerCounters {
    const counters = this.producerCounters.get(producer) ?? new ProducerCounters();
    this.producerCounters.set(producer, counters);
    return counters;
  }

  private auditOf({ stream }: RecordBatch): StreamAudit {
    return this.streamAudits.get(stream as RecordStream) as StreamAudit;
  }

  private countFailure(
    producer: string,
    error: SendError,
    count: number,
    batch: RecordBatch | null = null,
  ): void {
    this.listener.failed(producer, error, count, batch);
    const { now } = this.clock;
    const key = `${error} ${producer}`;
    const failure = this.failures.get(key) ?? { producer, error, count: 0, firstUs: now, lastUs: now };
    this.failures.set(key, { ...failure, count: failure.count + count, lastUs: now });
    countError(this.countersOf(producer), error, count);
  }
}

/** Errors are counted per record, as in the producer's own record-error and record-retry metrics. */
function countError({ errors }: ProducerCounters, error: SendError, count: number): void {
  errors.set(error, (errors.get(error) ?? 0) + count);
}

function countsOf({ acked, failed, rejected, notOffered }: ProducerCounters): RecordCounts {
  const fates = { atRisk: 0, lost: 0, duplicated: 0, reordered: 0, failedButWritten: 0, aborted: 0 };
  return { sent: rejected, acked, failed: failed + rejected, pending: 0, notOffered, ...fates };
}

function reportOf(counters: ProducerCounters): ProducerResult {
  return {
    ...countsOf(counters),
    errors: Object.fromEntries([...counters.errors].sort(([a], [b]) => (a < b ? -1 : 1))),
    latencyMs: counters.latency.percentiles(),
    longestStallMs: Math.round(counters.longestStallUs) / MS,
  };
}
