// For each condition of skipping, scenarios that lack just that.

import { steady } from "./steady-load.ts";

const serving = (config) => ({
  brokerConfig: { ...steady().brokerConfig, "group.initial.rebalance.delay.ms": 0, ...config },
});
export const brief = (changes = {}, parts = {}) =>
  steady({ duration: "20s", ...serving({}), ...changes }, parts);
const producing = (config, producer = {}, changes = {}) =>
  brief(changes, { producer: { config: { acks: 1, "linger.ms": 5, ...config }, ...producer } });
const consuming = (config, group = {}) => brief({}, { group: { config, ...group } });
const storing = (config, producer = {}) => brief({}, { topic: { config }, producer });
const acting = (action, changes = {}, parts = {}) =>
  brief({ timeline: [{ at: "500ms", ...action }], ...changes }, parts);
const unreplicated = { replicationFactor: 1, assignment: [[0], [1]] };
const racks = { brokers: ["a", "b"].map((rack, id) => ({ id, rack })) };

/** These show in the plan. */
export const unsupported = {
  "one cluster": { "a second": brief({ clusters: [{ name: "dr", brokers: 1 }] }) },
  "no canary": { one: brief({ canary: true }) },
  "no quotas": { one: brief({ quotas: [{ client: "p", producer_byte_rate: "300KB/s" }] }) },
  "no GC pauses": { some: brief({ gc: { every: "10s", pause: "200ms" } }) },
  "supported actions": {
    "a power cut": acting({ at: "19.9s", do: "power-off", target: "brokers" }),
    "deleted offsets": acting({ do: "delete-offsets", group: "g", topics: ["t"] }),
    "a consumer that ends by count": acting({ do: "add-consumer", group: "g", maxMessages: 12_000 }),
    "a consumer without a subscription": acting(
      { do: "add-consumer", group: "g", topics: ["t"], assign: { partition: 0, from: "earliest" } },
      {},
      { group: { consumers: 0 } },
    ),
  },
  "supported producers": {
    transactions: producing({ acks: "all", "transactional.id": "p" }, { transaction: { every: "100ms" } }),
    kafkajs: brief({}, { producer: { client: "kafkajs", config: {} } }),
    "keys that are not hashed": producing({}, { partitioner: "round-robin", keys: 3 }),
    "a short timeout": producing({ "request.timeout.ms": 400, "delivery.timeout.ms": 500 }),
  },
  "no burst of compressed records": {
    gzip: producing(
      { "compression.type": "gzip" },
      {},
      { timeline: [{ at: "19.5s", do: "produce", producer: "p", count: 5000 }] },
    ),
  },
  "supported groups": {
    poison: consuming({}, { poison: { key: "key-1", onError: "skip" } }),
    kafkajs: consuming({}, { client: "kafkajs" }),
    "no heartbeat thread": brief({ kafka: "0.9", brokerConfig: steady().brokerConfig }),
    "a commit after each poll": consuming({}, { commit: "after-processing" }),
    "frequent commits": consuming({ "auto.commit.interval.ms": 500 }),
    "its host's rack": brief(racks, { group: { rackAware: true, racks: ["a"] } }),
    "a rack of its own": brief(racks, { group: { config: { "client.rack": "a" } } }),
    "full fetches": consuming({ "fetch.min.bytes": 2000 }),
    "a short poll interval": consuming({ "max.poll.interval.ms": 900 }),
    "a short timeout": consuming({ "request.timeout.ms": 900 }),
  },
  "expectations that it can decide": {
    "a log's size": brief({ expect: { partitions: { "t-0": { sizeBytes: 1 } } } }),
  },
};

