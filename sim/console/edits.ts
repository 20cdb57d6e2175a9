// What a live session does to its scenario. Nothing here changes the run before the time that it is given.

import { MS, SECOND } from "../kernel/time.ts";
import { chaosRangesOf } from "../scenario/plan/chaos.ts";
import { formatMicroseconds, parseMicroseconds } from "../scenario/schema/quantities.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import type { TimelineEntry } from "../scenario/schema/timeline.ts";

type Untimed<Entry> = Entry extends unknown ? Omit<Entry, "at"> : never;
type Listed<List extends "producers" | "groups"> = NonNullable<Scenario[List]>[number];

/** A timeline entry without its time. A new producer or group may be given in full, and is then listed too. */
export type LiveAction =
  | Untimed<TimelineEntry>
  | ({ do: "add-producer" } & Listed<"producers">)
  | ({ do: "add-group" } & Listed<"groups">);

export const emptyCluster: Scenario = { version: 1, kafka: "4.1", duration: "30s", brokers: 3 };

/** The run goes on for this long after the present, so that what was done last has its effect. */
const AHEAD_US = 30 * SECOND;
const DURATION_STEP_US = 10 * SECOND;

const microseconds = (time: string | number) => parseMicroseconds(time) ?? 0;

/** The same scenario if it lasts long enough, and otherwise a longer one. */
export function lastingBeyond(scenario: Scenario, atMs: number): Scenario {
  const before = microseconds(scenario.duration);
  const wanted = Math.ceil((atMs * MS + AHEAD_US) / DURATION_STEP_US) * DURATION_STEP_US;
  if (wanted <= before) return scenario;
  // What was expected at the old end says nothing about the new one.
  const { expect, ...longer } = { ...scenario, duration: formatMicroseconds(wanted) };
  if (!scenario.chaos) return longer;
  // By default the random faults follow from the duration, so they would move.
  const ranges = chaosRangesOf({}, before);
  const pinned = ([from, to]: readonly number[]): [string, string] => [
    formatMicroseconds(Math.floor(from)),
    formatMicroseconds(Math.floor(from) + Math.round(to - from)),
  ];
  return {
    ...longer,
    chaos: { between: pinned(ranges.between), for: pinned(ranges.for), ...scenario.chaos },
  };
}

export function withAction(scenario: Scenario, atMs: number, action: LiveAction): Scenario {
  const { expect, ...next } = lastingBeyond(scenario, atMs);
  const at = formatMicroseconds(Math.round(atMs * MS));
  const { timeline = [], producers = [], groups = [] } = next;
  if (!("name" in action)) return { ...next, timeline: [...timeline, { at, ...action }] };
  if (action.do === "add-group") {
    const { do: verb, ...group } = action;
    return {
      ...next,
      groups: [...groups, group],
      timeline: [...timeline, { at, do: verb, group: group.name }],
    };
  }
  const { do: verb, ...producer } = action;
  return {
    ...next,
    producers: [...producers, producer],
    timeline: [...timeline, { at, do: verb, producer: producer.name }],
  };
}

/** Drops the entries from this time on, with the producers and groups that they add. */
export function withoutActionsFrom(scenario: Scenario, atMs: number): Scenario {
  const { timeline = [], producers, groups } = scenario;
  const isKept = ({ at }: TimelineEntry) => microseconds(at) < Math.round(atMs * MS);
  const dropped = timeline.filter((entry) => !isKept(entry));
  if (dropped.length === 0) return scenario;
  const goneProducers = new Set(
    dropped.flatMap((entry) => (entry.do === "add-producer" ? entry.producer : [])),
  );
  const goneGroups = new Set(dropped.flatMap((entry) => (entry.do === "add-group" ? entry.group : [])));
  return {
    ...scenario,
    ...(producers && { producers: producers.filter(({ name }) => !goneProducers.has(name)) }),
    ...(groups && { groups: groups.filter(({ name }) => !goneGroups.has(name)) }),
    timeline: timeline.filter(isKept),
  };
}
