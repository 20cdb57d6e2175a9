import type { Targets } from "../../../sim/scenario/plan/actions.ts";
import { MAIN_CLUSTER } from "../../../sim/scenario/schema/selectors.ts";
import type { RealCluster } from "./cluster.ts";
import { TRANSACTION_TOPIC } from "./metadata-store.ts";
import type { Process } from "./testbed.ts";

/** Resolves names and selectors against what the real cluster's metadata store says now. */
export async function resolve(cluster: RealCluster, targets: Targets): Promise<Process[]> {
  const found = await Promise.all(targets.map((target) => resolveOne(cluster, target)));
  return [...new Set(found.flat())];
}

async function resolveOne(cluster: RealCluster, target: string): Promise<Process[]> {
  const [kind, argument = ""] = target.split(":");
  const named = (name: string | null) => cluster.processes.filter((process) => process.name === name);
  const broker = (id: number | null | undefined) => named(`broker-${id}`);
  switch (kind) {
    case "all":
      return cluster.processes;
    case "brokers":
      return [...cluster.brokers.values()];
    case "zookeeper":
    case "controllers":
      return cluster.quorum;
    case "clients":
      return cluster.clients;
    case "site": {
      const { scenario } = cluster.testbed;
      const clients = cluster.clients.filter(({ plan }) => plan.site === scenario);
      const main = new Set<Process>([...cluster.brokers.values(), ...cluster.quorum, ...clients]);
      if (cluster.mirror && scenario.mirroring?.plan.site === "") main.add(cluster.mirror.worker);
      return cluster.processes.filter((process) => main.has(process) === (argument === MAIN_CLUSTER));
    }
    case "rack":
      return cluster.processes.filter(({ rack }) => rack === argument);
    case "group":
      if (cluster.mirror && argument === cluster.testbed.scenario.mirroring?.name)
        return [cluster.mirror.worker];
      return cluster.clients.filter(({ plan }) => plan.group === argument);
    case "controller":
      return named((await cluster.store()).controller);
    case "coordinator":
      return broker((await cluster.store()).offsetsPartition(argument).leader);
    case "transaction-coordinator": {
      const id = cluster.clients.find(({ name }) => name === argument)?.plan.transactionalId;
      return id ? broker((await cluster.store()).coordinatingPartition(TRANSACTION_TOPIC, id).leader) : [];
    }
    case "leader":
      return broker((await cluster.store()).partitions.get(argument)?.leader);
    case "follower":
    case "followers": {
      const { replicas = [], leader } = (await cluster.store()).partitions.get(argument) ?? {};
      const followers = replicas.filter((id) => id !== leader).flatMap(broker);
      return kind === "followers" ? followers : followers.filter(({ running }) => running).slice(0, 1);
    }
    default:
      return named(target);
  }
}
