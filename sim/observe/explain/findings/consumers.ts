// Findings about consumer groups that skipped or repeated records, or had idle members.

import { groupedBy, highest, sumOf } from "../../../kernel/collections.ts";
import { safeLine } from "../../../kernel/safe-text.ts";
import { MS } from "../../../kernel/time.ts";
import { counted, figure, namedOrCounted, sentences } from "../../../kernel/wording.ts";
import { crashes } from "../../../protocol/faults.ts";
import { repositions } from "../../../scenario/plan/actions.ts";
import type { GroupPlan } from "../../../scenario/plan/cluster-plan.ts";
import type { GroupResults, PartitionCount } from "../../audit/groups/results.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { ANY } from "../../view/event-index.ts";
import { chainOf, type EventOf, type NotableEvent } from "../../view/notable-event.ts";
import { resetPolicyOf } from "../client-words.ts";
import { causeOf, newest } from "../events/definition.ts";
import type { FindingDraft } from "./draft.ts";

export function groupPlan(name: string, { topology }: ClusterView): GroupPlan {
  return topology.group(name).plan;
}

function lastSeek(
  group: string,
  untilMs: number,
  { eventIndex, plan }: ClusterView,
): EventOf<"action"> | undefined {
  const refused = new Set(eventIndex.all("action-skipped").map(({ action }) => action));
  return eventIndex
    .between("action", ANY, 0, untilMs)
    .findLast(({ action }) => repositions(plan.timeline[action], group) && !refused.has(action));
}

/** The last time before `untilMs` that a consumer of the group was killed, or lost its power. */
export function lastCrash(
  group: string,
  untilMs: number,
  { eventIndex, topology }: ClusterView,
): EventOf<"action"> | undefined {
  return eventIndex
    .between("action", ANY, 0, untilMs)
    .findLast(
      (event) => crashes(event.do) && event.nodes.some((node) => topology.nodes.get(node)?.group === group),
    );
}

interface Reason {
  text: string;
  cause?: NotableEvent;
  /** The scenario asked for it. */
  intended?: boolean;
}

function whyPoisonSkipped({ name, poison }: GroupPlan, { eventIndex, topology }: ClusterView): Reason | null {
  if (poison?.onError === "skip")
    return {
      text: `It passes over the records that its code throws on, whose key is ${safeLine(poison.key)}.`,
    };
  const cause = eventIndex.all("process-exited").find(({ node }) => topology.nodes.get(node)?.group === name);
  return cause ? { text: "It had committed past a poison record when it crashed on it.", cause } : null;
}

