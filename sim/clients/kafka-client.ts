import type { Timer } from "../kernel/clock.ts";
import type { Random } from "../kernel/random.ts";
import { MS, NEVER, SECOND } from "../kernel/time.ts";
import { ClusterImage, NO_LEADER } from "../protocol/cluster-image.ts";
import type { CurrentLeader, MetadataResponse } from "../protocol/messages/data.ts";
import { RequestHeaders } from "../protocol/messages/header.ts";
import type { ClientContext } from "../protocol/node-context.ts";
import type { ConsumerConfig, ProducerConfig } from "../protocol/settings/index.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";
import { Backoff } from "../rpc/backoff.ts";
import { buffersOf, Channel, type ChannelListener, type ChannelOptions } from "../rpc/channel.ts";
import { KnownLeaders, type Leadership } from "./known-leaders.ts";
import { TopicLeaders } from "./topic-leaders.ts";

export type { Leadership };

export interface ClientListener {
  /** Metadata or a leader hint has arrived. `moved` has the partitions with a new leader or epoch. */
  metadataUpdated(moved: readonly Leadership[]): void;
  /** A request for metadata got no response. */
  metadataUnanswered?(): void;
  /** The client has gone back to its bootstrap servers, and knows no topic until one of them answers. */
  metadataForgotten?(): void;
  /** The connection to a broker came up or went down. */
  connectionChanged(broker: number): void;
  /** Whether the client needs this missing topic yet. By default it does. */
  needsTopic?(topic: string): boolean;
  sleepsThrough?: ChannelListener["sleepsThrough"];
}

/** librdkafka's `api.version.request.timeout.ms`. */
const LIBRDKAFKA_VERSIONS_TIMEOUT_US = 10 * SECOND;

/** What producers, consumers and admin tools share: connections to brokers, and metadata that goes stale. */
export class KafkaClient {
  /** The last Metadata response. Read leaders from `leaders`, which ignores responses with an older leader epoch. */
  image = ClusterImage.EMPTY;
  /** The last response was of no use. */
  wasRefused = false;
  /** It has gone back to its bootstrap servers, so `image` says only which topics to ask for. */
  hasForgottenMetadata = false;
  readonly channelOptions: ChannelOptions;
  readonly retryBackoff: Backoff;
  readonly random: Random;
  readonly leaders: KnownLeaders;
  private readonly channels = new Map<number, Channel>();
  /** Java knows a bootstrap server by no broker's id, and so has no use for its connection once it has metadata. */
  private readonly bootstrapChannels: Map<number, Channel>;
  private readonly channelListener: ChannelListener = {
    ready: (channel) => this.connectionChanged(channel),
    disconnected: (channel) => {
      this.stale = true;
      this.connectionChanged(channel);
    },
    sleepsThrough: (deadlineUs) => !this.stale && (this.listener.sleepsThrough?.(deadlineUs) ?? false),
  };
  private knownBrokers: readonly number[];
  private readonly refresher: Timer;
  private readonly refreshBackoff: Backoff;
  private stale = true;
  private expiresUs = 0;
  private refreshing = false;
  private awaitsRoom = false;
  private notBeforeUs = 0;
  private failedRefreshes = 0;
  /** When the client began to ask for metadata without getting a response. */
  private askingSinceUs = NEVER;
  private unchangedRefreshes = 0;

  constructor(
    private readonly context: ClientContext,
    private readonly config: ProducerConfig | ConsumerConfig,
    defaultClientId: string,
    private readonly bootstrap: readonly number[],
    readonly topics: readonly string[],
    private readonly listener: ClientListener,
  ) {
    this.knownBrokers = bootstrap;
    this.bootstrapChannels = context.rules.asksForMetadata === "least-loaded" ? new Map() : this.channels;
    this.leaders = new KnownLeaders(context);
    this.random = context.process.random("client");
    this.retryBackoff = new Backoff(config["retry.backoff.ms"], config["retry.backoff.max.ms"]);
    const { leaderSearchMs } = config;
    this.refreshBackoff =
      leaderSearchMs === null
        ? this.retryBackoff
        : new Backoff(leaderSearchMs, Math.max(leaderSearchMs, 1000));
    this.channelOptions = {
      headers: new RequestHeaders(config["client.id"] || defaultClientId, context.rules),
      requestTimeoutUs: config["request.timeout.ms"] * MS,
      reconnectBackoff: new Backoff(config["reconnect.backoff.ms"], config["reconnect.backoff.max.ms"]),
      backoffLapseUs: context.rules.reconnectBackoffLapses ? config["reconnect.backoff.max.ms"] * MS : NEVER,
      setupTimeout: new Backoff(
        config["socket.connection.setup.timeout.ms"],
        config["socket.connection.setup.timeout.max.ms"],
      ),
      apiVersionsTimeoutUs: this.apiVersionsTimeoutUs,
      buffers: buffersOf(config["send.buffer.bytes"], config["receive.buffer.bytes"]),
      maxIdleUs: config["connections.max.idle.ms"] * MS,
      throttling: context.rules,
      outlivesTimeouts: !context.rules.timeoutClosesConnection,
      failsNewestFirst: context.rules.failsNewestRequestFirst,
      random: this.random,
    };
    this.refresher = context.process.after(0, () => this.refresh());
  }

