// Says which promises hold for each topic of a cluster as written, what breaks the others, and what to change.

import { distinct } from "../../kernel/collections.ts";
import { agreeing, listed, sentences } from "../../kernel/wording.ts";
import { ENGINE_VERSION } from "../../observe/outcome.ts";
import type { Status } from "../../report/report.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { planScenario } from "../../scenario/plan/planner.ts";
import type { Origins } from "../../scenario/read/origins.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { withoutSecrets } from "../../scenario/schema/secrets.ts";
import { refuse } from "../faults.ts";
import { promiseOf } from "../judge/harm.ts";
import { Judge, type Judgement } from "../judge/judge.ts";
import { protocolLimits } from "../judge/transaction-hazards.ts";
import { playAll, type Study } from "../study.ts";
import { trialOf } from "../tasks.ts";
import { counting, together, type Work, withoutRepeats } from "../work.ts";
import { capacityOf } from "./capacity.ts";
import { doubtsOn, faultsPlayed } from "./doubts.ts";
import { type Experiment, runOf } from "./experiments.ts";
import { describeFailure, failuresOf } from "./outcomes.ts";
import { problemsOf } from "./problems.ts";
import { conclusionOf, describeClusters, limitsOf, notesOn } from "./remarks.ts";
import type { CheckSummary } from "./summary.ts";
import { experimentsOn, playExperiments, playUnderLoad, type Scope } from "./survey.ts";
import { longestStalls, promisesByTopic } from "./table.ts";

export interface CheckOptions extends Partial<Scope> {
  /** Where the scenario's values were written, so that a remedy can name the file and the line. */
  origins?: Origins;
  /** What reading the files left to say. They are added to the result's notes. */
  notes?: string[];
}

const MOST_FAILURES = 3;
const MOST_SEEDS = 1000;

export class Check implements Study<Judgement, CheckSummary> {
  readonly size: number;
  readonly #scenario: Scenario;
  readonly #plan: Plan;
  readonly #scope: Scope;
  readonly #origins: Origins;
  readonly #notes: string[];
  readonly #experiments: { sampled: Experiment[]; loaded: Experiment[] };
  readonly judgements: Judgement[] = [];
  readonly judge = new Judge();

  constructor(scenario: Scenario, { failures = 1, seeds = 1, origins = {}, notes = [] }: CheckOptions = {}) {
    const isCount = (value: number, most: number) => Number.isInteger(value) && value >= 1 && value <= most;
    if (!isCount(failures, MOST_FAILURES))
      refuse("--failures", `Give a whole number from 1 to ${MOST_FAILURES}.`);
    if (!isCount(seeds, MOST_SEEDS)) refuse("--seeds", `Give a whole number from 1 to ${MOST_SEEDS}.`);
    this.#scenario = withoutSecrets(scenario);
    this.#plan = planScenario(this.#scenario);
    this.#scope = { failures, seeds };
    this.#origins = origins;
    this.#notes = notes;
    this.#experiments = experimentsOn(this.#scenario, this.#scope);
    this.size = this.#experiments.sampled.length;
    if (this.size === 0) refuse("topics", "There is no topic, so there is nothing to check. Add one.");
  }

  scenarioOf(index: number): Scenario {
    return trialOf(runOf(this.#experiments.sampled[index])).scenario;
  }

  play(index: number): Judgement {
    return this.judge.judgementOf(trialOf(runOf(this.#experiments.sampled[index]), this.judge.planOf));
  }

  add(index: number, judgement: Judgement): void {
    this.judgements[index] = judgement;
  }

  *conclude(): Work<CheckSummary> {
    const { answer, runs } = yield* counting(this.#answer());
    return { ...answer, runs: this.size + runs };
  }

  /** Once every run has been added: the runs under full load, and what it all comes to for each topic. */
  *promises({ rebuilds = false } = {}) {
    const { sampled, loaded } = this.#experiments;
    const light = sampled.map((experiment, index) => ({ experiment, judgement: this.judgements[index] }));
    const known = light.flatMap(failuresOf);
    const subjects = distinct(sampled.map(({ subject }) => subject)).filter(
      ({ plan }) => plan.seed === this.#plan.seed,
    );
    const [heavy, { answers, caveats }] = yield* together(
      playUnderLoad(loaded, known),
      capacityOf(subjects, { rebuilds }),
    );
    const played = [...light, ...heavy];
    const failures = [...known, ...heavy.flatMap(failuresOf)];
    return {
      capacity: answers,
      played,
      failures,
      subjects,
      ...promisesByTopic(subjects, failures, [...doubtsOn(this.#plan, subjects, played), ...caveats]),
    };
  }

  *#answer(): Work<CheckSummary> {
    const { played, failures, subjects, topics, caveats, capacity } = yield* this.promises({
      rebuilds: true,
    });
    // The search for remedies comes back to changes that it has tried, and a proof has its trial runs among its own.
    const problems = yield* withoutRepeats(problemsOf(this.#scenario, this.#scope, failures, this.#origins));
    const ofProtocol = distinct(subjects.flatMap(({ cluster }) => protocolLimits(cluster)));
    const limits = [...limitsOf(played), ...ofProtocol.map((text) => ({ text }))];
    const status = failures.length > 0 ? "fail" : caveats.length > 0 ? "unknown" : "pass";
    return {
      engineVersion: ENGINE_VERSION,
      status,
      cluster: describeClusters(subjects),
      conclusion: conclusionOf({ status, problems, topics, limits, ...this.#scope }),
      runs: 0,
      ...this.#scope,
      topics,
      longestStallMs: longestStalls(Object.keys(topics), played),
      problems,
      unknown: distinct(caveats.map(({ text }) => text)).map((text) => ({ text })),
      capacity,
      limits,
      faults: faultsPlayed(played).map(({ text, runs, struck }) => ({
        text,
        runs: runs.length,
        struck: struck.length,
      })),
      notes: [...notesOn(this.#plan, subjects), ...this.#notes],
    };
  }
}

/** The check's status alone, with the first reason why it is no pass. It stops at the first failure. */
export function* statusOfCheck(scenario: Scenario): Work<{ status: Status; reason: string | null }> {
  const { sampled, loaded } = experimentsOn(scenario, { failures: 1, seeds: 1 });
  const played = yield* playExperiments("Checking a row", [...sampled, ...loaded], {
    isSought: () => true,
  });
  const [failure] = played.flatMap(failuresOf);
  if (failure) {
    const broken = `${listed(failure.topics)} ${agreeing(failure.topics, "is", "are")} not ${promiseOf(failure.breach)}.`;
    return { status: "fail", reason: sentences(broken, describeFailure(failure)) };
  }
  const subjects = distinct(sampled.map(({ subject }) => subject));
  const { caveats } = yield* capacityOf(subjects, { rebuilds: false });
  const doubts = [...doubtsOn(planScenario(scenario), subjects, played), ...caveats];
  const [caveat] = promisesByTopic(subjects, [], doubts).caveats;
  return caveat ? { status: "unknown", reason: caveat.text } : { status: "pass", reason: null };
}

/** Checks a cluster on this thread. Throws a ScenarioError for bad input. */
export function check(scenario: Scenario, options?: CheckOptions): CheckSummary {
  return playAll(new Check(scenario, options));
}
