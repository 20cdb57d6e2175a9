// `judgementOf` takes no metrics and writes no report. It must judge as the run that does.

import { expect, it } from "vitest";
import { bundledScenarios } from "../../scenarios/index.ts";
import { readScenario } from "../../sim/index.ts";
import { Judge } from "../../sim/study/judge/judge.ts";
import { isThorough } from "../thorough.ts";

const light = bundledScenarios.filter(({ text }) => !/"rate": \d{4}/.test(text));

it.each(light.filter((_, index) => isThorough || index % 24 === 12))(
  "judges $name alike with and without a report",
  ({ name, text }) => {
    const scenario = { ...readScenario(text, name), expect: {} };
    expect(new Judge().judgementOf({ scenario })).toEqual(new Judge().judge({ scenario }).judgement);
  },
);

it("still has the metrics for a goal that asks about them", () => {
  const { missedGoals } = new Judge().judgementOf({
    scenario: {
      duration: "20s",
      brokers: 2,
      topics: [{ name: "orders", partitions: 2, replicationFactor: 1 }],
      timeline: [{ at: "1s", do: "stop", target: "broker-1" }],
      expect: { metrics: { OfflinePartitionsCount: { max: 0 } } },
    },
  });
  expect(missedGoals).toEqual(["metrics.OfflinePartitionsCount.max"]);
});
