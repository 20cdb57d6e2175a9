// The figures that sum a run up, in the verdict and in a comparison.

import { max, min, sum } from "d3";
import { type Report, roughSpan } from "../../sim/index.ts";
import { formatBytes, formatCount, formatSpan } from "../design/format.ts";
import type { TermName } from "../design/glossary.ts";

export interface Figure {
  term: TermName;
  /** Returns null where the run has nothing to measure. */
  of(report: Report): number | null;
  format(value: number): string;
  /** Which way is better, if either is. */
  better: "more" | "less" | null;
  /** The paths of `expect` that are about this figure. */
  paths: RegExp;
  /** Such a figure is shown only when it is not 0, and then in this colour. */
  trouble?: "bad" | "warning";
}

const producers = (report: Report) => Object.values(report.producers);
const groups = (report: Report) => Object.values(report.groups);
const partitions = (report: Report) => Object.values(report.partitions);
const mirrors = (report: Report) => Object.values(report.mirrors);
const count = { format: formatCount, better: "less" } as const;
const warning = { ...count, trouble: "warning" } as const;
const time = { format: (ms: number) => formatSpan(ms * 1000), better: "less" } as const;
const events = (type: string) => ({
  ...count,
  of: (report: Report) => report.events[type] ?? 0,
  paths: new RegExp(`^events\\.${type}$`),
});

/** The longest move. It is Infinity if one never ends, and null if the length of one is not known. */
function moveMs({ reassignments }: Report): number | null {
  const moves = reassignments.filter(({ outlook }) => outlook !== "replaced");
  if (moves.some(({ outlook }) => outlook === "never")) return Infinity;
  if (moves.some(({ outlook }) => outlook === "unknown")) return null;
  return max(moves, ({ startedMs, estimatedFinishMs }) => (estimatedFinishMs ?? 0) - startedMs) ?? null;
}

/** The verdict has these, the gravest first. */
// biome-ignore format: one row per figure
export const mainFigures: readonly Figure[] = [
  { term: "acknowledged", of: ({ records }) => records.acked, ...count, better: "more", paths: /\.acked$/ },
  { term: "missing output", of: (report) => sum(groups(report), (one) => one.output?.missing), ...count, trouble: "bad", paths: /\.output\.(missing|written)$/ },
  { term: "lost", of: ({ records }) => records.lost, ...count, trouble: "bad", paths: /\.lost$/ },
  { term: "diverged", of: (report) => sum(partitions(report), (one) => +one.diverged), ...count, trouble: "bad", paths: /\.diverged$/ },
  { term: "torn", of: (report) => sum(producers(report), (one) => one.transactions.torn), ...count, trouble: "bad", paths: /\.torn$/ },
  { term: "repeated output", of: (report) => sum(groups(report), (one) => one.output?.repeated), ...count, trouble: "bad", paths: /\.output\.repeated$/ },
  { term: "aborted reads", of: (report) => sum(groups(report), (one) => one.readAborted), ...count, trouble: "bad", paths: /\.readAborted$/ },
  { term: "skipped", of: (report) => sum(groups(report), (one) => one.skipped), ...warning, paths: /\.skipped$/ },
  { term: "failed", of: ({ records }) => records.failed, ...warning, paths: /\.failed$/ },
  { term: "duplicated", of: ({ records }) => records.duplicated, ...warning, paths: /^(records|producers).*\.duplicated$/ },
  { term: "reordered", of: ({ records }) => records.reordered, ...warning, paths: /\.reordered$/ },
  { term: "out of order", of: (report) => sum(groups(report), (one) => one.outOfOrder), ...warning, paths: /\.outOfOrder$/ },
  { term: "reprocessed", of: (report) => sum(groups(report), (one) => one.reprocessed), ...warning, paths: /\.reprocessed$/ },
  { term: "mirrored twice", of: (report) => sum(mirrors(report), (one) => one.duplicated), ...warning, paths: /^mirrors\..*\.duplicated$/ },
  { term: "aborted", of: ({ records }) => records.aborted, ...warning, better: null, paths: /\.aborted$/ },
  { term: "move takes", of: moveMs, format: (ms) => (ms === Infinity ? "for ever" : roughSpan(ms)), better: null, paths: /^(reassignments\.|events\.reassignment-finished)/ },
  { term: "throttled", of: (report) => max([...producers(report), ...groups(report)], (one) => one.throttledMs) ?? null, ...time, better: null, trouble: "warning", paths: /\.throttledMs$/ },
  { term: "compression ratio", of: (report) => min(producers(report), ({ batches }) => (batches.codec !== "none" && batches.count > 0 ? batches.compressionRatio : null)) ?? null, format: (ratio) => ratio.toFixed(1), better: "more", paths: /\.compressionRatio$/ },
  { term: "longest stall", of: (report) => max(producers(report), (one) => one.longestStallMs) ?? null, ...time, paths: /\.longestStallMs$/ },
  { term: "longest pause", of: (report) => max(groups(report), (one) => one.longestPauseMs) ?? null, ...time, paths: /\.(longestPauseMs|pausesMs\..*)$/ },
  { term: "p99 latency", of: (report) => max(producers(report), (one) => (one.acked > 0 ? one.latencyMs.p99 : null)) ?? null, ...time, paths: /^producers\..*\.latencyMs\.(?!p50)/ },
];

