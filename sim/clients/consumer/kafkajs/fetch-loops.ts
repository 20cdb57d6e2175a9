import { entryOf } from "../../../kernel/collections.ts";
import { spawn, type Task, wait } from "../../../kernel/task.ts";
import { MS } from "../../../kernel/time.ts";
import { meansStaleMetadata } from "../../../protocol/errors.ts";
import type { FetchedPartition, FetchParams } from "../../../protocol/messages/data.ts";
import type { RecordBatch } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { Member } from "../membership.ts";
import { type FetchListener, fetchParamsOf, type RecordSource } from "../record-source.ts";
import { NO_REPLICA, type TopicPartitionState } from "../topic-partition-state.ts";
import type { KafkajsCluster } from "./cluster.ts";
import { type Failure, meansNoConnection } from "./failure.ts";
import { FetchConnection } from "./fetch-connection.ts";
import { type GroupSteps, Worker } from "./worker.ts";

export interface LoopGroup extends GroupSteps {
  readonly hasNewPartitions: boolean;
  /** Joins again while the other loops go on. */
  resync(): Task<Failure>;
}

/**
 * kafkajs runs a loop for each broker, which fetches, or sleeps for `maxWaitTimeInMs` if that broker has none of the
 * member's partitions. When one fails they all stop, and nothing goes on until the last has finished its turn.
 */
export class FetchLoops implements RecordSource {
  readonly readsCommitted: boolean;
  readonly worker: Worker;
  /** The consumer is closing, so loops that end are not started again. */
  isStopped = false;
  private readonly params: FetchParams;
  private readonly connections = new Map<number, FetchConnection>();
  private readonly uncommittedSeeks = new Set<TopicPartitionState>();
  private isRunning = false;
  private unfinished = 0;
  private firstFailure: Failure = "NONE";
  private readonly onFinished: (() => void)[] = [];
  private readonly onPositions: ((failure: Failure) => void)[] = [];

  constructor(
    private readonly member: Member,
    private readonly cluster: KafkajsCluster,
    private readonly group: LoopGroup,
    private readonly states: ReadonlyMap<TopicPartition, TopicPartitionState>,
    private readonly listener: FetchListener,
  ) {
    this.params = fetchParamsOf(member.context, member.setup.config);
    this.readsCommitted = this.params.readCommitted === true;
    this.worker = new Worker(member, group, listener);
  }

  /** Returns once every loop has ended: with the first failure, or with NONE if the brokers have changed. */
  *run(): Task<Failure> {
    const { brokers } = this.cluster;
    if (brokers.length === 0) return "RETRIES_EXCEEDED";
    this.isRunning = true;
    this.firstFailure = "NONE";
    this.unfinished = brokers.length;
    for (const broker of brokers) spawn(this.loop(broker, brokers));
    yield* this.finished();
    return this.firstFailure;
  }

  *stop(): Task {
    this.isStopped = true;
    this.end("NONE");
    this.worker.stop();
    yield* this.finished();
  }

  disconnect(): void {
    for (const { channel } of this.connections.values())
      if (channel.state !== "disconnected") channel.disconnect();
  }

  /** Every loop waits for the positions of all partitions, and fails if they can't be had. */
  positionsSettled(failure: Failure): void {
    for (const resume of this.onPositions.splice(0)) resume(failure);
  }

  route(partition: TopicPartitionState): void {
    if (partition.state !== "fetching") partition.dropBuffer();
    else if (this.onPositions.length > 0 && this.hasPositions) this.positionsSettled("NONE");
  }

  sought(partition: TopicPartitionState): void {
    this.uncommittedSeeks.add(partition);
  }

  collect(limit: number): RecordBatch[] | null {
    return this.worker.collect(limit);
  }

  private get hasPositions(): boolean {
    for (const { state } of this.states.values())
      if (state === "initializing" || state === "resetting") return false;
    return true;
  }

  private *finished(): Task {
    if (this.unfinished > 0) yield* wait((resume) => this.onFinished.push(resume));
  }

  private end(failure: Failure): void {
    if (!this.isRunning) return;
    this.isRunning = false;
    this.firstFailure = failure;
    this.positionsSettled("REBALANCE_IN_PROGRESS");
  }

