import { availableParallelism } from "node:os";
import { setEnvironmentData } from "node:worker_threads";
import { Tinypool } from "tinypool";
import { completeInParallel } from "../../common/parallel-work.ts";
import { counted, Sweep, type Task, trialOf, type Work } from "../../sim/index.ts";
import { InputError } from "../failures.ts";
import { Progress } from "../output/progress.ts";
import type { AnyStudy, Job } from "./job.ts";
import type { Reply } from "./worker.ts";

/** Worker threads that play one study's runs. Each starts with its first task. */
export class Pool {
  /** One for each lane, so that runs with work in common reach the same thread. */
  readonly #threads: Tinypool[] = [];

  constructor(
    job: Job,
    private readonly study: AnyStudy,
    readonly workers = availableParallelism(),
  ) {
    setEnvironmentData("job", job);
  }

  /** A run of the study by its index, or one that its conclusion asks for. */
  async perform(task: number | Task, lane: number): Promise<unknown> {
    this.#threads[lane] ??= new Tinypool({
      filename: new URL(/* @vite-ignore */ "./worker.js", import.meta.url).href,
      minThreads: 1,
      maxThreads: 1,
    });
    const thread = this.#threads[lane];
    // The pool replaces a worker that dies, and its task gets one more try.
    const reply: Reply = await thread
      .run(task)
      .catch(() => thread.run(task))
      .catch((error: Error) => ({ thrown: `A worker died twice: ${error.message}`, isBadInput: false }));
    if ("result" in reply) return reply.result;
    if (reply.isBadInput) throw new InputError(`${reply.thrown} ${this.#describe(task)}`);
    throw Object.assign(new Error(), { stack: `${this.#describe(task)}\n${reply.thrown}` });
  }

  /** Does the work on every worker, with the answer that one thread would give. */
  async complete<Answer>(work: Work<Answer>): Promise<Answer> {
    const progress = new Progress("");
    try {
      return await completeInParallel(work, {
        lanes: this.workers,
        perform: (task, lane) => this.perform(task, lane),
        onProgress: (purpose, runs) => progress.say(`${purpose}: ${counted(runs, "more run")} so far`),
      });
    } finally {
      progress.clear();
    }
  }

  #describe(task: number | Task): string {
    const { study } = this;
    if (typeof task === "number" && study instanceof Sweep) return `It happened in: ${study.commandOf(task)}`;
    const scenario = typeof task === "number" ? study.scenarioOf(task) : trialOf(task).scenario;
    return `It happened in this scenario: ${JSON.stringify(scenario)}`;
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.destroy()));
  }
}
