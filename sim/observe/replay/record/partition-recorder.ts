// Records what the metadata store, the brokers and the clients each believe about the partitions.

import { entryOf } from "../../../kernel/collections.ts";
import { NO_LEADER, type PartitionState } from "../../../protocol/cluster-image.ts";
import { existingBatch } from "../../../protocol/existing-records.ts";
import type { LeadersView } from "../../../protocol/facts/data.ts";
import type { StateFact } from "../../../protocol/facts/index.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import { RangeSet } from "../../audit/range-set.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { PartitionHealth } from "../format/frame.ts";
import { keyOf, type Tracks } from "../format/tracks.ts";
import type { HistoryWriter } from "./history-writer.ts";

export const MAX_PARTITIONS = 5000;

export class PartitionRecorder {
  /** The partitions that fit the budget. The others count only in their brokers' totals. */
  readonly recorded = new Set<TopicPartition>();
  private readonly recordedNames = new Set<string>();
  private readonly stored = new Map<TopicPartition, PartitionState>();
  private readonly topics = new Map<string, { numbers: RangeSet; omitted: number }>();
  private readonly loads = new Map<string, Tracks["load"]>();
  /** For each partition, the brokers that believe they are its leader. */
  private readonly claimants = new Map<TopicPartition, Set<string>>();
  private readonly falseLeads = new Map<string, Set<string>>();
  private readonly changed = { topics: new Set<string>(), brokers: new Set<string>() };
  /** Each list of leaders is recorded once, however many clients share it. */
  private readonly leaderKeys = new WeakMap<LeadersView, string>();
  private leaderLists = 0;
  /** For each client, its keys in `topicBelief`. */
  private readonly followedTopics = new Map<string, Set<string>>();
  private readonly seenTopics = new WeakSet<object>();

  constructor(
    private readonly historyWriter: HistoryWriter,
    private readonly clusterView: ClusterView,
  ) {
    const mirrors = clusterView.plan.clusters.flatMap(({ groups }) =>
      groups.flatMap(({ mirror }) => mirror ?? []),
    );
    const states = clusterView.topology.clusters.flatMap(({ plan, image }) => {
      const used = new Set([
        ...plan.producers.flatMap(({ topics }) => topics.map(({ name }) => name)),
        ...plan.groups.flatMap(({ topics, output }) => (output ? [...topics, output.topic] : topics)),
        ...mirrors.flatMap(({ target, topics }) => (target === plan.prefix ? [...topics.values()] : [])),
      ]);
      this.seenTopics.add(image.topics);
      return [...image.topics.values()].flatMap(({ name, partitions }) =>
        partitions.flatMap((tp) => ({ state: image.partition(tp), isUsed: used.has(name) })),
      );
    });
    // Topics that clients use are admitted first, in case the budget runs out.
    for (const { state, isUsed } of states) if (state && isUsed) this.admit(state.tp);
    for (const { state } of states) if (state) this.store(state.tp, state);
    for (const tp of this.recorded) this.writeExisting(tp);
  }

  observe(fact: StateFact): void {
    if ("tp" in fact && fact.tp.internal) return;
    switch (fact.type) {
      case "partition-stored":
        this.store(fact.state.tp, fact.state);
        break;
      case "partition-deleted":
        this.store(fact.tp, null);
        this.historyWriter.set("existing", fact.tp.name, null);
        break;
      case "replica":
        if (this.recorded.has(fact.tp)) this.recordBelief(fact.node, fact.tp, fact.state);
        break;
      case "client-leader":
        this.recordRoute(fact.node, fact.tp, fact.leader);
        break;
      case "client-leaders":
        this.recordRoutes(fact.node, fact.leaders);
        break;
      case "process":
        if (!this.clusterView.topology.isUp(fact.node)) this.forget(fact.node);
        break;
      case "broker-metadata":
        // A topic's min ISR may have changed.
        if (this.seenTopics.has(fact.image.topics)) break;
        this.seenTopics.add(fact.image.topics);
        for (const tp of this.recorded) this.write(tp);
        break;
    }
  }

  /**
   * Writes the totals of topics and brokers. They are written once for each instant, since one failover can
   * change them thousands of times.
   */
  flush(): void {
    const { historyWriter, changed } = this;
    for (const name of changed.topics) {
      const { numbers, omitted = 0 } = this.topics.get(name) ?? {};
      const ranges = [...(numbers?.ranges() ?? [])].map(([from, to]) => ({ from, to }));
      historyWriter.set("topic", name, ranges.length + omitted > 0 ? { ranges, omitted } : null);
    }
    for (const broker of changed.brokers) {
      const [first] = this.falseLeads.get(broker) ?? [];
      historyWriter.set(
        "falseLeads",
        broker,
        first ? { first, count: this.falseLeads.get(broker)?.size ?? 0 } : null,
      );
      historyWriter.set("load", broker, { ...this.loadOf(broker) });
    }
    changed.topics.clear();
    changed.brokers.clear();
  }

  /** Whether a partition is recorded, or would be if it were created now. */
  hasRoomFor(name: string): boolean {
    return this.recorded.size < MAX_PARTITIONS || this.recordedNames.has(name);
  }

  private writeExisting(tp: TopicPartition): void {
    const existing = this.clusterView.metadataOf(tp).cluster.plan.existing.get(tp.topic);
    const bytes = existing?.bytes[tp.partition];
    if (bytes)
      this.historyWriter.set("existing", tp.name, {
        bytes,
        records: existingBatch(tp, bytes, existing).count,
      });
  }

  private admit(tp: TopicPartition): void {
    if (tp.internal || !this.hasRoomFor(tp.name)) return;
    this.recorded.add(tp);
    this.recordedNames.add(tp.name);
  }

