// `npm run fuzz`: tries the scenarios of a range of seeds. docs/robustness.md describes it.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { InvalidArgumentError, Option, program } from "commander";
import { Tinypool } from "tinypool";
import { formatScenario } from "../../sim/scenario/read/format.ts";
import { type Family, families } from "./generate.ts";
import { Journal, type SeedTrial } from "./journal.ts";
import type * as worker from "./worker.ts";

const SEEDS_PER_TASK = 25;
const REPORT_EVERY_MS = 60_000;

function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

function positive(text: string): number {
  if (whole(text) === 0) throw new InvalidArgumentError("Give a number above 0.");
  return Number(text);
}

const options = program
  .name("npm run fuzz --")
  .option("--from <seed>", "the first seed", positive, 1)
  .addOption(new Option("--family <name>", "which scenarios to draw").choices(families).default("any"))
  .option("--count <n>", "how many seeds", positive, 2000)
  .option("--seconds <n>", "stop after this long", positive)
  .option("--resume", "skip the seeds that the last campaign finished, unless they failed")
  .option("--workers <n>", "worker processes", positive, availableParallelism())
  .option("--patience <seconds>", "a scenario that takes longer has hung", positive, 60)
  .option("--shrink <seconds>", "the time for shrinking the first failure of each kind", whole, 10)
  .option("--coverage", "count the branches that the runs reach, on one worker")
  .option("--out <folder>", "where the journal and the failing scenarios go", ".fuzz")
  .parse()
  .opts<{
    from: number;
    family: Family;
    count: number;
    seconds?: number;
    resume: boolean;
    workers: number;
    patience: number;
    shrink: number;
    coverage: boolean;
    out: string;
  }>();

const { family } = options;
const bundled = (name: string) => new URL(/* @vite-ignore */ name, import.meta.url);
const build = readdirSync(bundled("."))
  .filter((name) => name.endsWith(".js"))
  .reduce((hash, name) => hash.update(readFileSync(bundled(name))), createHash("sha256"))
  .digest("hex")
  .slice(0, 8);

const workers = options.coverage ? 1 : options.workers;
// Processes, since V8 takes the whole process with it when some allocations fail.
const pool = new Tinypool({
  runtime: "child_process",
  filename: bundled("worker.js").href,
  minThreads: workers,
  maxThreads: workers,
  // Nearly everything dies with its run, so a large young generation saves a seventh of the time.
  execArgv: [
    "--max-old-space-size=1024",
    "--min-semi-space-size=128",
    "--max-semi-space-size=128",
    "--no-allocation-site-pretenuring",
    "--single-threaded-gc",
    // Code that rare scenarios need would otherwise be thrown away, and compiled again for the next.
    "--no-flush-bytecode",
    "--retain-maps-for-n-gc=100",
  ],
});

/** The pool ends a worker whose time is up, and starts another. */
const ask = (name: keyof typeof worker, task?: unknown, seconds = options.patience) =>
  pool.run(task, { name, signal: AbortSignal.timeout(seconds * 1000) });

/** When a worker hangs or dies, its seeds are tried one by one. */
async function trialsOf(seeds: number[]): Promise<SeedTrial[]> {
  try {
    return await ask("trials", { seeds, family });
  } catch (error) {
    const { name, message } = error as Error;
    const failure = name === "AbortError" ? "it hangs" : `its worker died: ${message}`;
    if (seeds.length === 1)
      return [{ seed: seeds[0], ending: "failed", failure, kind: failure, isFatal: true }];
    console.log(`One of seeds ${seeds[0]} to ${seeds.at(-1)}: ${failure}. Trying each alone.`);
    const trials = [];
    for (const seed of seeds) trials.push(...(await trialsOf([seed])));
    return trials;
  }
}

const kindsSeen = new Set();

/** The first failure of each kind is shrunk and written out. */
async function reportFailure({ seed, failure, kind, isFatal }: SeedTrial) {
  console.log(`Seed ${seed} failed: ${kind}`);
  if (kindsSeen.has(kind)) return;
  kindsSeen.add(kind);
  const seconds = isFatal ? 0 : options.shrink;
  const file = join(options.out, `seed-${seed}.json`);
  try {
    const scenario = await ask("shrunk", { seed, family, kind, seconds }, seconds + options.patience).catch(
      () => ask("scenarioOf", { seed, family }),
    );
    writeFileSync(file, formatScenario({ description: failure, ...scenario }));
    console.log(`Wrote ${file}`);
  } catch (error) {
    console.log(`${file} could not be written: ${(error as Error).message}`);
  }
}

mkdirSync(options.out, { recursive: true });
const journal = new Journal(join(options.out, "campaign.jsonl"), options.resume);
const waiting = Array.from({ length: options.count }, (_, index) => options.from + index).filter(
  (seed) => !journal.trials.has(seed),
);

async function work() {
  while (waiting.length > 0 && process.uptime() < (options.seconds ?? Infinity)) {
    const trials = await trialsOf(waiting.splice(0, SEEDS_PER_TASK));
    journal.add(trials.map((trial) => ({ ...trial, build })));
    for (const trial of trials) if (trial.failure) await reportFailure(trial);
  }
}

const report = () => console.log(`${Math.round(process.uptime())} s: ${journal.progress()}`);
setInterval(report, REPORT_EVERY_MS).unref();
if (options.coverage) await ask("startCoverage");
await Promise.all(Array.from({ length: workers }, work));
report();
console.log(`\n${journal.summary()}`);
if (waiting.length > 0) console.log(`${waiting.length} seeds are left. Add --resume to go on.`);
if (options.coverage) {
  const { branchesOf } = await import("./coverage.ts");
  const { table, missed } = await branchesOf(await ask("takeCoverage"));
  const file = join(options.out, "missed-branches.txt");
  writeFileSync(file, `${missed.join("\n")}\n`);
  console.log(`\n${table}\n\n${file} lists the ${missed.length} branches that no run took.`);
}
await pool.destroy();
process.exitCode = kindsSeen.size > 0 ? 1 : 0;
