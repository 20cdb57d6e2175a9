// What random scenarios have found in added consumers, each at its smallest.

import { expect, it } from "vitest";
import { planScenario, simulate } from "../../../sim/index.ts";
import { twoTopics } from "./clusters.ts";

const earliest = { "auto.offset.reset": "earliest" };
const readerOfU = (fields) => ({ at: "12s", do: "add-consumer", group: "g", topics: ["u"], ...fields });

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

const _mirrored = {
  ...twoTopics,
  clusters: [{ name: "dr", brokers: 1 }],
  mirrors: [{ name: "m", to: "dr" }],
};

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
