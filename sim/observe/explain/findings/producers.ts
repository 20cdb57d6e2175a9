// Findings about producers that were blocked, or whose records failed, were duplicated or were reordered.

import { groupedBy, highest, sumOf } from "../../../kernel/collections.ts";
import { MS, SECOND } from "../../../kernel/time.ts";
import {
  counted,
  countedWere,
  figure,
  listed,
  namedOrCounted,
  sentences,
  span,
} from "../../../kernel/wording.ts";
import { type ErrorCode, isRetriableProduceError, type SendError } from "../../../protocol/errors.ts";
import { type RecordStream, senderOf } from "../../../protocol/records.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { ANY } from "../../view/event-index.ts";
import type { EventOf } from "../../view/notable-event.ts";
import { settingOf } from "../client-words.ts";
import { faultsAround, producerPlan } from "../events/data.ts";
import { storyLine } from "../story.ts";
import { bottleneckOf, partitionsWrittenBy } from "./bottleneck.ts";
import { sharedOutage } from "./clients-down.ts";
import type { FindingDraft, Sources, Why } from "./draft.ts";
import { whyNoCoordinator } from "./open-transactions.ts";
import { type Interval, sharedUs, whyUnavailable } from "./outages.ts";
import { whyThrottledOn } from "./quotas.ts";
import { notableStalls, whyStalled } from "./stalls.ts";
import { faultsOnPath, lastChange } from "./waits.ts";

/** The errors that a producer met, retried ones too, the most frequent first. */
function errorsOf(producer: string, { producers }: RecordResults): string[] {
  const errors = Object.entries(producers.get(producer)?.errors ?? {});
  return errors.sort(([, a], [, b]) => b - a).map(([name]) => name);
}

export function duplicateFindings(records: RecordResults, clusterView: ClusterView): FindingDraft[] {
  const streams = records.streams.filter((each) => each.duplicated > 0);
  return [...groupedBy(streams, (each) => each.stream.producer)].map(([producer, alike]) => {
    const { stream, firstDuplicateUs } = highest(alike, (each) => each.duplicated);
    const count = sumOf(alike, (each) => each.duplicated);
    const where = namedOrCounted(
      alike.map((each) => each.stream.tp.name),
      "partition",
    );
    const title = `${figure(count)} extra ${count === 1 ? "copy of a record is" : "copies of records are"} in ${where}`;
    const errors = errorsOf(producer, records);
    const namesTimeouts = producerPlan(producer, clusterView)?.client.rules.namesProduceTimeouts;
    const timeout = namesTimeouts ? "REQUEST_TIMED_OUT" : "NETWORK_EXCEPTION";
    const throttled =
      errors[0] === timeout ? quotaBehindTimeout(stream, firstDuplicateUs, clusterView) : null;
    const bump = clusterView.eventIndex.latest("producer-epoch-bumped", producer);
    const guard = !producerPlan(producer, clusterView)?.config["enable.idempotence"]
      ? "Without idempotence, the leader cannot tell a retry from new records."
      : bump && "It had started its sequence numbers again, so the leader treated them as new records.";
    return {
      kind: "duplicated",
      severity: "bad",
      title,
      text: sentences(
        `${title}.`,
        `${producer} sent again what had been appended already${errors.length > 0 ? `, having met ${listed(errors)}` : ""}.`,
        throttled?.text,
        guard,
      ),
      causes: [...(throttled?.causes ?? troubleAt(stream, firstDuplicateUs, clusterView)), bump],
    };
  });
}

