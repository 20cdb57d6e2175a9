// Each test plays one scenario on releases that Kafka's source says must differ.

import { expect, test } from "vitest";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { planScenario, run, simulate } from "../../sim/index.ts";

test.each([
  ["3.9", {}, 0],
  ["4.1", {}, 2],
  ["4.1", { "metadata.recovery.strategy": "none" }, 0],
])("with its only broker down for 25 s, a producer of %s with %j fails %i sends", (kafka, config, failed) => {
  const { records, findings } = simulate({
    kafka,
    duration: "60s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [
      { name: "p", topic: "t", rate: 10, stop: "50s", config: { "max.block.ms": 10_000, ...config } },
    ],
    timeline: [{ at: "8s", do: "kill", target: "broker-0", for: "25s" }],
  });
  expect(records).toMatchObject({ failed, pending: 0, lost: 0 });
  expect(records.notOffered > 200).toBe(failed > 0);
  expect(findings.some(({ text }) => text.includes("metadata.recovery.strategy=none"))).toBe(failed > 0);
});

test.each([
  ["3.7", [0, 1, 3], true],
  ["3.9", [0, 1, 3], false],
  ["4.3", [0, 1, 3], true],
  ["3.7", [0, 1], true],
  ["4.3", [0, 1], false],
])("on %s, a move to %j with broker 1 dead completes: %s", (kafka, replicas, completes) => {
  const { partitions } = simulate({
    kafka,
    kraft: {},
    duration: "40s",
    brokers: 4,
    topics: [{ name: "t", assignment: [[0, 1, 2]] }],
    timeline: [
      { at: "5s", do: "kill", target: "broker-1" },
      { at: "20s", do: "reassign", partition: "t-0", replicas },
    ],
  });
  expect(partitions["t-0"].replicas.includes(2)).toBe(!completes);
});

test.each([
  ["4.1", false],
  ["4.2", true],
])("of batches above max.message.bytes, a producer of %s gets every record through: %s", (kafka, all) => {
  const config = { "linger.ms": 50, "request.timeout.ms": 1000, "delivery.timeout.ms": 2000 };
  const { records } = simulate({
    kafka,
    duration: "5s",
    brokers: 1,
    topics: [{ name: "t", config: { "max.message.bytes": 5000 } }],
    producers: [{ name: "p", topic: "t", rate: 1000, recordSize: 1000, stop: "500ms", config }],
  });
  expect(records).toMatchObject({ sent: 500, pending: 0, duplicated: 0, reordered: 0 });
  expect(records.failed === 0).toBe(all);
});

test.each([
  ["3.6", ["busy-0", "busy-1"]],
  ["3.7", ["busy-0", "quiet-0"]],
])("when a second member joins on %s, a sticky assignor leaves the first with %j", (kafka, kept) => {
  const { groups } = simulate({
    kafka,
    duration: "30s",
    brokers: 1,
    topics: ["busy", "quiet"].map((name) => ({ name, partitions: 2 })),
    groups: [
      {
        name: "g",
        topics: ["busy", "quiet"],
        config: { "partition.assignment.strategy": "CooperativeStickyAssignor" },
      },
    ],
    timeline: [{ at: "8s", do: "add-consumer", group: "g" }],
  });
  expect(groups.g.assignment["g-0"]).toEqual(kept);
});

test("max.compaction.lag.ms does not roll a topic that is not compacted, so retention finds nothing to delete", () => {
  const { groups } = simulate({
    duration: "7m",
    brokers: 1,
    brokerConfig: { "log.cleaner.max.compaction.lag.ms": 60_000 },
    topics: [{ name: "t", config: { "retention.ms": 120_000 } }],
    producers: [{ name: "p", topic: "t", rate: 1 }],
    groups: [{ name: "g", topics: ["t"], start: "6m", config: { "auto.offset.reset": "earliest" } }],
  });
  expect(groups.g.skipped).toBe(0);
});

const failover = (kafka) =>
  simulate({
    kafka,
    duration: "40s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 50 }],
    groups: [
      { name: "g", topics: ["t"], processingTime: "40ms", config: { "auto.offset.reset": "earliest" } },
    ],
    clusters: [{ name: "dr", brokers: 1, groups: [{ name: "g-dr", topics: ["main.t"], start: "30s" }] }],
    mirrors: [{ name: "m", to: "dr", checkpointInterval: "5s", groups: [{ from: "g", to: "g-dr" }] }],
    timeline: [{ at: "26s", do: "kill", target: "site:main" }],
  });

