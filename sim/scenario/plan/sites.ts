// A scenario's own cluster and each of its further ones are planned alike, each at a site of its own.

import { distinct } from "../../kernel/collections.ts";
import { NO_QUOTAS } from "../../protocol/quotas.ts";
import { withOverrides } from "../../protocol/settings/index.ts";
import { defaultRelease, rulesOf } from "../../protocol/versions/index.ts";
import type { NetworkProfile } from "../../world/profiles.ts";
import { type Problems, quote } from "../schema/problems.ts";
import type { ParsedScenario } from "../schema/scenario.ts";
import { MAIN_CLUSTER } from "../schema/selectors.ts";
import { addedClients, withAddedTimes } from "./added-clients.ts";
import {
  type BrokerTemplate,
  modeOf,
  networkChanges,
  planBrokers,
  planTemplate,
  racksOf,
} from "./brokers.ts";
import { checkClients, planGroups, planProducers } from "./clients.ts";
import type { BrokerPlan, ClusterPlan, GroupPlan } from "./cluster-plan.ts";
import { planCompression } from "./compression.ts";
import { planExisting } from "./existing.ts";
import { checkInstances } from "./instances.ts";
import { planPipelines } from "./pipelines.ts";
import type { Planning } from "./planning.ts";
import { planControl } from "./quorum.ts";
import { metadataVersionOf } from "./releases.ts";
import { planOffsetsTopic, planTopics, topicDefaultsOf } from "./topics.ts";
import { planTransactionLog } from "./transactions.ts";

const DEFAULT_LINK: NetworkProfile = { latencyUs: 30_000, jitterUs: 1000, loss: 0, bytesPerSecond: 125e6 };

/** A cluster whose brokers are planned. The canary and the mirrors may still add to its scenario. */
export interface Site {
  name: string;
  planning: Planning;
  scenario: ParsedScenario;
  template: BrokerTemplate;
  brokers: BrokerPlan[];
  link: NetworkProfile | null;
}

/** Plans every cluster's site, starting with the scenario's own. */
export function planSites(scenario: ParsedScenario, problems: Problems): Map<string, Site> {
  const remarks = {
    assumed: new Set<string>(),
    unknown: new Set<string>(),
    notModelled: [] as Planning["notModelled"],
  };
  const siteOf = (name: string, own: ParsedScenario, within: Problems, link: NetworkProfile | null): Site => {
    const release = own.kafka ?? defaultRelease;
    const mode = modeOf(own, release, rulesOf(release), within);
    const metadataVersion = metadataVersionOf(own, release, mode, within);
    const prefix = link === null ? "" : `${name}/`;
    const planning = {
      release,
      metadataVersion,
      rules: rulesOf(release, metadataVersion),
      mode,
      prefix,
      problems: within,
      ...remarks,
    } as const;
    const template = planTemplate(planning, own);
    return {
      name,
      planning,
      scenario: own,
      template,
      brokers: planBrokers(planning, template, own.brokers),
      link,
    };
  };
  const sites = new Map([[MAIN_CLUSTER, siteOf(MAIN_CLUSTER, scenario, problems, null)]]);
  for (const [index, { name, link, ...given }] of scenario.clusters.entries()) {
    const path = ["clusters", index];
    if (sites.has(name))
      problems.fail([...path, "name"], `There is already a cluster called ${quote(name)}. Choose another.`);
    const notInherited = {
      controller: undefined,
      zookeeper: undefined,
      kraft: undefined,
      metadataVersion: undefined,
      brokerConfig: undefined,
    };
    const timeline = scenario.timeline.filter(({ cluster }) => cluster === name);
    const own = { ...scenario, ...notInherited, timeline, ...given };
    sites.set(name, siteOf(name, own, problems.within(path), { ...DEFAULT_LINK, ...networkChanges(link) }));
    if (!link)
      remarks.assumed.add(`Cluster ${name}: a link with 30ms of latency each way, 1Gbit/s and no loss.`);
  }
  return sites;
}

export function planCluster(
  { planning, scenario, template, brokers, link }: Site,
  mirrors: GroupPlan[],
): ClusterPlan {
  const { prefix, release, metadataVersion, rules } = planning;
  checkRacks(planning, scenario, brokers);
  checkClients(planning, scenario, distinct(brokers.map((broker) => broker.release)));
  const control = planControl(planning, scenario, template, brokers);
  const { "min.insync.replicas": minIsr } = control.decidedByController;
  const withMinIsr = (broker: BrokerPlan): BrokerPlan =>
    minIsr === undefined || minIsr === broker.config["min.insync.replicas"]
      ? broker
      : { ...broker, config: withOverrides(broker.config, { "min.insync.replicas": minIsr }) };
  const topicDefaults = topicDefaultsOf(control.quorum, template.config);
  const added = addedClients(scenario);
  const cluster = {
    prefix,
    link,
    release,
    metadataVersion,
    rules,
    brokers: brokers.map(withMinIsr),
    brokerConfig: withOverrides(template.config, control.decidedByController),
    ...control,
    topics: planTopics(
      planning,
      scenario,
      template.config,
      topicDefaults,
      new Set(brokers.map((broker) => broker.id)),
    ),
    producers: withAddedTimes(planProducers(planning, scenario.producers), added.producers),
    groups: [
      ...withAddedTimes(
        planGroups(planning, scenario.groups, template.config, racksOf(brokers)),
        added.groups,
      ),
      ...mirrors,
    ],
    quotas: NO_QUOTAS,
  };
  checkInstances(planning.problems, cluster);
  cluster.producers = planCompression(planning, scenario, cluster);
  cluster.groups = planPipelines(planning, scenario, cluster);
  return {
    ...cluster,
    offsetsTopic: planOffsetsTopic(cluster),
    transactionLog: planTransactionLog(planning, scenario, cluster),
    existing: planExisting(planning, scenario, cluster),
  };
}

/** Kafka starts brokers with or without a rack. Only replica placement in ZooKeeper mode refuses a mixture. */
function checkRacks(
  { mode, rules, problems, assumed }: Planning,
  { topics }: ParsedScenario,
  brokers: BrokerPlan[],
): void {
  const bare = brokers.find(({ rack }) => rack === null);
  if (!bare || racksOf(brokers).length === 0 || !rules.rackAwarePlacement) return;
  const unplaced = topics.find(({ assignment }) => !assignment);
  if (mode === "kraft") assumed.add("The brokers without a rack count as one more rack, as under KRaft.");
  else if (unplaced) {
    problems.add(
      ["brokers"],
      `Under ZooKeeper, Kafka cannot place ${unplaced.name} when only some brokers have a rack. Give ${bare.name} one, or give the topic an "assignment".`,
    );
  } else
    assumed.add("Only some brokers have a rack, so the offsets topic was placed without regard to racks.");
}
