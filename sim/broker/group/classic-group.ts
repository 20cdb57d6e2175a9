import type { Timer } from "../../kernel/clock.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import { samePartitions } from "../../protocol/assignors/members.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { EvictionReason, GroupPhase, RebalanceReason } from "../../protocol/facts/groups.ts";
import {
  type Assignment,
  type AssignorName,
  type JoinGroupRequest,
  type JoinGroupResponse,
  type LeaveGroupRequest,
  type MemberRequest,
  NO_MEMBER_ID,
  type StoredClassicGroup,
  type StoredClassicMember,
  type SyncGroupRequest,
  type SyncGroupResponse,
} from "../../protocol/messages/groups.ts";
import { FIRST_VERSION } from "../../protocol/messages/header.ts";
import type { Caller } from "../../rpc/connection.ts";
import { ClassicMember, joinFailure, syncFailure } from "./classic-member.ts";
import { Group, type GroupHost } from "./group.ts";

/** A new member may have given up on its first JoinGroup, so that request does not wait for ever. */
const NEW_MEMBER_JOIN_TIMEOUT_US = 300 * SECOND;

type JoinCaller = Caller<JoinGroupResponse>;

/** The classic protocol's state machine: everyone joins, the leader assigns, everyone syncs. */
export class ClassicGroup extends Group {
  private generation = 0;
  private assignor: AssignorName | null = null;
  private rebalanceTimeoutUs = 0;
  private leader: ClassicMember | null = null;
  private readonly members = new Map<string, ClassicMember>();
  private readonly staticMembers = new Map<string, ClassicMember>();
  /** The member ids that were handed out, and have not yet been used to join (KIP-394). */
  private readonly pendingIds = new Map<string, Timer>();
  /** The members whose JoinGroup, or SyncGroup, the present rebalance is waiting for. */
  private readonly awaited = new Set<ClassicMember>();
  private readonly deadline: Timer;
  /** Set while a group that was empty waits for more members, under `group.initial.rebalance.delay.ms`. */
  private initialDelay: { remainingUs: number; newMemberAdded: boolean } | null = null;

  constructor(id: string, host: GroupHost, stored: StoredClassicGroup | null) {
    super(id, host);
    this.deadline = host.context.process.timer(() =>
      this.phase === "PreparingRebalance" ? this.joinsTimedOut() : this.syncsTimedOut(),
    );
    if (!stored) return;
    this.generation = stored.generation;
    this.assignor = stored.assignor;
    for (const member of stored.members) this.add(member).renewSession();
    this.leader = this.members.get(stored.leaderId) ?? null;
    this.transitionTo(this.members.size > 0 ? "Stable" : "Empty");
    this.sinceUs = stored.stateSinceUs;
  }

  join(request: JoinGroupRequest, caller: JoinCaller): void {
    const { memberId, instanceId } = request;
    const previousInstance = instanceId === null ? undefined : this.staticMembers.get(instanceId);
    const isFull = this.members.size >= this.host.config["group.max.size"];
    if (isFull && !this.members.has(memberId) && !previousInstance) {
      this.forgetPending(memberId);
      caller.respond(joinFailure("GROUP_MAX_SIZE_REACHED", NO_MEMBER_ID));
    } else if (memberId !== NO_MEMBER_ID && !this.pendingIds.has(memberId)) {
      this.rejoin(request, caller);
    } else if (previousInstance) {
      this.replaceStatic(previousInstance, request, caller);
    } else {
      this.joinNewMember(request, caller);
    }
    this.tryCompleteJoins();
  }

  sync(request: SyncGroupRequest, caller: Caller<SyncGroupResponse>): void {
    const member = this.validate(request);
    if (typeof member === "string" || this.phase === "PreparingRebalance") {
      caller.respond(syncFailure(typeof member === "string" ? member : "REBALANCE_IN_PROGRESS"));
      return;
    }
    member.syncing = caller;
    this.awaited.delete(member);
    if (this.phase === "Stable") member.answerSync("NONE");
    else if (member === this.leader && request.assignment) this.storeAssignment(request.assignment);
  }

