// Runs a scenario with skipping and without, and says where the two differ by more than seeds do.

import { Simulation } from "../../../sim/cluster/simulation.ts";
import { sumOf } from "../../../sim/kernel/collections.ts";
import { planScenario, type Scenario } from "../../../sim/scenario/index.ts";
import { inconsistencies } from "../checks/consistency.ts";
import { differences, type Figures, figuresOf, resolutionOf } from "./compare.ts";

/** Further seeds are played only while some figure is still outside the range of those so far. */
const MOST_SEEDS = 12;

export interface Comparison {
  simulatedMs: number;
  /** The share of the run that was skipped. */
  skippedShare: number;
  exactRuns: number;
  problems: string[];
}

export function compareWithExact(scenario: Scenario, mostSeeds = MOST_SEEDS): Comparison {
  const plan = planScenario({ ...scenario, exact: false });
  const simulation = new Simulation(plan);
  const outcome = simulation.finish();
  const { skippedAhead, simulatedMs } = outcome.report;
  const skippedShare = sumOf(skippedAhead, ({ fromMs, toMs }) => toMs - fromMs) / simulatedMs;
  if (skippedShare === 0) return { simulatedMs, skippedShare, exactRuns: 0, problems: [] };

  const own = figuresOf(outcome);
  const exact: Figures[] = [];
  let differing: string[];
  do {
    const seed = plan.seed + exact.length;
    exact.push(figuresOf(new Simulation(planScenario({ ...scenario, seed, exact: true })).finish()));
    differing = differences(own, exact, resolutionOf(plan));
  } while (differing.length > 0 && exact.length < mostSeeds);
  const problems = [
    ...simulation.skipAhead.surprises.map(({ atMs, what }) => `${what} came during a stretch, at ${atMs} ms`),
    ...inconsistencies(outcome, plan),
    ...differing,
  ];
  return { simulatedMs, skippedShare, exactRuns: exact.length, problems };
}
