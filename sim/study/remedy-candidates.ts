// The settings that are worth a run against each kind of finding, the smallest change first.

import { highest, sumOf } from "../kernel/collections.ts";
import { byteRate } from "../kernel/wording.ts";
import type { Report } from "../report/report.ts";
import type { Plan } from "../scenario/index.ts";
import type { Settings } from "./settings.ts";
import {
  saferTransactionLog,
  shorterTransactions,
  type TransactionHarm,
  transactionCandidates,
} from "./transaction-candidates.ts";

export type Harm =
  | "lost"
  | "skipped"
  | "duplicated"
  | "reordered"
  | "outOfOrder"
  | TransactionHarm
  | "refused"
  | "offline"
  | "stall"
  | "reprocessed"
  | "pause"
  | "rebalances"
  | "idle"
  | "coordinatorless"
  | "directories"
  | "delay"
  | "latency"
  | "lag";

/** Retention that keeps each log directory about half full. None where disks have no limit. */
function roomOnDisk({ clusters }: Plan): Settings[] {
  const { brokers, topics } = highest(
    clusters,
    (each) => -Math.min(...each.brokers.map(({ disk }) => disk.capacityBytes)),
  );
  const capacityBytes = Math.min(...brokers.map(({ disk }) => disk.capacityBytes));
  const replicas = sumOf(topics, (topic) => topic.partitions * topic.replicationFactor);
  if (!Number.isFinite(capacityBytes) || replicas === 0) return [];
  const bytes = Math.floor(capacityBytes / 2 / Math.ceil(replicas / brokers.length));
  const retention = { "retention.bytes": String(bytes), "segment.bytes": String(Math.ceil(bytes / 4)) };
  const promptly = { "log.retention.check.interval.ms": "1000", "file.delete.delay.ms": "1000" };
  return [retention, { ...retention, ...promptly }, { "disk.capacity": String(capacityBytes * 4) }];
}

