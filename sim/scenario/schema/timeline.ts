// The timeline's entries, as a file gives them.

import * as z from "zod/mini";
import { type ActionName, faultKinds, plainFaults } from "../../protocol/faults.ts";
import * as field from "./fields.ts";
import { limits } from "./limits.ts";
import { described, optional, withDefault } from "./zod-helpers.ts";

const when = {
  at: described(field.time, "When it happens, from the start of the run"),
  cluster: optional(
    z.string(),
    "The cluster that it acts on, by its name in clusters; the scenario's own by default",
  ),
  repeat: optional(
    field.fields({
      every: field.positiveTime,
      times: optional(
        field.count("repeats", 1, limits.actions),
        "How often in all, the first included; by default, until the run ends",
      ),
    }),
  ),
};

function entry<const Verb extends ActionName, Shape extends z.core.$ZodShape>(
  verb: Verb,
  meaning: string,
  shape: Shape,
) {
  return field.fields({ do: described(z.literal(verb), meaning), ...when, ...shape });
}

const target = described(field.targets, "A node, a selector such as leader:orders-0, or a list of them");
const undoAfter = optional(field.positiveTime, "Undo it after this long");
const fault = { target, for: undoAfter };
const kafka = optional(field.release, "Brokers and controllers come back on this release");
const throttle = optional(field.byteRate, "Per broker");
const partition = described(z.string(), "A topic and a number, such as orders-0");

const offset = z.int().check(z.minimum(0));
const place = [z.enum(["earliest", "latest"]), offset, field.fields({ time: field.time })] as const;

const groupOffsets = {
  group: z.string(),
  topics: optional(field.listOf(z.string(), "topics", limits.topics, 1), "By default, the group's"),
  partitions: optional(field.listOf(partition, "partitions", limits.partitions, 1), "In place of topics"),
};

const givenRecord = field.fields({
  key: withDefault(z.nullable(z.string()), null),
  value: described(z.nullable(z.string()), "null makes it a tombstone"),
});

const reassignmentPlan = field.fields({
  version: optional(z.literal(1)),
  partitions: field.listOf(
    field.fields({
      topic: z.string(),
      partition: z.int().check(z.minimum(0)),
      replicas: field.replicaList,
      log_dirs: optional(field.listOf(z.string(), "directories", limits.brokers)),
    }),
    "partitions",
    limits.partitions,
    1,
  ),
});

