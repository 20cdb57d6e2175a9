// A scenario as it would be with Kafka's recommended set-up: RF 3, min ISR 2, acks=all, three racks, and the defaults.

import { distinct } from "../../kernel/collections.ts";
import { STATIC_QUOTAS } from "../../protocol/quotas.ts";
import { defaultOf, inOwnWords, modelNameOf } from "../../protocol/settings/client-words.ts";
import type { Scope } from "../../protocol/settings/index.ts";
import { lookUpSetting } from "../../protocol/settings/lookup.ts";
import { parseSetting } from "../../protocol/settings/values.ts";
import type { Dialect } from "../../protocol/versions/index.ts";
import { racksOf } from "../../scenario/plan/brokers.ts";
import type { BrokerPlan, ClusterPlan, GroupPlan } from "../../scenario/plan/cluster-plan.ts";
import type { GivenConfig } from "../../scenario/plan/configs.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { type Placed, spreadReplicas } from "./placement.ts";
import { transactionalTopics } from "./transaction-hazards.ts";

export const RECOMMENDED = { replicas: 3, minIsr: 2, racks: 3, quorumNodes: 3 };

/** What a scenario says of one cluster: its own, or one of `clusters`. */
export type ClusterFields = Pick<
  Scenario,
  | "kafka"
  | "metadataVersion"
  | "brokers"
  | "controller"
  | "zookeeper"
  | "kraft"
  | "brokerConfig"
  | "topics"
  | "producers"
  | "groups"
  | "quotas"
>;

/** These say what the cluster and its clients are, and not how safe they are. */
const shaping = new Set([
  "log.dirs",
  "metadata.log.dir",
  "num.partitions",
  "offsets.topic.num.partitions",
  "transaction.state.log.num.partitions",
  "enable.idempotence",
  "transactional.id",
  "group.protocol",
  "client.id",
  "maxBatchRecords",
  "quota.window.num",
  "quota.window.size.seconds",
  ...Object.values(STATIC_QUOTAS),
]);

/** A workload that needs more of these than the default would fail without any fault, and so excuse everything. */
const capacities =
  /^(.*\.(bytes|threads)|batch\.size|linger\.ms|buffer\.memory|max\.request\.size|num\.replica\.fetchers|max\.poll\.interval\.ms|maxQueuedRecords|transaction\.(max\.)?timeout\.ms)$/;

/** Whether a setting belongs to the workload, so that the recommended set-up keeps it. */
export function isPartOfWorkload(
  scope: Scope,
  name: string,
  given: GivenConfig[string],
  dialect: Dialect,
): boolean {
  const found = lookUpSetting(scope, name, dialect);
  if (found.kind !== "modelled") return false;
  const value = parseSetting(found, given);
  const modelName = modelNameOf(scope, name, dialect) ?? found.name;
  if (modelName === "compression.type") return value !== "none";
  // A partitioner decides which partition a fault meets, and it must agree with the other producers'.
  if (shaping.has(modelName) || modelName === "partitioner") return value !== false;
  const usual = defaultOf(found.setting, dialect);
  if (modelName === "max.poll.records") return Number(value) < Number(usual);
  // For kafkajs, the session is what bounds the time for one record.
  const isCapacity = capacities.test(modelName) || found.name === "sessionTimeout";
  return isCapacity && !modelName.endsWith("min.bytes") && Number(value) > Number(usual);
}

export function recommended(scenario: Scenario, plan: Plan): Scenario {
  const [main, ...others] = plan.clusters;
  const planOf = (name?: string) => others.find(({ prefix }) => prefix === `${name}/`) ?? main;
  return {
    ...scenario,
    disk: lasting(scenario.disk),
    ...recommendedCluster(scenario, main),
    clusters: scenario.clusters?.map((given) => ({
      ...given,
      ...recommendedCluster(given, planOf(given.name)),
    })),
    timeline: scenario.timeline?.map((entry) =>
      entry.do === "create-topic" ? recommendedTopic(entry, planOf(entry.cluster)) : entry,
    ),
  };
}

/** The brokers that a cluster lacks in order to have three, in three racks if it has any. */
export function missingBrokers({ brokers }: ClusterPlan, toARack = 1): Placed[] {
  const racks = racksOf(brokers);
  const newRacks = ["second-rack", "third-rack", "another-rack"].filter((name) => !racks.includes(name));
  const places =
    racks.length > 0
      ? newRacks
          .slice(racks.length - 1, RECOMMENDED.racks - 1)
          .flatMap((rack) => Array<string>(toARack).fill(rack))
      : Array<null>(Math.max(0, RECOMMENDED.replicas - brokers.length)).fill(null);
  return places.map((rack, index) => ({ id: brokers[brokers.length - 1].id + 1 + index, rack }));
}

const allBrokers = (cluster: ClusterPlan): Placed[] => [...cluster.brokers, ...missingBrokers(cluster)];

export const combinedNodesOf = ({ brokers, quorum }: ClusterPlan): BrokerPlan[] =>
  quorum.nodes.flatMap(({ name }) => brokers.find((broker) => broker.name === name) ?? []);

