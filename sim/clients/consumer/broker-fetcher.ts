import { Queue } from "../../kernel/queue.ts";
import type { FetchParams, FetchResponse } from "../../protocol/messages/data.ts";
import { PartitionMap } from "../../protocol/partition-map.ts";
import { NO_EPOCH } from "../../protocol/records.ts";
import type { Channel } from "../../rpc/channel.ts";
import { FetchSessionHandler, fetchRequestBytes } from "../../rpc/fetch-session-handler.ts";
import type { PartitionFetcher, TopicPartitionState } from "./topic-partition-state.ts";

/** A consumer's fetch session with one broker. At most one fetch is in flight. */
export class BrokerFetcher implements PartitionFetcher {
  inFlight = false;
  /** This broker is in the fetcher's queue of brokers to send to. */
  listed = false;
  readonly states = new PartitionMap<TopicPartitionState>();
  private session: FetchSessionHandler;
  private sessionSize = 0;
  /** The partitions that may have to be added to the session, moved to a new offset, or removed. */
  private readonly changed = new Queue<TopicPartitionState>();
  private readonly answered: (response: FetchResponse | null) => void;

  constructor(
    readonly channel: Channel,
    private readonly params: FetchParams,
    private readonly sendsLeaderEpoch: boolean,
    answered: (brokerFetcher: BrokerFetcher, response: FetchResponse | null) => void,
  ) {
    this.session = new FetchSessionHandler(params);
    this.answered = (response) => {
      this.inFlight = false;
      answered(this, response);
    };
  }

  add(partition: TopicPartitionState): void {
    partition.brokerFetcher = this;
    this.states.add(partition);
  }

  remove(partition: TopicPartitionState): void {
    partition.brokerFetcher = null;
    partition.changedAt = null;
    this.states.delete(partition.tp);
    this.channel.stopSkippingIdlePolls();
    this.forget(partition);
  }

  markChanged(partition: TopicPartitionState): void {
    if (partition.changedAt === this) return;
    partition.changedAt = this;
    this.changed.push(partition);
    if (this.inFlight) this.channel.stopSkippingIdlePolls();
  }

  /** The session ended with its connection. */
  restartSession(): void {
    this.session = new FetchSessionHandler(this.params);
    this.sessionSize = 0;
    for (const partition of this.states.values()) partition.inSession = false;
  }

  /** Sends the next fetch. It leaves out the partitions that still have buffered records. */
  send(): void {
    const { channel, session, changed } = this;
    if (this.inFlight || this.states.size === 0) return;
    if (channel.state !== "ready") {
      channel.connect();
      return;
    }
    for (let partition = changed.shift(); partition !== undefined; partition = changed.shift()) {
      if (partition.changedAt !== this) continue;
      partition.changedAt = null;
      if (!partition.wantsFetch) {
        this.forget(partition);
        continue;
      }
      const leaderEpoch = this.sendsLeaderEpoch ? partition.leadership.leaderEpoch : NO_EPOCH;
      session.put(partition.tp, partition.position, leaderEpoch, NO_EPOCH);
      if (!partition.inSession) this.sessionSize++;
      partition.inSession = true;
    }
    if (this.sessionSize === 0) return;
    const request = session.build();
    this.inFlight = true;
    channel.send(request, this.answered, fetchRequestBytes(request));
  }

  private forget(partition: TopicPartitionState): void {
    if (!partition.inSession) return;
    partition.inSession = false;
    this.sessionSize--;
    this.session.forget(partition.tp);
  }
}
