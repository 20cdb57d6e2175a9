import { describe, expect, test } from "vitest";
import { COOPERATIVE, play, seconds, shares } from "./setting.ts";

const SHORT_SESSION = { "session.timeout.ms": 10_000 };
const EXACTLY_ONCE = { processed: 2400, reprocessed: 0, skipped: 0, lag: 0 };

describe("the initial delay", () => {
  const stableAt = (setup) =>
    play({ duration: "15s", ...setup })
      .eventsOf("rebalance-finished")
      .map(seconds);

  test("is waited once by a lone member, and again when others arrive", () => {
    expect(stableAt({ group: { consumers: 1 } })).toEqual([3]);
    expect(stableAt({})).toEqual([6]);
  });

  test("is bounded by the rebalance timeout", () => {
    expect(stableAt({ config: { "max.poll.interval.ms": 4000 } })).toEqual([4]);
  });

  test.each([
    ["3.9", 3],
    ["4.0", 6],
  ])("on %s holds a group that was emptied for %i s", (kafka, delayS) => {
    const timeline = [{ at: "10s", do: "stop", target: "group:billing", for: "5s" }];
    const { billing } = play({ kafka, duration: "30s", timeline });
    expect(Math.round(billing.history[1].durationMs / 1000)).toBe(delayS);
  });
});

test("one slow member holds up a whole eager group, but not a cooperative one", () => {
  const pausesWith = (config) => {
    const timeline = [
      { at: "10s", do: "slow", target: "billing-0", processingTime: "20s", for: "1s" },
      { at: "12s", do: "add-consumer", group: "billing" },
    ];
    const { billing } = play({ config, timeline });
    return Object.values(billing.pausesMs).filter((pauseMs) => pauseMs > 10_000).length;
  };
  expect(pausesWith({})).toBe(6);
  expect(pausesWith(COOPERATIVE)).toBe(2);
});

describe("a new member of a cooperative group", () => {
  const joining = (config, group = {}) =>
    play({
      config,
      group: { consumers: 2, ...group },
      timeline: [{ at: "20s", do: "add-consumer", group: "billing" }],
    });

  test("takes two rounds, and only what moves is stopped", () => {
    const { billing, reasons } = joining(COOPERATIVE);
    expect(reasons).toEqual(["member-joined", "member-joined", "partitions-revoked"]);
    expect(billing.history.slice(1)).toMatchObject([
      { moved: 0, stopped: 0 },
      { moved: 2, stopped: 2 },
    ]);
    expect(shares(billing)).toEqual([2, 2, 2]);
  });

  test("repeats nothing when the application commits", () => {
    expect(joining(COOPERATIVE, { commit: "after-processing" }).billing).toMatchObject(EXACTLY_ONCE);
  });

  test("stops everything if one of the assignors is eager", () => {
    const { billing } = joining({
      "partition.assignment.strategy": "CooperativeStickyAssignor,RangeAssignor",
    });
    expect(billing.history.slice(1)).toMatchObject([{ stopped: 6 }]);
  });
});

test("a paused member is evicted, and on waking processes what it had in hand a second time", () => {
  const { billing, eventsOf, reasons } = play({
    config: SHORT_SESSION,
    group: { processingTime: "40ms", commit: "after-processing" },
    duration: "90s",
    timeline: [{ at: "7s", do: "pause", target: "billing-1", for: "25s" }],
  });
  expect(reasons).toEqual(["member-joined", "session-expired", "member-joined"]);
  expect(eventsOf("commit-failed")).toMatchObject([{ node: "billing-1", error: "UNKNOWN_MEMBER_ID" }]);
  expect(eventsOf("partitions-lost")).toMatchObject([{ node: "billing-1", count: 2 }]);
  expect(billing).toMatchObject({ processed: 2400, skipped: 0, lag: 0 });
  expect(billing.reprocessed).toBeGreaterThan(30);
});

