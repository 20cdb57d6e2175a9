// How records came to be acknowledged that no leader had stored.

import { MS } from "../../../kernel/time.ts";
import { sentences } from "../../../kernel/wording.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { ANY } from "../../view/event-index.ts";
import { producerPlan } from "../events/data.ts";
import { newest } from "../events/definition.ts";
import type { Why } from "./draft.ts";
import { describeFault } from "./faults.ts";
import { type Explanation, type Loss, them, topicDeletion } from "./lost-copies.ts";
import { replicasOf, whyUnavailable } from "./outages.ts";
import { faultsOnPath } from "./waits.ts";

export function explainUnwritten(loss: Loss, audit: RecordResults, clusterView: ClusterView): Explanation {
  const { stream, fromMs, toMs } = loss;
  const { producer, tp } = stream;
  const byClient = (mechanism: string, text: string): Explanation => {
    const [fault] = faultsOnPath([producer], tp, fromMs, toMs + 1000, clusterView);
    const election = clusterView.eventIndex.between("leader-elected", tp.name, 0, toMs + 1000).at(-1);
    return { mechanism, text, causes: [fault ?? election ?? lastSetUp(loss, toMs, clusterView)], atMs: toMs };
  };
  if (loss.wasPresumed)
    return byClient(
      "implicit-ack",
      `The request with ${them(loss)} failed. The leader had no record of ${producer} in ${tp.name}, so it took the next batch despite the gap in the sequence, and librdkafka counts such a success for all earlier batches too. max.in.flight.requests.per.connection=1 prevents that.`,
    );
  const plan = producerPlan(producer, clusterView);
  if (plan?.config["enable.idempotence"] && plan.client.rules.reusesSequences)
    return byClient(
      "reused-sequence",
      `kafkajs gave ${them(loss)} the sequence numbers of a failed request that the leader had appended. The leader took that for a retry, and acknowledged it without appending anything.`,
    );
  return neverWritten(loss, audit, clusterView);
}

const WHY_REFUSED: Partial<Record<string, string>> = {
  MESSAGE_TOO_LARGE: "a batch was larger than max.message.bytes",
  RECORD_LIST_TOO_LARGE: "a batch was larger than segment.bytes",
  INVALID_RECORD: "a compacted topic takes no record without a key",
  NOT_LEADER_OR_FOLLOWER: "it did not lead the partition",
  UNKNOWN_TOPIC_OR_PARTITION: "it did not know the partition",
  KAFKA_STORAGE_ERROR: "its log directory was offline",
};

/**
 * Finds the last event that changed the topic's settings, created or deleted it, or else affected one of its
 * brokers.
 */
function lastSetUp({ stream: { producer, tp }, refusal }: Loss, atMs: number, clusterView: ClusterView) {
  const change = clusterView.eventIndex.between("action", ANY, 0, atMs).findLast(({ action }) => {
    const step = clusterView.plan.timeline[action];
    if (step.do === "create-topic") return step.topic.name === tp.topic;
    return (
      (step.do === "set-config" || step.do === "add-partitions") &&
      (!("topic" in step) || step.topic === tp.topic)
    );
  });
  return refusal && isRefusedAsItIs(refusal.error)
    ? change
    : (faultsOnPath([producer], tp, atMs, atMs, clusterView)[0] ?? change);
}

/** These errors follow from the records and the topic's settings, whatever state the cluster is in. */
const isRefusedAsItIs = (error: string) => error.endsWith("TOO_LARGE") || error === "INVALID_RECORD";

/** With acks=0, a broker refused the records, or they never reached one. */
function neverWritten(loss: Loss, { refusals }: RecordResults, clusterView: ClusterView): Explanation {
  const { stream, fromMs, toMs, refusal } = loss;
  const { producer, tp } = stream;
  const { eventIndex, topology } = clusterView;
  const rule = `With acks=0, ${producer} counts a record as acknowledged once it is on the socket.`;
  const explained = (text: string, causes: Why["causes"]): Explanation => ({
    mechanism: "unsent",
    text: sentences(rule, text),
    causes,
    atMs: toMs,
  });
  if (refusal) {
    const { node, error, firstUs } = refusal;
    const atMs = firstUs / MS;
    const reason = WHY_REFUSED[error];
    const change = isRefusedAsItIs(error)
      ? undefined
      : newest(
          eventIndex.between("leader-elected", tp.name, 0, atMs).at(-1),
          eventIndex.between("log-dir-failed", node, 0, atMs).at(-1),
          eventIndex.between("broker-registered", node, 0, atMs).at(-1),
          topicDeletion(loss, clusterView),
        );
    const text = `${node} refused ${them(loss)} with ${error}${reason ? `, because ${reason}` : ""}, and the producer was never told.`;
    return explained(text, [change ?? lastSetUp(loss, atMs, clusterView)]);
  }
  // A record can wait in the producer long after it was sent, so a later fault can be the one that it met.
  const nodes = [producer, ...replicasOf(tp, clusterView)];
  const soon = faultsOnPath([producer], tp, fromMs, toMs + 1000, clusterView);
  const closing = [...refusals].flatMap(([other, own]) => (other.producer === producer ? own : []));
  const faults =
    soon.length > 0 || closing.length > 0
      ? soon
      : faultsOnPath([producer], tp, fromMs, Infinity, clusterView);
  const outage = whyUnavailable([tp], { fromUs: fromMs * MS, toUs: toMs * MS }, false, clusterView);
  const [first] = closing;
  const how =
    faults.length > 0
      ? describeFault(faults[0], nodes, clusterView)
      : first
        ? `A broker that refuses such a request closes the connection, with all that is still in it, as ${first.node} did after ${first.error}.`
        : (outage?.text ??
          (topology.isUp(producer)
            ? "No fault was involved: the connection had fallen seconds behind, and had not caught up when the run ended."
            : ""));
  return explained(sentences(`No broker appended ${them(loss)}.`, how), [
    ...faults,
    eventIndex.between("leader-elected", tp.name, fromMs - 1000, toMs)[0],
  ]);
}
