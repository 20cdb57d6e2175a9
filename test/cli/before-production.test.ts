// import, sweep, explore and merge, as a user runs them.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse as parseCsv } from "csv-parse/sync";
import { beforeAll, describe, expect, it, vi } from "vitest";
import which from "which";
import { parse as parseYaml } from "yaml";
import { explore, type Scenario, Sweep, type SweepSummary, sweep } from "../../sim/index.ts";
import { serverProperties } from "../import/fixtures.ts";
import { isThorough } from "../thorough.ts";
import { useCommandLine } from "./harness.ts";

const { folder, program, write, highwater } = useCommandLine();
const read = (name: string) => readFileSync(join(folder, name), "utf8");
const shell = (command: string) => spawnSync("sh", ["-c", command], { cwd: folder, encoding: "utf8" });

const scenario: Scenario = {
  duration: "45s",
  brokers: 3,
  brokerConfig: { "min.insync.replicas": 2 },
  topics: [{ name: "orders", partitions: 1, replicationFactor: 3 }],
  producers: [{ name: "shop", topic: "orders", rate: 5 }],
  chaos: {
    count: 1,
    faults: ["cut"],
    targets: ["leader:orders-0"],
    between: ["2s", "8s"],
    for: ["20s", "25s"],
  },
};
const small = ["sweep", "s.json", "--vary", "acks=0,1", "--seeds", "3"];
const expected = sweep(scenario, { vary: ["acks=0,1"], seeds: 3, source: "s.json" });

beforeAll(() => {
  write("s.json", scenario);
  chmodSync(
    join(folder, write("highwater", `#!/bin/sh\nexec "${process.execPath}" "${program}" "$@"\n`)),
    0o755,
  );
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  vi.stubEnv("XDG_CACHE_HOME", join(folder, "cache"));
});

it("goes from a broker's file, saved as UTF-16, to the table in two commands", () => {
  const imported = highwater([
    "import",
    write("server.properties", Buffer.from(`\uFEFF${serverProperties}`, "utf16le")),
  ]);
  expect(imported.stderr).toMatch(/^Used:\n- server.properties: .*\nNot known:\n- [\s\S]*\nAssumed:\n- /);
  const { stdout, status } = highwater([
    "sweep",
    write("mine.json", imported.stdout),
    "--seeds",
    "2",
    "--drill",
    "leader-isolated",
    "--set",
    "acks=all",
    "--set",
    "unknown=[]",
  ]);
  expect(stdout).toMatch(/ RF +ISR .*p50 +p99 +disk +network\n1 +1 +1 /);
  expect(stdout).toContain("✓ cheapest");
  expect(status).toBe(0);
});

it("overwrites nothing when a file cannot be imported", () => {
  const { status, stderr } = highwater([
    "import",
    write("bad.txt", "num.partitions=x"),
    "--out",
    write("kept.json", "kept"),
  ]);
  expect([status, stderr, read("kept.json")]).toEqual([2, expect.stringMatching(/^bad.txt:1: /), "kept"]);
});

it.each(["1", "3"])("gives the library's result on %s workers, and leaves no journal", (workers) => {
  expect(JSON.parse(highwater([...small, "--json", "--workers", workers]).stdout)).toEqual(expected);
  expect(readdirSync(join(folder, "cache/highwater"))).toEqual([]);
});

it("prints commands that replay the worst runs, whatever the file is called", () => {
  const name = write("it's $(touch oops) a `b`.json", { ...scenario, chaos: undefined });
  const args = [
    "--set",
    "title=a 'b' $c",
    "--vary",
    "acks=0,1",
    "--seeds",
    "2",
    "--drill",
    "leader-isolated,power-cut",
    "--json",
  ];
  const { cells }: SweepSummary = JSON.parse(highwater(["sweep", name, ...args]).stdout);
  for (const { worst, worstLoss } of cells) {
    const report = JSON.parse(shell(`${worst?.command} --json`).stdout);
    expect([report.records.lost, report.title]).toEqual([worstLoss, "a 'b' $c"]);
    expect(worstLoss).toBeGreaterThan(0);
  }
  expect(existsSync(join(folder, "oops"))).toBe(false);
});

