import { distinct } from "../kernel/collections.ts";
import type { Outcome, UnjudgedOutcome } from "../observe/outcome.ts";
import {
  type Checked,
  checkExpectations,
  isAboutTheOthers,
  withSkippedActions,
} from "../report/expectations.ts";
import type { ExpectationResult, Report, Status } from "../report/report.ts";
import type { Plan } from "../scenario/plan/plan.ts";
import { claimOf, type Doubt, writersIn } from "./doubts/doubt.ts";
import { ignoredDoubts } from "./doubts/ignored.ts";
import { noEvidenceDoubts } from "./doubts/no-evidence.ts";
import { orderDoubts } from "./doubts/order.ts";
import { skippedAheadDoubts } from "./doubts/skipped-ahead.ts";
import { unfinishedDoubts } from "./doubts/unfinished.ts";

/** A `*` that matches more names than this is reported by its first failures, or in one line if it holds. */
const MAX_LISTED = 100;

/** A failure outranks "cannot tell", and that outranks a pass. */
export function gravestStatus(statuses: readonly Status[]): Status {
  return (["fail", "unknown"] as const).find((status) => statuses.includes(status)) ?? "pass";
}

export interface Judgement {
  outcome: Outcome;
  /** Some expectation is undecided because stretches were skipped. */
  needsExactRun: boolean;
}

/** Holds the report against the scenario's `expect`. */
export function judged(plan: Plan, { unfinished, ...outcome }: UnjudgedOutcome): Judgement {
  const { report } = outcome;
  const all = withSkippedActions(plan.expectations, report);
  const checked = checkExpectations(
    all.filter((each) => !isAboutTheOthers(each)),
    report,
  );
  const doubts = checked.length > 0 ? doubtsOn(checked, plan, report, unfinished) : [];
  const first = withResults(
    report,
    checked.flatMap((each) => resultsOf(each, doubts)),
  );
  const last = checkExpectations(all.filter(isAboutTheOthers), first).flatMap((each) => resultsOf(each, []));
  const ofSkipping = doubts.filter((doubt) => doubt.needsExactRun);
  return {
    outcome: { ...outcome, report: withResults(report, [...first.expectations, ...last]) },
    needsExactRun: checked.some(({ expected, values }) =>
      values.some((value) => raisedBy(value, expected, ofSkipping).length > 0),
    ),
  };
}

function raisedBy(
  { path, actual, holds }: Checked["values"][number],
  expected: unknown,
  doubts: readonly Doubt[],
): Doubt[] {
  const claim = claimOf(path, expected, actual);
  return doubts.filter((doubt) => (holds ? doubt.couldBreak(claim) : doubt.couldMend?.(claim)));
}

function doubtsOn(
  checked: Checked[],
  plan: Plan,
  report: Report,
  unfinished: UnjudgedOutcome["unfinished"],
): Doubt[] {
  const claims = checked.flatMap(({ expected, values }) =>
    values.map(({ path, actual }) => claimOf(path, expected, actual)),
  );
  const writers = writersIn(plan);
  const isForeseen = claims.some(({ section, expected }) => section === "settled" && expected === false);
  return [
    ...unfinishedDoubts(unfinished, writers, isForeseen),
    ...noEvidenceDoubts(report, claims),
    ...ignoredDoubts(plan, writers),
    ...skippedAheadDoubts(plan, report),
    ...orderDoubts(plan, report, writers, unfinished),
  ];
}

function resultsOf(
  { path: given, expected, values }: Checked,
  doubts: readonly Doubt[],
): ExpectationResult[] {
  const results = values.map((value): ExpectationResult => {
    const { path, actual, holds } = value;
    const unknown = raisedBy(value, expected, doubts).map(({ text }) => ({ text }));
    const status = unknown.length > 0 ? "unknown" : holds ? "pass" : "fail";
    return { path: path.join("."), expected, actual, passed: status === "pass", status, unknown };
  });
  if (results.length <= MAX_LISTED) return results;
  const gravest = gravestStatus(results.map(({ status }) => status));
  if (gravest !== "pass") return results.filter(({ status }) => status === gravest).slice(0, MAX_LISTED);
  return [{ ...results[0], path: given.join("."), actual: `as expected in all ${results.length}` }];
}

function withResults(report: Report, expectations: ExpectationResult[]): Report {
  const status = gravestStatus(expectations.map((each) => each.status));
  const reasons = distinct(expectations.flatMap(({ unknown }) => unknown.map(({ text }) => text)));
  return {
    ...report,
    expectations,
    status,
    unknown: reasons.map((text) => ({ text })),
    passed: status === "pass",
  };
}
