// What `kafka-topics.sh --describe` prints.

import { toBase64url } from "@exodus/bytes/base64.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { DescribedCluster } from "./from-observer.ts";

type Topic = DescribedCluster["topics"][number];

/** The topic's own line, and then one for each partition. */
export function topicLines(topic: Topic, cluster: DescribedCluster): string[] {
  const { name, configs, partitions } = topic;
  const { layout } = cluster;
  const [first] = partitions;
  const head = Object.entries({
    Topic: name,
    ...(layout.showsTopicId && { TopicId: topicIdOf(topic, cluster) }),
    PartitionCount: partitions.length,
    ReplicationFactor: first.replicas.length - (layout.showsReassignment ? first.adding.length : 0),
    Configs: configs.join(","),
  }).map((field) => field.join(`:${layout.afterHeaderColon}`));
  // A cluster on ZooKeeper does not answer the request that returns the eligible leader replicas.
  const ifKRaft = (ids: unknown = "") => (cluster.mode === "kraft" ? ids : "N/A");
  const rows = partitions.map(
    ({ leader, replicas, isr, adding, removing, eligible, lastKnownLeader }, index) => {
      const isMoving = layout.showsReassignment && adding.length + removing.length > 0;
      const fields = Object.entries({
        Topic: name,
        Partition: index,
        Leader: leader ?? layout.noLeader,
        Replicas: replicas,
        Isr: isr,
        ...(isMoving && { "Adding Replicas": adding, "Removing Replicas": removing }),
        ...(layout.showsEligible && { Elr: ifKRaft(eligible), LastKnownElr: ifKRaft(lastKnownLeader) }),
      });
      return ["", ...fields.map(([label, value]) => `${label}: ${value}`)];
    },
  );
  return [head, ...rows].map((fields) => fields.join("\t"));
}

/** Kafka draws it at random. Like Kafka's, it is 16 bytes in URL-safe base64, and never starts with a dash. */
export function topicIdOf({ name, incarnation }: Topic, cluster: DescribedCluster): string {
  const digest = sha256(utf8ToBytes(`${cluster.name}/${name}/${incarnation}`));
  return toBase64url(digest.subarray(0, 16)).replace(/^-/, "A");
}
