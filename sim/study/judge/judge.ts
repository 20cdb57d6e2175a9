// The one judge of promises, for `check`, `sweep` and `explore`.

import * as z from "zod/mini";
import { type Listener, Simulation } from "../../cluster/simulation.ts";
import { distinct } from "../../kernel/collections.ts";
import type { Figures, Outcome } from "../../observe/outcome.ts";
import type { ExpectationResult } from "../../report/report.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { planScenario } from "../../scenario/plan/planner.ts";
import { ScenarioError } from "../../scenario/schema/problems.ts";
import type { PromiseRule } from "../../scenario/schema/promises.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { faultsOf } from "../faults.ts";
import { Memo } from "../memo.ts";
import { boundTopicsIn } from "./bonds.ts";
import { breachesOf, pausesOf, stallsOf, testedTopics } from "./breaches.ts";
import { clientsOf } from "./clients.ts";
import { FaultEvidence } from "./fault-evidence.ts";
import { goalsOf } from "./goals.ts";
import { type Breach, breachSchema, harms, promiseOf } from "./harm.ts";
import { mayCutShort, NarrowedRun } from "./in-steps.ts";
import { hasChosenClient, withJavaClients } from "./java-clients.ts";
import { Promises } from "./promises.ts";
import { hasAnyQuota, withoutQuotas } from "./quotas.ts";
import { recommended } from "./recommended.ts";
import { playUntilSettled } from "./settle.ts";
import { UsageMeter } from "./usage.ts";

const sentences = z.array(z.string());
const msByTopic = z.record(z.string(), z.number());

export const judgementSchema = z.object({
  /** The gravest first. */
  breaches: z.array(breachSchema),
  /** Harm that the recommended set-up suffers too. It is Kafka's own limit, and is held against nobody. */
  limits: z.array(breachSchema),
  /** The paths of the goals in `expect` that were missed. */
  missedGoals: z.array(z.string()),
  /** Why a run without a breach is still no pass. */
  doubts: sentences,
  /** The faults that had no effect. Such a run does not count. */
  withoutEffect: sentences,
  /** The topics that had a record acknowledged. */
  tested: z.array(z.string()),
  longestStallMs: msByTopic,
  longestPauseMs: msByTopic,
  /** Longer than the scenario's duration if the run had not settled by then, and shorter if nothing more was due. */
  simulatedMs: z.number(),
  /** It was played in steps, and was clean by a wide margin. */
  hasRoom: z.optional(z.literal(true)),
});

export type Judgement = z.infer<typeof judgementSchema>;

export interface Trial {
  scenario: Scenario;
  /** In place of the scenario's own `promises`. */
  rules?: readonly PromiseRule[];
  /** The same faults on the recommended set-up, where its timeline would have to name other nodes. */
  recommended?(): Scenario;
  /** It is one of a check's runs under the whole load, which may be passed in steps. */
  isLoaded?: boolean;
}

/** A run that was judged, and has no metrics, findings or story. */
export interface Audited {
  judgement: Judgement;
  figures: Figures;
  plan: Plan;
}

export interface Judged extends Audited {
  outcome: Outcome;
  /** Those of the doubts that are about the end of the run. */
  unsettled: string[];
}

/** The promises that a run broke, and the paths of the goals that it missed. */
export const brokenIn = ({ breaches, missedGoals }: Judgement): string[] => [
  ...distinct(breaches.map(promiseOf)),
  ...missedGoals,
];

/** A plan is far larger than its scenario's text. */
const PLANNED_CHARACTERS = 100_000;

export class Judge {
  /** The cells of a sweep have one recommended set-up, and so have a check's remedies. Its runs are played once for all of them. */
  readonly #baselines = new Memo<Judgement | null>();
  readonly #plans = new Memo<Plan>(PLANNED_CHARACTERS);

  /** For making a trial, since many faults are laid on one scenario. The plan is shared, so it must not be played. */
  readonly planOf = (scenario: Scenario): Plan => this.#plans.of(scenario, planScenario);

