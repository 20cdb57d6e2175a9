// One recording beside the model's seeds.

import type { Recording, Result } from "../recording.ts";
import { AS_AT_START } from "./checks.ts";
import { type Check, compare, median } from "./compare.ts";
import { workloadOf } from "./workload.ts";

export interface Comparison {
  name: string;
  recording: Recording;
  checks: Check[];
  /** The checks when some seeds stand in for the real runs, for each such set. They show what a perfect model would score. */
  againstItself: Check[][];
  /** The CPU time of one simulated run. */
  simulatedInMs: number;
}

/** A shorter time says more about the machine's load than about Kafka, and the one-second allowance would cover it. */
export const SHORTEST_TIME_MS = 1000;

export function comparisonOf(
  name: string,
  recording: Recording,
  model: Result[],
  simulatedInMs: number,
): Comparison {
  const workload = workloadOf(recording);
  const sets = Math.floor(model.length / recording.runs.length);
  const againstItself = Array.from({ length: sets }, (_, set) => {
    const standIns = recording.runs.map((_, run) => model[set + run * sets]);
    return compare(
      standIns,
      model.filter((seed) => !standIns.includes(seed)),
      workload,
    );
  });
  return { name, recording, checks: compare(recording.runs, model, workload), againstItself, simulatedInMs };
}

/** Leaves out what stayed at nothing, or as it began, in every real and simulated run. */
export function isInformative(check: Check): boolean {
  if (!check.agrees) return true;
  if (check.kind === "outcome")
    return [...check.real, ...check.model].some((value) => !["no", "0", AS_AT_START].includes(value));
  const floor = check.unit === "duration" ? SHORTEST_TIME_MS : 0;
  return [...check.real, ...check.model].some((value) => value > floor);
}

/** The real runs all had one outcome, or all came within the allowance of their median. */
export function realRunsAgree(check: Check): boolean {
  if (check.kind === "outcome") return new Set(check.real).size === 1;
  return check.real.every((value) => Math.abs(value - median(check.real)) <= check.allowance);
}

export function allAgree(checks: Check[]): boolean {
  return checks.every(({ agrees }) => agrees);
}

export function wallMs({ runs }: Recording): number {
  return median(runs.map((run) => run.wallMs));
}
