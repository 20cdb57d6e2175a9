// A producer or a consumer. One that a fault can target, or that exits when it is fenced, has a host and a process to
// itself. The rest run on the observer's host, in one process for each library.

import {
  clusterNameOf,
  type GroupPlan,
  instanceConfig,
  type ProducerPlan,
  type Weighted,
} from "../../../sim/scenario/plan/cluster-plan.ts";
import { OWN_JAVA } from "./libraries.ts";
import { PAYLOAD_FILE } from "./payload.ts";
import type { RunData } from "./run-data.ts";
import type { RealScenario, Settings, Site, WrittenClient, WrittenGroup } from "./scenario.ts";
import { SUPERVISOR_DELAY_MS } from "./server.ts";
import type { Subprocess } from "./subprocess.ts";
import type { Process, Testbed } from "./testbed.ts";

export interface ClientPlan {
  name: string;
  rack: string | null;
  group: string | null;
  site: Site;
  library: string;
  /** Empty without transactions. */
  transactionalId: string;
  /** Null for a consumer that the timeline adds. */
  startUs: number | null;
  /** The driver's request that starts it, given time 0. */
  request(zeroUs: number, connection: Settings): { do: string } & Record<string, unknown>;
}

export function clientPlans(scenario: RealScenario): ClientPlan[] {
  const sites = scenario.mirroring ? [scenario, scenario.mirroring.target] : [scenario];
  return sites.flatMap((site) => clientsAt(site, scenario).map((client) => ({ ...client, site })));
}

function clientsAt(
  { cluster, written }: Site,
  { plan, mirroring }: RealScenario,
): Omit<ClientPlan, "site">[] {
  const producers = cluster.producers.map((producer, index) =>
    producerPlan(producer, written.producers?.[index]),
  );
  const consumers = cluster.groups.flatMap((group, index) => {
    const added = plan.timeline.filter(
      (action) => action.do === "add-consumer" && action.group === group.name,
    );
    // MirrorMaker writes a group's offsets under the same id in the target.
    const id = mirroring?.plan.failovers.find(({ to }) => to === group.name)?.from ?? group.name;
    return Array.from({ length: group.consumers + added.length }, (_, member) =>
      consumerPlan(group, id, member, written.groups?.[index]),
    );
  });
  return [...producers, ...consumers];
}

function producerPlan(
  producer: ProducerPlan,
  { config = {}, client = OWN_JAVA }: WrittenClient = {},
): Omit<ClientPlan, "site"> {
  const inTurn = (items: Weighted[]) => items.flatMap(({ name, weight }) => Array(weight).fill(name));
  return {
    ...producer,
    group: null,
    library: client,
    transactionalId: producer.config["transactional.id"],
    request: (zeroUs, connection) => ({
      ...producer,
      do: "producer",
      topics: inTurn(producer.topics),
      keys: inTurn(producer.keys),
      sinceUs: Math.max(zeroUs + producer.startUs, Date.now() * 1000 - 200_000),
      stopUs: Math.min(zeroUs + producer.stopUs, Number.MAX_SAFE_INTEGER),
      config: { ...config, ...connection },
    }),
  };
}

function consumerPlan(
  group: GroupPlan,
  id: string,
  member: number,
  { config = {}, client = OWN_JAVA, writesTo }: WrittenGroup = {},
): Omit<ClientPlan, "site"> {
  const { output } = group;
  const transactionalId = output ? instanceConfig(output.producer, member)["transactional.id"] : "";
  const name = `${group.name}-${member}`;
  const rack = group.racks[member % group.racks.length] ?? null;
  return {
    name,
    rack,
    group: group.name,
    library: client,
    transactionalId,
    startUs: member < group.consumers ? group.startUs : null,
    request: (_, connection) => ({
      ...group,
      do: "consumer",
      readsCommitted: group.config["isolation.level"] === "read_committed",
      output: output && {
        ...output.producer,
        topic: output.topic,
        config: {
          ...writesTo?.config,
          ...connection,
          ...(transactionalId && { "transactional.id": transactionalId }),
        },
      },
      config: {
        ...(output?.exactlyOnce && { "isolation.level": "read_committed" }),
        ...config,
        ...connection,
        "group.id": id,
        ...(group.commit !== "auto" && { "enable.auto.commit": false }),
        ...(group.static && { "group.instance.id": name }),
        ...(rack && group.rackAware && { "client.rack": rack }),
      },
    }),
  };
}

