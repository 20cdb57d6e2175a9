// KRaft: within the controller quorum, and from brokers to it.

import type { MetadataEntry } from "../metadata-log.ts";
import type { TopicPartition } from "../topic-partition.ts";
import type { Release } from "../versions/index.ts";
import type { ControlResponse } from "./control.ts";

export interface QuorumApis {
  Vote: [VoteRequest, VoteResponse];
  BeginQuorumEpoch: [BeginQuorumEpochRequest, QuorumView];
  EndQuorumEpoch: [EndQuorumEpochRequest, QuorumView];
  QuorumFetch: [QuorumFetchRequest, QuorumFetchResponse];
  ControllerRegistration: [ControllerRegistrationRequest, ControlResponse];
  BrokerRegistration: [BrokerRegistrationRequest, BrokerRegistrationResponse];
  BrokerHeartbeat: [BrokerHeartbeatRequest, BrokerHeartbeatResponse];
}

/** Every response says what its sender knows, and so a new epoch spreads. */
export interface QuorumView {
  epoch: number;
  leader: string | null;
}

export interface LogEnd {
  endOffset: number;
  lastEpoch: number;
}

export interface VoteRequest extends LogEnd {
  api: "Vote";
  epoch: number;
  /** It only asks whether it would win, and binds nobody (KIP-996). */
  preVote: boolean;
  noOps: number;
}

export interface VoteResponse extends QuorumView {
  granted: boolean;
}

export interface BeginQuorumEpochRequest {
  api: "BeginQuorumEpoch";
  epoch: number;
}

export interface EndQuorumEpochRequest {
  api: "EndQuorumEpoch";
  epoch: number;
  /** The other voters, the most up to date first. */
  successors: readonly string[];
}

export interface QuorumFetchRequest extends LogEnd {
  api: "QuorumFetch";
  epoch: number;
  highWatermark: number;
}

export interface QuorumFetchResponse extends QuorumView {
  error: "NONE" | "NOT_LEADER_OR_FOLLOWER";
  entries: readonly MetadataEntry[];
  noOps: number;
  highWatermark: number;
  /** Where the leader's log leaves the last epoch that the two may share. */
  diverging: LogEnd | null;
}

export interface ControllerRegistrationRequest {
  api: "ControllerRegistration";
  controller: string;
  release: Release;
}

export interface BrokerRegistrationRequest {
  api: "BrokerRegistration";
  broker: number;
  rack: string | null;
  incarnation: number;
  release: Release;
  /** The epoch that it stored at a clean stop. */
  previousEpoch: number | null;
}

export interface BrokerRegistrationResponse extends ControlResponse {
  brokerEpoch: number;
}

export interface BrokerHeartbeatRequest {
  api: "BrokerHeartbeat";
  broker: number;
  brokerEpoch: number;
  /** The last offset of the metadata log that it has replayed. */
  offset: number;
  wantFence: boolean;
  wantShutDown: boolean;
  /** Replicas on failed log directories that it has yet to report. */
  offline: readonly TopicPartition[];
}

export interface BrokerHeartbeatResponse extends ControlResponse {
  isCaughtUp: boolean;
  isFenced: boolean;
  shouldShutDown: boolean;
}
