// The changes that might mend a problem of transactions or of a pipeline.

import { agreeing, counted, listed } from "../../kernel/wording.ts";
import { inOwnWords, modelNameOf, ownNameFor } from "../../protocol/settings/client-words.ts";
import type { Harm } from "../judge/harm.ts";
import { RECOMMENDED } from "../judge/recommended.ts";
import { sharingIds, transactionalTopics } from "../judge/transaction-hazards.ts";
import { hasUnfencedMembers } from "../judge/transactional-writers.ts";
import { type Affected, change, configOfProducer, type Fix, fix, pathOf } from "./fixes.ts";

export const LOG_REPLICAS = "transaction.state.log.replication.factor";
export const LOG_MIN_ISR = "transaction.state.log.min.isr";

/** If two fixes both work, the one listed first is kept. */
export function transactionFixes(affected: Affected, harms: ReadonlySet<Harm>): Fix[] {
  return [
    ...transactionLog(affected),
    ...ownIds(affected),
    // A reader that waits for commits is no help with any other harm, and can only read less.
    ...(harms.has("read-aborted") ? readCommitted(affected) : []),
    ...(harms.has("repeated") ? fencedMembers(affected) : []),
    ...(harms.has("dropped") ? commitsAfterWriting(affected) : []),
  ];
}

/** One fix has both settings, since more replicas with a min ISR of 1 would only be the next problem. */
function transactionLog({ subject, producers }: Affected): Fix[] {
  if (!producers.some((index) => subject.producers[index].transaction)) return [];
  const { brokerConfig, brokers, transactionLog: log } = subject.cluster;
  const [replicas, minIsr] = [brokerConfig[LOG_REPLICAS], brokerConfig[LOG_MIN_ISR]];
  const hasFew = replicas < RECOMMENDED.replicas;
  const to = (setting: string, was: number, value: number) =>
    was === value ? [] : [change(`${subject.path}brokerConfig.${setting}`, was, value)];
  const cause = !log
    ? `wants ${replicas} replicas on ${counted(brokers.length, "broker")} and cannot be created`
    : hasFew
      ? `has ${replicas === 1 ? "one replica" : `only ${replicas} replicas`}`
      : `has ${LOG_MIN_ISR}=${minIsr}`;
  return fix("transaction-log", `the transaction log ${cause}`, [
    ...(hasFew || !log ? to(LOG_REPLICAS, replicas, RECOMMENDED.replicas) : []),
    ...to(LOG_MIN_ISR, minIsr, RECOMMENDED.minIsr),
  ]);
}

function ownIds({ subject, producers }: Affected): Fix[] {
  const sharing = sharingIds(subject.producers).filter((alike) =>
    producers.some((index) => alike.includes(subject.producers[index])),
  );
  const changes = sharing.flatMap(([, ...others]) =>
    others.map((producer) => {
      const { name, config, client } = producer;
      const index = subject.producers.indexOf(producer);
      const setting = ownNameFor("producer", "transactional.id", client.dialect);
      const id = config["transactional.id"];
      return change(`${configOfProducer(subject, index).path}.${setting}`, id, `${id}-${name}`);
    }),
  );
  return fix(
    "transactional-ids",
    `${listed(sharing.flat().map(({ name }) => name))} share a transactional id`,
    changes,
  );
}

function readCommitted({ subject, groups }: Affected): Fix[] {
  const transactional = transactionalTopics(subject.cluster);
  const exposed = groups
    .map((index) => subject.cluster.groups[index])
    .filter(
      ({ topics, config }) =>
        config["isolation.level"] !== "read_committed" && topics.some((topic) => transactional.has(topic)),
    );
  const changes = exposed.flatMap(({ name, client }) => {
    const [from, to] = ["read_uncommitted", "read_committed"].map((level) =>
      inOwnWords("consumer", "isolation.level", level, client.dialect),
    );
    return from && to
      ? change(`${pathOf(subject, "groups", name)}.config.${to.name}`, from.value, to.value)
      : [];
  });
  const names = exposed.map(({ name }) => name);
  return fix(
    "isolation",
    `${listed(names)} ${agreeing(names, "reads", "read")} with read_uncommitted`,
    changes,
  );
}

/** A Java client can be upgraded. Any other is safe with one member. */
function fencedMembers({ subject, groups }: Affected): Fix[] {
  const { cluster } = subject;
  const unfenced = groups.map((index) => cluster.groups[index]).filter(hasUnfencedMembers);
  const changes = unfenced.map(({ name, client, consumers }) => {
    const path = pathOf(subject, "groups", name);
    return client.family === "java" && cluster.rules.groupFencesTransactions
      ? change(`${path}.client`, `java-${client.dialect}`, `java-${cluster.release}`)
      : change(`${path}.consumers`, consumers, 1);
  });
  const names = listed(unfenced.map(({ name }) => name));
  return fix(
    "fencing",
    `the client of ${names} does not tell the group which member commits (KIP-447)`,
    changes,
  );
}

/** A plain pipeline that flushes its output before each commit gets no further than its writes do. */
function commitsAfterWriting({ subject, groups }: Affected): Fix[] {
  const hasty = groups.filter((index) => {
    const { output, commit } = subject.cluster.groups[index];
    return output && (commit === "auto" || commit === "before-processing");
  });
  const changes = hasty.flatMap((index) => {
    const { name, commit, client } = subject.cluster.groups[index];
    const path = pathOf(subject, "groups", name);
    const inWords = `have ${name} flush its producer and then commit, in place of ${commit === "auto" ? "automatic commits" : "committing first"}`;
    // A setting that asks for automatic commits would contradict the style.
    const settings = Object.entries(subject.scenario.groups[index].config ?? {}).filter(
      ([setting]) =>
        commit === "auto" && modelNameOf("consumer", setting, client.dialect) === "enable.auto.commit",
    );
    return [
      { ...change(`${path}.commit`, commit, "after-processing"), inWords },
      ...settings.map(([setting, was]) => change(`${path}.config.${setting}`, was, false)),
    ];
  });
  const names = hasty.map((index) => subject.cluster.groups[index].name);
  return fix(
    "commit",
    `${listed(names)} ${agreeing(names, "commits", "commit")} offsets before the output is written`,
    changes,
  );
}
