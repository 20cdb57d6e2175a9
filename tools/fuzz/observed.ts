import type { Simulation } from "../../sim/cluster/simulation.ts";
import type { Outcome } from "../../sim/index.ts";
import type { GroupAudit } from "../../sim/observe/audit/groups/audit.ts";
import type { ClusterView } from "../../sim/observe/view/cluster-view.ts";

/** The report leaves out the internal topics and where each group stands, and some excuses are about those. */
export type Observed = Outcome & { clusterView: ClusterView; groups: GroupAudit };

export const observed = (simulation: Simulation): Observed => ({
  ...simulation.finish(),
  clusterView: simulation.observer.clusterView,
  groups: simulation.observer.groups,
});
