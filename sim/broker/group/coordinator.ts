import { MS } from "../../kernel/time.ts";
import { bytesOf } from "../../log/internal-topics.ts";
import type { ClusterImage } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import { type GroupApis, newMemberId, type PartitionOffset } from "../../protocol/messages/groups.ts";
import type { TxnOffsetCommitRequest } from "../../protocol/messages/transactions.ts";
import { RecordBatch } from "../../protocol/records.ts";
import { OFFSETS_TOPIC, type TopicPartition } from "../../protocol/topic-partition.ts";
import type { TransactionMarker } from "../../protocol/transactions.ts";
import type { Caller, Handlers } from "../../rpc/connection.ts";
import type { BrokerState } from "../broker-state.ts";
import { CoordinatorPartitions, type LocalLogs } from "../coordinator-partitions.ts";
import { joinFailure, syncFailure } from "./classic-member.ts";
import { heartbeatFailure } from "./consumer-group.ts";
import { DeferredAnswers } from "./deferred-answers.ts";
import { OffsetsPartition } from "./offsets-partition.ts";

/** A broker that wakes has read the requests that waited for it within this time. */
const WAKING_US = 100 * MS;

type CoordinatorApi = Exclude<keyof GroupApis, "FindCoordinator">;

/** Coordinates the groups whose partition of the offsets topic this broker leads. */
export class GroupCoordinator {
  readonly partitions: CoordinatorPartitions<OffsetsPartition>;
  private readonly random;
  private readonly races;
  private waking = { atUs: -1, timersFirst: false };

  constructor(
    private readonly broker: BrokerState,
    private readonly logs: LocalLogs,
  ) {
    const { config, context } = broker;
    this.partitions = new CoordinatorPartitions(
      broker,
      logs,
      OFFSETS_TOPIC,
      config["offsets.topic.num.partitions"],
    );
    this.random = context.process.random("member ids");
    this.races = context.process.random("waking");
    context.process.every(config["offsets.retention.check.interval.ms"] * MS, () => {
      for (const partition of this.partitions.led.values()) partition.expireOffsets();
    });
  }

  /** The broker has become the leader of a partition, or, with a null epoch, has stopped leading it. */
  roleChanged(tp: TopicPartition, leaderEpoch: number | null): void {
    if (tp.topic !== OFFSETS_TOPIC) return;
    if (leaderEpoch === null) this.partitions.onResignation(tp);
    else if (!this.partitions.led.has(tp)) this.onElection(tp);
  }

  /** Stores offsets that count only once their transaction commits. */
  commitInTransaction(request: TxnOffsetCommitRequest, done: (error: ErrorCode) => void): void {
    const partition = this.partitions.loadedFor(request.groupId);
    if (typeof partition === "string") done(partition);
    else partition.commitInTransaction(request, done);
  }

  /** A marker in this partition is replicated. */
  completeTransaction(tp: TopicPartition, marker: TransactionMarker): void {
    const partition = this.partitions.led.get(tp);
    if (partition?.loaded) partition.completeTransaction(marker);
  }

  /** Removes the committed offsets of topics that were deleted. */
  topicsChanged(before: ClusterImage["topics"]): void {
    const { topics } = this.broker.metadata;
    if (this.partitions.led.size === 0) return;
    const deleted = new Set([...before.keys()].filter((name) => !topics.has(name)));
    if (deleted.size > 0)
      for (const partition of this.partitions.led.values()) partition.forgetTopics(deleted);
  }

