// Reads from a server's log where its periodic timers stood at time 0. Nothing that it logged later is used.

import type { PeriodicTimer, StartingState } from "../../../sim/world/givens.ts";
import type { RealScenario } from "../harness/scenario.ts";
import type { RunLogs } from "./run-logs.ts";

/** A line that is logged each time that a timer runs, or as a timer with a fixed rate runs for the first time. */
const LOGGED_BY: [PeriodicTimer, RegExp][] = [
  ["broker-heartbeat", /Sending broker heartbeat/],
  ["broker-session-check", /Periodic task maybeFenceStaleBroker generated/],
  ["isr-check", /Scheduling task isr-expiration with initial delay 0 ms/],
  ["high-watermark-checkpoint", /Scheduling task highwatermark-checkpoint with initial delay 0 ms/],
  // Any request puts off the next ping.
  ["zookeeper-ping", /Got ping response|Reading reply session/],
  ["follower-ping", /leading - broadcast$/],
];

/** The first digit of a session's id is that of the server that began it. */
const SESSION = /Session establishment complete.*session ?id = 0x(\d)/;

export function startingStates(
  { brokers, quorum }: RealScenario["cluster"],
  run: RunLogs,
): Record<string, StartingState> {
  const stateOf = (node: string): StartingState => {
    const lines = run.log(node).filter(({ atMs }) => atMs < 0);
    const last = (pattern: RegExp) => lines.findLast(({ text }) => pattern.test(text));
    const lastRunMs: StartingState["lastRunMs"] = {};
    for (const [timer, pattern] of LOGGED_BY) lastRunMs[timer] = last(pattern)?.atMs;
    // Whichever ZooKeeper node leads, its ticks fall on the multiples of `tickTime` since the machine started.
    if (node.startsWith("zookeeper-")) lastRunMs["zookeeper-tick"] = run.since(run.data.booted);
    const [, serverId] = last(SESSION)?.text.match(SESSION) ?? [];
    return { lastRunMs, zooKeeperServer: quorum.nodes[Number(serverId) - 1]?.name };
  };
  return Object.fromEntries([...brokers, ...quorum.nodes].map(({ name }) => [name, stateOf(name)]));
}
