// Settings under which transactions fail only if a fault comes at the right moment, which clean runs may have missed.

import { groupedBy } from "../../kernel/collections.ts";
import { listed } from "../../kernel/wording.ts";
import type { PromiseName } from "../../protocol/settings/consequences.ts";
import { covers, ruleTable } from "../../protocol/versions/index.ts";
import {
  type ClusterPlan,
  type GroupPlan,
  instanceConfig,
  type ProducerPlan,
} from "../../scenario/plan/cluster-plan.ts";
import type { Caveat } from "./promises.ts";
import { hasUnfencedMembers, transactionalWriters } from "./transactional-writers.ts";

const VERIFICATION = "transaction.partition.verification.enable";

const topicsOf = (writers: readonly ProducerPlan[]) =>
  new Set(writers.flatMap(({ topics }) => topics.map(({ name }) => name)));

export const transactionalTopics = (cluster: ClusterPlan): Set<string> =>
  topicsOf(transactionalWriters(cluster));

/** The writers whose epoch stays the same from one transaction to the next, so that a late request passes for a new one. */
const version1Writers = (cluster: ClusterPlan) =>
  transactionalWriters(cluster).filter(
    ({ client }) => !(cluster.rules.transactionVersion2 && client.rules.speaksTransactionVersion2),
  );

/** The sets of producers that have one transactional id between them. */
export const sharingIds = (writers: readonly ProducerPlan[]): ProducerPlan[][] =>
  [...groupedBy(writers, (each) => instanceConfig(each, 0)["transactional.id"])].flatMap(([id, alike]) =>
    id !== "" && alike.length > 1 ? [alike] : [],
  );

export function transactionHazards(cluster: ClusterPlan): Caveat[] {
  const { groups, brokers, prefix, transactionLog, defaultMinIsr } = cluster;
  const writers = transactionalWriters(cluster);
  const transactional = topicsOf(writers);
  const hazard = (
    names: Iterable<string>,
    text: (topics: string) => string,
    ...others: PromiseName[]
  ): Caveat[] => {
    const topics = [...names].map((topic) => prefix + topic);
    return topics.length > 0
      ? [{ text: text(listed(topics)), promises: [...others, "exactly-once"], topics }]
      : [];
  };
  const outputsOf = (some: readonly GroupPlan[]) =>
    topicsOf(some.flatMap(({ output }) => (output?.exactlyOnce ? output.producer : [])));
  const isUnverified = brokers.some(({ file }) => file[VERIFICATION] === false);
  return [
    ...groups.flatMap(({ name, topics: read, config }) =>
      hazard(
        config["isolation.level"] === "read_committed"
          ? []
          : read.filter((topic) => transactional.has(topic)),
        (topics) =>
          `${name} reads ${topics} with read_uncommitted, so it processes the records of any transaction that aborts.`,
      ),
    ),
    ...groups
      .filter(hasUnfencedMembers)
      .flatMap((group) =>
        hazard(
          outputsOf([group]),
          () =>
            `${group.name} does not tell its group which member commits (KIP-447), so one that has lost its partitions can repeat output. A transactional id for each input partition prevents that, and is not modelled.`,
        ),
      ),
    ...hazard(
      transactionLog?.config["min.insync.replicas"] === 1 ? transactional : [],
      (topics) => `The transaction log has a min ISR of 1, so a commit to ${topics} can rest on one broker.`,
    ),
    ...hazard(
      defaultMinIsr.value === 1 ? outputsOf(groups) : [],
      (topics) =>
        `The offsets topic has the brokers' min.insync.replicas of 1. If it loses a commit, the output in ${topics} is repeated.`,
    ),
    ...hazard(
      isUnverified ? topicsOf(version1Writers(cluster)) : [],
      (topics) =>
        `With ${VERIFICATION}=false, a write that is delayed in the network can hang a transaction in ${topics}.`,
      "readable",
    ),
    // One that starts later takes over from the others, as it is meant to.
    ...sharingIds(writers)
      .filter((alike) => new Set(alike.map(({ startUs }) => startUs)).size < alike.length)
      .flatMap((alike) =>
        hazard(
          topicsOf(alike),
          () =>
            `${listed(alike.map(({ name }) => name))} share a transactional id, so they fence each other.`,
          "writable",
        ),
      ),
  ];
}

/** What this release's protocol allows whatever the settings, whether or not a run has met it. */
export function protocolLimits(cluster: ClusterPlan): string[] {
  const { brokers } = cluster;
  const { transactionVersion2, refusesLateMarkers } = ruleTable;
  const limit = (writers: readonly ProducerPlan[], text: (names: string) => string) =>
    writers.length > 0 ? [text(listed(writers.map(({ name }) => name)))] : [];
  const ofVersion1 = version1Writers(cluster);
  const lacksVerification = brokers.some(
    ({ config, file }) => !config[VERIFICATION] && !(VERIFICATION in file),
  );
  const checksMarkers = brokers.every(({ release }) => covers(refusesLateMarkers, release));
  return [
    ...limit(
      ofVersion1,
      (names) =>
        `A delayed EndTxn can end the next transaction of ${names} (KAFKA-17754). Version 2 of the transaction protocol prevents that, and takes brokers and a Java client of ${transactionVersion2.since}.`,
    ),
    ...limit(
      lacksVerification ? ofVersion1 : [],
      (names) =>
        `Before Kafka 3.6, a delayed write of ${names} can hang a transaction, or be committed with the next (KIP-890).`,
    ),
    ...limit(
      checksMarkers ? ofVersion1 : transactionalWriters(cluster),
      (names) =>
        `A delayed copy of a marker can end the next transaction of ${names} in one partition (KIP-1228). It takes brokers of ${refusesLateMarkers.since} and a Java client of ${transactionVersion2.since} to refuse it.`,
    ),
  ];
}
