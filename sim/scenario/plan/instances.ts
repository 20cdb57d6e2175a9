// The limit on fleets of producers, each instance of which is a process.

import { limits, pastLimit } from "../schema/limits.ts";
import type { Problems } from "../schema/problems.ts";
import type { ClusterPlan } from "./cluster-plan.ts";

export function checkInstances(problems: Problems, { producers }: Pick<ClusterPlan, "producers">): void {
  let processes = 0;
  for (const [index, { instances }] of producers.entries()) {
    processes += instances;
    if (processes > limits.producers)
      problems.fail(
        ["producers", index, "instances"],
        pastLimit("producer instances in all", limits.producers),
      );
  }
}
