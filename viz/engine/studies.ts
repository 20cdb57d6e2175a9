// Checks and sweeps, inside a worker. One worker conducts a study, and the others play its runs.

import { completeInParallel, playInLanes } from "../../common/parallel-work.ts";
import {
  Check,
  type CheckOptions,
  type CheckSummary,
  perform,
  type Scenario,
  type Study,
  Sweep,
  type SweepOptions,
  type SweepSummary,
  type Task,
} from "../../sim/index.ts";

export { formatScenario } from "../../sim/index.ts";

export type Job =
  | { study: "check"; scenario: Scenario; options: CheckOptions }
  | { study: "sweep"; scenario: Scenario; options: SweepOptions };

export type SummaryOf<Kind extends Job> = { check: CheckSummary; sweep: SweepSummary }[Kind["study"]];

export interface StudyProgress {
  /** How many runs are known to be needed at the start, and how many of those have finished. */
  size: number;
  played: number;
  /** After those: what the further runs are for, and how many there have been. */
  further: { purpose: string; runs: number } | null;
  /** A sweep's figures so far. */
  summary: SweepSummary | null;
}

/** A run of the study by its index, or one that its conclusion asks for. */
export type AnyTask = number | Task;

const REPORT_EVERY_MS = 300;

const studyOf = ({ study, scenario, options }: Job): Study<unknown, SummaryOf<Job>> =>
  study === "check" ? new Check(scenario, options) : new Sweep(scenario, options);

export function playerOf(job: Job): (task: AnyTask) => unknown {
  const study = studyOf(job);
  return (task) => (typeof task === "number" ? study.play(task) : perform(task, study.judge));
}

export async function conduct(
  job: Job,
  lanes: number,
  play: (task: AnyTask, lane: number) => Promise<unknown>,
  onProgress: (progress: StudyProgress) => unknown,
): Promise<SummaryOf<Job>> {
  const study = studyOf(job);
  const { size } = study;
  let played = 0;
  let reported = { at: -Infinity, purpose: "" };
  const report = (further: StudyProgress["further"] = null) => {
    const now = { at: performance.now(), purpose: further?.purpose ?? "" };
    if (now.at - reported.at < REPORT_EVERY_MS && now.purpose === reported.purpose) return;
    reported = now;
    onProgress({ size, played, further, summary: study instanceof Sweep ? study.summary() : null });
  };
  report();
  await playInLanes(study, lanes, async (index, lane) => {
    study.add(index, await play(index, lane));
    played++;
    report();
  });
  return completeInParallel(study.conclude(), {
    lanes,
    perform: play,
    onProgress: (purpose, runs) => report({ purpose, runs }),
  });
}

/** The scenario of one of a sweep's runs. */
export const sweptScenario = (scenario: Scenario, options: SweepOptions, index: number): Scenario =>
  new Sweep(scenario, options).replayOf(index);
