// Compares what a group has written with what it has read: each input should have exactly one output.

import { sumOf } from "../../../kernel/collections.ts";
import type { OutputCounts } from "../../../report/report.ts";
import type { GroupPlan } from "../../../scenario/plan/cluster-plan.ts";
import type { GroupProgress } from "../groups/group-progress.ts";
import type { PartitionProgress } from "../groups/partition-progress.ts";
import { Originals } from "../originals.ts";
import { RangeSet } from "../range-set.ts";
import type { RecordAudit } from "../records/audit.ts";
import type { StreamAudit } from "../records/stream-audit.ts";

/** The audits of records and groups must have finished first. */
export function outputOf(group: GroupPlan, progress: GroupProgress, records: RecordAudit): OutputCounts {
  const outputs = [...records.streamAudits.values()].filter(({ stream }) => stream.producer === group.name);
  const [written, expected] = [new Originals(), new Originals()];
  let copies = 0;
  for (const streamAudit of outputs) {
    const visible = streamAudit.transactions ? streamAudit.copies.visible : streamAudit.copies.present;
    written.addCopies(streamAudit.stream, visible);
    expected.addCopies(streamAudit.stream, visible.union(stillToCome(streamAudit, records)));
    copies += visible.size + streamAudit.copies.counts.duplicated;
  }
  const partitions = [...progress.partitions.values()];
  const unwritten = sumOf(progress.finishedRecords(), ([stream, numbers]) => {
    const inputs = numbers.minus(records.abortedRecords(stream));
    return inputs.size - expected.countOf(stream, inputs);
  });
  return {
    ...countWritten(written, copies, partitions),
    missing: unwritten + sumOf(partitions, ({ skippedSinceStart }) => skippedSinceStart),
  };
}

export type WrittenCounts = Omit<OutputCounts, "missing">;

/** `written` has the inputs of the `copies` records that are in a group's output. */
export function countWritten(
  written: Originals,
  copies: number,
  partitions: readonly PartitionProgress[],
): WrittenCounts {
  const inputs = partitions.flatMap((each) => each.processedStreams());
  const once = sumOf(inputs, ([stream, numbers]) => written.countOf(stream, numbers));
  return {
    written: once,
    // A record that is in the input twice is two inputs.
    repeated: Math.max(0, copies - once - sumOf(partitions, ({ figures }) => figures.duplicatesRead)),
  };
}

/** The records that are on their way to the log, or are there in a transaction that may yet commit. */
function stillToCome(
  { stream, failed, rerouted, copies, transactions }: StreamAudit,
  records: RecordAudit,
): RangeSet {
  const sent = new RangeSet();
  sent.add(0, stream.count);
  const alive = sent.minus(failed).minus(rerouted).minus(records.lostRecords(stream));
  if (transactions === null) return alive;
  return alive
    .minus(transactions.givenUp)
    .minus(copies.aborted)
    .minus(transactions.unknown.minus(copies.present));
}
