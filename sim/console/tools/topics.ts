// kafka-topics.

import { topicIdOf, topicLines } from "../../observe/tables/topic-lines.ts";
import { isInternalTopic } from "../../protocol/topic-partition.ts";
import { administer, type Context, catching, patternOf, reachCluster } from "../command.ts";
import { illegalArgument, JavaException, kafkaError, Refusal, UsageError } from "../failures.ts";
import type { LiveRun } from "../live-run.ts";
import type { Options } from "../options.ts";
import type { Tool } from "../tool.ts";
import { createTopic } from "./create-topic.ts";
import { topicNames, unmodelledSettings } from "./entities.ts";

const ACTIONS = ["alter", "create", "describe", "list", "delete"];
const REPORTS = [
  "under-replicated-partitions",
  "under-min-isr-partitions",
  "at-min-isr-partitions",
  "unavailable-partitions",
];

/** The actions with which each flag may be used. */
const ALLOWED: Record<string, string[]> = {
  config: ["alter", "create"],
  partitions: ["alter", "create"],
  "replication-factor": ["create"],
  "replica-assignment": ["alter", "create"],
  ...Object.fromEntries([...REPORTS, "topics-with-overrides"].map((flag) => [flag, ["describe"]])),
  "if-exists": ["alter", "delete", "describe"],
  "if-not-exists": ["create"],
  "exclude-internal": ["list", "describe"],
};

export const topics: Tool<never> = {
  name: "kafka-topics",
  summary: "Create, delete, describe, or change a topic.",
  examples: [
    "--create --topic orders --partitions 3 --replication-factor 3 --config min.insync.replicas=2",
    "--describe --topic orders",
    "--alter --topic orders --partitions 6",
    "--list",
  ],
  flags: `bootstrap-server= command-config= ${ACTIONS.join(" ")} topic= topic-id= partitions= replication-factor=
    replica-assignment= config= if-exists if-not-exists exclude-internal topics-with-overrides ${REPORTS.join(" ")}`,
  notSimulated: {
    "partition-size-limit-per-response": "It does not change what is printed. Leave it out.",
    "delete-config": "Kafka dropped it too. Use kafka-configs --alter --delete-config.",
  },
  renamed: { zookeeper: "bootstrap-server" },
  printBadFlag: printEarlyFailure,
  main(options, context) {
    const [action, second] = options.among(...ACTIONS);
    if (!action || second)
      throw new UsageError(
        "Command must include exactly one action: --list, --describe, --create, --alter or --delete",
      );
    if (!options.has("bootstrap-server"))
      return printEarlyFailure(illegalArgument("--bootstrap-server must be specified"), context);
    checkFlags(action, options);
    const perform = { create: createTopic, alter, describe, list, delete: remove }[action] as typeof list;
    return catching(
      () => perform(options, context),
      (exception) => {
        context.out(`Error while executing topic command : ${exception.message}`);
        context.err(`ERROR ${exception}`);
        return 1;
      },
    );
  },
};

function printEarlyFailure(exception: JavaException, { err }: Context): number {
  err(exception.message);
  err(String(exception));
  return 1;
}

function checkFlags(action: string, options: Options): void {
  if (action === "describe" && options.has("if-exists") && options.among("topic", "topic-id").length === 0)
    throw new UsageError("--topic or --topic-id is required to describe a topic");
  if (action !== "list" && action !== "describe") options.require("topic");
  if (action === "alter" && options.has("config")) {
    throw new UsageError(
      `Option combination "[[bootstrap-server], [config]]" can't be used with option "[alter]" (To alter topic configurations, the kafka-configs tool can be used.)`,
    );
  }
  if (action === "alter") options.require("partitions");
  for (const [flag, actions] of Object.entries(ALLOWED))
    if (!actions.includes(action)) options.exclude(flag, action);
  if (action === "create") options.exclude("replica-assignment", "partitions", "replication-factor");
  for (const report of REPORTS) options.exclude(report, "topics-with-overrides");
}

