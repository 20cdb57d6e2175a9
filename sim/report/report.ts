// The report's shape. Its names are the ones that users' files and scripts rely on.

import type { Codec } from "../protocol/compression.ts";

export interface Report {
  engineVersion: string;
  title: string;
  kafka: string;
  mode: "zookeeper" | "kraft";
  seed: number;
  /** A fingerprint of the whole run. */
  digest: string;
  simulatedMs: number;
  /** The steady stretches that were not played request by request. */
  skippedAhead: SkippedStretch[];
  /** False if the run ended in the middle of a rolling restart, a failover, a stall or a rebalance. */
  settled: boolean;
  verdict: Verdict;
  records: RecordCounts;
  producers: Record<string, ProducerReport>;
  groups: Record<string, GroupReport>;
  partitions: Record<string, PartitionReport>;
  brokers: Record<string, BrokerReport>;
  traffic: TrafficReport;
  /** One for each `reassign` or `rebalance` that moved something. */
  reassignments: ReassignmentReport[];
  /** The running brokers that end the run with replicas outside the ISR, apart from those of a reassignment. */
  catchUps: CatchUpReport[];
  /** This is present only if the scenario has a canary. */
  canary?: CanaryReport;
  mirrors: Record<string, MirrorReport>;
  /** How many notable events there were of each type. */
  events: Record<string, number>;
  /** Each cluster-wide time series, by its JMX name. */
  metrics: Record<string, MetricSummary>;
  findings: Finding[];
  assumed: string[];
  notModelled: string[];
  expectations: ExpectationResult[];
  /** The worst of the expectations' statuses. A skipped action fails the run. */
  status: Status;
  /** The reasons why the run cannot tell whether some expectations hold. */
  unknown: { text: string }[];
  /** The status is "pass". */
  passed: boolean;
}

/** "unknown" is "cannot tell": it holds so far, but something that was not simulated or not known could break it. */
export type Status = "pass" | "fail" | "unknown";

export type Severity = "ok" | "warning" | "bad";

export interface Verdict {
  severity: Severity;
  text: string;
}

export interface RecordCounts {
  sent: number;
  acked: number;
  failed: number;
  pending: number;
  notOffered: number;
  atRisk: number;
  lost: number;
  duplicated: number;
  reordered: number;
  failedButWritten: number;
  /** Written in transactions that did not commit. They are neither lost nor duplicated. */
  aborted: number;
}

export interface TransactionCounts {
  committed: number;
  /** On purpose, after an error, or because the process ended. */
  aborted: number;
  /** Those of `aborted` that the application meant to commit, and was told that it could not. */
  failed: number;
  /** A commit was asked for, and its answer never came. */
  unknown: number;
  /** A `read_committed` reader sees them in part, or sees them although they were aborted. */
  torn: number;
}

/** These are counted by input record, as a `read_committed` reader of the output sees them. */
export interface OutputCounts {
  written: number;
  /** The outputs beyond the first of each input. */
  repeated: number;
  /** The inputs that the group has left behind, and that have no output and will get none. */
  missing: number;
}

export interface SkippedStretch {
  fromMs: number;
  toMs: number;
}

export interface Percentiles {
  p50: number;
  p99: number;
  max: number;
}

export interface ProducerReport extends RecordCounts {
  errors: Record<string, number>;
  transactions: TransactionCounts;
  latencyMs: Percentiles;
  longestStallMs: number;
  /** The time for which a quota held back any of its connections. */
  throttledMs: number;
  instances: number;
  batches: BatchReport;
}

/** A producer's acknowledged batches, as it sent them. */
export interface BatchReport {
  codec: Codec;
  count: number;
  meanRecords: number;
  meanBytes: number;
  /** Their size without compression divided by their size with it, headers included. */
  compressionRatio: number;
}

export interface GroupReport {
  processed: number;
  reprocessed: number;
  skipped: number;
  /** The aborted records that it processed. */
  readAborted: number;
  /** The records that it processed after a later one with the same key, from the same producer. */
  outOfOrder: number;
  /** This is present only with `writesTo`. */
  output?: OutputCounts;
  lag: number;
  maxLag: number;
  coordinatorlessMs: number;
  rebalances: number;
  idleMembers: number;
  /** Each consumer's partitions, by node name. */
  assignment: Record<string, string[]>;
  longestPauseMs: number;
  /** The longest pause of each partition. */
  pausesMs: Record<string, number>;
  endToEndMs: Percentiles;
  throttledMs: number;
  /** The rebalances that reached Stable. */
  history: RebalanceReport[];
}

