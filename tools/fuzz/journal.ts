// A campaign's record, one line for each seed, so that it can be resumed and summed up.

import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { markdownTable } from "markdown-table";
import { entryOf, groupedBy, sumOf } from "../../sim/kernel/collections.ts";
import { figure } from "../../sim/kernel/wording.ts";
import type { Trial } from "./trial.ts";

export interface SeedTrial extends Trial {
  seed: number;
  /** The number of entries in its timeline. */
  actions?: number;
  cpuMs?: number;
  /** It hung or took its worker down, so it cannot be shrunk. */
  isFatal?: boolean;
  /** A hash of the engine and the generator. */
  build?: string;
}

const ENDINGS = ["passed", "shortened", "refused", "excused", "failed"];
const SEEDS_NAMED = 12;

export class Journal {
  readonly trials = new Map<number, SeedTrial>();

  /** A resumed journal forgets its failures, so that they are tried again. */
  constructor(
    private readonly file: string,
    resumes: boolean,
  ) {
    // The last piece is empty, or a line that was cut short.
    const lines = resumes && existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    writeFileSync(file, "");
    this.add(lines.map((line) => JSON.parse(line)).filter(({ ending }) => ending !== "failed"));
  }

  add(trials: SeedTrial[]): void {
    appendFileSync(this.file, trials.map((trial) => `${JSON.stringify(trial)}\n`).join(""));
    for (const trial of trials) this.trials.set(trial.seed, trial);
  }

  private countsByEnding() {
    const trials = [...this.trials.values()];
    return ENDINGS.map((ending) => [
      ending,
      figure(trials.filter((trial) => trial.ending === ending).length),
    ]);
  }

  progress(): string {
    return this.countsByEnding()
      .map(([ending, count]) => `${count} ${ending}`)
      .join(", ");
  }

  /** In Markdown. */
  summary(): string {
    const trials = [...this.trials.values()].sort((a, b) => a.seed - b.seed);
    const total = (field: "simulatedMs" | "actions" | "cpuMs") => sumOf(trials, (trial) => trial[field] ?? 0);
    const slowest = trials.reduce((a, b) => ((b.cpuMs ?? 0) > (a.cpuMs ?? 0) ? b : a));
    const seedsByKind = new Map<string, number[]>();
    for (const { kind, excuse, seed } of trials)
      if (kind || excuse) entryOf(seedsByKind, kind ?? `excused: ${excuse}`, () => []).push(seed);
    const table = markdownTable([
      ["Seeds", `${figure(trials[0].seed)} to ${figure(trials[trials.length - 1].seed)}`],
      ["Scenarios", figure(trials.length)],
      ...this.countsByEnding().map(([ending, count]) => [`… ${ending}`, count]),
      ...[
        ...groupedBy(
          trials.flatMap(({ reached = [] }) => reached),
          (check) => check,
        ),
      ].map(([check, { length }]) => [
        `Could have failed "${check}"`,
        `${Math.round((100 * length) / trials.length)}%`,
      ]),
      ["Simulated time, reruns aside", `${(total("simulatedMs") / 3.6e6).toFixed(1)} hours`],
      ["Timeline entries", figure(total("actions"))],
      ["CPU for each, rerun included", `${(total("cpuMs") / trials.length).toFixed(1)} ms`],
      ["The slowest", `${figure(slowest.cpuMs ?? 0)} ms (seed ${slowest.seed})`],
      ...[...groupedBy([...this.trials.values()], ({ build }) => build)].map(([build, { length }]) => [
        `Run on build ${build}`,
        figure(length),
      ]),
    ]);
    const failures = [...seedsByKind].map(
      ([kind, seeds]) => `- ${seeds.length} × ${kind} (seeds ${seeds.slice(0, SEEDS_NAMED).join(", ")})`,
    );
    return [table, "", ...failures].join("\n");
  }
}
