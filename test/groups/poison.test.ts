import { expect, test } from "vitest";
import { simulate } from "../../sim/index.ts";

const play = (poison, group = {}, more = {}) =>
  simulate({
    duration: "40s",
    brokers: 3,
    topics: [{ name: "orders", partitions: 1 }],
    producers: [{ name: "shop", topic: "orders" }],
    groups: [
      {
        name: "g",
        topics: ["orders"],
        poison,
        config: { "auto.offset.reset": "earliest", "session.timeout.ms": 6000 },
        ...group,
      },
    ],
    timeline: [{ at: "5s", do: "produce", producer: "shop", keys: ["a", "b", "bad", "c", "bad"] }],
    ...more,
  });

test.each([0, "200ms"])(
  "a consumer that takes %s for a record crashes on it at every start",
  (processingTime) => {
    const { groups, events, findings } = play({ key: "bad" }, { processingTime });
    expect(groups.g).toMatchObject({
      processed: 2,
      skipped: 0,
      reprocessed: 2 * (events["process-exited"] - 1),
    });
    expect(findings.find(({ kind }) => kind === "crash-loop").text).toMatch(
      /poison record at offset 2 of orders-0/,
    );
  },
);

test("what it has polled behind the record is not skipped while it is still at work", () => {
  expect(play({ key: "bad" }, { processingTime: "1s" }, { duration: "6.5s" }).groups.g).toMatchObject({
    processed: 1,
    skipped: 0,
  });
});

test("one that commits first crashes once, and loses the rest of that poll", () => {
  const { groups, events, findings } = play({ key: "bad" }, { commit: "before-processing" });
  expect([events["process-exited"], groups.g.processed, groups.g.skipped]).toEqual([1, 2, 3]);
  expect(findings[0].text).toMatch(/committed past a poison record/);
});

test("one that catches the error skips only those records, and is not waiting for the last", () => {
  const { groups, findings } = play({ key: "bad", onError: "skip" });
  expect(groups.g).toMatchObject({ processed: 3, skipped: 2, lag: 0 });
  expect(findings.map(({ text }) => text)).toEqual([expect.stringMatching(/throws on, whose key is bad/)]);
});

test("finds each of them in a steady stream", () => {
  const producers = [
    { name: "shop", topic: "orders", rate: 1000, stop: "10s", keys: 50, config: { "linger.ms": 200 } },
  ];
  const { groups } = play({ key: "key-7", onError: "skip" }, {}, { producers, timeline: [] });
  expect(groups.g).toMatchObject({ processed: 9800, skipped: 200 });
});

test("no stretch is skipped ahead, in which one might lie", () => {
  const producers = [{ name: "shop", topic: "orders", rate: 100, keys: 50 }];
  const skips = (poison) =>
    play(poison, {}, { duration: "10m", producers, timeline: [] }).skippedAhead.length;
  expect(skips(undefined)).toBeGreaterThan(0);
  expect(skips({ key: "key-7", onError: "skip" })).toBe(0);
});
