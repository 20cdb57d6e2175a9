import { spawn, type Task } from "../../kernel/task.ts";
import type { LogManager } from "../../log/log-manager.ts";
import type { AdminApis, AdminRequest } from "../../protocol/messages/admin.ts";
import type { ControlResponse, IsrChange } from "../../protocol/messages/control.ts";
import { isActive } from "../../protocol/metadata-log.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import { CONTROLLER_PORT } from "../../protocol/ports.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { featuresOf } from "../../protocol/versions/index.ts";
import { type QuorumSetup, RaftReplica, type ReplicaListener } from "../../raft/replica.ts";
import { adminHandlers, type Caller } from "../../rpc/connection.ts";
import { controllerChannelOptions } from "../../rpc/controller-options.ts";
import type { Program } from "../../world/supervisor.ts";
import { AlterPartitionManager, type PendingIsrChange } from "../alter-partition-manager.ts";
import { Broker, type BrokerSetup } from "../broker.ts";
import { ControllerChannel } from "../controller-channel.ts";
import type { ControllerLink } from "../controller-link.ts";
import { TopicCreator } from "../topic-creator.ts";
import { BrokerMetadataPublisher } from "./publisher.ts";

/** The controller that shares the process of a combined node. */
export interface LocalVoter extends Program {
  readonly replica: RaftReplica;
}

/** A broker joined to the quorum: it follows the metadata log, and sends its requests to the log's leader. */
export class KRaftLink implements ControllerLink, ReplicaListener {
  readonly mode = "kraft";
  readonly broker: Broker;
  readonly replica: RaftReplica;
  readonly publisher: BrokerMetadataPublisher;
  /** It is -1 until the process has registered. */
  brokerEpoch: number;
  /** Replicas on failed directories that the controller has yet to hear of. */
  readonly unreported = new Set<TopicPartition>();
  private readonly isrChanges: AlterPartitionManager;
  private readonly topicCreator: TopicCreator;
  private readonly forwarding: ControllerChannel;

  constructor(
    private readonly context: NodeContext,
    private readonly setup: BrokerSetup & QuorumSetup & { logs: LogManager; voter: LocalVoter | null },
    private readonly directoryFailed: () => void,
  ) {
    this.brokerEpoch = setup.warm ? 0 : -1;
    const sender = () => ({ broker: setup.id, brokerEpoch: this.brokerEpoch });
    const forwarding = this.newChannel("forwarding");
    this.forwarding = forwarding;
    this.replica = setup.voter?.replica ?? new RaftReplica(context, setup, this);
    if (setup.voter) this.replica.reader = this;
    this.broker = new Broker(context, setup, setup.logs, this);
    this.publisher = new BrokerMetadataPublisher(this.broker, this.replica);
    this.isrChanges = new AlterPartitionManager(context.process, this.newChannel("alter partition"), sender);
    this.topicCreator = new TopicCreator(forwarding);
    this.broker.server.serve<keyof AdminApis>(
      adminHandlers((request, caller) => spawn(forward(request, forwarding, caller))),
    );
    this.leaderChanged();
  }

  newChannel(purpose: string, timeoutUs?: number): ControllerChannel {
    const { process } = this.context;
    const options = controllerChannelOptions(process, this.setup.config, purpose);
    const requestTimeoutUs = timeoutUs ?? options.requestTimeoutUs;
    return new ControllerChannel(
      process,
      { ...options, port: CONTROLLER_PORT, requestTimeoutUs },
      () => this.setup.log.leader,
    );
  }

  leaderChanged(): void {
    const { probe, process } = this.context;
    probe.state({ type: "session-connection", node: process.name, server: this.setup.log.leader });
    if (!this.setup.voter) this.replica.startFetching();
  }

  fetched(): void {}

  committed(): void {
    this.publisher.committed();
  }

  alterPartition(change: IsrChange, done: PendingIsrChange["done"]): void {
    const { isrChecksBrokerEpoch } = featuresOf(this.publisher.metadata.features.metadataVersion);
    const knownBrokers = isrChecksBrokerEpoch ? this.broker.metadata.brokers : undefined;
    this.isrChanges.submit({ change: { ...change, knownBrokers }, done });
  }

  isEligible(replica: number): boolean {
    return isActive(this.publisher.metadata, replica);
  }

  allocateProducerIds(): Task<number | null> {
    return this.forwarding.allocateProducerIds({ broker: this.setup.id, brokerEpoch: this.brokerEpoch });
  }

  autoCreateTopic(topic: string): void {
    this.topicCreator.create(topic, this.broker.config);
  }

  replicasOffline(partitions: readonly TopicPartition[]): void {
    for (const tp of partitions) this.unreported.add(tp);
    if (partitions.length > 0) this.directoryFailed();
  }
}

function* forward(
  request: AdminRequest,
  controller: ControllerChannel,
  caller: Caller<ControlResponse>,
): Task {
  caller.respond((yield* controller.attempt(request)) ?? { error: "NOT_CONTROLLER" });
}
