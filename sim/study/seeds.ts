// One scenario on seeds 1 to N: how far each figure moves, and how often each thing goes wrong.

import { decided } from "../cluster/simulation.ts";
import { gravestStatus } from "../cluster/verdict.ts";
import { entryOf, groupedBy } from "../kernel/collections.ts";
import type { Report, Severity, Status } from "../report/report.ts";
import { planScenario, type Scenario } from "../scenario/index.ts";
import { type FigureRanges, FigureTally } from "./figure-ranges.ts";

export interface Share {
  runs: number;
  share: number;
  /** The first 100. */
  seeds: number[];
}

export interface SeedsSummary extends Pick<Report, "title" | "kafka" | "mode" | "simulatedMs"> {
  runs: number;
  /** The gravest of the runs' statuses. */
  status: Status;
  passed: boolean;
  statuses: Record<Status, Share>;
  /** Each kind of finding, with its title on the first seed that has it. The kind "none" is a run without findings. */
  outcomes: (Share & { kind: string; severity: Severity; example: string })[];
  figures: FigureRanges;
  expectations: { path: string; expected: unknown; status: Status; fail: Share; unknown: Share }[];
  unknown: (Share & { text: string })[];
  /** The seed to look at first: the gravest status, then the gravest verdict, then the most records lost. */
  worstSeed: number;
  assumed: string[];
  notModelled: string[];
}

const MAX_SEEDS_LISTED = 100;
const SECTIONS = [
  "records",
  "producers",
  "groups",
  "partitions",
  "brokers",
  "traffic",
  "canary",
  "mirrors",
  "events",
  "metrics",
] as const;
const GRAVITY: Record<Status | Severity, number> = {
  pass: 0,
  ok: 0,
  unknown: 1,
  warning: 1,
  fail: 2,
  bad: 2,
};

/** Plays seeds 1 to `count`, whatever seed the scenario has. `onRun` hears of each report. */
export function runSeeds(scenario: Scenario, count: number, onRun?: (report: Report) => void): SeedsSummary {
  if (!Number.isInteger(count) || count < 1) throw new RangeError("The number of seeds is 1 or more.");
  const tally = new SeedTally();
  for (let seed = 1; seed <= count; seed++) {
    const { report } = decided(planScenario({ ...scenario, seed }));
    tally.add(report);
    onRun?.(report);
  }
  return tally.summary();
}

class Count {
  runs = 0;
  readonly seeds: number[] = [];

  add(seed: number): void {
    if (this.runs++ < MAX_SEEDS_LISTED) this.seeds.push(seed);
  }

  of(total: number): Share {
    return { runs: this.runs, share: this.runs / total, seeds: this.seeds };
  }
}

const countsByStatus = () => ({ pass: new Count(), fail: new Count(), unknown: new Count() });

/** It keeps no report but the worst, so its memory does not grow with the number of seeds. */
class SeedTally {
  private runs = 0;
  private worst: Report | null = null;
  private readonly statuses = countsByStatus();
  private readonly outcomes = new Map<string, { severity: Severity; example: string; count: Count }>();
  private readonly expectations = new Map<
    string,
    { path: string; expected: unknown } & Record<Status, Count>
  >();
  private readonly unknown = new Map<string, Count>();
  private readonly figures = new FigureTally();

  add(report: Report): void {
    const { seed, findings, verdict } = report;
    this.statuses[report.status].add(seed);
    const outcomes =
      findings.length > 0 ? findings : [{ kind: "none", severity: verdict.severity, title: verdict.text }];
    for (const [kind, [{ severity, title }]] of groupedBy(outcomes, (outcome) => outcome.kind))
      entryOf(this.outcomes, kind, () => ({ severity, example: title, count: new Count() })).count.add(seed);
    for (const [key, [{ path, expected, status }]] of groupedBy(report.expectations, (each) =>
      JSON.stringify([each.path, each.expected]),
    ))
      entryOf(this.expectations, key, () => ({ path, expected, ...countsByStatus() }))[status].add(seed);
    for (const { text } of report.unknown) entryOf(this.unknown, text, () => new Count()).add(seed);
    this.figures.add(Object.fromEntries(SECTIONS.map((section) => [section, report[section]])), seed);
    if (!this.worst || isWorse(report, this.worst)) this.worst = report;
    this.runs++;
  }

  summary(): SeedsSummary {
    const { runs, statuses } = this;
    const { title, kafka, mode, simulatedMs, status, passed, seed, assumed, notModelled } = this
      .worst as Report;
    return {
      ...{ title, kafka, mode, simulatedMs, runs, status, passed },
      statuses: {
        pass: statuses.pass.of(runs),
        fail: statuses.fail.of(runs),
        unknown: statuses.unknown.of(runs),
      },
      outcomes: [...this.outcomes]
        .map(([kind, { severity, example, count }]) => ({ kind, severity, example, ...count.of(runs) }))
        .sort((a, b) => GRAVITY[b.severity] - GRAVITY[a.severity] || b.runs - a.runs),
      figures: this.figures.ranges(),
      expectations: [...this.expectations.values()].map(({ path, expected, ...counts }) => ({
        path,
        expected,
        status: gravestStatus((["fail", "unknown"] as const).filter((each) => counts[each].runs > 0)),
        fail: counts.fail.of(runs),
        unknown: counts.unknown.of(runs),
      })),
      unknown: [...this.unknown].map(([text, count]) => ({ text, ...count.of(runs) })),
      worstSeed: seed,
      assumed,
      notModelled,
    };
  }
}

function isWorse(one: Report, other: Report): boolean {
  const lead =
    GRAVITY[one.status] - GRAVITY[other.status] ||
    GRAVITY[one.verdict.severity] - GRAVITY[other.verdict.severity] ||
    one.records.lost - other.records.lost;
  return lead > 0;
}
