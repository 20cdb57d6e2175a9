// What random scenarios have found in added consumers, pipelines and mirrors, each at its smallest.

import { afterEach, expect, it, vi } from "vitest";
import { SentStream } from "../../sim/clients/producer/sent-stream.ts";
import { planScenario, simulate } from "../../sim/index.ts";

const earliest = { "auto.offset.reset": "earliest" };
const twoTopics = {
  kafka: "4.1",
  duration: "30s",
  brokers: 1,
  topics: [{ name: "t" }, { name: "u", partitions: 2 }],
  producers: [{ name: "p", topic: "u", rate: 2, stop: "10s", partitioner: "round-robin" }],
};
const readerOfU = (fields) => ({ at: "12s", do: "add-consumer", group: "g", topics: ["u"], ...fields });

afterEach(() => vi.restoreAllMocks());

it("counts no lag in the topic of a consumer that was never added", () => {
  const { events, groups } = simulate({
    ...twoTopics,
    groups: [{ name: "g", topics: ["t"], config: { ...earliest, "group.protocol": "consumer" } }],
    timeline: [readerOfU()],
  });
  expect(events["action-skipped"]).toBe(1);
  expect(groups.g).toMatchObject({ lag: 0, maxLag: 0 });
});

it("counts the lag of an added consumer's topic from its start, even if it never reaches a broker", () => {
  const { groups } = simulate({
    ...twoTopics,
    groups: [{ name: "g", topics: ["t"], config: earliest }],
    timeline: [readerOfU({ config: earliest }), { at: "12s", do: "cut", target: "g-1" }],
  });
  expect(groups.g).toMatchObject({ processed: 0, lag: 20 });
});

it("settles with a consumer that joins no group, and holds only its own partition against it", () => {
  const { settled, groups } = simulate({
    ...twoTopics,
    groups: [{ name: "g", topics: ["u"], consumers: 0, config: earliest }],
    timeline: [readerOfU({ assign: { partition: 0, from: "earliest" } })],
  });
  expect(settled).toBe(true);
  expect(groups.g).toMatchObject({ processed: 10, skipped: 0, lag: 10 });
});

it("refuses a group in which some consumers join and others do not", () => {
  const assigning = readerOfU({ assign: { partition: 0, from: "latest" } });
  const plan = (consumers, timeline) => () =>
    planScenario({ ...twoTopics, groups: [{ name: "g", topics: ["u"], consumers }], timeline });
  expect(plan(1, [assigning])).toThrow(/"g" has members.*"consumers": 0/);
  expect(plan(0, [readerOfU(), assigning])).toThrow(/"g" has members/);
  expect(plan(0, [assigning, readerOfU()])).toThrow(/join no group/);
  expect(plan(0, [assigning, assigning])).not.toThrow();
});

it.each([
  ["kafkajs", { fromBeginning: true }, {}, 1000],
  ["librdkafka", earliest, { "queue.buffering.max.messages": 300 }, 300],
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

it("gives a group that has caught up no offsets in the topic of a consumer that was never added", () => {
  const { groups } = simulate({
    ...twoTopics,
    groups: [{ name: "g", topics: ["t"], caughtUp: true, config: { "group.protocol": "consumer" } }],
    timeline: [readerOfU()],
  });
  expect(groups.g.lag).toBe(0);
});

it("counts as skipped, and not as lag too, what a new owner passes over for want of a commit", () => {
  const { groups } = simulate({
    ...twoTopics,
    producers: [{ name: "p", topic: "u", rate: 2, start: "6s", stop: "10s" }],
    groups: [{ name: "g", topics: ["u"], client: "librdkafka" }],
    timeline: [{ at: "5s", do: "stop", target: "g-0", for: "7s" }],
  });
  expect(groups.g).toMatchObject({ processed: 0, skipped: 8, lag: 0 });
});

const mirrored = {
  ...twoTopics,
  clusters: [{ name: "dr", brokers: 1 }],
  mirrors: [{ name: "m", to: "dr" }],
};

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

it.each([
  ["stops after its records", { maxMessages: 3, config: { ...earliest, "enable.auto.commit": false } }],
  ["joins no group", { assign: { partition: 0, from: "earliest" } }],
])("ends the rolling restart of a consumer that %s", (_, fields) => {
  const { verdict } = simulate({
    ...twoTopics,
    duration: "40s",
    groups: [{ name: "g", topics: ["u"], consumers: 0 }],
    timeline: [readerOfU(fields), { at: "13s", do: "rolling-restart", target: "group:g" }],
  });
  expect(verdict.text).not.toContain("rolling restart");
});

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

it("restarts a kafkajs consumer that was stopped while it waited for its positions", () => {
  const { groups } = simulate({
    duration: "20s",
    brokers: 1,
    network: { latency: "100ms" },
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 5, stop: "10s" }],
    groups: [{ name: "g", topics: ["t"], client: "kafkajs", config: { fromBeginning: true } }],
    timeline: [{ at: "4.5s", do: "stop", target: "g-0", for: "2s" }],
  });
  expect(groups.g).toMatchObject({ processed: 50, lag: 0 });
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