it("keeps users' text as text in every format, and fails a pull request", () => {
  const hostile = "=1+1 <script>x</script> | [a](b) \u001b[2J";
  write("h.json", { ...scenario, title: hostile, expect: { records: { lost: 0 } } });
  const outputs = ["--csv", "o.csv", "--markdown", "o.md", "--html", "o.html", "--junit", "o.xml"];
  const { stdout, status } = highwater([
    "sweep",
    "h.json",
    "--vary",
    "acks=1,all",
    "--vary",
    `description=${hostile}`,
    "--seeds",
    "2",
    ...outputs,
  ]);
  expect(status).toBe(1);
  for (const text of [stdout, read("o.md"), read("o.xml")]) expect(text).not.toContain("\u001b");
  expect(parseCsv(read("o.csv"), { columns: true })).toMatchObject([
    { acks: "1", description: `'${hostile.replace("\u001b", "")}`, runsWithLoss: "2", cheapest: "false" },
    { acks: "all", runsWithLoss: "0", cheapest: "true" },
  ]);
  expect(read("o.md")).toContain(String.raw`| =1+1 \<script\>x\</script\> \| \[a\](b)`);
  expect(read("o.html")).toMatch(/sweep-heat.*<svg/s);
  for (const name of ["o.html", "o.xml"]) expect(read(name)).not.toContain("<script");
  expect(read("o.xml")).toMatch(
    /<testsuites tests="2" failures="1".*2 of 2 runs failed: durable, records.lost/s,
  );

  expect(highwater(["run", "h.json", "s.json", "--set", "acks=1", "--junit", "run.xml"]).status).toBe(1);
  expect(read("run.xml")).toMatch(
    /tests="2" failures="1".*name="records.lost">\s*<failure message="Expected 0, and got \d+/s,
  );
});

describe("interruptions", () => {
  const runsIn = (name: string) => [...read(name).matchAll(/^\{"run":(\d+).*\}$/gm)].map(([, run]) => run);

  it("loses no finished run to Ctrl-C, and plays none of them again", async () => {
    const args = [
      "sweep",
      "s.json",
      "--vary",
      "acks=1",
      "--seeds",
      "30",
      "--json",
      "--journal",
      write("j.jsonl", ""),
    ];
    const child = spawn(process.execPath, [program, ...args], { cwd: folder, stdio: "ignore" });
    await vi.waitUntil(() => runsIn("j.jsonl").length > 0, { timeout: 60_000, interval: 5 });
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([130, null]);
    const finished = runsIn("j.jsonl").length;
    write("j.jsonl", `${read("j.jsonl")}{"run":29,"result":{"bro`);
    const { stdout, stderr } = highwater([...args, "--resume"]);
    expect(stderr).toContain(`Going on after ${finished} finished run`);
    expect(runsIn("j.jsonl")).toHaveLength(30);
    expect(JSON.parse(stdout)).toEqual(sweep(scenario, { vary: ["acks=1"], seeds: 30, source: "s.json" }));
    expect(highwater([...small, "--journal", "j.jsonl"]).stderr).toContain(
      "another scenario or other options",
    );
  });

  /** Makes a worker die as it hands in run 3: once, or every time. */
  const crashing = (isOnce: boolean) => {
    const doomed = JSON.stringify(new Sweep(scenario, { vary: ["acks=0,1"] }).play(3));
    const code = `
      const fs = require("node:fs");
      const { postMessage } = MessagePort.prototype;
      MessagePort.prototype.postMessage = function (message, transfer) {
        const isDoomed = JSON.stringify(message?.result?.result) === ${JSON.stringify(doomed)};
        if (!isDoomed || (${isOnce} && fs.existsSync("crashed"))) return postMessage.call(this, message, transfer);
        fs.writeFileSync("crashed", "");
        throw new Error("boom");
      };`;
    return { nodeOptions: ["--require", join(folder, write("crash.cjs", code))] };
  };

  it("replaces a worker that crashes", () => {
    expect(JSON.parse(highwater([...small, "--json"], crashing(true)).stdout)).toEqual(expected);
    expect(existsSync(join(folder, "crashed"))).toBe(true);
  });

  it("names the run that keeps crashing, and keeps the others for --resume", () => {
    const crashed = highwater(small, crashing(false));
    expect([crashed.status, crashed.stderr]).toEqual([
      3,
      expect.stringContaining("highwater run s.json --set acks=1 --seed 2"),
    ]);
    const { stdout, stderr } = highwater([...small, "--json", "--resume"]);
    expect(stderr).toMatch(/Going on after [345] finished runs/);
    expect(JSON.parse(stdout)).toEqual(expected);
  });
});

