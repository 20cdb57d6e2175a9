import type { Clock } from "../../../kernel/clock.ts";
import { entryOf } from "../../../kernel/collections.ts";
import { NO_LEADER } from "../../../protocol/cluster-image.ts";
import type { LogView } from "../../../protocol/facts/data.ts";
import type {
  ConsumerView,
  GroupEvent,
  GroupProbe,
  GroupState,
  Ownership,
  WorkView,
} from "../../../protocol/facts/groups.ts";
import type { EventFact, StateFact } from "../../../protocol/facts/index.ts";
import { offsetsPartitionOf } from "../../../protocol/hashes.ts";
import type { PartitionOffset } from "../../../protocol/messages/groups.ts";
import type { RecordBatch, RecordStream } from "../../../protocol/records.ts";
import { OFFSETS_TOPIC, type TopicPartition } from "../../../protocol/topic-partition.ts";
import { type ClusterPlan, hasCoordinator } from "../../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../../scenario/plan/plan.ts";
import type { ProcessState } from "../../../world/supervisor.ts";
import type { Histogram } from "../../metrics/histogram.ts";
import { RangeSet } from "../range-set.ts";
import type { RecordAudit } from "../records/audit.ts";
import { GroupProgress } from "./group-progress.ts";
import { LagSampler } from "./lag-sampler.ts";
import { GroupMembership, isAlive } from "./membership.ts";
import type { PartitionProgress } from "./partition-progress.ts";
import { Rebalances } from "./rebalances.ts";
import { type AuditedGroup, type GroupResults, groupResultsOf, isStable } from "./results.ts";
import { Subscribers } from "./subscribers.ts";
import { ZooKeeperGroupTracker } from "./zookeeper-group-tracker.ts";

export interface GroupListener {
  /** Returns the log of the leader in the metadata store or, without a live one, the longest replica's. */
  leaderLog(tp: TopicPartition): LogView | null;
  /** How many records the partition held at time 0. */
  existingCount(tp: TopicPartition): number;
  /** Receives the events that the audit derives. */
  emit(fact: GroupEvent): void;
  state(fact: GroupState): void;
  received: GroupProbe["received"];
  processed: GroupProbe["processed"];
}

/** Follows every group: who owned what, and what became of each record that was written for it. */
export class GroupAudit implements GroupProbe {
  private readonly groups = new Map<string, AuditedGroup>();
  private readonly byConsumer = new Map<string, AuditedGroup>();
  /** The groups that each partition of the offsets topic holds, by the partition's name. */
  private readonly byOffsetsPartition = new Map<string, AuditedGroup[]>();
  private readonly subscribers = new Subscribers();
  private readonly brokers = new Set<string>();
  private readonly lagSampler: LagSampler;
  private recent: AuditedGroup | undefined;

  constructor(
    plan: Plan,
    private readonly clock: Clock,
    private readonly listener: GroupListener,
  ) {
    this.lagSampler = new LagSampler(listener.leaderLog);
    for (const cluster of plan.clusters) this.addGroups(cluster);
  }

  /** Starts to follow those of the cluster's groups that are new to it. `leaderOf` helps with one that is added late. */
  addGroups(cluster: ClusterPlan, leaderOf?: (offsetsPartition: number) => string | null): void {
    const { clock, listener } = this;
    for (const plan of cluster.groups) {
      if (this.groups.has(plan.name)) continue;
      const membership = new GroupMembership(clock);
      const group = {
        plan,
        cluster,
        membership,
        groupProgress: this.lagSampler.add(
          (opened) => new GroupProgress(plan, clock, listener.leaderLog, listener.existingCount, opened),
        ),
        rebalances: new Rebalances(plan.name, clock),
        zooKeeperTracker: plan.client.rules.zooKeeperConsumer
          ? new ZooKeeperGroupTracker(plan, membership, listener, this)
          : null,
      };
      this.groups.set(plan.name, group);
      this.subscribers.addTopics(group, plan.subscription ?? plan.topics);
      if (!hasCoordinator(plan)) continue;
      const partition = offsetsPartitionOf(plan.name, cluster.brokerConfig["offsets.topic.num.partitions"]);
      entryOf(this.byOffsetsPartition, `${cluster.prefix}${OFFSETS_TOPIC}-${partition}`, () => []).push(
        group,
      );
      const leader = leaderOf?.(partition);
      if (leader) membership.hostChanged(leader, true);
      if (leader !== undefined) membership.leaderStored(leader);
    }
  }

