// The paths that a report can have, so that `expect` is checked before the run.

import type { SendError } from "../protocol/errors.ts";
import { eventTypes } from "../protocol/facts/event-types.ts";
import { metricNames } from "../protocol/metrics.ts";
import { parsePartitionName } from "../protocol/partition-name.ts";
import type { Percentiles, RecordCounts, Report } from "./report.ts";

export type Leaf = "number" | "number or null" | "text" | "true or false" | "list";

interface Names {
  has(name: string): boolean;
  keys(): Iterable<string>;
}

/** The names that a scenario gives to its things. The report has an entry for each. */
interface ScenarioNames {
  readonly clusters: ReadonlyMap<string, { prefix: string; partitionCounts: ReadonlyMap<string, number> }>;
  readonly brokerNames: Names;
  readonly consumerNames: Names;
  readonly producers: Names;
  readonly groups: ReadonlyMap<string, { plan: GroupNames }>;
}

interface GroupNames {
  name: string;
  output: object | null;
  mirror: { failovers: readonly { to: string }[] } | null;
}

/** A section of the report whose keys are names from the scenario. */
export class Named<Each> {
  constructor(
    readonly what: string,
    readonly names: (names: ScenarioNames) => Names,
    readonly each: Each,
  ) {}
}

/** A section of counts, in which a name that never occurred counts as 0. */
export class Counts extends Named<"number"> {
  constructor(what: string, names: readonly string[]) {
    super(what, () => new Set(names), "number");
  }
}

/** A list of objects, whose items go by their place, from 0. */
export class Listed<Each> extends Named<Each> {
  constructor(what: string, each: Each) {
    super(what, () => ({ has: (name) => /^\d+$/.test(name), keys: () => ["0"] }), each);
  }
}

export type Shape = Leaf | Named<Shape> | { readonly [field: string]: Shape };

/** This makes the compiler check `reportShape` against the type `Report`. */
type ShapeOf<T> = [T] extends [number]
  ? "number"
  : [T] extends [number | null]
    ? "number or null"
    : [T] extends [string]
      ? "text"
      : [T] extends [boolean]
        ? "true or false"
        : [T] extends [readonly (infer Item)[]]
          ? "list" | Listed<ShapeOf<Item>>
          : string extends keyof T
            ? Named<ShapeOf<T[keyof T]>>
            : { [Field in keyof T]-?: ShapeOf<Exclude<T[Field], undefined>> } | Named<ShapeOf<T[keyof T]>>;

export const producerErrors: (SendError | "CORRUPT_MESSAGE" | "INVALID_TIMESTAMP")[] = [
  "UNKNOWN_SERVER_ERROR",
  "UNKNOWN_TOPIC_OR_PARTITION",
  "LEADER_NOT_AVAILABLE",
  "NOT_LEADER_OR_FOLLOWER",
  "FENCED_LEADER_EPOCH",
  "KAFKA_STORAGE_ERROR",
  "REQUEST_TIMED_OUT",
  "NETWORK_EXCEPTION",
  "NOT_ENOUGH_REPLICAS",
  "NOT_ENOUGH_REPLICAS_AFTER_APPEND",
  "MESSAGE_TOO_LARGE",
  "RECORD_LIST_TOO_LARGE",
  "CORRUPT_MESSAGE",
  "INVALID_RECORD",
  "INVALID_TIMESTAMP",
  "OUT_OF_ORDER_SEQUENCE_NUMBER",
  "INVALID_PRODUCER_EPOCH",
  "UNKNOWN_PRODUCER_ID",
  "CONCURRENT_TRANSACTIONS",
  "PRODUCER_FENCED",
  "INVALID_TXN_STATE",
  "INVALID_PRODUCER_ID_MAPPING",
  "TRANSACTION_ABORTED",
  "DELIVERY_TIMEOUT",
  "BUFFER_EXHAUSTED",
  "QUEUE_FULL",
  "METADATA_TIMEOUT",
  "RECORD_TOO_LARGE",
  "PRODUCER_KILLED",
];

const records = {
  sent: "number",
  acked: "number",
  failed: "number",
  pending: "number",
  notOffered: "number",
  atRisk: "number",
  lost: "number",
  duplicated: "number",
  reordered: "number",
  failedButWritten: "number",
  aborted: "number",
} as const satisfies ShapeOf<RecordCounts>;

const percentiles = { p50: "number", p99: "number", max: "number" } as const satisfies ShapeOf<Percentiles>;
const trafficBytes = { produce: "number", replicate: "number", consume: "number" } as const;
const forecast = { remainingBytes: "number", estimatedFinishMs: "number or null", outlook: "text" } as const;
const availability = {
  produceAvailability: "number or null",
  consumeAvailability: "number or null",
} as const;

