import type { Timer } from "../../kernel/clock.ts";
import { spawn, type Task, wait } from "../../kernel/task.ts";
import { NEVER, SECOND } from "../../kernel/time.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Program } from "../../world/supervisor.ts";
import { Consumer, type ConsumerListener } from "./consumer.ts";
import type { ConsumerSetup, Member, Membership } from "./membership.ts";
import { type OutputSetup, PipelineOutput, TransactionalOutput } from "./pipeline-output.ts";
import { type Poison, screen } from "./poison.ts";
import { CHUNK_US, RecordProcessor } from "./record-processor.ts";
import type { SeekTarget } from "./topic-partition-state.ts";

/** The application's poll timeout. After an empty poll, it retries a commit that has failed. */
const POLL_TIMEOUT_US = SECOND;

export type CommitStyle = "auto" | "before-processing" | "after-processing" | "in-transaction" | "never";

/** A seek for the whole group, which each partition's owner carries out once. */
export interface SeekOrder {
  to: SeekTarget;
  /** Null until the first consumer to see it has listed the partitions. */
  remaining: Set<TopicPartition> | null;
}

/** The chunk of a pipeline whose processing takes no time. */
const PIPELINE_CHUNK_RECORDS = 100;

/** What the timeline tells a running application. It outlives the application's processes. */
export interface ApplicationInputs {
  processingTimeUs(): number;
  seek(): SeekOrder | null;
  /** After this many records it calls `finished`, and waits to be shut down. */
  readonly maxMessages: number;
  finished(): void;
  readonly poison: Poison | null;
}

/** The usual loop: poll, process record by record, and commit in the group's style. It logs a failed commit and goes on. */
export class ConsumerApplication implements Program, ConsumerListener {
  readonly consumer: Consumer;
  private readonly processor: RecordProcessor;
  /** Null unless the application writes to a topic. */
  private readonly output: PipelineOutput | null;
  /** The same output, if it is exactly-once. */
  private readonly transaction: TransactionalOutput | null;
  private readonly recommit: Timer;
  private state: "polling" | "working" | "closed" = "polling";
  private isStopping = false;
  /** The application has received records since its last successful commit. */
  private hasUncommitted = false;
  private receivedRecords = 0;
  /** Why the process will exit once it has worked through what it can of its last poll. */
  private crashReason: string | null = null;
  // These are made once, because a method that contains an arrow function allocates on every call.
  private readonly startWork = () => this.processor.start();
  private readonly pollAgain = () => this.poll();
  private readonly finishPoll = () => {
    if (this.style === "after-processing") this.commit(this.pollAgain);
    else this.poll();
  };

  constructor(
    private readonly context: ClientContext,
    private readonly setup: ConsumerSetup,
    private readonly style: CommitStyle,
    membershipOf: (member: Member) => Membership,
    private readonly inputs: ApplicationInputs,
    output: OutputSetup | null,
  ) {
    this.consumer = new Consumer(context, setup, membershipOf, this);
    this.transaction = output?.transaction
      ? new TransactionalOutput(output, this.consumer, output.transaction.everyUs, () =>
          this.consumer.wakeUp(this.pollAgain),
        )
      : null;
    this.output = this.transaction ?? (output && new PipelineOutput(output));
    this.processor = new RecordProcessor(context, setup.group, inputs, () => this.processed(), this.output);
    this.recommit = context.process.timer(() =>
      this.consumer.wakeUp(() => {
        this.state = "working";
        this.commit(this.pollAgain);
      }),
    );
    this.consumer.exposeToObserver(this.processor);
    this.poll();
  }

  /** As the plan or the timeline has set it. */
  get processingTimeUs(): number {
    return this.inputs.processingTimeUs();
  }

  /** The application finishes the records of its last poll before it stops. */
  shutDown(): void {
    this.isStopping = true;
    this.output?.limitShutdown();
    if (this.state !== "polling") return;
    if (this.transaction?.isOpen) this.consumer.wakeUp(this.pollAgain);
    else this.close("stopped");
  }

  /** The timeline has changed the processing time, or has asked for a seek. */
  reconsider(): void {
    if (this.state === "polling")
      this.context.process.after(0, () => this.state === "polling" && this.poll());
  }