  handlers(): Handlers<CoordinatorApi> {
    const { broker } = this;
    const { context } = broker;
    // Offsets of a deleted topic are dropped. Those of another cluster's partitions are kept: MirrorMaker 2
    // commits them here, in place of Connect's own offsets topic.
    const isKept = ({ tp }: PartitionOffset) =>
      broker.metadata.topics.has(tp.topic) || context.catalog.partition(tp.topic, tp.partition) !== tp;
    return {
      JoinGroup: (request, caller) => {
        const partition = this.partitions.loadedFor(request.groupId);
        const sessionMs = request.sessionTimeoutUs / MS;
        const { "group.min.session.timeout.ms": minMs, "group.max.session.timeout.ms": maxMs } =
          broker.config;
        if (typeof partition === "string") caller.respond(joinFailure(partition, request.memberId));
        else if (sessionMs < minMs || sessionMs > maxMs)
          caller.respond(joinFailure("INVALID_SESSION_TIMEOUT", request.memberId));
        else partition.classicGroup(request.groupId).join(request, caller);
      },
      // While it loads, Kafka tells a syncing member to rejoin, and lets heartbeats pass unchecked.
      SyncGroup: (request, caller) => {
        const partition = this.partitions.loadedFor(request.groupId);
        if (typeof partition !== "string") partition.classicGroup(request.groupId).sync(request, caller);
        else
          caller.respond(syncFailure(partition === "NOT_COORDINATOR" ? partition : "REBALANCE_IN_PROGRESS"));
      },
      Heartbeat: (request, caller) => {
        const partition = this.partitions.loadedFor(request.groupId);
        if (typeof partition !== "string")
          answerMember(partition, caller, partition.classicGroup(request.groupId).heartbeat(request));
        else caller.respond({ error: partition === "NOT_COORDINATOR" ? partition : "NONE" });
      },
      LeaveGroup: (request, caller) => {
        const partition = this.partitions.loadedFor(request.groupId);
        if (typeof partition === "string") caller.respond({ error: partition });
        else answerMember(partition, caller, partition.classicGroup(request.groupId).leave(request));
      },
      ConsumerGroupHeartbeat: (request, caller) => {
        const partition = this.partitions.loadedFor(request.groupId);
        if (typeof partition === "string") caller.respond(heartbeatFailure(partition));
        else partition.consumerGroup(request.groupId).heartbeat(request, caller);
      },
      OffsetCommit: (request, caller) => {
        const partition = this.partitions.loadedFor(request.groupId);
        if (typeof partition === "string") caller.respond({ error: partition });
        else partition.commit(request, request.offsets.filter(isKept), (error) => caller.respond({ error }));
      },
      OffsetDelete: ({ groupId, partitions }, caller) => {
        const partition = this.partitions.loadedFor(groupId);
        caller.respond({
          error: typeof partition === "string" ? partition : partition.deleteOffsets(groupId, partitions),
        });
      },
      DeleteGroups: ({ groupId }, caller) => {
        const partition = this.partitions.loadedFor(groupId);
        if (typeof partition === "string") caller.respond({ error: partition });
        else partition.deleteGroup(groupId, (error) => caller.respond({ error }));
      },
      OffsetFetch: ({ groupId, partitions, requireStable }, caller) => {
        const partition = this.partitions.loadedFor(groupId);
        if (typeof partition === "string") {
          caller.respond({ error: partition, offsets: [] });
          return;
        }
        const respond = (error: ErrorCode) =>
          caller.respond({
            error,
            offsets: error === "NONE" ? partition.committed(groupId, partitions) : [],
          });
        if (!requireStable) respond("NONE");
        else if (partition.hasPendingCommit(groupId, partitions)) respond("UNSTABLE_OFFSET_COMMIT");
        else partition.host.afterWrites(respond);
      },
    };
  }

  /** One race between two threads decides it for every member. */
  private timersWakeFirst(): boolean {
    const { now } = this.broker.context.process;
    if (now - this.waking.atUs > WAKING_US)
      this.waking = { atUs: now, timersFirst: this.races.below(2) === 0 };
    return this.waking.timersFirst;
  }

  private onElection(tp: TopicPartition): void {
    const { broker, partitions } = this;
    const { context, config } = broker;
    const timeoutUs = config["offsets.commit.timeout.ms"] * MS;
    const deferred = context.rules.coordinatorDefersAnswers
      ? new DeferredAnswers(context.process, this.logs, tp, timeoutUs)
      : null;
    const partition = new OffsetsPartition({
      context,
      config,
      timersWakeFirst: () => this.timersWakeFirst(),
      metadata: () => broker.metadata,
      newMemberId: (prefix) => newMemberId(prefix, this.random),
      write(records, done, { producer, replicatedLate } = {}) {
        const batch = RecordBatch.ofInternalRecords(
          tp,
          records,
          bytesOf(records),
          context.process.now,
          producer,
        );
        if (deferred) deferred.write(batch, done, replicatedLate);
        else partitions.write(batch, timeoutUs, done);
      },
      afterWrites: (done) => (deferred ? deferred.afterWrites(done) : done("NONE")),
    });
    partitions.onElection(tp, partition);
  }
}

/** A member that the group does not know is refused at once. */
function answerMember(
  { host }: OffsetsPartition,
  caller: Caller<{ error: ErrorCode }>,
  error: ErrorCode,
): void {
  if (error !== "NONE" && error !== "REBALANCE_IN_PROGRESS") caller.respond({ error });
  else host.afterWrites((failure) => caller.respond({ error: failure === "NONE" ? error : failure }));
}
