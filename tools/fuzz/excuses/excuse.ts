import type { NotableEvent } from "../../../sim/index.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";
import type { Unhealed } from "../checks/healing.ts";
import type { Observed } from "../observed.ts";

/** Whether real Kafka would leave this part as it is too. */
export type Excuse = (part: Unhealed, outcome: Observed, plan: Plan) => boolean;

export const hasExited = (events: NotableEvent[], reason: RegExp, node = /^/) =>
  events.some(
    (event) => event.type === "process-exited" && reason.test(event.reason) && node.test(event.node),
  );

export const isOfClients = ({ kind }: Unhealed) => kind !== "leader" && kind !== "isr";
