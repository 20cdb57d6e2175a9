import { expect, test } from "vitest";
import { TopicLeaders } from "../../sim/clients/topic-leaders.ts";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { ClusterImage, NO_LEADER } from "../../sim/protocol/cluster-image.ts";
import { Catalog } from "../../sim/protocol/topic-partition.ts";
import { planScenario } from "../../sim/scenario/index.ts";

test.each([
  ["without keys", {}, 1],
  ["with three keys", { keys: 3 }, 3],
  ["in turn", { partitioner: "round-robin" }, 60],
])(
  "a producer that writes %s has state only for the partitions it uses, even in an outage",
  (_, fields, most) => {
    const simulation = new Simulation(
      planScenario({
        duration: "20s",
        brokers: 3,
        topics: [{ name: "orders", partitions: 600, replicationFactor: 1 }],
        producers: [{ name: "checkout", topic: "orders", rate: 1, ...fields }],
        timeline: [{ at: "5s", do: "kill", target: "brokers" }],
      }),
    );
    expect(simulation.finish().report.records).toMatchObject({ sent: 20, acked: 5 });
    expect(simulation.observer.records.streamAudits.size).toBeLessThanOrEqual(most);
  },
);

test("clients share the leaders that they were told, and keep those that are newer", () => {
  const partitions = new Catalog("").partitions("orders", 2);
  const toldOf = (...states) =>
    TopicLeaders.in(
      ClusterImage.EMPTY.with({
        brokers: new Map([0, 1].map((id) => [id, { id }])),
        topics: new Map([["orders", { partitions }]]),
        partitions: states.map(([leader, leaderEpoch], index) => ({
          tp: partitions[index],
          leader,
          leaderEpoch,
        })),
      }),
      "orders",
    );
  const leadersOf = (known) => partitions.map((tp) => known.leaderOf(tp));
  const hinted = toldOf([0, 0], [1, 0]).with([{ tp: partitions[0], leader: 1, leaderEpoch: 1 }]);

  const stale = toldOf([0, 0], [NO_LEADER, 1]);
  const merged = hinted.updatedBy(stale, true);
  expect([leadersOf(merged.leaders), merged.hasMoved]).toEqual([[1, NO_LEADER], true]);
  expect(merged.leaders.available(partitions)).toEqual([partitions[0]]);
  expect(hinted.updatedBy(stale, false).leaders).toBe(stale);

  const current = toldOf([1, 1], [1, 0]);
  expect(hinted.updatedBy(current, true).leaders).toBe(current);
  expect(hinted.updatedBy(current, true).hasMoved).toBe(false);
});
