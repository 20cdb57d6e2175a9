// Holds the names of a cluster's nodes, topics and clients. It grows as the timeline is checked, in time
// order.

import { distinct } from "../../kernel/collections.ts";
import type { PartitionName } from "../../protocol/partition-name.ts";
import { parsePartitionName } from "../../protocol/partition-name.ts";
import { OFFSETS_TOPIC, TRANSACTION_TOPIC } from "../../protocol/topic-partition.ts";
import type { Release } from "../../protocol/versions/index.ts";
import { limits, pastLimit } from "../schema/limits.ts";
import { type Path, type Problems, quote, suggest } from "../schema/problems.ts";
import { parseSelector, wholeSelectors } from "../schema/selectors.ts";
import {
  type BrokerPlan,
  type ClusterPlan,
  type GroupPlan,
  instancesOf,
  type NodePlan,
  type ProducerPlan,
  type ServerPlan,
  writersIn,
} from "./cluster-plan.ts";

export type NodeKind = "broker" | "quorum" | "producer" | "consumer";

const allKinds: NodeKind[] = ["broker", "quorum", "producer", "consumer"];

export class NameRegistry {
  // Names are unique across clusters, so the registries of all clusters share these.
  readonly nodes: Map<string, NodeKind>;
  readonly brokerNames: Set<string>;
  readonly consumerNames: Set<string>;
  readonly producers: Map<string, ProducerPlan>;
  readonly groups: Map<string, { plan: GroupPlan; members: string[] }>;
  readonly clusters: Map<string, NameRegistry>;
  /** The producers and groups that the timeline has added so far. */
  readonly added: Set<object>;
  readonly #racks: Set<string>;

  readonly prefix: string;
  /** The consumers with settings of their own that have been planned, by what their entries say. */
  readonly programs = new Map<string, GroupPlan>();
  readonly brokerIds = new Set<number>();
  /** The brokers, by name. `resized` has the sizes that `set-config` may have given each thread pool. */
  readonly brokers = new Map<string, { config: BrokerPlan["config"]; resized: Map<string, number[]> }>();
  /** Brokers and KRaft controllers, by name. `newestRelease` is the newest that it may be on by now. */
  readonly servers = new Map<string, { file: ServerPlan["file"]; newestRelease: Release }>();
  readonly partitionCounts = new Map<string, number>();
  /** The selector for the ZooKeeper nodes or the KRaft controllers, whichever this cluster has. */
  readonly quorumSelector: "zookeeper" | "controllers";
  /** Topics that have a name, and may not exist: deleted ones, and those that only clients ask for. */
  readonly absentTopics = new Set<string>();
  mostLogDirs = 1;
  readonly #problems: Problems;
  readonly #internalPartitions = new Map<string, number>();
  readonly #voterKinds: NodeKind[];

  readonly #defaultPartitions: number;
  #partitions = 0;

