import { spawn, type Task, wait } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import type { ClusterImage } from "../../protocol/cluster-image.ts";
import type { Epochs, IsrChange } from "../../protocol/messages/control.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import { claimBlockInZooKeeper } from "../../protocol/producer-ids.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { CONTROLLER, type ControllerZnode, LOG_DIR_EVENTS, LogDirEventZnode } from "../../protocol/znodes.ts";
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
  private onExpiry: (() => void) | null = null;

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
    this.onExpiry?.();
  }

  /** Asks the controller to move its leaderships away, until it has none left or runs out of attempts. */
  *controlledShutdown(): Task {
    const { config } = this.setup;
    const { process, rules, catalog } = this.context;
    let address: string | null = null;
    const controller = this.newChannel(
      "controlled shutdown",
      rules.controlledShutdownAsksZooKeeper ? () => address : undefined,
    );
    for (let left = config["controlled.shutdown.max.retries"]; left > 0; left--) {
      while (rules.controlledShutdownAsksZooKeeper) {
        const znode = yield* this.readController();
        if (znode === "expired") {
          if (rules.expiryEndsControlledShutdown) return;
          continue;
        }
        if (znode) address = catalog.broker(znode.broker);
        break;
      }
      const response = yield* controller.attempt({ api: "ControlledShutdown", ...this.sender });
      if (response?.error === "NONE" && response.remaining === 0) return;
      if (left > 1 || rules.waitsAfterLastShutdownAttempt)
        yield* process.sleep(config["controlled.shutdown.retry.backoff.ms"] * MS);
    }
  }

  private readController(): Task<ControllerZnode | undefined | "expired"> {
    const { zooKeeper } = this;
    return wait((resume) => {
      this.onExpiry = () => resume("expired");
      spawn(
        (function* () {
          resume((yield* zooKeeper.get(CONTROLLER))?.data as ControllerZnode | undefined);
        })(),
      );
    });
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

  private newChannel(purpose: string, locate?: () => string | null): ControllerChannel {
    const { process, catalog } = this.context;
    return new ControllerChannel(
      process,
      controllerChannelOptions(process, this.setup.config, purpose),
      locate ??
        (() => {
          const { controllerId, brokers } = this.broker().metadata;
          return brokers.has(controllerId) ? catalog.broker(controllerId) : null;
        }),
    );
  }
}
