// What the comparison must know of a recording's scenario.

import { sumOf } from "../../../sim/kernel/collections.ts";
import { writersIn } from "../../../sim/scenario/plan/cluster-plan.ts";
import { OWN_JAVA } from "../harness/libraries.ts";
import { compactedTopics, realScenarioOf, strikesDisks } from "../harness/scenario.ts";
import type { Recording } from "../recording.ts";

export interface Workload {
  /** The records that all producers offer in one second. */
  rate: number;
  /** Each producer and group, by name. A group's rate is that of the producers of its topics. */
  clients: Record<
    string,
    { library: string; topics: string[]; rate: number; transactionRate: number; hasQuota: boolean }
  >;
  compresses: boolean;
  compactedTopics: string[];
  strikesDisks: boolean;
  lumpsTimeouts: boolean;
  /** When each action was done or undone. */
  stepsMs: number[];
}

export function workloadOf({ scenario, lumpsTimeouts }: Recording): Workload {
  const real = realScenarioOf("recording", JSON.stringify(scenario));
  const { cluster, plan } = real;
  const { producers, groups } = cluster;
  const writers = writersIn(cluster);
  const transactionRateOf = (name: string) =>
    sumOf(writers, (each) =>
      each.name === name && each.transaction ? (each.instances * 1e6) / each.transaction.everyUs : 0,
    );
  const rateInto = (topics: string[]) =>
    sumOf(writers, (producer) =>
      producer.topics.some(({ name }) => topics.includes(name)) ? producer.rate : 0,
    );
  const rates = new Map([
    ...producers.map(({ name, rate }) => [name, rate] as const),
    ...groups.map(({ name, topics }) => [name, rateInto(topics)] as const),
  ]);
  const topics = new Map([
    ...producers.map(({ name, topics }) => [name, topics.map((topic) => topic.name)] as const),
    ...groups.map(({ name, topics }) => [name, topics] as const),
  ]);
  const clients = [...(scenario.producers ?? []), ...(scenario.groups ?? [])].map(
    ({ name, client = OWN_JAVA }) => {
      const hasQuota = scenario.quotas?.some((quota) => [name, "*"].includes(quota.client)) ?? false;
      return [
        name,
        {
          library: client,
          topics: topics.get(name) ?? [],
          rate: rates.get(name) ?? 0,
          transactionRate: transactionRateOf(name),
          hasQuota,
        },
      ];
    },
  );
  return {
    rate: sumOf(producers, ({ rate }) => rate),
    clients: Object.fromEntries(clients),
    compresses: scenario.producers?.some(({ compressionRatio }) => compressionRatio !== undefined) ?? false,
    compactedTopics: compactedTopics(cluster),
    strikesDisks: strikesDisks(real),
    lumpsTimeouts: lumpsTimeouts ?? false,
    stepsMs: plan.timeline.flatMap(({ atUs, forUs }) => [atUs / 1000, (atUs + (forUs ?? 0)) / 1000]),
  };
}
