import type { Timer } from "../../kernel/clock.ts";
import { Queue } from "../../kernel/queue.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Process } from "../../world/process.ts";
import { coordinatorErrorOf, type LocalLogs } from "../coordinator-partitions.ts";

type Done = (error: ErrorCode) => void;

interface Write {
  endOffset: number;
  /** Called if the write is replicated after its answer has timed out. */
  replicatedLate?: () => void;
}

/**
 * The coordinator of Kafka 4 changes its state first and writes it afterwards. So that no member learns what a
 * failover could undo, each answer waits until all earlier writes to the partition are replicated.
 */
export class DeferredAnswers {
  /** The writes beyond the high watermark. They stay here after their answers have timed out. */
  private readonly writes = new Queue<Write>();
  private readonly answers = new Queue<{ endOffset: number; deadlineUs: number; done: Done }>();
  private lastEndOffset = 0;
  private readonly timeout: Timer;

  constructor(
    private readonly process: Process,
    private readonly logs: LocalLogs,
    private readonly tp: TopicPartition,
    private readonly timeoutUs: number,
  ) {
    this.timeout = process.timer(() => this.expire());
  }

  /** The leader takes the batch however small the ISR is. */
  write(batch: RecordBatch, done: Done, replicatedLate?: () => void): void {
    this.logs.append([batch], 1, this.timeoutUs, ([error]) => {
      if (error !== "NONE") {
        done(coordinatorErrorOf(error));
        return;
      }
      const endOffset = this.logs.logOf(this.tp)?.endOffset ?? 0;
      this.lastEndOffset = endOffset;
      const write: Write = { endOffset };
      this.writes.push(write);
      this.afterWrites((outcome) => {
        if (outcome !== "NONE") write.replicatedLate = replicatedLate;
        done(outcome);
      });
      if (this.writes.length === 1) this.watch(endOffset);
    });
  }

  afterWrites(done: Done): void {
    if (this.writes.length === 0) {
      done("NONE");
      return;
    }
    const deadlineUs = this.process.now + this.timeoutUs;
    this.answers.push({ endOffset: this.lastEndOffset, deadlineUs, done });
    this.timeout.noLaterThan(deadlineUs);
  }

  private watch(endOffset: number): void {
    this.logs.whenCommitted(this.tp, endOffset, (highWatermark) =>
      highWatermark === null ? this.fail() : this.advance(highWatermark),
    );
  }

  private advance(highWatermark: number): void {
    const { writes, answers } = this;
    const isReplicated = (item?: { endOffset: number }) => item && item.endOffset <= highWatermark;
    while (isReplicated(writes.peek())) writes.shift()?.replicatedLate?.();
    const next = writes.peek();
    while (isReplicated(answers.peek())) answers.shift()?.done("NONE");
    if (next) this.watch(next.endOffset);
  }

  private fail(): void {
    this.writes.drain();
    for (const { done } of this.answers.drain()) done("NOT_COORDINATOR");
  }

  private expire(): void {
    const { answers } = this;
    for (let first = answers.peek(); first !== undefined; first = answers.peek()) {
      if (first.deadlineUs > this.process.now) {
        this.timeout.at(first.deadlineUs);
        return;
      }
      answers.shift();
      first.done("COORDINATOR_NOT_AVAILABLE");
    }
  }
}
