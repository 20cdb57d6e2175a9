// What either controller does to its image on an operator's request.

import { settledOn } from "../protocol/assignment.ts";
import {
  type Assignment,
  type ClusterImage,
  NO_LEADER,
  type PartitionState,
} from "../protocol/cluster-image.ts";
import type { ErrorCode } from "../protocol/errors.ts";
import type {
  ElectLeadersRequest,
  IncrementalAlterConfigsRequest,
  Move,
} from "../protocol/messages/admin.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";

/** The partition epoch of a partition that has never had a leader. */
export const NEVER_LED = -1;

/**
 * A partition before its first election. If a topic of this name was deleted, its leader epochs carry on from
 * `deletedEpoch`. That stands in for topic ids, by which real clients and brokers tell the two topics apart.
 */
export function newPartitionState(
  tp: TopicPartition,
  { replicas, adding, removing }: Assignment,
  deletedEpoch = -1,
): PartitionState {
  return {
    tp,
    replicas,
    isr: [],
    leader: NO_LEADER,
    leaderEpoch: deletedEpoch,
    partitionEpoch: NEVER_LED,
    adding,
    removing,
    reason: "created",
  };
}

/** Undefined if the partition does not exist, or no longer does. */
export function stateOf(image: ClusterImage, tp: TopicPartition): PartitionState | undefined {
  return image.has(tp) ? image.partition(tp) : undefined;
}

/** Of those partitions that exist. */
export function statesOf(image: ClusterImage, partitions: readonly TopicPartition[]): PartitionState[] {
  return partitions.flatMap((tp) => stateOf(image, tp) ?? []);
}

/** The partition that the request names, or all if it names none. Undefined if there is no such partition. */
export function statesToElect(
  image: ClusterImage,
  { tp }: ElectLeadersRequest,
): PartitionState[] | undefined {
  if (!tp) return image.states();
  const state = stateOf(image, tp);
  return state && [state];
}

/** Its partitions stay behind with no replicas, so that comparing two images shows the deletion. */
export function withoutTopic(image: ClusterImage, name: string): ClusterImage {
  const topics = new Map(image.topics);
  topics.delete(name);
  const partitions = image
    .states([name])
    .map((state) => ({ ...state, ...settledOn([]), leader: NO_LEADER, isr: [] }));
  return image.with({ topics, partitions });
}

export function withConfigs(image: ClusterImage, request: IncrementalAlterConfigsRequest): ClusterImage {
  const topics = new Map(image.topics);
  for (const [name, topic] of image.topics) {
    const changes = request.topics.get(name);
    if (changes) topics.set(name, { ...topic, config: altered(topic.config, changes) });
  }
  const brokerConfigs = new Map(image.brokerConfigs);
  for (const [id, changes] of request.brokers)
    brokerConfigs.set(id, altered(brokerConfigs.get(id) ?? {}, changes));
  const clusterConfig = request.cluster && altered(image.clusterConfig, request.cluster);
  return image.with({ topics, brokerConfigs, clusterConfig });
}

function altered<Config>(overrides: Partial<Config>, changes: Partial<Config>): Partial<Config> {
  const entries = Object.entries({ ...overrides, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Partial<Config>;
}

/** The first fault in a plan. A replica can be added only on a broker that the controller knows of. */
export function planError(
  moves: readonly Move[],
  image: ClusterImage,
  isKnown: (broker: number) => boolean,
): ErrorCode | null {
  for (const { tp, replicas } of moves) {
    const state = stateOf(image, tp);
    if (!state) return "UNKNOWN_TOPIC_OR_PARTITION";
    const isValid =
      replicas.length > 0 &&
      new Set(replicas).size === replicas.length &&
      replicas.every((replica) => state.replicas.includes(replica) || isKnown(replica));
    if (!isValid) return "INVALID_REPLICA_ASSIGNMENT";
  }
  return null;
}