function whySkipped({ group, tp, firstUs }: PartitionCount, clusterView: ClusterView): Reason | null {
  const { eventIndex } = clusterView;
  const plan = groupPlan(group, clusterView);
  const { commit, config, client } = plan;
  const seek = lastSeek(group, firstUs / MS, clusterView);
  if (seek) {
    const text = seek.do === "seek" ? "It was told to seek past them." : "An operator changed its offsets.";
    return { text, cause: seek, intended: true };
  }
  const resets = eventIndex
    .all("offset-reset", group)
    .filter(({ partition, from, to }) => partition === tp.name && to > (from ?? 0));
  const overtaken = resets.filter(({ from }) => from !== null);
  if (overtaken.length > 0) {
    const [cause] = overtaken;
    const times = overtaken.length > 1 ? ` That happened ${overtaken.length} times.` : "";
    const deletion = causeOf(cause, "segments-deleted", clusterView);
    const setting = deletion?.by === "time" ? "retention.ms" : "retention.bytes";
    const gone = deletion ? `had been deleted by retention (${setting})` : "was no longer in the log";
    const text = `Its position in ${tp.name} ${gone}, so ${resetPolicyOf(plan, cause.policy)} took it from offset ${figure(cause.from ?? 0)} to ${figure(cause.to)}.${times}`;
    return { text, cause };
  }
  const crash = commit === "before-processing" && lastCrash(group, firstUs / MS, clusterView);
  if (crash) {
    return {
      text: "It commits before it processes, so what a consumer had fetched when it died is not read again.",
      cause: crash,
    };
  }
  const cause = resets.at(-1);
  const poisoned = plan.poison && !cause && whyPoisonSkipped(plan, clusterView);
  if (poisoned) return poisoned;
  const storesEarly =
    commit === "auto" && client.rules.storesOffsets === "before-record" && config.storesOnDelivery;
  const death = storesEarly && lastCrash(group, firstUs / MS, clusterView);
  if (death && death.atMs > (cause?.atMs ?? -1)) {
    return {
      text: "librdkafka stores a record's offset as it hands the record over, and had committed it when the consumer died at work on it. With enable.auto.offset.store=false, the application stores it afterwards.",
      cause: death,
    };
  }
  if (cause) {
    const isDeleted = eventIndex.between("segments-deleted", tp.name, 0, cause.atMs).length > 0;
    const text = sentences(
      `It had no committed offset, and ${resetPolicyOf(plan, config["auto.offset.reset"])} started it at offset ${figure(cause.to)} of ${tp.name}.`,
      !client.rules.commitsUnreadPositions &&
        resets.length > 1 &&
        `${client.label} commits nothing for a partition until it has read from it.`,
      isDeleted && cause.policy !== "latest" && "Retention had deleted the oldest records by then.",
    );
    return {
      text,
      cause,
      intended:
        cause === eventIndex.all("offset-reset", group).find(({ partition }) => partition === tp.name),
    };
  }
  const translation = eventIndex.latest("offsets-translated", group);
  if (translation) {
    return {
      text: `It went on from where ${translation.source} had come to in the source cluster.`,
      cause: translation,
      intended: true,
    };
  }
  const truncation = eventIndex.latest("log-truncated", tp.name);
  const shortened =
    eventIndex.all("leader-elected", tp.name).findLast(({ reason }) => reason === "unclean-election") ??
    truncation;
  return shortened
    ? { text: "The log lost its end, and new records took offsets that it had read past.", cause: shortened }
    : null;
}

export function skipFindings({ skips }: GroupResults, clusterView: ClusterView): FindingDraft[] {
  return [...groupedBy(skips, (skip) => skip.group)].map(([group, own]) => {
    const reason = whySkipped(
      highest(own, (skip) => skip.count),
      clusterView,
    );
    const title = `${group} never processed ${counted(
      sumOf(own, (skip) => skip.count),
      "record",
    )}`;
    const text = sentences(`${title} of ${partitionsOf(own)}.`, reason?.text);
    return {
      kind: "skipped",
      severity: reason?.intended ? "warning" : "bad",
      title,
      text,
      causes: [reason?.cause],
    };
  });
}

