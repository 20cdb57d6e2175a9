// Which expectations a run that skips ahead can decide. A scenario with any other is played exactly.

import { sumOf } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import { topicConfigOf } from "../../protocol/settings/index.ts";
import { covers } from "../../protocol/versions/index.ts";
import { type Bounds, isObject } from "../../report/expectations.ts";
import type { Report } from "../../report/report.ts";
import type { Action } from "../../scenario/plan/actions.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import type { Claim, Doubt } from "./doubt.ts";

const TEXT =
  "Steady stretches were skipped, and an estimated figure is too close to its limit. Run with --exact to be sure.";

/** How far the exact run's figure can be from this one. With 0 it is the same, whether or not it is a number. */
export type Margin = (actual: number, report: Report) => number;

/** No record waits longer than this in a run that is steady enough to skip. */
const STEADY_WAIT_MS = 250;

const INPUT = /^(engineVersion|title|kafka|mode|seed|simulatedMs|assumed|notModelled)$/;
const UNTOUCHED = new RegExp(
  [
    "^(settled$|brokers\\.)",
    "^(records|producers\\..+)\\.(sent|notOffered|failed|lost|duplicated|reordered|failedButWritten)$",
    "^groups\\..+\\.(reprocessed|skipped|outOfOrder)$",
    "^partitions\\..+\\.(leader|leaderEpoch|replicas|isr|leaderlessMs|underMinIsrMs|diverged|stranded)$",
  ].join("|"),
);
const ON_THE_WAY = /^(records|producers\..+|groups\..+)\.(acked|pending|processed)$/;
const TYPICAL = /\.(latencyMs|endToEndMs)\.(p50|p99)$|\.batches\.(count|mean|compression)/;
const LONGEST = /\.(latencyMs|endToEndMs)\.max$|\.longestStallMs$/;
const GUARANTEED = /^(records|producers\..+)\.(lost|duplicated|reordered)$/;

/** Null for a figure that a race can decide, or whose error has no known bound. `path` may have a `*` for a name. */
export function marginOf(path: readonly string[], plan: Plan): Margin | null {
  const name = path.join(".");
  const [{ producers, groups }] = plan.clusters;
  if (INPUT.test(name)) return () => 0;
  const rate = sumOf(producers, (producer) => producer.rate) + sumOf(plan.timeline, rateSetBy);
  const recordsIn = (ms: number) => Math.ceil((rate * ms) / MS);
  if (/^groups\..+\.lag$/.test(name)) {
    const intervalMs = Math.max(...groups.map(({ config }) => config["auto.commit.interval.ms"]));
    return (_, report) => (endsSteadily(report, plan) ? recordsIn(intervalMs + STEADY_WAIT_MS) : Infinity);
  }
  if (plan.timeline.length > 0 || groups.some(({ startUs }) => startUs > 0)) {
    if (!GUARANTEED.test(name) || !hasGuarantees(plan)) return null;
    return withWorkingDisks((actual, report) => (actual === 0 && keptSequences(report, plan) ? 0 : Infinity));
  }
  if (UNTOUCHED.test(name)) return withWorkingDisks(() => 0);
  if (ON_THE_WAY.test(name)) return withWorkingDisks(() => recordsIn(STEADY_WAIT_MS));
  if (TYPICAL.test(name)) return withWorkingDisks((actual) => actual / 4);
  return LONGEST.test(name) ? withWorkingDisks((actual) => Math.max(actual, STEADY_WAIT_MS)) : null;
}

const rateSetBy = (action: Action) => (action.do === "set-rate" ? action.rate : 0);

/** A disk that fills is a fault, though the timeline does not have it. */
const withWorkingDisks =
  (margin: Margin): Margin =>
  (actual, report) =>
    report.events["log-dir-failed"] > 0 ? Infinity : margin(actual, report);

/** The last stretch came after the last change, and lasted until the run's last seconds. */
function endsSteadily({ skippedAhead, simulatedMs }: Report, { timeline }: Plan): boolean {
  const { fromMs, toMs } = skippedAhead[skippedAhead.length - 1];
  return toMs >= simulatedMs - 4000 && timeline.every(({ atUs, forUs }) => atUs + (forUs ?? 0) < fromMs * MS);
}

/** Idempotence ends where a batch or a producer's id expires. No producer came near either. */
function keptSequences(report: Report, { clusters: [{ brokerConfig, producers }] }: Plan): boolean {
  return (
    !report.events["producer-epoch-bumped"] &&
    producers.every(
      ({ name, config }) =>
        2 * report.producers[name].latencyMs.max <
        Math.min(config["delivery.timeout.ms"], brokerConfig["producer.id.expiration.ms"]),
    )
  );
}

/** Whether Kafka keeps each acknowledged record once and in order, however the races of this timeline go. */
function hasGuarantees({ clusters, timeline, ignored }: Plan): boolean {
  const [{ brokers, brokerConfig, metadataVersion, topics, producers }] = clusters;
  const isHarmless = (action: Action) =>
    action.do === "start"
      ? !action.wipe
      : ["kill", "stop", "pause", "cut", "slow", "heal", "rolling-restart", "set-rate"].includes(action.do);
  return (
    timeline.every(isHarmless) &&
    // Replicas can diverge without leader epochs in their logs (KIP-101) and in their fetches (KIP-320).
    covers({ since: "2.1" }, metadataVersion) &&
    !ignored.some(({ setting }) => setting.endsWith("message.format.version")) &&
    brokers.every(({ ephemeral }) => !ephemeral) &&
    // librdkafka can count a failed batch as written.
    producers.every(({ client, config }) => client.family === "java" && config["enable.idempotence"]) &&
    topics.every(({ config }) =>
      [brokerConfig, ...brokers.map((broker) => broker.config)].every(
        (defaults) => !topicConfigOf(defaults, config)["unclean.leader.election.enable"],
      ),
    )
  );
}

export function skippedAheadDoubts(plan: Plan, report: Report): Doubt[] {
  const isClose = ({ path, expected, actual }: Claim) => {
    // A skipped action adds the only expectation that can have no margin here.
    const margin = marginOf(path, plan)?.(Number(actual), report) ?? 0;
    const limits = isObject(expected) ? Object.values(expected as Bounds) : [expected];
    return (
      margin === Infinity ||
      (margin > 0 && limits.some((limit) => Math.abs(Number(limit) - Number(actual)) <= margin))
    );
  };
  if (report.skippedAhead.length === 0) return [];
  return [{ text: TEXT, couldBreak: isClose, couldMend: isClose, needsExactRun: true }];
}
