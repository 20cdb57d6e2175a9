// Shares the machine between runs: clusters come up one at a time, then play side by side while there is room.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Release } from "../../../sim/protocol/versions/index.ts";
import type { Assignments } from "./cluster.ts";
import { releaseDisks } from "./disks.ts";
import {
  borrowsTools,
  Installation,
  type Installations,
  type JvmOptions,
  jarsOf,
  OLDEST_TOOLS,
  VERSIONS,
} from "./installation.ts";
import { installLibrary } from "./libraries.ts";
import { RealRun } from "./run.ts";
import { RUN_DATA_FILE } from "./run-data.ts";
import { type RealScenario, realScenarioOf, strikesDisks, versionsOf } from "./scenario.ts";

export interface Options extends JvmOptions {
  runs: number;
  jobs: number;
  logs: string;
  resume: boolean;
}

/** From this many records a second, a run counts as one and a half jobs. */
const BUSY_RATE = 500;
const MOST_ATTEMPTS = 3;

export class Queue {
  private readonly playing = new Map<Promise<unknown>, number>();

  constructor(private readonly options: Options) {}

  /** Downloads, compiles and trains whatever is not cached yet. */
  async installationsFor({ releases, libraries, cluster, mirroring }: RealScenario): Promise<Installations> {
    for (const library of libraries) installLibrary(library);
    const installations = new Map<Release, Installation>();
    for (const release of releases)
      installations.set(release, await this.install(release, cluster.quorum.mode));
    if (mirroring) jarsOf((installations.get(cluster.release) as Installation).version, "mirror");
    return installations;
  }

  /** Returns once the last run's cluster is up. `done` gives the runs' directories when all have ended. */
  async start(scenario: RealScenario): Promise<{ done: Promise<string[]> }> {
    const installations = await this.installationsFor(scenario);
    const rate = scenario.cluster.producers.reduce((sum, producer) => sum + producer.rate, 0);
    const load = rate >= BUSY_RATE ? 1.5 : 1;
    this.saveScenario(scenario);
    const runs: Promise<string>[] = [];
    for (let number = 1; number <= this.options.runs; number++) {
      const directory = join(this.options.logs, scenario.name, `run-${number}`);
      if (existsSync(join(directory, RUN_DATA_FILE))) {
        runs.push(Promise.resolve(directory));
        continue;
      }
      while (this.playing.size > 0 && this.load + load > this.options.jobs)
        await Promise.race(this.playing.keys());
      console.log(`${scenario.name}: starting run ${number} on Kafka ${versionsOf(scenario)}`);
      await new Promise<unknown>((ready) => {
        const run = this.play(scenario, installations, directory, () => ready(null));
        const ended: Promise<unknown> = Promise.allSettled([run]).then(() =>
          ready(this.playing.delete(ended)),
        );
        this.playing.set(ended, load);
        runs.push(run);
      });
    }
    return { done: Promise.all(runs) };
  }

  scenarioFile({ name }: RealScenario): string {
    return join(this.options.logs, name, `${name}.json`);
  }

  /** Removes earlier runs, unless they are of this same scenario and are to be resumed. */
  private saveScenario(scenario: RealScenario): void {
    const file = this.scenarioFile(scenario);
    const text = JSON.stringify({ scenario: scenario.written, use: scenario.use });
    if (this.options.resume && existsSync(file) && readFileSync(file, "utf8") === text) return;
    if (strikesDisks(scenario)) releaseDisks(dirname(file));
    rmSync(dirname(file), { recursive: true, force: true });
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  private get load(): number {
    return [...this.playing.values()].reduce((sum, load) => sum + load, 0);
  }

  /** Later runs take the first one's placement, so that the same simulations can be compared with all of them. */
  private async play(
    scenario: RealScenario,
    installations: Installations,
    directory: string,
    onReady: () => void,
  ) {
    const file = join(directory, "..", "placement.json");
    let placed: Assignments = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
    for (let attempt = 1; ; attempt++) {
      const problem = await new RealRun(scenario, installations, directory)
        .record(placed, (placement) => {
          placed = placement;
          writeFileSync(file, JSON.stringify(placement));
          onReady();
        })
        .then(
          (late) =>
            late.length > 0 && `a run was thrown away, since these steps came late: ${late.join(", ")}`,
          (error: Error) => `a run broke off: ${error.message}`,
        );
      if (!problem) return directory;
      if (attempt === MOST_ATTEMPTS) throw new Error(`${problem}. Try a quieter machine or fewer --jobs`);
      console.log(`${scenario.name}: ${problem}`);
    }
  }

  private async install(release: Release, mode: "zookeeper" | "kraft"): Promise<Installation> {
    const tools = borrowsTools(release) ? await this.install(OLDEST_TOOLS, mode) : undefined;
    if (tools) installLibrary(`java-${release}`);
    const installation = new Installation(VERSIONS[release] ?? release, mode, this.options, tools);
    if (installation.archived || this.options.stockJvm) return installation;
    console.log(`Making one training run on Kafka ${installation.version}, to archive its classes`);
    const training = {
      kafka: release,
      [mode]: {},
      duration: "5s",
      brokers: 3,
      topics: [{ name: "orders", partitions: 3, replicationFactor: 3 }],
      producers: [{ name: "checkout", topic: "orders", rate: 10 }],
      groups: [{ name: "billing", topics: ["orders"] }],
    };
    const scenario = realScenarioOf("training", JSON.stringify(training));
    const directory = join(this.options.logs, scenario.name);
    await new RealRun(scenario, new Map([[release, installation]]), directory).record({}, () => {});
    installation.archiveClasses();
    return installation;
  }
}
