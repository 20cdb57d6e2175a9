import { type Task, TaskQueue, wait } from "../../../kernel/task.ts";
import { MS } from "../../../kernel/time.ts";
import type { RecordBatch } from "../../../protocol/records.ts";
import type { Member } from "../membership.ts";
import type { FetchListener } from "../record-source.ts";
import type { TopicPartitionState } from "../topic-partition-state.ts";
import type { Failure } from "./failure.ts";

export interface GroupSteps {
  readonly isHeartbeatDue: boolean;
  /** It sends one only if it is due. */
  heartbeat(): Task<Failure>;
  autoCommit(): Task<Failure>;
}

/** Hands the application the records of one partition at a time, and sends heartbeats and commits between them. */
export class Worker {
  private isStopping = false;
  private readonly queue = new TaskQueue();
  /** The records that the application may take next. `taken` is above 0 while it is at work on them. */
  private offer: { partition: TopicPartitionState; limit: number; taken: number; done(): void } | null = null;
  /** How many records the application has finished: in all, and at the last commit. */
  private handled = 0;
  private handledAtCommit = 0;
  private committedUs = 0;

  constructor(
    private readonly member: Member,
    private readonly group: GroupSteps,
    private readonly listener: FetchListener,
  ) {}

  restartCommitInterval(): void {
    this.handledAtCommit = this.handled;
    this.committedUs = this.member.context.process.now;
  }

  /** A failure ends only its own partition's batch. Each later one fails in turn, after its first record. */
  handle(partitions: readonly TopicPartitionState[]): Task<Failure> {
    return wait((resume) => this.queue.push(this.handleAll(partitions, resume)));
  }

  /** The application asks for records, so it is done with the last ones. */
  collect(limit: number): RecordBatch[] | null {
    const batches: RecordBatch[] = [];
    for (let { offer } = this; offer !== null; { offer } = this) {
      if (offer.taken === 0) {
        offer.taken = offer.partition.take(Math.min(limit, offer.limit), batches, this.listener);
        if (offer.taken > 0) return batches;
      }
      this.endOffer();
    }
    return null;
  }

  /** The application is idle, and takes no more records. */
  stop(): void {
    this.isStopping = true;
    this.endOffer();
  }

  private endOffer(): void {
    const { offer } = this;
    this.offer = null;
    this.handled += offer?.taken ?? 0;
    offer?.done();
  }

  private *handleAll(partitions: readonly TopicPartitionState[], done: (failure: Failure) => void): Task {
    let first: Failure = "NONE";
    for (const partition of partitions) {
      const failure: Failure = partition.hasBuffered ? yield* this.process(partition) : "NONE";
      const outcome: Failure =
        failure === "NONE" && !this.isStopping ? yield* this.group.heartbeat() : failure;
      partition.dropBuffer();
      if (first === "NONE") first = outcome;
    }
    done(partitions.length > 0 ? first : yield* this.group.heartbeat());
  }

  private *process(partition: TopicPartitionState): Task<Failure> {
    const { member, group } = this;
    const { config } = member.setup;
    const { handled } = this;
    while (partition.hasBuffered && !this.isStopping) {
      const limit = group.isHeartbeatDue ? 1 : Math.max(1, config.commitAfterRecords - this.uncommitted);
      yield* wait((done) => {
        this.offer = { partition, limit, taken: 0, done };
        member.wake();
      });
      let failure = yield* group.heartbeat();
      const dueUs = this.uncommitted >= config.commitAfterRecords ? 0 : this.nextCommitUs;
      if (failure === "NONE" && member.context.process.now >= dueUs) failure = yield* this.commit();
      if (failure !== "NONE") return failure;
    }
    // A batch of nothing but markers and aborted records leads to no commit.
    return this.handled > handled ? yield* this.commit() : "NONE";
  }

  private get uncommitted(): number {
    return this.handled - this.handledAtCommit;
  }

  private get nextCommitUs(): number {
    return this.committedUs + this.member.setup.config["auto.commit.interval.ms"] * MS;
  }

  private *commit(): Task<Failure> {
    const failure = yield* this.group.autoCommit();
    if (failure === "NONE") this.restartCommitInterval();
    return failure;
  }
}
