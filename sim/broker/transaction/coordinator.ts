import { MS } from "../../kernel/time.ts";
import { bytesOf } from "../../log/internal-topics.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type {
  EndTxnRequest,
  InitProducerIdRequest,
  InitProducerIdResponse,
  PartitionsOfTransaction,
} from "../../protocol/messages/transactions.ts";
import { NO_EPOCH, NO_PRODUCER_ID, RecordBatch } from "../../protocol/records.ts";
import { type TopicPartition, TRANSACTION_TOPIC } from "../../protocol/topic-partition.ts";
import type { TransactionMetadata } from "../../protocol/transactions.ts";
import type { Handlers } from "../../rpc/connection.ts";
import type { BrokerState } from "../broker-state.ts";
import { CoordinatorPartitions, type LocalLogs } from "../coordinator-partitions.ts";
import type { ProducerIdManager } from "../producer-id-manager.ts";
import { MarkerChannel } from "./marker-channel.ts";
import { TransactionPartition } from "./transaction-partition.ts";
import { addPartitions, endTransaction, initProducerId } from "./transitions.ts";

type CoordinatorApi = "InitProducerId" | "AddPartitionsToTxn" | "AddOffsetsToTxn" | "EndTxn";

/** Gives out producer ids, and coordinates the transactions whose partition of `__transaction_state` this broker leads. */
export class TransactionCoordinator {
  readonly partitions: CoordinatorPartitions<TransactionPartition>;
  private readonly markers: MarkerChannel;
  private readonly startedUs: number;
  private isWatchingTimeouts = false;

  constructor(
    private readonly broker: BrokerState,
    logs: LocalLogs,
    private readonly producerIds: ProducerIdManager,
    private readonly offsetsPartitionFor: (groupId: string) => TopicPartition,
  ) {
    const count = broker.config["transaction.state.log.num.partitions"];
    this.partitions = new CoordinatorPartitions(broker, logs, TRANSACTION_TOPIC, count);
    this.markers = new MarkerChannel(broker);
    this.startedUs = broker.context.process.now;
  }

  /** Loads the partition afresh. Markers carry this leader epoch as the coordinator's epoch. */
  roleChanged(tp: TopicPartition, leaderEpoch: number | null): void {
    if (tp.topic !== TRANSACTION_TOPIC) return;
    const { partitions, markers } = this;
    const { context } = this.broker;
    partitions.onResignation(tp);
    if (leaderEpoch === null) return;
    const write = (metadata: TransactionMetadata, done: (error: ErrorCode) => void) => {
      const batch = RecordBatch.ofInternalRecords(tp, [metadata], bytesOf([metadata]), context.process.now);
      partitions.write(batch, metadata.timeoutUs, done);
    };
    partitions.onElection(tp, new TransactionPartition({ context, markers, write }, leaderEpoch));
    this.watchTimeouts();
  }

  handlers(): Handlers<CoordinatorApi> {
    return {
      InitProducerId: (request, caller) =>
        this.initProducerId(request, caller.address, (response) => caller.respond(response)),
      AddPartitionsToTxn: ({ transactions }, caller) => {
        const errors: ErrorCode[] = [];
        let remaining = transactions.length;
        for (const [index, transaction] of transactions.entries()) {
          this.addPartitions(transaction, (error) => {
            errors[index] = error;
            if (--remaining === 0) caller.respond({ error: errors[0], errors });
          });
        }
      },
      AddOffsetsToTxn: (request, caller) =>
        this.addPartitions(
          { ...request, partitions: [this.offsetsPartitionFor(request.groupId)], verifyOnly: false },
          (error) => caller.respond({ error }),
        ),
      EndTxn: (request, caller) =>
        this.endTransaction(request, (error, metadata) =>
          caller.respond({ error, producerEpoch: metadata?.producerEpoch ?? NO_EPOCH }),
        ),
    };
  }

