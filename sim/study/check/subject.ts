// One cluster of a scenario, made ready to be checked: on its own, with every topic listed, written and read.

import { initialImage } from "../../cluster/nodes/initial-image.ts";
import { entryOf } from "../../kernel/collections.ts";
import { ownNameFor } from "../../protocol/settings/client-words.ts";
import { Catalog } from "../../protocol/topic-partition.ts";
import type { Action } from "../../scenario/plan/actions.ts";
import { type ClusterPlan, type ProducerPlan, writersIn } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { planScenario } from "../../scenario/plan/planner.ts";
import { formatMicroseconds } from "../../scenario/schema/quantities.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { World } from "../../world/world.ts";
import { Bonds } from "../judge/bonds.ts";
import { groupsFormedUs } from "../judge/costs.ts";
import { Promises } from "../judge/promises.ts";
import type { ClusterFields } from "../judge/recommended.ts";
import { transactionalTopics } from "../judge/transaction-hazards.ts";
import { afterTimeline } from "./after-timeline.ts";
import { keptQuotas } from "./kept-quotas.ts";
import { type Flow, flowsOf, loadByTopic, type TopicLoad } from "./load.ts";

type Listed<Field extends "topics" | "producers" | "groups"> = NonNullable<Scenario[Field]>[number];
export type GivenTopic = Listed<"topics">;
export type GivenProducer = Listed<"producers">;
export type GivenGroup = Listed<"groups">;

/** A scenario of one cluster. Its lists are in the same order as those of its plan. */
export type Cluster = Scenario & { topics: GivenTopic[]; producers: GivenProducer[]; groups: GivenGroup[] };

export interface Subject {
  /** Goes before its topics' names in the result: "west/", or nothing for the scenario's own cluster. */
  prefix: string;
  /** What the user wrote of this cluster, and where `--set` finds it: "clusters.west.", or nothing. */
  given: ClusterFields;
  path: string;
  /** It is the cluster as the timeline leaves it, and not as it is at time 0. */
  isAfterTimeline: boolean;
  scenario: Cluster;
  plan: Plan;
  cluster: ClusterPlan;
  /** The names of the producer and the group that stand in where a topic has none. */
  probeNames: string[];
  /** By topic, the internal topics too: each partition's replicas. */
  placement: Map<string, (readonly number[])[]>;
  /** The scenario's producers in their order, and then those of its pipelines. */
  producers: ProducerPlan[];
  bonds: Bonds;
  /** By topic: the indexes of its clients in `producers`, and in the scenario's groups. */
  writers: Map<string, number[]>;
  readers: Map<string, number[]>;
  /** Neither has the probe's writes. `loads` is by topic. */
  flows: Flow[];
  loads: Map<string, TopicLoad>;
  /** The data at time 0, which `scenario` leaves out. */
  existing: ClusterPlan["existing"];
  promised: Promises;
}

export const PROBE_RATE = 4;

