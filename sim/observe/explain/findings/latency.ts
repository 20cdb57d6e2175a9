// Findings about records that take seconds to get through, although no single stall or pause is that long.

import { MS } from "../../../kernel/time.ts";
import { counted, figure, sentences, span } from "../../../kernel/wording.ts";
import { repositions } from "../../../scenario/plan/actions.ts";
import type { GroupResults } from "../../audit/groups/results.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { producerPlan } from "../events/data.ts";
import { bottleneckOf } from "./bottleneck.ts";
import { groupPlan } from "./consumers.ts";
import type { FindingDraft, Sources } from "./draft.ts";
import { whyEverThrottled } from "./quotas.ts";
import { spreadBehind } from "./spread.ts";

/** Latency is reported once it is this much above the wait that the client itself configures. */
const NOTABLE_MS = 1000;

export function slowWriteFindings(sources: Sources, clusterView: ClusterView): FindingDraft[] {
  const nowMs = clusterView.nowUs / MS;
  return [...sources.records.producers].flatMap(([name, { latencyMs, longestStallMs }]): FindingDraft[] => {
    const plan = producerPlan(name, clusterView);
    if (!plan) return [];
    const { p50, p99 } = latencyMs;
    const limitMs = NOTABLE_MS + plan.config["linger.ms"];
    const activeMs = Math.min(plan.stopUs / MS, nowMs) - plan.startUs / MS;
    // A stall has a finding of its own, and accounts for the latency of the records that were caught in it.
    const isUsual =
      p50 >= limitMs && (p50 > 1.2 * longestStallMs || (plan.rate > 0 && longestStallMs < activeMs / 4));
    if (!isUsual && (p99 < limitMs || p99 < 2 * longestStallMs)) return [];
    const title = isUsual
      ? `${name}'s median send took ${span(p50)}`
      : `1% of ${name}'s sends took ${span(p99)} or more`;
    const spread = spreadBehind(plan, sources, clusterView);
    // The slowest sends can be a quota's doing even if it held the producer back for only a part of the run.
    const throttled = whyEverThrottled(name, "producer_byte_rate", isUsual ? p50 : p99, clusterView);
    const bottleneck = throttled ?? bottleneckOf(plan, 0, nowMs, sources.sampler, clusterView);
    const text = sentences(
      `${title}, ${isUsual ? `and the slowest 1% took ${span(p99)} or more` : `where the median took ${span(p50)}`}.`,
      spread,
      bottleneck?.text,
    );
    const causes = bottleneck?.causes ?? [];
    return [{ kind: "slow-writes", severity: "warning", title, text, causes, lengthMs: isUsual ? p50 : p99 }];
  });
}

export function slowReadFindings(
  { reports }: GroupResults,
  { producers }: RecordResults,
  clusterView: ClusterView,
): FindingDraft[] {
  const writeMs = Math.max(0, ...[...producers.values()].map(({ latencyMs }) => latencyMs.p50));
  return [...reports].flatMap(
    ([group, { endToEndMs, longestPauseMs, assignment, processed }]): FindingDraft[] => {
      const { mirror, processingTimeUs, startUs } = groupPlan(group, clusterView);
      const { p50 } = endToEndMs;
      const readMs = p50 - writeMs;
      // A pause, a late start or a seek to old records already explains the records that waited through it.
      const seeks = clusterView.plan.timeline.some((step) => repositions(step, group));
      if (mirror || seeks || readMs < NOTABLE_MS + Math.max(longestPauseMs, startUs / MS)) return [];
      const readers = Object.values(assignment).filter((partitions) => partitions.length > 0).length;
      const title = `${group} processed its median record ${span(p50)} after it was sent`;
      // Processing is the cause only if there was enough of it to take that long.
      const pace =
        (processed * processingTimeUs) / MS >= readMs &&
        readers > 0 &&
        `A consumer takes ${span(processingTimeUs / MS)} for a record, so ${counted(readers, "consumer")} can process ${figure((readers * 1e6) / processingTimeUs)} a second at most.`;
      const throttled = whyEverThrottled(group, "consumer_byte_rate", readMs, clusterView);
      const text = sentences(`${title}.`, throttled?.text ?? pace);
      const causes = throttled?.causes ?? [];
      return [{ kind: "slow-reads", severity: "warning", title, text, causes, lengthMs: readMs }];
    },
  );
}