/** A comparison adds some of these, where they changed. */
// biome-ignore format: one row per figure
export const furtherFigures: readonly Figure[] = [
  { term: "failed disks", ...events("log-dir-failed") },
  { term: "offline for", of: (report) => max(partitions(report), (one) => one.leaderlessMs) ?? null, ...time, paths: /\.(leader|leaderlessMs|partition-offline)$/ },
  { term: "refusals", of: (report) => sum(producers(report), (one) => one.errors.NOT_ENOUGH_REPLICAS), ...count, paths: /\.NOT_ENOUGH_REPLICAS$/ },
  { term: "no coordinator", of: (report) => max(groups(report), (one) => one.coordinatorlessMs) ?? null, ...time, paths: /\.coordinatorlessMs$/ },
  { term: "not mirrored", of: (report) => sum(mirrors(report), (one) => one.missing), ...count, paths: /^mirrors\..*\.(missing|behindMs)$/ },
  { term: "idle consumers", of: (report) => sum(groups(report), (one) => one.idleMembers), ...count, paths: /\.idleMembers$/ },
  { term: "final lag", of: (report) => sum(groups(report), (one) => one.lag), ...count, paths: /\.(lag|maxLag)$/ },
  { term: "expired sessions", ...events("session-expired") },
  { term: "ISR shrinks", ...events("isr-shrank") },
  { term: "partition increases", ...events("partitions-added") },
  { term: "empty brokers", of: ({ brokers }) => sum(Object.values(brokers), (one) => +(one.replicas === 0)), ...count, paths: /^brokers\..*\.replicas$/ },
  { term: "displaced leaders", of: (report) => sum(partitions(report), (one) => +(one.leader !== one.replicas[0])), ...count, paths: /^partitions\..*\.leader$/ },
  { term: "partitions in use", of: (report) => sum(partitions(report), (one) => +(one.logEndOffset > 0)), ...count, better: null, paths: /\.logEndOffset$/ },
  { term: "smallest partition", of: (report) => min(partitions(report), (one) => one.logEndOffset) ?? null, ...count, better: null, paths: /\.logEndOffset$/ },
  { term: "kept on disk", of: (report) => sum(partitions(report), (one) => one.sizeBytes), format: formatBytes, better: null, paths: /\.(logStartOffset|sizeBytes|segments)$/ },
  { term: "best median", of: (report) => min(producers(report), (one) => (one.acked > 0 ? one.latencyMs.p50 : null)) ?? null, ...time, paths: /^producers\..*\.latencyMs\.p50$/ },
];

/** Picks the figures to show for these runs. `lost` is always shown, and every other harm that happened. */
export function figuresFor(reports: readonly Report[]): Figure[] {
  return mainFigures.filter((figure) =>
    reports.some((report) => {
      const value = figure.of(report);
      return value !== null && (value > 0 || !figure.trouble || figure.term === "lost");
    }),
  );
}

export function formatFigure(figure: Figure, report: Report): string {
  const value = figure.of(report);
  return value === null ? "–" : figure.format(value);
}
