import { expect, test, vi } from "vitest";
import { SentStream } from "../../../sim/clients/producer/sent-stream.ts";
import { simulate } from "../../../sim/index.ts";

const earliest = { "auto.offset.reset": "earliest" };
const scenario = (producer, more = {}) => ({
  version: 1,
  duration: "10s",
  brokers: 3,
  topics: [{ name: "orders", partitions: 3, replicationFactor: 3 }],
  producers: [
    { name: "shop", topic: "orders", rate: 50_000, keys: 5, config: { "linger.ms": 50 }, ...producer },
  ],
  groups: [{ name: "billing", topics: ["orders"], consumers: 3, config: earliest }],
  expect: { groups: { billing: { outOfOrder: 0 } } },
  ...more,
});

test("keys that are dealt round-robin are in order in each log, and out of order for their reader", () => {
  const { records, groups, findings, status } = simulate(scenario({ partitioner: "round-robin" }));
  expect(records.reordered).toBe(0);
  expect(groups.billing.outOfOrder).toBeGreaterThan(groups.billing.processed / 2);
  expect(status).toBe("fail");
  expect(findings[0]).toMatchObject({
    kind: "out-of-order",
    text: expect.stringMatching(/from orders-\d, after one from orders-\d that shop had sent later/),
  });
});

test("no key is looked at while keys are hashed, and few are when they are not", () => {
  const key = vi.spyOn(SentStream.prototype, "key");
  expect(simulate(scenario({})).status).toBe("pass");
  expect(key).not.toHaveBeenCalled();
  const { processed } = simulate(scenario({ partitioner: "round-robin" })).groups.billing;
  expect(key.mock.calls.length).toBeLessThan(processed / 10);
  key.mockRestore();
});

test("cannot be told while overtaken records may still be waiting", () => {
  const late = {
    timeline: [
      { at: 0, do: "pause", target: "billing-0" },
      { at: "6s", do: "pause", target: "billing-1" },
    ],
  };
  const slow = (partitioner) => simulate(scenario({ rate: 2, partitioner, start: "5s" }, late));
  expect(slow("round-robin")).toMatchObject({ status: "unknown", groups: { billing: { outOfOrder: 0 } } });
  expect(slow("java").status).toBe("pass");
});

test("cannot be told for kafkajs, unless its records have no keys", () => {
  const kafkajs = { client: "kafkajs", rate: 20, config: {} };
  expect(simulate(scenario(kafkajs)).status).toBe("unknown");
  expect(simulate(scenario({ ...kafkajs, keys: undefined })).status).toBe("pass");
});

test.each([1, 2])(
  "MirrorMaker %i passes keys on in order, and what it copies again is a repeat",
  (version) => {
    const mirrored = (producer) =>
      simulate(
        scenario(producer, {
          duration: "40s",
          groups: [],
          expect: {},
          clusters: [
            {
              name: "dr",
              brokers: 3,
              topics: version === 1 ? [{ name: "orders", partitions: 2 }] : [],
              groups: [
                { name: "copy", topics: [version === 1 ? "orders" : "primary.orders"], config: earliest },
              ],
            },
          ],
          mirrors: [
            {
              name: "mm",
              version,
              to: "dr",
              consumer: { config: { ...earliest, "session.timeout.ms": 6000 } },
            },
          ],
          timeline: [{ at: "12s", do: "kill", target: "mm-0", for: "1s" }],
        }),
      );
    const { groups, mirrors } = mirrored({ rate: 100 });
    expect(mirrors.mm.duplicated).toBeGreaterThan(0);
    expect(groups.copy.outOfOrder).toBe(0);
    const dealt = mirrored({ rate: 100, partitioner: "round-robin" });
    expect(dealt.groups.mm.outOfOrder + dealt.groups.copy.outOfOrder).toBeGreaterThan(0);
  },
);
