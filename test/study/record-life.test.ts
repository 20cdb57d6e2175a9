import { expect, it } from "vitest";
import { planScenario, type Scenario, traceRecord } from "../../sim/index.ts";
import { isolatedLeader } from "../observe/replay/recorded.ts";

const lifeOf = (index: number, scenario: Scenario = isolatedLeader) =>
  traceRecord(planScenario(scenario), { producer: "checkout", partition: "orders-0", index });
const titles = (life: ReturnType<typeof lifeOf>) =>
  life?.steps.map(({ title }) => title.replace(/broker-[12]/, "a follower"));

it("follows a record from its key's hash to its reader", () => {
  const life = lifeOf(91, {
    ...isolatedLeader,
    producers: [{ name: "checkout", topic: "orders", rate: 10, keys: ["21"] }],
  });
  // Kafka's own test has murmur2("21") as -973932308; the partitioner clears the sign bit.
  expect(life?.steps[0].detail).toContain("1,173,551,340");
  expect(titles(life)?.slice(0, 6)).toEqual([
    "checkout calls send()",
    "Sent to broker-0",
    "Appended on broker-0",
    "Appended on a follower",
    "Appended on a follower",
    "Committed",
  ]);
  expect(titles(life)?.slice(6).sort()).toEqual([
    "Acknowledged to checkout",
    "Fetched by billing-0",
    "Processed by billing",
    expect.stringMatching(/^billing commits offset/),
  ]);
  expect(life?.fate.severity).toBe("ok");
});

it("follows a record to its loss", () => {
  const life = lifeOf(120);
  expect(titles(life)?.slice(2)).toEqual([
    "Appended on broker-0",
    "Acknowledged to checkout",
    "Dropped by broker-0",
  ]);
  expect(life?.fate).toEqual({ severity: "bad", text: "It was acknowledged, and then lost." });
});

it("finds a record by where it lies, which changes with a truncation", () => {
  const at = (atMs: number, offset = 120) =>
    traceRecord(planScenario(isolatedLeader), { partition: "orders-0", broker: "broker-0", offset, atMs });
  expect([at(0)?.fate.severity, at(45_000)?.fate.severity]).toEqual(["bad", "ok"]);
  expect(at(0, 1e6)).toBeNull();
  expect(lifeOf(1e6)).toBeNull();
});

const keyed = (fields: object = {}, config = {}): Scenario => ({
  duration: "3s",
  brokers: 1,
  topics: [{ name: "orders" }],
  producers: [{ name: "checkout", topic: "orders", rate: 10, keys: ["a"], config }],
  ...fields,
});

it("tells of a hash only where the key was hashed", () => {
  const ignored = lifeOf(1, keyed({}, { "partitioner.ignore.keys": true }));
  expect(ignored?.steps[0].detail).toBe('The partitioner ignores its key "a", and picks orders-0.');
  const mirrored = keyed({ clusters: [{ name: "dr", brokers: 1 }], mirrors: [{ name: "copier", to: "dr" }] });
  const copy = traceRecord(planScenario(mirrored), {
    producer: "copier-0",
    partition: "dr/main.orders-0",
    index: 1,
  });
  expect(copy?.steps[0].detail).toBe("It is a mirror's copy, bound for dr/main.orders-0.");
});

it("follows a record to its compaction", () => {
  const life = lifeOf(
    1,
    keyed({
      duration: "8s",
      brokerConfig: { "log.cleaner.backoff.ms": 1000 },
      topics: [{ name: "orders", config: { "cleanup.policy": "compact", "segment.ms": 2000 } }],
    }),
  );
  expect(titles(life)?.at(-1)).toBe("Deleted on broker-0");
  expect(life?.fate.text).toBe("It was acknowledged, and later removed by compaction.");
});

it("finds a record that comes with its offset, as a tile's does", () => {
  const tile = { producer: "checkout", partition: "orders-0", index: 2, offset: 2 };
  expect(traceRecord(planScenario(keyed()), tile)?.copies).toMatchObject([{ broker: "broker-0", offset: 2 }]);
});

it("divides a key's hash by as many partitions as its producer knew of", () => {
  const hashAfterGrowth = (config: object) =>
    lifeOf(20, {
      ...keyed({ timeline: [{ at: "500ms", do: "add-partitions", topic: "orders", total: 2 }] }),
      producers: [{ name: "checkout", topic: "orders", rate: 10, keys: ["21"], config }],
    })?.hash;
  expect(hashAfterGrowth({})).toEqual({ name: "murmur2", value: 1_173_551_340, partitions: 1 });
  expect(hashAfterGrowth({ "metadata.max.age.ms": 1000 })?.partitions).toBe(2);
});

it("names the hash of the producer's own client", () => {
  const producer = { name: "checkout", topic: "orders", rate: 10, keys: ["a"], client: "librdkafka" };
  const life = lifeOf(1, keyed({ producers: [{ ...producer, config: { partitioner: "fnv1a" } }] }));
  // FNV-1a of "a" is 0xe40c292c, which is negative as a signed number.
  expect(life?.hash).toMatchObject({ name: "FNV-1a", value: 2 ** 32 - 0xe40c292c });
});

it("tells who read a record, and when a commit covers it and no longer does", () => {
  const life = lifeOf(
    1,
    keyed({
      duration: "20s",
      brokerConfig: { "offsets.topic.replication.factor": 1 },
      groups: [{ name: "billing", topics: ["orders"], config: { "auto.offset.reset": "earliest" } }],
      timeline: [
        { at: "6s", do: "stop", target: "billing-0" },
        { at: "7s", do: "reset-offsets", group: "billing", to: "earliest" },
        { at: "8s", do: "start", target: "billing-0" },
      ],
    }),
  );
  expect(life?.reads.map(({ consumer }) => consumer)).toEqual(["billing-0", "billing-0"]);
  expect(life?.commits.map(({ isPast }) => isPast)).toEqual([true, false, true]);
  expect(life?.commits[1]).toMatchObject({ group: "billing", offset: 0 });
});
