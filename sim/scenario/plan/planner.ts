import { distinct } from "../../kernel/collections.ts";
import { Problems } from "../schema/problems.ts";
import type { ParsedScenario, Scenario } from "../schema/scenario.ts";
import { parseShape } from "../schema/validate.ts";
import { assumedDefaults } from "./assumptions.ts";
import { DEFAULT_CROSS_RACK_LATENCY_US } from "./brokers.ts";
import { addCanary } from "./canary.ts";
import { planMirrorCompression } from "./compression.ts";
import { planExpectations } from "./expectations.ts";
import { planIgnored } from "./ignored.ts";
import { planMachine } from "./machine.ts";
import { planMirrors } from "./mirrors.ts";
import { NameRegistry } from "./name-registry.ts";
import type { Plan } from "./plan.ts";
import { checkPromises } from "./promises.ts";
import { planQuotas } from "./quotas.ts";
import { planCluster, planSites } from "./sites.ts";
import { planTimeline } from "./timeline.ts";
import type { TimelineContext } from "./timeline-context.ts";

/** Checks a scenario and fills in every default. Throws a ScenarioError for bad input. */
export const planScenario = (given: Scenario): Plan => planParsed(parseShape(given));

/** It adds the canary's and the mirrors' topics and clients to `scenario`, but leaves the timeline as it is. */
export function planParsed(scenario: ParsedScenario): Plan {
  const problems = new Problems();
  const sites = planSites(scenario, problems);
  const [{ planning, template, brokers }] = sites.values();
  const canary = addCanary(scenario, brokers, problems);
  const mirrors = planMirrors(scenario.mirrors, sites, problems);
  const planned = [...sites.values()].map((site) => {
    const own = mirrors.filter(({ source }) => source === site).map(({ group }) => group);
    return { site, cluster: planCluster(site, own) };
  });
  const [cluster, ...others] = planned.map((each) => each.cluster);
  planMirrorCompression([cluster, ...others], planning.assumed);
  for (const { site, cluster: own } of planned)
    planQuotas(site.planning, site.scenario.quotas, own, [cluster, ...others]);
  // The timeline and the expectations refer to everything above, so checking them now would only repeat these
  // problems.
  problems.throwIfAny();

  const contexts = new Map<string, TimelineContext>();
  for (const { site, cluster } of planned) {
    const [first] = contexts.values();
    const registry = new NameRegistry(site.name, cluster, problems, first?.registry);
    contexts.set(site.name, {
      ...site.planning,
      problems,
      registry,
      template: site.template,
      quorum: cluster.quorum,
      clients: [...cluster.producers, ...cluster.groups],
    });
  }
  const [{ registry }] = contexts.values();
  const timeline = planTimeline(contexts, scenario);
  const expectations = planExpectations(scenario.expect ?? {}, registry, problems);
  checkPromises(scenario.promises, registry, problems);
  if (scenario.promises.length > 0)
    planning.assumed.add(
      '"promises" are judged by check, sweep and explore. A single run is checked against "expect".',
    );
  problems.throwIfAny();

  return {
    title: scenario.title,
    description: scenario.description,
    seed: scenario.seed,
    durationUs: scenario.duration,
    exact: scenario.exact,
    establishedProducers: scenario.establishedProducers ?? false,
    network: template.network,
    machine: planMachine(scenario),
    crossRackLatencyUs: scenario.network?.crossRackLatency ?? DEFAULT_CROSS_RACK_LATENCY_US,
    disk: template.disk,
    clusters: [cluster, ...others],
    canary,
    timeline,
    expectations,
    promises: scenario.promises,
    assumed: [...assumedDefaults(scenario, cluster, timeline), ...planning.assumed],
    notModelled: distinct(planning.notModelled.map(({ name }) => name)).sort(),
    ignored: planIgnored(planning.notModelled, [cluster, ...others], timeline),
    unknown: [...scenario.unknown, ...planning.unknown],
  };
}
