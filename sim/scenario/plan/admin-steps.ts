// Checks the timeline entries that an operator would give to Kafka's admin tools.

import { lookUpSetting } from "../../protocol/settings/lookup.ts";
import { ruleTable } from "../../protocol/versions/index.ts";
import { type Path, quote } from "../schema/problems.ts";
import type { Entry } from "../schema/timeline.ts";
import type { Step } from "./actions.ts";
import { leaveOutOfBrokers, notInRelease, readConfig, unknownSetting } from "./configs.ts";
import { readLiveConfig } from "./live-config.ts";
import { featuresAt } from "./releases.ts";
import type { TimelineContext } from "./timeline-context.ts";
import { checkReplicas, planTopic, tooFewBrokers, topicDefaultsOf } from "./topics.ts";

export function planCreateTopic(
  context: TimelineContext,
  { topic: name, ...entry }: Entry<"create-topic">,
  path: Path,
): Step {
  const { registry, problems, template } = context;
  if (registry.partitionCounts.has(name) && !registry.absentTopics.delete(name)) {
    problems.add(
      [...path, "topic"],
      `Topic ${name} exists at this time. Choose another name, or delete it first.`,
    );
  }
  const topic = planTopic(
    context,
    { name, ...entry },
    path,
    topicDefaultsOf(context.quorum, template.config),
    registry.brokerIds,
  );
  registry.setPartitions(name, topic.partitions, path);
  return { do: "create-topic", topic };
}

export function planDeleteTopic(
  { registry }: TimelineContext,
  { topic }: Entry<"delete-topic">,
  path: Path,
): Step {
  registry.find("topic", registry.partitionCounts, topic, [...path, "topic"]);
  registry.absentTopics.add(topic);
  return { do: "delete-topic", topic };
}

export function planAddPartitions(
  { registry, problems }: TimelineContext,
  { topic, total }: Entry<"add-partitions">,
  path: Path,
): Step {
  const before = registry.find("topic", registry.partitionCounts, topic, [...path, "topic"]);
  // A deleted topic may have been created again by a client, with fewer partitions.
  if (before !== undefined && total <= before && !registry.absentTopics.has(topic)) {
    problems.add(
      [...path, "total"],
      `${topic} already has ${before} partitions, and Kafka can only add more. Give the new total.`,
    );
  } else if (before !== undefined) registry.setPartitions(topic, total, [...path, "total"]);
  return { do: "add-partitions", topic, total };
}

export function planReassign(
  context: TimelineContext,
  { partition, replicas, plan, throttle }: Entry<"reassign">,
  path: Path,
): Step {
  const { registry, problems } = context;
  const step = { do: "reassign", throttleBytesPerSecond: throttleOf(context, throttle, path) } as const;
  if (partition !== undefined && replicas && !plan) {
    checkReplicas(problems, replicas, registry.brokerIds, [...path, "replicas"]);
    return { ...step, moves: [{ ...registry.readPartition(partition, [...path, "partition"]), replicas }] };
  }
  if (!plan || partition !== undefined || replicas)
    return problems.fail(path, 'Give "partition" and "replicas", or else "plan".');
  const seen = new Set<string>();
  const moves = plan.partitions.map(({ log_dirs: directories, ...move }, index) => {
    const movePath = [...path, "plan", "partitions", index];
    const name = `${move.topic}-${move.partition}`;
    if (seen.has(name)) problems.add(movePath, `The plan lists ${quote(name)} twice. Keep one.`);
    seen.add(name);
    registry.checkPartition(move, movePath);
    checkReplicas(problems, move.replicas, registry.brokerIds, [...movePath, "replicas"]);
    if (directories && directories.length !== move.replicas.length) {
      problems.add([...movePath, "log_dirs"], "Give one directory for each replica, or leave this out.");
    }
    if (directories?.some((directory) => directory !== "any")) leaveOutOfBrokers(context, "log_dirs");
    return move;
  });
  return { ...step, moves };
}

