import { expect, test } from "vitest";
import { Judge } from "../../sim/index.ts";

const kill = { at: "8s", do: "kill", target: "leader:orders-0", for: "25s" };
const cluster = {
  kafka: "3.9",
  duration: "65s",
  brokers: 3,
  topics: [{ name: "orders", partitions: 2, replicationFactor: 3 }],
  producers: [{ name: "checkout", topic: "orders", rate: 5, keys: 10, start: "4s" }],
  groups: [{ name: "billing", topics: ["orders"] }],
  timeline: [kill],
};
const judgementOf = (changes) => new Judge().judge({ scenario: { ...cluster, ...changes } }).judgement;

test("a run that has settled ends early, with the judgement that the whole run gets", () => {
  const { simulatedMs, ...early } = judgementOf({});
  expect(simulatedMs).toBeLessThan(55_000);
  expect(judgementOf({ exact: true })).toEqual({ ...early, simulatedMs: 65_000 });
});

test.each([
  ["a later fault", { timeline: [kill, { at: "60s", do: "pause", target: "broker-1", for: "1ms" }] }],
  ["a fault that never ends", { timeline: [{ ...kill, for: undefined }] }],
  ["a goal", { expect: { records: { acked: { atLeast: 300 } } } }],
  [
    "a preferred leader that is due back",
    { duration: "60s", brokerConfig: { "leader.imbalance.check.interval.seconds": 52 } },
  ],
  ["a disk that fills", { disk: { capacity: "100KB" } }],
  ["a group that falls behind", { groups: [{ ...cluster.groups[0], processingTime: "220ms" }] }],
])("a run with %s is played to its end", (_, changes) => {
  expect(judgementOf(changes).simulatedMs).toBeGreaterThanOrEqual(60_000);
});
