// A reason why an expectation that holds so far may not hold for the real cluster, or in the end.

import { writersIn as allWritersIn, type ProducerPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";

/** An expectation about one field of the report, with each `*` filled in. */
export interface Claim {
  section: string;
  /** The producer, group, partition, broker or mirror. Null in the other sections. */
  subject: string | null;
  /** The first step after those two, such as `lost` or `latencyMs`. */
  figure: string;
  path: readonly string[];
  expected: unknown;
  actual: unknown;
}

export interface Doubt {
  text: string;
  couldBreak(claim: Claim): boolean;
  /** Whether an expectation that fails could hold after all. Most doubts leave a failure as it is. */
  couldMend?(claim: Claim): boolean;
  /** A run that skips nothing would not have this doubt. */
  needsExactRun?: boolean;
}

const BY_NAME = ["producers", "groups", "partitions", "brokers", "mirrors"];

export function claimOf(path: readonly string[], expected: unknown, actual: unknown): Claim {
  const [section, ...rest] = path;
  const subject = BY_NAME.includes(section) ? (rest.shift() ?? null) : null;
  return { section, subject, figure: rest[0] ?? "", path, expected, actual };
}

/** These only say what was run. */
const INPUTS = [
  "engineVersion",
  "title",
  "kafka",
  "mode",
  "seed",
  "digest",
  "simulatedMs",
  "assumed",
  "notModelled",
];

export const isMeasured = ({ section }: Claim): boolean => !INPUTS.includes(section);

/** The verdict and the findings sum up every other figure. */
export const isSummary = ({ section, expected }: Claim): boolean =>
  section === "findings" || (section === "verdict" && expected !== "bad");

const onlyBound = (expected: unknown, bound: string) =>
  typeof expected === "object" && expected !== null && Object.keys(expected).join() === bound;

/** A figure that rises cannot break a lower bound, and the other way round. */
export const breaksOnRise = ({ expected }: Claim): boolean => !onlyBound(expected, "atLeast");
export const breaksOnFall = ({ expected }: Claim): boolean => !onlyBound(expected, "atMost");

export interface Writer extends ProducerPlan {
  /** With their cluster's prefix. */
  topicNames: string[];
}

/** The producers whose records a claim counts: one, or all for the totals. */
export function writersOf({ section, subject }: Claim, writers: ReadonlyMap<string, Writer>): Writer[] {
  if (section === "records") return [...writers.values()];
  const writer = section === "producers" ? writers.get(subject ?? "") : undefined;
  return writer ? [writer] : [];
}

export function writersIn({ clusters, timeline }: Plan): Map<string, Writer> {
  const writers = new Map(
    clusters.flatMap(({ prefix, ...cluster }) =>
      allWritersIn(cluster).map(
        (producer) =>
          [
            producer.name,
            { ...producer, prefix, topicNames: producer.topics.map(({ name }) => prefix + name) },
          ] as const,
      ),
    ),
  );
  for (const action of timeline) {
    const writer = action.do === "produce" && writers.get(action.producer);
    if (writer) writer.topicNames.push(writer.prefix + action.topic);
  }
  return writers;
}

export const topicOfPartition = (name: string): string => name.slice(0, name.lastIndexOf("-"));
