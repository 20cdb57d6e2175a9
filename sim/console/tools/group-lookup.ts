// Finds the groups that a command names.

import { distinct } from "../../kernel/collections.ts";
import type { DescribedCluster } from "../../observe/tables/from-observer.ts";
import { API_TIMEOUT_MS } from "../command.ts";
import { kafkaError, timedOut, wrapped } from "../failures.ts";
import type { LiveRun } from "../live-run.ts";
import type { Options } from "../options.ts";

export type Group = DescribedCluster["groups"][number];

export const groupNotFound = (message = "The group id does not exist.") =>
  kafkaError("GroupIdNotFound", message);
export const groupNotEmpty = () => kafkaError("GroupNotEmpty", "The group is not empty.");

export const knownGroups = ({ groups }: DescribedCluster): Group[] =>
  groups.filter(({ isKnownToKafka }) => isKnownToKafka);

/** In order. A name that Kafka does not know has no `group`. */
export function chosenGroups(options: Options, cluster: DescribedCluster): { name: string; group?: Group }[] {
  const known = new Map(knownGroups(cluster).map((group) => [group.name, group]));
  const names = options.has("all-groups") ? known.keys() : options.all("group");
  return distinct(names)
    .sort()
    .map((name) => ({ name, group: known.get(name) }));
}

/** The cluster once each of the chosen groups has a coordinator to ask. The tool waits for that, up to `--timeout`. */
export function withCoordinators(options: Options, run: LiveRun): DescribedCluster {
  const deadlineMs = run.nowMs + Math.min(options.integer("timeout") ?? 30_000, API_TIMEOUT_MS);
  for (;;) {
    const cluster = run.describe();
    const isAway = ({ coordinator }: Group) => run.stateOf(coordinator ?? "") !== "running";
    const isWaiting = chosenGroups(options, cluster).some(({ group }) => group && isAway(group));
    if (!isWaiting || run.cluster.rules.zooKeeperConsumer) return cluster;
    if (run.nowMs >= deadlineMs) throw wrapped(timedOut("describeGroups"));
    run.runTo(run.nowMs + 500);
  }
}

/** The settings of the group's newest member. */
function memberConfigOf(name: string, run: LiveRun) {
  const last = run.played().findLast((action) => action.do === "add-consumer" && action.group === name);
  const own = last?.do === "add-consumer" ? last.program : null;
  return (own ?? run.cluster.groups.find((group) => group.name === name))?.config;
}

/** It is empty for a member that is not static. */
export function instanceIdOf(group: string, node: string, run: LiveRun): string {
  const started = run.observer.clusterView.eventIndex
    .all("action", node)
    .find((event) => event.do === "add-consumer");
  const action = started && run.plan.timeline[started.action];
  const program = action?.do === "add-consumer" ? action.program : null;
  const plan = program ?? run.cluster.groups.find(({ name }) => name === group);
  return !plan?.static ? "" : program ? program.config["group.instance.id"] : node;
}

export const protocolOf = (name: string, run: LiveRun) => memberConfigOf(name, run)?.["group.protocol"];
