import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Frame, planScenario, Recorder, Replay, type Scenario, simulate } from "../../../sim/index.ts";
import { Clock } from "../../../sim/kernel/clock.ts";
import { HistoryWriter } from "../../../sim/observe/replay/record/history-writer.ts";
import { MAX_PARTITIONS } from "../../../sim/observe/replay/record/partition-recorder.ts";
import { isolatedLeader, recorded } from "./recorded.ts";

describe("an isolated leader", () => {
  const replay = recorded(isolatedLeader);
  const lost = replay.report?.records.lost ?? 0;
  const oldLeaderAt = (atMs: number) => replay.frameAt(atMs).partition("orders-0")?.replicas[0];
  const lane = replay.lanes().partition("orders-0");
  const truncatedMs = lane.marks.find(({ kind }) => kind === "truncation")?.atMs ?? 0;

  it("is stale only once the store has named another, and so is its producer", () => {
    expect(oldLeaderAt(11_000)?.role).toBe("leader");
    const frame = replay.frameAt(21_000);
    expect(frame.partition("orders-0")?.replicas.map(({ role }) => role)).toEqual([
      "stale-leader",
      "leader",
      "follower",
    ]);
    expect(frame.brokers[0].stale).toEqual(["thinks it leads orders-0"]);
    expect(frame.producers[0]).toMatchObject({
      stale: ["sends orders-0 to the old leader"],
      ackedPerSecond: 10,
    });
    expect(replay.frameAt(45_000).brokers.flatMap(({ stale }) => stale)).toEqual([]);
  });

  it("holds exactly the records that the report calls lost, until it truncates", () => {
    expect(lost).toBeGreaterThan(100);
    expect(oldLeaderAt(10_000)?.willBeLost).toBeNull();
    expect(oldLeaderAt(15_060)?.willBeLost).toEqual({ from: 101, to: 151, count: 50 });
    expect(oldLeaderAt(truncatedMs - 0.001)?.willBeLost?.count).toBe(lost);
    expect(oldLeaderAt(truncatedMs)).toMatchObject({ willBeLost: null, doomed: null, endOffset: 101 });
    expect(lane.marks.map((mark) => mark.lost)).toEqual([0, lost]);
  });

  it("shows one record at an offset before the truncation, and another after", () => {
    const at = (atMs: number) => replay.frameAt(atMs).records("orders-0", "broker-0", 1000)[101];
    expect(at(15_000)).toMatchObject({ offset: 101, index: 101, key: "b", leaderEpoch: 0 });
    expect(at(45_000)).toMatchObject({ offset: 101, leaderEpoch: 1 });
  });

  it("runs its session down, and loses its ephemeral znode with it", () => {
    const sessionAt = (atMs: number) => replay.frameAt(atMs).quorums[0].sessions[0];
    const expiredMs = replay.events.find(({ type }) => type === "session-expired")?.atMs ?? 0;
    expect([9000, expiredMs - 500, expiredMs + 100, 45_000].map((atMs) => sessionAt(atMs).state)).toEqual([
      "live",
      "silent",
      "expired",
      "live",
    ]);
    expect(sessionAt(expiredMs - 500).leftMs).toBeCloseTo(500, -2);
    const ownerAt = (atMs: number) =>
      replay.znodesAt(atMs).find(({ path }) => path === "/brokers/ids/0")?.owner;
    expect([9000, expiredMs + 100, 45_000].map(ownerAt)).toEqual(["broker-0", undefined, "broker-0"]);
  });

  it("is cut from its peers for as long as the fault lasts", () => {
    expect(replay.lanes().faults).toMatchObject([
      { label: "broker-0 cut off", startMs: 10_050, endMs: 22_050 },
    ]);
    const cuts = (frame: Frame) => [frame.isCut("broker-1", "broker-0"), frame.isCut("checkout", "broker-0")];
    expect([cuts(replay.frameAt(15_000)), cuts(replay.frameAt(22_050))]).toEqual([
      [true, false],
      [false, false],
    ]);
  });

  it("reads the same whether it came in chunks or whole, and can be read before it ends", () => {
    const recorder = new Recorder(planScenario(isolatedLeader));
    let streamed = Replay.of(recorder.take());
    expect(streamed.frameAt(30_000)).toMatchObject({ atMs: 0, brokers: { length: 3 } });
    for (let step = 1; recorder.advance(); step++)
      if (step % 97 === 0) streamed = streamed.with(structuredClone(recorder.take()));
    streamed = streamed.with(recorder.finish());
    const text = (frame: Frame) =>
      JSON.stringify([frame.brokers, frame.groups, frame.producers, frame.partition("orders-0")]);
    for (const atMs of [44_000, 3000, 21_000])
      expect(text(streamed.frameAt(atMs))).toBe(text(replay.frameAt(atMs)));
    expect(streamed.series()).toEqual(replay.series());
  });
});