/** It may name settings that are in force already, or that the release does not have. */
export function candidatesFor(
  finding: string,
  plan: Plan,
  report: Report,
): { harm: Harm; candidates: Settings[] } {
  const [{ rules, quorum }] = plan.clusters;
  const topics = plan.clusters.flatMap((cluster) => cluster.topics);
  const groups = plan.clusters.flatMap((cluster) => cluster.groups);
  // Only where it adds replicas: setting it again would undo an explicit assignment.
  const threeCopies: Settings = topics.some((topic) => topic.replicationFactor < 3)
    ? { replicationFactor: "3" }
    : {};
  const safe = {
    ...threeCopies,
    acks: "all",
    "min.insync.replicas": "2",
    "unclean.leader.election.enable": "false",
  };
  const upgrade: Settings[] = rules.highWatermarkNeedsMinIsr ? [] : [{ kafka: "3.9" }];
  const quickerFailover: Settings[] = [
    quorum.mode === "kraft"
      ? { "broker.session.timeout.ms": "6000" }
      : { "zookeeper.session.timeout.ms": "6000" },
    { "replica.lag.time.max.ms": "10000" },
    { "request.timeout.ms": "5000" },
  ];
  const slowConsumer: Settings[] = [
    { "max.poll.records": "50" },
    { "max.poll.records": "5" },
    { "max.poll.interval.ms": "1800000" },
  ];
  const fullDisk = report.events["log-dir-failed"] ? roomOnDisk(plan) : [];
  // Where the round trip is the limit, each connection must carry more in one.
  const widerPipes = {
    "send.buffer.bytes": "1048576",
    "socket.receive.buffer.bytes": "1048576",
    "socket.send.buffer.bytes": "1048576",
    "replica.socket.receive.buffer.bytes": "1048576",
    "num.replica.fetchers": "4",
  };
  const twice = 2 * Math.max(1, ...groups.map((group) => group.consumers));
  const doubled = { "groups.*.consumers": String(twice) };
  const moreConsumers = [
    doubled,
    topics.every((topic) => topic.partitions < twice) ? { ...doubled, partitions: String(twice) } : {},
  ];
  const isHeld = groups.some(({ config }) => config["isolation.level"] === "read_committed");
  const offsetsCopies = { "offsets.topic.replication.factor": "3" };
  const idempotent = { acks: "all", "enable.idempotence": "true" };

  switch (finding.startsWith("lost") ? "lost" : finding) {
    case "lost":
      return {
        harm: "lost",
        candidates: [
          { acks: "all" },
          { "unclean.leader.election.enable": "false" },
          { acks: "all", "min.insync.replicas": "2" },
          safe,
          ...upgrade,
          ...(plan.timeline.some((step) => step.do === "power-off")
            ? [{ "log.flush.interval.messages": "1" }, { ...safe, "log.flush.interval.messages": "1" }]
            : []),
          { ...safe, "eligible.leader.replicas.version": "1" },
        ],
      };
    case "duplicated":
      return { harm: "duplicated", candidates: [idempotent, { retries: "0" }, ...upgrade] };
    case "reordered":
      return {
        harm: "reordered",
        candidates: [idempotent, { "max.in.flight.requests.per.connection": "1" }],
      };
    case "out-of-order":
      return {
        harm: "outOfOrder",
        candidates: [
          { "producers.*.partitioner": "java" },
          { "partitioner.ignore.keys": "false" },
          idempotent,
        ],
      };
    case "failed":
    case "blocked":
      return {
        harm: "refused",
        candidates: [
          ...fullDisk,
          ...saferTransactionLog(plan),
          threeCopies,
          ...(finding === "blocked" && !report.events["partition-offline"] ? [widerPipes] : []),
          { "delivery.timeout.ms": "600000", retries: "2147483647" },
          { "buffer.memory": "268435456" },
          { "min.insync.replicas": "1" },
          { "unclean.leader.election.enable": "true" },
        ],
      };
    case "offline":
      return {
        harm: "offline",
        candidates: [...fullDisk, threeCopies, { "unclean.leader.election.enable": "true" }],
      };
    case "stalled":
      return {
        harm: "stall",
        candidates: [
          ...fullDisk,
          ...saferTransactionLog(plan),
          threeCopies,
          ...quickerFailover,
          { "min.insync.replicas": "1" },
        ],
      };
    case "log-dir-failed":
      return { harm: "directories", candidates: fullDisk };
    case "no-coordinator":
      return {
        harm: "coordinatorless",
        candidates: [offsetsCopies, { "unclean.leader.election.enable": "true" }],
      };
    case "behind":
      return { harm: "lag", candidates: moreConsumers };
    case "link-full": {
      const bandwidth = (times: number) => ({
        "network.bandwidth": byteRate(times * plan.network.bytesPerSecond).replace(" ", ""),
      });
      return { harm: "delay", candidates: [bandwidth(1.5), bandwidth(4)] };
    }
    case "rebalance-loop":
      // A loop in which no rebalance ever finishes shows only as a pause.
      return Object.values(report.groups).some(({ rebalances }) => rebalances === 0)
        ? { harm: "pause", candidates: [offsetsCopies, { "min.insync.replicas": "1" }, ...slowConsumer] }
        : { harm: "rebalances", candidates: slowConsumer };
    case "cannot-commit":
      return { harm: "lag", candidates: [offsetsCopies, { "min.insync.replicas": "1" }] };
    case "slow-writes":
      return {
        harm: "latency",
        candidates: [
          rules.keylessPartitioner === "sticky-bytes"
            ? { "partitioner.adaptive.partitioning.enable": "true" }
            : { kafka: "3.9" },
          { "linger.ms": "20", "batch.size": "262144" },
          widerPipes,
          { "linger.ms": "0" },
        ],
      };
    case "slow-reads":
      return { harm: "delay", candidates: [...moreConsumers, { "fetch.min.bytes": "1" }] };
    case "skipped":
      return {
        harm: "skipped",
        candidates: [
          { "auto.offset.reset": "earliest" },
          { "groups.*.commit": "after-processing" },
          { "retention.ms": "-1", "retention.bytes": "-1" },
        ],
      };
    case "reprocessed":
      return {
        harm: "reprocessed",
        candidates: [
          { "groups.*.commit": "after-processing" },
          { "auto.commit.interval.ms": "500" },
          ...slowConsumer,
        ],
      };
    case "paused":
      return {
        harm: "pause",
        candidates: [
          ...(isHeld ? shorterTransactions(plan) : []),
          { "session.timeout.ms": "10000" },
          { "partition.assignment.strategy": "cooperative-sticky" },
          { "groups.*.static": "true" },
          ...quickerFailover,
        ],
      };
    case "idle-members": {
      const consumers = Math.max(...groups.map((group) => group.consumers));
      const canGrow = topics.every((topic) => topic.partitions < consumers);
      return {
        harm: "idle",
        candidates: [
          { "partition.assignment.strategy": "round-robin" },
          canGrow ? { partitions: String(consumers) } : {},
        ],
      };
    }
    default:
      return transactionCandidates(finding, plan, safe) ?? { harm: "lost", candidates: [] };
  }
}
