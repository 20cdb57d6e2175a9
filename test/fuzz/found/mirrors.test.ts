// What random scenarios have found in mirrors and pipelines, each at its smallest.

import { afterEach, expect, it, vi } from "vitest";
import { SentStream } from "../../../sim/clients/producer/sent-stream.ts";
import { run, simulate } from "../../../sim/index.ts";
import { oneTopic, twoTopics } from "./clusters.ts";

const mirrored = {
  ...twoTopics,
  clusters: [{ name: "dr", brokers: 1 }],
  mirrors: [{ name: "m", to: "dr" }],
};

afterEach(() => vi.restoreAllMocks());

it("does not call a mirror behind for records that its source has lost", () => {
  const { records, mirrors } = simulate({
    duration: "20s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 1, stop: "10s", config: { acks: 0 } }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr" }],
    // The broker then refuses these records without a key, and acks=0 never hears of it.
    timeline: [{ at: "5s", do: "set-config", topic: "t", config: { "cleanup.policy": "compact" } }],
  });
  expect(records.lost).toBeGreaterThan(0);
  expect(mirrors.m.behindMs).toBe(0);
});

it("does not call a mirror behind for records that retention deleted before it joined", () => {
  const { mirrors } = simulate({
    duration: "30s",
    brokers: 1,
    brokerConfig: { "log.retention.check.interval.ms": 1000, "log.initial.task.delay.ms": 1000 },
    topics: [{ name: "t", existing: "5KB", config: { "retention.ms": 2000 } }],
    producers: [{ name: "p", topic: "t", rate: 1, stop: "1s" }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr", version: 1, start: "10s" }],
  });
  expect(mirrors.m.missing).toBeGreaterThan(0);
  expect(mirrors.m.behindMs).toBe(0);
});

it("does not call a mirror behind for records that it has dropped", () => {
  const { mirrors } = simulate({
    duration: "20s",
    brokers: 1,
    topics: [{ name: "t", existing: "5KB", config: { "segment.bytes": 500 } }],
    producers: [{ name: "p", topic: "t" }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr", abortOnSendFailure: false }],
  });
  expect(mirrors.m).toMatchObject({ failed: 50, behindMs: 0 });
});

it("does not call a mirror behind for records that it has skipped", () => {
  const { mirrors, findings } = simulate({
    duration: "30s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 5, stop: "2s" }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr", version: 1, start: "5s" }],
  });
  expect(mirrors.m).toMatchObject({ missing: 10, behindMs: 0 });
  expect(findings.map(({ kind }) => kind)).toContain("skipped");
});

it("keeps a pipeline whose sends block to max.poll.records, so that it polls in time", () => {
  const { report } = run({
    ...oneTopic,
    duration: "60s",
    network: { latency: "20ms" },
    producers: [{ name: "p", topic: "t", rate: 5000, stop: "1s" }],
    topics: [{ name: "t" }, { name: "out" }],
    groups: [
      {
        name: "g",
        topics: ["t"],
        config: { "auto.offset.reset": "earliest", "max.poll.interval.ms": 8000 },
        writesTo: { topic: "out", config: { "batch.size": 500, "buffer.memory": 3000 } },
      },
    ],
  });
  expect(report.groups.g).toMatchObject({ rebalances: 1, reprocessed: 0, lag: 0 });
  expect(report.groups.g.processed).toBeGreaterThan(4000);
});

it("creates a pipeline's output topic on first use", () => {
  const { groups } = simulate({
    ...oneTopic,
    brokerConfig: { "auto.create.topics.enable": true },
    producers: [{ name: "p", topic: "t", rate: 2, stop: "5s" }],
    groups: [
      { name: "g", topics: ["t"], config: { "auto.offset.reset": "earliest" }, writesTo: { topic: "out" } },
    ],
  });
  expect(groups.g.output.written).toBe(10);
});

it.each([
  ["kafkajs", { fromBeginning: true }, {}, 1000],
  ["librdkafka", { "auto.offset.reset": "earliest" }, { "queue.buffering.max.messages": 300 }, 300],
])("holds back a pipeline of %s whose output is throttled", (client, config, ofOutput, most) => {
  const { producers } = simulate({
    duration: "6s",
    brokers: 1,
    topics: [{ name: "t", existing: "2TB" }, { name: "out" }],
    groups: [{ name: "g", topics: ["t"], client, config, writesTo: { topic: "out", config: ofOutput } }],
    quotas: [{ client: "*", producer_byte_rate: "100B/s" }],
  });
  expect(producers.g.sent - producers.g.acked).toBe(most);
});

it("lists only a few of many keys to mirror a few records", () => {
  const key = vi.spyOn(SentStream.prototype, "key");
  const { mirrors } = simulate({
    duration: "15s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 2, keys: 20_000, stop: "10s" }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr" }],
  });
  expect(mirrors.m.copied).toBe(20);
  expect(key.mock.calls.length).toBeLessThan(2000);
});

it("does not call a mirror behind for copies that its target has lost", () => {
  const { mirrors, verdict } = simulate({
    ...mirrored,
    timeline: [{ at: "12s", do: "power-off", cluster: "dr", target: "broker-0", for: "1s" }],
  });
  expect(mirrors.m).toMatchObject({ missing: 20, behindMs: 0 });
  expect(verdict.severity).toBe("bad");
});

it("lets a group that takes over miss nothing of a topic that neither it nor the source's group reads", () => {
  const missedIf = (topic) =>
    simulate({
      ...mirrored,
      groups: [{ name: "g", topics: [topic], consumers: 0 }],
      clusters: [{ name: "dr", brokers: 1, groups: [{ name: "h", topics: ["main.t"] }] }],
      mirrors: [{ name: "m", to: "dr", groups: [{ from: "g", to: "h" }] }],
    }).mirrors.m.groups.h.missed;
  expect([missedIf("t"), missedIf("u")]).toEqual([0, 20]);
});

it("asks a mirror's target again for the partitions that it refused while a broker was down", () => {
  const missingAfter = (duration) =>
    simulate({
      ...mirrored,
      duration,
      exact: true,
      producers: [
        {
          name: "p",
          topic: "t",
          rate: 2,
          start: "30s",
          stop: "40s",
          partitioner: "round-robin",
          config: { "metadata.max.age.ms": 1000 },
        },
      ],
      clusters: [{ name: "dr", brokers: 2, kafka: "3.9" }],
      mirrors: [{ name: "m", to: "dr", start: "10s" }],
      timeline: [
        { at: "1s", do: "add-partitions", topic: "t", total: 2 },
        { at: "1s", do: "stop", cluster: "dr", target: "broker-1", for: "20s" },
      ],
    }).mirrors.m.missing;
  expect(missingAfter("100s")).toBeGreaterThan(0);
  expect(missingAfter("630s")).toBe(0);
});

it("does not call a mirror behind for records that it had in hand when it died, and then jumped over", () => {
  const { mirrors } = simulate({
    ...mirrored,
    kafka: "3.9",
    duration: "80s",
    producers: [{ name: "p", topic: "t", rate: 2, start: "5s", stop: "15s" }],
    mirrors: [{ name: "m", to: "dr", version: 1 }],
    timeline: [
      { at: "6s", do: "cut", target: "m-0", from: "dr/broker-0", for: "6s" },
      { at: "10s", do: "kill", target: "m-0", for: "10s" },
    ],
  });
  expect(mirrors.m.missing).toBeGreaterThan(15);
  expect(mirrors.m.behindMs).toBe(0);
});
