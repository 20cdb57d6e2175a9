import { distinct, sumOf } from "../../kernel/collections.ts";
import { type Task, wait } from "../../kernel/task.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import { assignors } from "../../protocol/assignors/index.ts";
import { without } from "../../protocol/assignors/members.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import {
  type Assignment,
  type AssignorName,
  type JoinReason,
  type LeaveReason,
  NO_GENERATION,
  NO_MEMBER_ID,
  type PartitionOffset,
  type Subscriber,
  type Subscription,
  type SyncGroupRequest,
  type SyncGroupResponse,
} from "../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { CoordinatedMembership } from "./coordinated-membership.ts";
import type { CoordinatorLink, LinkType } from "./coordinator-link.ts";
import { type Member, retryDelayUs } from "./membership.ts";

/** How much longer than the coordinator a member waits for the others to join. */
const JOIN_LAPSE_US = 5 * SECOND;

const FATAL: Partial<Record<ErrorCode, string>> = {
  FENCED_INSTANCE_ID: "FencedInstanceIdException",
  INVALID_SESSION_TIMEOUT: "InvalidSessionTimeoutException",
  GROUP_MAX_SIZE_REACHED: "GroupMaxSizeReachedException",
  UNKNOWN_SERVER_ERROR: "KafkaException: the group's metadata is larger than the offsets topic accepts",
};

const REJOIN_AT_ONCE: ReadonlySet<ErrorCode> = new Set([
  "MEMBER_ID_REQUIRED",
  "UNKNOWN_MEMBER_ID",
  "ILLEGAL_GENERATION",
  "REBALANCE_IN_PROGRESS",
]);

/**
 * A member under the classic protocol. It learns of a rebalance from a heartbeat, and joins and syncs in its
 * next poll.
 */
export abstract class ClassicMembership<
  Link extends CoordinatorLink = CoordinatorLink,
