// What a group did, from its members' journals and its coordinators' logs.

import type { GroupPlan } from "../../../sim/scenario/plan/cluster-plan.ts";
import type { RecordedEvent, RecordedGroup } from "../recording.ts";
import type { FinalLog, SentRecord } from "./observations.ts";
import { countOutput } from "./outputs.ts";
import type { JournalLine, LogLine, RunLogs } from "./run-logs.ts";
import { abortedRecords } from "./transactions.ts";

export function groupReport(
  group: GroupPlan,
  run: RunLogs,
  records: SentRecord[],
  logs: Map<string, FinalLog>,
  events: RecordedEvent[],
): RecordedGroup {
  const journal = journalOf(group.name, run);
  const processed = journal.filter(({ kind }) => kind === "processed");
  const distinct = new Set(processed.map(({ fields: [life, number] }) => `${life} ${number}`));
  const committed = run.data.committed[group.name];
  const aborted = abortedRecords(records, logs);
  const inputs = [...logs].filter(([partition]) => group.topics.includes(partition.replace(/-\d+$/, "")));
  let skipped = 0;
  let longestPauseMs = 0;
  let lag = committed ? 0 : null;
  for (const [partition, log] of inputs) {
    const acked = records.filter((record) => record.partition === partition && record.fate === "acked");
    const read = processed.filter(({ fields }) => fields[2] === partition);
    const resets = events.filter((event) => event.group === group.name && event.partition === partition);
    const position = Math.max(Number(read.at(-1)?.fields[3] ?? -1) + 1, resets.at(-1)?.offset ?? 0);
    const kept = new Set(
      log.entries.filter(({ marked }) => marked !== "aborted").map(({ life, number }) => `${life} ${number}`),
    );
    skipped += acked.filter(
      ({ id, offset }) => offset < position && !distinct.has(id) && (kept.has(id) || offset < log.start),
    ).length;
    const progress = [...read, ...passedOver(partition, log, journal)];
    // A group waits for nothing before it starts.
    const due = acked.map((record) => ({
      ...record,
      answeredMs: Math.max(record.answeredMs, group.startUs / 1000),
    }));
    longestPauseMs = Math.max(longestPauseMs, longestPause(due, progress, run.endMs));
    lag =
      lag === null || log.highWatermark === null
        ? null
        : lag + log.highWatermark - (committed?.[partition] ?? log.start);
  }
  const assignment = finalAssignment(journal, run);
  return {
    processed: distinct.size,
    reprocessed: processed.length - distinct.size,
    skipped,
    lag,
    rebalances: events.filter((event) => event.type === "rebalance-finished" && event.group === group.name)
      .length,
    idleMembers: Object.values(assignment).filter((partitions) => partitions.length === 0).length,
    assignment,
    longestPauseMs,
    readAborted: [...distinct].filter((id) => aborted.has(id)).length,
    ...(group.output && {
      output: countOutput(
        journal,
        inputs.map(([partition, log]) => ({ log, committed: committed?.[partition] ?? 0 })),
        logs,
      ),
    }),
  };
}

/** Each time that a read_committed consumer dropped aborted records, as if it had processed the last offset that it passed. */
function passedOver(partition: string, log: FinalLog, journal: JournalLine[]): JournalLine[] {
  const positions = journal.filter(({ kind, fields }) => kind === "position" && fields[0] === partition);
  const passes = log.entries
    .filter(({ marked }) => marked === "aborted")
    .flatMap(({ offset }) => positions.find(({ fields }) => Number(fields[1]) > offset) ?? []);
  return [...new Set(passes)].map((line) => ({
    ...line,
    fields: ["", "", partition, String(Number(line.fields[1]) - 1)],
  }));
}

