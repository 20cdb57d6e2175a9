import type { Clock } from "../kernel/clock.ts";
import { distinct, sumOf } from "../kernel/collections.ts";
import { MS } from "../kernel/time.ts";
import type { PartitionState } from "../protocol/cluster-image.ts";
import type { SendError } from "../protocol/errors.ts";
import type { Throttle } from "../protocol/facts/data.ts";
import type { EventFact, Probe, StateFact, View } from "../protocol/facts/index.ts";
import { offsetsPartitionOf } from "../protocol/hashes.ts";
import type { RecordBatch } from "../protocol/records.ts";
import { OFFSETS_TOPIC, type TopicPartition, TRANSACTION_TOPIC } from "../protocol/topic-partition.ts";
import type { TrafficReport } from "../report/report.ts";
import { hasCoordinator } from "../scenario/plan/cluster-plan.ts";
import type { Plan } from "../scenario/plan/plan.ts";
import { CanaryScore } from "./audit/canary.ts";
import { GroupAudit } from "./audit/groups/audit.ts";
import { auditMirrors, withoutMirrorFindings, withoutMirrors } from "./audit/mirrors/audit.ts";
import { RecordAudit } from "./audit/records/audit.ts";
import { strandedCount } from "./audit/records/stranded.ts";
import { TransactionAudit } from "./audit/transactions/audit.ts";
import { OutputReader } from "./audit/transactions/output-reader.ts";
import { definitionOf } from "./explain/events/index.ts";
import type { KeyChange } from "./explain/findings/keys.ts";
import { type StoryLine, storyOf } from "./explain/story.ts";
import { unfinishedAtEnd } from "./explain/unfinished/unfinished.ts";
import { CatchUpTracker } from "./metrics/catch-up.ts";
import { ReassignmentTracker } from "./metrics/reassignments.ts";
import { MetricSampler, type MetricSeries } from "./metrics/sampler.ts";
import { RackTraffic } from "./metrics/traffic.ts";
import { type Figures, figuresOf, outcomeOf, type UnjudgedOutcome } from "./outcome.ts";
import { ClusterView } from "./view/cluster-view.ts";
import { NO_REPLICAS } from "./view/hosted-partitions.ts";
import { type DerivedEvent, type EventOf, eventOf, type NotableEvent } from "./view/notable-event.ts";
import type { StoredMetadata } from "./view/stored-metadata.ts";
import type { ObservedCluster } from "./view/topology.ts";

/** A listener receives each fact after the observer has processed it. */
export interface Listener {
  begin?(cluster: ObservedCluster): void;
  /** `fact` is absent for an event that the observer derived. */
  event?(event: NotableEvent, fact?: EventFact): void;
  state?(fact: StateFact): void;
  view?(view: View): void;
  acknowledged?(batch: RecordBatch, baseOffset: number): void;
  /** `batch` is null for records that failed before they had a partition. */
  failed?(producer: string, error: SendError, count: number, batch: RecordBatch | null): void;
  received?(node: string, batches: readonly RecordBatch[]): void;
  processed?(group: string, batch: RecordBatch, firstUs: number, gapUs: number): void;
}

/** Receives the facts that all nodes state, and builds the report from them. It never acts on the run. */
export class Observer implements Probe {
  readonly clusterView: ClusterView;
  readonly records: RecordAudit;
  readonly groups: GroupAudit;
  readonly transactions: TransactionAudit;
  /** By pipeline. */
  readonly outputs = new Map<string, OutputReader>();
  private readonly sampler: MetricSampler;
  private readonly rackTraffic: RackTraffic;
  private readonly catchUp: CatchUpTracker;
  readonly reassignments: ReassignmentTracker;
  private readonly canary: CanaryScore | null;
  private readonly keyChanges: KeyChange[] = [];
  private readonly listeners: Listener[] = [];

