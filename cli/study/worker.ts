// The entry point of each worker in the pool.

import { getEnvironmentData } from "node:worker_threads";
import { perform, ScenarioError, SpinError, type Task } from "../../sim/index.ts";
import { limitMemoryToHeap } from "../memory.ts";
import { type Job, studyOf } from "./job.ts";

/** A run that throws would do so again, so it is told apart from a worker that dies. */
export type Reply = { result: unknown } | { thrown: string; isBadInput: boolean };

limitMemoryToHeap();
const study = studyOf(getEnvironmentData("job") as Job);

export default function reply(task: number | Task): Reply {
  try {
    return { result: typeof task === "number" ? study.play(task) : perform(task, study.judge) };
  } catch (error) {
    const { message, stack = message } = error as Error;
    return error instanceof SpinError || error instanceof ScenarioError
      ? { thrown: message, isBadInput: true }
      : { thrown: stack, isBadInput: false };
  }
}