describe("shards", () => {
  const shard = (args: string[], which: string) =>
    write(`${args[0]}${which.replace("/", "of")}.jsonl`, highwater([...args, "--shard", which]).stdout);

  it("merge to the whole, and only when they are all there and alike", () => {
    const [first, second] = ["1/2", "0/2"].map((which) => shard(small, which));
    expect(JSON.parse(highwater(["merge", second, first, "--json"]).stdout)).toEqual(expected);
    const changed = (name: string, from: string | RegExp, to: string) =>
      write(name, read(second).replace(from, to));
    for (const [files, message] of [
      [[first], "Shard 2/2 is missing"],
      [[first, first], "Give each once"],
      [[first, changed("seeds.jsonl", '"seeds":3', '"seeds":4')], "other options"],
      [[first, changed("three.jsonl", '"count":2', '"count":3')], "one of 3 shards"],
      [[first, changed("old.jsonl", /"engineVersion":"/, "$&0")], "that release"],
      [[first, changed("cut.jsonl", /.{9}\n$/, "")], "cut.jsonl: This shard did not finish"],
      [[first, "s.json"], "s.json: This does not hold runs"],
    ] as const) {
      const { status, stderr } = highwater(["merge", ...files]);
      expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    }
  });

  it.runIf(isThorough)(
    "of a search merge to the failure that one process finds, which run then replays",
    () => {
      const args = ["explore", "s.json", "--set", "acks=1", "--max-faults", "1", "--faults", "cut"];
      const producers = scenario.producers?.map((producer) => ({ ...producer, config: { acks: 1 } }));
      const alone = explore({ ...scenario, producers }, { maxFaults: 1, faults: ["cut"] });
      const merged = highwater(["merge", shard(args, "1/2"), shard(args, "2/2"), "--json", "--workers", "3"]);
      expect([merged.status, JSON.parse(merged.stdout)]).toEqual([1, alone]);
      expect(highwater([...args, "--out", "found.json"]).stdout).toContain(alone.faults[0]);
      expect(JSON.parse(read("found.json"))).toEqual(alone.scenario);
      expect(highwater(["run", "found.json"]).status).toBe(1);
    },
  );

  it.skipIf(!which.sync("parallel", { nothrow: true }))("are scheduled by the GNU parallel recipe", () => {
    const recipe = shell(
      `PARALLEL_HOME=. ${resolve("recipes/parallel.sh")} 3 'my shards' ${small.join(" ")}`,
    );
    expect(recipe.stdout).toContain("No combination keeps every promise");
    expect(JSON.parse(shell("highwater merge 'my shards'/*.jsonl --json").stdout)).toEqual(expected);
  });

  it.runIf(isThorough)("are all played by the indexes of the Kubernetes recipe", () => {
    const { spec } = parseYaml(readFileSync("recipes/kubernetes-job.yaml", "utf8"));
    const [, ...command]: string[] = spec.template.spec.containers[0].command;
    const logs = Array.from({ length: spec.completions }, (_, index) => {
      const args = command.map((word) =>
        word.replace("$(SHARD)", String(index)).replace("/scenario/scenario", "s"),
      );
      return write(`pod-${index}.jsonl`, highwater([...args, ...small.slice(2), "--workers=1"]).stdout);
    });
    expect(JSON.parse(highwater(["merge", ...logs, "--json"]).stdout)).toEqual(expected);
  });
});
