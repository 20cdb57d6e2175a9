// Findings about partitions that had records waiting while their group processed none.

import { groupedBy, highest } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import { counted, sentences, span } from "../../../kernel/wording.ts";
import type { GroupResults } from "../../audit/groups/results.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { newest } from "../events/definition.ts";
import { storyLine } from "../story.ts";
import { groupOutage } from "./clients-down.ts";
import { groupPlan } from "./consumers.ts";
import { whyNotStored } from "./coordination.ts";
import type { FindingDraft } from "./draft.ts";
import { describeFault } from "./faults.ts";
import { whyHeld } from "./open-transactions.ts";
import { describeLength, whyUnavailable } from "./outages.ts";
import { whyThrottledOn } from "./quotas.ts";
import { describeEnd, episodesOf, faultsOnPath, LASTING_MS, lastChange } from "./waits.ts";

/** A console consumer without a group commits nothing, so once it is stopped no record waits for it. */
function hasLeftForGood(group: string, clusterView: ClusterView): boolean {
  const { addedUs, commit } = groupPlan(group, clusterView);
  const isStopped = (node: string) => clusterView.topology.nodes.get(node)?.state === "stopped";
  return (
    addedUs !== undefined && commit === "never" && clusterView.topology.consumersOf(group).every(isStopped)
  );
}

export function pauseFindings({ pauses }: GroupResults, clusterView: ClusterView): FindingDraft[] {
  const { eventIndex } = clusterView;
  return [...groupedBy(pauses, (pause) => pause.group)].flatMap(([group, own]): FindingDraft[] => {
    // The wait for the first assignment is no fault, unless it never ends.
    // Under KIP-848 the first member is stable alone, and those that started with it take another rebalance.
    const finished = eventIndex.all("rebalance-finished", group);
    const atStart = finished.findLast(({ atMs, durationMs }) => atMs - durationMs < finished[0].atMs + 1000);
    const startedUs = (atStart?.atMs ?? Infinity) * MS;
    const isDown = groupOutage(group, clusterView) !== undefined || hasLeftForGood(group, clusterView);
    const later = own.filter(({ fromUs, toUs, ongoing }) =>
      ongoing ? !isDown : fromUs > startedUs || toUs > startedUs + 1000 * MS,
    );
    if (later.length === 0) return [];
    const { longest, lengthMs, partitions } = highest(episodesOf(later), (episode) => episode.lengthMs);
    const { tp, ongoing } = longest;
    const [fromMs, toMs] = [longest.fromUs / MS, longest.toUs / MS];
    const consumers = clusterView.topology.consumersOf(group);
    const rebalance = eventIndex.between("rebalance-finished", group, fromMs, toMs).at(-1);
    const endedBy = newest(rebalance, lastChange(tp, fromMs, toMs, clusterView));
    const throttled = whyThrottledOn(group, "consumer_byte_rate", longest, clusterView);
    const faults = throttled?.causes ?? faultsOnPath(consumers, tp, fromMs, toMs, clusterView);
    const { highWatermarkNeedsMinIsr } = clusterView.metadataOf(tp).cluster.plan.rules;
    // A group that has its partitions keeps reading without a coordinator. So a missing coordinator explains
    // only a wait for a rebalance.
    const awaitsRebalance = ongoing || endedBy?.type === "rebalance-finished";
    const outage =
      whyUnavailable([tp], longest, highWatermarkNeedsMinIsr, clusterView) ??
      (awaitsRebalance ? whyNotStored(group, longest, clusterView) : null);
    const eviction = eventIndex
      .between("member-evicted", group, fromMs, toMs)
      .find(({ reason }) => reason === "session-expired");
    const silenced = eviction?.causes
      .slice(0, 1)
      .map((id) => describeFault(eventIndex.events[id], [eviction.node], clusterView));
    const held =
      eviction &&
      awaitsRebalance &&
      sentences(
        ...(silenced ?? []),
        `${eviction.node} kept its partitions until its session timeout of ${span(eviction.timeoutMs)} had passed.`,
      );
    const readsCommitted = groupPlan(group, clusterView).config["isolation.level"] === "read_committed";
    const transaction = readsCommitted && !outage ? whyHeld(tp, longest, clusterView) : null;
    const text = sentences(
      `From ${span(fromMs)}, ${tp.name} had records waiting and ${group} processed none for ${span(lengthMs)}.`,
      outage?.text ?? transaction?.text ?? throttled?.text ?? held,
      !transaction && describeEnd(longest, endedBy),
      partitions.length > 1 &&
        `${counted(partitions.length - 1, "other partition")} stood still around the same time.`,
    );
    const title = `${group} stood still on ${tp.name} ${describeLength(lengthMs, ongoing)}`;
    const lasting = ongoing && lengthMs >= LASTING_MS && (outage ?? transaction)?.lasting;
    const causes = transaction?.causes ?? [...faults, ...(outage?.causes ?? []), endedBy];
    const standstill = {
      title: `${group} stands still on ${tp.name}`,
      detail: transaction?.summary ?? "",
      severity: "warning",
    } as const;
    const lines = transaction
      ? [{ ...storyLine(fromMs, standstill, consumers, partitions), untilMs: toMs }]
      : [];
    const draft: FindingDraft = {
      kind: "paused",
      severity: lasting ? "bad" : "warning",
      title,
      text,
      causes,
      lasting,
      lines,
    };
    // A mirror's pause matters only for how far behind it ends, which is a finding of its own.
    return [groupPlan(group, clusterView).mirror ? draft : { ...draft, lengthMs }];
  });
}
