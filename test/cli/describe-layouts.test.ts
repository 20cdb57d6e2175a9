import { expect, test } from "vitest";
import { groupLines, importFiles, stateAt, topicLines } from "../../sim/index.ts";

const scenario = (kafka, fields = {}) => ({
  kafka,
  duration: "40s",
  brokers: 3,
  brokerConfig: { "min.insync.replicas": 2, "offsets.topic.num.partitions": 1 },
  topics: [{ name: "orders", assignment: [[0, 1]], config: { "retention.ms": 60000 } }],
  ...fields,
});

function topicsOf(given, atMs = 0) {
  const cluster = stateAt(given, atMs);
  return cluster.topics.flatMap((topic) => topicLines(topic, cluster)).join("\n");
}

const ROW = "\n\tTopic: orders\tPartition: 0\tLeader: 0\tReplicas: 0,1\tIsr: 0,1";
const HEAD = "PartitionCount: 1\tReplicationFactor: 2\tConfigs: min.insync.replicas=2,retention.ms=60000";

test.each([
  ["0.8", `Topic:orders\tPartitionCount:1\tReplicationFactor:2\tConfigs:retention.ms=60000${ROW}`],
  ["2.7", `Topic: orders\t${HEAD}${ROW}`],
  ["2.8", `Topic: orders\tTopicId: ID\t${HEAD}${ROW}`],
  ["3.8", `Topic: orders\tTopicId: ID\t${HEAD}${ROW}\tElr: N/A\tLastKnownElr: N/A`],
  ["4.0", `Topic: orders\tTopicId: ID\t${HEAD}${ROW}\tElr: \tLastKnownElr: `],
])("topics have the layout of %s, and import reads it back", (kafka, expected) => {
  const text = topicsOf(scenario(kafka));
  expect(text.replace(/(?<=TopicId: )[\w-]{22}/, "ID")).toBe(expected);
  expect(importFiles([{ name: "describe.txt", text }]).scenario.topics).toMatchObject([
    { name: "orders", assignment: [[0, 1]], config: { "retention.ms": 60000 } },
  ]);
});

test("a partition without a leader shows who may still lead it, where the release tracks that", () => {
  const timeline = [
    { at: "1s", do: "kill", target: "broker-1" },
    { at: "15s", do: "kill", target: "broker-0" },
  ];
  const lastRow = (kafka) => topicsOf(scenario(kafka, { controller: 2, timeline }), 40_000).split("\n")[1];
  expect(lastRow("4.1")).toMatch(/Leader: none\t.*\tIsr: \tElr: (0,1|1,0)\tLastKnownElr: 0$/);
  expect(lastRow("4.0")).toMatch(/Leader: none\t.*\tIsr: 0\tElr: \tLastKnownElr: $/);
  expect(lastRow("2.0")).toContain("Leader: -1\t");
});

test("a topic keeps its id, until it is deleted and created again", () => {
  const timeline = [
    { at: "5s", do: "delete-topic", topic: "orders" },
    { at: "10s", do: "create-topic", topic: "orders" },
  ];
  const idAt = (atMs) => /TopicId: (\S+)/.exec(topicsOf(scenario("3.9", { timeline }), atMs))[1];
  expect(idAt(4000)).toBe(idAt(0));
  expect(idAt(15_000)).not.toBe(idAt(0));
});

test.each([
  ["0.8", /^Group +Topic +Pid Offset +logSize +Lag +Owner\nbilling +orders +0 /],
  ["0.9", /^GROUP, TOPIC, PARTITION, CURRENT OFFSET, LOG END OFFSET, LAG, OWNER\nbilling, orders, 0, /],
  ["0.10", /^TOPIC {26}PARTITION .* CLIENT-ID\norders /],
  ["2.2", /^TOPIC {11}PARTITION .* CLIENT-ID\norders /],
  ["2.3", /^GROUP {11}TOPIC {11}PARTITION .* CLIENT-ID\nbilling /],
])("groups have the layout of %s", (kafka, layout) => {
  const cluster = stateAt(scenario(kafka, { groups: [{ name: "billing", topics: ["orders"] }] }), 10_000);
  expect(groupLines(cluster.groups[0], cluster).join("\n").trim()).toMatch(layout);
});

test("a group is listed only once it has started", () => {
  const late = scenario("3.9", { groups: [{ name: "billing", topics: ["orders"], start: "10s" }] });
  const linesAt = (atMs) => {
    const cluster = stateAt(late, atMs);
    return groupLines(cluster.groups[0], cluster);
  };
  expect(linesAt(5000)).toEqual([]);
  expect(linesAt(20_000)).not.toEqual([]);
});

test.each([
  ["a classic", {}, "consumer-g-1"],
  ["a static", { static: true }, "consumer-g-g-0"],
  ["a KIP-848", { config: { "group.protocol": "consumer" } }, "consumer-g-1"],
])("%s member is listed with its own client id", (_, group, clientId) => {
  const cluster = stateAt(scenario("4.1", { groups: [{ name: "g", topics: ["orders"], ...group }] }), 9000);
  expect(groupLines(cluster.groups[0], cluster).at(-1).trim().split(/ +/).at(-1)).toBe(clientId);
});
