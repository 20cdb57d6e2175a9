// What librdkafka and kafkajs commit. Java commits its positions. These two store an offset for each record that the
// application takes, so they commit nothing for a partition from which they have read nothing.

import type { PartitionOffset } from "../../protocol/messages/groups.ts";
import { NO_EPOCH, type RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { NO_POSITION, type TopicPartitionState } from "./topic-partition-state.ts";

/**
 * The stored offsets that have yet to be committed. To save events a poll returns several records, where the real
 * application takes one at a time. `inHand` has those that it has not finished, and it is at work on the first.
 */
export function storedOffsets(
  partitions: Iterable<TopicPartitionState>,
  inHand: readonly RecordBatch[],
  storesBeforeProcessing: boolean,
  isForwardOnly: boolean,
): PartitionOffset[] {
  const unstored = new Map<TopicPartition, number>();
  for (const [index, { tp, baseOffset }] of inHand.entries())
    if (!unstored.has(tp)) unstored.set(tp, baseOffset + (index === 0 && storesBeforeProcessing ? 1 : 0));
  return [...partitions].flatMap(({ tp, delivered, committed }) => {
    const offset = unstored.get(tp) ?? delivered;
    const isNews = isForwardOnly ? offset > committed : offset !== committed;
    return delivered !== NO_POSITION && isNews ? [{ tp, offset, leaderEpoch: NO_EPOCH }] : [];
  });
}
