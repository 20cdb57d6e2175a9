// Describes the faults behind a finding, in the past tense.

import { distinct, entryOf } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import { agreeing, sentences, span } from "../../../kernel/wording.ts";
import { faultKindOf, subjectOf } from "../../../protocol/faults.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { EventOf, NotableEvent } from "../../view/notable-event.ts";
import type { Why } from "./draft.ts";

const MAX_FAULTS_NAMED = 3;

/** A fault may strike thousands of clients, and is described for each. So no description looks at all of them again. */
const described = new WeakMap<NotableEvent, { places: Map<string, number>; texts: Map<string, string> }>();

/**
 * Explains what kept any of `nodes` from running, or from reaching `peers`, in a period. It names the latest
 * faults.
 */
export function whyAway(
  nodes: readonly string[],
  peers: readonly string[],
  fromMs: number,
  toMs: number,
  clusterView: ClusterView,
): Why {
  const { eventIndex } = clusterView;
  const faults = nodes.flatMap((node) => {
    const own = eventIndex.faults(node, peers, fromMs, toMs);
    // A broker exits when its last log directory fails. The failure explains more than the exit does.
    const failure = eventIndex.between("log-dir-failed", node, 0, toMs).at(-1);
    const isBack = failure && eventIndex.between("broker-registered", node, failure.atMs, fromMs).length > 0;
    return failure && !isBack && own.every(({ type }) => type === "process-exited") ? [failure] : own;
  });
  const causes = distinct(faults)
    .sort((a, b) => a.id - b.id)
    .slice(-MAX_FAULTS_NAMED);
  return { text: sentences(...causes.map((fault) => describeFault(fault, nodes, clusterView))), causes };
}

/** "broker-0 lost power at 20 s and did not come back." Of the nodes that it struck, only those `among` are named. */
export function describeFault(
  fault: NotableEvent,
  among: readonly string[],
  clusterView: ClusterView,
): string {
  const at = `at ${span(fault.atMs)}`;
  if (fault.type === "gc-paused")
    return `${fault.node} began ${span(fault.lengthMs)} of garbage collection ${at}.`;
  if (fault.type === "process-exited") return `${fault.node} exited ${at}.`;
  if (fault.type === "log-dir-failed")
    return `A disk of ${fault.node} ${fault.error === "full" ? "filled up" : "failed"} ${at}.`;
  if (fault.type !== "action") return "";
  const { places, texts } = entryOf(described, fault, () => ({
    places: new Map(fault.nodes.map((node, place) => [node, place])),
    texts: new Map<string, string>(),
  }));
  const named = distinct(among.flatMap((node) => places.get(node) ?? [])).sort((a, b) => a - b);
  const nodes = named.length > 0 ? named.map((place) => fault.nodes[place]) : fault.nodes;
  return entryOf(texts, `${clusterView.nowUs} ${named}`, () => describeAction(fault, nodes, clusterView));
}

function describeAction(
  fault: EventOf<"action">,
  nodes: readonly string[],
  clusterView: ClusterView,
): string {
  const { eventIndex, topology, nowUs } = clusterView;
  const at = `at ${span(fault.atMs)}`;
  const who = topology.describe(nodes);
  const was = agreeing(nodes, "was", "were");
  if (fault.do === "cut") {
    // A node can be on both sides of a cut.
    const others =
      topology.describe(fault.from, nodes) || topology.describe(fault.nodes, nodes) || "each other";
    return `${who} ${was} cut off from ${others} ${at}.`;
  }
  const kind = faultKindOf(fault.do);
  if (!kind) return "";
  const isForGood = nodes.every(
    (node) =>
      !topology.isUp(node) &&
      eventIndex.faults(node, [], nowUs / MS).includes(fault) &&
      eventIndex.between("action-undone", node, fault.atMs, nowUs / MS).length === 0,
  );
  return `${kind.happened(subjectOf(nodes, who))} ${at}${isForGood && kind.process ? " and did not come back" : ""}.`;
}
