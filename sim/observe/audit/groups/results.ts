// Turns the audit of each group into its results, once the run has ended.

import { groupedBy, sumOf } from "../../../kernel/collections.ts";
import { MS, NEVER, SECOND } from "../../../kernel/time.ts";
import type { LogView } from "../../../protocol/facts/data.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { GroupReport } from "../../../report/report.ts";
import type { ClusterPlan, GroupPlan } from "../../../scenario/plan/cluster-plan.ts";
import type { Disorder } from "../latest-by-key.ts";
import type { RecordAudit } from "../records/audit.ts";
import { outputOf } from "../transactions/outputs.ts";
import type { GroupProgress } from "./group-progress.ts";
import type { GroupMembership } from "./membership.ts";
import type { Loop, Rebalances } from "./rebalances.ts";
import type { ZooKeeperGroupTracker } from "./zookeeper-group-tracker.ts";

/** Shorter pauses are left out of the lists. */
const NOTABLE_PAUSE_US = SECOND;

type LeaderLog = (tp: TopicPartition) => LogView | null;

export interface AuditedGroup {
  readonly plan: GroupPlan;
  readonly cluster: ClusterPlan;
  readonly membership: GroupMembership;
  readonly groupProgress: GroupProgress;
  readonly rebalances: Rebalances;
  /** This is null unless the group consists of ZooKeeper consumers. */
  readonly zooKeeperTracker: ZooKeeperGroupTracker | null;
}

export interface PartitionCount {
  group: string;
  tp: TopicPartition;
  count: number;
  firstUs: number;
}

export type GroupDisorder = Disorder & { group: string };

type GroupResult = Omit<GroupReport, "throttledMs" | "outOfOrder">;

export interface GroupResults {
  reports: Map<string, GroupResult>;
  /** The groups that are in the middle of a rebalance, or have no coordinator. */
  unsettled: string[];
  /** The longest pause of each partition, and any pause that is still going on. */
  pauses: { group: string; tp: TopicPartition; fromUs: number; toUs: number; ongoing: boolean }[];
  loops: Loop[];
  /** For each partition with lag at the end, when the oldest of those records was sent. */
  backlogs: { group: string; tp: TopicPartition; sinceUs: number }[];
  repeats: PartitionCount[];
  skips: PartitionCount[];
  disorders: GroupDisorder[];
}

/** A group is stable when every live consumer has its partitions and no further rebalance is due. */
export function isStable({ plan, membership, rebalances }: AuditedGroup): boolean {
  if (plan.assignsByHand) return true;
  return membership.hasCoordinator && !rebalances.hasUnowned && membership.isAgreed;
}

/** The audit of records must have finished first. */
export function groupResultsOf(
  groups: Iterable<AuditedGroup>,
  leaderLog: LeaderLog,
  records: RecordAudit,
  nowUs: number,
): GroupResults {
  const results: GroupResults = {
    reports: new Map(),
    unsettled: [],
    pauses: [],
    loops: [],
    backlogs: [],
    repeats: [],
    skips: [],
    disorders: [],
  };
  for (const group of groups) {
    const { plan, membership, rebalances } = group;
    const isIdle = membership.alive.size === 0 && membership.view.phase === "Empty";
    const loop = rebalances.loop();
    results.reports.set(plan.name, reportOf(group, results, leaderLog, records, nowUs));
    if (!isIdle && !isStable(group)) results.unsettled.push(plan.name);
    if (loop) results.loops.push(loop);
  }
  return results;
}

/** Also adds the group's repeats, skips, disorders, backlogs and pauses to `results`. */
function reportOf(
  { plan, membership, groupProgress, rebalances }: AuditedGroup,
  results: GroupResults,
  leaderLog: LeaderLog,
  records: RecordAudit,
  nowUs: number,
): GroupResult {
  const group = plan.name;
  const totals = { reprocessed: 0, skipped: 0, longestPauseUs: 0 };
  const pausesMs: Record<string, number> = {};
  for (const { work } of groupProgress.readers.values()) work.stateProgress();
  for (const disorder of groupProgress.keyOrder.finish()) results.disorders.push({ ...disorder, group });
  for (const [progress, skipped] of groupProgress.skipped((tp) => records.hiddenOffsets(tp))) {
    const { tp, figures } = progress;
    const { reprocessed, firstRepeatUs, firstGapUs, longestPause } = figures;
    const log = leaderLog(tp);
    if (reprocessed > 0) results.repeats.push({ group, tp, count: reprocessed, firstUs: firstRepeatUs });
    if (skipped > 0)
      results.skips.push({ group, tp, count: skipped, firstUs: firstGapUs === NEVER ? nowUs : firstGapUs });
    const sinceUs = progress.oldestUncommittedUs(log);
    if (sinceUs !== NEVER) results.backlogs.push({ group, tp, sinceUs });
    totals.reprocessed += reprocessed;
    totals.skipped += skipped;
    for (const pause of [longestPause, figures.ongoingPause(log, nowUs)]) {
      const lengthUs = pause ? pause.toUs - pause.fromUs : 0;
      totals.longestPauseUs = Math.max(totals.longestPauseUs, lengthUs);
      pausesMs[tp.name] = Math.max(pausesMs[tp.name] ?? 0, lengthUs / MS);
      if (!pause || lengthUs < NOTABLE_PAUSE_US) continue;
      results.pauses.push({ group, tp, ...pause, ongoing: pause !== longestPause });
    }
  }
  const owned = [...groupedBy(membership.view.members.values(), ({ node }) => node)].map(([node, rows]) => {
    const partitions = rows.flatMap((row) => row.partitions).sort((one, other) => one.id - other.id);
    return [node, partitions.map(({ name }) => name)] as const;
  });
  return {
    processed: groupProgress.processedCount,
    reprocessed: totals.reprocessed,
    skipped: totals.skipped,
    readAborted: sumOf(groupProgress.partitions.values(), (progress) =>
      sumOf(
        progress.processedStreams(),
        ([stream, numbers]) => records.abortedRecords(stream).intersect(numbers).size,
      ),
    ),
    ...(plan.output && { output: outputOf(plan, groupProgress, records) }),
    lag: groupProgress.notePeakLag(),
    maxLag: groupProgress.maxLag,
    coordinatorlessMs: membership.coordinatorlessUs / MS,
    rebalances: rebalances.history.length,
    idleMembers: owned.filter(([, partitions]) => partitions.length === 0).length,
    assignment: Object.fromEntries(
      owned.sort(([one], [other]) => one.length - other.length || (one < other ? -1 : 1)),
    ),
    longestPauseMs: totals.longestPauseUs / MS,
    pausesMs,
    endToEndMs: groupProgress.endToEnd.percentiles(),
    history: rebalances.history,
  };
}
