import type { PartitionerName } from "../../clients/producer/partitioner-factory.ts";
import { distinct } from "../../kernel/collections.ts";
import { figure } from "../../kernel/wording.ts";
import { TYPICAL_COMPRESSIBILITY } from "../../protocol/compression.ts";
import { type BrokerConfig, type ProducerConfig, withOverrides } from "../../protocol/settings/index.ts";
import { type Release, ruleTable } from "../../protocol/versions/index.ts";
import { limits, pastLimit } from "../schema/limits.ts";
import { type Path, type Problems, quote } from "../schema/problems.ts";
import type { ParsedScenario } from "../schema/scenario.ts";
import {
  checkAgainstCoordinator,
  readProducerConfig,
  resolveConsumerConfig,
  resolveProducerConfig,
} from "./client-configs.ts";
import { asClient, type ClientPlanning, checkCompatible } from "./client-profiles.ts";
import type { GroupPlan, ProducerPlan, Weighted } from "./cluster-plan.ts";
import { notInRelease, readConfig } from "./configs.ts";
import { otherConsumerConfig, otherProducerConfig } from "./other-client-configs.ts";
import type { Planning } from "./planning.ts";
import { planTransaction } from "./transactions.ts";

type GivenProducer = ParsedScenario["producers"][number];
type GivenGroup = ParsedScenario["groups"][number];

export function planProducers(planning: Planning, producers: GivenProducer[]): ProducerPlan[] {
  let keys = 0;
  for (const [index, { keys: given = 0 }] of producers.entries()) {
    keys += typeof given === "number" ? given : given.length;
    if (keys > limits.keys)
      planning.problems.fail(["producers", index, "keys"], pastLimit("keys in all", limits.keys));
  }
  return producers.map((producer, index) => planProducer(planning, producer, ["producers", index]));
}

export function planProducer(cluster: Planning, producer: GivenProducer, path: Path): ProducerPlan {
  const planning = asClient(cluster, producer.client);
  const { problems, client } = planning;
  const { name, topic, topics, keys = [], start, stop = Infinity } = producer;
  if ((topic === undefined) === (topics === undefined))
    problems.add(path, 'Give either "topic" or "topics".');
  if (stop <= start)
    problems.add([...path, "stop"], 'The producer would send nothing. Make "stop" later than "start".');
  const { given, config } = producerConfigOf(planning, producer, [...path, "config"]);
  if (config["enable.idempotence"] && !client.rules.recordBatches) {
    problems.add(
      [...path, "config"],
      `The brokers refuse an idempotent producer before Kafka ${ruleTable.recordBatches.since}. Turn idempotence off.`,
    );
  }
  const byConfig = partitionerOf(config);
  const isLeftToConfig =
    !producer.partitioner || (producer.partitioner === "java" && client.family === "java");
  const partitioner = isLeftToConfig ? byConfig : (producer.partitioner ?? byConfig);
  if (("partitioner.class" in given || "partitioner" in given) && partitioner !== byConfig) {
    const setting = {
      java: "partitioner.class",
      librdkafka: "config.partitioner",
      kafkajs: "createPartitioner",
    };
    problems.add(
      [...path, "partitioner"],
      `${setting[client.family]} names another partitioner. Remove one of the two.`,
    );
  }
  return {
    name,
    client,
    rack: producer.rack ?? null,
    topics: wholeWeights(problems, topics ?? (topic === undefined ? [] : [topic]), [...path, "topics"]),
    rate: producer.rate,
    arrivals: producer.arrivals,
    recordSize: producer.recordSize,
    instances: producer.instances ?? 1,
    compressibility: TYPICAL_COMPRESSIBILITY,
    isRatioGiven: false,
    keys:
      typeof keys === "number"
        ? Array.from({ length: keys }, (_, index) => ({ name: `key-${index}`, weight: 1 }))
        : wholeWeights(problems, keys, [...path, "keys"]),
    partitioner,
    transaction: planTransaction(planning, producer, config, path),
    startUs: start,
    stopUs: stop,
    config,
  };
}

function producerConfigOf(planning: ClientPlanning, producer: GivenProducer, path: Path) {
  if (planning.client.family !== "java") return otherProducerConfig(planning, producer, path);
  const given = readProducerConfig(planning, producer.config, path, producer.name);
  return { given, config: resolveProducerConfig(planning, { name: producer.name, given, path }) };
}

function partitionerOf(config: ProducerConfig): PartitionerName {
  if (config["partitioner.class"] === "round-robin") return "round-robin";
  const name = config.partitioner.replace(/_random$/, "");
  if (name === "consistent") return "crc32";
  return name === "fnv1a" || name === "legacy" || name === "random" ? name : "java";
}