  /** `first` is the registry of the scenario's own cluster. It is absent when this is that registry. */
  constructor(name: string, cluster: ClusterPlan, problems: Problems, first?: NameRegistry) {
    this.nodes = first?.nodes ?? new Map();
    this.brokerNames = first?.brokerNames ?? new Set();
    this.consumerNames = first?.consumerNames ?? new Set();
    this.producers = first?.producers ?? new Map();
    this.groups = first?.groups ?? new Map();
    this.clusters = first?.clusters ?? new Map();
    this.added = first?.added ?? new Set();
    this.#racks = first ? first.#racks : new Set();
    const base = first ? ["clusters", this.clusters.size - 1] : [];
    this.clusters.set(name, this);
    this.prefix = cluster.prefix;
    this.#problems = problems;
    this.#internalPartitions.set(OFFSETS_TOPIC, cluster.brokerConfig["offsets.topic.num.partitions"]);
    if (cluster.transactionLog)
      this.#internalPartitions.set(TRANSACTION_TOPIC, cluster.transactionLog.partitions);
    this.quorumSelector = cluster.quorum.mode === "kraft" ? "controllers" : "zookeeper";
    for (const broker of cluster.brokers) this.addBroker(broker, [...base, "brokers"]);
    const separate = cluster.quorum.nodes.filter(({ name }) => !this.brokers.has(name));
    this.#voterKinds = separate.length < cluster.quorum.nodes.length ? ["quorum", "broker"] : ["quorum"];
    for (const node of separate) this.#addNode(node, "quorum", []);
    if (cluster.quorum.mode === "kraft") for (const voter of cluster.quorum.nodes) this.#addServer(voter);
    for (const topic of cluster.topics) this.setPartitions(topic.name, topic.partitions, [...base, "topics"]);
    const asked = [
      ...writersIn(cluster).flatMap(({ topics }) => topics.map(({ name }) => name)),
      ...cluster.groups.flatMap(({ topics }) => topics),
    ];
    this.#defaultPartitions = cluster.brokerConfig["num.partitions"];
    for (const topic of asked) this.askFor(topic);
    for (const [index, producer] of cluster.producers.entries()) {
      const path = [...base, "producers", index, "name"];
      // The name of a producer with several instances stands for all of them, so no node may have it.
      for (const name of distinct([producer.name, ...instancesOf(producer)]))
        this.#addNode({ name, rack: producer.rack }, "producer", path);
      this.producers.set(producer.name, producer);
    }
    for (const [index, plan] of cluster.groups.entries()) {
      const path = plan.mirror ? ["mirrors"] : [...base, "groups", index, "name"];
      if (this.groups.has(plan.name))
        problems.fail(path, `A group or a mirror is already called ${quote(plan.name)}. Rename one.`);
      this.groups.set(plan.name, { plan, members: [] });
      for (let member = 0; member < plan.consumers; member++) this.addConsumer(plan.name, path);
    }
  }

  /** A client asks for this topic, which may create it. */
  askFor(topic: string): void {
    if (this.partitionCounts.has(topic)) return;
    this.absentTopics.add(topic);
    this.setPartitions(topic, this.#defaultPartitions, ["brokerConfig", "num.partitions"]);
  }

  setPartitions(topic: string, count: number, path: Path): void {
    this.#partitions += count - (this.partitionCounts.get(topic) ?? 0);
    this.partitionCounts.set(topic, count);
    if (this.#partitions > limits.partitions)
      this.#problems.fail(path, pastLimit("partitions in all", limits.partitions));
  }

  addBroker(broker: BrokerPlan, path: Path): void {
    this.#addNode(broker, "broker", path);
    this.#addServer(broker);
    this.brokerNames.add(broker.name);
    this.brokers.set(broker.name, { config: broker.config, resized: new Map() });
    this.mostLogDirs = Math.max(this.mostLogDirs, broker.config["log.dirs"].length);
    if (this.brokerIds.add(broker.id).size > limits.brokers)
      this.#problems.fail(path, pastLimit("brokers", limits.brokers));
  }

  addConsumer(groupName: string, path: Path): void {
    const group = this.find("group", this.groups, groupName, path);
    if (!group) return;
    if (this.consumerNames.size >= limits.consumers)
      this.#problems.fail(path, pastLimit("consumers in all", limits.consumers));
    const { members, plan } = group;
    if (plan.mirror?.version === 2 && members.length > 0)
      this.#problems.add(path, "MirrorMaker 2 runs as one process here. Use version 1 for more.");
    const name = `${groupName}-${members.length}`;
    this.#addNode({ name, rack: plan.racks[members.length % plan.racks.length] ?? null }, "consumer", path);
    members.push(name);
    this.consumerNames.add(name);
  }

  #addServer({ name, file, release }: ServerPlan): void {
    this.servers.set(name, { file, newestRelease: release });
  }

  #addNode({ name, rack }: NodePlan, kind: NodeKind, path: Path): void {
    if (this.nodes.has(name))
      this.#problems.add(path, `There is already a node called ${quote(name)}. Choose another.`);
    else this.nodes.set(name, kind);
    if (rack !== null) this.#racks.add(rack);
  }

