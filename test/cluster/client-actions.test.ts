import { expect, test } from "vitest";
import { planScenario, Recorder, Replay, run, simulate, stateAt } from "../../sim/index.ts";

const earliest = { "auto.offset.reset": "earliest" };
const records = ["alice", "bob", "carol", "dave", null].map((key, index) => ({ key, value: `v${index}` }));
const session = (...more) => ({
  kafka: "4.1",
  duration: "25s",
  brokers: 3,
  producers: [{ name: "shop", topic: "orders" }],
  groups: [{ name: "billing", topics: ["orders"], config: earliest }],
  timeline: [
    { at: "1s", do: "create-topic", topic: "orders", partitions: 3 },
    { at: "2s", do: "add-producer", producer: "shop" },
    { at: "2s", do: "produce", producer: "shop", records },
    { at: "3s", do: "add-group", group: "billing" },
    ...more,
  ],
});
const whileStopped = (action) => [
  { at: "10s", do: "stop", target: "group:billing", for: "2s" },
  { at: "11s", group: "billing", ...action },
];
const replayOf = (scenario) => Replay.of(new Recorder(planScenario(scenario)).finish());
const skips = (scenario) =>
  run(scenario).events.flatMap((event) => (event.type === "action-skipped" ? event.reason : []));

test("records go where their keys hash to, and a consumer's share can be read at any moment", () => {
  const replay = replayOf(session());
  expect(replay.received("billing-0", 5000).count).toBe(0);
  const { records: received } = replay.received("billing-0", 10_000);
  // Kafka 4.1's own console producer chose these partitions.
  expect(
    received
      .filter(({ key }) => key)
      .map(({ key, value, partition }) => `${partition} ${key} ${value}`)
      .sort(),
  ).toEqual(["orders-0 alice v0", "orders-0 bob v1", "orders-1 dave v3", "orders-2 carol v2"]);
  expect(replay.report?.groups.billing).toMatchObject({ processed: 5, reprocessed: 0, skipped: 0 });
});

test("an added client is not there before its time, and changes nothing before it", () => {
  const replay = replayOf(session());
  expect([replay.frameAt(1500).producers, replay.frameAt(2500).groups]).toEqual([[], []]);
  expect(replay.frameAt(3500).groups).toHaveLength(1);
  const chaos = { count: 6, targets: "all", between: ["0s", "1s"], faults: ["pause"], for: "100ms" };
  const early = (scenario) => run({ ...scenario, chaos }).events.filter(({ atMs }) => atMs < 2000);
  const { timeline } = session();
  expect(early(session())).toEqual(
    early({ ...session(), producers: [], groups: [], timeline: [timeline[0]] }),
  );
});

test.each([
  [{ do: "reset-offsets", to: "earliest" }, 5],
  [{ do: "reset-offsets", to: { shift: -1 } }, 3],
  [{ do: "reset-offsets", to: 1_000_000 }, 0],
  [{ do: "delete-offsets" }, 5],
  [{ do: "delete-group" }, 5],
])("after %j the group reads %i records again", (action, reprocessed) => {
  expect(simulate(session(...whileStopped(action))).groups.billing).toMatchObject({
    reprocessed,
    skipped: 0,
  });
});

test.each(["reset-offsets", "delete-offsets", "delete-group"])(
  "%s is refused while the group has members",
  (verb) => {
    const action = {
      at: "10s",
      do: verb,
      group: "billing",
      ...(verb === "reset-offsets" && { to: "earliest" }),
    };
    expect(skips(session(action))).toEqual([expect.stringMatching(/still has members|reads that topic/)]);
  },
);

test("a deleted group stays deleted when its coordinator changes", () => {
  const scenario = session(
    { at: "10s", do: "stop", target: "group:billing" },
    { at: "11s", do: "delete-group", group: "billing" },
    { at: "12s", do: "stop", target: "coordinator:billing" },
  );
  expect([10_500, 20_000].map((atMs) => stateAt(scenario, atMs).groups[0].isKnownToKafka)).toEqual([
    true,
    false,
  ]);
});

test("a member with topics of its own gets those, and one with another assignor is refused", () => {
  const own = { at: "8s", do: "add-consumer", group: "billing", topics: ["refunds"] };
  expect(simulate(session(own)).groups.billing.assignment).toEqual({
    "billing-0": ["orders-0", "orders-1", "orders-2"],
    "billing-1": ["refunds-0"],
  });
  const config = { "partition.assignment.strategy": "org.apache.kafka.clients.consumer.StickyAssignor" };
  expect(skips(session({ ...own, config }))).toEqual([expect.stringContaining("not simulated")]);
  const sticky = (topics) => ({
    ...session({ ...own, topics, config }),
    groups: [{ name: "billing", topics: ["orders"], config }],
  });
  expect(skips(sticky(["refunds"]))).toEqual([expect.stringContaining("sticky assignor for orders")]);
  expect(skips(sticky(["orders"]))).toEqual([]);
});

test("compaction keeps each key's last value", () => {
  const config = { "cleanup.policy": "compact", "segment.ms": 1000, "min.cleanable.dirty.ratio": 0.01 };
  const send = (at, key, value) => ({ at, do: "produce", producer: "shop", records: [{ key, value }] });
  const replay = replayOf({
    ...session(),
    duration: "50s",
    topics: [{ name: "orders", config }],
    timeline: [
      send("1s", "a", "old"),
      send("2s", "b", "only"),
      send("3s", "a", "new"),
      send("9s", "c", null),
      { at: "40s", do: "add-group", group: "billing" },
    ],
  });
  expect(replay.received("billing-0", 50_000).records.map(({ value }) => value)).toEqual([
    "only",
    "new",
    null,
  ]);
});

test("a reset is named as the reason why records were read again, though a rebalance came after it", () => {
  const { findings } = simulate(session(...whileStopped({ do: "reset-offsets", to: "earliest" })));
  expect(findings.find(({ kind }) => kind === "reprocessed")?.text).toContain("Its offsets were reset.");
});

test("a client cannot be used before it is added, or be added twice or after its stop", () => {
  const producers = [{ name: "shop", topic: "orders", rate: 5, stop: "1s" }];
  expect(() => simulate({ ...session(), producers })).toThrow("has stopped by then");
  expect(() => simulate(session({ at: "1s", do: "add-consumer", group: "billing" }))).toThrow(
    "added only at 3 s",
  );
  expect(() => simulate(session({ at: "9s", do: "add-producer", producer: "shop" }))).toThrow("only once");
});
