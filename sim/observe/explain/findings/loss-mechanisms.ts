// How acknowledged records came to be lost, worked out from what became of their copies.

import { distinct } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import { agreeing, counted, listed, sentences, span } from "../../../kernel/wording.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { storyLine } from "../story.ts";
import { whyAway } from "./faults.ts";
import { type Drop, type Election, type Explanation, type Loss, them, topicDeletion } from "./lost-copies.ts";
import { explainUnwritten } from "./lost-unwritten.ts";
import { replicasOf, topicConfig } from "./outages.ts";

export function explainLoss(loss: Loss, audit: RecordResults, clusterView: ClusterView): Explanation {
  if (loss.writer === null) return explainUnwritten(loss, audit, clusterView);
  return (
    deleted(loss, clusterView) ??
    neverCopied(loss, clusterView) ??
    erased(loss, clusterView) ??
    uncleanElection(loss, clusterView) ??
    leaderThatLostRecords(loss) ??
    replaced(loss, clusterView)
  );
}

const isErasure = ({ reason }: Drop) => reason === "power-loss" || reason === "wiped";

/** Finds the first election of a replica that lacked the lost records, and never got them afterwards. */
function fatalElection({ elections, drops, deletions, holders }: Loss): Election | undefined {
  return elections.find(
    ({ node, id, atMs }) =>
      !holders.includes(node) &&
      !drops.some((drop) => drop.node === node && drop.id > id) &&
      !deletions.some((deletion) => deletion.node === node && deletion.atUs / MS > atMs),
  );
}

/** Returns when the last copy of the records was dropped, or else when they became unreadable. */
function endOf({ drops, deletions, toMs }: Loss, election?: Election): number {
  return Math.max(election?.atMs ?? toMs, drops.at(-1)?.atMs ?? 0, (deletions.at(-1)?.atUs ?? 0) / MS);
}

/** Describes what became of the copies on the replicas that were not elected. */
function describeRemainingCopies(loss: Loss, except?: Drop): string {
  const { drops, deletions, holders } = loss;
  const truncating = distinct(
    drops.filter((drop) => !isErasure(drop) && drop !== except).map((drop) => drop.node),
  );
  const dropped = distinct(deletions.map(({ node }) => node));
  return sentences(
    truncating.length > 0 && `${listed(truncating)} then truncated ${them(loss)} to follow the new leader.`,
    dropped.length > 0 &&
      `${listed(dropped)} would have truncated ${them(loss)} to follow the new leader, but a reassignment deleted ${agreeing(dropped, "its replica", "their replicas")} first.`,
    holders.length > 0 &&
      `${listed(holders)} still ${agreeing(holders, "has", "have")} ${them(loss)}, but consumers read from the leader.`,
  );
}

/** Names the setting that let the records be acknowledged with only one copy, if they were. */
function whyOneCopy(loss: Loss, clusterView: ClusterView): string | false {
  const { stream, acks, writer, fromMs, drops, deletions, holders } = loss;
  const { name } = stream.tp;
  if (distinct([...holders, ...[...drops, ...deletions].map(({ node }) => node)]).length > 1) return false;
  if (
    replicasOf(stream.tp, clusterView).length === 1 &&
    clusterView.eventIndex.all("reassignment-started", name).length === 0
  )
    return `${name} has one replica.`;
  if (acks !== -1) return `With acks=${acks}, ${writer} waited for no follower.`;
  const { eventIndex } = clusterView;
  const shrink = eventIndex
    .between("isr-shrank", name, 0, endOf(loss))
    .findLast(({ isr, leader, minIsr }) => isr.length === 1 && leader === writer && minIsr === 1);
  const wasAlone = shrink && eventIndex.between("isr-expanded", name, shrink.atMs, fromMs).length === 0;
  return wasAlone
    ? `The ISR was down to ${writer}, and with min.insync.replicas=1 even acks=all needs no second copy.`
    : false;
}

function deleted(loss: Loss, clusterView: ClusterView): Explanation | null {
  const deletion = topicDeletion(loss, clusterView);
  const wereKept = loss.deletions.length + loss.holders.length > 0 && !fatalElection(loss);
  if (!deletion || (!wereKept && loss.drops.some((drop) => drop.id < deletion.id))) return null;
  const text = `Topic ${loss.stream.tp.topic} was deleted at ${span(deletion.atMs)}, and took ${them(loss)} with it.`;
  return { mechanism: "topic-deleted", text, causes: [deletion], atMs: deletion.atMs };
}

