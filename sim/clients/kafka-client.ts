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
import type { Channel, ChannelListener } from "../rpc/channel.ts";
import { buffersOf, type ChannelOptions } from "../rpc/channel-options.ts";
import { BrokerChannels } from "./broker-channels.ts";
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
  requestOverdue?(): void;
  sleepsThrough?: ChannelListener["sleepsThrough"];
}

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
  readonly channels: BrokerChannels;
  private readonly channelListener: ChannelListener = {
    ready: (channel) => this.connectionChanged(channel),
    disconnected: (channel) => {
      this.stale = true;
      this.connectionChanged(channel);
    },
    requestOverdue: () => {
      if (!this.stale) this.listener.requestOverdue?.();
    },
    sleepsThrough: (deadlineUs) => !this.stale && (this.listener.sleepsThrough?.(deadlineUs) ?? false),
  };
  private readonly refresher: Timer;
  /** librdkafka looks once a second for a leader to which it is still connecting. */
  private readonly leaderScan: Timer | null = null;
  private readonly createdUs: number;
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
    bootstrap: readonly number[],
    readonly topics: readonly string[],
    private readonly listener: ClientListener,
  ) {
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
      apiVersionsTimeoutUs: apiVersionsTimeoutUs(context.rules, config),
      buffers: buffersOf(config["send.buffer.bytes"], config["receive.buffer.bytes"]),
      maxIdleUs: config["connections.max.idle.ms"] * MS,
      throttling: context.rules,
      outlivesTimeouts: !context.rules.timeoutClosesConnection,
      failsNewestFirst: context.rules.failsNewestRequestFirst,
      random: this.random,
    };
    this.channels = new BrokerChannels(context, bootstrap, this.channelOptions, this.channelListener);
    this.refresher = context.process.after(0, () => this.refresh());
    this.createdUs = context.process.now;
    if (context.rules.asksForMetadata === "every-second")
      this.leaderScan = context.process.timer(() => {
        if (this.missesLeader()) this.refresher.noLaterThan(context.process.now);
      });
  }

  channel(broker: number): Channel {
    return this.willUse(broker) ?? this.channels.of(broker);
  }

  /** The client has a use for this broker. Returns the channel to it, if there is one yet. */
  willUse(broker: number): Channel | null {
    const channel = this.channels.ifAny(broker);
    if (channel?.state !== "ready") this.leaderScan?.noLaterThan(this.nextScanUs);
    return channel;
  }

  get hasConnection(): boolean {
    return this.channels.hasConnection;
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
    this.channels.disconnect();
  }

  /** Empty until the topic's metadata has arrived. */
  partitionsOf(topic: string): readonly TopicPartition[] {
    return this.image.topics.get(topic)?.partitions ?? [];
  }

  leadership(tp: TopicPartition): Leadership {
    return this.leaders.of(tp);
  }

  /** The client is going to refresh its metadata, so `requestUpdate` would change nothing. */
  get isUpdateRequested(): boolean {
    return this.stale;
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

  /** One of the client's connections has ended, so every client asks for metadata without a wait. */
  connectionLost(): void {
    this.stale = true;
    if (!this.refreshing) this.refresher.at(this.notBeforeUs);
  }

  /** Asks this broker, whatever other request for metadata is under way. */
  askForMetadata(channel: Channel, done?: (isAnswered: boolean) => void): void {
    const { config } = this;
    const topics = this.topics.filter((topic) => this.image.topics.has(topic) || this.needs(topic));
    const allowAutoCreate = !("allow.auto.create.topics" in config) || config["allow.auto.create.topics"];
    channel.send({ api: "Metadata", topics, allowAutoCreate }, (response) => {
      this.refreshed(response);
      done?.(response !== null);
    });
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

  leastLoaded(maxInFlight = Number.POSITIVE_INFINITY): Channel {
    return this.channels.leastLoaded(maxInFlight);
  }

  private get nextScanUs(): number {
    const { now } = this.context.process;
    return now + SECOND - ((now - this.createdUs) % SECOND);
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
    this.askForMetadata(channel);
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
    this.channels.rebootstrap();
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
    if (response.image.brokers !== this.image.brokers || this.channels.isBootstrapping)
      this.channels.learn([...response.image.brokers.keys()]);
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
    return this.leaders.some((leader) => leader === NO_LEADER || this.channels.wantsConnection(leader));
  }
}

function apiVersionsTimeoutUs(
  { apiVersions, awaitsApiVersions }: ClientContext["rules"],
  config: ProducerConfig | ConsumerConfig,
): number | undefined {
  if (!apiVersions || awaitsApiVersions === "never") return undefined;
  return awaitsApiVersions === "ten-seconds" ? 10 * SECOND : config["request.timeout.ms"] * MS;
}