  /** Looks up a name, and reports a problem if it does not exist. */
  find<T>(what: string, among: ReadonlyMap<string, T>, name: string, path: Path): T | undefined {
    if (!among.has(name))
      this.#problems.add(path, `There is no ${what} ${quote(name)}. ${suggest(name, among.keys())}`);
    return among.get(name);
  }

  checkPartition({ topic, partition }: PartitionName, path: Path): void {
    const count =
      this.#internalPartitions.get(topic) ?? this.find("topic", this.partitionCounts, topic, path);
    if (count === undefined || partition < count) return;
    this.#problems.add(
      path,
      `There is no partition ${topic}-${partition} at this time. The last is ${topic}-${count - 1}.`,
    );
  }

  readPartition(text: string, path: Path): PartitionName {
    const name = parsePartitionName(text);
    if (!name)
      return this.#problems.fail(
        path,
        `${quote(text)} is not a partition. Give the topic and the number, as in "orders-0".`,
      );
    this.checkPartition(name, path);
    return name;
  }

  checkTargets(targets: string[], path: Path): NodeKind[] {
    return targets.flatMap((target, index) =>
      this.checkTarget(target, targets.length > 1 ? [...path, index] : path),
    );
  }

  /** Checks a node's name or a selector, and says what kinds of node it can match. */
  checkTarget(text: string, path: Path): NodeKind[] {
    const selector = parseSelector(text);
    switch (selector.kind) {
      case "node": {
        const kind = this.nodes.get(this.prefix + text) ?? this.nodes.get(text);
        if (!kind)
          this.#problems.add(
            path,
            `There is no node or selector ${quote(text)} at this time. ${this.#remedyFor(text)}`,
          );
        return kind ? [kind] : allKinds;
      }
      case "leader":
      case "follower":
      case "followers":
        this.checkPartition(selector, path);
        return ["broker"];
      case "coordinator":
      case "group":
        this.find("group", this.groups, selector.group, path);
        return [selector.kind === "group" ? "consumer" : "broker"];
      case "transaction-coordinator":
        this.find("transactional producer", this.#transactionalNodes(), selector.client, path);
        return ["broker"];
      case "rack":
        if (!this.#racks.has(selector.rack)) {
          this.#problems.add(
            path,
            `There is no rack ${quote(selector.rack)}. ${suggest(selector.rack, this.#racks)}`,
          );
        }
        return allKinds;
      case "site":
        this.find("cluster", this.clusters, selector.site, path);
        return allKinds;
      case "zookeeper":
      case "controllers":
        if (selector.kind !== this.quorumSelector) {
          const mode = this.quorumSelector === "zookeeper" ? "ZooKeeper" : "KRaft";
          this.#problems.add(path, `This cluster runs on ${mode}. Use ${quote(this.quorumSelector)}.`);
        }
        return this.#voterKinds;
      case "controller":
        return this.quorumSelector === "zookeeper" ? ["broker"] : this.#voterKinds;
      case "brokers":
        return ["broker"];
      case "clients":
        return ["producer", "consumer"];
      case "all":
        return allKinds;
    }
  }

  #transactionalNodes(): Map<string, true> {
    const nodes = [
      ...[...this.producers.values()].flatMap((plan) => (plan.transaction ? instancesOf(plan) : [])),
      ...[...this.groups.values()].flatMap(({ plan, members }) => (plan.output?.exactlyOnce ? members : [])),
    ];
    return new Map(nodes.map((node) => [node, true]));
  }

  #remedyFor(text: string): string {
    if (this.groups.has(text)) return `For the whole group, write ${quote(`group:${text}`)}.`;
    const subject = text.slice(text.indexOf(":") + 1);
    const partition = this.partitionCounts.has(subject) ? `${subject}-0` : subject;
    const selectors = text.includes(":")
      ? [
          ...["leader", "follower", "followers"].map(
            (kind) => `${kind}:${parsePartitionName(partition) ? partition : "TOPIC-N"}`,
          ),
          ...["coordinator", "transaction-coordinator", "group", "rack", "site"].map(
            (kind) => `${kind}:${subject}`,
          ),
        ]
      : [...this.nodes.keys(), ...wholeSelectors];
    return suggest(text, selectors);
  }
}
