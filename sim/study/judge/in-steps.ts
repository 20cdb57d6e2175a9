// The short way to play a heavy load: the producers send in steps, and every margin is narrowed. See docs/check.md.

import type { SingleSends } from "../../clients/producer/send-steps.ts";
import type { Simulation } from "../../cluster/simulation.ts";
import { sumOf } from "../../kernel/collections.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import { withOverrides } from "../../protocol/settings/index.ts";
import type { ProducerPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import type { PromiseRule } from "../../scenario/schema/promises.ts";
import { Bonds } from "./bonds.ts";
import { hasAnyQuota } from "./quotas.ts";
import { patienceOf } from "./timeouts.ts";
import { AMPLE_SHARE, type UsageMeter } from "./usage.ts";

/** Records a second. A lighter load costs little as it is, and has too few records for a short look. */
const HEAVY_RATE = 2000;
/** A run in steps has this share of each producer's buffer and timeouts, and of each promised bound. */
const NARROWED = 0.8;
/** On each side of the fault, so that it finds the usual requests on their way. */
const AROUND_FAULT_US = 250 * MS;
/** The last step comes within a second, and is worked off in the next half. */
const AFTER_STEPS_US = 1500 * MS;
const LOOK_US = SECOND / 2;

/** A quota counts requests and bytes, and steps change both. */
export const mayCutShort = (plan: Plan): boolean =>
  !plan.exact && !hasAnyQuota(plan) && sumOf(plan.clusters[0].producers, ({ rate }) => rate) >= HEAVY_RATE;

/** What a fault does to a transaction or a pipeline depends on the moment of each record, so their producers take no steps. */
export function inSteps(plan: Plan, except: SingleSends): Plan {
  const [cluster] = plan.clusters;
  const bonds = new Bonds(cluster);
  const producers = cluster.producers.map((producer) =>
    producer.topics.some(({ name }) => bonds.has(name)) ? producer : { ...producer, stepsExcept: except },
  );
  return { ...plan, exact: true, clusters: [{ ...cluster, producers }] };
}

/** One cluster with one fault at most, in steps and with less of everything that a long wait uses up. */
export class NarrowedRun {
  readonly plan: Plan;
  readonly rules: PromiseRule[];
  readonly #singly: SingleSends;
  /** A run that takes longer to settle is too near to not settling at all. */
  readonly #settledByUs: number;

  constructor(plan: Plan, rules: readonly PromiseRule[]) {
    const faultUs = plan.timeline.at(0)?.atUs ?? Infinity;
    const [cluster] = plan.clusters;
    this.#singly = { fromUs: faultUs - AROUND_FAULT_US, untilUs: faultUs + AROUND_FAULT_US };
    this.#settledByUs = plan.durationUs + patienceOf(plan).patienceUs / 2;
    const producers = cluster.producers.map(narrowedProducer);
    const groups = cluster.groups.map(({ output, ...group }) => ({
      ...group,
      output: output && { ...output, producer: narrowedProducer(output.producer) },
    }));
    this.plan = inSteps({ ...plan, clusters: [{ ...cluster, producers, groups }] }, this.#singly);
    this.rules = rules.map(({ longestStall, longestPause, ...rule }) => ({
      ...rule,
      ...(longestStall !== undefined && { longestStall: narrowed(longestStall) }),
      ...(longestPause !== undefined && { longestPause: narrowed(longestPause) }),
    }));
  }

  /** Once the run has settled: whether it did so early, and the brokers have ample room for single requests. */
  endsWithRoom(simulation: Simulation, meter: UsageMeter): boolean {
    const { now } = simulation.world.clock;
    if (now > this.#settledByUs) return false;
    Object.assign(this.#singly, { fromUs: now, untilUs: Infinity });
    simulation.runOn(now + AFTER_STEPS_US);
    return meter.busiestUntil(simulation, now + AFTER_STEPS_US + LOOK_US).share < AMPLE_SHARE;
  }
}

const narrowed = (value: number) => Math.floor(value * NARROWED);

function narrowedProducer(producer: ProducerPlan): ProducerPlan {
  const { config } = producer;
  const names = ["buffer.memory", "maxQueuedRecords", "max.block.ms", "delivery.timeout.ms"] as const;
  const less = Object.fromEntries(names.map((name) => [name, narrowed(config[name])]));
  return { ...producer, config: withOverrides(config, less) };
}
