// The figures of a report agree with each other, whatever happened in the run.

import type { Outcome } from "../../../sim/index.ts";
import { sumOf } from "../../../sim/kernel/collections.ts";
import { writersIn } from "../../../sim/scenario/plan/cluster-plan.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";

/** A value that went missing on its way into a sentence, or a negative time or count. */
const BROKEN_TEXT = /undefined|NaN|Infinity|\bnull\b|\[object|[ (]-\d+(\.\d+)? ?(m?s|records?)\b/;

/** Names the first number that is negative or not finite, or the first broken sentence, by its path. */
function brokenValueIn(value: unknown): string | undefined {
  if (typeof value === "number") return Number.isFinite(value) && value >= 0 ? undefined : ` is ${value}`;
  if (typeof value === "string") return BROKEN_TEXT.test(value) ? ` says: ${value}` : undefined;
  if (typeof value !== "object") return;
  for (const key in value) {
    const broken = brokenValueIn(value[key as keyof object]);
    if (broken) return `.${key}${broken}`;
  }
}

export function* inconsistencies(
  { report, story }: Outcome,
  { clusters, durationUs }: Plan,
): Generator<string> {
  const { records, partitions, producers, groups, mirrors } = report;
  const broken = brokenValueIn({ report, story: story.map(({ title, detail }) => `${title}. ${detail}`) });
  if (broken) yield broken.slice(1);

  for (const [name, partition] of Object.entries(partitions)) {
    const {
      leader,
      replicas,
      isr,
      logStartOffset,
      lastStableOffset,
      highWatermark,
      logEndOffset,
      leaderlessMs,
    } = partition;
    if (logStartOffset > lastStableOffset || lastStableOffset > highWatermark || highWatermark > logEndOffset)
      yield `the offsets of ${name} are out of order`;
    if (!isr.every((id) => replicas.includes(id))) yield `the ISR of ${name} has a broker that is no replica`;
    if (leader !== null && !isr.includes(leader)) yield `the leader of ${name} is not in its ISR`;
    if (leaderlessMs > report.simulatedMs + 1) yield `${name} was leaderless for longer than the run`;
  }

  const latencies = [
    ...Object.entries(producers).map(([name, { latencyMs }]) => ({ name, ...latencyMs })),
    ...Object.entries(groups).map(([name, { endToEndMs }]) => ({ name, ...endToEndMs })),
  ];
  for (const { name, p50, p99, max } of latencies) {
    if (p50 > p99 || p99 > max || max > report.simulatedMs)
      yield `the percentiles of ${name} are out of order`;
  }

  for (const [name, { throttledMs }] of [...Object.entries(producers), ...Object.entries(groups)])
    if (throttledMs > report.simulatedMs) yield `${name} was throttled for longer than the run`;

  const existing = sumOf(
    clusters.flatMap((cluster) => [...cluster.existing.values()]),
    ({ bytes, recordBytes }) => sumOf(bytes, (each) => Math.ceil(each / recordBytes)),
  );
  const started = clusters
    .flatMap((cluster) => cluster.groups)
    .flatMap(({ name, startUs }) => (startUs < durationUs ? name : []));
  // A copy that kafkajs has sent to another partition counts as a record of its own.
  const rerouted = sumOf(clusters.flatMap(writersIn), ({ name, client }) =>
    client.rules.retryOrder === "apart" ? producers[name].duplicated : 0,
  );
  for (const [name, { processed, lag, maxLag }] of Object.entries(groups)) {
    if (processed > records.sent + existing + rerouted && Object.keys(mirrors).length === 0)
      yield `${name} processed more than was sent`;
    if (started.includes(name) && lag > maxLag) yield `the lag of ${name} is above its greatest`;
  }

  for (const { startedMs, finishedMs, estimatedFinishMs, outlook } of report.reassignments) {
    const earliestMs = finishedMs === null ? report.simulatedMs : startedMs;
    if ((estimatedFinishMs ?? Infinity) < earliestMs) yield "a reassignment is to end before it can";
    if ((outlook === "finished") !== (finishedMs !== null)) yield "a reassignment has finished, and has not";
  }

  if (records.lost > 0 && report.verdict.severity !== "bad")
    yield "records were lost, and the verdict is not bad";
}
