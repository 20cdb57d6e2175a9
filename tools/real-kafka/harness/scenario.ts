// A scenario as the harness needs it: the simulator's own plan, and Kafka's settings exactly as written.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "jsonc-parser";
import { type Release, releases } from "../../../sim/protocol/versions/index.ts";
import { planScenario, readScenario } from "../../../sim/scenario/index.ts";
import type { ClusterPlan, MirrorPlan } from "../../../sim/scenario/plan/cluster-plan.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import { VERSIONS } from "./installation.ts";
import { OWN_JAVA } from "./libraries.ts";

export type Settings = Record<string, string | number | boolean>;

interface Configured {
  config?: Settings;
}

export interface WrittenClient extends Configured {
  client?: string;
}

export interface WrittenGroup extends WrittenClient {
  writesTo?: Configured;
}

/** The parts of a scenario file that go to Kafka untouched. */
export interface Written {
  title?: string;
  kafka?: string;
  brokers: number | (Configured & { id?: number; network?: object; disk?: object; gc?: object })[];
  brokerConfig?: Settings;
  kraft?: Configured;
  network?: object;
  disk?: object;
  topics?: (Configured & { name: string; assignment?: number[][] })[];
  producers?: (WrittenClient & {
    name: string;
    partitioner?: string;
    instances?: number;
    compressionRatio?: number;
  })[];
  groups?: (WrittenGroup & { name: string })[];
  quotas?: { client: string; producer_byte_rate?: number; consumer_byte_rate?: number }[];
  clusters?: (Written & { link?: object })[];
  mirrors?: { name: string; start?: unknown; consumer?: Configured; producer?: Configured }[];
  timeline?: (Configured & { at: string | number; do: string })[];
}

/** One cluster, as planned and as written. */
export interface Site {
  cluster: ClusterPlan;
  written: Written;
}

/** A mirror from the scenario's own cluster to a second one. */
export interface Mirroring {
  name: string;
  plan: MirrorPlan;
  target: Site;
}

/** Its own `cluster` leaves out the mirror's group, which no driver runs. */
export interface RealScenario extends Site {
  name: string;
  /** A scenario that led to a correction is not held out again by being recorded again. */
  use: "held-out" | "correction";
  plan: Plan;
  mirroring: Mirroring | null;
  /** Every release that a client or a server runs at some time, the oldest first. */
  releases: Release[];
  /** Every `client` that it has. */
  libraries: string[];
}

export function loadRealScenario(file: string): RealScenario {
  const text = readFileSync(file, "utf8");
  const { scenario: recorded, use = "held-out" } = parse(text) ?? {};
  return { ...realScenarioOf(basename(file, ".json"), recorded ? JSON.stringify(recorded) : text), use };
}

export function realScenarioOf(name: string, text: string): RealScenario {
  const plan = planScenario(readScenario(text, name));
  const written: Written = parse(text, [], { allowTrailingComma: true });
  const [main, second] = plan.clusters;
  const cluster = { ...main, groups: main.groups.filter(({ mirror }) => !mirror) };
  const [mirroring = null] = main.groups.flatMap(({ name, mirror }) =>
    mirror && written.clusters
      ? { name, plan: mirror, target: { cluster: second, written: written.clusters[0] } }
      : [],
  );
  const used = [
    cluster.release,
    ...cluster.brokers.map(({ release }) => release),
    ...plan.timeline.map((action) =>
      action.do === "add-broker" ? action.broker.release : "release" in action && action.release,
    ),
  ];
  const clients = [
    ...(written.producers ?? []),
    ...(written.groups ?? []),
    ...(written.clusters?.[0].groups ?? []),
  ];
  const libraries = [...new Set(clients.map(({ client = OWN_JAVA }) => client))];
  return {
    name,
    use: "held-out",
    written,
    plan,
    cluster,
    mirroring,
    releases: releases.filter((release) => used.includes(release)),
    libraries,
  };
}

/** Such as "3.9.2", or "3.9.2 and 4.1.1". */
export const versionsOf = (scenario: RealScenario): string =>
  scenario.releases.map((release) => VERSIONS[release]).join(" and ");

export const failsDisks = ({ timeline }: Plan) => timeline.some((action) => action.do === "fail-disk");
export const limitsDisks = ({ brokers }: ClusterPlan) =>
  brokers.some(({ disk }) => Number.isFinite(disk.capacityBytes));

/** Whether a disk can fail or fill up. */
export const strikesDisks = ({ plan, cluster }: RealScenario): boolean =>
  failsDisks(plan) || limitsDisks(cluster);

export const compactedTopics = ({ topics, brokerConfig }: ClusterPlan): string[] =>
  topics
    .filter(({ config }) =>
      (config["cleanup.policy"] ?? brokerConfig["log.cleanup.policy"]).includes("compact"),
    )
    .map(({ name }) => name);