it("changes no run, and ends on the picture that the report gives", () => {
  fc.assert(
    fc.property(
      fc.nat(),
      fc.constantFrom("0.10", "3.9", "4.1"),
      fc.constantFrom(1, "all"),
      (seed, kafka, acks) => {
        const scenario: Scenario = {
          seed,
          kafka,
          duration: "60s",
          brokers: 3,
          topics: [{ name: "orders", partitions: 3, replicationFactor: 2 }],
          producers: [{ name: "checkout", topic: "orders", rate: 5, stop: "50s", config: { acks } }],
          groups: [{ name: "billing", topics: ["orders"], consumers: 2 }],
          chaos: { faults: ["kill", "cut", "pause", "power-off"], count: 3 },
        };
        const report = simulate(scenario);
        const replay = recorded(scenario);
        const end = replay.frameAt(Infinity);
        expect(replay.report).toEqual(report);
        expect(end.producers[0].acked).toBe(report.records.acked);
        expect(end.groups[0].lag).toBe(report.groups.billing.lag);
        for (const { name, leaders, replicas } of end.brokers)
          expect(report.brokers[name]).toMatchObject({ leaders, replicas });
        for (const [name, { isr, leaderEpoch, logEndOffset }] of Object.entries(report.partitions)) {
          expect(end.partition(name)).toMatchObject({
            isr: isr.map((id) => `broker-${id}`),
            leaderEpoch,
            endOffset: logEndOffset,
          });
        }
        const [acked] = replay.series();
        expect(acked.values.reduce((sum, value) => sum + value)).toBe(report.records.acked);
      },
    ),
    { seed: 1, numRuns: 6 },
  );
}, 60_000);

it("marks as lost what stays on a replica that never returns", () => {
  const replay = recorded({
    ...isolatedLeader,
    timeline: [...isolatedLeader.timeline, { at: "15s", do: "kill", target: "broker-0" }],
  });
  const replica = replay.frameAt(45_000).partition("orders-0")?.replicas[0];
  expect(replica).toMatchObject({
    role: "offline",
    doomed: null,
    willBeLost: { count: replay.report?.records.lost },
  });
});

it("follows nodes and partitions that are added later", () => {
  const replay = recorded({
    ...isolatedLeader,
    timeline: [
      { at: "10s", do: "add-broker", id: 7 },
      { at: "15s", do: "add-partitions", topic: "orders", total: 2 },
      { at: "20s", do: "add-consumer", group: "billing" },
    ],
  });
  const sizes = ({ brokers, topics, groups }: Frame) => [
    brokers.length,
    topics[0].partitions.length,
    groups[0].members.length,
  ];
  expect([sizes(replay.frameAt(9000)), sizes(replay.frameAt(30_000))]).toEqual([
    [3, 1, 1],
    [4, 2, 2],
  ]);
  expect(replay.lanes().groups[0].spans.map(({ state }) => state)).toContain("PreparingRebalance");
});

it("keeps the busy partitions of a cluster that is too large to keep whole, and counts all", () => {
  const replay = recorded({
    duration: "1s",
    brokers: 2,
    topics: [
      { name: "archive", partitions: MAX_PARTITIONS },
      { name: "orders", partitions: 10 },
    ],
    producers: [{ name: "checkout", topic: "orders", rate: 10 }],
  });
  const frame = replay.frameAt(500);
  expect(replay.omittedPartitions).toBe(10);
  expect(frame.partition("orders-9")).not.toBeNull();
  expect(frame.brokers[0].leaders + frame.brokers[1].leaders).toBe(MAX_PARTITIONS + 10);
}, 30_000);

