// When a broker comes back, as real clusters gave it.

import { expect, test } from "vitest";
import { at, play } from "./play.ts";

const SEEDS = [1, 2, 3, 4, 5];
const kraft = { kafka: "4.1", kraft: { controllers: 3 }, machine: { profile: "two-cores" } };

test.each(SEEDS)(
  "a broker that was cut off from the quorum for 30 s returns 6 to 9 s later, seed %i",
  (seed) => {
    const cut = at("10s", "cut", "broker-0", { from: ["controllers"], for: "30s" });
    const [{ atMs }] = play([cut], { ...kraft, seed }).events("broker-registered");
    expect(atMs).toBeGreaterThan(46_000);
    expect(atMs).toBeLessThan(49_000);
  },
);

test.each(SEEDS)("a lone broker's session ends 9 s after it was told to stop, seed %i", (seed) => {
  const timeline = [at("10s", "stop", "broker-0"), at("14s", "start", "broker-0")];
  const { events } = play(timeline, { ...kraft, seed, brokers: 1, topics: [{ name: "orders" }] });
  expect(events("broker-fenced")[0].atMs).toBeLessThan(10_200);
  // It tries to register every 2 s.
  expect(events("leader-elected")[0].atMs).toBeGreaterThan(19_000);
  expect(events("leader-elected")[0].atMs).toBeLessThan(21_500);
});

test.each(SEEDS)(
  "an ISR change that an expired controller drops holds up the next for 30 s, seed %i",
  (seed) => {
    const { events } = play(
      [at("10s", "pause", "broker-2", { for: "30s" }), at("13s", "stop", "broker-0", { for: "45s" })],
      {
        seed,
        duration: "80s",
        topics: [
          {
            name: "orders",
            assignment: [
              [0, 1, 2],
              [2, 0, 1],
            ],
          },
        ],
        producers: [{ name: "p", topic: "orders", rate: 5, keys: 20 }],
      },
    );
    const returnedS = (name) =>
      Math.round(events("isr-expanded").findLast(({ partition }) => partition === name).atMs / 1000);
    expect(returnedS("orders-0")).toBeLessThan(63);
    expect(returnedS("orders-1")).toBe(70);
  },
);

test("a broker that has raced for /controller beats one that has not", () => {
  const timeline = [at("1s", "stop", "broker-2", { for: "2s" }), at("15s", "stop", "controller")];
  const winners = SEEDS.map((seed) => play(timeline, { seed }).events("controller-elected")[1].node);
  expect(winners).not.toContain("broker-2");
});

test("a producer whose connections are all full still learns of a new leader", () => {
  const { report, events } = play([at("1s", "kill", "broker-0")], {
    ...kraft,
    duration: "15s",
    network: { latency: "20ms" },
    topics: [{ name: "orders", partitions: 3, replicationFactor: 3 }],
    producers: [{ name: "p", topic: "orders", rate: 600, keys: 30, config: { "linger.ms": 0 } }],
  });
  expect(1000 + report.producers.p.longestStallMs).toBeLessThan(events("leader-elected")[0].atMs + 2000);
});

test.each([
  ["2.0", true],
  ["2.1", false],
])("on %s, a request to a cut-off broker holds up the election: %s", (kafka, waits) => {
  const timeline = [at("1s", "cut", "broker-0"), at("2s", "stop", "broker-1", { for: "1s" })];
  const { events } = play(timeline, { kafka });
  const { atMs } = events("leader-elected").find(({ partition }) => partition === "orders-0");
  expect(atMs - events("session-expired")[0].atMs > 3000).toBe(waits);
});

test.each([
  [2, "REQUEST_TIMED_OUT"],
  [2000, "NETWORK_EXCEPTION"],
])("a Java 2.8 producer of %i records a second first meets %s from a stalled leader", (rate, error) => {
  const config = { acks: "all", "request.timeout.ms": 3000 };
  const { report } = play([at("1001ms", "pause", "broker-1")], {
    kafka: "2.8",
    duration: "4600ms",
    producers: [{ name: "p", topic: "orders", rate, config }],
    machine: { profile: "two-cores" },
  });
  expect(Object.keys(report.producers.p.errors)).toEqual([error]);
});

test.each([
  ["1.0", true],
  ["1.1", false],
])("on %s, a fetch from a silent leader keeps its successor from the clients: %s", (kafka, waits) => {
  const producers = [{ name: "p", topic: "orders", rate: 5, config: { "request.timeout.ms": 2000 } }];
  const { report } = play([at("1s", "pause", "broker-0")], { kafka, producers });
  expect(report.records.failed > 5 * 20).toBe(waits);
});

test.each([
  { kafka: "4.1", endsAtFence: false },
  { kafka: "3.4", endsAtFence: true },
])(
  "on $kafka, a follower that restarts at once holds up acks=all until it is fenced: $endsAtFence",
  (each) => {
    const { report, events } = play([at("5s", "kill", "broker-1", { for: "1s" })], {
      kafka: each.kafka,
      kraft: { controllers: 3 },
      duration: "20s",
      producers: [{ name: "p", topic: "orders", rate: 20 }],
    });
    const fencedMs = events("broker-fenced")[0].atMs;
    expect(fencedMs).toBeGreaterThan(12_000);
    expect(5000 + report.producers.p.longestStallMs > fencedMs - 100).toBe(each.endsAtFence);
  },
);

test("the periodic check for expired sessions has no fixed phase, and a new process need not wait for it", () => {
  const silences = (rest) =>
    [...SEEDS, 6, 7, 8].map((seed) => {
      const { events } = play([at("5s", "kill", "broker-1", rest)], { ...kraft, seed, duration: "20s" });
      return events("broker-fenced")[0];
    });
  const [down, back] = [silences({}), silences({ for: "1s" })];
  expect(new Set(down.map(({ atMs }) => Math.round(atMs / 50))).size).toBeGreaterThan(4);
  expect(back.some(({ atMs }, index) => atMs < down[index].atMs - 100)).toBe(true);
  for (const { silentMs } of back) expect(silentMs).toBeGreaterThanOrEqual(9000);
});

test("the followers of a killed quorum leader often split the vote, and often do not", () => {
  const isSplit = (seed) => {
    const { events } = play([at("2s", "kill", "controller")], { ...kraft, seed, duration: "10s" });
    return events("controller-elected")[0].atMs > 4500;
  };
  const splits = Array.from({ length: 20 }, (_, seed) => seed + 1).filter(isSplit);
  expect(splits.length).toBeGreaterThan(7);
  expect(splits.length).toBeLessThan(18);
});
