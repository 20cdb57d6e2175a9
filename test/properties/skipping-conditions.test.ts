// Each condition of skipping keeps some run exact.

import { expect, test } from "vitest";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { unsupportedIn } from "../../sim/cluster/skip-ahead/supported.ts";
import { planScenario } from "../../sim/index.ts";
import { brief, unsteady, unsupported } from "./unskippable.ts";

const rowsOf = (table) =>
  Object.entries(table).flatMap(([condition, cases]) =>
    Object.entries(cases).map(([name, scenario]) => ({ condition, name, scenario })),
  );

/** Plays until `isDone`, and skips however little that saves. */
function played(scenario, isDone = (_) => false) {
  const simulation = new Simulation(planScenario(scenario));
  const { skipAhead, world, plan } = simulation;
  skipAhead.leastTimersSaved = 0;
  while (world.clock.now < plan.durationUs && !isDone(skipAhead)) simulation.runUntil(world.clock.now + 1e6);
  return simulation;
}

const stretchesOf = (scenario) => played(scenario).skipAhead.skipped;

test("the load that these tests change skips", () => expect(stretchesOf(brief())).toHaveLength(1));

test.each(rowsOf(unsupported))("a plan needs $condition: $name", ({ condition, scenario }) => {
  expect(unsupportedIn(planScenario(scenario))).toBe(condition);
});

test.each(rowsOf(unsteady))("a window needs $condition: $name", ({ condition, scenario }) => {
  const { skipAhead, world } = played(scenario, ({ lacks }) => lacks === condition);
  expect([skipAhead.lacks, skipAhead.skipped, world.clock.isSkippingAhead]).toEqual([condition, [], false]);
});

test("nothing is skipped while a process is paused", () => {
  const timeline = [{ at: "500ms", do: "pause", target: "q" }];
  expect(
    stretchesOf(brief({ producers: [...brief().producers, { name: "q", topic: "t" }], timeline })),
  ).toEqual([]);
});

test("a stretch ends before a segment rolls by its age", () => {
  const [first] = stretchesOf(brief({ duration: "22s" }, { topic: { config: { "segment.ms": 19_000 } } }));
  expect(first.toMs).toBeCloseTo(16_000, -2);
});

test("a segment fills up in a stretch only if it holds many batches", () => {
  const stretchesWith = (bytes) => stretchesOf(brief({}, { topic: { config: { "segment.bytes": bytes } } }));
  expect([1_400_000, 2_000_000].map((bytes) => stretchesWith(bytes).length)).toEqual([0, 1]);
});
