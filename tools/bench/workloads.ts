// The scenarios that the benchmark times.

import type { Scenario } from "../../sim/index.ts";

type Producer = NonNullable<Scenario["producers"]>[number];
type Topic = NonNullable<Scenario["topics"]>[number];

/** Changes to the steady load. */
interface Variation extends Partial<Scenario> {
  partitions?: number;
  keys?: number;
  consumers?: number;
  producer?: Partial<Producer>;
  topic?: Partial<Topic>;
}

const group = (consumers: number) => ({
  name: "billing",
  topics: ["orders"],
  consumers,
  config: { "auto.offset.reset": "earliest" },
});

/** Three brokers, twelve partitions, one producer with acks=all, one consumer, and no fault. */
export function steady(
  rate: number,
  seconds: number,
  { partitions = 12, keys = 1200, consumers = 1, producer = {}, topic = {}, ...rest }: Variation = {},
): Scenario {
  return {
    duration: `${seconds}s`,
    brokers: 3,
    brokerConfig: { "min.insync.replicas": 2 },
    topics: [{ name: "orders", partitions, replicationFactor: 3, ...topic }],
    producers: [
      {
        name: "checkout",
        topic: "orders",
        rate,
        keys,
        config: { "linger.ms": 5, "batch.size": 131_072 },
        ...producer,
      },
    ],
    groups: [group(consumers)],
    ...rest,
  };
}

/** 100 brokers and 200,000 partitions, of which 200 are busy, lose their controller. */
export const large: Scenario = {
  duration: "2m",
  brokers: 100,
  brokerConfig: { "min.insync.replicas": 2 },
  topics: [
    { name: "orders", partitions: 200, replicationFactor: 3 },
    { name: "archive", partitions: 199_800, replicationFactor: 3 },
  ],
  producers: [
    { name: "checkout", topic: "orders", rate: 2000, stop: "100s", keys: 2000, config: { "linger.ms": 20 } },
  ],
  groups: [group(20)],
  timeline: [{ at: "20s", do: "kill", target: "controller", for: "40s" }],
};

/** Two of four brokers restart. Each follows 6,000 partitions, and one consumer reads all 12,000. */
export const returning: Scenario = {
  duration: "100s",
  brokers: 4,
  topics: [{ name: "orders", partitions: 12_000, replicationFactor: 3 }],
  groups: [group(1)],
  timeline: [
    { at: "10s", do: "kill", target: "broker-1", for: "20s" },
    { at: "60s", do: "stop", target: "broker-2", for: "10s" },
  ],
};

export const small = steady(10, 30, {
  partitions: 3,
  timeline: [{ at: "5s", do: "kill", target: "broker-1" }],
});

const pauses = (count: number): Scenario["timeline"] =>
  Array.from({ length: count }, (_, index) => ({
    at: 1000 + (index * 50_000) / count,
    do: "pause",
    target: `broker-${index % 3}`,
    for: 1,
  }));

/** Each makes a scenario at one size and at ten times that. */
export const scalings: Record<string, (times: number) => Scenario> = {
  duration: (times) => steady(10_000, 60 * times),
  partitions: (times) => steady(200, 60, { partitions: 2000 * times }),
  consumers: (times) => steady(200, 60, { partitions: 1000, consumers: 50 * times }),
  keys: (times) => steady(10_000, 30, { keys: 100_000 * times }),
  "timeline entries": (times) => steady(100, 60, { timeline: pauses(1000 * times) }),
};

/** Each is timed against the plain steady load. */
export const features: Record<string, Variation> = {
  "Poisson arrivals": { producer: { arrivals: "poisson" } },
  "no keys": { producer: { keys: undefined } },
  compaction: { topic: { config: { "cleanup.policy": "compact", "segment.ms": 10_000 } } },
  retention: { topic: { config: { "retention.ms": 30_000, "segment.ms": 10_000 } } },
  KRaft: { kraft: {} },
  "a transaction every 100 ms": {
    producer: {
      transaction: { every: "100ms" },
      config: { "linger.ms": 5, "batch.size": 131_072, "transactional.id": "checkout" },
    },
  },
};

export const withRetention = (seconds: number) =>
  steady(100, seconds, { topic: { config: { "retention.ms": 600_000, "segment.ms": 300_000 } } });

