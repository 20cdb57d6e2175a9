import type { Timer } from "../../kernel/clock.ts";
import { type Task, wait } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import { samePartitions } from "../../protocol/assignors/members.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { WorkView } from "../../protocol/facts/groups.ts";
import type { MemberRequest, PartitionOffset } from "../../protocol/messages/groups.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { KafkaClient, type Leadership } from "../kafka-client.ts";
import { Committer } from "./committer.ts";
import { Fetcher } from "./fetcher.ts";
import type { ConsumerSetup, Member, Membership } from "./membership.ts";
import { OffsetFetcher } from "./offset-fetcher.ts";
import type { FetchListener, RecordSource } from "./record-source.ts";
import { storedOffsets } from "./stored-offsets.ts";
import { NO_POSITION, type SeekTarget, TopicPartitionState } from "./topic-partition-state.ts";

/** The application's side of the poll loop. Everything here runs on its thread, inside `poll()`. */
export interface ConsumerListener {
  /** `poll()` has returned at least one record. The listener polls again when it is done, which may be at once. */
  received(batches: readonly RecordBatch[]): void;
  assigned(): void;
  /** Some partitions are about to go to other members. This is the last chance to commit. */
  revoked(): Task;
  /** `poll()` has thrown. */
  failed(exception: string): void;
}

/**
 * Kafka's consumer. A poll that would come back empty is never shown to the application: it waits, as
 * the application's own loop would, and costs nothing until something happens.
 */
export class Consumer implements Member {
  readonly client: KafkaClient;
  readonly states = new Map<TopicPartition, TopicPartitionState>();
  assigned: readonly TopicPartition[] = [];
  isPolling = false;
  /** The latest commit left out a partition that was being checked for truncation. */
  wasCommitPartial = false;
  private maxRecords = 0;
  private inLoop = false;
  /** The application's thread is held up in its rebalance callback. */
  private inCallback = false;
  private exception: string | null = null;
  private onWakeUp: (() => void) | null = null;
  /** The partitions whose leader has changed. The next poll acts on them. */
  private readonly moved = new Set<TopicPartitionState>();
  private work: WorkView | null = null;
  private readonly wakeTimer: Timer;
  private readonly fetcher: RecordSource;
  private readonly offsetFetcher: OffsetFetcher;
  private readonly membership: Membership;
  readonly committer: Committer;

  constructor(
    readonly context: ClientContext,
    readonly setup: ConsumerSetup,
    membershipOf: (member: Member) => Membership,
    private readonly listener: ConsumerListener,
  ) {
    this.wakeTimer = context.process.timer(() => this.loop());
    this.client = new KafkaClient(
      context,
      setup.config,
      `consumer-${setup.group}-${setup.instanceId ?? 1}`,
      setup.bootstrap,
      setup.topics,
      {
        metadataUpdated: (moved) => this.metadataUpdated(moved),
        connectionChanged: (broker) => {
          this.fetcher.connectionChanged?.(broker);
          this.wake();
        },
      },
    );
    const fetchListener: FetchListener = {
      passedOver: (batch) => context.probe.groups.passedOver(setup.group, batch),
      fetchable: () => this.loop(),
      outOfRange: (partition) => this.offsetFetcher.resetByPolicy(partition, "OffsetOutOfRangeException"),
    };
    this.membership = membershipOf(this);
    this.fetcher =
      this.membership.recordSource?.(this.states, fetchListener) ??
      new Fetcher(context, setup.config, this.client, this.states, fetchListener);
    this.offsetFetcher = new OffsetFetcher(this, this.states, this.fetcher);
    this.committer = new Committer(this, this.membership, () => this.consumed());
  }

  /**
   * An application with no processing time may ask for more than `max.poll.records`, which merges its polls
   * into one.
   */
  poll(maxRecords: number): void {
    this.isPolling = true;
    this.maxRecords = maxRecords;
    this.loop();
  }

  /** Lets the observer read the consumer's positions, and the records that its application has yet to process. */
  exposeToObserver(work: WorkView): void {
    const { process, probe } = this.context;
    const view = {
      kind: "consumer",
      node: process.name,
      group: this.setup.group,
      topics: this.setup.topics,
      positions: this.states,
    } as const;
    this.work = work;
    probe.expose(view);
    probe.groups.attached(view, work);
  }

  committed(offsets: readonly PartitionOffset[]): void {
    for (const { tp, offset } of offsets) {
      const partition = this.states.get(tp);
      if (partition) partition.committed = offset;
    }
  }

  /** If a poll is waiting, it returns with no records and `returned` is called. Otherwise nothing happens. */
  wakeUp(returned: () => void): void {
    if (!this.isPolling) return;
    this.onWakeUp = returned;
    this.wake();
  }

  commitSync(done: (error: ErrorCode) => void): void {
    this.committer.commitSync(this.setup.config["default.api.timeout.ms"] * MS, done);
  }

  get groupMetadata(): MemberRequest | null {
    return this.membership.groupMetadata ?? null;
  }

