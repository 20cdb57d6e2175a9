// What was still going on as a run ended. Each of these means that some figures of the report are not final.

import { distinct, groupedBy } from "../../../kernel/collections.ts";
import { MS, SECOND } from "../../../kernel/time.ts";
import { agreeing, listed, namedOrCounted, span } from "../../../kernel/wording.ts";
import { isReassigning } from "../../../protocol/assignment.ts";
import { NO_LEADER, type PartitionState } from "../../../protocol/cluster-image.ts";
import { faultKindOf } from "../../../protocol/faults.ts";
import { writersIn } from "../../../scenario/plan/cluster-plan.ts";
import type { GroupResults } from "../../audit/groups/results.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { StreamAudit } from "../../audit/records/stream-audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { StoredMetadata } from "../../view/stored-metadata.ts";
import { openTransactions } from "../../view/transaction-states.ts";
import { groupPlan } from "../findings/consumers.ts";
import { offsetsPartitionOfGroup } from "../findings/coordination.ts";
import { partitionsWithTransactions } from "../findings/open-transactions.ts";
import { notableStalls } from "../findings/stalls.ts";
import { lossesUnderWay } from "./at-risk.ts";
import { failoverUnderWay } from "./failover.ts";

export interface Unfinished {
  kind:
    | "rolling-restart"
    | "failover"
    | "recent-fault"
    | "stall"
    | "rebalance"
    | "coordinatorless"
    | "pause"
    | "reassignment"
    | "at-risk"
    | "transaction"
    | "leaderless"
    | "under-min-isr";
  /** A clause that completes the sentence "The run ended while …". */
  clause: string;
  /** The producers, groups or partitions concerned, depending on `kind`. It is empty if all are concerned. */
  subjects: string[];
}

/** The kinds that make `settled` false. The others may go on for good in a cluster that is at rest. */
const UNSETTLING: Unfinished["kind"][] = ["rolling-restart", "failover", "stall", "rebalance"];

export const firstUnsettling = (all: readonly Unfinished[]): string | null =>
  all.find(({ kind }) => UNSETTLING.includes(kind))?.clause ?? null;

interface End {
  records: RecordResults;
  groups: GroupResults;
  streams: Iterable<StreamAudit>;
  /** A clause for each rolling restart that has not finished. */
  rollingRestarts: readonly string[];
}

export function unfinishedAtEnd(
  { records, groups, streams, rollingRestarts }: End,
  clusterView: ClusterView,
): Unfinished[] {
  const of = (kind: Unfinished["kind"], clause: string, ...subjects: string[]) => ({
    kind,
    clause,
    subjects,
  });
  const stalls = notableStalls(records, clusterView).filter(({ ongoing }) => ongoing);
  return [
    ...rollingRestarts.map((clause) => of("rolling-restart", clause)),
    ...clusterView.allMetadata
      .flatMap((metadata) => failoverUnderWay(metadata, clusterView) ?? [])
      .map((clause) => of("failover", clause)),
    ...[...groupedBy(stalls, ({ producer }) => producer)].map(([producer, [{ tp }]]) =>
      of("stall", `${producer} was still waiting on ${tp.name}`, producer),
    ),
    ...groups.unsettled.map((group) => of("rebalance", `${group} was not stable`, group)),
    ...groups.unsettled
      .filter((group) => lacksCoordinator(group, clusterView))
      .map((group) => of("coordinatorless", `${group} had no coordinator`, group)),
    ...pausedGroups(groups, clusterView).map((group) =>
      of("pause", `${group} had records waiting and was not reading them`, group),
    ),
    ...lossesUnderWay(streams, records, clusterView).map((loss) => ({ kind: "at-risk" as const, ...loss })),
    ...partitionsInTrouble(clusterView),
    ...stuckTransactions(clusterView),
    ...recentFaults(clusterView).map((clause) => of("recent-fault", clause)),
  ];
}

/**
 * How long a silent fault may take to show as a stall. It takes longer where a slowdown builds a backlog first,
 * a session with the quorum has to expire, or acks=0 has a socket to fill.
 */
const SHOWS_WITHIN_MS = { usually: 5000, slowly: 30_000 };

