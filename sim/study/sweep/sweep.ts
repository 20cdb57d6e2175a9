// Every combination of some settings, on the same seeds and under the same faults.

import { join } from "shlex";
import { sumOf } from "../../kernel/collections.ts";
import { ENGINE_VERSION } from "../../observe/outcome.ts";
import type { Status } from "../../report/report.ts";
import { planScenario } from "../../scenario/plan/planner.ts";
import { applySettings } from "../../scenario/read/overrides.ts";
import { pastLimit } from "../../scenario/schema/limits.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { assignmentWithoutSecrets, withoutSecrets } from "../../scenario/schema/secrets.ts";
import { statusOfCheck } from "../check/check.ts";
import { faultsOf, refuse, writesOf } from "../faults.ts";
import type { Costs } from "../judge/costs.ts";
import { Judge } from "../judge/judge.ts";
import { lengthening } from "../judge/lengthened.ts";
import { doHere, MAX_RUNS, playAll, type Study } from "../study.ts";
import { resultsOf, type Work } from "../work.ts";
import { effectiveSettings, type Grid, standardGrid, variedGrid } from "./cells.ts";
import { cheapestOf, conclude } from "./conclusion.ts";
import { type DrillName, drills, drillsCalled, usualDrills, withDrill } from "./drill.ts";
import { type Measurement, measure } from "./measure.ts";
import { type Checked, statusOfCell, statusOfRuns } from "./status.ts";
import type { CellSummary, RunsSummary, SweepSummary } from "./summary.ts";
import { confidenceInterval, type RunCount, Tally } from "./tally.ts";

export interface SweepOptions {
  /** Each as `NAME=A,B`. Without any, the standard question of replication factor, acks and min ISR. */
  vary?: string[];
  /** How many, counted from the scenario's own. By default, enough for 100 runs of each cell. */
  seeds?: number;
  /** By name, or "all". By default, the usual ones if the scenario has no faults. */
  drills?: string[];
  /** For the replay commands: where the scenario came from, and the `--set`s that it has already been given. */
  source?: string;
  set?: string[];
}

const USUAL_RUNS_PER_CELL = 100;

const toThreeDigits = (value: number) => Number(value.toPrecision(3));

const NO_COSTS: Costs = { latencyMs: 0, disk: 0, network: 0, crossRack: 0 };

export class Sweep implements Study<Measurement, SweepSummary> {
  readonly size: number;
  readonly scenario: Scenario;
  readonly grid: Grid;
  readonly drills: DrillName[];
  readonly firstSeed: number;
  readonly seeds: number;
  readonly judge = new Judge();
  readonly #hasOwnActions: boolean;
  readonly #tallies: Tally[] = [];
  readonly #checked: Checked[] = [];
  #costs: (Costs | null)[] = [];

  constructor(
    scenario: Scenario,
    readonly options: SweepOptions = {},
  ) {
    const { vary = [], set = [] } = options;
    this.scenario = withoutSecrets(scenario);
    this.grid =
      vary.length > 0
        ? variedGrid(this.scenario, vary.map(assignmentWithoutSecrets))
        : standardGrid(this.scenario, set);
    const { cells } = this.grid;
    this.#hasOwnActions = cells.some(({ plan }) => plan.timeline.length > 0);
    const hasOwnFaults = cells.some(({ plan }) => faultsOf(plan).length > 0);
    this.drills = drillsCalled(options.drills ?? (hasOwnFaults ? [] : usualDrills));
    // Refuses a cell that writes nothing now, and not in the middle of the sweep.
    if (this.drills.length > 0) for (const { plan } of cells) writesOf(plan);
    const runsPerSeed = Math.max(1, this.drills.length);
    this.firstSeed = cells[0].plan.seed;
    this.seeds = options.seeds ?? Math.ceil(USUAL_RUNS_PER_CELL / runsPerSeed);
    this.size = cells.length * runsPerSeed * this.seeds;
    if (!Number.isInteger(this.seeds) || this.seeds < 1) refuse("--seeds", "Give a whole number from 1.");
    if (this.size > MAX_RUNS) refuse("--seeds", pastLimit("runs", MAX_RUNS));
  }

  /** Under one fault and one seed, every cell is compared with the same run of the recommended set-up. */
  get runsAlike(): number {
    return this.grid.cells.length;
  }