  seek(tp: TopicPartition, to: SeekTarget): boolean {
    const partition = this.states.get(tp);
    if (!partition || partition.state === "revoked") return false;
    this.offsetFetcher.seek(partition, to);
    this.fetcher.sought?.(partition);
    return true;
  }

  /** This also ends a poll that is waiting. */
  close(): Task {
    this.isPolling = false;
    return this.membership.close();
  }

  assign(partitions: readonly TopicPartition[]): void {
    const kept = new Set(partitions);
    for (const [tp, partition] of this.states) {
      if (kept.has(tp) && partition.state !== "revoked") continue;
      this.stopReading(partition);
      this.states.delete(tp);
    }
    for (const tp of partitions) {
      if (this.states.has(tp)) continue;
      this.states.set(tp, new TopicPartitionState(this.client.leadership(tp)));
      this.offsetFetcher.markDue();
    }
    if (!samePartitions(partitions, this.assigned)) this.assigned = partitions;
    this.committer.restartInterval();
    this.listener.assigned();
  }

  suspend(partitions: readonly TopicPartition[]): void {
    for (const tp of partitions) {
      const partition = this.states.get(tp);
      if (partition) this.stopReading(partition);
    }
  }

  *autoCommit(timeoutUs: number): Task<ErrorCode> {
    if (!this.setup.config["enable.auto.commit"]) return "NONE";
    return yield* wait<ErrorCode>((done) => this.committer.commitSync(timeoutUs, done));
  }

  *notifyRevoked(): Task {
    this.inCallback = true;
    yield* this.listener.revoked();
    this.inCallback = false;
    this.wake();
  }

  wake(): void {
    if (this.isPolling && !this.wakeTimer.isSet) this.wakeTimer.after(0);
  }

  fail(exception: string): void {
    this.exception ??= exception;
    this.wake();
  }

  private loop(): void {
    if (this.inLoop) return;
    this.inLoop = true;
    const wasPolling = this.isPolling;
    while (this.isPolling && this.pollOnce()) {
      if (!this.isPolling) this.membership.pollReturned();
    }
    if (wasPolling && (!this.isPolling || this.inCallback)) this.fetcher.stopSkippingIdlePolls?.();
    this.inLoop = false;
  }

  /** Runs one iteration of the loop inside `poll()`. Returns true if the poll returned. */
  private pollOnce(): boolean {
    const { membership, committer, offsetFetcher, fetcher } = this;
    if (this.exception !== null) {
      this.isPolling = false;
      this.listener.failed(this.exception);
      return false;
    }
    membership.poll();
    if (this.inCallback) return false;
    const { onWakeUp } = this;
    if (onWakeUp !== null) {
      this.onWakeUp = null;
      this.isPolling = false;
      onWakeUp();
      return true;
    }
    if (this.moved.size > 0) this.followLeaders();
    if (membership.holdsPoll) return false;
    if (committer.dueUs <= this.context.process.now && membership.canAutoCommit) committer.commitAuto();
    if (offsetFetcher.due) offsetFetcher.resolve(membership);
    const batches = fetcher.collect(this.maxRecords);
    fetcher.sendFetches?.();
    return this.deliver(batches);
  }

  private deliver(batches: RecordBatch[] | null): boolean {
    if (batches === null) return false;
    this.isPolling = false;
    this.listener.received(batches);
    return true;
  }

  private followLeaders(): void {
    for (const partition of this.moved) this.offsetFetcher.leaderMoved(partition);
    this.moved.clear();
  }

  private consumed(): PartitionOffset[] {
    const { rules } = this.context;
    if (!rules.commitsUnreadPositions) {
      const { config } = this.setup;
      this.work?.stateProgress();
      // An application that commits by hand while it holds a record means to commit that record.
      const isEarly =
        !config["enable.auto.commit"] || (rules.storesOffsets === "before-record" && config.storesOnDelivery);
      const isForwardOnly = config["enable.auto.commit"] && !rules.autoCommitsBackwards;
      return storedOffsets(this.states.values(), this.work?.inHand() ?? [], isEarly, isForwardOnly);
    }
    const offsets: PartitionOffset[] = [];
    this.wasCommitPartial = false;
    for (const partition of this.states.values()) {
      if (partition.state === "validating") this.wasCommitPartial = true;
      else if (partition.position !== NO_POSITION) offsets.push(partition.consumed());
    }
    return offsets;
  }

  private stopReading(partition: TopicPartitionState): void {
    partition.state = "revoked";
    partition.pending = null;
    this.fetcher.route(partition);
  }

  private hasLeaderless(): boolean {
    for (const { leadership } of this.states.values()) if (leadership.leader === NO_LEADER) return true;
    return false;
  }

  private metadataUpdated(moved: readonly Leadership[]): void {
    for (const { tp } of moved) {
      const partition = this.states.get(tp);
      if (partition) this.moved.add(partition);
    }
    // Each leader hint comes here too, and a response may have thousands.
    if (!this.client.isUpdateRequested && this.hasLeaderless()) this.client.requestUpdate();
    this.fetcher.reviewReadReplicas?.();
    this.membership.metadataUpdated();
    this.wake();
  }
}
