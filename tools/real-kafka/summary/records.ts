// What became of each record: the producers' journals against the final logs.

import type { RecordCounts } from "../../../sim/report/report.ts";
import type { RecordedProducer } from "../recording.ts";
import type { FinalLog, SentRecord } from "./observations.ts";
import type { JournalLine, RunLogs } from "./run-logs.ts";
import { abortedRecords, countTransactions, isVisible, toldTransactions } from "./transactions.ts";

/** What a journal gives as the partition of a record that has none yet. */
const UNPLACED = "none";

export function sentRecords(run: RunLogs): SentRecord[] {
  const answers = new Map(
    run.journal
      .filter(({ kind }) => kind === "acked" || kind === "failed")
      .map((line) => [`${line.life} ${line.fields[0]}`, line]),
  );
  // Some libraries tell a record's partition only after it has been sent.
  const placed = new Map(
    run.journal
      .filter(({ kind }) => kind === "placed")
      .map(({ life, fields }) => [`${life} ${fields[0]}`, fields[1]]),
  );
  const ends = run.data.notes.filter(
    ({ type, at }) => (type === "killed" || type === "exited") && at <= run.data.end,
  );
  const endAfter = ({ node, atMs }: JournalLine) =>
    ends.find((note) => note.node === node && run.since(note.at) >= atMs - 100);
  const told = toldTransactions(run.journal, (line) => endAfter(line) !== undefined);
  return run.journal
    .filter(({ kind }) => kind === "sent")
    .map((line): SentRecord => {
      const { node, life, fields } = line;
      const [number, partition = "", offeredUs, key] = fields;
      const id = `${life} ${number}`;
      const sent = {
        producer: node,
        id,
        partition: placed.get(id) ?? partition,
        key,
        sentMs: run.since(Number(offeredUs) / 1000),
        offset: -1,
        error: null,
        transaction: told.get(life)?.findLast(({ first }) => first <= Number(number)),
      };
      const answer = answers.get(id);
      const detail = answer?.fields[1] ?? "";
      if (answer?.kind === "acked" && !Number.isInteger(Number(detail)))
        throw new Error(`The driver of ${node} gave "${detail}" as an offset`);
      if (answer?.kind === "acked")
        return { ...sent, fate: "acked", answeredMs: answer.atMs, offset: Number(detail) };
      if (answer) return { ...sent, fate: "failed", answeredMs: answer.atMs, error: detail };
      const end = endAfter(line);
      if (end) return { ...sent, fate: "failed", answeredMs: run.since(end.at) };
      return { ...sent, fate: "pending", answeredMs: Number.POSITIVE_INFINITY };
    });
}

export function countRecords(
  records: SentRecord[],
  logs: Map<string, FinalLog>,
  notOffered: number,
): RecordCounts {
  const byId = new Map(records.map((record) => [record.id, record]));
  const counts = { sent: records.length, acked: 0, failed: 0, pending: 0, notOffered };
  const harm = {
    atRisk: 0,
    lost: 0,
    duplicated: 0,
    reordered: 0,
    failedButWritten: 0,
    aborted: abortedRecords(records, logs).size,
  };
  const written = new Set<string>();
  /** In compacted logs, the last offset of each partition's keys. */
  const latestOfKey = new Map<string, number>();
  for (const { entries, highWatermark, isCompacted } of logs.values()) {
    const latest = new Map<number, number>();
    for (const entry of entries) {
      const { offset, life, number, marked } = entry;
      const record = byId.get(`${life} ${number}`);
      if (!record || marked === "aborted") continue;
      if (isCompacted) latestOfKey.set(`${record.partition} ${record.key}`, offset);
      if (written.has(record.id)) {
        harm.duplicated++;
        continue;
      }
      written.add(record.id);
      if (number < (latest.get(life) ?? -1)) harm.reordered++;
      else latest.set(life, number);
      if (record.fate === "failed" && isVisible(entry)) harm.failedButWritten++;
      if (record.fate === "acked" && highWatermark !== null && offset >= highWatermark) harm.atRisk++;
    }
  }
  for (const { id, fate, offset, partition, key, transaction } of records) {
    counts[fate]++;
    const expired = offset >= 0 && offset < (logs.get(partition)?.start ?? 0);
    const replaced = offset < (latestOfKey.get(`${partition} ${key}`) ?? -1);
    const isPromised = fate === "acked" && (!transaction || transaction.outcome === "committed");
    if (isPromised && !written.has(id) && !expired && !replaced) harm.lost++;
  }
  return { ...counts, ...harm };
}

/** `nodes` are the producer itself, or the members of a group that writes. */
export function producerReport(
  nodes: string[],
  all: SentRecord[],
  logs: Map<string, FinalLog>,
  run: RunLogs,
): RecordedProducer {
  const records = all.filter(({ producer }) => nodes.includes(producer));
  const notOffered = run.journal.filter(
    ({ node, kind }) => nodes.includes(node) && kind === "not-offered",
  ).length;
  const retried = nodes
    .flatMap((node) => run.clientLog(node))
    .map(({ text }) => /Got error produce response.*Error: ([A-Z_]+)/.exec(text)?.[1]);
  const errors: Record<string, number> = {};
  for (const told of [...retried, ...records.map((record) => record.error)]) {
    // Kafka renamed this error in 2.6.
    const error = told === "NOT_LEADER_FOR_PARTITION" ? "NOT_LEADER_OR_FOLLOWER" : told;
    if (error) errors[error] = (errors[error] ?? 0) + 1;
  }
  const latencies = records
    .filter(({ fate }) => fate === "acked")
    .map(({ sentMs, answeredMs }) => answeredMs - sentMs)
    .sort((a, b) => a - b);
  const percentile = (share: number) =>
    Number((latencies[Math.ceil(share * latencies.length) - 1] ?? 0).toFixed(1));
  const partitions = [...new Set(records.map(({ partition }) => partition))];
  // librdkafka tells a record's partition only with its fate. Until then, any acknowledgement counts as progress for it.
  const stalls = partitions.map((name) =>
    longestStall(
      records.filter(({ partition }) => partition === name || name === UNPLACED),
      run.endMs,
    ),
  );
  // An application that is still blocked in a commit has sent nothing since, though its records fall due.
  const blockedMs = records.map(
    ({ transaction }) => run.endMs - (transaction?.committingSinceMs ?? run.endMs),
  );
  return {
    ...countRecords(records, logs, notOffered),
    errors,
    latencyMs: { p50: percentile(0.5), p99: percentile(0.99), max: percentile(1) },
    longestStallMs: Math.max(0, ...stalls, ...new Set(blockedMs.map(Math.round))),
    ...(records.some(({ transaction }) => transaction) && { transactions: countTransactions(records, logs) }),
  };
}

export function longestStall(records: SentRecord[], endMs: number): number {
  const moments = records
    .flatMap(({ sentMs, answeredMs, fate }) => [
      { atMs: sentMs, change: 1, progress: false },
      { atMs: Math.min(answeredMs, endMs), change: -1, progress: fate === "acked" },
    ])
    .sort((a, b) => a.atMs - b.atMs);
  let waiting = 0;
  let sinceMs = 0;
  let longest = 0;
  for (const { atMs, change, progress } of moments) {
    if (waiting > 0) longest = Math.max(longest, atMs - sinceMs);
    if (waiting === 0 || progress) sinceMs = atMs;
    waiting += change;
  }
  return Math.round(longest);
}
