import type { Clock } from "../../kernel/clock.ts";
import { entryOf } from "../../kernel/collections.ts";
import {
  ClusterImage,
  NO_LEADER,
  type PartitionState,
  type TopicImage,
} from "../../protocol/cluster-image.ts";
import { hasLeaderEpochs } from "../../protocol/settings/topic.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { InvariantError } from "./invariants.ts";
import type { DerivedEvent } from "./notable-event.ts";
import type { ObservedCluster, Topology } from "./topology.ts";

export interface Period {
  fromUs: number;
  /** This is Infinity while the period lasts. */
  toUs: number;
  /** No broker was running when the period began. */
  allBrokersDown: boolean;
}

/** What is kept about a partition once it has changed, lost its leader or fallen below its min ISR. */
export interface PartitionHistory {
  /** Who led in each leader epoch. */
  leaders: Map<number, number>;
  /**
   * The leader according to the events so far. It ignores a stored state that is only the first step of an
   * election.
   */
  reportedLeader: number;
  leaderless: Period[];
  underMinIsr: Period[];
}

export interface MetadataListener {
  changed(tp: TopicPartition, event: DerivedEvent): void;
  isRegistered(broker: string): boolean;
}

/** One cluster's partitions as its metadata store has them, with their history. */
export class StoredMetadata {
  private readonly deletedEpochs = new Map<TopicPartition, number>();
  readonly histories = new Map<TopicPartition, PartitionHistory>();
  topics: ReadonlyMap<string, TopicImage>;
  /** These counts include the partitions of the offsets topic. */
  readonly counts = { offline: 0, imbalanced: 0, elections: 0, uncleanElections: 0 };
  private readonly states: (PartitionState | undefined)[] = [];
  /** A deleted topic's leader can write its ISR over a new topic of that name, if the versions match. Epochs then repeat. */
  private readonly overwritten = new Set<TopicPartition>();
  private readonly seen = new WeakSet<object>();
  /** While no broker is running, every partition counts as leaderless, whatever the store says. */
  private allBrokersDown = false;

  constructor(
    readonly cluster: ObservedCluster,
    private readonly topology: Topology,
    private readonly clock: Clock,
    private readonly listener: MetadataListener,
  ) {
    this.topics = cluster.image.topics;
    this.seen.add(this.topics);
    for (const { partitions } of this.topics.values()) {
      for (const tp of partitions) this.replace(tp, cluster.image.partition(tp));
    }
  }

  stored(tp: TopicPartition): PartitionState | undefined {
    return this.states[tp.id];
  }

  all(): PartitionState[] {
    return this.states.filter((state) => state !== undefined);
  }

  nodeOf(broker: number): string | null {
    return broker === NO_LEADER ? null : this.cluster.catalog.broker(broker);
  }

  minIsr({ tp, leader, replicas }: PartitionState): number {
    const node = this.cluster.catalog.broker(leader);
    const configured =
      this.topics.get(tp.topic)?.config["min.insync.replicas"] ??
      this.topology.configOf(node)["min.insync.replicas"];
    return this.topology.rulesOf(node).minIsrCappedByReplicas
      ? Math.min(configured, replicas.length)
      : configured;
  }

  /** Whether every replica's log has leader epochs. */
  hasLeaderEpochs(tp: TopicPartition): boolean {
    const own = this.topics.get(tp.topic)?.config["message.format.version"];
    return this.cluster.plan.brokers.every(({ config }) =>
      hasLeaderEpochs(this.cluster.plan.rules, own ?? config["log.message.format.version"]),
    );
  }

  leaderIn(tp: TopicPartition, leaderEpoch: number): number | undefined {
    const state = this.stored(tp);
    return (
      this.histories.get(tp)?.leaders.get(leaderEpoch) ??
      (state?.leaderEpoch === leaderEpoch ? state.leader : undefined)
    );
  }

  /** Checks that an epoch has only one leader, whether the metadata store or a broker names it. */
  checkLeader({ tp, leader, leaderEpoch }: PartitionState): void {
    const known = this.leaderIn(tp, leaderEpoch) ?? NO_LEADER;
    if (known === leader || known === NO_LEADER || leader === NO_LEADER || this.overwritten.has(tp)) return;
    throw new InvariantError(
      `${tp.name} has two leaders in epoch ${leaderEpoch}: brokers ${known} and ${leader}.`,
    );
  }

  store(state: PartitionState): void {
    const { tp } = state;
    const before = this.stored(tp);
    if (before && state.leaderEpoch < before.leaderEpoch && state.leaderEpoch <= this.deletedEpoch(tp))
      this.overwritten.add(tp);
    this.checkLeader(state);
    const history = before && this.historyOf(before);
    this.replace(tp, state);
    if (!before || !history) return;
    if (state.leader !== NO_LEADER) history.leaders.set(state.leaderEpoch, state.leader);
    this.deriveElection(before, state, history);
    this.deriveIsrChange("isr-shrank", before.isr, state.isr, state);
    this.deriveIsrChange("isr-expanded", state.isr, before.isr, state);
  }

  /** The last leader epoch of an earlier partition of this name, or -1. */
  deletedEpoch(tp: TopicPartition): number {
    return this.deletedEpochs.get(tp) ?? -1;
  }

