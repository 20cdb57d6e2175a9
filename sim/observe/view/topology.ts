import { entryOf, groupedBy, highest } from "../../kernel/collections.ts";
import { listed } from "../../kernel/wording.ts";
import type { ClusterImage } from "../../protocol/cluster-image.ts";
import type { NodeKind } from "../../protocol/facts/timeline.ts";
import { offsetsPartitionOf } from "../../protocol/hashes.ts";
import { type BrokerConfig, withOverrides } from "../../protocol/settings/index.ts";
import type { Catalog, TopicPartition } from "../../protocol/topic-partition.ts";
import { type BrokerRules, type Release, rulesOf } from "../../protocol/versions/index.ts";
import {
  type ClusterPlan,
  type GroupPlan,
  instanceConfig,
  instancesOf,
  type ProducerPlan,
  writersIn,
} from "../../scenario/plan/cluster-plan.ts";
import type { ProcessState } from "../../world/supervisor.ts";

/** A cluster as it stands at time 0. */
export interface ObservedCluster {
  plan: ClusterPlan;
  catalog: Catalog;
  image: ClusterImage;
}

export interface KnownNode {
  readonly name: string;
  /** Its main role. A combined node is a broker. */
  readonly kind: NodeKind;
  /** The id of a broker, or -1 for any other node. */
  readonly id: number;
  readonly rack: string | null;
  readonly group: string | null;
  state: ProcessState;
}

/** The clusters and nodes of the run, with each node's settings and whether its process is up. */
export class Topology {
  readonly clusters: ObservedCluster[] = [];
  readonly nodes = new Map<string, KnownNode>();
  private readonly byKind = new Map<NodeKind, KnownNode[]>();
  private readonly byGroup = new Map<string, string[]>();
  private readonly groups = new Map<string, { plan: GroupPlan; cluster: ObservedCluster }>();
  /** The release that each broker and KRaft controller runs, with the settings that follow from its file. */
  private readonly installed = new Map<string, { release: Release; config: BrokerConfig }>();
  /** The newest image of each cluster that had other dynamic settings than the one before. */
  private readonly images = new Map<ObservedCluster, ClusterImage>();
  /** The nodes of each producer that has several instances, and the producer of each such node. */
  private readonly instances = new Map<string, string[]>();
  private readonly fleets = new Map<string, string>();
  private readonly writers = new Map<string, { plan: ProducerPlan; cluster: ObservedCluster }>();
  private readonly brokerConfigs = new Map<string, BrokerConfig>();

  addCluster(cluster: ObservedCluster): void {
    this.clusters.push(cluster);
    for (const broker of cluster.plan.brokers) this.install(broker.name, broker);
    this.addClients(cluster);
  }

  addClients(cluster: ObservedCluster): void {
    for (const plan of writersIn(cluster.plan)) this.writers.set(plan.name, { plan, cluster });
    for (const plan of cluster.plan.groups) this.groups.set(plan.name, { plan, cluster });
    for (const producer of cluster.plan.producers.filter(({ instances }) => instances > 1)) {
      const nodes = instancesOf(producer);
      this.instances.set(producer.name, nodes);
      for (const node of nodes) this.fleets.set(node, producer.name);
    }
  }

  addNode(node: KnownNode): void {
    this.nodes.set(node.name, node);
    entryOf(this.byKind, node.kind, () => []).push(node);
    if (node.group !== null) entryOf(this.byGroup, node.group, () => []).push(node.name);
  }

  /** The name must be that of a group or a mirror. */
  group(name: string): { plan: GroupPlan; cluster: ObservedCluster } {
    const group = this.groups.get(name);
    if (!group) throw new Error(`There is no group named ${name}.`);
    return group;
  }

  /** Every consumer that the group has had, running or not. */
  consumersOf(group: string): readonly string[] {
    return this.byGroup.get(group) ?? [];
  }

  /** The instances of a producer that has several, or the members of a pipeline. Any other name is a node's own. */
  nodesOf(name: string): readonly string[] {
    return this.isPipeline(name) ? this.consumersOf(name) : (this.instances.get(name) ?? [name]);
  }

  /** Whether this is a group that writes to a topic. */
  isPipeline(name: string): boolean {
    return Boolean(this.groups.get(name)?.plan.output);
  }

  /** Takes the name of a producer or a pipeline, or that of one of its nodes. */
  writerOf(name: string): ProducerPlan | undefined {
    const group = this.nodes.get(name)?.group;
    if (group) return this.isPipeline(group) ? this.writers.get(group)?.plan : undefined;
    return this.writers.get(this.fleets.get(name) ?? name)?.plan;
  }

  transactionalIdOf(node: string): string | undefined {
    const writer = this.writerOf(node);
    if (!writer?.transaction) return undefined;
    return instanceConfig(writer, Number(node.slice(writer.name.length + 1)))["transactional.id"];
  }

  /** The nodes whose transactional ids belong to this partition of a transaction log. */
  coordinatedBy(tp: TopicPartition): string[] {
    const cluster = this.clusterOf(tp.name);
    const partitions = cluster.plan.brokerConfig["transaction.state.log.num.partitions"];
    return [...this.nodes.keys()].filter((node) => {
      const id = this.transactionalIdOf(node);
      return (
        id !== undefined &&
        this.writers.get(this.clientOf(node))?.cluster === cluster &&
        offsetsPartitionOf(id, partitions) === tp.partition
      );
    });
  }

