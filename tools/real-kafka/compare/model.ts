// Runs the simulator on a recording's scenario, with the start and the start-up times that one of the real runs had.

import { Simulation } from "../../../sim/cluster/simulation.ts";
import {
  type Outcome,
  parseMicroseconds,
  planScenario,
  type Report,
  readScenario,
} from "../../../sim/index.ts";
import { MS } from "../../../sim/kernel/time.ts";
import { offsetsPartitionOf } from "../../../sim/protocol/hashes.ts";
import type { ClusterPlan } from "../../../sim/scenario/plan/cluster-plan.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { RecordedRun, Recording, Result } from "../recording.ts";
import { givensOf } from "./givens.ts";

/** The fractions of their multiples spread evenly between 0 and 1, however few are taken, and independently of each other. */
const [GOLDEN_RATIO, ROOT_OF_TWO, ROOT_OF_THREE, ROOT_OF_SEVEN] = [0.618034, Math.SQRT2, 1.732051, 2.645751];

/** These faults wait for `nft` or `ip` to start, where the others are signals. */
const BY_PROGRAM = ["cut", "power-off"];

/** When a fault strikes decides whether a request is in flight. A recording that does not say was 7 ms late at the median. */
function latenessMs({ start }: RecordedRun, action: string, seed: number): number {
  const share = (seed * ROOT_OF_TWO) % 1;
  const ownMs = BY_PROGRAM.includes(action) ? 4 + 16 * share : 1 + 2 * share;
  return (start.latenessMs ?? 50 * ((seed * GOLDEN_RATIO) % 1) ** 3) + ownMs;
}

/** Of 24 killed brokers, half had exited after 30 ms, and the last after 100. */
const teardownMs = (seed: number) => 18 / (1 - 0.82 * ((seed * ROOT_OF_THREE) % 1));

/** The profile that was fitted to the machine that made the recordings. */
const PROFILE = "two-cores";

/**
 * Whether a fault finds a request in flight depends on how long that one request takes. Of 3,540 sent just before a fault, a quarter
 * took under 0.8 times as long as the profile says, half under 1.2, and nine in ten under 3.5.
 */
const slownessOf = (seed: number) => 0.65 / (1 - 0.87 * ((seed * ROOT_OF_SEVEN) % 1));
const SLOW_SPELL_US = 100 * MS;

/** Only the moments before each action have the seed's slowness, since the machine is never slow for long. */
function play(plan: Plan, slowness: number): Outcome {
  const simulation = new Simulation(plan);
  const { machine, timeline } = plan;
  const { networkUs, handlerUs } = machine;
  for (const { atUs } of timeline.toSorted((a, b) => a.atUs - b.atUs)) {
    simulation.runUntil(atUs - SLOW_SPELL_US);
    Object.assign(machine, { networkUs: networkUs * slowness, handlerUs: handlerUs * slowness });
    simulation.runUntil(atUs);
    Object.assign(machine, { networkUs, handlerUs });
  }
  return simulation.finish();
}

export function simulateRecording({ scenario, assignment, runs }: Recording, seed: number): Result {
  const topics = scenario.topics?.map(({ name, config }) => ({ name, config, assignment: assignment[name] }));
  const startedAs = seed % runs.length;
  const run = runs[startedAs];
  const machine = { profile: PROFILE, teardown: teardownMs(seed) };
  const timeline = scenario.timeline?.map((entry) => ({
    ...entry,
    at: (parseMicroseconds(entry.at) ?? 0) / 1000 + latenessMs(run, entry.do, seed),
  }));
  const text = JSON.stringify({ ...scenario, topics, machine, timeline, seed });
  const plan = planScenario(readScenario(text, "recording"));
  placeCoordinators(plan.clusters[0], run);
  // A quota belongs to the `client.id` that the plan has given.
  for (const group of plan.clusters[0].groups) group.namesClients = !scenario.quotas;
  const { report, events } = play({ ...plan, exact: true, ...givensOf(run, plan) }, slownessOf(seed));
  const result = { ...report, startedAs, mirrors: {}, events: events as Result["events"] };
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

/** Whether a fault strikes a group's coordinator is chance, which a seed takes from one of the real runs. */
function placeCoordinators({ offsetsTopic, brokers }: ClusterPlan, { start }: RecordedRun): void {
  const placed = Object.entries(start.offsetsReplicas);
  if (placed.length === 0) return;
  const { partitions, replicationFactor } = offsetsTopic;
  const assignment = Array.from({ length: partitions }, (_, partition) =>
    Array.from(
      { length: replicationFactor },
      (_, replica) => brokers[(partition + replica) % brokers.length].id,
    ),
  );
  for (const [group, replicas] of placed) assignment[offsetsPartitionOf(group, partitions)] = replicas;
  offsetsTopic.assignment = assignment;
}
