// What random scenarios have found in limits and the clock, each at its smallest.

import { expect, it, vi } from "vitest";
import { reportFailure } from "../../../cli/failures.ts";
import { Simulation } from "../../../sim/cluster/simulation.ts";
import { planScenario, SpinError, simulate } from "../../../sim/index.ts";
import { oneTopic } from "./clusters.ts";

it("refuses more cleaner threads than a run could start", () => {
  const scenario = { ...oneTopic, brokerConfig: { "log.cleaner.threads": 2_147_483_647 } };
  expect(() => simulate(scenario)).toThrow(/log.cleaner.threads.*1,?024/);
});

it("lets time pass while a client reconnects with no latency and no backoff", () => {
  const simulation = new Simulation(
    planScenario({
      ...oneTopic,
      duration: "2s",
      network: { latency: 0, jitter: 0 },
      producers: [{ name: "p", topic: "t", rate: 10, config: { "reconnect.backoff.ms": 0 } }],
      timeline: [{ at: "1s", do: "kill", target: "broker-0" }],
    }),
  );
  simulation.finish();
  expect(simulation.world.clock.sequence).toBeLessThan(100_000);
});

it("blames a run that does spin on its scenario, in one line", () => {
  const written = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  expect(reportFailure(new SpinError(5000))).toBe(2);
  expect(written.mock.calls).toEqual([[expect.stringMatching(/^The clock stands still at 5 ms.*\n$/)]]);
  written.mockRestore();
});

it("does not draw weeks of random arrivals for a producer that lingers for ever", () => {
  const forEver = 2_000_000_000;
  const config = { "linger.ms": forEver, "delivery.timeout.ms": forEver + 30_000 };
  const producers = [{ name: "p", topic: "t", rate: 1000, keys: 5, arrivals: "poisson", config }];
  expect(simulate({ ...oneTopic, producers }).records.sent).toBeGreaterThan(19_000);
});