  delete(tp: TopicPartition): void {
    this.deletedEpochs.set(tp, this.stored(tp)?.leaderEpoch ?? this.deletedEpoch(tp));
    this.replace(tp, undefined);
    this.histories.delete(tp);
  }

  /**
   * The observer learns of settings from the brokers' metadata images. An image that it has not seen yet is
   * the newest. Returns whether there was anything new.
   */
  learn(image: ClusterImage): boolean {
    const { topics, brokerConfigs, clusterConfig } = image;
    const isNew = (part: ReadonlyMap<unknown, unknown>) => part.size > 0 && !this.seen.has(part);
    const hasNewDefaults =
      !this.seen.has(clusterConfig) && clusterConfig !== ClusterImage.EMPTY.clusterConfig;
    const isReconfigured = isNew(brokerConfigs) || hasNewDefaults;
    if (!isNew(topics) && !isReconfigured) return false;
    if (isNew(topics)) this.topics = topics;
    if (isReconfigured) this.topology.reconfigure(this.cluster, image);
    this.seen.add(topics).add(brokerConfigs).add(clusterConfig);
    for (const state of this.all()) this.trackOutages(state);
    return true;
  }

  brokerEnded(): void {
    if (!this.topology.ofKind("broker", this.cluster).some(({ name }) => this.topology.isUp(name)))
      this.setAllBrokersDown(true);
  }

  /** A broker that has started can lead a partition only once it has registered. */
  brokerRegistered(): void {
    this.setAllBrokersDown(false);
  }

  private setAllBrokersDown(allBrokersDown: boolean): void {
    if (allBrokersDown === this.allBrokersDown) return;
    this.allBrokersDown = allBrokersDown;
    for (const state of this.all()) this.trackOutages(state);
  }

  private replace(tp: TopicPartition, state: PartitionState | undefined): void {
    this.count(this.states[tp.id], -1);
    this.states[tp.id] = state;
    this.count(state, 1);
    if (state) this.trackOutages(state);
  }

  private count(state: PartitionState | undefined, step: number): void {
    if (state?.leader === NO_LEADER) this.counts.offline += step;
    if (state && state.leader !== state.replicas[0]) this.counts.imbalanced += step;
  }

  private trackOutages(state: PartitionState): void {
    const leaderless = this.allBrokersDown || state.leader === NO_LEADER;
    const underMinIsr = state.isr.length < this.minIsr(state);
    if (!leaderless && !underMinIsr && !this.histories.has(state.tp)) return;
    const history = this.historyOf(state);
    this.mark(history.leaderless, leaderless);
    this.mark(history.underMinIsr, underMinIsr);
  }

  private mark(periods: Period[], holds: boolean): void {
    const last = periods.at(-1);
    if (last?.toUs === Infinity) {
      if (!holds) last.toUs = this.clock.now;
    } else if (holds) {
      periods.push({ fromUs: this.clock.now, toUs: Infinity, allBrokersDown: this.allBrokersDown });
    }
  }

  private historyOf({ tp, leader, leaderEpoch }: PartitionState): PartitionHistory {
    return entryOf(this.histories, tp, () => ({
      leaders: new Map([[leaderEpoch, leader]]),
      reportedLeader: leader,
      leaderless: [],
      underMinIsr: [],
    }));
  }

  private deriveElection(before: PartitionState, state: PartitionState, history: PartitionHistory): void {
    const { tp, leader, isr, reason } = state;
    if (leader === history.reportedLeader) return;
    const { catalog } = this.cluster;
    const previous = this.nodeOf(history.reportedLeader);
    // A new controller first removes dead leaders, and elects new ones a moment later. That makes one event,
    // not two.
    const successorWaits = () =>
      isr.some((id) => id !== history.reportedLeader && this.listener.isRegistered(catalog.broker(id)));
    if (leader === NO_LEADER && successorWaits()) return;
    history.reportedLeader = leader;
    const partition = tp.name;
    if (leader === NO_LEADER) {
      this.listener.changed(tp, {
        type: "partition-offline",
        partition,
        previous: previous as string,
        isr: ascending(isr),
        reason,
      });
      return;
    }
    this.counts.elections++;
    if (reason === "unclean-election") this.counts.uncleanElections++;
    const node = catalog.broker(leader);
    const epoch = state.leaderEpoch;
    this.listener.changed(tp, {
      type: "leader-elected",
      partition,
      node,
      previous,
      epoch,
      isr: ascending(before.isr),
      reason,
    });
  }

  private deriveIsrChange(
    type: "isr-shrank" | "isr-expanded",
    larger: readonly number[],
    smaller: readonly number[],
    state: PartitionState,
  ): void {
    const ids = larger.filter((id) => !smaller.includes(id));
    if (ids.length === 0 || state.tp.internal) return;
    this.listener.changed(state.tp, {
      type,
      partition: state.tp.name,
      nodes: ascending(ids).map((id) => this.cluster.catalog.broker(id)),
      leader: this.nodeOf(state.leader),
      isr: ascending(state.isr),
      minIsr: this.minIsr(state),
      reason: state.reason,
    });
  }
}

export function lengthUs({ fromUs, toUs }: Period, nowUs: number): number {
  return Math.min(toUs, nowUs) - fromUs;
}

export function ascending(ids: readonly number[]): number[] {
  return ids.toSorted((a, b) => a - b);
}
