// Puts the report together once the run has ended.

import { groupedBy, sumOf } from "../kernel/collections.ts";
import { MS } from "../kernel/time.ts";
import { NO_LEADER, type PartitionState } from "../protocol/cluster-image.ts";
import { countFiles } from "../protocol/facts/data.ts";
import { eventTypes } from "../protocol/facts/event-types.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";
import type {
  BatchReport,
  BrokerReport,
  CanaryReport,
  GroupReport,
  PartitionReport,
  ProducerReport,
  Report,
  TrafficReport,
} from "../report/report.ts";
import { noTransactions } from "./audit/transactions/audit.ts";
import { digestOf } from "./digest.ts";
import { compressionLines } from "./explain/compression.ts";
import { type Audits, findingsOf } from "./explain/findings/index.ts";
import { type StoryLine, storyOf } from "./explain/story.ts";
import { firstUnsettling, type Unfinished } from "./explain/unfinished/unfinished.ts";
import { verdictOf } from "./explain/verdict.ts";
import type { MetricSeries } from "./metrics/sampler.ts";
import type { ClusterView } from "./view/cluster-view.ts";
import { checkCounts } from "./view/invariants.ts";
import type { Divergence } from "./view/logs.ts";
import type { NotableEvent } from "./view/notable-event.ts";
import { ascending, lengthUs, type Period, type StoredMetadata } from "./view/stored-metadata.ts";

export const ENGINE_VERSION = "0.2.0";

export interface Outcome {
  report: Report;
  events: NotableEvent[];
  story: StoryLine[];
  metrics: MetricSeries[];
}

/** An outcome whose expectations are not judged yet. */
export interface UnjudgedOutcome extends Outcome {
  unfinished: Unfinished[];
}

/** What a run did to its clients. It takes no metrics, and no explanation. */
export interface Figures {
  simulatedMs: number;
  records: Report["records"];
  producers: Record<string, Pick<ProducerReport, "latencyMs" | "longestStallMs">>;
  groups: Record<string, Pick<GroupReport, "pausesMs" | "readAborted" | "output">>;
}

type AuditResults = Omit<Audits, "diverged"> & {
  canary?: CanaryReport;
  stranded: ReadonlyMap<TopicPartition, number>;
  traffic: TrafficReport;
  unfinished: Unfinished[];
};

type Audited = Pick<Audits, "records" | "groups">;

export function figuresOf(clusterView: ClusterView, { records, groups }: Audited): Figures {
  checkInvariants(clusterView, records);
  return {
    simulatedMs: clusterView.nowUs / MS,
    records: records.totals,
    producers: Object.fromEntries(records.producers),
    groups: Object.fromEntries(groups.reports),
  };
}

/** Returns where replicas differ, which the check of the logs finds out on its way. */
function checkInvariants(clusterView: ClusterView, records: Audits["records"]) {
  checkCounts("the run", records.totals, records.existing);
  for (const [name, counts] of records.producers) checkCounts(name, counts);
  const diverged = new Map<TopicPartition, Divergence>();
  for (const metadata of clusterView.allMetadata) {
    for (const { tp } of metadata.all()) {
      const divergence = clusterView.logs.divergence(tp);
      if (divergence && !tp.internal) diverged.set(tp, divergence);
    }
  }
  return diverged;
}

