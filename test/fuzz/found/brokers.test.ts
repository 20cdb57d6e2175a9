// What random scenarios have found in brokers and controllers, each at its smallest.

import { expect, it, vi } from "vitest";
import { CoordinatorPartitions } from "../../../sim/broker/coordinator-partitions.ts";
import { run, simulate } from "../../../sim/index.ts";
import { ClusterImage } from "../../../sim/protocol/cluster-image.ts";
import { oneTopic } from "./clusters.ts";

it.each([
  ["2.1", 1, [0, 2]],
  ["2.2", 0, [0, 1, 2]],
])("says whether the controller of %s misses a quick restart", (kafka, missed, isr) => {
  const { report } = run({
    ...oneTopic,
    kafka,
    duration: "40s",
    controller: 2,
    producers: [{ name: "p", topic: "t", rate: 1 }],
    brokerConfig: { "controlled.shutdown.enable": false, "zookeeper.session.timeout.ms": 18_000 },
    timeline: [
      { at: "1s", do: "pause", target: "controller", for: "8s" },
      { at: "1s", do: "stop", target: "broker-1", for: "100ms" },
    ],
  });
  expect(report.events["bounce-missed"]).toBe(missed);
  expect(report.partitions["t-0"].isr).toEqual(isr);
});

it("lists no partition of a new topic until the broker has heard its state", () => {
  const topics = new Map([["t", { name: "t", partitions: [{ id: 0 }], config: {} }]]);
  expect(ClusterImage.EMPTY.with({ topics }).states()).toEqual([]);
});

it("lets a deleted topic's leader write its ISR over the topic's successor, as ZooKeeper would", () => {
  const { events, story } = run({
    seed: 656426,
    duration: 15773,
    kafka: "1.0",
    brokers: [
      { id: 0, rack: "a" },
      { id: 1, rack: "b" },
      { id: 2, rack: "c" },
      { id: 3, rack: "a" },
    ],
    brokerConfig: { "default.replication.factor": 2, "replica.lag.time.max.ms": 1500 },
    topics: [{ name: "t1", partitions: 3 }],
    timeline: [
      { do: "slow", network: { latency: 2000 }, target: "broker-1", at: 4178, for: 4000 },
      { do: "power-off", target: "broker-2", at: 6068 },
      { do: "create-topic", topic: "later", assignment: [[2]], at: 1489 },
      { do: "delete-topic", topic: "t1", at: 5375 },
      { do: "create-topic", topic: "t1", partitions: 3, replicationFactor: 3, at: 8700 },
      { do: "set-config", topic: "later", config: {}, at: 4512 },
    ],
  });
  expect(events).toContainEqual(
    expect.objectContaining({ type: "leader-elected", reason: "follower-lagged" }),
  );
  expect(story.map(({ detail }) => detail).join()).toContain("Nobody elected it");
});

it("has a leader find that its ISR write took effect, though its session ended before the answer", () => {
  const { partitions } = simulate({
    duration: "40s",
    seed: 132492,
    kafka: "0.9",
    brokers: 2,
    brokerConfig: {
      "offsets.topic.num.partitions": 1,
      "zookeeper.session.timeout.ms": 4000,
      "replica.lag.time.max.ms": 1500,
    },
    topics: [{ name: "t0", assignment: [[0, 1]] }],
    timeline: [
      { at: 1693, do: "pause", target: "broker-0", for: 3750 },
      { at: 5443, do: "pause", target: "broker-1", for: 3750 },
    ],
  });
  expect(partitions["t0-0"].isr).toEqual([0, 1]);
});

it("finishes a reassignment whose controller died before it had told the leader", () => {
  const finished = Array.from({ length: 12 }, (_, step) => {
    const { events } = simulate({
      ...oneTopic,
      duration: "40s",
      controller: 2,
      topics: [{ name: "t", assignment: [[0]] }],
      timeline: [
        { at: 1000, do: "reassign", partition: "t-0", replicas: [0, 1] },
        { at: 1003 + step, do: "kill", target: "controller" },
      ],
    });
    return events["reassignment-finished"];
  });
  expect(finished).toEqual(Array(12).fill(1));
});

it("explains an ISR shrink by the rule of the leader's own release", () => {
  const { story } = run({
    ...oneTopic,
    kafka: "0.8",
    brokers: [{ id: 0, kafka: "1.0" }, { id: 1 }, { id: 2 }],
    timeline: [{ at: "1s", do: "cut", target: "broker-1", from: "broker-0" }],
  });
  expect(story.map(({ detail }) => detail).join()).toMatch(/Not caught up with the leader/);
});

it("reloads no unreplicated transaction under ZooKeeper when a coordinator merely gets a new leader epoch", () => {
  const onElection = vi.spyOn(CoordinatorPartitions.prototype, "onElection");
  const { events } = simulate({
    ...oneTopic,
    brokerConfig: { "transaction.state.log.num.partitions": 3 },
    producers: [{ name: "p", topic: "t", rate: 1, config: { "transactional.id": "p" } }],
    timeline: [{ at: "2s", do: "stop", target: "broker-1" }],
  });
  const loads = onElection.mock.calls.filter(([tp]) => tp.topic === "__transaction_state");
  onElection.mockRestore();
  expect(events["isr-shrank"]).toBeGreaterThan(0);
  // Each of the three is loaded at the start, and broker 1's once more.
  expect(loads).toHaveLength(4);
});

