import { groupedBy, highest } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import { counted, sentences, span } from "../../../kernel/wording.ts";
import type { GroupResults } from "../../audit/groups/results.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { groupOutage } from "./clients-down.ts";
import { groupPlan } from "./consumers.ts";
import { whyNotStored } from "./coordination.ts";
import type { FindingDraft } from "./draft.ts";
import { whyThrottled } from "./quotas.ts";

/** Lag is reported once it is this much older than the commit interval. */
const NOTABLE_LAG_MS = 10_000;

/** Groups that are still reading at the end, and whose commits have fallen well behind. */
export function lagFindings(
  { backlogs, pauses, reports }: GroupResults,
  clusterView: ClusterView,
): FindingDraft[] {
  const { nowUs, eventIndex } = clusterView;
  const pausesOf = groupedBy(pauses, ({ group }) => group);
  return [...groupedBy(backlogs, ({ group }) => group)].flatMap(([group, own]): FindingDraft[] => {
    const { commit, config, mirror, processingTimeUs } = groupPlan(group, clusterView);
    const { tp, sinceUs } = highest(own, (backlog) => -backlog.sinceUs);
    const ageMs = (nowUs - sinceUs) / MS;
    const usualMs = commit === "auto" ? config["auto.commit.interval.ms"] : 0;
    const standsStill = pausesOf.get(group)?.some((pause) => pause.ongoing && pause.tp === tp);
    if (mirror || commit === "never" || standsStill || ageMs < usualMs + NOTABLE_LAG_MS) return [];
    if (groupOutage(group, clusterView)) return [];
    const outage = whyNotStored(group, { fromUs: sinceUs, toUs: nowUs }, clusterView);
    const failure = eventIndex.between("commit-failed", group, sinceUs / MS, nowUs / MS).at(-1);
    const throttled = whyThrottled(
      group,
      "consumer_byte_rate",
      { fromUs: sinceUs, toUs: nowUs },
      clusterView,
    );
    const title = `${group} ended the run ${counted(reports.get(group)?.lag ?? 0, "record")} behind`;
    const text = sentences(
      `${title}. The oldest that it has not committed, in ${tp.name}, was sent ${span(ageMs)} before the end.`,
      failure
        ? `A commit failed at ${span(failure.atMs)}.`
        : !throttled &&
            processingTimeUs > 0 &&
            `A consumer takes ${span(processingTimeUs / MS)} for a record.`,
      failure && outage?.text,
      throttled?.text,
    );
    return [
      {
        kind: "behind",
        severity: "warning",
        title,
        text,
        causes: [failure, ...(throttled?.causes ?? [])],
        lengthMs: ageMs - usualMs,
      },
    ];
  });
}
