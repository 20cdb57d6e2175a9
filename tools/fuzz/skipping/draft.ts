// Scenarios that have stretches to skip, with a few actions far apart.

import { sumOf } from "../../../sim/kernel/collections.ts";
import { covers, type Release, ruleTable } from "../../../sim/protocol/versions/index.ts";
import type { Chooser } from "../chooser.ts";

/** The titles by which these scenarios are told from the others. A brief one skips however little that saves. */
export const LONG = "long";
export const BRIEF = "brief";

/** A brief scenario's times, Kafka's timeouts among them, are this share of a long one's. */
const BRIEF_SHARE = 1 / 5;
const ONE_IN = { long: 60, loaded: 100 };

/** Turns a long scenario's milliseconds into this one's. */
type Scale = (ms: number) => number;

function randomAction({ pick, integer, oneIn }: Chooser, brokers: number, rate: number, ms: Scale) {
  const broker = pick(`broker-${integer(0, brokers - 1)}`, "leader:t0-0");
  const lasting = { ...pick({ for: ms(integer(500, 50_000)) }, { for: "3s" }, { for: ms(40_000) }, {}) };
  const fault = pick("kill", "kill", "stop", "pause");
  return pick(
    { do: fault, target: broker, ...lasting },
    { do: fault, target: broker, ...lasting },
    { do: fault, target: pick("g0-0", "g0-0", "p0", "controller", "coordinator:g0"), ...lasting },
    { do: "kill", target: "brokers", for: "5s" },
    { do: "cut", target: broker, from: pick("brokers", "everyone"), for: ms(integer(500, 40_000)) },
    { do: "slow", target: broker, network: { latency: pick("2ms", "15ms") }, ...lasting },
    // The last of these is just more than the consumer can do.
    { do: "slow", target: "g0-0", processingTime: pick(0.2, 0.6, 1, 1.002) * (1000 / rate), ...lasting },
    { do: "set-rate", producer: "p0", rate: pick(0, rate / 2, 2 * rate), ...lasting },
    pick(
      { do: "produce", producer: "p0", count: 5000 },
      { do: "add-consumer", group: "g0" },
      { do: "add-partitions", topic: "t0", total: 30 },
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

/** A brief scenario gives the partitions of its topics. It needs some 500 batches a second, to fill a window in seconds. */
function randomProducer({ pick, some, oneIn }: Chooser, rate: number, briefPartitions: number[] | null) {
  const client = pick("java", "java", "java", "librdkafka");
  const acks = pick("all", "all", 1, 1, 0);
  // Without lingering there is a request for each record, which would make the exact runs slow.
  let lingerMs: number = rate <= 400 ? pick(0, 5) : pick(5, 10, 20, 20, 50);
  const keys = pick(undefined, pick(1, 7), 100, 1000);
  if (briefPartitions !== null && rate > 100) {
    const batchesAtOnce = sumOf(briefPartitions, (partitions) => Math.min(keys ?? 1, partitions));
    const gapMs = (1000 * batchesAtOnce) / rate;
    lingerMs = rate <= 400 ? 0 : Math.min(40, Math.max(1, Math.round(2 * batchesAtOnce - gapMs)));
  }
  const isLight = briefPartitions === null || rate <= 1000;
  const mayBeRandom = briefPartitions === null || lingerMs === 0;
  return {
    client,
    rate,
    keys,
    ...some({ recordSize: [10, isLight ? 1000 : 300] }),
    ...(mayBeRandom && oneIn(3, () => ({ arrivals: "poisson" }))),
    ...oneIn(8, () => ({ instances: 2 })),
    config: {
      acks,
      "linger.ms": lingerMs,
      ...oneIn(4, () => ({ "compression.type": pick("lz4", "gzip") })),
      ...oneIn(4, () => ({ "batch.size": pick(isLight ? 2000 : 8000, 200_000) })),
      ...oneIn(8, () => ({ "max.in.flight.requests.per.connection": 1 })),
    },
  };
}

export function skippingDraft(choose: Chooser): object {
  const isOneIn = (times: number) => choose.integer(1, times) === 1;
  if (isOneIn(ONE_IN.loaded)) return loadedDraft(choose);
  return smallDraft(choose, !isOneIn(ONE_IN.long));
}

export const controlDraft = (choose: Chooser): object => ({ ...skippingDraft(choose), exact: true });

/** A production cluster with Kafka's defaults, and so much load that seconds are worth skipping. */
function loadedDraft(choose: Chooser): object {
  const { integer, pick, several, oneIn } = choose;
  const names = several(4, 10, (index) => `t${index}`);
  const halves = [names.slice(0, names.length / 2), names.slice(names.length / 2)];
  const rate = pick(5000, 10_000);
  return {
    title: LONG,
    seed: integer(1, 1e6),
    duration: integer(44, 54) * 1000,
    kafka: pick("3.9", "4.1", "4.3"),
    brokers: several(6, 6, (id) => ({ id, rack: "abc"[id % 3] })),
    brokerConfig: { "min.insync.replicas": 2 },
    topics: names.map((name) => ({ name, partitions: pick(6, 12), replicationFactor: 3 })),
    producers: halves.map((topics, index) => ({
      name: `p${index}`,
      topics,
      rate,
      recordSize: 1000,
      ...(index === 0 && { keys: 10_000 }),
      ...oneIn(4, () => ({ arrivals: "poisson" })),
      config: { acks: pick("all", "all", 1), "linger.ms": pick(5, 10, 20) },
    })),
    groups: halves.map((topics, index) => ({ name: `g${index}`, topics, consumers: pick(2, 6) })),
    timeline: several(pick(0, 1, 1), 1, () => ({
      at: integer(32_000, 36_000),
      ...randomAction(choose, 6, rate, (ms) => Math.round(ms * BRIEF_SHARE)),
    })),
  };
}

function smallDraft(choose: Chooser, isBrief: boolean): object {
  const { integer, pick, several, some, oneIn } = choose;
  const ms: Scale = (longMs) => Math.round(longMs * (isBrief ? BRIEF_SHARE : 1));
  const kafka = pick<Release[]>("0.11", "2.3", "2.8", "3.6", "3.9", "4.1", "4.1", "4.3");
  const isKraft =
    !covers(ruleTable.zooKeeperMode, kafka) || (covers(ruleTable.kraftMode, kafka) && pick(true, false));
  const brokers = pick(2, 3, 3, 3, 4);
  const rate = pick(400, 1000, 3000, 10_000, 10_000);
  const actions = pick(0, 0, 1, 1, 1, 1, isBrief ? 1 : 2, 2);
  const durationMs = 1000 * (isBrief ? integer(18, 26) + 10 * actions : integer(200, 330));
  const hasRacks = pick(true, false, false);
  const topics = several(1, pick(1, 1, 2), (index) => ({
    name: `t${index}`,
    partitions: pick(1, 3, 6, 6, 12, 24),
    replicationFactor: pick(Math.min(brokers, 3), Math.min(brokers, 3), integer(1, brokers)),
    config: {
      ...oneIn(2, () => ({
        ...pick({ "segment.bytes": pick(1_100_000, 5_000_000) }, { "segment.ms": isBrief ? 14_000 : 40_000 }),
        ...pick({ "retention.ms": ms(60_000) }, { "retention.bytes": 8_000_000 }, {}),
      })),
      ...oneIn(20, () => ({ "cleanup.policy": "compact" })),
      ...oneIn(8, () => ({ "unclean.leader.election.enable": true })),
      ...oneIn(50, () => ({ "max.message.bytes": 2500 })),
    },
  }));
  const names = topics.map(({ name }) => name);
  const producers = several(1, pick(1, 1, 2), (index) => {
    const own = pick(topics, topics.slice(0, 1));
    const briefPartitions = isBrief ? own.map(({ partitions }) => partitions) : null;
    return {
      name: `p${index}`,
      topics: own.map(({ name }) => name),
      ...randomProducer(choose, index ? 100 : rate, briefPartitions),
      ...oneIn(10, () => pick({ start: ms(index ? 85_000 : 10_000) }, { stop: ms(130_000) })),
    };
  });
  const groups = several(1, pick(1, 1, 2), (index) => ({
    name: `g${index}`,
    topics: names,
    consumers: pick(1, 2, 3),
    client: pick("java", "java", "librdkafka"),
    commit: pick("auto", "auto", "auto", "auto", "auto", "never"),
    ...oneIn(3, () => ({ processingTime: pick(0.1, 0.5) * (1000 / rate) })),
    ...oneIn(6, () => ({ static: true })),
    ...oneIn(12, () => ({ start: ms(90_000) })),
    config: {
      "auto.offset.reset": pick("earliest", "latest"),
      ...(isBrief && { "auto.commit.interval.ms": pick(1500, 2000, 3000), "session.timeout.ms": 9000 }),
      ...oneIn(4, () => ({ "auto.commit.interval.ms": pick(1000, 3300, ms(20_000)) })),
      ...(covers({ since: "4.0" }, kafka) && oneIn(3, () => ({ "group.protocol": "consumer" }))),
    },
  }));
  const leadMs = Math.max(2000, ...groups.map(({ config }) => config["auto.commit.interval.ms"] ?? 0));
  // The first action leaves just time for a window and a stretch. An early one leaves that time after it instead.
  const isEarly = actions === 1 && integer(1, 6) === 1;
  const lateMs = isBrief ? leadMs + integer(15_500, 20_000) : integer(90_000, 115_000);
  const firstActionMs = isEarly ? ms(integer(5000, 15_000)) : lateMs;
  const bytesPerSecond = rate * (producers[0].recordSize ?? 100);
  return {
    title: isBrief ? BRIEF : LONG,
    seed: integer(1, 1e6),
    duration: durationMs,
    kafka,
    ...(isKraft ? { kraft: { controllers: pick(1, 3) } } : { zookeeper: { nodes: pick(1, 3) } }),
    brokers: several(brokers, brokers, (id) => ({
      id,
      ...(hasRacks && { rack: "abc"[id % 3] }),
      ...oneIn(25, () => ({ disk: { capacity: rate * ms(15_000) } })),
    })),
    brokerConfig: {
      "min.insync.replicas": pick(1, Math.min(2, ...topics.map((topic) => topic.replicationFactor))),
      "offsets.topic.num.partitions": 3,
      "offsets.topic.replication.factor": Math.min(brokers, 3),
      "log.retention.check.interval.ms": ms(15_000),
      ...some({ "leader.imbalance.check.interval.seconds": [ms(60)] }),
      ...(isBrief && {
        "group.initial.rebalance.delay.ms": 100,
        "replica.high.watermark.checkpoint.interval.ms": pick(1000, 2000),
        "replica.lag.time.max.ms": 6000,
        ...(covers({ since: "4.0" }, kafka) && {
          "group.consumer.heartbeat.interval.ms": 500,
          "group.consumer.min.heartbeat.interval.ms": 500,
        }),
        ...(isKraft
          ? { "broker.session.timeout.ms": 3000, "broker.heartbeat.interval.ms": 700 }
          : { "zookeeper.session.timeout.ms": 4000 }),
      }),
    },
    ...oneIn(5, () => ({
      network: pick({ latency: "5ms", jitter: "2ms" }, { bandwidth: bytesPerSecond * pick(5, 8, 50) }),
    })),
    topics,
    producers,
    groups,
    timeline: several(actions, actions, (index) => ({
      at: index === 0 ? firstActionMs : durationMs - ms(integer(20_000, 70_000)),
      ...randomAction(choose, brokers, rate, ms),
    })),
  };
}
