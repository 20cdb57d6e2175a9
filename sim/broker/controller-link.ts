import type { Task } from "../kernel/task.ts";
import type { ClusterImage, PartitionState } from "../protocol/cluster-image.ts";
import type { ErrorCode } from "../protocol/errors.ts";
import type { IsrChange } from "../protocol/messages/control.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";

/** What a broker needs from the metadata store, however the release and the mode provide it. */
export interface ControllerLink {
  readonly mode: "zookeeper" | "kraft";
  /** Tries until the store has answered for this partition, with the new state or an error. */
  alterPartition(proposal: IsrChange, done: (result: PartitionState | ErrorCode) => void): void;
  /** Whether a replica may join an ISR, going by this broker's metadata cache. */
  isEligible(replica: number, metadata: ClusterImage): boolean;
  /** Reports replicas whose log directory has failed. They stay offline until the broker restarts. */
  replicasOffline(tps: readonly TopicPartition[]): void;
  /** Returns the first id of a new block, or null if this attempt has failed. */
  allocateProducerIds(): Task<number | null>;
  /** A client asked for a topic that does not exist, and `auto.create.topics.enable` is on. */
  autoCreateTopic(topic: string): void;
}
