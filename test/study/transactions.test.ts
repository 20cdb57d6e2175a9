import { describe, expect, it } from "vitest";
import { bundledScenarios } from "../../scenarios/index.ts";
import { applySettings, readScenario, simulate, tryRemedies } from "../../sim/index.ts";
import { planScenario } from "../../sim/scenario/plan/planner.ts";
import { Scheduler } from "../../sim/study/explore/schedule.ts";
import { demonstrate } from "../../sim/study/judge/demonstration.ts";
import { Judge } from "../../sim/study/judge/judge.ts";
import { standardGrid } from "../../sim/study/sweep/cells.ts";
import { pipeline, writing } from "../transactions/setting.ts";

const library = (name) => readScenario(bundledScenarios.find((each) => each.name === name).text, name);
const judged = (scenario) => new Judge().judgementOf({ scenario });
const wiped = [
  { at: "10.5s", do: "power-off", target: "broker-0" },
  { at: "12s", do: "start", target: "broker-0", wipe: true },
];
const thin = (name) =>
  ["in", "out"].map((each) => ({ name: each, assignment: [each === name ? [0] : [1, 2], [2, 1]] }));

/** The output topic refuses every record. */
const refused = (exactlyOnce) =>
  applySettings(pipeline({ writesTo: { exactlyOnce, recordSize: 20_000 } }), [
    "topics.out.config.max.message.bytes=1000",
    "producers.p.rate=1",
  ]);

describe("the judge", () => {
  it.each([
    ["torn", writing({ topics: thin("in"), timeline: wiped })],
    ["missing", pipeline({ topics: thin("out"), timeline: wiped })],
    [
      "aborted",
      writing({ producer: { transaction: { every: "15s" } }, config: { "transaction.timeout.ms": 1000 } }),
    ],
    ["dropped", refused(false)],
    [
      "hanging",
      applySettings(library("hanging-transaction"), [
        "kafka=3.9",
        "transaction.partition.verification.enable=false",
      ]),
    ],
  ])("finds the harm %s, in a scenario that fails under run", (harm, scenario) => {
    const judgement = judged(scenario);
    expect(new Judge().judge({ scenario }).judgement).toEqual(judgement);
    const breach = judgement.breaches.find((each) => each.harm === harm);
    expect(simulate(demonstrate({ scenario }, breach, new Judge()).scenario).status).toBe("fail");
  });

  it("does not take a pipeline's own choice of where to start for one of Kafka's limits", () => {
    const scenario = pipeline({
      group: { consumers: 1 },
      writesTo: { every: "5s" },
      config: { "auto.offset.reset": "latest" },
      timeline: [{ at: "5s", do: "kill", target: "g-0", for: "5s" }],
    });
    expect(judged(scenario).breaches.map(({ harm }) => harm)).toContain("missing");
  });

  it("takes neither markers nor a long transaction for a group that is stuck", () => {
    const scenario = writing({
      producer: { transaction: { every: "8s", abort: 0.5 } },
      reader: { "enable.auto.commit": false },
    });
    expect(judged(applySettings(scenario, ["groups.g.commit=after-processing"]))).toMatchObject({
      breaches: [],
      doubts: [],
      simulatedMs: 30_000,
    });
  });

  it("waits for a dead producer's transaction to time out", () => {
    const scenario = writing({
      config: { "transaction.timeout.ms": 400_000 },
      timeline: [{ at: "10.5s", do: "kill", target: "p" }],
    });
    const judgement = judged(scenario);
    expect(judgement).toMatchObject({ breaches: [], limits: [], doubts: [] });
    expect(judgement.simulatedMs).toBeGreaterThan(400_000);
  });

  it("finds a pipeline whose every transaction fails, and holds no failed send against it", () => {
    const scenario = refused(true);
    const harms = judged(scenario).breaches.map(({ harm }) => harm);
    expect(harms).toContain("uncommitted");
    expect(harms).not.toContain("failed");
  });
});

describe("a setting's short name", () => {
  const outputOf = (scenario, ...set) => applySettings(scenario, set).groups[0].writesTo.config;

  it("reaches a pipeline's producer", () => {
    expect(outputOf(pipeline({ writesTo: { exactlyOnce: false } }), "acks=1")).toEqual({ acks: 1 });
    expect(outputOf(pipeline(), "linger.ms=7")).toEqual({ "linger.ms": 7 });
  });

  it("passes over transactional producers that could not start with it, unless there are no others", () => {
    expect(outputOf(pipeline(), "acks=1", "transactional.id=x")).toBeUndefined();
    expect(() => planScenario(applySettings(writing(), ["acks=1"]))).toThrow("refuses to start");
  });
});

it("sweeps acks only where some producer can vary it", () => {
  const [alone, mixed] = [writing(), pipeline()].map((scenario) => standardGrid(scenario, []));
  expect([alone.cells.length, mixed.cells.length]).toEqual([5, 11]);
  expect(alone.notes).toEqual(["p keeps acks=all, which transactions need."]);
});

it("explores faults of a transactional application, unless only failure domains may fail", () => {
  const targetsOf = (failures) => {
    const scheduler = new Scheduler(planScenario(pipeline()), ["kill"], 2, failures);
    return Array.from({ length: 50 }, (_, index) => scheduler.draw(index)[0].entry.target);
  };
  expect(targetsOf(Infinity)).toContain("g-1");
  expect(targetsOf(1)).not.toContain("g-1");
});

it.each([
  ["reader-sees-aborted", "isolation.level"],
  ["pipeline-repeats-output", "groups.billing.writesTo.exactlyOnce"],
  ["hanging-transaction", "kafka"],
  ["dead-producer-stalls-readers", "transaction.timeout.ms"],
  ["transaction-log-one-replica", "transaction.state.log.replication.factor"],
])("tries what prevents %s first", (name, setting) => {
  const scenario = library(name);
  const [[first]] = tryRemedies(scenario, simulate(scenario));
  expect(first.helps).toBe(true);
  expect(Object.keys(first.settings)).toContain(setting);
});