it("sends no marker to a partition that a deleted topic's successor lacks", () => {
  const { records } = simulate({
    ...oneTopic,
    duration: "40s",
    topics: [{ name: "t", partitions: 2 }],
    brokerConfig: { "auto.create.topics.enable": false },
    producers: [
      {
        name: "p",
        topic: "t",
        rate: 5,
        stop: "2s",
        partitioner: "round-robin",
        config: { "transactional.id": "p" },
        transaction: { every: "10s" },
      },
    ],
    timeline: [
      { at: "4s", do: "delete-topic", topic: "t" },
      { at: "6s", do: "create-topic", topic: "t", partitions: 1 },
      { at: "15s", do: "produce", producer: "p", records: [{ value: "next" }] },
    ],
  });
  expect(records).toMatchObject({ sent: 11, pending: 0 });
});

it("lets a follower rejoin whose last epoch holds no record, and is unknown to its leader", () => {
  const { partitions } = simulate({
    ...oneTopic,
    kafka: "4.2",
    duration: "60s",
    brokerConfig: {
      "replica.lag.time.max.ms": 4000,
      "log.retention.check.interval.ms": 1000,
      "log.initial.task.delay.ms": 0,
    },
    topics: [{ name: "t", assignment: [[0, 1]], config: { "retention.ms": 15_000 } }],
    producers: [{ name: "p", topic: "t", config: { acks: 1 } }],
    timeline: [
      { at: "1s", do: "cut", target: "broker-0", from: "brokers", for: "2s" },
      { at: "2s", do: "produce", producer: "p", count: 1 },
      { at: "2.5s", do: "stop", target: "broker-0", for: "25s" },
      { at: "8s", do: "produce", producer: "p", count: 1 },
      { at: "40s", do: "elect" },
    ],
  });
  expect(partitions["t-0"]).toMatchObject({ leader: 0, isr: [0, 1], logEndOffset: 1 });
});

it("refuses a batch for a compacted topic if any of its records has no key", () => {
  const { records } = simulate({
    ...oneTopic,
    topics: [{ name: "t", config: { "cleanup.policy": "compact" } }],
    producers: [{ name: "p", topic: "t", keys: 1, config: { "linger.ms": 100 } }],
    timeline: [
      {
        at: "1s",
        do: "produce",
        producer: "p",
        records: [{ key: "a", value: "1" }, { value: "2" }, { key: "b", value: "3" }],
      },
    ],
  });
  expect(records).toMatchObject({ acked: 0, failed: 3 });
});

it("spreads replicas while a topic is being created again", () => {
  const { partitions } = simulate({
    duration: "10s",
    brokers: [
      { id: 0, rack: "a" },
      { id: 1, rack: "b" },
    ],
    brokerConfig: { "default.replication.factor": 2 },
    topics: [{ name: "t1" }],
    timeline: [
      { do: "rebalance", at: 2624 },
      { do: "delete-topic", topic: "t1", at: 2545 },
      { do: "create-topic", topic: "t1", at: 2565 },
    ],
  });
  expect(partitions["t1-0"].replicas).toHaveLength(2);
});

it("refuses a run in which the only ZooKeeper server comes back empty", () => {
  const timeline = [
    // The brokers see transactions, and so will not take a server that lacks them.
    { at: "1s", do: "cut", target: "controller", for: "8s" },
    { at: "13s", do: "stop", target: "zookeeper-0" },
    { at: "14s", do: "start", target: "zookeeper-0", wipe: true },
  ];
  expect(() => simulate({ ...oneTopic, kafka: "0.10", zookeeper: { nodes: 1 }, timeline })).toThrow(
    /quorum lost metadata/,
  );
});

it("starts a KRaft broker from no older metadata than its last process had acted on", () => {
  const { partitions } = simulate({
    seed: 834_274,
    duration: "30s",
    kafka: "3.8",
    kraft: { controllers: 2, combined: [0, 1], config: { "broker.session.timeout.ms": 4000 } },
    producers: [
      {
        name: "p0",
        topic: "t0",
        client: "librdkafka",
        rate: 5,
        keys: ["a"],
        config: { "enable.idempotence": true },
      },
    ],
    brokers: 2,
    brokerConfig: { "offsets.topic.num.partitions": 1, "log.dirs": "/a,/b" },
    topics: [{ name: "t0", partitions: 2, replicationFactor: 2 }],
    network: { latency: "20ms", jitter: "5ms" },
    timeline: [
      { do: "stop", target: "broker-1", at: 91, for: 1 },
      { do: "stop", target: "broker-0", at: 1758, for: 1 },
      { do: "rolling-restart", downtime: 0, at: 4864 },
    ],
  });
  expect(partitions["t0-0"].isr).toHaveLength(2);
});
