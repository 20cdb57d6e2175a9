// The timeline's actions, once checked.

import type { SeekTarget } from "../../clients/consumer/topic-partition-state.ts";
import type { PlainFaultName } from "../../protocol/faults.ts";
import type { FinalizedFeatures } from "../../protocol/metadata-log.ts";
import type { PartitionName } from "../../protocol/partition-name.ts";
import type { GivenRecord } from "../../protocol/records.ts";
import type { BrokerConfig, TopicConfig } from "../../protocol/settings/index.ts";
import type { Release } from "../../protocol/versions/index.ts";
import type { DiskProfile, NetworkProfile } from "../../world/profiles.ts";
import type { BrokerPlan, GroupPlan, TopicPlan } from "./cluster-plan.ts";

/** Node names and selectors such as `leader:orders-0`, resolved when the action happens. */
export type Targets = string[];

export type Action = Step & {
  atUs: number;
  /** The prefix of the cluster whose topics, brokers and roles the action names. */
  cluster: string;
  /** The action is undone after this long. Null means never. */
  forUs: number | null;
  /** The action's index in the scenario's `timeline`, or null if `chaos` drew it. */
  entry: number | null;
};

export type Step = Fault | ClientStep | AdminStep | RollingRestart;

export type Fault =
  | { do: PlainFaultName; target: Targets }
  /** `disk` is an index into the broker's `log.dirs`. */
  | { do: "fail-disk"; target: Targets; disk: number }
  /** Brokers and controllers come back on `release`, if it is given. */
  | { do: "start"; target: Targets; wipe: boolean; release: Release | null }
  | { do: "cut"; target: Targets; from: Targets; direction: "both" | "inbound" | "outbound" }
  | { do: "heal"; target: Targets | null }
  | {
      do: "slow";
      target: Targets;
      network: Partial<NetworkProfile>;
      disk: Partial<DiskProfile>;
      processingTimeUs: number | null;
    };

export type ClientStep =
  /** With `keys`, one record is sent for each key. Without those or `records`, the producer's own keys are used in turn. */
  | {
      do: "produce";
      producer: string;
      topic: string;
      count: number;
      keys: string[] | null;
      tombstones: boolean;
      records: GivenRecord[] | null;
    }
  | { do: "set-rate"; producer: string; rate: number }
  | { do: "add-producer"; producer: string }
  | { do: "add-group"; group: string }
  | ({ do: "add-consumer"; group: string } & AddedConsumer)
  | { do: "seek"; group: string; to: SeekTarget }
  | ({ do: "reset-offsets"; to: ResetTarget } & GroupOffsets)
  | ({ do: "delete-offsets" } & GroupOffsets)
  | { do: "delete-group"; group: string };

/** A group's offsets in every partition of `topics`, and in `partitions`. */
export interface GroupOffsets {
  group: string;
  topics: string[];
  partitions: PartitionName[];
}

export type ResetTarget = SeekTarget | { shift: number };

export interface AddedConsumer {
  /** Its own topics and settings. Null if it is like the group's other members. */
  program: GroupPlan | null;
  /** With this, it reads one partition and joins no group. */
  assign: { partition: number; from: SeekTarget } | null;
  maxMessages: number;
}

export type AdminStep =
  | { do: "add-broker"; broker: BrokerPlan }
  | { do: "create-topic"; topic: TopicPlan }
  | { do: "delete-topic"; topic: string }
  | { do: "add-partitions"; topic: string; total: number }
  | {
      do: "reassign";
      moves: (PartitionName & { replicas: number[] })[];
      throttleBytesPerSecond: number | null;
    }
  /** A null means all brokers, all topics, or the replication factor that each topic already has. */
  | {
      do: "rebalance";
      brokers: number[] | null;
      topics: string[] | null;
      replicationFactor: number | null;
      throttleBytesPerSecond: number | null;
    }
  | { do: "elect"; type: "preferred" | "unclean"; partition: PartitionName | null }
  | { do: "set-metadata-version"; features: FinalizedFeatures }
  /** A setting whose value is undefined goes back to its default. */
  | { do: "set-config"; topic: string; config: Partial<TopicConfig> }
  | { do: "set-config"; target: Targets; config: Partial<BrokerConfig> }
  | { do: "set-config"; default: true; config: Partial<BrokerConfig> };

export interface RollingRestart {
  do: "rolling-restart";
  target: Targets;
  how: "stop" | "kill";
  release: Release | null;
  downtimeUs: number;
  /** With null, the restart waits until the previous node is back in sync, or its group is stable. */
  waitUs: number | null;
}

/** Whether the action tells this group to read from somewhere else. */
export function repositions(step: Step, group: string): boolean {
  return "group" in step && step.group === group && step.do !== "add-group" && step.do !== "add-consumer";
}
