// The less usual ways to lay out a cluster and to write its scenario.

import type { Chooser } from "./chooser.ts";
import type { DraftCluster } from "./draft.ts";

export function randomGc({ pick }: Chooser) {
  const pauses = () => ({ every: pick("1s", "8s"), pause: pick("1us", "50ms", ["100ms", "9s"]) });
  return pick(pauses(), pauses(), [pauses(), pauses()]);
}

/** Returns the cluster with replicas, nodes and clients placed by hand here and there, and with uneven data and load. */
export function withLayouts<Cluster extends DraftCluster>(choose: Chooser, cluster: Cluster): Cluster {
  const { integer, pick, several, oneIn } = choose;
  const { brokers, topics, producers, kraft, zookeeper } = cluster;
  const hasRacks = brokers[0].rack !== undefined;
  const racks = () => hasRacks && oneIn(2, () => ({ racks: pick(["a"], ["a", "b"], ["c", "z"]) }));
  const replicas = (count: number) => {
    const first = integer(0, brokers.length - 1);
    return Array.from({ length: count }, (_, index) => brokers[(first + index) % brokers.length].id);
  };
  return {
    ...cluster,
    ...(kraft && { kraft: { ...kraft, ...(!kraft.combined && racks()) } }),
    ...(zookeeper && {
      zookeeper: { ...zookeeper, ...racks() },
      ...oneIn(5, () => ({ controller: pick(...brokers).id })),
    }),
    topics: topics.map(({ partitions, replicationFactor, existing, ...topic }) => ({
      ...topic,
      partitions,
      replicationFactor,
      existing,
      ...oneIn(8, () => ({ assignment: several(partitions, partitions, () => replicas(replicationFactor)) })),
      ...(existing &&
        oneIn(4, () => ({ existing: several(partitions, partitions, () => pick(existing, 0, "300B")) }))),
    })),
    producers: producers.map((producer) => ({
      ...producer,
      ...(hasRacks && oneIn(3, () => ({ rack: pick("a", "b", "z") }))),
    })),
  };
}

/** Later choices need a producer's topics as a plain list, so this comes last. */
export function withTopicsRewritten<Producer extends { topics: readonly string[] }>(
  { pick, oneIn }: Chooser,
  producers: Producer[],
) {
  return producers.map((producer) => ({
    ...producer,
    ...oneIn(5, () =>
      producer.topics.length === 1
        ? { topics: undefined, topic: producer.topics[0] }
        : { topics: producer.topics.map((name) => ({ name, weight: pick(0.5, 1, 9) })) },
    ),
  }));
}