/** With `only`, the topics that are not bound to these are left out, and so are the clients and the clusters that have none of these. */
export function subjectsOf(scenario: Scenario, only?: ReadonlySet<string>): Subject[] {
  const plan = planScenario(scenario);
  const { version, seed, exact, network, disk, machine, startup, gc } = scenario;
  const promised = new Promises(plan.promises);
  return [scenario, ...(scenario.clusters ?? [])].flatMap((given, index) => {
    const planned = plan.clusters[index];
    const { prefix } = planned;
    const path = prefix && `clusters.${prefix.slice(0, -1)}.`;
    const created = plan.timeline.flatMap((step) =>
      step.do === "create-topic" && step.cluster === prefix ? step.topic.name : [],
    );
    const deleted = plan.timeline.flatMap((step) =>
      step.do === "delete-topic" && step.cluster === prefix ? step.topic : [],
    );
    const named = [...(only ?? [])].flatMap((topic) =>
      topic.startsWith(prefix) ? topic.slice(prefix.length) : [],
    );
    const wanted = only && new Bonds(planned).around(named);
    const subjectOf = (state: ClusterFields, absent: string[]): Subject[] => {
      const listed = new Set(state.topics?.map(({ name }) => name));
      const isWanted = (topic: string) =>
        (wanted?.has(topic) ?? true) && (listed.has(topic) || !absent.includes(topic));
      const { probeNames, ...lists } = listsOf(state, planned, plan, isWanted);
      if (lists.topics.length === 0) return [];
      const { metadataVersion, brokers, controller, zookeeper, kraft, brokerConfig } = state;
      const servers = {
        kafka: planned.release,
        metadataVersion,
        brokers,
        controller,
        zookeeper,
        kraft,
        brokerConfig,
      };
      const quotas = given.quotas && keptQuotas(given.quotas, planned, [...lists.producers, ...lists.groups]);
      const fields = {
        version,
        seed,
        exact,
        duration: "15s",
        ...servers,
        network,
        disk,
        machine,
        startup,
        gc,
        ...lists,
        quotas,
      };
      const own = Object.fromEntries(
        Object.entries(fields).filter(([, value]) => value !== undefined),
      ) as Cluster;
      return [
        {
          prefix,
          given,
          path,
          probeNames,
          promised,
          existing: planned.existing,
          isAfterTimeline: state !== given,
          scenario: own,
          ...laidOut(own, probeNames),
        },
      ];
    };
    const after = afterTimeline(scenario, plan, given, planned);
    return [...subjectOf(given, created), ...(after ? subjectOf(after, deleted) : [])];
  });
}

/** The cluster under its own load. A few seconds would not take a producer to all of its partitions, as its months in production have. */
export function withoutProbes({ scenario, probeNames }: Subject): Cluster {
  const isOwn = ({ name }: { name: string }) => !probeNames.includes(name);
  return {
    ...scenario,
    establishedProducers: true,
    producers: scenario.producers.filter(isOwn),
    groups: scenario.groups.filter(isOwn),
  };
}

export const topicsWrittenBy = ({ topic, topics = [] }: GivenProducer): string[] =>
  topic === undefined
    ? topics.map((each) => (typeof each === "string" ? each : (each as { name: string }).name))
    : [topic];

