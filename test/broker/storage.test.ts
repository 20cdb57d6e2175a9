import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { planScenario, run, simulate } from "../../sim/index.ts";
import { ProducerStates } from "../../sim/log/producer-states.ts";
import { segmentFileName } from "../../sim/protocol/facts/data.ts";

const oneLog = (config, rest) => ({
  duration: "100s",
  brokers: 3,
  brokerConfig: { "log.retention.check.interval.ms": 10_000, "log.cleaner.backoff.ms": 1000 },
  topics: [{ name: "t", assignment: [[0, 1, 2]], config }],
  producers: [{ name: "p", topic: "t", rate: 10, stop: "60s", keys: 7 }],
  ...rest,
});

/** The report, and the leader's log as it stands at the end. */
function finish(scenario) {
  const simulation = new Simulation(planScenario(scenario));
  const { report } = simulation.finish();
  const [{ tp }] = simulation.observer.storedPartitions();
  const log = simulation.observer.clusterView.logs.best(tp);
  const records = log.batches.flatMap(({ stream, first, count, baseOffset }) =>
    Array.from({ length: count }, (_, index) => ({
      offset: baseOffset + index,
      key: stream.key(first + index),
    })),
  );
  return { report, log, records };
}

describe("segments", () => {
  test("roll by size, and are named by their base offset", () => {
    const { log } = finish(oneLog({ "segment.bytes": 175 * 250 }));
    expect(log.segments.map(({ baseOffset }) => segmentFileName(baseOffset))).toEqual([
      "00000000000000000000.log",
      "00000000000000000250.log",
      "00000000000000000500.log",
    ]);
  });

  test("roll by age, but only when a record comes", () => {
    expect(finish(oneLog({ "segment.ms": 25_000 })).log.segments.map(({ baseOffset }) => baseOffset)).toEqual(
      [0, 251, 502],
    );
  });

  test("are synced when they roll, so a power cut takes only the active one", () => {
    const timeline = [{ at: "62s", do: "power-off", target: "brokers", for: "25s" }];
    expect(
      simulate(oneLog({ "segment.ms": 25_000 }, { timeline, disk: { writeback: "1h" } })).records.lost,
    ).toBe(98);
  });

  test("are read again after an unclean stop, which a clean one spares", () => {
    const registeredMs = (how) => {
      const timeline = [{ at: "62s", do: how, target: "broker-2", for: "22s" }];
      const { events } = run(oneLog({}, { timeline, disk: { throughput: "20KB/s" } }));
      return events.find(({ type }) => type === "broker-registered").atMs;
    };
    expect(registeredMs("kill") - registeredMs("stop")).toBeCloseTo((600 * 175) / 20, -3);
  });
});

describe("retention", () => {
  test("by size keeps at least retention.bytes", () => {
    const { partitions, records } = simulate(oneLog({ "segment.bytes": 17_500, "retention.bytes": 40_000 }));
    expect(partitions["t-0"]).toMatchObject({ logStartOffset: 300, segments: 3 });
    expect(records).toMatchObject({ acked: 600, lost: 0, atRisk: 0 });
  });

  test("by time takes an idle active segment too, and offsets go on", () => {
    const timeline = [{ at: "95s", do: "produce", producer: "p", count: 1 }];
    const { partitions, records } = simulate(oneLog({ "retention.ms": 15_000 }, { timeline }));
    expect(partitions["t-0"]).toMatchObject({ logStartOffset: 600, highWatermark: 601, segments: 1 });
    expect(records).toMatchObject({ acked: 601, lost: 0 });
  });

  test("makes a returning follower start at the leader's log start", () => {
    const timeline = [{ at: "5s", do: "stop", target: "broker-2", for: "60s" }];
    const { partitions } = simulate(
      oneLog({ "segment.ms": 5000, "retention.ms": 20_000 }, { timeline, duration: "75s" }),
    );
    expect(partitions["t-0"]).toMatchObject({ isr: [0, 1, 2], diverged: false });
  });

  test("hides no duplicate and no loss", () => {
    const timeline = [
      { at: "5s", do: "pause", target: "broker-2", for: "5s" },
      { at: "45s", do: "power-off", target: "brokers", for: "25s" },
    ];
    const config = { "enable.idempotence": false, "request.timeout.ms": 2000 };
    const rest = { timeline, producers: [{ name: "p", topic: "t", rate: 10, stop: "44s", config }] };
    const [kept, deleted] = [-1, 10_000].map((ms) =>
      simulate(oneLog({ "segment.ms": 8000, "retention.ms": ms }, rest)),
    );
    expect(deleted.partitions["t-0"].logStartOffset).toBeGreaterThan(200);
    expect(Math.min(kept.records.lost, kept.records.duplicated)).toBeGreaterThan(0);
    expect(deleted.records).toEqual(kept.records);
  });
});

