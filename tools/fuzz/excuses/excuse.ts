import type { NotableEvent } from "../../../sim/index.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Unhealed } from "../checks/healing.ts";
import type { Observed } from "../observed.ts";

/** Whether real Kafka would leave this part as it is too. */
export type Excuse = (part: Unhealed, outcome: Observed, plan: Plan) => boolean;

export const nodesThatExited = (events: NotableEvent[], reason: RegExp): string[] =>
  events.flatMap((event) => (event.type === "process-exited" && reason.test(event.reason) ? event.node : []));

export const isOfClients = ({ kind }: Unhealed) => kind !== "leader" && kind !== "isr";

/** Trouble on these brokers can explain any client's, but only the partitions that they have a replica of. */
export function dependsOn(part: Unhealed, { report, clusterView }: Observed, brokers: string[]): boolean {
  if (isOfClients(part)) return brokers.length > 0;
  const name = part.subject ?? "";
  return clusterView
    .metadataOf({ name })
    .cluster.plan.brokers.some(
      (broker) => brokers.includes(broker.name) && report.partitions[name].replicas.includes(broker.id),
    );
}
