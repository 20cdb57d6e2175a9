import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { QuorumMonitor } from "../../sim/cluster/nodes/quorum-monitor.ts";
import { stripeReplicas } from "../../sim/controller/kraft/striped-placement.ts";
import { InvariantError } from "../../sim/index.ts";
import { Random } from "../../sim/kernel/random.ts";
import { at, play } from "./play.ts";

const on = (kafka, timeline, overrides = {}) =>
  play(timeline, { kafka, kraft: { controllers: 3 }, ...overrides });
const within = (low, high) => expect.toSatisfy((ms) => ms >= low && ms <= high);

test("an undisturbed cluster appends nothing to the metadata log", () => {
  const { report, facts } = on("4.1", [], { duration: "6m" });
  expect(Object.values(report.events).filter((count) => count > 0)).toEqual([]);
  expect(facts("metadata-committed")).toHaveLength(1);
});

describe("the quorum", () => {
  test.each([
    ["3.9", [expect.not.stringMatching("controller-2")]],
    ["4.1", []],
  ])("on %s, a follower that wakes from a long pause leads to these elections: %j", (kafka, elected) => {
    const { events } = on(kafka, [at("5s", "pause", "controller-2", { for: "6s" })]);
    expect(events("controller-elected").map(({ node }) => node)).toEqual(elected);
  });

  test.each(["3.3", "4.1"])(
    "on %s it replaces a dead leader within seconds, and a stopping one at once",
    (kafka) => {
      const electedMs = (how) =>
        on(kafka, [at("5s", how, "controller")])
          .events("controller-elected")
          .map(({ atMs }) => atMs);
      expect(electedMs("kill")).toEqual([within(6400, 11_000)]);
      expect(electedMs("stop")).toEqual([within(5000, 5200)]);
    },
  );

  test.each([
    { kafka: "3.9", disrupts: true },
    { kafka: "4.0", disrupts: false },
  ])(
    "on $kafka a voter that was cut off causes an election when it is back: $disrupts",
    ({ kafka, disrupts }) => {
      const { events } = on(kafka, [at("5s", "cut", "controller-2", { for: "20s" })]);
      expect(events("controller-elected").length > 0).toBe(disrupts);
    },
  );

  test.each([
    { kafka: "3.6", resignedMs: [] },
    { kafka: "3.7", resignedMs: [within(7400, 8100)] },
  ])("on $kafka, an isolated leader resigns: $resignedMs.length", ({ kafka, resignedMs }) => {
    const { events } = on(kafka, [at("5s", "cut", "controller")]);
    expect(events("controller-resigned").map(({ atMs }) => atMs)).toEqual(resignedMs);
    expect(events("broker-fenced")).toEqual([]);
  });

  test("what an isolated leader decided never happened", () => {
    const { events, facts } = on("3.6", [at("5s", "cut", "controller", { for: "20s" })]);
    const ends = facts("metadata-log")
      .filter(({ node }) => node === "controller-0")
      .map(({ endOffset }) => endOffset);
    // It fences all three brokers, and later truncates those entries.
    expect(ends.slice(ends.indexOf(4))).toEqual([4, 1, 2]);
    expect(events("broker-fenced")).toEqual([]);
  });

  test("a new controller starts every session afresh", () => {
    const { events } = on("3.9", [at("1s", "kill", "broker-0"), at("7s", "kill", "controller")]);
    expect(events("broker-fenced")[0].atMs - events("controller-elected")[0].atMs).toEqual(
      within(9000, 9100),
    );
  });

  test("a broker that lags behind the log goes on as leader", () => {
    const { report, orders } = on("4.1", [at("5s", "cut", "broker-0", { from: "controllers", for: "30s" })], {
      producers: [{ name: "app", topic: "orders", rate: 10, stop: "30s", config: { acks: 1 } }],
    });
    expect(report.records.lost).toEqual(within(140, 190));
    expect(orders).toMatchObject({ leader: 1, isr: [0, 1, 2] });
  });

  test("two leaders in an epoch, or two entries at an offset, are caught", () => {
    const plan = { quorum: { nodes: [] }, brokers: [] };
    const entry = () => ({ events: [], partitions: [] });
    const first = entry();
    const witness = new QuorumMonitor({ state() {}, event() {} }, { plan }, first);
    witness.elected("a", 2);
    expect(() => witness.elected("b", 2)).toThrow(InvariantError);
    witness.committed("a", [first, entry()], 2);
    expect(() => witness.committed("b", [first, entry()], 2)).toThrow(InvariantError);
  });
});

