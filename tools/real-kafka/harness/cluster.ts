// A real cluster, brought to the state that a scenario has at time 0.

import { isOlder, oldestOf, type Release } from "../../../sim/protocol/versions/index.ts";
import type { BrokerPlan } from "../../../sim/scenario/plan/cluster-plan.ts";
import { Client, clientPlans, hasOwnHost } from "./client.ts";
import { borrowsTools, type Installations } from "./installation.ts";
import { OWN_JAVA } from "./libraries.ts";
import { MetadataStore, OFFSETS_TOPIC, type StoreEntry } from "./metadata-store.ts";
import { mirrorNodeOf, RealMirror } from "./mirror.ts";
import type { RunData } from "./run-data.ts";
import type { RealScenario } from "./scenario.ts";
import { Server, STARTED } from "./server.ts";
import { brokerSettings, controllerSettings, zooKeeperSettings } from "./settings.ts";
import type { Subprocess } from "./subprocess.ts";
import { type Process, Testbed } from "./testbed.ts";

/** The host of the admin client and of the clients that no fault hits. */
const OBSERVER = "observer";
const WARM_UP_TOPIC = "warm-up";
const QUORUM_SETTLES_MS = 2500;
const HEARTBEAT_MS = { zookeeper: 6000, kraft: 2000 };
const CLUSTER_ID = "aGlnaHdhdGVyLWNsdXN0ZQ";
const TARGET_ID = "aGlnaHdhdGVyLXRhcmdldA";

export type Assignments = Record<string, number[][]>;

export function testbedFor(scenario: RealScenario, installations: Installations, directory: string): Testbed {
  const { cluster, plan, mirroring } = scenario;
  const nodes = [
    ...cluster.brokers,
    ...plan.timeline.flatMap((action) => (action.do === "add-broker" ? [action.broker] : [])),
    ...cluster.quorum.nodes,
    ...(mirroring ? [...mirroring.target.cluster.brokers, { name: mirrorNodeOf(mirroring) }] : []),
    ...clientPlans(scenario).filter((client) => hasOwnHost(client, scenario)),
  ];
  const hosts = new Set([...nodes.map(({ name }) => name), OBSERVER]);
  return new Testbed(scenario, installations, directory, [...hosts]);
}

export class RealCluster {
  /** Runs the operator's tools and reads Kafka's files. It has the newest release, which can read them all. */
  readonly observer: Subprocess;
  /** A combined node is here and in `brokers`. */
  readonly quorum: Server[];
  readonly brokers = new Map<number, Server>();
  readonly mirror: RealMirror | null;
  readonly clients: Client[];
  readonly clientStarts: RunData["clientStarts"] = [];
  /** One for each release, since a disk must be formatted by the release that will use it. */
  private readonly drivers: Map<Release, Subprocess>;
  /** Runs the Java client of the scenario's release. */
  private readonly ownJava: Subprocess;
  private metadataVersion: Release;

  constructor(readonly testbed: Testbed) {
    const { scenario } = testbed;
    const { quorum, brokers, release, metadataVersion } = scenario.cluster;
    this.metadataVersion = metadataVersion;
    this.drivers = new Map(scenario.releases.map((each) => [each, testbed.launch("driver", OBSERVER, each)]));
    this.observer = this.driverOn(this.newestRelease);
    for (const broker of brokers) this.addBroker(broker);
    this.mirror =
      scenario.mirroring &&
      new RealMirror(testbed, scenario.mirroring, (server) => this.formatFor(TARGET_ID, server));
    this.quorum = quorum.nodes.map((node, index) => {
      if (quorum.mode === "zookeeper") {
        const settings = zooKeeperSettings(testbed, node.name, quorum.tickUs);
        return new Server(testbed, "zookeeper", node, settings, (server) =>
          server.write("myid", String(index + 1)),
        );
      }
      const combined = [...this.brokers.values()].find(({ name }) => name === node.name);
      return (
        combined ??
        new Server(testbed, "controller", node, controllerSettings(testbed, node.name), this.format)
      );
    });
    this.ownJava = borrowsTools(release) ? testbed.launchLibrary(OWN_JAVA, OBSERVER) : this.driverOn(release);
    const shared = new Map([[OWN_JAVA, this.ownJava]]);
    const sharedBy = (library: string) => {
      const driver = shared.get(library) ?? testbed.launchLibrary(library, OBSERVER);
      shared.set(library, driver);
      return driver;
    };
    this.clients = clientPlans(scenario).map(
      (plan) =>
        new Client(
          testbed,
          plan,
          this.clientStarts,
          hasOwnHost(plan, scenario) ? null : sharedBy(plan.library),
        ),
    );
  }

