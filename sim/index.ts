// The library's public face. The page and the command line import nothing else from the engine.

import { decided, Simulation } from "./cluster/simulation.ts";
import type { Outcome } from "./observe/outcome.ts";
import type { DescribedCluster } from "./observe/tables/from-observer.ts";
import type { Report } from "./report/report.ts";
import { planScenario, type Scenario } from "./scenario/index.ts";
import type { Plan } from "./scenario/plan/plan.ts";
import { clustersAt } from "./study/clusters-at.ts";

export interface RunOptions {
  /** Plays every request, and skips no steady stretch. The default is the scenario's own `exact`. */
  exact?: boolean;
  /**
   * Called as the run goes, with the share of its duration that has passed. That is 0 while the nodes start.
   * It begins again if an expectation needs an exact run after one that skipped.
   */
  onProgress?(fraction: number): void;
}

const PROGRESS_STEPS = 1000;

/** Runs a scenario and returns its report. Throws a ScenarioError if the scenario is not valid. */
export function simulate(scenario: Scenario, options?: RunOptions): Report {
  return run(scenario, options).report;
}

/** As `simulate`, with the notable events, the story and the time series beside the report. */
export function run(scenario: Scenario, { exact, onProgress }: RunOptions = {}): Outcome {
  const plan = planScenario(scenario);
  plan.exact = exact ?? plan.exact;
  return decided(plan, (each) => played(each, onProgress));
}

function played(plan: Plan, onProgress: RunOptions["onProgress"]): Simulation {
  let isBuilt = false;
  const simulation = new Simulation(
    plan,
    onProgress && { state: ({ type }) => !isBuilt && type === "process" && onProgress(0) },
  );
  isBuilt = true;
  for (let step = 1; onProgress && step <= PROGRESS_STEPS; step++) {
    simulation.runUntil(Math.floor((plan.durationUs * step) / PROGRESS_STEPS));
    onProgress(step / PROGRESS_STEPS);
  }
  return simulation;
}

/** The main cluster as an operator's tools would find it, `atMs` into a scenario. */
export function stateAt(scenario: Scenario, atMs: number): DescribedCluster {
  return clustersAt(scenario, atMs)[0];
}

export { limitMemory, type MemoryLimit } from "./cluster/memory/limit.ts";
export { gravestStatus } from "./cluster/verdict.ts";
export * from "./course/index.ts";
export * from "./exercise/index.ts";
export { type Imported, type ImportOptions, importFiles } from "./import/index.ts";
export { type FileUse, type ImportNote, importHeadings, type SourceFile } from "./import/inventory.ts";
export { readCluster } from "./import/read-cluster.ts";
export {
  type Gap,
  type GroupReading,
  noReadings,
  type Readings,
  type SettingReading,
} from "./import/readings/readings.ts";
export { type Choice, ChoiceError } from "./import/recognise/choice.ts";
export { looksLikeScenario } from "./import/recognise/formats.ts";
export { isWorthReading, skippedFolders } from "./import/recognise/paths.ts";
export { pairsOf as propertiesOf } from "./import/syntax/pairs.ts";
export { toolOutputIn } from "./import/tool-output/index.ts";
export { groupedBy } from "./kernel/collections.ts";
export { byteSize, clockReading, counted, figure, roughSpan, span } from "./kernel/wording.ts";
export * from "./lesson/index.ts";
export { describeBatches } from "./observe/explain/compression.ts";
export { describeReassignment } from "./observe/explain/findings/copying.ts";
export { describeSkipping } from "./observe/explain/skipping.ts";
export type { StoryLine } from "./observe/explain/story.ts";
export { type MetricSeries, rounded } from "./observe/metrics/sampler.ts";
export { ENGINE_VERSION, type Outcome } from "./observe/outcome.ts";
export * from "./observe/replay/index.ts";
export * from "./observe/tables/index.ts";
export { InvariantError } from "./observe/view/invariants.ts";
export { chainOf, type EventOf, type EventType, type NotableEvent } from "./observe/view/notable-event.ts";
export { crashes, faultKindOf, plainFaults, plainKindOf, takesDown } from "./protocol/faults.ts";
export { keyHash } from "./protocol/hashes.ts";
export { type MetricName, metricDefinitions } from "./protocol/metrics.ts";
export type * from "./report/report.ts";
export * from "./scenario/index.ts";
export { formatScenario } from "./scenario/read/format.ts";
export { type Origin, type Origins, originOf, scenarioOrigins } from "./scenario/read/origins.ts";
export { captureCloseUp, captureGroupMessages } from "./study/close-up.ts";
export type { FigureRange, FigureRanges } from "./study/figure-ranges.ts";
export { HeadStart } from "./study/head-start.ts";
export * from "./study/index.ts";
export { type LifeStep, type RecordLife, traceRecord } from "./study/record-life.ts";
export { Recorder } from "./study/recorder.ts";
export { type Remedy, tryRemedies } from "./study/remedies.ts";
export { runSeeds, type SeedsSummary, type Share } from "./study/seeds.ts";
