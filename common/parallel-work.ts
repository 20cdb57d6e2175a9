// Does a study's work on several workers, with the answer that one thread would give.

import type { Batch, Task, Work } from "../sim/index.ts";

export interface Workers {
  /** How many tasks may be under way at once. */
  lanes: number;
  /** A lane, counted from 0, has one task at a time. */
  perform(task: Task, lane: number): Promise<unknown>;
  /** `runs` counts those of every batch so far. */
  onProgress(purpose: string, runs: number): void;
}

/** Numbered runs. Those from `size` on are not needed, and it may fall as results come in. */
interface Runs {
  readonly size: number;
  /** As in a study. */
  readonly runsAlike?: number;
}

/** Plays each wanted run, one at a time in each lane. Of several failures, it throws the one that a single lane would meet. */
export async function playInLanes(
  runs: Runs,
  lanes: number,
  play: (run: number, lane: number) => Promise<void>,
  isWanted: (run: number) => boolean = () => true,
): Promise<void> {
  const { runsAlike = 1 } = runs;
  const taken = Array.from({ length: lanes }, (): number[] => []);
  let untaken = 0;
  let failure: { run: number; error: unknown } | undefined;
  const end = () => Math.min(runs.size, failure?.run ?? Infinity);
  const nextOf = (own: number[]) => {
    while (own.length === 0 && untaken < end()) {
      for (let run = untaken; run < untaken + runsAlike; run++) if (isWanted(run)) own.push(run);
      untaken += runsAlike;
    }
    // Once every run is taken, a lane with nothing left helps another.
    return own.shift() ?? taken.find(({ length }) => length > 0)?.pop();
  };
  await Promise.all(
    taken.map(async (own, lane) => {
      for (let run = nextOf(own); run !== undefined; run = nextOf(own)) {
        try {
          if (run < end()) await play(run, lane);
        } catch (error) {
          if (run < end()) failure = { run, error };
        }
      }
    }),
  );
  if (failure && failure.run < runs.size) throw failure.error;
}

export async function completeInParallel<Answer>(work: Work<Answer>, workers: Workers): Promise<Answer> {
  let runs = 0;
  let step = work.next();
  while (!step.done) {
    const { purpose } = step.value;
    workers.onProgress(purpose, runs);
    step = work.next(await resultsOf(step.value, workers, () => workers.onProgress(purpose, ++runs)));
  }
  return step.value;
}

/** What comes after the first result that ends the batch is dropped, a failure too. */
async function resultsOf(
  { tasks, until }: Batch,
  { lanes, perform }: Workers,
  onResult: () => void,
): Promise<unknown[]> {
  const results: unknown[] = [];
  const needed = { size: tasks.length };
  await playInLanes(needed, lanes, async (place, lane) => {
    results[place] = await perform(tasks[place], lane);
    if (until?.(results[place], place)) needed.size = Math.min(needed.size, place + 1);
    onResult();
  });
  return results.slice(0, needed.size);
}
