import {
  type ClusterPlan,
  type GroupPlan,
  type ProducerPlan,
  writersIn,
} from "../../scenario/plan/cluster-plan.ts";

export const transactionalWriters = (cluster: ClusterPlan): ProducerPlan[] =>
  writersIn(cluster).filter(({ transaction }) => transaction !== null);

/** A lone member is replaced under its own transactional id, which fences it. */
export const hasUnfencedMembers = ({ output, client, consumers }: GroupPlan): boolean =>
  output?.exactlyOnce === true && !client.rules.groupFencesTransactions && consumers !== 1;
