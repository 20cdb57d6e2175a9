// The scenario format, version 1. What one field cannot decide alone is checked when the scenario is planned.

import * as z from "zod/mini";
import { figure } from "../../kernel/wording.ts";
import * as field from "./fields.ts";
import { limits } from "./limits.ts";
import { machine } from "./machine.ts";
import { quote } from "./problems.ts";
import { promiseEntry } from "./promises.ts";
import { MAIN_CLUSTER } from "./selectors.ts";
import { timelineEntry } from "./timeline.ts";
import { converted, described, optional, withDefault } from "./zod-helpers.ts";

const weighted = (name: z.ZodMiniString, what: string, max: number) =>
  field.listOf(z.union([name, field.fields({ name, weight: z.number().check(z.positive()) })]), what, max, 1);

const existingSize = field.size.check(
  z.refine((bytes) => bytes <= limits.existingBytes, "Too large: the limit is 1000TB."),
);

const topic = field.fields({
  name: field.topicName,
  ...field.topicFields,
  existing: optional(
    z.union([existingSize, field.listOf(existingSize, "partitions", limits.partitions, 1)]),
    "The data that is there at time 0: one replica's size over all partitions, or each partition's",
  ),
});

const client = optional(
  field.client,
  "java (the default, of the scenario's release), java-2.8 and the like, librdkafka or kafkajs. The config is in that client's own names",
);

const recordSize = field.size.check(
  z.refine(
    (bytes) => bytes <= limits.recordBytes,
    `Too large: the limit is ${figure(limits.recordBytes)} bytes.`,
  ),
);

const producer = field.fields({
  name: field.name,
  topic: optional(field.topicName),
  topics: optional(
    weighted(field.topicName, "topics", limits.topics),
    "Used in turn; an item may be {name, weight}",
  ),
  rate: withDefault(field.recordRate, 0, "Records a second; without it, the producer sends only on produce"),
  instances: optional(
    field.count("instances", 1, limits.producers),
    "That many processes, NAME-0 and so on, share the rate; each has its own batches and connections",
  ),
  arrivals: withDefault(z.enum(["steady", "poisson"]), "steady"),
  recordSize: withDefault(recordSize, 100, "The size of each record's value"),
  compressionRatio: optional(
    z
      .number()
      .check(
        z.minimum(
          1,
          "Must be at least 1. It is the size before compression divided by the size after, such as 4.",
        ),
        z.maximum(limits.compressionRatio, `Too high: the limit is ${limits.compressionRatio}.`),
      ),
    "How many times smaller its compression.type makes a full batch",
  ),
  keys: optional(
    z.union([field.count("keys", 1, limits.keys), weighted(z.string(), "keys", limits.keys)]),
    "A count (key-0, key-1, …) or a list, used in turn; an item may be {name, weight}",
  ),
  partitioner: optional(
    z.enum(["java", "crc32", "round-robin", "random"]),
    "By default the client's own. java hashes keys with murmur2; crc32 is librdkafka's",
  ),
  transaction: optional(
    field.fields({
      every: optional(field.period, "How often it commits; 100ms by default"),
      abort: optional(
        z.number().check(z.minimum(0), z.maximum(1, "A share is at most 1. For 10%, write 0.1.")),
        "The share of its transactions that it aborts, from 0 to 1",
      ),
    }),
    "Needs transactional.id, which alone is enough to make it write in transactions",
  ),
  start: withDefault(field.time, 0),
  stop: optional(field.time),
  rack: optional(field.name),
  client,
  config: field.config("producer"),
});

const group = field.fields({
  name: field.name,
  topics: field.listOf(field.topicName, "topics", limits.topics, 1),
  consumers: withDefault(field.count("consumers", 0, limits.consumers), 1),
  processingTime: withDefault(field.time, 0, "Per record"),
  commit: optional(
    z.enum(["auto", "before-processing", "after-processing", "never"]),
    "auto by default, or after-processing with enable.auto.commit=false",
  ),
  writesTo: optional(
    field.fields({
      topic: field.topicName,
      exactlyOnce: optional(z.boolean(), "It commits its output and its offsets in one transaction"),
      every: optional(field.period, "How long such a transaction stays open; 100ms by default"),
      recordSize: optional(recordSize, "By default, that of the records that it reads"),
      config: field.config("producer"),
    }),
    "Each record that it processes makes one, with the same key, in this topic",
  ),
  poison: optional(
    field.fields({
      key: z.string(),
      onError: withDefault(
        z.enum(["crash", "skip"]),
        "crash",
        "The process dies, or logs the error and goes on",
      ),
    }),
    "Its code throws on every record with this key",
  ),
  caughtUp: optional(z.boolean(), "At time 0 it has committed the end of its topics' existing data"),
  static: optional(z.boolean(), "Gives each member a group.instance.id"),
  start: withDefault(field.time, 0),
  racks: optional(field.racks, "By default, the brokers' racks"),
  rackAware: optional(z.boolean(), "Each member gives its own host's rack as client.rack"),
  client,
  config: field.config("consumer"),
});

