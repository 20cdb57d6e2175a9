// Which figures could still get worse, given what was going on as the run ended.
// Counts that grow with the run's length, such as `acked` or `processed`, are taken as they stand.

import type { Unfinished } from "../../observe/explain/unfinished/unfinished.ts";
import {
  breaksOnFall,
  breaksOnRise,
  type Claim,
  type Doubt,
  isSummary,
  topicOfPartition,
  type Writer,
  writersOf,
} from "./doubt.ts";

type Writers = ReadonlyMap<string, Writer>;

const WAITS_TO_WRITE = ["longestStallMs", "latencyMs", "errors", "failed", "failedButWritten", "notOffered"];
const WAITS_TO_READ = ["longestPauseMs", "pausesMs", "endToEndMs", "maxLag"];
const OF_REBALANCES = [
  "rebalances",
  "history",
  "assignment",
  "idleMembers",
  "reprocessed",
  "skipped",
  "output",
];
const OF_TRANSACTIONS = ["aborted", "transactions"];
const LEADERSHIP = ["leader", "leaderEpoch", "isr", "leaderlessMs", "underMinIsrMs", "diverged", "leaders"];
const REBALANCE_EVENTS = /^(rebalance|member|commit|partitions-lost|poll|offset-reset)/;
const REASSIGNMENT_EVENTS = ["leader-elected", "isr-expanded", "isr-shrank"];
/** These run on for as long as the trouble does, so a scenario that expects to end in it can give their value. */
const CLOCKS = [
  "longestStallMs",
  "longestPauseMs",
  "pausesMs",
  "coordinatorlessMs",
  "leaderlessMs",
  "underMinIsrMs",
];

export function unfinishedDoubts(all: readonly Unfinished[], writers: Writers, isForeseen: boolean): Doubt[] {
  return all.map((unfinished) => ({
    text: `The run ended while ${unfinished.clause}.`,
    couldBreak: (claim) => {
      if (unfinished.kind === "rolling-restart" && claim.section === "canary") return breaksOnFall(claim);
      if (isForeseen && unfinished.kind !== "rolling-restart" && CLOCKS.includes(claim.figure)) return false;
      return (
        breaksOnRise(claim) && (isSummary(claim) ? !isForeseen : couldChange(unfinished, claim, writers))
      );
    },
  }));
}

function couldChange({ kind, subjects }: Unfinished, claim: Claim, writers: Writers): boolean {
  const { section, subject, figure } = claim;
  const isAbout = (wanted: string) => section === wanted && subjects.includes(subject ?? "");
  const own = writersOf(claim, writers);
  const writesTo = ({ topicNames }: Writer) =>
    subjects.some((partition) => topicNames.includes(topicOfPartition(partition)));
  switch (kind) {
    case "rolling-restart":
      // The restarts that are still to come can do anything that a fault can.
      if (section === "mirrors") return figure !== "copied";
      return figure === "lost" || section === "metrics" || couldFailoverChange(claim, own);
    case "failover":
      return couldFailoverChange(claim, own);
    case "recent-fault":
      if (section === "groups") return WAITS_TO_READ.includes(figure);
      return own.some((writer) => couldLeaderChangeAlter(figure, writer));
    case "stall":
      if (isAbout("groups")) return figure === "output";
      return own.some((writer) => subjects.includes(writer.name) && couldRetriesChange(figure, writer));
    case "rebalance":
      if (section === "events") return REBALANCE_EVENTS.test(figure);
      return isAbout("groups") && [...WAITS_TO_READ, ...OF_REBALANCES].includes(figure);
    case "coordinatorless":
      return isAbout("groups") && figure === "coordinatorlessMs";
    case "pause":
      return isAbout("groups") && [...WAITS_TO_READ, "skipped"].includes(figure);
    case "reassignment":
      if (section === "events") return REASSIGNMENT_EVENTS.includes(figure);
      if (section === "brokers") return figure !== "state";
      if (section === "groups") return WAITS_TO_READ.includes(figure);
      if (isAbout("partitions")) return ["replicas", "isr", "leader", "leaderEpoch"].includes(figure);
      return own.some((writer) => writesTo(writer) && couldLeaderChangeAlter(figure, writer));
    case "at-risk":
      if (section === "events") return figure === "log-truncated";
      if (isAbout("groups")) return figure === "output";
      return figure === "lost" && own.some(({ name }) => subjects.includes(name));
    case "transaction":
      if (section === "events") return /^(transaction|producer-fenced)/.test(figure);
      if (section === "groups") return [...WAITS_TO_READ, "readAborted"].includes(figure);
      return OF_TRANSACTIONS.includes(figure) && own.some(({ name }) => subjects.includes(name));
    case "leaderless":
      return isAbout("partitions") && figure === "leaderlessMs";
    case "under-min-isr":
      // From 3.7, what is written there without acks=all cannot be read.
      if (section === "groups")
        return (
          WAITS_TO_READ.includes(figure) &&
          [...writers.values()].some((writer) => writer.config.acks !== -1 && writesTo(writer))
        );
      return isAbout("partitions") && figure === "underMinIsrMs";
  }
}

/** What a failover could lose is worked out from the logs, as a doubt of its own. Only acks=0 loses what no log has. */
function couldFailoverChange({ section, figure }: Claim, writers: Writer[]): boolean {
  if (section === "events") return !figure.startsWith("action");
  if (section === "groups") return [...WAITS_TO_READ, ...OF_REBALANCES, "coordinatorlessMs"].includes(figure);
  if (section === "partitions" || section === "brokers") return LEADERSHIP.includes(figure);
  return writers.some((writer) =>
    figure === "lost" ? writer.config.acks === 0 : couldRetriesChange(figure, writer),
  );
}

/** A new leader drops what only the old one had. */
const couldLeaderChangeAlter = (figure: string, writer: Writer) =>
  figure === "lost" ? writer.config.acks !== -1 : couldRetriesChange(figure, writer);

export function couldRetriesChange(figure: string, { config, transaction }: Writer): boolean {
  if (OF_TRANSACTIONS.includes(figure)) return transaction !== null;
  if (figure !== "duplicated" && figure !== "reordered") return WAITS_TO_WRITE.includes(figure);
  if (config["enable.idempotence"]) return false;
  if (figure === "duplicated") return config.retries > 0 && config.acks !== 0;
  // What was sent on an abandoned connection can still arrive, after what was sent on the next.
  return config.acks === 0 || config["max.in.flight.requests.per.connection"] > 1;
}
