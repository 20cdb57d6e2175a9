// Compares what a mirror has written to its target with what was acknowledged in its source.

import { distinct, highest, sumOf } from "../../../kernel/collections.ts";
import { firstIndex } from "../../../kernel/search.ts";
import { MS } from "../../../kernel/time.ts";
import type { RecordStream } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { MirrorReport, RecordCounts } from "../../../report/report.ts";
import type { GroupPlan, MirrorPlan } from "../../../scenario/plan/cluster-plan.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { GroupAudit } from "../groups/audit.ts";
import type { GroupResults } from "../groups/results.ts";
import { Originals } from "../originals.ts";
import { RangeSet } from "../range-set.ts";
import type { RecordAudit, RecordResults } from "../records/audit.ts";
import type { StreamAudit } from "../records/stream-audit.ts";

export interface MirrorResults {
  group: GroupPlan;
  report: MirrorReport;
  /** The source's partitions that have no live leader and hold records that were never copied. */
  stranded: TopicPartition[];
  /**
   * How many records had their only copy acknowledged and then lost by the target, and in which of its
   * partitions.
   */
  lost: { count: number; partitions: TopicPartition[] };
  /**
   * For each group that takes over, the copies that it skipped. They are `harmless` if the source's group had
   * processed them.
   */
  passedBy: Map<string, { harmless: number; skipped: number }>;
}

interface Audits {
  records: RecordAudit;
  groups: GroupAudit;
  clusterView: ClusterView;
}

/** The audits of records and groups must have finished first. */
export function auditMirrors(results: RecordResults, audits: Audits): MirrorResults[] {
  return audits.clusterView.plan.clusters.flatMap(({ prefix, groups }) =>
    groups.flatMap((group) =>
      group.mirror ? auditMirror(group, group.mirror, prefix, results, audits) : [],
    ),
  );
}

