import { distinct, entryOf } from "../kernel/collections.ts";
import { type ClusterImage, NO_LEADER } from "../protocol/cluster-image.ts";
import type { CurrentLeader } from "../protocol/messages/data.ts";
import { NO_EPOCH } from "../protocol/records.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";

export interface LeadersUpdate {
  leaders: TopicLeaders;
  /** A partition that was known before has a new leader or epoch. */
  hasMoved: boolean;
}

const byImage = new WeakMap<ClusterImage, Map<string, TopicLeaders>>();

/**
 * Whom a client takes for the leader of each partition of one topic. It is immutable, and the clients that were told the
 * same share one, so that a thousand producers of a large topic take no more memory than one.
 */
export class TopicLeaders {
  /** The partitions that have a leader, in order. */
  private readonly led: readonly TopicPartition[];
  /** The leaders in the order of their first partitions, with NO_LEADER among them if a partition has none. */
  readonly brokers: readonly number[];
  /** What follows from each response, without and with the rule that an older epoch is ignored. */
  private readonly updates = [0, 1].map(() => new WeakMap<TopicLeaders, LeadersUpdate>());

  private constructor(
    readonly partitions: readonly TopicPartition[],
    private readonly leaders: readonly number[],
    private readonly epochs: readonly number[],
  ) {
    this.brokers = distinct(leaders);
    this.led = this.brokers.includes(NO_LEADER)
      ? partitions.filter(({ partition }) => leaders[partition] !== NO_LEADER)
      : partitions;
  }

  static in(image: ClusterImage, topic: string): TopicLeaders {
    const topics = entryOf(byImage, image, () => new Map<string, TopicLeaders>());
    return entryOf(topics, topic, () => {
      const partitions = image.topics.get(topic)?.partitions ?? [];
      return new TopicLeaders(
        partitions,
        partitions.map((tp) => image.liveLeader(tp)),
        partitions.map((tp) => image.partition(tp)?.leaderEpoch ?? NO_EPOCH),
      );
    });
  }

  has({ partition }: TopicPartition): boolean {
    return partition < this.partitions.length;
  }

  leaderOf({ partition }: TopicPartition): number {
    return this.leaders[partition] ?? NO_LEADER;
  }

  epochOf({ partition }: TopicPartition): number {
    return this.epochs[partition] ?? NO_EPOCH;
  }

  /** Those of the topic's first partitions that have a leader or, if none has, all of them. */
  available(partitions: readonly TopicPartition[]): readonly TopicPartition[] {
    const led =
      partitions.length === this.partitions.length
        ? this.led
        : this.led.filter(({ partition }) => partition < partitions.length);
    return led.length > 0 ? led : partitions;
  }

  /** Applies a Metadata response. A partition that the response lacks stays known, and loses its leader. */
  updatedBy(told: TopicLeaders, ignoresOlderEpochs: boolean): LeadersUpdate {
    if (told === this) return { leaders: this, hasMoved: false };
    return entryOf(this.updates[Number(ignoresOlderEpochs)], told, () =>
      this.merge(told, ignoresOlderEpochs),
    );
  }

  /** Applies what one client has learnt of single partitions. */
  with(known: readonly (CurrentLeader & { tp: TopicPartition })[]): TopicLeaders {
    const news = known.filter(
      ({ tp, leader, leaderEpoch }) =>
        this.has(tp) && (leader !== this.leaderOf(tp) || leaderEpoch !== this.epochOf(tp)),
    );
    if (news.length === 0) return this;
    const leaders = [...this.leaders];
    const epochs = [...this.epochs];
    for (const { tp, leader, leaderEpoch } of news) {
      leaders[tp.partition] = leader;
      epochs[tp.partition] = leaderEpoch;
    }
    return new TopicLeaders(this.partitions, leaders, epochs);
  }

  private merge(told: TopicLeaders, ignoresOlderEpochs: boolean): LeadersUpdate {
    const isIgnored = (tp: TopicPartition) => ignoresOlderEpochs && told.epochOf(tp) < this.epochOf(tp);
    const hasMoved = this.partitions.some(
      (tp) =>
        !isIgnored(tp) && (told.leaderOf(tp) !== this.leaderOf(tp) || told.epochOf(tp) !== this.epochOf(tp)),
    );
    const { partitions } = told.partitions.length >= this.partitions.length ? told : this;
    if (partitions === told.partitions && !this.partitions.some(isIgnored))
      return { leaders: told, hasMoved };
    const leaders = new TopicLeaders(
      partitions,
      partitions.map((tp) => (isIgnored(tp) ? this : told).leaderOf(tp)),
      partitions.map((tp) => (isIgnored(tp) ? this : told).epochOf(tp)),
    );
    return { leaders, hasMoved };
  }
}
