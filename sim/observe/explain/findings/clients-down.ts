// Clients that went down along with a part of the cluster. What they then fail to do is not the cluster's fault.

import { distinct, sumOf } from "../../../kernel/collections.ts";
import { counted, sentences, span } from "../../../kernel/wording.ts";
import { takesDown } from "../../../protocol/faults.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { EventOf } from "../../view/notable-event.ts";
import type { FindingDraft } from "./draft.ts";

/** Returns the last action that took this client down, if it also took down a broker or a quorum node. */
export function sharedOutage(
  client: string,
  { eventIndex, topology }: ClusterView,
): EventOf<"action"> | undefined {
  const isClient = (node: string) => ["producer", "consumer"].includes(topology.kindOf(node) ?? "");
  const last = eventIndex.all("action", client).findLast((event) => takesDown(event.do));
  return last?.nodes.every(isClient) ? undefined : last;
}

/** The action that took a group's last consumer down with a part of the cluster, if none is up at the end. */
export function groupOutage(group: string, clusterView: ClusterView): EventOf<"action"> | undefined {
  const consumers = clusterView.topology.consumersOf(group);
  if (consumers.some((node) => clusterView.topology.isUp(node))) return undefined;
  const downfalls = consumers.map((node) => sharedOutage(node, clusterView));
  return downfalls.includes(undefined)
    ? undefined
    : downfalls.sort((a, b) => (a?.id ?? 0) - (b?.id ?? 0)).at(-1);
}

export function clientDownFindings(
  { producers, failures }: RecordResults,
  clusterView: ClusterView,
): FindingDraft[] {
  const { topology, plan } = clusterView;
  const draft = (
    name: string,
    outageEvent: EventOf<"action">,
    ...details: (string | false)[]
  ): FindingDraft => {
    const racks = distinct(outageEvent.nodes.map((node) => topology.nodes.get(node)?.rack));
    const along = racks.length === 1 && racks[0] ? `rack ${racks[0]}` : "a part of the cluster";
    const title = `${name} went down with ${along} at ${span(outageEvent.atMs)}`;
    const text = sentences(`${title}.`, ...details);
    return { kind: "client-down", severity: "warning", title, text, causes: [outageEvent] };
  };
  const writers = [...producers.keys()].flatMap((producer) => {
    const outageEvent = sharedOutage(producer, clusterView);
    const held = sumOf(failures, (each) =>
      each.producer === producer && each.error === "PRODUCER_KILLED" ? each.count : 0,
    );
    const staysDown = !topology.nodesOf(producer).some((node) => topology.isUp(node));
    if (!outageEvent || (held === 0 && !staysDown)) return [];
    return draft(
      producer,
      outageEvent,
      held > 0 && `${counted(held, "send")} that it held failed with PRODUCER_KILLED.`,
      staysDown && "It did not come back, so the run does not show whether its writes could have gone on.",
    );
  });
  const readers = plan.clusters
    .flatMap((cluster) => cluster.groups)
    .flatMap(({ name, mirror }) => {
      const outageEvent = !mirror && groupOutage(name, clusterView);
      const unknown =
        "No consumer came back, so the run does not show whether it could have gone on reading.";
      return outageEvent ? draft(name, outageEvent, unknown) : [];
    });
  return [...writers, ...readers];
}
