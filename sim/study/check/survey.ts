// Which runs a check of a scenario consists of, and playing them until one shows what is looked for.

import type { PromiseRule } from "../../scenario/schema/promises.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import type { Run } from "../tasks.ts";
import { resultsOf, type Work } from "../work.ts";
import { type Experiment, loadedExperiments, runOf, sampledExperiments } from "./experiments.ts";
import { brokenBy, type Failure, failuresOf, type Played } from "./outcomes.ts";
import { subjectsOf } from "./subject.ts";

export interface Scope {
  /** How many domains fail at once. */
  failures: number;
  /** Counted from the scenario's own. */
  seeds: number;
}

/** The runs under the whole load take long, so only the first seed has them. */
export function experimentsOn(
  scenario: Scenario,
  { failures, seeds }: Scope,
  only?: ReadonlySet<string>,
): { sampled: Experiment[]; loaded: Experiment[] } {
  const { seed: first = 1 } = scenario;
  const bySeed = Array.from({ length: seeds }, (_, turn) =>
    subjectsOf(turn === 0 ? scenario : { ...scenario, seed: first + turn }, only),
  );
  return {
    sampled: bySeed.flat().flatMap((subject) => sampledExperiments(subject, failures)),
    loaded: bySeed[0].flatMap(loadedExperiments),
  };
}

/** `known` failures are not looked for again, which spares a loaded run the wait for what will never recover. */
function withoutKnown(experiment: Experiment, known: readonly Failure[]): Run {
  const run = runOf(experiment);
  const { prefix } = experiment.subject;
  const isBroken = brokenBy(known);
  const waivers = (["durable", "writable", "readable"] as const).flatMap((promise): PromiseRule[] => {
    const topics = run.scenario.topics.flatMap(({ name }) => (isBroken(promise, prefix + name) ? name : []));
    return topics.length > 0 ? [{ topics, [promise]: false }] : [];
  });
  return { ...run, rules: [...(run.rules ?? []), ...waivers] };
}

/** With `isSought`, it stops at the first run that has such a failure. */
export function* playExperiments(
  purpose: string,
  experiments: readonly Experiment[],
  { known = [], isSought }: { known?: readonly Failure[]; isSought?(failure: Failure): boolean } = {},
): Work<Played[]> {
  const judgements = yield* resultsOf(
    purpose,
    experiments.map((each) => ({
      do: "judge" as const,
      ...(each.exposures ? runOf(each) : withoutKnown(each, known)),
    })),
    isSought &&
      ((judgement, index) => failuresOf({ experiment: experiments[index], judgement }).some(isSought)),
  );
  return judgements.map((judgement, index) => ({ experiment: experiments[index], judgement }));
}

/** Plays the covered runs only on a cluster where one of the others had little room. The answer is in the given order. */
export function* playUnderLoad(
  experiments: readonly Experiment[],
  known: readonly Failure[],
): Work<Played[]> {
  const play = (some: Experiment[]) => playExperiments("Playing the full load", some, { known });
  const first = yield* play(experiments.filter(({ isCovered }) => !isCovered));
  const close = new Set(
    first.flatMap(({ experiment, judgement }) => (judgement.hasRoom ? [] : experiment.subject)),
  );
  const second = yield* play(experiments.filter(({ isCovered, subject }) => isCovered && close.has(subject)));
  const placeOf = ({ experiment }: Played) => experiments.indexOf(experiment);
  return [...first, ...second].sort((a, b) => placeOf(a) - placeOf(b));
}
