import type { Timer } from "../../kernel/clock.ts";
import { sumOf } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import { assignors } from "../../protocol/assignors/index.ts";
import { without } from "../../protocol/assignors/members.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { EvictionReason, GroupPhase, RebalanceReason } from "../../protocol/facts/groups.ts";
import {
  type Assignment,
  type ConsumerGroupHeartbeatRequest,
  type ConsumerGroupHeartbeatResponse,
  type GroupRecord,
  JOIN_EPOCH,
  type MemberRequest,
  type PartitionOffset,
  type ServerAssignorName,
  STATIC_LEAVE_EPOCH,
  type StoredConsumerGroup,
  type StoredConsumerMember,
} from "../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Caller } from "../../rpc/connection.ts";
import { Group, type GroupHost } from "./group.ts";
import { reconcile } from "./reconcile.ts";

export function heartbeatFailure(error: ErrorCode): ConsumerGroupHeartbeatResponse {
  return { error, memberEpoch: JOIN_EPOCH, heartbeatIntervalUs: 0, partitions: [] };
}

/** A member's present record, which each change replaces, together with its timers. */
interface MemberEntry {
  member: StoredConsumerMember;
  readonly session: Timer;
  readonly revocation: Timer;
}

/**
 * A group under KIP-848. The coordinator computes a target assignment, and each heartbeat moves one member
 * towards it.
 */
export class ConsumerGroup extends Group {
  private epoch = 0;
  private partitionCount = 0;
  private targetEpoch = 0;
  private target: Assignment = new Map();
  private assignor: ServerAssignorName | null = null;
  /** No new target assignment is computed before this time. */
  private nextTargetUs = 0;
  /** The key is the instance id of a static member, and otherwise the member id. */
  private readonly entries = new Map<string, MemberEntry>();
  /** The partitions that some member owns, or has not yet finished revoking. */
  private readonly held = new Set<TopicPartition>();
  /** The members that have changed since the last write to the offsets topic. */
  private readonly unsavedMembers = new Map<string, MemberEntry>();
  private unsaved = false;
  /** The callbacks that arrived during the write that is in flight. Null while no write is. */
  private waiting: ((error: ErrorCode) => void)[] | null = null;

  constructor(
    id: string,
    host: GroupHost,
    stored: StoredConsumerGroup | null,
    members: Iterable<StoredConsumerMember>,
  ) {
    super(id, host);
    if (!stored) return;
    this.epoch = stored.epoch;
    this.partitionCount = stored.partitionCount;
    this.targetEpoch = stored.targetEpoch;
    this.target = stored.target;
    for (const member of members) this.addMember(member);
    this.unsavedMembers.clear();
    this.enter(this.currentPhase(), this.epoch, this.assignor);
    this.sinceUs = stored.emptySinceUs;
  }

  heartbeat(request: ConsumerGroupHeartbeatRequest, caller: Caller<ConsumerGroupHeartbeatResponse>): void {
    const entry =
      request.generation === JOIN_EPOCH
        ? this.join(request, caller.address, caller.header.clientId)
        : this.identify(request);
    if (typeof entry === "string") {
      caller.respond(heartbeatFailure(entry));
      return;
    }
    if (request.generation < JOIN_EPOCH) {
      this.leave(entry, request);
    } else if (isFenced(entry.member, request)) {
      caller.respond(heartbeatFailure("FENCED_MEMBER_EPOCH"));
      return;
    } else {
      this.reconcileMember(entry, request);
    }
    if (this.phase !== "Stable") this.updatePhase();
    const { epoch: memberEpoch, partitions } = entry.member;
    const heartbeatIntervalUs = this.host.config["group.consumer.heartbeat.interval.ms"] * MS;
    this.save((error) =>
      caller.respond(
        error === "NONE" ? { error, memberEpoch, heartbeatIntervalUs, partitions } : heartbeatFailure(error),
      ),
    );
  }

  checkCommit(request: MemberRequest, offsets: readonly PartitionOffset[]): ErrorCode {
    if (request.generation < 0 && this.entries.size === 0) return "NONE";
    const entry = this.identify(request);
    if (typeof entry === "string") return "UNKNOWN_MEMBER_ID";
    // A static member that has left has no epoch, and may have given up partitions that were being revoked.
    const { epoch, leftTemporarily, assignmentEpochs } = entry.member;
    if (leftTemporarily || request.generation > epoch) return "STALE_MEMBER_EPOCH";
    const isStillValid =
      request.generation === epoch ||
      (this.host.context.rules.commitsByAssignmentEpoch &&
        offsets.every(({ tp }) => request.generation >= (assignmentEpochs.get(tp) ?? Infinity)));
    return isStillValid ? "NONE" : "STALE_MEMBER_EPOCH";
  }

