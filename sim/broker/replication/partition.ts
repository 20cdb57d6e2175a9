import { appended, NONE } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import type { Log } from "../../log/log.ts";
import { ProducerStates } from "../../log/producer-states.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { TopicTraffic } from "../../protocol/facts/data.ts";
import { NO_EPOCH } from "../../protocol/records.ts";
import type { TopicConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { InSyncReplicas, type PartitionHost } from "./in-sync-replicas.ts";

/** A follower's or a consumer's fetch session, for one partition. */
export interface PartitionReader {
  readonly isFollower: boolean;
  /** The reader's next response must look at this partition. */
  activate(): void;
  /** As `activate`, and a fetch that is waiting may now be complete. */
  checkAndComplete(): void;
  /** Brings the follower's fetch times up to date, since idle fetches do not visit the partition. */
  updateFetchTimesOfIdleFollowers(): void;
}

/** A write with acks=all, which waits until the high watermark reaches its end. */
export interface PendingWrite {
  readonly endOffset: number;
  complete(error: ErrorCode): void;
}

/** One replica on one broker, as leader or as follower. */
export class Partition {
  readonly tp: TopicPartition;
  /** The leader's view of its followers. Null on a follower. */
  isr: InSyncReplicas | null = null;
  /** The follower's fetcher. */
  fetcher: { remove(partition: Partition): void } | null = null;
  /** The fetch sessions that include this partition. */
  private readers: PartitionReader[] = NONE;
  removed = false;
  private topicTraffic: TopicTraffic | null = null;
  private producerStates: ProducerStates | null = null;
  /** The acks=all writes that wait for the high watermark. */
  private waiting: PendingWrite[] | null = null;

  constructor(
    private readonly host: PartitionHost,
    public state: PartitionState,
    /** Until the first write, this is an empty log that other replicas share. So do not keep it. */
    public log: Log,
    public config: TopicConfig,
  ) {
    this.tp = state.tp;
  }

  get isLeader(): boolean {
    return this.isr !== null;
  }

  /** A topic gets its counters on first use, so that the metrics need not read those of idle topics. */
  get traffic(): TopicTraffic {
    this.topicTraffic ??= this.host.traffic.of(this.tp.topic);
    return this.topicTraffic;
  }

  get isCompacted(): boolean {
    const policy = this.config["cleanup.policy"];
    return policy.length > 1 || policy[0] === "compact";
  }

  get writableLog(): Log {
    if (this.log.tp !== this.tp) this.log = this.host.logs.open(this.tp, this.log);
    return this.log;
  }

  get producers(): ProducerStates {
    this.producerStates ??= new ProducerStates(
      this.writableLog,
      this.host.broker.context.rules,
      this.producerExpirationUs,
      this.host.logs.earlierWrites,
    );
    return this.producerStates;
  }

  private get producerExpirationUs(): number {
    return this.host.broker.config["producer.id.expiration.ms"] * MS;
  }

  /** Takes on a new state, from the controller or as the answer to the leader's own proposal. */
  apply(state: PartitionState): void {
    const { broker } = this.host;
    const newEpoch = state.leaderEpoch !== this.state.leaderEpoch;
    this.state = state;
    broker.context.probe.state({ type: "replica", node: broker.context.process.name, tp: this.tp, state });
    if (state.leader !== broker.id) {
      this.stopLeading();
      return;
    }
    this.checkAndCompleteFetches();
    const elected = this.isr === null;
    this.isr ??= new InSyncReplicas(this, this.host);
    if (elected || newEpoch) this.isr.beginEpoch(elected);
    this.isr.commit();
  }

  configure(config: TopicConfig): void {
    this.config = config;
    if (this.producerStates) this.producerStates.expirationUs = this.producerExpirationUs;
    this.isr?.refresh();
  }

  remove(): void {
    const { broker } = this.host;
    this.removed = true;
    broker.context.probe.state({
      type: "replica",
      node: broker.context.process.name,
      tp: this.tp,
      state: null,
    });
    this.stopLeading();
  }

  addReader(reader: PartitionReader): void {
    this.readers = appended(this.readers, reader);
  }

  removeReader(reader: PartitionReader): void {
    this.readers = this.readers.toSpliced(this.readers.indexOf(reader), 1);
  }

  /** KIP-320: both sides must believe in the same leader epoch. */
  checkEpoch(leaderEpoch: number): ErrorCode {
    const own = this.state.leaderEpoch;
    if (leaderEpoch === own || leaderEpoch === NO_EPOCH) return "NONE";
    if (!this.host.broker.context.rules.fencesFetchByLeaderEpoch) return "NONE";
    return leaderEpoch < own ? "FENCED_LEADER_EPOCH" : "UNKNOWN_LEADER_EPOCH";
  }

  /** The leader's log has grown. */
  appended(): void {
    const { readers } = this;
    for (let index = 0; index < readers.length; index++)
      if (readers[index].isFollower) readers[index].checkAndComplete();
    this.isr?.advanceHighWatermark();
  }

  setHighWatermark(offset: number): void {
    const { readers } = this;
    this.log.highWatermark = offset;
    // A new high watermark does not complete a follower's fetch. The follower learns of it in its next response.
    for (let index = 0; index < readers.length; index++) {
      if (readers[index].isFollower) readers[index].activate();
      else readers[index].checkAndComplete();
    }
    if (this.waiting !== null) this.completeCommitted(this.waiting);
  }

  /** Completes `write` once the high watermark has passed it. */
  completeWhenCommitted(write: PendingWrite): void {
    this.waiting ??= [];
    this.waiting.push(write);
    if (this.isr === null) this.failWaiting();
    else if (write.endOffset <= this.log.highWatermark) this.completeCommitted(this.waiting);
  }

  private completeCommitted(waiting: PendingWrite[]): void {
    const error = this.isr?.coversMinIsr ? "NONE" : "NOT_ENOUGH_REPLICAS_AFTER_APPEND";
    // Completing a write may cause another append, so each is removed from the list first.
    for (let index = 0; index < waiting.length; ) {
      const write = waiting[index];
      if (write.endOffset > this.log.highWatermark) {
        index++;
        continue;
      }
      for (let later = index + 1; later < waiting.length; later++) waiting[later - 1] = waiting[later];
      waiting.pop();
      write.complete(error);
    }
  }

  private stopLeading(): void {
    this.checkAndCompleteFetches();
    this.isr = null;
    this.producerStates = null;
    this.failWaiting();
  }

  private failWaiting(): void {
    for (const write of this.waiting?.splice(0) ?? NONE) write.complete("NOT_LEADER_OR_FOLLOWER");
  }

  updateFetchTimesOfIdleFollowers(): void {
    for (const reader of this.readers) reader.updateFetchTimesOfIdleFollowers();
  }

  checkAndCompleteFetches(): void {
    for (const reader of this.readers) reader.checkAndComplete();
  }
}
