import type { Suite } from "../../common/formats/junit.ts";
import {
  gravestStatus,
  type Outcome,
  type Remedy,
  type Report,
  run,
  runSeeds,
  type Scenario,
  type Status,
  tryRemedies,
} from "../../sim/index.ts";
import { exitStatusOf, InputError } from "../failures.ts";
import { checkDistinct, checkOutput, writeOutput } from "../files.ts";
import { type LoadedScenario, loadScenario, type ScenarioOptions } from "../input/load-scenario.ts";
import { describeOutcome } from "../output/outcome-text.ts";
import { Progress } from "../output/progress.ts";
import { describeRemedies } from "../output/remedies-text.ts";
import { readPageTemplate, replayPage, textToReplay } from "../output/replay-page.ts";
import { describeSeeds } from "../output/seeds-text.ts";
import { print, printable, toJson } from "../output/terminal.ts";

interface RunOptions extends ScenarioOptions {
  full?: boolean;
  json?: boolean;
  seeds?: number;
  remedies?: boolean;
  events?: string;
  metrics?: string;
  html?: string;
  junit?: string;
}

/** One scenario, on one seed or on several. */
interface Played {
  name: string;
  /** What `--json` prints. */
  result: { status: Status; expectations: unknown[]; remedies?: Remedy[] };
  lines(): string[];
  /** The run that remedies are tried on. */
  worst(): Report;
}

type OnReport = (name: string, report: Report) => void;

export async function runCommand(names: string[], options: RunOptions): Promise<void> {
  const several = names.length > 1;
  checkOptions(names, options);
  // All are read first, so that a mistake in the last does not wait for the others to run.
  const loaded: LoadedScenario[] = [];
  for (const name of names) loaded.push(await loadScenario(name, options));

  const junit =
    options.junit === undefined
      ? null
      : { path: options.junit, ...(await import("../../common/formats/junit.ts")) };
  const suites: Suite[] = [];
  const onReport: OnReport = (name, report) => junit && suites.push(junit.suiteOfRun(name, report));
  const all: Pick<Played, "name" | "result">[] = [];
  for (const each of loaded) {
    const { name, result, lines, worst } =
      options.seeds === undefined
        ? await playOnce(each, options, onReport)
        : playSeeds(each, options.seeds, options, onReport);
    if (!options.json) print(lines());
    if (options.remedies) {
      const report = worst();
      result.remedies = remediesFor({ ...each.scenario, seed: report.seed }, report);
      if (!options.json) print(["", ...describeRemedies(result.remedies, report)]);
    }
    if (several && !options.json) print([""]);
    all.push({ name, result });
  }

  if (junit) await writeOutput(junit.path, junit.junitXml(suites));
  const results = all.map(({ result }) => result);
  process.exitCode = exitStatusOf[gravestStatus(results.map(({ status }) => status))];
  if (options.json) print([toJson(several ? results : results[0], 2)]);
  else if (several) print(summaryOf(all));
}

function checkOptions(names: string[], { events, metrics, html, junit, seeds, set = [] }: RunOptions): void {
  checkDistinct({ events, metrics, html, junit });
  for (const output of [events, metrics, html].filter((path) => path !== undefined)) {
    if (names.length > 1) throw new InputError(`${output}: One file holds one run. Name a single scenario.`);
    if (seeds !== undefined)
      throw new InputError(`${output}: One file holds one run. Give --seed in place of --seeds.`);
    checkOutput(output, names);
  }
  if (junit !== undefined) checkOutput(junit, names);
  if (seeds !== undefined && set.some((assignment) => /^\s*seed\s*=/.test(assignment)))
    throw new InputError("--seeds plays seeds 1 to N. Leave out --set seed.");
}

async function playOnce(loaded: LoadedScenario, options: RunOptions, onReport: OnReport): Promise<Played> {
  const { name, scenario } = loaded;
  const outcome = withProgress(name, (progress) =>
    run(scenario, {
      onProgress: (share) => (share > 0 ? progress.update(share) : progress.say("Starting the nodes")),
    }),
  );
  const { report } = outcome;
  onReport(name, report);
  await writeFilesOf(outcome, loaded, options);
  return {
    name,
    result: { ...report },
    lines: () => describeOutcome(outcome, name, options),
    worst: () => report,
  };
}

function playSeeds(
  { name, scenario }: LoadedScenario,
  seeds: number,
  options: RunOptions,
  onReport: OnReport,
): Played {
  const summary = withProgress(name, (progress) =>
    runSeeds(scenario, seeds, (report) => {
      onReport(`${name}, seed ${report.seed}`, report);
      progress.update(report.seed / seeds);
    }),
  );
  return {
    name,
    result: summary,
    lines: () => describeSeeds(summary, name, options),
    worst: () => run({ ...scenario, seed: summary.worstSeed }).report,
  };
}

async function writeFilesOf(outcome: Outcome, loaded: LoadedScenario, options: RunOptions): Promise<void> {
  const { events, metrics, html } = options;
  if (events !== undefined) {
    await writeOutput(events, outcome.events.map((event) => `${toJson(event)}\n`).join(""));
  }
  if (metrics !== undefined) {
    const { metricsFile } = await import("../output/metrics-file.ts");
    await writeOutput(metrics, metricsFile(metrics, outcome.metrics));
  }
  if (html !== undefined) {
    await writeOutput(html, replayPage(await readPageTemplate(), textToReplay(loaded, options)));
  }
}

function remediesFor(scenario: Scenario, report: Report): Remedy[] {
  return withProgress("remedies", (progress) => {
    let best: Remedy[] = [];
    for (best of tryRemedies(scenario, report)) progress.say(`Trying remedies: ${best.length} so far`);
    return best;
  });
}

function withProgress<Result>(label: string, work: (progress: Progress) => Result): Result {
  const progress = new Progress(label);
  try {
    return work(progress);
  } finally {
    progress.clear();
  }
}

/** A scenario without expectations has only run, and is not counted as a pass. */
function summaryOf(all: Pick<Played, "name" | "result">[]): string[] {
  const judged = all.filter(({ result }) => result.expectations.length > 0);
  const [passed, failed, unknown] = (["pass", "fail", "unknown"] as const).map((status) =>
    judged.filter(({ result }) => result.status === status).map(({ name }) => printable(name)),
  );
  const counts = [
    `${passed.length} passed, ${failed.length} failed`,
    ...(unknown.length > 0 ? [`${unknown.length} cannot tell`] : []),
    ...(judged.length < all.length ? [`${all.length - judged.length} without expectations`] : []),
  ];
  return [
    counts.join(", "),
    ...failed.map((name) => `  ${name}`),
    ...unknown.map((name) => `  ${name} (cannot tell)`),
  ];
}
