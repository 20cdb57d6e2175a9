import type { Timer } from "../../kernel/clock.ts";
import type { Task } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import { samePartitions, without } from "../../protocol/assignors/members.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import {
  type ConsumerGroupHeartbeatRequest,
  type ConsumerGroupHeartbeatResponse,
  JOIN_EPOCH,
  LEAVE_EPOCH,
  type LeaveReason,
  newMemberId,
  type PartitionOffset,
  STATIC_LEAVE_EPOCH,
} from "../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { CoordinatedMembership } from "./coordinated-membership.ts";
import { CoordinatorLink } from "./coordinator-link.ts";
import { type Member, retryDelayUs } from "./membership.ts";

/** Each step of a reconciliation waits for another poll. In recordings they took this long in all. */
const [LEAST_RECONCILING_US, MOST_RECONCILING_US] = [100 * MS, 200 * MS];

/** Its background thread starts, and gets metadata, before it looks for the coordinator. */
class BackgroundLink extends CoordinatorLink {
  protected override get setupShare(): number {
    return 2;
  }
}

const FATAL: Partial<Record<ErrorCode, string>> = {
  FENCED_INSTANCE_ID: "FencedInstanceIdException",
  UNRELEASED_INSTANCE_ID: "UnreleasedInstanceIdException",
};

/**
 * A member under KIP-848. Heartbeat responses carry its assignment, and it pauses only the partitions that it
 * must revoke.
 */
export class ConsumerProtocolMembership extends CoordinatedMembership {
  /** The assignment that the coordinator sent last. */
  private target: readonly TopicPartition[] = [];
  private readonly heartbeat: Timer;
  private inFlight = false;
  private hasFailed = false;
  private openCommits = 0;
  private sentUs = 0;
  /** The member's partitions have changed since it sent the heartbeat that is in flight. */
  private mustAcknowledge = false;

  constructor(member: Member) {
    super(member, BackgroundLink);
    const { process } = member.context;
    this.memberId = newMemberId("member", process.random("member id"));
    this.heartbeat = process.timer(() => this.sendHeartbeat());
  }

  /** It makes no automatic commit while the last is in flight. */
  override get canAutoCommit(): boolean {
    return this.openCommits === 0 && super.canAutoCommit;
  }

  /** The coordinator watches for new partitions. */
  metadataUpdated(): void {}

  commit(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void {
    if (this.generation <= JOIN_EPOCH) done("UNKNOWN_MEMBER_ID");
    else {
      this.openCommits++;
      this.link.commit(this.identity(), offsets, (error) => {
        this.openCommits--;
        done(error);
        this.member.wake();
      });
    }
  }

  protected *rebalance(): Task {
    const { member, target } = this;
    this.needsRebalance = false;
    if (this.phase === "unjoined") {
      this.losePartitions();
      this.generation = JOIN_EPOCH;
      this.enter("joining");
      this.acknowledge();
      return;
    }
    const revoked = without(member.assigned, target);
    if (!samePartitions(member.assigned, target)) {
      member.suspend(revoked);
      // It commits first even if it only gains partitions.
      yield* member.autoCommit(this.rebalanceTimeoutUs);
    }
    yield* member.context.process.sleep(
      member.client.random.between(LEAST_RECONCILING_US, MOST_RECONCILING_US),
    );
    yield* this.inPoll();
    if (revoked.length > 0) yield* member.notifyRevoked();
    if (this.generation <= JOIN_EPOCH) return;
    member.assign(target);
    this.needsRebalance = !samePartitions(target, this.target);
    this.enter(this.needsRebalance ? "syncing" : "stable");
    this.acknowledge();
  }

  protected coordinatorChanged(): void {
    if (this.link.id !== null && this.phase !== "unjoined" && this.hasFailed) this.heartbeat.after(0);
  }

  protected leave(reason: LeaveReason, done: () => void): void {
    const wasMember = this.phase !== "unjoined";
    this.generation = this.member.setup.instanceId === null ? LEAVE_EPOCH : STATIC_LEAVE_EPOCH;
    const request = this.request(reason);
    this.resetMembership();
    if (wasMember) this.link.send(request, done);
    else done();
  }

  private resetMembership(): void {
    this.generation = LEAVE_EPOCH;
    this.target = [];
    this.heartbeat.cancel();
    this.enter("unjoined");
    this.requestRebalance();
  }

  private acknowledge(): void {
    this.mustAcknowledge = true;
    this.heartbeat.after(0);
  }

  private request(reason: LeaveReason | null): ConsumerGroupHeartbeatRequest {
    const { setup, assigned: owned } = this.member;
    const { rebalanceTimeoutUs } = this;
    const assignor = setup.config["group.remote.assignor"] || null;
    return {
      api: "ConsumerGroupHeartbeat",
      ...this.identity(),
      rebalanceTimeoutUs,
      topics: setup.topics,
      assignor,
      owned,
      reason,
    };
  }

  private sendHeartbeat(): void {
    if (this.inFlight) return;
    const { generation } = this;
    this.inFlight = true;
    this.sentUs = this.member.context.process.now;
    this.mustAcknowledge = false;
    this.link.send(this.request(null), (response) => {
      this.inFlight = false;
      this.hasFailed = response?.error !== "NONE";
      if (this.phase === "unjoined") return;
      this.heartbeat.after(retryDelayUs(this.member.setup.config));
      if (response && generation === this.generation) this.handleResponse(response);
    });
  }

  private handleResponse({
    error,
    memberEpoch,
    heartbeatIntervalUs,
    partitions,
  }: ConsumerGroupHeartbeatResponse): void {
    const exception = FATAL[error];
    if (exception) this.member.fail(exception);
    if (error === "FENCED_MEMBER_EPOCH" || error === "UNKNOWN_MEMBER_ID") this.resetMembership();
    if (error !== "NONE") return;
    this.heartbeat.at(this.sentUs + (this.mustAcknowledge ? 0 : heartbeatIntervalUs));
    const hasNewTarget = this.phase === "joining" || !samePartitions(partitions, this.target);
    if (!hasNewTarget && memberEpoch === this.generation) return;
    this.generation = memberEpoch;
    this.target = partitions;
    this.enter(hasNewTarget ? "syncing" : this.phase);
    if (hasNewTarget) this.requestRebalance();
  }
}
