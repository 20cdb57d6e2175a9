import { describe, expect, test } from "vitest";
import { at, play } from "./play.ts";

const move = (time, replicas, rest = {}) => ({
  at: time,
  do: "reassign",
  partition: "orders-0",
  replicas,
  ...rest,
});
const five = { brokers: 5, controller: 4 };
/** Ten megabytes in the log by 10 s. */
const filled = {
  ...five,
  producers: [{ name: "app", topic: "orders", rate: 10, recordSize: 100_000, stop: "10s" }],
};

describe("under ZooKeeper", () => {
  test.each(["3.9", "2.3"])("on %s it adds, waits, hands over and then drops", (kafka) => {
    const { history, orders, report } = play([move("1s", [3, 1, 2])], { ...five, kafka });
    expect(history()).toEqual(["0 [0,1,2]", "0 [0,1,2,3]", "3 [0,1,2,3]", "3 [1,2,3]"]);
    expect(orders).toMatchObject({ replicas: [3, 1, 2], leaderEpoch: 3 });
    expect(report.events["reassignment-finished"]).toBe(1);
  });

  test("a throttle slows it, and is lifted afterwards", () => {
    const { events, facts } = play([move("12s", [0, 1, 3], { throttle: "500KB/s" })], filled);
    expect(events("reassignment-finished")[0].atMs).toSatisfy((ms) => ms > 22_000 && ms < 40_000);
    const configs = facts("znode-changed").filter(({ path }) => path === "/config/topics/orders");
    expect(configs.map(({ znode }) => JSON.parse(znode.data.text()).config)).toEqual([
      {
        "leader.replication.throttled.replicas": "0:0,0:1,0:2",
        "follower.replication.throttled.replicas": "0:3",
      },
      {},
    ]);
  });

  test.each([
    ["3.3", true],
    ["3.4", false],
  ])("on %s, the balance check waits for another partition's reassignment: %s", (kafka, waits) => {
    const { events } = play(
      [move("12s", [0, 3], { throttle: "300KB/s" }), at("13s", "stop", "broker-1", { for: "1s" })],
      {
        ...filled,
        kafka,
        brokerConfig: { "leader.imbalance.check.interval.seconds": 10 },
        topics: [
          { name: "orders", assignment: [[0, 1]] },
          { name: "other", assignment: [[1, 2]] },
        ],
      },
    );
    const returned = events("leader-elected").find(({ reason }) => reason === "preferred-election");
    expect(returned.atMs > events("reassignment-finished")[0].atMs).toBe(waits);
  });

  test("it is refused onto a dead broker, and the run fails", () => {
    const { report, events } = play([at("1s", "stop", "broker-3"), move("10s", [3, 1, 2])], five);
    expect(events("action-skipped")[0].reason).toContain("INVALID_REPLICA_ASSIGNMENT");
    expect(report.passed).toBe(false);
  });

  test("added partitions go on round the brokers, even if the controller has just died", () => {
    const { report } = play(
      [
        at("1s", "kill", "controller", { for: "25s" }),
        { at: "2s", do: "add-partitions", topic: "orders", total: 3 },
      ],
      {
        topics: [{ name: "orders", assignment: [[0]] }],
      },
    );
    expect(Object.values(report.partitions).map(({ leader }) => leader)).toEqual([0, 1, 0]);
  });

  test("a deletion waits for every replica's broker, across a controller failover", () => {
    const steps = [
      at("1s", "stop", "broker-1", { for: "30s" }),
      { at: "5s", do: "delete-topic", topic: "orders" },
      at("10s", "stop", "controller", { for: "5s" }),
    ];
    const { events, orders } = play(steps);
    expect(events("topic-deleted")).toMatchObject([
      { topic: "orders", atMs: expect.toSatisfy((ms) => ms > 31_000) },
    ]);
    expect(orders).toBeUndefined();
  });
});

test("under KRaft a reassignment hands over and drops in one record", () => {
  const { history, orders } = play([move("1s", [3, 1, 2])], { ...five, kafka: "4.1", kraft: {} });
  expect(history()).toEqual(["0 [0,1,2]", "3 [1,2,3]"]);
  expect(orders).toMatchObject({ replicas: [3, 1, 2], leaderEpoch: 1 });
});

