// A scenario and what happened when real Kafka played it, in the report's terms.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type {
  GroupReport,
  MirrorReport,
  PartitionReport,
  ProducerReport,
  RecordCounts,
} from "../../sim/report/report.ts";
import type { StartingState } from "../../sim/world/givens.ts";
import type { Written } from "./harness/scenario.ts";

export const RECORDINGS = fileURLToPath(new URL("../../test/real-kafka/recordings", import.meta.url));

export interface Recording {
  scenario: Written;
  /** It is held out until it leads to a change in the model, and from then on counts as used for correction. */
  use: "held-out" | "correction";
  /** Its driver gave a full buffer, missing metadata and an expired delivery all as REQUEST_TIMED_OUT. */
  lumpsTimeouts?: true;
  kafka: string;
  /** The version of each `client` other than the Java client of that Kafka. */
  clients?: Record<string, string>;
  /** Where Kafka placed each topic at time 0, in every run. */
  assignment: Record<string, number[][]>;
  runs: RecordedRun[];
}

export type RecordedGroup = Pick<
  GroupReport,
  "processed" | "reprocessed" | "skipped" | "rebalances" | "idleMembers" | "assignment" | "longestPauseMs"
> &
  Partial<Pick<GroupReport, "throttledMs" | "readAborted" | "output">> & { lag: number | null };

/** Clients other than Java's have only the errors of their failed sends, under their own names. */
export type RecordedProducer = Omit<
  ProducerReport,
  "transactions" | "throttledMs" | "instances" | "batches"
> &
  Partial<Pick<ProducerReport, "throttledMs" | "batches" | "transactions">>;

export type RecordedPartition = Pick<
  PartitionReport,
  | "leader"
  | "leaderEpoch"
  | "replicas"
  | "isr"
  | "logStartOffset"
  | "logEndOffset"
  | "leaderlessMs"
  | "diverged"
> & { highWatermark: number | null; lastStableOffset?: number; sizeBytes?: number; batches?: number };

export type RecordedMirror = Pick<
  MirrorReport,
  "copied" | "duplicated" | "repartitioned" | "missing" | "groups"
> & {
  /** The longest time for which it copied nothing. */
  longestPauseMs: number;
};

export interface RecordedEvent {
  atMs: number;
  type: string;
  partition?: string;
  group?: string;
  node?: string;
  isr?: number[];
  offset?: number;
}

/** The figures that both a real run and a simulated one have. */
export interface Result {
  records: RecordCounts;
  producers: Record<string, RecordedProducer>;
  groups: Record<string, RecordedGroup>;
  partitions: Record<string, RecordedPartition>;
  mirrors?: Record<string, RecordedMirror>;
  events: RecordedEvent[];
  /** For a simulated run, the index of the real one whose start it was given. */
  startedAs?: number;
}

export interface RecordedRun extends Result {
  /** From an empty directory to the last log read back. */
  wallMs: number;
  /** The state at time 0 that the scenario does not decide. */
  start: {
    quorumLeader: string;
    offsetsReplicas: Record<string, number[]>;
    brokerUptimeMs: number;
    /** How long after its time each step was played. Earlier recordings do not say. */
    latenessMs?: number;
    /** By server. Earlier recordings do not say. */
    servers?: Record<string, StartingState>;
  };
  /** By node, for each time that the timeline or the supervisor started or stopped it. */
  startUpMs: Record<string, number[]>;
  shutdownMs: Record<string, number[]>;
  /** Actions that matched no node, that Kafka refused, or that the harness played late. */
  missedSteps: string[];
}

export function recordingNames(): string[] {
  return readdirSync(RECORDINGS)
    .map((file) => file.replace(/\.json$/, ""))
    .sort();
}

export function readRecording(name: string): Recording {
  return JSON.parse(readFileSync(join(RECORDINGS, `${name}.json`), "utf8"));
}

/** One line for each run, to keep the files small and their diffs short. */
export function writeRecording(file: string, { runs, ...setting }: Recording): void {
  const fields = Object.entries(setting).map(([key, value]) => `"${key}":${JSON.stringify(value)},\n`);
  writeFileSync(
    file,
    `{\n${fields.join("")}"runs":[\n${runs.map((run) => JSON.stringify(run)).join(",\n")}\n]}\n`,
  );
}
