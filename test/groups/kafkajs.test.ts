import { expect, test } from "vitest";
import { play, seconds } from "./setting.ts";

const playKafkajs = ({ group = {}, config = {}, ...rest }) =>
  play({
    kafka: "4.1",
    kraft: {},
    duration: "35s",
    brokerConfig: { "offsets.topic.num.partitions": 1 },
    topics: [{ name: "orders", assignment: [[0, 1, 2]] }],
    producer: { rate: 5 },
    group: {
      client: "kafkajs",
      consumers: 1,
      config: { fromBeginning: true, sessionTimeout: 10_000, ...config },
      ...group,
    },
    ...rest,
  });

test("a consumer that is stopped during its first join does not leave, so the group waits out its session", () => {
  const { eventsOf } = playKafkajs({
    group: { consumers: 2 },
    timeline: [{ at: "1s", do: "stop", target: "billing-0" }],
  });
  expect(eventsOf("member-left")).toEqual([]);
  expect(eventsOf("member-evicted").map(seconds)).toEqual([16]);
});

test("a consumer that is stopped during a later join finishes it, and then leaves", () => {
  const { eventsOf } = playKafkajs({
    group: { consumers: 2 },
    timeline: [
      { at: "8s", do: "kill", target: "billing-1" },
      { at: "8s", do: "add-consumer", group: "billing" },
      { at: "15.5s", do: "stop", target: "billing-0" },
    ],
  });
  const [, second] = eventsOf("rebalance-finished");
  expect(second.atMs).toBeGreaterThan(15_500);
  expect(eventsOf("member-left")[0].atMs).toBeGreaterThan(second.atMs);
});

test("after a failed join a consumer reads on from its old partitions, until a commit fails", () => {
  const processedBy = (duration) =>
    playKafkajs({
      kafka: "3.9",
      duration,
      brokerConfig: { "offsets.topic.num.partitions": 1, "min.insync.replicas": 3 },
      topics: [{ name: "orders", assignment: [[0]], config: { "min.insync.replicas": 1 } }],
      timeline: [
        { at: "4s", do: "stop", target: "broker-2" },
        { at: "5s", do: "add-consumer", group: "billing" },
      ],
    }).billing.processed;
  expect(processedBy("40s")).toBeGreaterThan(processedBy("20s"));
});

test("while a partition has no leader, a consumer asks for metadata only after each retry's wait", () => {
  const pausesMs = [1, 2, 3].map((seed) => {
    const { billing } = playKafkajs({
      seed,
      duration: "20s",
      brokerConfig: { "offsets.topic.num.partitions": 1, "group.initial.rebalance.delay.ms": 0 },
      topics: [{ name: "orders", assignment: [[0]] }],
      config: { maxWaitTimeInMs: 100 },
      timeline: [{ at: "6s", do: "stop", target: "broker-0", for: "3s" }],
    });
    return billing.longestPauseMs;
  });
  expect(Math.max(...pausesMs)).toBeGreaterThan(300);
});