/** These show when a window is judged. */
export const unsteady = {
  "enough to save": { "few requests": producing({ "linger.ms": 5 }, { instances: 200, rate: 1000 }) },
  "no failed or retried sends": {
    "a full queue": producing({ "queue.buffering.max.messages": 10 }, { client: "librdkafka" }),
  },
  "capacity to spare": {
    "a consumer that is a little too slow": consuming({}, { processingTime: "0.501ms" }),
    "a slow disk": brief({ brokers: [{ id: 0 }, { id: 1, disk: { throughput: "240KB/s" } }] }),
  },
  "connections with time to spare": {
    librdkafka: producing({ acks: "all", "linger.ms": 1 }, { client: "librdkafka", rate: 10_000, keys: 1 }),
  },
  "no connection that is barely full": {
    "a narrow network": brief(
      { brokers: 3, network: { bandwidth: "4.5MB/s" }, groups: [] },
      {
        topic: { partitions: 1, replicationFactor: 3, assignment: [[0, 1, 2]] },
        producer: { rate: 3000, recordSize: 300, config: { acks: "all", "linger.ms": 2 } },
      },
    ),
  },
  "short waits": {
    "a distant consumer": acting(
      { do: "slow", target: "g-0", network: { latency: "100ms" } },
      { duration: "25s" },
    ),
  },
  "steady latencies": { "a median that jumps": producing({ "linger.ms": 1 }, { rate: 1000, keys: 1 }) },
  "clear medians": {
    "two records in a batch": producing({ "linger.ms": 1 }, { rate: 1000, keys: 1 }, { seed: 2 }),
  },
  "steady counts": {
    "a sticky partitioner that moves to another broker": producing(
      { "batch.size": 500_000, "linger.ms": 2 },
      { keys: undefined },
    ),
  },
  "follower fetches that chance does not decide": {
    "drifting commits": brief({}, { topic: unreplicated, group: { consumers: 2, processingTime: "0.1ms" } }),
  },
  "supported topics": {
    "another codec": storing({ "compression.type": "gzip" }),
    "short retention": storing({ "retention.ms": 900 }),
    "flushes by count": storing({ "flush.messages": 10_000 }),
    "flushes by time": storing({ "flush.ms": 1000 }),
    compaction: storing({ "cleanup.policy": "compact", "segment.bytes": 2_000_000 }),
    "batches near the limit of size": storing({ "max.message.bytes": 2000 }),
    "a small page cache": brief({ disk: { pageCache: "1MB" } }),
  },
  "memory to spare": {
    "a small buffer": producing({ "buffer.memory": 50_000 }, { keys: 100, rate: 10_000 }),
  },
  "no favoured broker": {
    "sticky batches that take long to fill": producing(
      { "batch.size": 2_000_000, "linger.ms": 2 },
      { keys: undefined },
    ),
  },
  "supported brokers": {
    "no timestamps": brief({ kafka: "0.9", brokerConfig: steady().brokerConfig, groups: [] }),
    "a short lag time": brief(serving({ "replica.lag.time.max.ms": 900 })),
    "short-lived producer ids": brief(serving({ "producer.id.expiration.ms": 900 })),
  },
  "no cut": { one: acting({ do: "cut", target: "broker-2", from: "p" }, { brokers: 3 }) },
  "no packet loss": { little: brief({ network: { loss: 0.000_001 } }) },
  "no stalled connection": {
    "after a cut": brief({
      producers: [...brief().producers, { name: "q", topic: "t", config: { acks: 0 } }],
      timeline: [
        { at: "500ms", do: "cut", target: "q", for: "14s" },
        ...["100ms", "600ms"].map((at) => ({ at, do: "produce", producer: "q", keys: ["a"] })),
      ],
      duration: "32s",
    }),
  },
  "working disks": {
    "a failed one": acting(
      { do: "fail-disk", target: "broker-2", dir: 1 },
      { brokers: [{ id: 0 }, { id: 1 }, { id: 2, config: { "log.dirs": "/a,/b" } }] },
    ),
  },
  "no failover": {
    "a dead follower in the ISR": acting(
      { do: "kill", target: "broker-2" },
      {
        brokers: 3,
        ...serving({ "zookeeper.session.timeout.ms": 40_000, "replica.lag.time.max.ms": 60_000 }),
        topics: [...brief().topics, { name: "idle", assignment: [[0, 2]] }],
        groups: [],
      },
    ),
  },
  "replicas in sync": {
    "a reassignment": acting(
      { do: "reassign", partition: "old-0", replicas: [1], throttle: "1MB/s" },
      {
        topics: [...brief().topics, { name: "old", assignment: [[0]], existing: "1GB" }],
      },
    ),
    "a topic below its min ISR": acting(
      { do: "stop", target: "broker-2" },
      {
        brokers: 3,
        duration: "25s",
        topics: [
          ...brief().topics,
          { name: "idle", assignment: [[0, 2]], config: { "min.insync.replicas": 2 } },
        ],
      },
    ),
  },
  "stable groups": {
    "a long first rebalance": brief(
      {
        ...serving({ "group.initial.rebalance.delay.ms": 30_000 }),
        topics: [...brief().topics, { name: "idle" }],
      },
      { group: { topics: ["idle"] } },
    ),
  },
  "clients with current metadata": {
    "new partitions": acting({ do: "add-partitions", topic: "t", total: 3 }),
  },
};
