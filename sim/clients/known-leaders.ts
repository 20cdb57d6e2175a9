import { ClusterImage, NO_LEADER } from "../protocol/cluster-image.ts";
import type { CurrentLeader } from "../protocol/messages/data.ts";
import type { ClientContext } from "../protocol/node-context.ts";
import { NO_EPOCH } from "../protocol/records.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";
import { TopicLeaders } from "./topic-leaders.ts";

/** The broker that a client believes to lead a partition. The client updates this object in place. */
export interface Leadership extends CurrentLeader {
  readonly tp: TopicPartition;
}

/** The leaders that one client knows: of each partition that it has used, and of the topics that it follows as a whole. */
export class KnownLeaders {
  private image = ClusterImage.EMPTY;
  private readonly partitions = new Map<TopicPartition, Leadership>();
  private readonly topics = new Map<string, TopicLeaders>();

  constructor(private readonly context: ClientContext) {}

  of(tp: TopicPartition): Leadership {
    let leadership = this.partitions.get(tp);
    if (!leadership) {
      const topic = this.topics.get(tp.topic);
      leadership = {
        tp,
        leader: topic?.leaderOf(tp) ?? NO_LEADER,
        leaderEpoch: topic?.epochOf(tp) ?? NO_EPOCH,
      };
      this.partitions.set(tp, leadership);
      if (!topic) this.readFromImage(leadership);
    }
    return leadership;
  }

  /** Where a record for this partition would go. Unlike `of`, this does not make the partition one that is in use. */
  leaderOf(tp: TopicPartition): number {
    return (
      this.partitions.get(tp)?.leader ?? this.topics.get(tp.topic)?.leaderOf(tp) ?? this.image.liveLeader(tp)
    );
  }

  /** From the first call on, the client follows the leaders of all of the topic's partitions. */
  ofTopic(topic: string): TopicLeaders {
    const followed = this.topics.get(topic);
    if (followed) return followed;
    const used = [...this.partitions.values()].filter(({ tp }) => tp.topic === topic);
    const leaders = TopicLeaders.in(this.image, topic).with(used);
    this.follow(topic, leaders);
    return leaders;
  }

  /** `moved` has the partitions in use with a new leader or epoch. `hasMoved` counts those of followed topics too. */
  update(image: ClusterImage): { moved: Leadership[]; hasMoved: boolean } {
    if (image === this.image) return { moved: [], hasMoved: false };
    this.image = image;
    const moved = [...this.partitions.values()].filter((known) => this.readFromImage(known));
    let hasMoved = moved.length > 0;
    for (const [topic, before] of this.topics) {
      const update = before.updatedBy(
        TopicLeaders.in(image, topic),
        this.context.rules.fencesFetchByLeaderEpoch,
      );
      hasMoved ||= update.hasMoved;
      if (update.hasMoved || update.leaders.partitions.length > before.partitions.length)
        this.follow(topic, update.leaders);
      else this.topics.set(topic, update.leaders);
    }
    return { moved, hasMoved };
  }

  /** KIP-951: an error named the new leader. Returns null if that is no news. */
  followHint(tp: TopicPartition, { leader, leaderEpoch }: CurrentLeader): Leadership | null {
    const leadership = this.of(tp);
    if (leader === NO_LEADER || leaderEpoch <= leadership.leaderEpoch) return null;
    this.move(leadership, leader, leaderEpoch);
    const topic = this.topics.get(tp.topic);
    if (topic) this.topics.set(tp.topic, topic.with([leadership]));
    return leadership;
  }

  /** Whether some partition's leader passes the test, which also gets NO_LEADER. */
  some(test: (leader: number) => boolean): boolean {
    return (
      [...this.topics.values()].some(({ brokers }) => brokers.some(test)) ||
      [...this.partitions.values()].some(({ leader }) => test(leader))
    );
  }

  private follow(topic: string, leaders: TopicLeaders): void {
    const { probe, process } = this.context;
    this.topics.set(topic, leaders);
    probe.state({ type: "client-leaders", node: process.name, leaders });
  }

  private readFromImage(leadership: Leadership): boolean {
    const leader = this.image.liveLeader(leadership.tp);
    const leaderEpoch = this.image.partition(leadership.tp)?.leaderEpoch ?? NO_EPOCH;
    if (leaderEpoch < leadership.leaderEpoch && this.context.rules.fencesFetchByLeaderEpoch) return false;
    if (leaderEpoch === leadership.leaderEpoch && leader === leadership.leader) return false;
    this.move(leadership, leader, leaderEpoch);
    return true;
  }

  private move(leadership: Leadership, leader: number, leaderEpoch: number): void {
    const { probe, process } = this.context;
    leadership.leader = leader;
    leadership.leaderEpoch = leaderEpoch;
    probe.state({ type: "client-leader", node: process.name, tp: leadership.tp, leader });
  }
}
