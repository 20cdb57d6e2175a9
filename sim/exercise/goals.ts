// Judges a run. The goals become the scenario's `expect`, so that a goal which holds only because the run ended
// early, or because nothing happened, is "cannot tell" here as it is everywhere else.

import { gravestStatus } from "../cluster/verdict.ts";
import { sumOf } from "../kernel/collections.ts";
import { formatFact } from "../lesson/facts.ts";
import { isObject } from "../report/expectations.ts";
import type { ExpectationResult, Report, Status } from "../report/report.ts";
import { Named, reportShape, type Shape } from "../report/shape.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import type { Goal, Variant } from "./schema.ts";

/** Most goals are easiest to meet by dropping the work. So these must be 0, unless a goal says what they may be. */
const UNDONE_WORK = {
  producers: { notOffered: 0, failed: 0, pending: 0, lost: 0 },
  groups: { skipped: 0, lag: 0 },
};

const pathOf = ({ fact }: Goal) => fact.replace(/^report\./, "");

/** The steps of a goal's path into the report. */
export const stepsOf = (goal: Goal): string[] => joinNames(pathOf(goal).split("."), reportShape);

/** The name of a topic or a client may have dots of its own. It ends where one of its fields begins. */
function joinNames(steps: string[], shape: Shape | undefined): string[] {
  if (steps.length === 0 || typeof shape !== "object") return steps;
  const [first, ...rest] = steps;
  if (!(shape instanceof Named)) return [first, ...joinNames(rest, shape[first])];
  if (typeof shape.each === "string") return [steps.join(".")];
  const length = Math.max(
    1,
    steps.findIndex((step, index) => index > 0 && Object.hasOwn(shape.each as object, step)),
  );
  return [steps.slice(0, length).join("."), ...joinNames(steps.slice(length), shape.each)];
}

export function expectingGoals(scenario: Scenario, goals: readonly Goal[]): Scenario {
  const expect: Record<string, unknown> = {};
  const add = (steps: string[], expected: unknown) => {
    let holder = expect;
    for (const step of steps.slice(0, -1)) {
      if (!Object.hasOwn(holder, step) || !isObject(holder[step])) holder[step] = {};
      holder = holder[step] as typeof holder;
    }
    holder[steps[steps.length - 1]] = structuredClone(expected);
  };
  for (const goal of goals) add(stepsOf(goal), goal.is);
  for (const section of ["producers", "groups"] as const) {
    if (clustersOf(scenario).some((cluster) => cluster[section]?.length))
      add([section, "*"], UNDONE_WORK[section]);
  }
  // A mark should not rest on an estimate, unless the teacher asks for that.
  return { exact: true, ...scenario, expect };
}

export const clustersOf = (scenario: Scenario) => [scenario, ...(scenario.clusters ?? [])];

export interface GoalVerdict {
  status: Status;
  /** What the run measured, in words. */
  actual: string;
  /** Why the run cannot tell. */
  unknown: string[];
}

export interface Marking {
  status: Status;
  goals: GoalVerdict[];
  /** Whether every record got through and every fault happened. Every exercise has this goal. */
  workload: GoalVerdict;
}

type Result = Pick<ExpectationResult, "path" | "status" | "actual" | "unknown">;

const reasonsOf = (results: Result[]) => [
  ...new Set(results.flatMap(({ unknown }) => unknown.map(({ text }) => text))),
];

/** A near miss is not rounded, or 19.6 would miss a goal of 20 as "20". */
function actualText({ path, actual, expected, status }: ExpectationResult): string {
  const text = formatFact(path, actual);
  const bounds = isObject(expected) ? Object.values(expected) : [expected];
  if (
    status !== "fail" ||
    typeof actual !== "number" ||
    !bounds.some((bound) => formatFact(path, bound) === text)
  )
    return text;
  const unit = /Ms(\.|$)/.test(path) ? " ms" : path.endsWith("Bytes") ? " B" : "";
  return `${actual}${unit}`;
}

/** `report` is of the variant's scenario, with an answer's settings. */
export function markRun({ goals, scenario }: Variant, report: Report): Marking {
  const paths = goals.map(pathOf);
  const verdicts = paths.map((path): GoalVerdict => {
    const result = report.expectations.find((one) => one.path === path);
    if (!result) throw new Error(`The run did not expect ${path}.`);
    return { status: result.status, actual: actualText(result), unknown: reasonsOf([result]) };
  });
  const hasGoal = (path: string) =>
    paths.includes(path) || paths.includes(path.replace(/^producers\..+\./, "records."));
  const undone = [...report.expectations, ...unprocessed(scenario, report, hasGoal)].filter(
    ({ path, status }) => status !== "pass" && !hasGoal(path),
  );
  const workload: GoalVerdict = {
    status: gravestStatus(undone.map(({ status }) => status)),
    actual: undone
      .filter(({ status }) => status === "fail")
      .map(
        ({ path, actual }) =>
          `${path.replace(/^\w+\./, "").replace(/\.(?=[^.]+$)/, " ")} ${formatFact(path, actual)}`,
      )
      .join(", "),
    unknown: reasonsOf(undone),
  };
  return {
    status: gravestStatus([...verdicts, workload].map(({ status }) => status)),
    goals: verdicts,
    workload,
  };
}

/** A producer may give a topic with its weight. */
type Topic = string | { name: string };

/** A group that commits before it processes can end with no lag, and with its records still in hand. */
function unprocessed(scenario: Scenario, report: Report, hasGoal: (path: string) => boolean): Result[] {
  const nameOf = (topic: Topic) => (typeof topic === "string" ? topic : topic.name);
  return clustersOf(scenario).flatMap(({ producers = [], groups = [] }) =>
    groups.flatMap(({ name, topics }): Result[] => {
      if (hasGoal(`groups.${name}.lag`)) return [];
      const writers = producers
        .filter((one) =>
          ((one.topics ?? [one.topic]) as Topic[]).every((topic) => topics.includes(nameOf(topic))),
        )
        .map((one) => report.producers[one.name]);
      const due = sumOf(writers, ({ acked, lost, aborted }) => acked - lost - aborted);
      const { processed, skipped, lag } = report.groups[name];
      if (lag > 0 || processed + skipped >= due) return [];
      return [
        { path: `groups.${name}.processed`, status: "fail", actual: `${processed} of ${due}`, unknown: [] },
      ];
    }),
  );
}
