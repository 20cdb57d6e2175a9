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

test.each([
  ["by age", { "segment.ms": 17_000 }, 17_000],
  ["of few batches", { "segment.bytes": 1_400_000 }, 18_000],
])("a stretch ends before the roll of a segment %s", (_, config, rollMs) => {
  const producer = { rate: 1250, config: { acks: 1, "linger.ms": 5 } };
  const [first] = stretchesOf(brief({ duration: "26s" }, { topic: { config }, producer }));
  expect(first.toMs).toBeLessThan(rollMs);
});
