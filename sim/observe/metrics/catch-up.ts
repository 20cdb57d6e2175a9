// Follows the replicas that are outside the ISR, to say how much they have left to copy and when they will be done.

import { entryOf, groupedBy, highest, sumOf } from "../../kernel/collections.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import type { LogView } from "../../protocol/facts/data.ts";
import type { StateFact } from "../../protocol/facts/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Forecast } from "../../report/report.ts";
import type { ClusterView } from "../view/cluster-view.ts";

export interface Replica {
  tp: TopicPartition;
  node: string;
}

type LaggingReplica = Replica & { state: PartitionState; id: number };

/** Where the logs of the lagging replicas and of their leaders ended at one moment. */
interface Checkpoint {
  atUs: number;
  replicas: (Replica & { leader: string; endOffset: number; leaderEndOffset: number })[];
}

/** A throttle lets data through in bursts, so a shorter time says nothing about the rate. */
const SHORTEST_WINDOW_US = 3 * SECOND;
const MOST_CHECKPOINTS = 32;

export interface Estimate extends Forecast {
  /** In bytes a second, where they are slowest: how fast the replicas copy, and how fast their partitions grow. */
  rates: { node: string; copied: number; written: number } | null;
  /** A broker that is down, and is needed. */
  waitsFor: string | null;
}

export class CatchUpTracker {
  private readonly short = new Map<TopicPartition, PartitionState>();
  private checkpoints: Checkpoint[] = [];
  private gapUs = SECOND;

  constructor(private readonly clusterView: ClusterView) {}

  state(fact: StateFact): void {
    if (fact.type === "partition-deleted") this.short.delete(fact.tp);
    if (fact.type !== "partition-stored" || fact.state.tp.internal) return;
    const { tp, isr, replicas } = fact.state;
    if (isr.length < replicas.length) this.short.set(tp, fact.state);
    else this.short.delete(tp);
  }

  /** The replicas that are outside the ISR now, on the brokers that `includes` picks. */
  lagging(includes = (_node: string) => true): LaggingReplica[] {
    const lagging: LaggingReplica[] = [];
    for (const state of this.short.values()) {
      const { tp, replicas, isr } = state;
      const { catalog } = this.clusterView.metadataOf(tp).cluster;
      for (const id of replicas) {
        if (!isr.includes(id) && includes(catalog.broker(id)))
          lagging.push({ tp, node: catalog.broker(id), state, id });
      }
    }
    return lagging;
  }

  sample(): void {
    const { logs, topology, nowUs } = this.clusterView;
    if (this.short.size === 0) {
      this.checkpoints = [];
      this.gapUs = SECOND;
      return;
    }
    if (nowUs - (this.checkpoints.at(-1)?.atUs ?? -Infinity) < this.gapUs) return;
    const replicas = this.lagging((node) => topology.isUp(node)).flatMap(({ tp, node }) => {
      const leader = this.leaderOf(tp);
      if (leader === null) return [];
      const [{ endOffset }, { endOffset: leaderEndOffset }] = [logs.on(node, tp), logs.on(leader, tp)];
      return { tp, node, leader, endOffset, leaderEndOffset };
    });
    if (this.checkpoints.push({ atUs: nowUs, replicas }) < MOST_CHECKPOINTS) return;
    this.checkpoints = this.checkpoints.filter((_, index) => index % 2 === 1);
    this.gapUs *= 2;
  }

  remainingBytes({ tp, node }: Replica): number {
    const { logs } = this.clusterView;
    return bytesFrom(logs.best(tp), logs.on(node, tp).endOffset);
  }