  heartbeat(request: MemberRequest): ErrorCode {
    const member = this.validate(request);
    if (typeof member === "string") return member;
    member.renewSession();
    return this.phase === "PreparingRebalance" ? "REBALANCE_IN_PROGRESS" : "NONE";
  }

  leave(request: LeaveGroupRequest): ErrorCode {
    const member = this.identify(request);
    if (typeof member === "string") return member;
    const { reason } = request;
    this.host.context.probe.event({ type: "member-left", group: this.id, node: member.node, reason });
    this.remove(member);
    this.prepareRebalance(reason, member);
    return "NONE";
  }

  checkCommit(request: MemberRequest): ErrorCode {
    // A client that is not a member, such as a mirror, may commit while the group is empty.
    if (request.generation < 0 && this.phase === "Empty") return "NONE";
    const member = this.validate(request);
    if (typeof member === "string") return member;
    if (this.phase === "CompletingRebalance") return "REBALANCE_IN_PROGRESS";
    member.renewSession();
    return "NONE";
  }

  subscribesTo(topic: string): boolean {
    return [...this.members.values()].some(({ subscription }) => subscription.topics.includes(topic));
  }

  unload(): void {
    this.deadline.cancel();
    for (const timer of this.pendingIds.values()) timer.cancel();
    for (const member of this.members.values()) member.failDelayedRequests("NOT_COORDINATOR");
    this.transitionTo("Dead");
  }

  private identify({ memberId, instanceId }: Pick<MemberRequest, "memberId" | "instanceId">) {
    this.members.get(memberId)?.expireIfOverdue(this.host);
    const member = instanceId === null ? this.members.get(memberId) : this.staticMembers.get(instanceId);
    if (!member) return "UNKNOWN_MEMBER_ID";
    return member.memberId === memberId ? member : "FENCED_INSTANCE_ID";
  }

  private validate(request: MemberRequest): ClassicMember | ErrorCode {
    const member = this.identify(request);
    return typeof member === "string" || request.generation === this.generation
      ? member
      : "ILLEGAL_GENERATION";
  }

  private joinNewMember(request: JoinGroupRequest, caller: JoinCaller): void {
    const { process, probe, rules } = this.host.context;
    const memberId = request.memberId || this.host.newMemberId(request.instanceId ?? caller.header.clientId);
    const needsKnownId =
      rules.memberIdRequired && caller.header.apiVersion >= FIRST_VERSION.JoinGroup.memberIdRequired;
    if (!this.forgetPending(memberId) && request.instanceId === null && needsKnownId) {
      const expiry = process.after(request.sessionTimeoutUs, () => {
        this.forgetPending(memberId);
        this.tryCompleteJoins();
      });
      this.pendingIds.set(memberId, expiry);
      caller.respond(joinFailure("MEMBER_ID_REQUIRED", memberId));
      return;
    }
    const member = this.add({
      ...request,
      memberId,
      node: caller.address,
      clientId: caller.header.clientId,
      partitions: [],
    });
    this.assignor = request.assignor;
    member.isNew = true;
    member.session.after(NEW_MEMBER_JOIN_TIMEOUT_US);
    if (this.initialDelay && (this.generation === 0 || rules.initialDelayWheneverEmpty)) {
      this.initialDelay.newMemberAdded = true;
    }
    probe.event({ type: "member-joined", group: this.id, node: member.node, replaces: false });
    this.delayJoin(member, request, caller, "member-joined");
  }

  private rejoin(request: JoinGroupRequest, caller: JoinCaller): void {
    const member = this.identify(request);
    if (typeof member === "string") {
      caller.respond(joinFailure(member, request.memberId));
      return;
    }
    const mayHaveMissedAnswer =
      this.phase === "CompletingRebalance" || (this.phase === "Stable" && member !== this.leader);
    if (mayHaveMissedAnswer && member.hasSubscription(request.subscription))
      caller.respond(this.joinResult(member));
    else this.delayJoin(member, request, caller, request.reason);
  }

