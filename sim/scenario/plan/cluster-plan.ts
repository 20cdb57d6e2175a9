// The part of a plan that describes one cluster: its servers, topics and clients.

import type { CommitStyle } from "../../clients/consumer/application.ts";
import type { Poison } from "../../clients/consumer/poison.ts";
import type { PartitionerName } from "../../clients/producer/partitioner-factory.ts";
import type { SingleSends } from "../../clients/producer/send-steps.ts";
import type { TransactionSchedule } from "../../clients/producer/transactional-application.ts";
import { isKeyHash } from "../../protocol/hashes.ts";
import type { ClientQuotas } from "../../protocol/quotas.ts";
import {
  type BrokerConfig,
  type ConsumerConfig,
  type ProducerConfig,
  type TopicConfig,
  withOverrides,
} from "../../protocol/settings/index.ts";
import type { Release, Rules } from "../../protocol/versions/index.ts";
import type { DiskProfile, NetworkProfile } from "../../world/profiles.ts";
import { MAIN_CLUSTER } from "../schema/selectors.ts";
import type { ClientProfile } from "./client-profiles.ts";

export interface ClusterPlan {
  /**
   * This goes before the names of the cluster's brokers, quorum nodes and partitions. It is empty for the
   * first cluster.
   */
  prefix: string;
  /** The link between this cluster's site and the others. It is null for the first cluster. */
  link: NetworkProfile | null;
  /** The scenario's `kafka`. It is the release of each client and server that has none of its own. */
  release: Release;
  /** The metadata version at time 0. Under ZooKeeper, it is the brokers' `inter.broker.protocol.version`. */
  metadataVersion: Release;
  /** The rules of `release` and `metadataVersion`. Each server uses the rules of its own release. */
  rules: Rules;
  brokers: BrokerPlan[];
  /** What is in force at time 0: `brokerConfig` with its defaults, and with `decidedByController` over it. */
  brokerConfig: BrokerConfig;
  /** The settings that the KRaft controllers decide, whatever the brokers have. It is empty under ZooKeeper. */
  decidedByController: Partial<BrokerConfig>;
  /** The min ISR at time 0 of topics that set none. `path` is the name by which `--set` changes it. */
  defaultMinIsr: { value: number; path: string };
  quorum: ZooKeeperPlan | KRaftPlan;
  /** The users' topics. */
  topics: TopicPlan[];
  offsetsTopic: TopicPlan;
  /** `__transaction_state`. It is null if nobody uses transactions, or if there are too few brokers to create it. */
  transactionLog: TopicPlan | null;
  /** By topic, for those that hold data at time 0. */
  existing: ReadonlyMap<string, ExistingData>;
  producers: ProducerPlan[];
  groups: GroupPlan[];
  quotas: ClientQuotas;
}

export interface NodePlan {
  name: string;
  rack: string | null;
}

/** A broker or a KRaft controller. */
export interface ServerPlan extends NodePlan {
  /** The release on which the server first starts. */
  release: Release;
  /** Only the settings in the server's file. `config` is derived from them again when the release changes. */
  file: Partial<BrokerConfig>;
  config: BrokerConfig;
}

export interface VoterPlan extends ServerPlan {
  /** It runs in a broker's process, and has that broker's name, rack, release and settings. */
  combined: boolean;
}

export interface BrokerPlan extends ServerPlan {
  id: number;
  /** Its disk is empty whenever it is started again. */
  ephemeral: boolean;
  network: NetworkProfile;
  disk: DiskProfile;
  gc: GcPauses[];
}

/**
 * One kind of garbage collection. `everyUs` is the mean time from the end of one pause to the start of the
 * next.
 */
export interface GcPauses {
  everyUs: number;
  shortestUs: number;
  longestUs: number;
}

export interface CanaryPlan {
  producer: string;
  group: string;
  /** The preferred leader of each of the canary's partitions. */
  brokers: string[];
  /** Probes a second, for each partition. */
  rate: number;
  startUs: number;
  /** A probe that takes longer has failed. */
  withinUs: number;
}

export interface ZooKeeperPlan {
  mode: "zookeeper";
  nodes: NodePlan[];
  tickUs: number;
  /** The broker that starts as controller. */
  controller: number;
}

export interface KRaftPlan {
  mode: "kraft";
  /** The first voter is the leader at time 0. */
  nodes: VoterPlan[];
  /** The level of `eligible.leader.replicas.version`, where the scenario fixes it. */
  eligibleLeaderReplicas: boolean | null;
}

export interface TopicPlan {
  name: string;
  partitions: number;
  replicationFactor: number;
  /** With null, Kafka places the replicas. */
  assignment: number[][] | null;
  /** Only what the topic overrides. */
  config: Partial<TopicConfig>;
}

export interface ExistingData {
  /** Each partition's size. */
  bytes: readonly number[];
  recordBytes: number;
  /** How long before time 0 the oldest record was written. */
  ageUs: number;
}

/** Weights are whole numbers: out of every `sum of weights` records, this one gets `weight`. */
export interface Weighted {
  name: string;
  weight: number;
}

