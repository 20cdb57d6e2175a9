import type { PartitionState } from "../../protocol/cluster-image.ts";

import type { FetchedPartition, FetchParams, FetchPartition } from "../../protocol/messages/data.ts";
import { NO_EPOCH, type RecordBatch, sizeOf } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Disk } from "../../world/disk.ts";
import type { FollowerState } from "./in-sync-replicas.ts";
import type { Partition, PartitionReader } from "./partition.ts";
import type { ReplicaManager } from "./replica-manager.ts";
import { preferredReadReplica } from "./replica-selector.ts";

const NO_BATCHES: readonly RecordBatch[] = [];
const COMPLETES_AT_ONCE = Number.POSITIVE_INFINITY;

/** What a fetch gets in place of records: an error, a diverging epoch, or another replica to read from. */
type Refusal = Partial<Pick<FetchedPartition, "error" | "divergingEpoch" | "preferredReadReplica">>;

/** A fetch session, as its partitions see it. */
export interface OwningSession {
  readonly replicas: ReplicaManager;
  readonly params: FetchParams;
  readonly isFollower: boolean;
  readonly readsCommitted: boolean;
  /** The session's request version is recent enough for leader hints (KIP-951). */
  readonly takesHints: boolean;
  /** The same for records that are above the limit for a partition (KIP-74). */
  readonly takesLargeRecords: boolean;
  readonly reader: string;
  readonly active: SessionPartition[];
  readonly lastFetchUs: number;
  resumePolls(): void;
  queueCompletionCheck(partition: SessionPartition): void;
  readFromDisk(disk: Disk, bytes: number): void;
}

/** One partition of a fetch session: what the follower or consumer asked for, and what it was last sent. */
export class SessionPartition implements PartitionReader {
  private partition: Partition | null = null;
  private follower: FollowerState | null = null;
  private active = false;
  private forgotten = false;
  /** The partition state from which `refusal` and `follower` were worked out. */
  private checkedAgainst: PartitionState | undefined = undefined;
  private refusal: Refusal | null = null;
  // These are copied from the last request, so that the request itself can be garbage collected early.
  private fetchOffset = 0;
  private leaderEpoch = NO_EPOCH;
  private lastFetchedEpoch = NO_EPOCH;
  private sentHighWatermark = -1;
  private sentStartOffset = -1;
  private wasStuck = false;

  constructor(
    private readonly session: OwningSession,
    readonly tp: TopicPartition,
  ) {}

  get isFollower(): boolean {
    return this.session.isFollower;
  }

  update(wanted: FetchPartition): void {
    if (wanted.leaderEpoch !== this.leaderEpoch) this.sentHighWatermark = -1;
    this.fetchOffset = wanted.fetchOffset;
    this.leaderEpoch = wanted.leaderEpoch;
    this.lastFetchedEpoch = wanted.lastFetchedEpoch;
    this.activate();
  }

  activate(): void {
    if (this.active) return;
    this.updateFetchTimesOfIdleFollowers();
    this.active = true;
    this.session.active.push(this);
  }

  checkAndComplete(): void {
    this.activate();
    this.session.queueCompletionCheck(this);
  }

  forget(): void {
    this.updateFetchTimesOfIdleFollowers();
    this.forgotten = true;
    this.attach(null);
  }

  /** Fetches skip an idle partition, but each of them counts as a time at which the follower was caught up. */
  updateFetchTimesOfIdleFollowers(): void {
    const { follower } = this;
    if (this.active) return;
    this.session.resumePolls();
    if (follower === null) return;
    follower.caughtUpUs = follower.lastFetchUs = Math.max(follower.caughtUpUs, this.session.lastFetchUs);
  }

  /** A request has arrived. */
  fetched(nowUs: number): void {
    if (this.forgotten) return;
    this.check();
    if (this.follower !== null) this.partition?.isr?.fetched(this.follower, this.fetchOffset, nowUs);
  }

  /** Returns the bytes that this partition adds towards the fetch's `minBytes`. */
  bytesReady(minBytes: number): number {
    if (this.forgotten) return 0;
    const partition = this.readable();
    if (partition === null) return COMPLETES_AT_ONCE;
    const { fetchOffset } = this;
    const end = this.endOf(partition);
    if (fetchOffset >= end || this.isThrottled(partition) || this.isStuck(partition)) return 0;
    if (minBytes <= 1) return 1;
    return sizeOf(partition.log.read(fetchOffset, end, this.session.params.partitionMaxBytes, true));
  }

  /** Returns what `readInto` would, without sending or counting anything. */
  bytesToRead(roomBytes: number, atLeastOne: boolean): number {
    const partition = this.forgotten ? null : this.readable();
    if (partition === null || this.fetchOffset >= this.endOf(partition)) return 0;
    const maxBytes = Math.min(roomBytes, this.session.params.partitionMaxBytes);
    return sizeOf(partition.log.read(this.fetchOffset, this.endOf(partition), maxBytes, atLeastOne));
  }

