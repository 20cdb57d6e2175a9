import { spawn } from "../../sim/kernel/task.ts";
import { MS, SECOND } from "../../sim/kernel/time.ts";
import { machines } from "../../sim/world/machines.ts";
import { Supervisor } from "../../sim/world/supervisor.ts";
import { World } from "../../sim/world/world.ts";
import { ZooKeeperClient } from "../../sim/zookeeper/client.ts";
import { DataTree } from "../../sim/zookeeper/data-tree.ts";
import { Database } from "../../sim/zookeeper/database.ts";
import { ZooKeeperServer } from "../../sim/zookeeper/server.ts";

export const text = (value) => ({ text: () => String(value) });
export const create = (path, mode?) => ({ op: "create", path, data: text(path), mode });

/** An ensemble that starts from nothing, and has had a second to elect its leader. */
export function rig({ seed = 1, size = 3 } = {}) {
  const world = new World({
    seed,
    network: { latencyUs: 250, jitterUs: 50, loss: 0, bytesPerSecond: 1e9 },
    crossRackLatencyUs: 0,
    machine: machines.server,
    disk: { latencyUs: MS, bytesPerSecond: 5e8, writebackUs: 30 * SECOND, cacheBytes: 1e9 },
  });
  const servers = Array.from({ length: size }, (_, id) => `zk-${id}`);
  const roles = new Map();
  const databases = new Map();
  const nodes = new Map();
  const expiries = new Map();
  const probe = {
    roleChanged: (server, role) => roles.set(server, role),
    tracking() {},
    applied({ change }, { session }) {
      if (!session || !change.silentUs) return;
      expiries.set(session.id, { atUs: world.clock.now, silentUs: change.silentUs });
    },
  };

  function add(name, launch) {
    const host = world.addHost(name, null);
    nodes.set(name, new Supervisor(host, { startupUs: 0, launch, changed() {} }));
    return host;
  }

  for (const name of servers) {
    const ensemble = { servers, tickUs: 2 * SECOND };
    const { disk } = add(
      name,
      (process) => new ZooKeeperServer(process, ensemble, databases.get(name), probe, null),
    );
    databases.set(name, disk.mount(new Database(disk, new DataTree())));
  }
  for (const name of servers) nodes.get(name).boot(false);

  const pass = (seconds) => world.clock.runUntil(world.clock.now + seconds * SECOND);
  pass(1);
  return {
    world,
    servers,
    nodes,
    expiries,
    pass,
    tree: (server) => databases.get(server).tree,
    leaders: () => servers.filter((name) => roles.get(name) === "leader" && world.host(name).process),

    client(name, { timeoutUs = 18 * SECOND, via = servers } = {}) {
      const told = [];
      const listener = { started: () => told.push("started"), expired: () => told.push("expired") };
      const options = {
        servers: via,
        timeoutUs,
        resumed: null,
        probe: { connectedTo() {}, watchChanged() {} },
      };
      let client = null;
      add(name, (process) => {
        client = new ZooKeeperClient(process, options, listener);
        return {};
      });
      nodes.get(name).boot(false);
      return Object.assign(client, { told });
    },

    /** Runs a task for up to a second. The result turns up in `.value`, whenever that is. */
    attempt(task) {
      const outcome = {};
      spawn(
        (function* () {
          outcome.value = yield* task;
        })(),
      );
      pass(1);
      return outcome;
    },

    /** Returns what heals it. */
    cut(some, others) {
      const [a, b] = [some, others].map((names) => new Set(names.map((name) => world.host(name))));
      const cuts = [
        { openers: a, acceptors: b },
        { openers: b, acceptors: a },
      ];
      for (const cut of cuts) world.network.addCut(cut);
      return () => {
        for (const cut of cuts) world.network.removeCut(cut);
      };
    },
  };
}
