// KIP-848. It needs Kafka 4.0.

import { expect, test } from "vitest";
import { play, seconds, shares } from "./setting.ts";

const EXACTLY_ONCE = { processed: 2400, reprocessed: 0, skipped: 0, lag: 0 };
const modern = ({ config, ...rest }) =>
  play({ kafka: "4.1", config: { "group.protocol": "consumer", ...config }, ...rest });
const joining = [{ at: "22s", do: "add-consumer", group: "billing" }];

test("a lone member reads at once, with no initial delay", () => {
  const { eventsOf, billing } = modern({ group: { consumers: 1 } });
  expect(eventsOf("rebalance-finished").map(seconds)).toEqual([0]);
  expect(billing).toMatchObject(EXACTLY_ONCE);
});

test("a new member stops only what it takes over, within two heartbeats", () => {
  const { billing } = modern({ group: { consumers: 2 }, timeline: joining });
  expect(billing).toMatchObject(EXACTLY_ONCE);
  expect(billing.history.at(-1)).toMatchObject({ reason: "member-joined", moved: 2, stopped: 2 });
  expect(billing.history.at(-1).durationMs).toBeLessThan(10_100);
  expect(shares(billing)).toEqual([2, 2, 2]);
});

test("range leaves members idle where uniform does not", () => {
  const topics = ["orders", "refunds"].map((name) => ({ name, partitions: 2, replicationFactor: 3 }));
  const idleWith = (assignor) =>
    modern({
      topics,
      group: { topics: ["orders", "refunds"], consumers: 4 },
      config: { "group.remote.assignor": assignor },
    }).billing.idleMembers;
  expect([idleWith("range"), idleWith("uniform")]).toEqual([2, 0]);
});

test("a killed member's partitions wait out the brokers' session timeout", () => {
  const { billing, eventsOf } = modern({
    duration: "90s",
    timeline: [{ at: "22s", do: "kill", target: "billing-1" }],
  });
  expect(eventsOf("member-evicted")).toMatchObject([{ node: "billing-1", timeoutMs: 45_000 }]);
  expect(Object.values(billing.pausesMs).filter((ms) => ms > 40_000)).toHaveLength(2);
  expect(billing).toMatchObject({ processed: 2400, lag: 0 });
});

test("a member that polls too late leaves, loses its partitions and joins again", () => {
  const { eventsOf, billing } = modern({
    config: { "max.poll.interval.ms": 5000 },
    timeline: [{ at: "20s", do: "slow", target: "billing-0", processingTime: "8s", for: "200ms" }],
  });
  expect(eventsOf("member-left")).toMatchObject([{ node: "billing-0", reason: "poll-timeout" }]);
  expect(eventsOf("partitions-lost")).toHaveLength(1);
  expect(shares(billing)).toEqual([2, 2, 2]);
});

test("a static member that closes keeps its place, and one that is killed is locked out of it", () => {
  const restarted = (how) =>
    modern({
      group: { static: true },
      duration: "90s",
      timeline: [{ at: "22s", do: how, target: "billing-1", for: "5s" }],
    });
  const stopped = restarted("stop");
  expect(stopped.eventsOf("rebalance-started").filter(({ atMs }) => atMs > 22_000)).toEqual([]);
  expect(stopped.billing).toMatchObject(EXACTLY_ONCE);
  const killed = restarted("kill");
  expect(killed.eventsOf("process-exited")[0].reason).toBe("UnreleasedInstanceIdException");
  expect(shares(killed.billing)).toEqual([2, 2, 2]);
});

test("the group outlives its coordinator, in the middle of a rebalance too", () => {
  const timeline = [...joining, { at: "24s", do: "kill", target: "coordinator:billing" }];
  const { billing, report, eventsOf } = modern({ group: { consumers: 2 }, duration: "90s", timeline });
  expect(eventsOf("partitions-lost")).toEqual([]);
  expect(billing).toMatchObject(EXACTLY_ONCE);
  expect(report.settled).toBe(true);
});

test("the coordinator sees new partitions without waiting for the members' metadata to age", () => {
  const { billing } = modern({ timeline: [{ at: "22s", do: "add-partitions", topic: "orders", total: 9 }] });
  expect(billing.history.at(-1)).toMatchObject({ reason: "partitions-added", moved: 0 });
  expect(shares(billing)).toEqual([3, 3, 3]);
});

test("a member commits before it takes over the partitions of one that has left", () => {
  const { billing } = play({
    kafka: "4.1",
    kraft: {},
    duration: "40s",
    topic: { partitions: 2 },
    group: { consumers: 2 },
    config: { "group.protocol": "consumer", "auto.commit.interval.ms": 600_000 },
    timeline: [
      { at: "20s", do: "stop", target: "billing-1" },
      { at: "30s", do: "kill", target: "billing-0" },
    ],
  });
  // Without that commit, the whole of its own partition would count as lag.
  expect(billing.lag).toBeLessThan(20 * 60 + 50);
});

test("a member takes a tenth of a second or two over each change of its partitions", () => {
  const { eventsOf } = play({
    kafka: "4.1",
    kraft: {},
    duration: "2s",
    group: { consumers: 1 },
    config: { "group.protocol": "consumer" },
  });
  const waitMs = eventsOf("offset-reset")[0].atMs - eventsOf("member-joined")[0].atMs;
  expect(waitMs).toBeGreaterThan(100);
  expect(waitMs).toBeLessThan(250);
});
