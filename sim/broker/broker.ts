import type { Task } from "../kernel/task.ts";
import { MS } from "../kernel/time.ts";
import type { LogManager } from "../log/log-manager.ts";
import { ClusterImage } from "../protocol/cluster-image.ts";
import type { MetadataRequest, ProduceRequest, ProduceResponse } from "../protocol/messages/data.ts";
import { type BrokerApi, SMALL_MESSAGE_BYTES } from "../protocol/messages/index.ts";
import type { TransactionalWriter } from "../protocol/messages/transactions.ts";
import type { NodeContext } from "../protocol/node-context.ts";
import type { ClientQuotas, QuotaType } from "../protocol/quotas.ts";
import { type BrokerConfig, withOverrides } from "../protocol/settings/index.ts";
import { featuresOf } from "../protocol/versions/index.ts";
import type { Caller } from "../rpc/connection.ts";
import { SocketServer } from "../rpc/socket-server.ts";
import type { BrokerState } from "./broker-state.ts";
import type { ControllerLink } from "./controller-link.ts";
import type { LocalLogs } from "./coordinator-partitions.ts";
import { Coordinators } from "./coordinators.ts";
import { ProducerIdManager } from "./producer-id-manager.ts";
import { quotaManagerOf } from "./quotas/client-quota-manager.ts";
import { Appends } from "./replication/appends.ts";
import { fetchHandler } from "./replication/fetch-session.ts";
import { offsetLookupHandlers } from "./replication/offset-lookups.ts";
import { ReplicaManager } from "./replication/replica-manager.ts";
import { LogCleaner } from "./storage/log-cleaner.ts";
import { scheduleLogTasks } from "./storage/log-tasks.ts";

export interface BrokerSetup {
  id: number;
  rack: string | null;
  config: BrokerConfig;
  quotas: ClientQuotas;
  /** Kafka could not create it, since it wants more replicas than there are brokers. */
  lacksOffsetsTopic: boolean;
  /** The first id of its block of producer ids, if the broker is already up at time 0. */
  firstProducerId: number | null;
}

const PARTITION_METADATA_BYTES = 42;

/**
 * The parts of a broker that are the same in both modes. `zookeeper/` and `kraft/` start it, stop it and give
 * it metadata.
 */
export class Broker implements BrokerState {
  readonly id: number;
  readonly rack: string | null;
  /** The broker's settings, including dynamic changes. */
  config: BrokerConfig;
  /** The metadata cache. It is only as fresh as the last update from the controller. */
  metadata = ClusterImage.EMPTY;
  /** Those of the cluster's metadata version. ZooKeeper mode has none that a broker acts on. */
  features = featuresOf("3.9");
  /** Until this time at least, it is loading its logs and serves nobody. */
  recoversUntilUs = 0;
  readonly server: SocketServer;
  readonly replicas: ReplicaManager;
  readonly producerIds: ProducerIdManager;
  private readonly coordinators: Coordinators;
  private readonly cleaner: LogCleaner;

  constructor(
    readonly context: NodeContext,
    private readonly setup: BrokerSetup,
    readonly logs: LogManager,
    readonly link: ControllerLink,
  ) {
    this.id = setup.id;
    this.rack = setup.rack;
    this.config = setup.config;
    this.server = new SocketServer(context.process, this.config);
    this.replicas = new ReplicaManager(this, logs, link);
    this.producerIds = new ProducerIdManager(link, setup.firstProducerId);
    const { server, replicas } = this;
    const quotas = (type: QuotaType) => quotaManagerOf(context, setup.config, setup.quotas, type);
    const appends = new Appends(replicas, quotas("producer_byte_rate"));
    const localLogs: LocalLogs = {
      logOf: (tp) => replicas.partition(tp)?.log,
      append: (batches, acks, timeoutUs, done) => appends.appendInternal(batches, acks, timeoutUs, done),
      whenCommitted: (tp, endOffset, done) => appends.whenCommitted(tp, endOffset, done),
    };
    const coordinators = new Coordinators(replicas, localLogs, this.producerIds, setup.lacksOffsetsTopic);
    const verifyAndProduce = (
      request: ProduceRequest,
      writer: TransactionalWriter,
      caller: Caller<ProduceResponse>,
    ) =>
      coordinators.verifier.verify(writer, request.batches, (refusals) =>
        appends.produce(request, caller, refusals),
      );
    this.coordinators = coordinators;
    scheduleLogTasks(replicas);
    this.cleaner = new LogCleaner(this, replicas);

    context.probe.expose({
      kind: "meters",
      node: logs.node,
      server,
      traffic: replicas.traffic,
      directories: logs.directories,
      disk: context.process.host.disk,
      link: context.process.host,
    });
    server.serve<BrokerApi>({
      Metadata: (request, caller) => caller.respond({ image: this.metadata }, this.describe(request)),
      Produce(request, caller) {
        if (request.writer === undefined) appends.produce(request, caller);
        else verifyAndProduce(request, request.writer, caller);
      },
      Fetch: fetchHandler(replicas, server.connections, quotas("consumer_byte_rate")),
      ...offsetLookupHandlers(replicas),
      ...coordinators.handlers(),
    });
  }

  updateMetadata(image: ClusterImage): void {
    const before = this.metadata;
    const { probe, process } = this.context;
    this.metadata = image;
    probe.state({ type: "broker-metadata", node: process.name, image });
    const reconfigured =
      image.clusterConfig !== before.clusterConfig ||
      image.brokerConfigs.get(this.id) !== before.brokerConfigs.get(this.id);
    if (reconfigured) {
      this.config = withOverrides(this.setup.config, image.dynamicConfig(this.id));
      this.server.reconfigure(this.config);
      this.cleaner.startThreads();
    }
    if (reconfigured || image.topics !== before.topics) this.replicas.reconfigure();
    if (image.topics !== before.topics) this.coordinators.topicsChanged(before.topics);
  }

  /** Loads the logs. From now until `close`, a restart finds an unclean shutdown. */
  *recoverLogs(): Task {
    const loadUs = this.logs.load(this.config["num.recovery.threads.per.data.dir"]);
    this.logs.cleanShutdownEpoch = null;
    for (const directory of this.logs.directories) this.replicas.failsToWrite(directory, 0);
    this.recoversUntilUs = this.context.process.now + loadUs;
    yield* this.context.process.sleep(loadUs);
  }

  /** The last step of a clean stop, once the socket server is closed. */
  *close(brokerEpoch = 0): Task {
    const { process } = this.context;
    this.replicas.close();
    this.logs.checkpointHighWatermarks();
    yield* process.sleep(Math.max(MS, this.logs.flushAll() - process.now));
    this.logs.cleanShutdownEpoch = brokerEpoch;
  }

  /** Returns the size of the Metadata response, and starts to create any topic that is missing. */
  private describe({ topics, allowAutoCreate }: MetadataRequest): number {
    let partitions = 0;
    for (const name of topics) {
      const topic = this.metadata.topics.get(name);
      if (topic) partitions += topic.partitions.length;
      else if (allowAutoCreate && this.config["auto.create.topics.enable"]) this.link.autoCreateTopic(name);
    }
    return SMALL_MESSAGE_BYTES + partitions * PARTITION_METADATA_BYTES;
  }
}