  private store(tp: TopicPartition, state: PartitionState | null): void {
    if (tp.internal) return;
    const before = this.stored.get(tp);
    if (before) this.count(before, -1);
    if (state) this.count(state, 1);
    if (state) this.stored.set(tp, state);
    else this.stored.delete(tp);
    if (!before !== !state) this.list(tp, state !== null);
    if (this.recorded.has(tp)) this.write(tp);
  }

  private list(tp: TopicPartition, exists: boolean): void {
    const name = tp.name.slice(0, tp.name.lastIndexOf("-"));
    const topic = entryOf(this.topics, name, () => ({ numbers: new RangeSet(), omitted: 0 }));
    if (exists) this.admit(tp);
    if (!this.recorded.has(tp)) {
      topic.omitted += exists ? 1 : -1;
    } else if (exists) {
      topic.numbers.add(tp.partition, tp.partition + 1);
    } else {
      const deleted = new RangeSet();
      deleted.add(tp.partition, tp.partition + 1);
      topic.numbers = topic.numbers.minus(deleted);
    }
    this.changed.topics.add(name);
  }

  private count({ tp, replicas, isr, leader }: PartitionState, step: number): void {
    const { catalog } = this.clusterView.metadataOf(tp).cluster;
    for (const id of replicas) {
      const broker = catalog.broker(id);
      const load = this.loadOf(broker);
      load.replicas += step;
      if (id === leader) load.leaders += step;
      if (!isr.includes(id)) load.outOfSync += step;
      this.changed.brokers.add(broker);
    }
  }

  private write(tp: TopicPartition): void {
    const state = this.stored.get(tp);
    this.historyWriter.set("partition", tp.name, state ? this.describe(state) : null);
    this.writeStaleLeaders(tp);
  }

  private describe(state: PartitionState): Tracks["partition"] {
    const { tp, leader, leaderEpoch, replicas, isr } = state;
    const metadata = this.clusterView.metadataOf(tp);
    const minIsr = metadata.minIsr(state);
    let health: PartitionHealth = isr.length < replicas.length ? "under-replicated" : "healthy";
    if (isr.length < minIsr) health = "under-min-isr";
    if (leader === NO_LEADER) health = "offline";
    const names = (ids: readonly number[]) => ids.map((id) => metadata.cluster.catalog.broker(id));
    return {
      topic: metadata.cluster.plan.prefix + tp.topic,
      leader: metadata.nodeOf(leader),
      leaderEpoch,
      assigned: names(replicas),
      isr: names(isr.toSorted((a, b) => a - b)),
      eligible: names(state.eligible ?? []),
      adding: names(state.adding),
      removing: names(state.removing),
      minIsr,
      health,
    };
  }

  private recordRoute(client: string, tp: TopicPartition, leader: number): void {
    if (!this.recorded.has(tp)) return;
    this.historyWriter.set("belief", keyOf(client, tp.name), { leader: this.nodeOf(tp, leader), epoch: -1 });
  }

  private recordRoutes(client: string, leaders: LeadersView): void {
    const { historyWriter } = this;
    const { partitions } = leaders;
    if (partitions.length === 0) return;
    const key = entryOf(this.leaderKeys, leaders, () => {
      const own = String(this.leaderLists++);
      const shown = partitions.slice(0, partitions.findLastIndex((tp) => this.recorded.has(tp)) + 1);
      historyWriter.set(
        "leaders",
        own,
        shown.map((tp) => this.nodeOf(tp, leaders.leaderOf(tp))),
      );
      return own;
    });
    const [{ name }] = partitions;
    const subject = keyOf(client, name.slice(0, name.lastIndexOf("-")));
    historyWriter.set("topicBelief", subject, key);
    entryOf(this.followedTopics, client, () => new Set<string>()).add(subject);
  }

  private recordBelief(broker: string, tp: TopicPartition, state: PartitionState | null): void {
    const belief = state && { leader: this.nodeOf(tp, state.leader), epoch: state.leaderEpoch };
    this.historyWriter.set("belief", keyOf(broker, tp.name), belief);
    const claimants = entryOf(this.claimants, tp, () => new Set());
    if (belief?.leader === broker) claimants.add(broker);
    else claimants.delete(broker);
    this.writeStaleLeaders(tp);
  }

  /** A process's beliefs end with the process. */
  private forget(node: string): void {
    const isBroker = this.clusterView.topology.kindOf(node) === "broker";
    for (const key of this.followedTopics.get(node) ?? []) this.historyWriter.set("topicBelief", key, null);
    for (const tp of this.recorded) {
      const key = keyOf(node, tp.name);
      if (this.historyWriter.get("belief", key) === null) continue;
      if (isBroker) this.recordBelief(node, tp, null);
      else this.historyWriter.set("belief", key, null);
    }
  }

  private writeStaleLeaders(tp: TopicPartition): void {
    const leader = this.nodeOf(tp, this.stored.get(tp)?.leader ?? NO_LEADER);
    const stale = [...(this.claimants.get(tp) ?? [])].filter((broker) => broker !== leader);
    for (const broker of [...(this.historyWriter.get("staleLeaders", tp.name) ?? []), ...stale]) {
      const partitions = entryOf(this.falseLeads, broker, () => new Set());
      if (stale.includes(broker)) partitions.add(tp.name);
      else partitions.delete(tp.name);
      this.changed.brokers.add(broker);
    }
    this.historyWriter.set("staleLeaders", tp.name, stale.length > 0 ? stale : null);
  }

  private loadOf(broker: string): Tracks["load"] {
    return entryOf(this.loads, broker, () => ({ leaders: 0, replicas: 0, outOfSync: 0 }));
  }

  private nodeOf(tp: TopicPartition, broker: number): string | null {
    return this.clusterView.metadataOf(tp).nodeOf(broker);
  }
}
