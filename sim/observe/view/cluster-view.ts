import type { Clock } from "../../kernel/clock.ts";
import { entryOf, highest } from "../../kernel/collections.ts";
import { NO_LEADER, type PartitionState } from "../../protocol/cluster-image.ts";
import type { StateFact } from "../../protocol/facts/index.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { BROKER_IDS } from "../../protocol/znodes.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import type { ProcessState } from "../../world/supervisor.ts";
import { EventIndex } from "./event-index.ts";
import { HostedPartitions } from "./hosted-partitions.ts";
import { Logs } from "./logs.ts";
import type { DerivedEvent, EventOf, NotableEvent } from "./notable-event.ts";
import { isDeregistration } from "./notable-event.ts";
import { StoredMetadata } from "./stored-metadata.ts";
import { Throttles } from "./throttles.ts";
import { type ObservedCluster, Topology } from "./topology.ts";
import { Transactions } from "./transactions.ts";

export interface Truncation {
  event: EventOf<"log-truncated">;
  dropped: readonly RecordBatch[];
}

const REGISTRATIONS = `${BROKER_IDS}/`;

/** The true state of every cluster in the run, built from the facts that nodes state. No node has this view. */
export class ClusterView {
  readonly topology = new Topology();
  readonly eventIndex = new EventIndex(this.topology);
  readonly throttles: Throttles;
  readonly transactions: Transactions;
  readonly allMetadata: StoredMetadata[] = [];
  readonly logs = new Logs(this.topology, (tp) => this.metadataOf(tp));
  readonly truncations = new Map<TopicPartition, Truncation[]>();
  /** What each broker that is up has been told about its partitions. */
  readonly hostedPartitions = new Map<string, HostedPartitions>();
  /** The brokers that the metadata store counts as alive. */
  readonly registered = new Set<string>();
  /** The nodes that believe they are the controller, and the epoch of each. */
  readonly controllers = new Map<string, number>();

  constructor(
    readonly plan: Plan,
    readonly clock: Clock,
    private readonly changed: (tp: TopicPartition, event: DerivedEvent) => void,
  ) {
    this.throttles = new Throttles(clock, this.topology);
    this.transactions = new Transactions(clock, (name) => this.metadataOf({ name }).cluster.plan.prefix);
  }

  get nowUs(): number {
    return this.clock.now;
  }

  begin(cluster: ObservedCluster): void {
    const { topology, clock, changed } = this;
    const { plan, catalog } = cluster;
    topology.addCluster(cluster);
    for (const { name } of plan.brokers) this.registered.add(name);
    const isRegistered = (broker: string) => this.registered.has(broker);
    this.allMetadata.push(new StoredMetadata(cluster, topology, clock, { changed, isRegistered }));
    if (plan.quorum.mode === "zookeeper") this.controllers.set(catalog.broker(plan.quorum.controller), 0);
  }

  metadataOf({ name }: { name: string }): StoredMetadata {
    const { allMetadata, topology } = this;
    return allMetadata.length === 1
      ? allMetadata[0]
      : allMetadata[topology.clusters.indexOf(topology.clusterOf(name))];
  }

  stored(tp: TopicPartition): PartitionState | undefined {
    return this.metadataOf(tp).stored(tp);
  }

  /** Of the nodes that believe they are the controller, returns the one that was elected last. */
  activeController(prefix: string): string | null {
    const claims = [...this.controllers].filter(
      ([node]) => this.topology.clusterOf(node).plan.prefix === prefix,
    );
    return claims.length > 0 ? highest(claims, ([, epoch]) => epoch)[0] : null;
  }

  add(event: NotableEvent): void {
    this.eventIndex.add(event);
    if (event.type === "broker-registered") {
      this.registered.add(event.node);
      this.metadataOf({ name: event.node }).brokerRegistered();
    }
    if (isDeregistration(event)) this.registered.delete(event.node);
  }

  truncated(tp: TopicPartition, truncation: Truncation): void {
    entryOf(this.truncations, tp, () => []).push(truncation);
  }

  apply(fact: StateFact): void {
    switch (fact.type) {
      case "node": {
        const {
          node: name,
          roles: [kind],
          id,
          rack,
          group,
        } = fact;
        this.topology.addNode({ name, kind, id, rack, group, state: "stopped" });
        return;
      }
      case "release-installed":
        this.topology.install(fact.node, fact);
        this.hostedPartitions.get(fact.node)?.recount();
        return;
      case "process":
        this.processChanged(fact.node, fact.state);
        return;
      case "controller-role":
        if (fact.role === "none") this.controllers.delete(fact.node);
        else this.controllers.set(fact.node, fact.epoch);
        return;
      case "znode-changed":
        // A clean shutdown gives up the registration without any event.
        if (!fact.znode && fact.path.startsWith(REGISTRATIONS)) {
          this.registered.delete(`${fact.cluster}broker-${fact.path.slice(REGISTRATIONS.length)}`);
        }
        return;
      case "partition-stored":
        this.metadataOf(fact.state.tp).store(fact.state);
        return;
      case "segments":
        this.logs.written.add(fact.tp);
        return;
      case "transaction":
        this.transactions.stored(fact);
        return;
      case "partition-deleted":
        this.metadataOf(fact.tp).delete(fact.tp);
        return;
      case "replica":
        if (fact.state && fact.state.leader !== NO_LEADER) this.metadataOf(fact.tp).checkLeader(fact.state);
        this.hostedPartitions.get(fact.node)?.update(fact.tp, fact.state);
        return;
      case "broker-metadata":
        if (!this.metadataOf({ name: fact.node }).learn(fact.image)) return;
        for (const hostedPartitions of this.hostedPartitions.values()) hostedPartitions.recount();
        return;
    }
  }

  private processChanged(name: string, state: ProcessState): void {
    const node = this.topology.nodes.get(name);
    if (!node) return;
    node.state = state;
    const isUp = this.topology.isUp(name);
    if (!isUp) this.controllers.delete(name);
    if (node.kind !== "broker") return;
    const metadata = this.metadataOf(node);
    if (isUp) entryOf(this.hostedPartitions, name, () => new HostedPartitions(node.id, metadata));
    else this.hostedPartitions.delete(name);
    if (!isUp) metadata.brokerEnded();
  }
}