  /** Adds this partition to a response if it has anything to report. Returns the size of the records. */
  readInto(response: FetchedPartition[], roomBytes: number, atLeastOne: boolean): number {
    if (this.forgotten) return 0;
    const { tp, fetchOffset } = this;
    const { params, replicas } = this.session;
    const partition = this.readable();
    const highWatermark = this.partition?.log.highWatermark ?? -1;
    const logStartOffset = this.partition?.log.startOffset ?? -1;
    let batches = NO_BATCHES;
    let bytes = 0;
    if (partition !== null) {
      const end = this.endOf(partition);
      if (fetchOffset < end && !this.isThrottled(partition) && !this.isStuck(partition)) {
        batches = partition.log.read(
          fetchOffset,
          end,
          Math.min(roomBytes, params.partitionMaxBytes),
          atLeastOne,
        );
        bytes = sizeOf(batches);
        this.count(partition, bytes);
        if (!partition.log.isCached(fetchOffset))
          this.session.readFromDisk(partition.log.directory.disk, bytes);
      }
      if (bytes === 0 && highWatermark === this.sentHighWatermark && logStartOffset === this.sentStartOffset)
        return 0;
    }
    this.sentHighWatermark = highWatermark;
    this.sentStartOffset = logStartOffset;
    const { refusal } = this;
    const error = refusal?.error ?? "NONE";
    const currentLeader =
      error === "NONE" || !this.session.takesHints ? null : replicas.leaderHint(tp, error);
    response.push({
      tp,
      fetchOffset,
      error,
      batches,
      abortedTransactions:
        (this.session.readsCommitted && partition?.log.transactions?.abortedAmong(batches)) || null,
      highWatermark,
      logStartOffset,
      divergingEpoch: refusal?.divergingEpoch ?? null,
      preferredReadReplica: refusal?.preferredReadReplica ?? -1,
      currentLeader,
    });
    return bytes;
  }

  /** Called after each response. A follower outside the ISR is looked at on every fetch, so that it can rejoin. */
  staysActive(): boolean {
    if (this.forgotten) return false;
    const partition = this.readable();
    const { follower } = this;
    this.active =
      partition === null ||
      this.fetchOffset < this.endOf(partition) ||
      (follower !== null && (!follower.inIsr || follower.endOffset !== this.fetchOffset));
    return this.active;
  }

  /** An old fetch gets only the front of a record that is above its limit, and so asks for it again for ever. */
  private isStuck({ log }: Partition): boolean {
    const { session, tp, fetchOffset: offset } = this;
    if (session.takesLargeRecords) return false;
    const limitBytes = session.params.partitionMaxBytes;
    const [next] = log.read(offset, log.endOffset, 0, true);
    const isStuck = next?.stream != null && next.bytes / next.count > limitBytes;
    if (isStuck && !this.wasStuck)
      session.replicas.broker.context.probe.event({
        type: "fetch-stuck",
        node: session.reader,
        tp,
        offset,
        limitBytes,
      });
    this.wasStuck = isStuck;
    return isStuck;
  }

  private endOf({ log }: Partition): number {
    if (this.isFollower) return log.endOffset;
    return this.session.readsCommitted ? log.lastStableOffset : log.highWatermark;
  }

  /** Returns null if the response must be an error, a diverging epoch or a preferred read replica. */
  private readable(): Partition | null {
    const { partition } = this;
    if (partition === null || partition.state !== this.checkedAgainst || partition.removed) this.check();
    else if (this.fetchOffset < partition.log.startOffset) this.check();
    return this.refusal === null ? this.partition : null;
  }

  private check(): void {
    const { replicas } = this.session;
    if (this.partition === null || this.partition.removed) this.attach(replicas.partition(this.tp) ?? null);
    const { partition } = this;
    this.follower = null;

    this.checkedAgainst = partition?.state;
    this.refusal =
      partition === null ? { error: replicas.notLeaderError(this.tp) } : this.checkAgainst(partition);
  }

  private checkAgainst(partition: Partition): Refusal | null {
    const { fetchOffset, leaderEpoch, lastFetchedEpoch } = this;
    const { params, replicas } = this.session;
    const { log, isr } = partition;
    const epochError = partition.checkEpoch(leaderEpoch);
    if (epochError !== "NONE") return { error: epochError };
    if (isr === null && (this.isFollower || !replicas.broker.context.rules.followerFetching)) {
      return { error: "NOT_LEADER_OR_FOLLOWER" };
    }
    const follower = this.isFollower ? (isr?.follower(params.replicaId) ?? null) : null;
    if (this.isFollower && follower === null) return { error: "UNKNOWN_LEADER_EPOCH" };
    if (fetchOffset < log.startOffset) return { error: "OFFSET_OUT_OF_RANGE" };

    const withinLastEpoch = lastFetchedEpoch === log.lastEpoch && fetchOffset <= log.endOffset;
    if (lastFetchedEpoch !== NO_EPOCH && !withinLastEpoch) {
      const end = log.epochEnd(lastFetchedEpoch);
      if (end.epoch < lastFetchedEpoch || end.endOffset < fetchOffset) return { divergingEpoch: end };
    }
    if (fetchOffset > log.endOffset) return { error: "OFFSET_OUT_OF_RANGE" };
    this.follower = follower;
    const replica =
      params.rack === null ? -1 : preferredReadReplica(replicas.broker, partition, params.rack, fetchOffset);
    return replica < 0 ? null : { preferredReadReplica: replica };
  }

  private attach(partition: Partition | null): void {
    this.partition?.removeReader(this);
    partition?.addReader(this);
    this.partition = partition;
  }

  private isThrottled(partition: Partition): boolean {
    return (
      this.follower !== null && !this.follower.inIsr && this.session.replicas.leaderQuota.holdsBack(partition)
    );
  }

  private count(partition: Partition, bytes: number): void {
    if (this.isFollower) {
      partition.traffic.replicationBytesOut += bytes;
      this.session.replicas.leaderQuota.record(partition, bytes);
    } else {
      partition.traffic.bytesOut += bytes;
    }
  }
}
