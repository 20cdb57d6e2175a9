// What a mirror copied, and what became of the groups that failed over.

import { splitPartition } from "../harness/metadata-store.ts";
import { COPYING, mirrorNodeOf } from "../harness/mirror.ts";
import type { Mirroring } from "../harness/scenario.ts";
import type { RecordedMirror } from "../recording.ts";
import { journalOf } from "./groups.ts";
import type { SentRecord } from "./observations.ts";
import { entriesOf } from "./partitions.ts";
import type { RunLogs } from "./run-logs.ts";

export function mirrorReport(mirroring: Mirroring, records: SentRecord[], run: RunLogs): RecordedMirror {
  const { topics, failovers } = mirroring.plan;
  const copies = Object.entries(run.data.copies ?? {}).flatMap(([partition, log]) =>
    entriesOf(log).map(({ life, number }) => ({ id: `${life} ${number}`, partition })),
  );
  const copiedTo = new Map(copies.map(({ id, partition }) => [id, partition]));
  const owed = records.filter(
    ({ fate, partition }) => fate === "acked" && topics.has(splitPartition(partition).topic),
  );
  const processedBy = (group: string) =>
    new Set(
      journalOf(group, run).flatMap(({ kind, fields: [life, number] }) =>
        kind === "processed" ? `${life} ${number}` : [],
      ),
    );
  const groups = failovers.map(({ from, to }) => {
    const [before, after] = [from, to].map(processedBy);
    const repeated = [...after].filter((id) => before.has(id)).length;
    return [to, { repeated, missed: owed.filter(({ id }) => !before.has(id) && !after.has(id)).length }];
  });
  return {
    copied: copiedTo.size,
    duplicated: copies.length - copiedTo.size,
    repartitioned: records.filter(({ id, partition }) => (copiedTo.get(id) ?? partition) !== partition)
      .length,
    missing: owed.filter(({ id }) => !copiedTo.has(id)).length,
    groups: Object.fromEntries(groups),
    longestPauseMs: longestAbsence(mirrorNodeOf(mirroring), run),
  };
}

/** From an end of its process until its task copies again. */
function longestAbsence(node: string, run: RunLogs): number {
  const starts = run.log(node).filter(({ text }) => COPYING.test(text));
  const absences = run.data.notes
    .filter((note) => note.node === node && (note.type === "killed" || note.type === "stopping"))
    .map(({ at }) => run.since(at))
    .map((endMs) => (starts.find(({ atMs }) => atMs > endMs)?.atMs ?? run.endMs) - endMs);
  return Math.round(Math.max(0, ...absences));
}
