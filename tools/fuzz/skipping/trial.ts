// Runs a scenario with skipping and without, and says where the two differ by more than seeds do.

import { marginOf } from "../../../sim/cluster/doubts/skipped-ahead.ts";
import { Simulation } from "../../../sim/cluster/simulation.ts";
import { sumOf } from "../../../sim/kernel/collections.ts";
import { MS } from "../../../sim/kernel/time.ts";
import type { Report } from "../../../sim/report/report.ts";
import { planScenario, type Scenario } from "../../../sim/scenario/index.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import { inconsistencies } from "../checks/consistency.ts";
import { differences, type Figures, figuresOf, onTheWayMs, resolutionOf } from "./compare.ts";
import { BRIEF } from "./draft.ts";

/** Exact runs of further seeds are played only while some figure is still outside the range of those so far. */
const EXACT_SEEDS = { usual: 12, most: 36 };
/** A rare race puts one seed outside any twelve others. What skipping causes shows again on further seeds. */
const REPEATS = { seeds: 6, least: 2 };
/** No shift of a producer's start excuses these. */
const CONSERVED = /\.(sent|notOffered)$/;
/** The control's seeds are not among those of the exact runs that it is held against. */
const CONTROL_SEED_OFFSET = 1000;

export interface Comparison {
  simulatedMs: number;
  /** The share of the run that was skipped. */
  skippedShare: number;
  exactRuns: number;
  problems: string[];
  /** The figures that were outside the range of twelve exact seeds, and did not prove to differ. */
  byChance: string[];
}

/** A scenario with `exact` is a control: an exact run of another seed takes the place of the one that skips. */
export function compareWithExact(scenario: Scenario): Comparison {
  const plan = planScenario(scenario);
  const play = (seedOffset: number, exact: boolean, shift = 0) => {
    const varied = planScenario({ ...scenario, seed: plan.seed + seedOffset, exact });
    for (const producer of varied.clusters[0].producers)
      producer.startUs += Math.round(shift * onTheWayMs(plan) * MS);
    const simulation = new Simulation(varied);
    if (scenario.title === BRIEF) simulation.skipAhead.leastTimersSaved = 0;
    return { outcome: simulation.finish(), surprises: simulation.skipAhead.surprises };
  };
  const playOwn = (index: number) => play(index + (plan.exact ? CONTROL_SEED_OFFSET : 0), plan.exact);
  const skipping = play(0, false);
  const { skippedAhead, simulatedMs } = skipping.outcome.report;
  const skippedShare = sumOf(skippedAhead, ({ fromMs, toMs }) => toMs - fromMs) / simulatedMs;
  if (skippedShare === 0) return { simulatedMs, skippedShare, exactRuns: 0, problems: [], byChance: [] };

  const { outcome, surprises } = plan.exact ? playOwn(0) : skipping;
  const own = figuresOf(outcome);
  const exact: Figures[] = [];
  const outside = (figures: Figures) => differences(figures, exact, resolutionOf(plan));
  const stillOutside = (paths: readonly string[], mostSeeds: number) => {
    let left = paths;
    while (left.length > 0 && exact.length < mostSeeds) {
      exact.push(figuresOf(play(exact.length, true, shiftOf(exact.length)).outcome));
      const found = outside(own);
      left = paths.filter((path) => found.has(path));
    }
    return left;
  };
  exact.push(figuresOf(play(0, true).outcome));
  const suspects = stillOutside([...outside(own).keys()], EXACT_SEEDS.usual);
  const repeated = repeatedOf(suspects, (index) => outside(figuresOf(playOwn(index).outcome)));
  const texts = outside(own);
  const differing = repeated.some((path) => CONSERVED.test(path))
    ? repeated
    : stillOutside(repeated, EXACT_SEEDS.most);
  const problems = [
    ...surprises.map(({ atMs, what }) => `${what} came during a stretch, at ${atMs} ms`),
    ...inconsistencies(outcome, plan),
    ...(plan.exact ? [] : beyondMargins(own, exact[0], outcome.report, plan)),
    ...differing.flatMap((path) => texts.get(path) ?? []),
  ];
  const byChance = suspects
    .filter((path) => !differing.includes(path))
    .flatMap((path) => texts.get(path) ?? []);
  return { simulatedMs, skippedShare, exactRuns: exact.length, problems, byChance };
}

/**
 * Evenly spaced records are sent at the same moments on every seed, and a stretch can shift those within one round of
 * lingering. So in the last exact runs the producers start later, by this share of such a round.
 */
const shiftOf = (index: number) =>
  Math.max(0, index - EXACT_SEEDS.usual) / (EXACT_SEEDS.most - EXACT_SEEDS.usual);

function repeatedOf(paths: readonly string[], outsideAt: (index: number) => Map<string, string>): string[] {
  const further: Map<string, string>[] = [];
  const lacking = (path: string) => REPEATS.least - further.filter((found) => found.has(path)).length;
  const isOpen = (path: string) => lacking(path) > 0 && lacking(path) <= REPEATS.seeds - further.length;
  while (paths.some(isOpen)) further.push(outsideAt(further.length + 1));
  return paths.filter((path) => lacking(path) <= 0);
}

/** A figure that is further from the same seed's exact one than its margin could give an `expect` another verdict. */
function beyondMargins(own: Figures, exact: Figures, report: Report, plan: Plan): string[] {
  return [...own].flatMap(([path, value]) => {
    const margin = marginOf(path.split("."), plan)?.(Number(value), report) ?? Infinity;
    const other = exact.get(path);
    const isWithin =
      margin === Infinity || value === other || Math.abs(Number(value) - Number(other)) <= margin;
    return isWithin
      ? []
      : `${path} could decide an expectation as ${value}, and is ${other} in the exact run`;
  });
}
