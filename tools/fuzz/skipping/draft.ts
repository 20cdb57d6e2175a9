// Scenarios that are long and busy enough to have stretches worth skipping, with a few actions far apart.

import { covers, type Release, ruleTable } from "../../../sim/protocol/versions/index.ts";
import type { Chooser } from "../chooser.ts";

/** The title by which such a scenario is told from the others. */
export const LONG = "long";

const seconds = (ms: number) => `${ms / 1000}s`;

function randomAction({ pick, integer, oneIn }: Chooser, brokers: number, rate: number) {
  const broker = pick(`broker-${integer(0, brokers - 1)}`, "leader:t0-0");
  const lasting = { ...pick({ for: seconds(integer(500, 50_000)) }, { for: "3s" }, { for: "40s" }, {}) };
  const fault = pick("kill", "kill", "stop", "pause");
  return pick(
    { do: fault, target: broker, ...lasting },
    { do: fault, target: broker, ...lasting },
    { do: fault, target: pick("g0-0", "g0-0", "p0", "controller", "coordinator:g0"), ...lasting },
    { do: "kill", target: "brokers", for: "5s" },
    { do: "cut", target: broker, from: pick("brokers", "everyone"), for: seconds(integer(500, 40_000)) },
    { do: "slow", target: broker, network: { latency: pick("2ms", "15ms") }, ...lasting },
    // The last of these is just more than the consumer can do.
    { do: "slow", target: "g0-0", processingTime: pick(0.2, 0.6, 1, 1.002) * (1000 / rate), ...lasting },
    { do: "set-rate", producer: "p0", rate: pick(0, rate / 2, 2 * rate), ...lasting },
    pick(
      { do: "produce", producer: "p0", count: 5000 },
      { do: "add-consumer", group: "g0" },
      { do: "add-partitions", topic: "t0", total: 14 },
      { do: "seek", group: "g0", to: "earliest" },
      { do: "rolling-restart", target: "brokers" },
      {
        do: "set-config",
        topic: "t0",
        config: { "retention.ms": 20_000, ...oneIn(2, () => ({ "segment.ms": 9000 })) },
      },
    ),
  );
}

function randomProducer({ pick, some, oneIn }: Chooser, name: string, topics: string[], rate: number) {
  const client = pick("java", "java", "java", "librdkafka");
  const acks = pick("all", "all", 1, 1, 0);
  // Without lingering there is a request for each record, which would make the exact runs slow.
  const lingerMs = rate <= 300 ? pick(0, 5) : pick(5, 10, 20, 20, 50);
  return {
    name,
    client,
    topics: pick(topics, topics.slice(0, 1)),
    rate,
    ...some({ keys: [1, 7, 100, 1000], recordSize: [10, 1000] }),
    ...oneIn(4, () => ({ arrivals: "poisson" })),
    ...oneIn(8, () => ({ instances: 2 })),
    ...oneIn(10, () => pick({ start: "70s" }, { stop: "130s" })),
    config: {
      acks,
      "linger.ms": lingerMs,
      ...oneIn(4, () => ({ "compression.type": pick("lz4", "gzip") })),
      ...oneIn(4, () => ({ "batch.size": pick(2000, 200_000) })),
      ...oneIn(8, () => ({ "max.in.flight.requests.per.connection": 1 })),
    },
  };
}

export function longDraft(choose: Chooser): object {
  const { integer, pick, several, some, oneIn } = choose;
  const kafka = pick<Release[]>("0.11", "2.3", "2.8", "3.6", "3.9", "4.1", "4.1", "4.3");
  const isKraft =
    !covers(ruleTable.zooKeeperMode, kafka) || (covers(ruleTable.kraftMode, kafka) && pick(true, false));
  const brokers = pick(2, 3, 3, 3, 4);
  const rate = pick(200, 300, 1000, 3000, 10_000, 10_000);
  const durationMs = integer(200, 330) * 1000;
  const hasRacks = pick(true, false, false);
  const topics = several(1, pick(1, 1, 2), (index) => ({
    name: `t${index}`,
    partitions: pick(1, 3, 3, 6),
    replicationFactor: pick(Math.min(brokers, 3), Math.min(brokers, 3), integer(1, brokers)),
    config: {
      ...oneIn(2, () => ({
        ...pick({ "segment.bytes": pick(1_100_000, 5_000_000) }, { "segment.ms": 20_000 }),
        ...pick(
          { "retention.ms": 60_000 },
          { "retention.bytes": 8_000_000 },
          { "cleanup.policy": "compact" },
          {},
        ),
      })),
      ...oneIn(8, () => ({ "unclean.leader.election.enable": true })),
      ...oneIn(25, () => pick({ "flush.messages": 5000 }, { "max.message.bytes": 2500 })),
    },
  }));
  const names = topics.map(({ name }) => name);
  return {
    title: LONG,
    seed: integer(1, 1e6),
    duration: durationMs,
    kafka,
    ...(isKraft ? { kraft: { controllers: pick(1, 3) } } : { zookeeper: { nodes: pick(1, 3) } }),
    brokers: several(brokers, brokers, (id) => ({
      id,
      ...(hasRacks && { rack: "abc"[id % 3] }),
      ...oneIn(25, () => ({ disk: { capacity: rate * 15_000 } })),
    })),
    brokerConfig: {
      "min.insync.replicas": pick(1, Math.min(2, ...topics.map((topic) => topic.replicationFactor))),
      "offsets.topic.num.partitions": 3,
      "offsets.topic.replication.factor": Math.min(brokers, 3),
      "log.retention.check.interval.ms": 15_000,
      ...some({ "leader.imbalance.check.interval.seconds": [60] }),
    },
    ...oneIn(5, () => ({
      network: pick({ latency: "5ms", jitter: "2ms" }, { bandwidth: rate * pick(500, 5000) }),
    })),
    topics,
    producers: several(1, pick(1, 1, 2), (index) =>
      randomProducer(choose, `p${index}`, names, index ? 100 : rate),
    ),
    groups: several(1, pick(1, 1, 2), (index) => ({
      name: `g${index}`,
      topics: names,
      consumers: pick(1, 2, 3),
      client: pick("java", "java", "librdkafka"),
      commit: pick("auto", "auto", "auto", "auto", "auto", "never", "after-processing"),
      ...oneIn(3, () => ({ processingTime: pick(0.1, 0.5) * (1000 / rate) })),
      ...oneIn(6, () => ({ static: true })),
      ...oneIn(12, () => ({ start: "90s" })),
      config: {
        "auto.offset.reset": pick("earliest", "latest"),
        ...oneIn(4, () => ({ "auto.commit.interval.ms": pick(1000, 3300, 20_000) })),
        ...oneIn(8, () => ({ "fetch.min.bytes": 20_000 })),
        ...(covers({ since: "4.0" }, kafka) && oneIn(3, () => ({ "group.protocol": "consumer" }))),
      },
    })),
    timeline: several(pick(0, 1, 1, 1, 1), 2, (index) => ({
      at: integer(90_000, 140_000) + index * (durationMs - 160_000),
      ...randomAction(choose, brokers, rate),
    })),
  };
}
