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