  channel(broker: number): Channel {
    return this.channelIn(this.channels, broker);
  }

  get hasConnection(): boolean {
    return [...this.channels.values()].some(({ state }) => state === "ready");
  }

  /** The metadata is past its greatest age, or was declared void, and no newer has come. */
  get isMetadataExpired(): boolean {
    return this.context.process.now >= this.expiresUs;
  }

  expireMetadata(): void {
    this.expiresUs = 0;
    this.requestUpdate();
  }

  /** Drops every connection. */
  disconnect(): void {
    for (const channel of [...this.channels.values(), ...this.bootstrapChannels.values()])
      if (channel.state !== "disconnected") channel.disconnect();
  }

  /** Empty until the topic's metadata has arrived. */
  partitionsOf(topic: string): readonly TopicPartition[] {
    return this.image.topics.get(topic)?.partitions ?? [];
  }

  leadership(tp: TopicPartition): Leadership {
    return this.leaders.of(tp);
  }

  /** Refreshes the metadata as soon as the backoff allows. */
  requestUpdate(): void {
    if (this.stale) return;
    this.stale = true;
    if (this.refreshing) return;
    const { rules, process } = this.context;
    if (rules.asksForMetadata !== "every-second") this.refresher.at(this.notBeforeUs);
    // librdkafka's search for a lost leader starts with a wait.
    else this.refresher.noLaterThan(process.now + this.refreshBackoff.delayUs(0, this.random));
  }

  /** A refresh that is due goes ahead of other requests, so full connections cannot put it off for long. */
  requestAnswered(): void {
    if (this.awaitsRoom) this.refresher.noLaterThan(this.context.process.now);
  }

  /** KIP-951: an error named the new leader. */
  followHint(tp: TopicPartition, hint: CurrentLeader): void {
    const moved = this.leaders.followHint(tp, hint);
    if (moved) this.listener.metadataUpdated([moved]);
  }

  /**
   * Picks a broker for a request that any broker can answer. If all are backing off, it picks the one that is
   * ready first.
   */
  leastLoaded(maxInFlight = Number.POSITIVE_INFINITY): Channel {
    const { knownBrokers } = this;
    const { now } = this.context.process;
    const { asksForMetadata } = this.context.rules;
    // kafkajs tries its bootstrap servers in the order given.
    const isInOrder = asksForMetadata === "any-connected" && knownBrokers === this.bootstrap;
    const offset = isInOrder ? 0 : this.random.below(knownBrokers.length);
    const isJava = asksForMetadata === "least-loaded";
    const channels = knownBrokers === this.bootstrap ? this.bootstrapChannels : this.channels;
    // Lower is better, and the second number breaks ties.
    const rank = (channel: Channel | undefined): [number, number] => {
      if (!channel) return [2, -1];
      // librdkafka prefers the broker that it last sent to, in whole seconds, even if that one does not answer.
      if (asksForMetadata === "every-second" && channel.state === "ready")
        return [0, Math.floor((now - channel.lastSentUs) / SECOND)];
      // The other clients take any connected broker, and wait for none that is still connecting.
      if (!isJava && channel.state !== "disconnected") return [channel.state === "ready" ? 0 : 3, 0];
      if (channel.state === "ready")
        return [
          channel.outstanding < maxInFlight && channel.throttledUntilUs === 0 ? 0 : 4,
          channel.outstanding,
        ];
      if (channel.state === "connecting") return [1, 0];
      return channel.reconnectAtUs <= now ? [2, channel.lastAttemptUs] : [3, channel.reconnectAtUs];
    };
    let best = { broker: knownBrokers[0], rank: [5, 0] };
    for (let step = 0; step < knownBrokers.length; step++) {
      const broker = knownBrokers[(offset + step) % knownBrokers.length];
      const [kind, load] = rank(channels.get(broker));
      if (kind < best.rank[0] || (kind === best.rank[0] && load < best.rank[1]))
        best = { broker, rank: [kind, load] };
    }
    return this.channelIn(channels, best.broker);
  }

  private channelIn(channels: Map<number, Channel>, broker: number): Channel {
    let channel = channels.get(broker);
    if (!channel) {
      const { process, catalog } = this.context;
      channel = new Channel(process, catalog.broker(broker), this.channelOptions, this.channelListener);
      channels.set(broker, channel);
    }
    return channel;
  }

  /** kafkajs asks only its first broker, and takes the answer for all. */
  private get apiVersionsTimeoutUs(): number | undefined {
    const { apiVersions, asksForMetadata } = this.context.rules;
    if (!apiVersions || asksForMetadata === "any-connected") return undefined;
    return asksForMetadata === "every-second"
      ? LIBRDKAFKA_VERSIONS_TIMEOUT_US
      : this.config["request.timeout.ms"] * MS;
  }

