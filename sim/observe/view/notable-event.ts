// Notable events: plain JSON, each with the ids of the earlier events that brought it about.

import type { ChangeReason } from "../../protocol/cluster-image.ts";
import type { EventFact } from "../../protocol/facts/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";

/** What the observer reads from changes in the metadata store. */
export type DerivedEvent =
  /** `isr` is the ISR that the election chose from. `previous` is null when the partition was offline. */
  | {
      type: "leader-elected";
      partition: string;
      node: string;
      previous: string | null;
      epoch: number;
      isr: number[];
      reason: ChangeReason;
    }
  | { type: "partition-offline"; partition: string; previous: string; isr: number[]; reason: ChangeReason }
  | ({ type: "isr-shrank" } & IsrChange)
  | ({ type: "isr-expanded" } & IsrChange)
  /** The group's partition of the offsets topic changed its leader. Null stands for none. */
  | {
      type: "coordinator-moved";
      group: string;
      node: string | null;
      previous: string | null;
      reason: ChangeReason;
    }
  /** The same for a partition of the transaction log. `clients` are the nodes whose transactional ids it holds. */
  | {
      type: "transaction-coordinator-moved";
      clients: string[];
      node: string | null;
      previous: string | null;
      reason: ChangeReason;
    };

export interface IsrChange {
  partition: string;
  /** The brokers that left or joined. */
  nodes: string[];
  leader: string | null;
  isr: number[];
  minIsr: number;
  reason: ChangeReason;
}

/** A fact with names in place of its partitions, and without its records. */
type Plain<Fact> = Fact extends unknown
  ? Omit<Fact, "tp" | "dropped"> & (Fact extends { tp: TopicPartition } ? { partition: string } : unknown)
  : never;

type EventBody = Plain<EventFact> | DerivedEvent;

/** `id` is its index among the run's events. */
export type NotableEvent = EventBody & { id: number; atMs: number; causes: number[] };

export type EventType = NotableEvent["type"];
type Narrowed<Event, Type> = Event extends { type: infer Own }
  ? [Extract<Own, Type>] extends [never]
    ? never
    : Event
  : never;
export type EventOf<Type extends EventType> = Narrowed<NotableEvent, Type>;

/** The event has no causes yet. */
export function eventOf(id: number, atMs: number, body: EventFact | DerivedEvent): NotableEvent {
  const event: Record<string, unknown> = { id, atMs };
  for (const name in body) {
    const value = body[name as keyof typeof body] as unknown;
    if (name === "tp") event.partition = (value as TopicPartition).name;
    else if (name !== "dropped") event[name] = value;
  }
  event.causes = [];
  return event as NotableEvent;
}

export function nodesOf(event: NotableEvent): readonly string[] {
  if ("nodes" in event) return event.nodes;
  return "node" in event && event.node !== null ? [event.node] : [];
}

export function partitionsOf(event: NotableEvent): readonly string[] {
  return "partition" in event ? [event.partition] : [];
}

export function isDeregistration(event: NotableEvent): event is EventOf<"session-expired" | "broker-fenced"> {
  return event.type === "session-expired" || event.type === "broker-fenced";
}

const LONGEST_CHAIN = 12;

/** The given events and their causes, the nearest first if there are too many, in time order. */
export function chainOf(events: readonly NotableEvent[], ...ids: number[]): NotableEvent[] {
  const chain = new Set(ids.slice(0, LONGEST_CHAIN));
  for (const id of chain) {
    for (const cause of events[id].causes) if (chain.size < LONGEST_CHAIN) chain.add(cause);
  }
  return [...chain].sort((a, b) => a - b).map((id) => events[id]);
}
