// Reads an exercise, and checks all that needs no run.

import { planScenario } from "../scenario/plan/planner.ts";
import { parseJsonc, placingProblems } from "../scenario/read/jsonc.ts";
import { applySettings } from "../scenario/read/overrides.ts";
import { fileTooLarge } from "../scenario/schema/limits.ts";
import {
  formatPath,
  type Path,
  type Problem,
  Problems,
  quote,
  ScenarioError,
  suggest,
} from "../scenario/schema/problems.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import { parseWith } from "../scenario/schema/validate.ts";
import { filledIn } from "./blanks.ts";
import { type Answer, answerProblems, asOffered, settingsOf } from "./controls.ts";
import { clustersOf, expectingGoals, stepsOf } from "./goals.ts";
import { looksLikeExercise } from "./looks.ts";
import { type Exercise, exerciseSchema, type Task, taskSchema, VARIED, type Variant } from "./schema.ts";

/** Each variant is a copy of the file. */
const MAX_BYTES = 1024 * 1024;
const GAP = "______";

type Values = Record<string, unknown>;

/** Throws a ScenarioError whose problems have their file, line and column. */
export function readExercise(text: string, file: string): Exercise {
  const refuse = (message: string) => new ScenarioError([{ file, path: [], message }]);
  if (text.length > MAX_BYTES) throw refuse(fileTooLarge(MAX_BYTES));
  if (text.trim() === "")
    throw refuse("The file is empty. An exercise needs a scenario, controls, goals and variants.");
  const given = parseJsonc(text, file);
  if (!looksLikeExercise(text))
    throw refuse('This is not an exercise, which has "goals" and "variants", and no "steps".');
  return placingProblems(text, file, () => {
    const parsed = parseWith(exerciseSchema, given);
    const template = Object.fromEntries(
      VARIED.flatMap((field) => (field in parsed ? [[field, parsed[field]]] : [])),
    );
    const variants = parsed.variants.map(({ values, solution }, index) =>
      inVariant(index, () => variantOf(template, values, index, solution)),
    );
    const { say, controls, goals } = filledIn(template, () => GAP) as Task;
    const outline = {
      say,
      controls: controls.map(({ label }) => label),
      goals: goals.map((goal) => goal.say),
    };
    const { id, title, summary, lang, words } = parsed;
    return { id, title, summary, lang, words, variants, outline };
  });
}

/** What the first variant got through is wrong only with this one's values. */
function inVariant<Result>(index: number, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    if (!(error instanceof ScenarioError) || index === 0) throw error;
    const named = (problem: Problem) =>
      problem.path[0] === "variants"
        ? problem
        : { ...problem, message: `With variant ${index + 1}: ${problem.message}` };
    throw new ScenarioError(error.problems.map(named));
  }
}

function variantOf(template: Values, values: Values, index: number, given?: Answer): Variant {
  const problems = new Problems();
  const unused = new Set(Object.keys(values));
  const filled = filledIn(template, (name, path) => {
    unused.delete(name);
    if (Object.hasOwn(values, name)) return values[name];
    const remedy = unused.size > 0 ? suggest(name, Object.keys(values)) : 'Add it to its "values".';
    problems.add(path, `The variant has no value ${quote(name)}. ${remedy}`);
  });
  // Students can read the values, so a teacher's note among them would give something away.
  for (const name of unused)
    problems.add(
      ["variants", index, "values", name],
      `Nothing uses this value. Write {${name}} where it belongs, or remove it.`,
    );
  problems.throwIfAny();

  const task = parseWith(taskSchema, filled);
  const solution = given && asOffered(task.controls, given);
  checkTask(task, problems);
  for (const [name, message] of solution ? answerProblems(task.controls, solution) : [])
    problems.add(["variants", index, "solution", name], message);
  problems.throwIfAny();
  const variant = {
    ...task,
    scenario: expectingGoals(task.scenario, task.goals),
    number: index + 1,
    solution,
  };
  checkGoals(variant, problems);
  checkControls(variant, problems);
  problems.throwIfAny();
  return variant;
}