const quota = field.fields({
  client: described(z.string(), "A producer's or a group's name, a client.id, or * for every other client"),
  producer_byte_rate: optional(field.byteRate, "What each broker takes from it, after compression"),
  consumer_byte_rate: optional(field.byteRate, "What each broker sends to it"),
});

export const chaosFaults = ["kill", "stop", "power-off", "pause", "cut", "slow"] as const;

const chaos = field.fields({
  faults: withDefault(field.listOf(z.enum(chaosFaults), "faults", 100, 1), ["kill", "pause", "cut"]),
  count: withDefault(field.count("faults", 0, limits.actions), 3),
  targets: withDefault(field.targets, ["brokers"], "Each fault strikes one of these"),
  between: optional(
    z.tuple([field.time, field.time], 'Expected the earliest and the latest time, such as ["10s", "60s"].'),
    "The earliest and the latest start; by default, 10% and 50% of the run",
  ),
  for: optional(
    z.union([field.positiveTime, z.tuple([field.positiveTime, field.positiveTime])]),
    "How long each lasts, or the shortest and the longest; by default, 2% to 25% of the run",
  ),
});

const canary = z.union([
  z.boolean(),
  field.fields({
    rate: optional(
      z.number().check(z.minimum(0.01), z.maximum(1000)),
      "Probes a second for each broker; 10 by default",
    ),
    within: optional(field.positiveTime, "A probe that takes longer has failed; 1s by default"),
  }),
]);

const quorumSize = withDefault(field.count("nodes", 1, limits.quorumNodes), 3);

/** The fields that describe one cluster, both at the top of the scenario and in each of `clusters`. */
const clusterFields = {
  kafka: optional(field.release, "The release whose defaults and rules apply; 3.9 by default"),
  metadataVersion: optional(
    field.release,
    "The release whose cluster-wide features are on; by default the oldest broker's",
  ),
  brokers: described(
    z.union([
      field.count("brokers", 1, limits.brokers),
      field.listOf(field.fields(field.brokerFields), "brokers", limits.brokers, 1),
    ]),
    "A count, with ids from 0, or a list",
  ),
  controller: optional(field.brokerId, "The broker that starts as controller, in ZooKeeper mode"),
  zookeeper: optional(
    field.fields({
      nodes: quorumSize,
      tickTime: z.prefault(field.period, "2s"),
      racks: optional(field.racks),
    }),
    "The ensemble; the mode below 4.0",
  ),
  kraft: optional(
    field.fields({
      controllers: optional(
        field.count("nodes", 1, limits.quorumNodes),
        "How many voters there are; 3 by default, or as many as combined lists",
      ),
      combined: optional(
        z.union([z.boolean(), field.listOf(field.brokerId, "brokers", limits.quorumNodes)]),
        "The ids of the brokers that are voters too, or true for the first brokers",
      ),
      racks: optional(field.racks, "Of the controller-only nodes"),
      config: field.config("broker"),
    }),
    "The controller quorum; the mode from 4.0, or when this is given",
  ),
  brokerConfig: field.config("broker"),
  topics: withDefault(field.listOf(topic, "topics", limits.topics), []),
  producers: withDefault(field.listOf(producer, "producers", limits.producers), []),
  groups: withDefault(field.listOf(group, "groups", limits.groups), []),
  quotas: withDefault(field.listOf(quota, "quotas", limits.quotas), [], "Limits on clients' bytes a second"),
};

const cluster = field.fields({
  name: field.reportKey.check(
    z.regex(/^[\w-]{1,64}$/, 'A cluster\'s name has 1 to 64 ASCII letters, digits, "_" and "-".'),
  ),
  link: optional(
    field.network,
    "Between its site and the others; the bandwidth is shared by all who cross it",
  ),
  ...clusterFields,
});

/** Patterns may have no groups and only a few repetitions, so that none takes long to match. */
const topicPattern = converted(z.string().check(z.maxLength(10_000)), (text, refuse) => {
  const choices = text.split(/[|,]/).map((choice) => choice.trim());
  const isSimple = (choice: string) =>
    /^(?:(?:[\w.-]|\\[.dw-]|\[\^?(?:[a-z]-[a-z]|\d-\d|[\w.])+\])[*+?]?)+$/i.test(choice) &&
    choice.split(/[*+?]/).length <= 4;
  const pattern = choices.every(isSimple) ? compiled(`^(?:${choices.join("|")})$`) : null;
  if (pattern) return pattern;
  refuse(
    'Write a regular expression such as "orders.*|refunds", with no parentheses or braces, and at most three of * + ? in each choice.',
  );
  return z.NEVER;
});

