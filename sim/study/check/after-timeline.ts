// The cluster as a scenario's timeline leaves it, so that a planned reassignment is checked before it is made.

import { Simulation } from "../../cluster/simulation.ts";
import { distinct, groupedBy } from "../../kernel/collections.ts";
import { SECOND } from "../../kernel/time.ts";
import type { Action } from "../../scenario/plan/actions.ts";
import type { ClusterPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { isFault } from "../faults.ts";
import { topicOf } from "../judge/clients.ts";
import type { ClusterFields } from "../judge/recommended.ts";

/** These leave the cluster's configuration as it was. */
const passingActions: readonly Action["do"][] = [
  "produce",
  "set-rate",
  "add-producer",
  "add-group",
  "add-consumer",
  "seek",
  "reset-offsets",
  "delete-offsets",
  "delete-group",
  "elect",
];
/** With no records to copy, any change is done by then. */
const DONE_US = 60 * SECOND;

const isUpgrade = (action: Action) => "release" in action && action.release !== null;
const changesCluster = (action: Action) =>
  isUpgrade(action) || !(isFault(action) || passingActions.includes(action.do));

/** A scenario cannot say from the start what a live change to some brokers, or an upgrade, comes to. */
const canBeWritten = (action: Action) =>
  !isUpgrade(action) &&
  action.do !== "set-metadata-version" &&
  !(action.do === "set-config" && !("topic" in action));

/** The changes whose result is not checked. */
export const uncheckedChanges = ({ timeline }: Plan): string[] =>
  distinct(timeline.flatMap((action) => (changesCluster(action) && !canBeWritten(action) ? action.do : [])));

/** Null if the timeline leaves this cluster's topics and brokers as they were. */
export function afterTimeline(
  scenario: Scenario,
  plan: Plan,
  given: ClusterFields,
  cluster: ClusterPlan,
): ClusterFields | null {
  const { prefix } = cluster;
  const changes = plan.timeline.filter(
    (action) => action.cluster === prefix && changesCluster(action) && canBeWritten(action),
  );
  if (changes.length === 0) return null;
  const idle = (each: ClusterPlan): ClusterPlan => ({ ...each, producers: [], groups: [] });
  const [main, ...others] = plan.clusters;
  const clusters: Plan["clusters"] = [idle(main), ...others.map(idle)];
  const durationUs = changes[changes.length - 1].atUs + DONE_US;
  const { partitions } = new Simulation({
    ...plan,
    clusters,
    canary: null,
    expectations: [],
    timeline: changes,
    durationUs,
  }).finish().report;

  const entries = changes.flatMap(({ entry }) => scenario.timeline?.[entry ?? -1] ?? []);
  const configs = new Map(given.topics?.map(({ name, config }) => [name, config]));
  for (const entry of entries) {
    if (entry.do === "create-topic") configs.set(entry.topic, entry.config);
    if (entry.do === "set-config" && entry.topic)
      configs.set(entry.topic, { ...configs.get(entry.topic), ...entry.config });
  }
  const own = Object.entries(partitions).filter(([name]) =>
    prefix ? name.startsWith(prefix) : !name.includes("/"),
  );
  const topics = [...groupedBy(own, ([name]) => topicOf({ name }).slice(prefix.length))]
    .filter(([name]) => configs.has(name))
    .map(([name, all]) => ({
      name,
      assignment: all.map(([, { replicas }]) => replicas),
      config: configs.get(name),
    }));
  const added = entries.flatMap((entry) => {
    if (entry.do !== "add-broker") return [];
    const { at, do: _, cluster: named, repeat, ...broker } = entry;
    return broker;
  });
  const listed = Array.isArray(given.brokers) ? given.brokers : cluster.brokers.map(({ id }) => ({ id }));
  return { ...given, topics, brokers: added.length > 0 ? [...listed, ...added] : given.brokers };
}