function problemsOf(act: () => unknown): Problem[] {
  try {
    act();
    return [];
  } catch (error) {
    if (error instanceof ScenarioError) return error.problems;
    throw error;
  }
}

function checkTask({ scenario, controls, goals }: Task, problems: Problems): void {
  if (scenario.expect)
    problems.add(["scenario", "expect"], 'Write these as "goals", so that students see them.');
  for (const { path, message } of problemsOf(() => planScenario(scenario)))
    problems.add(["scenario", ...path], message);
  for (const [index, { name }] of controls.entries()) {
    if (controls.findIndex((other) => other.name === name) < index)
      problems.add(
        ["controls", index],
        `Another control is called ${quote(name)}. Give this one its own "name".`,
      );
  }
  for (const [index, { fact }] of goals.entries()) {
    if (goals.findIndex((other) => other.fact === fact) < index)
      problems.add(
        ["goals", index, "fact"],
        "Another goal has this fact. Give one goal both atLeast and atMost.",
      );
    if (/^report\.(status|passed|unknown|expectations)\b/.test(fact) || fact.includes("__proto__"))
      problems.add(["goals", index, "fact"], "Name a figure that the run measures.");
  }
}

function checkGoals({ scenario, goals }: Variant, problems: Problems): void {
  for (const { path, message } of problemsOf(() => planScenario(scenario))) {
    const isAtFault = (steps: string[]) => steps.every((step, at) => step === (path[at + 1] ?? step));
    problems.add(["goals", Math.max(0, goals.map(stepsOf).findIndex(isAtFault))], message);
  }
  problems.throwIfAny();
}

/** The workload and the faults. Topics' settings reach those that the timeline creates, so these are left out. */
function lockedPartsOf(scenario: Scenario) {
  const { duration, seed, chaos, timeline = [], expect, unknown, exact, establishedProducers } = scenario;
  const clusters = clustersOf(scenario);
  return {
    duration,
    seed,
    chaos,
    establishedProducers,
    // A change of mode renames the quorum's nodes in `target` and `from`.
    timeline: JSON.stringify(timeline.filter((entry) => entry.do !== "create-topic")).replace(
      /zookeeper|controllers?/g,
      "",
    ),
    goals: [expect, unknown, exact],
    "producers' workload": clusters.flatMap(({ producers = [] }) =>
      producers.map((one) => [
        one.name,
        one.topic,
        one.topics,
        one.rate,
        one.arrivals,
        one.recordSize,
        one.start,
        one.stop,
      ]),
    ),
    "groups' workload": clusters.flatMap(({ groups = [] }) =>
      groups.map((one) => [
        one.name,
        one.topics,
        one.processingTime,
        one.start,
        one.caughtUp,
        one.poison?.key,
      ]),
    ),
  };
}

/** Each choice, and each end of a range, must be a value that the setting takes, and must leave the locked parts alone. */
function checkControls({ scenario, controls }: Variant, problems: Problems): void {
  const locked = Object.entries(lockedPartsOf(scenario));
  const check = (path: Path, settings: string[]) => {
    const [refusal] = problemsOf(() => {
      const after = Object.values(lockedPartsOf(applySettings(scenario, settings)));
      const [changed] =
        locked.find(([, part], at) => JSON.stringify(part) !== JSON.stringify(after[at])) ?? [];
      if (changed)
        problems.add(path, `This changes the ${changed}, which an exercise locks. Vary that in "variants".`);
    });
    if (refusal)
      problems.add(
        path,
        [refusal.file?.replace("--set ", ""), formatPath(refusal.path), refusal.message]
          .filter(Boolean)
          .join(": "),
      );
  };
  for (const [index, one] of controls.entries()) {
    const values =
      one.kind === "range" ? [one.min, one.min + one.step, one.max] : one.choices.map(({ label }) => label);
    for (const value of values) check(["controls", index], settingsOf([one], { [one.name]: value }));
  }
}
