// Random fault schedules. Loss needs faults that overlap on the replicas of one partition, so most do.

import { Simulation } from "../../cluster/simulation.ts";
import { distinct } from "../../kernel/collections.ts";
import { Random } from "../../kernel/random.ts";
import { MS } from "../../kernel/time.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import { offsetsPartitionOf } from "../../protocol/hashes.ts";
import { TRANSACTION_TOPIC } from "../../protocol/topic-partition.ts";
import { racksOf } from "../../scenario/plan/brokers.ts";
import { SLOW_NETWORK } from "../../scenario/plan/chaos.ts";
import { type ClusterPlan, instanceConfig } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { formatMicroseconds } from "../../scenario/schema/quantities.ts";
import type { chaosFaults } from "../../scenario/schema/scenario.ts";
import type { TimelineEntry } from "../../scenario/schema/timeline.ts";
import {
  bytesPerBroker,
  clusterFieldOf,
  nodesOfWriter,
  quorumSelectorOf,
  sessionMsOf,
  slowDisk,
  type Writes,
  writesOf,
} from "../faults.ts";
import { transactionalWriters } from "../judge/transactional-writers.ts";

export type FaultKind = (typeof chaosFaults)[number];

/** Every strike ends by itself, which is what heals the cluster. */
export interface Strike {
  atMs: number;
  forMs: number;
  /** The rest of its timeline entry. Its target is a node by name, so that it never misses. */
  entry: {
    do: FaultKind;
    target: string;
    cluster?: string;
    from?: string[];
    direction?: string;
    disk?: object;
    network?: object;
  };
}

const STEP_MS = 100;

/** No operator would believe a shorter fault: a host takes half a minute to boot, and anything else some seconds. */
export const shortestMs = ({ entry }: Pick<Strike, "entry">): number =>
  entry.do === "power-off" ? 30_000 : 5000;

const SINGLE_FAULT_RUNS = 10;
const FRESH_TRIES = 60;

export const entryOf = ({ atMs, forMs, entry }: Strike) =>
  ({ at: formatMicroseconds(atMs * MS), ...entry, for: formatMicroseconds(forMs * MS) }) as TimelineEntry;

/** Each schedule strikes one cluster, and the clusters take turns. */
export class Scheduler {
  /** No fault comes before this, so that records are flowing. */
  readonly earliestMs: number;
  readonly #clusters: ClusterScheduler[];

  constructor(
    private readonly plan: Plan,
    kinds: readonly FaultKind[],
    private readonly maxFaults: number,
    /** How many failure domains one schedule may strike. */
    failures = Infinity,
  ) {
    const { allMetadata } = new Simulation(plan).observer.clusterView;
    this.#clusters = writesOf(plan).map(
      (writes) =>
        new ClusterScheduler(
          plan,
          writes,
          allMetadata[plan.clusters.indexOf(writes.cluster)].all(),
          kinds,
          failures,
        ),
    );
    this.earliestMs = Math.min(...this.#clusters.map(({ earliestMs }) => earliestMs));
  }

  /** The first runs have one fault each, since what one fault can do is the likeliest to happen. */
  draw(index: number): Strike[] {
    const random = new Random(this.plan.seed, "explore", index);
    const count = 1 + Math.max(random.below(this.maxFaults), random.below(this.maxFaults));
    return this.#turn(index).schedule(random, index < SINGLE_FAULT_RUNS * this.#clusters.length ? 1 : count);
  }

  /** Fresh schedules with fewer faults than `count`, the fewest first. */
  drawFewer(count: number): Strike[][] {
    return Array.from({ length: Math.max(0, Math.min(count - 1, 3)) * FRESH_TRIES }, (_, index) =>
      this.#turn(index).schedule(
        new Random(this.plan.seed, "fewer", index),
        1 + Math.floor(index / FRESH_TRIES),
      ),
    );
  }

  #turn(index: number): ClusterScheduler {
    return this.#clusters[index % this.#clusters.length];
  }
}

class ClusterScheduler {
  readonly earliestMs: number;
  readonly #cluster: ClusterPlan;
  readonly #latestFirstMs: number;
  /** Long enough for the cluster to give up on a silent broker, and on a slow follower. */
  readonly #pastSessionMs: number;
  readonly #pastLagMs: number;
  readonly #replicaSets: string[][];
  readonly #bystanders: string[];