export const timelineEntry = z.discriminatedUnion("do", [
  entry("fail-disk", faultKinds["fail-disk"].meaning, {
    ...fault,
    dir: withDefault(z.int().check(z.minimum(0)), 0, "Its place in log.dirs, from 0"),
  }),
  entry("start", "Starts what is down", {
    target,
    wipe: withDefault(z.boolean(), false, "Start on an empty disk"),
    kafka,
  }),
  ...plainFaults.map((name) => entry(name, faultKinds[name].meaning, fault)),
  entry("cut", faultKinds.cut.meaning, {
    ...fault,
    from: withDefault(field.targets, ["all"], "The other side of the cut; all by default"),
    direction: withDefault(
      z.enum(["both", "inbound", "outbound"]),
      "both",
      "inbound cuts only the connections that others open to the target",
    ),
  }),
  entry("heal", "Ends the target's cuts; without a target, all cuts", { target: optional(target) }),
  entry("slow", faultKinds.slow.meaning, {
    ...fault,
    network: optional(field.network),
    disk: optional(field.disk),
    processingTime: optional(field.time, "Per record, for consumers"),
  }),
  entry("produce", "Sends these records now", {
    producer: z.string(),
    topic: optional(z.string(), "Needed when the producer has several"),
    count: optional(field.count("records", 1, limits.burst)),
    keys: optional(field.listOf(z.string(), "keys", limits.keys, 1), "One record for each"),
    records: optional(
      field.listOf(givenRecord, "records", limits.givenRecords, 1),
      "Each with a key and a value of its own",
    ),
    tombstones: withDefault(
      z.boolean(),
      false,
      "Records without a value, which delete their keys on compaction",
    ),
  }),
  entry("set-rate", "Changes a producer's rate; with for, a burst", {
    producer: z.string(),
    rate: field.recordRate,
    for: undoAfter,
  }),
  entry("add-producer", "Starts one of the producers, which does not exist until then", {
    producer: z.string(),
  }),
  entry("add-group", "Starts one of the groups, which does not exist until then", { group: z.string() }),
  entry("add-consumer", "Starts one more member of a group", {
    group: z.string(),
    topics: optional(
      field.listOf(field.topicName, "topics", limits.topics, 1),
      "Makes it a program of its own, a Java consumer that takes no settings from the group",
    ),
    config: field.config("consumer"),
    assign: optional(
      field.fields({ partition: z.int().check(z.minimum(0)), from: z.union(place) }),
      "It reads this partition of its one topic, and does not join the group",
    ),
    maxMessages: optional(z.int().check(z.minimum(0)), "It stops after this many records"),
  }),
  entry("seek", "Moves a group's position in every partition", {
    group: z.string(),
    to: z.union(place),
  }),
  entry("reset-offsets", "Commits other offsets for a group that has no members", {
    ...groupOffsets,
    to: z.union([...place, field.fields({ shift: z.int() })]),
  }),
  entry(
    "delete-offsets",
    "Deletes a group's committed offsets, in topics that no member reads",
    groupOffsets,
  ),
  entry("delete-group", "Deletes a group that has no members, with its offsets", { group: z.string() }),
  entry("add-broker", "Starts a new, empty broker", field.brokerFields),
  entry("create-topic", "Creates a topic", { topic: field.topicName, ...field.topicFields }),
  entry("delete-topic", "Deletes a topic and its records", { topic: z.string() }),
  entry("add-partitions", "Grows a topic, which moves keys", {
    topic: z.string(),
    total: field.count("partitions", 1, limits.partitions),
  }),
  entry("reassign", "Moves replicas to other brokers", {
    partition: optional(partition),
    replicas: optional(field.replicaList),
    plan: optional(reassignmentPlan, "In the format of kafka-reassign-partitions"),
    throttle,
  }),
  entry("rebalance", "Spreads replicas evenly, by a generated reassignment", {
    brokers: optional(field.replicaList, "All by default; leave one out to retire it"),
    topics: optional(field.listOf(z.string(), "topics", limits.topics, 1), "All by default"),
    replicationFactor: optional(z.int().check(z.minimum(1)), "Unchanged by default"),
    throttle,
  }),
  entry("elect", "Asks the controller for an election", {
    type: withDefault(z.enum(["preferred", "unclean"]), "preferred"),
    partition: optional(partition, "All partitions by default"),
  }),
  entry("set-config", "Changes a topic's or some brokers' settings", {
    topic: optional(z.string()),
    target: optional(target),
    default: optional(z.literal(true), "In place of those: the default of all brokers, under KRaft"),
    config: optional(field.configFor("topic-or-broker")),
    remove: optional(
      field.listOf(z.string(), "settings", limits.settings, 1),
      "Settings that go back to their defaults",
    ),
  }),
  entry("set-metadata-version", "Turns on the cluster-wide features of a release", {
    to: field.release,
    eligibleLeaderReplicas: optional(
      z.boolean(),
      "Turns that feature on or off; false for an upgrade of metadata.version alone",
    ),
  }),
  entry("rolling-restart", "Restarts the targets one at a time", {
    target: optional(
      field.targets,
      "The brokers by default; with kafka, the controllers and then the brokers",
    ),
    kafka,
    how: withDefault(z.enum(["stop", "kill"]), "stop"),
    downtime: described(z.prefault(field.time, "5s"), "How long each stays down"),
    wait: optional(
      field.time,
      "The wait between nodes; by default, until the last is in sync or its group is stable",
    ),
  }),
]);

export type TimelineEntry = z.input<typeof timelineEntry>;
export type ParsedEntry = z.output<typeof timelineEntry>;
export type Entry<Verb> = Extract<ParsedEntry, { do: Verb }>;

/** This does not compile while an action has a name and no entry above. */
true satisfies ActionName extends ParsedEntry["do"] ? true : "An action has no entry in timelineEntry";