/** A kill or a stop resets connections at once, and so shows as a failover. */
function recentFaults({ plan, topology, eventIndex, nowUs }: ClusterView): string[] {
  const nowMs = nowUs / MS;
  const everyone = [...topology.nodes.keys()];
  const hasAcksZero = plan.clusters.some((cluster) =>
    writersIn(cluster).some(({ config }) => config.acks === 0),
  );
  const servers = (["broker", "zookeeper", "controller"] as const).flatMap((kind) => topology.ofKind(kind));
  const recent = servers.flatMap(({ name }) =>
    eventIndex.faults(name, everyone, nowMs).flatMap((fault) => {
      if (fault.type !== "action" || faultKindOf(fault.do)?.closesConnections) return [];
      const isOfQuorum = topology
        .quorumOf(name)
        .some((node) => [...fault.nodes, ...fault.from].includes(node));
      const withinMs =
        SHOWS_WITHIN_MS[faultKindOf(fault.do)?.isMild || isOfQuorum || hasAcksZero ? "slowly" : "usually"];
      const ageMs = nowMs - fault.atMs;
      return ageMs < withinMs ? [`the fault on ${listed(fault.nodes)} was only ${span(ageMs)} old`] : [];
    }),
  );
  return recent.slice(0, 1);
}

function lacksCoordinator(group: string, clusterView: ClusterView): boolean {
  return offsetsPartitionOfGroup(group, clusterView).every((tp) => clusterView.logs.liveLeader(tp) === null);
}

/** A healthy consumer may take one fetch's wait, and the processing of one poll, to come back to a partition. */
function pausedGroups({ pauses }: GroupResults, clusterView: ClusterView): string[] {
  const stuck = pauses.filter(({ group, fromUs, toUs, ongoing }) => {
    if (!ongoing) return false;
    const { config, processingTimeUs } = groupPlan(group, clusterView);
    const pollUs = Math.min(config["max.poll.records"], 500) * processingTimeUs;
    return toUs - fromUs >= SECOND + config["fetch.max.wait.ms"] * MS + pollUs;
  });
  return distinct(stuck.map(({ group }) => group));
}

/** A transaction that is open although its producer is away, or for longer than its producer meant it to be. */
function stuckTransactions(clusterView: ClusterView): Unfinished[] {
  const { topology, nowUs } = clusterView;
  const stuck = partitionsWithTransactions(clusterView).flatMap((tp) =>
    openTransactions(tp, clusterView).flatMap(({ metadata: { node, startUs }, isHanging }) => {
      const { everyUs = 0 } = topology.writerOf(node)?.transaction ?? {};
      const isStuck =
        isHanging || topology.nodes.get(node)?.state !== "running" || nowUs - startUs > everyUs + 5 * SECOND;
      return isStuck ? { tp, node } : [];
    }),
  );
  if (stuck.length === 0) return [];
  const clause = `a transaction of ${stuck[0].node} was still open in ${stuck[0].tp.name}`;
  return [
    { kind: "transaction", clause, subjects: distinct(stuck.map(({ node }) => topology.clientOf(node))) },
  ];
}

function partitionsInTrouble({ allMetadata }: ClusterView): Unfinished[] {
  const where = (
    kind: Unfinished["kind"],
    how: string,
    test: (state: PartitionState, metadata: StoredMetadata) => boolean,
  ) => {
    const subjects = allMetadata
      .flatMap((metadata) => metadata.all().filter((state) => !state.tp.internal && test(state, metadata)))
      .map(({ tp }) => tp.name);
    const clause = `${namedOrCounted(subjects, "partition")} ${agreeing(subjects, "was", "were")} still ${how}`;
    return subjects.length > 0 ? [{ kind, clause, subjects }] : [];
  };
  return [
    ...where("reassignment", "being reassigned", isReassigning),
    ...where("leaderless", "without a leader", ({ leader }) => leader === NO_LEADER),
    ...where(
      "under-min-isr",
      "below min.insync.replicas",
      ({ tp }, { histories }) => histories.get(tp)?.underMinIsr.at(-1)?.toUs === Infinity,
    ),
  ];
}