  attached(view: ConsumerView, work: WorkView): void {
    const group = this.group(view.group);
    group.groupProgress.readers.set(view.node, { view, work });
    this.subscribers.addTopics(group, view.topics);
  }

  received(node: string, batches: readonly RecordBatch[]): void {
    this.listener.received(node, batches);
  }

  processed(group: string, batch: RecordBatch, firstUs: number, gapUs: number): void {
    this.group(group).groupProgress.processed(batch, firstUs, gapUs);
    this.listener.processed(group, batch, firstUs, gapUs);
  }

  passedOver(group: string, batch: RecordBatch): void {
    this.group(group).groupProgress.of(batch.tp).startReading().drop(batch, this.clock.now);
  }

  jumped(group: string, tp: TopicPartition, offset: number): void {
    const reader = this.group(group);
    if (reader.plan.assignsByHand) this.subscribers.addPartition(reader, tp);
    reader.groupProgress.of(tp).jumped(offset, this.clock.now);
  }

  committed(group: string, offsets: readonly PartitionOffset[]): void {
    const { groupProgress, membership } = this.group(group);
    groupProgress.commit(offsets);
    membership.isKnown = true;
  }

  offsetsReplaced(group: string, offsets: readonly PartitionOffset[]): void {
    this.group(group).groupProgress.replaceOffsets(offsets);
  }

  deleted(group: string): void {
    this.group(group).membership.isKnown = false;
  }

  assigned(group: string, generation: number, owners: readonly Ownership[]): void {
    const { rebalances, membership } = this.group(group);
    const isCooperative = membership.view.assignor === "cooperative-sticky";
    this.listener.emit(rebalances.finished(generation, owners, isCooperative));
  }

  acknowledged(batch: RecordBatch, baseOffset: number): void {
    const subscribers = this.subscribers.of(batch.tp);
    for (let index = 0; index < subscribers.length; index++)
      subscribers[index].startReading().acknowledged(batch, baseOffset, this.clock.now);
  }

  event(fact: EventFact): void {
    if (fact.type === "rebalance-started") {
      const { rebalances } = this.group(fact.group);
      rebalances.started(fact.reason, fact.node);
      if (fact.reason === "assignment-not-stored") rebalances.droppedOut(fact.group, fact.reason);
    } else if (fact.type === "member-joined") {
      const { membership, rebalances } = this.group(fact.group);
      const members = fact.replaces ? [...membership.view.members.values()] : [];
      rebalances.joined(fact.node, members.find(({ node }) => node === fact.node)?.partitions ?? []);
    } else if (fact.type === "poll-interval-exceeded") {
      this.group(fact.group).rebalances.droppedOut(fact.node, "poll-timeout");
    } else if (fact.type === "process-exited") {
      this.byConsumer.get(fact.node)?.rebalances.droppedOut(fact.node, "closed");
    } else if (fact.type === "member-evicted") {
      // Without a heartbeat thread, slow processing shows as an expired session.
      const { plan, membership, rebalances, zooKeeperTracker } = this.group(fact.group);
      const isSlow =
        !plan.client.rules.heartbeatThread &&
        !zooKeeperTracker &&
        membership.alive.get(fact.node) === "running";
      if (isSlow) rebalances.droppedOut(fact.node, fact.reason);
    }
  }

