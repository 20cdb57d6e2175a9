// A study is many runs, each known by its index. They may be played anywhere and in any order, with one result.

import { Judge } from "./judge/judge.ts";
import { perform } from "./tasks.ts";
import type { Work } from "./work.ts";

export interface Study<Result, Summary> {
  /** The runs from 0 up to this are needed. It can fall as results come in. */
  readonly size: number;
  /** So many runs in a row have work in common, which a worker does once if it plays them all. */
  readonly runsAlike?: number;
  /** It remembers runs, so the tasks of `conclude` go to the one that has played this thread's others. */
  readonly judge: Judge;
  /** The result depends on the study and the index alone, and is plain JSON. */
  play(index: number): Result;
  add(index: number, result: Result): void;
  /** Once every run has been added: whatever further runs their results call for, and then the answer. */
  conclude(): Work<Summary>;
}

export const MAX_RUNS = 100_000_000;

/** Plays a whole study on this thread. */
export function playAll<Result, Summary>(study: Study<Result, Summary>): Summary {
  for (let index = 0; index < study.size; index++) study.add(index, study.play(index));
  return doHere(study.conclude(), study.judge);
}

/** Does the work on this thread. */
export function doHere<Answer>(work: Work<Answer>, judge = new Judge()): Answer {
  let step = work.next();
  while (!step.done) {
    const { tasks, until } = step.value;
    const results: unknown[] = [];
    for (const task of tasks) {
      results.push(perform(task, judge));
      if (until?.(results.at(-1), results.length - 1)) break;
    }
    step = work.next(results);
  }
  return step.value;
}