export function planSetConfig(
  context: TimelineContext,
  { topic, target, config, remove, default: isDefault }: Entry<"set-config">,
  path: Path,
): Step {
  const { registry, problems } = context;
  const configPath = [...path, "config"];
  if (!config && !remove) problems.add(path, 'Give "config" or "remove".');
  const removals = (scope: "topic" | "broker") =>
    removalsOf(context, scope, remove ?? [], [...path, "remove"]);
  if ([topic !== undefined, target, isDefault].filter(Boolean).length !== 1)
    return problems.fail(path, 'Give one of "topic", "target" and "default".');
  if (topic !== undefined) {
    registry.find("topic", registry.partitionCounts, topic, [...path, "topic"]);
    const changes = readConfig(context, "topic", config, configPath, topic);
    return { do: "set-config", topic, config: { ...removals("topic"), ...changes } };
  }
  if (!target) {
    if (context.mode !== "kraft")
      problems.add([...path, "default"], 'This is simulated only under KRaft. Target "brokers".');
    const { eligibleLeaderReplicas } = featuresAt(context.metadataVersion, context.quorum);
    if (eligibleLeaderReplicas && remove?.includes("min.insync.replicas"))
      problems.add(
        [...path, "remove"],
        "With eligible leader replicas, Kafka keeps a default min.insync.replicas. Set it instead.",
      );
    const changes = readLiveConfig(context, ["brokers"], config ?? {}, configPath);
    return { do: "set-config", default: true, config: { ...removals("broker"), ...changes } };
  }
  if (!registry.checkTargets(target, [...path, "target"]).includes("broker")) {
    problems.add([...path, "target"], "Only a broker's settings can change while it runs. Target brokers.");
  }
  const changes = readLiveConfig(context, target, config ?? {}, configPath);
  return { do: "set-config", target, config: { ...removals("broker"), ...changes } };
}

function removalsOf(
  { release, problems }: TimelineContext,
  scope: "topic" | "broker",
  names: string[],
  path: Path,
): Record<string, undefined> {
  return Object.fromEntries(
    names.flatMap((name, index) => {
      const found = lookUpSetting(scope, name, release);
      if (found.kind === "unknown")
        problems.add([...path, index], unknownSetting(scope, name, release, release));
      return found.kind === "modelled" ? [[found.name, undefined]] : [];
    }),
  );
}

export function planRebalance(context: TimelineContext, entry: Entry<"rebalance">, path: Path): Step {
  const { registry, problems } = context;
  const { brokers = null, topics = null, replicationFactor = null } = entry;
  checkReplicas(problems, brokers ?? [], registry.brokerIds, [...path, "brokers"]);
  for (const [index, topic] of topics?.entries() ?? []) {
    registry.find("topic", registry.partitionCounts, topic, [...path, "topics", index]);
  }
  const available = brokers?.length ?? registry.brokerIds.size;
  if (replicationFactor !== null && replicationFactor > available) {
    problems.add([...path, "replicationFactor"], tooFewBrokers(replicationFactor, available));
  }
  return {
    do: "rebalance",
    brokers,
    topics,
    replicationFactor,
    throttleBytesPerSecond: throttleOf(context, entry.throttle, path),
  };
}

function throttleOf(
  { rules, release, problems }: TimelineContext,
  throttle: number | undefined,
  path: Path,
): number | null {
  if (throttle !== undefined && !rules.replicationThrottle) {
    problems.add(
      [...path, "throttle"],
      notInRelease("throttles", ruleTable.replicationThrottle, { release }, "remove it"),
    );
  }
  return throttle ?? null;
}

export function planElect(
  { registry, rules, release, problems }: TimelineContext,
  { type, partition }: Entry<"elect">,
  path: Path,
): Step {
  if (type === "unclean" && !rules.uncleanElectionOnRequest) {
    const remedy = "set unclean.leader.election.enable with set-config";
    problems.add(
      [...path, "type"],
      notInRelease("this command", ruleTable.uncleanElectionOnRequest, { release }, remedy),
    );
  }
  return {
    do: "elect",
    type,
    partition: partition === undefined ? null : registry.readPartition(partition, [...path, "partition"]),
  };
}