  /** The static member keeps its partitions and gets a new member id, which fences its previous process (KIP-345). */
  private replaceStatic(member: ClassicMember, request: JoinGroupRequest, caller: JoinCaller): void {
    member.failDelayedRequests("FENCED_INSTANCE_ID");
    this.reportMember(member, null);
    this.members.delete(member.memberId);
    member.memberId = this.host.newMemberId(request.instanceId ?? caller.header.clientId);
    member.node = caller.address;
    member.clientId = caller.header.clientId;
    member.subscription = request.subscription;
    member.renewSession();
    this.members.set(member.memberId, member);
    this.reportMember(member, member.partitions);
    this.host.context.probe.event({
      type: "member-joined",
      group: this.id,
      node: member.node,
      replaces: true,
    });
    if (this.phase !== "Stable") {
      this.delayJoin(member, request, caller, "member-joined");
      return;
    }
    const joinResult = this.joinResult(member);
    this.store(null, (error) =>
      caller.respond(error === "NONE" ? joinResult : joinFailure(error, NO_MEMBER_ID)),
    );
  }

  /** Delays the JoinGroup response until all members have joined, and starts a rebalance if none is under way. */
  private delayJoin(
    member: ClassicMember,
    request: JoinGroupRequest,
    caller: JoinCaller,
    reason: RebalanceReason,
  ) {
    member.subscription = request.subscription;
    member.joining = caller;
    this.awaited.delete(member);
    this.prepareRebalance(reason, member);
    this.host.afterWrites((error) => {
      if (error === "NONE" || member.joining !== caller) return;
      caller.respond(joinFailure(error, NO_MEMBER_ID));
      // The coordinator still counts the member as having joined.
      member.joining = { respond() {} };
    });
  }

  private prepareRebalance(reason: RebalanceReason, cause: ClassicMember | null): void {
    if (this.phase !== "PreparingRebalance") {
      const { id: group, generation, host, rebalanceTimeoutUs } = this;
      host.context.probe.event({
        type: "rebalance-started",
        group,
        node: cause?.node ?? null,
        generation,
        reason,
      });
      this.awaited.clear();
      for (const member of this.members.values()) {
        member.answerSync("REBALANCE_IN_PROGRESS");
        if (!member.joining) this.awaited.add(member);
      }
      const delayUs = host.config["group.initial.rebalance.delay.ms"] * MS;
      if (this.phase === "Empty") {
        this.initialDelay = { remainingUs: Math.max(0, rebalanceTimeoutUs - delayUs), newMemberAdded: false };
      }
      this.deadline.after(this.initialDelay ? delayUs : rebalanceTimeoutUs);
      this.transitionTo("PreparingRebalance");
    }
    this.tryCompleteJoins();
  }

  private tryCompleteJoins(): void {
    if (this.phase !== "PreparingRebalance" || this.initialDelay) return;
    if (this.awaited.size === 0 && this.pendingIds.size === 0) this.startGeneration();
  }

  private joinsTimedOut(): void {
    const { initialDelay } = this;
    if (initialDelay?.newMemberAdded && initialDelay.remainingUs > 0) {
      const delayUs = Math.min(
        this.host.config["group.initial.rebalance.delay.ms"] * MS,
        initialDelay.remainingUs,
      );
      this.initialDelay = { remainingUs: initialDelay.remainingUs - delayUs, newMemberAdded: false };
      this.deadline.after(delayUs);
      return;
    }
    this.initialDelay = null;
    // A static member keeps its place, and gets partitions, until its session ends.
    for (const member of this.awaited) if (member.instanceId === null) this.evict(member, "join-timeout");
    if (this.members.size > 0 && this.awaited.size === this.members.size)
      this.deadline.after(this.rebalanceTimeoutUs);
    else this.startGeneration();
  }

