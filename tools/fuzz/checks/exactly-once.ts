// What transactions guarantee when every setting is safe.

import type { Outcome } from "../../../sim/index.ts";
import { missesSecondRound } from "../excuses/of-groups.ts";
import { implicitAckIn } from "./safety.ts";

/** Names the fault of Kafka's own that this run met, if any. */
export function kafkasOwnFault({ report, events }: Outcome): string | undefined {
  if (report.events["transaction-ended-late"] > 0) return "a delayed EndTxn (KAFKA-17754)";
  if (report.events["marker-arrived-late"] > 0) return "a delayed marker (KIP-1228)";
  if (Object.keys(report.groups).some((name) => missesSecondRound(name, events)))
    return "a cooperative rebalance lost its second round";
  return implicitAckIn(report);
}

/** These hold at any moment. */
export function* exactlyOnceViolations({ report }: Outcome): Generator<string> {
  for (const [name, { lost, duplicated, transactions }] of Object.entries(report.producers)) {
    if (lost > 0) yield `${name} lost committed records`;
    if (transactions.torn > 0) yield `${name} had a torn transaction`;
    if (duplicated > 0 && transactions.committed > 0) yield `${name} wrote a record twice in a transaction`;
  }
  for (const [name, { readAborted, skipped, output }] of Object.entries(report.groups)) {
    if (readAborted > 0) yield `${name} read aborted records`;
    if (skipped > 0) yield `${name} skipped records`;
    if (output && output.repeated > 0) yield `${name} repeated output`;
    if (output && output.missing > 0) yield `${name} missed output`;
  }
}

/** These hold once the faults have ended. They count at the far end, and so do not rest on the audit of outputs. */
export function* unfinishedTransactions({ report }: Outcome): Generator<string> {
  for (const [name, { lastStableOffset, logEndOffset }] of Object.entries(report.partitions))
    if (lastStableOffset < logEndOffset) yield `a transaction stayed open in ${name}`;
  if (report.records.pending > 0) yield "records stayed pending";
  const { acked, aborted } = report.producers.p;
  const { g0, reader } = report.groups;
  if (g0.processed < acked - aborted) yield "the first stage did not catch up";
  // A record that the source wrote twice is two inputs.
  const extra = reader.processed - g0.processed;
  if (extra < 0 || extra > report.producers.p.duplicated)
    yield "the reader did not get one record for each input";
}