export function outcomeOf(clusterView: ClusterView, settled: AuditResults): UnjudgedOutcome {
  const { plan, eventIndex, clock, throttles, topology } = clusterView;
  const { records, groups, sampler } = settled;
  const diverged = checkInvariants(clusterView, records);
  const partitions: [string, PartitionReport][] = [];
  for (const metadata of clusterView.allMetadata) {
    for (const state of metadata.all()) {
      if (state.tp.internal) continue;
      const audited = { diverged: diverged.has(state.tp), stranded: settled.stranded.get(state.tp) ?? 0 };
      partitions.push([state.tp.name, partitionReport(state, metadata, clusterView, audited)]);
    }
  }
  const { findings, lines } = findingsOf({ ...settled, diverged }, clusterView);
  const unsettled = firstUnsettling(settled.unfinished);
  const [{ release, quorum }] = plan.clusters;
  const measured = {
    records: records.totals,
    producers: Object.fromEntries(records.producers),
    groups: Object.fromEntries(groups.reports),
    partitions: Object.fromEntries(partitions),
    brokers: Object.fromEntries(
      clusterView.allMetadata.flatMap((metadata) => brokerReports(metadata, clusterView)),
    ),
  };
  const ends = partitions.flatMap(([, { replicas, highWatermark, logEndOffset }]) => [
    replicas[0],
    highWatermark,
    logEndOffset,
  ]);
  const mirrors = new Set(settled.mirrors.map(({ group }) => group.name));
  const disorders = groupedBy(groups.disorders, ({ group }) => group);
  const report: Report = {
    engineVersion: ENGINE_VERSION,
    title: plan.title,
    kafka: release,
    mode: quorum.mode,
    seed: plan.seed,
    // The clock's sequence counts every timer set, and so every message sent.
    digest: digestOf([clock.now, clock.sequence, { ...measured, partitions: ends }], eventIndex.events),
    simulatedMs: clock.now / MS,
    skippedAhead: [],
    settled: unsettled === null,
    verdict: verdictOf(records.totals, findings, unsettled),
    ...measured,
    producers: extended(records.producers, (name) => ({
      throttledMs: throttles.throttledMs(name, "producer_byte_rate"),
      transactions: settled.transactions.counts.get(name) ?? noTransactions(),
      instances: topology.nodesOf(name).length,
      batches: records.batches.get(name) as BatchReport,
    })),
    groups: extended(groups.reports, (name) => ({
      outOfOrder: sumOf(disorders.get(name) ?? [], ({ count }) => count),
      throttledMs: Math.max(
        throttles.throttledMs(name, "consumer_byte_rate"),
        mirrors.has(name) ? throttles.throttledMs(name, "producer_byte_rate") : 0,
      ),
    })),
    traffic: settled.traffic,
    reassignments: settled.copies.reassignments.map(({ report }) => report),
    catchUps: settled.copies.catchUps.map(({ report }) => report),
    ...(settled.canary && { canary: settled.canary }),
    mirrors: Object.fromEntries(settled.mirrors.map(({ group, report }) => [group.name, report])),
    events: Object.fromEntries(eventTypes.map((type) => [type, eventIndex.count(type)])),
    metrics: sampler.summaries(),
    findings,
    assumed: [...plan.unknown, ...plan.assumed],
    notModelled: plan.notModelled,
    expectations: [],
    status: "pass",
    unknown: [],
    passed: true,
  };
  const story = storyOf(clusterView, [...compressionLines(records.batches, clusterView), ...lines]);
  return {
    report,
    events: eventIndex.events,
    story,
    metrics: sampler.series,
    unfinished: settled.unfinished,
  };
}

function extended<Figures, More>(
  clients: ReadonlyMap<string, Figures>,
  moreOf: (name: string) => More,
): Record<string, Figures & More> {
  return Object.fromEntries([...clients].map(([name, figures]) => [name, { ...figures, ...moreOf(name) }]));
}

function partitionReport(
  state: PartitionState,
  metadata: StoredMetadata,
  clusterView: ClusterView,
  audited: Pick<PartitionReport, "diverged" | "stranded">,
): PartitionReport {
  const { tp, leader, leaderEpoch } = state;
  const log = clusterView.logs.best(tp);
  const history = metadata.histories.get(tp);
  const totalMs = (periods: readonly Period[] = []) =>
    sumOf(periods, (period) => lengthUs(period, clusterView.nowUs)) / MS;
  return {
    leader: leader === NO_LEADER ? null : leader,
    leaderEpoch,
    replicas: [...state.replicas],
    isr: ascending(state.isr),
    logStartOffset: log.startOffset,
    highWatermark: log.highWatermark,
    lastStableOffset: log.lastStableOffset,
    logEndOffset: log.endOffset,
    segments: Math.max(1, countFiles(log.segments)),
    sizeBytes: log.bytes,
    leaderlessMs: totalMs(history?.leaderless),
    underMinIsrMs: totalMs(history?.underMinIsr),
    ...audited,
  };
}

function brokerReports(metadata: StoredMetadata, { topology }: ClusterView): [string, BrokerReport][] {
  const brokers = topology.ofKind("broker", metadata.cluster);
  const reports = new Map(brokers.map(({ id, state }) => [id, { state, leaders: 0, replicas: 0 }]));
  for (const { tp, leader, replicas } of metadata.all()) {
    for (const id of tp.internal ? [] : replicas) {
      const report = reports.get(id);
      if (report) report.replicas++;
      if (report && id === leader) report.leaders++;
    }
  }
  return brokers.map(({ name, id }) => [name, reports.get(id) as BrokerReport]);
}