it("stops writing histories at their budget, and says when", () => {
  const clock = new Clock();
  const historyWriter = new HistoryWriter(clock, 1000);
  for (let second = 1; second <= 100; second++) {
    clock.runUntil(second * 1e6);
    historyWriter.set("process", "broker-0", second % 2 ? "running" : "paused");
  }
  expect(historyWriter.take().at(-1)?.[2]).toBe(historyWriter.fullAtMs);
  expect(historyWriter.fullAtMs).toBeLessThan(20_000);
});

it("lists each replica's segments as they roll and expire", () => {
  const replay = recorded({
    duration: "60s",
    brokers: 1,
    brokerConfig: { "log.retention.check.interval.ms": 1000 },
    topics: [{ name: "orders", config: { "segment.bytes": 1000, "retention.ms": 10_000 } }],
    producers: [{ name: "checkout", topic: "orders", rate: 10 }],
  });
  const at = (atMs: number) => {
    const frame = replay.frameAt(atMs);
    return { ...frame.files("orders-0", "broker-0"), log: frame.partition("orders-0")?.replicas[0] };
  };
  const [early, late] = [at(1250), at(60_000)];
  expect(early.segments?.[0].name).toBe("00000000000000000000.log");
  expect(early.segments?.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(early.log?.bytes);
  expect(late.omitted).toBeGreaterThan(0);
  expect(late.log?.startOffset).toBeGreaterThan(0);
  expect(Number.parseInt(late.segments?.[0].name ?? "", 10)).toBe(late.log?.startOffset);
});

it("drops single records as compaction removes them", () => {
  const replay = recorded({
    duration: "60s",
    brokers: 1,
    topics: [{ name: "orders", config: { "cleanup.policy": "compact", "segment.bytes": 1000 } }],
    producers: [{ name: "checkout", topic: "orders", rate: 10, keys: 2, stop: "3s" }],
  });
  const countAt = (atMs: number) => replay.frameAt(atMs).records("orders-0", "broker-0", 100).length;
  expect(countAt(1050)).toBe(11);
  expect(countAt(60_000)).toBeLessThan(10);
});

it("shows a KRaft quorum and its log in ZooKeeper's place, with a cut-off broker falling behind", () => {
  const replay = recorded({
    duration: "25s",
    kafka: "4.1",
    brokers: 3,
    topics: isolatedLeader.topics,
    timeline: [{ at: "5s", do: "cut", target: "broker-0" }],
  });
  const frame = replay.frameAt(25_000);
  const [{ leader, controller, sessions, log }] = frame.quorums;
  const behind = log?.ends.filter(({ endOffset }) => endOffset < log.highWatermark);
  expect([leader, controller]).toEqual([expect.stringMatching(/^controller-/), leader]);
  expect(sessions.map(({ state }) => state)).toEqual(["expired", "live", "live"]);
  expect(behind?.map(({ node }) => node)).toEqual(["broker-0"]);
  expect(log?.recent.length).toBeGreaterThan(0);
  expect(frame.brokers[0].stale).toEqual(["thinks it leads orders-0"]);
});

it("shows a producer's true rate in a skipped stretch, whose records move in steps", () => {
  const replay = recorded({
    duration: "10m",
    brokers: 3,
    topics: [{ name: "orders", partitions: 3, replicationFactor: 3 }],
    producers: [{ name: "checkout", topic: "orders", rate: 2000, keys: 90, config: { "linger.ms": 5 } }],
    groups: [{ name: "billing", topics: ["orders"], config: { "auto.commit.interval.ms": 4500 } }],
  });
  const [{ toMs }] = replay.report.skippedAhead;
  for (let atMs = toMs - 10_000; atMs < toMs + 2500; atMs += 130)
    expect(replay.frameAt(atMs).producers[0].ackedPerSecond / 2000).toBeCloseTo(1, 1);
});
