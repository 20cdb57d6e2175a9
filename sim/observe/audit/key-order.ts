// Finds the records that a group processed after a later one with the same key, from the same producer.

import type { Clock } from "../../kernel/clock.ts";
import { entryOf } from "../../kernel/collections.ts";
import { type RecordBatch, type RecordStream, senderOf } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { type Disorder, LatestByKey } from "./latest-by-key.ts";
import { RangeSet } from "./range-set.ts";

/** So many reports are collected before they are put in the order of their times. */
const REPORTS_AT_ONCE = 512;

/** What one producer process, and those that replaced it, sent to one topic. */
interface Sender {
  readonly latest: LatestByKey;
  /** The stream that was processed last in each partition. */
  readonly current: Map<TopicPartition, StreamState>;
  /** That of the records that were processed last. It is undefined before the first. */
  hashedOver?: number | null;
  /** A record that was sent by this time may share its key with one that was processed from another stream. */
  mixedUntilUs: number;
  /** What was processed by this time has to be compared key by key. */
  suspectUntilUs: number;
}

interface StreamState {
  readonly stream: RecordStream;
  readonly sender: Sender;
  readonly reported: RangeSet;
  lastUs: number;
  isCurrent: boolean;
}

/** Records that a consumer has reported as processed. The first `done` of them have been dealt with. */
interface Report {
  readonly state: StreamState;
  readonly serial: number;
  readonly first: number;
  readonly count: number;
  readonly firstUs: number;
  readonly gapUs: number;
  done: number;
}

const nextUsOf = ({ firstUs, done, gapUs }: Report) => firstUs + done * gapUs;
const inTimeOrder = (one: Report, other: Report) =>
  nextUsOf(one) - nextUsOf(other) || one.serial - other.serial;

/** How many of the remaining records were processed before `limitUs`, given that the next one counts. */
function countBefore(report: Report, limitUs: number): number {
  const left = report.count - report.done;
  if (report.gapUs === 0) return left;
  return Math.min(left, Math.max(1, Math.ceil((limitUs - nextUsOf(report)) / report.gapUs)));
}

/**
 * Follows one group. While each key keeps to one partition, and each partition is processed from front to back,
 * nothing can be out of order, and no key is looked at.
 */
export class KeyOrder {
  private readonly senders = new Map<string, Sender>();
  private readonly streams = new Map<RecordStream, StreamState>();
  private reports: Report[] = [];
  private settleAt = REPORTS_AT_ONCE;
  private serial = 0;

  constructor(
    private readonly clock: Clock,
    /** Consumers report records some time after they processed them. All before this time have been reported. */
    private readonly reportedUntilUs: () => number,
    /** Whether the consumers are so few that it costs less to ask them at each report than to collect the reports. */
    private readonly areFew: () => boolean,
  ) {}

  processed(batch: RecordBatch, firstUs: number, gapUs: number): void {
    const { stream, first, count } = batch;
    if (!stream?.hasKeys) return;
    const state = this.streams.get(stream) ?? this.open(stream);
    if (!this.isPlainlyInOrder(state, batch, firstUs)) state.sender.suspectUntilUs = this.clock.now;
    state.lastUs = Math.max(state.lastUs, firstUs + (count - 1) * gapUs);
    if (gapUs === 0 && firstUs > state.sender.suspectUntilUs && this.settlesAllBefore(firstUs)) {
      state.sender.latest.addInOrder(stream, first, first + count);
      return;
    }
    this.reports.push({ state, serial: this.serial++, first, count, firstUs, gapUs, done: 0 });
    if (this.reports.length >= this.settleAt) this.settle(this.reportedUntilUs());
  }

  /** The consumers must have reported all that they have processed. */
  finish(): Disorder[] {
    this.settle(Infinity);
    return [...this.senders.values()].flatMap(({ latest }) => latest.disorders);
  }

  /** Returns true if nothing that was processed before this time is left to deal with, or is yet to be reported. */
  private settlesAllBefore(timeUs: number): boolean {
    if (!this.areFew() || this.reportedUntilUs() < timeUs) return false;
    if (this.reports.length > 0 && nextUsOf(this.reports[0]) < timeUs) this.settle(timeUs);
    return this.reports.length === 0;
  }

  private isPlainlyInOrder(state: StreamState, batch: RecordBatch, firstUs: number): boolean {
    const { stream, sender, reported } = state;
    const { first, count } = batch;
    const beyondEnd = Math.max(0, first + count - Math.max(first, reported.end));
    const fillsGap = reported.add(first, first + count) > beyondEnd;
    const hashedOver = stream.hashedOver(first);
    if (hashedOver !== sender.hashedOver && sender.hashedOver !== undefined)
      sender.mixedUntilUs = this.clock.now;
    sender.hashedOver = hashedOver;
    if (!state.isCurrent) this.makeCurrent(state);
    return (
      !fillsGap &&
      hashedOver !== null &&
      firstUs >= state.lastUs &&
      batch.firstTimestampUs > sender.mixedUntilUs
    );
  }

  /** A producer that has been restarted has a second stream in each partition. */
  private makeCurrent(state: StreamState): void {
    const { sender, stream } = state;
    const previous = sender.current.get(stream.tp);
    if (previous) {
      previous.isCurrent = false;
      sender.mixedUntilUs = this.clock.now;
    }
    state.isCurrent = true;
    sender.current.set(stream.tp, state);
  }

  /** Deals with the records that were processed before `untilUs`. */
  private settle(untilUs: number): void {
    const suspects: Report[] = [];
    const plain: Report[] = [];
    for (const report of this.reports) {
      const nextUs = nextUsOf(report);
      if (nextUs < untilUs) (nextUs <= report.state.sender.suspectUntilUs ? suspects : plain).push(report);
    }
    compareInTurn(suspects.sort(inTimeOrder), untilUs);
    for (const report of plain) {
      const { state, first, done } = report;
      report.done += countBefore(report, untilUs);
      state.sender.latest.addInOrder(state.stream, first + done, first + report.done);
    }
    this.reports = this.reports.filter(({ done, count }) => done < count);
    this.settleAt = Math.max(REPORTS_AT_ONCE, 2 * this.reports.length);
  }

  private open(stream: RecordStream): StreamState {
    const sender = entryOf(
      this.senders,
      `${stream.tp.topic} ${senderOf(stream)}`,
      (): Sender => ({
        latest: new LatestByKey(),
        current: new Map(),
        mixedUntilUs: -Infinity,
        suspectUntilUs: -Infinity,
      }),
    );
    const state = { stream, sender, reported: new RangeSet(), lastUs: -Infinity, isCurrent: false };
    this.streams.set(stream, state);
    return state;
  }
}

/** Consumers work side by side, so each report is followed only up to the next record of any other. */
function compareInTurn(sorted: readonly Report[], untilUs: number): void {
  const waiting = sorted.toReversed();
  for (let report = waiting.pop(); report && nextUsOf(report) < untilUs; report = waiting.pop()) {
    const { state, first, done, gapUs } = report;
    const atUs = nextUsOf(report);
    const next = waiting.at(-1);
    report.done += countBefore(report, Math.min(untilUs, next ? nextUsOf(next) : untilUs));
    state.sender.latest.compare(state.stream, first + done, first + report.done, atUs, gapUs);
    if (report.done === report.count) continue;
    let place = waiting.length;
    for (; place > 0 && inTimeOrder(waiting[place - 1], report) < 0; place--)
      waiting[place] = waiting[place - 1];
    waiting[place] = report;
  }
}
