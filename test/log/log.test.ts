import fc from "fast-check";
import { expect, test } from "vitest";
import { Clock } from "../../sim/kernel/clock.ts";
import { Random } from "../../sim/kernel/random.ts";
import { LogDirectory } from "../../sim/log/directory.ts";
import { EarlierWrites } from "../../sim/log/earlier-writes.ts";
import { Log } from "../../sim/log/log.ts";
import { ProducerStates } from "../../sim/log/producer-states.ts";
import { RecordBatch } from "../../sim/protocol/records.ts";
import { defaultsOf } from "../../sim/protocol/settings/index.ts";
import { rulesOf } from "../../sim/protocol/versions/index.ts";
import { Disk } from "../../sim/world/disk.ts";

const tp = { name: "orders-0" };
const config = { ...defaultsOf("topic", "3.9"), "segment.bytes": 700 };
const streams = [0, 1].map((id) => ({ id, timestampUs: (record) => record }));

function newLog() {
  const disk = new Disk(new Clock(), { latencyUs: 1, bytesPerSecond: 1e9, writebackUs: 0, cacheBytes: 1e9 });
  return new Log(tp, new LogDirectory("logs", disk), {
    rules: rulesOf("3.9"),
    jitter: new Random(1),
    segmentsChanged() {},
  });
}

const batchOf = (producer, first, count, epoch = 0) =>
  new RecordBatch(
    tp,
    streams[producer],
    null,
    first,
    count,
    10 * count,
    first,
    first + count - 1,
    producer,
    epoch,
    first,
    -1,
    -1,
  );

function append(log, batch, leaderEpoch = 0) {
  log.append(batch.appendedAt(log.endOffset, leaderEpoch), config);
  log.highWatermark = log.endOffset;
}

const recordsOf = (batches) =>
  batches.flatMap(({ stream, first, count, baseOffset, leaderEpoch }) =>
    Array.from(
      { length: count },
      (_, index) => `${baseOffset + index}: ${stream.id}/${first + index} in ${leaderEpoch}`,
    ),
  );

test("merging old batches changes nothing that a reader or a truncation sees", () => {
  const run = fc.record({
    producer: fc.nat(1),
    batches: fc.nat(80),
    size: fc.integer({ min: 1, max: 4 }),
    elects: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(run, { maxLength: 8 }), fc.nat(), fc.nat(400), (runs, place, maxBytes) => {
      const log = newLog();
      const sent = [0, 0];
      const plain = [];
      let epoch = 0;
      for (const { producer, batches, size, elects } of runs) {
        if (elects) epoch++;
        for (let batch = 0; batch < batches; batch++, sent[producer] += size) {
          append(log, batchOf(producer, sent[producer], size), epoch);
          plain.push(...recordsOf(log.batches.slice(-1)));
        }
      }
      const from = place % (plain.length + 1);
      const read = [];
      while (from + read.length < log.endOffset) {
        read.push(...recordsOf(log.read(from + read.length, log.endOffset, maxBytes, true)));
      }
      expect(read).toEqual(plain.slice(from));
      expect(recordsOf(log.truncateTo(from))).toEqual(plain.slice(from));
      expect(recordsOf(log.batches)).toEqual(plain.slice(0, from));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a long log takes little memory, and still knows each producer's last five batches", () => {
  const log = newLog();
  for (const producer of [0, 1])
    for (let first = 0; first < 20_000; first += 2) append(log, batchOf(producer, first, 2));
  const states = new ProducerStates(log, rulesOf("3.9"), Infinity);
  expect(log.batches.length).toBeLessThan(100);
  expect(states.check(batchOf(0, 19_990, 2)).baseOffset).toBe(19_990);
  expect(states.check(batchOf(0, 19_988, 2))).toBe("OUT_OF_ORDER_SEQUENCE_NUMBER");
  expect(states.check(batchOf(0, 20_000, 2))).toBe("NONE");
  expect(states.check(batchOf(0, 20_002, 2))).toBe("OUT_OF_ORDER_SEQUENCE_NUMBER");
  expect(states.check(batchOf(0, 0, 2, 1))).toBe("NONE");
  expect(states.check(batchOf(0, 20_000, 2, -1))).toBe("INVALID_PRODUCER_EPOCH");
});

test("an established producer must go on at sequence 0 in a log of time 0, until its later batches may have gone", () => {
  const early = (first) =>
    Object.assign(batchOf(0, first, 2), { stream: { ...streams[0], isEstablished: true } });
  const log = newLog();
  const earlierWrites = new EarlierWrites(1, { partition: () => ({ replicas: [1] }) }, []);
  const check = (batch, expirationUs = Infinity) =>
    new ProducerStates(log, rulesOf("3.9"), expirationUs, earlierWrites).check(batch);
  expect([early(0), early(2), batchOf(1, 2, 2)].map((batch) => check(batch))).toEqual([
    "NONE",
    "OUT_OF_ORDER_SEQUENCE_NUMBER",
    "NONE",
  ]);
  expect(check(early(2), 1)).toBe("NONE");
  append(log, early(0));
  log.truncateTo(0);
  expect(check(early(2))).toBe("OUT_OF_ORDER_SEQUENCE_NUMBER");
  append(log, early(0));
  log.deleteSegments(1);
  expect(check(early(2))).toBe("NONE");
});

test("an epoch ends where the next one with records begins", () => {
  const log = newLog();
  for (const [first, epoch] of [
    [0, 1],
    [10, 1],
    [20, 4],
  ])
    append(log, batchOf(0, first, 10), epoch);
  expect([0, 1, 3, 4].map((epoch) => Object.values(log.epochEnd(epoch)))).toEqual([
    [0, 0],
    [1, 20],
    [1, 20],
    [4, 30],
  ]);
});