test("a member cut off from its coordinator alone reads on beside its successor", () => {
  const { billing, eventsOf } = play({
    config: SHORT_SESSION,
    timeline: [{ at: "10s", do: "cut", target: "billing-1", from: "coordinator:billing" }],
  });
  expect(eventsOf("member-evicted")).toMatchObject([{ node: "billing-1", reason: "session-expired" }]);
  expect(billing.reprocessed).toBeGreaterThan(200);
});

describe("a static member", () => {
  const restarting = (how, downtime, rest = {}) =>
    play({
      group: { static: true },
      config: { "session.timeout.ms": 20_000 },
      timeline: [{ at: "15s", do: how, target: "billing-1", for: downtime }],
      ...rest,
    });

  test.each(["stop", "kill"])("returns from a %s to its own partitions, with no rebalance", (how) => {
    const { billing } = restarting(how, "10s");
    expect(billing).toMatchObject({ rebalances: 1, processed: 2400, lag: 0 });
    expect(billing.assignment["billing-1"]).toEqual(["orders-2", "orders-3"]);
  });

  test("that stays away is missed only when its session ends", () => {
    const { eventsOf, reasons } = restarting("stop", "30s");
    expect(reasons).toEqual(["member-joined", "session-expired", "member-joined"]);
    expect(eventsOf("member-evicted").map(seconds)).toEqual([35]);
  });
});

describe("when the coordinator's broker dies", () => {
  const timeline = [{ at: "20s", do: "kill", target: "coordinator:billing" }];

  test("its successor replays the group, and no rebalance is needed", () => {
    const { billing, report } = play({ duration: "90s", timeline });
    expect(billing).toMatchObject({ ...EXACTLY_ONCE, rebalances: 1 });
    expect(billing.coordinatorlessMs).toSatisfy((ms) => ms > 12_000 && ms < 21_000);
    expect(report.settled).toBe(true);
  });

  test("and nobody has a copy, members read on, but a restarted one cannot join", () => {
    const { billing, report } = play({
      brokerConfig: { "offsets.topic.replication.factor": 1 },
      duration: "90s",
      timeline: [...timeline, { at: "30s", do: "kill", target: "billing-0", for: "1s" }],
    });
    expect(billing.coordinatorlessMs).toBe(70_000);
    expect(billing.processed).toSatisfy((count) => count > 1800 && count < 2400);
    expect(billing.lag).toBeGreaterThan(1000);
    expect(report.settled).toBe(false);
  });
});

test.each([
  ["3.9", "6s", [0]],
  ["3.9", "11s", [0, 3]],
  ["4.1", "11s", [0, 3]],
])("a coordinator of %s that is frozen for %s evicts %j of three members", (kafka, length, counts) => {
  const evicted = [1, 2, 3].map(
    (seed) =>
      play({
        seed,
        kafka,
        kraft: {},
        duration: "22s",
        brokerConfig: { "broker.session.timeout.ms": 30_000, "offsets.topic.num.partitions": 1 },
        producer: { stop: "1s" },
        config: SHORT_SESSION,
        timeline: [{ at: "10s", do: "pause", target: "coordinator:billing", for: length }],
      }).eventsOf("member-evicted").length,
  );
  expect(new Set(evicted)).toEqual(new Set(counts));
});

test.each([
  ["0.10", 45],
  ["1.1", 21],
])("on %s, a dead member outlasts a silent coordinator until %i s", (kafka, evictedS) => {
  const { eventsOf } = play({
    kafka,
    controller: 2,
    duration: "47s",
    brokerConfig: { "offsets.topic.num.partitions": 1 },
    producer: { stop: "1s" },
    group: { consumers: 1 },
    config: SHORT_SESSION,
    timeline: [
      { at: "5s", do: "kill", target: "billing-0" },
      { at: "5s", do: "power-off", target: "coordinator:billing" },
    ],
  });
  expect(eventsOf("member-evicted").map(seconds)).toEqual([evictedS]);
});

