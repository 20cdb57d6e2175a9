import { describe, expect, test } from "vitest";
import { at, play } from "./play.ts";

const busy = { producers: [{ name: "app", topic: "orders", rate: 5, config: { acks: 1 } }] };

test("an undisturbed cluster writes nothing to ZooKeeper", () => {
  const { report, facts } = play([], { duration: "6m" });
  expect(Object.values(report.events).filter((count) => count > 0)).toEqual([]);
  expect(facts("znode-changed")).toEqual([]);
});

test("the znodes read as Kafka writes them", () => {
  const { facts } = play([at("1s", "kill", "broker-0")]);
  const [{ tree }] = facts("znodes-seeded");
  const path = "/brokers/topics/orders/partitions/0/state";
  expect(tree.children("/brokers/ids")).toEqual(["0", "1", "2"]);
  expect(JSON.parse(tree.get("/brokers/topics/orders").data.text()).partitions).toEqual({ 0: [0, 1, 2] });
  const { znode } = facts("znode-changed").find((fact) => fact.path === path);
  expect(znode.version).toBe(1);
  expect(znode.data.text()).toBe(
    '{"version":1,"leader":1,"leader_epoch":1,"controller_epoch":1,"isr":[1,2]}',
  );
});

describe("elections", () => {
  test("losing even a follower starts a new leader epoch", () => {
    expect(play([at("1s", "kill", "broker-1")]).orders).toMatchObject({
      leader: 0,
      isr: [0, 2],
      leaderEpoch: 1,
    });
  });

  const lastMemberDies = [
    at("1s", "stop", "broker-1"),
    at("5s", "kill", "broker-0"),
    at("30s", "start", "broker-1"),
  ];
  const pair = (config = {}) => ({ topics: [{ name: "orders", assignment: [[0, 1]], config }] });

  test("the last ISR member is waited for", () => {
    const { history } = play([...lastMemberDies, at("40s", "start", "broker-0")], pair());
    expect(history()).toEqual(["0 [0]", "-1 [0]", "0 [0]", "0 [0,1]"]);
  });

  test.each([
    ["the topic allows it", [], { "unclean.leader.election.enable": true }],
    ["an operator forces it", [{ at: "40s", do: "elect", type: "unclean" }], {}],
    [
      "it is switched on",
      [{ at: "40s", do: "set-config", topic: "orders", config: { "unclean.leader.election.enable": true } }],
      {},
    ],
  ])("a replica outside the ISR leads when %s", (_, steps, config) => {
    expect(play([...lastMemberDies, ...steps], pair(config)).history()).toEqual(["0 [0]", "-1 [0]", "1 [1]"]);
  });

  test("before 1.1, unclean election empties the ISR", () => {
    expect(play(lastMemberDies, { ...pair(), kafka: "0.10" }).history()).toEqual(["0 [0]", "-1 []", "1 [1]"]);
  });

  test("leadership returns at the balance check, unless the imbalance is no more than 10%", () => {
    const bounce = [at("10s", "stop", "broker-0", { for: "5s" })];
    const { events } = play(bounce, { duration: "6m" });
    expect(events("leader-elected").map(({ node, atMs }) => [node, Math.floor(atMs / 1000)])).toEqual([
      ["broker-1", 10],
      ["broker-0", 305],
    ]);
    const topics = [{ name: "orders", assignment: [[0, 1], ...Array(20).fill([0])] }];
    expect(play(bounce, { duration: "6m", topics }).orders.leader).toBe(1);
  });

  test("a preferred election passes over a replica that is not in sync", () => {
    const elect = (time) => ({ at: time, do: "elect", partition: "orders-0" });
    const { history } = play([at("10s", "stop", "broker-0", { for: "20s" }), elect("20s"), elect("40s")]);
    expect(history()).toEqual(["1 [1,2]", "1 [1,2,0]", "0 [1,2,0]"]);
  });
});

describe("controller failover", () => {
  test.each([
    ["3.9", ["-1 [1,2]", "1 [1,2]"]],
    ["2.2", ["1 [1,2]"]],
  ])("on %s, a new controller finds a dead leader", (kafka, expected) => {
    const { history, events } = play([at("1s", "kill", "controller")], { controller: 0, kafka });
    expect(history()).toEqual(expected);
    expect(events("controller-elected")).toMatchObject([{ epoch: 2 }]);
  });

  test("a cut-off controller keeps its belief, and changes nothing, until it learns that its session expired", () => {
    const { events, facts } = play([at("1s", "cut", "controller", { from: "zookeeper", for: "40s" })]);
    expect(events("controller-elected")[0].atMs).toBeLessThan(23_000);
    expect(events("controller-resigned")).toMatchObject([
      { node: "broker-2", atMs: expect.toSatisfy((ms) => ms > 41_000) },
    ]);
    expect(facts("partition-stored").filter(({ by }) => by === "broker-2")).toEqual([]);
    expect(events("broker-registered")).toMatchObject([{ node: "broker-2" }]);
  });

  test("it takes longer with more partitions", () => {
    const failoverMs = (partitions) => {
      const topics = [{ name: "orders", partitions, replicationFactor: 2 }];
      const { events } = play([at("1s", "kill", "controller")], { topics, duration: "25s" });
      return events("leader-elected").at(-1).atMs - events("controller-elected")[0].atMs;
    };
    expect(failoverMs(3000)).toBeGreaterThan(3 * failoverMs(30));
  });

  test("without a ZooKeeper quorum a dead leader stays leader", () => {
    const outage = at("1s", "kill", ["zookeeper-0", "zookeeper-1"], { for: "60s" });
    const { events } = play([outage, at("5s", "kill", "broker-0")], { duration: "90s" });
    expect(events("session-expired")).toMatchObject([{ node: "broker-0" }]);
    expect(events("leader-elected")[0].atMs).toBeGreaterThan(61_000 + 18_000);
    expect([events("quorum-lost").length, events("quorum-restored").length]).toEqual([1, 1]);
  });
});