  state(fact: StateFact): void {
    switch (fact.type) {
      case "member": {
        const { membership, rebalances, zooKeeperTracker } = this.group(fact.group);
        const before = membership.beliefs.get(fact.node);
        membership.beliefs.set(fact.node, fact);
        zooKeeperTracker?.believed(fact);
        rebalances.held(fact.node, before, fact);
        return;
      }
      case "group": {
        const { membership, rebalances } = this.group(fact.group);
        if (fact.phase === "Dead") return;
        const { phase, generation, assignor } = fact;
        rebalances.reached(generation);
        const view = Object.assign(membership.viewOf(fact.node), { phase, generation, assignor });
        if (phase === "Empty" && view === membership.view) rebalances.abandoned();
        return;
      }
      case "group-member": {
        const { memberId, clientId, member: node, partitions } = fact;
        const { membership } = this.group(fact.group);
        const { members } = membership.viewOf(fact.node);
        if (partitions) members.set(memberId, { node, memberId, clientId, partitions });
        else members.delete(memberId);
        if (partitions) membership.isKnown = true;
        return;
      }
      case "coordinator":
        for (const { membership } of this.byOffsetsPartition.get(fact.tp.name) ?? [])
          membership.hostChanged(fact.node, fact.status === "active");
        return;
      case "partition-stored": {
        const { tp, leader } = fact.state;
        for (const { membership, cluster } of (tp.internal && this.byOffsetsPartition.get(tp.name)) || []) {
          membership.leaderStored(leader === NO_LEADER ? null : `${cluster.prefix}broker-${leader}`);
        }
        return;
      }
      case "session-changed": {
        const { client, timeoutUs } = fact.session;
        this.byConsumer
          .get(client)
          ?.zooKeeperTracker?.sessionEnded(fact.state === "expired" ? timeoutUs : null);
        return;
      }
      case "znode-changed":
        this.byConsumer.get(fact.by)?.zooKeeperTracker?.znodeChanged(fact.path, fact.znode !== null, fact.by);
        return;
      case "node": {
        const group = this.groups.get(fact.group ?? "");
        if (group) this.byConsumer.set(fact.node, group);
        if (fact.roles.includes("broker")) this.brokers.add(fact.node);
        return;
      }
      case "process":
        this.processChanged(fact.node, fact.state);
        return;
    }
  }

  isStable(name: string): boolean {
    return isStable(this.group(name));
  }

  /** The group is stable with this consumer in it. One that calls `assign()` has nothing to join. */
  hasTakenIn(name: string, node: string): boolean {
    return (
      this.group(name).plan.assignsByHand || (this.isStable(name) && this.memberNodes(name).includes(node))
    );
  }

  memberNodes(name: string): string[] {
    return [...this.group(name).membership.view.members.values()].map(({ node }) => node);
  }

  snapshot(name: string) {
    const { membership, groupProgress } = this.group(name);
    const { phase: state, generation, assignor, members } = membership.view;
    const committed: ReadonlyMap<TopicPartition, number> = groupProgress.committed;
    return {
      state,
      generation,
      assignor,
      members: [...members.values()],
      committed,
      isKnown: membership.isKnown,
    };
  }

  /** The partitions that have had records for the group, or that it has taken up. */
  progress(name: string): Iterable<PartitionProgress> {
    return this.group(name).groupProgress.partitions.values();
  }

  lag(name: string): number {
    return this.group(name).groupProgress.lag();
  }

  /** One partition's part of the group's lag. */
  partitionLag(name: string, tp: TopicPartition): number {
    const { groupProgress } = this.group(name);
    const progress = groupProgress.partitions.get(tp);
    return progress ? groupProgress.lagOf(progress) : 0;
  }

  endToEnd(name: string): Histogram {
    return this.group(name).groupProgress.endToEnd;
  }

  /** Counts each record once, however often the group processed it. */
  processedCount(name: string): number {
    return this.group(name).groupProgress.processedCount;
  }

  processedRecords(name: string, stream: RecordStream): RangeSet {
    return (
      this.group(name).groupProgress.partitions.get(stream.tp)?.startReading().processedOf(stream) ??
      new RangeSet()
    );
  }

  /** This is valid only after `finish`. */
  skippedRecords(name: string, stream: RecordStream): RangeSet {
    return (
      this.group(name).groupProgress.partitions.get(stream.tp)?.figures.skippedOf(stream) ?? new RangeSet()
    );
  }

  /** Samples each group's lag, so that a peak long before the next commit is not missed. */
  sample(written: Iterable<TopicPartition>): void {
    this.lagSampler.sample(written);
  }

  finish(records: RecordAudit): GroupResults {
    return groupResultsOf(this.groups.values(), (tp) => this.listener.leaderLog(tp), records, this.clock.now);
  }

  private processChanged(node: string, state: ProcessState): void {
    const group = this.byConsumer.get(node);
    if (!group) {
      if (!this.brokers.has(node)) return;
      for (const { membership } of this.groups.values()) membership.brokerChanged(node, state);
      return;
    }
    if (!isAlive(state)) {
      group.rebalances.held(node, group.membership.beliefs.get(node), undefined);
      group.groupProgress.readers.delete(node);
    }
    group.membership.consumerChanged(node, state);
  }

  private group(name: string): AuditedGroup {
    if (this.recent?.plan.name !== name) this.recent = this.groups.get(name);
    if (!this.recent) throw new Error(`There is no group named ${name}.`);
    return this.recent;
  }
}