export interface ProducerPlan extends NodePlan {
  client: ClientProfile;
  topics: Weighted[];
  /** Records a second, of all instances together; 0 sends only on `produce`. */
  rate: number;
  /** The processes that share the rate. Each has a host and connections of its own. */
  instances: number;
  arrivals: "steady" | "poisson";
  recordSize: number;
  /** 0 for random bytes, and 1 for typical JSON. */
  compressibility: number;
  /** The compressibility follows from the scenario's `compressionRatio`, and is not a guess. */
  isRatioGiven: boolean;
  /** Empty for records without a key. */
  keys: Weighted[];
  partitioner: PartitionerName;
  /** Null without a transactional id. */
  transaction: TransactionSchedule | null;
  /** When `add-producer` brings it into being. Absent if it is there from time 0. */
  addedUs?: number;
  startUs: number;
  /** Infinity when it never stops. */
  stopUs: number;
  /** Outside this time it sends in steps. Only a check asks for that. */
  stepsExcept?: SingleSends;
  /**
   * The settings as the client resolves them, under the Java client's names whatever the client: `acks` is 0, 1 or -1, and `enable.idempotence` is the value
   * that takes effect.
   */
  config: ProducerConfig;
}

export interface GroupPlan {
  name: string;
  client: ClientProfile;
  /** Every topic that any of its members reads. */
  topics: string[];
  /** What its usual members read. Absent unless `add-consumer` brings in other topics. */
  subscription?: string[];
  /** Its consumers call `assign()`, so no coordinator knows them. */
  assignsByHand?: boolean;
  consumers: number;
  /**
   * Consumers take these racks in turn, including those that are added later. It is empty if there are no
   * racks.
   */
  racks: string[];
  /** Each consumer gives its own host's rack as `client.rack`. */
  rackAware: boolean;
  /** Each consumer gives its own name as `client.id`, as those of a recording do. The assignors then take them in that order. */
  namesClients?: boolean;
  processingTimeUs: number;
  commit: CommitStyle;
  /** At time 0 it has committed the end of each of its partitions. */
  caughtUp: boolean;
  poison?: Poison;
  static: boolean;
  /** When `add-group` brings it into being. Absent if it is there from time 0. */
  addedUs?: number;
  startUs: number;
  config: ConsumerConfig;
  /** This is set when the group's members are a mirror's processes. */
  mirror: MirrorPlan | null;
  /** This is set when the group writes to a topic. */
  output: OutputPlan | null;
}

export interface OutputPlan {
  topic: string;
  exactlyOnce: boolean;
  /** It has the group's name, and an instance in each member. Its rate and keys are those of what the group reads. */
  producer: ProducerPlan;
}

export interface MirrorPlan {
  version: 1 | 2;
  /**
   * `target` is the prefix of the cluster that the mirror writes to. `site` is that of the cluster beside
   * which it runs.
   */
  target: string;
  site: string;
  /** The name that each of the source's topics has in the target. */
  topics: ReadonlyMap<string, string>;
  producerConfig: ProducerConfig;
  recordSize: number;
  /** This is -1 if the records have no keys. */
  keyBytes: number;
  compressibility: number;
  commitIntervalUs: number;
  abortOnSendFailure: boolean;
  checkpointIntervalUs: number;
  offsetLagMax: number;
  /** A group of the source, and the group in the target that takes over from it. */
  failovers: { from: string; to: string }[];
}

export const clusterNameOf = ({ prefix }: Pick<ClusterPlan, "prefix">) => prefix.slice(0, -1) || MAIN_CLUSTER;

/** The names of a producer's nodes. */
export const instancesOf = ({ name, instances }: Pick<ProducerPlan, "name" | "instances">): string[] =>
  instances === 1 ? [name] : Array.from({ length: instances }, (_, index) => `${name}-${index}`);

/** The producers, and those in the groups that write to a topic. */
export const writersIn = ({
  producers,
  groups,
}: Pick<ClusterPlan, "producers" | "groups">): ProducerPlan[] => [
  ...producers,
  ...groups.flatMap(({ output }) => output?.producer ?? []),
];

/** The settings of one of a producer's instances. Each has a transactional id of its own, or they would fence each other. */
export function instanceConfig({ config, instances }: ProducerPlan, index: number): ProducerConfig {
  const id = config["transactional.id"];
  const isAlone = instances === 1 && index === 0;
  return id === "" || isAlone ? config : withOverrides(config, { "transactional.id": `${id}-${index}` });
}

/** ZooKeeper consumers have no coordinator, and MirrorMaker 2 is in no group. */
export function hasCoordinator({ mirror, client }: GroupPlan): boolean {
  return !client.rules.zooKeeperConsumer && mirror?.version !== 2;
}

/** Whether a record's key decides its partition. */
export function hashesKeys({ partitioner, config }: ProducerPlan): boolean {
  return (
    isKeyHash(partitioner) && config["partitioner.class"] === "default" && !config["partitioner.ignore.keys"]
  );
}
