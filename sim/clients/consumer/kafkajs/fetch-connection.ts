import type { Task } from "../../../kernel/task.ts";
import { wait } from "../../../kernel/task.ts";
import { MS } from "../../../kernel/time.ts";
import type { FetchedPartition, FetchParams } from "../../../protocol/messages/data.ts";
import { NO_EPOCH } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import { Channel } from "../../../rpc/channel.ts";
import { FetchSessionHandler, fetchRequestBytes } from "../../../rpc/fetch-session-handler.ts";
import type { Member } from "../membership.ts";
import type { TopicPartitionState } from "../topic-partition-state.ts";
import { type Failure, whyUnanswered } from "./failure.ts";

/** A fetch is given this much longer than `maxWaitTimeInMs`, if `requestTimeout` is less. */
const NETWORK_DELAY_US = 100 * MS;

/** The connection that kafkajs keeps to a broker for its fetches alone. Each fetch names all of its partitions. */
export class FetchConnection {
  readonly channel: Channel;
  private readonly session: FetchSessionHandler;
  private asked: readonly TopicPartition[] = [];
  private hasTimedOut = false;

  constructor(
    private readonly member: Member,
    private readonly broker: number,
    private readonly params: FetchParams,
  ) {
    const { context, client } = member;
    this.session = new FetchSessionHandler(params);
    this.channel = new Channel(context.process, context.catalog.broker(broker), client.channelOptions, {
      ready: (channel) => channel.stopSkippingIdlePolls(),
      disconnected: () => {
        this.asked = [];
      },
    });
  }

  *fetch(partitions: readonly TopicPartitionState[]): Task<readonly FetchedPartition[] | Failure> {
    const { channel, session, member, hasTimedOut } = this;
    const wanted = new Set(partitions.map(({ tp }) => tp));
    for (const tp of this.asked) if (!wanted.has(tp)) session.forget(tp);
    for (const { tp, position } of partitions) session.put(tp, position, NO_EPOCH, NO_EPOCH);
    this.asked = [...wanted];
    const request = session.build();
    const timeoutUs = Math.max(
      member.client.channelOptions.requestTimeoutUs,
      this.params.maxWaitUs + NETWORK_DELAY_US,
    );
    const wasReady = channel.state === "ready";
    if (!wasReady) member.client.channel(this.broker).connect();
    const response = yield* wait<{ partitions: readonly FetchedPartition[] } | null>((resume) => {
      channel.send(request, resume, fetchRequestBytes(request), timeoutUs);
      // An empty response is what lets the loop send a heartbeat.
      channel.stopSkippingIdlePolls();
    });
    this.hasTimedOut = response === null && channel.state === "ready";
    if (response) return response.partitions;
    // A host that was silent and has come back resets the connection, which is an error where closing it is none.
    return hasTimedOut ? "NETWORK_EXCEPTION" : whyUnanswered(channel, wasReady, member.context.process.now);
  }
}