  constructor(
    plan: Plan,
    { cluster, partitions, fromUs, toUs }: Writes,
    placed: readonly PartitionState[],
    private readonly kinds: readonly FaultKind[],
    private readonly failures: number,
  ) {
    const { brokers, brokerConfig: config, quorum, groups, prefix } = cluster;
    this.#cluster = cluster;
    const written = new Set(partitions.map(({ topic }) => topic));
    this.#replicaSets = placed
      .filter(({ tp }) => written.has(tp.topic))
      .map(({ replicas }) => replicas.map((id) => `broker-${id}`));
    this.earliestMs = inSteps((fromUs + Math.min(2e6, (toUs - fromUs) / 2)) / MS);
    this.#latestFirstMs = Math.min(toUs / MS, Math.max(this.earliestMs + 8000, plan.durationUs / MS / 3));
    const sessionMs = sessionMsOf(cluster);
    this.#pastSessionMs = 2 * sessionMs;
    this.#pastLagMs = Math.max(3 * sessionMs, 2 * config["replica.lag.time.max.ms"]);
    // A client is struck only if the expectations are about more than what the brokers keep.
    const watchesGroups = plan.expectations.some(({ path }) => ["groups", "mirrors"].includes(path[0]));
    const consumers = groups.flatMap(({ name, consumers: length }) =>
      Array.from({ length }, (_, index) => `${name}-${index}`),
    );
    const servers = [...brokers, ...quorum.nodes].map(({ name }) => name.slice(prefix.length));
    // A rack's selector would strike every site that has one of that name.
    const elsewhere = plan.clusters.flatMap((other) => (other === cluster ? [] : racksOf(other.brokers)));
    const racks = racksOf(brokers).filter((rack) => !elsewhere.includes(rack));
    // Neither a whole quorum nor a consumer is one of the cluster's failure domains.
    const isFree = failures === Infinity;
    this.#bystanders = [
      ...servers,
      ...(isFree ? [quorumSelectorOf(cluster)] : []),
      ...racks.map((rack) => `rack:${rack}`),
    ];
    if (isFree && watchesGroups && consumers.length > 0)
      this.#replicaSets.push(...this.#replicaSets.map(() => consumers));
    // Transactions also rest on their coordinators, and are meant to survive their own application's faults.
    const log = new Map(
      placed.flatMap(({ tp, replicas }) =>
        tp.topic === TRANSACTION_TOPIC ? [[tp.partition, replicas]] : [],
      ),
    );
    for (const writer of transactionalWriters(cluster)) {
      const nodes = nodesOfWriter(writer, cluster);
      const coordinators = nodes.map((_, index) =>
        log.get(offsetsPartitionOf(instanceConfig(writer, index)["transactional.id"], log.size)),
      );
      for (const ids of coordinators.slice(0, partitions.length)) {
        if (ids) this.#replicaSets.push(ids.map((id) => `broker-${id}`));
        if (isFree) this.#replicaSets.push(nodes);
      }
    }
  }

  schedule(random: Random, count: number): Strike[] {
    // Each schedule has only some kinds of fault, which makes runs of one kind far more common.
    const kinds = random.shuffled(this.kinds).slice(0, 1 + random.below(this.kinds.length));
    const replicas = random.shuffled(random.pick(this.#replicaSets));
    const length = (...longestMs: number[]) => inSteps(random.between(0.2, 1) * random.pick(longestMs));
    const scalesMs = [2000, this.#pastSessionMs, this.#pastSessionMs, this.#pastLagMs];
    const strikes: Strike[] = [];
    let atMs = inSteps(random.between(this.earliestMs, this.#latestFirstMs));
    for (let turn = 0; turn < count; turn++) {
      const luck = random.next();
      const drawn =
        luck < 0.7
          ? replicas[turn % replicas.length]
          : random.pick(luck < 0.85 ? replicas : this.#bystanders);
      const struck = distinct(strikes.map(({ entry }) => entry.target));
      const target = struck.length < this.failures || struck.includes(drawn) ? drawn : random.pick(struck);
      strikes.push({
        atMs,
        forMs: length(...scalesMs),
        entry: { ...this.#entry(random.pick(kinds), target, random), ...clusterFieldOf(this.#cluster) },
      });
      if (turn < count - 1) atMs += length(500, ...scalesMs);
    }
    // In half of the schedules, the earlier faults hold until the last one has begun.
    if (random.next() < 0.5) {
      for (const strike of strikes.slice(0, -1))
        strike.forMs = atMs - strike.atMs + length(2000, this.#pastSessionMs);
    }
    return strikes.map((strike) => ({ ...strike, forMs: Math.max(strike.forMs, shortestMs(strike)) }));
  }

  #entry(kind: FaultKind, target: string, random: Random): Strike["entry"] {
    const isBroker = target.startsWith("broker-");
    if (kind === "slow") {
      return isBroker && random.next() < 0.5
        ? { do: kind, target, disk: slowDisk(bytesPerBroker(this.#cluster)) }
        : { do: kind, target, network: SLOW_NETWORK };
    }
    if (kind !== "cut") return { do: kind, target };
    const quorum = quorumSelectorOf(this.#cluster);
    const from = isBroker
      ? random.pick([["brokers", quorum], ["brokers", quorum], ["brokers"], [quorum], ["all"]])
      : ["all"];
    const direction = random.next() < 0.25 && random.pick(["inbound", "outbound"]);
    return { do: kind, target, from, ...(direction && { direction }) };
  }
}

const inSteps = (ms: number) => Math.max(1, Math.round(ms / STEP_MS)) * STEP_MS;