describe("a broker's life", () => {
  test("a quick restart waits, without exiting, until its old session has been fenced", () => {
    const { events, orders } = on("3.9", [at("1s", "kill", "broker-0", { for: "100ms" })]);
    expect(events("broker-fenced")).toMatchObject([{ atMs: within(8000, 10_100) }]);
    expect(events("broker-registered")[0].atMs).toBeGreaterThan(events("broker-fenced")[0].atMs);
    expect(events("process-exited")).toEqual([]);
    expect(orders).toMatchObject({ leader: 1, isr: [0, 1, 2] });
  });

  test("it gives up registering after a minute", () => {
    const { events } = on(
      "4.1",
      [at("1s", "kill", "controllers"), at("2s", "kill", "broker-0", { for: "1s" })],
      { duration: "70s" },
    );
    expect(events("process-exited")).toMatchObject([{ atMs: within(63_000, 67_000) }]);
  });

  test("a controlled shutdown leaves a sole replica leaderless at once, and ends with a later heartbeat", () => {
    const { events } = on("4.1", [at("5s", "stop", "broker-0")], {
      topics: [{ name: "orders", assignment: [[0]] }],
    });
    expect(events("partition-offline")).toMatchObject([{ atMs: within(5000, 5100) }]);
    expect(events("broker-fenced")).toMatchObject([{ atMs: within(7000, 9200), silentMs: null }]);
  });
});

describe("elections", () => {
  test.each([
    ["3.5", 1],
    ["3.6", 0],
  ])("on %s a lost follower leaves the leader epoch at %i", (kafka, leaderEpoch) => {
    expect(on(kafka, [at("1s", "kill", "broker-1")]).orders).toMatchObject({ isr: [0, 2], leaderEpoch });
  });

  const pair = (config) => ({ topics: [{ name: "orders", assignment: [[0, 1]], config }] });
  const lastMemberDies = [
    at("1s", "stop", "broker-1"),
    at("5s", "kill", "broker-0"),
    at("20s", "start", "broker-1"),
  ];
  const unclean = { "unclean.leader.election.enable": true };

  test.each([
    ["3.8", null],
    ["3.9", 1],
  ])("on %s, with unclean election on, the leader is %s", (kafka, leader) => {
    expect(on(kafka, lastMemberDies, pair(unclean)).orders.leader).toBe(leader);
  });

  test("switching unclean election on waits for the periodic check, and forcing it does not", () => {
    const electedMs = (step) =>
      on("3.9", [...lastMemberDies, { at: "30s", ...step }], { ...pair({}), duration: "6m" }).events(
        "leader-elected",
      )[0].atMs;
    expect(electedMs({ do: "set-config", topic: "orders", config: unclean })).toEqual(
      within(300_000, 301_000),
    );
    expect(electedMs({ do: "elect", type: "unclean" })).toEqual(within(30_000, 31_000));
  });

  test.each([
    ["3.9", 310_000],
    ["4.1", 300_000],
  ])("on %s leadership returns at %i ms, however small the imbalance", (kafka, atMs) => {
    const topics = [{ name: "orders", assignment: [[0, 1], ...Array(20).fill([0])] }];
    const { events } = on(kafka, [at("10s", "stop", "broker-0", { for: "10s" })], { topics, duration: "6m" });
    expect(events("leader-elected").at(-1)).toMatchObject({
      reason: "preferred-election",
      atMs: within(atMs, atMs + 100),
    });
  });

  const minIsr = pair({ "min.insync.replicas": 2 });

  test("a replica that left below min ISR is elected cleanly", () => {
    const { history, events } = on("4.1", lastMemberDies, minIsr);
    expect(history()).toEqual(["0 [0]", "-1 []", "1 [1]"]);
    expect(events("leader-elected")).toMatchObject([{ reason: "broker-returned" }]);
  });

  test("when all have stopped uncleanly, the last known leader is waited for", () => {
    const kills = [
      at("1s", "kill", "broker-1", { for: "30s" }),
      at("15s", "kill", "broker-0", { for: "30s" }),
    ];
    const { events } = on("4.1", kills, minIsr);
    expect(events("unclean-shutdown-detected")).toHaveLength(2);
    expect(events("leader-elected")).toMatchObject([
      { node: "broker-0", reason: "unclean-election", atMs: within(45_000, 50_000) },
    ]);
  });
});