const fortyTopics = Array.from({ length: 40 }, (_, index) => `topic-${index}`);

/** 6 brokers in 3 racks, with 40 topics that take 80 MB/s in all. One topic and one producer are unsafe, so remedies are tried too. */
export const production: Scenario = {
  kafka: "4.1",
  duration: "1m",
  brokers: Array.from({ length: 6 }, (_, id) => ({ id, rack: "abc"[id % 3] })),
  brokerConfig: { "min.insync.replicas": 2 },
  topics: fortyTopics.map((name, index) => ({
    name,
    partitions: 12,
    replicationFactor: index === 0 ? 1 : 3,
  })),
  producers: [
    { name: "checkout", topics: fortyTopics.slice(0, 20), rate: 40_000, recordSize: 1000, keys: 10_000 },
    { name: "tracking", topics: fortyTopics.slice(20, 39), rate: 38_000, recordSize: 1000 },
    { name: "audit", topics: fortyTopics.slice(39), rate: 2000, recordSize: 1000, config: { acks: 1 } },
  ],
  groups: [
    { name: "billing", topics: fortyTopics.slice(0, 20), consumers: 6 },
    { name: "analytics", topics: fortyTopics.slice(20), consumers: 6 },
  ],
};

const numbered = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

const twentyTopics = (client: number) => numbered(20, (index) => `topic-${20 * client + index}`);

/** 30 brokers in 3 racks, and 1,000 topics of 20 partitions that take 38 MB/s from 50 producers. One topic and one producer are unsafe. */
export const largeProduction: Scenario = {
  ...production,
  brokers: numbered(30, (id) => ({ id, rack: "abc"[id % 3] })),
  topics: numbered(1000, (index) => ({
    name: `topic-${index}`,
    partitions: 20,
    replicationFactor: index === 0 ? 1 : 3,
  })),
  producers: numbered(50, (index) => ({
    name: `service-${index}`,
    topics: twentyTopics(index),
    rate: index % 10 === 0 ? 4000 : 400,
    recordSize: 1000,
    ...(index % 2 === 1 && { keys: 1000 }),
    ...(index === 49 && { config: { acks: 1 } }),
  })),
  groups: numbered(50, (index) => ({ name: `group-${index}`, topics: twentyTopics(index), consumers: 4 })),
};

/** Each producer sends one record a second, and each group has one consumer. The clients take the topics in turn. */
function withClients(
  seconds: number,
  sizes: Record<"brokers" | "topics" | "partitions" | "producers" | "groups", number>,
): Scenario {
  const topicOf = (index: number) => `topic-${index % sizes.topics}`;
  return {
    duration: `${seconds}s`,
    brokers: sizes.brokers,
    topics: numbered(sizes.topics, (index) => ({
      name: topicOf(index),
      partitions: sizes.partitions,
      replicationFactor: 3,
    })),
    producers: numbered(sizes.producers, (index) => ({
      name: `producer-${index}`,
      topic: topicOf(index),
      rate: 1,
    })),
    groups: numbered(sizes.groups, (index) => ({ name: `group-${index}`, topics: [topicOf(index)] })),
  };
}

export const manyClients = {
  "1,000 producers on 3,000 partitions": withClients(5, {
    brokers: 30,
    topics: 1,
    partitions: 3000,
    producers: 1000,
    groups: 0,
  }),
  "1,000 groups of 1,000 partitions": withClients(5, {
    brokers: 10,
    topics: 1,
    partitions: 1000,
    producers: 10,
    groups: 1000,
  }),
  "5,000 producers and 1,000 groups of 30": withClients(10, {
    brokers: 30,
    topics: 100,
    partitions: 30,
    producers: 5000,
    groups: 1000,
  }),
};

/** The steady load with three consumers and retention. In each hour one broker is killed, and is away for a minute. */
export const failingHourly = (hours: number): Scenario =>
  steady(10_000, hours * 3600, {
    consumers: 3,
    topic: { config: { "retention.ms": 6 * 3_600_000 } },
    timeline: Array.from({ length: hours }, (_, hour) => ({
      at: `${hour}h30m`,
      do: "kill",
      target: `broker-${hour % 3}`,
      for: "1m",
    })),
  });