/** With acks=0 or 1, a clean election chose a replica that had not fetched the records yet. */
function neverCopied(loss: Loss, clusterView: ClusterView): Explanation | null {
  const { writer, acks, drops, stream, fromMs, toMs } = loss;
  const election = fatalElection(loss);
  if (acks === -1 || writer === null || !election || election.reason === "unclean-election") return null;
  if (drops.some((drop) => drop.node === election.node)) return null;
  const peers = [election.node, ...clusterView.topology.quorumOf(writer)];
  const away = whyAway([writer], peers, Math.min(fromMs, election.atMs), election.atMs, clusterView);
  const noWait = `acks=${acks} waits for no follower`;
  const took = `${election.node} took over at ${span(election.atMs)} without ${them(loss)}.`;
  const start = sentences(`${writer} appended ${them(loss)} as leader, and ${noWait}.`, away.text, took);
  const outcome = { causes: [election, drops.at(-1)], atMs: endOf(loss, election) };
  // Records that were already in flight at the election do not show that a deposed leader kept taking writes.
  if (toMs < election.atMs + 100) {
    return { mechanism: "unreplicated", text: sentences(start, describeRemainingCopies(loss)), ...outcome };
  }
  const doing = acks === 0 ? "taking" : "acknowledging";
  const title = `${writer} keeps ${doing}${acks === 0 ? " writes" : ""}`;
  const detail = `It has not heard that it was replaced, and ${noWait}.`;
  return {
    mechanism: "deposed-leader",
    text: sentences(
      start,
      `${writer} had not heard of that, and went on ${doing} ${stream.producer}'s writes until ${span(toMs)}.`,
      describeRemainingCopies(loss),
    ),
    ...outcome,
    line: {
      ...storyLine(election.atMs, { title, detail, severity: "bad" }, [writer], [stream.tp.name]),
      untilMs: toMs,
    },
  };
}

/** Every copy was erased by a power cut or a wiped disk. */
function erased(loss: Loss, clusterView: ClusterView): Explanation | null {
  const { drops, holders, deletions } = loss;
  const last = drops.at(-1);
  if (!last || holders.length + deletions.length > 0 || !drops.every(isErasure)) return null;
  const nodes = distinct(drops.map((drop) => drop.node));
  const outcome = { causes: drops.slice(-3), atMs: last.atMs };
  const alone = whyOneCopy(loss, clusterView);
  if (drops.every((drop) => drop.reason === "power-loss")) {
    const text = `${listed(nodes)} had ${them(loss)} only in the page cache, and lost power at ${span(last.atMs)}. Kafka acknowledges a record before it is on disk.`;
    return { mechanism: "power-cut", text: sentences(alone, text), ...outcome };
  }
  const how = drops.every((drop) => drop.reason === "wiped") ? "wiped" : "wiped or without power";
  const text = `Only ${listed(nodes)} had ${them(loss)}, and ${agreeing(nodes, "its disk was", "their disks were")} ${how} at ${span(last.atMs)}.`;
  return { mechanism: "wiped-disk", text: sentences(alone, text), ...outcome };
}

function uncleanElection(loss: Loss, clusterView: ClusterView): Explanation | null {
  const election = fatalElection(loss);
  if (election?.reason !== "unclean-election") return null;
  const isRequested = election.causes.some((id) => {
    const cause = clusterView.eventIndex.events[id];
    return cause.type === "action" && cause.do === "elect";
  });
  const setting = "unclean.leader.election.enable";
  const isEnabled =
    topicConfig(loss.stream.tp, clusterView)[setting] ||
    clusterView.metadataOf(loss.stream.tp).cluster.plan.quorum.mode === "zookeeper" ||
    clusterView.plan.timeline.some((action) => action.do === "set-config" && setting in action.config);
  const automatic = isEnabled
    ? "an unclean election (unclean.leader.election.enable=true)"
    : "an unclean election of the last known leader (KIP-966)";
  const by = isRequested ? "an operator's unclean election" : automatic;
  return {
    mechanism: "unclean-election",
    text: sentences(
      `With no in-sync replica left, ${by} at ${span(election.atMs)} made ${election.node} leader, which did not have ${them(loss)}.`,
      whyOneCopy(loss, clusterView),
      describeRemainingCopies(loss),
    ),
    causes: [election, loss.drops.at(-1)],
    atMs: endOf(loss, election),
  };
}

