import type { Timer } from "../../kernel/clock.ts";
import { type RunningTask, spawn, type Task, wait } from "../../kernel/task.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { MemberPhase } from "../../protocol/facts/groups.ts";
import {
  type LeaveReason,
  type MemberRequest,
  NO_GENERATION,
  NO_MEMBER_ID,
  type PartitionOffset,
} from "../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { CoordinatorLink, LinkType } from "./coordinator-link.ts";
import { type Member, type Membership, reportMemberState, retryDelayUs } from "./membership.ts";

/** The timeout of `close()` when the application gives none. */
const CLOSE_TIMEOUT_US = 30 * SECOND;

/** What the classic protocol and KIP-848 share: a coordinator, its offsets, and the limit on time between polls. */
export abstract class CoordinatedMembership<Link extends CoordinatorLink = CoordinatorLink>
  implements Membership
{
  protected phase: MemberPhase = "unjoined";
  protected memberId = NO_MEMBER_ID;
  protected generation = NO_GENERATION;
  /** There is something for the next poll to do. */
  protected needsRebalance = true;
  protected readonly link: Link;
  protected readonly rebalanceTimeoutUs: number;
  private isRebalancing = false;
  private lastStableIdentity: MemberRequest | null = null;
  private task: RunningTask | null = null;
  private onPoll: (() => void) | null = null;
  private readonly pollDeadline: Timer;

  constructor(
    protected readonly member: Member,
    linkType: LinkType<Link>,
  ) {
    const { context, setup } = member;
    const { heartbeatThread, limitsPollInterval } = context.rules;
    // Before KIP-62, the session timeout bounded the time between polls, and so a rebalance too.
    const limit = limitsPollInterval && !heartbeatThread ? "session.timeout.ms" : "max.poll.interval.ms";
    this.rebalanceTimeoutUs = setup.config[limit] * MS;
    this.pollDeadline = context.process.timer(() => this.pollTimedOut());
    this.link = new linkType(member, () => {
      this.coordinatorChanged();
      reportMemberState(member, this.phase, this.generation, this.link.id);
      member.wake();
    });
  }

  abstract metadataUpdated(): void;
  abstract commit(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void;
  /** Makes one attempt to rebalance. It starts inside `poll()`, and is repeated while `needsRebalance` is true. */
  protected abstract rebalance(): Task;
  protected abstract coordinatorChanged(): void;
  /** Stops being a member, and tells the coordinator if it should. `done` may never be called. */
  protected abstract leave(reason: LeaveReason, done: () => void): void;

  get canAutoCommit(): boolean {
    return !this.isRebalancing && this.link.id !== null;
  }

  get groupMetadata(): MemberRequest | null {
    return this.generation > 0 ? this.identity() : this.lastStableIdentity;
  }

  poll(): void {
    this.pollDeadline.cancel();
    const { onPoll } = this;
    if (onPoll !== null) {
      this.onPoll = null;
      onPoll();
    } else if (this.needsRebalance && !this.isRebalancing) {
      this.task = spawn(this.rebalanceWhileNeeded());
    }
  }

  pollReturned(): void {
    if (this.member.context.rules.heartbeatThread) this.pollDeadline.after(this.rebalanceTimeoutUs);
  }

  fetchCommitted(
    partitions: readonly TopicPartition[],
    done: (offsets: readonly PartitionOffset[] | null) => void,
  ): void {
    this.link.fetchOffsets(partitions, done);
  }

  *close(): Task {
    const { member } = this;
    const deadlineUs = member.context.process.now + CLOSE_TIMEOUT_US;
    this.stopRebalancing();
    yield* member.autoCommit(CLOSE_TIMEOUT_US);
    if (this.phase === "stable" && member.assigned.length > 0) yield* member.notifyRevoked();
    yield* wait((done) => {
      member.context.process.timer(done).at(deadlineUs);
      this.leave("closed", done);
    });
  }

  protected stopRebalancing(): void {
    this.task?.cancel();
    this.pollDeadline.cancel();
  }

  /** Some steps are taken only by the application's thread, and so wait for its next poll. */
  protected *inPoll(): Task {
    if (this.member.isPolling) return;
    yield* wait((resume) => {
      this.onPoll = resume;
    });
  }

  protected requestRebalance(): void {
    this.needsRebalance = true;
    this.member.wake();
  }

  protected identity(): MemberRequest {
    const { group: groupId, instanceId } = this.member.setup;
    return { groupId, memberId: this.memberId, instanceId, generation: this.generation };
  }

  /** Other members may already own these partitions, so their offsets are not committed. */
  protected losePartitions(): void {
    const { context, setup, assigned } = this.member;
    if (assigned.length === 0) return;
    context.probe.event({
      type: "partitions-lost",
      group: setup.group,
      node: context.process.name,
      count: assigned.length,
    });
    this.member.assign([]);
  }

  protected enter(phase: MemberPhase): void {
    this.phase = phase;
    if (phase === "stable") this.lastStableIdentity = this.identity();
    reportMemberState(this.member, phase, this.generation, this.link.id);
  }

  private *rebalanceWhileNeeded(): Task {
    this.isRebalancing = true;
    while (this.needsRebalance) {
      yield* this.inPoll();
      yield* this.rebalance();
    }
    this.isRebalancing = false;
    this.member.wake();
  }

  private pollTimedOut(): void {
    const { context, setup } = this.member;
    if (this.phase === "unjoined") return;
    // The heartbeat thread makes this check, and does not run without a coordinator or during a JoinGroup.
    if (this.link.id === null || this.phase === "joining") {
      this.pollDeadline.after(retryDelayUs(setup.config));
      return;
    }
    const limitMs = setup.config["max.poll.interval.ms"];
    context.probe.event({
      type: "poll-interval-exceeded",
      group: setup.group,
      node: context.process.name,
      limitMs,
    });
    this.leave("poll-timeout", () => {});
  }
}
