import { expect, it } from "vitest";
import { planScenario, run } from "../../sim/index.ts";

const base = {
  duration: "40s",
  brokers: 3,
  topics: [{ name: "orders", assignment: [[0, 1, 2]] }],
  producers: [{ name: "p", topic: "orders", rate: 5, recordSize: "10KB" }],
};
const fault = (action, target) => ({ timeline: [{ at: "1s", do: action, target, for: "1s" }] });
const firstMs = (type) => (outcome) => outcome.events.find((event) => event.type === type).atMs;
const latencyMs = ({ report }) => report.producers.p.latencyMs.p50;

it("gives the same run whether or not the default profile is named", () => {
  const fields = fault("stop", "broker-0");
  const named = run({ ...base, ...fields, machine: { profile: "server" } });
  expect(named.events).toEqual(run({ ...base, ...fields }).events);
});

it.each([
  [{ ioThread: { time: "20ms" } }, {}, latencyMs, 20],
  [{ ioThread: { throughput: "1MB/s" } }, {}, latencyMs, 10],
  [{ networkThread: { time: "20ms" } }, {}, latencyMs, 40],
  [{ networkThread: { throughput: "1MB/s" } }, {}, latencyMs, 10],
  [{ handoverFactor: 100 }, fault("stop", "broker-0"), firstMs("leader-elected"), 200],
  [
    { consumerSetup: "5s" },
    { groups: [{ name: "g", topics: ["orders"] }] },
    firstMs("rebalance-finished"),
    1900,
  ],
  [
    { teardown: "2s" },
    fault("kill", "broker-0"),
    ({ report }) => report.producers.p.errors.NETWORK_EXCEPTION ?? 0,
    2,
  ],
  [{ clientStartup: "20s" }, fault("kill", "p"), ({ report }) => -report.records.sent, 80],
  [
    { zookeeperStartup: "20s" },
    { zookeeper: { nodes: 1 }, ...fault("kill", "zookeeper") },
    firstMs("quorum-restored"),
    15_000,
  ],
  [
    { controllerStartup: "20s" },
    { kraft: { controllers: 1 }, ...fault("kill", "controllers") },
    firstMs("controller-elected"),
    15_000,
  ],
])("is slower on the machine %j", (machine, fields, measure, least) => {
  const [usual, slow] = [{}, { machine }].map((own) => measure(run({ ...base, ...fields, ...own })));
  expect(slow - usual).toBeGreaterThan(least);
});

it.each([
  [{ profile: "production" }, /two-cores/],
  [{ handoverFactor: 0 }, /handoverFactor/],
  [{ ioThread: { time: "5s" } }, /limit is 1s/],
])("refuses the machine %j", (machine, reason) => {
  expect(() => planScenario({ ...base, machine })).toThrow(reason);
});
