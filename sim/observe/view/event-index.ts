import { distinct, entryOf, highest } from "../../kernel/collections.ts";
import { firstIndex } from "../../kernel/search.ts";
import { type ActionName, faultKindOf, isFaultName, takesDown } from "../../protocol/faults.ts";
import type { EventOf, EventType, NotableEvent } from "./notable-event.ts";
import type { Topology } from "./topology.ts";

/** One fault, as it affects one node. */
interface Outage {
  event: EventOf<"action"> | EventOf<"process-exited">;
  /** For a cut, the nodes on its other side. It is null for other faults. */
  cutFrom: ReadonlySet<string> | null;
  untilMs: number;
  /** The broker has been started again, and has yet to register. */
  returning: boolean;
}

interface Outages {
  ongoing: Outage[];
  /** The outages that are over, in the order in which they ended. */
  ended: Outage[];
}

/** The notable events so far, indexed for the question "what brought this about?". */
export class EventIndex {
  readonly events: NotableEvent[] = [];
  private readonly byType = new Map<EventType, Map<string, NotableEvent[]>>();
  private readonly outages = new Map<string, Outages>();

  constructor(private readonly topology: Pick<Topology, "kindOf" | "fleetOf" | "nodesOf">) {}

  add(event: NotableEvent): void {
    this.events.push(event);
    const bySubject = entryOf(this.byType, event.type, () => new Map<string, NotableEvent[]>());
    const subjects = subjectsOf(event);
    const fleets: string[] = [];
    for (const subject of subjects) {
      entryOf(bySubject, subject, () => []).push(event);
      const fleet = this.topology.fleetOf(subject);
      if (fleet && !fleets.includes(fleet)) fleets.push(fleet);
    }
    for (const fleet of fleets) entryOf(bySubject, fleet, () => []).push(event);
    if (event.type === "action" && isFaultName(event.do)) this.beginOutage(event);
    if (event.type === "action-undone") this.undo(event);
    if (event.type === "broker-registered") this.end(event.node, event.atMs, (outage) => outage.returning);
    if (event.type === "process-exited") {
      this.outagesOf(event.node).ended.push({ event, cutFrom: null, untilMs: event.atMs, returning: false });
    }
  }

  /** Each event is indexed under ANY, and under its group, or else its partition, or else its nodes and their producers. */
  all<Type extends EventType>(type: Type, subject: string = ANY): readonly EventOf<Type>[] {
    return (this.byType.get(type)?.get(subject) ?? []) as EventOf<Type>[];
  }

  count(type: string): number {
    return this.all(type as EventType).length;
  }

  latest<Type extends EventType>(type: Type, subject: string, sinceMs = 0): EventOf<Type> | undefined {
    const event = this.all(type, subject).at(-1);
    return event && event.atMs >= sinceMs ? event : undefined;
  }

  between<Type extends EventType>(
    type: Type,
    subject: string,
    fromMs: number,
    toMs: number,
  ): EventOf<Type>[] {
    const events = this.all(type, subject);
    const from = firstIndex(events.length, (index) => events[index].atMs >= fromMs);
    const to = firstIndex(events.length, (index) => events[index].atMs > toMs);
    return events.slice(from, to);
  }

  /** The latest of the timeline's actions of one kind, on the given node if there is one. */
  action(does: ActionName, node: string = ANY, sinceMs = 0): EventOf<"action"> | undefined {
    const found = this.all("action", node).findLast((event) => event.do === does || event.atMs < sinceMs);
    return found && found.atMs >= sinceMs ? found : undefined;
  }

