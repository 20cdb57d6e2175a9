// A run's work must grow no faster than its cluster. These count calls, since a timing would depend on the machine.

import { afterEach, expect, test, vi } from "vitest";
import { SessionPartition } from "../../sim/broker/replication/session-partition.ts";
import { Traffic } from "../../sim/broker/replication/traffic.ts";
import { Consumer } from "../../sim/clients/consumer/consumer.ts";
import { KafkaClient } from "../../sim/clients/kafka-client.ts";
import { simulate } from "../../sim/index.ts";
import { Logs } from "../../sim/observe/view/logs.ts";

afterEach(() => vi.restoreAllMocks());

const idleCluster = (partitions, fields) => ({
  brokers: 3,
  topics: [{ name: "archive", partitions, replicationFactor: 3 }],
  ...fields,
});

test("a broker that returns joins each ISR without a look at all the others", () => {
  const looks = vi.spyOn(SessionPartition.prototype, "bytesReady");
  const timeline = [{ at: "1s", do: "stop", target: "broker-1", for: "2s" }];
  const report = simulate(idleCluster(300, { duration: "20s", kafka: "4.1", kraft: {}, timeline }));
  expect(report.events["isr-expanded"]).toBe(300);
  expect(looks.mock.calls.length).toBeLessThan(300 * 60);
});

test("a consumer follows each leader hint without a look at all of its partitions", () => {
  const hints = vi.spyOn(KafkaClient.prototype, "followHint");
  const looks = vi.spyOn(Consumer.prototype, "hasLeaderless");
  const timeline = [{ at: "6s", do: "stop", target: "broker-1" }];
  const groups = [{ name: "billing", topics: ["archive"] }];
  simulate(idleCluster(150, { duration: "9s", kafka: "4.1", kraft: {}, groups, timeline }));
  expect(hints.mock.calls.length).toBeGreaterThan(25);
  expect(looks.mock.calls.length).toBeLessThan(10);
});

test("a topic that has never had a record has no counters, and nobody looks for its logs", () => {
  const counters = vi.spyOn(Traffic.prototype, "of");
  const looks = vi.spyOn(Logs.prototype, "on");
  const report = simulate(
    idleCluster(50, { duration: "12s", groups: [{ name: "billing", topics: ["archive"] }] }),
  );
  expect(report.groups.billing.assignment["billing-0"]).toHaveLength(50);
  expect(looks.mock.calls.filter(([, tp]) => !tp.internal)).toEqual([]);
  expect(counters).not.toHaveBeenCalledWith("archive");
});
