import { spawn, type Task } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import type { ClusterImage } from "../../protocol/cluster-image.ts";
import type { Epochs, IsrChange } from "../../protocol/messages/control.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import { claimBlockInZooKeeper } from "../../protocol/producer-ids.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { LOG_DIR_EVENTS, LogDirEventZnode } from "../../protocol/znodes.ts";
import { controllerChannelOptions } from "../../rpc/controller-options.ts";
import type { ZooKeeperClient } from "../../zookeeper/client.ts";
import { AlterPartitionManager, type PendingIsrChange } from "../alter-partition-manager.ts";
import type { BrokerSetup } from "../broker.ts";
import type { BrokerState } from "../broker-state.ts";

import { ControllerChannel } from "../controller-channel.ts";
import type { ControllerLink } from "../controller-link.ts";
import { TopicCreator } from "../topic-creator.ts";
import { IsrWriter } from "./isr-writer.ts";

/** Sends a broker's requests to the controller, or in older releases writes to ZooKeeper itself. */
export class ZooKeeperLink implements ControllerLink {
  readonly mode = "zookeeper";
  /** The broker's replicas on failed log directories. */
  readonly offline = new Set<TopicPartition>();
  /** The broker's own epoch, and the highest controller epoch that it has seen. */
  readonly epochs: Epochs = { controllerEpoch: 0, brokerEpoch: 0 };
  private readonly isrChanges: AlterPartitionManager | IsrWriter;
  private readonly topicCreator: TopicCreator;
  private readonly forwarding: ControllerChannel;

  constructor(
    private readonly context: NodeContext,
    private readonly setup: BrokerSetup,
    private readonly zooKeeper: ZooKeeperClient,
    private readonly broker: () => BrokerState,
  ) {
    this.isrChanges = context.rules.alterPartition
      ? new AlterPartitionManager(context.process, this.newChannel("alter partition"), () => this.sender)
      : new IsrWriter(context, zooKeeper, () => this.epochs.controllerEpoch);
    this.forwarding = this.newChannel("create topics");
    this.topicCreator = new TopicCreator(this.forwarding);
  }

  alterPartition(change: IsrChange, done: PendingIsrChange["done"]): void {
    this.isrChanges.submit({ change, done });
  }

  isEligible(replica: number, metadata: ClusterImage): boolean {
    return !this.context.rules.isrNeedsLiveBroker || metadata.brokers.has(replica);
  }

  allocateProducerIds(): Task<number | null> {
    return this.context.rules.controllerAllocatesProducerIds
      ? this.forwarding.allocateProducerIds(this.sender)
      : claimBlockInZooKeeper(this.zooKeeper, this.setup.id);
  }

  autoCreateTopic(topic: string): void {
    this.topicCreator.create(topic, this.broker().config);
  }

  /** The notification names only the broker. The controller then asks it which replicas it has lost. */
  replicasOffline(partitions: readonly TopicPartition[]): void {
    for (const tp of partitions) this.offline.add(tp);
    spawn(this.notifyOfFailure());
  }

  sessionExpired(): void {
    if (this.isrChanges instanceof IsrWriter) this.isrChanges.sessionExpired();
  }

  /** Asks the controller to move its leaderships away, until it has none left or runs out of attempts. */
  *controlledShutdown(): Task {
    const { config } = this.setup;
    const controller = this.newChannel("controlled shutdown");
    for (let attempt = 0; attempt < config["controlled.shutdown.max.retries"]; attempt++) {
      if (attempt > 0) yield* this.context.process.sleep(config["controlled.shutdown.retry.backoff.ms"] * MS);
      const response = yield* controller.attempt({ api: "ControlledShutdown", ...this.sender });
      if (response?.error === "NONE" && response.remaining === 0) return;
    }
  }

  private *notifyOfFailure(): Task {
    const data = new LogDirEventZnode(this.setup.id);
    yield* this.zooKeeper.write([
      [{ op: "create", path: `${LOG_DIR_EVENTS}/log_dir_event_`, data, mode: "sequential" }],
    ]);
  }

  private get sender(): { broker: number; brokerEpoch: number } {
    return { broker: this.setup.id, brokerEpoch: this.epochs.brokerEpoch };
  }

  private newChannel(purpose: string): ControllerChannel {
    const { process, catalog } = this.context;
    return new ControllerChannel(
      process,
      controllerChannelOptions(process, this.setup.config, purpose),
      () => {
        const { controllerId, brokers } = this.broker().metadata;
        return brokers.has(controllerId) ? catalog.broker(controllerId) : null;
      },
    );
  }
}
