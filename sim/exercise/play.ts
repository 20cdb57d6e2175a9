import { Simulation } from "../cluster/simulation.ts";
import { SpinError } from "../kernel/clock.ts";
import { WORDS } from "../lesson/words.ts";
import type { Status } from "../report/report.ts";
import type { Plan } from "../scenario/plan/plan.ts";
import { planScenario } from "../scenario/plan/planner.ts";
import { applySettings } from "../scenario/read/overrides.ts";
import { ScenarioError } from "../scenario/schema/problems.ts";
import { type Answer, settingsOf } from "./controls.ts";
import { type GoalVerdict, markRun } from "./goals.ts";
import type { Variant } from "./schema.ts";

export interface Played {
  status: Status;
  /** One for each goal, and last the workload's. There are none if the run did not take place. */
  goals: (GoalVerdict & { say: string })[];
  /** Why it is no pass. */
  reasons: string[];
}

/** Runs a variant with an answer that its controls allow. */
export function playAnswer(variant: Variant, answer: Answer): Played {
  let plan: Plan | undefined;
  try {
    plan = planScenario(applySettings(variant.scenario, settingsOf(variant.controls, answer)));
    const marking = markRun(variant, new Simulation(plan).finish().report);
    const goals = [
      ...marking.goals.map((verdict, index) => ({ say: variant.goals[index].say, ...verdict })),
      { say: WORDS.workloadGoal, ...marking.workload },
    ];
    const missed = goals.filter(({ status }) => status === "fail");
    const reasons =
      missed.length > 0
        ? missed.map(({ say, actual }) => `Missed "${say}": ${actual}.`)
        : [...new Set(goals.flatMap(({ unknown }) => unknown))];
    return { status: marking.status, goals, reasons };
  } catch (error) {
    if (!(error instanceof ScenarioError || error instanceof SpinError)) throw error;
    // A run that Highwater cannot finish, as for lack of memory, says nothing about the answer.
    if (plan || !(error instanceof ScenarioError))
      return { status: "unknown", goals: [], reasons: [error.message] };
    return { status: "fail", goals: [], reasons: [`${WORDS.refused} ${error.problems[0].message}`] };
  }
}
