import { describe, expect, it } from "vitest";
import { type Scenario, Sweep, simulate, sweep, sweepColumns } from "../../sim/index.ts";
import { confidenceInterval } from "../../sim/study/sweep/tally.ts";

const calm: Scenario = {
  duration: "10s",
  brokers: 3,
  topics: [{ name: "orders", partitions: 1, replicationFactor: 3 }],
  producers: [{ name: "shop", topic: "orders", rate: 5, recordSize: "10KB" }],
};

const isolated: Scenario = {
  ...calm,
  duration: "70s",
  brokerConfig: { "min.insync.replicas": 2 },
  timeline: [{ at: "5s", do: "cut", target: "leader:orders-0", from: ["brokers", "zookeeper"], for: "25s" }],
};

describe("the standard question", () => {
  const summary = sweep(calm, { seeds: 2 });
  const cell = (name: string) =>
    summary.cells.filter(({ settings }) => Object.values(settings).join() === name)[0];
  const losing = (name: string) =>
    Object.keys(cell(name).byDrill).filter((drill) => cell(name).byDrill[drill].runsWithLoss > 0);

  it("leaves out the combinations that make no sense, and has 1,000 runs or more", () => {
    expect(summary.cells.map(({ settings }) => Object.values(settings).join(""))).toEqual(
      "101 111 1all1 201 211 2all1 2all2 301 311 3all1 3all2".split(" "),
    );
    expect(new Sweep(calm).size).toBeGreaterThanOrEqual(1000);
  });

  it("gives a scenario without faults the drill, and says so", () => {
    expect(summary.notes.join()).toMatch(/has no faults.*not yearly odds/);
    expect(losing("3,1,1")).toEqual(expect.arrayContaining(["leader-isolated", "lag-then-power-cut"]));
    expect(losing("3,all,1")).toEqual(["lag-then-power-cut"]);
    expect(losing("2,all,2")).toEqual(["two-at-once"]);
    expect(cell("2,all,2").byDrill["rack-lost"].worst?.broken).toEqual(["writable"]);
  });

  it("names the cheapest cell that keeps every promise", () => {
    expect(summary.cells[summary.cheapest ?? -1]).toBe(cell("3,all,2"));
    expect(summary.passed).toBe(true);
  });

  it("shows what safety costs", () => {
    expect(["1,1,1", "2,1,1", "3,1,1"].map((name) => Math.round(cell(name).cost.disk))).toEqual([1, 2, 3]);
    expect(cell("3,1,1").cost.network).toBeGreaterThan(cell("2,1,1").cost.network + 0.5);
    expect(cell("3,all,2").latencyMs.p50).toBeGreaterThan(cell("3,1,1").latencyMs.p50);
    expect(cell("3,all,2").unableToWriteMs.worst).toBeGreaterThan(cell("3,all,1").unableToWriteMs.worst);
    expect(cell("3,1,1").effective).toMatchObject({ acks: "1", "enable.idempotence": "false" });
  });

  it("fits a small cluster, a fixed setting and a producer that insists on idempotence", () => {
    const producers = [{ name: "shop", topic: "orders", rate: 5, config: { "enable.idempotence": true } }];
    const small = { ...calm, brokers: 2, topics: [{ name: "orders" }], producers };
    expect(new Sweep(small).grid.cells).toHaveLength(7);
    expect(new Sweep(calm, { set: ["acks=all"] }).grid.cells).toHaveLength(5);
  });
});

it("plays a scenario's own faults, on the same seeds in every cell", () => {
  const { cells, drills, cheapest } = sweep({ ...isolated, seed: 7 }, { vary: ["acks=1,all"], seeds: 3 });
  expect(drills).toEqual([]);
  expect(cells).toMatchObject([
    { settings: { acks: "1" }, runs: 3, runsWithLoss: 3, runsFailed: 3, failingSeeds: [7, 8, 9] },
    { settings: { acks: "all" }, runs: 3, runsWithLoss: 0, runsFailed: 0, failingSeeds: [] },
  ]);
  expect(cheapest).toBe(1);
});

it("finds the worst run, and the same figures in any order", () => {
  const chaotic: Scenario = { ...calm, duration: "40s", chaos: { count: 2, faults: ["power-off", "cut"] } };
  const options = { vary: ["acks=0"], seeds: 6 };
  const backwards = new Sweep(chaotic, options);
  const losses = [5, 4, 3, 2, 1, 0].map((index) => {
    backwards.add(index, backwards.play(index));
    return simulate(backwards.replayOf(index)).records.lost;
  });
  expect(backwards.finish()).toEqual(sweep(chaotic, options));
  expect(new Set(losses).size).toBeGreaterThan(1);
  expect(backwards.summary().cells[0].worst?.lost).toBe(Math.max(...losses));
});

