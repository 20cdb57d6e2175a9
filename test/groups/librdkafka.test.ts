import { expect, test } from "vitest";
import { play, seconds, shares } from "./setting.ts";

const playLibrdkafka = ({ group = {}, ...rest }) =>
  play({
    kafka: "4.1",
    kraft: {},
    duration: "35s",
    brokerConfig: { "offsets.topic.num.partitions": 1 },
    topic: { partitions: 1 },
    producer: { rate: 10 },
    group: { client: "librdkafka", consumers: 1, ...group },
    config: { "session.timeout.ms": 10_000 },
    ...rest,
  });

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];

test("a member whose coordinator moves in mid-rebalance waits out two refusals", () => {
  const { eventsOf } = playLibrdkafka({
    kafka: "3.9",
    kraft: undefined,
    timeline: [{ at: "2.5s", do: "stop", target: "coordinator:billing" }],
  });
  expect(eventsOf("member-joined").map(seconds)).toEqual([0, 7]);
});

test("its session ends at the first half second after it has run out", () => {
  const { eventsOf } = playLibrdkafka({
    timeline: [{ at: "7s", do: "cut", target: "billing-0", from: "all" }],
  });
  const [assigned] = eventsOf("rebalance-finished");
  expect(eventsOf("partitions-lost")[0].atMs - assigned.atMs).toBeCloseTo(13_500, -2);
});

test("after a heartbeat's timeout it sometimes stays with a frozen coordinator", () => {
  const rejoined = SEEDS.flatMap((seed) => {
    const timeline = [{ at: "5.5s", do: "pause", target: "coordinator:billing" }];
    return playLibrdkafka({ seed, timeline }).eventsOf("member-joined").slice(1).map(seconds);
  });
  expect(Math.min(...rejoined)).toBeLessThan(20);
  expect(Math.max(...rejoined)).toBeGreaterThan(25);
});

test("a new member leaves a leader to which it cannot connect as soon as there is another", () => {
  const { billing } = playLibrdkafka({
    topics: [{ name: "orders", assignment: [[0, 1, 2]] }],
    producer: { rate: 10, stop: "1s" },
    timeline: [
      { at: "2s", do: "cut", target: "billing-0", from: "broker-0" },
      { at: "6s", do: "stop", target: "broker-0" },
    ],
    duration: "10s",
    seed: 2,
  });
  expect(billing.processed).toBe(10);
});

test("a member that wakes after its session does not renew the old one, which a commit had kept alive", () => {
  const { eventsOf } = playLibrdkafka({
    timeline: [{ at: "11s", do: "pause", target: "billing-0", for: "8.7s" }],
  });
  expect(eventsOf("member-evicted").map(seconds)).toEqual([20]);
});

test("a SyncGroup that is retried at a new coordinator lets the member join it without a wait", () => {
  const { eventsOf } = playLibrdkafka({
    kafka: "3.9",
    kraft: undefined,
    brokerConfig: { "offsets.topic.num.partitions": 1, "zookeeper.session.timeout.ms": 6000 },
    group: { consumers: 2 },
    timeline: [
      { at: "5s", do: "cut", target: "coordinator:billing", from: ["brokers"] },
      { at: "7s", do: "kill", target: "coordinator:billing" },
    ],
  });
  expect(eventsOf("member-joined")[2].atMs - eventsOf("coordinator-moved")[0].atMs).toBeLessThan(1500);
});

test("a commit that finds no coordinator waits for one, for a session at most", () => {
  const failures = (outage) =>
    playLibrdkafka({
      kafka: "3.9",
      kraft: undefined,
      brokers: 2,
      brokerConfig: { "offsets.topic.num.partitions": 1, "offsets.topic.replication.factor": 1 },
      topics: [{ name: "orders", assignment: [[0]] }],
      producer: { rate: 0 },
      group: { commit: "after-processing" },
      timeline: [
        { at: "6s", do: "stop", target: "coordinator:billing", for: outage },
        { at: "7s", do: "produce", producer: "checkout", count: 1 },
      ],
      duration: "20s",
    }).eventsOf("commit-failed");
  expect(failures("3s")).toEqual([]);
  expect(failures("20s").map(seconds)).toEqual([17]);
});

test("commits that are retried at a new coordinator keep their order, so the newest counts", () => {
  const { billing } = playLibrdkafka({
    kafka: "3.9",
    kraft: undefined,
    brokerConfig: { "offsets.topic.num.partitions": 1, "zookeeper.session.timeout.ms": 6000 },
    topics: [{ name: "orders", assignment: [[0]] }],
    producer: { rate: 10, stop: "17s" },
    config: { "auto.commit.interval.ms": 3000 },
    timeline: [{ at: "10s", do: "pause", target: "coordinator:billing", for: "8.5s" }],
    duration: "20.5s",
  });
  expect(billing).toMatchObject({ processed: 170, lag: 0 });
});

test("the group's leader assigns new partitions that its own metadata had yet to show", () => {
  const { billing } = playLibrdkafka({
    timeline: [
      { at: "5s", do: "add-partitions", topic: "orders", total: 4 },
      { at: "7s", do: "add-consumer", group: "billing" },
    ],
    duration: "15s",
  });
  expect(shares(billing)).toEqual([2, 2]);
});

test.each([
  { client: "librdkafka", goesOn: false },
  { client: "java", goesOn: true },
])(
  "$client, restarted while it reads again after a seek, goes on from there: $goesOn",
  ({ client, goesOn }) => {
    const { billing } = playLibrdkafka({
      duration: "45s",
      producer: { rate: 10, stop: "20s" },
      group: { client, processingTime: "90ms" },
      config: {
        "auto.offset.reset": "earliest",
        "auto.commit.interval.ms": 1000,
        ...(goesOn && { "max.poll.records": 1 }),
      },
      timeline: [
        { at: "24s", do: "seek", group: "billing", to: "earliest" },
        { at: "25s", do: "stop", target: "billing-0", for: "100ms" },
      ],
    });
    expect(billing.reprocessed > 100).toBe(goesOn);
  },
);

test("a member that wakes after its session only sometimes reads the fetch that has waited", () => {
  const timeline = [{ at: "8s", do: "pause", target: "billing-0", for: "11s" }];
  const pauses = [3, 4].map(
    (seed) => playLibrdkafka({ seed, timeline, duration: "24s" }).billing.longestPauseMs,
  );
  expect(pauses.map((ms) => Math.round(ms / 1000)).sort()).toEqual([11, 14]);
});

test("a member that is closing does not wait long for a silent coordinator to let it leave", () => {
  const { eventsOf } = playLibrdkafka({
    producer: { stop: "1s" },
    timeline: [
      { at: "7s", do: "pause", target: "coordinator:billing" },
      { at: "7.5s", do: "stop", target: "billing-0", for: "1s" },
    ],
  });
  expect(eventsOf("member-joined")[1].atMs).toBeLessThan(30_000);
});
