// What random scenarios have found in groups, each at its smallest.

import { expect, it } from "vitest";
import { run, simulate } from "../../../sim/index.ts";
import { oneTopic } from "./clusters.ts";

it.each([
  ["at once", []],
  ["only when a dead broker is back", [{ at: "1s", do: "stop", target: "broker-2" }]],
])("calls a group stable whose topic is deleted %s", (_, faults) => {
  const { report, events } = run({
    ...oneTopic,
    brokerConfig: { "auto.create.topics.enable": false },
    groups: [{ name: "g", topics: ["t"] }],
    timeline: [...faults, { at: "10s", do: "delete-topic", topic: "t" }],
  });
  expect(events.findLast(({ type }) => type === "rebalance-finished")).toMatchObject({
    generation: 2,
    unowned: 0,
  });
  expect(report.settled).toBe(true);
});

it.each(["power-off", "kill"])("starts a late consumer only once its %s is over", (verb) => {
  const { report, events } = run({
    ...oneTopic,
    groups: [{ name: "g", topics: ["t"], start: "2s" }],
    timeline: [{ at: "1s", do: verb, target: "g-0", for: "5s" }],
  });
  expect(events.find(({ type }) => type === "member-joined")?.atMs).toBeGreaterThan(6000);
  expect(report.settled).toBe(true);
});

it("lets a KIP-848 coordinator that lost the end of its log count a generation again", () => {
  const { events } = run({
    seed: 165436,
    duration: 70000,
    kafka: "4.3",
    brokers: [{ id: 0 }, { id: 1 }],
    brokerConfig: { "unclean.leader.election.enable": true },
    topics: [{ name: "t0", partitions: 40 }],
    groups: [
      {
        name: "g0",
        topics: ["t0"],
        consumers: 3,
        config: { "group.protocol": "consumer", "request.timeout.ms": 700 },
      },
    ],
    chaos: { count: 6 },
    timeline: [
      { do: "stop", target: "g0-0", at: 9060, for: 6323 },
      { do: "power-off", target: "g0-1", at: 15283, for: 6323 },
      { do: "kill", target: "g0-0", at: 6010, for: 300 },
    ],
  });
  expect(events).toContainEqual(
    expect.objectContaining({ type: "coordinator-moved", reason: "unclean-election" }),
  );
});

it("leaves a consumer that was refused out of its group's rolling restart", () => {
  const { settled } = simulate({
    kafka: "4.1",
    brokers: 3,
    duration: "60s",
    topics: [{ name: "t" }, { name: "u" }],
    groups: [{ name: "g", topics: ["t"], config: { "group.protocol": "consumer" } }],
    timeline: [
      { at: "1s", do: "add-consumer", group: "g", topics: ["u"] },
      { at: "2s", do: "rolling-restart", target: "group:g" },
    ],
  });
  expect(settled).toBe(true);
});

it("adds no member of another protocol while the group's own members are down", () => {
  const { events } = simulate({
    ...oneTopic,
    kafka: "4.1",
    groups: [{ name: "g", topics: ["t"], config: { "group.protocol": "consumer" } }],
    timeline: [
      { at: "5s", do: "stop", target: "group:g", for: "5s" },
      { at: "8s", do: "add-consumer", group: "g", topics: ["t"], config: { "group.protocol": "classic" } },
    ],
  });
  expect(events["action-skipped"]).toBe(1);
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

it("waits for no second round in a kafkajs group whose topic came back with fewer partitions", () => {
  const { report, events } = run({
    ...oneTopic,
    duration: "60s",
    topics: [{ name: "t", partitions: 3 }],
    groups: [{ name: "g", topics: ["t"], client: "kafkajs" }],
    timeline: [{ at: "10s", do: "delete-topic", topic: "t" }],
  });
  expect(events.findLast(({ type }) => type === "rebalance-finished")).toMatchObject({ unowned: 0 });
  expect(report.settled).toBe(true);
});

it("counts an earlier leader's replaced records as at risk, and not as skipped, while every replica is down", () => {
  const report = simulate({
    kafka: "4.1",
    duration: "22s",
    brokers: 3,
    topics: [{ name: "t", assignment: [[0, 1]] }],
    producers: [{ name: "p", topic: "t", rate: 50, config: { acks: 1 } }],
    groups: [{ name: "g", topics: ["t"], config: { "auto.offset.reset": "earliest" } }],
    timeline: [
      { at: "4s", do: "cut", target: "broker-0", from: ["brokers"] },
      { at: "6s", do: "set-rate", producer: "p", rate: 2 },
      { at: "6s", do: "kill", target: "broker-0" },
      { at: "20s", do: "kill", target: "broker-1" },
    ],
  });
  expect(report.records.atRisk).toBe(100);
  expect(report.groups.g.skipped).toBe(0);
});
