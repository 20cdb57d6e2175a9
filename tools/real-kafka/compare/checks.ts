// What is compared between a real run and a simulated one.

import { sumOf } from "../../../sim/kernel/collections.ts";
import { isJava } from "../harness/libraries.ts";
import { splitPartition } from "../harness/metadata-store.ts";
import type { RecordedEvent, Result } from "../recording.ts";
import type { Outcomes, Quantities, Unit } from "./measures.ts";
import { mirrorOutcomes, mirrorQuantities } from "./mirror-checks.ts";
import { storageOutcomes, storageQuantities } from "./storage-checks.ts";
import { TRANSACTION_EVENTS, transactionCounts } from "./transaction-checks.ts";
import type { Workload } from "./workload.ts";

export const AS_AT_START = "first leader, full ISR";

/** The driver names an exception by a broker's error, and there is none for an aborted batch. */
const AS_JAVA_TELLS: Record<string, string> = { TRANSACTION_ABORTED: "UNKNOWN_SERVER_ERROR" };
const CLIENT_TIMEOUTS = ["DELIVERY_TIMEOUT", "BUFFER_EXHAUSTED", "METADATA_TIMEOUT"];

const ONE_SECOND_MS = 1000;

/** Each kind of harm: its count in the report, and the names of its outcome and of its quantity. */
export const PRODUCER_HARM = [
  ["lost", "loses", "records lost"],
  ["duplicated", "duplicates", "records duplicated"],
  ["reordered", "reorders", "records reordered"],
  ["failed", "fails", "records failed"],
] as const;

export const GROUP_HARM = [
  ["reprocessed", "reprocesses", "records reprocessed"],
  ["skipped", "skips", "records skipped"],
] as const;

const MOMENTS = [
  ["session expired", "session-expired", 0],
  ["broker fenced", "broker-fenced", 0],
  ["controller elected", "controller-elected", 0],
  ["first leader elected", "leader-elected", 0],
  ["ISR first shrank", "isr-shrank", 0],
  ["ISR last expanded", "isr-expanded", -1],
  ["reassignment finished", "reassignment-finished", -1],
  ["metadata version changed", "metadata-version-changed", -1],
] as const;

export function outcomesOf(result: Result, workload: Workload): Outcomes {
  const { producers, groups, partitions, events } = result;
  const some = (count: number) => (count > 0 ? "yes" : "no");
  const outcomes: Outcomes = new Map([
    ["controller elections", String(ofType(events, "controller-elected").length)],
  ]);
  for (const [name, producer] of Object.entries(producers)) {
    for (const [field, verb] of PRODUCER_HARM) outcomes.set(`${name} ${verb}`, some(producer[field]));
    // The other clients have their own names for errors, and do not log those that they retry.
    if (!isJava(workload.clients[name].library)) continue;
    // A killed producer cannot tell the harness what it had in flight.
    for (const [error, count] of Object.entries(producer.errors))
      if (count > 0 && error !== "PRODUCER_KILLED")
        outcomes.set(`error ${recordedName(error, workload)}`, "yes");
  }
  for (const [name, { leader, isr, replicas }] of Object.entries(partitions)) {
    const elected = ofType(events, "leader-elected").filter(({ partition }) => partition === name);
    const untouched = elected.length === 0 && leader === replicas[0] && isr.length === replicas.length;
    outcomes.set(
      `${name} at the end`,
      untouched ? AS_AT_START : `leader ${leader ?? "none"}, ISR ${isr.join(" ")}`,
    );
    if (elected.length > 0)
      outcomes.set(
        `${name} elections`,
        elected.map(({ node }) => node?.replace("broker-", "")).join(" then "),
      );
  }
  for (const [name, group] of Object.entries(groups)) {
    outcomes.set(`${name} rebalances`, String(group.rebalances));
    outcomes.set(`${name} idle members`, String(group.idleMembers));
    for (const [field, verb] of GROUP_HARM) outcomes.set(`${name} ${verb}`, some(group[field]));
  }
  for (const { verb, value } of transactionCounts(result, workload))
    if (verb) outcomes.set(verb, value === undefined ? "not known" : some(value));
  for (const [name, type] of TRANSACTION_EVENTS)
    outcomes.set(`${name}, times`, String(ofType(events, type).length));
  return new Map([...outcomes, ...storageOutcomes(result, workload), ...mirrorOutcomes(result)]);
}

