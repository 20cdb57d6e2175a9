// What a real run left to chance or to the machine, for the seeds that start as it did.

import { MS } from "../../../sim/kernel/time.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Givens, StartingState } from "../../../sim/world/givens.ts";
import type { RecordedRun } from "../recording.ts";

/** Under ZooKeeper a broker's recorded start includes its session and its logs, for which the model takes this long by itself. */
const PLAYED_PART_OF_START_MS = 110;

export function givensOf(run: RecordedRun, plan: Plan): Givens {
  const { start, startUpMs } = run;
  const playedMs = (node: string) =>
    node.startsWith("broker-") && start.quorumLeader.startsWith("zookeeper") ? PLAYED_PART_OF_START_MS : 0;
  const startups = Object.entries(startUpMs).map(([node, times]) => [
    node,
    times.map((ms) => (ms - playedMs(node)) * MS),
  ]);
  return {
    startingStates: { ...start.servers, ...consumerSetups(run, plan) },
    startupsUs: Object.fromEntries(startups),
  };
}

/** A cold coordinator is slower to end its first rebalance than the model's, so the seeds begin theirs this much later. */
const COLD_COORDINATOR_MS = 25;

/** A cold client takes 30 to 600 ms until it joins, which decides whether the first rebalance ends before a fault. */
function consumerSetups(
  { events }: RecordedRun,
  { clusters, timeline }: Plan,
): Record<string, StartingState> {
  const firstActionMs = (timeline[0]?.atUs ?? Number.POSITIVE_INFINITY) / MS;
  return Object.fromEntries(
    clusters[0].groups.flatMap(({ name, consumers }) => {
      const joined = events.find(({ type, group }) => type === "rebalance-started" && group === name);
      if (!joined || joined.atMs >= Math.min(firstActionMs, 1000)) return [];
      const state = { lastRunMs: {}, setupUs: (joined.atMs + COLD_COORDINATOR_MS) * MS };
      return Array.from({ length: consumers }, (_, index) => [`${name}-${index}`, state]);
    }),
  );
}
