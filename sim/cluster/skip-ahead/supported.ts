// What a run may contain and still skip ahead. Whatever is not allowed here is played request by request.

import type { Broker } from "../../broker/broker.ts";
import { strategyOf } from "../../clients/producer/partitioner-factory.ts";
import { MS } from "../../kernel/time.ts";
import { storedCodec } from "../../protocol/compression.ts";
import type { ActionName } from "../../protocol/faults.ts";
import { hasQuotas, quotaTypes } from "../../protocol/quotas.ts";
import type { TopicConfig } from "../../protocol/settings/index.ts";
import type { Action } from "../../scenario/plan/actions.ts";
import type { GroupPlan, ProducerPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { marginOf } from "../doubts/skipped-ahead.ts";

/** The longest time between two steps. */
export const STEP_US = 1000 * MS;
/** A timeout or an age limit below this could tell a step from a steady flow of records. */
const SHORTEST_LIMIT_MS = (5 * STEP_US) / MS;
const SHORTEST_COMMIT_INTERVAL_MS = 1000;

/**
 * Each of these has run its course once `unsettledBy` finds nothing. A power cut is not among them, since skipped runs
 * with one had other findings than exact ones.
 */
const ACTIONS: readonly ActionName[] = [
  "kill",
  "stop",
  "pause",
  "fail-disk",
  "cut",
  "slow",
  "start",
  "heal",
  "rolling-restart",
  "set-metadata-version",
  "produce",
  "set-rate",
  "seek",
  "add-broker",
  "create-topic",
  "delete-topic",
  "add-partitions",
  "reassign",
  "rebalance",
  "elect",
  "set-config",
];

/** The name of the first condition that does not hold, or null. */
export const firstUnmet = (conditions: Record<string, boolean>): string | null =>
  Object.keys(conditions).find((name) => !conditions[name]) ?? null;

/** Returns what the plan lacks for skipping ahead, or null. */
export function unsupportedIn(plan: Plan): string | null {
  const { clusters, canary, timeline, expectations } = plan;
  const [{ brokers, producers, groups, quotas }] = clusters;
  return firstUnmet({
    "one cluster": clusters.length === 1,
    "no canary": canary === null,
    "no quotas": brokers.every(({ config }) => quotaTypes.every((type) => !hasQuotas(quotas, config, type))),
    "no GC pauses": brokers.every(({ gc }) => gc.length === 0),
    "supported actions": timeline.every(isSupportedAction),
    "supported producers": producers.every(isSupportedProducer),
    "no burst of compressed records": !producers.some((producer) => hasEstimatedBurst(producer, timeline)),
    "supported groups": groups.every(isSupportedGroup),
    "expectations that it can decide": expectations.every(({ path }) => marginOf(path, plan) !== null),
  });
}

function isSupportedAction(action: Action): boolean {
  if (action.do !== "add-consumer") return ACTIONS.includes(action.do);
  return action.program === null && action.assign === null && action.maxMessages === Infinity;
}

function isSupportedProducer({ client, transaction, keys, partitioner, config }: ProducerPlan): boolean {
  const { rules } = client;
  return (
    transaction === null &&
    // In kafkajs each send has retries of its own, and waits for expired metadata.
    rules.retryOrder !== "apart" &&
    // The order in which one key's records are read from several partitions depends on each single request.
    (keys.length === 0 || strategyOf(partitioner, config, rules, true) === "by-key") &&
    Math.min(config["request.timeout.ms"], config["delivery.timeout.ms"]) >= SHORTEST_LIMIT_MS
  );
}

/** Java's estimate of its compression rises and falls from batch to batch, and decides how a burst is divided. */
function hasEstimatedBurst({ name, client, config }: ProducerPlan, timeline: readonly Action[]): boolean {
  return (
    config["compression.type"] !== "none" &&
    client.rules.compressionEstimate !== "none" &&
    timeline.some((action) => action.do === "produce" && action.producer === name)
  );
}

function isSupportedGroup({ client, mirror, output, poison, commit, rackAware, config }: GroupPlan): boolean {
  const { rules } = client;
  // A commit after each poll or record is a part of the flow of records, and cannot stay exact without it.
  const commitsByTimer =
    commit === "auto" &&
    rules.storesOffsets !== "after-record" &&
    config["auto.commit.interval.ms"] >= SHORTEST_COMMIT_INTERVAL_MS;
  return (
    mirror === null &&
    output === null &&
    !poison &&
    rules.heartbeatThread &&
    rules.timeoutClosesConnection &&
    !rules.zooKeeperConsumer &&
    (commitsByTimer || commit === "never") &&
    // A follower learns the high watermark from its next fetch, so its readers would wait for the next step.
    !rackAware &&
    !config["client.rack"] &&
    // Where its fetches begin and end would depend on every single record since it started.
    config["fetch.min.bytes"] <= 1 &&
    config["max.poll.interval.ms"] >= SHORTEST_LIMIT_MS &&
    config["request.timeout.ms"] >= SHORTEST_LIMIT_MS + config["fetch.max.wait.ms"]
  );
}

/** A broker's release and settings can change during a run, so these are checked before each stretch. */
export function isSupportedBroker({ config, context: { rules } }: Broker): boolean {
  const limitMs = Math.min(config["replica.lag.time.max.ms"], config["request.timeout.ms"]);
  return (
    rules.recordTimestamps &&
    !rules.isrByLagMessages &&
    limitMs >= SHORTEST_LIMIT_MS + config["replica.fetch.wait.max.ms"] &&
    config["producer.id.expiration.ms"] >= SHORTEST_LIMIT_MS
  );
}

export function isSupportedTopic(config: TopicConfig, { config: producer }: ProducerPlan): boolean {
  const codec = producer["compression.type"];
  const agesMs = [
    config["retention.ms"],
    config["segment.ms"] - config["segment.jitter.ms"],
    config["max.compaction.lag.ms"],
  ];
  return (
    storedCodec(config["compression.type"], codec) === codec &&
    Math.min(...agesMs) >= SHORTEST_LIMIT_MS &&
    // A flush holds up requests.
    Math.min(config["flush.messages"], config["flush.ms"]) >= Number.MAX_SAFE_INTEGER
  );
}
