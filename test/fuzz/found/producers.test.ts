// What random scenarios have found in producers, each at its smallest.

import { expect, it, vi } from "vitest";
import { run, simulate } from "../../../sim/index.ts";
import { Channel } from "../../../sim/rpc/channel.ts";
import { oneTopic } from "./clusters.ts";

it.each([
  [500, true],
  [1500, false],
])(
  "with connections.max.idle.ms at %d, closes a connection that is used once a second: %s",
  (idleMs, closes) => {
    const disconnect = vi.spyOn(Channel.prototype, "disconnect");
    simulate({
      duration: "11s",
      brokers: 1,
      topics: [{ name: "t" }],
      producers: [{ name: "p", topic: "t", config: { "connections.max.idle.ms": idleMs } }],
      timeline: [{ at: "1s", do: "produce", producer: "p", count: 1, repeat: { every: "1s" } }],
    });
    // The connection to the bootstrap server goes idle either way.
    expect(disconnect.mock.calls.length > 1).toBe(closes);
    disconnect.mockRestore();
  },
);

it("wakes a sticky producer whose only partition had no leader when it first looked", () => {
  const { records } = simulate({
    seed: 423304,
    duration: 170000,
    brokers: [{ id: 0 }, { id: 2 }, { id: 3 }],
    topics: [{ name: "t0", replicationFactor: 3 }],
    producers: [{ name: "p0", topics: ["t0"], rate: 1, stop: "35s", config: { "max.block.ms": 0 } }],
    timeline: [
      { do: "cut", target: "broker-3", at: 982, for: 4000 },
      { do: "kill", at: 1216, target: "followers:t0-0", for: 25000 },
      { do: "power-off", at: 3131, target: "p0", for: 2000 },
      { do: "kill", target: "broker-3", at: 5248, for: 2000 },
    ],
  });
  expect([records.pending, records.acked > 0]).toEqual([0, true]);
});

it("shows the duplicates that an idempotent producer's new epoch can make", () => {
  const config = { "request.timeout.ms": 1000, "delivery.timeout.ms": 5000 };
  const reportOf = (seed) =>
    simulate({
      seed,
      duration: 70000,
      brokers: [{ id: 1 }],
      network: { loss: 0.35 },
      producers: [{ name: "p0", topics: ["t0"], rate: 5, arrivals: "poisson", config }],
    });
  // Few runs have one.
  const seed = Array.from({ length: 200 }, (_, index) => 20 + index).find(
    (each) => reportOf(each).records.duplicated > 0,
  );
  expect(reportOf(seed).findings[0].text).toContain("started its sequence numbers again");
});

it("expires librdkafka's overdue records when their request times out, and does not send them for ever", () => {
  const { report } = run({
    ...oneTopic,
    duration: "30s",
    network: { latency: "200ms" },
    producers: [
      {
        name: "p",
        topic: "t",
        client: "librdkafka",
        rate: 5,
        stop: "8s",
        config: { "delivery.timeout.ms": 2500 },
      },
    ],
    timeline: [{ at: "5s", do: "slow", target: "broker-1", network: { latency: "900ms" } }],
  });
  expect(report.records.failed).toBeGreaterThan(0);
  expect(report.records.pending).toBe(0);
});

it("ends a kafkajs send to a partition that its topic no longer has", () => {
  const { report } = run({
    ...oneTopic,
    duration: "60s",
    topics: [{ name: "t", partitions: 3 }],
    producers: [{ name: "p", topic: "t", client: "kafkajs", rate: 20, keys: 9, stop: "10s" }],
    timeline: [{ at: "5s", do: "delete-topic", topic: "t" }],
  });
  expect(report.records.pending).toBe(0);
});

it("connects at last although the backoff takes up most of each request's timeout", () => {
  const { records } = simulate({
    seed: 138_663,
    duration: "60s",
    kafka: "3.5",
    kraft: {},
    brokers: [{ id: 0 }, { id: 1, network: { latency: "150ms" } }],
    producers: [
      {
        name: "p",
        topic: "t",
        rate: 2,
        stop: "16s",
        config: { "request.timeout.ms": 1000, "transactional.id": "p0" },
      },
    ],
    timeline: [{ at: 1662, do: "rolling-restart", how: "kill" }],
  });
  expect(records.pending).toBe(0);
});

