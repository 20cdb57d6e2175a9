// Requests that arrive after their sender has given up on them.

import { expect, test } from "vitest";
import { pipeline, play, writing } from "./setting.ts";

test.each([
  ["3.9", true],
  ["4.1", true],
  ["4.2", false],
])("on %s, a marker that a cut has delayed ends the next transaction: %s", (kafka, ends) => {
  const { events, p, finding } = play(
    writing({
      kafka,
      duration: "18s",
      brokerConfig: {
        "request.timeout.ms": 1000,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
      },
      topics: [{ name: "in", assignment: [[1]], config: { "min.insync.replicas": 1 } }],
      producer: { stop: "16s", transaction: { every: "5s", abort: 0.5 } },
      timeline: [{ at: 9900, do: "cut", target: "broker-1", from: "brokers", for: "2s" }],
    }),
  );
  expect(events["marker-arrived-late"] > 0).toBe(ends);
  expect(p.transactions.torn > 0).toBe(ends);
  expect(finding("torn-transaction")?.includes("a delayed abort marker") ?? false).toBe(ends);
});

test("a static member that has left its group under KIP-848 can commit no transaction", () => {
  const config = {
    "group.protocol": "consumer",
    "auto.offset.reset": "earliest",
    "max.poll.interval.ms": 3000,
  };
  const { producers } = play(
    pipeline({
      kafka: "4.1",
      duration: "10s",
      producers: [{ name: "p", topic: "in", rate: 1, stop: "1s" }],
      group: { consumers: 1, static: true, processingTime: "4s", config },
    }),
  );
  expect(producers.g.transactions).toMatchObject({ committed: 0, aborted: 2 });
});

// KAFKA-17754. The producer gives up on its EndTxn and repeats it on a new connection. TCP delivers the first later,
// and before KIP-890's second part it carries the same epoch as the next transaction.
test.each([
  ["3.9", true],
  ["4.0", false],
])("on %s, an EndTxn that a cut has delayed ends the next transaction: %s", (kafka, ends) => {
  const { events, p, finding } = play(
    writing({
      kafka,
      duration: "18s",
      config: { "request.timeout.ms": 1000 },
      producer: { stop: "16s", transaction: { every: "5s", abort: 0.5 } },
      timeline: [{ at: 4980, do: "cut", target: "p", from: "brokers", for: "2s" }],
    }),
  );
  expect(events["transaction-ended-late"] > 0).toBe(ends);
  expect(p.transactions.torn > 0).toBe(ends);
  expect(finding("torn-transaction")?.includes("a delayed request to commit") ?? false).toBe(ends);
});