  /** Every partition of a subscribed topic is in some member's target. */
  subscribesTo(topic: string): boolean {
    return [...this.entries.keys()].some((key) => this.target.get(key)?.some((tp) => tp.topic === topic));
  }

  unload(): void {
    for (const { session, revocation } of this.entries.values()) {
      session.cancel();
      revocation.cancel();
    }
    this.enter("Dead", this.epoch, this.assignor);
  }

  private identify({ memberId, instanceId }: MemberRequest): MemberEntry | ErrorCode {
    const entry = this.entries.get(instanceId ?? memberId);
    if (!entry) return "UNKNOWN_MEMBER_ID";
    // When a frozen broker wakes, the session's timer goes ahead of the requests that have waited.
    if (entry.session.dueUs <= this.host.context.process.now) return "UNKNOWN_MEMBER_ID";
    return entry.member.memberId === memberId ? entry : "FENCED_INSTANCE_ID";
  }

  private join(
    request: ConsumerGroupHeartbeatRequest,
    node: string,
    clientId: string,
  ): MemberEntry | ErrorCode {
    const { memberId, instanceId, rebalanceTimeoutUs } = request;
    const known = this.entries.get(instanceId ?? memberId);
    if (known && !known.member.leftTemporarily)
      return known.member.memberId === memberId ? known : "UNRELEASED_INSTANCE_ID";
    this.host.context.probe.event({
      type: "member-joined",
      group: this.id,
      node,
      replaces: known !== undefined,
    });
    if (known) {
      this.removeMember(known);
      return this.addMember({ ...known.member, memberId, node, clientId, leftTemporarily: false });
    }
    const progress = { state: "stable", epoch: 0, previousEpoch: 0, partitions: [], revoking: [] } as const;
    const entry = this.addMember({
      memberId,
      instanceId,
      node,
      clientId,
      rebalanceTimeoutUs,
      leftTemporarily: false,
      assignmentEpochs: new Map(),
      ...progress,
    });
    this.bumpEpoch("member-joined", node);
    this.partitionCount = this.countPartitions(request.topics);
    return entry;
  }

  private leave(entry: MemberEntry, { generation, reason }: ConsumerGroupHeartbeatRequest): void {
    if (generation === STATIC_LEAVE_EPOCH) {
      this.update(entry, { ...entry.member, leftTemporarily: true, revoking: [] });
      return;
    }
    const { node } = entry.member;
    this.host.context.probe.event({ type: "member-left", group: this.id, node, reason: reason ?? "closed" });
    this.removeMember(entry);
    this.bumpEpoch(reason ?? "closed", node);
  }

  private reconcileMember(entry: MemberEntry, request: ConsumerGroupHeartbeatRequest): void {
    const { config, context } = this.host;
    const partitionCount = this.countPartitions(request.topics);
    if (partitionCount !== this.partitionCount) this.bumpEpoch("partitions-added", null);
    this.partitionCount = partitionCount;
    this.assignor = request.assignor ?? config["group.consumer.assignors"][0];
    if (this.epoch > this.targetEpoch && context.process.now >= this.nextTargetUs) {
      this.computeTarget(this.assignor, request.topics);
    }
    const partitions = this.target.get(keyOf(entry.member)) ?? [];
    const next = reconcile(entry.member, { epoch: this.targetEpoch, partitions }, request.owned, (tp) =>
      this.held.has(tp),
    );
    if (next !== entry.member) this.update(entry, next);
    entry.session.after(config["group.consumer.session.timeout.ms"] * MS);
  }

  private computeTarget(assignor: ServerAssignorName, topics: readonly string[]): void {
    const { config, context } = this.host;
    const members = [...this.entries].map(([key, { member }]) => ({
      memberId: key,
      instanceId: member.instanceId,
      subscription: { topics, owned: this.target.get(key) ?? [], generation: this.targetEpoch },
    }));
    this.target = assignors[assignor](members, (topic) => this.partitionsOf(topic));
    this.targetEpoch = this.epoch;
    this.nextTargetUs = context.process.now + config["group.consumer.assignment.interval.ms"] * MS;
    this.unsaved = true;
  }

  private bumpEpoch(reason: RebalanceReason, node: string | null): void {
    if (this.phase === "Stable" || this.phase === "Empty") {
      const { id: group, epoch: generation } = this;
      this.host.context.probe.event({ type: "rebalance-started", group, node, generation, reason });
    }
    this.epoch++;
    this.unsaved = true;
    this.enter(this.currentPhase(), this.epoch, this.assignor);
  }

  private currentPhase(): GroupPhase {
    if (this.entries.size === 0) return "Empty";
    if (this.epoch > this.targetEpoch) return "Assigning";
    for (const { member } of this.entries.values()) {
      if (member.state !== "stable" || member.epoch !== this.targetEpoch) return "Reconciling";
    }
    return "Stable";
  }

