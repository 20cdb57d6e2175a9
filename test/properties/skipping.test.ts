// Runs that skip steady stretches, against the same runs played request by request.

import { afterEach, describe, expect, test, vi } from "vitest";
import { bundledScenarios } from "../../scenarios/index.ts";
import { KafkaClient } from "../../sim/clients/kafka-client.ts";
import { ProducerApplication } from "../../sim/clients/producer/application.ts";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { Estimates } from "../../sim/cluster/skip-ahead/estimates.ts";
import { Schedule } from "../../sim/cluster/skip-ahead/schedule.ts";
import { nextRepeatUs, SendRhythm } from "../../sim/cluster/skip-ahead/send-rhythm.ts";
import {
  captureCloseUp,
  planScenario,
  Recorder,
  Replay,
  readScenario,
  run,
  simulate,
} from "../../sim/index.ts";
import { Log } from "../../sim/log/log.ts";
import { Histogram } from "../../sim/observe/metrics/histogram.ts";
import { differences, figuresOf, resolutionOf } from "../../tools/fuzz/skipping/compare.ts";
import { BRIEF } from "../../tools/fuzz/skipping/draft.ts";
import { compareWithExact } from "../../tools/fuzz/skipping/trial.ts";
import { isThorough } from "../thorough.ts";
import cases from "./skipping-cases.json" with { type: "json" };
import { steady } from "./steady-load.ts";

afterEach(() => vi.restoreAllMocks());

describe("a run that skips ahead", () => {
  const scenario = steady(
    { timeline: [{ at: 70_300, do: "kill", target: "brokers" }] },
    { topic: { config: { "segment.bytes": 1_900_000 } } },
  );
  const exact = run(scenario, { exact: true });
  const skipping = run(scenario);
  const differing = (outcome) =>
    [
      ...differences(figuresOf(outcome), [figuresOf(exact)], resolutionOf(planScenario(scenario))).values(),
    ].join("\n");

  test("lists what it skipped, and has the exact run's figures", () => {
    expect(exact.report.skippedAhead).toEqual([]);
    expect(skipping.report.skippedAhead).toEqual([
      { fromMs: expect.any(Number), toMs: expect.closeTo(63_000, -2) },
    ]);
    expect(differing(skipping)).toBe("");
  });

  test.each([
    [
      "latencies are the steps' own",
      /latencyMs\.p50/,
      () => vi.spyOn(Histogram.prototype, "estimateFrom").mockReturnValue(),
    ],
    [
      "requests are the steps' own",
      /ProduceRequestsPerSec/,
      () => vi.spyOn(Estimates.prototype, "update").mockReturnValue(),
    ],
    [
      "batches have no headers",
      /sizeBytes/,
      () => vi.spyOn(Estimates.prototype, "bytesOf").mockReturnValue((_, count) => 114 * count),
    ],
    [
      "a step is never divided between segments",
      /segments/,
      () =>
        vi.spyOn(Log.prototype, "spreadOverSegments").mockImplementation(function (batch) {
          this.segments.at(-1).add(batch.bytes, batch.lastTimestampUs);
        }),
    ],
    [
      "it goes on until the fault",
      /records\.acked/,
      () => vi.spyOn(Schedule.prototype, "around").mockReturnValue({ changedUs: 0, untilUs: 75e6 }),
    ],
  ])("is found out if %s", (_, figure, sabotage) => {
    sabotage();
    expect(differing(run(scenario))).toMatch(figure);
  });

  test("is exact if it has a power cut", () => {
    const timeline = [{ at: 70_300, do: "power-off", target: "brokers" }];
    expect(run({ ...scenario, timeline }).report.skippedAhead).toEqual([]);
  });

  test("is the same run in slices, and when it is recorded", () => {
    const replay = Replay.of(new Recorder(planScenario(scenario)).finish());
    expect(replay.report).toEqual(skipping.report);
    expect(run(scenario, { onProgress() {} }).report).toEqual(skipping.report);
    const ends = ["t-0", "t-1"].map((name) => replay.frameAt(40_000).partition(name).highWatermark);
    expect(ends[0] + ends[1]).toBeCloseTo(80_000, -2);
  });

  test("shows single requests in a close-up of a skipped moment", () => {
    const { messages } = captureCloseUp(planScenario(scenario), 40_000);
    const produced = messages.filter(
      ({ api, sentMs }) => api === "Produce" && Math.abs(sentMs - 40_000) < 100,
    );
    expect(produced.length).toBeGreaterThan(50);
  });

  test("takes a rate's extremes from the seconds that it played", () => {
    const slow = steady({}, { producer: { keys: 100, config: { acks: 1, "linger.ms": 5 } } });
    vi.spyOn(Estimates.prototype, "latencyUs").mockReturnValue(100_000);
    const { report, metrics } = run(slow);
    const { values } = metrics.find(({ name }) => name === "MessagesInPerSec");
    expect(Math.max(...values)).toBeGreaterThan(2150);
    expect(report.metrics.MessagesInPerSec.max).toBeLessThan(2020);
  });
});

