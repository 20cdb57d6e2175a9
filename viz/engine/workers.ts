import { type Remote, wrap } from "comlink";
import type { Engine } from "./engine.ts";
import EngineWorker from "./worker.ts?worker";

/** The engine could not be fetched, or it crashed. This says nothing about the scenario. */
export class WorkerError extends Error {}

/** A worker that has run before has compiled code and starts quickly, so a few idle ones are kept. */
const MAX_IDLE = 3;
/** After a longer job the worker's heap has grown, and only ending the worker frees it. */
const LONG_JOB_MS = 10_000;
const idle: Hired[] = [];

type Hired = { worker: Worker; engine: Remote<Engine> };

function hire(): Hired {
  return idle.pop() ?? spawn();
}

function spawn(): Hired {
  const worker = new EngineWorker();
  return { worker, engine: wrap<Engine>(worker) };
}

/** Gives a job a worker to itself. Aborting ends the worker wherever it is, and the job never settles. */
export async function withEngine<T>(
  job: (engine: Remote<Engine>) => Promise<T>,
  signal?: AbortSignal,
  hired = hire(),
): Promise<T> {
  const terminate = () => hired.worker.terminate();
  signal?.addEventListener("abort", terminate);
  const broken = new Promise<never>((_, reject) => {
    hired.worker.onerror = ({ message }) =>
      reject(new WorkerError(message ?? "The engine could not be loaded. Reload the page."));
  });
  const startedAt = performance.now();
  let isWorthKeeping = false;
  try {
    const result = await Promise.race([job(hired.engine), broken]);
    isWorthKeeping = !signal?.aborted && performance.now() - startedAt < LONG_JOB_MS;
    return result;
  } finally {
    signal?.removeEventListener("abort", terminate);
    if (isWorthKeeping && idle.length < MAX_IDLE) idle.push(hired);
    else terminate();
  }
}

/** Runs one job at a time. Starting another abandons the previous one. */
export class Latest {
  private controller = new AbortController();
  private spare: Hired | null = null;

  /** Gives some preparation to the worker that the next job will have. */
  prepare<T>(work: (engine: Remote<Engine>) => Promise<T>): Promise<T> {
    if (!this.spare) {
      this.spare = hire();
      // The next job would wait for ever for a worker that has failed.
      this.spare.worker.onerror = () => this.dismissSpare();
      // An edit is first checked in another worker, which should not have to start then.
      if (idle.length === 0) idle.push(spawn());
    }
    return work(this.spare.engine);
  }

  dismissSpare(): void {
    this.spare?.worker.terminate();
    this.spare = null;
  }

  start<T>(job: (engine: Remote<Engine>, signal: AbortSignal) => Promise<T>): Promise<T> {
    this.cancel();
    const { signal } = this.controller;
    const hired = this.spare ?? hire();
    this.spare = null;
    return withEngine((engine) => job(engine, signal), signal, hired);
  }

  cancel(): void {
    this.controller.abort();
    this.controller = new AbortController();
  }
}
