import { afterEach, expect, test } from "vitest";
import { memoryUses } from "../../sim/cluster/memory/estimate.ts";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { limitMemory, planScenario, simulate } from "../../sim/index.ts";

afterEach(() => limitMemory({ bytes: 1_750_000_000 }));

const topicOf = (partitions) => ({ name: "orders", partitions, replicationFactor: 3 });
const fleet = (fields) => ({
  duration: "1h",
  brokers: 30,
  topics: [topicOf(3000)],
  producers: [{ name: "devices", topic: "orders", rate: 5000, instances: 5000, ...fields }],
});

test.each([
  [
    { brokers: 100, topics: [topicOf(1_000_000)] },
    /^topics: .* the limit is 1.75 GB. Its 3,000,000 replicas/,
  ],
  [
    {
      brokers: 3,
      topics: [topicOf(1)],
      timeline: [{ at: "1s", do: "add-partitions", topic: "orders", total: 900_000 }],
    },
    /Its 2,700,000 replicas/,
  ],
  [
    {
      brokers: 3,
      topics: [topicOf(10_000)],
      groups: Array.from({ length: 200 }, (_, index) => ({ name: `g${index}`, topics: ["orders"] })),
    },
    /^groups: .* Its 2,000,000 pairs of a group/,
  ],
  [fleet({ partitioner: "round-robin" }), /^producers: .* Its 15,000,000 pairs of a producer/],
])(
  "a run that cannot fit is refused before it starts, with the limit and the cause: %#",
  (scenario, message) => {
    expect(() => simulate({ duration: "10s", ...scenario })).toThrow(message);
  },
);

test.each([{}, { keys: 4 }, { partitioner: "round-robin" }])(
  "the estimate counts the partitions that a producer really writes to: %o",
  (fields) => {
    const plan = planScenario({
      ...fleet({ rate: 20, instances: 10, ...fields }),
      brokers: 3,
      duration: "20s",
    });
    const simulation = new Simulation(plan);
    simulation.finish();
    const { count } = memoryUses(plan).find(({ field }) => field === "producers");
    expect(count / simulation.observer.records.streamAudits.size).toBeCloseTo(1, 0);
  },
);

const busy = { ...fleet({ rate: 200, instances: 2 }), brokers: 3, topics: [topicOf(1)], exact: true };

test("a run that grows past the limit stops between two samples of a long run, and says when", () => {
  let looks = 0;
  limitMemory({ bytes: 5e8, isExceeded: () => ++looks > 1, remedy: () => "Buy more." });
  expect(() => simulate({ ...busy, duration: "1000h" })).toThrow(
    /^duration: After \d(\.\d+)? s the run holds more than its limit of 500 MB .* Buy more.$/,
  );
});

test("where the heap cannot be seen, the batches that cannot be merged count towards the limit", () => {
  limitMemory({ bytes: 1e6 });
  const sentBy = (instances) => ({
    ...busy,
    duration: "30s",
    producers: [{ ...busy.producers[0], instances }],
  });
  expect(simulate(sentBy(1)).records.acked).toBeGreaterThan(5000);
  expect(() => simulate(sentBy(2))).toThrow(/^duration: After .* its limit of 1 MB/);
});

test("progress begins while the nodes start", () => {
  const shares = [];
  simulate({ duration: "1s", brokers: 3 }, { onProgress: (share) => shares.push(share) });
  expect(shares.lastIndexOf(0)).toBeGreaterThanOrEqual(2);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
});

test("the program is told the planned size of a run that starts, and of none that is refused", () => {
  const sizes = [];
  limitMemory({ bytes: 1e6, onStart: (bytes) => sizes.push(bytes) });
  simulate({ duration: "1s", brokers: 3, topics: [topicOf(100)] });
  expect(() => simulate({ duration: "1s", brokers: 3, topics: [topicOf(1000)] })).toThrow(
    /the limit is 1 MB/,
  );
  expect(sizes).toEqual([expect.closeTo(290_000, -4)]);
});