it("says which fault defeats every cell", () => {
  const byDrill = sweep(calm, { vary: ["acks=0,1"], seeds: 1, drills: ["leader-isolated", "quorum-outage"] });
  expect(byDrill).toMatchObject({ cheapest: null, status: "fail", defeatedBy: ["leader isolated"] });
  expect(byDrill.conclusion).toContain("That aside, no run failed with acks=0");
  expect(sweep(isolated, { vary: ["acks=0,1"], seeds: 1 }).defeatedBy).toEqual([
    "cut leader:orders-0 from brokers and zookeeper at 5 s for 25 s",
  ]);
});

it("judges by expect where there is one", () => {
  const impatient = { ...isolated, expect: { producers: { shop: { longestStallMs: { atMost: 5000 } } } } };
  const summary = sweep(impatient, { vary: ["acks=all"], seeds: 1 });
  expect(summary.cells[0]).toMatchObject({ runsWithLoss: 0, runsFailed: 1 });
  expect(sweepColumns(summary).map(({ title }) => title)).toContain("runs failed");
});

it("needs no producer where expect is about something else", () => {
  const quiet = { ...isolated, producers: [], expect: { events: { "leader-elected": { atMost: 1 } } } };
  const options = { vary: ["replicationFactor=3"], seeds: 2 };
  expect(sweep(quiet, options).status).toBe("pass");
  expect(sweep({ ...quiet, expect: undefined }, options).status).toBe("unknown");
});

it("never passes for lack of a test", () => {
  expect(() => sweep({ ...calm, producers: [] })).toThrow("Nothing is written");
  const reasonOf = (scenario, options) => {
    const { status, cheapest, unknown, cells } = sweep(scenario, {
      vary: ["acks=all"],
      seeds: 2,
      ...options,
    });
    expect([status, cheapest, cells[0].status]).toEqual(["unknown", null, "unknown"]);
    return unknown[0].text;
  };
  const timeline = (entry) => ({ ...isolated, timeline: [{ at: "1s", ...entry }] });
  const tooMany = ["1s", "2s", "3s"].map((at) => ({
    at,
    do: "kill",
    target: "follower:orders-0",
    for: "9s",
  }));
  expect(reasonOf({ ...isolated, timeline: tooMany })).toContain("was skipped");
  expect(reasonOf(timeline({ do: "slow", target: "broker-0", disk: { latency: "1s" } }))).toContain(
    "No run counts",
  );
  expect(reasonOf({ ...isolated, timeline: [] }, { drills: ["blackout"] })).toContain("No run counts");
  expect(reasonOf(isolated, { seeds: 1 })).toContain("too little to tell");
  expect(reasonOf({ ...isolated, unknown: ["The racks are not known."] })).toBe("The racks are not known.");
  expect(
    sweep(calm, { vary: ["max.request.size=100"], seeds: 2, drills: ["slow-disk"] }).cells[0].broken,
  ).toEqual(["writable"]);
});

it("turns idempotence off in a cell whose settings Kafka refuses with it, for the producer that has them", () => {
  const producers = ["shop", "audit"].map((name) => ({
    name,
    topic: "orders",
    rate: 5,
    config: { "enable.idempotence": true },
  }));
  const idempotenceIn = (vary: string) =>
    new Sweep({ ...calm, producers }, { vary: [vary] })
      .summary()
      .cells.map(({ effective }) => effective["enable.idempotence"]);
  expect(idempotenceIn("acks=0,1,all")).toEqual(["false", "false", "true"]);
  expect(idempotenceIn("retries=0,5")).toEqual(["false", "true"]);
  expect(idempotenceIn("producers.audit.config.acks=1,all")).toEqual(["true/false", "true"]);
});

it("leaves out a combination that Kafka would refuse, and refuses a value that fits none", () => {
  const { grid } = new Sweep(calm, { vary: ["acks=1,all", "enable.idempotence=true,false"] });
  expect([grid.cells.length, grid.notes]).toEqual([3, [expect.stringContaining("refuses to start")]]);
  expect(() => new Sweep(calm, { vary: ["acks=1,two"] })).toThrow("--vary acks=two");
  expect(() => new Sweep(calm, { vary: ["acks=1", "acks=0"] })).toThrow("Given twice");
  expect(() => new Sweep(calm, { vary: ["acks"] })).toThrow("NAME=A,B");
  expect(() => new Sweep(calm, { seeds: 0 })).toThrow("--seeds");
  expect(() => new Sweep(calm, { drills: ["leader-kiled"] })).toThrow('Did you mean "leader-killed"');
});

it.each([
  [0, 100, 0, 0.037],
  [5, 10, 0.2366, 0.7634],
  [20, 20, 0.8389, 1],
])("gives Wilson's interval for %i of %i", (count, runs, low, high) => {
  expect(confidenceInterval(count, runs)).toEqual([expect.closeTo(low, 3), expect.closeTo(high, 3)]);
});

it("traces harm to an action of the scenario that is not a fault", () => {
  const scenario = { ...calm, timeline: [{ at: "1s", do: "delete-topic", topic: "orders" }] };
  const { conclusion } = sweep(scenario, { vary: ["acks=all"], drills: [], seeds: 1 });
  expect(conclusion).toContain("What defeats them all: delete-topic at 1 s.");
});