/**
 * An odd number of nodes, dealt over three racks or more. The first node stays where it is. `combined` is empty unless
 * every voter is a broker today, and there are enough brokers for it to stay so.
 */
export function recommendedQuorum(cluster: ClusterPlan): {
  size: number;
  racks: string[];
  combined: number[];
} {
  const { nodes } = cluster.quorum;
  const least = Math.max(nodes.length, RECOMMENDED.quorumNodes);
  const size = least % 2 === 0 ? least + 1 : least;
  const brokers = allBrokers(cluster);
  const racks = distinct([...nodes, ...brokers].flatMap(({ rack }) => rack ?? []));
  const voters = combinedNodesOf(cluster).map(({ id }) => id);
  const staysCombined = voters.length === nodes.length && brokers.length >= size;
  return {
    size,
    racks: racks.length >= RECOMMENDED.racks ? racks : [],
    combined: staysCombined ? spreadReplicas(voters, brokers, size) : [],
  };
}

const lasting = (disk: Scenario["disk"]) => disk && { ...disk, ephemeral: false };

function workloadOnly(scope: Scope, config: GivenConfig = {}, dialect: Dialect): GivenConfig {
  return Object.fromEntries(
    Object.entries(config).filter(([name, value]) => isPartOfWorkload(scope, name, value, dialect)),
  );
}

function recommendedCluster(given: ClusterFields, cluster: ClusterPlan): ClusterFields {
  const { quorum } = cluster;
  const listed = new Map(Array.isArray(given.brokers) ? given.brokers.map((each) => [each.id, each]) : []);
  const brokers = allBrokers(cluster).map(({ id, rack }) => ({
    ...listed.get(id),
    id,
    rack: rack ?? undefined,
    disk: lasting(listed.get(id)?.disk),
    config: workloadOnly("broker", listed.get(id)?.config, cluster.release),
  }));
  const { size, racks, combined } = recommendedQuorum(cluster);
  const transactional = transactionalTopics(cluster);
  const placed = racks.length > 0 ? { racks } : {};
  return {
    brokers,
    ...(quorum.mode === "kraft"
      ? { kraft: { controllers: size, ...(combined.length > 0 ? { combined } : placed) } }
      : { zookeeper: { nodes: size, ...placed } }),
    brokerConfig: {
      ...workloadOnly("broker", given.brokerConfig, cluster.release),
      "default.replication.factor": RECOMMENDED.replicas,
      "min.insync.replicas": RECOMMENDED.minIsr,
    },
    topics: given.topics?.map((topic) => recommendedTopic(topic, cluster)),
    producers: given.producers?.map((producer, index) => ({
      ...producer,
      config: carefulProducer(producer.config, cluster.producers[index].client.dialect),
    })),
    groups: given.groups?.map((group, index) =>
      recommendedGroup(group, cluster.groups[index], cluster, transactional),
    ),
  };
}

const carefulProducer = (config: GivenConfig | undefined, dialect: Dialect) => ({
  ...workloadOnly("producer", config, dialect),
  acks: "all",
});

function recommendedGroup(
  group: NonNullable<Scenario["groups"]>[number],
  planned: GroupPlan,
  { existing }: ClusterPlan,
  transactional: ReadonlySet<string>,
) {
  const { writesTo, topics } = group;
  const { dialect } = planned.client;
  const isolation =
    topics.some((topic) => transactional.has(topic)) &&
    inOwnWords("consumer", "isolation.level", "read_committed", dialect);
  // A pipeline that starts at the latest offset misses input if it fails before its first commit.
  const reset =
    writesTo &&
    !topics.some((topic) => existing.has(topic)) &&
    inOwnWords("consumer", "auto.offset.reset", "earliest", dialect);
  return {
    ...group,
    commit: commitOf(planned),
    config: {
      ...workloadOnly("consumer", group.config, dialect),
      ...(isolation && { [isolation.name]: isolation.value }),
      ...(reset && { [reset.name]: reset.value }),
    },
    writesTo: writesTo && { ...writesTo, config: carefulProducer(writesTo.config, dialect) },
  };
}

/** The style is the application's, whichever setting chose it. But a pipeline that commits before it has written drops records by its own choice. */
function commitOf({ commit, output }: GroupPlan) {
  if (commit === "in-transaction") return undefined;
  return output && commit !== "never" ? "after-processing" : commit;
}

function recommendedTopic<Topic extends Omit<NonNullable<Scenario["topics"]>[number], "name">>(
  topic: Topic,
  cluster: ClusterPlan,
): Topic {
  const brokers = allBrokers(cluster);
  // Kafka keeps the leader of a partition that gains replicas, so the same fault meets the same leader.
  const assignment = topic.assignment?.map((replicas, index) =>
    spreadReplicas(replicas, brokers, RECOMMENDED.replicas, index),
  );
  return {
    ...topic,
    assignment,
    replicationFactor: RECOMMENDED.replicas,
    config: workloadOnly("topic", topic.config, cluster.release),
  };
}
