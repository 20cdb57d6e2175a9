import { describe, expect, it } from "vitest";
import { parseSelector } from "../../../sim/scenario/schema/selectors.ts";
import { complaintAbout, planWith, producerWith } from "../support.ts";

const at = (time: string, fields: object) => ({ at: time, ...fields });
const kill = (target: unknown) => ({ do: "kill", target });

it.each([
  ["leader:my-topic-12", { kind: "leader", topic: "my-topic", partition: 12 }],
  ["coordinator:a:b", { kind: "coordinator", group: "a:b" }],
  ["controller", { kind: "controller" }],
  ["controller-0", { kind: "node", name: "controller-0" }],
])("parses the selector %s", (text, selector) => expect(parseSelector(text)).toEqual(selector));

it("unrolls repeats, and keeps the file's order at one time", () => {
  const plan = planWith({
    timeline: [
      at("30s", { ...kill("broker-0"), for: "5s", repeat: { every: "20s", times: 3 } }),
      at("10s", { do: "heal", repeat: { every: "20s" } }),
    ],
  });
  expect(plan.timeline.map(({ atUs, entry, forUs }) => [atUs / 1e6, entry, forUs])).toEqual([
    [10, 1, null],
    [30, 0, 5e6],
    [30, 1, null],
    [50, 0, 5e6],
    [50, 1, null],
  ]);
  expect(plan.assumed.join()).toContain("Only 2 of the 3 repeats");
});

it.each([
  [{ do: "add-broker", id: 3 }, kill("broker-3")],
  [
    { do: "add-broker", id: 3 },
    { do: "reassign", partition: "orders-0", replicas: [3] },
  ],
  [{ do: "add-consumer", group: "billing", repeat: { every: "1s", times: 2 } }, kill("billing-3")],
  [{ do: "add-partitions", topic: "orders", total: 3 }, kill("leader:orders-2")],
  [{ do: "create-topic", topic: "refunds", partitions: 2 }, kill("leader:refunds-1")],
])("knows what %j adds, from then on", (addition, use) => {
  expect(planWith({ timeline: [at("20s", use), at("10s", addition)] }).timeline.at(-1)?.entry).toBe(0);
  expect(complaintAbout({ timeline: [at("5s", use), at("10s", addition)] })).toContain("There is no");
});

it("lets a deleted topic be created again, for its clients", () => {
  const timeline = [
    at("1s", { do: "delete-topic", topic: "orders" }),
    at("9s", { do: "create-topic", topic: "orders" }),
  ];
  expect(planWith({ timeline }).timeline[1]).toMatchObject({ topic: { name: "orders", partitions: 1 } });
});

it("reads a reassignment plan in Kafka's format", () => {
  const partitions = [{ topic: "orders", partition: 1, replicas: [2, 0], log_dirs: ["any", "any"] }];
  const [action] = planWith({
    timeline: [at("1s", { do: "reassign", plan: { version: 1, partitions }, throttle: "1MB/s" })],
  }).timeline;
  expect(action).toMatchObject({
    moves: [{ topic: "orders", partition: 1, replicas: [2, 0] }],
    throttleBytesPerSecond: 1e6,
  });
});

it("cuts from whichever metadata store the release has", () => {
  const timeline = [at("1s", { do: "cut", target: "broker-0", from: ["brokers", "zookeeper"] })];
  expect(planWith({ kafka: "4.1", timeline }).timeline[0]).toMatchObject({
    from: ["brokers", "controllers"],
  });
});

it("lets a client be called like a selector, until it is targeted", () => {
  expect(planWith(producerWith({ name: "all" })).clusters[0].producers[0].name).toBe("all");
  expect(complaintAbout({ ...producerWith({ name: "all" }), timeline: [at("1s", kill("all"))] })).toContain(
    "both a selector and a client",
  );
});

// biome-ignore format: a table
it.each([
  [{ do: "kil" }, 'Did you mean "kill"?'],
  [kill("broker-3"), "Choose from broker-0, broker-1, broker-2"],
  [kill("billing"), '"group:billing"'],
  [kill("leader:orders"), 'Did you mean "leader:orders-0"?'],
  [kill("rack:a"), 'There is no rack "a"'],
  [kill("controllers"), "runs on ZooKeeper"],
  [{ ...kill("brokers"), repeat: { every: "1us" } }, "Too many actions"],
  [{ do: "start", target: "brokers", for: "1s" }, 'Unknown field "for"'],
  [{ do: "slow", target: "brokers" }, "Nothing is slowed"],
  [{ do: "slow", target: "brokers", processingTime: 1 }, "Only consumers"],
  [{ do: "produce", producer: "checkout" }, 'one of "count", "keys" and "records"'],
  [{ do: "produce", producer: "checkout", topic: "other", count: 1 }, 'There is no topic "other"'],
  [{ do: "add-broker", id: 2 }, "already a node"],
  [{ do: "set-config", target: "brokers", config: { "queued.max.requests": 1 } }, "cannot change on a running broker"],
  [{ do: "create-topic", topic: "orders" }, "exists at this time"],
  [{ do: "delete-topic", topic: "order" }, 'Did you mean "orders"?'],
  [{ do: "rebalance", brokers: [0, 1], replicationFactor: 3 }, "needs 3 brokers"],
  [{ do: "add-partitions", topic: "orders", total: 2 }, "can only add more"],
  [{ do: "reassign", partition: "orders-0" }, '"partition" and "replicas"'],
  [{ do: "elect", partition: "orders" }, "is not a partition"],
  [{ do: "set-config", topic: "orders", config: { "log.retention.ms": 1 } }, 'called "retention.ms"'],
  [{ do: "set-config", target: "checkout", config: {} }, "Only a broker's settings"],
])("refuses %j", (entry, message) => expect(complaintAbout({ timeline: [at("1s", entry)] })).toContain(message));

describe("chaos", () => {
  const chaos = { faults: ["kill", "cut", "slow"], count: 60, between: ["10s", "20s"], for: ["1s", "2s"] };
  const { timeline } = planWith({ chaos });

  it("stays within its bounds, and uses every fault and target", () => {
    expect(timeline).toHaveLength(60);
    for (const { atUs, forUs } of timeline) {
      expect(atUs >= 10e6 && atUs < 20e6 && forUs !== null && forUs >= 1e6 && forUs < 2e6).toBe(true);
    }
    expect(new Set(timeline.map((action) => action.do))).toEqual(new Set(chaos.faults));
    expect(new Set(timeline.flatMap((action) => ("target" in action ? action.target : []))).size).toBe(3);
  });

  it("follows the seed, and not the settings", () => {
    const topics = [{ name: "orders", partitions: 9, replicationFactor: 1 }];
    expect(planWith({ chaos, topics, ...producerWith({ config: { acks: 0 } }) }).timeline).toEqual(timeline);
    expect(planWith({ chaos, seed: 2 }).timeline).not.toEqual(timeline);
  });

  it("refuses a window past the end, and targets that match nothing", () => {
    expect(complaintAbout({ chaos: { between: ["1m", "2m"] } })).toContain("The run ends at 1m");
    expect(complaintAbout({ producers: [], groups: [], chaos: { targets: "clients" } })).toContain(
      "match no node",
    );
  });
});
