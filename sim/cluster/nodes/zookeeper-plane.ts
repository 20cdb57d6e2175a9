import { ZooKeeperBroker } from "../../broker/zookeeper/lifecycle.ts";
import { KafkaController } from "../../controller/zookeeper/controller.ts";
import { MS } from "../../kernel/time.ts";
import type { Probe } from "../../protocol/facts/index.ts";
import { withOverrides } from "../../protocol/settings/index.ts";
import { lacksOffsetsTopic } from "../../scenario/plan/brokers.ts";
import type { ZooKeeperPlan } from "../../scenario/plan/cluster-plan.ts";
import { Database } from "../../zookeeper/database.ts";
import { negotiateTimeout } from "../../zookeeper/ensemble.ts";
import { ZooKeeperServer } from "../../zookeeper/server.ts";
import {
  type ClusterStart,
  type ControlPlane,
  configOn,
  firstProducerIdOf,
  hostedAtStart,
} from "./control-plane.ts";
import { EnsembleMonitor } from "./ensemble-monitor.ts";
import { InitialZnodes, notificationsOf } from "./initial-znodes.ts";

/** ZooKeeper mode: an ensemble, and a broker, a session and a controller in each broker's process. */
export function zooKeeperPlane(start: ClusterStart): ControlPlane {
  const { plan, catalog, image } = start;
  const { nodes, tickUs } = plan.quorum as ZooKeeperPlan;
  const servers = nodes.map(({ name }) => name);
  const ensemble = { servers, tickUs };
  const sessions = new Map(
    plan.brokers.map(({ id, name, config }, index) => {
      const timeoutUs = negotiateTimeout(ensemble, config["zookeeper.session.timeout.ms"] * MS);
      return [id, { id: index + 1, client: name, timeoutUs }];
    }),
  );
  const notifications = notificationsOf(start);
  const seed = new InitialZnodes(start, sessions, notifications);
  const hosted = hostedAtStart(start);
  const brokerNames = new Set<string>();
  let monitor: EnsembleMonitor | null = null;

  function monitorFor(probe: Probe): EnsembleMonitor {
    if (monitor) return monitor;
    probe.state({
      type: "znodes-seeded",
      cluster: catalog.prefix,
      tree: seed,
      sessions: [...sessions.values()],
    });
    monitor = new EnsembleMonitor(probe, catalog, servers, seed.zxid, (node) => brokerNames.has(node));
    return monitor;
  }

  return {
    quorumNode({ name }, { disk }) {
      const database = disk.mount(new Database(disk, seed.newDataTree()));
      return ({ process, probe }, warm) => {
        const watcher = monitorFor(probe);
        watcher.histories.set(name, database);
        if (database.lastZxid === 0) watcher.health.wipedNode = name;
        process.onExit(() => watcher.health.stoppedLeading(name));
        // Among equal histories, the highest id wins.
        return new ZooKeeperServer(
          process,
          ensemble,
          database,
          watcher,
          warm ? servers[servers.length - 1] : null,
        );
      };
    },

    broker(broker, logs) {
      const { id, name, rack } = broker;
      brokerNames.add(name);
      const session = sessions.get(id);
      return (context, warm) => {
        const config = configOn(broker, context.release);
        const asController = { ...context, rules: withOverrides(context.rules, notifications) };
        return new ZooKeeperBroker(context, {
          id,
          rack,
          config,
          quotas: plan.quotas,
          lacksOffsetsTopic: lacksOffsetsTopic(plan),
          firstProducerId: warm ? firstProducerIdOf(plan, broker) : null,
          logs,
          servers,
          warm: warm && session ? { session, image, hosted: hosted.get(id) ?? [] } : null,
          candidate: (zooKeeper, server) =>
            new KafkaController({ context: asController, id, config }, zooKeeper, server),
        });
      };
    },
  };
}
