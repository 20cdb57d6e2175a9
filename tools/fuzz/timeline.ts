// How a scenario's actions are laid out in time, and what they are aimed at.

import { MS } from "../../sim/kernel/time.ts";
import { parseMicroseconds } from "../../sim/scenario/index.ts";
import { actions } from "./actions.ts";
import type { Chooser } from "./chooser.ts";
import type { DraftCluster, DraftEntry, DrawOptions, Theme, TimedEntry, Verb } from "./draft.ts";

const outages: Verb[] = ["kill", "kill", "stop", "power-off", "pause", "cut", "cut"];
const brokers = ({ brokers }: DraftCluster) => brokers.map(({ id }) => `broker-${id}`);
function quorumNodes({ kraft, zookeeper }: DraftCluster): string[] {
  const combined = (kraft?.combined ?? []).map((id) => `broker-${id}`);
  const length = (kraft?.controllers ?? zookeeper?.nodes ?? 0) - combined.length;
  const separate = Array.from({ length }, (_, index) => `${kraft ? "controller" : "zookeeper"}-${index}`);
  return [...combined, ...separate];
}

export const themes = {
  anything: { verbs: [...(Object.keys(actions) as Verb[]), ...outages], nodes: brokers },
  replication: {
    verbs: [...outages, "power-off", "start", "fail-disk", "slow", "elect", "produce", "reassign"],
    targets: () => ["leader:t0-0", "leader:t0-0", "follower:t0-0", "controller", "broker-0", "broker-1"],
    nodes: brokers,
  },
  groups: {
    verbs: [
      ...outages,
      "stop",
      "slow",
      "add-consumer",
      "seek",
      "reset-offsets",
      "rolling-restart",
      "add-partitions",
    ],
    targets: () => ["g0-0", "g0-0", "g0-1", "g0-1", "group:g0", "coordinator:g0", "coordinator:g0"],
    nodes: ({ groups }) => Array.from({ length: groups[0].consumers }, (_, index) => `g0-${index}`),
  },
  operations: {
    verbs: [
      "kill",
      "stop",
      "cut",
      "reassign",
      "rebalance",
      "set-config",
      "elect",
      "create-topic",
      "delete-topic",
      "add-partitions",
      "add-consumer",
      "rolling-restart",
      "set-metadata-version",
    ],
    targets: () => ["controller", "broker-0", "broker-1"],
    nodes: brokers,
  },
  quorum: {
    verbs: [...outages, "slow", "start", "rolling-restart", "fail-disk", "create-topic", "reassign"],
    targets: (cluster) => [...quorumNodes(cluster), "controller", "controller", "broker-0"],
    nodes: quorumNodes,
  },
} satisfies Record<string, Theme>;

/** One action, which may have several steps. */
function single(
  choose: Chooser,
  cluster: DraftCluster,
  { isWild, theme: { verbs, targets } }: DrawOptions,
): TimedEntry[] {
  const { integer, pick, oneIn } = choose;
  const verb = pick(...verbs);
  const gapMs = pick(0, 20, 1000, 4000);
  return [actions[verb](choose, cluster, isWild)].flat().map((entry, step) => ({
    do: verb,
    ...entry,
    ...(targets && (outages.includes(verb) || "network" in entry) && { target: pick(...targets(cluster)) }),
    at: step * gapMs,
    ...(isWild && oneIn(10, () => ({ repeat: { every: pick(5, 700, 6000), times: integer(2, 4) } }))),
    ...(isWild && oneIn(100, () => ({ repeat: { every: "7s" } }))),
  }));
}

/** A node is slowed, cut off or paused, and is restarted meanwhile, so that what its old process sent arrives late. */
function overlapping(choose: Chooser, cluster: DraftCluster, { isWild, theme }: DrawOptions): TimedEntry[] {
  const { integer, pick } = choose;
  const target = pick(...theme.nodes(cluster));
  const forMs = pick(1500, 4000, 8000);
  const delay: DraftEntry = { do: "slow", network: { latency: pick(300, 2000) } };
  const hindrance = pick(delay, { do: "cut" }, { do: "cut", direction: "outbound" }, { do: "pause" });
  const restarts = choose.several(1, 2, () => ({
    do: pick("kill", "kill", "stop", isWild ? "power-off" : "kill"),
    target: pick(target, target, ...theme.nodes(cluster)),
    at: integer(0, forMs),
    for: pick(1, 300, 2000),
  }));
  return [{ ...hindrance, target, at: 0, for: forMs }, ...restarts];
}

/** Nodes are away in turn, each until about when the next leaves, so that none learns what the other did. */
function alternating(choose: Chooser, cluster: DraftCluster, { untilMs, theme }: DrawOptions): TimedEntry[] {
  const { integer, pick } = choose;
  const nodes = pick(brokers, theme.nodes, theme.nodes)(cluster).slice(0, pick(2, 2, 3, 5));
  const verbs = pick(outages, ["kill"], ["stop"], ["cut"], ["pause"]);
  const count = integer(3, 5);
  const periodMs = Math.ceil(untilMs / pick(count, count, 3 * count));
  const forMs = Math.max(1, periodMs + pick(-2000, 0, 100, 1000));
  const leavesOne = pick(true, false);
  return Array.from({ length: count }, (_, turn) => {
    const chosen = nodes[turn % nodes.length];
    const target = leavesOne && nodes.length > 1 ? nodes.filter((node) => node !== chosen) : chosen;
    return { do: pick(...verbs), target, at: turn * periodMs, for: forMs };
  });
}

/** Entries that begin by `untilMs`. Faults that overlap find the most bugs, so half of them begin close together. */
export function randomTimeline(choose: Chooser, cluster: DraftCluster, options: DrawOptions): TimedEntry[] {
  const { integer, pick } = choose;
  const { untilMs } = options;
  const busiestMs = integer(0, untilMs);
  const placed = (entries: TimedEntry[], firstMs: number) =>
    entries.map((entry) => ({ ...entry, at: Math.min(firstMs + entry.at, untilMs) }));
  const alternations = pick(false, false, false, true) ? alternating(choose, cluster, options) : [];
  const [fewest, most] = alternations.length > 0 ? [0, 3] : [2, 9];
  const others = choose.several(fewest, most, () =>
    placed(
      pick(...Array(7).fill(single), overlapping)(choose, cluster, options),
      pick(integer(0, untilMs), busiestMs + pick(0, integer(0, 300), integer(0, 6000))),
    ),
  );
  return [...placed(alternations, integer(0, Math.floor(untilMs / 5))), ...others.flat()];
}

/** Producers go on through every fault, and a little longer. Idle seconds after that would cost time and test nothing. */
export function stoppedAfter(timeline: TimedEntry[], cluster: DraftCluster): Partial<DraftCluster> {
  const lengthMs = (entry: TimedEntry) =>
    entry.do === "rolling-restart" ? 10_000 : (parseMicroseconds((entry.for ?? 0) as string) ?? 0) / MS;
  const stop = Math.max(9000, ...timeline.map((entry) => entry.at + lengthMs(entry) + 3000));
  const stopped = <Each extends DraftCluster>(each: Each) => ({
    ...each,
    producers: each.producers.map((producer) => ({ stop, ...producer })),
  });
  return { producers: stopped(cluster).producers, clusters: cluster.clusters?.map(stopped) };
}
