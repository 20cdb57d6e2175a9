import { distinct, sumOf } from "../../../kernel/collections.ts";
import {
  agreeing,
  counted,
  figure,
  listed,
  namedOrCounted,
  sentences,
  span,
} from "../../../kernel/wording.ts";
import type { EvictionReason, GroupEvent, RebalanceReason } from "../../../protocol/facts/groups.ts";
import { ANY } from "../../view/event-index.ts";
import type { EventOf, EventType } from "../../view/notable-event.ts";
import { resetPolicyOf } from "../client-words.ts";
import { faultsAround } from "./data.ts";
import { type EventDefinitions, newest, ownLine, type RunContext } from "./definition.ts";
import { faultsBetween, lastRecovery } from "./node-causes.ts";
import { whyLeaderChanged } from "./partitions.ts";

type MemberEvent = Extract<EventOf<GroupEvent["type"]>, { node: string }>;

/** The search for a member's latest event looks at no more than this many. Older ones are no longer relevant. */
const LOOK_BACK = 2_000;

function lastOf<Type extends MemberEvent["type"] & EventType>(
  type: Type,
  group: string,
  node: string | null,
  run: RunContext,
) {
  const events = run.eventIndex.all(type, group);
  for (let index = events.length - 1; index >= Math.max(0, events.length - LOOK_BACK); index--) {
    if ((events[index] as MemberEvent).node === node) return events[index];
  }
  return undefined;
}

/** Returns the event in which this consumer last left the group or was evicted. */
function lastExit(group: string, node: string | null, run: RunContext) {
  return newest(lastOf("member-left", group, node, run), lastOf("member-evicted", group, node, run));
}

const members = (events: readonly { node: string }[]) => distinct(events.map((event) => event.node));
const who = (events: readonly { node: string }[]) => namedOrCounted(members(events), "consumer");
const byGroup = ({ group }: { group: string }) => group;

const WHY_REBALANCED: Record<RebalanceReason, string> = {
  "member-joined": "has joined",
  "member-rejoined": "has asked to join again",
  "partitions-revoked": "has given up the partitions that must move",
  "partitions-added": "has seen its topics' partitions change",
  closed: "has left",
  "poll-timeout": "has left, having polled too late",
  "session-expired": "has stopped sending heartbeats",
  "join-timeout": "did not join in time",
  "sync-timeout": "did not fetch its assignment in time",
  "revocation-timeout": "did not give up its partitions in time",
  "assignment-not-stored": "could not store the assignment",
};

const WHY_EVICTED: Record<EvictionReason, (limit: string) => string> = {
  "session-expired": (limit) => `No heartbeat for ${limit}, the session timeout.`,
  "join-timeout": (limit) => `No join within ${limit} of the start of the rebalance.`,
  "sync-timeout": (limit) => `No request for the assignment within ${limit}.`,
  "revocation-timeout": (limit) => `Partitions were not given up within ${limit}.`,
};

function whyRebalanced({ node, reason }: EventOf<"rebalance-started">): string {
  const subject = reason === "assignment-not-stored" ? "The coordinator" : (node ?? "A member");
  return `${subject} ${WHY_REBALANCED[reason]}.`;
}

