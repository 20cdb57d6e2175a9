// "What prevents it": never advice, only what the same run measured under another setting.

import { Simulation } from "../cluster/simulation.ts";
import { sumOf } from "../kernel/collections.ts";
import { figure, listed, span } from "../kernel/wording.ts";
import type { Report } from "../report/report.ts";
import { applySettings, type Plan, planScenario, type Scenario, ScenarioError } from "../scenario/index.ts";
import { candidatesFor, type Harm } from "./remedy-candidates.ts";
import { assignmentsOf, type Settings } from "./settings.ts";

export interface Remedy {
  /** "acks=all" */
  label: string;
  /** As for `--set`. */
  settings: Settings;
  /** The title of the finding that it was tried against. */
  against: string;
  /** It took away a tenth of the harm or more. */
  helps: boolean;
  /** "0 lost (was 14,120)" */
  effect: string;
  /** What got worse: "writes stall for 30.1 s (was 19.4 s)". */
  cost: string | null;
}

interface Measure {
  of(report: Report): number;
  spell(value: number): string;
  says(value: string): string;
  /** A rise of less than this is no cost. */
  least: number;
}

const most = <T>(things: Record<string, T>, amount: (thing: T) => number) =>
  Object.values(things).reduce((highest, thing) => Math.max(highest, amount(thing)), 0);

const overGroups =
  (field: "skipped" | "readAborted" | "outOfOrder" | "reprocessed" | "idleMembers" | "rebalances" | "lag") =>
  (report: Report) =>
    sumOf(Object.values(report.groups), (group) => group[field]);

const overOutputs = (field: "missing" | "repeated") => (report: Report) =>
  sumOf(Object.values(report.groups), ({ output }) => output?.[field] ?? 0);

const overTransactions = (field: "torn" | "failed") => (report: Report) =>
  sumOf(Object.values(report.producers), ({ transactions }) => transactions[field]);

/** An open transaction that is not hanging ends by itself, so what waits behind it is no harm. */
const behindHanging = ({ findings, partitions }: Report) =>
  findings.some(({ kind }) => kind === "hanging-transaction")
    ? sumOf(Object.values(partitions), (each) => each.highWatermark - each.lastStableOffset)
    : 0;

const count = (of: Measure["of"], what: string): Measure => ({
  of,
  spell: figure,
  says: (value) => `${value} ${what}`,
  least: 1,
});
const time = (of: Measure["of"], what: string, least = 1000): Measure => ({
  of,
  spell: span,
  says: (value) => `${what} ${value}`,
  least,
});

/** The gravest first. */
const measures: Record<Harm | "copies", Measure> = {
  lost: count(({ records }) => records.lost, "lost"),
  skipped: count(overGroups("skipped"), "skipped"),
  torn: count(overTransactions("torn"), "transactions not atomic"),
  missing: count(overOutputs("missing"), "outputs missing"),
  repeated: count(overOutputs("repeated"), "outputs repeated"),
  readAborted: count(overGroups("readAborted"), "aborted records processed"),
  hanging: count(behindHanging, "records behind a hanging transaction"),
  duplicated: count(({ records }) => records.duplicated, "duplicated"),
  reordered: count(({ records }) => records.reordered, "reordered"),
  outOfOrder: count(overGroups("outOfOrder"), "processed out of order"),
  refused: count(({ records }) => records.failed + records.notOffered, "failed or never sent"),
  failedTransactions: count(overTransactions("failed"), "transactions failed"),
  offline: time(({ partitions }) => most(partitions, (each) => each.leaderlessMs), "no leader for"),
  directories: count(({ events }) => events["log-dir-failed"] ?? 0, "log directories failed"),
  stall: time(({ producers }) => most(producers, (each) => each.longestStallMs), "writes stall for"),
  reprocessed: count(overGroups("reprocessed"), "reprocessed"),
  pause: time(({ groups }) => most(groups, (each) => each.longestPauseMs), "reads pause for"),
  coordinatorless: time(({ groups }) => most(groups, (each) => each.coordinatorlessMs), "no coordinator for"),
  lag: { ...count(overGroups("lag"), "records behind"), least: 1000 },
  delay: time(
    ({ groups, producers }) =>
      Math.max(
        most(groups, (each) => each.endToEndMs.p99),
        most(producers, (each) => each.latencyMs.p99),
      ),
    "records delayed by",
    // The stalls and pauses above tell of it as a cost.
    Infinity,
  ),
  rebalances: {
    ...count(overGroups("rebalances"), "rebalances"),
    says: (value) => `${value} rebalance${value === "1" ? "" : "s"}`,
  },
  idle: count(overGroups("idleMembers"), "idle consumers"),
  latency: time(({ producers }) => most(producers, (each) => each.latencyMs.p99), "p99 latency of", 0.1),
  copies: count(({ brokers }) => sumOf(Object.values(brokers), (each) => each.replicas), "replicas to store"),
};