  constructor(
    plan: Plan,
    private readonly clock: Clock,
  ) {
    const { keyChanges, listeners } = this;
    const clusterView = new ClusterView(plan, clock, (tp, event) => this.partitionChanged(tp, event));
    const groups = new GroupAudit(plan, clock, {
      leaderLog: (tp) => clusterView.logs.best(tp),
      existingCount: (tp) => this.records.existingCounts.get(tp) ?? 0,
      emit: (fact) => this.event(fact),
      state: (fact) => this.state(fact),
      received(node, batches) {
        for (let index = 0; index < listeners.length; index++) listeners[index].received?.(node, batches);
      },
      processed(group, batch, firstUs, gapUs) {
        for (let index = 0; index < listeners.length; index++)
          listeners[index].processed?.(group, batch, firstUs, gapUs);
      },
    });
    this.records = new RecordAudit(clock, {
      acknowledged(batch, baseOffset) {
        groups.acknowledged(batch, baseOffset);
        for (let index = 0; index < listeners.length; index++)
          listeners[index].acknowledged?.(batch, baseOffset);
      },
      failed(...failure) {
        for (const listener of listeners) listener.failed?.(...failure);
      },
      keysMoved: (moved) => keyChanges.push({ ...moved, atMs: clock.now / MS }),
    });
    this.clusterView = clusterView;
    this.groups = groups;
    this.transactions = new TransactionAudit(this.records);
    this.rackTraffic = new RackTraffic(clusterView.topology);
    this.catchUp = new CatchUpTracker(clusterView);
    this.reassignments = new ReassignmentTracker(clusterView, this.catchUp);
    this.canary = plan.canary && new CanaryScore(plan.canary, clock);
    if (this.canary) this.subscribe(this.canary);
    const count = (name: keyof StoredMetadata["counts"]) =>
      sumOf(clusterView.allMetadata, (metadata) => metadata.counts[name]);
    this.sampler = new MetricSampler(plan, clock, {
      cluster: () => ({
        ActiveControllerCount: clusterView.controllers.size,
        OfflinePartitionsCount: count("offline"),
        PreferredReplicaImbalanceCount: count("imbalanced"),
        LeaderElectionRateAndTimeMs: count("elections"),
        UncleanLeaderElectionsPerSec: count("uncleanElections"),
        ...this.canary?.sample(),
      }),
      replicas: (broker) => clusterView.hostedPartitions.get(broker)?.counts() ?? NO_REPLICAS,
      lag: (group) => groups.lag(group),
    });
  }

  get events(): readonly NotableEvent[] {
    return this.clusterView.eventIndex.events;
  }

  get metrics(): readonly MetricSeries[] {
    return this.sampler.series;
  }

  /** When `sample` is next due. */
  get nextSampleUs(): number {
    return this.sampler.nextUs;
  }