  judge(trial: Trial): Judged {
    const plan = planScenario(trial.scenario);
    const judged = play(plan, trial.rules ?? plan.promises);
    return { ...judged, judgement: this.#withLimits(judged.judgement, trial, plan) };
  }

  /** As `judge`, for a caller that needs no report. */
  audit(trial: Trial, plan = planScenario(trial.scenario)): Audited {
    const audited = playUnexplained(plan, trial.rules ?? plan.promises);
    return { ...audited, judgement: this.#withLimits(audited.judgement, trial, plan) };
  }

  /** Moves the harm that the recommended set-up suffers too from the breaches to the limits. */
  #withLimits(judgement: Judgement, trial: Trial, plan: Plan): Judgement {
    // Without a fault, the harm is the workload's or the settings' own.
    if (judgement.breaches.length === 0 || faultsOf(plan).length === 0) return judgement;
    const usual = trial.recommended?.() ?? recommended(trial.scenario, plan);
    // Harm is Kafka's own only if it comes both with the quotas and without: a quota can cause it, or keep it away.
    // Likewise, it must come both with the scenario's clients and with Kafka's own.
    const baselines = [
      usual,
      ...(hasAnyQuota(plan) ? [withoutQuotas(usual)] : []),
      ...(hasChosenClient(plan) ? [withJavaClients(usual, plan)] : []),
    ];
    // A stall on one topic keeps records from those that are bound to it, so which of them is hit is chance.
    const boundTo = boundTopicsIn(plan.clusters);
    const reaches = (its: Breach, topic: string) =>
      ["lost", "stalled", "offline"].includes(its.harm) ? boundTo(topic).has(its.topic) : its.topic === topic;
    const isIn = (baseline: Judgement | null, { harm, topic, client }: Breach) =>
      baseline?.tested.includes(topic) &&
      baseline.breaches.some(
        (its) =>
          harms[harm].sharedAs.includes(its.harm) &&
          (harm === "uncommitted" ? its.client === client : reaches(its, topic)),
      );
    let limits = judgement.breaches;
    for (const scenario of baselines) {
      // Once nothing is left to excuse, the other baselines need not be played.
      const baseline = limits.length > 0 ? this.#baseline(scenario) : null;
      limits = limits.filter((breach) => isIn(baseline, breach));
    }
    const breaches = judgement.breaches.filter((breach) => !limits.includes(breach));
    return { ...judgement, breaches, limits };
  }

  /** As `judge`. A run that reaches what the model does not cover, such as a quorum without its metadata, is a doubt. */
  judgementOf(trial: Trial): Judgement {
    try {
      const plan = planScenario(trial.scenario);
      const rules = trial.rules ?? plan.promises;
      const passed = trial.isLoaded && mayCutShort(plan) ? passInSteps(plan, rules) : null;
      return passed ?? this.audit(trial, plan).judgement;
    } catch (error) {
      if (!(error instanceof ScenarioError)) throw error;
      const nothing = { breaches: [], limits: [], missedGoals: [], withoutEffect: [], tested: [] };
      return {
        ...nothing,
        doubts: [error.problems[0].message],
        longestStallMs: {},
        longestPauseMs: {},
        simulatedMs: 0,
      };
    }
  }

  /** Null if the scenario cannot be played with the recommended set-up, which then excuses nothing. */
  #baseline({ expect, promises, title, description, ...scenario }: Scenario): Judgement | null {
    return this.#baselines.of(scenario, () => {
      try {
        return playUnexplained(planScenario(scenario), []).judgement;
      } catch (error) {
        if (error instanceof ScenarioError) return null;
        throw error;
      }
    });
  }
}

function play(plan: Plan, rules: readonly PromiseRule[]): Judged {
  const { simulation, unsettled, judgementBy } = settled(plan, rules, { takesSamples: true });
  const outcome = simulation.finish();
  const { report } = outcome;
  const goals = report.expectations.filter(({ path }) => path !== "events.action-skipped");
  return { judgement: judgementBy(report, goals), figures: report, outcome, plan, unsettled };
}

/** The same judgement, without the metrics, the findings and the story. A goal may ask about any of those. */
function playUnexplained(plan: Plan, rules: readonly PromiseRule[]): Audited {
  if (plan.expectations.length > 0) return play(plan, rules);
  const { simulation, judgementBy } = settled(plan, rules, { takesSamples: false });
  const figures = simulation.figures();
  return { judgement: judgementBy(figures, []), figures, plan };
}

/** Null unless the run is clean by a wide margin. Any harm or doubt is for the run with every request to show. */
export function passInSteps(plan: Plan, rules: readonly PromiseRule[]): Judgement | null {
  const run = new NarrowedRun(plan, rules);
  const meter = new UsageMeter();
  const { simulation, judgementBy } = settled(run.plan, run.rules, { takesSamples: false, meter });
  if (!run.endsWithRoom(simulation, meter)) return null;
  const judgement = judgementBy(simulation.figures(), []);
  return judgement.breaches.length + judgement.doubts.length === 0 ? { ...judgement, hasRoom: true } : null;
}

/** Plays a run until it has settled. The caller ends it, and then asks for its judgement. */
function settled(
  plan: Plan,
  rules: readonly PromiseRule[],
  { takesSamples, meter }: { takesSamples: boolean; meter?: UsageMeter },
) {
  const promised = new Promises(rules);
  const evidence = new FaultEvidence();
  const listener: Listener = { state: (fact) => evidence.state(fact), view: (view) => meter?.view(view) };
  const simulation = new Simulation({ ...plan, expectations: goalsOf(plan.expectations) }, listener);
  simulation.takesSamples = takesSamples;
  const ending = playUntilSettled(simulation, promised);
  const { observer } = simulation;
  const judgementBy = (figures: Figures, goals: readonly ExpectationResult[]): Judgement => {
    const { skipped, withoutEffect } = evidence.ineffectiveActions(simulation, figures);
    return {
      breaches: breachesOf(observer, figures, ending.breaches, promised),
      limits: [],
      missedGoals: goals.flatMap(({ path, status }) => (status === "fail" ? path : [])),
      doubts: distinct([
        ...skipped,
        ...ending.doubts,
        ...goals.flatMap(({ unknown }) => unknown.map(({ text }) => text)),
      ]),
      withoutEffect: distinct(withoutEffect),
      tested: testedTopics(observer),
      longestStallMs: longestByTopic(stallsOf(observer)),
      longestPauseMs: longestByTopic(
        clientsOf(observer).groups.flatMap(({ name }) => pausesOf(figures, name)),
      ),
      simulatedMs: figures.simulatedMs,
    };
  };
  return { simulation, unsettled: ending.doubts, judgementBy };
}

function longestByTopic(waits: readonly Breach[]): Record<string, number> {
  return Object.fromEntries(
    waits.toSorted((a, b) => a.amount - b.amount).map(({ topic, amount }) => [topic, amount]),
  );
}
