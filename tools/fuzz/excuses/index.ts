// The ways in which real Kafka does not heal either. test/fuzz/excuses.test.ts has a scenario for each, and its remedy.

import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Unhealed } from "../checks/healing.ts";
import type { Observed } from "../observed.ts";
import type { Excuse } from "./excuse.ts";
import { excusesOfClusters } from "./of-clusters.ts";
import { excusesOfGroups } from "./of-groups.ts";
import { excusesOfPipelines } from "./of-pipelines.ts";

export const excuses = { ...excusesOfClusters, ...excusesOfPipelines, ...excusesOfGroups };

export const excuseFor = (part: Unhealed, outcome: Observed, plan: Plan): string | undefined =>
  Object.entries<Excuse>(excuses).find(([, applies]) => applies(part, outcome, plan))?.[0];
