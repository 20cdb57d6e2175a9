import { MS } from "../kernel/time.ts";
import { type ClusterImage, NO_LEADER } from "../protocol/cluster-image.ts";
import type { ErrorCode } from "../protocol/errors.ts";
import type { GroupApis } from "../protocol/messages/groups.ts";
import type {
  TransactionApis,
  TxnOffsetCommitRequest,
  WriteTxnMarkersRequest,
} from "../protocol/messages/transactions.ts";
import { RecordBatch } from "../protocol/records.ts";
import type { Handlers } from "../rpc/connection.ts";
import type { LocalLogs } from "./coordinator-partitions.ts";
import { GroupCoordinator } from "./group/coordinator.ts";
import type { ProducerIdManager } from "./producer-id-manager.ts";
import type { ReplicaManager } from "./replication/replica-manager.ts";
import { TransactionCoordinator } from "./transaction/coordinator.ts";
import { TransactionVerifier } from "./transaction/verification.ts";

/** A broker's coordinators of groups and of transactions, and the requests that concern both. */
export class Coordinators {
  readonly verifier: TransactionVerifier;
  private readonly groups: GroupCoordinator;
  private readonly transactions: TransactionCoordinator;

  constructor(
    private readonly replicas: ReplicaManager,
    private readonly logs: LocalLogs,
    producerIds: ProducerIdManager,
    private readonly lacksOffsetsTopic: boolean,
  ) {
    const groups = new GroupCoordinator(replicas.broker, logs);
    const transactions = new TransactionCoordinator(replicas.broker, logs, producerIds, (groupId) =>
      groups.partitions.partitionFor(groupId),
    );
    replicas.onRoleChange((tp, leaderEpoch) => {
      groups.roleChanged(tp, leaderEpoch);
      // Under ZooKeeper, a leader that merely gets a new epoch keeps what it has in memory.
      const isStillLeader = leaderEpoch !== null && transactions.partitions.led.has(tp);
      if (!isStillLeader || replicas.controller.mode === "kraft") transactions.roleChanged(tp, leaderEpoch);
    });
    this.verifier = new TransactionVerifier(replicas, (id) => transactions.partitions.partitionFor(id));
    this.groups = groups;
    this.transactions = transactions;
  }

  topicsChanged(before: ClusterImage["topics"]): void {
    this.groups.topicsChanged(before);
  }

  handlers(): Handlers<keyof GroupApis | keyof TransactionApis> {
    const { groups, transactions } = this;
    return {
      ...groups.handlers(),
      ...transactions.handlers(),
      FindCoordinator: ({ keyType, key }, caller) =>
        caller.respond(
          keyType === "group" && this.lacksOffsetsTopic
            ? { error: "COORDINATOR_NOT_AVAILABLE", coordinator: NO_LEADER }
            : (keyType === "group" ? groups : transactions).partitions.findCoordinator(key),
        ),
      TxnOffsetCommit: (request, caller) => this.commitOffsets(request, (error) => caller.respond({ error })),
      WriteTxnMarkers: (request, caller) =>
        this.writeMarkers(request, (errors) => caller.respond({ errors })),
    };
  }

  /** The offsets are a write in the transaction like any other, and are verified like one. */
  private commitOffsets(request: TxnOffsetCommitRequest, done: (error: ErrorCode) => void): void {
    const { writer, groupId } = request;
    const write = RecordBatch.ofInternalRecords(
      this.groups.partitions.partitionFor(groupId),
      [],
      0,
      0,
      writer,
    );
    this.verifier.verify(writer, [write], ([error]) => {
      if (error === "NONE") this.groups.commitInTransaction(request, done);
      else done(error === "NOT_ENOUGH_REPLICAS" ? "COORDINATOR_NOT_AVAILABLE" : error);
    });
  }

  private writeMarkers({ markers }: WriteTxnMarkersRequest, done: (errors: ErrorCode[]) => void): void {
    const { context, config } = this.replicas.broker;
    const batches = markers.map(({ tp, marker }) => RecordBatch.ofMarker(tp, marker, context.process.now));
    this.logs.append(batches, -1, config["request.timeout.ms"] * MS, (errors) => {
      for (const [index, { tp, marker }] of markers.entries())
        if (errors[index] === "NONE") this.groups.completeTransaction(tp, marker);
      done(errors);
    });
  }
}
