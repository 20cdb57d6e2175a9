import { describe, expect, it } from "vitest";
import { HeadStart, planScenario, Recorder } from "../../sim/index.ts";

const cluster = {
  kafka: "4.1",
  duration: "24s",
  brokers: 3,
  topics: [{ name: "orders", partitions: 2, replicationFactor: 3 }],
  producers: [{ name: "checkout", topic: "orders", rate: 5, keys: 10, config: { acks: 1 } }],
  groups: [{ name: "billing", topics: ["orders"] }],
  timeline: [
    { at: "4s", do: "pause", target: "broker-2", for: "9s" },
    { at: "20s", do: "kill", target: "billing-0" },
  ],
};

const withFault = (scenario, fault) => ({ ...scenario, timeline: [...(scenario.timeline ?? []), fault] });
const fromZero = (scenario) => new Recorder(planScenario(scenario)).finish();

function playedTo(scenario, ...times) {
  const headStart = new HeadStart(scenario, times[0]);
  for (const atUs of times) {
    headStart.aimAt(atUs);
    while (headStart.advance());
  }
  return headStart;
}

describe("a run that was played up to a fault", () => {
  it.each([
    { do: "kill", target: "leader:orders-0", for: "5s" },
    { do: "power-off", target: "leader:orders-1" },
    { do: "cut", target: "broker-0", from: "brokers", for: "2s" },
    { do: "slow", target: "broker-1", network: { latency: "50ms" } },
  ])("goes on to the very recording of a run from 0, with $do", (fault) => {
    const next = withFault(cluster, { at: "10.0137s", ...fault });
    const recorder = playedTo(cluster, 10_013_700).recorderFor(next);
    expect(recorder.recordedMs).toBe(10_000);
    expect(recorder.finish()).toEqual(fromZero(next));
  });

  it("follows the playhead forwards and backwards", () => {
    const next = withFault(cluster, { at: "9s", do: "kill", target: "broker-0" });
    for (const times of [
      [3e6, 9e6],
      [15e6, 9e6],
    ])
      expect(
        playedTo(cluster, ...times)
          .recorderFor(next)
          .finish().ending,
      ).toEqual(fromZero(next).ending);
  });

  it.each([
    ["an earlier fault", withFault(cluster, { at: "9s", do: "kill", target: "broker-0" })],
    [
      "two faults",
      withFault(cluster, {
        at: "10s",
        do: "kill",
        target: "broker-0",
        for: "1s",
        repeat: { every: "3s", times: 2 },
      }),
    ],
    ["an action that changes the set-up", withFault(cluster, { at: "10s", do: "add-broker", id: 3 })],
    ["another setting", withFault({ ...cluster, seed: 2 }, { at: "10s", do: "kill", target: "broker-0" })],
    ["no new action", cluster],
  ])("does not serve %s", (_, next) => {
    expect(playedTo(cluster, 10e6).recorderFor(next)).toBe(null);
  });
});

describe("where the run skips ahead", () => {
  const busy = {
    ...cluster,
    duration: "50s",
    brokerConfig: { "group.initial.rebalance.delay.ms": 0 },
    producers: [{ name: "checkout", topic: "orders", rate: 2000, keys: 100 }],
    timeline: undefined,
  };
  const kill = { at: "45s", do: "kill", target: "broker-0" };

  it("it has skipped just what the run with the fault skips", () => {
    const { ending } = playedTo(busy, 45e6).recorderFor(withFault(busy, kill)).finish();
    expect(ending.report.skippedAhead).not.toEqual([]);
    expect(ending).toEqual(fromZero(withFault(busy, kill)).ending);
  });

  it("it serves no fault before which the run would have skipped more, or nothing", () => {
    const headStart = playedTo(busy, 45e6);
    expect(headStart.recorderFor(withFault(busy, { ...kill, at: "49s" }))).toBe(null);
    expect(headStart.recorderFor(withFault(busy, { ...kill, do: "power-off" }))).toBe(null);
  });
});
