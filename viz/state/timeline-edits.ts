// Adds and removes the timeline's entries. The replay that the user points at may be older than the scenario's
// text, or be that of the comparison.

import { targetInMode } from "../../sim/index.ts";
import { clusterField } from "./cluster-field.ts";
import { notice } from "./focus.ts";
import { withField } from "./json-edits.ts";
import { dataOf } from "./names.ts";
import { playheadUs } from "./playback.ts";
import type { Run } from "./run.ts";
import { check, otherRun, run } from "./runs.ts";
import { editScenario, isEditable, scenarioText, setField } from "./scenario.ts";
import { comparison } from "./visits.ts";
import { opening } from "./workspace.ts";

export type NewEntry = { do: string } & Record<string, unknown>;

const timelineOf = (text: string): unknown[] => [dataOf(text)?.timeline ?? []].flat();

/** A quorum node that was picked in the compared run may be of the other mode, ZooKeeper or KRaft. */
function inOwnMode(entry: NewEntry): NewEntry {
  const { target } = entry;
  const frame = run.frame.peek();
  const quorum = frame?.quorums.find(({ cluster }) => clusterField(cluster).cluster === entry.cluster);
  if (typeof target !== "string" || !quorum || frame?.node(target)) return entry;
  return { ...entry, target: targetInMode(target, quorum.mode) };
}

/**
 * Adds an action at the playhead, to the microsecond, so that the run stays the same up to there and the action shows
 * at once. It resolves to false, and tells the user why, if the scenario or its comparison cannot take the action.
 */
export async function addTimelineEntry(entry: NewEntry, atUs = playheadUs()): Promise<boolean> {
  if (!isEditable()) return false;
  const [opened, before, settings] = [opening.peek(), scenarioText.peek(), comparison.peek()];
  const text = withField(before, ["timeline", timelineOf(before).length], {
    at: `${atUs / 1e6}s`,
    ...inOwnMode(entry),
  });
  const own = await check(text);
  const compared = settings && !otherRun.problem.peek() && !own.problems ? await check(text, settings) : own;
  if (opening.peek() !== opened) return false;
  if (scenarioText.peek() !== before) return addTimelineEntry(entry, atUs);
  if (compared.problems) {
    const where = own.problems ? "the scenario as written" : "the run that it is compared with";
    const [{ message }] = compared.problems;
    notice.value = { severity: "bad", text: `Nothing was added, since ${where} could not run. ${message}` };
  } else editScenario(text);
  return !compared.problems;
}

/** A lesson's run has faults too, and they are not the scenario's. */
export const isOfScenario = (drawn: Run): boolean => drawn === run || drawn === otherRun;

/** `index` is the entry's place in the timeline that `drawn` was recorded from. */
export function removeTimelineEntry(drawn: Run, index: number): void {
  const wanted = JSON.stringify(timelineOf(drawn.text.peek())[index]);
  if (!isEditable()) return;
  const entries = timelineOf(scenarioText.peek()).map((entry) => JSON.stringify(entry));
  const place = entries[index] === wanted ? index : entries.indexOf(wanted);
  if (place >= 0) setField(["timeline", place], undefined);
  else notice.value = { severity: "ok", text: "That action is no longer in the scenario." };
}
