import type { BrokerConfig } from "../../protocol/settings/index.ts";
import { isInternalTopic, OFFSETS_TOPIC } from "../../protocol/topic-partition.ts";
import { limits, pastLimit } from "../schema/limits.ts";
import { nearest, type Path, type Problems, quote, suggest } from "../schema/problems.ts";
import type { ParsedScenario } from "../schema/scenario.ts";
import { addedClients } from "./added-clients.ts";
import { noSuchBroker } from "./brokers.ts";
import type { ClusterPlan, TopicPlan } from "./cluster-plan.ts";
import { readConfig } from "./configs.ts";
import type { Planning } from "./planning.ts";

type GivenTopic = ParsedScenario["topics"][number];

/**
 * The defaults for a topic that an operator creates. Under KRaft they are the controller's settings. A topic
 * that is created automatically takes the broker's.
 */
export const topicDefaultsOf = (quorum: ClusterPlan["quorum"], broker: BrokerConfig): BrokerConfig =>
  quorum.mode === "kraft" ? quorum.nodes[0].config : broker;

export function planTopics(
  planning: Planning,
  scenario: ParsedScenario,
  broker: BrokerConfig,
  defaults: BrokerConfig,
  brokerIds: ReadonlySet<number>,
): TopicPlan[] {
  const { problems } = planning;
  const topics = new Map<string, TopicPlan>();
  let replicas = 0;
  for (const [index, given] of scenario.topics.entries()) {
    const path = ["topics", index];
    if (topics.has(given.name))
      problems.add([...path, "name"], `Two topics are called ${quote(given.name)}. Rename one.`);
    const topic = planTopic(planning, given, path, defaults, brokerIds);
    for (const [field, name] of [
      ["partitions", "num.partitions"],
      ["replicationFactor", "default.replication.factor"],
    ] as const) {
      if (given.assignment || given[field] || defaults[name] === broker[name]) continue;
      planning.assumed.add(
        `Topics without "${field}" have the controller's ${name}=${defaults[name]}, and not the brokers' ${broker[name]}.`,
      );
    }
    topics.set(topic.name, topic);
    replicas += topic.partitions * Math.min(topic.replicationFactor, brokerIds.size);
    if (replicas > limits.replicas) problems.fail(path, pastLimit("replicas in all", limits.replicas));
  }
  checkTopicsInUse(planning, scenario, broker);
  return [...topics.values()];
}

/** The search for typos compares at most this many names on either side, which keeps a huge scenario quick. */
const MAX_COMPARED = 300;

function checkTopicsInUse(
  { problems, assumed }: Planning,
  scenario: ParsedScenario,
  broker: BrokerConfig,
): void {
  const declared = new Set([
    ...scenario.topics.map(({ name }) => name),
    ...scenario.timeline.flatMap((entry) => (entry.do === "create-topic" ? entry.topic : [])),
  ]);
  const compared = [...declared].slice(0, MAX_COMPARED);
  const creates = broker["auto.create.topics.enable"];
  const creationIsAskedFor = creates && "auto.create.topics.enable" in (scenario.brokerConfig ?? {});
  const unlisted = new Set<string>();
  const added = addedClients(scenario);
  for (const [name, path] of topicsInUse(scenario)) {
    if (declared.has(name) || unlisted.has(name)) continue;
    // Kafka would create a misspelt topic too, but the run would then not test what the user meant.
    // A client that is added later stands for a typed command, whose misspelt topic Kafka did create.
    const [list, index] = path as ["producers" | "groups", number];
    const isMeant = creationIsAskedFor || added[list].has(scenario[list][index].name);
    const isTypo = !isMeant && unlisted.size < MAX_COMPARED && nearest(name, compared);
    if (!isTypo && !isInternalTopic(name)) unlisted.add(name);
    else
      problems.add(
        path,
        `There is no topic ${quote(name)}. ${suggest(name, declared)} Otherwise add it to "topics".`,
      );
  }
  if (unlisted.size === 0) return;
  const [first] = unlisted;
  const fate = creates
    ? `so created on first use with num.partitions=${broker["num.partitions"]}, default.replication.factor=${broker["default.replication.factor"]}`
    : "and auto.create.topics.enable=false, so clients wait for a topic that never appears";
  assumed.add(
    `Topic ${first}${unlisted.size > 1 ? ` and ${unlisted.size - 1} more` : ""}: not in "topics", ${fate}.`,
  );
}

