import type { Timer } from "../../kernel/clock.ts";
import { samePartitions } from "../../protocol/assignors/members.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import {
  type JoinGroupResponse,
  NO_GENERATION,
  type StoredClassicMember,
  type Subscription,
  type SyncGroupResponse,
} from "../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Caller } from "../../rpc/connection.ts";
import type { Process } from "../../world/process.ts";
import type { GroupHost } from "./group.ts";

export function joinFailure(error: ErrorCode, memberId: string): JoinGroupResponse {
  return { error, memberId, generation: NO_GENERATION, members: [] };
}

export function syncFailure(error: ErrorCode): SyncGroupResponse {
  return { error, partitions: [] };
}

/** A member of a classic group, as its coordinator keeps it. */
export class ClassicMember implements StoredClassicMember {
  memberId: string;
  readonly instanceId: string | null;
  node: string;
  clientId: string;
  readonly sessionTimeoutUs: number;
  readonly rebalanceTimeoutUs: number;
  subscription: Subscription;
  partitions: readonly TopicPartition[];
  /** True until the member has been part of a generation. */
  isNew = false;
  /** The member's delayed JoinGroup and SyncGroup requests. Their connection may have closed since. */
  joining: Pick<Caller<JoinGroupResponse>, "respond"> | null = null;
  syncing: Caller<SyncGroupResponse> | null = null;
  readonly session: Timer;

  constructor(
    stored: StoredClassicMember,
    private readonly process: Process,
    private readonly expired: (member: ClassicMember) => void,
  ) {
    this.memberId = stored.memberId;
    this.instanceId = stored.instanceId;
    this.node = stored.node;
    this.clientId = stored.clientId;
    this.sessionTimeoutUs = stored.sessionTimeoutUs;
    this.rebalanceTimeoutUs = stored.rebalanceTimeoutUs;
    this.subscription = stored.subscription;
    this.partitions = stored.partitions;
    this.session = process.timer(() => this.sessionEnded());
  }

  /** When a frozen broker wakes, an overdue session's timer races with the request that has waited. */
  expireIfOverdue(host: GroupHost): void {
    if (this.session.dueUs > this.process.now) return;
    if (host.timersWakeFirst()) this.sessionEnded();
    else this.renewSession();
  }

  renewSession(): void {
    this.session.after(this.sessionTimeoutUs);
  }

  hasSubscription({ generation, owned }: Subscription): boolean {
    return generation === this.subscription.generation && samePartitions(owned, this.subscription.owned);
  }

  answerSync(error: ErrorCode): void {
    if (!this.syncing) return;
    this.syncing.respond({ error, partitions: error === "NONE" ? this.partitions : [] });
    this.syncing = null;
    this.renewSession();
  }

  /** Answers the member's delayed requests with an error, and stops its session timer. */
  failDelayedRequests(error: ErrorCode): void {
    this.joining?.respond(joinFailure(error, this.memberId));
    this.joining = null;
    this.answerSync(error);
    this.session.cancel();
  }

  stored(partitions = this.partitions): StoredClassicMember {
    const { memberId, instanceId, node, clientId, sessionTimeoutUs, rebalanceTimeoutUs, subscription } = this;
    return {
      memberId,
      instanceId,
      node,
      clientId,
      sessionTimeoutUs,
      rebalanceTimeoutUs,
      subscription,
      partitions,
    };
  }

  private sessionEnded(): void {
    this.session.cancel();
    // A member that waits for a response cannot send heartbeats. Its session restarts when it is answered.
    if (this.isNew || !(this.joining || this.syncing)) this.expired(this);
  }
}
