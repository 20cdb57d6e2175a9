// The facts about a run that a lesson can name in its text, its claims and its goals.

import { entryOf, sumOf } from "../kernel/collections.ts";
import { figure, span } from "../kernel/wording.ts";
import type { Frame, GroupFrame, PartitionFrame } from "../observe/replay/format/frame.ts";
import type { Replay } from "../observe/replay/read/replay.ts";
import type { NotableEvent } from "../observe/view/notable-event.ts";
import { producerErrors } from "../report/shape.ts";
import { quote, suggest } from "../scenario/schema/problems.ts";

export type Facts = ReturnType<typeof factsAt>;

const byName = <Thing extends { name: string }, Value>(
  things: readonly Thing[],
  read: (thing: Thing) => Value,
) => Object.fromEntries(things.map((thing) => [thing.name, read(thing)]));

export function factsAt(replay: Replay, atMs: number, event: NotableEvent | null = null, fromMs = atMs) {
  const frame = replay.frameAt(atMs);
  const { showsRecords } = replay.info;
  const partitionsOf = (names: readonly string[]) => names.flatMap((name) => frame.partition(name) ?? []);
  const everyPartition = () => partitionsOf(frame.partitions);
  // These are getters, because a live figure asks for only one fact on every frame of the animation.
  const now = {
    controller: frame.quorums[0]?.controller ?? null,
    brokers: byName(frame.brokers, ({ process, leaders, replicas }) => ({
      state: process,
      leaders,
      replicas,
    })),
    producers: byName(frame.producers, ({ acked, ackedPerSecond, pending, failed }) => ({
      acked,
      ackedPerSecond,
      pending,
      failed,
    })),
    get partitions() {
      return byName(everyPartition(), (partition) => partitionFacts(frame, partition, showsRecords));
    },
    get topics() {
      return byName(frame.topics, (topic) => topicFacts(frame, partitionsOf(topic.partitions), showsRecords));
    },
    get groups() {
      return byName(frame.groups, (group) => groupFacts(group, everyPartition()));
    },
    get znodes() {
      const znodes = replay.znodesAt(atMs);
      return Object.fromEntries(znodes.map(({ path, owner, watchers }) => [path, { owner, watchers }]));
    },
  };
  return { now, report: replay.report, event, elapsedMs: (event?.atMs ?? atMs) - fromMs };
}

function partitionFacts(frame: Frame, partition: PartitionFrame, showsRecords: boolean) {
  const { name, leader, assigned, isr, highWatermark, endOffset, replicas } = partition;
  const held = replicas.find(({ broker }) => broker === leader) ?? replicas[0];
  const files = frame.files(name, held.broker);
  return {
    leader,
    replicas: assigned,
    isr: isr.toSorted(),
    logStartOffset: held.startOffset,
    highWatermark,
    logEndOffset: endOffset,
    segments: files ? files.segments.length + files.omitted : 1,
    ends: Object.fromEntries(replicas.map((replica) => [replica.broker, replica.endOffset])),
    ...(showsRecords && {
      get offsets() {
        return frame.records(name, held.broker, Infinity).map(({ offset }) => offset);
      },
    }),
  };
}

function topicFacts(frame: Frame, partitions: PartitionFrame[], showsRecords: boolean) {
  const ends = partitions.map(({ endOffset }) => endOffset);
  const records = sumOf(ends, (end) => end);
  return {
    records,
    partitions: partitions.length,
    partitionsUsed: ends.filter((end) => end > 0).length,
    busiestPercent: Math.round((100 * Math.max(0, ...ends)) / Math.max(1, records)),
    ...(showsRecords && keyFacts(frame, partitions)),
  };
}

function keyFacts(frame: Frame, partitions: PartitionFrame[]) {
  const homes = new Map<string, Set<string>>();
  for (const { name, leader, assigned } of partitions) {
    for (const { key } of frame.records(name, leader ?? assigned[0], Infinity)) {
      if (key !== null) entryOf(homes, key, () => new Set<string>()).add(name);
    }
  }
  return {
    keys: Object.fromEntries([...homes].map(([key, names]) => [key, [...names]])),
    keyCount: homes.size,
    splitKeys: [...homes.values()].filter((names) => names.size > 1).length,
  };
}

function groupFacts(group: GroupFrame, partitions: PartitionFrame[]) {
  const { state, generation, coordinator, lag, members } = group;
  const owned = members.flatMap((member) => member.partitions);
  return {
    state,
    generation,
    coordinator,
    lag,
    idle: members.filter(({ activity }) => activity === "idle").map(({ name }) => name),
    owns: byName(members, (member) => member.partitions.map(({ partition }) => partition)),
    lags: byName(members, (member) => sumOf(member.partitions, (one) => one.unread)),
    positions: Object.fromEntries(owned.map(({ partition, position }) => [partition, position])),
    committed: byName(partitions, ({ name }) => group.committed(name)),
  };
}

/** The report lists only the errors that occurred, so any other that exists was met 0 times. */
const ERROR_PATH = /^report\.producers\..+\.errors\.([^.]+)$/;

/** Undefined if there is no such fact, or if the run cannot supply it. */
export function factAt(facts: Facts, path: string): unknown {
  const { value, stuckAt } = descend(facts, path);
  const error = ERROR_PATH.exec(path)?.[1];
  return value === undefined && error === stuckAt && producerErrors.some((one) => one === error) ? 0 : value;
}

const OF_SINGLE_RECORDS = ["keys", "keyCount", "splitKeys", "offsets"];

/** Why `factAt` has nothing, or nothing that can be put into words. */
export function whyNoFact(facts: Facts, path: string): string {
  const { value, stuckAt = "", known = Object.keys(value ?? {}) } = descend(facts, path);
  const lacksRecords = /^now\.(topics|partitions)\./.test(path) && OF_SINGLE_RECORDS.includes(stuckAt);
  const remedy = lacksRecords
    ? 'This run has too many records to keep each one. Send fewer. For order there is also "report.groups.NAME.outOfOrder", which is known at any rate.'
    : suggest(stuckAt, ERROR_PATH.exec(path)?.[1] === stuckAt ? producerErrors : known);
  return `The run has no fact ${quote(path)}. ${remedy}`;
}

/** Follows a path as far as it goes. Names may have dots of their own. */
function descend(within: unknown, path: string): { value: unknown; stuckAt?: string; known?: string[] } {
  if (typeof within !== "object" || within === null) return { value: undefined, stuckAt: path, known: [] };
  const known = Array.isArray(within) ? [...Object.keys(within), "length"] : Object.keys(within);
  const holder = within as Record<string, unknown>;
  if (known.includes(path)) return { value: holder[path] };
  const name = known.findLast((one) => path.startsWith(`${one}.`));
  if (name === undefined) return { value: undefined, stuckAt: path.split(".")[0], known };
  return descend(holder[name], path.slice(name.length + 1));
}

/** Formats a fact's value, with the unit that its name implies. */
export function formatFact(path: string, value: unknown): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => formatFact(path, item));
    return [items.slice(0, -1).join(", "), items.at(-1) ?? "none"].filter(Boolean).join(" and ");
  }
  if (value === undefined) return "not known";
  if (typeof value !== "number") return String(value ?? "none");
  if (/Ms(\.|$)/.test(path)) return span(value);
  if (path.endsWith("Bytes")) return `${figure(Math.round(value / 1000))} KB`;
  return figure(Math.round(value)) + (path.endsWith("Percent") ? "%" : "");
}
