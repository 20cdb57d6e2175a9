// Findings about what transactions and pipelines promise: all or nothing, no aborted reads, and one output for each input.

import { highest } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import { counted, countedWere, figure, sentences, span } from "../../../kernel/wording.ts";
import type { GroupResults } from "../../audit/groups/results.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { TransactionResults } from "../../audit/transactions/audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { ANY } from "../../view/event-index.ts";
import { newest } from "../events/definition.ts";
import { type StoryLine, storyLine } from "../story.ts";
import { groupPlan, lastCrash, whyRepeated } from "./consumers.ts";
import type { FindingDraft, Why } from "./draft.ts";
import { partitionsWithTransactions } from "./open-transactions.ts";

interface Audits {
  records: RecordResults;
  groups: GroupResults;
  transactions: TransactionResults;
}

export function transactionFindings(audits: Audits, clusterView: ClusterView): FindingDraft[] {
  return [
    ...tornFindings(audits, clusterView),
    ...abortedReadFindings(audits, clusterView),
    ...outputFindings(audits, clusterView),
    ...failedTransactionFindings(audits, clusterView),
  ];
}

const lastUncleanElection = (partition: string, { eventIndex }: ClusterView) =>
  eventIndex.all("leader-elected", partition).findLast(({ reason }) => reason === "unclean-election");

/** A delayed EndTxn or marker explains whatever else went wrong with a producer's transactions. */
function whyEndedLate(producer: string, { eventIndex, topology }: ClusterView): Why | null {
  const isOwn = ({ node }: { node: string }) => topology.clientOf(node) === producer;
  const marker = eventIndex.all("marker-arrived-late").find(isOwn);
  if (marker) {
    const text = `At ${span(marker.atMs)} a delayed ${marker.result} marker of an earlier transaction of ${marker.node} reached ${marker.partition}, and ended the one that was open there. Brokers of 4.2 with a Java client of 4.0 prevent this.`;
    return { text, causes: [marker] };
  }
  const cause = eventIndex.all("transaction-ended-late").find(isOwn);
  if (!cause) return null;
  const text = `At ${span(cause.atMs)} a delayed request to ${cause.result} an earlier transaction of ${cause.node} reached the coordinator, and ended the one that was open. Brokers and a Java client of 4.0 prevent this.`;
  return { text, causes: [cause] };
}

function tornFindings({ transactions }: Audits, clusterView: ClusterView): FindingDraft[] {
  return [...transactions.tornAt].map(([producer, { tp, isAborted }]) => {
    const count = transactions.counts.get(producer)?.torn ?? 0;
    const title = `${countedWere(count, "transaction")} not atomic`;
    const how = isAborted
      ? `${producer} aborted a transaction, but a later commit marker in ${tp.name} covers records of it. They arrived after their own marker, or that marker was lost.`
      : `Readers see a part of a transaction of ${producer}, but not its part in ${tp.name}.`;
    const cause =
      lastUncleanElection(tp.name, clusterView) ?? clusterView.eventIndex.latest("log-truncated", tp.name);
    const { text, causes } = whyEndedLate(producer, clusterView) ?? { text: how, causes: [cause] };
    return { kind: "torn-transaction", severity: "bad", title, text: `${title}. ${text}`, causes };
  });
}

function abortedReadFindings({ groups }: Audits, clusterView: ClusterView): FindingDraft[] {
  return [...groups.reports].flatMap(([group, { readAborted }]): FindingDraft[] => {
    if (readAborted === 0) return [];
    const { config, client } = groupPlan(group, clusterView);
    const title = `${group} processed ${counted(readAborted, "aborted record")}`;
    const setting =
      client.family === "kafkajs" ? "readUncommitted: true" : "isolation.level=read_uncommitted";
    const why =
      config["isolation.level"] === "read_uncommitted"
        ? `With ${setting} it gets each record as soon as that is replicated, whatever becomes of its transaction.`
        : "It reads only what is committed, but a commit marker came to cover records of an aborted transaction.";
    const lines = firstAbortLines(group, readAborted, clusterView);
    return [{ kind: "read-aborted", severity: "bad", title, text: `${title}. ${why}`, causes: [], lines }];
  });
}

/** An application's own abort makes no event, so the story tells of the oldest marker in the group's partitions. */
function firstAbortLines(group: string, readAborted: number, clusterView: ClusterView): StoryLine[] {
  const { topics } = groupPlan(group, clusterView);
  const markers = partitionsWithTransactions(clusterView)
    .filter(
      (tp) =>
        topics.includes(tp.topic) &&
        clusterView.metadataOf(tp).cluster === clusterView.topology.group(group).cluster,
    )
    .flatMap(
      (tp) => clusterView.logs.best(tp).batches.find(({ marker }) => marker?.result === "abort") ?? [],
    );
  if (markers.length === 0) return [];
  const { tp, baseOffset, firstTimestampUs } = highest(markers, (marker) => -marker.firstTimestampUs);
  const title = `A transaction is aborted in ${tp.name}`;
  const detail = `Its marker is at offset ${figure(baseOffset)}, and its records stay in the log. In all, ${group} processes ${counted(readAborted, "aborted record")}.`;
  return [storyLine(firstTimestampUs / MS, { title, detail, severity: "bad" }, [], [tp.name])];
}