const MAX_TRIES = 5;
const MAX_COSTS = 2;
const NOTICEABLE = 0.1;

/** Tries each likely setting against the gravest finding that has any. After each, yields all so far, best first. */
export function* tryRemedies(given: Scenario, report: Report): Generator<Remedy[]> {
  const scenario = { ...given, expect: {} };
  const plan = planScenario(scenario);
  for (const { kind, title } of report.findings) {
    const { harm, candidates } = candidatesFor(kind, plan, report);
    const tries = distinctChanges(scenario, plan, candidates).slice(0, MAX_TRIES);
    if (tries.length === 0 || measures[harm].of(report) === 0) continue;
    const results: { remedy: Remedy; left: number }[] = [];
    for (const { settings, changed } of tries) {
      const after = new Simulation(changed).finish().report;
      // A run in which the fault never happened proves nothing.
      if ((after.events["action-skipped"] ?? 0) > (report.events["action-skipped"] ?? 0)) continue;
      const remedy = { ...judge(settings, harm, report, after), against: title };
      // Rounded, so that a few milliseconds do not put a larger change before a smaller one.
      const left = remedy.helps ? Number(measures[harm].of(after).toPrecision(2)) : Infinity;
      results.push({ remedy, left });
      yield results.toSorted((a, b) => a.left - b.left || 0).map((result) => result.remedy);
    }
    return;
  }
}

/** Null if this release or this cluster does not take the settings. */
function planWith(scenario: Scenario, settings: Settings): Plan | null {
  try {
    return planScenario(applySettings(scenario, assignmentsOf(settings)));
  } catch (error) {
    if (error instanceof ScenarioError) return null;
    throw error;
  }
}

/** Leaves out each setting that is in force already, and each candidate that then repeats another. */
function distinctChanges(scenario: Scenario, plan: Plan, candidates: readonly Settings[]) {
  const seen = new Set([essenceOf(plan)]);
  return candidates.flatMap((candidate) => {
    const changed = planWith(scenario, candidate);
    const essence = essenceOf(changed);
    if (!changed || seen.has(essence)) return [];
    seen.add(essence);
    let settings = candidate;
    for (const name of Object.keys(candidate)) {
      const { [name]: _, ...others } = settings;
      if (essenceOf(planWith(scenario, others)) === essence) settings = others;
    }
    return { settings, changed };
  });
}

function essenceOf(plan: Plan | null): string {
  // A replication factor that is set again drops the assignment, which is no change worth a run.
  return JSON.stringify(plan?.clusters ?? null, (name, value) => (name === "assignment" ? undefined : value));
}

function judge(settings: Settings, harm: Harm, before: Report, after: Report): Omit<Remedy, "against"> {
  const against = ({ of, spell, says }: Measure) => `${says(spell(of(after)))} (was ${spell(of(before))})`;
  const target = measures[harm];
  const doubt = doubtOn(harm, before, after);
  const helps = doubt === null && target.of(after) <= target.of(before) * (1 - NOTICEABLE);
  const costs = Object.values(measures).filter(
    (each) =>
      each !== target &&
      each.of(after) - each.of(before) >= Math.max(each.least, each.of(before) * NOTICEABLE),
  );
  const isSame = target.spell(target.of(after)) === target.spell(target.of(before));
  return {
    label: listed(assignmentsOf(settings), Infinity),
    settings,
    helps,
    effect: isSame ? `still ${target.says(target.spell(target.of(after)))}` : against(target) + (doubt ?? ""),
    cost: costs.slice(0, MAX_COSTS).map(against).join(", ") || null,
  };
}

/** Why a better figure is no evidence: nothing got through, or the harm was only put off past the end. */
function doubtOn(harm: Harm, before: Report, { records, settled }: Report): string | null {
  if (records.acked === 0 && before.records.acked > 0) return ", but no record was acknowledged";
  const isPutOff = harm === "lost" && !settled && records.atRisk >= before.records.lost * NOTICEABLE;
  if (isPutOff) return `, but ${figure(records.atRisk)} were still at risk at the end`;
  // A larger buffer or a longer timeout can turn refused records into waiting ones.
  const isWaiting =
    harm === "refused" &&
    records.pending - before.records.pending >= measures.refused.of(before) * NOTICEABLE;
  return isWaiting ? `, but ${figure(records.pending)} were still waiting at the end` : null;
}
