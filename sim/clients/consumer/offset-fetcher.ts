import type { Timer } from "../../kernel/clock.ts";
import { entryOf } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import { CONSUMER_ID, type EpochEnd } from "../../protocol/messages/data.ts";
import { NO_EPOCH } from "../../protocol/records.ts";
import { durationMsOf } from "../../protocol/settings/values.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { type Member, type Membership, retryDelayUs } from "./membership.ts";
import type { RecordSource } from "./record-source.ts";
import {
  NO_POSITION,
  NO_REPLICA,
  NO_RESET,
  type Reset,
  type SeekTarget,
  type TopicPartitionState,
} from "./topic-partition-state.ts";

/** librdkafka waits this long before it asks a new leader for an offset. */
const MOVED_LOOKUP_US = 500 * MS;

/**
 * Finds each partition's position: from the committed offset, `auto.offset.reset`, a seek, or the point of a
 * truncation.
 */
export class OffsetFetcher {
  /** Some partition needs a request. `resolve` sends them, from inside `poll()`. */
  due = false;
  private readonly retry: Timer;

  constructor(
    private readonly member: Member,
    private readonly states: ReadonlyMap<TopicPartition, TopicPartitionState>,
    private readonly fetcher: RecordSource,
  ) {
    this.retry = member.context.process.timer(() => this.markDue());
  }

  markDue(): void {
    this.due = true;
    this.member.wake();
  }

  resolve(membership: Membership): void {
    this.due = false;
    const initializing: TopicPartitionState[] = [];
    const resetting = new Map<number, TopicPartitionState[]>();
    const validating = new Map<number, TopicPartitionState[]>();
    for (const partition of this.states.values()) {
      const { state, pending, leadership } = partition;
      if (pending || state === "fetching" || state === "revoked") continue;
      if (state === "initializing") {
        initializing.push(partition);
      } else if (leadership.leader === NO_LEADER) {
        this.member.client.requestUpdate();
      } else if (state === "validating" && partition.epoch > leadership.leaderEpoch) {
        // The committed offset's epoch is newer than the metadata, and the old leader would not know that epoch.
        this.retryWithFreshMetadata();
      } else {
        const byLeader = state === "resetting" ? resetting : validating;
        entryOf(byLeader, leadership.leader, () => []).push(partition);
      }
    }
    if (initializing.length > 0) this.fetchCommitted(membership, initializing);
    for (const [leader, states] of resetting) this.listOffsets(leader, states);
    for (const [leader, states] of validating) this.validate(leader, states);
  }

  seek(partition: TopicPartitionState, to: SeekTarget): void {
    if (typeof to === "object" && "offset" in to) this.moveTo(partition, to.offset, NO_EPOCH);
    else this.startReset(partition, { to });
  }

  /** KIP-320: a new leader may not have all that was read from the old one. */
  leaderMoved(partition: TopicPartitionState): void {
    partition.readReplica = NO_REPLICA;
    if (partition.state === "fetching" || partition.state === "validating")
      this.resumeFrom(partition, partition.position, partition.epoch);
    else if (partition.state === "resetting" && this.member.context.rules.offsetLookupFollowsLeader) {
      partition.pending = null;
      this.retry.after(MOVED_LOOKUP_US);
    } else this.markDue();
  }

  /** Applies `auto.offset.reset`. */
  resetByPolicy(partition: TopicPartitionState, exception: string): void {
    const { setup, context } = this.member;
    const policy = setup.config["auto.offset.reset"];
    if (policy === "none") {
      this.member.fail(`${exception} for ${partition.tp.name}, with auto.offset.reset=none`);
      return;
    }
    const to =
      policy === "earliest" || policy === "latest"
        ? policy
        : { timeUs: context.process.now - (durationMsOf(policy) ?? 0) * MS };
    this.startReset(partition, {
      to,
      lostPosition: partition.position === NO_POSITION ? null : partition.position,
    });
  }

  private fetchCommitted(membership: Membership, states: TopicPartitionState[]): void {
    const partitions = states.map(({ tp }) => tp);
    const stillWaiting = this.markPending(states);
    membership.fetchCommitted(partitions, (offsets) => {
      const committed = new Map(offsets?.map((offset) => [offset.tp, offset]));
      for (const partition of stillWaiting()) {
        const found = committed.get(partition.tp);
        if (found) partition.committed = found.offset;
        if (!offsets) this.retryLater();
        else if (found) this.resumeFrom(partition, found.offset, found.leaderEpoch);
        else this.resetByPolicy(partition, "NoOffsetForPartitionException");
      }
    });
  }