export function reorderFindings(records: RecordResults, clusterView: ClusterView): FindingDraft[] {
  const streams = records.streams.filter((each) => each.reordered > 0);
  return [...groupedBy(streams, (each) => each.stream.producer)].map(([producer, alike]) => {
    const { stream, firstReorderedUs } = highest(alike, (each) => each.reordered);
    const where = namedOrCounted(
      alike.map((each) => each.stream.tp.name),
      "partition",
    );
    const title = `${countedWere(
      sumOf(alike, (each) => each.reordered),
      "record",
    )} written out of order in ${where}`;
    const plan = producerPlan(producer, clusterView);
    const config = plan?.config;
    const inFlight = config?.["max.in.flight.requests.per.connection"] ?? 1;
    const sendsApart = plan?.client.rules.retryOrder === "apart";
    // Without a retry, only the application's own concurrency is at work, and that must not hide what a fault did.
    const isOwnDoing = sendsApart && errorsOf(producer, records).length === 0;
    const how = isOwnDoing
      ? "The application does not await each send(), and kafkajs lets those that wait for a connection or a throttle change places."
      : sendsApart
        ? "kafkajs retries each send() on its own, so those that the application makes meanwhile overtake it."
        : inFlight > 1 &&
          !config?.["enable.idempotence"] &&
          `It keeps up to ${figure(inFlight)} requests in flight, without idempotence to hold them in order.`;
    return {
      kind: "reordered",
      severity: isOwnDoing ? "warning" : "bad",
      title,
      text: sentences(`${title}.`, `Later records of ${producer} were appended before earlier ones.`, how),
      causes: isOwnDoing ? [] : troubleAt(stream, firstReorderedUs, clusterView),
    };
  });
}

/** A request can time out while its broker is not reading from the connection, and be appended afterwards. */
function quotaBehindTimeout({ producer, tp }: RecordStream, sentUs: number, clusterView: ClusterView) {
  const toUs = sentUs + (producerPlan(producer, clusterView)?.config["request.timeout.ms"] ?? 0) * MS;
  return whyThrottledOn(producer, "producer_byte_rate", { tp, fromUs: sentUs, toUs }, clusterView);
}

/** What went wrong for a partition while a record sent at `sentUs` awaited its first answer. */
export function troubleAt(stream: RecordStream, sentUs: number, clusterView: ClusterView) {
  const { producer, tp } = stream;
  const fromMs = sentUs / MS;
  const toMs = fromMs + (producerPlan(producer, clusterView)?.config["request.timeout.ms"] ?? 0);
  return [
    ...faultsOnPath([senderOf(stream)], tp, fromMs, toMs, clusterView),
    lastChange(tp, fromMs, toMs, clusterView),
  ];
}

const WHY_FAILED: Partial<Record<SendError, string>> = {
  DELIVERY_TIMEOUT: "no acknowledgement came in the time that the producer allows a send",
  BUFFER_EXHAUSTED: "the buffer stayed full for as long as send() may block",
  QUEUE_FULL: "the queue had reached queue.buffering.max.messages or queue.buffering.max.kbytes",
  LEADER_NOT_AVAILABLE: "a partition had no leader",
  OUT_OF_ORDER_SEQUENCE_NUMBER: "the leader expected another sequence number",
  METADATA_TIMEOUT: "the producer could not learn the topic's partitions",
  RECORD_TOO_LARGE: "a record is larger than the producer may send",
  MESSAGE_TOO_LARGE: "a batch is larger than max.message.bytes",
  PRODUCER_KILLED: "the producer died before the acknowledgement came",
  PRODUCER_FENCED: "its transactional id had a newer epoch",
  INVALID_PRODUCER_EPOCH: "the leader had seen a newer epoch of this producer",
  TRANSACTION_ABORTED: "their transaction failed before they were sent",
  INVALID_TXN_STATE: "the coordinator did not have the partition in an open transaction",
  INVALID_PRODUCER_ID_MAPPING: "the coordinator no longer knew the producer",
  NOT_ENOUGH_REPLICAS: "the ISR was below min.insync.replicas",
  NOT_ENOUGH_REPLICAS_AFTER_APPEND: "the ISR fell below min.insync.replicas after the append",
  NOT_LEADER_OR_FOLLOWER: "the broker did not lead the partition",
  UNKNOWN_TOPIC_OR_PARTITION: "the broker did not know the partition",
  NETWORK_EXCEPTION: "the connection was lost or closed before the answer came",
  REQUEST_TIMED_OUT: "the answer did not come within request.timeout.ms",
};

