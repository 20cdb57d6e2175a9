// Plays scenarios on real Kafka and writes their recordings: npm run conformance -- SCENARIO…

import { execFile } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { setPriority, tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Command, InvalidArgumentError } from "commander";
import { drawScenario } from "./draw.ts";
import { missingRequirements } from "./harness/installation.ts";
import { type Options, Queue } from "./harness/queue.ts";
import { loadRealScenario, type RealScenario } from "./harness/scenario.ts";
import { TIMED_PRIORITY } from "./harness/subprocess.ts";
import { unplayableParts } from "./harness/unplayable.ts";
import { RECORDINGS } from "./recording.ts";

const program = new Command("conformance")
  .description(
    "Plays scenarios on a real Kafka cluster and records what happened. Needs Linux, root, a JDK and Maven.",
  )
  .argument("[scenario...]", "scenario files, or recordings to make again")
  .option(
    "--draw <first-last>",
    "draw a held-out scenario from each of these seeds that has no recording",
    seeds,
  )
  .option("--runs <n>", "real runs of each scenario", count, 3)
  .option("--jobs <n>", "runs at once", count, 1)
  .option("--out <directory>", "where the recordings go", RECORDINGS)
  .option(
    "--logs <directory>",
    "where Kafka's logs are kept",
    (path) => resolve(path),
    join(tmpdir(), "highwater-real-kafka"),
  )
  .option("--resume", "keep the runs already finished in the logs directory", false)
  .option("--log-requests", "have the brokers log each request's timings", false)
  .option("--stock-jvm", "start the JVMs with the options of Kafka's own scripts", false)
  .option("--prepare", "only download, compile and train what the scenarios need", false)
  .parse();

const options = program.opts<Options & { out: string; prepare: boolean; draw?: number[] }>();
if (program.args.length === 0 && !options.draw) program.error("Give a scenario, or --draw.", { exitCode: 2 });
const fileOf = ({ name }: RealScenario) => join(options.out, `${name}.json`);
const drawn = (options.draw ?? []).map(drawScenario).filter((scenario) => !existsSync(fileOf(scenario)));
const scenarios = [...program.args.map(load), ...drawn];
const obstacles = [
  ...missingRequirements().map((need) => `The harness needs ${need}.`),
  ...scenarios.flatMap((scenario) =>
    unplayableParts(scenario).map((part) => `${scenario.name}: can't play ${part}.`),
  ),
];
if (obstacles.length > 0) program.error(obstacles.join("\n"), { exitCode: 2 });

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));
setPriority(TIMED_PRIORITY);
mkdirSync(options.out, { recursive: true });

const queue = new Queue(options);
// Installing holds this thread for seconds, so it must be over before any timeline starts.
for (const scenario of scenarios) await queue.installationsFor(scenario);
if (options.prepare) process.exit(0);
const recordings: Promise<void>[] = [];
for (const scenario of scenarios) {
  const { done } = await queue.start(scenario);
  recordings.push(done.then((runs) => record(scenario, runs)).catch((error) => fail(scenario, error)));
}
await Promise.all(recordings);

async function record(scenario: RealScenario, directories: string[]): Promise<void> {
  const program = [
    "--import",
    import.meta.resolve("tsx"),
    fileURLToPath(import.meta.resolve("./summary/main.ts")),
  ];
  const files = [queue.scenarioFile(scenario), fileOf(scenario), ...directories];
  await promisify(execFile)("nice", ["-n", "20", process.execPath, ...program, ...files]);
  console.log(`${scenario.name}: wrote ${relative(".", fileOf(scenario))}`);
}

function fail({ name }: RealScenario, error: Error): void {
  console.error(`${name}: ${error.message}. Kafka's logs are in ${join(options.logs, name)}`);
  process.exitCode = 1;
}

function load(file: string): RealScenario {
  try {
    return loadRealScenario(file);
  } catch (error) {
    return program.error((error as Error).message, { exitCode: 2 });
  }
}

function seeds(text: string): number[] {
  const [first, last = first] = text.split("-").map(count);
  if (last < first) throw new InvalidArgumentError("Give the lower seed first, as in 1-30.");
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}
