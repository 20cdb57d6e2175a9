import { expect, it } from "vitest";
import { compare } from "../../tools/real-kafka/compare/compare.ts";
import { workloadOf } from "../../tools/real-kafka/compare/workload.ts";
import { type Result, readRecording } from "../../tools/real-kafka/recording.ts";

const recording = readRecording("isr-of-one-then-unclean");
const [real] = recording.runs as Result[];
const workload = workloadOf(recording);

function differencesWhen(change: (model: Result) => void): string[] {
  const model = structuredClone(real);
  change(model);
  return compare([real], [model], workload)
    .filter(({ agrees }) => !agrees)
    .map(({ name }) => name);
}

function shift(model: Result, type: string, byMs: number): void {
  for (const event of model.events) if (event.type === type) event.atMs += byMs;
}

it.each<[string, (model: Result) => void, string[]]>([
  ["nothing", () => {}, []],
  [
    "no loss",
    (model) => Object.assign(model.producers.checkout, { lost: 0 }),
    ["checkout loses", "checkout records lost"],
  ],
  ["8% less loss", (model) => Object.assign(model.producers.checkout, { lost: 4600 }), []],
  [
    "12% less loss",
    (model) => Object.assign(model.producers.checkout, { lost: 4400 }),
    ["checkout records lost"],
  ],
  [
    "one duplicate",
    (model) => Object.assign(model.producers.checkout, { duplicated: 1 }),
    ["checkout duplicates"],
  ],
  [
    "one record out of order",
    (model) => Object.assign(model.producers.checkout, { reordered: 1 }),
    ["checkout reorders"],
  ],
  [
    "an error",
    (model) => Object.assign(model.producers.checkout.errors, { CORRUPT_MESSAGE: 1 }),
    ["error CORRUPT_MESSAGE"],
  ],
  ["a smaller ISR", (model) => model.partitions["orders-0"].isr.pop(), ["orders-0 at the end"]],
  ["a later election, by 5% of the failover", (model) => shift(model, "leader-elected", 1000), []],
  [
    "a later election, by 5% of the run so far",
    (model) => shift(model, "leader-elected", 3000),
    ["first leader elected"],
  ],
  [
    "no election",
    (model) => Object.assign(model, { events: model.events.filter(({ type }) => type !== "leader-elected") }),
    ["orders-0 elections", "first leader elected at all"],
  ],
])("judges a model that differs by %s", (_, change, differences) => {
  expect(differencesWhen(change)).toEqual(differences);
});

it("predicts each real run from the seeds that started as it did, or from all if none did", () => {
  const stalled = (longestStallMs, startedAs) => ({
    ...real,
    startedAs,
    producers: { checkout: { ...real.producers.checkout, longestStallMs } },
  });
  const seeds = [stalled(9000, 1), stalled(5000, 0), stalled(9100, 1), stalled(9200, 1)];
  const checks = compare([stalled(5100), stalled(9300), stalled(7000)], seeds, workload);
  expect(checks.find(({ name }) => name === "checkout stall").predicted).toEqual([5000, 9100, 9100]);
});