describe("a broker's life", () => {
  const quickRestart = [at("1s", "kill", "broker-0", { for: "100ms" })];

  test.each([
    ["3.9", true],
    ["0.8", false],
  ])("on %s, a quick restart registers only after the old session has expired", (kafka, exits) => {
    const { events, orders } = play(quickRestart, {
      kafka,
      brokerConfig: { "zookeeper.session.timeout.ms": 18_000 },
    });
    expect(events("process-exited").length > 0).toBe(exits);
    expect(events("broker-registered")[0].atMs).toBeGreaterThan(events("session-expired")[0].atMs);
    expect(orders).toMatchObject({ leader: 1, isr: [0, 1, 2] });
  });

  test("a start that fails ends sooner than a stop", () => {
    const exits = play(quickRestart, { startup: "100ms" }).events("process-exited");
    const roundMs = (exits.at(-1).atMs - exits[0].atMs) / (exits.length - 1);
    // The supervisor waits 1 s.
    expect(roundMs).toSatisfy((ms) => ms > 1200 && ms < 1600);
  });

  test("a controlled shutdown hands over first, and expires no session", () => {
    const { events } = play([at("1s", "stop", "broker-0")]);
    expect(events("leader-elected")).toMatchObject([{ node: "broker-1", reason: "controlled-shutdown" }]);
    expect(events("session-expired")).toEqual([]);
  });

  test("with nobody to hand over to, it tries three times and then stops anyway", () => {
    const topics = [{ name: "orders", assignment: [[0, 1]] }];
    const { events } = play([at("1s", "stop", "broker-1"), at("10s", "stop", "broker-0")], { topics });
    expect(events("partition-offline")[0].atMs).toSatisfy((ms) => ms > 20_000 && ms < 22_000);
  });

  test("it does not start without ZooKeeper", () => {
    const { events } = play([at("1s", "kill", "zookeeper"), at("2s", "kill", "broker-0", { for: "1s" })]);
    expect(events("process-exited")[0].reason).toContain("ZooKeeper");
    expect(events("broker-registered")).toEqual([]);
  });
});

describe("who changes the ISR", () => {
  test.each([
    { kafka: "3.9", writer: "broker-2", clientsSee: [0, 2] },
    { kafka: "2.6", writer: "broker-0", clientsSee: [0, 2] },
    { kafka: "0.8", writer: "broker-0", clientsSee: [0, 1, 2] },
  ])("on $kafka it is $writer, and clients see $clientsSee", ({ kafka, writer, clientsSee }) => {
    const { facts } = play([at("1s", "cut", "broker-1", { from: "broker-0" })], {
      ...busy,
      kafka,
      duration: "70s",
    });
    const { state, by } = facts("partition-stored").find((fact) => fact.state.tp.name === "orders-0");
    expect([by, state.isr, state.leaderEpoch]).toEqual([writer, [0, 2], 0]);
    expect(facts("broker-metadata").at(-1).image.partition(state.tp).isr).toEqual(clientsSee);
  });

  test("a leader that cannot reach the controller cannot shrink it", () => {
    const { history } = play([at("1s", "cut", "broker-0", { from: ["broker-1", "broker-2"] })], busy);
    expect(history()).toEqual([]);
  });
});

test.each(["1.0", "2.8"])(
  "on %s a broker that is stopped while cut off waits for ZooKeeper, and registers again",
  (kafka) => {
    const timeline = [at("1s", "cut", "broker-1", { from: "all", for: "29s" }), at("2s", "stop", "broker-1")];
    const { events } = play(timeline, {
      kafka,
      duration: "60s",
      brokerConfig: { "controlled.shutdown.max.retries": 1, "controller.socket.timeout.ms": 1000 },
    });
    const [{ atMs }] = events("broker-registered");
    expect(atMs).toBeGreaterThan(30_000);
    expect(atMs).toBeLessThan(40_000);
  },
);
