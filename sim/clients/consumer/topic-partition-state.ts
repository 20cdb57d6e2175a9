import type { PartitionOffset } from "../../protocol/messages/groups.ts";
import { NO_EPOCH, type RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { LogTransaction } from "../../protocol/transactions.ts";
import type { Leadership } from "../kafka-client.ts";

export const NO_POSITION = -1;
export const NO_REPLICA = -1;
const EMPTY: readonly RecordBatch[] = [];

type OffsetLookUp = "earliest" | "latest" | { timeUs: number };
export type SeekTarget = OffsetLookUp | { offset: number };

/** `lostPosition` is undefined for a seek, and null if there was no position. */
export interface Reset {
  to: OffsetLookUp;
  lostPosition?: number | null;
}

export const NO_RESET: Readonly<Reset> = { to: "latest" };

/** The fetch session with one broker, as a partition in it sees it. */
export interface PartitionFetcher {
  inFlight: boolean;
  listed: boolean;
  markChanged(partition: TopicPartitionState): void;
  remove(partition: TopicPartitionState): void;
  send(): void;
}

/** A consumer's position in one assigned partition, and the records that it has buffered beyond that. */
export class TopicPartitionState {
  readonly tp: TopicPartition;
  /**
   * Before it can fetch, a partition needs its committed offset, and then perhaps a reset or a check for
   * truncation.
   */
  state: "initializing" | "resetting" | "validating" | "fetching" | "revoked" = "initializing";
  /** The next offset that `poll()` will return. */
  position = NO_POSITION;
  /** The leader epoch of the record before that. */
  epoch = NO_EPOCH;
  /** The offset after the last record that a poll returned. A seek or a reset does not move it. */
  delivered = NO_POSITION;
  /** The last offset that this member committed or was given, where the client commits only what has changed. */
  committed = NO_POSITION;
  /** The target of the present reset. */
  reset = NO_RESET;
  /** Identifies the request in flight for this partition's position. The response to any other is stale. */
  pending: object | null = null;
  /** The follower that the leader told this consumer to read from (KIP-392). */
  readReplica = NO_REPLICA;
  readReplicaUntilUs = 0;
  /** The partition's last fetch failed, and the backoff has not ended. */
  backingOff = false;
  /** The broker that the partition is fetched from, and whether that broker's fetch session includes it. */
  brokerFetcher: PartitionFetcher | null = null;
  inSession = false;
  /** The broker fetcher that has this partition queued as changed. An entry in any other's queue is stale. */
  changedAt: PartitionFetcher | null = null;
  private buffer = EMPTY;
  private aborted: readonly LogTransaction[] | null = null;
  private nextBatch = 0;
  private lastConsumed: PartitionOffset | null = null;

  constructor(readonly leadership: Leadership) {
    this.tp = leadership.tp;
  }

  get hasBuffered(): boolean {
    return this.nextBatch < this.buffer.length;
  }

  get wantsFetch(): boolean {
    return this.state === "fetching" && !this.backingOff && !this.hasBuffered;
  }

  consumed(): PartitionOffset {
    const { tp, position: offset, epoch: leaderEpoch, lastConsumed } = this;
    // An idle partition's offset is committed again and again, so one object is shared to save memory in the offsets
    // log.
    if (lastConsumed?.offset === offset && lastConsumed.leaderEpoch === leaderEpoch) return lastConsumed;
    this.lastConsumed = { tp, offset, leaderEpoch };
    return this.lastConsumed;
  }

  fill(batches: readonly RecordBatch[], aborted: readonly LogTransaction[] | null = null): void {
    this.aborted = aborted;
    this.buffer = batches;
    this.nextBatch = 0;
  }

  dropBuffer(): void {
    this.fill(EMPTY);
  }

  /** Moves up to `limit` records into `out`, and the position past them. Returns how many. */
  take(limit: number, out: RecordBatch[], listener: { passedOver(batch: RecordBatch): void }): number {
    let taken = 0;
    while (taken < limit && this.hasBuffered) {
      const whole = this.buffer[this.nextBatch];
      const from = Math.max(this.position, whole.baseOffset);
      const isHidden = whole.transactional && this.hides(whole);
      const to = isHidden ? whole.endOffset : Math.min(whole.endOffset, from + limit - taken);
      if (isHidden) listener.passedOver(whole.slice(from, to));
      else {
        out.push(whole.slice(from, to));
        taken += to - from;
      }
      this.position = this.delivered = to;
      this.epoch = whole.leaderEpoch;
      if (to === whole.endOffset) this.nextBatch++;
    }
    if (!this.hasBuffered) this.dropBuffer();
    return taken;
  }

  private hides({ marker, producerId, baseOffset }: RecordBatch): boolean {
    const holdsIt = (transaction: LogTransaction) =>
      transaction.producerId === producerId &&
      transaction.firstOffset <= baseOffset &&
      baseOffset < transaction.markerOffset;
    return marker !== null || (this.aborted?.some(holdsIt) ?? false);
  }
}
