// Checks the timeline entries that act on producers and groups.

import type { SeekTarget } from "../../clients/consumer/topic-partition-state.ts";
import { distinct, entryOf } from "../../kernel/collections.ts";
import { span } from "../../kernel/wording.ts";
import { withOverrides } from "../../protocol/settings/index.ts";
import { isInternalTopic } from "../../protocol/topic-partition.ts";
import { type Path, quote } from "../schema/problems.ts";
import type { Entry } from "../schema/timeline.ts";
import type { AddedConsumer, ClientStep } from "./actions.ts";
import { planGroup } from "./clients.ts";
import type { GroupPlan } from "./cluster-plan.ts";
import type { TimelineContext } from "./timeline-context.ts";

type ProducerEntry = Entry<"produce" | "set-rate" | "add-producer">;
type GroupEntry = Entry<
  "add-group" | "add-consumer" | "seek" | "reset-offsets" | "delete-offsets" | "delete-group"
>;

export function planProducerStep(context: TimelineContext, entry: ProducerEntry, path: Path): ClientStep {
  const { registry } = context;
  const { producer } = entry;
  const plan = registry.find("producer", registry.producers, producer, [...path, "producer"]);
  if (plan) checkAdded(context, plan, entry, path);
  if (plan && entry.do === "add-producer" && plan.stopUs <= entry.at)
    context.problems.add(
      [...path, "at"],
      `${quote(producer)} has stopped by then. Make this earlier than its "stop".`,
    );
  if (entry.do === "produce") return planProduce(context, entry, path);
  return entry.do === "set-rate" ? { do: entry.do, producer, rate: entry.rate } : { do: entry.do, producer };
}

export function planGroupStep(context: TimelineContext, entry: GroupEntry, path: Path): ClientStep {
  const { registry, problems } = context;
  const { group } = entry;
  const plan = registry.find("group", registry.groups, group, [...path, "group"])?.plan;
  if (!plan) return { do: "add-group", group };
  checkAdded(context, plan, entry, path);
  if (entry.do === "seek") return { do: entry.do, group, to: seekTargetOf(entry.to) };
  if (entry.do === "add-consumer") {
    checkAssignment(context, plan, entry, path);
    registry.addConsumer(group, [...path, "group"]);
    return { do: entry.do, group, ...planConsumer(context, plan, entry, path) };
  }
  if (plan.mirror) problems.add([...path, "group"], `${quote(group)} is a mirror. Name one of "groups".`);
  if (entry.do === "add-group") return { do: entry.do, group };
  if (plan.client.rules.zooKeeperConsumer)
    problems.add(
      [...path, "group"],
      "Its offsets are in ZooKeeper, where no tool can change them. Use a later client.",
    );
  if (entry.do === "delete-group") return { do: entry.do, group };
  if (entry.topics && entry.partitions) problems.add(path, 'Give "topics" or "partitions", and not both.');
  for (const [index, topic] of entry.topics?.entries() ?? [])
    registry.find("topic", registry.partitionCounts, topic, [...path, "topics", index]);
  const { partitions = [], topics = partitions.length > 0 ? [] : plan.topics } = entry;
  const offsets = {
    group,
    topics,
    partitions: partitions.map((name, index) => registry.readPartition(name, [...path, "partitions", index])),
  };
  if (entry.do === "delete-offsets") return { do: entry.do, ...offsets };
  const { to } = entry;
  return { do: entry.do, ...offsets, to: typeof to === "object" && "shift" in to ? to : seekTargetOf(to) };
}

function seekTargetOf(to: Entry<"seek">["to"]): SeekTarget {
  if (typeof to === "string") return to;
  return typeof to === "number" ? { offset: to } : { timeUs: to.time };
}

/** A client is added once, and before anything else is asked of it. */
function checkAdded(
  { registry, problems }: TimelineContext,
  client: { name: string; addedUs?: number },
  entry: ProducerEntry | GroupEntry,
  path: Path,
): void {
  const name = () => quote(client.name);
  if (entry.do !== "add-producer" && entry.do !== "add-group") {
    if (client.addedUs !== undefined && !registry.added.has(client))
      problems.add(
        [...path, "at"],
        `${name()} is added only at ${span(client.addedUs / 1000)}. Put this after that.`,
      );
  } else if (client.addedUs === undefined)
    problems.add(path, `${name()} belongs to a further cluster. Give its "cluster".`);
  else if (registry.added.has(client) || entry.repeat)
    problems.add(path, `${name()} can be added only once. To bring it back, use "start".`);
  registry.added.add(client);
}

