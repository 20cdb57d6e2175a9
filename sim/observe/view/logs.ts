import { entryOf, highest, NONE } from "../../kernel/collections.ts";
import type { DataEvent, LogView } from "../../protocol/facts/data.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { InvariantError } from "./invariants.ts";
import type { StoredMetadata } from "./stored-metadata.ts";
import type { Topology } from "./topology.ts";

export interface Replica {
  node: string;
  log: LogView;
}

const emptyLog = (tp: TopicPartition): LogView => ({
  tp,
  startOffset: 0,
  endOffset: 0,
  highWatermark: 0,
  lastStableOffset: 0,
  transactions: null,
  bytes: 0,
  segments: NONE,
  batches: NONE,
});

/** The logs on every broker's disk. */
export class Logs {
  readonly disks = new Map<string, ReadonlyMap<TopicPartition, LogView>>();
  /** The partitions that some broker has had a log for. Most of a large cluster's have none, and need no looking up. */
  readonly written = new Set<TopicPartition>();
  /** Leader epochs of which some replica lost records to a power cut or a wiped disk. */
  private readonly erasedEpochs = new Map<TopicPartition, Set<number>>();
  /** The highest offset at which a replica has dropped a marker, by producer id. */
  private readonly droppedMarkers = new Map<TopicPartition, Map<number, number>>();

  constructor(
    private readonly topology: Topology,
    private readonly metadataOf: (tp: TopicPartition) => StoredMetadata,
  ) {}

  truncated({ tp, reason, dropped }: Extract<DataEvent, { type: "log-truncated" }>): void {
    for (const { marker, baseOffset } of dropped) {
      if (!marker) continue;
      const offsets = entryOf(this.droppedMarkers, tp, () => new Map());
      offsets.set(marker.producerId, Math.max(baseOffset, offsets.get(marker.producerId) ?? 0));
    }
    if (reason !== "power-loss" && reason !== "wiped") return;
    for (const batch of dropped) entryOf(this.erasedEpochs, tp, () => new Set()).add(batch.leaderEpoch);
  }

  /** Whether some replica lost records of it to a power cut or a wiped disk. */
  hasErased(tp: TopicPartition): boolean {
    return this.erasedEpochs.has(tp);
  }

  /** Whether any broker holds, or once held, a marker of this producer past this offset. */
  hadMarkerAfter(tp: TopicPartition, producerId: number, offset: number): boolean {
    const isLater = ({ marker, baseOffset }: RecordBatch) =>
      baseOffset > offset && marker?.producerId === producerId;
    return (
      (this.droppedMarkers.get(tp)?.get(producerId) ?? -1) > offset ||
      [...this.disks.values()].some((logs) => logs.get(tp)?.batches.some(isLater))
    );
  }

  on(node: string, tp: TopicPartition): LogView {
    return this.disks.get(node)?.get(tp) ?? emptyLog(tp);
  }

  /** The stored leader's log, if that broker is up. */
  liveLeader(tp: TopicPartition): LogView | null {
    const metadata = this.metadataOf(tp);
    const node = metadata.nodeOf(metadata.stored(tp)?.leader ?? -1);
    return node !== null && this.topology.isUp(node) ? this.on(node, tp) : null;
  }

  /** The assigned replicas that hold, or once held, a record. */
  replicas(tp: TopicPartition): Replica[] {
    const metadata = this.metadataOf(tp);
    const replicas: Replica[] = [];
    for (const id of metadata.stored(tp)?.replicas ?? []) {
      const node = metadata.cluster.catalog.broker(id);
      const log = this.disks.get(node)?.get(tp);
      if (log) replicas.push({ node, log });
    }
    return replicas;
  }

  /**
   * Returns the live leader's log or, without a live leader, the longest of those written in the latest leader epoch.
   * An earlier leader's can be longer, with records that its successors have replaced.
   */
  best(tp: TopicPartition): LogView {
    if (!this.written.has(tp)) return emptyLog(tp);
    const leader = this.liveLeader(tp);
    if (leader) return leader;
    const logs = this.replicas(tp).map((replica) => replica.log);
    const epochOf = ({ batches }: LogView) => batches.at(-1)?.leaderEpoch ?? Infinity;
    const latestEpoch = Math.max(...logs.map(epochOf).filter(Number.isFinite));
    // A log that retention has emptied tells no epoch, but still has its end offset.
    const latest = logs.filter((log) => epochOf(log) >= latestEpoch);
    return latest.length > 0 ? highest(latest, (log) => log.endOffset) : emptyLog(tp);
  }

  /**
   * Finds the first offset at which two replicas hold different records below both of their high watermarks.
   * Throws if the records have the same leader epoch, since one leader cannot have written both.
   */
  divergence(tp: TopicPartition): Divergence | null {
    if (!this.written.has(tp)) return null;
    const replicas = this.replicas(tp);
    let first: Divergence | null = null;
    for (const [index, one] of replicas.entries()) {
      for (const other of replicas.slice(index + 1)) {
        const committed = Math.min(one.log.highWatermark, other.log.highWatermark);
        for (const { offset, epoch } of differences(one.log.batches, other.log.batches)) {
          const isSameWrite = epoch !== null && !this.erasedEpochs.get(tp)?.has(epoch);
          if (isSameWrite && this.metadataOf(tp).hasLeaderEpochs(tp)) {
            throw new InvariantError(
              `${one.node} and ${other.node} hold different records at offset ${offset} of ${tp.name}, both from epoch ${epoch}.`,
            );
          }
          if (offset < committed && offset < (first?.offset ?? Infinity))
            first = { offset, nodes: [one.node, other.node] };
        }
      }
    }
    return first;
  }
}

export type Divergences = ReadonlyMap<TopicPartition, Divergence>;

export interface Divergence {
  offset: number;
  nodes: [string, string];
}

/** Where each stretch of differing records starts, with its leader epoch if that is the same in both logs. */
function* differences(ours: readonly RecordBatch[], theirs: readonly RecordBatch[]) {
  for (let i = 0, j = 0; i < ours.length && j < theirs.length; ) {
    const a = ours[i];
    const b = theirs[j];
    const offset = Math.max(a.baseOffset, b.baseOffset);
    if (a !== b && offset < Math.min(a.endOffset, b.endOffset) && !holdSame(a, b)) {
      yield { offset, epoch: a.leaderEpoch === b.leaderEpoch ? a.leaderEpoch : null };
    }
    if (a.endOffset <= b.endOffset) i++;
    if (b.endOffset <= a.endOffset) j++;
  }
}

function holdSame(a: RecordBatch, b: RecordBatch): boolean {
  if (a.stream !== b.stream) return false;
  if (a.stream !== null) return a.first - a.baseOffset === b.first - b.baseOffset;
  // Each replica merges old offset commits by itself, which leaves only their epoch to compare.
  return a.merged || b.merged ? a.leaderEpoch === b.leaderEpoch : a.internalRecords === b.internalRecords;
}