/** Why a producer's records waited in a period: the state of a partition, or else the limit on its throughput. */
function whyHeldUp(
  producer: string,
  wait: Interval,
  { records, sampler }: Sources,
  clusterView: ClusterView,
) {
  const plan = producerPlan(producer, clusterView);
  if (!plan) return null;
  const written = partitionsWrittenBy(plan, clusterView);
  const [node] = clusterView.topology.nodesOf(producer);
  const outage =
    whyUnavailable(written, wait, plan.config.acks === -1, clusterView) ??
    (written.length > 0 ? whyNoCoordinator(node, written[0], wait, clusterView) : null);
  if (outage) return { ...outage, isOutage: true };
  const [fromMs, toMs] = [wait.fromUs / MS, wait.toUs / MS];
  const stall = notableStalls(records, clusterView).find(
    (each) =>
      each.producer === producer && sharedUs(each, wait, clusterView.nowUs) >= (wait.toUs - wait.fromUs) / 2,
  );
  const fault = stall && whyStalled(stall, clusterView);
  if (fault?.text) return { ...fault, isOutage: !fault.isQuota, lasting: stall?.ongoing };
  const bottleneck = bottleneckOf(plan, fromMs, toMs, sampler, clusterView);
  return bottleneck && { ...bottleneck, isOutage: false, lasting: false };
}

/** These errors come from the producer or its records, and not from the cluster's state. */
const isOwnFault = (error: SendError) =>
  /TOO_LARGE|PRODUCER_KILLED|INVALID_RECORD|PRODUCER_FENCED/.test(error);

export function failureFindings(sources: Sources, clusterView: ClusterView): FindingDraft[] {
  const { records } = sources;
  const { topology } = clusterView;
  // A pipeline can read its input again, so what counts is whether any of its output is missing.
  const failed = records.failures.filter(({ producer, error }) =>
    topology.isPipeline(producer)
      ? error !== "PRODUCER_KILLED" && !topology.writerOf(producer)?.transaction
      : error !== "PRODUCER_KILLED" || !sharedOutage(producer, clusterView),
  );
  return [...groupedBy(failed, (failure) => failure.producer)].map(([producer, failures]): FindingDraft => {
    const count = sumOf(failures, (failure) => failure.count);
    const title = `${counted(count, "send")} of ${producer} failed`;
    const plan = producerPlan(producer, clusterView);
    const ranOut =
      plan?.client.rules.failedConnectCostsRetry &&
      failures.some(({ error }) => isRetriableProduceError(error as ErrorCode));
    const byCount = failures.toSorted((a, b) => b.count - a.count);
    const reasons = byCount.slice(0, 3).map(({ error, count }) => {
      const why = WHY_FAILED[error]?.replace("request.timeout.ms", settingOf(plan, "request.timeout.ms"));
      const which = failures.length === 1 ? "The error was" : `${figure(count)} with`;
      return `${which} ${error}${why ? `: ${why}` : ""}.`;
    });
    const written = records.producers.get(producer)?.failedButWritten ?? 0;
    const [{ error, firstUs, lastUs }] = byCount;
    const atMs = firstUs / MS;
    const timeoutMs = producerPlan(producer, clusterView)?.config["request.timeout.ms"] ?? 0;
    const isStarved =
      error.startsWith("NOT_ENOUGH_REPLICAS") || errorsOf(producer, records)[0] === "NOT_ENOUGH_REPLICAS";
    const starved = clusterView.eventIndex
      .between("isr-shrank", ANY, 0, atMs)
      .findLast(({ isr, minIsr }) => isr.length < minIsr);
    const why = isOwnFault(error)
      ? null
      : whyHeldUp(
          producer,
          { fromUs: error.includes("TIME") ? Math.max(0, firstUs - timeoutMs * MS) : firstUs, toUs: lastUs },
          sources,
          clusterView,
        );
    // The cluster is not to blame for the records that a producer still held when it was killed.
    const severity = failures.every((each) => each.error === "PRODUCER_KILLED") ? "warning" : "bad";
    const isQuota = why?.causes.some((cause) => cause?.type === "client-throttled");
    const faults =
      error.endsWith("TOO_LARGE") || isQuota
        ? []
        : faultsAround(producer, atMs - timeoutMs, atMs, clusterView).slice(-3);
    const storyText = {
      title: `${counted(count, "send")} of ${producer} ${count === 1 ? "fails" : "fail"}`,
      detail: reasons[0],
      severity,
    } as const;
    return {
      kind: "failed",
      severity,
      title,
      text: sentences(
        `${title}.`,
        why?.text,
        ...reasons,
        ranOut &&
          `kafkajs gives up after ${counted(plan.config.retries + 1, "attempt")} (retry.retries), and a failure to connect is one.`,
        written > 0 &&
          `${countedWere(written, "record")} written all the same: an error does not mean that nothing was appended.`,
      ),
      causes: [...faults, ...(why?.causes ?? []), isStarved ? starved : undefined],
      lasting: why?.lasting,
      lines: [
        {
          ...storyLine(atMs, storyText, [...clusterView.topology.nodesOf(producer)], []),
          untilMs: lastUs / MS,
        },
      ],
    };
  });
}