export const groupEvents: EventDefinitions<GroupEvent["type"] | "coordinator-moved"> = {
  "rebalance-started": {
    causes: ({ group, node, reason }, run) => {
      const { eventIndex } = run;
      switch (reason) {
        case "member-joined":
          return [lastOf("member-joined", group, node, run)];
        case "partitions-added":
          return [eventIndex.latest("partitions-added", ANY)];
        case "partitions-revoked":
          return [eventIndex.latest("rebalance-finished", group)];
        case "member-rejoined":
        case "assignment-not-stored":
          return [
            eventIndex.latest(
              "coordinator-moved",
              group,
              eventIndex.latest("rebalance-finished", group)?.atMs,
            ),
          ];
        default:
          return [lastExit(group, node, run)];
      }
    },
    // The first rebalance only shows that the consumers have started, so it gets no line.
    groupKey: (event) => (event.generation === 0 ? null : ownLine(event)),
    describe: ([event]) => ({
      title: `${event.group} starts to rebalance`,
      detail: whyRebalanced(event),
      severity: "info",
    }),
  },
  "rebalance-finished": {
    causes: ({ group }, { eventIndex }) => {
      const started = eventIndex.latest("rebalance-started", group);
      // A rebalance waits until every member has joined or been evicted.
      return [started, eventIndex.latest("member-evicted", group, started?.atMs)];
    },
    groupKey: ownLine,
    describe: ([{ group, generation, members, moved, unowned, durationMs, id }], { eventIndex }) => {
      const isFirst = eventIndex.all("rebalance-finished", group)[0].id === id;
      return {
        title: `${group} is stable with ${counted(members, "member")}`,
        detail: sentences(
          `Generation ${generation}, after ${span(durationMs)}.`,
          moved > 0 && !isFirst && `${counted(moved, "partition")} changed owner.`,
          unowned > 0 && `${figure(unowned)} ${unowned === 1 ? "waits" : "wait"} for a second round.`,
        ),
        severity: "ok",
      };
    },
  },
  "member-joined": {
    causes: ({ group, node }, run) => [
      newest(
        lastRecovery(node, run),
        lastExit(group, node, run),
        run.eventIndex.action("add-consumer", node),
        run.eventIndex.action("add-group", node),
      ),
    ],
    // An ordinary join gets no line, because the rebalance that follows says who joined.
    groupKey: ({ group, replaces }) => (replaces ? group : null),
    describe: (events) => ({
      title: `${who(events)} ${agreeing(members(events), "joins", "join")} ${events[0].group}`,
      detail: events[0].replaces ? "A static member takes its old place back." : "",
      severity: "info",
    }),
  },
  "member-left": {
    causes: ({ group, node, reason }, run) => [
      reason === "closed"
        ? run.eventIndex.action("stop", node)
        : lastOf("poll-interval-exceeded", group, node, run),
    ],
    groupKey: () => null,
    describe: ([{ node, group }]) => ({
      title: `${node} leaves ${group}`,
      detail: "It tells the coordinator so.",
      severity: "info",
    }),
  },
  "member-evicted": {
    causes: ({ group, node, coordinator, atMs, timeoutMs }, run) => {
      const faults = faultsBetween(node, [coordinator], atMs - timeoutMs, run);
      return faults.length > 0 ? faults : [lastOf("poll-interval-exceeded", group, node, run)];
    },
    groupKey: ({ group, reason }) => `${group} ${reason}`,
    describe: (events) => ({
      title: `${who(events)} ${agreeing(members(events), "is", "are")} evicted from ${events[0].group}`,
      detail: WHY_EVICTED[events[0].reason](span(events[0].timeoutMs)),
      severity: "warning",
    }),
  },
  "poll-interval-exceeded": {
    causes: ({ node, atMs, limitMs }, { eventIndex }) => eventIndex.faults(node, [], atMs - limitMs),
    groupKey: byGroup,
    describe: (events) => ({
      title: `${who(events)} ${agreeing(members(events), "polls", "poll")} too late`,
      detail: `No poll() for ${span(events[0].limitMs)} (max.poll.interval.ms). It goes on processing the records that it has fetched.`,
      severity: "warning",
    }),
  },
  "consumer-crashed": {
    causes: ({ node, atMs }, run) => faultsAround(node, atMs - 60_000, atMs, run).slice(-3),
    groupKey: ({ group, restarts }) => `${group} ${restarts}`,
    groupGapMs: 35_000,
    describe: (events) =>
      events[0].restarts
        ? {
            title: `${who(events)} ${agreeing(members(events), "runs", "run")} out of retries`,
            detail:
              "kafkajs restarts the consumer, which joins as a new member and reads from the committed offsets.",
            severity: "warning",
          }
        : {
            title: `${who(events)} ${agreeing(members(events), "stops", "stop")} for good`,
            detail:
              "No broker could name the group's coordinator. kafkajs does not restart after that error, so the process must be restarted.",
            severity: "bad",
          },
  },
  "partitions-lost": {
    causes: ({ group, node }, run) => [lastExit(group, node, run)],
    groupKey: byGroup,
    describe: (events) => ({
      title: `${who(events)} ${agreeing(members(events), "drops", "drop")} ${counted(
        sumOf(events, (event) => event.count),
        "partition",
      )}`,
      detail: "A consumer that is no longer a member cannot commit what it has processed.",
      severity: "warning",
    }),
  },
  "commit-failed": {
    causes: ({ group, node, atMs, error }, run) => {
      const { eventIndex } = run;
      if (error === "REBALANCE_IN_PROGRESS") return [eventIndex.latest("rebalance-started", group)];
      if (error === "UNKNOWN_MEMBER_ID" || error === "ILLEGAL_GENERATION")
        return [lastExit(group, node, run)];
      const moved = eventIndex.latest("coordinator-moved", group, atMs - 60_000);
      return moved ? [moved] : faultsAround(node, atMs, atMs, run).slice(-3);
    },
    groupKey: byGroup,
    groupGapMs: 35_000,
    describe: (events) => ({
      title: `${who(events)} cannot commit`,
      detail: `Commits fail with ${listed(distinct(events.map((event) => event.error)))}.`,
      severity: "warning",
    }),
  },
  "offset-reset": {
    causes: ({ group, partition, from, to }, { eventIndex }) => {
      if (from === null) return [eventIndex.latest("offsets-expired", group)];
      return from > to
        ? [eventIndex.latest("leader-elected", partition), eventIndex.latest("log-truncated", partition)]
        : [eventIndex.latest("segments-deleted", partition)];
    },
    // A group's first position gets a line only if it skips records.
    groupKey: ({ group, from, to, causes }) =>
      from === null && to === 0 && causes.length === 0 ? null : `${group} ${from === null}`,
    describe: (events, { topology }) => {
      const [{ group, from, to, policy }] = events;
      const own = topology.group(group).plan;
      const setting =
        own.client.family === "kafkajs"
          ? resetPolicyOf(own, policy).replace("=", " is ")
          : `auto.offset.reset is ${policy}`;
      const partitions = namedOrCounted(distinct(events.map((event) => event.partition)), "partition");
      const position =
        events.length === 1 && from !== null ? `Offset ${figure(from)} is` : "Its positions are";
      const why = from === null ? "It has no committed offset" : `${position} no longer in the log`;
      return {
        title: `${group} jumps to ${events.length === 1 ? `offset ${figure(to)}` : `the ${policy} offsets`} of ${partitions}`,
        detail: `${why}, and ${setting}.`,
        severity: from === null ? "info" : "warning",
      };
    },
  },
  "truncation-detected": {
    causes: ({ partition }, { eventIndex }) => [
      eventIndex.latest("leader-elected", partition) ?? eventIndex.latest("log-truncated", partition),
    ],
    groupKey: byGroup,
    describe: (events) => ({
      title: `${events[0].group} has read ${counted(
        sumOf(events, ({ from, to }) => from - to),
        "record",
      )} that the log no longer has`,
      detail: "Its leader does not have them. Reading goes on from where the logs agree (KIP-320).",
      severity: "bad",
    }),
  },
  "offsets-expired": {
    causes: ({ group }, { eventIndex }) => [
      newest(eventIndex.latest("member-left", group), eventIndex.latest("member-evicted", group)),
    ],
    groupKey: byGroup,
    describe: (events) => ({
      title: `${events[0].group} loses its offsets for ${counted(
        sumOf(events, (event) => event.count),
        "partition",
      )}`,
      detail: "They are older than offsets.retention.minutes allows.",
      severity: "warning",
    }),
  },
  "rebalance-failed": {
    causes: ({ group }, { eventIndex }) => [eventIndex.latest("rebalance-started", group)],
    groupKey: byGroup,
    describe: (events) => ({
      title: `${who(events)} ${agreeing(members(events), "gives", "give")} up on the rebalance`,
      detail: `After ${counted(events[0].attempts, "attempt")} (rebalance.max.retries), partitions were still held by others.`,
      severity: "bad",
    }),
  },
  "coordinator-moved": {
    causes: (event, run) => whyLeaderChanged(event, event.node, run),
    groupKey: ({ node }) => String(node === null),
    describe: (events) => {
      const [{ group, node }] = events;
      const groups = distinct(events.map((event) => event.group));
      if (node === null) {
        return {
          title: `${namedOrCounted(groups, "group")} ${agreeing(groups, "has", "have")} no coordinator`,
          detail: "A group's partition of __consumer_offsets is offline, so nobody can join or commit.",
          severity: "bad",
        };
      }
      return {
        title:
          groups.length === 1
            ? `${events.at(-1)?.node} coordinates ${group}`
            : `${counted(groups.length, "group")} change coordinator`,
        detail: "The coordinator is whoever leads the group's partition of __consumer_offsets.",
        severity: "info",
      };
    },
  },
};
