// `outOfOrder`, which works on ranges of records, against a plain count that visits every record.

import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { RecordAccumulator } from "../../sim/clients/producer/record-accumulator.ts";
import { StickyPartitioner } from "../../sim/clients/producer/sticky-partitioner.ts";
import { TablePartitioner } from "../../sim/clients/producer/table-partitioner.ts";
import { simulate } from "../../sim/index.ts";
import { GroupAudit } from "../../sim/observe/audit/groups/audit.ts";
import { isThorough } from "../thorough.ts";
import { chooser } from "./random-scenario.ts";

afterEach(() => vi.restoreAllMocks());

function listen(owner, method, listener) {
  const original = owner.prototype[method];
  vi.spyOn(owner.prototype, method).mockImplementation(function (...given) {
    listener(...given);
    return original.apply(this, given);
  });
}

/** The order of sending is that in which the partitioner was given the records. */
function bothCounts(scenario) {
  const sent = new Map();
  const processed = [];
  let call = 0;
  for (const owner of [TablePartitioner, StickyPartitioner]) listen(owner, "appendRecords", () => call++);
  listen(RecordAccumulator, "append", ({ stream }, { source, table, group }, position, count) => {
    if (!sent.has(stream)) sent.set(stream, []);
    for (let step = 0; step < count; step++) {
      const index = table ? table.nth(group, position + step) : position + step;
      sent.get(stream)[stream.count + step] = { key: source.keys?.at(index), order: call * 1e7 + index };
    }
  });
  listen(GroupAudit, "processed", (_, { stream, first, count }, firstUs, gapUs) => {
    for (let step = 0; step < count; step++)
      processed.push({ stream, record: sent.get(stream)[first + step], atUs: firstUs + step * gapUs });
  });
  const reported = simulate(scenario).groups.g.outOfOrder;
  vi.restoreAllMocks();

  const seen = new Set();
  const latest = new Map();
  let plain = 0;
  for (const { stream, record } of processed.sort((one, other) => one.atUs - other.atUs)) {
    if (record?.key === undefined || seen.has(record)) continue;
    seen.add(record);
    const name = `${stream.instance ?? stream.producer} ${stream.tp.topic} ${record.key}`;
    if (latest.get(name) > record.order) plain++;
    else latest.set(name, record.order);
  }
  return { reported, plain };
}

const scenarios = fc.gen().map((g) => {
  const { integer, pick, several, some } = chooser(g);
  const topics = pick(["a"], ["a"], ["a", "b"]);
  const consumers = integer(1, 4);
  const happening = () => {
    const at = integer(3000, 14_000);
    const lasting = { at, for: pick(70, 2000, 8000) };
    return pick(
      { ...lasting, do: pick("kill", "pause", "stop"), target: `g-${integer(0, consumers - 1)}` },
      { ...lasting, do: pick("kill", "pause"), target: `broker-${integer(0, 2)}` },
      { ...lasting, do: "kill", target: "p" },
      { at, do: "produce", producer: "p", topic: "a", count: pick(3, 400) },
      { at, do: "produce", producer: "p", topic: "a", keys: ["key-0", "key-1", "key-0", "other"] },
      { at, do: "add-consumer", group: "g" },
    );
  };
  const growth = { at: integer(4000, 10_000), do: "add-partitions", topic: "a", total: 7 };
  const fresh = { "metadata.max.age.ms": 1000 };
  return {
    version: 1,
    seed: integer(1, 1e6),
    duration: "22s",
    brokers: 3,
    brokerConfig: { "offsets.topic.num.partitions": 1, "zookeeper.session.timeout.ms": 6000 },
    topics: topics.map((name) => ({ name, partitions: integer(1, 4), replicationFactor: 3 })),
    producers: [
      {
        name: "p",
        topics,
        rate: pick(10, 100, 400),
        keys: pick(1, 3, 7, 200),
        ...pick({}, {}, {}, { partitioner: "round-robin" }, { partitioner: "random" }),
        ...some({ arrivals: ["poisson"] }),
        ...pick(
          { config: { ...fresh, "linger.ms": pick(20, 300) } },
          { config: { ...fresh, "linger.ms": 50, "batch.size": 1000, "partitioner.ignore.keys": true } },
          { config: { ...fresh, "linger.ms": 20, "enable.idempotence": false, "request.timeout.ms": 1000 } },
          { client: "kafkajs", rate: 20 },
        ),
      },
    ],
    groups: [
      {
        name: "g",
        topics,
        consumers,
        commit: pick("auto", "before-processing", "after-processing"),
        processingTime: pick(0, "1ms", "7ms", "30ms"),
        config: { ...fresh, "auto.offset.reset": pick("earliest", "latest"), "session.timeout.ms": 6000 },
      },
    ],
    timeline: [...several(0, 3, happening), ...pick([], [growth])],
  };
});

test("outOfOrder is what a count of every record gives", () => {
  const counts = [];
  const holds = fc.property(scenarios, (scenario) => {
    const { reported, plain } = bothCounts(scenario);
    expect(reported).toBe(plain);
    counts.push(plain);
  });
  fc.assert(holds, { seed: 1, numRuns: isThorough ? 250 : 15, endOnFailure: true });
  expect(counts.filter((count) => count > 0).length).toBeGreaterThan(counts.length / 4);
  expect(counts).toContain(0);
}, 200_000);