function planProduce(
  { registry, problems }: TimelineContext,
  entry: Entry<"produce">,
  path: Path,
): ClientStep {
  const { producer, count, keys = null, records = null, tombstones } = entry;
  const plan = registry.producers.get(producer);
  const topics = plan?.topics.map(({ name }) => name) ?? [];
  const { topic = topics[0] } = entry;
  if (entry.topic === undefined && topics.length > 1)
    problems.add(path, `${quote(producer)} has several topics. Give "topic".`);
  if (entry.topic !== undefined) registry.find("topic", registry.partitionCounts, topic, [...path, "topic"]);
  if (plan && entry.at < plan.startUs)
    problems.add([...path, "at"], `${quote(producer)} has not started yet. Make this later.`);
  if ([count, keys, records].filter(Boolean).length !== 1)
    problems.add(path, 'Give one of "count", "keys" and "records".');
  if (tombstones && keys === null) problems.add(path, 'A tombstone deletes a key. Give "keys".');
  const total = (keys ?? records)?.length ?? count ?? 0;
  return { do: "produce", producer, topic, count: total, keys, tombstones, records };
}

/** A group's figures cannot tell apart what its members read and what a consumer that never joined it read. */
function checkAssignment(
  { registry, problems }: TimelineContext,
  group: GroupPlan,
  { assign }: Entry<"add-consumer">,
  path: Path,
): void {
  const isFirst = registry.groups.get(group.name)?.members.length === 0;
  if (isFirst && assign) group.assignsByHand = true;
  else if (assign && !group.assignsByHand)
    problems.add(
      [...path, "assign"],
      `${quote(group.name)} has members, and this consumer would not join them. Name a group with "consumers": 0.`,
    );
  else if (!assign && group.assignsByHand)
    problems.add(
      path,
      `The consumers of ${quote(group.name)} join no group. Give "assign", or name another.`,
    );
}

function planConsumer(
  context: TimelineContext,
  group: GroupPlan,
  { topics, config, assign, maxMessages = Infinity }: Entry<"add-consumer">,
  path: Path,
): AddedConsumer {
  const { registry, problems } = context;
  if ((group.mirror || group.output) && (topics || maxMessages < Infinity))
    problems.add(path, `The members of ${quote(group.name)} all do the same work. Give only "group".`);
  if (!topics) {
    if (config || assign)
      problems.add(path, 'Only a program of its own has "config" or "assign". Give "topics".');
    return { program: null, assign: null, maxMessages };
  }
  if (topics.some(isInternalTopic))
    problems.add([...path, "topics"], "Reading Kafka's internal topics is not simulated. Name another.");
  if (assign && topics.length > 1) problems.add([...path, "topics"], 'With "assign", give one topic.');
  for (const topic of topics) registry.askFor(topic);
  if (topics.some((topic) => !group.topics.includes(topic))) {
    group.subscription ??= group.topics;
    group.topics = distinct([...group.topics, ...topics]);
  }
  // A long session starts the same program hundreds of times.
  const program = entryOf(registry.programs, JSON.stringify([group.name, topics, config]), () =>
    planProgram(context, group, { topics, config }, path),
  );
  return {
    program,
    assign: assign ? { partition: assign.partition, from: seekTargetOf(assign.from) } : null,
    maxMessages,
  };
}

function planProgram(
  context: TimelineContext,
  group: GroupPlan,
  { topics, config }: Pick<Entry<"add-consumer">, "config"> & { topics: string[] },
  path: Path,
): GroupPlan {
  // Like Kafka's console consumer, it commits automatically or not at all.
  const commit = /^\s*false\s*$/i.test(String(config?.["enable.auto.commit"])) ? "never" : undefined;
  const given = {
    name: group.name,
    topics,
    consumers: 1,
    processingTime: 0,
    start: 0,
    commit,
    config,
  } as const;
  const program = planGroup(context, given, context.template.config, path);
  // Where there are quotas, a group without a `client.id` goes by its name.
  if (program.config["client.id"] === "")
    program.config = withOverrides(program.config, { "client.id": group.config["client.id"] });
  return program;
}
