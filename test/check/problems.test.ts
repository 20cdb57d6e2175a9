// The problems of a check, their scenarios and their remedies.

import { expect, it } from "vitest";
import { applySettings, check, readCluster, type Scenario, simulate } from "../../sim/index.ts";
import { falseClaims } from "../../tools/check/claims.ts";
import { randomCluster } from "../../tools/check/random-cluster.ts";
import { isThorough } from "../thorough.ts";

it("fails acks=1 as it is written, and names the line", () => {
  const text = `{
    "kafka": "4.1", "duration": "1m", "brokers": 3,
    "brokerConfig": { "min.insync.replicas": 2 },
    "topics": [{ "name": "orders", "partitions": 3, "replicationFactor": 3 }],
    "producers": [{ "name": "p", "topic": "orders", "rate": 10,
      "config": { "acks": 1, "sasl.jaas.config": "password=hunter2" } }]
  }`;
  const { scenario, origins } = readCluster([{ name: "review.json", text }]);
  const summary = check(scenario, { origins });
  expect(summary).toMatchObject({
    status: "fail",
    topics: { orders: { durable: "fail", writable: "pass", readable: "pass" } },
    problems: [
      {
        promise: "durable",
        topics: ["orders"],
        remedy: { set: ["producers.p.config.acks=all"], file: "review.json", line: 6 },
      },
    ],
  });
  const [{ text: told, remedy, scenario: shown }] = summary.problems;
  expect(told).toMatch(`${simulate(shown).records.lost} acknowledged records were lost`);
  expect(remedy.price.after.latencyMs).toBeGreaterThan(remedy.price.before.latencyMs);
  expect(summary.faults.filter(({ struck }) => struck === 0)).toEqual([]);
  expect(JSON.stringify(summary)).not.toContain("hunter2");

  // The test of these claims can itself fail.
  const useless = { ...summary.problems[0], remedy: { ...remedy, set: ["linger.ms=1"] } };
  expect(falseClaims(scenario, { ...summary, problems: [useless] }, 0).join()).toMatch(
    /remedy leaves it.*leaves the harm/,
  );
  expect(falseClaims(scenario, { ...summary, status: "pass" }, 40).join()).toContain("explore finds more");
});

it.runIf(isThorough)("finds one partition with two replicas in one rack among 1,500", () => {
  const assignment = Array.from({ length: 1500 }, (_, index) => [0, 1, 2].map((step) => (index + step) % 6));
  const scenario: Scenario = {
    kafka: "4.1",
    duration: "1m",
    brokers: [0, 1, 2, 3, 4, 5].map((id) => ({ id, rack: "abc"[id % 3] })),
    brokerConfig: { "min.insync.replicas": 2 },
    topics: [
      { name: "fine", partitions: 6, replicationFactor: 3 },
      { name: "app.events", assignment: assignment.with(1234, [4, 1, 0]) },
    ],
  };
  const { topics, problems } = check(scenario);
  expect([topics.fine.writable, topics["app.events"].writable]).toEqual(["pass", "fail"]);
  expect(problems).toMatchObject([
    {
      text: expect.stringMatching(/^app.events-1234 has more than one replica in one rack. When rack b /),
      remedy: { set: [expect.stringMatching(/^topics.app.events.assignment.1234=\[4,0,[25]\]$/)] },
    },
  ]);
  const [{ scenario: shown, remedy }] = problems;
  expect([simulate(shown).status, simulate(applySettings(shown, remedy.set)).status]).toEqual([
    "fail",
    "pass",
  ]);
});

const slowClusters = [
  [138, "a second cause shows only beside another topic"],
  [182, "the producer gives up at once instead of stalling"],
  [154, "the remedy saves the records, though the partition still goes offline"],
];

// `npm run try-check random` has 200.
it.each([
  [37, "acks=all for one topic would stop the writes to another"],
  ...(isThorough ? slowClusters : []),
])("gives remedies that work, each on its own, for cluster %i, where %s", (seed) => {
  const scenario = randomCluster(seed);
  const summary = check(scenario);
  expect(summary.problems.map(({ remedy }) => remedy?.set.length)).not.toContain(undefined);
  expect(falseClaims(scenario, summary, 0)).toEqual([]);
});

it("proves under the full load a remedy for what only that load shows", () => {
  const [{ remedy }] = check({
    kafka: "4.1",
    duration: "1m",
    brokers: 3,
    brokerConfig: { "min.insync.replicas": 2, "log.retention.hours": 72 },
    topics: [{ name: "app.config.updates", replicationFactor: 3, config: { "segment.ms": 86_400_000 } }],
    producers: [
      {
        name: "a.config.b",
        topic: "app.config.updates",
        rate: 100,
        recordSize: "1KB",
        config: { "buffer.memory": 500_000, "max.block.ms": 1000 },
      },
    ],
  }).problems;
  expect(remedy.set).toEqual(["producers.a.config.b.config.buffer.memory=33554432"]);
});