test("a Java consumer goes back to its old coordinator if that wakes and answers a search with stale metadata", () => {
  const failures = [1, 2, 3, 4].flatMap((seed) =>
    play({
      seed,
      kafka: "4.1",
      kraft: {},
      duration: "35s",
      topic: { partitions: 3 },
      producer: { rate: 10 },
      group: { consumers: 1 },
      config: { "session.timeout.ms": 10_000 },
      timeline: [
        { at: "5s", do: "cut", target: "coordinator:billing", from: ["brokers", "controllers"] },
        { at: "5s", do: "pause", target: "coordinator:billing", for: "20s" },
      ],
    }).eventsOf("commit-failed"),
  );
  expect(failures.filter((event) => seconds(event) > 25)).not.toEqual([]);
});

test("a Java consumer that wakes after its session reads the answer that has waited", () => {
  const errors = [1, 2, 3, 4].flatMap((seed) =>
    play({
      seed,
      kafka: "4.1",
      kraft: {},
      duration: "27s",
      producer: { rate: 10 },
      group: { consumers: 1 },
      config: SHORT_SESSION,
      timeline: [
        { at: "8s", do: "pause", target: "coordinator:billing", for: "16s" },
        { at: "11s", do: "pause", target: "billing-0", for: "14s" },
      ],
    })
      .eventsOf("commit-failed")
      .map(({ error }) => error),
  );
  expect(errors).toContain("UNKNOWN_MEMBER_ID");
});

describe("a consumer that knows no coordinator", () => {
  const processedBy = (client) =>
    play({
      brokerConfig: { "offsets.topic.replication.factor": 1 },
      group: { client },
      timeline: [{ at: "20s", do: "stop", target: "coordinator:billing" }],
    }).billing.processed;

  test("reads on from 2.0, and nothing before", () => {
    expect(processedBy("java-2.0")).toBe(2400);
    expect(processedBy("java-1.1")).toBeLessThan(1600);
  });
});

describe("while a follower of the offsets topic is cut off", () => {
  const stalled = (group) =>
    play({
      kafka: "3.9",
      kraft: {},
      brokerConfig: { "offsets.topic.num.partitions": 1 },
      brokers: 4,
      topics: [{ name: "orders", assignment: [[3]] }],
      group: { consumers: 1, ...group },
      config: { "session.timeout.ms": 10_000 },
      timeline: [
        { at: "10s", do: "cut", target: "follower:__consumer_offsets-0", from: ["brokers"], for: "25s" },
      ],
    });

  test.each([
    ["java", 0],
    ["librdkafka", 1],
  ])("%s loses its partitions %i times", (client, times) => {
    expect(stalled({ client }).eventsOf("partitions-lost")).toHaveLength(times);
  });

  test.each([
    ["3.9", []],
    ["4.1", ["idle"]],
  ])("under %s, the groups that lose their partitions though they never commit are %j", (kafka, expected) => {
    const { eventsOf } = play({
      kafka,
      kraft: {},
      brokerConfig: { "offsets.topic.num.partitions": 1 },
      groups: [
        { name: "billing", topics: ["orders"] },
        {
          name: "idle",
          topics: ["orders"],
          client: "librdkafka",
          commit: "never",
          config: { "session.timeout.ms": 10_000 },
        },
      ],
      timeline: [
        { at: "10s", do: "cut", target: "follower:__consumer_offsets-0", from: ["brokers"], for: "25s" },
      ],
    });
    expect(eventsOf("partitions-lost").map(({ group }) => group)).toEqual(expected);
  });
});

test("commits fail while the offsets topic is below its min ISR", () => {
  const { eventsOf } = play({
    brokerConfig: { "min.insync.replicas": 3 },
    topic: { config: { "min.insync.replicas": 1 } },
    timeline: [{ at: "10s", do: "stop", target: "broker-1" }],
  });
  expect(eventsOf("commit-failed").map(({ error }) => error)).toContain("COORDINATOR_NOT_AVAILABLE");
});

describe("committed offsets", () => {
  const brokerConfig = { "offsets.retention.minutes": 1, "offsets.retention.check.interval.ms": 10_000 };
  const away = (downtime) =>
    play({
      brokerConfig,
      duration: "200s",
      timeline: [{ at: "90s", do: "stop", target: "group:billing", for: downtime }],
    }).billing;

  test("expire only once the group has been empty for the retention time", () => {
    expect(away("50s").reprocessed).toBe(0);
    expect(away("80s").reprocessed).toBe(2400);
  });
});

