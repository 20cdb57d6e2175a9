// What the brokers' disks hold at time 0: the topics' existing data, and the commits of the groups that have read it.

import { entryOf } from "../../kernel/collections.ts";
import { bytesOf } from "../../log/internal-topics.ts";
import { existingBatch } from "../../protocol/existing-records.ts";
import { offsetsPartitionOf } from "../../protocol/hashes.ts";
import { RecordBatch } from "../../protocol/records.ts";
import { topicConfigOf } from "../../protocol/settings/index.ts";
import { OFFSETS_TOPIC, type TopicPartition } from "../../protocol/topic-partition.ts";
import type { ClusterStart } from "./control-plane.ts";

/** Each partition that is not empty has one batch, which all of its replicas hold. */
export function initialBatches({ plan, image }: ClusterStart): RecordBatch[] {
  const partitionsOf = (topic: string) => image.topics.get(topic)?.partitions ?? [];
  const batches = new Map<TopicPartition, RecordBatch>();
  for (const [topic, data] of plan.existing) {
    for (const tp of partitionsOf(topic))
      if (data.bytes[tp.partition] > 0) batches.set(tp, existingBatch(tp, data.bytes[tp.partition], data));
  }

  const offsetsPartitions = partitionsOf(OFFSETS_TOPIC);
  const commits = new Map<TopicPartition, ReturnType<typeof commitOf>[]>();
  const commitOf = (groupId: string, topics: readonly string[]) => {
    const offsets = topics
      .flatMap(partitionsOf)
      .map((tp) => ({ tp, offset: batches.get(tp)?.count ?? 0, leaderEpoch: 0 }));
    return { groupId, kind: "commit", offsets, timeUs: 0 } as const;
  };
  for (const { name, topics, subscription = topics } of plan.groups.filter(({ caughtUp }) => caughtUp)) {
    const tp = offsetsPartitions[offsetsPartitionOf(name, offsetsPartitions.length)];
    entryOf(commits, tp, () => []).push(commitOf(name, subscription));
  }
  for (const [tp, records] of commits)
    batches.set(tp, RecordBatch.ofInternalRecords(tp, records, bytesOf(records), 0).appendedAt(0, 0));
  return [...batches.values()];
}

export interface Preload {
  batch: RecordBatch;
  segmentBytes: number;
}

export function preloadsByBroker(
  batches: readonly RecordBatch[],
  { plan, image }: ClusterStart,
): Map<number, Preload[]> {
  const { "segment.bytes": usualBytes } = topicConfigOf(plan.brokerConfig, {});
  const preloads = new Map<number, Preload[]>();
  for (const batch of batches) {
    const segmentBytes = image.topics.get(batch.tp.topic)?.config["segment.bytes"] ?? usualBytes;
    for (const id of image.partition(batch.tp)?.replicas ?? [])
      entryOf(preloads, id, () => []).push({ batch, segmentBytes });
  }
  return preloads;
}
