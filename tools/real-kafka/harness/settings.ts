// The properties files of the servers. Apart from sizes, whatever the scenario does not set keeps Kafka's default.

import type { Release } from "../../../sim/protocol/versions/index.ts";
import { type BrokerPlan, clusterNameOf } from "../../../sim/scenario/plan/cluster-plan.ts";
import { logDirectories } from "./disks.ts";
import { VERSIONS } from "./installation.ts";
import { nodeIdOf } from "./metadata-store.ts";
import type { Mirroring, Settings, Site } from "./scenario.ts";
import { BROKER_PORT, type Testbed } from "./testbed.ts";

const ZOOKEEPER_PORT = 2181;
const CONTROLLER_PORT = 9093;
const MIRROR_TOPICS = [
  "checkpoints.topic",
  "heartbeats.topic",
  "offset.storage",
  "status.storage",
  "config.storage",
];

export function zooKeeperSettings(testbed: Testbed, name: string, tickUs: number): Settings {
  const peers = quorumAddresses(testbed).map((address, index) => [
    `server.${index + 1}`,
    `${address}:2888:3888`,
  ]);
  return {
    dataDir: testbed.path("data", name),
    clientPort: ZOOKEEPER_PORT,
    tickTime: tickUs / 1000,
    initLimit: 10,
    syncLimit: 5,
    preAllocSize: 512,
    // A single server then starts as a quorum of one, and logs what the harness waits for.
    standaloneEnabled: false,
    "admin.enableServer": false,
    ...Object.fromEntries(peers),
  };
}

export function controllerSettings(testbed: Testbed, name: string): Settings {
  const { written } = testbed.scenario;
  return {
    ...sharedSettings(testbed, testbed.scenario, name, written.kraft?.config ?? written.brokerConfig),
    "process.roles": "controller",
    "node.id": nodeIdOf(name),
    listeners: controllerListener(testbed, name),
  };
}

export function brokerSettings(testbed: Testbed, site: Site, broker: BrokerPlan): Settings {
  const { cluster, written } = site;
  const listed = Array.isArray(written.brokers) ? written.brokers : [];
  const own = listed.find(({ id }, index) => (id ?? index) === broker.id)?.config;
  const listener = `PLAINTEXT://${testbed.network.address(broker.name)}:${BROKER_PORT}`;
  const isVoter = cluster.quorum.nodes.some(({ name }) => name === broker.name);
  return {
    ...sharedSettings(testbed, site, broker.name, written.brokerConfig),
    ...(cluster.quorum.mode === "kraft"
      ? { "process.roles": isVoter ? "broker,controller" : "broker", "node.id": broker.id }
      : {
          "broker.id": broker.id,
          "inter.broker.protocol.version": protocolVersionOf(cluster.metadataVersion),
          // The topic of the warm-up must go, and before 1.0 this is off.
          "delete.topic.enable": true,
        }),
    ...(broker.rack && { "broker.rack": broker.rack }),
    ...own,
    "log.dirs": logDirectories(testbed.path("data", broker.name), broker).join(","),
    listeners: isVoter ? `${listener},${controllerListener(testbed, broker.name)}` : listener,
    "advertised.listeners": listener,
  };
}

export function mirrorSettings(testbed: Testbed, { plan, target }: Mirroring): Settings {
  const source = testbed.scenario;
  const [from, to] = [source, target].map(({ cluster }) => clusterNameOf(cluster));
  const replicas = Math.min(2, target.cluster.brokers.length);
  const checkpointS = Math.ceil(plan.checkpointIntervalUs / 1e6);
  const renames = [...plan.topics].some(([original, copy]) => original !== copy);
  return {
    clusters: `${from},${to}`,
    [`${from}.bootstrap.servers`]: testbed.bootstrapOf(source)["bootstrap.servers"],
    [`${to}.bootstrap.servers`]: testbed.bootstrapOf(target)["bootstrap.servers"],
    [`${from}->${to}.enabled`]: true,
    topics: [...plan.topics.keys()].join(","),
    groups: plan.failovers.map((pair) => pair.from).join(","),
    ...(!renames && {
      "replication.policy.class": "org.apache.kafka.connect.mirror.IdentityReplicationPolicy",
    }),
    [`${to}.offset.flush.interval.ms`]: plan.commitIntervalUs / 1000,
    "offset.lag.max": plan.offsetLagMax,
    "sync.group.offsets.enabled": true,
    "sync.group.offsets.interval.seconds": checkpointS,
    "emit.checkpoints.interval.seconds": checkpointS,
    // By default it looks for groups every ten minutes, and the scenario's are new.
    "refresh.groups.interval.seconds": checkpointS,
    // Heartbeats would start a second worker, for the way back.
    "emit.heartbeats.enabled": false,
    "sync.topic.acls.enabled": false,
    [`${to}.plugin.discovery`]: "service_load",
    "replication.factor": replicas,
    "offset-syncs.topic.replication.factor": Math.min(3, source.cluster.brokers.length),
    ...Object.fromEntries(MIRROR_TOPICS.map((topic) => [`${topic}.replication.factor`, replicas])),
  };
}

function sharedSettings(testbed: Testbed, site: Site, name: string, given: Settings | undefined): Settings {
  const { network } = testbed;
  const { quorum, brokers } = site.cluster;
  const voters = quorum.nodes.map(
    ({ name }) => `${nodeIdOf(name)}@${network.address(name)}:${CONTROLLER_PORT}`,
  );
  const zooKeepers = quorumAddresses(testbed).map((address) => `${address}:${ZOOKEEPER_PORT}`);
  return {
    "offsets.topic.replication.factor": Math.min(3, brokers.length),
    "transaction.state.log.replication.factor": Math.min(3, brokers.length),
    "transaction.state.log.min.isr": Math.min(2, brokers.length),
    "log.cleaner.dedupe.buffer.size": 4_000_000,
    ...given,
    "log.dirs": testbed.path("data", name),
    ...(quorum.mode === "kraft"
      ? { "controller.quorum.voters": voters.join(","), "controller.listener.names": "CONTROLLER" }
      : { "zookeeper.connect": zooKeepers.join(",") }),
  };
}

/** Before 1.0, a release's name has three parts. */
function protocolVersionOf(release: Release): string {
  return release.startsWith("0.") ? (VERSIONS[release] ?? release).replace(/\.\d+$/, "") : release;
}

function controllerListener({ network }: Testbed, name: string): string {
  return `CONTROLLER://${network.address(name)}:${CONTROLLER_PORT}`;
}

function quorumAddresses({ scenario, network }: Testbed): string[] {
  return scenario.cluster.quorum.nodes.map(({ name }) => network.address(name));
}
