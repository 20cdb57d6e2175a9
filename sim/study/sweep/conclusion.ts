// What a sweep's figures come to, and what must be said beside them.

import { gravestStatus } from "../../cluster/verdict.ts";
import { distinct, groupedBy, sumOf } from "../../kernel/collections.ts";
import { agreeing, counted, listed, percent, sentences } from "../../kernel/wording.ts";
import { promiseNames } from "../../protocol/settings/consequences.ts";
import type { Status } from "../../report/report.ts";
import { planScenario } from "../../scenario/plan/planner.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { coverageNotes, describeAction, faultsOf, sessionMsOf, writesOf } from "../faults.ts";
import { goalsOf, notesOnGoals } from "../judge/goals.ts";
import { noteOnLimits } from "../judge/harm.ts";
import { effectiveSettings, type Grid, settingsText } from "./cells.ts";
import { type DrillName, drills, LAG_SECONDS, OUTAGE_SECONDS } from "./drill.ts";
import type { CellSummary, SweepSummary } from "./summary.ts";
import { confidenceInterval, type Tally } from "./tally.ts";

interface Swept {
  scenario: Scenario;
  grid: Grid;
  drills: DrillName[];
  seeds: number;
}

type Conclusion = Pick<
  SweepSummary,
  "cheapest" | "defeatedBy" | "status" | "passed" | "unknown" | "conclusion" | "notes"
>;

export function conclude(swept: Swept, cells: CellSummary[], tallies: Tally[]): Conclusion {
  const hasGoals = goalsOf(swept.grid.cells[0].plan.expectations).length > 0;
  const goal = hasGoals ? 'keeps every promise and meets "expect"' : "keeps every promise";
  const best = cheapestOf(cells.filter(({ status, check }) => status === "pass" && check === "pass"));
  const undecided = cells.filter(({ status }) => status === "unknown");
  const ofBest: Status = best ? "pass" : undecided.length > 0 ? "unknown" : "fail";
  // Goals are asked of every cell, so that a sweep can gate on all of them at once.
  const missesGoal = cells.some(({ broken }) =>
    broken.some((name) => !promiseNames.some((each) => each === name)),
  );
  const status = gravestStatus([
    ofBest,
    missesGoal ? "fail" : hasGoals && undecided.length > 0 ? "unknown" : "pass",
  ]);
  const reasons = distinct(undecided.flatMap(({ reason }) => reason ?? []));
  const common = {
    status,
    passed: status === "pass",
    unknown: status === "unknown" ? reasons.map((text) => ({ text })) : [],
    notes: notesOn(swept, cells, tallies),
  };
  if (best) {
    const runs = best.runs - best.runsNotCounted;
    const conclusion = sentences(
      `The cheapest that ${goal} is ${settingsText(best.settings)}.`,
      `It passes check, and none of its ${counted(runs, "run")} failed, which puts its failure rate under these faults below ${percent(confidenceInterval(0, runs)[1])}.`,
    );
    return { cheapest: cells.indexOf(best), defeatedBy: [], conclusion, ...common };
  }
  const hopeful = cheapestOf(undecided);
  if (hopeful) {
    const conclusion = `Cannot tell. Neither these faults nor check broke a promise with ${settingsText(hopeful.settings)}, but that is not enough. ${hopeful.reason}`;
    return { cheapest: null, defeatedBy: [], conclusion, ...common };
  }
  const survivor = cells.findLast(({ runsFailed }) => runsFailed === 0);
  if (survivor) {
    const conclusion = `No combination ${goal}. ${settingsText(survivor.settings)} comes through these faults, but fails check: ${survivor.reason}`;
    return { cheapest: null, defeatedBy: [], conclusion, ...common };
  }
  const { defeatedBy, otherwise } =
    swept.drills.length > 0 ? defeatingDrills(swept, cells) : defeatingFaults(swept, cells);
  const conclusion = sentences(
    `No combination ${goal} in every run.`,
    defeatedBy.length > 0
      ? `What defeats them all: ${defeatedBy.join("; ")}.`
      : "No one fault defeats them all.",
    otherwise &&
      `${agreeing(defeatedBy, "That", "Those")} aside, no run failed with ${settingsText(otherwise.settings)}.`,
  );
  return { cheapest: null, defeatedBy, conclusion, ...common };
}

/** Fewest replicas, since they are what is paid for; then the lowest latency; then the shortest stalls. */
export function cheapestOf(cells: CellSummary[]): CellSummary | undefined {
  const replicas = ({ effective }: CellSummary) =>
    Math.max(...effective.replicationFactor.split("/").map(Number));
  const fewest = cells.filter((cell) => replicas(cell) === Math.min(...cells.map(replicas)));
  const quickest = Math.min(...fewest.map(({ cost }) => cost.latencyMs));
  // Within a twentieth, latencies differ by chance.
  return fewest
    .filter(({ cost }) => cost.latencyMs <= quickest * 1.05)
    .sort((a, b) => a.unableToWriteMs.mean - b.unableToWriteMs.mean)[0];
}