  private addMember(member: StoredConsumerMember): MemberEntry {
    const { config, context } = this.host;
    const sessionUs = config["group.consumer.session.timeout.ms"] * MS;
    const entry: MemberEntry = {
      member,
      session: context.process.after(sessionUs, () => this.evict(entry, "session-expired", sessionUs)),
      revocation: context.process.timer(() =>
        this.evict(entry, "revocation-timeout", member.rebalanceTimeoutUs),
      ),
    };
    this.entries.set(keyOf(member), entry);
    this.update(entry, member);
    return entry;
  }

  private update(entry: MemberEntry, member: StoredConsumerMember): void {
    this.release(entry.member);
    entry.member = member;
    for (const tp of [...member.partitions, ...member.revoking]) this.held.add(tp);
    if (member.revoking.length > 0) entry.revocation.after(member.rebalanceTimeoutUs);
    else entry.revocation.cancel();
    this.unsavedMembers.set(member.memberId, entry);
    this.reportMember(member, member.partitions);
  }

  private evict(entry: MemberEntry, reason: EvictionReason, timeoutUs: number): void {
    this.reportEviction(entry.member.node, reason, timeoutUs);
    this.removeMember(entry);
    this.bumpEpoch(reason, entry.member.node);
    this.save(() => {});
  }

  private removeMember(entry: MemberEntry): void {
    entry.session.cancel();
    entry.revocation.cancel();
    this.release(entry.member);
    this.entries.delete(keyOf(entry.member));
    this.unsavedMembers.set(entry.member.memberId, entry);
    this.reportMember(entry.member, null);
  }

  private release({ partitions, revoking }: StoredConsumerMember): void {
    for (const tp of [...partitions, ...revoking]) this.held.delete(tp);
  }

  private get hasUnsaved(): boolean {
    return this.unsaved || this.unsavedMembers.size > 0;
  }

  /** No member hears of a change until it is replicated. If the write fails, the next write includes the change. */
  private save(done: (error: ErrorCode) => void): void {
    if (this.waiting) this.waiting.push(done);
    else if (this.hasUnsaved) this.write([done]);
    else this.host.afterWrites(done);
  }

  private write(callbacks: ((error: ErrorCode) => void)[]): void {
    const { id: groupId, epoch, partitionCount, targetEpoch, target, sinceUs: emptySinceUs } = this;
    const entries = [...this.unsavedMembers];
    const records = entries.map(([memberId, entry]): GroupRecord => {
      const value = this.entries.get(keyOf(entry.member)) === entry ? entry.member : null;
      return { groupId, kind: "consumer-member", memberId, value };
    });
    const value = { epoch, partitionCount, targetEpoch, target, emptySinceUs };
    if (this.unsaved) records.push({ groupId, kind: "consumer-group", value });
    const later: typeof callbacks = [];
    this.unsavedMembers.clear();
    this.unsaved = false;
    this.waiting = later;
    this.host.write(records, (error) => {
      this.waiting = null;
      if (error !== "NONE") {
        this.unsaved = true;
        for (const [id, entry] of entries)
          if (!this.unsavedMembers.has(id)) this.unsavedMembers.set(id, entry);
        for (const done of [...callbacks, ...later])
          done(error === "REQUEST_TIMED_OUT" ? "COORDINATOR_NOT_AVAILABLE" : error);
        return;
      }
      for (const done of callbacks) done(error);
      if (this.hasUnsaved) this.write(later);
      else for (const done of later) done(error);
    });
  }

  private updatePhase(): void {
    const phase = this.currentPhase();
    if (phase === this.phase) return;
    this.enter(phase, this.epoch, this.assignor);
    if (phase === "Stable")
      this.reportAssignment(
        this.epoch,
        [...this.entries.values()].map(({ member }) => member),
      );
  }

  private partitionsOf(topic: string): readonly TopicPartition[] {
    return this.host.metadata().topics.get(topic)?.partitions ?? [];
  }

  private countPartitions(topics: readonly string[]): number {
    return sumOf(topics, (topic) => this.partitionsOf(topic).length);
  }
}

function keyOf({ instanceId, memberId }: StoredConsumerMember): string {
  return instanceId ?? memberId;
}

/**
 * The previous epoch is accepted if the member claims only partitions that it still has, since a response may
 * have been lost.
 */
function isFenced(
  member: StoredConsumerMember,
  { generation, owned }: ConsumerGroupHeartbeatRequest,
): boolean {
  if (generation === JOIN_EPOCH || generation === member.epoch) return false;
  return generation !== member.previousEpoch || without(owned, member.partitions).length > 0;
}