test("the leader shares out new partitions once its metadata shows them", () => {
  const { billing, reasons } = play({
    config: { "metadata.max.age.ms": 30_000 },
    timeline: [{ at: "10s", do: "add-partitions", topic: "orders", total: 9 }],
  });
  expect(reasons).toEqual(["member-joined", "partitions-added"]);
  expect(seconds(billing.history[1])).toBe(30);
  expect(shares(billing)).toEqual([3, 3, 3]);
});

test("a consumer that a full group refuses exits, over and over", () => {
  const { billing, eventsOf } = play({ brokerConfig: { "group.max.size": 2 }, duration: "20s" });
  expect(shares(billing)).toEqual([3, 3]);
  expect(eventsOf("process-exited")[1].reason).toBe("GroupMaxSizeReachedException");
});

test("before the heartbeat thread, a long batch ends the session", () => {
  const slow = (kafka) =>
    play({
      kafka,
      config: SHORT_SESSION,
      timeline: [{ at: "10s", do: "slow", target: "billing-0", processingTime: "15s", for: "200ms" }],
    }).eventsOf("member-evicted");
  expect(slow("0.9")).toMatchObject([{ node: "billing-0", reason: "session-expired" }]);
  expect(slow("0.10")).toEqual([]);
});

test("a rolling deploy costs two rebalances for each dynamic member, and none for a static one", () => {
  const timeline = [{ at: "10s", do: "rolling-restart", target: "group:billing", downtime: "4s" }];
  expect(play({ timeline }).billing).toMatchObject({ ...EXACTLY_ONCE, rebalances: 7 });
  expect(play({ timeline, group: { static: true } }).billing).toMatchObject({
    ...EXACTLY_ONCE,
    rebalances: 1,
  });
});

test.each([
  ["3.9", { "partition.assignment.strategy": "sticky" }],
  ["3.9", COOPERATIVE],
  ["4.1", { "group.protocol": "consumer" }],
])("on %s with %o, a deleted topic takes its partitions and its offsets with it", (kafka, config) => {
  const recreated = { do: "create-topic", topic: "orders", partitions: 2, replicationFactor: 3 };
  const { billing, report, eventsOf } = play({
    kafka,
    brokerConfig: { "auto.create.topics.enable": false },
    config,
    producer: { stop: "10s" },
    timeline: [
      { at: "20s", do: "delete-topic", topic: "orders" },
      { at: "35s", ...recreated },
    ],
  });
  expect(shares(billing)).toEqual([0, 1, 1]);
  expect(eventsOf("offset-reset").slice(6)).toMatchObject([{ from: null }, { from: null }]);
  expect(report.settled).toBe(true);
});

test("a group cannot form while the offsets topic is below its min ISR, and goes round in circles", () => {
  const { billing, report } = play({
    brokerConfig: { "min.insync.replicas": 3 },
    topic: { config: { "min.insync.replicas": 1 } },
    duration: "15s",
    timeline: [{ at: "1s", do: "stop", target: "broker-1" }],
  });
  expect(billing.rebalances).toBe(0);
  expect(report.findings[0].text).toContain("cannot write the assignment");
});

test("commits from long ago, which the log has folded, survive a failover", () => {
  const { billing } = play({
    duration: "11m",
    producer: { rate: 1, stop: "30s" },
    groups: ["billing", "other"].map((name) => ({
      name,
      topics: ["orders"],
      config: { "auto.offset.reset": "earliest", "auto.commit.interval.ms": 200 },
    })),
    brokerConfig: { "offsets.topic.num.partitions": 1 },
    timeline: [
      { at: "1m", do: "stop", target: "group:billing", for: "9m" },
      { at: "9m", do: "stop", target: "coordinator:billing" },
    ],
  });
  expect(billing).toMatchObject({ processed: 30, reprocessed: 0, lag: 0, rebalances: 2 });
});
