import type { BrokerConfig, TopicConfig } from "./settings/index.ts";
import type { TopicPartition } from "./topic-partition.ts";

export const NO_LEADER = -1;

/** Why a partition's state was last written. For the story only: no node acts on it. */
export type ChangeReason =
  | "created"
  | "broker-failed"
  | "broker-returned"
  | "controlled-shutdown"
  | "unclean-election"
  | "preferred-election"
  | "reassignment"
  | "log-dir-failed"
  /** The leader asked for it. */
  | "follower-lagged"
  | "follower-caught-up";

export interface PartitionState {
  readonly tp: TopicPartition;
  /** In assignment order: the first is the preferred leader. */
  readonly replicas: readonly number[];
  readonly isr: readonly number[];
  readonly leader: number;
  readonly leaderEpoch: number;
  /** Rises with every change. Under ZooKeeper it is the state znode's version. */
  readonly partitionEpoch: number;
  /** During a reassignment. */
  readonly adding: readonly number[];
  readonly removing: readonly number[];
  /** KIP-966: replicas outside the ISR that still hold every committed record, and who led before nobody did. */
  readonly eligible?: readonly number[];
  readonly lastKnownLeader?: number;
  readonly reason: ChangeReason;
}

export type Assignment = Pick<PartitionState, "replicas" | "adding" | "removing">;

export interface TopicImage {
  readonly name: string;
  readonly partitions: readonly TopicPartition[];
  /** Only what the topic overrides. */
  readonly config: Partial<TopicConfig>;
}

export interface BrokerImage {
  readonly id: number;
  readonly rack: string | null;
  readonly epoch: number;
}

export interface ImageChanges {
  controllerId?: number;
  brokers?: ReadonlyMap<number, BrokerImage>;
  topics?: ReadonlyMap<string, TopicImage>;
  clusterConfig?: Partial<BrokerConfig>;
  brokerConfigs?: ReadonlyMap<number, Partial<BrokerConfig>>;
  partitions?: Iterable<PartitionState>;
}

type Chunk = readonly (PartitionState | undefined)[];
const CHUNK_SIZE = 256;

/**
 * The cluster as some controller saw it at some moment. Images are immutable and share what did not
 * change, so a hundred brokers can each hold their own stale view of 200,000 partitions.
 */
export class ClusterImage {
  static readonly EMPTY = new ClusterImage(-1, new Map(), new Map(), {}, new Map(), []);

  private constructor(
    readonly controllerId: number,
    /** The live brokers. */
    readonly brokers: ReadonlyMap<number, BrokerImage>,
    readonly topics: ReadonlyMap<string, TopicImage>,
    /** The cluster-wide defaults, which outweigh every broker's settings file. */
    readonly clusterConfig: Partial<BrokerConfig>,
    /** What operators have changed while the cluster ran, by broker id. */
    readonly brokerConfigs: ReadonlyMap<number, Partial<BrokerConfig>>,
    private readonly chunks: readonly (Chunk | undefined)[],
  ) {}

  /** A topic that was deleted may be back with fewer partitions. */
  has({ topic, partition }: TopicPartition): boolean {
    return this.topics.get(topic)?.partitions[partition] !== undefined;
  }

  partition(tp: TopicPartition): PartitionState | undefined {
    return this.chunks[Math.floor(tp.id / CHUNK_SIZE)]?.[tp.id % CHUNK_SIZE];
  }

  /** Every partition of these topics. A broker may know of a new topic before it knows their states. */
  states(topics: Iterable<string> = this.topics.keys()): PartitionState[] {
    const states: PartitionState[] = [];
    for (const topic of topics) {
      for (const tp of this.topics.get(topic)?.partitions ?? []) {
        const state = this.partition(tp);
        if (state) states.push(state);
      }
    }
    return states;
  }

  /** What a broker applies over its settings file. */
  dynamicConfig(broker: number): Partial<BrokerConfig> {
    return { ...this.clusterConfig, ...this.brokerConfigs.get(broker) };
  }

  /** What a client is told: a leader that is not among the live brokers is no leader. */
  liveLeader(tp: TopicPartition): number {
    const leader = this.partition(tp)?.leader ?? NO_LEADER;
    return this.brokers.has(leader) ? leader : NO_LEADER;
  }

  with(changes: ImageChanges): ClusterImage {
    const chunks = [...this.chunks];
    for (const state of changes.partitions ?? []) {
      const index = Math.floor(state.tp.id / CHUNK_SIZE);
      if (chunks[index] === this.chunks[index]) chunks[index] = [...(this.chunks[index] ?? [])];
      (chunks[index] as PartitionState[])[state.tp.id % CHUNK_SIZE] = state;
    }
    const { controllerId = this.controllerId, brokers = this.brokers, topics = this.topics } = changes;
    return new ClusterImage(
      controllerId,
      brokers,
      topics,
      changes.clusterConfig ?? this.clusterConfig,
      changes.brokerConfigs ?? this.brokerConfigs,
      chunks,
    );
  }
}