  get processes(): Process[] {
    const mirror = this.mirror ? [...this.mirror.brokers, this.mirror.worker] : [];
    return [...new Set([...this.brokers.values(), ...this.quorum]), ...mirror, ...this.clients];
  }

  addBroker(broker: BrokerPlan): Server {
    const server = new Server(
      this.testbed,
      "broker",
      broker,
      brokerSettings(this.testbed, this.testbed.scenario, broker),
      this.format,
    );
    this.brokers.set(broker.id, server);
    return server;
  }

  /** `placed` pins topics whose placement the scenario leaves to Kafka. */
  async bringUp(placed: Assignments): Promise<void> {
    const { cluster, written } = this.testbed.scenario;
    if (cluster.quorum.mode === "kraft" && this.quorum.length > 1) {
      // With a head start it usually wins the first election, which saves holding others.
      await this.quorum[0].start();
      await this.testbed.until(() => this.quorum[0].hasLogged(/Completed transition to/));
    }
    for (const server of this.quorum) await server.start();
    if (cluster.quorum.mode === "zookeeper") {
      await this.testbed.until(() => this.quorum.every((server) => server.hasLogged(STARTED)));
      // The first broker to start wins the election.
      const controller = this.brokers.get(cluster.quorum.controller);
      await controller?.start();
      await this.testbed.until(() => controller?.hasLogged(/successfully elected/) ?? true);
    }
    for (const server of this.brokers.values()) await server.start();
    await this.testbed.until(() => [...this.brokers.values()].every((server) => server.hasLogged(STARTED)));
    await this.testbed.until(async () => (await this.store()).liveBrokers.size === this.brokers.size);
    if (cluster.quorum.mode === "kraft") await this.electFirstVoter();
    const topics = cluster.topics.map((topic, index) => ({
      ...topic,
      assignment: topic.assignment ?? placed[topic.name] ?? [],
      config: written.topics?.[index]?.config ?? {},
    }));
    await this.administer({ do: "create-topics", topics });
    await this.placeOffsetsTopic(placed[OFFSETS_TOPIC] ?? []);
    await this.setQuotas();
    await Promise.all([this.warmUp(), this.mirror?.startTarget()]);
    await this.mirror?.startCopying();
  }

  /** Leaves the cluster to itself for a while. This takes little CPU time. */
  async settle(): Promise<void> {
    // Followers of new partitions back off for a second when they fetch before their leader is ready.
    await this.testbed.sleep(1500);
    // Without this, each run would have its pings or heartbeats in the same phase at time 0.
    await this.testbed.sleep(Math.random() * HEARTBEAT_MS[this.testbed.scenario.cluster.quorum.mode]);
  }

  /** Without an assignment Kafka creates the topic itself, with these settings, for the first group. */
  private async placeOffsetsTopic(assignment: number[][]): Promise<void> {
    if (assignment.length === 0) return;
    const config = {
      "cleanup.policy": "compact",
      "compression.type": "producer",
      "segment.bytes": 104_857_600,
    };
    await this.administer({ do: "create-topics", topics: [{ name: OFFSETS_TOPIC, assignment, config }] });
  }

  /** A quota is set on each client's `client.id`, and `*` is the default for every id. */
  private async setQuotas(): Promise<void> {
    const quotas = (this.testbed.scenario.written.quotas ?? []).flatMap(({ client, ...rates }) => {
      const named = this.clients.filter(({ name, plan }) => (plan.group ?? name) === client);
      return (client === "*" ? [null] : named.map(({ name }) => name)).map((id) => ({ id, rates }));
    });
    if (quotas.length > 0) await this.administer({ do: "set-quotas", quotas });
  }