test.each([
  ["2.5", true],
  ["2.7", false],
  ["3.9", false],
])("after a failover on %s, a slow group's successor skips records: %s", (kafka, skips) => {
  const { groups, assumed } = failover(kafka);
  expect(groups["g-dr"].skipped > 0).toBe(skips);
  expect(assumed.some((text) => text.includes("before 2.7"))).toBe(skips);
});

test("a broker that was cut off from the quorum has to wait for its attempt to connect", () => {
  const { events } = run({
    kafka: "4.1",
    duration: "60s",
    brokers: 1,
    topics: [{ name: "t" }],
    timeline: [{ at: "10s", do: "cut", target: "broker-0", from: "controllers", for: "30s" }],
  });
  expect(events.find(({ type }) => type === "broker-registered").atMs).toBeGreaterThan(42_000);
});

test.each([
  ["4.1", ["STALE_MEMBER_EPOCH"]],
  ["4.3", []],
])("on %s, a member that commits all the time while another joins meets %j", (kafka, errors) => {
  const { events } = run({
    kafka,
    duration: "14s",
    brokers: 3,
    network: { latency: "10ms" },
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 100 }],
    groups: [
      { name: "g", topics: ["t"], commit: "after-processing", config: { "group.protocol": "consumer" } },
    ],
    timeline: [{ at: "3s", do: "add-consumer", group: "g" }],
  });
  expect(events.filter(({ type }) => type === "commit-failed").map(({ error }) => error)).toEqual(errors);
});

test.each([
  [[], 0],
  [["controller-1", "controller-2"], 5],
])("with %j dead, a quorum leader that is stopped waits %i s for a successor", (dead, seconds) => {
  const plan = planScenario({
    kafka: "4.1",
    duration: "12s",
    brokers: 1,
    timeline: [
      ...dead.map((target) => ({ at: "2s", do: "kill", target })),
      { at: "2s", do: "stop", target: "controller-0" },
    ],
  });
  const states = new Map();
  const simulation = new Simulation(plan, {
    state: (fact) => fact.type === "process" && states.set(fact.node, fact.state),
  });
  const isDownAt = (second) => {
    simulation.runUntil(second * 1e6);
    return states.get("controller-0") === "stopped";
  };
  expect([isDownAt(2 + seconds), isDownAt(4 + seconds)]).toEqual([false, true]);
});

test.each([
  ["0.9", 0],
  ["0.10", 5],
])("of five records above max.partition.fetch.bytes, a consumer of %s processes %i", (kafka, processed) => {
  const config = { "max.partition.fetch.bytes": 1000, "auto.offset.reset": "earliest" };
  const { report, story } = run({
    kafka,
    duration: "10s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 5, recordSize: 2000, stop: "1s" }],
    groups: [{ name: "g", topics: ["t"], config }],
  });
  expect(report.groups.g.processed).toBe(processed);
  expect(story.some(({ title }) => title === "g-0 is stuck at offset 0 of t-0")).toBe(processed === 0);
});

test.each([
  ["java-1.1", false],
  ["java-2.0", true],
])("when five requests time out together, the retries of %s are reordered: %s", (client, isReordered) => {
  const config = { acks: "all", retries: 5, "request.timeout.ms": 2000 };
  const { records } = simulate({
    kafka: "2.8",
    duration: "10s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", client, rate: 50, keys: 1, stop: "2.1s", config }],
    timeline: [{ at: "2s", do: "cut", target: "p", from: "brokers", for: "1.7s" }],
  });
  expect(records).toMatchObject({ failed: 0, pending: 0 });
  expect(records.reordered > 0).toBe(isReordered);
});

test.each([
  ["0.10", 28, 34],
  ["2.8", 0.5, 5],
  ["3.9", 0.3, 1.6],
])("while it fetches from a paused leader, a broker of %s takes %d to %d s to stop", (kafka, least, most) => {
  const plan = planScenario({
    kafka,
    duration: "40s",
    brokers: 3,
    controller: 2,
    brokerConfig: { "zookeeper.session.timeout.ms": 40_000 },
    topics: [{ name: "t", assignment: [[0, 1]] }],
    timeline: [
      { at: "2s", do: "pause", target: "broker-0" },
      { at: "3s", do: "stop", target: "broker-1" },
    ],
  });
  let state: string;
  const simulation = new Simulation(plan, {
    state: (fact) => {
      if (fact.type === "process" && fact.node === "broker-1") state = fact.state;
    },
  });
  const stateAfter = (seconds) => {
    simulation.runUntil((3 + seconds) * 1e6);
    return state;
  };
  expect([stateAfter(least), stateAfter(most)]).toEqual(["stopping", "stopped"]);
});