/** The topics that `--topic` matches. It is a regular expression, in which a comma means "or". */
function matching(options: Options, run: LiveRun): string[] {
  reachCluster(run, "listTopics");
  const source = options
    .text("topic")
    ?.trim()
    .replaceAll(",", "|")
    .replaceAll(" ", "")
    .replace(/^["']+|["']+$/g, "");
  const pattern = patternOf(source ?? ".*");
  if (!pattern) throw new JavaException("java.lang.RuntimeException", `${source} is an invalid regex.`);
  return topicNames(run).filter(
    (name) => pattern.test(name) && !(options.has("exclude-internal") && isInternalTopic(name)),
  );
}

function existing(options: Options, run: LiveRun): string[] {
  const names = matching(options, run);
  if (names.length === 0 && options.text("topic") && !options.has("if-exists"))
    throw illegalArgument(`Topic '${options.text("topic")}' does not exist as expected`);
  return names;
}

function changeable(options: Options, run: LiveRun): string[] {
  const names = existing(options, run);
  const internal = names.find(isInternalTopic);
  if (internal) throw new Refusal(`Changing ${internal} is not simulated. Name only your own topics.`);
  return names;
}

function list(options: Options, { run, out }: Context): void {
  const names = matching(options, run);
  for (const name of names.length > 0 ? names : [""]) out(name);
}

function alter(options: Options, { run }: Context): void {
  const total = options.integer("partitions") as number;
  if (options.has("replica-assignment"))
    throw new Refusal(
      "--replica-assignment is not simulated with --alter. Leave it out, and Kafka places the new partitions.",
    );
  const refusals = changeable(options, run).flatMap((topic) => {
    const before = run.metadata.topics.get(topic)?.partitions.length ?? 0;
    if (total === before) return `Topic already has ${before} partition(s).`;
    if (total < before)
      return `The topic ${topic} currently has ${before} partition(s); ${total} would not be an increase.`;
    administer(run, "createPartitions", [{ do: "add-partitions", topic, total }]);
    return [];
  });
  if (refusals.length > 0) throw kafkaError("InvalidPartitions", refusals[0]);
}

function remove(options: Options, { run }: Context): void {
  const TOPIC_DELETION_DISABLED = kafkaError("TopicDeletionDisabled", "Topic deletion is disabled.");
  for (const topic of changeable(options, run))
    administer(run, "deleteTopics", [{ do: "delete-topic", topic }], { TOPIC_DELETION_DISABLED });
}

function describe(options: Options, { run, out }: Context): void {
  const id = options.text("topic-id");
  const names = new Set(id === undefined ? existing(options, run) : topicNames(run));
  const cluster = run.describe(true);
  const chosen = cluster.topics
    .filter((topic) => names.has(topic.name) && (id === undefined || topicIdOf(topic, cluster) === id))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  if (id !== undefined && chosen.length === 0 && !options.has("if-exists"))
    throw illegalArgument(`TopicId '${id}' does not exist as expected`);
  const reports = options.among(...REPORTS);
  const unmodelled = unmodelledSettings(run);
  for (const topic of chosen) {
    const kept = [...(unmodelled.get(`topic ${topic.name}`) ?? [])].map((pair) => pair.join("="));
    const configs = [...topic.configs, ...kept];
    const [head, ...rows] = topicLines({ ...topic, configs }, cluster);
    if (options.has("topics-with-overrides")) {
      if (configs.length > 0) out(head);
      continue;
    }
    if (reports.length === 0) out(head);
    const minIsr = Number(
      configs.find((pair) => pair.startsWith("min.insync.replicas="))?.split("=")[1] ?? 1,
    );
    for (const [index, { leader, replicas, isr, adding }] of topic.partitions.entries()) {
      const holds: Record<string, boolean> = {
        "under-replicated-partitions": isr.length < replicas.length - adding.length,
        "under-min-isr-partitions": leader === null || isr.length < minIsr,
        "at-min-isr-partitions": isr.length === minIsr,
        "unavailable-partitions": !cluster.brokers.some(({ id, registered }) => id === leader && registered),
      };
      if (reports.length === 0 || reports.some((report) => holds[report])) out(rows[index]);
    }
  }
}
