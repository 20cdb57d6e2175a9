import { MS } from "../../../kernel/time.ts";
import { NO_LEADER } from "../../../protocol/cluster-image.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { StoredMetadata } from "../../view/stored-metadata.ts";

/** Returns a clause that says which failover a cluster was in the middle of as the run ended, or null if none. */
export function failoverUnderWay(metadata: StoredMetadata, clusterView: ClusterView): string | null {
  const { topology, eventIndex, hostedPartitions } = clusterView;
  const brokers = topology.ofKind("broker", metadata.cluster);
  let roles: ReturnType<typeof rolesIn> | undefined;
  const clients = [...topology.ofKind("producer"), ...topology.ofKind("consumer")].map(({ name }) => name);
  for (const { name, id, state } of brokers) {
    if (state === "starting" || state === "stopping") return `${name} was still ${state}`;
    // A short garbage collection is no failure.
    const isRunning =
      state === "running" ||
      (state === "paused" && eventIndex.faults(name, [], clusterView.nowUs / MS).length === 0);
    const isSilent = !isRunning || eventIndex.isCutOff(name, topology.quorumOf(name));
    const how = isRunning ? "cut off" : state === "paused" ? "paused" : "down";
    if (isSilent) {
      roles ??= rolesIn(metadata);
      if (roles.leaders.has(id)) return `${name} was ${how} and had not been replaced as leader`;
      if (roles.inSync.has(id)) return `${name} was ${how} and had not left the ISR`;
    }
    // A deposed leader matters only while a client can still reach it.
    if (!isRunning || eventIndex.isCutOff(name, clients)) continue;
    const stale = hostedPartitions
      .get(name)
      ?.led()
      .find(({ tp }) => !tp.internal && (metadata.stored(tp)?.leader ?? id) !== id);
    if (stale) return `${name} still thought it was the leader of ${stale.tp.name}`;
  }
  return clusterView.activeController(metadata.cluster.plan.prefix) === null
    ? "there was no controller"
    : null;
}

function rolesIn(metadata: StoredMetadata): { leaders: Set<number>; inSync: Set<number> } {
  const roles = { leaders: new Set<number>(), inSync: new Set<number>() };
  for (const { tp, leader, isr } of metadata.all()) {
    // The last member of an ISR is never removed from it, so only partitions with a leader can be waiting for a shrink.
    if (leader === NO_LEADER) continue;
    if (!tp.internal) roles.leaders.add(leader);
    for (const id of isr) roles.inSync.add(id);
  }
  return roles;
}
