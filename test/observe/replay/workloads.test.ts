import { expect, it } from "vitest";
import { planScenario, Recorder, Replay } from "../../../sim/index.ts";
import { recorded } from "./recorded.ts";

it("shows a fleet as one producer, with the report's figures", () => {
  const plan = planScenario({
    duration: "12s",
    brokers: 1,
    topics: [{ name: "t", partitions: 1, replicationFactor: 1 }],
    producers: [
      {
        name: "p",
        topic: "t",
        instances: 3,
        rate: 30,
        recordSize: "2KB",
        config: { acks: 1, "compression.type": "lz4" },
      },
    ],
    quotas: [{ client: "p", producer_byte_rate: "8KB/s" }],
    timeline: [{ at: "6s", do: "kill", target: "p-0" }],
  });
  const replay = Replay.of(new Recorder(plan).finish());
  const { acked, batches, throttledMs } = replay.report.producers.p;
  const frame = replay.frameAt(12_000);
  expect(frame.producers).toMatchObject([
    { name: "p", acks: "1", process: "running", faults: [], acked, batches },
  ]);
  expect(frame.producers[0].instances.map(({ process }) => process)).toEqual([
    "killed",
    "running",
    "running",
  ]);
  expect(frame.producers[0].throttles).toMatchObject([
    { bytesPerSecond: 8000, totalMs: expect.closeTo(throttledMs, -2), isActive: true },
  ]);
  expect(frame.node("p-1")).toMatchObject({ producer: "p", routes: [{ broker: "broker-0" }] });
  expect(replay.frameAt(500).producers[0].throttles).toEqual([]);
});

it("gives a producer without keys a route to every partition, until its process ends", () => {
  const replay = recorded({
    kafka: "3.9",
    duration: "12s",
    brokers: 2,
    topics: [
      {
        name: "t",
        assignment: [
          [0, 1],
          [1, 0],
          [1, 0],
        ],
      },
    ],
    producers: [{ name: "p", topic: "t", rate: 0 }],
    timeline: [
      { at: "2s", do: "stop", target: "broker-1" },
      { at: "10s", do: "kill", target: "p" },
      { at: "11s", do: "produce", producer: "p", count: 1 },
    ],
  });
  const routesAt = (ms) =>
    replay
      .frameAt(ms)
      .node("p")
      .routes.map(({ broker }) => broker);
  expect(routesAt(1000)).toEqual(["broker-0", "broker-1", "broker-1"]);
  expect(routesAt(11_000)).toEqual([null, null, null]);
});