/** Refuses a client that Kafka would not let talk to one of the brokers. */
export function checkClients(
  planning: Planning,
  scenario: Pick<ParsedScenario, "producers" | "groups">,
  brokers: readonly Release[],
): void {
  for (const list of ["producers", "groups"] as const) {
    for (const [index, { client }] of scenario[list].entries())
      if (client) checkCompatible(asClient(planning, client), brokers, [list, index]);
  }
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** The smallest whole numbers in the same proportion, to six decimal places: 0.9 and 0.1 become 9 and 1. */
function wholeWeights(problems: Problems, items: (string | Weighted)[], path: Path): Weighted[] {
  const scaled = items.map((item) =>
    typeof item === "string"
      ? { name: item, weight: 1e6 }
      : { name: item.name, weight: Math.max(1, Math.round(Math.min(item.weight, 1e9) * 1e6)) },
  );
  const divisor = scaled.reduce((common, { weight }) => gcd(common, weight), 0);
  let total = 0;
  for (const item of scaled) {
    item.weight /= divisor;
    total += item.weight;
  }
  if (total > limits.weights) {
    problems.add(
      path,
      `As whole numbers the weights add up to more than ${figure(limits.weights)}. Round them.`,
    );
  }
  return scaled;
}

export function planGroups(planning: Planning, groups: GivenGroup[], broker: BrokerConfig, racks: string[]) {
  let consumers = 0;
  for (const [index, group] of groups.entries()) {
    consumers += group.consumers;
    if (consumers > limits.consumers)
      planning.problems.fail(["groups", index], pastLimit("consumers in all", limits.consumers));
  }
  const names = new Set<string>();
  return groups.map((group, index) => {
    const path = ["groups", index];
    if (names.has(group.name))
      planning.problems.add([...path, "name"], `Two groups are called ${quote(group.name)}. Rename one.`);
    names.add(group.name);
    return planGroup(planning, { racks, ...group }, broker, path);
  });
}

export function planGroup(cluster: Planning, group: GivenGroup, broker: BrokerConfig, path: Path): GroupPlan {
  const planning = asClient(cluster, group.client);
  const { problems, rules, client } = planning;
  const configPath = [...path, "config"];
  const { given, config } = consumerConfigOf(planning, group, configPath);
  checkAgainstCoordinator(planning, { name: group.name, given, path: configPath }, config, broker);
  if (rules.zooKeeperConsumer && planning.mode === "kraft") {
    problems.add(
      [...path, "client"],
      `The consumer of ${client.label} needs ZooKeeper, and this cluster runs on KRaft. Choose a later client.`,
    );
  }
  const commit = group.commit ?? (config["enable.auto.commit"] ? "auto" : "after-processing");
  if ("enable.auto.commit" in given && config["enable.auto.commit"] !== (commit === "auto")) {
    problems.add(
      [...path, "commit"],
      `${quote(commit)} contradicts ${client.family === "kafkajs" ? "autoCommit" : "enable.auto.commit"}=${config["enable.auto.commit"]}. Remove one of the two.`,
    );
  }
  if ((group.static || config["group.instance.id"] !== "") && !rules.staticMembership) {
    problems.add(
      group.static ? [...path, "static"] : [...configPath, "group.instance.id"],
      client.family === "kafkajs"
        ? "kafkajs has no static membership. Remove this."
        : notInRelease("static membership", ruleTable.staticMembership, planning, "remove it"),
    );
  }
  if (group.caughtUp && rules.zooKeeperConsumer)
    problems.add([...path, "caughtUp"], "Offsets in ZooKeeper cannot be given for time 0. Remove it.");
  if (group.static === false && config["group.instance.id"] !== "") {
    problems.add([...path, "static"], "group.instance.id makes members static. Remove one of the two.");
  }
  const obstacle = group.rackAware && obstacleToRacks(planning, group, config["client.rack"]);
  if (obstacle) problems.add([...path, "rackAware"], obstacle);
  return {
    name: group.name,
    client,
    topics: distinct(group.topics),
    consumers: group.consumers,
    racks: group.racks ?? [],
    rackAware: group.rackAware ?? false,
    processingTimeUs: group.processingTime,
    commit,
    caughtUp: group.caughtUp ?? false,
    poison: group.poison,
    static: group.static ?? config["group.instance.id"] !== "",
    startUs: group.start,
    mirror: null,
    output: null,
    config: withOverrides(config, { "enable.auto.commit": commit === "auto" }),
  };
}

function consumerConfigOf(planning: ClientPlanning, group: GivenGroup, path: Path) {
  if (planning.client.family !== "java") return otherConsumerConfig(planning, group, path);
  const given = readConfig(planning, "consumer", group.config, path, group.name);
  return { given, config: resolveConsumerConfig(planning, { name: group.name, given, path }) };
}

function obstacleToRacks(planning: Planning, { racks = [] }: GivenGroup, clientRack: string): string | false {
  if (!planning.rules.followerFetching)
    return notInRelease("fetching from followers", ruleTable.followerFetching, planning, "remove it");
  if (clientRack !== "") return "client.rack gives every member the same rack. Remove one of the two.";
  return racks.length === 0 && 'The consumers have no rack. Give each broker a "rack", or remove this.';
}