  private *loop(broker: number, brokers: readonly number[]): Task {
    while (this.isRunning && this.cluster.brokers === brokers) {
      const failure = yield* this.takeTurn(broker);
      if (failure !== "NONE") this.end(failure);
    }
    this.end("NONE");
    if (--this.unfinished === 0) for (const resume of this.onFinished.splice(0)) resume();
  }

  private *takeTurn(broker: number): Task<Failure> {
    const { member, cluster, group } = this;
    let failure = yield* cluster.refreshIfExpired();
    if (failure === "NONE" && group.hasNewPartitions) return yield* group.resync();
    if (failure === "NONE" && this.isRunning && !this.hasPositions)
      failure = yield* wait<Failure>((resume) => this.onPositions.push(resume));
    if (failure === "NONE" && this.uncommittedSeeks.size > 0) failure = yield* this.commitSeeks();
    if (failure !== "NONE") return failure;
    const partitions = [...this.states.values()].filter(
      (partition) => partition.wantsFetch && this.sourceOf(partition) === broker,
    );
    if (partitions.length === 0) {
      yield* member.context.process.sleep(Math.max(MS, this.params.maxWaitUs));
      return yield* group.heartbeat();
    }
    const connection = entryOf(
      this.connections,
      broker,
      () => new FetchConnection(member, broker, this.params),
    );
    const fetched = yield* connection.fetch(partitions);
    if (typeof fetched === "string") return yield* this.recover(broker, fetched);
    // One partition's error is that of the whole response.
    const refused = fetched.find(({ error }) => error !== "NONE");
    if (refused) return yield* this.recover(broker, refused.error, refused);
    if (!this.isRunning) return "NONE";
    const filled = fetched.flatMap((answer) => this.fill(answer) ?? []);
    return yield* this.worker.handle(member.client.random.shuffled(filled));
  }

  /** With `autoCommit`, a seek is committed before the next fetch. */
  private *commitSeeks(): Task<Failure> {
    const { uncommittedSeeks } = this;
    for (const partition of uncommittedSeeks)
      if (partition.state === "fetching") partition.delivered = partition.position;
    const failure = yield* this.group.autoCommit();
    for (const partition of uncommittedSeeks)
      if (failure === "NONE" && partition.state !== "resetting") uncommittedSeeks.delete(partition);
    return failure;
  }

  private sourceOf({ tp, readReplica, readReplicaUntilUs }: TopicPartitionState): number {
    const hasReplica =
      this.cluster.brokers.includes(readReplica) && this.member.context.process.now < readReplicaUntilUs;
    return hasReplica ? readReplica : this.cluster.image.liveLeader(tp);
  }

  /** The partition that this answers, unless it has been revoked or has moved on meanwhile. */
  private partitionOf({ tp, fetchOffset }: FetchedPartition): TopicPartitionState | null {
    const partition = this.states.get(tp);
    return partition?.wantsFetch && partition.position === fetchOffset ? partition : null;
  }

  private fill(answer: FetchedPartition): TopicPartitionState | null {
    const { context, setup } = this.member;
    const partition = this.partitionOf(answer);
    if (partition && answer.preferredReadReplica !== NO_REPLICA) {
      partition.readReplica = answer.preferredReadReplica;
      partition.readReplicaUntilUs = context.process.now + setup.config["metadata.max.age.ms"] * MS;
    }
    partition?.fill(answer.batches, answer.abortedTransactions);
    return partition;
  }

  private *recover(broker: number, failure: Failure, answer?: FetchedPartition): Task<Failure> {
    const { cluster, group } = this;
    if (failure === "CONNECTION_CLOSED") {
      cluster.removeBroker(broker);
    } else if (answer?.error === "OFFSET_OUT_OF_RANGE") {
      const partition = this.partitionOf(answer);
      if (partition?.readReplica === broker) partition.readReplica = NO_REPLICA;
      else if (partition) this.listener.outOfRange(partition);
    } else if (answer && answer.error !== "KAFKA_STORAGE_ERROR" && meansStaleMetadata(answer.error)) {
      const refreshed = yield* cluster.refreshMetadata.run();
      const joined = refreshed === "NONE" ? yield* group.resync() : refreshed;
      if (joined !== "NONE") return joined;
    } else {
      const refreshed = meansNoConnection(failure) ? yield* cluster.refreshMetadata.run() : "NONE";
      return refreshed === "NONE" ? failure : refreshed;
    }
    return yield* group.heartbeat();
  }
}
