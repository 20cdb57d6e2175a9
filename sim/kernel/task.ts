// Generators let a rare flow of many steps, such as a controller failover, read from top to bottom.
// They cost too much for produce and fetch, which use plain callbacks.

import { Queue } from "./queue.ts";

export type Task<Result = void> = Generator<(resume: (value: never) => void) => void, Result, unknown>;

/** Suspends a task until `start` calls back: `const reply = yield* wait((done) => send(request, done))`. */
export function* wait<T = void>(start: (resume: (value: T) => void) => void): Task<T> {
  return (yield start as (resume: unknown) => void) as T;
}

/** A task of one step that takes no time. */
export function atOnce(action: () => void): Task {
  return wait((resume) => resume(action()));
}

export interface RunningTask {
  /** Stops the task before its next step. */
  cancel(): void;
}

export function spawn(task: Task): RunningTask {
  let cancelled = false;

  function advance(first: unknown): void {
    let value = first;
    // A loop rather than recursion, since a step may call back at once.
    for (let answered = true; answered && !cancelled; ) {
      const step = task.next(value);
      if (step.done) return;
      let starting = true;
      answered = false;
      step.value((result: unknown) => {
        if (answered) return;
        answered = true;
        value = result;
        if (!starting) advance(result);
      });
      starting = false;
    }
  }

  advance(undefined);
  return {
    cancel() {
      cancelled = true;
    },
  };
}

/** Runs tasks one at a time, in the order given. */
export class TaskQueue {
  private readonly tasks = new Queue<Task>();

  push(task: Task): void {
    this.tasks.push(task);
    if (this.tasks.length === 1) spawn(this.work());
  }

  /** Waits for the tasks that it has now. */
  drained(): Task {
    return wait((resume) => this.push(atOnce(resume)));
  }

  private *work(): Task {
    for (; this.tasks.length > 0; this.tasks.shift()) yield* this.tasks.at(0);
  }
}