  administer<Result = true>(
    request: { do: string } & Record<string, unknown>,
    timeoutMs = 60_000,
  ): Promise<Result> {
    const timeouts = {
      "default.api.timeout.ms": timeoutMs,
      "request.timeout.ms": Math.min(timeoutMs, 30_000),
    };
    return this.observer.ask({ ...request, config: { ...this.testbed.bootstrap, ...timeouts } });
  }

  /** As `kafka-features --release-version` does, which brings that release's other features along. */
  async setMetadataVersion(to: Release): Promise<void> {
    const change = [
      isOlder(to, this.metadataVersion) ? "downgrade" : "upgrade",
      isOlder(this.newestRelease, "4.0") ? "--metadata" : "--release-version",
      to,
    ];
    const servers = this.testbed.bootstrap["bootstrap.servers"];
    await this.observer.ask({ do: "features", arguments: ["--bootstrap-server", servers, ...change] });
    this.metadataVersion = to;
  }

  async store(): Promise<MetadataStore> {
    return new MetadataStore(await this.storeEntries());
  }

  /** What a majority of the quorum has on disk. */
  async storeEntries(): Promise<StoreEntry[]> {
    const [request, folder] =
      this.testbed.scenario.cluster.quorum.mode === "kraft"
        ? ["metadata-log", "__cluster_metadata-0"]
        : ["transaction-log", "version-2"];
    const logs = await Promise.all(
      this.quorum.map(({ disks }) =>
        this.observer.ask<StoreEntry[]>({ do: request, directory: disks.find(folder) }),
      ),
    );
    const end = (log: StoreEntry[]) => log.at(-1)?.position ?? -1;
    return logs.toSorted((a, b) => end(b) - end(a))[Math.floor(logs.length / 2)] ?? [];
  }

  private readonly format = async (server: Server): Promise<void> => {
    if (this.testbed.scenario.cluster.quorum.mode === "kraft") await this.formatFor(CLUSTER_ID, server);
  };

  private async formatFor(clusterId: string, server: Server): Promise<void> {
    const version = oldestOf([this.metadataVersion, server.release]);
    await this.driverOn(server.release).ask({
      do: "format",
      arguments: ["format", "-t", clusterId, "-c", server.settingsFile, "--release-version", version],
    });
  }

  private get newestRelease(): Release {
    const { releases } = this.testbed.scenario;
    return releases[releases.length - 1];
  }

  private driverOn(release: Release): Subprocess {
    return this.drivers.get(release) as Subprocess;
  }

  /** A scenario's first voter leads at time 0. Any other leader is paused until the rest have replaced it. */
  private async electFirstVoter(): Promise<void> {
    const leader = async () => {
      const { controller } = await this.store();
      return this.quorum.find(({ name }) => name === controller);
    };
    // Two voters cannot elect anyone while one of them is paused.
    if (this.quorum.length < 3) return;
    for (let other = await leader(); other !== this.quorum[0]; other = await leader()) {
      const resume = other?.pause();
      await this.testbed.until(async () => (await leader()) !== other);
      resume?.();
      await this.testbed.sleep(QUORUM_SETTLES_MS);
    }
  }

  private async warmUp(): Promise<void> {
    const size = this.brokers.size;
    const topic = { name: WARM_UP_TOPIC, partitions: size, replicationFactor: Math.min(3, size) };
    await this.administer({ do: "create-topics", topics: [{ ...topic, assignment: [], config: {} }] });
    const transactions = this.clients.some(({ plan }) => plan.transactionalId);
    const request = { do: "warm-up", topic: WARM_UP_TOPIC, transactions, config: this.testbed.bootstrap };
    const subprocesses = new Set([this.ownJava, ...this.clients.map((client) => client.host)]);
    for (const subprocess of subprocesses) await subprocess.ask(request);
    await this.administer({ do: "delete-topic", topic: WARM_UP_TOPIC });
    await this.testbed.until(async () => {
      const store = await this.store();
      const inSync = [...store.partitions.values()].every(
        ({ isr, replicas }) => isr.length === replicas.length,
      );
      return inSync && store.assignment(WARM_UP_TOPIC).length === 0;
    });
  }
}