it("gives a request its whole timeout once a distant broker's connection is ready", () => {
  const { records } = simulate({
    seed: 184_475,
    duration: "30s",
    brokers: [{ id: 0 }, { id: 2, network: { latency: "150ms" } }],
    producers: [
      {
        name: "p",
        topic: "t",
        rate: 1,
        stop: "5s",
        client: "librdkafka",
        config: { "socket.timeout.ms": 1000, "transactional.id": "p0" },
      },
    ],
  });
  expect(records.acked).toBe(5);
});

it.each([
  ["3.9", 5, ["lost-implicit-ack"]],
  ["3.9", 1, []],
  ["2.4", 5, []],
])(
  "under Kafka %s with %d requests in flight, loses an idempotent librdkafka's first batch: %j",
  (kafka, inFlight, losses) => {
    const config = { "enable.idempotence": true, "max.in.flight.requests.per.connection": inFlight };
    const { records, findings } = simulate({
      ...oneTopic,
      kafka,
      duration: "30s",
      topics: [{ name: "t", assignment: [[0, 1]], config: { "min.insync.replicas": 2 } }],
      producers: [{ name: "p", topic: "t", client: "librdkafka", config }],
      // The first batch is refused, and the second is on its way before the producer hears of that.
      timeline: [
        { at: "1s", do: "stop", target: "broker-1" },
        { at: "9s", do: "slow", target: "p", network: { latency: "1s" }, for: "8s" },
        { at: "10s", do: "produce", producer: "p", count: 1 },
        { at: "11s", do: "produce", producer: "p", count: 1 },
        { at: "11.5s", do: "set-config", topic: "t", config: { "min.insync.replicas": 1 } },
      ],
    });
    expect(records.pending).toBe(0);
    expect(findings.map(({ kind }) => kind).filter((kind) => kind.startsWith("lost-"))).toEqual(losses);
  },
);

it("keeps an idempotent librdkafka from a new leader until the old one has answered", () => {
  const config = { "enable.idempotence": true, "topic.metadata.refresh.interval.ms": 5000 };
  const send = (at, topic, every, times) => ({
    at,
    do: "produce",
    producer: "p",
    topic,
    count: 1,
    repeat: { every, times },
  });
  const { records } = simulate({
    kafka: "4.1",
    duration: "40s",
    brokers: 3,
    topics: [
      { name: "t", assignment: [[0, 1, 2]] },
      { name: "u", assignment: [[2]] },
    ],
    producers: [{ name: "p", topics: ["u", "t"], client: "librdkafka", config }],
    timeline: [
      send("1s", "u", "1s", 25),
      { at: "2s", do: "pause", target: "broker-0", for: "25s" },
      send("2.5s", "t", "20s", 2),
    ],
  });
  expect(records).toMatchObject({ acked: 27, pending: 0, reordered: 0 });
});

it("blames kafkajs for the records that a leader takes for a retry", () => {
  const { findings } = simulate({
    ...oneTopic,
    producers: [
      {
        name: "p",
        topic: "t",
        client: "kafkajs",
        rate: 1,
        config: { idempotent: true, requestTimeout: 1000, "retry.retries": 1 },
      },
    ],
    timeline: [{ at: "5s", do: "pause", target: "broker-1", for: "5s" }],
  });
  expect(findings[0].kind).toBe("lost-reused-sequence");
});

it.each(["java", "librdkafka"])("lets %s go on after a batch succeeds that it had renumbered", (client) => {
  const { records } = simulate({
    ...oneTopic,
    network: { latency: "200ms" },
    topics: [{ name: "t", config: { "cleanup.policy": "compact" } }],
    producers: [
      { name: "p", topic: "t", client, keys: 1, config: { "enable.idempotence": true, "batch.size": 1 } },
    ],
    // The first is refused for want of a key while the second is in flight.
    timeline: [
      { at: "5s", do: "produce", producer: "p", records: [{ value: "no key" }] },
      { at: "5.1s", do: "produce", producer: "p", count: 1 },
      { at: "10s", do: "produce", producer: "p", count: 1 },
    ],
  });
  expect(records).toMatchObject({ failed: 1, acked: 2, lost: 0, duplicated: 0 });
});
