import type { Timer } from "../../kernel/clock.ts";
import { Queue } from "../../kernel/queue.ts";
import { MS } from "../../kernel/time.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import type { FetchedPartition, FetchParams, FetchResponse } from "../../protocol/messages/data.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { ConsumerConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { KafkaClient } from "../kafka-client.ts";
import { BrokerFetcher } from "./broker-fetcher.ts";
import { retryDelayUs } from "./membership.ts";
import { type FetchListener, fetchParamsOf, type RecordSource } from "./record-source.ts";
import { NO_REPLICA, type PartitionFetcher, type TopicPartitionState } from "./topic-partition-state.ts";

/** Keeps a fetch in flight to each broker, and buffers the records. It visits only the partitions that have changed. */
export class Fetcher implements RecordSource {
  private readonly params: FetchParams;
  private readonly brokerFetchers = new Map<number, BrokerFetcher>();
  private readonly due = new Queue<PartitionFetcher>();
  /** The partitions with buffered records, in the order in which those arrived. */
  private readonly buffered = new Queue<TopicPartitionState>();
  private readonly backingOff: TopicPartitionState[] = [];
  private readonly backoffEnd: Timer;
  private readonly readReplicaExpiry: Timer;

  constructor(
    private readonly context: ClientContext,
    private readonly config: ConsumerConfig,
    private readonly client: KafkaClient,
    private readonly states: ReadonlyMap<TopicPartition, TopicPartitionState>,
    private readonly listener: FetchListener,
  ) {
    const { process } = context;
    this.params = fetchParamsOf(context, config);
    this.backoffEnd = process.timer(() => {
      for (const partition of this.backingOff.splice(0)) this.route(partition);
      listener.fetchable();
    });
    this.readReplicaExpiry = process.timer(() => {
      this.reviewReadReplicas();
      listener.fetchable();
    });
  }

  get readsCommitted(): boolean {
    return this.params.readCommitted === true;
  }

  route(partition: TopicPartitionState): void {
    const broker = partition.readReplica === NO_REPLICA ? partition.leadership.leader : partition.readReplica;
    const isFetching = partition.state === "fetching";
    const brokerFetcher = isFetching && broker !== NO_LEADER ? this.brokerFetcherFor(broker) : null;
    if (broker === NO_LEADER && isFetching) this.client.requestUpdate();
    if (!isFetching) partition.dropBuffer();
    partition.backingOff = false;
    if (brokerFetcher !== partition.brokerFetcher) {
      partition.brokerFetcher?.remove(partition);
      brokerFetcher?.add(partition);
    }
    this.markChanged(partition);
  }

  collect(limit: number): RecordBatch[] | null {
    const { buffered } = this;
    if (buffered.length === 0) return null;
    const batches: RecordBatch[] = [];
    let room = limit;
    for (let partition = buffered.peek(); partition !== undefined && room > 0; partition = buffered.peek()) {
      room -= partition.take(room, batches, this.listener);
      if (partition.hasBuffered) break;
      buffered.shift();
      this.markChanged(partition);
    }
    return batches.length > 0 ? batches : null;
  }

  sendFetches(): void {
    for (
      let brokerFetcher = this.due.shift();
      brokerFetcher !== undefined;
      brokerFetcher = this.due.shift()
    ) {
      brokerFetcher.listed = false;
      brokerFetcher.send();
    }
  }

  /** The application is busy, and sends no fetch until its next poll. */
  stopSkippingIdlePolls(): void {
    for (const { channel } of this.brokerFetchers.values()) channel.stopSkippingIdlePolls();
  }

  connectionChanged(broker: number): void {
    const brokerFetcher = this.brokerFetchers.get(broker);
    if (!brokerFetcher) return;
    if (brokerFetcher.channel.state !== "ready") {
      brokerFetcher.restartSession();
      for (const partition of [...brokerFetcher.states.values()]) this.returnToLeader(partition);
    }
    this.queueForSending(brokerFetcher);
  }

  /** A preferred read replica expires after `metadata.max.age.ms`, or when its broker is no longer alive. */
  reviewReadReplicas(): void {
    if (this.params.rack === null) return;
    for (const partition of this.states.values()) {
      if (partition.readReplica === NO_REPLICA) continue;
      const holds =
        partition.readReplicaUntilUs > this.context.process.now &&
        this.client.image.brokers.has(partition.readReplica);
      if (holds) this.readReplicaExpiry.noLaterThan(partition.readReplicaUntilUs);
      else this.returnToLeader(partition);
    }
  }

  private returnToLeader(partition: TopicPartitionState): void {
    partition.readReplica = NO_REPLICA;
    this.route(partition);
  }

  private brokerFetcherFor(broker: number): BrokerFetcher {
    let brokerFetcher = this.brokerFetchers.get(broker);
    if (!brokerFetcher) {
      const { client, params, context } = this;
      brokerFetcher = new BrokerFetcher(
        client.channel(broker),
        params,
        context.rules.fencesFetchByLeaderEpoch,
        (from, response) => this.fetched(from, response),
      );
      this.brokerFetchers.set(broker, brokerFetcher);
    }
    return brokerFetcher;
  }

  private markChanged(partition: TopicPartitionState): void {
    const { brokerFetcher } = partition;
    if (brokerFetcher === null) return;
    brokerFetcher.markChanged(partition);
    this.queueForSending(brokerFetcher);
  }

  private queueForSending(brokerFetcher: PartitionFetcher): void {
    if (brokerFetcher.listed || brokerFetcher.inFlight) return;
    brokerFetcher.listed = true;
    this.due.push(brokerFetcher);
  }

  private fetched(brokerFetcher: BrokerFetcher, response: FetchResponse | null): void {
    this.queueForSending(brokerFetcher);
    for (let index = 0; response !== null && index < response.partitions.length; index++) {
      const fetched = response.partitions[index];
      const partition = brokerFetcher.states.get(fetched.tp);
      if (partition === undefined || partition.position !== fetched.fetchOffset || partition.hasBuffered)
        continue;
      if (fetched.error !== "NONE") {
        this.failed(partition, fetched);
      } else if (fetched.batches.length > 0) {
        partition.fill(fetched.batches, fetched.abortedTransactions);
        this.buffered.push(partition);
        brokerFetcher.markChanged(partition);
      } else if (fetched.preferredReadReplica !== NO_REPLICA) {
        partition.readReplica = fetched.preferredReadReplica;
        partition.readReplicaUntilUs = this.context.process.now + this.config["metadata.max.age.ms"] * MS;
        this.readReplicaExpiry.noLaterThan(partition.readReplicaUntilUs);
        this.route(partition);
      }
    }
    this.listener.fetchable();
  }

  private failed(partition: TopicPartitionState, { error, currentLeader }: FetchedPartition): void {
    if (error === "OFFSET_OUT_OF_RANGE" && partition.readReplica === NO_REPLICA) {
      this.listener.outOfRange(partition);
      return;
    }
    if (error !== "UNKNOWN_LEADER_EPOCH") this.returnToLeader(partition);
    if (error === "OFFSET_OUT_OF_RANGE") return;
    // Kafka's consumer retries at once until its metadata changes. A backoff gives nearly the same result with fewer
    // events.
    partition.backingOff = true;
    this.markChanged(partition);
    this.backingOff.push(partition);
    const { process, rules } = this.context;
    const { config } = this;
    const backoffMs = rules.zooKeeperConsumer
      ? config["refresh.leader.backoff.ms"]
      : config.fetchErrorBackoffMs;
    this.backoffEnd.noLaterThan(
      process.now + (backoffMs === null ? retryDelayUs(config) : Math.max(1, backoffMs) * MS),
    );
    if (error !== "UNKNOWN_LEADER_EPOCH") this.client.requestUpdate();
    if (currentLeader) this.client.followHint(partition.tp, currentLeader);
  }
}
