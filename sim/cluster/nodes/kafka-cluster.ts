import { Admin, type AdminTask } from "../../clients/admin/admin.ts";
import { EarlierWrites } from "../../log/earlier-writes.ts";
import { LogManager } from "../../log/log-manager.ts";
import type { Observer } from "../../observe/observer.ts";
import type { ClusterImage } from "../../protocol/cluster-image.ts";
import type { Roles } from "../../protocol/facts/timeline.ts";
import { Catalog } from "../../protocol/topic-partition.ts";
import type { Release } from "../../protocol/versions/index.ts";
import type { AddedConsumer } from "../../scenario/plan/actions.ts";
import type { BrokerPlan, ClusterPlan, GroupPlan, ProducerPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { isReplaced } from "../../scenario/plan/transactions.ts";
import { Process } from "../../world/process.ts";
import { Site } from "../../world/site.ts";
import type { ClusterStart, ControlPlane } from "./control-plane.ts";
import { collectGarbage } from "./garbage-collection.ts";
import { GroupNodes } from "./group-nodes.ts";
import { initialImage } from "./initial-image.ts";
import { initialBatches, type Preload, preloadsByBroker } from "./initial-logs.ts";
import type { Node, NodeSpec, Nodes } from "./nodes.ts";
import { ProducerNode } from "./producer-node.ts";

export type Members = Pick<GroupNodes, "launcher" | "slow" | "seek">;

export interface Group {
  readonly plan: GroupPlan;
  readonly members: Members;
  /** Where its hosts stand. A mirror's may be far from its source. */
  readonly site: Site | null;
  size: number;
  /** The consumers that join it, each with the settings that it runs with. */
  readonly joiners: Map<Node, GroupPlan>;
}

/** One cluster and its clients, built from a plan and running at time 0. */
export class KafkaCluster {
  readonly catalog: Catalog;
  interBrokerVersion: Release;
  readonly producers = new Map<string, ProducerNode>();
  readonly groups = new Map<string, Group>();
  readonly site: Site | null;
  readonly bootstrap: number[];
  private readonly plane: ControlPlane;
  private admin: Admin | null = null;

  constructor(
    readonly plan: ClusterPlan,
    private readonly run: Plan,
    private readonly nodes: Nodes,
    observer: Observer,
    makePlane: (start: ClusterStart) => ControlPlane,
  ) {
    const { world } = nodes;
    this.catalog = new Catalog(plan.prefix);
    this.interBrokerVersion = plan.metadataVersion;
    this.site = plan.link && new Site(plan.link);
    this.bootstrap = plan.brokers.map(({ id }) => id);
    const later = run.timeline.flatMap((action) =>
      action.do === "set-metadata-version" && action.cluster === plan.prefix
        ? action.features.metadataVersion
        : [],
    );
    const image = initialImage(plan, this.catalog, world);
    const start = { plan, catalog: this.catalog, image, metadataVersions: [plan.metadataVersion, ...later] };
    observer.begin(start);
    this.plane = makePlane(start);
    const batches = initialBatches(start);
    for (const batch of batches) if (batch.stream) observer.records.existed(batch);
    const preloads = preloadsByBroker(batches, start);

    const quorum = separateQuorumNodes(plan).map((spec) =>
      nodes.add(spec, this, (host) => this.plane.quorumNode(spec, host)),
    );
    const brokers = plan.brokers.map((broker) => this.addBroker(broker, preloads.get(broker.id), image));
    const producers = plan.producers.flatMap((producer) => {
      observer.records.countersOf(producer.name);
      return producer.addedUs === undefined ? this.addProducer(producer) : [];
    });
    for (const { supervisor } of [...quorum, ...brokers, ...producers]) supervisor.boot(true);
    for (const { name, output } of plan.groups) if (output) observer.records.countersOf(name);
    for (const group of plan.groups) if (!group.mirror && group.addedUs === undefined) this.addGroup(group);
  }

  /** The caller starts the broker. Only one of time 0 has `preloads` and an `image`. */
  addBroker(broker: BrokerPlan, preloads: readonly Preload[] = [], image?: ClusterImage): Node {
    const { name, id, rack, ephemeral } = broker;
    const isVoter = this.plan.quorum.nodes.some((voter) => voter.name === name);
    const roles: Roles = isVoter ? ["broker", "controller"] : ["broker"];
    const node = this.nodes.add({ name, id, rack, roles, server: broker, ephemeral }, this, (host) => {
      const network = differences(broker.network, this.run.network);
      const disk = differences(broker.disk, this.run.disk);
      host.override({ network, disk });
      const logs = new LogManager(host, broker.config["log.dirs"], this.plan.rules, this.nodes.probe);
      for (const { batch, segmentBytes } of preloads) logs.open(batch.tp).preload(batch, segmentBytes);
      if (image && this.run.establishedProducers)
        logs.earlierWrites = new EarlierWrites(
          id,
          image,
          preloads.map(({ batch }) => batch),
        );
      const launch = this.plane.broker(broker, logs, host);
      return (context, warm) => {
        logs.rules = context.rules;
        return launch(context, warm);
      };
    });
    collectGarbage(node, broker.gc, this.nodes);
    return node;
  }

  /** The caller starts its instances. */
  addProducer(producer: ProducerPlan): Node[] {
    const { nodes, plan } = this;
    const node = new ProducerNode(producer, this.bootstrap, nodes.world, this.run.timeline);
    const { rack, client } = producer;
    const isEstablished = this.run.establishedProducers;
    this.producers.set(producer.name, node);
    return [...node.instances.keys()].map((name) => {
      const spec = { name, rack, roles: ["producer"], rules: client.rules, isEstablished } as const;
      const added: Node = nodes.add(spec, this, () => (context) => {
        const program = node.launch(context);
        context.process.onExit((reason) => {
          if (reason !== null && isReplaced(producer, plan, nodes.world.clock.now)) added.supervisor.stop();
        });
        return program;
      });
      return added;
    });
  }

  /** The caller starts the consumer. */
  addConsumer(group: Group, added?: AddedConsumer): Node {
    const { name, racks } = group.plan;
    const own = added?.program ?? group.plan;
    const id = group.size++;
    const rack = racks.length > 0 ? racks[id % racks.length] : null;
    const spec = {
      name: `${name}-${id}`,
      roles: ["consumer"],
      rack,
      id,
      group: name,
      rules: own.client.rules,
      runsOnce: own !== group.plan,
      isEstablished: this.run.establishedProducers,
    } as const;
    const { plan, catalog, interBrokerVersion } = this;
    const finish = () => {
      node.hasFinished = true;
      node.supervisor.stop();
    };
    const node: Node = this.nodes.add(spec, { plan, catalog, interBrokerVersion, site: group.site }, () =>
      group.members.launcher(id, finish, added),
    );
    if (!added?.assign) group.joiners.set(node, own);
    return node;
  }

  /** Runs an operator's command, from a host that no fault touches. */
  administer(task: AdminTask, done: (error: string | null) => void): void {
    if (!this.admin) {
      const { world, probe } = this.nodes;
      const host = world.addHost(`${this.plan.prefix}(admin)`, null);
      host.site = this.site;
      const process = new Process(host, 0);
      host.process = process;
      const context = { process, probe, rules: this.plan.rules, catalog: this.catalog };
      this.admin = new Admin(context, this.bootstrap, this.plan.release);
    }
    this.admin.perform(task, done);
  }

  /** Its consumers start at the group's own time. A mirror brings its own members, at its own site. */
  addGroup(plan: GroupPlan, mirror?: Pick<Group, "members" | "site">): void {
    const servers = this.plan.quorum.nodes.map(({ name }) => name);
    const { members, site } = mirror ?? {
      members: new GroupNodes(plan, this.bootstrap, servers),
      site: this.site,
    };
    const group = { plan, members, site, size: 0, joiners: new Map() };
    this.groups.set(plan.name, group);
    const consumers = Array.from({ length: plan.consumers }, () => this.addConsumer(group));
    const boot = () => {
      for (const { supervisor } of consumers) supervisor.boot(plan.startUs === 0);
    };
    if (plan.startUs === 0) boot();
    else this.nodes.world.clock.timer(boot).at(plan.startUs);
  }
}

/** The members of the quorum that have hosts of their own. */
function separateQuorumNodes({ quorum }: ClusterPlan): NodeSpec[] {
  if (quorum.mode === "zookeeper") return quorum.nodes.map((node) => ({ ...node, roles: ["zookeeper"] }));
  return quorum.nodes
    .filter(({ combined }) => !combined)
    .map((server) => ({ name: server.name, rack: server.rack, roles: ["controller"], server }));
}

function differences<Profile extends object>(own: Profile, usual: Profile): Partial<Profile> {
  const entries = Object.entries(own).filter(([key, value]) => value !== usual[key as keyof Profile]);
  return Object.fromEntries(entries) as Partial<Profile>;
}
