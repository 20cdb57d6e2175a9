import { expect, it } from "vitest";
import { groupEvents, longestPause } from "../../tools/real-kafka/summary/groups.ts";
import type { SentRecord } from "../../tools/real-kafka/summary/observations.ts";
import { countRecords, longestStall, producerReport } from "../../tools/real-kafka/summary/records.ts";
import { startingStates } from "../../tools/real-kafka/summary/starting-state.ts";

function sent(number: number, change: Partial<SentRecord> = {}): SentRecord {
  const times = { sentMs: number * 100, answeredMs: number * 100 + 5 };
  return {
    producer: "checkout",
    id: `0 ${number}`,
    partition: "orders-0",
    fate: "acked",
    offset: number,
    error: null,
    ...times,
    ...change,
  };
}

function audit(records: SentRecord[], numbers: number[], start = 0, highWatermark = 100) {
  const entries = numbers.map((number, index) => ({ offset: start + index, life: 0, number }));
  return countRecords(records, new Map([["orders-0", { start, highWatermark, entries }]]), 0);
}

const three = [sent(0), sent(1), sent(2)];
const harmless = { lost: 0, duplicated: 0, reordered: 0, failedButWritten: 0, atRisk: 0 };

it.each([
  ["a whole log", audit(three, [0, 1, 2]), {}],
  ["a gap", audit(three, [0, 2]), { lost: 1 }],
  ["a repeat", audit(three, [0, 1, 0, 2]), { duplicated: 1 }],
  ["a swap", audit(three, [1, 0, 2]), { reordered: 1 }],
  ["what retention removed", audit(three, [2], 2), {}],
  ["a tail above the high watermark", audit(three, [0, 1, 2], 0, 1), { atRisk: 2 }],
  [
    "failed sends",
    audit([sent(0, { fate: "failed" }), sent(1, { fate: "failed" })], [1]),
    { failedButWritten: 1 },
  ],
])("audits %s", (_, counts, harm) => {
  expect(counts).toMatchObject({ ...harmless, ...harm });
});

it.each([
  ["a later record of its key", [1, 2], 0],
  ["only other keys", [0, 1], 1],
  ["only an earlier record of its key", [0], 2],
])("in a compacted log, audits a missing record that leaves %s", (_, numbers, lost) => {
  const records = ["a", "b", "a"].map((key, number) => sent(number, { key }));
  const entries = numbers.map((number) => ({ offset: number, life: 0, number }));
  const logs = new Map([["orders-0", { start: 0, highWatermark: 3, isCompacted: true, entries }]]);
  expect(countRecords(records, logs, 0).lost).toBe(lost);
});

it("counts a stall from the last acknowledgement, up to the end of the run, but not an idle spell", () => {
  expect(longestStall([sent(0), sent(50)], 9000)).toBe(5);
  expect(longestStall([sent(0, { answeredMs: 400 }), sent(1, { answeredMs: 1000 })], 9000)).toBe(600);
  expect(longestStall([sent(1, { fate: "pending", answeredMs: Number.POSITIVE_INFINITY })], 9000)).toBe(8900);
});

it("does not take a waiting record whose partition is unknown for a stalled partition", () => {
  const waiting = sent(1, { partition: "none", fate: "pending", answeredMs: Number.POSITIVE_INFINITY });
  const run = { journal: [], clientLog: () => [], endMs: 9000 };
  const records = [sent(0, { answeredMs: 5000 }), waiting];
  expect(producerReport(["checkout"], records, new Map(), run).longestStallMs).toBe(5000);
});

it("counts a pause only while an acknowledged record waits", () => {
  const read = (offset: number, atMs: number) => ({
    atMs,
    node: "billing-0",
    life: 1,
    kind: "processed",
    fields: ["0", `${offset}`, "orders-0", `${offset}`],
  });
  expect(longestPause([sent(0), sent(1)], [read(0, 10), read(1, 2105)], 9000)).toBe(2000);
  expect(longestPause([sent(0), sent(1)], [read(0, 10)], 9000)).toBe(8895);
});

it("reads where a server's timers stood from what it logged before time 0, and from nothing later", () => {
  const logs = {
    "broker-0": [
      [-9000, "Session establishment complete on server b, session id = 0x20002b488d30001"],
      [-8000, "Scheduling task isr-expiration with initial delay 0 ms and period 15000 ms."],
      [-7000, "Got ping response for session id: 0x20002b488d30001 after 1ms."],
      [-1000, "Got ping response for session id: 0x20002b488d30001 after 1ms."],
      [5000, "Got ping response for session id: 0x20002b488d30001 after 1ms."],
      [9000, "Session establishment complete on server a, session id = 0x10002b488d30002"],
    ],
    "zookeeper-1": [[-12_000, "Peer state changed: leading - broadcast"]],
  };
  const run = {
    data: { booted: 0 },
    since: (epochMs) => epochMs - 500_000,
    log: (node) => (logs[node] ?? []).map(([atMs, text]) => ({ atMs, text })),
  };
  const cluster = {
    brokers: [{ name: "broker-0" }],
    quorum: { nodes: [{ name: "zookeeper-0" }, { name: "zookeeper-1" }] },
  };
  expect(startingStates(cluster, run)).toEqual({
    "broker-0": {
      lastRunMs: { "isr-check": -8000, "zookeeper-ping": -1000 },
      zooKeeperServer: "zookeeper-1",
    },
    "zookeeper-0": { lastRunMs: { "zookeeper-tick": -500_000 } },
    "zookeeper-1": { lastRunMs: { "follower-ping": -12_000, "zookeeper-tick": -500_000 } },
  });
});

it("counts a rebalance whose generation's number has come before", () => {
  const assigned = (atMs, node) => ({ atMs, node, life: 0, kind: "assigned", fields: ["1"] });
  const run = {
    data: { clientStarts: [{ node: "g-0" }, { node: "g-1" }] },
    journal: [assigned(3100, "g-0"), assigned(3110, "g-1"), assigned(37_100, "g-0")],
    clientLog: () => [],
  };
  const brokerLog = [3000, 37_000].map((atMs) => ({
    atMs,
    text: "Stabilized group g generation 1 with 2 members",
  }));
  expect(groupEvents("g", run, brokerLog).map(({ atMs }) => atMs)).toEqual([3100, 37_100]);
});