const partitionNames = ({ clusters }: ScenarioNames): Names => ({
  has: (text) =>
    [...clusters.values()].some(({ prefix, partitionCounts }) => {
      const name = text.startsWith(prefix) ? parsePartitionName(text.slice(prefix.length)) : null;
      return name !== null && name.partition < (partitionCounts.get(name.topic) ?? 0);
    }),
  *keys() {
    for (const { prefix, partitionCounts } of clusters.values()) {
      for (const [topic, count] of partitionCounts) {
        for (let partition = 0; partition < count; partition++) yield `${prefix}${topic}-${partition}`;
      }
    }
  },
});

/** What a group writes is reported under its name, like a producer's records. */
const producerNames = ({ producers, groups }: ScenarioNames) =>
  new Set([...producers.keys(), ...[...groups].flatMap(([name, { plan }]) => (plan.output ? name : []))]);
const mirrorsOf = ({ groups }: ScenarioNames) =>
  [...groups.values()].filter(({ plan }) => plan.mirror !== null);
const successorNames = (names: ScenarioNames) =>
  new Set(mirrorsOf(names).flatMap(({ plan }) => plan.mirror?.failovers.map(({ to }) => to) ?? []));

export const reportShape = {
  engineVersion: "text",
  title: "text",
  kafka: "text",
  mode: "text",
  seed: "number",
  digest: "text",
  simulatedMs: "number",
  skippedAhead: "list",
  settled: "true or false",
  verdict: { severity: "text", text: "text" },
  records,
  producers: new Named("producer", producerNames, {
    ...records,
    transactions: {
      committed: "number",
      aborted: "number",
      failed: "number",
      unknown: "number",
      torn: "number",
    },
    errors: new Counts("error", producerErrors),
    latencyMs: percentiles,
    longestStallMs: "number",
    throttledMs: "number",
    instances: "number",
    batches: {
      codec: "text",
      count: "number",
      meanRecords: "number",
      meanBytes: "number",
      compressionRatio: "number",
    },
  } as const),
  groups: new Named("group", (names) => names.groups, {
    processed: "number",
    reprocessed: "number",
    skipped: "number",
    readAborted: "number",
    outOfOrder: "number",
    output: { written: "number", repeated: "number", missing: "number" },
    lag: "number",
    maxLag: "number",
    coordinatorlessMs: "number",
    rebalances: "number",
    idleMembers: "number",
    assignment: new Named("consumer", (names) => names.consumerNames, "list" as const),
    longestPauseMs: "number",
    pausesMs: new Named("partition", partitionNames, "number" as const),
    endToEndMs: percentiles,
    throttledMs: "number",
    history: "list",
  } as const),
  partitions: new Named("partition", partitionNames, {
    leader: "number or null",
    leaderEpoch: "number",
    replicas: "list",
    isr: "list",
    logStartOffset: "number",
    segments: "number",
    sizeBytes: "number",
    highWatermark: "number",
    lastStableOffset: "number",
    logEndOffset: "number",
    leaderlessMs: "number",
    stranded: "number",
    underMinIsrMs: "number",
    diverged: "true or false",
  } as const),
  brokers: new Named("broker", (names) => names.brokerNames, {
    state: "text",
    leaders: "number",
    replicas: "number",
  } as const),
  traffic: { crossRack: trafficBytes, sameRack: trafficBytes },
  reassignments: new Listed("reassignment", {
    startedMs: "number",
    finishedMs: "number or null",
    partitions: "number",
    movedBytes: "number",
    ...forecast,
  } as const),
  catchUps: new Listed("catch-up", { broker: "text", partitions: "number", ...forecast } as const),
  canary: {
    probes: "number",
    ...availability,
    brokers: new Named("broker", (names) => names.brokerNames, availability),
  },
  mirrors: new Named("mirror", (names) => new Set(mirrorsOf(names).map(({ plan }) => plan.name)), {
    copied: "number",
    duplicated: "number",
    repartitioned: "number",
    missing: "number",
    stranded: "number",
    behindMs: "number",
    latencyMs: percentiles,
    failed: "number",
    groups: new Named("group", successorNames, { repeated: "number", missed: "number" } as const),
  } as const),
  events: new Counts("event type", eventTypes),
  metrics: new Named("metric", () => new Set(metricNames), {
    min: "number",
    max: "number",
    mean: "number",
    last: "number",
  } as const),
  findings: "list",
  assumed: "list",
  notModelled: "list",
  expectations: "list",
  status: "text",
  unknown: "list",
  passed: "true or false",
} as const satisfies ShapeOf<Report>;
