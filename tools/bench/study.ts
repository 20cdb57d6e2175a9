// Times check, sweep, explore and each feature in the built product:
// study.ts [--against PROGRAM] [check] [large-check] [sweep] [memory] [find] [safe] [wide]
// The program is another build's dist/cli/main.js, which `sweep` times after this one.

import { availableParallelism, loadavg } from "node:os";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { features, filesToImport, SIZES } from "./features.ts";
import { knownLosses, safe } from "./known-losses.ts";
import { measure, program, write } from "./measure.ts";
import { largeProduction, production } from "./workloads.ts";

const { values, positionals } = parseArgs({
  options: { against: { type: "string" } },
  allowPositionals: true,
});

function highwater(...args: string[]) {
  const { stdout, wall, cpu, megabytes } = measure(program, ...args);
  const cost = `${wall.toFixed(1)} s wall, ${cpu.toFixed(1)} s CPU, ${Math.round(megabytes)} MiB, load ${loadavg()[0].toFixed(1)}`;
  return { result: JSON.parse(stdout), wall, cpu, cost };
}

const faultsOption = (faults?: string[]) => (faults ? ["--faults", faults.join()] : []);

const parts: Record<string, () => void | Promise<void>> = {
  check() {
    const { result, cost } = highwater("check", write("production.json", production), "--json");
    console.log(`check of 6 brokers, 40 topics and 80 MB/s, ${result.runs} runs, ${result.status}: ${cost}`);
  },

  "large-check"() {
    const { result, cost } = highwater("check", write("large.json", largeProduction), "--json");
    console.log(`check of 30 brokers and 20,000 partitions, ${result.runs} runs, ${result.status}: ${cost}`);
  },

  /** The default sweep, of a production broker's file. */
  sweep() {
    const properties =
      "zookeeper.connect=[hosts]\nnum.partitions=8\ndefault.replication.factor=3\nmin.insync.replicas=2";
    const scenario = write(
      "imported.json",
      highwater("import", write("server.properties", properties)).result,
    );
    const [two, one] = ["2", "1"].map((workers) => {
      const timed = highwater("sweep", scenario, "--json", "--workers", workers);
      console.log(`standard sweep, ${timed.result.runs} runs, --workers ${workers}: ${timed.cost}`);
      console.log(`  ${Math.round((60 * timed.result.runs) / timed.wall)} runs a minute`);
      return timed;
    });
    const isSame = JSON.stringify(one.result) === JSON.stringify(two.result);
    console.log(`two workers are ${(one.wall / two.wall).toFixed(2)} times as fast; same result: ${isSame}`);
    console.log(two.result.conclusion);
    if (values.against === undefined) return;
    const other = measure(resolve(values.against), "sweep", scenario, "--json", "--workers", "2");
    const [wall, cpu] = [two.wall / other.wall, two.cpu / other.cpu].map((ratio) => ratio.toFixed(2));
    console.log(`against the other build: ${wall} times its time, and ${cpu} times its CPU time`);
  },

  /** Ten times the runs should take no more memory. */
  memory() {
    const timeline = [{ at: "500ms", do: "kill", target: "leader:orders-0" }];
    const scenario = write("tiny.json", { ...safe.scenario, duration: "1s", timeline });
    for (const seeds of ["1000", "10000"]) {
      console.log(
        `${seeds} runs: ${highwater("sweep", scenario, "--vary", "acks=1", "--seeds", seeds, "--json").cost}`,
      );
    }
  },

  find() {
    for (const [name, { scenario, options }] of Object.entries(knownLosses)) {
      for (const seed of ["1", "2", "3"]) {
        const args = [write("known.json", scenario), "--seed", seed, ...faultsOption(options?.faults)];
        const { result, cost } = highwater("explore", ...args, "--json");
        console.log(
          `${name}, seed ${seed}: ${result.found ? `run ${result.runs}` : "NOT FOUND"}; ${result.faults.join("; ")} (${cost})`,
        );
      }
    }
  },

  /** Each feature at both sizes, through the library, once it has compiled, and through the command line. */
  async wide() {
    const library = await import(pathToFileURL(resolve("dist/lib/node.js")).href);
    const secondsOf = (work: () => unknown) => {
      const before = process.cpuUsage();
      work();
      const { user, system } = process.cpuUsage(before);
      return (user + system) / 1e6;
    };
    const report = (name: string, call: (size: number) => unknown, args: (size: number) => string[]) => {
      call(1);
      const ofLibrary = SIZES.map((size) => secondsOf(() => call(size)).toFixed(2));
      const ofCommand = SIZES.map((size) => measure(program, ...args(size)).cpu.toFixed(2));
      console.log(
        `${name}: library ${ofLibrary.join(" and ")}, command line ${ofCommand.join(" and ")} s CPU`,
      );
    };
    report(
      "import",
      (size) => library.importFiles(filesToImport(size)),
      (size) => ["import", ...filesToImport(size).map(({ name, text }) => write(name, text))],
    );
    for (const [name, scenarioOf] of Object.entries(features))
      report(
        name,
        (size) => library.simulate(scenarioOf(size)),
        (size) => ["run", write("feature.json", scenarioOf(size))],
      );
  },

  safe() {
    const args = [write("safe.json", safe.scenario), "--runs", "10000", ...faultsOption(safe.options.faults)];
    const { result, cost } = highwater("explore", ...args, "--json");
    console.log(result.conclusion, ...result.faults, ...result.notes, `(${cost})`);
  },
};

console.log(`Node ${process.version}, ${availableParallelism()} cores`);
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name]();
