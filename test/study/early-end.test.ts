import { expect, test } from "vitest";
import { Judge, Sweep } from "../../sim/index.ts";
import { measure } from "../../sim/study/sweep/measure.ts";
import { isThorough } from "../thorough.ts";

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

test.each(["kill", "power-off"])(
  "a run that has settled after a %s ends early, and is judged as the whole run",
  (name) => {
    const timeline = [{ ...kill, do: name }];
    const { simulatedMs, ...early } = judgementOf({ timeline });
    expect(simulatedMs).toBeLessThan(55_000);
    expect(judgementOf({ timeline, exact: true })).toEqual({ ...early, simulatedMs: 65_000 });
  },
);

test.each([
  ["a later fault", { timeline: [kill, { at: "60s", do: "pause", target: "broker-1", for: "1ms" }] }],
  ["a fault that never ends", { timeline: [{ ...kill, for: undefined }] }],
  [
    "a leader that lost committed records",
    {
      topics: [{ name: "orders", partitions: 2, replicationFactor: 1 }],
      timeline: [{ ...kill, do: "power-off" }],
    },
  ],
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

test("each run of a sweep has the verdict and the harm of the run that is played and explained in full", () => {
  const drills = isThorough ? ["all"] : ["power-cut", "two-at-once"];
  const vary = isThorough ? ["replicationFactor=1,2,3", "acks=0,1,all", "kafka=0.10,3.9"] : ["acks=1,all"];
  const sweep = new Sweep({ ...cluster, timeline: [] }, { drills, vary, seeds: 1 });
  const verdictOf = ({ broken, harm, limits, doubt, struck, lost, duplicated, failed, blocked, stallMs }) =>
    [broken, harm, limits, doubt, struck, lost, duplicated, failed, blocked, stallMs].join();
  const judge = new Judge();
  const savedMs = Array.from({ length: sweep.size }, (_, run) => {
    const short = sweep.play(run);
    const full = measure(judge.judge({ scenario: { ...sweep.scenarioOf(run), exact: true } }));
    expect(verdictOf(short), sweep.commandOf(run)).toBe(verdictOf(full));
    return full.simulatedMs - short.simulatedMs;
  });
  expect(Math.max(...savedMs)).toBeGreaterThan(10_000);
});