function auditMirror(
  group: GroupPlan,
  plan: MirrorPlan,
  prefix: string,
  results: RecordResults,
  audits: Audits,
): MirrorResults {
  const { records, groups, clusterView } = audits;
  const streamAudits = [...records.streamAudits.values()];
  const isOwn = (producer: string) => clusterView.topology.nodes.get(producer)?.group === group.name;
  const written = streamAudits.filter(({ stream }) => isOwn(stream.producer));
  const sources = streamAudits.filter(
    ({ stream: { tp } }) =>
      plan.topics.has(tp.topic) && clusterView.metadataOf(tp).cluster.plan.prefix === prefix,
  );
  const originalsOf = (numbersOf: (streamAudit: StreamAudit) => RangeSet) => {
    const originals = new Originals();
    for (const streamAudit of written) originals.addCopies(streamAudit.stream, numbersOf(streamAudit));
    return originals;
  };
  const copied = originalsOf(({ copies }) => copies.present);
  const missingOf = ({ stream, owed }: StreamAudit) => owed.size - copied.countOf(stream, owed);
  const dropped = results.failures.filter(
    ({ producer, error }) => isOwn(producer) && error !== "PRODUCER_KILLED",
  );
  // A mirror that goes on after a failed send does not return to the records that it dropped.
  const hasDropped = dropped.length > 0 && !plan.abortOnSendFailure;
  // Nor does any mirror return to a record whose copy the target acknowledged and then lost.
  const losers = written.filter(({ stream }) => records.lostRecords(stream).size > 0);
  const everCopiedOf = ({ stream, copies }: StreamAudit) => copies.present.union(records.lostRecords(stream));
  const everCopied = losers.length > 0 ? originalsOf(everCopiedOf) : copied;
  const reached = hasDropped ? originalsOf((each) => everCopiedOf(each).union(each.failed)) : everCopied;
  const { committed } = groups.snapshot(group.name);
  const behindUs = ({ stream, owed, copies }: StreamAudit) => {
    // It returns to nothing before its committed offset.
    if ((committed.get(stream.tp) ?? -1) >= (clusterView.logs.liveLeader(stream.tp)?.endOffset ?? Infinity))
      return 0;
    const skipped = groups.skippedRecords(group.name, stream);
    const next = firstIndex(stream.count, (record) => {
      const rest = new RangeSet();
      rest.add(record, stream.count);
      return reached.countOf(stream, rest) === 0 && skipped.countIn(record, stream.count) === 0;
    });
    // A record that the source has lost or deleted unread will never be copied.
    const waiting = owed
      .minus(records.lostRecords(stream))
      .minus(copies.deleted.minus(groups.processedRecords(group.name, stream)));
    const [oldest] = waiting.ranges(next);
    return oldest ? clusterView.nowUs - stream.timestampUs(oldest[0]) : 0;
  };
  const stranded = sources.filter(
    (streamAudit) => !clusterView.logs.liveLeader(streamAudit.stream.tp) && missingOf(streamAudit) > 0,
  );
  const producers = [...results.producers].filter(([name]) => isOwn(name)).map(([, report]) => report);

  const topicsOf = (name: string) =>
    clusterView.plan.clusters.flatMap((each) => each.groups).find((each) => each.name === name)?.topics ?? [];
  const passedBy: MirrorResults["passedBy"] = new Map();
  const failovers = plan.failovers.map(({ from, to }) => {
    const processedBy = (name: string, stream: RecordStream) => groups.processedRecords(name, stream);
    const afterwards = originalsOf(({ stream }) => processedBy(to, stream));
    const repeated = sumOf(sources, ({ stream }) => afterwards.countOf(stream, processedBy(from, stream)));
    // A topic that neither group reads has nothing for them to miss.
    const isRead = ({ stream: { tp } }: StreamAudit) =>
      topicsOf(from).includes(tp.topic) || topicsOf(to).includes(plan.topics.get(tp.topic) as string);
    const left = sources.filter(isRead).map(({ stream, owed }) => ({
      stream,
      numbers: owed.minus(processedBy(from, stream)),
    }));
    const missed = sumOf(left, ({ stream, numbers }) => numbers.size - afterwards.countOf(stream, numbers));
    const skippedBy = ({ stream }: StreamAudit) => groups.skippedRecords(to, stream);
    const passed = originalsOf(skippedBy);
    const skipped = Math.min(
      missed,
      sumOf(left, ({ stream, numbers }) => passed.countOf(stream, numbers)),
    );
    passedBy.set(to, {
      harmless: sumOf(written, (streamAudit) => skippedBy(streamAudit).size) - skipped,
      skipped,
    });
    return [to, { repeated, missed }] as const;
  });
  const report = {
    copied: copied.size,
    duplicated:
      sumOf(written, ({ copies }) => copies.present.size) +
      sumOf(producers, ({ duplicated }) => duplicated) -
      copied.size,
    repartitioned: copied.inOtherPartitions,
    missing: sumOf(sources, missingOf),
    stranded: sumOf(stranded, missingOf),
    behindMs:
      Math.round(sources.reduce((most, streamAudit) => Math.max(most, behindUs(streamAudit)), 0)) / MS,
    failed: sumOf(dropped, ({ count }) => count),
    latencyMs:
      producers.length > 0
        ? highest(producers, ({ latencyMs }) => latencyMs.p99).latencyMs
        : { p50: 0, p99: 0, max: 0 },
    groups: Object.fromEntries(failovers),
  };
  const lost = { count: everCopied.size - copied.size, partitions: losers.map(({ stream }) => stream.tp) };
  return { group, report, passedBy, lost, stranded: distinct(stranded.map(({ stream }) => stream.tp)) };
}

/** No application sent a mirror's copies, so they are left out of the producers' figures and findings. */
export function withoutMirrors(records: RecordResults, { topology }: ClusterView): RecordResults {
  const isApplication = (producer: string) => topology.kindOf(producer) !== "consumer";
  const totals = { ...records.totals };
  for (const [name, report] of records.producers) {
    if (isApplication(name)) continue;
    for (const key of Object.keys(totals) as (keyof RecordCounts)[]) totals[key] -= report[key];
  }
  return {
    ...records,
    totals,
    producers: new Map([...records.producers].filter(([name]) => isApplication(name))),
    streams: records.streams.filter(({ stream }) => isApplication(stream.producer)),
    failures: records.failures.filter(({ producer }) => isApplication(producer)),
    stalls: records.stalls.filter(({ producer }) => isApplication(producer)),
  };
}

/**
 * Removes what the mirrors' own findings report: a mirror's repeats, and the skips of a group that takes
 * over.
 */
export function withoutMirrorFindings(groups: GroupResults, mirrors: readonly MirrorResults[]): GroupResults {
  const names = new Set(mirrors.map(({ group }) => group.name));
  const successors = new Map(mirrors.flatMap(({ passedBy }) => [...passedBy]));
  // A group that takes over has not skipped the records that the source's group had already processed.
  const reports = [...groups.reports].map(([name, report]) => {
    return [name, { ...report, skipped: report.skipped - (successors.get(name)?.harmless ?? 0) }] as const;
  });
  return {
    ...groups,
    reports: new Map(reports),
    repeats: groups.repeats.filter(({ group }) => !names.has(group)),
    skips: groups.skips.filter(({ group }) => !successors.has(group)),
  };
}