export function hasOwnHost(client: ClientPlan, { plan }: RealScenario): boolean {
  if (client.transactionalId) return true;
  const matches = [
    client.name,
    `group:${client.group}`,
    `rack:${client.rack}`,
    `site:${clusterNameOf(client.site.cluster)}`,
    "clients",
    "all",
  ];
  return plan.timeline
    .flatMap((action) => [
      ...(("target" in action && action.target) || []),
      ...("from" in action ? action.from : []),
    ])
    .some((target) => matches.includes(target));
}

export class Client implements Process {
  readonly name: string;
  readonly rack: string | null;
  running = false;
  private subprocess: Subprocess;
  private closed: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly testbed: Testbed,
    readonly plan: ClientPlan,
    private readonly clientStarts: RunData["clientStarts"],
    shared: Subprocess | null,
  ) {
    this.name = plan.name;
    this.rack = plan.rack;
    this.subprocess = shared ?? testbed.launchLibrary(plan.library, this.name);
  }

  get host(): Subprocess {
    return this.subprocess;
  }

  async start(): Promise<void> {
    if (this.running) return;
    this.running = true;
    await this.closed;
    if (!this.subprocess.running) {
      await this.testbed.network.plugIn(this.name);
      this.testbed.note("launched", this.name);
      this.subprocess = this.testbed.launchLibrary(this.plan.library, this.name);
    }
    const life = this.clientStarts.length;
    const journal = `${this.name}.${life}.journal`;
    this.clientStarts.push({ node: this.name, journal });
    const connection = { ...this.testbed.bootstrapOf(this.plan.site), "client.id": this.name };
    const request = this.plan.request(this.testbed.zero * 1000, connection);
    const exitsOnError = this.plan.transactionalId !== "";
    if (exitsOnError) this.supervise(this.subprocess).catch(() => {});
    const files = { journal: this.testbed.path(journal), payload: this.testbed.path("data", PAYLOAD_FILE) };
    await this.subprocess.ask({ ...request, name: this.name, life, exitsOnError, ...files });
  }

  /** Starts it again after it has exited by itself, unless a later producer has taken over its transactional id. */
  private async supervise(subprocess: Subprocess): Promise<void> {
    const { testbed, plan } = this;
    await subprocess.exited;
    if (!this.running || this.subprocess !== subprocess || testbed.ended) return;
    this.running = false;
    testbed.note("exited", this.name);
    const nowUs = (Date.now() - testbed.zero) * 1000;
    const isReplaced = testbed.scenario.cluster.producers.some(
      ({ config, startUs }) =>
        config["transactional.id"] === plan.transactionalId &&
        startUs > (plan.startUs ?? 0) &&
        startUs <= nowUs,
    );
    if (isReplaced) return;
    await testbed.sleep(SUPERVISOR_DELAY_MS);
    await this.start();
  }

  async tell(message: object): Promise<void> {
    if (this.running) await this.subprocess.ask({ do: "tell", name: this.name, message });
  }

  async kill(): Promise<void> {
    if (this.running) this.testbed.note("killed", this.name);
    this.running = false;
    this.subprocess.signal("SIGKILL");
    await this.subprocess.exited;
  }

  async stop(): Promise<void> {
    if (!this.running) return;
    this.running = false;
    this.testbed.note("stopping", this.name);
    const subprocess = this.subprocess;
    this.closed = Promise.allSettled([subprocess.ask({ do: "close", name: this.name })]).then(async () => {
      subprocess.signal("SIGKILL");
      await subprocess.exited;
      this.testbed.note("exited", this.name);
    });
    await this.closed;
  }

  async powerOff(): Promise<void> {
    await this.testbed.network.unplug(this.name);
    await this.kill();
  }

  pause(): () => void {
    return this.subprocess.pause();
  }

  exited(): Promise<unknown> {
    return this.closed;
  }

  async setProcessingTime(us: number | null): Promise<void> {
    const group = this.testbed.scenario.cluster.groups.find(({ name }) => name === this.plan.group);
    if (group) await this.tell({ processingTimeUs: us ?? group.processingTimeUs });
  }
}