describe.each([
  { name: "ZooKeeper", mode: {} },
  { name: "KRaft", mode: { kraft: {} } },
])("either controller, under $name", ({ mode }) => {
  const inMode = (timeline, overrides = {}) => play(timeline, { ...overrides, ...mode });

  test.each([[[0, 1]], [[0, 1, 2, 3]], [[2, 1, 0]]])("to %j the leader stays", (replicas) => {
    const { orders, events } = inMode([move("10s", replicas)], five);
    expect(orders).toMatchObject({ leader: 0, replicas, isr: replicas.toSorted() });
    expect(events("reassignment-finished")).toHaveLength(1);
  });

  test("the next controller finishes it", () => {
    const { orders, events } = inMode(
      [move("12s", [3, 1, 2], { throttle: "500KB/s" }), at("14s", "kill", "controller")],
      filled,
    );
    expect(orders).toMatchObject({ leader: 3, replicas: [3, 1, 2], logEndOffset: 100 });
    expect(events("reassignment-finished")[0].node).toBe(events("controller-elected")[0].node);
  });

  test("a second plan replaces the first, and can call it off", () => {
    const { orders, report } = inMode(
      [move("12s", [3, 1, 2], { throttle: "100KB/s" }), move("15s", [0, 1, 2])],
      filled,
    );
    expect(orders).toMatchObject({ leader: 0, replicas: [0, 1, 2], isr: [0, 1, 2] });
    expect(report.brokers["broker-3"].replicas).toBe(0);
  });

  test("a generated plan fills a new broker and empties a retired one", () => {
    const topics = [{ name: "orders", partitions: 6, replicationFactor: 2 }];
    const steps = [
      { at: "1s", do: "add-broker", id: 3 },
      { at: "10s", do: "rebalance", brokers: [1, 2, 3] },
    ];
    const { report } = inMode(steps, { topics });
    expect(Object.values(report.brokers).map(({ replicas }) => replicas)).toEqual([0, 4, 4, 4]);
  });

  test("a created topic takes records", () => {
    const { report } = inMode(
      [{ at: "1s", do: "create-topic", topic: "audit", partitions: 2, replicationFactor: 3 }],
      {
        brokerConfig: { "auto.create.topics.enable": false },
        producers: [{ name: "app", topic: "audit", rate: 10, start: "2s", stop: "12s" }],
      },
    );
    expect(report.records).toMatchObject({ acked: 100, lost: 0 });
    expect(report.partitions["audit-1"].isr).toEqual([0, 1, 2]);
  });

  test("a topic that a client asks for is created with the broker's defaults", () => {
    const { report } = inMode([], {
      brokerConfig: { "num.partitions": 2 },
      producers: [{ name: "app", topic: "typo", rate: 10, stop: "10s" }],
    });
    expect(report.records.acked).toBe(100);
    expect(report.partitions["typo-1"].replicas).toHaveLength(1);
  });

  test("a producer that is still running brings a deleted topic back, with one replica", () => {
    const { orders, report } = inMode([{ at: "10s", do: "delete-topic", topic: "orders" }], {
      producers: [{ name: "app", topic: "orders", rate: 10, stop: "30s" }],
      groups: [{ name: "readers", topics: ["orders"] }],
    });
    expect(orders.replicas).toHaveLength(1);
    expect(orders.logEndOffset).toSatisfy((end) => end > 190 && end <= 200);
    expect(report.records).toMatchObject({ acked: 300, lost: 300 - orders.logEndOffset });
  });

  test("a changed setting takes effect, and outlives its controller and a restart", () => {
    const steps = [
      { at: "1s", do: "set-config", topic: "orders", config: { "min.insync.replicas": 3 } },
      at("5s", "stop", "controller"),
      at("10s", "stop", "broker-0", { for: "2s" }),
      at("18s", "stop", "broker-2"),
    ];
    const { report } = inMode(steps, {
      producers: [{ name: "app", topic: "orders", rate: 1, start: "20s" }],
    });
    expect(report.records.acked).toBe(0);
    expect(report.producers.app.errors.NOT_ENOUGH_REPLICAS).toBeGreaterThan(0);
  });

  test("a replica on a failed disk is neither leader nor in sync, under the next controller too", () => {
    const steps = [
      at("5s", "fail-disk", "broker-0", { dir: 0 }),
      at("10s", "stop", "controller", { for: "5s" }),
      { at: "30s", do: "elect" },
    ];
    const { orders, events } = inMode(steps, {
      brokers: [
        { id: 0, config: { "log.dirs": "/a,/b", ...(mode.kraft && { "metadata.log.dir": "/b" }) } },
        { id: 1 },
        { id: 2 },
      ],
    });
    expect(events("leader-elected")).toMatchObject([{ node: "broker-1", reason: "log-dir-failed" }]);
    expect(orders.isr).toEqual([1, 2]);
  });
});

test("creating a topic that is still being deleted is refused, even on a second attempt", () => {
  const { events, report } = play(
    [
      at("10s", "stop", "controller", { for: "8s" }),
      { at: "10.4s", do: "delete-topic", topic: "orders" },
      { at: "10.6s", do: "create-topic", topic: "orders", partitions: 1, replicationFactor: 1 },
    ],
    { brokerConfig: { "auto.create.topics.enable": false } },
  );
  expect(report.partitions).toEqual({});
  expect(events("action-skipped")).toHaveLength(1);
});
