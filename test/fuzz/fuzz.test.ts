// A taste of `npm run fuzz`, and proof that it would notice.

import { afterEach, expect, it, vi } from "vitest";
import { InSyncReplicas } from "../../sim/broker/replication/in-sync-replicas.ts";
import { Random } from "../../sim/kernel/random.ts";
import { TransactionIndex } from "../../sim/log/transaction-index.ts";
import { definitionOf } from "../../sim/observe/explain/events/index.ts";
import { CALM, scenarioOf } from "../../tools/fuzz/generate.ts";
import { shrink } from "../../tools/fuzz/shrink.ts";
import { trialOf } from "../../tools/fuzz/trial.ts";
import { isThorough } from "../thorough.ts";

const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);

afterEach(() => vi.restoreAllMocks());

it("finds nothing in its first scenarios", () => {
  expect(seeds(isThorough ? 60 : 25).flatMap((seed) => trialOf(scenarioOf(seed)).failure ?? [])).toEqual([]);
});

it("finds exactly-once kept in its first safe scenarios, and notices when it is not", () => {
  const failures = () => seeds(12).flatMap((seed) => trialOf(scenarioOf(seed, "exactly-once")).failure ?? []);
  expect(failures()).toEqual([]);
  vi.spyOn(TransactionIndex.prototype, "abortedAmong").mockReturnValue([]);
  expect(failures()).toContainEqual(expect.stringMatching(/read aborted records/));
});

const failover = {
  title: CALM,
  seed: 10,
  duration: 170_000,
  brokers: 2,
  topics: [{ name: "t", assignment: [[0, 1]] }],
  producers: [{ name: "p", topic: "t", rate: 2, stop: "20s" }],
  timeline: [
    { at: 1000, do: "elect" },
    { at: 5000, do: "cut", target: "broker-0", from: ["brokers", "zookeeper"], for: "30s" },
  ],
};

it("notices lost records, and shrinks the scenario to what loses them", () => {
  expect(trialOf(failover)).toMatchObject({ ending: "passed" });
  vi.spyOn(InSyncReplicas.prototype, "advanceHighWatermark").mockImplementation(function () {
    this.partition.setHighWatermark(this.partition.log.endOffset);
  });
  const loses = (scenario) => trialOf(scenario).failure === "p lost records with acks=all";
  expect(loses(failover)).toBe(true);
  expect(shrink(failover, loses).timeline).toMatchObject([{ do: "cut" }]);
});

it("notices a cluster that does not heal", () => {
  vi.spyOn(InSyncReplicas.prototype, "expandIfInSync").mockImplementation(() => {});
  expect(trialOf(failover).failure).toBe("t-0 stayed under-replicated");
});

it("notices a hole in the story", () => {
  vi.spyOn(definitionOf({ type: "action-undone" }), "describe").mockReturnValue({
    title: "After NaN s",
    detail: "",
  });
  expect(trialOf(failover).failure).toMatch(/^story.*NaN/);
});

it("notices chance that does not come from the seed", () => {
  let draws = 0;
  vi.spyOn(Random.prototype, "between").mockImplementation((low, high) => low + (high - low) / ++draws);
  expect(trialOf(failover).failure).toBe("a second run differs");
});