function compiled(source: string): RegExp | null {
  try {
    return new RegExp(source);
  } catch {
    return null;
  }
}

const mirror = field.fields({
  name: field.name,
  version: optional(z.literal([1, 2]), "Of MirrorMaker; 2 where the target's release has it"),
  from: withDefault(z.string(), MAIN_CLUSTER, "The source cluster; main is the scenario's own"),
  to: described(z.string(), "The target cluster"),
  topics: described(z.prefault(topicPattern, ".*"), "A regular expression for the source's topics"),
  site: optional(z.string(), "The cluster beside which it runs; the target by default"),
  start: withDefault(field.time, 0),
  commitInterval: described(z.prefault(field.period, "60s"), "How often it commits its own progress"),
  abortOnSendFailure: withDefault(
    z.boolean(),
    true,
    "Exits when a send fails; otherwise it drops the record",
  ),
  processes: optional(field.count("processes", 1, limits.consumers), "Version 1: the size of its group"),
  rename: optional(z.boolean(), "Version 2: puts the source's name before each topic's, unless false"),
  checkpointInterval: optional(
    field.period,
    "Version 2: how often it translates groups' offsets; 60s by default",
  ),
  offsetLagMax: optional(
    z.int().check(z.minimum(0)),
    "Version 2: records between two offset syncs; 100 by default",
  ),
  groups: optional(
    field.listOf(field.fields({ from: z.string(), to: z.string() }), "groups", limits.groups),
    "Each group of the source that fails over, and the group in the target that takes its place",
  ),
  consumer: optional(field.fields({ config: field.config("consumer") })),
  producer: optional(field.fields({ config: field.config("producer") })),
});

export const scenarioSchema = field.fields({
  $schema: optional(z.string()),
  version: optional(
    z.literal(1, {
      error: ({ input }) =>
        Number.isInteger(Number(input)) && Number(input) > 1
          ? "This release of Highwater reads format version 1. Upgrade it to read others."
          : `The format's version is the number 1, without quotes, and not ${quote(input)}. Kafka's release goes in "kafka".`,
    }),
  ),
  title: withDefault(z.string(), ""),
  description: withDefault(z.string(), ""),
  seed: withDefault(z.int(), 1, "The same scenario and seed give the same run"),
  establishedProducers: optional(
    z.boolean(),
    "The producers have written to all their partitions before time 0",
  ),
  exact: withDefault(z.boolean(), false, "Play every request, and skip no steady stretch"),
  duration: described(field.positiveTime, "How long the run lasts, such as 2m"),
  ...clusterFields,
  network: optional(
    field.fields({
      ...field.networkFields,
      crossRackLatency: optional(field.time, "One way, between racks"),
    }),
  ),
  disk: optional(field.brokerDisk),
  machine: optional(machine, "How long programs take to start, and over their own work"),
  startup: optional(field.time, "How long a broker takes to start, log recovery aside; 1.7s by default"),
  gc: optional(field.gc),
  canary: optional(canary, "Writes to and reads from every broker, and reports availability"),
  clusters: withDefault(
    field.listOf(cluster, "clusters", limits.clusters),
    [],
    "Further clusters, each at a site of its own",
  ),
  mirrors: withDefault(field.listOf(mirror, "mirrors", limits.mirrors), [], "MirrorMaker, between clusters"),
  timeline: withDefault(field.listOf(timelineEntry, "actions", limits.actions), []),
  chaos: optional(chaos, "Random faults, drawn from the seed alone"),
  unknown: withDefault(
    field.listOf(z.string(), "sentences", limits.actions),
    [],
    "What is not known about the real cluster. Each sentence turns a pass into cannot tell",
  ),
  promises: withDefault(
    field.listOf(promiseEntry, "promises", limits.promises),
    [],
    "What check, sweep and explore require of each topic and group; later entries win",
  ),
  expect: optional(
    z.record(z.string(), z.unknown()),
    "Mirrors the report. A leaf is a value or {atLeast, atMost}, and * stands for every name",
  ),
});

/** A scenario as a file gives it: plain JSON data. */
export type Scenario = z.input<typeof scenarioSchema>;

/** A scenario after parsing, with times in microseconds and sizes in bytes. */
export type ParsedScenario = z.output<typeof scenarioSchema>;