  /**
   * Returns the faults that kept `node` from reaching any of `peers` at some time in a period: faults on the
   * node itself, and cuts between them. A process exit is returned only if there was no such fault, and a
   * slowdown only if there was neither. A producer's name stands for all of its instances.
   */
  faults(node: string, peers: readonly string[], fromMs: number, toMs = Infinity): NotableEvent[] {
    const { topology } = this;
    const isAmong = (nodes: ReadonlySet<string>) =>
      peers.some((peer) => topology.nodesOf(peer).some((each) => nodes.has(each)));
    const events = topology
      .nodesOf(node)
      .flatMap((each) => {
        const { ongoing, ended } = this.outagesOf(each);
        return [
          ...ended.slice(firstIndex(ended.length, (index) => ended[index].untilMs >= fromMs)),
          ...ongoing,
        ];
      })
      .filter(({ event, cutFrom }) => event.atMs <= toMs && (!cutFrom || isAmong(cutFrom)))
      .map((outage) => outage.event);
    const severe = [
      ...events.filter((event) => event.type === "action" && !faultKindOf(event.do)?.isMild),
      ...this.longestCollection(node, fromMs, toMs),
    ];
    if (severe.length > 0) return distinct(severe);
    const exit = events.find((event) => event.type === "process-exited");
    return exit ? [exit] : distinct(events);
  }

  /** Whether a cut that is still in place separates `node` from every one of `peers`. */
  isCutOff(node: string, peers: readonly string[]): boolean {
    const { ongoing } = this.outagesOf(node);
    return peers.every((peer) => ongoing.some((outage) => outage.cutFrom?.has(peer)));
  }

  private longestCollection(node: string, fromMs: number, toMs: number): NotableEvent[] {
    const all = this.all("gc-paused", node);
    const from = firstIndex(all.length, (index) => all[index].atMs + all[index].lengthMs >= fromMs);
    const during = all.slice(
      from,
      firstIndex(all.length, (index) => all[index].atMs > toMs),
    );
    return during.length > 0 ? [highest(during, (pause) => pause.lengthMs)] : [];
  }

  private beginOutage(event: EventOf<"action">): void {
    const begin = (nodes: readonly string[], cutFrom: ReadonlySet<string> | null) => {
      for (const node of nodes)
        this.outagesOf(node).ongoing.push({ event, cutFrom, untilMs: Infinity, returning: false });
    };
    begin(event.nodes, event.do === "cut" ? new Set(event.from) : null);
    begin(event.from, new Set(event.nodes));
  }

  private undo({ action, do: does, nodes, from, atMs }: EventOf<"action-undone">): void {
    const isUndone = ({ event }: Outage) => event.type === "action" && event.action === action;
    const fault = this.outagesOf(nodes[0]).ongoing.find(isUndone)?.event;
    for (const node of nodes) {
      if (!takesDown(does) || this.topology.kindOf(node) !== "broker") this.end(node, atMs, isUndone);
      for (const outage of this.outagesOf(node).ongoing.filter(isUndone)) outage.returning = true;
    }
    // The other side stays cut off for as long as any of the cut's targets is.
    if (fault?.type === "action" && fault.nodes.some((node) => this.outagesOf(node).ongoing.some(isUndone)))
      return;
    for (const node of from) this.end(node, atMs, isUndone);
  }

  private end(node: string, untilMs: number, isOver: (outage: Outage) => boolean): void {
    const outages = this.outagesOf(node);
    for (const outage of outages.ongoing.filter(isOver)) outages.ended.push({ ...outage, untilMs });
    outages.ongoing = outages.ongoing.filter((outage) => !isOver(outage));
  }

  private outagesOf(node: string): Outages {
    return entryOf(this.outages, node, () => ({ ongoing: [], ended: [] }));
  }
}

/** The subject under which every event is filed. No name can be empty. */
export const ANY = "";

function subjectsOf(event: NotableEvent): readonly string[] {
  if ("group" in event && event.group !== null) return [ANY, event.group];
  if ("partition" in event) return [ANY, event.partition];
  if (event.type === "client-throttled") return [ANY, event.client];
  if (event.type === "action-undone") return distinct([ANY, ...event.nodes, ...event.from]);
  if ("nodes" in event) return [ANY, ...event.nodes];
  return "node" in event && event.node !== null ? [ANY, event.node] : [ANY];
}
