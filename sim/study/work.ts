// Work whose next runs depend on the last ones. It only asks for runs, so one thread or a pool of them can do it.

import { Memo } from "./memo.ts";
import type { ResultOf, Task } from "./tasks.ts";

export interface Batch {
  /** What it is for, to show as progress. */
  purpose: string;
  tasks: readonly Task[];
  /** The answer ends with the first result that passes this test, however many were played at once. */
  until?(result: unknown, place: number): boolean;
}

export type Work<Answer> = Generator<Batch, Answer, unknown[]>;

export function* resultsOf<Kind extends Task>(
  purpose: string,
  tasks: readonly Kind[],
  until?: (result: ResultOf<Kind>, place: number) => boolean,
): Work<ResultOf<Kind>[]> {
  return (tasks.length > 0 ? yield { purpose, tasks, until } : []) as ResultOf<Kind>[];
}

/**
 * Does two pieces of work of which neither needs the other's answer, and neither has a batch that ends early. Their
 * runs go into one batch, the longest first, so that no worker is left with a long one while the others are idle.
 */
export function* together<One, Other>(one: Work<One>, other: Work<Other>): Work<[One, Other]> {
  let [first, second] = [one.next(), other.next()];
  while (!first.done || !second.done) {
    const batches = [first, second].flatMap((step) => (step.done ? [] : step.value));
    const tasks = batches.flatMap((batch) => batch.tasks).toSorted((a, b) => lengthOf(b) - lengthOf(a));
    const results = yield { purpose: batches[0].purpose, tasks };
    const resultsFor = (batch: Batch) => batch.tasks.map((task) => results[tasks.indexOf(task)]);
    if (!first.done) first = one.next(resultsFor(first.value));
    if (!second.done) second = other.next(resultsFor(second.value));
  }
  return [first.value, second.value];
}

/** A rank among runs of one cluster. A run with a fault waits for the clients' timeouts, and a rebuild for its rate to show. */
function lengthOf(task: Task): number {
  if (task.do === "judge") return task.fault ? 3 : 1;
  return task.do === "measure-rebuild" ? 2 : 0;
}

/** Does the same work, but asks for no run whose result it still has. */
export function* withoutRepeats<Answer>(work: Work<Answer>): Work<Answer> {
  const memo = new Memo<unknown>();
  let step = work.next();
  while (!step.done) {
    const { purpose, tasks, until } = step.value;
    const keys = tasks.map((task) => JSON.stringify(task));
    const results = keys.map((key) => memo.get(key));
    const neededOf = () =>
      results.findIndex((result, place) => result !== undefined && until?.(result, place)) + 1 ||
      tasks.length;
    const missing = results
      .slice(0, neededOf())
      .flatMap((result, place) => (result === undefined ? place : []));
    const played = yield* resultsOf(
      purpose,
      missing.map((place) => tasks[place]),
      until && ((result, index) => until(result, missing[index])),
    );
    for (const [index, result] of played.entries())
      results[missing[index]] = memo.set(keys[missing[index]], result);
    step = work.next(results.slice(0, neededOf()));
  }
  return step.value;
}

/** Counts the runs that some work asks for. */
export function* counting<Answer>(work: Work<Answer>): Work<{ answer: Answer; runs: number }> {
  let runs = 0;
  let step = work.next();
  while (!step.done) {
    const results = yield step.value;
    runs += results.length;
    step = work.next(results);
  }
  return { answer: step.value, runs };
}