describe("compaction", () => {
  const compact = { "cleanup.policy": "compact", "segment.ms": 5000, "min.cleanable.dirty.ratio": 0 };

  test("leaves exactly each key's latest record below the active segment, at its own offset", () => {
    const producer = fc.record({
      rate: fc.constantFrom(1, 7, 30),
      keys: fc.integer({ min: 1, max: 40 }),
      partitioner: fc.constantFrom("java", "random"),
    });
    fc.assert(
      fc.property(fc.array(producer, { minLength: 1, maxLength: 3 }), (given) => {
        const producers = given.map((each, index) => ({
          ...each,
          name: `p${index}`,
          topic: "t",
          stop: "22s",
        }));
        const { records, log, report } = finish(oneLog(compact, { producers, duration: "25s" }));
        const whole = finish(oneLog({ "segment.ms": 5000 }, { producers, duration: "25s" })).records;
        const active = log.segments.at(-1).baseOffset;
        const latest = new Map(
          whole.filter(({ offset }) => offset < active).map(({ key, offset }) => [key, offset]),
        );
        expect(records).toEqual(
          whole.filter(({ key, offset }) => offset >= active || latest.get(key) === offset),
        );
        expect(report.records).toMatchObject({ lost: 0, duplicated: 0, reordered: 0 });
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  test("keeps a tombstone for delete.retention.ms, and then nothing of its key", () => {
    const timeline = [
      { at: "1s", do: "produce", producer: "p", keys: ["gone"] },
      { at: "2s", do: "produce", producer: "p", keys: ["gone"], tombstones: true },
    ];
    const copies = (ms) =>
      finish(oneLog({ ...compact, "delete.retention.ms": ms }, { timeline })).records.filter(
        ({ key }) => key === "gone",
      );
    expect([copies(600_000).length, copies(20_000).length]).toEqual([1, 0]);
  });

  test("does not excuse the loss of what it kept", () => {
    const timeline = [
      { at: "62s", do: "stop", target: "brokers" },
      { at: "85s", do: "start", target: "brokers", wipe: true },
    ];
    const before = finish(oneLog(compact, { duration: "62s" })).records.length;
    expect(simulate(oneLog(compact, { timeline })).records.lost).toBe(before);
  });

  test("refuses records without a key", () => {
    const { producers } = simulate(
      oneLog(compact, { producers: [{ name: "p", topic: "t", rate: 1, stop: "5s" }] }),
    );
    expect(producers.p).toMatchObject({ failed: 5, errors: { INVALID_RECORD: 5 } });
  });
});

test.each([
  ["3.9", "/a,/b", 0],
  ["3.9", "/a", 1],
  ["0.11", "/a,/b", 1],
])("on %s with log.dirs=%s, a failed disk makes %d broker exit", (kafka, dirs, exits) => {
  const timeline = [{ at: "5s", do: "fail-disk", target: "broker-0" }];
  const { events } = simulate(
    oneLog({}, { kafka, timeline, duration: "6s", brokerConfig: { "log.dirs": dirs } }),
  );
  expect([events["log-dir-failed"], events["process-exited"] ?? 0]).toEqual([1, exits]);
});

test.each([
  [0, "", true],
  [1, "", false],
  [0, "/b", false],
  [1, "/b/", true],
  [0, "/metadata", false],
])("under KRaft, with disk %d failed and metadata.log.dir=%s, the broker exits: %s", (dir, path, exits) => {
  const timeline = [{ at: "1s", do: "fail-disk", target: "broker-0", dir }];
  const brokerConfig = { "log.dirs": "/a,/b", ...(path && { "metadata.log.dir": path }) };
  for (const kraft of [{}, { combined: true }]) {
    const { events } = simulate(oneLog({}, { kafka: "4.1", kraft, timeline, duration: "7s", brokerConfig }));
    expect([events["log-dir-failed"], events["process-exited"] > 0]).toEqual([1, exits]);
  }
});

test("compaction does not move the end of a leader epoch, so a returning leader drops all that it alone had", () => {
  const truncation = (policy) =>
    run(
      oneLog(
        { "cleanup.policy": policy, "segment.ms": 2000, "min.cleanable.dirty.ratio": 0.01 },
        {
          controller: 2,
          producers: [
            { name: "p", topic: "t", rate: 10, keys: 7, config: { acks: 1, "request.timeout.ms": 2000 } },
          ],
          timeline: [
            { at: "10s", do: "cut", target: "broker-0", from: ["brokers"], for: "2s" },
            { at: "11s", do: "kill", target: "broker-0", for: "70s" },
          ],
        },
      ),
    ).events.find(({ type, node }) => type === "log-truncated" && node === "broker-0");
  const { from, to } = truncation("delete");
  expect(from - to).toBeGreaterThan(5);
  expect(truncation("compact")).toMatchObject({ from, to });
});

test("a line of the story that adds up several cleanings says how far they reach", () => {
  const { story } = run(oneLog({ "cleanup.policy": "compact", "segment.ms": 10_000 }));
  const { detail, untilMs } = story.find(({ title }) => title.startsWith("Compaction"));
  expect(untilMs).toBeGreaterThan(30_000);
  expect(detail).toMatch(/That is the total up to \d/);
});

test("a live change of producer.id.expiration.ms reaches partitions that already know their producers", () => {
  const expirationUs = (timeline) => {
    const simulation = new Simulation(planScenario(oneLog({}, { duration: "5s", timeline })));
    const spy = vi.spyOn(ProducerStates.prototype, "check");
    simulation.finish();
    const states = spy.mock.contexts.at(-1);
    spy.mockRestore();
    return states.expirationUs;
  };
  const change = {
    at: "2s",
    do: "set-config",
    target: "brokers",
    config: { "producer.id.expiration.ms": 7000 },
  };
  expect([expirationUs([]), expirationUs([change])]).toEqual([86_400e6, 7e6]);
});
