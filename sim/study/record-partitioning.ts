// How a record's key led to its partition.

import { figure } from "../kernel/wording.ts";
import type { ClusterImage } from "../protocol/cluster-image.ts";
import { isKeyHash, keyHash, keyHashes } from "../protocol/hashes.ts";
import type { RecordStream } from "../protocol/records.ts";
import { hashesKeys, type ProducerPlan } from "../scenario/plan/cluster-plan.ts";

/** A record goes to partition `value` modulo `partitions`, which is as many as its producer knew of. */
export interface RecordHash {
  name: string;
  value: number;
  partitions: number;
}

/** What one producer learns of the cluster. It goes on using a topic's old size until it next asks for metadata. */
export class LearntMetadata {
  private readonly learnt: { atUs: number; image: ClusterImage }[] = [];

  learn(image: ClusterImage, atUs: number): void {
    if (image !== this.learnt.at(-1)?.image) this.learnt.push({ atUs, image });
  }

  /** The likeliest first: what it knew then, and then what it learnt next, since `send()` waits for metadata. */
  partitionCounts(topic: string, atUs: number): number[] {
    const known = this.learnt.findLastIndex((each) => each.atUs <= atUs);
    return this.learnt
      .slice(Math.max(0, known))
      .flatMap(({ image }) => image.topics.get(topic)?.partitions.length ?? []);
  }
}

/** Null unless the key decided the partition. */
export function hashOf(
  stream: RecordStream,
  index: number,
  producer: ProducerPlan | undefined,
  counts: readonly number[],
): RecordHash | null {
  const key = stream.key(index);
  if (key === null || !producer || !hashesKeys(producer) || !isKeyHash(producer.partitioner)) return null;
  const value = keyHash(key, producer.partitioner);
  const partitions = counts.find((count) => value % count === stream.tp.partition);
  return partitions ? { name: keyHashes[producer.partitioner].label, value, partitions } : null;
}

/** A mirror's process has no plan of a producer. */
export function tellPartitioning(
  stream: RecordStream,
  index: number,
  producer: ProducerPlan | undefined,
  hash: RecordHash | null,
): string {
  const { name, partition } = stream.tp;
  const key = stream.key(index);
  const quoted = JSON.stringify(key);
  if (!producer) return `It is a mirror's copy, bound for ${name}.`;
  if (key === null) return `It has no key, and the partitioner picks ${name}.`;
  if (!hashesKeys(producer)) return `The partitioner ignores its key ${quoted}, and picks ${name}.`;
  if (!hash) return `Its key is ${quoted}, and the partitioner picks ${name}.`;
  return `Its key is ${quoted}, whose ${hash.name} is ${figure(hash.value)}. Modulo the partition count, ${hash.partitions}, that is ${partition}: ${name}.`;
}