  subscribe(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** Called once for each cluster, before any of its nodes starts. */
  begin(cluster: ObservedCluster): void {
    const { clusterView } = this;
    clusterView.begin(cluster);
    const metadata = clusterView.metadataOf({ name: cluster.plan.prefix });
    for (const { name, output } of cluster.plan.groups)
      if (output)
        this.outputs.set(name, new OutputReader(name, output.topic, metadata, clusterView, this.groups));
    for (const listener of this.listeners) listener.begin?.(cluster);
  }

  /** The plan has gained producers or groups while the run goes on. */
  clientsAdded(): void {
    for (const metadata of this.clusterView.allMetadata) {
      const { cluster } = metadata;
      this.clusterView.topology.addClients(cluster);
      this.groups.addGroups(cluster.plan, (partition) =>
        metadata.nodeOf(metadata.stored(cluster.catalog.partition(OFFSETS_TOPIC, partition))?.leader ?? -1),
      );
    }
  }

  event(fact: EventFact): void {
    const { clusterView } = this;
    this.groups.event(fact);
    // The first controller belongs to the state at time 0, which makes no events.
    if (fact.type === "controller-elected" && this.clock.now === 0) return;
    if (fact.type === "log-truncated") clusterView.logs.truncated(fact);
    if ("tp" in fact && fact.tp.internal) return;
    const event = this.record(fact, fact);
    this.reassignments.event(event, fact);
    if (fact.type === "log-truncated") {
      clusterView.truncated(fact.tp, { event: event as EventOf<"log-truncated">, dropped: fact.dropped });
    }
  }

  state(fact: StateFact): void {
    this.clusterView.apply(fact);
    this.groups.state(fact);
    this.catchUp.state(fact);
    if (fact.type === "process") {
      this.sampler.processChanged(fact.node, fact.state, this.clusterView.topology.isUp(fact.node));
    }
    for (const listener of this.listeners) listener.state?.(fact);
  }

  throttled(throttle: Throttle): void {
    const event = this.clusterView.throttles.add(throttle);
    if (throttle.type === "producer_byte_rate")
      this.records.throttled(
        this.clusterView.topology.fleetOf(throttle.client) ?? throttle.client,
        throttle.throttleTimeUs,
      );
    if (event) this.record(event, event);
  }

  expose(view: View): void {
    if (view.kind === "logs") this.clusterView.logs.disks.set(view.node, view.logs);
    if (view.kind === "meters") {
      this.sampler.attach(view);
      this.rackTraffic.attach(view);
    }
    for (const listener of this.listeners) listener.view?.(view);
  }

  stored(tp: TopicPartition): PartitionState | undefined {
    return this.clusterView.stored(tp);
  }

  storedPartitions(): PartitionState[] {
    return this.clusterView.allMetadata.flatMap((metadata) => metadata.all());
  }

  activeController(prefix: string): string | null {
    return this.clusterView.activeController(prefix);
  }

  sample(): void {
    this.groups.sample(this.clusterView.logs.written);
    this.sampler.sample();
    this.catchUp.sample();
  }

  /** In place of `sample`, in a run that will give only its `figures`. */
  skipSample(): void {
    this.sampler.skip();
  }

  /** Returns the traffic since the start of the run. */
  traffic(): TrafficReport {
    return this.rackTraffic.total();
  }

  /**
   * Returns the story so far. Lines that need the final audit, such as stalls and losses, come only with
   * `finish`.
   */
  story(): StoryLine[] {
    return storyOf(this.clusterView);
  }

  /** `rollingRestarts` has a clause for each rolling restart that has not finished. */
  finish(rollingRestarts: readonly string[] = []): UnjudgedOutcome {
    const { clusterView, keyChanges, sampler } = this;
    const audits = this.audit();
    const stranded = new Map<TopicPartition, number>();
    for (const streamAudit of this.records.streamAudits.values()) {
      const { tp } = streamAudit.stream;
      stranded.set(tp, (stranded.get(tp) ?? 0) + strandedCount(streamAudit, this.records, clusterView));
    }
    return outcomeOf(clusterView, {
      stranded,
      ...audits,
      unfinished: unfinishedAtEnd(
        { ...audits, streams: this.records.streamAudits.values(), rollingRestarts },
        clusterView,
      ),
      keyChanges,
      sampler,
      copies: this.reassignments.results(),
      canary: this.canary?.report(),
      traffic: this.traffic(),
    });
  }

  /** In place of `finish`, where nobody will read the report. */
  figures(): Figures {
    return figuresOf(this.clusterView, this.audit());
  }

  private audit() {
    const { clusterView } = this;
    const { logs } = clusterView;
    const records = this.records.finish((tp) => ({
      leader: logs.liveLeader(tp),
      all: logs.replicas(tp).map((replica) => replica.log),
    }));
    const groups = this.groups.finish(this.records);
    const mirrors = auditMirrors(records, this);
    return {
      records: withoutMirrors(records, clusterView),
      groups: withoutMirrorFindings(groups, mirrors),
      transactions: this.transactions.finish(),
      mirrors,
    };
  }

  /** Changes to an internal topic make no events, except that a new leader is a new coordinator. */
  private partitionChanged(tp: TopicPartition, event: DerivedEvent): void {
    if (!tp.internal) {
      this.record(event);
      return;
    }
    const { plan } = this.clusterView.metadataOf(tp).cluster;
    if (event.type !== "leader-elected" && event.type !== "partition-offline") return;
    const node = event.type === "leader-elected" ? event.node : null;
    if (tp.topic === TRANSACTION_TOPIC) {
      const { previous, reason } = event;
      const clients = this.clusterView.topology.coordinatedBy(tp);
      if (clients.length > 0)
        this.record({ type: "transaction-coordinator-moved", clients, node, previous, reason });
      return;
    }
    for (const { name, addedUs = 0 } of plan.groups.filter(hasCoordinator)) {
      if (addedUs > this.clock.now) continue;
      if (offsetsPartitionOf(name, plan.brokerConfig["offsets.topic.num.partitions"]) !== tp.partition)
        continue;
      this.record({
        type: "coordinator-moved",
        group: name,
        node,
        previous: event.previous,
        reason: event.reason,
      });
    }
  }

  private record(body: EventFact | DerivedEvent, fact?: EventFact): NotableEvent {
    const { clusterView } = this;
    const event = eventOf(clusterView.eventIndex.events.length, this.clock.now / MS, body);
    const causes = definitionOf(event).causes(event, clusterView);
    if (causes.some(Boolean))
      event.causes = distinct(causes.flatMap((cause) => cause?.id ?? [])).sort((a, b) => a - b);
    clusterView.add(event);
    for (const listener of this.listeners) listener.event?.(event, fact);
    return event;
  }
}
