import { groupedBy } from "../../kernel/collections.ts";
import { NO_LEADER, type PartitionState } from "../../protocol/cluster-image.ts";
import { offsetsPartitionOf } from "../../protocol/hashes.ts";
import { defaultsOf, type TopicConfig, topicConfigOf } from "../../protocol/settings/index.ts";
import { OFFSETS_TOPIC } from "../../protocol/topic-partition.ts";
import type { Release } from "../../protocol/versions/index.ts";
import { clusterNameOf, hasCoordinator } from "../../scenario/plan/cluster-plan.ts";
import type { Observer } from "../observer.ts";
import { blockingTransaction, transactionalIdState, transactionalIdsIn } from "../view/transaction-states.ts";
import { layoutOf, type ToolLayout } from "./layouts.ts";
import type { ClusterState, ConsumerGroupState, PartitionPlacement, TopicState } from "./state.ts";

/** A cluster's state, with the further fields that only Kafka's own tools print. */
export interface DescribedCluster extends ClusterState {
  name: string;
  release: Release;
  mode: "zookeeper" | "kraft";
  layout: ToolLayout;
  topics: (Omit<TopicState, "partitions"> & {
    /** This changes when a topic is deleted and created again. */
    incarnation: number;
    /** The settings that the tool lists, each as `name=value`. */
    configs: string[];
    partitions: (PartitionPlacement &
      Pick<PartitionState, "adding" | "removing" | "eligible" | "lastKnownLeader">)[];
  })[];
  /** `memberIds` is by partition name. Kafka knows no group that has yet to start, and none for MirrorMaker 2. */
  groups: (ConsumerGroupState & { memberIds: ReadonlyMap<string, string>; isKnownToKafka: boolean })[];
}

/** Reads one cluster's present state from a running simulation. The default is the scenario's own cluster. */
export function stateOfRun(
  { clusterView, groups, outputs }: Observer,
  metadata = clusterView.allMetadata[0],
): DescribedCluster {
  const { topology, logs } = clusterView;
  const { plan, catalog } = metadata.cluster;
  const layout = layoutOf(plan.release);
  const defaults = topicConfigOf(defaultsOf("broker", plan.release), {});
  const ofBrokers = Object.entries(topicConfigOf(topology.configOf(plan.brokers[0].name), {})).filter(
    ([name, value]) =>
      layout.listsBrokerSettings && String(value) !== String(defaults[name as keyof TopicConfig]),
  );
  const controller = clusterView.activeController(plan.prefix);
  const states = metadata.all().filter(({ tp }) => !tp.internal);
  return {
    name: clusterNameOf(plan),
    release: plan.release,
    mode: plan.quorum.mode,
    layout,
    brokers: topology.ofKind("broker", metadata.cluster).map(({ id, name, rack, state }) => {
      return {
        id,
        name,
        rack,
        process: state,
        registered: clusterView.registered.has(name),
        isController: name === controller,
      };
    }),
    topics: [...groupedBy(states, ({ tp }) => tp.topic)].map(([name, partitions]) => ({
      name,
      incarnation: metadata.deletedEpoch(partitions[0].tp),
      configs: Object.entries({ ...Object.fromEntries(ofBrokers), ...metadata.topics.get(name)?.config }).map(
        formatSetting,
      ),
      partitions: partitions.map(
        ({ tp, leader, replicas, isr, adding, removing, eligible, lastKnownLeader }) => ({
          name: tp.name,
          leader: leader === NO_LEADER ? null : leader,
          replicas,
          isr,
          adding,
          removing,
          eligible,
          lastKnownLeader:
            plan.brokerConfig["eligible.leader.replicas.version"] === 1 ? lastKnownLeader : undefined,
          highWatermark: logs.best(tp).highWatermark,
          lastStableOffset: logs.best(tp).lastStableOffset,
          blocking: blockingTransaction(tp, clusterView),
          replicaBytes: replicas.map((id) => logs.on(catalog.broker(id), tp).bytes),
        }),
      ),
    })),
    groups: plan.groups.map((group) => {
      const { name, topics, output } = group;
      const { state, members, committed, isKnown } = groups.snapshot(name);
      const offsetsPartition = catalog.partition(
        OFFSETS_TOPIC,
        offsetsPartitionOf(name, plan.brokerConfig["offsets.topic.num.partitions"]),
      );
      const offsets = new Map([...committed].map(([tp, offset]) => [tp.name, offset]));
      const lags = new Map(
        [...groups.progress(name)].map(({ tp }) => [tp.name, groups.partitionLag(name, tp)]),
      );
      const byPartition = (field: "node" | "memberId") =>
        new Map(
          members.flatMap((member) => member.partitions.map((tp) => [tp.name, member[field]] as const)),
        );
      return {
        name,
        state,
        coordinator: hasCoordinator(group)
          ? metadata.nodeOf(metadata.stored(offsetsPartition)?.leader ?? NO_LEADER)
          : null,
        isKnownToKafka: group.mirror?.version !== 2 && (state !== "Empty" || committed.size > 0 || isKnown),
        topics,
        members: members.length,
        output: output && {
          topic: output.topic,
          exactlyOnce: output.exactlyOnce,
          counts: outputs.get(name)?.counts() ?? null,
        },
        owners: byPartition("node"),
        memberIds: byPartition("memberId"),
        committed: (partition) => offsets.get(partition) ?? null,
        lagOf: (partition) => lags.get(partition) ?? 0,
      };
    }),
    transactions: [...transactionalIdsIn(metadata, clusterView)].map(([id, nodes]) =>
      transactionalIdState(id, nodes, metadata, clusterView),
    ),
  };
}

/** Kafka writes "no limit" as -1 for retention, and otherwise as Java's largest long. */
function formatSetting([name, value]: [string, unknown]): string {
  const noLimit = name.startsWith("retention.") ? "-1" : "9223372036854775807";
  return `${name}=${value === Infinity ? noLimit : value}`;
}
