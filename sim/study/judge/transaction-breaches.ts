// Reads from a finished run what became of its transactions and of its pipelines' output.

import { distinct, groupedBy, sumOf } from "../../kernel/collections.ts";
import type { StreamAudit } from "../../observe/audit/records/stream-audit.ts";
import { tornIn } from "../../observe/audit/transactions/audit.ts";
import type { Observer } from "../../observe/observer.ts";
import type { Figures } from "../../observe/outcome.ts";
import type { ClusterView } from "../../observe/view/cluster-view.ts";
import { logPartitionOf, openTransactions } from "../../observe/view/transaction-states.ts";
import { type RecordStream, senderOf } from "../../protocol/records.ts";
import { clientsOf, topicOf } from "./clients.ts";
import type { Breach } from "./harm.ts";

/** Transactions are there to survive their application's faults, so only a failed one is excused by `struck`. */
export function* harmToTransactions(observer: Observer, struck: ReadonlySet<string>): Generator<Breach> {
  const { producers } = clientsOf(observer);
  const written = [...observer.records.streamAudits.values()].filter(
    ({ stream, transactions }) => transactions !== null && observer.stored(stream.tp),
  );
  for (const own of groupedBy(written, ({ stream }) => `${topicOf(stream.tp)} ${stream.producer}`).values()) {
    const [{ stream }] = own;
    const producer = producers.get(stream.producer);
    if (!producer) continue;
    const subject = { topic: topicOf(stream.tp), client: producer.name };
    const spared = producer.sendsAgain ? [] : own.filter((each) => !struck.has(senderOf(each.stream)));
    const forgotten = own.filter((each) =>
      isStateStranded(each.stream, producer.prefix, observer.clusterView),
    );
    yield { ...subject, harm: "torn", amount: distinct(own.flatMap(tornIn)).length };
    yield { ...subject, harm: "aborted", amount: distinct(spared.flatMap(failedIn)).length };
    yield { ...subject, harm: "forgotten", amount: forgotten.length };
  }
}

/** A process that no fault has struck abandons a transaction only by exiting on an error. */
const failedIn = (streamAudit: StreamAudit) =>
  streamAudit
    .inTransactions()
    .ended.flatMap(({ transaction }) =>
      ["failed", "abandoned"].includes(transaction.outcome) ? transaction : [],
    );

/** What the coordinator last stored, and so may have promised, is on no broker that still runs. */
function isStateStranded(stream: RecordStream, prefix: string, clusterView: ClusterView): boolean {
  const { topology, logs, transactions } = clusterView;
  const id = topology.transactionalIdOf(senderOf(stream)) ?? "";
  const [state, partition] = [transactions.latestOf(prefix, id), logPartitionOf(id, stream.tp, clusterView)];
  if (!state || !partition || logs.liveLeader(partition)) return false;
  return !logs
    .replicas(partition)
    .some(
      ({ node, log }) =>
        topology.isUp(node) && log.batches.some((batch) => batch.internalRecords?.includes(state)),
    );
}

export function* harmThroughGroups(observer: Observer, figures: Figures): Generator<Breach> {
  const { records, clusterView } = observer;
  for (const { name: client, prefix, config, output } of clientsOf(observer).groups) {
    const { readAborted, output: counts } = figures.groups[client];
    for (const progress of observer.groups.progress(client)) {
      const { tp } = progress;
      if (!observer.stored(tp)) continue;
      const subject = { topic: topicOf(tp), client };
      const amount = sumOf(
        readAborted > 0 ? progress.processedStreams() : [],
        ([stream, numbers]) => records.abortedRecords(stream).intersect(numbers).size,
      );
      yield { ...subject, harm: "read-aborted", amount };
      if (config["isolation.level"] !== "read_committed") continue;
      const hanging = openTransactions(tp, clusterView).filter(({ isHanging }) => isHanging);
      yield { ...subject, harm: "hanging", amount: hanging.length };
    }
    if (!output || !counts) continue;
    const subject = { topic: prefix + output.topic, client };
    yield { ...subject, harm: output.exactlyOnce ? "missing" : "dropped", amount: counts.missing };
    if (output.exactlyOnce) yield { ...subject, harm: "repeated", amount: counts.repeated };
  }
}