function listsOf(
  given: ClusterFields,
  cluster: ClusterPlan,
  { timeline }: Plan,
  isWanted: (topic: string) => boolean,
) {
  // Before that, a new group that starts at the latest offset would pass over the first records.
  const start = formatMicroseconds(groupsFormedUs(cluster));
  const producers = (given.producers ?? []).flatMap(({ stop, ...written }, index): GivenProducer[] => {
    const producer = besideSuccessor(written, cluster.producers[index], cluster);
    const { topics: all, rate } = cluster.producers[index];
    const kept = all.filter(({ name }) => isWanted(name));
    if (kept.length === all.length) return [{ ...producer, start }];
    const weightOf = (topics: typeof all) => topics.reduce((sum, { weight }) => sum + weight, 0);
    return kept.length > 0
      ? [{ ...producer, start, topics: kept, rate: (rate * weightOf(kept)) / weightOf(all) }]
      : [];
  });
  const groups = (given.groups ?? []).flatMap(({ start, caughtUp, ...group }): GivenGroup[] => {
    const topics = group.topics.filter(isWanted);
    const isOwn = (step: Action) => step.do === "add-consumer" && step.group === group.name;
    // A group that starts empty is checked with the members that the timeline gives it.
    const members = group.consumers === 0 ? { consumers: timeline.filter(isOwn).length } : null;
    // A pipeline cannot work before the timeline has created its output.
    if (group.writesTo && !isWanted(group.writesTo.topic)) return [];
    return topics.length > 0 && members?.consumers !== 0 ? [{ ...group, topics, ...members }] : [];
  });
  const written = new Set([
    ...producers.flatMap(topicsWrittenBy),
    ...groups.flatMap(({ writesTo }) => writesTo?.topic ?? []),
  ]);
  const read = new Set(groups.flatMap(({ topics }) => topics));
  // Existing data changes no promise, and is played only where a broker is replaced.
  const listed = (given.topics ?? []).flatMap(({ existing, ...topic }) =>
    isWanted(topic.name) ? topic : [],
  );
  const names = new Set(listed.map(({ name }) => name));
  // A topic that clients only ask for is what Kafka would create for them.
  const creates = cluster.brokerConfig["auto.create.topics.enable"];
  const asked = creates ? [...new Set([...written, ...read])].filter((name) => !names.has(name)) : [];
  const topics = [...listed, ...asked.map((name) => ({ name }))];

  const taken = new Set([...cluster.producers, ...cluster.groups].map(({ name }) => name));
  const probeNames = ["probe-writer", "probe-reader"].map((wanted) => {
    let name = wanted;
    while (taken.has(name)) name += "_";
    return name;
  });
  const without = (used: Set<string>) => topics.flatMap(({ name }) => (used.has(name) ? [] : name));
  const [unwritten, unread] = [without(written), without(read)];
  // It is as careful as a producer can be, so that only the topic and the cluster are judged.
  const config = { acks: "all", retries: 2_147_483_647 };
  if (unwritten.length > 0)
    producers.push({ name: probeNames[0], topics: unwritten, rate: PROBE_RATE, keys: 100, start, config });
  const transactional = transactionalTopics(cluster);
  const isolation = unread.some((topic) => transactional.has(topic)) && {
    config: { "isolation.level": "read_committed" },
  };
  if (unread.length > 0) groups.push({ name: probeNames[1], topics: unread, ...isolation });
  return { topics, producers, groups, probeNames };
}

/** A check starts all producers at once. One that a later producer takes over from needs another id, or they would fence each other. */
function besideSuccessor(
  given: GivenProducer,
  planned: ProducerPlan,
  { producers }: ClusterPlan,
): GivenProducer {
  const { name, transaction, config, startUs, client } = planned;
  const id = config["transactional.id"];
  const isReplaced =
    transaction &&
    producers.some((other) => other.config["transactional.id"] === id && other.startUs > startUs);
  if (!isReplaced) return given;
  const setting = ownNameFor("producer", "transactional.id", client.dialect) as string;
  return { ...given, config: { ...given.config, [setting]: `${id}-${name}` } };
}

function laidOut(scenario: Cluster, probeNames: string[]) {
  const plan = planScenario(scenario);
  const [cluster] = plan.clusters;
  const image = initialImage(cluster, new Catalog(""), new World(plan));
  const placement = new Map(
    [...image.topics].map(([name, { partitions }]) => [
      name,
      partitions.map((tp) => image.partition(tp)?.replicas ?? []),
    ]),
  );
  const indexesByTopic = (topicsOfEach: string[][]) => {
    const indexes = new Map<string, number[]>();
    for (const [index, topics] of topicsOfEach.entries())
      for (const topic of topics) entryOf(indexes, topic, () => []).push(index);
    return indexes;
  };
  const isOwn = ({ name }: { name: string }) => !probeNames.includes(name);
  // A pipeline's rate is that of its input, of which a probe's records are no part.
  const [loaded] = cluster.groups.some(({ output }) => output)
    ? planScenario({ ...scenario, producers: scenario.producers.filter(isOwn) }).clusters
    : [cluster];
  const flows = flowsOf(writersIn(loaded).filter(isOwn), cluster);
  const producers = writersIn(cluster);
  return {
    plan,
    cluster,
    placement,
    flows,
    loads: loadByTopic(flows),
    producers,
    bonds: new Bonds(cluster),
    writers: indexesByTopic(producers.map(({ topics }) => topics.map(({ name }) => name))),
    readers: indexesByTopic(cluster.groups.map(({ topics }) => topics)),
  };
}