function repeatLines(
  group: string,
  repeated: number,
  { groups }: Audits,
  clusterView: ClusterView,
): StoryLine[] {
  const { output } = groupPlan(group, clusterView);
  const repeats = groups.repeats.filter((each) => each.group === group);
  // With exactlyOnce, most of what is processed again makes no second record.
  if (repeats.length === 0 || !output || output.exactlyOnce) return [];
  const { tp, firstUs } = highest(repeats, (each) => -each.firstUs);
  const title = `${group} repeats its output`;
  const detail = `It reads ${tp.name} again from the last committed offset. In all, ${output.topic} gets ${counted(repeated, "record")} a second time.`;
  return [storyLine(firstUs / MS, { title, detail, severity: "bad" }, [], [tp.name])];
}

function outputFindings(audits: Audits, clusterView: ClusterView): FindingDraft[] {
  return [...audits.groups.reports].flatMap(([group, { output }]) => {
    if (!output) return [];
    const topic = groupPlan(group, clusterView).output?.topic;
    const finding = (
      kind: string,
      title: string,
      otherwise: Why,
      lines: StoryLine[] = [],
    ): FindingDraft[] => {
      const { text, causes } = whyEndedLate(group, clusterView) ?? otherwise;
      return [{ kind, severity: "bad", title, text: sentences(`${title}.`, text), causes, lines }];
    };
    return [
      ...(output.missing > 0
        ? finding(
            "output-missing",
            `${counted(output.missing, "input")} of ${group} made no record in ${topic}`,
            whyMissing(group, audits, clusterView),
          )
        : []),
      ...(output.repeated > 0
        ? finding(
            "output-repeated",
            `${group} wrote ${counted(output.repeated, "record")} to ${topic} again`,
            whyWrittenAgain(group, audits, clusterView),
            repeatLines(group, output.repeated, audits, clusterView),
          )
        : []),
    ];
  });
}

function whyMissing(group: string, { records, groups }: Audits, clusterView: ClusterView): Why {
  const { lost = 0 } = records.producers.get(group) ?? {};
  const failures = records.failures.filter(({ producer }) => producer === group);
  const crash = lastCrash(group, clusterView.nowUs / MS, clusterView);
  if (lost > 0) {
    const { tp } =
      records.streams.find((fate) => fate.stream.producer === group && fate.lost.size > 0)?.stream ?? {};
    const text = "Their outputs were acknowledged and then lost, while their offsets stayed committed.";
    return { text, causes: [lastUncleanElection(tp?.name ?? ANY, clusterView)] };
  }
  if (groups.skips.some((skip) => skip.group === group) && failures.length === 0)
    return { text: "It never processed them.", causes: [] };
  if (groupPlan(group, clusterView).output?.exactlyOnce) {
    const text =
      "No transaction that held them committed, and they were gone from the input when it read on.";
    return { text, causes: [clusterView.eventIndex.all("log-truncated", ANY).at(-1)] };
  }
  if (failures.some(({ error }) => error !== "PRODUCER_KILLED"))
    return { text: "Their sends failed, and it went on to commit their offsets.", causes: [] };
  return {
    text: "A member died after their offsets were committed, and before their outputs were written.",
    causes: [crash],
  };
}

function whyWrittenAgain(group: string, { records, groups }: Audits, clusterView: ClusterView): Why {
  const { output, client } = groupPlan(group, clusterView);
  const repeat = groups.repeats.find((each) => each.group === group);
  if (!repeat) return { text: "Its producer repeated a send, and is not idempotent.", causes: [] };
  const causes = [whyRepeated(repeat, records, clusterView)?.cause];
  if (!output?.exactlyOnce)
    return {
      text: "It wrote them, and then read their inputs again, since it had not committed those. With exactlyOnce, output and offsets commit together.",
      causes,
    };
  const text = client.rules.groupFencesTransactions
    ? "Its transactions committed, and it read their inputs again all the same, since its offsets were lost or moved back."
    : "Its client does not tell the group which member commits (KIP-447), so one that had lost its partitions could still commit.";
  return { text, causes };
}

/** A pipeline reads the input of a failed transaction again, so only a plain producer gives records up. */
function failedTransactionFindings(
  { transactions, records }: Audits,
  clusterView: ClusterView,
): FindingDraft[] {
  const { eventIndex, topology } = clusterView;
  return [...transactions.counts].flatMap(([producer, { failed }]): FindingDraft[] => {
    if (failed === 0 || topology.isPipeline(producer)) return [];
    const title = `${counted(failed, "transaction")} of ${producer} failed`;
    const cause = newest(
      eventIndex.latest("transaction-failed", producer),
      eventIndex.latest("producer-fenced", producer),
    );
    const text = sentences(
      `${title}.`,
      cause?.type === "producer-fenced" && "The producer was fenced.",
      cause?.type === "transaction-failed" && `The error was ${cause.error}.`,
      `In all, ${countedWere(records.producers.get(producer)?.aborted ?? 0, "record")} written and then aborted. The application was told, and would have to send them again.`,
    );
    return [{ kind: "transaction-failed", severity: "warning", title, text, causes: [cause] }];
  });
}