test("a broker that missed a topic's deletion and return starts it from an empty log", () => {
  const steps = [
    at("10s", "stop", "broker-1", { for: "20s" }),
    { at: "15s", do: "delete-topic", topic: "orders" },
    { at: "20s", do: "create-topic", topic: "orders", assignment: [[0, 1, 2]] },
  ];
  const { orders, events } = on("4.1", steps, {
    producers: [{ name: "app", topic: "orders", rate: 10, stop: "5s" }],
  });
  expect(events("topic-deleted")[0].atMs).toBeLessThan(16_000);
  expect(orders).toMatchObject({ isr: [0, 1, 2], logEndOffset: 0 });
  expect(events("log-truncated")).toEqual([]);
});

test("striped placement spreads over racks, and never puts a fenced broker first", () => {
  const broker = fc.record({ rack: fc.constantFrom("a", "b", "c"), fenced: fc.boolean() });
  const property = fc.property(fc.array(broker, { maxLength: 9 }), fc.nat(), (drawn, seed) => {
    const brokers = [{ rack: "a", fenced: false }, ...drawn].map((each, id) => ({ ...each, id }));
    const factor = 1 + (seed % brokers.length);
    const racks = new Set(brokers.map(({ rack }) => rack)).size;
    for (const replicas of stripeReplicas(brokers, 20, factor, new Random(seed))) {
      expect(new Set(replicas).size).toBe(factor);
      expect(new Set(replicas.map((id) => brokers[id].rack)).size).toBe(Math.min(factor, racks));
      expect(brokers[replicas[0]].fenced).toBe(false);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("striped placement gives each broker one leader in every round", () => {
  const brokers = [0, 1, 2, 3, 4].map((id) => ({ id, rack: null, fenced: false }));
  const leaders = stripeReplicas(brokers, 20, 3, new Random(1)).map(([leader]) => leader);
  expect(brokers.map(({ id }) => leaders.filter((leader) => leader === id).length)).toEqual([4, 4, 4, 4, 4]);
});

test("a voter that missed committed entries is never elected", () => {
  const steps = [
    at("1s", "kill", "controller-2", { for: "15s" }),
    at("3s", "stop", "broker-0"),
    at("17s", "kill", "controller-0"),
    at("17s", "pause", "controller-1", { for: "8s" }),
  ];
  for (const seed of [1, 2, 3]) {
    expect(on("3.9", steps, { seed }).events("controller-elected")).toMatchObject([{ node: "controller-1" }]);
  }
});

test("a broker that wakes asks any voter for metadata, and so may wait for one that is silent", () => {
  const steps = [at("2s", "pause", "broker-0", { for: "12s" }), at("8s", "pause", "controller-2")];
  const backMs = [1, 2, 3, 4, 5, 6].map((seed) => on("4.1", steps, { seed }).events("isr-expanded")[0].atMs);
  expect(Math.min(...backMs)).toBeLessThan(15_000);
  expect(Math.max(...backMs)).toBeGreaterThan(16_000);
});

test("a broker that was refused until its old session ended is unfenced as soon as it registers", () => {
  const { events } = on("4.1", [at("2s", "kill", "broker-0", { for: "1s" })]);
  const [registered, unfenced] = ["unclean-shutdown-detected", "broker-registered"].map(
    (type) => events(type)[0],
  );
  expect(unfenced.atMs - registered.atMs).toBeLessThan(100);
});