  /** Cells change fastest, so that they fill evenly. */
  #locate(index: number) {
    const cells = this.grid.cells.length;
    const faults = Math.max(1, this.drills.length);
    const turn = Math.floor(index / cells);
    return { cell: index % cells, fault: turn % faults, seed: this.firstSeed + Math.floor(turn / faults) };
  }

  scenarioOf(index: number): Scenario {
    const { cell, fault, seed } = this.#locate(index);
    const { scenario, plan } = this.grid.cells[cell];
    const seeded = { ...scenario, seed };
    return this.drills.length > 0 ? withDrill(seeded, this.drills[fault], plan) : seeded;
  }

  /** The run's scenario, as long as the judge lets it go on. It is played to find that out. */
  replayOf(index: number): Scenario {
    const scenario = this.scenarioOf(index);
    return applySettings(scenario, this.#lengthening(index, this.play(index)));
  }

  #lengthening(index: number, played?: Measurement): string[] {
    if (!played?.ranOn) return [];
    const scenario = this.scenarioOf(index);
    return lengthening(scenario, planScenario(scenario), played.simulatedMs);
  }

  commandOf(index: number, played?: Measurement): string {
    const { cell, fault, seed } = this.#locate(index);
    const { source = "scenario.json", set = [] } = this.options;
    const assignments = [
      ...set.map(assignmentWithoutSecrets),
      ...this.grid.cells[cell].assignments,
      ...this.#lengthening(index, played),
    ];
    const drill = this.drills.length > 0 ? ["--drill", this.drills[fault]] : [];
    const path = /^-./.test(source) ? `./${source}` : source;
    return join([
      "highwater",
      "run",
      path,
      ...assignments.flatMap((each) => ["--set", each]),
      ...drill,
      "--seed",
      String(seed),
    ]);
  }

  play(index: number): Measurement {
    const trial = { scenario: this.scenarioOf(index) };
    // It takes a report to tell which of several actions did the harm.
    return measure(this.#hasOwnActions ? this.judge.judge(trial) : this.judge.audit(trial));
  }

  add(index: number, measurement: Measurement): void {
    const { cell, fault, seed } = this.#locate(index);
    const tally = this.#tallyOf(cell);
    tally.add({ index, seed, measurement });
    tally.byFault[fault]?.add({ index, seed, measurement });
  }

  /** Made on first use, since a worker plays runs and never adds them. */
  #tallyOf(cell: number): Tally {
    this.#tallies[cell] ??= new Tally(this.drills.length);
    return this.#tallies[cell];
  }

  /** Measures each cell's costs, and checks the cheapest of those that kept their promises until one passes. */
  *conclude(): Work<SweepSummary> {
    const { cells } = this.grid;
    const tasks = cells.map(({ scenario }) => ({ do: "measure-costs" as const, scenario }));
    this.#costs = yield* resultsOf("Measuring the costs", tasks);
    for (;;) {
      const summaries = this.#cellSummaries();
      const having = (wanted: Status) => summaries.filter(({ status }) => status === wanted);
      const passing = having("pass");
      // Every tick is checked. Without one, the cheapest cell that cannot be told may still be shown to fail.
      const best =
        passing.length > 0 ? passing.find(({ check }) => check === null) : cheapestOf(having("unknown"));
      if (!best || best.check !== null) return this.summary();
      const place = summaries.indexOf(best);
      this.#checked[place] = yield* statusOfCheck(cells[place].scenario);
    }
  }

  /** As `conclude`, on this thread. */
  finish(): SweepSummary {
    return doHere(this.conclude(), this.judge);
  }

  /** Of the runs added so far. It recommends nothing before `conclude`. */
  summary(): SweepSummary {
    const { axes, cells: planned } = this.grid;
    const cells = this.#cellSummaries();
    return {
      engineVersion: ENGINE_VERSION,
      title: planned[0].plan.title,
      axes,
      firstSeed: this.firstSeed,
      seeds: this.seeds,
      drills: this.drills.map((name) => ({ name, title: drills[name].title })),
      runs: sumOf(cells, ({ runs }) => runs),
      cells,
      ...conclude(this, cells, this.#tallies),
    };
  }

  #cellSummaries(): CellSummary[] {
    return this.grid.cells.map(({ settings, plan }, place) => {
      const tally = this.#tallyOf(place);
      const { stallMs, ...records } = tally.totals;
      const [low, high] = confidenceInterval(tally.runsWithLoss, tally.runs);
      return {
        settings,
        effective: effectiveSettings(plan),
        ...this.#runsSummary(tally),
        ...statusOfCell(tally, plan, this, this.#checked[place]),
        lossInterval: [toThreeDigits(low), toThreeDigits(high)],
        failingSeeds: [...tally.failingSeeds],
        runsUnsettled: tally.runsUnsettled,
        records,
        worstDuplicated: tally.worstDuplicated,
        unableToWriteMs: { mean: Math.round(stallMs / Math.max(1, tally.runs)), worst: tally.worstStallMs },
        latencyMs: { p50: tally.p50s.percentiles().p50, p99: tally.p99s.percentiles().p50 },
        cost: this.#costs[place] ?? NO_COSTS,
        byDrill: Object.fromEntries(
          this.drills.map((name, fault) => [name, this.#runsSummary(tally.byFault[fault])]),
        ),
      };
    });
  }

  #runsSummary(count: RunCount): RunsSummary {
    const { runs, runsWithLoss, runsFailed, runsWithoutEffect, runsAtLimit, worstLoss, worst } = count;
    const runsNotCounted = runsWithoutEffect + runsAtLimit;
    const counts = { runs, runsWithLoss, runsFailed, runsNotCounted, status: statusOfRuns(count), worstLoss };
    if (!worst) return { ...counts, worst };
    const { index, seed, measurement } = worst;
    const { lost, broken, harm, causes } = measurement;
    const drill = this.drills.at(this.#locate(index).fault) ?? null;
    return {
      ...counts,
      worst: { index, seed, drill, lost, broken, harm, causes, command: this.commandOf(index, measurement) },
    };
  }
}

/** Runs a whole sweep on this thread. Throws a ScenarioError for bad input. */
export function sweep(scenario: Scenario, options?: SweepOptions): SweepSummary {
  return playAll(new Sweep(scenario, options));
}
