// From an operator's tools to the controller.

import type { FinalizedFeatures } from "../metadata-log.ts";
import type { BrokerConfig, TopicConfig } from "../settings/index.ts";
import type { TopicPartition } from "../topic-partition.ts";
import type { ControlResponse } from "./control.ts";

export interface AdminApis {
  CreateTopics: [CreateTopicsRequest, ControlResponse];
  DeleteTopics: [DeleteTopicsRequest, ControlResponse];
  CreatePartitions: [CreatePartitionsRequest, ControlResponse];
  AlterPartitionReassignments: [AlterPartitionReassignmentsRequest, ControlResponse];
  ElectLeaders: [ElectLeadersRequest, ControlResponse];
  IncrementalAlterConfigs: [IncrementalAlterConfigsRequest, ControlResponse];
  UpdateFeatures: [UpdateFeaturesRequest, ControlResponse];
}

export const ADMIN_APIS = [
  "CreateTopics",
  "DeleteTopics",
  "CreatePartitions",
  "AlterPartitionReassignments",
  "ElectLeaders",
  "IncrementalAlterConfigs",
  "UpdateFeatures",
] as const;

export type AdminRequest = AdminApis[keyof AdminApis][0];

export interface NewTopic {
  name: string;
  partitions: number;
  replicationFactor: number;
  /** Null leaves placement to the controller. */
  assignment: readonly (readonly number[])[] | null;
  config: Partial<TopicConfig>;
}

export interface CreateTopicsRequest {
  api: "CreateTopics";
  topic: NewTopic;
}

export interface DeleteTopicsRequest {
  api: "DeleteTopics";
  topic: string;
}

export interface CreatePartitionsRequest {
  api: "CreatePartitions";
  topic: string;
  total: number;
}

export interface Move {
  tp: TopicPartition;
  replicas: readonly number[];
}

export interface AlterPartitionReassignmentsRequest {
  api: "AlterPartitionReassignments";
  moves: readonly Move[];
}

export interface ElectLeadersRequest {
  api: "ElectLeaders";
  type: "preferred" | "unclean";
  /** Null means every partition that needs it. */
  tp: TopicPartition | null;
}

export interface UpdateFeaturesRequest {
  api: "UpdateFeatures";
  features: FinalizedFeatures;
}

/** A setting whose value is undefined loses its override. */
export interface IncrementalAlterConfigsRequest {
  api: "IncrementalAlterConfigs";
  topics: ReadonlyMap<string, Partial<TopicConfig>>;
  brokers: ReadonlyMap<number, Partial<BrokerConfig>>;
  /** The default of all brokers. */
  cluster?: Partial<BrokerConfig>;
}
