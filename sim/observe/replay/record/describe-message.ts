// Summarises a request or a response in one line. It uses the fields that Kafka's messages share, so that a
// new API needs no entry here.

import { distinct, sumOf } from "../../../kernel/collections.ts";
import { counted, figure, listed, namedOrCounted } from "../../../kernel/wording.ts";
import type { FetchResponse, ProduceRequest, ProduceResponse } from "../../../protocol/messages/data.ts";
import type { Request } from "../../../protocol/messages/index.ts";
import { type RecordBatch, senderOf } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { Operation } from "../../../zookeeper/messages.ts";
import type { Message } from "../format/lanes.ts";
import { describeTransaction } from "./describe-transaction.ts";

type Fields = Record<string, unknown>;
type Description = Pick<Message, "summary" | "error" | "records" | "partitions" | "record" | "producerIds">;

const MAX_NAMED = 200;
/** The fields that a summary mentions, and the words for each. */
const SUMMARY_FIELDS: Record<string, string> = {
  generation: "generation",
  memberEpoch: "epoch",
  coordinator: "coordinator is broker",
  assignor: "assignor",
  reason: "reason",
  path: "path",
  epoch: "epoch",
  controllerEpoch: "controller epoch",
  producerId: "producer id",
  producerEpoch: "producer epoch",
  zxid: "zxid",
};

export function trafficOf(request: Request): Message["traffic"] {
  if (/^(Produce|InitProducerId)$|Txn/.test(request.api)) return "produce";
  if (request.api === "FindCoordinator") return request.keyType === "group" ? "group" : "produce";
  if (request.api === "Fetch") return request.params.replicaId < 0 ? "consume" : "replication";
  if (request.api === "ListOffsets") return request.replicaId < 0 ? "consume" : "replication";
  if (request.api === "OffsetsForLeaderEpoch") return "replication";
  if (request.api === "Metadata" || request.api === "ApiVersions") return "metadata";
  return "groupId" in request ? "group" : "control";
}

/** The records that a request or a response carries. */
export function batchesIn(message: unknown, request: Request): readonly RecordBatch[] {
  if (request.api === "Produce") return message === request ? request.batches : [];
  if (request.api !== "Fetch" || message === request) return [];
  return (message as FetchResponse).partitions.flatMap(({ batches }) => batches);
}

/** `request` is the message itself, or the one that it answers. */
export function describeMessage(message: unknown, request: Request): Description {
  const fields = message as Fields;
  const items = itemsOf(fields);
  const exchange = describeTransaction(message, request);
  const about: readonly object[] =
    exchange?.partitions ?? (request.api === "Produce" ? request.batches : items);
  const partitions = distinct(about.slice(0, MAX_NAMED).flatMap((item) => partitionOf(item)?.name ?? []));
  const errors = [fields, ...items].flatMap(({ error, errors = [] }) => [error, errors].flat());
  const error = errors.find((each): each is string => typeof each === "string" && each !== "NONE") ?? null;
  const batches = batchesIn(message, request);
  const records = sumOf(batches, (batch) => (batch.marker ? 0 : batch.count));
  const { stream, first = 0 } = batches.find((batch) => batch.stream) ?? {};
  const subject =
    about.length > MAX_NAMED ? counted(about.length, "partition") : namedOrCounted(partitions, "partition");
  const said = message === request ? exchange?.asks : exchange?.answers;
  return {
    ...(exchange && { producerIds: exchange.producerIds }),
    summary: [subject, error ?? said ?? summaryOf(fields, request, records)].filter(Boolean).join(": "),
    error,
    records,
    partitions,
    record: stream
      ? { producer: senderOf(stream), partition: stream.tp.name, index: first, key: stream.key(first) }
      : null,
  };
}

/** Returns the message's first list of objects, which holds its partitions, results or offsets. */
function itemsOf(fields: Fields): readonly Fields[] {
  const isItems = (value: unknown) =>
    Array.isArray(value) && value[0] !== null && typeof value[0] === "object";
  return (Object.values(fields).find(isItems) as Fields[] | undefined) ?? [];
}

function partitionOf(item: object): TopicPartition | undefined {
  if ("tp" in item) return item.tp as TopicPartition;
  return "topic" in item && "name" in item ? (item as TopicPartition) : undefined;
}

function summaryOf(fields: Fields, request: Request, records: number): string {
  const isRequest = (fields as unknown) === request;
  if (request.api === "Produce") {
    return isRequest
      ? describeProduceRequest(request, records)
      : describeProduceResponse(fields as unknown as ProduceResponse);
  }
  if (request.api === "Fetch") {
    if (!isRequest) return describeFetchResponse(fields as unknown as FetchResponse, records);
    const { partitions } = request;
    if (partitions.length === 0) return "from the same offsets";
    return partitions.length > 1 ? "from new offsets" : `from offset ${figure(partitions[0].fetchOffset)}`;
  }
  if (request.api === "FindCoordinator" && isRequest && request.keyType === "transaction")
    return `for the transactional id ${request.key}`;
  if (request.api === "ApiVersions") return isRequest ? "on a new connection" : "what the broker supports";
  if (request.api === "Metadata") return isRequest ? listed(request.topics) : "leaders and live brokers";
  const operations = (fields.multis as Operation[][] | undefined)?.flat() ?? [];
  const paths = (fields.paths as string[] | undefined) ?? operations.map(({ op, path }) => `${op} ${path}`);
  const mentions = Object.entries(SUMMARY_FIELDS).flatMap(([name, words]) => {
    const value = fields[name];
    return typeof value === "string" || (typeof value === "number" && value >= 0) ? `${words} ${value}` : [];
  });
  return [listed(paths, 2), ...mentions].filter(Boolean).join(", ");
}

function describeProduceRequest({ acks, writer }: ProduceRequest, records: number): string {
  return `${counted(records, "record")}, acks=${acks < 0 ? "all" : acks}${writer ? ", in a transaction" : ""}`;
}

function describeProduceResponse({ results }: ProduceResponse): string {
  return results.length === 1 ? `written at offset ${figure(results[0].baseOffset)}` : "written";
}

function describeFetchResponse({ partitions }: FetchResponse, records: number): string {
  if (partitions.length === 0) return "nothing new";
  const diverging = partitions.find((each) => each.divergingEpoch)?.divergingEpoch;
  if (diverging) return `the logs diverge: epoch ${diverging.epoch} ends at ${figure(diverging.endOffset)}`;
  const mark = partitions.length === 1 ? `, high watermark ${figure(partitions[0].highWatermark)}` : "";
  const markers = sumOf(partitions, ({ batches }) => batches.filter(({ marker }) => marker).length);
  const aborted = sumOf(partitions, ({ abortedTransactions }) => abortedTransactions?.length ?? 0);
  const contents = [
    (records > 0 || markers === 0) && counted(records, "record"),
    markers > 0 && counted(markers, "marker"),
    aborted > 0 && `${counted(aborted, "aborted transaction")} to drop`,
  ];
  return contents.filter(Boolean).join(", ") + mark;
}