  private listOffsets(leader: number, states: TopicPartitionState[]): void {
    const partitions = states.map((partition) => ({
      tp: partition.tp,
      leaderEpoch: this.epochOf(partition),
      at: partition.reset.to,
    }));
    const stillWaiting = this.markPending(states);
    this.member.client.channel(leader).send(
      {
        api: "ListOffsets",
        replicaId: CONSUMER_ID,
        readCommitted: this.fetcher.readsCommitted,
        partitions,
      },
      (response) => {
        const answers = new Map(response?.partitions.map((answer) => [answer.tp, answer]));
        for (const partition of stillWaiting()) {
          const answer = answers.get(partition.tp);
          if (answer?.error !== "NONE") this.retryWithFreshMetadata();
          else if (answer.offset < 0) this.startReset(partition, { ...partition.reset, to: "latest" });
          else this.finishReset(partition, answer.offset);
        }
      },
    );
  }

  private validate(leader: number, states: TopicPartitionState[]): void {
    const partitions = states.map((partition) => ({
      tp: partition.tp,
      leaderEpoch: this.epochOf(partition),
      epoch: partition.epoch,
    }));
    const stillWaiting = this.markPending(states);
    this.member.client.channel(leader).send({ api: "OffsetsForLeaderEpoch", partitions }, (response) => {
      const answers = new Map(response?.partitions.map((answer) => [answer.tp, answer]));
      for (const partition of stillWaiting()) {
        const answer = answers.get(partition.tp);
        if (answer?.error === "NONE") this.finishValidation(partition, answer.end);
        else this.retryWithFreshMetadata();
      }
    });
  }

  private finishValidation(partition: TopicPartitionState, end: EpochEnd | null): void {
    const { context, setup } = this.member;
    const { tp, position: from } = partition;
    if (end && end.endOffset >= from) {
      this.enter(partition, "fetching");
    } else if (!end || setup.config["auto.offset.reset"] === "none") {
      this.resetByPolicy(partition, "LogTruncationException");
    } else {
      const to = end.endOffset;
      context.probe.event({
        type: "truncation-detected",
        group: setup.group,
        node: context.process.name,
        tp,
        from,
        to,
      });
      this.moveTo(partition, to, end.epoch);
    }
  }

  private startReset(partition: TopicPartitionState, reset: Reset): void {
    partition.reset = reset;
    partition.position = NO_POSITION;
    this.enter(partition, "resetting");
  }

  private finishReset(partition: TopicPartitionState, to: number): void {
    const { context, setup } = this.member;
    const from = partition.reset.lostPosition;
    partition.reset = NO_RESET;
    if (from !== undefined) {
      const node = context.process.name;
      context.probe.event({
        type: "offset-reset",
        group: setup.group,
        node,
        tp: partition.tp,
        from,
        to,
        policy: setup.config["auto.offset.reset"],
      });
    }
    this.moveTo(partition, to, NO_EPOCH);
  }

  private moveTo(partition: TopicPartitionState, offset: number, epoch: number): void {
    const { context, setup } = this.member;
    partition.dropBuffer();
    partition.position = offset;
    partition.epoch = epoch;
    context.probe.groups.jumped(setup.group, partition.tp, offset);
    this.enter(partition, "fetching");
  }

  private resumeFrom(partition: TopicPartitionState, offset: number, epoch: number): void {
    partition.position = offset;
    partition.epoch = epoch;
    const validates = this.member.context.rules.consumerDetectsTruncation && epoch !== NO_EPOCH;
    this.enter(partition, validates ? "validating" : "fetching");
  }

  private enter(partition: TopicPartitionState, state: TopicPartitionState["state"]): void {
    partition.state = state;
    partition.pending = null;
    this.fetcher.route(partition);
    if (state !== "fetching") this.due = true;
    this.member.wake();
  }

  /**
   * Marks these partitions as having a request in flight. The returned function lists those that have not
   * changed since.
   */
  private markPending(states: TopicPartitionState[]): () => TopicPartitionState[] {
    for (const partition of states) partition.pending = states;
    return () => {
      const waiting = states.filter(({ pending }) => pending === states);
      for (const partition of waiting) partition.pending = null;
      return waiting;
    };
  }

  private epochOf({ leadership }: TopicPartitionState): number {
    return this.member.context.rules.fencesFetchByLeaderEpoch ? leadership.leaderEpoch : NO_EPOCH;
  }

  private retryWithFreshMetadata(): void {
    this.member.client.requestUpdate();
    this.retryLater();
  }

  private retryLater(): void {
    this.retry.noLaterThan(this.member.context.process.now + retryDelayUs(this.member.setup.config));
  }
}
