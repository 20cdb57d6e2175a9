import { SECOND } from "../kernel/time.ts";
import type { ClientContext } from "../protocol/node-context.ts";
import { Channel, type ChannelListener } from "../rpc/channel.ts";
import type { ChannelOptions } from "../rpc/channel-options.ts";

/** The states of a connection, from the most preferred to the least. */
const PREFERENCE = ["ready", "connecting", "can-connect", "must-wait", "full"] as const;

/** Among connections in one state, the lower number is preferred. */
type Rank = readonly [state: (typeof PREFERENCE)[number], tieBreak: number];

const isBetter = (a: Rank, b: Rank) =>
  (PREFERENCE.indexOf(a[0]) - PREFERENCE.indexOf(b[0]) || a[1] - b[1]) < 0;

/** A client's connections to the brokers, and its choice among them. */
export class BrokerChannels {
  private readonly byId = new Map<number, Channel>();
  private readonly toBootstrapServers: Map<number, Channel>;
  private known: readonly number[];

  constructor(
    private readonly context: ClientContext,
    private readonly bootstrap: readonly number[],
    private readonly options: ChannelOptions,
    private readonly listener: ChannelListener,
  ) {
    this.known = bootstrap;
    this.toBootstrapServers = context.rules.reusesBootstrapConnection ? this.byId : new Map();
  }

  get isBootstrapping(): boolean {
    return this.known === this.bootstrap;
  }

  get hasConnection(): boolean {
    return [...this.byId.values()].some(({ state }) => state === "ready");
  }

  of(broker: number): Channel {
    return this.channelIn(this.byId, broker);
  }

  ifAny(broker: number): Channel | null {
    return this.byId.get(broker) ?? null;
  }

  wantsConnection(broker: number): boolean {
    return this.byId.get(broker)?.wantsConnection === true;
  }

  disconnect(): void {
    for (const channel of [...this.byId.values(), ...this.toBootstrapServers.values()])
      if (channel.state !== "disconnected") channel.disconnect();
  }

  learn(brokers: readonly number[]): void {
    this.known = brokers;
  }

  rebootstrap(): void {
    this.known = this.bootstrap;
  }

  /**
   * Picks a broker for a request that any broker can answer. If all are backing off, it picks the one that is
   * ready first.
   */
  leastLoaded(maxInFlight: number): Channel {
    const { known, isBootstrapping } = this;
    // kafkajs tries its bootstrap servers in the order given.
    const isInOrder = isBootstrapping && this.context.rules.asksForMetadata === "any-connected";
    const offset = isInOrder ? 0 : this.options.random.below(known.length);
    const channels = isBootstrapping ? this.toBootstrapServers : this.byId;
    let best = { broker: known[0], rank: ["full", Number.POSITIVE_INFINITY] as Rank };
    for (let step = 0; step < known.length; step++) {
      const broker = known[(offset + step) % known.length];
      const rank = this.rankOf(channels.get(broker), maxInFlight);
      if (isBetter(rank, best.rank)) best = { broker, rank };
    }
    return this.channelIn(channels, best.broker);
  }

  private rankOf(channel: Channel | undefined, maxInFlight: number): Rank {
    const { rules, process } = this.context;
    if (!channel) return ["can-connect", -1];
    if (channel.state === "disconnected")
      return channel.reconnectAtUs <= process.now
        ? ["can-connect", channel.lastAttemptUs]
        : ["must-wait", channel.reconnectAtUs];
    // Only Java waits for a broker that is still connecting.
    if (channel.state === "connecting")
      return [rules.asksForMetadata === "least-loaded" ? "connecting" : "must-wait", 0];
    switch (rules.asksForMetadata) {
      case "least-loaded":
        return [
          channel.outstanding < maxInFlight && channel.throttledUntilUs === 0 ? "ready" : "full",
          channel.outstanding,
        ];
      case "every-second":
        // librdkafka prefers the broker that it last sent to, in whole seconds, even if that one does not answer.
        return ["ready", Math.floor((process.now - channel.lastSentUs) / SECOND)];
      case "any-connected":
        return ["ready", 0];
    }
  }

  private channelIn(channels: Map<number, Channel>, broker: number): Channel {
    let channel = channels.get(broker);
    if (!channel) {
      const { process, catalog } = this.context;
      channel = new Channel(process, catalog.broker(broker), this.options, this.listener);
      channels.set(broker, channel);
    }
    return channel;
  }
}
