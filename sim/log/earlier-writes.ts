import type { ClusterImage } from "../protocol/cluster-image.ts";
import type { RecordBatch } from "../protocol/records.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";
import type { Log } from "./log.ts";

/**
 * The producer state that one broker's logs have at time 0. Every established producer has written to each of them, and its
 * sequence goes on at 0. Those writes are not among the log's batches, so a replica that is made later does not get them.
 */
export class EarlierWrites {
  private readonly endOffsets: ReadonlyMap<TopicPartition, number>;
  private readonly deleted = new Set<TopicPartition>();

  /** `image` and `preloaded` are the cluster's topics and this broker's records at time 0. */
  constructor(
    private readonly broker: number,
    private readonly image: ClusterImage,
    preloaded: readonly RecordBatch[],
  ) {
    this.endOffsets = new Map(preloaded.map(({ tp, endOffset }) => [tp, endOffset]));
  }

  logDeleted(tp: TopicPartition): void {
    this.deleted.add(tp);
  }

  /** Whether they are the last writes of an established producer of which the log has no batch. */
  areLatestIn({ tp, startOffset, cleanings }: Log): boolean {
    // Once retention or compaction has passed them, it may have removed later batches too.
    const removedUpTo = Math.max(startOffset, cleanings.at(-1)?.endOffset ?? 0);
    return (
      (this.image.partition(tp)?.replicas.includes(this.broker) ?? false) &&
      !this.deleted.has(tp) &&
      removedUpTo <= (this.endOffsets.get(tp) ?? 0)
    );
  }
}