/** The time after the first block in which its cause is looked for. */
const BLOCK_WINDOW_US = 10 * SECOND;

export function blockFindings(sources: Sources, clusterView: ClusterView): FindingDraft[] {
  return [...sources.records.producers].flatMap(([producer, { notOffered }]): FindingDraft[] => {
    if (notOffered === 0) return [];
    const blocks = producerPlan(producer, clusterView)?.client.rules.sendBlocks ?? true;
    const title = `${countedWere(notOffered, "record")} never sent because ${producer} ${blocks ? "was blocked in send()" : "did not know its topic"}`;
    const block = clusterView.eventIndex.all("producer-blocked", producer).at(0);
    const { text, causes } =
      block?.on === "memory"
        ? whyBufferFull(block, sources, clusterView)
        : block?.on === "rebootstrap"
          ? whyRebootstrapped(block, clusterView)
          : whyNoMetadata(producer, block, clusterView);
    return [
      { kind: "blocked", severity: "warning", title, text: `${title}. ${text}`, causes: [...causes, block] },
    ];
  });
}

function whyBufferFull(
  { node, atMs }: EventOf<"producer-blocked">,
  sources: Sources,
  clusterView: ClusterView,
): Why {
  const window = { fromUs: atMs * MS, toUs: Math.min(atMs * MS + BLOCK_WINDOW_US, clusterView.nowUs) };
  const why = whyHeldUp(clusterView.topology.clientOf(node), window, sources, clusterView);
  // A larger buffer can outlast an outage, but it only delays the blocking of a producer that is too slow.
  const wait = why?.isOutage
    ? `The records that waited filled buffer.memory, and the application waited too from ${span(atMs)}.`
    : `Records came faster than they were acknowledged, so the application had to wait from ${span(atMs)}.`;
  return { text: sentences(why?.text, wait), causes: why?.causes ?? [] };
}

function whyRebootstrapped({ node, atMs }: EventOf<"producer-blocked">, clusterView: ClusterView): Why {
  return {
    text: `At ${span(atMs)} it could reach no broker, so it forgot its metadata, and send() waited for a broker to answer. With metadata.recovery.strategy=none, the records would wait in buffer.memory instead.`,
    causes: faultsAround(node, atMs, atMs, clusterView).slice(-3),
  };
}

/** A wait for metadata makes an event only once it has timed out. */
function whyNoMetadata(
  producer: string,
  timeout: EventOf<"producer-blocked"> | undefined,
  clusterView: ClusterView,
): Why {
  const limitMs = producerPlan(producer, clusterView)?.config["max.block.ms"] ?? 0;
  const toMs = timeout?.atMs ?? clusterView.nowUs / MS;
  const wait = timeout
    ? `It got no metadata for its topic within max.block.ms, which is ${span(limitMs)}.`
    : "It was waiting for its topic's metadata.";
  return { text: wait, causes: faultsAround(producer, toMs - limitMs, toMs, clusterView).slice(-3) };
}
