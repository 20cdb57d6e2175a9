// Two short runs under the whole load, which measure rates: of the brokers that a failure leaves, and of an empty one.

import { Simulation } from "../../cluster/simulation.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import type { Forecast } from "../../report/report.ts";
import { type ClusterPlan, writersIn } from "../../scenario/plan/cluster-plan.ts";
import { planScenario } from "../../scenario/plan/planner.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { inSteps, mayCutShort } from "../judge/in-steps.ts";
import { AMPLE_SHARE, type Usage, UsageMeter } from "../judge/usage.ts";

export interface SurvivorsLoad {
  busiest: Usage;
  /** False if some partition took no writes, so that the brokers had less than the whole load. */
  isWhole: boolean;
}

const FIRST_LOOK_US = SECOND;
/** A client that holds records for longer could send or fetch none of them during the first look. */
const LONGEST_HOLD_MS = 200;

/** Measures from `fromUs` to the end of the scenario, unless the second before that shows ample room. */
export function measureSurvivors(scenario: Scenario, fromUs: number): SurvivorsLoad {
  const meter = new UsageMeter();
  const simulation = new Simulation(planScenario(scenario), meter);
  const { observer, plan } = simulation;
  simulation.takesSamples = false;
  simulation.runUntil(fromUs - FIRST_LOOK_US);
  const first = meter.busiestUntil(simulation, fromUs);
  const isClear = first.share < AMPLE_SHARE && mayCutShort(plan) && flowsEvenly(plan.clusters[0]);
  const busiest = isClear ? first : meter.busiestUntil(simulation, plan.durationUs);
  const { topology, allMetadata } = observer.clusterView;
  const [metadata] = allMetadata;
  const isWhole = metadata
    .all()
    .every(
      (state) =>
        state.leader !== NO_LEADER &&
        topology.isUp(metadata.cluster.catalog.broker(state.leader)) &&
        state.isr.length >= metadata.minIsr(state),
    );
  return { busiest, isWhole };
}

const flowsEvenly = (cluster: ClusterPlan) =>
  writersIn(cluster).every(
    ({ config, transaction }) => config["linger.ms"] + (transaction?.everyUs ?? 0) / MS <= LONGEST_HOLD_MS,
  ) &&
  cluster.groups.every(
    ({ config }) => config["fetch.min.bytes"] <= 1 || config["fetch.max.wait.ms"] <= LONGEST_HOLD_MS,
  );

export interface Rebuild {
  outlook: Forecast["outlook"];
  /** From the broker's start until its last replica is in sync. */
  lengthMs: number | null;
}

/** The scenario starts `broker` on an empty disk at `startUs`. */
export function measureRebuild(
  scenario: Scenario,
  broker: string,
  startUs: number,
  takesSteps: boolean,
): Rebuild {
  const plan = planScenario(scenario);
  const played =
    takesSteps && mayCutShort(plan) ? inSteps(plan, { fromUs: Infinity, untilUs: Infinity }) : plan;
  const { report, events } = new Simulation(played).finish();
  const catchUp = report.catchUps.find((each) => each.broker === broker);
  const inSync = events.findLast((event) => event.type === "isr-expanded" && event.nodes.includes(broker));
  const endMs = catchUp ? catchUp.estimatedFinishMs : (inSync?.atMs ?? null);
  return {
    outlook: catchUp?.outlook ?? (inSync ? "finished" : "unknown"),
    lengthMs: endMs === null ? null : Math.round(endMs - startUs / MS),
  };
}