  private startGeneration(): void {
    const members = [...this.members.values()];
    if (!this.leader?.joining) this.leader = members.find(({ joining }) => joining) ?? null;
    this.generation++;
    this.transitionTo(members.length > 0 ? "CompletingRebalance" : "Empty");
    this.deadline.after(this.rebalanceTimeoutUs);
    if (members.length === 0) this.store(null, () => {});
    for (const member of members) {
      member.joining?.respond(this.joinResult(member));
      member.joining = null;
      member.isNew = false;
      member.renewSession();
      this.awaited.add(member);
    }
  }

  private syncsTimedOut(): void {
    const late = [...this.awaited];
    for (const member of late) this.evict(member, "sync-timeout");
    if (late.length > 0) this.prepareRebalance("sync-timeout", late[0]);
  }

  /**
   * Members get their partitions only once the assignment is replicated, so that a new coordinator would know
   * it too.
   */
  private storeAssignment(assignment: Assignment): void {
    const { generation } = this;
    this.store(assignment, (error) => {
      if (this.phase !== "CompletingRebalance" || generation !== this.generation) return;
      for (const member of this.members.values()) {
        const partitions = assignment.get(member.memberId) ?? [];
        if (error === "NONE" && !samePartitions(partitions, member.partitions)) {
          member.partitions = partitions;
          this.reportMember(member, partitions);
        }
        member.answerSync(error);
      }
      if (error !== "NONE") {
        this.prepareRebalance("assignment-not-stored", null);
        return;
      }
      this.transitionTo("Stable");
      this.reportAssignment(generation, this.members.values());
    });
  }

  private store(assignment: Assignment | null, done: (error: ErrorCode) => void): void {
    const { generation, assignor, sinceUs: stateSinceUs } = this;
    const members = [...this.members.values()].map((member) =>
      member.stored(assignment?.get(member.memberId)),
    );
    const value = {
      generation,
      assignor,
      leaderId: this.leader?.memberId ?? NO_MEMBER_ID,
      stateSinceUs,
      members,
    };
    this.host.write([{ groupId: this.id, kind: "classic-group", value }], (error) =>
      done(error === "REQUEST_TIMED_OUT" ? "REBALANCE_IN_PROGRESS" : error),
    );
  }

  private joinResult(member: ClassicMember): JoinGroupResponse {
    const members = member === this.leader ? [...this.members.values()].map((each) => each.stored()) : [];
    return { error: "NONE", memberId: member.memberId, generation: this.generation, members };
  }

  private add(stored: StoredClassicMember): ClassicMember {
    const member = new ClassicMember(stored, this.host.context.process, (expired) => {
      this.evict(expired, "session-expired");
      this.prepareRebalance("session-expired", expired);
    });
    this.members.set(member.memberId, member);
    if (member.instanceId !== null) this.staticMembers.set(member.instanceId, member);
    this.rebalanceTimeoutUs = Math.max(this.rebalanceTimeoutUs, member.rebalanceTimeoutUs);
    this.reportMember(member, member.partitions);
    return member;
  }

  private evict(member: ClassicMember, reason: EvictionReason): void {
    const timeoutUs = reason === "session-expired" ? member.sessionTimeoutUs : this.rebalanceTimeoutUs;
    this.reportEviction(member.node, reason, timeoutUs);
    this.remove(member);
  }

  private remove(member: ClassicMember): void {
    member.failDelayedRequests("UNKNOWN_MEMBER_ID");
    this.members.delete(member.memberId);
    if (member.instanceId !== null) this.staticMembers.delete(member.instanceId);
    this.awaited.delete(member);
    this.reportMember(member, null);
  }

  private forgetPending(memberId: string): boolean {
    this.pendingIds.get(memberId)?.cancel();
    return this.pendingIds.delete(memberId);
  }

  private transitionTo(phase: GroupPhase): void {
    this.enter(phase, this.generation, this.assignor);
  }
}
