// A scenario once it has been checked: every default filled in, every quantity in microseconds and bytes.

import type { PromiseName } from "../../protocol/settings/consequences.ts";
import type { Expectation } from "../../report/expectations.ts";
import type { Givens } from "../../world/givens.ts";
import type { MachineProfile } from "../../world/machines.ts";
import type { DiskProfile, NetworkProfile } from "../../world/profiles.ts";
import type { PromiseRule } from "../schema/promises.ts";
import type { Action } from "./actions.ts";
import type { CanaryPlan, ClusterPlan } from "./cluster-plan.ts";

export interface Plan extends Givens {
  title: string;
  description: string;
  seed: number;
  durationUs: number;
  /** Every request is played, and no steady stretch is skipped. */
  exact: boolean;
  /** The producers of time 0 are connected to their leaders, which know their sequence numbers. */
  establishedProducers: boolean;
  network: NetworkProfile;
  crossRackLatencyUs: number;
  machine: MachineProfile;
  disk: DiskProfile;
  /** The scenario's own cluster comes first. */
  clusters: [ClusterPlan, ...ClusterPlan[]];
  canary: CanaryPlan | null;
  /** The actions in time order, with repeats and chaos expanded. */
  timeline: Action[];
  expectations: Expectation[];
  promises: PromiseRule[];
  assumed: string[];
  notModelled: string[];
  /** The settings that are not modelled and could break a promise in this scenario. */
  ignored: IgnoredSetting[];
  /** What is not known about the real cluster, in sentences. */
  unknown: string[];
}

export interface IgnoredSetting {
  setting: string;
  /** Whole sentences: where it is set, and what it does in Kafka. */
  text: string;
  promises: PromiseName[];
  /** Null means all topics. Those of a further cluster have its prefix. */
  topics: string[] | null;
  groups: string[] | null;
}