export function quantitiesOf(result: Result, workload: Workload): Quantities {
  const { producers, groups, partitions, events } = result;
  const quantities: Quantities = new Map();
  const add = (name: string, unit: Unit, value: number | undefined, oneSecond = ONE_SECOND_MS) => {
    if (value !== undefined) quantities.set(name, { unit, value, oneSecond });
  };
  for (const [name, producer] of Object.entries(producers)) {
    const { rate, hasQuota } = workload.clients[name];
    for (const [field, , noun] of PRODUCER_HARM) add(`${name} ${noun}`, "records", producer[field], rate);
    add(`${name} stall`, "duration", producer.longestStallMs);
    if (!hasQuota) continue;
    add(`${name} records acknowledged`, "records", producer.acked, rate);
    add(`${name} throttled`, "duration", producer.throttledMs);
  }
  for (const [name, group] of Object.entries(groups)) {
    const { rate, hasQuota } = workload.clients[name];
    for (const [field, , noun] of GROUP_HARM) add(`${name} ${noun}`, "records", group[field], rate);
    const finished = ofType(events, "rebalance-finished").filter((event) => event.group === name);
    const [firstMs = 0, lastMs] = [finished.at(0)?.atMs, finished.at(-1)?.atMs];
    // The seeds are told when the first rebalance began.
    const time = (unit: Unit, value: number) => ({
      unit,
      value,
      oneSecond: ONE_SECOND_MS,
      isGiven: value < firstMs + ONE_SECOND_MS,
    });
    quantities.set(`${name} pause`, time("duration", group.longestPauseMs));
    if (lastMs !== undefined) quantities.set(`${name} last rebalance finished`, time("moment", lastMs));
    if (!hasQuota) continue;
    add(`${name} records processed`, "records", group.processed, rate);
    add(`${name} throttled`, "duration", group.throttledMs);
  }
  if (workload.compresses) {
    for (const [name, { sizeBytes = 0, logEndOffset }] of Object.entries(partitions))
      add(`${name} bytes for each record`, "bytes", Math.round(sizeBytes / logEndOffset), 0);
    // The model counts batches by producer, and a recording by partition. Each producer has a topic to itself.
    for (const [name, { batches }] of Object.entries(producers)) {
      const own = Object.entries(partitions).filter(([partition]) =>
        workload.clients[name].topics.includes(splitPartition(partition).topic),
      );
      add(`${name} batches`, "records", batches?.count ?? sumOf(own, ([, log]) => log.batches ?? 0), 0);
    }
  }
  const expired = Object.values(partitions).reduce((sum, { logStartOffset }) => sum + logStartOffset, 0);
  add("records removed by retention", "records", expired, workload.rate);
  for (const [name, type, index] of MOMENTS) add(name, "moment", ofType(events, type).at(index)?.atMs);
  for (const { noun, value, oneSecond } of transactionCounts(result, workload))
    add(noun, "records", value, oneSecond);
  for (const [name, type] of TRANSACTION_EVENTS) add(name, "moment", ofType(events, type)[0]?.atMs);
  return new Map([
    ...quantities,
    ...storageQuantities(result, workload),
    ...mirrorQuantities(result, workload),
  ]);
}

function recordedName(error: string, { lumpsTimeouts }: Workload): string {
  return lumpsTimeouts && CLIENT_TIMEOUTS.includes(error)
    ? "REQUEST_TIMED_OUT"
    : (AS_JAVA_TELLS[error] ?? error);
}

function ofType(events: RecordedEvent[], type: string): RecordedEvent[] {
  return events.filter((event) => event.type === type);
}