describe("an expectation", () => {
  const withP99 = (atMost) => steady({ expect: { producers: { p: { latencyMs: { p99: { atMost } } } } } });
  const { p99 } = simulate(steady()).producers.p.latencyMs;
  const outcomeOf = ({ status, skippedAhead }) => [status, skippedAhead.length > 0 ? "skipped" : "exact"];

  test.each([
    [0.5, "fail", "skipped"],
    [0.95, "fail", "exact"],
    [1.05, "pass", "exact"],
    [2, "pass", "skipped"],
  ])("at %f times an estimate is a %s, and %s", (share, ...outcome) => {
    expect(outcomeOf(simulate(withP99(share * p99)))).toEqual(outcome);
  });

  test.each([0.95, 1.05])("at %f times an estimate cannot be told by the run that skipped", (share) => {
    expect(new Simulation(planScenario(withP99(share * p99))).finish().report.status).toBe("unknown");
  });

  test.each([
    ["all", "skipped"],
    [1, "exact"],
  ])("of no loss in a failover with acks=%s is %s", (acks, how) => {
    const timeline = [{ at: "66s", do: "stop", target: "broker-0" }];
    const producer = { config: { acks, "linger.ms": 5 } };
    expect(outcomeOf(simulate(steady({ timeline, expect: { records: { lost: 0 } } }, { producer })))[1]).toBe(
      how,
    );
  });
});

test.each([
  [
    "with acks=0 over a slow network",
    { network: { latency: "5ms" } },
    { config: { acks: 0, "linger.ms": 5 } },
  ],
  ["without keys", {}, { keys: undefined, config: { acks: 1, "linger.ms": 2 } }],
])("a stretch begins and ends without a trace %s", (_, changes, producer) => {
  const { skippedShare, problems } = compareWithExact(steady(changes, { producer }));
  expect(problems).toEqual([]);
  expect(skippedShare).toBeGreaterThan(0.5);
});

test("a change that nobody foresaw ends a stretch at once, even in the middle of a step", () => {
  const simulation = new Simulation(planScenario(steady()));
  vi.spyOn(ProducerApplication.prototype, "catchUpInBulk").mockImplementationOnce(() =>
    simulation.skipAhead.state({ type: "process" }),
  );
  const {
    skippedAhead: [first],
    records,
  } = simulation.finish().report;
  expect(first.toMs - first.fromMs).toBeLessThan(1100);
  expect(records).toMatchObject({ sent: 160_000, notOffered: 0, failed: 0 });
});

describe("a producer's rhythm", () => {
  const inFlight = (options) =>
    [0, 2].map((laterMs) => simulate(steady({ duration: 65_000 + laterMs }), options).records.pending);

  test("is taken up again, so that the same records are on their way at a given moment", () => {
    const exact = inFlight({ exact: true });
    expect(inFlight()).toEqual(exact);
    vi.spyOn(SendRhythm.prototype, "resume").mockReturnValue();
    expect(inFlight()).not.toEqual(exact);
  });

  test("is carried on only if it repeats", () => {
    expect(nextRepeatUs([3, 10, 12, 20, 22, 30, 32], 1000)).toBe(1002);
    expect(nextRepeatUs([3, 10, 12, 20, 22, 30, 32], 1002)).toBe(1010);
    expect(nextRepeatUs([0, 1, 3, 6, 10, 15, 21], 1000)).toBeNull();
  });
});

describe("a run does not skip ahead", () => {
  test("where there is little to save, and is then the exact run", () => {
    const small = steady({}, { producer: { rate: 20 } });
    expect(simulate(small)).toEqual(simulate(small, { exact: true }));
  });

  test("into a disk that fills", () => {
    const scenario = steady({ brokers: [{ id: 0 }, { id: 1, disk: { capacity: "19MB" } }] });
    const [skipping, exact] = [false, true].map((exact) => run(scenario, { exact }));
    const fullMs = ({ events }) => events.find(({ type }) => type === "log-dir-failed").atMs;
    expect(fullMs(skipping)).toBeCloseTo(fullMs(exact), -2.5);
    expect(skipping.report.skippedAhead.at(-1).toMs).toBeLessThan(fullMs(exact) - 6000);
  });
});

test("a producer that has its leaders from their hints skips, although its last metadata is older", () => {
  const timeline = [
    { at: "5s", do: "reassign", partition: "t-0", replicas: [1, 0] },
    { at: "6s", do: "elect" },
  ];
  const scenario = steady({ kafka: "4.1", timeline });
  const { askForMetadata } = KafkaClient.prototype;
  let staleClient = null;
  vi.spyOn(KafkaClient.prototype, "askForMetadata").mockImplementation(function (...args) {
    if (this.context.process.name === "p" && this.context.process.now > 5e6) staleClient = this;
    else askForMetadata.apply(this, args);
  });
  const { skippedShare, problems } = compareWithExact(scenario);
  expect(staleClient.image.partition(staleClient.partitionsOf("t")[0]).leader).toBe(0);
  expect(problems).toEqual([]);
  expect(skippedShare).toBeGreaterThan(0.5);
});

test.each(isThorough ? ["2.3", "4.1"] : ["4.1"])(
  "a broker of %s that loads its logs counts as down",
  (kafka) => {
    const timeline = [{ at: "1s", do: "kill", target: "broker-1", for: "20s" }];
    const brokers = [{ id: 0 }, { id: 1, disk: { throughput: "20MB/s" } }];
    const scenario = steady(
      { title: BRIEF, kafka, duration: "75s", brokers, timeline },
      { topic: { existing: "600MB" } },
    );
    const { skippedShare, problems } = compareWithExact(scenario);
    expect(problems).toEqual([]);
    expect(skippedShare).toBeGreaterThan(0.25);
  },
);

// Random scenarios in which skipping once differed from the exact runs.
test.each(Object.entries(cases).slice(0, isThorough ? undefined : 1))(
  "a run agrees with its exact runs where %s",
  { timeout: 60_000 },
  (_, scenario) => expect(compareWithExact(scenario).problems).toEqual([]),
);

test.runIf(isThorough).each(bundledScenarios)(
  "$name agrees with its exact runs",
  { timeout: 120_000 },
  ({ text, name }) => {
    expect(compareWithExact(readScenario(text, name)).problems).toEqual([]);
  },
);
