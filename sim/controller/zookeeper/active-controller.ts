import type { Random } from "../../kernel/random.ts";
import type { Task } from "../../kernel/task.ts";
import { type BrokerImage, ClusterImage, type PartitionState } from "../../protocol/cluster-image.ts";
import type { Epochs } from "../../protocol/messages/control.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import { type BrokerConfig, withOverrides } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { Backoff } from "../../rpc/backoff.ts";
import { Channel } from "../../rpc/channel.ts";
import type { ChannelOptions } from "../../rpc/channel-options.ts";
import { controllerChannelOptions } from "../../rpc/controller-options.ts";
import type { IsLive } from "../elections.ts";
import { BrokerQueue, type QueuedRequest } from "./broker-queue.ts";
import type { MetadataStore } from "./metadata-store.ts";

/** The broker in whose process the controller runs, and the settings that it started with. */
export interface ControllerSetup {
  context: NodeContext;
  id: number;
  config: BrokerConfig;
}

/** A topic that clients no longer see, and whose znodes stay until every replica has been deleted. */
export interface Deletion {
  states: readonly PartitionState[];
  /** The brokers that have yet to delete theirs. */
  awaited: Set<number>;
}

/** What a controller knows from its election until it resigns, and its connections to the brokers. */
export class ActiveController {
  readonly context: NodeContext;
  readonly random: Random;
  /** Draws how fast the controller works. It is separate from `random`, so that it does not change where replicas are placed. */
  readonly pace: Random;
  /** Its brokers include those that are shutting down. */
  image: ClusterImage;
  readonly shuttingDown = new Set<number>();
  /** Each broker's replicas on failed log directories, until it registers anew. */
  readonly offline = new Map<number, Set<TopicPartition>>();
  /** Null while the deletion waits for a reassignment. */
  readonly deletions = new Map<string, Deletion | null>();
  private readonly queues = new Map<number, BrokerQueue>();
  private readonly channelOptions: ChannelOptions;

  /** `schedule` puts work on the controller's event queue, to be done unless it has resigned by then. */
  constructor(
    private readonly setup: ControllerSetup,
    readonly epoch: number,
    readonly store: MetadataStore,
    readonly schedule: (work: (controller: ActiveController) => Task) => void,
    private readonly onOffline: (
      controller: ActiveController,
      broker: number,
      partitions: readonly TopicPartition[],
    ) => Task,
  ) {
    const { context, id, config } = setup;
    this.context = context;
    this.random = context.process.random(`controller ${epoch}`);
    this.pace = context.process.random(`pace of controller ${epoch}`);
    this.image = ClusterImage.EMPTY.with({ controllerId: id });
    // Its send threads close a connection that is not ready in time.
    this.channelOptions = {
      ...controllerChannelOptions(context.process, config, "controller channels"),
      keepsConnecting: false,
    };
    if (!context.rules.controllerSetupTimeout)
      this.channelOptions.setupTimeout = new Backoff(config["controller.socket.timeout.ms"]);
  }

  get config(): BrokerConfig {
    return withOverrides(this.setup.config, this.image.brokerConfigs.get(this.setup.id) ?? {});
  }

  readonly isLive: IsLive = (broker) => this.image.brokers.has(broker) && !this.shuttingDown.has(broker);

  /** `isLive`, for the replicas of one partition. */
  canServe({ tp }: PartitionState): IsLive {
    return (broker) => this.isLive(broker) && !this.offline.get(broker)?.has(tp);
  }

  /** As of now: whether a partition may be led by a replica outside its ISR. */
  uncleanPolicy(): (tp: TopicPartition) => boolean {
    const name = "unclean.leader.election.enable";
    const byDefault = this.config[name];
    return ({ topic }) => this.image.topics.get(topic)?.config[name] ?? byDefault;
  }

  statesOn(broker: number): PartitionState[] {
    return this.image.states().filter(({ replicas }) => replicas.includes(broker));
  }

  cacheStates(partitions: readonly PartitionState[]): void {
    if (partitions.length > 0) this.image = this.image.with({ partitions });
  }

  /** Waits for the send thread of a broker that has gone, and ends it. */
  *awaitSendThread(broker: number): Task {
    const queue = this.queues.get(broker);
    if (!queue) return;
    yield* queue.finishAttempt();
    queue.close();
  }

  /** What was still queued for a broker that has gone is never sent. */
  setBrokers(brokers: ReadonlyMap<number, BrokerImage>): void {
    for (const id of this.image.brokers.keys()) {
      if (brokers.has(id)) continue;
      this.queues.get(id)?.close();
      this.queues.delete(id);
      this.shuttingDown.delete(id);
      this.offline.delete(id);
    }
    this.image = this.image.with({ brokers });
  }

  /** LeaderAndIsr to the replicas of these partitions that `isRecipient` picks, and then UpdateMetadata to all. */
  sendLeaderAndIsr(
    states: readonly PartitionState[],
    isRecipient?: (broker: number, state: PartitionState) => boolean,
  ): void {
    if (states.length === 0) return;
    const byBroker = new Map([...this.image.brokers.keys()].map((id) => [id, [] as PartitionState[]]));
    for (const state of states) {
      for (const broker of state.replicas)
        if (isRecipient?.(broker, state) ?? true) byBroker.get(broker)?.push(state);
    }
    const { topics } = this.image;
    for (const [broker, own] of byBroker) {
      if (own.length === 0) continue;
      this.send(
        broker,
        own.length,
        (epochs) => ({ api: "LeaderAndIsr", ...epochs, states: own, topics }),
        ({ offline = [] }) => this.handleOfflineReplicas(broker, offline),
      );
    }
    this.updateMetadata(states.length);
  }

  /** `partitions` is how many of them the request would list. */
  updateMetadata(partitions: number, brokers: Iterable<number> = this.image.brokers.keys()): void {
    const { image } = this;
    for (const broker of brokers)
      this.send(broker, partitions, (epochs) => ({ api: "UpdateMetadata", ...epochs, image }));
  }

  stopReplicas(
    broker: number,
    states: readonly PartitionState[],
    deleteLogs: boolean,
    done?: QueuedRequest["done"],
  ): void {
    if (states.length === 0) return;
    const partitions = states.map(({ tp }) => tp);
    this.send(
      broker,
      states.length,
      (epochs) => ({ api: "StopReplica", ...epochs, partitions, deleteLogs }),
      done,
    );
  }

  close(): void {
    for (const queue of this.queues.values()) queue.close();
  }

  /** The news is stale if the broker has registered anew by the time that its turn comes. */
  private handleOfflineReplicas(broker: number, partitions: readonly TopicPartition[]): void {
    if (partitions.length === 0) return;
    const epochNow = () => this.image.brokers.get(broker)?.epoch;
    const epoch = epochNow();
    this.schedule(() => this.onOffline(this, broker, epochNow() === epoch ? partitions : []));
  }

  private send(
    broker: number,
    partitions: number,
    build: (epochs: Epochs) => QueuedRequest["request"],
    done?: QueuedRequest["done"],
  ): void {
    const { process, catalog } = this.context;
    const registration = this.image.brokers.get(broker);
    if (!registration) return;
    const queue =
      this.queues.get(broker) ??
      new BrokerQueue(process, new Channel(process, catalog.broker(broker), this.channelOptions));
    this.queues.set(broker, queue);
    queue.push({
      request: build({ controllerEpoch: this.epoch, brokerEpoch: registration.epoch }),
      partitions,
      done,
    });
  }
}
