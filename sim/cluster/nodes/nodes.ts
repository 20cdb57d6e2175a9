import type { Probe } from "../../protocol/facts/index.ts";
import type { NodeKind, Roles } from "../../protocol/facts/timeline.ts";
import type { Catalog } from "../../protocol/topic-partition.ts";
import { type Release, type Rules, rulesOf } from "../../protocol/versions/index.ts";
import type { ClusterPlan, ServerPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Host } from "../../world/host.ts";
import type { MachineProfile } from "../../world/machines.ts";
import type { Site } from "../../world/site.ts";
import { Supervisor } from "../../world/supervisor.ts";
import type { World } from "../../world/world.ts";
import { configOn, type Launcher } from "./control-plane.ts";

const STARTUP: Record<NodeKind, keyof MachineProfile> = {
  broker: "brokerStartupUs",
  zookeeper: "zooKeeperStartupUs",
  controller: "controllerStartupUs",
  producer: "clientStartupUs",
  consumer: "clientStartupUs",
};

export interface NodeSpec {
  name: string;
  roles: Roles;
  rack: string | null;
  /** A broker's id, or a consumer's place in its group. */
  id?: number;
  group?: string;
  /** Given for brokers and KRaft controllers, which each have a release of their own. */
  server?: ServerPlan;
  ephemeral?: boolean;
  runsOnce?: boolean;
  /** Given for producers and consumers, which each have a client of their own. */
  rules?: Rules;
  /** A client whose process of time 0 has long been writing. */
  isEstablished?: boolean;
}

export interface Node extends NodeSpec {
  readonly host: Host;
  readonly supervisor: Supervisor;
  /** The cluster that it is part of, or a client of. */
  readonly catalog: Catalog;
  /** What is installed on its host, and so what its next process will run. */
  release: Release;
  /** It has stopped by itself at least once, as a consumer does after its `maxMessages`. */
  hasFinished?: boolean;
}

/** The cluster that a node belongs to, and the place where the node stands. */
export interface Home {
  readonly plan: ClusterPlan;
  readonly catalog: Catalog;
  readonly site: Site | null;
  /** The `inter.broker.protocol.version` in the brokers' files now. Only under ZooKeeper does it change. */
  readonly interBrokerVersion: Release;
}

export function namesOf(nodes: readonly Pick<Node, "name">[]): string[] {
  return nodes.map(({ name }) => name);
}

/** Every node of a run, each on a host of its own. */
export class Nodes {
  readonly byName = new Map<string, Node>();

  constructor(
    readonly world: World,
    readonly probe: Probe,
  ) {}

  /** The node is not started. */
  add(spec: NodeSpec, home: Home, launcherOn: (host: Host) => Launcher): Node {
    const { probe } = this;
    const { plan, catalog, site } = home;
    const { name, roles, rack, id = -1, group = null, server, ephemeral, runsOnce } = spec;
    const [kind] = roles;
    const host = this.world.addHost(name, rack);
    host.site = site;
    probe.state({ type: "node", node: name, roles, id: kind === "broker" ? id : -1, rack, group });
    const launcher = launcherOn(host);
    const supervisor = new Supervisor(host, {
      startupUs: this.world.profile.machine[STARTUP[kind]],
      ephemeral,
      runsOnce,
      launch(process, warm) {
        const { release } = node;
        const isAsPlanned = release === plan.release && home.interBrokerVersion === plan.metadataVersion;
        const rules =
          !server || isAsPlanned ? (spec.rules ?? plan.rules) : rulesOf(release, home.interBrokerVersion);
        const context = { process, probe, release, rules, catalog };
        return launcher(warm && spec.isEstablished ? { ...context, isEstablished: true } : context, warm);
      },
      changed(state, reason) {
        probe.state({ type: "process", node: name, state });
        if (reason !== null) probe.event({ type: "process-exited", node: name, reason });
      },
    });
    const node: Node = { ...spec, host, supervisor, catalog, release: plan.release };
    this.byName.set(name, node);
    this.install(node, server?.release ?? null);
    return node;
  }

  /** The node's next process runs this release. Clients and ZooKeeper servers keep theirs. */
  install(node: Node, release: Release | null): void {
    if (!node.server || release === null) return;
    node.release = release;
    this.probe.state({
      type: "release-installed",
      node: node.name,
      release,
      config: configOn(node.server, release),
    });
  }

  where(test: (node: Node) => boolean): Node[] {
    return [...this.byName.values()].filter(test);
  }
}
