// Whether anything is still under way in a cluster: a failover, a timeout, or a queue of records.

import type { KafkaClient } from "../../clients/kafka-client.ts";
import { entryOf } from "../../kernel/collections.ts";
import { NEVER } from "../../kernel/time.ts";
import type { Log } from "../../log/log.ts";
import { failoverUnderWay } from "../../observe/explain/unfinished/failover.ts";
import type { StoredMetadata } from "../../observe/view/stored-metadata.ts";
import { isReassigning } from "../../protocol/assignment.ts";
import type { ClusterImage, PartitionState } from "../../protocol/cluster-image.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Participants } from "./participants.ts";
import { firstUnmet, isSupportedBroker } from "./supported.ts";

/** Returns what the cluster lacks to be at rest, or null. */
export function unsettledBy(participants: Participants): string | null {
  const { world, observer, brokers } = participants;
  const { clusterView, groups } = observer;
  const [metadata] = clusterView.allMetadata;
  const hosts = [...world.hosts.values()];
  const { plan } = metadata.cluster;
  const isGone = (group: string) =>
    groups.memberNodes(group).length === 0 &&
    participants.consumers.every(({ consumer }) => consumer.setup.group !== group);
  return firstUnmet({
    "supported brokers": [...brokers.values()].every(isSupportedBroker),
    "no cut": !world.network.hasCuts,
    "no packet loss": hosts.every(({ network }) => !network.loss) && world.profile.network.loss === 0,
    "no stalled connection": hosts.every(({ sockets }) => [...sockets].every(({ isStalled }) => !isStalled)),
    "working disks": [...brokers.values()].every(({ logs }) =>
      logs.directories.every(({ offline, disk }) => !offline && disk.failures === 0),
    ),
    "no failover": failoverUnderWay(metadata, clusterView) === null,
    "replicas in sync": metadata.all().every((state) => isInSync(state, participants)),
    "stable groups": plan.groups.every(({ name }) => groups.isStable(name) || isGone(name)),
    "clients with current metadata": haveCurrentMetadata(participants, metadata),
  });
}

/** The ISR is the replicas that are running, and each of them has heard so. */
function isInSync(state: PartitionState, { brokers }: Participants): boolean {
  const { tp, leader, leaderEpoch, replicas, isr } = state;
  const running = replicas.filter((id) => brokers.has(id));
  const replicaOn = (id: number) => brokers.get(id)?.replicas.partition(tp);
  return (
    !isReassigning(state) &&
    replicaOn(leader)?.isr?.underMinIsr === false &&
    running.length === isr.length &&
    running.every((id) => isr.includes(id) && replicaOn(id)?.state.leader === leader) &&
    replicaOn(leader)?.state.leaderEpoch === leaderEpoch
  );
}

/** Stale metadata would show at a time that nobody knows: at its next refresh, or with a rare key. */
function haveCurrentMetadata({ producers, consumers }: Participants, metadata: StoredMetadata): boolean {
  const partitionsOf = (topic: string) => metadata.topics.get(topic)?.partitions ?? [];
  const knowsPartitions = (client: KafkaClient) =>
    client.topics.every((topic) => client.partitionsOf(topic).length === partitionsOf(topic).length);
  // Clients share their images, so each is searched once for a topic.
  const outdatedByImage = new Map<ClusterImage, Map<string, TopicPartition[]>>();
  const outdatedIn = (image: ClusterImage, topic: string) =>
    entryOf(
      entryOf(outdatedByImage, image, () => new Map()),
      topic,
      () => partitionsOf(topic).filter((tp) => image.partition(tp)?.leader !== metadata.stored(tp)?.leader),
    );
  // A leader's hint or an earlier response can be newer than the last response. The next one then changes nothing.
  const knowsLeaders = ({ topics, image, leaders }: KafkaClient) =>
    topics.every((topic) =>
      outdatedIn(image, topic).every((tp) => leaders.leaderOf(tp) === metadata.stored(tp)?.leader),
    );
  return (
    producers.every(({ client }) => knowsPartitions(client) && knowsLeaders(client)) &&
    consumers.every(
      ({ consumer: { client, states } }) =>
        knowsPartitions(client) &&
        [...states.values()].every(
          ({ tp, state, leadership }) =>
            state === "fetching" && leadership.leader === metadata.stored(tp)?.leader,
        ),
    )
  );
}

/** When the oldest record was sent that is yet to be acknowledged, replicated or read. NEVER if there is none. */
export function oldestWaitingUs({ observer, brokers, producers, consumers }: Participants): number {
  let oldestUs = NEVER;
  const waitsFrom = (log: Log, offset: number) => {
    if (offset >= log.endOffset) return;
    const [batch] = log.read(offset, log.endOffset, 0, true);
    oldestUs = Math.min(oldestUs, batch?.firstTimestampUs ?? NEVER);
  };
  for (const { accumulator, application } of producers) {
    if (application.block !== null) oldestUs = Math.min(oldestUs, application.block.sinceUs);
    if (accumulator.heldBatches === 0) continue;
    for (const { stream } of accumulator.queues.values()) {
      const resolved = observer.records.streamAudits.get(stream)?.resolved ?? 0;
      if (resolved < stream.count) oldestUs = Math.min(oldestUs, stream.timestampUs(resolved));
    }
  }
  for (const { replicas } of brokers.values()) {
    for (const { tp, log, isLeader } of replicas.partitionsWithRecords())
      if (isLeader && !tp.internal) waitsFrom(log, log.highWatermark);
  }
  for (const { consumer } of consumers) {
    for (const { tp, leadership, position } of consumer.states.values()) {
      const log = brokers.get(leadership.leader)?.replicas.partition(tp)?.log;
      if (log) waitsFrom(log, position);
    }
  }
  return oldestUs;
}

/** Every record is read and replicated. With acks=0 one may be acknowledged and still be on its way to the leader. */
export function hasArrived(participants: Participants): boolean {
  const sockets = participants.producers.flatMap(({ context }) => [...context.process.host.sockets]);
  return sockets.every(({ hasUndelivered }) => !hasUndelivered) && oldestWaitingUs(participants) === NEVER;
}
