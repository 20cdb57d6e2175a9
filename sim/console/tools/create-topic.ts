// kafka-topics --create, with the checks of the tool and then those of the controller.

import { isInternalTopic } from "../../protocol/topic-partition.ts";
import { topicDefaultsOf } from "../../scenario/plan/topics.ts";
import { administer, type Context, reachCluster } from "../command.ts";
import { illegalArgument, JavaException, kafkaError, Refusal } from "../failures.ts";
import type { LiveRun } from "../live-run.ts";
import type { Options } from "../options.ts";
import { checkValues, isKnown, type Settings, storedSettings } from "../settings.ts";
import { checkTopicName } from "./entities.ts";

const LARGEST_SHORT = 32_767;

export function createTopic(options: Options, context: Context): void {
  const { run, out } = context;
  const topic = options.text("topic") as string;
  const partitions = options.integer("partitions");
  const replicationFactor = options.integer("replication-factor");
  const assignment = assignmentIn(options.text("replica-assignment"));
  const settings = settingsIn(options.all("config"), run);
  if (/[._]/.test(topic)) {
    out(
      "WARNING: Due to limitations in metric names, topics with a period ('.') or underscore ('_') could collide. To avoid issues it is best to use either, but not both.",
    );
  }
  if (replicationFactor !== undefined && (replicationFactor < 1 || replicationFactor > LARGEST_SHORT))
    throw illegalArgument(`The replication factor must be between 1 and ${LARGEST_SHORT} inclusive`);
  if (partitions !== undefined && partitions < 1)
    throw illegalArgument("The partitions must be greater than 0");

  reachCluster(run, "createTopics");
  checkTopicName(topic);
  if (isInternalTopic(topic)) throw new Refusal(`Kafka makes ${topic} itself. Choose another name.`);
  const TOPIC_ALREADY_EXISTS = kafkaError("TopicExists", `Topic '${topic}' already exists.`);
  if (run.metadata.topics.has(topic)) {
    if (options.has("if-not-exists")) return;
    throw TOPIC_ALREADY_EXISTS;
  }
  const inMetrics = (name: string) => name.replaceAll(".", "_");
  const rival = [...run.metadata.topics.keys()].find((name) => inMetrics(name) === inMetrics(topic));
  if (rival) throw kafkaError("InvalidTopic", `Topic '${topic}' collides with existing topic: ${rival}`);
  const { quorum, brokerConfig } = run.cluster;
  checkPlacement(
    run,
    assignment,
    replicationFactor ?? topicDefaultsOf(quorum, brokerConfig)["default.replication.factor"],
  );

  const given = { partitions, replicationFactor, assignment };
  const shape = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const config = settings.size > 0 && { config: storedSettings("topic", settings, context) };
  administer(run, "createTopics", [{ do: "create-topic", topic, ...shape, ...config }], {
    TOPIC_ALREADY_EXISTS,
  });
  out(`Created topic ${topic}.`);
}

function assignmentIn(text: string | undefined): number[][] | undefined {
  if (!text) return undefined;
  const all = text.split(",").map((replicas) =>
    replicas.split(":").map((id) => {
      if (/^\s*-?\d{1,9}\s*$/.test(id)) return Number(id);
      throw new JavaException("java.lang.NumberFormatException", `For input string: "${id.trim()}"`);
    }),
  );
  for (const [partition, replicas] of all.entries()) {
    const twice = replicas.filter((id, index) => replicas.indexOf(id) < index);
    if (twice.length > 0) {
      throw new JavaException(
        "org.apache.kafka.tools.AdminCommandFailedException",
        `Partition replica lists may not contain duplicate entries: ${twice}`,
      );
    }
    if (replicas.length !== all[0].length) {
      throw new JavaException(
        "org.apache.kafka.tools.AdminOperationException",
        `Partition ${partition} has different replication factor: [${replicas.join(", ")}]`,
      );
    }
  }
  return all;
}

function settingsIn(pairs: string[], run: LiveRun): Settings {
  const split = pairs.map((pair) => pair.split("=").map((part) => part.trim()));
  if (split.some((parts) => parts.length !== 2 || parts[1] === "")) {
    throw illegalArgument(
      'requirement failed: Invalid topic config: all configs to be added must be in the format "key=val".',
    );
  }
  const settings = new Map(split as [string, string][]);
  checkTopicSettings(settings, run);
  return settings;
}

export function checkTopicSettings(settings: Settings, { cluster: { release } }: LiveRun): void {
  const unknown = [...settings.keys()].find((name) => !isKnown("topic", name, release));
  if (unknown !== undefined)
    throw kafkaError("InvalidConfiguration", `Unknown topic config name: ${unknown}`);
  checkValues("topic", settings, release);
}

/** Under KRaft a broker that is down still counts, and can be given replicas. */
function checkPlacement(run: LiveRun, assignment: number[][] | undefined, replicationFactor: number): void {
  const { topology, registered } = run.observer.clusterView;
  const brokers = topology.ofKind("broker", run.metadata.cluster);
  const live = brokers.filter(({ name }) => registered.has(name));
  const isKRaft = run.cluster.quorum.mode === "kraft";
  const { length: count } = isKRaft ? brokers : live;
  if (!assignment && replicationFactor > count) {
    throw kafkaError(
      "InvalidReplicationFactor",
      isKRaft
        ? `Unable to replicate the partition ${replicationFactor} time(s): The target replication factor of ${replicationFactor} cannot be reached because only ${count} broker(s) are registered.`
        : `Replication factor: ${replicationFactor} larger than available brokers: ${count}.`,
    );
  }
  for (const [partition, replicas] of assignment?.entries() ?? []) {
    const absent = replicas.find((id) => !brokers.some((broker) => broker.id === id));
    if (absent !== undefined) {
      throw kafkaError(
        "InvalidReplicaAssignment",
        `The manual partition assignment includes broker ${absent}, but no such broker is registered.`,
      );
    }
    if (isKRaft && !live.some(({ id }) => replicas.includes(id))) {
      throw kafkaError(
        "InvalidReplicaAssignment",
        `All brokers specified in the manual partition assignment for partition ${partition} are fenced or in controlled shutdown.`,
      );
    }
  }
}
