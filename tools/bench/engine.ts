// The engine's figures in docs/performance.md: engine.ts [--baseline SCRIPT] [--against PROGRAM] [SECTION…]
// A baseline is another model of the steady load, run as `node SCRIPT RECORDS_PER_SECOND SECONDS`.
// The program is another build's dist/cli/main.js, which `large` times in turn with this one.

import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "vite";
import { memoryUses } from "../../sim/cluster/memory/estimate.ts";
import { planScenario, type Report } from "../../sim/index.ts";
import { sumOf } from "../../sim/kernel/collections.ts";
import { folder, measure, program, sideBySide, write } from "./measure.ts";
import {
  failingHourly,
  features,
  large,
  manyClients,
  returning,
  scalings,
  small,
  steady,
  withRetention,
} from "./workloads.ts";

const { values, positionals } = parseArgs({
  options: { baseline: { type: "string" }, against: { type: "string" } },
  allowPositionals: true,
});
let files = 0;
const running = (scenario: object, ...options: string[]) => [
  program,
  "run",
  write(`${files++}.json`, scenario),
  ...options,
];
const times = (ratio: number) =>
  `${ratio >= 20 ? Math.round(ratio).toLocaleString("en") : ratio.toFixed(2)}x`;
const say = (what: string, ...figures: string[]) => console.log(`${what.padEnd(44)} ${figures.join(", ")}`);

const sections: Record<string, () => unknown> = {
  steady() {
    const walls = [
      [100, 3600],
      [10_000, 600],
      [1_000_000, 600],
    ].map(([rate, seconds]) => {
      const baseline = values.baseline ? [[resolve(values.baseline), `${rate}`, `${seconds}`]] : [];
      const [ours, theirs] = sideBySide(3, running(steady(rate, seconds), "--exact"), ...baseline);
      const against = theirs ? [`${times(ours.wall / theirs.wall)} the baseline's time`] : [];
      say(
        `${rate.toLocaleString("en")} records a second`,
        `${times(seconds / ours.wall)} real time`,
        ...against,
      );
      return ours.wall;
    });
    say("1,000,000 against 10,000 a second", `${times(walls[2] / walls[1])} as long`);
  },

  day() {
    const { wall, stdout } = measure(...running(failingHourly(24), "--json"));
    const exact = measure(...running(failingHourly(1), "--exact"));
    const { skippedAhead }: Report = JSON.parse(stdout);
    say(
      "A day with a failure every hour",
      `${wall.toFixed(1)} s in ${skippedAhead.length} stretches`,
      `${times((24 * exact.wall) / wall)} as fast as 24 exact hours`,
    );
  },

  async kernel() {
    const outDir = resolve("node_modules/.cache/highwater");
    await build({ configFile: false, logLevel: "warn", build: { ssr: "tools/bench/kernel.ts", outDir } });
    const [ours, theirs] = sideBySide(
      3,
      [join(outDir, "kernel.js"), "highwater"],
      [join(outDir, "kernel.js"), "simjs"],
    );
    if (ours.stdout !== theirs.stdout)
      throw new Error("The two kernels delivered different numbers of messages.");
    say("Kernel against simjs", `${times(theirs.wall / ours.wall)} as fast`);
  },

  start() {
    const [ours, bare] = sideBySide(15, running(small), [write("empty.js", "")]);
    say("A small scenario", `${times(ours.wall / bare.wall)} bare Node's start`);
  },

  large() {
    const scenarios = { "100 brokers, 200,000 partitions": large, "4 brokers, 12,000 partitions": returning };
    for (const [name, scenario] of Object.entries(scenarios)) {
      const command = running(scenario);
      const others = values.against ? [command.with(0, resolve(values.against))] : [];
      const [ours, theirs] = sideBySide(1, command, ...others);
      say(
        name,
        `${times(planScenario(scenario).durationUs / 1e6 / ours.wall)} real time`,
        `${ours.cpu.toFixed(1)} s of CPU time`,
        `${Math.round(ours.megabytes)} MiB`,
        ...(theirs
          ? [
              `${times(ours.cpu / theirs.cpu)} the other build's CPU time`,
              `${times(ours.megabytes / theirs.megabytes)} its memory`,
            ]
          : []),
      );
    }
  },

  clients() {
    for (const [name, scenario] of Object.entries(manyClients)) {
      const plan = planScenario(scenario);
      const { wall, cpu, megabytes } = measure(...running(scenario));
      const estimate = sumOf(memoryUses(plan), ({ bytes }) => bytes) / 1e6;
      say(
        name,
        `${wall.toFixed(1)} s`,
        `${cpu.toFixed(1)} s of CPU time`,
        `${times(plan.durationUs / 1e6 / wall)} real time`,
        `${Math.round(megabytes)} MiB, of which ${Math.round(estimate)} MB were foreseen`,
      );
    }
  },

  deploy() {
    const { stdout, wall } = measure(program, "run", resolve("tools/bench/rolling-deploy.json"), "--json");
    say(
      "500 consumers in a rolling deploy",
      `${times(JSON.parse(stdout).simulatedMs / 1000 / wall)} real time`,
    );
  },

  scaling() {
    for (const [name, make] of Object.entries(scalings)) {
      const [one, ten] = sideBySide(1, running(make(1), "--exact"), running(make(10), "--exact"));
      say(`Ten times the ${name}`, `${times(ten.wall / one.wall)} as long`);
    }
  },

  features() {
    const plain = steady(10_000, 200);
    const variants = {
      ...Object.fromEntries(
        Object.entries(features).map(([name, options]) => [
          name,
          running(steady(10_000, 200, options), "--exact"),
        ]),
      ),
      "a replay recorded": running(plain, "--exact", "--html", join(folder, "replay.html")),
    };
    const [base, ...others] = sideBySide(2, running(plain, "--exact"), ...Object.values(variants));
    Object.keys(variants).forEach((name, index) => {
      say(`With ${name}`, `${times(others[index].wall / base.wall)} as long`);
    });
  },

  memory() {
    const [hour, day] = sideBySide(1, running(withRetention(3600)), running(withRetention(86_400)));
    say("A day against an hour, with retention", `${times(day.megabytes / hour.megabytes)} the memory`);
  },
};

for (const name of positionals.length > 0 ? positionals : Object.keys(sections)) await sections[name]();
