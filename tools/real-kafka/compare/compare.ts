// Lays real runs and simulated ones side by side, check by check.

import type { Result } from "../recording.ts";
import { outcomesOf, quantitiesOf } from "./checks.ts";
import type { Unit } from "./measures.ts";
import { type Flaw, outcomeFlaws, quantityFlaws } from "./score.ts";
import type { Workload } from "./workload.ts";

export const SEEDS = 50;

interface Scored {
  name: string;
  agrees: boolean;
  flaws: Flaw[];
}

export interface OutcomeCheck extends Scored {
  kind: "outcome";
  real: string[];
  model: string[];
}

/** It has a value for each run in which its event happened. */
export interface QuantityCheck extends Scored {
  kind: "quantity";
  unit: Unit;
  /** For a moment, the step of the timeline that its values count from. */
  sinceMs: number;
  /** How far a seed may be from a real run, and still match it. */
  allowance: number;
  real: number[];
  model: number[];
  /** For each real value, the median of the seeds that started as its run did. It is that of all seeds if none of those has a value. */
  predicted: number[];
  /** In every real run it follows from what the seeds are told. */
  isGiven: boolean;
}

export type Check = OutcomeCheck | QuantityCheck;

const ALLOWED_SHARE = 0.1;

export function compare(real: Result[], model: Result[], workload: Workload): Check[] {
  return [...compareOutcomes(real, model, workload), ...compareQuantities(real, model, workload)];
}

function compareOutcomes(realResults: Result[], modelResults: Result[], workload: Workload): OutcomeCheck[] {
  const sides = [realResults, modelResults].map((side) => side.map((result) => outcomesOf(result, workload)));
  return namesIn(sides.flat()).map((name) => {
    const [real, model] = sides.map((side) => side.map((outcomes) => outcomes.get(name) ?? "no"));
    return outcomeCheck(name, real, model);
  });
}

function outcomeCheck(name: string, real: string[], model: string[]): OutcomeCheck {
  const flaws = outcomeFlaws(real, model);
  return { kind: "outcome", name, real, model, flaws, agrees: flaws.length === 0 };
}

/** Where an event is missing from some runs, whether it happens is an outcome, and its time is compared in the rest. */
function compareQuantities(realResults: Result[], modelResults: Result[], workload: Workload): Check[] {
  const sides = [realResults, modelResults].map((side) =>
    side.map((result) => quantitiesOf(result, workload)),
  );
  return namesIn(sides.flat()).flatMap((name) => {
    const checks: Check[] = [];
    if (!sides.flat().every((quantities) => quantities.has(name))) {
      const [real, model] = sides.map((side) => side.map((each) => (each.has(name) ? "yes" : "no")));
      checks.push(outcomeCheck(`${name} at all`, real, model));
    }
    const present = sides.map((side) => side.flatMap((quantities) => quantities.get(name) ?? []));
    if (present.some((side) => side.length === 0)) return checks;
    const [[{ unit, oneSecond }]] = present;
    // Counting from time 0 would make 10% of a late event a generous allowance.
    const earliest = Math.min(...present[0].map(({ value }) => value));
    const sinceMs = unit === "moment" ? Math.max(0, ...workload.stepsMs.filter((at) => at <= earliest)) : 0;
    const [real, model] = present.map((side) => side.map(({ value }) => value - sinceMs));
    // It follows from the real runs alone, so that the model cannot widen it.
    const allowance = Math.max(median(real) * ALLOWED_SHARE, oneSecond);
    const flaws = quantityFlaws(real, model, allowance);
    const agrees = flaws.length === 0;
    const isGiven = present[0].every((quantity) => quantity.isGiven);
    const predicted = realResults.flatMap(({ startedAs }, index) => {
      if (!sides[0][index].has(name)) return [];
      const alike = sides[1].filter((_, seed) => modelResults[seed].startedAs === (startedAs ?? index));
      const values = alike
        .flatMap((quantities) => quantities.get(name) ?? [])
        .map(({ value }) => value - sinceMs);
      return median(values.length > 0 ? values : model);
    });
    return [
      ...checks,
      { kind: "quantity", name, unit, sinceMs, allowance, real, model, predicted, isGiven, flaws, agrees },
    ];
  });
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? 0;
}

function namesIn(maps: Map<string, unknown>[]): string[] {
  return [...new Set(maps.flatMap((map) => [...map.keys()]))];
}
