// Transactions that hold up read_committed readers, and coordinators that hold up transactions.

import { distinct, highest } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import { agreeing, counted, figure, namedOrCounted, sentences, span } from "../../../kernel/wording.ts";
import { type TopicPartition, TRANSACTION_TOPIC } from "../../../protocol/topic-partition.ts";
import { preparedResult, type TransactionMetadata } from "../../../protocol/transactions.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { logPartitionOf, openTransactions } from "../../view/transaction-states.ts";
import type { OpenTransaction, TransactionPeriod } from "../../view/transactions.ts";
import { newest } from "../events/definition.ts";
import { storyLine } from "../story.ts";
import type { FindingDraft, Why } from "./draft.ts";
import { describeFault } from "./faults.ts";
import { type Interval, sharedUs, whyUnavailable } from "./outages.ts";

/** `summary` is one sentence, for the story. */
type Hold = Why & { summary: string; lasting: boolean };

/** Explains why a node that writes to `tp` could not use its transaction coordinator in a period, if it could not. */
export function whyNoCoordinator(
  node: string,
  tp: TopicPartition,
  period: Interval,
  clusterView: ClusterView,
): (Why & { lasting?: boolean }) | null {
  const id = clusterView.topology.transactionalIdOf(node);
  if (id === undefined) return null;
  const partition = logPartitionOf(id, tp, clusterView);
  if (partition) {
    const outage = whyUnavailable([partition], period, true, clusterView);
    return (
      outage && {
        ...outage,
        text: sentences(`Its transactions are stored in ${partition.name}.`, outage.text),
      }
    );
  }
  const { brokers, brokerConfig } = clusterView.metadataOf(tp).cluster.plan;
  const text = `${TRANSACTION_TOPIC} cannot be created with transaction.state.log.replication.factor=${brokerConfig["transaction.state.log.replication.factor"]} on ${counted(brokers.length, "broker")}, so no transaction can begin.`;
  return { text, causes: [], lasting: true };
}

/** Names the transaction that kept a read_committed reader of `tp` waiting for most of a period. */
export function whyHeld(
  tp: TopicPartition,
  pause: Interval & { ongoing: boolean },
  clusterView: ClusterView,
): Hold | null {
  const [open] = pause.ongoing ? openTransactions(tp, clusterView) : [];
  const halfUs = (pause.toUs - pause.fromUs) / 2;
  if (open && (open.isHanging || clusterView.nowUs - open.metadata.startUs >= halfUs))
    return stillOpen(tp, open, clusterView);
  const overlapUs = (period: Interval) => sharedUs(period, pause, clusterView.nowUs);
  const long = clusterView.transactions.longOn(tp).filter((period) => overlapUs(period) >= halfUs);
  return long.length > 0 ? ended(tp, highest(long, overlapUs), clusterView) : null;
}

const RULE = "A read_committed reader gets nothing past the first record of an open transaction.";

function faultsOn({ node }: TransactionMetadata, { fromUs, toUs }: Interval, clusterView: ClusterView): Why {
  const causes = clusterView.eventIndex
    .faults(node, [...clusterView.topology.nodes.keys()], fromUs / MS, toUs / MS)
    .slice(-1);
  return { text: sentences(...causes.map((fault) => describeFault(fault, [node], clusterView))), causes };
}

function ended(tp: TopicPartition, period: TransactionPeriod, clusterView: ClusterView): Hold {
  const { metadata, fromUs, toUs } = period;
  const { node, phase } = metadata;
  const during = <Type extends "transaction-timed-out" | "transaction-fenced">(type: Type) =>
    clusterView.eventIndex.between(type, node, fromUs / MS, toUs / MS).at(-1);
  const [timeout, fencing] = [during("transaction-timed-out"), during("transaction-fenced")];
  // The story is told in the present, and a finding in the past.
  const how = (isPast: boolean) => {
    if (timeout) return `it ${isPast ? "timed" : "times"} out (transaction.timeout.ms=${timeout.timeoutMs})`;
    if (fencing) return `${fencing.successor} ${isPast ? "took" : "takes"} over its transactional id`;
    if (preparedResult(phase) === "commit") return `it ${isPast ? "committed" : "commits"}`;
    return `it ${isPast ? "was" : "is"} aborted`;
  };
  const [from, to] = [span(fromUs / MS), span(toUs / MS)];
  const account = `A transaction of ${node} was open there from ${from} until ${to}, when ${how(true)}.`;
  const faults = faultsOn(metadata, period, clusterView);
  const outage = whyNoCoordinator(node, tp, period, clusterView);
  return {
    summary: `An open transaction of ${node} holds it until ${to}, when ${how(false)}.`,
    text: sentences(account, RULE, faults.text, outage?.text),
    causes: [...faults.causes, ...(outage?.causes ?? []), newest(timeout, fencing)],
    lasting: false,
  };
}

