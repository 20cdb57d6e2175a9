// Searches for faults that break a scenario's promises, or the goals in its `expect`.

import * as z from "zod/mini";
import { Simulation } from "../../cluster/simulation.ts";
import { distinct, sumOf } from "../../kernel/collections.ts";
import { SECOND } from "../../kernel/time.ts";
import { counted, figure, listed, percent, sentences, span } from "../../kernel/wording.ts";
import type { StoryLine } from "../../observe/explain/story.ts";
import { ENGINE_VERSION } from "../../observe/outcome.ts";
import type { ExpectationResult, Status } from "../../report/report.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { planScenario } from "../../scenario/plan/planner.ts";
import { applySettings } from "../../scenario/read/overrides.ts";
import { pastLimit } from "../../scenario/schema/limits.ts";
import { quote, suggest } from "../../scenario/schema/problems.ts";
import { formatMicroseconds } from "../../scenario/schema/quantities.ts";
import { chaosFaults, type Scenario } from "../../scenario/schema/scenario.ts";
import { withoutSecrets } from "../../scenario/schema/secrets.ts";
import { coverageNotes, describeAction, faultsOf, isFault, refuse } from "../faults.ts";
import { caveatsOf } from "../judge/caveats.ts";
import { demonstrate } from "../judge/demonstration.ts";
import { goalsAsWritten, notesOnGoals } from "../judge/goals.ts";
import { type Harm, harmSchema, noteOnLimits, promiseOf } from "../judge/harm.ts";
import { brokenIn, Judge } from "../judge/judge.ts";
import { lengthening } from "../judge/lengthened.ts";
import { Promises } from "../judge/promises.ts";
import { protocolLimits } from "../judge/transaction-hazards.ts";
import { MAX_RUNS, playAll, type Study } from "../study.ts";
import { confidenceInterval } from "../sweep/tally.ts";
import { resultsOf, type Work } from "../work.ts";
import { entryOf, type FaultKind, Scheduler, type Strike } from "./schedule.ts";
import { shrink } from "./shrink.ts";

export interface ExploreOptions {
  /** By default, those of the scenario's `chaos`, or else every kind. */
  faults?: string[];
  maxFaults?: number;
  /** How many failure domains one run may strike. By default, any number. */
  failures?: number;
  runs?: number;
}

export const attemptSchema = z.object({
  /** The promises that it broke, and the paths of the goals that it missed. */
  broken: z.array(z.string()),
  limits: z.array(harmSchema),
  /** Why it could not be judged. */
  doubt: z.nullable(z.string()),
  isWritten: z.boolean(),
  /** The topics that had no record acknowledged. */
  untested: z.array(z.string()),
  faults: z.int().check(z.minimum(0)),
  simulatedMs: z.int().check(z.minimum(0)),
});

export type Attempt = z.infer<typeof attemptSchema>;

/** What `explore --json` prints. */
export interface ExploreSummary {
  engineVersion: string;
  status: Status;
  found: boolean;
  /** Why finding nothing says too little. */
  unknown: { text: string }[];
  /** Up to and including the first that failed. */
  runs: number;
  faultKinds: string[];
  maxFaults: number;
  /** When nothing was found. */
  tried: { faults: number; simulatedMs: number; runsUnsettled: number; runsWithoutAcks: number } | null;
  /** The smallest failing scenario, and what happens in it. */
  scenario: Scenario | null;
  faults: string[];
  broken: ExpectationResult[];
  story: StoryLine[];
  conclusion: string;
  notes: string[];
}

type Result = Omit<ExploreSummary, "engineVersion" | "runs" | "faultKinds" | "maxFaults">;

const MOST_FAULTS = 50;
const MOST_STORY_LINES = 30;
/** After the last fault. The judge lets a run go on if it has not settled by then. */
const SETTLING_MS = 10_000;

export class Exploration implements Study<Attempt, ExploreSummary> {
  size: number;
  readonly #base: Scenario;
  readonly #plan: Plan;
  readonly #kinds: FaultKind[];
  readonly #maxFaults: number;
  readonly #failures: number | undefined;
  readonly #scheduler: Scheduler;
  readonly #hadFaults: boolean;
  readonly judge = new Judge();
  readonly #tried = { faults: 0, simulatedMs: 0, runsUnsettled: 0, runsWithoutAcks: 0 };
  readonly #limits = new Set<Harm>();
  /** The topics of which something is promised, and those of them that no run so far has written to. */
  readonly #topics: string[];
  #untested: string[];
  #doubt: { index: number; text: string } | null = null;
  #first: { index: number; broken: string } | null = null;

