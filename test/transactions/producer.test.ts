import { describe, expect, test } from "vitest";
import { play, writing } from "./setting.ts";

const both = ["3.9", "4.1"];
const plain = { name: "plain", topic: "in", rate: 10, keys: 10, stop: "25s" };

describe.each(both)("on Kafka %s", (kafka) => {
  test("each transaction leaves a marker in each of its partitions, which no application sees", () => {
    const { p, g, partitions } = play(writing({ kafka }));
    expect(p).toMatchObject({ acked: 400, transactions: { committed: 20, aborted: 0, unknown: 0, torn: 0 } });
    expect(partitions["in-0"].highWatermark + partitions["in-1"].highWatermark).toBe(440);
    expect(partitions["in-0"].lastStableOffset).toBe(partitions["in-0"].highWatermark);
    expect(g).toMatchObject({ processed: 400, skipped: 0, lag: 0 });
    expect(p.latencyMs.p50).toBeLessThan(10);
  });

  test("aborted records are neither lost nor skipped, and only read_uncommitted gets them", () => {
    const producer = { transaction: { every: "1s", abort: 0.25 } };
    const { records, g, findings } = play(writing({ kafka, producer }));
    expect(records).toMatchObject({ acked: 400, aborted: 100, lost: 0 });
    expect(g).toMatchObject({ processed: 300, readAborted: 0, skipped: 0 });
    expect(findings.map(({ kind }) => kind)).not.toContain("behind");
    const all = play(writing({ kafka, producer, reader: { "isolation.level": "read_uncommitted" } }));
    expect(all.g).toMatchObject({ processed: 400, readAborted: 100 });
  });

  test("a dead producer's transaction holds the readers of everyone's records until it times out", () => {
    const dies = {
      kafka,
      others: [plain],
      config: { "transaction.timeout.ms": 12_000 },
      timeline: [{ at: "5.5s", do: "kill", target: "p" }],
    };
    const held = play(writing({ ...dies, duration: "15s" }));
    expect(held.partitions["in-0"].lastStableOffset).toBeLessThan(held.partitions["in-0"].highWatermark);
    expect(held.story.map(({ detail }) => detail)).toContainEqual(
      expect.stringMatching(/transaction of p is open.*times out between 17(\.\d)? s and 27(\.\d)? s/),
    );
    const freed = play(writing(dies));
    expect(freed.g.longestPauseMs).toBeGreaterThan(11_900);
    expect(freed.g).toMatchObject({ processed: 250 + freed.p.acked - freed.p.aborted, readAborted: 0 });
    expect(freed.finding("paused")).toMatch(/transaction of p was open .* when it timed out/);
  });

  test("a restarted producer aborts what its last process left open", () => {
    const { g, events, p } = play(
      writing({ kafka, timeline: [{ at: "5.5s", do: "kill", target: "p", for: "1s" }] }),
    );
    expect(events).toMatchObject({ "transaction-fenced": 1, "transaction-timed-out": 0 });
    expect(p.aborted).toBeGreaterThan(5);
    expect(g.longestPauseMs).toBeLessThan(3100);
  });

  test("a zombie is fenced, and is not started again once it has a successor", () => {
    const successor = { ...plain, name: "next", start: "8s", config: { "transactional.id": "tx" } };
    const { events, producers, g } = play(
      writing({
        kafka,
        others: [successor],
        timeline: [{ at: "5.5s", do: "pause", target: "p", for: "5s" }],
      }),
    );
    expect(events["producer-fenced"]).toBe(1);
    expect(producers.next).toMatchObject({ acked: 170, failed: 0, aborted: 0 });
    expect(g.processed).toBe(170 + producers.p.acked - producers.p.aborted);
  });

  test("a new coordinator finishes a commit that its predecessor had stored", () => {
    // The markers cannot reach broker 2, so the commit stays prepared until the coordinator dies.
    const scenario = writing({
      kafka,
      duration: "70s",
      topics: [{ name: "in", assignment: [[3, 4]] }],
      brokers: 5,
    });
    const timeline = [
      { at: "5.9s", do: "cut", target: "transaction-coordinator:p", from: "broker-3", for: "1.2s" },
      { at: "7s", do: "kill", target: "transaction-coordinator:p" },
    ];
    const seeds = [1, 2, 3, 4, 5].map((seed) => ({ ...scenario, seed, timeline }));
    const recovered = seeds.map(play).filter(({ events }) => events["transaction-recovered"] > 0);
    expect(recovered).not.toEqual([]);
    for (const { g, p } of recovered)
      expect([g.processed, p.aborted, p.transactions.torn]).toEqual([400, 0, 0]);
  });

  test("a commit whose answer never came is unknown, and its records are neither lost nor failed", () => {
    const timeline = [
      { at: "5.99s", do: "cut", target: "p", from: "transaction-coordinator:p" },
      { at: "7s", do: "kill", target: "p" },
    ];
    const { p } = play(
      writing({
        kafka,
        timeline,
        config: { "transaction.timeout.ms": 5000 },
        producer: { rate: 5, stop: "5.9s" },
      }),
    );
    expect(p).toMatchObject({ lost: 0, failed: 0, transactions: { unknown: 1, torn: 0 } });
  });

  test("a stop commits the open transaction", () => {
    const { p, g } = play(writing({ kafka, timeline: [{ at: "5.5s", do: "stop", target: "p" }] }));
    expect([p.aborted, p.failed, g.processed]).toEqual([0, 0, p.acked]);
  });
});