  /**
   * Carries the recent rates on. `waiting` are the replicas still to catch up, and `isOwn` also takes those that
   * have done so, since they leave their share of a throttle or a link to the others.
   */
  estimate(waiting: readonly Replica[], isOwn: (replica: Replica) => boolean): Estimate {
    const { logs, topology, nowUs } = this.clusterView;
    const remainingBytes = Math.round(sumOf(waiting, (replica) => this.remainingBytes(replica)));
    const open = { remainingBytes, estimatedFinishMs: null, rates: null, waitsFor: null };
    const blocked = waiting.find(({ tp, node }) => !topology.isUp(node) || this.leaderOf(tp) === null);
    if (blocked) {
      const { tp, node } = blocked;
      const metadata = this.clusterView.metadataOf(tp);
      const source = metadata.nodeOf(metadata.stored(tp)?.isr[0] ?? -1);
      return { ...open, outlook: "never", waitsFor: topology.isUp(node) ? source : node };
    }
    const since = this.windowStart();
    const measured = since?.replicas.filter(isOwn) ?? [];
    if (!since || waiting.length === 0) return { ...open, outlook: "unknown" };
    const seconds = (nowUs - since.atUs) / SECOND;
    const copies = measured.map(({ tp, node, leader, endOffset, leaderEndOffset }) => ({
      node,
      leader,
      copied: bytesFrom(logs.on(node, tp), endOffset) / seconds,
      written: bytesFrom(logs.best(tp), leaderEndOffset) / seconds,
    }));

    // Each copy is held back by the busier of its two ends: the leader that sends, or the follower that receives.
    const totals = new Map<string, { copied: number }>();
    for (const { node, leader, copied } of copies)
      for (const end of [`to ${node}`, `from ${leader}`])
        entryOf(totals, end, () => ({ copied: 0 })).copied += copied;
    const limitOf = (node: string, leader: string | null) =>
      highest([`to ${node}`, `from ${leader}`], (end) => totals.get(end)?.copied ?? 0);
    const copiesByLimit = groupedBy(copies, ({ node, leader }) => limitOf(node, leader));
    const parts = [...groupedBy(waiting, ({ tp, node }) => limitOf(node, this.leaderOf(tp)))].map(
      ([limit, own]) => {
        const shared = copiesByLimit.get(limit) ?? [];
        const [copied, written] = [
          sumOf(shared, (each) => each.copied),
          sumOf(shared, (each) => each.written),
        ];
        const bytes = sumOf(own, (replica) => this.remainingBytes(replica));
        const rates = { node: limit.slice(limit.indexOf(" ") + 1), copied, written };
        return {
          rates,
          isMeasured: shared.length > 0,
          ms: copied > written ? (1000 * bytes) / (copied - written) : Infinity,
        };
      },
    );
    if (parts.some(({ isMeasured }) => !isMeasured)) return { ...open, outlook: "unknown" };
    const { ms, rates } = highest(parts, (part) => part.ms);
    if (ms === Infinity) return { ...open, outlook: "never", rates };
    return { ...open, outlook: "under-way", rates, estimatedFinishMs: Math.round(nowUs / MS + ms) };
  }

  /** Leaves out the first quarter of the time since the timeline last changed anything, while the rates settle. */
  private windowStart(): Checkpoint | undefined {
    const { eventIndex, nowUs } = this.clusterView;
    const changes = (["action", "action-undone", "broker-registered", "reassignment-started"] as const).map(
      (type) =>
        eventIndex.all(type).findLast((event) => !("do" in event) || event.do !== "produce")?.atMs ?? 0,
    );
    const changedUs = Math.max(...changes) * MS;
    const usable = this.checkpoints.filter(
      ({ atUs }) => atUs >= changedUs && nowUs - atUs >= SHORTEST_WINDOW_US,
    );
    return usable.find(({ atUs }) => atUs >= changedUs + (nowUs - changedUs) / 4) ?? usable.at(-1);
  }

  private leaderOf(tp: TopicPartition): string | null {
    const metadata = this.clusterView.metadataOf(tp);
    const node = metadata.nodeOf(metadata.stored(tp)?.leader ?? -1);
    return node !== null && this.clusterView.topology.isUp(node) ? node : null;
  }
}

function bytesFrom({ batches }: LogView, offset: number): number {
  return sumOf(
    batches,
    ({ endOffset, count, bytes }) => bytes * Math.min(1, Math.max(0, endOffset - offset) / count),
  );
}
