// Reads from a finished run which promises it broke.

import { entryOf, sumOf } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import { strandedCount } from "../../observe/audit/records/stranded.ts";
import type { StreamAudit } from "../../observe/audit/records/stream-audit.ts";
import type { Observer } from "../../observe/observer.ts";
import type { Figures } from "../../observe/outcome.ts";
import { isExisting } from "../../protocol/existing-records.ts";
import { senderOf } from "../../protocol/records.ts";
import { type Clients, clientsOf, type SparedClients, sparedClientsOf, topicOf } from "./clients.ts";
import { type Breach, gravestFirst, promiseOf } from "./harm.ts";
import type { Promises } from "./promises.ts";
import { harmThroughGroups, harmToTransactions } from "./transaction-breaches.ts";

/** `standstills` are the clients that stopped for good. Returns one breach for each harm, topic and client. */
export function breachesOf(
  observer: Observer,
  figures: Figures,
  standstills: Breach[],
  promised: Promises,
): Breach[] {
  const spared = sparedClientsOf(observer);
  const ofRecords = [...harmToRecords(observer, spared), ...harmToTransactions(observer, spared.struck)];
  const writes = [...standstills, ...ofRecords].filter((breach) => promiseOf(breach) === "writable");
  const all = [
    ...standstills,
    ...ofRecords,
    ...rejectedSends(observer, spared, writes),
    ...stallsOf(observer, spared.struck).filter(
      ({ topic, amount }) => amount > promised.of(topic).longestStallMs,
    ),
    ...harmToReaders(observer, figures, spared, promised),
    ...harmThroughGroups(observer, figures),
  ];
  const merged = new Map<string, Breach>();
  for (const breach of all) {
    const { harm, topic, client, amount } = breach;
    const promise = promiseOf(breach);
    if (amount <= 0 || !promised.of(topic, promise === "readable" ? client : null)[promise]) continue;
    const sum = entryOf(merged, `${harm} ${topic} ${client}`, () => ({ ...breach, amount: 0 }));
    const isWait = harm.startsWith("long-") || standstills.includes(breach);
    sum.amount = isWait ? Math.max(sum.amount, amount) : sum.amount + amount;
  }
  return [...merged.values()].sort(gravestFirst);
}

/** Each time that a producer waited a second or more for a partition, except on the nodes in `without`. */
export function stallsOf(observer: Observer, without?: ReadonlySet<string>): Breach[] {
  return [...clientsOf(observer).producers.keys()].flatMap((client) =>
    observer.records
      .countersOf(client)
      .stalls.filter(({ node }) => !without?.has(node))
      .map(({ tp, fromUs, toUs }) => ({
        harm: "long-stall" as const,
        topic: topicOf(tp),
        client,
        amount: Math.round((toUs - fromUs) / MS),
      })),
  );
}

/** Each time that a group left a partition unread. */
export function pausesOf({ groups }: Figures, group: string): Breach[] {
  return Object.entries(groups[group].pausesMs).map(([name, ms]) => ({
    harm: "long-pause",
    topic: topicOf({ name }),
    client: group,
    amount: Math.round(ms),
  }));
}

function* harmToRecords(observer: Observer, spared: SparedClients): Generator<Breach> {
  const { producers } = clientsOf(observer);
  for (const streamAudit of observer.records.streamAudits.values()) {
    const { stream, failed, copies } = streamAudit;
    const producer = producers.get(stream.producer);
    // An operator who deletes a topic has asked for its records to go.
    if (!(producer || isExisting(stream)) || !observer.stored(stream.tp)) continue;
    const subject = { topic: topicOf(stream.tp), client: stream.producer };
    const lost = observer.records.lostRecords(stream);
    yield { ...subject, harm: "lost", amount: lost.size };
    yield {
      ...subject,
      harm: "stranded",
      amount: strandedCount(streamAudit, observer.records, observer.clusterView),
    };
    const isStruck = spared.struck.has(senderOf(stream));
    if (!producer || (isStruck && !producer.transaction)) continue;
    if (!isStruck && !producer.sendsAgain) yield { ...subject, harm: "failed", amount: failed.size };
    if (!producer.config["enable.idempotence"]) continue;
    yield { ...subject, harm: "duplicated", amount: copies.counts.duplicated };
    yield { ...subject, harm: "reordered", amount: copies.counts.reordered };
  }
}

/** `send()` refuses a record before it has a partition. A full buffer is put down to the topics that filled it. */
function* rejectedSends(
  observer: Observer,
  { producers, struck }: SparedClients,
  writes: Breach[],
): Generator<Breach> {
  for (const { name: client, topics, prefix, sendsAgain } of producers.values()) {
    if (sendsAgain) continue;
    const { rejected: amount, stalls } = observer.records.countersOf(client);
    const stopped = [
      ...writes.flatMap((each) => (each.client === client && each.amount > 0 ? each.topic : [])),
      ...stalls.flatMap(({ ongoing, tp, node }) => (ongoing && !struck.has(node) ? topicOf(tp) : [])),
    ];
    // Refusals are counted for all instances together, so a struck one answers for them unless the others stopped too.
    if (
      stopped.length === 0 &&
      observer.clusterView.topology.nodesOf(client).some((node) => struck.has(node))
    )
      continue;
    for (const topic of new Set(stopped.length > 0 ? stopped : topics.map(({ name }) => prefix + name)))
      yield { harm: "failed", topic, client, amount };
  }
}

function* harmToReaders(
  observer: Observer,
  figures: Figures,
  { groups }: Clients,
  promised: Promises,
): Generator<Breach> {
  const { streamAudits } = observer.records;
  // Where records are lost, a group that had read past the cut starts again further on. That is part of the loss.
  const losing = new Set(
    [...streamAudits.keys()].flatMap((each) => (observer.records.lostRecords(each).size > 0 ? each.tp : [])),
  );
  for (const { name: client } of groups) {
    for (const { tp, skippedSinceStart } of observer.groups.progress(client)) {
      // A new group that starts at the latest offset has skipped nothing that it was meant to read.
      const amount = losing.has(tp) ? 0 : skippedSinceStart;
      yield { harm: "skipped", topic: topicOf(tp), client, amount };
    }
    yield* pausesOf(figures, client).filter(
      ({ topic, amount }) => amount > promised.of(topic, client).longestPauseMs,
    );
  }
}

/** The topics that had a record acknowledged. Of the others, a run shows nothing. */
export function testedTopics(observer: Observer): string[] {
  const acked = new Map<string, StreamAudit[]>();
  for (const streamAudit of observer.records.streamAudits.values())
    if (!isExisting(streamAudit.stream))
      entryOf(acked, topicOf(streamAudit.stream.tp), () => []).push(streamAudit);
  return [...acked].flatMap(([topic, streamAudits]) =>
    sumOf(streamAudits, (each) => each.acked.size) > 0 ? topic : [],
  );
}
