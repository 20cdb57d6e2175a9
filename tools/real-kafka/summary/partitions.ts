// Leaders, ISRs and logs, from the metadata store's history and the replicas' files.

import type { Change, MetadataStore, PartitionState } from "../harness/metadata-store.ts";
import type { ReplicaLog } from "../harness/run-data.ts";
import type { RecordedEvent, RecordedPartition } from "../recording.ts";
import type { FinalLog } from "./observations.ts";
import type { RunLogs } from "./run-logs.ts";
import { marksOf } from "./transactions.ts";

export function storeEvents(store: MetadataStore, run: RunLogs): RecordedEvent[] {
  return store.changes.flatMap((change) =>
    eventsOf(change, run).map((event) => ({ atMs: run.since(change.at), ...event })),
  );
}

function eventsOf(change: Change, run: RunLogs): Omit<RecordedEvent, "atMs">[] {
  if (change.type === "controller-elected") return [{ type: change.type, node: change.node }];
  if (change.type === "metadata-version-changed") return [{ type: change.type }];
  if (change.type !== "partition") return [{ type: change.type, node: `broker-${change.broker}` }];
  const { name: partition, before, after } = change;
  if (!(partition in run.data.logs)) return [];
  const moved = after.leader !== before.leader;
  const events = [
    moved && after.leader !== null && { type: "leader-elected", partition, node: `broker-${after.leader}` },
    moved && after.leader === null && { type: "partition-offline", partition },
    before.isr.some((id) => !after.isr.includes(id)) && { type: "isr-shrank", partition, isr: after.isr },
    after.isr.some((id) => !before.isr.includes(id)) && { type: "isr-expanded", partition, isr: after.isr },
    before.moving && !after.moving && { type: "reassignment-finished", partition },
  ];
  return events.filter((event) => event !== false);
}

export function truncations(broker: string, run: RunLogs): RecordedEvent[] {
  return run.log(broker).flatMap(({ atMs, text }) => {
    const [, partition = "", offset] =
      /Log partition=(\S+), .* Truncating to offset (\d+)/.exec(text) ??
      /Truncating log (\S+) to offset (\d+)/.exec(text) ??
      [];
    return partition in run.data.logs
      ? [{ atMs, type: "log-truncated", partition, node: broker, offset: Number(offset) }]
      : [];
  });
}

/** The live leader's log, or else the longest that any replica has. */
export function finalLog(name: string, { leader }: PartitionState, { data }: RunLogs): FinalLog {
  const replicas = data.logs[name] ?? {};
  const longest = Object.values(replicas).sort((a, b) => b.records.length - a.records.length)[0];
  const log = data.running.includes(`broker-${leader}`) ? replicas[String(leader)] : longest;
  return {
    start: log?.start ?? 0,
    highWatermark: data.highWatermarks[name] ?? null,
    sizeBytes: log?.bytes,
    batches: log?.batches,
    markersEnd: (log?.transactional.at(-1)?.last ?? -1) + 1,
    entries: log ? entriesOf(log) : [],
  };
}

export function partitionReport(
  name: string,
  state: PartitionState,
  log: FinalLog,
  events: RecordedEvent[],
  run: RunLogs,
): RecordedPartition {
  const { leader, leaderEpoch, replicas, isr } = state;
  const leadership = events.filter(
    ({ type, partition }) => partition === name && /leader-elected|partition-offline/.test(type),
  );
  const gaps = leadership.map(({ type, atMs }, index) =>
    type === "partition-offline" ? (leadership[index + 1]?.atMs ?? run.endMs) - atMs : 0,
  );
  const leaders = new Map(log.entries.map(({ offset, life, number }) => [offset, `${life} ${number}`]));
  const diverged = isr.some((id) =>
    entriesOf(run.data.logs[name]?.[id] ?? { records: [], transactional: [] }).some(
      ({ offset, life, number }) => leaders.has(offset) && leaders.get(offset) !== `${life} ${number}`,
    ),
  );
  return {
    leader,
    leaderEpoch,
    replicas,
    isr,
    logStartOffset: log.start,
    highWatermark: log.highWatermark,
    lastStableOffset: run.data.lastStableOffsets[name],
    logEndOffset: Math.max((log.entries.at(-1)?.offset ?? log.start - 1) + 1, log.markersEnd ?? 0),
    sizeBytes: log.sizeBytes,
    batches: log.batches,
    leaderlessMs: gaps.reduce((sum, gap) => sum + gap, 0),
    diverged,
  };
}

export function entriesOf({
  records,
  transactional,
}: Pick<ReplicaLog, "records" | "transactional">): FinalLog["entries"] {
  const marks = marksOf(transactional);
  return Array.from({ length: records.length / 3 }, (_, index) => {
    const [offset = 0, life = 0, number = 0] = records.slice(index * 3, index * 3 + 3);
    return { offset, life, number, marked: marks.get(offset) };
  });
}
