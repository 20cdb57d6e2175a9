import { stripeReplicas } from "../../controller/kraft/striped-placement.ts";
import { assignReplicas } from "../../controller/placement.ts";
import { ClusterImage, type PartitionState, type TopicImage } from "../../protocol/cluster-image.ts";
import type { Catalog } from "../../protocol/topic-partition.ts";
import type { ClusterPlan } from "../../scenario/plan/cluster-plan.ts";
import type { World } from "../../world/world.ts";

const NONE: readonly number[] = [];

/** The cluster at time 0: every topic placed as Kafka would place it, and every replica in sync. */
export function initialImage(plan: ClusterPlan, catalog: Catalog, world: World): ClusterImage {
  const brokers = [...plan.brokers].sort((a, b) => a.id - b.id);
  // ZooKeeper mode can use racks only if every broker has one.
  const usesRacks =
    plan.quorum.mode === "kraft" ||
    (plan.rules.rackAwarePlacement && brokers.every(({ rack }) => rack !== null));
  const candidates = brokers.map(({ id, rack }) => ({ id, rack: usesRacks ? rack : null, fenced: false }));
  const place = plan.quorum.mode === "kraft" ? stripeReplicas : assignReplicas;
  const topics = new Map<string, TopicImage>();
  const partitions: PartitionState[] = [];
  for (const topic of [
    ...plan.topics,
    plan.offsetsTopic,
    ...(plan.transactionLog ? [plan.transactionLog] : []),
  ]) {
    const { name, config } = topic;
    const random = world.random("placement", plan.prefix, name);
    const assignment =
      topic.assignment ?? place(candidates, topic.partitions, topic.replicationFactor, random);
    const tps = catalog.partitions(name, assignment.length);
    topics.set(name, { name, partitions: tps, config });
    assignment.forEach((replicas, index) => {
      partitions.push({
        tp: tps[index],
        replicas,
        isr: replicas,
        leader: replicas[0],
        leaderEpoch: 0,
        partitionEpoch: 0,
        adding: NONE,
        removing: NONE,
        reason: "created",
      });
    });
  }
  // With eligible leader replicas, `planControl` has made the controller's value the cluster's default (KIP-966).
  const { "min.insync.replicas": minIsr } = plan.decidedByController;
  return ClusterImage.EMPTY.with({
    clusterConfig: minIsr === undefined ? undefined : { "min.insync.replicas": minIsr },
    controllerId: plan.quorum.mode === "zookeeper" ? plan.quorum.controller : -1,
    brokers: new Map(brokers.map(({ id, rack }) => [id, { id, rack, epoch: 0 }])),
    topics,
    partitions,
  });
}