interface Defeat {
  defeatedBy: string[];
  otherwise?: CellSummary;
}

function defeatingDrills({ drills: names }: Swept, cells: CellSummary[]): Defeat {
  const fatal = names.filter((name) => cells.every(({ byDrill }) => byDrill[name].runsFailed > 0));
  const rest = names.filter((name) => !fatal.includes(name));
  const survivors = cells.filter(({ byDrill }) => rest.every((name) => byDrill[name].runsFailed === 0));
  return {
    defeatedBy: fatal.map((name) => drills[name].title),
    otherwise: fatal.length > 0 && rest.length > 0 ? cheapestOf(survivors) : undefined,
  };
}

/** The faults to which every cell's worst run is traced, or else those of a seed on which every cell fails. */
function defeatingFaults({ grid }: Swept, cells: CellSummary[]): Defeat {
  const inAll = <Item>(read: (cell: CellSummary) => Item[]) =>
    read(cells[0]).filter((item) => cells.every((cell) => read(cell).includes(item)));
  const causes = inAll(({ worst }) => worst?.causes ?? []);
  if (causes.length > 0) return { defeatedBy: [listed(causes, 5)] };
  const [seed] = inAll((cell) => cell.failingSeeds);
  if (seed === undefined) return { defeatedBy: [] };
  const faults = faultsOf(planScenario({ ...grid.cells[0].scenario, seed })).map(describeAction);
  return { defeatedBy: faults.length > 0 ? [`on seed ${seed}, ${listed(faults, 5)}`] : [] };
}

function notesOn(
  { scenario, grid, drills: names, seeds }: Swept,
  cells: CellSummary[],
  tallies: Tally[],
): string[] {
  const plans = grid.cells.map(({ plan }) => plan);
  const hasFaults = plans.some((plan) => faultsOf(plan).length > 0);
  const runsThat = (read: (tally: Tally) => number, text: string) => {
    const count = sumOf(tallies, read);
    return count > 0 && `${counted(count, "run")} ${text}`;
  };
  const outlastsDrill = plans
    .flatMap(({ clusters }) => clusters)
    .some(
      (cluster) =>
        sessionMsOf(cluster) >= (OUTAGE_SECONDS - 2) * 1000 ||
        cluster.brokerConfig["replica.lag.time.max.ms"] * 1.5 > LAG_SECONDS * 1000,
    );
  const struck = names.length > 0 ? writesOf(plans[0]).length : 0;
  const played = listed(
    names.map((name) => drills[name].title),
    Infinity,
  );
  const asWritten = JSON.stringify(effectiveSettings(planScenario(scenario)));
  const notModelled = distinct(plans.flatMap((plan) => plan.notModelled));
  return [
    names.length > 0 &&
      `${hasFaults ? "Beside the scenario's own faults," : "The scenario has no faults, so"} each seed plays the built-in drill, one fault to a run: ${played}.`,
    ...(names.length > 0 ? coverageNotes(plans[0], "seeds") : []),
    seeds < struck &&
      `With ${counted(seeds, "seed")}, not every cluster has had its turn. Give --seeds ${struck} or more.`,
    names.length > 0 &&
      !names.includes("blackout") &&
      "Power to every server at once is cut only with --drill all.",
    names.length > 0 &&
      outlastsDrill &&
      "A session timeout or lag time here outlasts the drill's faults, so they may cause no failover. Try longer ones in a timeline, or explore.",
    "These are rates under these faults, not yearly odds.",
    runsThat((tally) => tally.runsWithoutEffect, "did not count, because the fault had no effect."),
    noteOnLimits(tallies.flatMap(({ limits }) => [...limits])),
    ...notesOnGoals(plans[0].expectations),
    ...[...groupedBy(cells.entries(), ([, { reason }]) => reason)].map(
      ([reason, rows]) =>
        reason !== null &&
        rows.length < cells.length &&
        `${agreeing(rows, "Row", "Rows")} ${listed(
          rows.map(([place]) => place + 1),
          6,
        )}${rows[0][1].check === "fail" ? ", under check" : ""}: ${reason}`,
    ),
    !cells.some(({ effective }) => JSON.stringify(effective) === asWritten) &&
      'No row has the settings as they are written. "highwater check" judges those.',
    notModelled.length > 0 && `Not modelled: ${listed(notModelled, 12)}.`,
    ...grid.notes,
  ].filter((note) => note !== false);
}