  /** The producer that a node is one of several instances of. */
  fleetOf(node: string): string | undefined {
    return this.fleets.get(node);
  }

  /** The producer, group or mirror that a client's node belongs to. */
  clientOf(node: string): string {
    return this.nodes.get(node)?.group ?? this.fleets.get(node) ?? node;
  }

  /** Finds the cluster by the prefix of a broker's, a quorum node's or a partition's name. */
  clusterOf(name: string): ObservedCluster {
    if (this.clusters.length === 1) return this.clusters[0];
    return highest(this.clusters, ({ plan }) => (name.startsWith(plan.prefix) ? plan.prefix.length : -1));
  }

  /**
   * Returns the settings in force on a broker. Any other name gets those of a broker without settings of its
   * own.
   */
  configOf(broker: string): BrokerConfig {
    return entryOf(this.brokerConfigs, broker, () => {
      const cluster = this.clusterOf(broker);
      const { brokerConfig, decidedByController } = cluster.plan;
      const dynamic = this.images.get(cluster)?.dynamicConfig(this.nodes.get(broker)?.id ?? -1);
      return withOverrides(this.installed.get(broker)?.config ?? brokerConfig, {
        ...decidedByController,
        ...dynamic,
      });
    });
  }

  /** Returns the rules of the release that a broker runs. */
  rulesOf(broker: string): BrokerRules {
    const { plan } = this.clusterOf(broker);
    const { release = plan.release } = this.installed.get(broker) ?? {};
    return release === plan.release ? plan.rules : rulesOf(release, plan.metadataVersion);
  }

  install(server: string, installed: { release: Release; config: BrokerConfig }): void {
    this.installed.set(server, installed);
    this.brokerConfigs.delete(server);
  }

  reconfigure(cluster: ObservedCluster, image: ClusterImage): void {
    this.images.set(cluster, image);
    this.brokerConfigs.clear();
  }

  /** The settings that were changed while the cluster ran: the default of all brokers, and each one's own. */
  dynamicSettings(cluster: ObservedCluster): Pick<ClusterImage, "clusterConfig" | "brokerConfigs"> {
    return this.images.get(cluster) ?? cluster.image;
  }

  quorumOf(name: string): string[] {
    return this.clusterOf(name).plan.quorum.nodes.map((node) => node.name);
  }

  kindOf(node: string): NodeKind | undefined {
    return this.nodes.get(node)?.kind;
  }

  ofKind(kind: NodeKind, cluster?: ObservedCluster): KnownNode[] {
    return (this.byKind.get(kind) ?? []).filter((node) => !cluster || this.clusterOf(node.name) === cluster);
  }

  /** Whether its program has started and not ended. It may be paused. */
  isUp(node: string): boolean {
    const state = this.nodes.get(node)?.state;
    return state === "running" || state === "paused" || state === "stopping";
  }

  /**
   * Names a set of nodes briefly, as in "the other brokers and ZooKeeper". `apart` is the other side of a
   * cut.
   */
  describe(names: readonly string[], apart: readonly string[] = []): string {
    const excluded = new Set(apart);
    const byKind = groupedBy(
      names.filter((name) => !excluded.has(name)),
      (name) => `${this.kindOf(name)} ${this.clusterOf(name).plan.prefix}`,
    );
    const parts = [...byKind.values()].flatMap((members) => {
      const kind = this.kindOf(members[0]) ?? "broker";
      const cluster = this.clusterOf(members[0]);
      const all = this.countOf(kind, cluster);
      const others =
        all -
        [...excluded].filter((name) => this.kindOf(name) === kind && this.clusterOf(name) === cluster).length;
      if (members.length < 2 || members.length < others || this.fleets.has(members[0]))
        return this.withFleetsNamed(members);
      const where = cluster.plan.prefix && ` of ${cluster.plan.prefix.slice(0, -1)}`;
      const plural = (kind === "zookeeper" ? "ZooKeeper nodes" : `${kind}s`) + where;
      if (others < all) return `the other ${plural}`;
      // The scenario's own cluster has no name to tell it from the others by.
      if (this.clusters.length > 1 && !where) return `${members.length} ${plural}`;
      if (apart.length === 0) return `${all === 2 ? "Both" : `All ${all}`} ${plural}`;
      return kind === "zookeeper" && !where ? "ZooKeeper" : `the ${plural}`;
    });
    return listed(parts, 4).replace(/(?<= )(All|Both) /g, (word) => word.toLowerCase());
  }

  private countOf(kind: NodeKind, cluster: ObservedCluster): number {
    return (this.clusters.length > 1 ? this.ofKind(kind, cluster) : (this.byKind.get(kind) ?? [])).length;
  }

  private withFleetsNamed(nodes: readonly string[]): string[] {
    return [...groupedBy(nodes, (node) => this.fleets.get(node) ?? node)].flatMap(([name, own]) => {
      const { length } = this.nodesOf(name);
      if (own.length < Math.min(3, length) || length === 1) return own;
      return `${own.length < length ? own.length : length === 2 ? "Both" : `All ${length}`} instances of ${name}`;
    });
  }
}
