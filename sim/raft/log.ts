import { firstIndex } from "../kernel/search.ts";
import { PARTITION_STATE_BYTES } from "../protocol/messages/control.ts";
import { SMALL_MESSAGE_BYTES } from "../protocol/messages/index.ts";
import type { LogEnd } from "../protocol/messages/quorum.ts";
import type { MetadataEntry } from "../protocol/metadata-log.ts";
import type { Disk, Volume } from "../world/disk.ts";

export function bytesOf(entries: readonly MetadataEntry[]): number {
  return entries.reduce(
    (sum, { partitions }) => sum + partitions.length * PARTITION_STATE_BYTES,
    SMALL_MESSAGE_BYTES,
  );
}

/** A node's copy of the metadata log, with its epoch and its vote. Unlike a partition's log, it is synced. */
export class QuorumLog implements Volume {
  epoch: number;
  votedFor: string | null = null;
  /** How many of the idle controller's no-op records it holds. They take no offset here, and count only in a vote. */
  noOps = 0;
  /** How far a broker has acted on it. */
  publishedOffset: number;
  /** When each entry is safe on the device. */
  private readonly syncedUs: number[];

  constructor(
    private readonly disk: Disk,
    readonly entries: MetadataEntry[],
    /** Of `epoch`, if it is known. */
    public leader: string | null,
  ) {
    this.epoch = this.end.lastEpoch;
    this.publishedOffset = entries.length;
    this.syncedUs = entries.map(() => 0);
  }

  get end(): LogEnd {
    return this.endAt(this.entries.length);
  }

  /** The end of its latest epoch that is no later than this one. */
  endOfEpoch(epoch: number): LogEnd {
    return this.endAt(firstIndex(this.entries.length, (offset) => this.entries[offset].epoch > epoch));
  }

  /** Raft's rule for votes. */
  isAheadOf({ lastEpoch, endOffset, noOps }: LogEnd & { noOps: number }): boolean {
    const { end } = this;
    return (end.lastEpoch - lastEpoch || end.endOffset - endOffset || this.noOps - noOps) > 0;
  }

  /** When all that it holds is safe on the device. */
  get safeAtUs(): number {
    return this.syncedUs.at(-1) ?? 0;
  }

  append(entries: readonly MetadataEntry[]): void {
    this.disk.write(bytesOf(entries));
    const doneUs = Math.max(this.disk.sync(), this.safeAtUs);
    for (const entry of entries) {
      this.entries.push(entry);
      this.syncedUs.push(doneUs);
    }
  }

  truncate(endOffset: number): void {
    this.entries.length = this.syncedUs.length = Math.min(endOffset, this.entries.length);
  }

  losePower(): void {
    this.truncate(firstIndex(this.entries.length, (offset) => this.syncedUs[offset] > this.disk.clock.now));
  }

  wipe(): void {
    this.truncate(0);
    this.epoch = this.publishedOffset = this.noOps = 0;
    this.votedFor = this.leader = null;
  }

  private endAt(endOffset: number): LogEnd {
    return { endOffset, lastEpoch: this.entries[endOffset - 1]?.epoch ?? 0 };
  }
}