/** The counts are in records of the source. The mirror's consumer is reported under `groups`. */
export interface MirrorReport {
  /** The records that have a copy in the target. */
  copied: number;
  /** The extra copies in the target. */
  duplicated: number;
  /** The records that were copied to a partition with a different number. */
  repartitioned: number;
  /** The records that were acknowledged in the source, and are not in the target. */
  missing: number;
  /** The missing records whose source partition has no live leader. */
  stranded: number;
  /** At the end, the age of the oldest acknowledged record that the mirror has not reached. */
  behindMs: number;
  /** Sends that the mirror's producer gave up on. */
  failed: number;
  /** The time from the original `send()` to the target's acknowledgement, for the mirror's slowest process. */
  latencyMs: Percentiles;
  /**
   * For each group that takes over in the target, the records that both groups processed, and those that
   * neither did.
   */
  groups: Record<string, { repeated: number; missed: number }>;
}

export interface RebalanceReport {
  atMs: number;
  durationMs: number;
  /** What triggered the rebalance. `member` is the consumer that did. */
  reason: string;
  member: string | null;
  generation: number;
  members: number;
  /** How many partitions changed owner, and the first 50 of them. */
  moved: number;
  movedPartitions: string[];
  /** How many partitions went without a reader for a time. `longestStopMs` is the longest such time. */
  stopped: number;
  longestStopMs: number;
}

export interface PartitionReport {
  leader: number | null;
  leaderEpoch: number;
  replicas: number[];
  isr: number[];
  logStartOffset: number;
  highWatermark: number;
  lastStableOffset: number;
  logEndOffset: number;
  segments: number;
  sizeBytes: number;
  leaderlessMs: number;
  underMinIsrMs: number;
  diverged: boolean;
  stranded: number;
}

export interface BrokerReport {
  state: string;
  leaders: number;
  replicas: number;
}

/** How the copying of replicas would go on after the run, if nothing changed. */
export interface Forecast {
  remainingBytes: number;
  /** From the start of the run. It is null if there is no estimate, and `outlook` says why. */
  estimatedFinishMs: number | null;
  /** With "unknown", the run ended too soon after a change to show a rate. A later reassignment has "replaced" it. */
  outlook: "finished" | "under-way" | "never" | "unknown" | "replaced";
}

export interface ReassignmentReport extends Forecast {
  startedMs: number;
  finishedMs: number | null;
  partitions: number;
  /** What the new replicas hold, or held when their move finished. */
  movedBytes: number;
}

export interface CatchUpReport extends Forecast {
  broker: string;
  partitions: number;
}

/** Bytes of record batches: from producers, from leaders to followers, and to consumers. */
export interface TrafficBytes {
  produce: number;
  replicate: number;
  consume: number;
}

export interface TrafficReport {
  crossRack: TrafficBytes;
  sameRack: TrafficBytes;
}

/** The shares of probes that were acknowledged, and read, in time. Null if the run was too short for any. */
export interface Availability {
  produceAvailability: number | null;
  consumeAvailability: number | null;
}

export interface CanaryReport extends Availability {
  probes: number;
  /** For each broker, the availability of the partition whose preferred leader it is. */
  brokers: Record<string, Availability>;
}

export interface MetricSummary {
  min: number;
  max: number;
  mean: number;
  last: number;
}

export interface Finding {
  kind: string;
  severity: Severity;
  /** One clause, without a full stop. It starts with a name or a number. */
  title: string;
  text: string;
  /** The chain of events from the first cause to the last effect. Each `id` is that of a notable event. */
  causes: { id: number; atMs: number; text: string }[];
}

export interface ExpectationResult {
  path: string;
  expected: unknown;
  actual: unknown;
  /** The status is "pass". To find what is broken, ask for the status "fail". */
  passed: boolean;
  status: Status;
  /** The reasons why the run cannot tell whether it holds. */
  unknown: { text: string }[];
}