  constructor(given: Scenario, { faults, maxFaults = 4, failures, runs = 500 }: ExploreOptions = {}) {
    if (!(maxFaults >= 1 && maxFaults <= MOST_FAULTS)) refuse("--max-faults", `Give 1 to ${MOST_FAULTS}.`);
    if (!((failures ?? 1) >= 1)) refuse("--failures", "Give a whole number from 1.");
    if (!(runs >= 1)) refuse("--runs", "Give a whole number from 1.");
    if (runs > MAX_RUNS) refuse("--runs", pastLimit("runs", MAX_RUNS));
    const scenario = withoutSecrets(given);
    this.#hadFaults = faultsOf(planScenario(scenario)).length > 0;
    const { chaos, timeline = [], ...rest } = scenario;
    this.#base = { ...rest, timeline: timeline.filter((entry) => !isFault(entry)) };
    this.#plan = planScenario(this.#base);
    const promised = new Promises(this.#plan.promises);
    this.#topics = this.#plan.clusters
      .flatMap(({ topics, prefix }) => topics.map(({ name }) => prefix + name))
      .filter((topic) => promised.of(topic).durable || promised.of(topic).writable);
    this.#untested = this.#topics;
    this.#kinds = kindsCalled(faults ?? chaos?.faults ?? chaosFaults);
    this.#maxFaults = maxFaults;
    this.#failures = failures;
    this.#scheduler = new Scheduler(this.#plan, this.#kinds, maxFaults, failures);
    this.size = runs;
  }

  scenarioOf(index: number): Scenario {
    return this.#scenarioWith(this.#scheduler.draw(index));
  }

  #scenarioWith(strikes: Strike[]): Scenario {
    const endMs = Math.max(0, ...strikes.map(({ atMs, forMs }) => atMs + forMs + SETTLING_MS));
    return {
      ...this.#base,
      duration: formatMicroseconds(Math.max(this.#plan.durationUs, Math.ceil(endMs / 1000) * SECOND)),
      timeline: [...(this.#base.timeline ?? []), ...strikes.map(entryOf)],
    };
  }

  play(index: number): Attempt {
    const strikes = this.#scheduler.draw(index);
    const { judgement, outcome, unsettled } = this.judge.judge({ scenario: this.#scenarioWith(strikes) });
    // A fault can make one of the scenario's own actions miss, which says nothing against the cluster.
    const isSkipping = outcome.report.events["action-skipped"] > 0;
    const tested = new Set(judgement.tested);
    return {
      broken: brokenIn(judgement),
      limits: distinct(judgement.limits.map(({ harm }) => harm)),
      doubt: (isSkipping ? unsettled : judgement.doubts)[0] ?? null,
      isWritten: tested.size > 0,
      untested: this.#topics.filter((topic) => !tested.has(topic)),
      faults: strikes.length - judgement.withoutEffect.length,
      simulatedMs: Math.round(judgement.simulatedMs),
    };
  }

  /** The failure with the lowest index counts, so the answer is the same whichever run finishes first. */
  add(index: number, { broken, limits, doubt, isWritten, untested, faults, simulatedMs }: Attempt): void {
    if (index >= this.size) return;
    if (broken.length > 0) {
      this.#first = { index, broken: broken[0] };
      this.size = index + 1;
    }
    const missed = new Set(untested);
    this.#untested = this.#untested.filter((topic) => missed.has(topic));
    for (const harm of limits) this.#limits.add(harm);
    if (doubt !== null && index < (this.#doubt?.index ?? Infinity)) this.#doubt = { index, text: doubt };
    this.#tried.faults += faults;
    this.#tried.simulatedMs += simulatedMs;
    this.#tried.runsUnsettled += Number(doubt !== null);
    this.#tried.runsWithoutAcks += Number(!isWritten);
  }

  *conclude(): Work<ExploreSummary> {
    const first = this.#first;
    const result = first
      ? this.#finding(yield* this.#shrunk(first.index, first.broken), first.broken)
      : this.#nothing();
    const notes = [
      ...(this.#hadFaults ? ["The scenario's own faults were left out of the search."] : []),
      ...notesOnGoals(this.#plan.expectations),
      ...coverageNotes(this.#plan, "runs"),
      ...result.notes,
    ];
    return {
      engineVersion: ENGINE_VERSION,
      runs: this.size,
      faultKinds: this.#kinds,
      maxFaults: this.#maxFaults,
      ...result,
      notes,
    };
  }

  /** A smaller schedule counts only if it breaks the same promise or goal. */
  *#shrunk(index: number, broken: string): Work<Strike[]> {
    const shrinking = shrink(this.#scheduler.draw(index), this.#scheduler);
    let step = shrinking.next();
    while (!step.done) {
      const tasks = step.value.map((strikes) => ({
        do: "judge" as const,
        scenario: this.#scenarioWith(strikes),
      }));
      const judgements = yield* resultsOf("Found a failure. Shrinking it", tasks, (each) =>
        brokenIn(each).includes(broken),
      );
      step = shrinking.next(judgements.findIndex((each) => brokenIn(each).includes(broken)));
    }
    return step.value;
  }

  /** As an ordinary scenario, whose `expect` fails under `run`. */
  #shown(strikes: Strike[], broken: string): Scenario {
    const trial = { scenario: this.#scenarioWith(strikes) };
    const { judgement, plan } = this.judge.judge(trial);
    const breach = judgement.breaches.find((each) => promiseOf(each) === broken);
    const demonstration = breach && demonstrate(trial, breach, this.judge);
    if (demonstration) return demonstration.scenario;
    const lengthened = applySettings(
      trial.scenario,
      lengthening(trial.scenario, plan, judgement.simulatedMs),
    );
    return { ...lengthened, expect: goalsAsWritten(plan.expectations) };
  }

  #finding(strikes: Strike[], what: string): Result {
    const scenario = this.#shown(strikes, what);
    const plan = planScenario(scenario);
    const { report, story } = new Simulation(plan).finish();
    const faults = faultsOf(plan).map(describeAction);
    const told = story
      .slice(0, MOST_STORY_LINES)
      .map(({ atMs, title }) => `At ${span(atMs)}: ${title.replace(/\.$/, "")}.`);
    const before = this.#scheduler.draw(this.size - 1).length;
    return {
      status: "fail",
      found: true,
      unknown: [],
      tried: null,
      scenario: {
        ...scenario,
        title: `${this.#plan.title || "Found by explore"}: ${counted(faults.length, "fault")} against ${what}`,
        description: [report.verdict.text, ...told].join("\n"),
      },
      faults,
      broken: report.expectations.filter(
        ({ status, path }) => status === "fail" && path !== "events.action-skipped",
      ),
      story,
      conclusion:
        strikes.length === 0
          ? `The scenario breaks "${what}" without any fault.`
          : `Run ${figure(this.size)} broke "${what}". Its ${counted(before, "fault")} shrank to ${faults.length}, lasting ${span(sumOf(strikes, (each) => each.forMs))} in all.`,
      notes: [],
    };
  }

  #nothing(): Result {
    const tried = { ...this.#tried };
    const [, most] = confidenceInterval(0, this.size);
    const unknown = [
      ...caveatsOf(this.#plan).map(({ text }) => text),
      this.#doubt && `${counted(tried.runsUnsettled, "run")} could not be judged. ${this.#doubt.text}`,
      tried.runsWithoutAcks === this.size
        ? "No run had a record acknowledged, so nothing was tested."
        : this.#untested.length > 0 &&
          `Nothing was acknowledged on ${listed(this.#untested)}. "highwater check" tests a topic that has no producer.`,
      tried.faults === 0 && "None of the faults had an effect, so nothing was tested.",
    ].filter((text) => typeof text === "string");
    const domains = this.#failures === undefined ? "" : `, on ${counted(this.#failures, "failure domain")}`;
    const conclusion = sentences(
      unknown.length > 0 && "Cannot tell.",
      `Found nothing in ${counted(this.size, "run")}, with ${counted(tried.faults, "fault")} (${listed(this.#kinds, Infinity)}; up to ${this.#maxFaults} to a run${domains}) over ${span(tried.simulatedMs)} of simulated time.`,
      unknown.length === 0 &&
        `That is no proof: it puts the share of such schedules that fail below ${percent(most)}.`,
    );
    const read = new Set(
      this.#plan.clusters.flatMap(({ groups, prefix }) =>
        groups.flatMap(({ topics }) => topics.map((topic) => prefix + topic)),
      ),
    );
    const unread = this.#topics.filter((topic) => !read.has(topic));
    const notes = [
      noteOnLimits([...this.#limits]),
      ...this.#plan.clusters.flatMap(protocolLimits),
      unread.length > 0 && `No group reads ${listed(unread)}, so "readable" was not tested there.`,
      tried.runsWithoutAcks > 0 && `${counted(tried.runsWithoutAcks, "run")} had nothing acknowledged.`,
    ].filter((note) => note !== false);
    return {
      status: unknown.length > 0 ? "unknown" : "pass",
      found: false,
      unknown: unknown.map((text) => ({ text })),
      tried,
      scenario: null,
      faults: [],
      broken: [],
      story: [],
      conclusion,
      notes,
    };
  }
}

function kindsCalled(names: readonly string[]): FaultKind[] {
  const unknown = names.length === 0 ? "" : names.find((name) => !chaosFaults.some((kind) => kind === name));
  if (unknown !== undefined)
    refuse("--faults", `There is no fault ${quote(unknown)}. ${suggest(unknown, chaosFaults)}`);
  return chaosFaults.filter((kind) => names.includes(kind));
}

/** Searches and shrinks on this thread. Throws a ScenarioError for bad input. */
export function explore(scenario: Scenario, options?: ExploreOptions): ExploreSummary {
  return playAll(new Exploration(scenario, options));
}
