import { describe, expect, test } from "vitest";
import { at, play } from "./play.ts";

const SEEDS = Array.from({ length: 20 }, (_, seed) => seed);
const stop = [at("5s", "stop", "broker-0")];
const busy = {
  duration: "20s",
  brokerConfig: { "offsets.topic.num.partitions": 50, "min.insync.replicas": 2 },
  topics: [{ name: "orders", partitions: 3, replicationFactor: 3 }],
  producers: [{ name: "app", topic: "orders", rate: 50, keys: 30 }],
};

describe.each([
  ["ZooKeeper", {}],
  ["KRaft", { kafka: "4.0", kraft: { controllers: 3 } }],
])("a controlled shutdown under %s", (_, mode) => {
  const runs = SEEDS.map((seed) => play(stop, { ...busy, ...mode, seed }).report.producers.app);

  test("is met by retried NOT_LEADER_OR_FOLLOWER errors", () => {
    expect(runs.filter(({ errors }) => errors.NOT_LEADER_OR_FOLLOWER > 0).length).toBeGreaterThan(10);
    expect(runs.filter(({ failed, lost }) => failed + lost > 0)).toEqual([]);
  });

  test("leaves no leader waiting for the broker that has gone", () => {
    expect(Math.max(...runs.map(({ longestStallMs }) => longestStallMs))).toBeLessThan(2500);
  });
});

test("a new leader syncs each epoch, so a slow disk lengthens a handover from 2.1", () => {
  const stallMs = (kafka, latency) =>
    play(stop, {
      ...busy,
      kafka,
      brokers: [{ id: 0 }, { id: 1, disk: { latency } }, { id: 2 }],
      topics: [{ name: "orders", assignment: Array(8).fill([0, 1, 2]) }],
      producers: [{ name: "app", topic: "orders", rate: 50, keys: 80, config: { acks: 1, retries: 100 } }],
    }).report.producers.app.longestStallMs;
  expect(stallMs("2.1", "1ms")).toBeLessThan(1000);
  expect(stallMs("2.1", "200ms")).toBeGreaterThan(8 * 2 * 200);
  expect(stallMs("2.0", "200ms")).toBeLessThan(1000);
});

test("a stopping KRaft broker stays until the others have taken up its leaderships", () => {
  const { events } = play(stop, {
    kafka: "4.0",
    kraft: { controllers: 3 },
    disk: { latency: "30ms" },
    topics: [{ name: "orders", assignment: Array(100).fill([0, 1, 2]) }],
  });
  const [{ atMs }] = events("broker-fenced");
  expect(atMs).toBeGreaterThan(5000 + 100 * 2 * 30);
});

test("an old leader acknowledges acks=1 writes until it reaches their partition", () => {
  const producers = [{ name: "app", topic: "orders", rate: 500, keys: 30, config: { acks: 1 }, stop: "6s" }];
  const lost = SEEDS.slice(0, 8).map(
    (seed) =>
      play(stop, { ...busy, duration: "8s", kafka: "4.1", kraft: {}, producers, seed }).report.records.lost,
  );
  expect(Math.min(...lost)).toBeGreaterThan(0);
  expect(Math.max(...lost)).toBeLessThan(30);
});

test("an old controller waits out its attempt to connect to a broker that has lost power", () => {
  // The new controller connects at about 12 s. The SYN that it repeats 19 s later finds the host back.
  const { events } = play(
    [at("5s", "kill", "broker-2"), at("10s", "power-off", "broker-0", { for: "18s" })],
    {
      kafka: "0.10",
    },
  );
  const [{ atMs: electedMs }] = events("controller-elected");
  expect(events("leader-elected")[0].atMs - electedMs).toBeGreaterThan(19_000);
});