function* topicsInUse({ producers, groups }: ParsedScenario): Generator<[string, Path]> {
  for (const [index, { topic, topics = [] }] of producers.entries()) {
    if (topic !== undefined) yield [topic, ["producers", index, "topic"]];
    for (const [place, each] of topics.entries()) {
      yield [typeof each === "string" ? each : each.name, ["producers", index, "topics", place]];
    }
  }
  for (const [index, { topics, writesTo }] of groups.entries()) {
    if (writesTo) yield [writesTo.topic, ["groups", index, "writesTo", "topic"]];
    for (const [place, name] of topics.entries()) yield [name, ["groups", index, "topics", place]];
  }
}

export function planTopic(
  planning: Planning,
  { name, assignment, ...given }: GivenTopic,
  path: Path,
  broker: BrokerConfig,
  brokerIds: ReadonlySet<number>,
): TopicPlan {
  const { problems } = planning;
  if (isInternalTopic(name)) {
    const settings = name === OFFSETS_TOPIC ? "offsets.topic" : "transaction.state.log";
    problems.add(path, `Kafka makes ${name} itself. Shape it with ${settings}.* in brokerConfig.`);
  }
  const partitions = assignment?.length ?? given.partitions ?? broker["num.partitions"];
  const replicationFactor =
    assignment?.[0].length ?? given.replicationFactor ?? broker["default.replication.factor"];
  for (const [field, actual] of [
    ["partitions", partitions],
    ["replicationFactor", replicationFactor],
  ] as const) {
    if (given[field] === undefined || given[field] === actual) continue;
    problems.add(
      [...path, field],
      `The assignment makes this ${actual}, not ${given[field]}. Remove one of the two.`,
    );
  }
  for (const [index, replicas] of assignment?.entries() ?? []) {
    checkReplicas(problems, replicas, brokerIds, [...path, "assignment", index]);
  }
  if (!assignment && replicationFactor > brokerIds.size) {
    problems.add(
      given.replicationFactor
        ? [...path, "replicationFactor"]
        : ["brokerConfig", "default.replication.factor"],
      tooFewBrokers(replicationFactor, brokerIds.size),
    );
  }
  const config = readConfig(planning, "topic", given.config, [...path, "config"], name);
  return { name, partitions, replicationFactor, assignment: assignment ?? null, config };
}

export const tooFewBrokers = (replicationFactor: number, brokers: number) =>
  `A replication factor of ${replicationFactor} needs ${replicationFactor} brokers, and there are ${brokers}. Lower it, or add brokers.`;

export function checkReplicas(
  problems: Problems,
  replicas: number[],
  brokerIds: ReadonlySet<number>,
  path: Path,
) {
  for (const [index, id] of replicas.entries()) {
    if (!brokerIds.has(id)) problems.add([...path, index], noSuchBroker(id, [...brokerIds]));
    else if (replicas.indexOf(id) < index) {
      problems.add(
        [...path, index],
        `Broker ${id} is listed twice. A broker holds one replica of a partition.`,
      );
    }
  }
}

export function planOffsetsTopic({
  brokerConfig,
  brokers,
}: Pick<ClusterPlan, "brokerConfig" | "brokers">): TopicPlan {
  return {
    name: OFFSETS_TOPIC,
    partitions: brokerConfig["offsets.topic.num.partitions"],
    replicationFactor: Math.min(brokerConfig["offsets.topic.replication.factor"], brokers.length),
    assignment: null,
    config: { "cleanup.policy": ["compact"], "segment.bytes": brokerConfig["offsets.topic.segment.bytes"] },
  };
}