/** A replica lost the records and then became leader, so the other replicas had to truncate them too. */
function leaderThatLostRecords(loss: Loss): Explanation | null {
  const { drops, elections, writer } = loss;
  const fatal = fatalElection(loss);
  const leaderAt = ({ id }: Drop) => elections.findLast((each) => each.id < id)?.node ?? writer;
  // The leader itself can lose the records, and restart before another is elected.
  const whileLeading = drops.findLast(
    (drop) =>
      (isErasure(drop) || (!fatal && drop.reason === "high-watermark")) &&
      drop.node === leaderAt(drop) &&
      drop.id < (fatal?.id ?? Infinity),
  );
  const isReplaced =
    whileLeading && elections.some(({ id }) => id > whileLeading.id && id < drops[drops.length - 1].id);
  const beforeElection = drops.findLast((drop) => drop.node === fatal?.node);
  const drop = (isReplaced ? undefined : whileLeading) ?? beforeElection ?? whileLeading;
  if (!drop) return null;
  const election = drop === beforeElection ? fatal : undefined;
  const outcome = { causes: [drop, election, drops.at(-1)], atMs: election?.atMs ?? drop.atMs };
  if (drop.reason === "high-watermark") {
    const led = election
      ? `and was made leader at ${span(election.atMs)}, before it had fetched ${them(loss)} again`
      : `at ${span(drop.atMs)}, as a follower does, although it had just been made leader`;
    const text = `${drop.node} had ${them(loss)}, but had not heard of the commit. It truncated to its own high watermark, ${led}.`;
    return {
      mechanism: "high-watermark-truncation",
      text: sentences(text, describeRemainingCopies(loss, drop)),
      ...outcome,
    };
  }
  if (!isErasure(drop)) return null;
  const how = drop.reason === "wiped" ? "with its disk" : "in a power cut";
  const standing = !election
    ? "back before it had been replaced as leader"
    : election.isr.length === 1
      ? "the last member of the ISR"
      : "still in the ISR";
  const text = `${drop.node} lost ${them(loss)} ${how} at ${span(drop.atMs)}. It was ${standing}, so it led with ${counted(drop.from - drop.to, "record")} missing: Kafka trusts the ISR, and does not compare logs.`;
  return {
    mechanism: "last-replica-standing",
    text: sentences(text, describeRemainingCopies(loss, drop)),
    ...outcome,
  };
}

/** The metadata counted a replica as in sync that was not, and a clean election chose it. */
function replaced(loss: Loss, clusterView: ClusterView): Explanation {
  const { stream, drops, writer } = loss;
  const election = fatalElection(loss);
  const outcome = { mechanism: "replaced", atMs: endOf(loss, election) };
  if (!election) {
    const text = sentences(
      `The last leader of ${stream.tp.name} does not have ${them(loss)}.`,
      describeRemainingCopies(loss),
    );
    return { ...outcome, text, causes: [drops.at(-1), loss.elections[0]] };
  }
  const { node, atMs } = election;
  const own = drops.findLast((drop) => drop.node === node);
  const joined = clusterView.eventIndex
    .between("isr-expanded", stream.tp.name, 0, atMs)
    .findLast(({ nodes }) => nodes.includes(node));
  const hasEpochs = clusterView.metadataOf(stream.tp).hasLeaderEpochs(stream.tp);
  const how = own
    ? `It had truncated ${them(loss)} at ${span(own.atMs)}, to follow a leader that lacked ${them(loss)}.`
    : sentences(
        joined && `It had joined the ISR at ${span(joined.atMs)} by its offset alone.`,
        !hasEpochs && "Without leader epochs, a follower can hold other records at the same offsets.",
      );
  const text = sentences(
    `${writer} appended ${them(loss)}. ${node} counted as in sync without ${them(loss)}, and was made leader at ${span(atMs)}.`,
    how,
    describeRemainingCopies(loss, own),
  );
  return { ...outcome, text, causes: [own, joined, election] };
}
