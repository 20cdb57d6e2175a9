// The single runs that a study can ask for. Each is plain data, so that it can go to a worker.

import { planScenario } from "../scenario/plan/planner.ts";
import type { PromiseRule } from "../scenario/schema/promises.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import { measureRebuild, measureSurvivors, type Rebuild, type SurvivorsLoad } from "./check/capacity-runs.ts";
import { type Fault, withFault } from "./check/failure-modes.ts";
import { type Costs, costsOf } from "./judge/costs.ts";
import { type Demonstration, demonstrate } from "./judge/demonstration.ts";
import type { Breach } from "./judge/harm.ts";
import type { Judge, Judgement, Trial } from "./judge/judge.ts";
import { recommended } from "./judge/recommended.ts";

/** A scenario with its own timeline, or with one of `check`'s faults in place of it. */
export interface Run {
  scenario: Scenario;
  fault?: Fault;
  rules?: readonly PromiseRule[];
  isLoaded?: boolean;
}

export type Task =
  | ({ do: "judge" } & Run)
  | ({ do: "demonstrate"; breach: Breach } & Run)
  | { do: "measure-costs"; scenario: Scenario }
  | { do: "measure-survivors"; scenario: Scenario; fromUs: number }
  | { do: "measure-rebuild"; scenario: Scenario; broker: string; startUs: number; takesSteps: boolean };

interface Results {
  judge: Judgement;
  /** Null if the run does not show the breach. */
  demonstrate: Demonstration | null;
  "measure-costs": Costs | null;
  "measure-survivors": SurvivorsLoad;
  "measure-rebuild": Rebuild;
}

export type ResultOf<Kind extends Task> = Results[Kind["do"]];

export function trialOf({ scenario, fault, rules, isLoaded }: Run, planOf = planScenario): Trial {
  if (!fault) return { scenario, rules, isLoaded };
  const plan = planOf(scenario);
  return {
    scenario: withFault(scenario, fault, plan),
    rules,
    isLoaded,
    recommended() {
      const other = recommended(scenario, plan);
      return withFault(other, fault, planOf(other));
    },
  };
}

export function perform(task: Task, judge: Judge): ResultOf<Task> {
  switch (task.do) {
    case "judge":
      return judge.judgementOf(trialOf(task, judge.planOf));
    case "demonstrate":
      return demonstrate(trialOf(task, judge.planOf), task.breach, judge);
    case "measure-costs":
      return costsOf(task.scenario);
    case "measure-survivors":
      return measureSurvivors(task.scenario, task.fromUs);
    case "measure-rebuild":
      return measureRebuild(task.scenario, task.broker, task.startUs, task.takesSteps);
  }
}