  private endTransaction(
    request: EndTxnRequest,
    done: (error: ErrorCode, metadata?: TransactionMetadata) => void,
  ): void {
    const { transactionalId, result, sentUs } = request;
    const { probe, process } = this.broker.context;
    const partition = this.partitions.loadedFor(transactionalId);
    const rule = (now: TransactionMetadata) => {
      const next = endTransaction(now, request);
      if (typeof next !== "string" && now.phase === "Ongoing" && sentUs < now.startUs && !request.isVersion2)
        probe.event({
          type: "transaction-ended-late",
          node: now.node,
          transactionalId,
          coordinator: process.name,
          result,
        });
      return next;
    };
    if (typeof partition === "string") done(partition);
    else partition.change(transactionalId, rule, done);
  }

  private initProducerId(
    { transactional }: InitProducerIdRequest,
    node: string,
    done: (response: InitProducerIdResponse) => void,
  ): void {
    const { context, features } = this.broker;
    const respond = (error: ErrorCode, producerId = NO_PRODUCER_ID, producerEpoch = 0) =>
      done({ error, producerId, producerEpoch, hasVersion2: features.transactionVersion2 });
    if (!transactional) {
      const producerId = this.producerIds.nextId();
      if (producerId === null) respond("COORDINATOR_LOAD_IN_PROGRESS");
      else respond("NONE", producerId);
      return;
    }
    const { transactionalId } = transactional;
    const partition = this.partitionWith(transactionalId, node);
    const stored = (error: ErrorCode, metadata?: TransactionMetadata) => {
      if (error === "NONE" && metadata?.phase === "PrepareAbort") {
        const about = { node: metadata.node, transactionalId, coordinator: context.process.name };
        context.probe.event({ type: "transaction-fenced", ...about, successor: node });
        respond("CONCURRENT_TRANSACTIONS");
      } else respond(error, metadata?.producerId, metadata?.producerEpoch);
    };
    if (typeof partition === "string") respond(partition);
    else partition.change(transactionalId, (now) => initProducerId(now, transactional, node), stored);
  }

  /** The id's partition, which first gives it a producer id if it is new. */
  private partitionWith(transactionalId: string, node: string): TransactionPartition | ErrorCode {
    const partition = this.partitions.loadedFor(transactionalId);
    if (typeof partition === "string" || partition.get(transactionalId)) return partition;
    const producerId = this.producerIds.nextId();
    if (producerId === null) return "COORDINATOR_LOAD_IN_PROGRESS";
    partition.create(transactionalId, producerId, node);
    return partition;
  }

  private addPartitions(request: PartitionsOfTransaction, done: (error: ErrorCode) => void): void {
    const { transactionalId, verifyOnly } = request;
    const partition = this.partitions.loadedFor(transactionalId);
    if (typeof partition === "string") {
      done(partition);
      return;
    }
    const rule = (now: TransactionMetadata) => addPartitions(now, request, this.broker.context.process.now);
    const now = partition.get(transactionalId);
    // A verification stores nothing, so it need not wait for a pending write.
    if (verifyOnly && now) done(rule(now) as ErrorCode);
    else partition.change(transactionalId, rule, done);
  }

  /** Kafka checks on a fixed period from the broker's start. A cluster without transactions needs no timer. */
  private watchTimeouts(): void {
    if (this.isWatchingTimeouts) return;
    this.isWatchingTimeouts = true;
    const { context, config } = this.broker;
    const { process } = context;
    const periodUs = config["transaction.abort.timed.out.transaction.cleanup.interval.ms"] * MS;
    // A broker that is up at time 0 was started at some unknown time before.
    const firstUs =
      this.startedUs === 0
        ? process.random("transaction timeouts").next() * periodUs
        : periodUs - ((process.now - this.startedUs) % periodUs);
    const check = () => {
      for (const partition of this.partitions.led.values()) partition.abortTimedOut();
    };
    process.every(periodUs, check, firstUs);
  }
}
