// The figures that sum up a set of recordings.

import { sumOf } from "../../../sim/kernel/collections.ts";
import { type Check, median, percentile, type QuantityCheck } from "./compare.ts";
import {
  allAgree,
  type Comparison,
  isInformative,
  realRunsAgree,
  SHORTEST_TIME_MS,
  wallMs,
} from "./comparison.ts";
import { percent, rounded, table } from "./wording.ts";

const matching = (pattern: RegExp) => (checks: Check[]) => checks.filter(({ name }) => pattern.test(name));

const GROUPS: [string, (checks: Check[]) => Check[]][] = [
  ["every check", (checks) => checks],
  [
    "loss and duplicates",
    matching(
      / (loses|duplicates|records lost|records duplicated|repeats output|misses output|outputs repeated|outputs missing)$/,
    ),
  ],
  ["elections and the final ISR", matching(/( elections|-\d+ at the end)$/)],
];

export function headline(comparisons: Comparison[]): string {
  const real = comparisons.map(({ checks }) => checks);
  const itself = comparisons.flatMap(({ againstItself }) => againstItself);
  const row = (what: string, verdictsOf: (sets: Check[][]) => boolean[]) => {
    const [verdicts, own] = [real, itself].map(verdictsOf);
    const agreeing = (some: boolean[]) => some.filter(Boolean).length;
    return [what, `${agreeing(verdicts)} of ${verdicts.length}`, percent(agreeing(own) / own.length)];
  };
  const recordingsRow = (what: string, pick: (checks: Check[]) => Check[]) =>
    row(`Recordings that agree on ${what}`, (sets) => sets.map((checks) => allAgree(pick(checks))));
  const ofKind = (kind: Check["kind"]) => (sets: Check[][]) =>
    sets.flat().flatMap((check) => (check.kind === kind && isInformative(check) ? check.agrees : []));
  const times = timesOf(real.flat());
  const errorRow = (what: string, errorsOf: (check: QuantityCheck) => number[], hasOwn = true) => [
    what,
    spreadOf(times.flatMap(errorsOf)),
    hasOwn ? spreadOf(timesOf(itself.flat()).flatMap(errorsOf)) : "",
  ];
  const speedUps = comparisons.map(({ recording, simulatedInMs }) => wallMs(recording) / simulatedInMs);
  return table(
    ["Measure", "Against real Kafka", "Against itself"],
    [
      ...GROUPS.map(([what, pick]) => {
        const [name, score, own] = recordingsRow(what, pick);
        const alike = real.filter((checks) => pick(checks).every(realRunsAgree)).length;
        return [name, `${score}. Real runs agree with each other in ${alike}`, own];
      }),
      recordingsRow("every check on which the real runs agree with each other", (checks) =>
        checks.filter(realRunsAgree),
      ),
      row("Outcomes that agree", ofKind("outcome")),
      row("Times and counts that agree", ofKind("quantity")),
      errorRow(
        `Timing error over ${times.flatMap(({ real }) => real).length} times, against the seeds that started as the real run did`,
        errorsOfOwnSeeds,
      ),
      errorRow("The same against all seeds", errorsOfAllSeeds),
      errorRow("Each real run against the other two", errorsAmongRealRuns, false),
      ["Median speed-up: real wall time over the model's CPU time", `${rounded(median(speedUps))} times`, ""],
    ],
  );
}

function timesOf(checks: Check[]): QuantityCheck[] {
  return checks
    .filter((check) => check.kind === "quantity")
    .filter(({ isGiven }) => !isGiven)
    .filter(({ unit, real }) => ["duration", "moment"].includes(unit) && median(real) >= SHORTEST_TIME_MS);
}

const spreadOf = (errors: number[]) =>
  `Median ${percent(median(errors))}, nine in ten under ${percent(percentile(errors, 0.9))}`;

function errorsOfOwnSeeds({ real, predicted }: QuantityCheck): number[] {
  return real.map((value, run) => errorOf(value, predicted[run]));
}

function errorsOfAllSeeds({ real, model }: QuantityCheck): number[] {
  return real.map((value) => errorOf(value, median(model)));
}

/** Each real run against the mean of the others. */
function errorsAmongRealRuns({ real }: QuantityCheck): number[] {
  const total = sumOf(real, (value) => value);
  return real.length < 2 ? [] : real.map((value) => errorOf(value, (total - value) / (real.length - 1)));
}

function errorOf(real: number, predicted: number): number {
  return real === predicted ? 0 : Math.abs(real - predicted) / real;
}