  received(batches: readonly RecordBatch[]): void {
    this.state = "working";
    this.hasUncommitted = true;
    if (this.inputs.maxMessages !== Infinity) for (const { count } of batches) this.receivedRecords += count;
    this.context.probe.groups.received(this.context.process.name, batches);
    this.transaction?.received(batches);
    if (this.inputs.poison) this.takeUpTo(this.inputs.poison, batches);
    else this.processor.take(batches);
    if (this.style === "before-processing") this.commit(this.startWork);
    else this.processor.start();
  }

  assigned(): void {
    this.applyPendingSeek();
  }

  *revoked(): Task {
    const { transaction } = this;
    if (transaction?.isOpen) yield* wait((done) => transaction.end(done));
    else if (this.hasUncommitted && this.commitsByHand) yield* wait((done) => this.commit(done));
  }

  failed(exception: string): void {
    this.close(exception);
  }

  private applyPendingSeek(): void {
    const order = this.inputs.seek();
    if (order !== null && this.consumer.assigned.length > 0) this.seek(order);
  }

  private seek(order: SeekOrder): void {
    const { consumer, setup } = this;
    order.remaining ??= new Set(setup.topics.flatMap((topic) => consumer.client.partitionsOf(topic)));
    for (const tp of consumer.assigned) {
      if (order.remaining.has(tp) && consumer.seek(tp, order.to)) order.remaining.delete(tp);
    }
  }

  private commit(next: () => void): void {
    this.consumer.commitSync((error) => {
      this.hasUncommitted = error !== "NONE" || this.consumer.wasCommitPartial;
      this.recommit.after(this.hasUncommitted ? POLL_TIMEOUT_US : NEVER);
      next();
    });
  }

  private takeUpTo(poison: Poison, polled: readonly RecordBatch[]): void {
    const { batches, skipped, unreached } = screen(polled, poison);
    for (const batch of skipped) this.context.probe.groups.passedOver(this.setup.group, batch);
    this.processor.take(batches, unreached);
    if (unreached.length === 0) return;
    const [{ tp, baseOffset }] = unreached;
    this.crashReason = `its code threw on the poison record at offset ${baseOffset} of ${tp.name}`;
  }

  private processed(): void {
    if (this.crashReason !== null) this.crash(this.crashReason);
    else if (this.output === null) this.finishPoll();
    else if (this.style === "after-processing") this.output.flush(this.finishPoll);
    else this.output.whenSent(this.finishPoll);
  }

  private get commitsByHand(): boolean {
    return this.style === "before-processing" || this.style === "after-processing";
  }

  private poll(): void {
    const { transaction } = this;
    if (transaction?.isOpen && (transaction.isDue || this.isStopping)) {
      this.state = "working";
      transaction.end(this.pollAgain);
      return;
    }
    if (this.isStopping) {
      this.close("stopped");
      return;
    }
    this.state = "polling";
    this.applyPendingSeek();
    const wanted = this.inputs.maxMessages - this.receivedRecords;
    if (wanted > 0) this.consumer.poll(Math.min(wanted, this.recordsPerPoll()));
    else this.inputs.finished();
  }

  private recordsPerPoll(): number {
    const { style, setup } = this;
    const usPerRecord = this.context.process.clock.isSkippingAhead ? 0 : this.processingTimeUs;
    const { commitsByHand } = this;
    // A pipeline's send() can block, so its polls take time even if its processing does not.
    if (usPerRecord === 0 && !commitsByHand && this.output === null) return Number.POSITIVE_INFINITY;
    // librdkafka and kafkajs hand over one record at a time. A chunk of them gives the same result with fewer events.
    if (this.context.rules.storesOffsets !== "after-poll") {
      const chunk = usPerRecord === 0 ? PIPELINE_CHUNK_RECORDS : Math.floor(CHUNK_US / usPerRecord);
      return commitsByHand ? 1 : Math.max(1, chunk);
    }
    // The ZooKeeper consumer is an iterator, whose position moves with each record.
    return this.context.rules.zooKeeperConsumer && style === "auto" ? 1 : setup.config["max.poll.records"];
  }

  /** The consumer is not closed, so nothing is committed, and the group learns of it only from the session. */
  private crash(reason: string): void {
    const { process } = this.context;
    process.after(0, () => process.exit(reason));
  }

  private close(reason: string): void {
    this.state = "closed";
    spawn(this.closeAndExit(reason));
  }

  private *closeAndExit(reason: string): Task {
    const { output } = this;
    yield* this.consumer.close();
    if (output !== null && this.transaction === null) yield* wait((done) => output.flush(done));
    this.context.process.exit(reason);
  }
}