describe("a hanging transaction is traced to", () => {
  const causeAfter = (brokerConfig, replicas, faults) =>
    play(
      writing({
        kafka: "3.5",
        brokers: 4,
        brokerConfig: { "zookeeper.session.timeout.ms": 6000, ...brokerConfig },
        topics: [{ name: "in", assignment: [replicas] }],
        producer: { rate: 0, transaction: { every: "5s" } },
        timeline: [{ at: "4s", do: "produce", producer: "p", count: 3 }, ...faults],
      }),
    ).finding("hanging-transaction");
  const unclean = { "unclean.leader.election.enable": true, "replica.lag.time.max.ms": 2000 };

  test("a coordinator that lost its log", () => {
    const log = { "transaction.state.log.replication.factor": 1, "transaction.state.log.min.isr": 1 };
    const cut = { at: "4.5s", do: "power-off", target: "transaction-coordinator:p", for: "5s" };
    expect(causeAfter(log, [3, 0, 1], [cut])).toContain("__transaction_state-0 lost records");
  });

  test.each([
    ["stays away", {}],
    ["returns and drops it", { for: "9s" }],
  ])("a marker that only one replica had, which %s", (_, length) => {
    const faults = [
      { at: "4.5s", do: "cut", target: "broker-3", from: "broker-1", for: "11s" },
      { at: "15s", do: "kill", target: "broker-3", ...length },
    ];
    expect(causeAfter({ ...unclean, "min.insync.replicas": 1 }, [3, 1], faults)).toContain("held the marker");
  });
});

describe("a write that arrives after its transaction was aborted", () => {
  const late = (kafka, brokerConfig = {}, more = []) =>
    play(
      writing({
        kafka,
        brokers: 4,
        brokerConfig,
        topics: [{ name: "in", assignment: [[3, 0, 1]] }],
        producer: { rate: 0 },
        config: { "request.timeout.ms": 2000, "delivery.timeout.ms": 2005 },
        timeline: [
          { at: "4s", do: "produce", producer: "p", count: 3 },
          { at: "6s", do: "cut", target: "p", from: "broker-3", for: "4s" },
          { at: "6.1s", do: "produce", producer: "p", count: 3 },
          ...more,
        ],
      }),
    );

  test.each([
    ["3.5", {}, true],
    ["3.6", {}, false],
    ["3.9", { "transaction.partition.verification.enable": false }, true],
    ["4.1", { "transaction.partition.verification.enable": false }, false],
  ])("on %s with %j hangs: %s", (kafka, brokerConfig, hangs) => {
    const { finding, partitions } = late(kafka, brokerConfig);
    expect(finding("hanging-transaction") !== undefined).toBe(hangs);
    expect(partitions["in-0"].lastStableOffset < partitions["in-0"].highWatermark).toBe(hangs);
  });

  test("is named as the cause though a follower has lost records since", () => {
    const { finding } = late("3.5", {}, [{ at: "15s", do: "power-off", target: "broker-0", for: "2s" }]);
    expect(finding("hanging-transaction")).toContain("A delayed write");
  });

  test("is committed with the producer's next transaction before 3.6, which the audit sees", () => {
    const { p, g } = late("3.5", {}, [{ at: "20s", do: "produce", producer: "p", count: 1 }]);
    expect([p.transactions.torn, g.readAborted]).toEqual([1, 3]);
  });
});