> extends CoordinatedMembership<Link> {
  /** By default a LeaveGroup has the timeout of any request. */
  protected readonly leaveTimeoutUs: number | undefined;
  private readonly assignor: AssignorName;
  /** The member keeps its partitions while it rejoins. All of its assignors must support that. */
  private readonly cooperative: boolean;
  private reason: JoinReason = "member-joined";
  /** Kafka's `onJoinPrepare`, which commits and revokes, runs once in a rebalance however often the join fails. */
  private needsPrepare = true;
  /** The previous assignment, which the eager sticky assignor sends with its subscription. */
  private lastAssignment = { owned: [] as readonly TopicPartition[], generation: NO_GENERATION };
  /** How many partitions this member assigned as the group's leader, or null if it is not the leader. */
  private partitionsAssigned: number | null = null;
  /** The topics of all members, as the leader last saw them. */
  private groupTopics: readonly string[] = [];

  constructor(member: Member, linkType: LinkType<Link>) {
    super(member, linkType);
    const strategy = member.setup.config["partition.assignment.strategy"];
    this.assignor = strategy[0];
    this.cooperative = strategy.every((name) => name === "cooperative-sticky");
  }

  /** This is called once the member has its generation, and again once it has its assignment. */
  protected abstract startHeartbeats(): void;
  protected abstract stopHeartbeats(): void;

  /** Only the leader watches for new partitions. */
  metadataUpdated(): void {
    if (this.partitionsAssigned !== null && this.partitionsAssigned !== this.countPartitions())
      this.rejoin("partitions-added");
  }

  commit(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void {
    const { generation } = this;
    if (this.link.id !== null && this.phase !== "stable") {
      done(this.phase === "unjoined" ? "UNKNOWN_MEMBER_ID" : "REBALANCE_IN_PROGRESS");
      return;
    }
    this.link.commit(this.identity(), offsets, (error) => {
      if (error !== "NONE" && generation === this.generation) this.handleError(error);
      done(error);
    });
  }

  protected *rebalance(): Task {
    yield* this.link.known();
    yield* this.inPoll();
    if (this.needsPrepare) {
      yield* this.prepare();
      return;
    }
    yield* this.beforeJoining();
    const outcome = yield* this.joinAndSync();
    if (typeof outcome !== "string") {
      yield* this.inPoll();
      if (this.phase === "stable") yield* this.complete(outcome);
      return;
    }
    this.handleError(outcome);
    yield* this.afterFailedJoin(outcome);
  }

  protected *afterFailedJoin(error: ErrorCode): Task {
    const { context, setup } = this.member;
    if (!REJOIN_AT_ONCE.has(error)) yield* context.process.sleep(retryDelayUs(setup.config));
  }

  /** The coordinator has answered a JoinGroup with an error. */
  protected joinRefused(_error: ErrorCode): void {}

  /** A static member sends no LeaveGroup, so that it keeps its partitions. */
  protected leave(reason: LeaveReason, done: () => void): void {
    const isMember = this.phase !== "unjoined" && this.memberId !== NO_MEMBER_ID;
    const request = { api: "LeaveGroup", ...this.identity(), reason } as const;
    this.resetGeneration({ forgetsMemberId: true });
    if (isMember && request.instanceId === null) this.link.send(request, done, this.leaveTimeoutUs);
    else done();
  }

  protected *prepare(): Task {
    const { member } = this;
    if (!this.cooperative) member.suspend(member.assigned);
    if (this.commitsBeforeJoining()) yield* member.autoCommit(this.rebalanceTimeoutUs);
    yield* this.inPoll();
    if (this.generation === NO_GENERATION) {
      this.losePartitions();
    } else if (!this.cooperative && member.assigned.length > 0) {
      yield* member.notifyRevoked();
      member.assign([]);
    }
    this.needsPrepare = false;
    this.partitionsAssigned = null;
  }

  protected commitsBeforeJoining(): boolean {
    return true;
  }

  protected *beforeJoining(): Task {}

  /** Only the group's leader does this. An error fails the attempt to join. */
  protected beforeAssigning(): Task<ErrorCode> {
    return wait((resume) => resume("NONE"));
  }

  protected *joinAndSync(): Task<readonly TopicPartition[] | ErrorCode> {
    const { config, group: groupId, instanceId } = this.member.setup;
    const { link, assignor, reason, rebalanceTimeoutUs } = this;
    this.stopHeartbeats();
    this.enter("joining");
    const joined = yield* link.call(
      {
        api: "JoinGroup",
        groupId,
        memberId: this.memberId,
        instanceId,
        sessionTimeoutUs: config["session.timeout.ms"] * MS,
        rebalanceTimeoutUs,
        assignor,
        subscription: this.subscription(),
        reason,
      },
      Math.max(config["request.timeout.ms"] * MS, rebalanceTimeoutUs + JOIN_LAPSE_US),
    );
    if (joined?.error === "MEMBER_ID_REQUIRED") this.memberId = joined.memberId;
    if (joined && joined.error !== "NONE") this.joinRefused(joined.error);
    if (joined?.error !== "NONE") return joined?.error ?? "COORDINATOR_NOT_AVAILABLE";
    if (this.phase !== "joining") return "UNKNOWN_MEMBER_ID";

    this.memberId = joined.memberId;
    this.generation = joined.generation;
    this.enter("syncing");
    this.startHeartbeats();
    const isLeader = joined.members.length > 0;
    const prepared = isLeader ? yield* this.beforeAssigning() : "NONE";
    if (prepared !== "NONE") return prepared;
    const assignment = isLeader ? this.performAssignment(joined.members) : null;
    const synced = yield* this.sync({ api: "SyncGroup", ...this.identity(), assignment });
    if (synced?.error !== "NONE") return synced?.error ?? "COORDINATOR_NOT_AVAILABLE";
    if (this.generation === NO_GENERATION) return "ILLEGAL_GENERATION";
    this.needsRebalance = false;
    this.reason = "member-rejoined";
    // `complete` reports this phase, once the application's thread has taken the partitions.
    this.phase = "stable";
    this.startHeartbeats();
    return synced.partitions;
  }

  protected sync(request: SyncGroupRequest): Task<SyncGroupResponse | null> {
    return this.link.call(request);
  }

  private *complete(partitions: readonly TopicPartition[]): Task {
    const { member } = this;
    if (without(member.assigned, partitions).length > 0) {
      yield* member.notifyRevoked();
      this.rejoin("partitions-revoked");
    }
    member.assign(partitions);
    this.lastAssignment = { owned: partitions, generation: this.generation };
    this.needsPrepare = true;
    this.enter(this.phase);
    this.metadataUpdated();
  }

  private subscription(): Subscription {
    const { topics } = this.member.setup;
    if (this.assignor === "sticky") return { topics, ...this.lastAssignment };
    return { topics, owned: this.member.assigned, generation: this.generation };
  }

  private performAssignment(members: readonly Subscriber[]): Assignment {
    const { client, context, setup } = this.member;
    this.groupTopics = distinct(members.flatMap(({ subscription }) => subscription.topics));
    // The leader has had no reason to keep up with the topics that only others read.
    if (this.groupTopics.length > setup.topics.length) client.requestUpdate();
    this.partitionsAssigned = this.countPartitions();
    return assignors[this.assignor](members, (topic) => client.partitionsOf(topic), context.rules);
  }

  private countPartitions(): number {
    return sumOf(this.groupTopics, (topic) => this.member.client.partitionsOf(topic).length);
  }

  protected handleError(error: ErrorCode): void {
    const exception = FATAL[error];
    if (exception) this.member.fail(exception);
    else if (error === "UNKNOWN_MEMBER_ID" || error === "ILLEGAL_GENERATION")
      this.resetGeneration({ forgetsMemberId: error === "UNKNOWN_MEMBER_ID" });
    else if (error === "REBALANCE_IN_PROGRESS" && this.phase === "stable") this.rejoin("member-rejoined");
  }

  protected rejoin(reason: JoinReason): void {
    if (!this.needsRebalance) this.reason = reason;
    this.requestRebalance();
  }

  protected resetGeneration({ forgetsMemberId }: { forgetsMemberId: boolean }): void {
    if (forgetsMemberId) this.memberId = NO_MEMBER_ID;
    this.generation = NO_GENERATION;
    this.needsPrepare = true;
    this.stopHeartbeats();
    this.enter("unjoined");
    this.rejoin("member-rejoined");
  }
}
