import { expect, it } from "vitest";
import { judged as judgedRun } from "../../../sim/cluster/verdict.ts";
import { complaintAbout, planWith } from "../support.ts";

const report = {
  settled: true,
  records: { lost: 5 },
  producers: { checkout: { errors: { REQUEST_TIMED_OUT: 2 } } },
  partitions: { "orders-0": { leader: null, isr: [0] }, "orders-1": { leader: 1, isr: [0, 1] } },
  events: {},
  groups: {},
  mirrors: {},
  skippedAhead: [],
};

function judged(expected: object, changes: object = {}) {
  const ending = { report: { ...report, ...changes }, unfinished: [] };
  const { expectations } = judgedRun(planWith({ expect: expected }), ending).outcome.report;
  return expectations.map(({ path, actual, passed }) => [path, actual, passed]);
}

it.each([
  [5, true],
  [4, false],
  [{ atLeast: 5, atMost: 5 }, true],
  [{ atLeast: 6 }, false],
  [{ atMost: 4 }, false],
])("judges 5 against %j", (lost, passed) => {
  expect(judged({ records: { lost } })).toEqual([["records.lost", 5, passed]]);
});

it("checks every name under *", () => {
  expect(judged({ partitions: { "*": { isr: [0, 1], leader: { atMost: 2 } } } })).toEqual([
    ["partitions.orders-0.isr", [0], false],
    ["partitions.orders-1.isr", [0, 1], true],
    ["partitions.orders-0.leader", null, false],
    ["partitions.orders-1.leader", 1, true],
  ]);
});

it("finds the one failure among many names, and sums up many passes", () => {
  const partitions = Object.fromEntries(
    Array.from({ length: 500 }, (_, leader) => [`orders-${leader}`, { leader }]),
  );
  const leadersUpTo = (atMost: number) =>
    judged({ partitions: { "*": { leader: { atMost } } } }, { partitions });
  expect(leadersUpTo(498)).toEqual([["partitions.orders-499.leader", 499, false]]);
  expect(leadersUpTo(499)).toEqual([["partitions.*.leader", "as expected in all 500", true]]);
});

it("counts what never occurred as 0", () => {
  expect(
    judged({
      events: { "isr-shrank": 0, "*": { atLeast: 1 } },
      producers: { "*": { errors: { NOT_ENOUGH_REPLICAS: 0 } } },
    }),
  ).toEqual([
    ["events.isr-shrank", 0, true],
    ["events.*", 0, false],
    ["producers.checkout.errors.NOT_ENOUGH_REPLICAS", 0, true],
  ]);
});

it("fails a run whose fault never happened, unless that was expected", () => {
  const events = { "action-skipped": 1 };
  expect(judged({}, { events })).toEqual([["events.action-skipped", 1, false]]);
  expect(judged({ events }, { events })).toEqual([["events.action-skipped", 1, true]]);
});

// biome-ignore format: a table
it.each([
  [{ records: { lots: 0 } }, 'Did you mean "lost"?'],
  [{ "records.lost": 0 }, "Nest objects"],
  [{ records: 0 }, "This is a section"],
  [{ records: {} }, "This is a section"],
  [{ records: { lost: "0" } }, "Expected a number"],
  [{ records: { lost: {} } }, "Give atLeast, atMost or both"],
  [{ records: { lost: { atmost: 0 } } }, 'Did you mean "atMost"?'],
  [{ records: { lost: { atLeast: 2, atMost: 1 } } }, "could never hold"],
  [{ settled: { atLeast: 1 } }, "Expected true or false"],
  [{ producers: { constructor: { lost: 0 } } }, "no producer"],
  [{ partitions: { "orders-2": { leader: 0 } } }, "no partition"],
  [{ events: { "isr-shrunk": 0 } }, 'Did you mean "isr-shrank"?'],
  [{ producers: { checkout: { errors: { NOT_ENOUGH_REPLICA: 0 } } } }, 'Did you mean "NOT_ENOUGH_REPLICAS"?'],
])("refuses %j", (expected, message) => expect(complaintAbout({ expect: expected })).toContain(message));