  private needs(topic: string): boolean {
    return this.listener.needsTopic?.(topic) ?? true;
  }

  private connectionChanged({ address }: Channel): void {
    if (this.stale && !this.refreshing) this.refresher.at(this.notBeforeUs);
    this.listener.connectionChanged(this.context.catalog.brokerId(address));
  }

  private refresh(): void {
    const { config } = this;
    this.stale = true;
    this.askingSinceUs = Math.min(this.askingSinceUs, this.context.process.now);
    const { asksForMetadata } = this.context.rules;
    const isJava = asksForMetadata === "least-loaded";
    const maxInFlight = !isJava
      ? Infinity
      : "max.in.flight.requests.per.connection" in config
        ? config["max.in.flight.requests.per.connection"]
        : 100;
    const channel = this.leastLoaded(maxInFlight);
    if (channel.state !== "ready" || channel.outstanding >= maxInFlight || (isJava && channel.isWriting)) {
      this.awaitsRoom = isJava;
      this.rebootstrapIfLost(channel);
      channel.connect();
      this.refresher.after(Math.max(config["reconnect.backoff.ms"] * MS, MS));
      return;
    }
    this.refreshing = true;
    this.awaitsRoom = false;
    if (asksForMetadata === "every-second") this.refresher.after(SECOND);
    const topics = this.topics.filter((topic) => this.image.topics.has(topic) || this.needs(topic));
    const allowAutoCreate = !("allow.auto.create.topics" in config) || config["allow.auto.create.topics"];
    channel.send({ api: "Metadata", topics, allowAutoCreate }, (response) => this.refreshed(response));
  }

  /** When no known broker can be reached, the client goes back to its bootstrap servers (KIP-899, KIP-1102). */
  private rebootstrapIfLost(best: Channel): void {
    const { config } = this;
    const { process, rules } = this.context;
    const { now } = process;
    if (config["metadata.recovery.strategy"] !== "rebootstrap") return;
    const allBackingOff = best.state === "disconnected" && best.reconnectAtUs > now && !this.hasConnection;
    const overdue = now - this.askingSinceUs > config["metadata.recovery.rebootstrap.trigger.ms"] * MS;
    if (!allBackingOff && !overdue) return;
    this.knownBrokers = this.bootstrap;
    if (!rules.rebootstrapForgetsMetadata || this.hasForgottenMetadata) return;
    this.hasForgottenMetadata = true;
    this.listener.metadataForgotten?.();
  }

  private refreshed(response: MetadataResponse | null): void {
    const { now } = this.context.process;
    this.refreshing = false;
    // A broker that has had no metadata from the controller lists no brokers, and its response is ignored.
    this.wasRefused =
      response !== null && (response.image.brokers.size === 0 || this.refuses(response.image));
    if (!response || this.wasRefused) {
      this.notBeforeUs = now + this.refreshBackoff.delayUs(this.failedRefreshes++, this.random);
      this.refresher.at(this.notBeforeUs);
      if (!response) this.listener.metadataUnanswered?.();
      return;
    }
    if (response.image.brokers !== this.image.brokers || this.knownBrokers === this.bootstrap)
      this.knownBrokers = [...response.image.brokers.keys()];
    this.image = response.image;
    this.hasForgottenMetadata = false;
    const { moved, hasMoved } = this.leaders.update(response.image);
    this.failedRefreshes = 0;
    this.askingSinceUs = NEVER;
    // kafkajs asks whenever a call has failed, however little the last response changed.
    const startsOver = hasMoved || this.context.rules.asksForMetadata === "any-connected";
    this.unchangedRefreshes = startsOver ? 0 : this.unchangedRefreshes + 1;
    this.notBeforeUs =
      now + this.refreshBackoff.delayUs(Math.max(0, this.unchangedRefreshes - 1), this.random);
    this.stale = this.topics.some((topic) => !this.image.topics.has(topic) && this.needs(topic));
    this.expiresUs = Math.max(now + this.config["metadata.max.age.ms"] * MS, this.notBeforeUs);
    this.refresher.at(this.stale ? this.notBeforeUs : this.expiresUs);
    this.listener.metadataUpdated(moved);
    if (this.context.rules.asksForMetadata === "every-second" && this.missesLeader())
      this.refresher.noLaterThan(now + SECOND);
  }

  /** kafkajs takes one partition without a leader as the failure of the whole response, and keeps what it had. */
  private refuses(image: ClusterImage): boolean {
    if (this.context.rules.acceptsLeaderlessMetadata) return false;
    return this.topics.some((topic) => TopicLeaders.in(image, topic).brokers.includes(NO_LEADER));
  }

  private missesLeader(): boolean {
    return this.leaders.some(
      (leader) => leader === NO_LEADER || this.channels.get(leader)?.wantsConnection === true,
    );
  }
}