function stillOpen(tp: TopicPartition, open: OpenTransaction, clusterView: ClusterView): Hold {
  const { metadata, firstOffset, isHanging } = open;
  const { node, startUs, timeoutUs, phase } = metadata;
  const period = { fromUs: isHanging ? (open.sinceUs ?? 0) : startUs, toUs: clusterView.nowUs };
  const outage = whyNoCoordinator(node, tp, period, clusterView);
  const faults = faultsOn(metadata, period, clusterView);
  const checkMs = clusterView.topology.configOf(tp.name)[
    "transaction.abort.timed.out.transaction.cleanup.interval.ms"
  ];
  const dueMs = (startUs + timeoutUs) / MS;
  const until = isHanging
    ? "and no coordinator will ever end it"
    : outage?.lasting
      ? "and stays so until its coordinator is back"
      : phase === "Ongoing"
        ? `and stays so until ${node} ends it, or it times out between ${span(dueMs)} and ${span(dueMs + checkMs)} (transaction.timeout.ms=${timeoutUs / MS})`
        : "until its marker can be written";
  const summary = `A transaction of ${node} is open there from offset ${figure(firstOffset)}, ${until}.`;
  return {
    summary,
    text: sentences(summary, RULE, faults.text, outage?.text),
    causes: [...faults.causes, ...(outage?.causes ?? [])],
    lasting: isHanging || (outage?.lasting ?? false),
  };
}

export function hangingFindings(clusterView: ClusterView): FindingDraft[] {
  const hanging = partitionsWithTransactions(clusterView).flatMap((tp) =>
    openTransactions(tp, clusterView).flatMap((open) => (open.isHanging ? { tp, open } : [])),
  );
  if (hanging.length === 0) return [];
  const [{ tp, open }] = hanging;
  const names = distinct(hanging.map((each) => each.tp.name));
  const title = `${namedOrCounted(names, "partition")} ${agreeing(names, "has", "have")} a hanging transaction`;
  const why = whyHanging(tp, open, clusterView);
  const detail = `${open.metadata.node} has one open at offset ${figure(open.firstOffset)} of ${tp.name}, and no coordinator knows of it.`;
  const text = sentences(
    detail,
    why.text,
    "Until an operator aborts it with kafka-transactions.sh, or the same producer id ends another transaction there, no read_committed reader gets past it, and nothing after it is compacted.",
  );
  const line = storyLine(
    (open.sinceUs ?? clusterView.nowUs) / MS,
    { title, detail, severity: "bad" },
    [open.metadata.node],
    names,
  );
  return [
    {
      kind: "hanging-transaction",
      severity: "bad",
      title,
      text,
      causes: why.causes,
      lasting: true,
      lines: [line],
    },
  ];
}

export const partitionsWithTransactions = ({ allMetadata, logs }: ClusterView): TopicPartition[] =>
  allMetadata
    .filter(({ cluster }) => cluster.plan.transactionLog !== null)
    .flatMap((metadata) => metadata.all().flatMap(({ tp }) => (logs.best(tp).transactions ? tp : [])));

/** Its coordinator forgot it, or the partition lost its marker, or else it began after its marker. */
function whyHanging(tp: TopicPartition, open: OpenTransaction, clusterView: ClusterView): Why {
  const { eventIndex, logs, transactions, nowUs } = clusterView;
  const { metadata, firstOffset, sinceUs = 0 } = open;
  const partition = logPartitionOf(metadata.transactionalId, tp, clusterView) as TopicPartition;
  if (transactions.wasNeverCompleted(open, tp)) {
    const moved = eventIndex
      .all("transaction-coordinator-moved")
      .findLast(({ clients }) => clients.includes(metadata.node));
    return {
      text: `${partition.name} lost records, and with them what its coordinator knew.`,
      causes: [moved],
    };
  }
  const truncation = eventIndex.between("log-truncated", tp.name, sinceUs / MS, nowUs / MS).at(-1);
  const unclean = eventIndex
    .between("leader-elected", tp.name, sinceUs / MS, nowUs / MS)
    .findLast(({ reason }) => reason === "unclean-election");
  if (logs.hadMarkerAfter(tp, metadata.producerId, firstOffset))
    return {
      text: `${tp.name} lost the end of its log, which held the marker.`,
      causes: [unclean ?? truncation],
    };
  const faults = faultsOn(metadata, { fromUs: 0, toUs: sinceUs }, clusterView);
  return {
    text: sentences(
      "A delayed write arrived after its transaction's marker, and opened a new one.",
      faults.text,
      "From Kafka 3.6, with transaction.partition.verification.enable left on, the leader asks the coordinator first and refuses such a write.",
    ),
    causes: faults.causes,
  };
}
