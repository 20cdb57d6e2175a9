import { distinct, groupedBy } from "../../kernel/collections.ts";
import { NO_LEADER, type PartitionState } from "../../protocol/cluster-image.ts";
import { offsetsPartitionOf } from "../../protocol/hashes.ts";
import { NO_EPOCH } from "../../protocol/records.ts";
import { brokerNameOf, defaultsOf, type TopicConfig, topicConfigOf } from "../../protocol/settings/index.ts";
import { settingText } from "../../protocol/settings/setting-text.ts";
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
  /** `memberIds` and `clientIds` are by partition name. Kafka knows no group that has yet to start, and none for MirrorMaker 2. */
  groups: (ConsumerGroupState & {
    memberIds: ReadonlyMap<string, string>;
    clientIds: ReadonlyMap<string, string>;
    isKnownToKafka: boolean;
    committedEpoch(partition: string): number | null;
  })[];
}

/** Reads one cluster's present state from a running simulation. The default is the scenario's own cluster. */
export function stateOfRun(
  { clusterView, groups, outputs }: Observer,
  metadata = clusterView.allMetadata[0],
  { withInternalTopics = false } = {},
): DescribedCluster {
  const { topology, logs } = clusterView;
  const { plan, catalog } = metadata.cluster;
  const layout = layoutOf(plan.release);
  const defaults = topicConfigOf(defaultsOf("broker", plan.release), {});
  // The tool lists a setting that somebody has made, even if its value is Kafka's default.
  const made = { ...plan.brokers[0].file, ...topology.dynamicSettings(metadata.cluster).clusterConfig };
  const ofBrokers = Object.entries(topicConfigOf(topology.configOf(plan.brokers[0].name), {})).filter(
    ([name, value]) =>
      layout.listsBrokerSettings &&
      (String(value) !== String(defaults[name as keyof TopicConfig]) || (brokerNameOf(name) ?? "") in made),
  );
  const controller = clusterView.activeController(plan.prefix);
  const states = metadata.all().filter(({ tp }) => withInternalTopics || !tp.internal);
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
        ([setting, value]) => `${setting}=${settingText("topic", setting, value)}`,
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
      const epochs = new Map(
        [...groups.progress(name)].map(({ tp, committedEpoch }) => [tp.name, committedEpoch]),
      );
      const lags = new Map(
        [...groups.progress(name)].map(({ tp }) => [tp.name, groups.partitionLag(name, tp)]),
      );
      const byPartition = (field: "node" | "memberId" | "clientId") =>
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
        // An operator can commit offsets for topics that the group never read.
        topics: distinct([...topics, ...[...committed.keys()].map(({ topic }) => topic)]),
        members: members.length,
        output: output && {
          topic: output.topic,
          exactlyOnce: output.exactlyOnce,
          counts: outputs.get(name)?.counts() ?? null,
        },
        owners: byPartition("node"),
        memberIds: byPartition("memberId"),
        clientIds: byPartition("clientId"),
        committed: (partition) => offsets.get(partition) ?? null,
        committedEpoch(partition) {
          const epoch = epochs.get(partition) ?? NO_EPOCH;
          return epoch === NO_EPOCH || !offsets.has(partition) ? null : epoch;
        },
        lagOf: (partition) => lags.get(partition) ?? 0,
      };
    }),
    transactions: [...transactionalIdsIn(metadata, clusterView)].map(([id, nodes]) =>
      transactionalIdState(id, nodes, metadata, clusterView),
    ),
  };
}
