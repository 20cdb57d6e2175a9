// The timeline's administrative actions, done as Kafka's own tools do them.

import { readFileSync } from "node:fs";
import type { Action, AdminStep, RollingRestart } from "../../../sim/scenario/plan/actions.ts";
import { Client } from "./client.ts";
import type { RealCluster } from "./cluster.ts";
import type { RealFaults } from "./faults.ts";
import type { Settings } from "./scenario.ts";
import { Server, STARTED } from "./server.ts";
import { resolve } from "./targets.ts";
import type { Process } from "./testbed.ts";

type Reassignment = Extract<AdminStep, { do: "reassign" }>;

interface ConfigChange {
  type: "TOPIC" | "BROKER";
  name: string | number;
  config: Settings;
}

export async function operate(cluster: RealCluster, action: Action & AdminStep): Promise<unknown> {
  switch (action.do) {
    case "add-broker":
      return cluster.addBroker(action.broker).start();
    case "add-partitions":
    case "elect":
      return cluster.administer({ ...action });
    case "reassign":
      return reassign(cluster, action);
    case "set-metadata-version":
      return cluster.setMetadataVersion(action.features.metadataVersion);
    case "set-config": {
      const config = cluster.testbed.scenario.written.timeline?.[action.entry ?? -1]?.config ?? {};
      if ("topic" in action)
        return configure(cluster, "SET", [{ type: "TOPIC", name: action.topic, config }]);
      const targets = await resolve(cluster, "target" in action ? action.target : []);
      const ids = [...cluster.brokers].filter(([, server]) => targets.includes(server)).map(([id]) => id);
      return configure(
        cluster,
        "SET",
        ids.map((name) => ({ type: "BROKER", name, config })),
      );
    }
  }
}

function configure(
  cluster: RealCluster,
  operation: "SET" | "DELETE",
  changes: ConfigChange[],
): Promise<unknown> {
  return cluster.administer({
    do: "set-config",
    changes: changes.map((change) => ({ ...change, operation })),
  });
}

async function reassign(cluster: RealCluster, action: Reassignment): Promise<void> {
  const throttles = await throttlesFor(cluster, action);
  if (throttles.length > 0) await configure(cluster, "SET", throttles);
  await cluster.administer({ ...action });
  if (throttles.length === 0) return;
  await cluster.testbed.until(
    async () => ![...(await cluster.store()).partitions.values()].some(({ moving }) => moving),
  );
  await configure(cluster, "DELETE", throttles);
}

/** As kafka-reassign-partitions sets them: on the leader side every present replica, on the follower side the new ones. */
async function throttlesFor(
  cluster: RealCluster,
  { moves, throttleBytesPerSecond: rate }: Reassignment,
): Promise<ConfigChange[]> {
  if (rate === null) return [];
  const { partitions } = await cluster.store();
  const planned = moves.map((move) => {
    const sources = partitions.get(`${move.topic}-${move.partition}`)?.replicas ?? [];
    return { ...move, sources, destinations: move.replicas.filter((id) => !sources.includes(id)) };
  });
  const replicas = (name: string, side: "sources" | "destinations") =>
    planned
      .flatMap((move) => (move.topic === name ? move[side].map((id) => `${move.partition}:${id}`) : []))
      .join(",");
  const topics = [...new Set(planned.map(({ topic }) => topic))].map(
    (name): ConfigChange => ({
      type: "TOPIC",
      name,
      config: {
        "leader.replication.throttled.replicas": replicas(name, "sources"),
        "follower.replication.throttled.replicas": replicas(name, "destinations"),
      },
    }),
  );
  const brokers = [...new Set(planned.flatMap((move) => [...move.sources, ...move.destinations]))];
  const config = { "leader.replication.throttled.rate": rate, "follower.replication.throttled.rate": rate };
  return [...topics, ...brokers.map((name): ConfigChange => ({ type: "BROKER", name, config }))];
}

export async function restartInTurn(
  cluster: RealCluster,
  faults: RealFaults,
  processes: Process[],
  action: RollingRestart,
): Promise<void> {
  const { testbed } = cluster;
  for (const process of processes) {
    const undo = faults.play({ do: action.how, target: [process.name] }, [process]);
    await faults.settled(process);
    await process.exited();
    await testbed.sleep(action.downtimeUs / 1000);
    faults.install(process, action.release);
    undo?.();
    await faults.settled(process);
    if (action.waitUs === null) await testbed.until(() => isBack(cluster, process));
    else await testbed.sleep(action.waitUs / 1000);
  }
}

async function isBack(cluster: RealCluster, process: Process): Promise<boolean> {
  if (!process.running) return false;
  if (process instanceof Client) {
    const life = cluster.clientStarts.findLast(({ node }) => node === process.name);
    const journal = readFileSync(cluster.testbed.path(life?.journal ?? ""), "utf8");
    return journal.includes(process.plan.group === null ? " started" : " assigned");
  }
  if (process instanceof Server && !process.hasLogged(STARTED)) return false;
  const [id] = [...cluster.brokers].find(([, server]) => server === process) ?? [];
  if (id === undefined) return true;
  const { partitions } = await cluster.store();
  return [...partitions.values()].every(({ replicas, isr }) => !replicas.includes(id) || isr.includes(id));
}
