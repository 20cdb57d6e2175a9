// Runs the simulator on a recording's scenario, with the placement and the start-up times that the real runs had.

import { parseMicroseconds, type Report, readScenario, run } from "../../../sim/index.ts";
import type { Recording, Result } from "../recording.ts";

/** The harness acts some milliseconds late, which decides whether a request is in flight when a fault strikes. */
const LATENESS_MS_PER_SEED = 1.013;

/** The profile that was fitted to the machine that made the recordings. */
const RECORDING_MACHINE = { profile: "two-cores" };

export function simulateRecording({ scenario, assignment, runs }: Recording, seed: number): Result {
  const topics = scenario.topics?.map(({ name, config }) => ({ name, config, assignment: assignment[name] }));
  const startUps = runs.flatMap(({ startUpMs }) =>
    Object.entries(startUpMs).flatMap(([node, times]) => (node.startsWith("broker-") ? times : [])),
  );
  const startup = startUps[seed % startUps.length];
  const timeline = scenario.timeline?.map((entry) => ({
    ...entry,
    at: (parseMicroseconds(entry.at) ?? 0) / 1000 + (seed - 1) * LATENESS_MS_PER_SEED,
  }));
  const text = JSON.stringify({ ...scenario, topics, machine: RECORDING_MACHINE, startup, timeline, seed });
  const { report, events } = run(readScenario(text, "recording"));
  const result = { ...report, mirrors: {}, events: events as Result["events"] };
  return scenario.mirrors ? ofSource(result, report, runs[0]) : result;
}

/** Of a mirror's target, a recording has only what the mirror's own report says. */
function ofSource(result: Result, { mirrors, groups }: Report, recorded: Result): Result {
  const only = <Value>(all: Record<string, Value>, wanted: object) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => name in wanted));
  return {
    ...result,
    groups: only(result.groups, recorded.groups),
    partitions: only(result.partitions, recorded.partitions),
    events: result.events.filter(({ node, partition }) => !`${node} ${partition}`.includes("/")),
    mirrors: Object.fromEntries(
      Object.entries(mirrors).map(([name, mirror]) => [
        name,
        { ...mirror, longestPauseMs: groups[name].longestPauseMs },
      ]),
    ),
  };
}
