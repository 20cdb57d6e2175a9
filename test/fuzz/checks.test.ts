// Each of the fuzzer's checks is shown a healthy run with one thing changed, and must object to it.

import { expect, it } from "vitest";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { planScenario } from "../../sim/index.ts";
import { inconsistencies } from "../../tools/fuzz/checks/consistency.ts";
import { unhealedParts } from "../../tools/fuzz/checks/healing.ts";
import { safetyViolations } from "../../tools/fuzz/checks/safety.ts";
import { excuseFor } from "../../tools/fuzz/excuses/index.ts";
import { observed } from "../../tools/fuzz/observed.ts";

const config = { "auto.offset.reset": "earliest", "max.poll.interval.ms": 20_000 };
const cluster = {
  duration: "135s",
  brokers: 2,
  topics: [{ name: "t", assignment: [[0, 1]] }],
  producers: [{ name: "p", topic: "t", rate: 2, stop: "10s" }],
  groups: [{ name: "g", topics: ["t"], config }],
  timeline: [{ at: "1s", do: "pause", target: "broker-1", for: "1s" }],
};
const mirrored = {
  ...cluster,
  clusters: [{ name: "dr", brokers: 1 }],
  mirrors: [{ name: "m", from: "main", to: "dr", topics: "t" }],
};
const outcomes = new Map(
  [cluster, mirrored].map((scenario) => [scenario, observed(new Simulation(planScenario(scenario)))]),
);

function objectionsTo(scenario, change) {
  const { report, story, events, ...views } = outcomes.get(scenario);
  const outcome = { ...structuredClone({ report, story, events }), ...views };
  change(outcome);
  const plan = planScenario(scenario);
  return [
    ...inconsistencies(outcome, plan),
    ...safetyViolations(outcome, plan),
    ...[...unhealedParts(outcome, plan)].flatMap((part) => (excuseFor(part, outcome, plan) ? [] : part.text)),
  ];
}

/** Changes a field, which must be one that a real run has. */
const set = (path, value) => (outcome) => {
  const names = path.split(".");
  const field = names.pop();
  const owner = names.reduce((parent, name) => parent[name], outcome);
  expect(owner).toHaveProperty([field]);
  owner[field] = value;
};

it("objects to nothing in the healthy runs", () => {
  for (const scenario of outcomes.keys()) expect(objectionsTo(scenario, () => {})).toEqual([]);
});

it.each([
  ["report.records.sent", Number.NaN, "report.records.sent is NaN"],
  ["report.groups.g.reprocessed", -1, "report.groups.g.reprocessed is -1"],
  ["report.verdict.text", "It took undefined", "report.verdict.text says"],
  ["story.0.title", "After NaN s", "story.0 says"],
  ["story.0.detail", "It lasted -3 s", "story.0 says"],
  ["report.partitions.t-0.logStartOffset", 1000, "the offsets of t-0 are out of order"],
  ["report.partitions.t-0.logEndOffset", 0, "the offsets of t-0 are out of order"],
  ["report.partitions.t-0.isr", [0, 7], "the ISR of t-0 has a broker that is no replica"],
  ["report.partitions.t-0.isr", [1], "the leader of t-0 is not in its ISR"],
  ["report.partitions.t-0.leaderlessMs", 1e6, "t-0 was leaderless for longer than the run"],
  ["report.producers.p.latencyMs.p50", 1e5, "the percentiles of p are out of order"],
  ["report.groups.g.endToEndMs.max", 1e6, "the percentiles of g are out of order"],
  ["report.groups.g.processed", 1000, "g processed more than was sent"],
  ["report.groups.g.lag", 1000, "the lag of g is above its greatest"],
  ["report.records.lost", 1, "records were lost, and the verdict is not bad"],
  ["report.producers.p.lost", 1, "p lost records with acks=all"],
  ["report.producers.p.duplicated", 1, "p repeated or reordered records despite idempotence"],
  ["report.producers.p.reordered", 1, "p repeated or reordered records despite idempotence"],
  ["report.partitions.t-0.diverged", true, "the replicas of t-0 diverged"],
  ["report.groups.g.skipped", 1, "g skipped records"],
  ["report.partitions.t-0.leader", null, "t-0 stayed without a leader"],
  ["report.partitions.t-0.isr", [0], "t-0 stayed under-replicated"],
  ["report.records.pending", 1, "records stayed pending"],
  ["report.settled", false, "it did not settle"],
  ["report.groups.g.lag", 1, "g did not catch up"],
])("objects when %s is %j", (path, value, objection) => {
  expect(objectionsTo(cluster, set(path, value))).toContainEqual(expect.stringContaining(objection));
});

it("objects to a mirror that stays behind", () => {
  expect(objectionsTo(mirrored, set("report.mirrors.m.behindMs", 1))).toEqual(["mirror m did not catch up"]);
});
