// The comparison must reject a model that hedges, one that is off, and one that lacks a safeguard.

import { expect, it } from "vitest";
import { compare, SEEDS } from "../../tools/real-kafka/compare/compare.ts";
import { simulateRecording } from "../../tools/real-kafka/compare/model.ts";
import { complaintsAbout, looseBounds } from "../../tools/real-kafka/compare/waivers.ts";
import { workloadOf } from "../../tools/real-kafka/compare/workload.ts";
import { readRecording } from "../../tools/real-kafka/recording.ts";

const recording = readRecording("kraft-isolated-leader-acks-all");
const workload = workloadOf(recording);

/** A model that repeats the real runs, apart from `change` on its first `count` seeds. */
function checksWhen(count, change) {
  const model = Array.from({ length: SEEDS }, (_, seed) => structuredClone(recording.runs[seed % 3]));
  model.slice(0, count).forEach(change);
  return compare(recording.runs, model, workload);
}

const flawsIn = (checks) =>
  Object.fromEntries(checks.filter(({ agrees }) => !agrees).map(({ name, flaws }) => [name, flaws.join()]));
const lose = (lost) => (run) => Object.assign(run.producers.checkout, { lost });
const stall = (byMs) => (run, seed) => {
  run.producers.checkout.longestStallMs += byMs(seed);
};
const later = stall(() => 6000);

it.each([
  ["is right", 0, later, {}],
  ["loses a million records on one seed", 1, lose(1e6), { "checkout records lost": "unseen" }],
  ["loses one record on a few seeds", 5, lose(1), {}],
  ["loses one record on most seeds", 30, lose(1), { "checkout loses": "unseen" }],
  ["keeps every record on one seed only", 49, lose(1), { "checkout loses": "unlikely,unseen" }],
  [
    "spreads a time widely around the truth",
    40,
    stall((seed) => (seed - 20) * 600),
    { "checkout stall": "unseen" },
  ],
  ["is 6 s late", 50, later, { "checkout stall": "unlikely,unseen" }],
  ["is 6 s late on all seeds but one", 49, later, { "checkout stall": "unlikely,unseen" }],
  [
    "is 3 s early or late, and never right",
    50,
    stall((seed) => (seed % 2 ? 3000 : -3000)),
    { "checkout stall": expect.stringContaining("unlikely") },
  ],
])("judges a model that %s", (_, count, change, flaws) => {
  expect(flawsIn(checksWhen(count, change))).toEqual(flaws);
});

it.each([
  ["kraft-isolated-leader-acks-all", "acks=all", "producers", { acks: 1 }, "checkout loses"],
  ["below-min-isr", "min.insync.replicas", "topics", { "min.insync.replicas": 1 }, "checkout stall"],
])("%s rejects a model that ignores %s", (name, _, list, config, check) => {
  const real = readRecording(name);
  const flawsOf = (played) => {
    const model = [1, 2, 3].map((seed) => simulateRecording(played, seed));
    return flawsIn(compare(real.runs, model, workloadOf(real)));
  };
  const unsafe = structuredClone(real);
  for (const item of unsafe.scenario[list]) item.config = { ...item.config, ...config };
  expect(flawsOf(real)[check]).toBeUndefined();
  expect(flawsOf(unsafe)[check]).toBe("unlikely,unseen");
});

it.each([
  ["compaction", "keeps every record", (s) => delete s.topics[0].config["segment.ms"], "prices-0 size"],
  [
    "compaction",
    "ignores the compaction lag",
    (s) => (s.topics[1].config = s.topics[0].config),
    "stock-0 size",
  ],
  [
    "full-disk",
    "has room to spare",
    (s) => (s.brokers[0].disk.capacity = "30MB"),
    "log directory failed first",
  ],
  [
    "failed-disk",
    "survives the loss of its metadata log",
    (s) => (s.brokerConfig["metadata.log.dir"] = "/safe"),
    "broker exited",
  ],
  [
    "mirror-maker-2",
    "commits at once",
    (s) => (s.mirrors[0].commitInterval = "100ms"),
    "copier records duplicated",
  ],
  [
    "mirror-maker-2",
    "translates no offsets",
    (s) => (s.mirrors[0].checkpointInterval = "1h"),
    "standby records repeated",
  ],
])("%s rejects a model that %s", (name, _, change, check) => {
  const real = readRecording(name);
  const flawsOf = (played) =>
    flawsIn(
      compare(
        real.runs,
        [1, 2, 3].map((seed) => simulateRecording(played, seed)),
        workloadOf(real),
      ),
    );
  const wrong = structuredClone(real);
  change(wrong.scenario);
  expect(flawsOf(real)[check]).toBeUndefined();
  expect(flawsOf(wrong)[check]).toContain("unlikely");
});

it.each([
  ["is missing", 50, later, {}, /No waiver/],
  ["covers the gap", 50, later, { "checkout stall": 7000 }, null],
  ["is outgrown", 50, later, { "checkout stall": 4000 }, /Past/],
  ["allows far more than the gap", 50, later, { "checkout stall": 60_000 }, /too loose/],
  ["is not needed", 0, later, { "checkout stall": 7000 }, /no longer needed/],
  ["covers an outcome's share", 30, lose(1), { "checkout loses": { yes: 0.7 } }, null],
  ["is outgrown by an outcome's share", 40, lose(1), { "checkout loses": { yes: 0.7 } }, /Past/],
  [
    "lets the model invent an outcome, but not miss the real one",
    50,
    lose(1),
    { "checkout loses": { yes: 1 } },
    /Past/,
  ],
  ["names both", 50, lose(1), { "checkout loses": { yes: 1, "other than no": 1 } }, null],
  ["does not name the outcome", 30, lose(1), { "checkout loses": {} }, /Past/],
])("judges a waiver that %s", (_, count, change, bounds, complaint) => {
  const waivers = [{ cause: "A cause", bounds: { recording: bounds } }];
  const checks = checksWhen(count, change);
  expect([complaintsAbout, looseBounds].flatMap((judge) => judge("recording", checks, waivers))).toEqual(
    complaint ? [expect.stringMatching(complaint)] : [],
  );
});