export function groupEvents(group: string, run: RunLogs, brokerLog: LogLine[]): RecordedEvent[] {
  const journal = journalOf(group, run);
  const resets = membersOf(group, run)
    .flatMap((node) => run.clientLog(node))
    .flatMap(({ atMs, text }) => {
      const [, partition, offset] =
        /Resetting offset for partition (\S+) to position FetchPosition\{offset=(\d+)/.exec(text) ?? [];
      return partition ? [{ atMs, type: "offset-reset", group, partition, offset: Number(offset) }] : [];
    });
  const incremental = incrementalRebalances(group, brokerLog);
  return [
    ...resets,
    ...(incremental.length > 0 ? incremental : classicRebalances(group, journal, brokerLog)),
  ];
}

/** A generation has reached Stable once any member holds its assignment. A restarted static member may reuse one. */
function classicRebalances(group: string, journal: JournalLine[], brokerLog: LogLine[]): RecordedEvent[] {
  const started = brokerLog.filter(({ text }) =>
    ["rebalance", "restabilize"].some((verb) => text.includes(`Preparing to ${verb} group ${group} `)),
  );
  const assigned = journal.filter(({ kind }) => kind === "assigned");
  const stabilized = brokerLog.filter(({ text }) => text.includes(`Stabilized group ${group} generation `));
  // Only the Java client tells its generation, and a number comes again once the group's state is lost. So a generation
  // is known by the coordinator's line that last announced it.
  const generations = assigned.map(
    ({ atMs, fields: [told] }) =>
      stabilized.findLast(
        (line) =>
          line.atMs <= atMs && (told === "unknown" || line.text.match(/generation (\d+)/)?.[1] === told),
      ) ?? told,
  );
  const finished = assigned.filter((_, index) => generations.indexOf(generations[index]) === index);
  return [
    ...started.map(({ atMs }) => ({ atMs, type: "rebalance-started", group })),
    ...finished.map(({ atMs }) => ({ atMs, type: "rebalance-finished", group })),
  ];
}

/** Under KIP-848 a group is Stable when every member is, at the group's epoch. */
function incrementalRebalances(group: string, brokerLog: LogLine[]): RecordedEvent[] {
  const events: RecordedEvent[] = [];
  const stableEpochs = new Map<string, number | null>();
  let groupEpoch = 0;
  let stable = true;
  for (const { atMs, text } of brokerLog.filter((line) => line.text.includes(`[GroupId ${group}]`))) {
    const [, member = "", news = ""] = /Member (\S+) (.*)/.exec(text) ?? [];
    const [, epoch, state] = /^new assignment state: epoch=(\d+).* state=(\w+)/.exec(news) ?? [];
    const [, bumped] = /Bumped group epoch to (\d+)/.exec(text) ?? [];
    if (news.startsWith("joins the consumer group")) stableEpochs.set(member, null);
    else if (state) stableEpochs.set(member, state === "STABLE" ? Number(epoch) : null);
    else if (bumped) groupEpoch = Number(bumped);
    else if (/^(fenced from the group|left the consumer group)/.test(news)) {
      stableEpochs.delete(member);
      groupEpoch++;
    } else continue;
    const nowStable =
      stableEpochs.size > 0 && [...stableEpochs.values()].every((reached) => reached === groupEpoch);
    if (nowStable !== stable)
      events.push({ atMs, type: nowStable ? "rebalance-finished" : "rebalance-started", group });
    stable = nowStable;
  }
  return events;
}

export function membersOf(group: string, run: RunLogs): string[] {
  return [...new Set(journalOf(group, run).map(({ node }) => node))];
}

export function journalOf(group: string, run: RunLogs): JournalLine[] {
  return run.journal.filter(({ node }) => node.replace(/-\d+$/, "") === group && node !== group);
}

function finalAssignment(journal: JournalLine[], run: RunLogs): Record<string, string[]> {
  const owned = new Map<string, string[]>();
  for (const { node, kind, fields } of journal) {
    const before = owned.get(node) ?? [];
    // A consumer that has never been given an assignment is no member.
    if (kind === "started") owned.delete(node);
    if (kind === "assigned") owned.set(node, [...before, ...fields.slice(1)].sort());
    if (kind === "revoked" && owned.has(node))
      owned.set(
        node,
        before.filter((partition) => !fields.includes(partition)),
      );
  }
  const gone = (node: string) =>
    (run.data.notes.findLast((note) => note.node === node)?.type ?? "launched") !== "launched";
  return Object.fromEntries([...owned].filter(([node]) => !gone(node)).sort());
}

export function longestPause(acked: SentRecord[], read: JournalLine[], endMs: number): number {
  const moments = [
    ...acked.map(({ answeredMs, offset }) => ({ atMs: answeredMs, offset, isRead: false })),
    ...read.map(({ atMs, fields }) => ({ atMs, offset: Number(fields[3]), isRead: true })),
    { atMs: endMs, offset: -1, isRead: true },
  ].sort((a, b) => a.atMs - b.atMs);
  let lastAcked = -1;
  let lastRead = -1;
  let sinceMs = 0;
  let longest = 0;
  for (const { atMs, offset, isRead } of moments) {
    const waiting = lastAcked > lastRead;
    if (waiting) longest = Math.max(longest, atMs - sinceMs);
    if (!waiting || isRead) sinceMs = atMs;
    if (isRead) lastRead = offset;
    else lastAcked = offset;
  }
  return Math.round(longest);
}
