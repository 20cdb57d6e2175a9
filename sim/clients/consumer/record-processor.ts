import type { Timer } from "../../kernel/clock.ts";
import { MS } from "../../kernel/time.ts";
import type { WorkView } from "../../protocol/facts/groups.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { PipelineOutput } from "./pipeline-output.ts";

/** Progress is reported, and a new processing time takes effect, at least this often. */
export const CHUNK_US = 50 * MS;
const NO_BATCHES: readonly RecordBatch[] = [];

/**
 * Processes records one after another. It takes one event for each chunk of records, and computes when each
 * record was done.
 */
export class RecordProcessor implements WorkView {
  private batches: readonly RecordBatch[] = [];
  /** Records that were polled with these, and that the application will crash before it has processed. */
  private unreached = NO_BATCHES;
  private index = 0;
  /** How many records of the present batch are reported as done, and how many will be when this chunk ends. */
  private done = 0;
  private chunkEnd = 0;
  private chunkStart = 0;
  /** The time at which the first unreported record was begun. */
  private begunUs = 0;
  private usPerRecord = 0;
  /** Any pause that ended by this time has already been added to `begunUs`. */
  private watchedFromUs = 0;
  private readonly chunkTimer: Timer;

  constructor(
    private readonly context: ClientContext,
    private readonly group: string,
    private readonly inputs: { processingTimeUs(): number },
    private readonly finished: () => void,
    /** Takes each chunk once it is processed. */
    private readonly output: Pick<PipelineOutput, "write" | "unsent"> | null,
  ) {
    this.chunkTimer = context.process.timer(() => this.chunkEnded());
    context.process.onExit(() => this.stateProgress());
  }

  take(batches: readonly RecordBatch[], unreached = NO_BATCHES): void {
    this.unreached = unreached;
    this.batches = batches;
    this.index = 0;
  }

  start(): void {
    const { batches, context } = this;
    const { now } = context.process;
    this.usPerRecord = context.process.clock.isSkippingAhead ? 0 : this.inputs.processingTimeUs();
    this.begunUs = now;
    this.watchedFromUs = now;
    if (this.usPerRecord === 0) {
      for (; this.index < batches.length; this.index++) {
        context.probe.groups.processed(this.group, this.rest(), now, 0);
        this.output?.write(this.rest());
        this.done = 0;
      }
      this.chunkEnd = 0;
    }
    if (this.index === batches.length) {
      this.finished();
      return;
    }
    const count = Math.max(1, Math.floor(CHUNK_US / this.usPerRecord));
    this.chunkStart = this.done;
    this.chunkEnd = Math.min(batches[this.index].count, this.done + count);
    this.scheduleChunkEnd();
  }

  stateProgress(): void {
    const { process } = this.context;
    this.addPause();
    this.reportUntil(process.running ? process.now : process.pausedAtUs);
  }

  unstatedFromUs(): number {
    return this.done < this.chunkEnd ? this.begunUs : Infinity;
  }

  inHand(): readonly RecordBatch[] {
    const isIdle = this.index >= this.batches.length;
    return isIdle ? this.unreached : [this.rest(), ...this.batches.slice(this.index + 1), ...this.unreached];
  }

  unsent(): readonly RecordBatch[] {
    return [...this.batches.slice(this.index), ...(this.output?.unsent() ?? [])];
  }

  private chunkEnded(): void {
    if (this.addPause()) {
      this.scheduleChunkEnd();
      return;
    }
    this.reportUntil(Number.POSITIVE_INFINITY);
    const batch = this.batches[this.index];
    this.output?.write(batch.slice(batch.baseOffset + this.chunkStart, batch.baseOffset + this.chunkEnd));
    if (this.done === batch.count) {
      this.index++;
      this.done = 0;
      this.chunkEnd = 0;
    }
    this.start();
  }

  /** Delays the present record by as long as the process was paused. Returns false if it was not paused. */
  private addPause(): boolean {
    const { pausedAtUs, resumedAtUs } = this.context.process;
    if (resumedAtUs <= this.watchedFromUs || resumedAtUs < pausedAtUs) return false;
    this.reportUntil(pausedAtUs);
    this.begunUs += resumedAtUs - pausedAtUs;
    this.watchedFromUs = resumedAtUs;
    return true;
  }

  private scheduleChunkEnd(): void {
    this.chunkTimer.at(this.begunUs + (this.chunkEnd - this.done) * this.usPerRecord);
  }

  private reportUntil(timeUs: number): void {
    const { usPerRecord, begunUs } = this;
    const count = Math.min(this.chunkEnd - this.done, Math.floor((timeUs - begunUs) / usPerRecord));
    // The test is negated so that it also catches NaN, which comes from 0 / 0 when processing takes no time.
    if (!(count > 0)) return;
    const batch = this.batches[this.index];
    const from = batch.baseOffset + this.done;
    this.context.probe.groups.processed(
      this.group,
      batch.slice(from, from + count),
      begunUs + usPerRecord,
      usPerRecord,
    );
    this.done += count;
    this.begunUs += count * usPerRecord;
  }

  private rest(): RecordBatch {
    const batch = this.batches[this.index];
    return this.done === 0 ? batch : batch.slice(batch.baseOffset + this.done, batch.endOffset);
  }
}