test.each(["java-2.1", "java-2.8", "librdkafka", "kafkajs"])(
  "%s commits and aborts through a leader's death",
  (client) => {
    const producer = { client, transaction: { every: "1s", abort: 0.1 } };
    const { p, g } = play(
      writing({
        kafka: "4.1",
        duration: "45s",
        producer,
        timeline: [{ at: "8.5s", do: "stop", target: "leader:in-0", for: "5s" }],
      }),
    );
    expect(p).toMatchObject({ lost: 0, duplicated: 0, transactions: { torn: 0 } });
    expect(p.aborted).toBeGreaterThan(0);
    expect(g).toMatchObject({ readAborted: 0, skipped: 0 });
    expect(g.processed).toBeGreaterThan(300);
  },
);

test("retention and compaction of markers and aborted records count as no skip", () => {
  const config = { "cleanup.policy": "compact", "segment.ms": 2000, "min.cleanable.dirty.ratio": 0.01 };
  const scenario = writing({
    producer: { transaction: { every: "1s", abort: 0.5 } },
    topics: [{ name: "in", replicationFactor: 3, config }],
  });
  const { records, g, events } = play(scenario);
  expect(events["log-compacted"]).toBeGreaterThan(0);
  expect([records.lost, records.aborted, g.skipped]).toEqual([0, 200, 0]);
});

test("no transaction begins if its log cannot be created", () => {
  const { p, finding } = play(writing({ brokerConfig: { "transaction.state.log.replication.factor": 4 } }));
  expect(p.acked).toBe(0);
  expect(finding("stalled")).toMatch(/__transaction_state cannot be created/);
});

test("from 4.0, the last transaction's late marker does not undo the verification of the next", () => {
  const timeline = [{ at: "10.3s", do: "kill", target: "transaction-coordinator:p" }];
  for (const seed of [1, 2, 3]) {
    const { p } = play(
      writing({ kafka: "4.1", seed, producer: { transaction: { every: "500ms" } }, timeline }),
    );
    expect([p.failed, p.aborted]).toEqual([0, 0]);
  }
});

test("a delayed commit ends the next transaction, until 4.0 gives each its own epoch", () => {
  const timeline = [{ at: "3.99s", do: "cut", target: "p", from: "transaction-coordinator:p", for: "1.8s" }];
  const scenario = {
    producer: { rate: 5, transaction: { every: "2s" } },
    config: { "request.timeout.ms": 1500 },
    timeline,
  };
  const runs = (kafka) => [1, 2, 3, 4].map((seed) => play(writing({ ...scenario, kafka, seed })));
  expect(runs("3.9").map(({ finding }) => finding("torn-transaction"))).toContainEqual(
    expect.stringMatching(/delayed request to commit/),
  );
  expect(runs("4.1").map(({ p }) => p.transactions.torn + p.failed)).toEqual([0, 0, 0, 0]);
});

test("a request that times out during a longer reconnect backoff does not renew that backoff", () => {
  const config = { "request.timeout.ms": 1000, "reconnect.backoff.ms": 3000 };
  const { p } = play(
    writing({
      duration: "40s",
      config,
      timeline: [{ at: "5.5s", do: "stop", target: "brokers", for: "1s" }],
    }),
  );
  expect(p.pending).toBe(0);
});

test.each([
  ["ends a transaction", "5.5s", 11],
  ["waits for its producer id", "0s", 0],
])("records that fall due while the application %s do not expire", (_, at, mostFailed) => {
  const { p } = play(
    writing({
      config: { "request.timeout.ms": 2000, "delivery.timeout.ms": 3000 },
      timeline: [{ at, do: "cut", target: "p", for: "10s" }],
    }),
  );
  expect(p.sent).toBe(400);
  expect(p.failed).toBeLessThanOrEqual(mostFailed);
  expect(p.longestStallMs).toBeGreaterThan(9000);
});

test("a producer that starts late ends its first transaction a whole interval later", () => {
  const { p } = play(writing({ duration: "8s", producer: { start: "3s", stop: "6s" } }));
  expect(p).toMatchObject({ acked: 60, transactions: { committed: 3 } });
});