export function whyRepeated(
  { group, tp, firstUs }: PartitionCount,
  { streams }: RecordResults,
  clusterView: ClusterView,
): Reason | null {
  const { eventIndex } = clusterView;
  const atMs = firstUs / MS;
  const resets = eventIndex
    .between("offset-reset", group, 0, atMs)
    .filter(({ partition }) => partition === tp.name);
  const seek = lastSeek(group, atMs, clusterView);
  // An operator changes the offsets of an empty group, so one rebalance always lies between that and its effect.
  if (
    seek &&
    seek.do !== "seek" &&
    eventIndex.between("rebalance-finished", group, seek.atMs, atMs).length === 1
  )
    return { text: `Its offsets were ${seek.do === "reset-offsets" ? "reset" : "deleted"}.`, cause: seek };
  const cause = newest(
    seek?.do === "seek" ? seek : undefined,
    resets.slice(1).at(-1),
    eventIndex.between("rebalance-finished", group, 0, atMs).slice(1).at(-1),
    lastCrash(group, atMs, clusterView),
    eventIndex
      .between("transaction-failed", ANY, 0, atMs)
      .findLast(({ node }) => clusterView.topology.clientOf(node) === group),
  );
  const copied = streams.find(({ stream, duplicated }) => stream.tp === tp && duplicated > 0);
  if (copied && copied.firstDuplicateUs <= firstUs && copied.firstDuplicateUs / MS > (cause?.atMs ?? -1)) {
    return { text: `${copied.stream.producer} wrote them more than once.` };
  }
  if (cause?.type === "action" && cause.do === "seek") return { text: "It was told to seek back.", cause };
  if (cause?.type === "transaction-failed")
    return { text: "It went back to the start of a transaction that failed.", cause };
  if (cause?.type === "offset-reset") {
    return {
      text: `It had no valid offset, and went back to offset ${figure(cause.to)} of ${tp.name}.`,
      cause,
    };
  }
  if (!cause) return null;
  if (groupPlan(group, clusterView).commit === "never") {
    return { text: "It never commits, so a partition's next reader starts from the beginning.", cause };
  }
  const dropout = chainOf(eventIndex.events, cause.id).findLast(
    (event) => event.type === "member-evicted" || event.type === "poll-interval-exceeded",
  );
  const wasSilenced =
    dropout &&
    chainOf(eventIndex.events, dropout.id).some(
      (event) => event.type === "action" && event.do !== "cut" && event.do !== "slow",
    );
  return {
    text: sentences(
      "A partition's next reader starts from the last committed offset, and these had been processed since.",
      dropout &&
        !wasSilenced &&
        `${dropout.node} lost its membership while it was still running, so it could go on processing but not commit.`,
    ),
    cause,
  };
}

export function repeatFindings(
  { repeats }: GroupResults,
  records: RecordResults,
  clusterView: ClusterView,
): FindingDraft[] {
  return [...groupedBy(repeats, (repeat) => repeat.group)].map(([group, own]) => {
    const reason = whyRepeated(
      highest(own, (repeat) => repeat.count),
      records,
      clusterView,
    );
    const isExactlyOnce = groupPlan(group, clusterView).output?.exactlyOnce;
    const title = `${group} processed ${counted(
      sumOf(own, (repeat) => repeat.count),
      "record",
    )} again`;
    const text = sentences(
      `${title}, in ${partitionsOf(own)}.`,
      reason?.text,
      isExactlyOnce && "exactlyOnce keeps that out of its output, but not out of anything else that it does.",
    );
    return { kind: "reprocessed", severity: "warning", title, text, causes: [reason?.cause] };
  });
}

function partitionsOf(counts: readonly PartitionCount[]): string {
  return namedOrCounted(
    counts.map((countCopies) => countCopies.tp.name),
    "partition",
  );
}

export function idleFindings({ reports }: GroupResults, { eventIndex }: ClusterView): FindingDraft[] {
  return [...reports].flatMap(([group, { idleMembers, assignment }]): FindingDraft[] => {
    const shares = Object.values(assignment);
    const partitions = sumOf(shares, (share) => share.length);
    if (idleMembers === 0 || partitions === 0) return [];
    const title = `${figure(idleMembers)} of ${group}'s ${shares.length} consumers ${idleMembers === 1 ? "has" : "have"} no partition`;
    const unowned = eventIndex.latest("rebalance-finished", group)?.unowned ?? 0;
    const why =
      unowned > 0
        ? `The last rebalance left ${counted(unowned, "partition")} to a second round, which had not come when the run ended.`
        : partitions < shares.length
          ? `Within a group a partition has one reader, and there ${partitions === 1 ? "is" : "are"} only ${figure(partitions)}.`
          : `There are ${figure(partitions)} partitions, and the assignor gave up to ${highest(shares, (share) => share.length).length} to one consumer.`;
    return [{ kind: "idle-members", severity: "warning", title, text: `${title}. ${why}`, causes: [] }];
  });
}
