// Between consumers and their group coordinator.

import type { Random } from "../../kernel/random.ts";
import type { ErrorCode } from "../errors.ts";
import type { TopicPartition } from "../topic-partition.ts";

export interface GroupApis {
  FindCoordinator: [FindCoordinatorRequest, FindCoordinatorResponse];
  JoinGroup: [JoinGroupRequest, JoinGroupResponse];
  SyncGroup: [SyncGroupRequest, SyncGroupResponse];
  Heartbeat: [HeartbeatRequest, GroupResponse];
  LeaveGroup: [LeaveGroupRequest, GroupResponse];
  ConsumerGroupHeartbeat: [ConsumerGroupHeartbeatRequest, ConsumerGroupHeartbeatResponse];
  OffsetCommit: [OffsetCommitRequest, GroupResponse];
  OffsetFetch: [OffsetFetchRequest, OffsetFetchResponse];
  OffsetDelete: [OffsetDeleteRequest, GroupResponse];
  DeleteGroups: [DeleteGroupsRequest, GroupResponse];
}

export const NO_GENERATION = -1;
export const NO_MEMBER_ID = "";
/** KIP-848's member epochs with a meaning of their own. */
export const JOIN_EPOCH = 0;
export const LEAVE_EPOCH = -1;
export const STATIC_LEAVE_EPOCH = -2;

/** Kafka appends a UUID, so members with one client id sort in no particular order. */
export function newMemberId(prefix: string, random: Random): string {
  return `${prefix}-${random.below(0x1_0000_0000).toString(16).padStart(8, "0")}`;
}

/** Where the consumers of Kafka 0.8 register. */
export function consumerIdsPath(group: string): string {
  return `/consumers/${group}/ids`;
}

export type AssignorName = "range" | "round-robin" | "sticky" | "cooperative-sticky";
export type ServerAssignorName = "uniform" | "range";

/** KIP-800: why a member joins, or leaves. For the story only: no node acts on it. */
export type JoinReason = "member-joined" | "member-rejoined" | "partitions-revoked" | "partitions-added";
export type LeaveReason = "closed" | "poll-timeout";

export interface Subscription {
  topics: readonly string[];
  /** What it held in `generation`, for the sticky assignors. */
  owned: readonly TopicPartition[];
  generation: number;
}

export interface Subscriber {
  memberId: string;
  instanceId: string | null;
  subscription: Subscription;
}

/** Each member's partitions, by member id. */
export type Assignment = ReadonlyMap<string, readonly TopicPartition[]>;

export interface PartitionOffset {
  tp: TopicPartition;
  /** The next one to read. */
  offset: number;
  /** Of the record before it, or NO_EPOCH. */
  leaderEpoch: number;
}

/** Who is asking. Under KIP-848 the generation is the member's epoch. */
export interface MemberRequest {
  groupId: string;
  memberId: string;
  instanceId: string | null;
  generation: number;
}

export interface GroupResponse {
  error: ErrorCode;
}

export interface FindCoordinatorRequest {
  api: "FindCoordinator";
  keyType: "group" | "transaction";
  /** A group's id, or a transactional id. */
  key: string;
}

export interface FindCoordinatorResponse extends GroupResponse {
  coordinator: number;
}

export interface JoinGroupRequest extends Subscriber {
  api: "JoinGroup";
  groupId: string;
  sessionTimeoutUs: number;
  rebalanceTimeoutUs: number;
  /** A group's members share their settings, so the vote goes to everyone's first choice. */
  assignor: AssignorName;
  reason: JoinReason;
}

export interface JoinGroupResponse extends GroupResponse {
  memberId: string;
  generation: number;
  /** Empty except for the leader. */
  members: readonly Subscriber[];
}

export interface SyncGroupRequest extends MemberRequest {
  api: "SyncGroup";
  /** Only from the leader. */
  assignment: Assignment | null;
}

export interface SyncGroupResponse extends GroupResponse {
  partitions: readonly TopicPartition[];
}

export interface HeartbeatRequest extends MemberRequest {
  api: "Heartbeat";
}

export interface LeaveGroupRequest extends MemberRequest {
  api: "LeaveGroup";
  reason: LeaveReason;
}

export interface ConsumerGroupHeartbeatRequest extends MemberRequest {
  api: "ConsumerGroupHeartbeat";
  rebalanceTimeoutUs: number;
  topics: readonly string[];
  assignor: ServerAssignorName | null;
  owned: readonly TopicPartition[];
  /** Given with a leave epoch. */
  reason: LeaveReason | null;
}

export interface ConsumerGroupHeartbeatResponse extends GroupResponse {
  memberEpoch: number;
  heartbeatIntervalUs: number;
  partitions: readonly TopicPartition[];
}

export interface OffsetCommitRequest extends MemberRequest {
  api: "OffsetCommit";
  offsets: readonly PartitionOffset[];
}

export interface OffsetFetchRequest {
  api: "OffsetFetch";
  groupId: string;
  /** KIP-447: it is refused while a transaction may still commit one of these offsets. */
  requireStable: boolean;
  partitions: readonly TopicPartition[];
}

export interface OffsetFetchResponse extends GroupResponse {
  /** Leaves out the partitions that have none. */
  offsets: readonly PartitionOffset[];
}

export interface OffsetDeleteRequest {
  api: "OffsetDelete";
  groupId: string;
  partitions: readonly TopicPartition[];
}

export interface DeleteGroupsRequest {
  api: "DeleteGroups";
  groupId: string;
}

export interface StoredClassicMember extends Subscriber {
  /** The consumer's host. */
  node: string;
  clientId: string;
  sessionTimeoutUs: number;
  rebalanceTimeoutUs: number;
  partitions: readonly TopicPartition[];
}

export interface StoredClassicGroup {
  generation: number;
  assignor: AssignorName | null;
  leaderId: string;
  stateSinceUs: number;
  members: readonly StoredClassicMember[];
}

/** A member under KIP-848. */
export interface StoredConsumerMember {
  memberId: string;
  instanceId: string | null;
  node: string;
  clientId: string;
  rebalanceTimeoutUs: number;
  state: "stable" | "unrevoked" | "unreleased";
  epoch: number;
  previousEpoch: number;
  /** A static member that has closed, and whose partitions wait for its return. */
  leftTemporarily: boolean;
  partitions: readonly TopicPartition[];
  /** The member epoch in which it got each partition, including those that it is revoking. */
  assignmentEpochs: ReadonlyMap<TopicPartition, number>;
  /** Told to give these up, and has not yet said that it has. */
  revoking: readonly TopicPartition[];
}

export interface StoredConsumerGroup {
  epoch: number;
  partitionCount: number;
  emptySinceUs: number;
  targetEpoch: number;
  target: Assignment;
}

/** A record of the offsets topic. One stands for a whole commit, and a null value is a tombstone. */
export type GroupRecord = { groupId: string } & (
  | { kind: "commit"; offsets: readonly PartitionOffset[]; timeUs: number }
  /** It counts only once this producer's commit marker follows. */
  | { kind: "pending-commit"; offsets: readonly PartitionOffset[]; timeUs: number; producerId: number }
  | { kind: "expiry"; partitions: readonly TopicPartition[] }
  | { kind: "classic-group"; value: StoredClassicGroup | null }
  | { kind: "consumer-group"; value: StoredConsumerGroup | null }
  | { kind: "consumer-member"; memberId: string; value: StoredConsumerMember | null }
);
