// A console producer that runs: it sends the lines that it is given, and reports the sends that fail.

import { counted, figure } from "../../kernel/wording.ts";
import type { SendError } from "../../protocol/errors.ts";
import { keyBytes } from "../../protocol/hashes.ts";
import type { GivenRecord } from "../../protocol/records.ts";
import { limits } from "../../scenario/schema/limits.ts";
import { type Context, catching } from "../command.ts";
import type { LiveAction } from "../edits.ts";
import { JavaException, kafkaError, Refusal, wrapped } from "../failures.ts";
import type { LiveRun, SendFailure } from "../live-run.ts";
import { type ProducerSetup, recordOf } from "../tools/producer.ts";

export interface ProducerJob extends ProducerSetup {
  /** Its node, once it has sent something. */
  node: string | null;
  lines: number;
  /** When this many of the node's records are settled, so are all of this job's. */
  sent: number;
  /** How many of the node's failures have been printed. */
  reported: number;
}

const NAME = "console-producer";
const LONGEST_LINE = 100_000;
const USUAL_RECORD_BYTES = 100;
/** Enough for the tool's `linger.ms` and a few retries. What takes longer is reported later. */
const PROMPT_WAIT_MS = 3000;
/** More than the defaults of `max.block.ms` and `delivery.timeout.ms` together. */
const CLOSE_WAIT_MS = 200_000;

export const producerJob = (setup: ProducerSetup): ProducerJob => ({
  ...setup,
  node: null,
  lines: 0,
  sent: 0,
  reported: 0,
});

function settled(node: string, run: LiveRun): number {
  const { acked, failed, rejected, notOffered } = run.observer.records.countersOf(node);
  return acked + failed + rejected + notOffered;
}

const isSettled = ({ node, sent }: ProducerJob, run: LiveRun) => node === null || settled(node, run) >= sent;

/** Returns a status other than 0 if the tool would have exited. */
export function sendLines(job: ProducerJob, lines: readonly string[], context: Context): number {
  const { run, err } = context;
  if (lines.length > limits.givenRecords)
    throw new Refusal(`These are too many lines for one go: the limit is ${figure(limits.givenRecords)}.`);
  if (lines.some(({ length }) => length > LONGEST_LINE))
    throw new Refusal(`A line is too long: the limit is ${figure(LONGEST_LINE)} characters.`);
  const records: GivenRecord[] = [];
  let badLine: JavaException | undefined;
  catching(
    () => {
      for (const line of lines) records.push(recordOf(line, ++job.lines, job));
    },
    (exception) => {
      badLine = exception;
      return 1;
    },
  );
  for (const part of job.isSync
    ? records.map((record) => [record])
    : [records].filter(({ length }) => length > 0)) {
    const opening = open(job, part, run);
    const producer = job.node as string;
    run.act(...opening, {
      do: "produce",
      producer,
      records: part.map(({ key, value }) => (key === null ? { value } : { key, value })),
    });
    job.sent += part.length;
    run.waitFor(() => isSettled(job, run), job.isSync ? CLOSE_WAIT_MS : PROMPT_WAIT_MS);
    const failure = job.isSync && run.sendFailures.get(producer)?.[job.reported];
    if (!failure) continue;
    job.reported++;
    err(String(wrapped(exceptionOf(failure, job))));
    return 1;
  }
  reportFailures(job, context);
  if (badLine) err(String(badLine));
  return badLine ? 1 : 0;
}

/**
 * Gives the job a running node, and returns the actions that are still needed for that. Each job is a new process,
 * and the node of an earlier job with the same settings is used again.
 */
function open(job: ProducerJob, records: GivenRecord[], run: LiveRun): LiveAction[] {
  if (job.node !== null && run.stateOf(job.node) === "running") return [];
  const { topic, config } = job;
  // The model fills batches by one size for all records, which must not be below their own.
  let recordSize = USUAL_RECORD_BYTES;
  for (const { key, value } of records)
    while (keyBytes(`${key ?? ""}${value ?? ""}`).length > recordSize) recordSize *= 2;
  const fields = { topic, ...(recordSize > USUAL_RECORD_BYTES && { recordSize }), config };
  const { producers = [] } = run.scenario;
  const idle = producers.find(
    ({ name, ...own }) =>
      name.startsWith(NAME) &&
      run.stateOf(name) === "stopped" &&
      JSON.stringify(own) === JSON.stringify(fields),
  );
  const names = new Set(producers.map(({ name }) => name));
  let node = idle?.name ?? NAME;
  for (let number = 2; !idle && names.has(node); number++) node = `${NAME}-${number}`;
  if (idle) {
    run.act({ do: "start", target: node });
    run.waitFor(() => run.stateOf(node) === "running", CLOSE_WAIT_MS);
  }
  Object.assign(job, { node, sent: settled(node, run), reported: run.sendFailures.get(node)?.length ?? 0 });
  return idle ? [] : [{ do: "add-producer", name: node, ...fields }];
}

/** As `close()` does, it waits for what was sent. */
export function closeProducer(job: ProducerJob, context: Context): void {
  const { run, note } = context;
  const { node } = job;
  if (node === null || run.stateOf(node) !== "running") return;
  const isDone = run.waitFor(() => isSettled(job, run), CLOSE_WAIT_MS);
  const left = job.sent - settled(node, run);
  run.act({ do: "stop", target: node });
  run.waitFor(() => run.stateOf(node) === "stopped", CLOSE_WAIT_MS);
  reportFailures(job, context);
  if (!isDone) note(`The producer was closed with ${counted(left, "record")} still unanswered.`);
}

export function reportFailures(job: ProducerJob, { run, err }: Context): void {
  const failures = run.sendFailures.get(job.node ?? "") ?? [];
  const sizeOf = (text: string | null | undefined) =>
    typeof text === "string" ? `${keyBytes(text).length} bytes` : "null";
  for (const failure of failures.slice(job.reported)) {
    const { batch, count } = failure;
    for (let index = 0; index < count; index++) {
      const record = (batch?.first ?? 0) + index;
      const sizes = batch?.stream
        ? ` with key: ${sizeOf(batch.stream.key(record))}, value: ${sizeOf(batch.stream.value(record))}`
        : "";
      err(`ERROR Error when sending message to topic ${job.topic}${sizes} with error:`);
      err(String(exceptionOf(failure, job)));
    }
  }
  job.reported = failures.length;
}

// biome-ignore format: one row per error
const EXCEPTIONS: Partial<Record<SendError, [name: string, message: string]>> = {
  NOT_ENOUGH_REPLICAS: ["NotEnoughReplicas", "Messages are rejected since there are fewer in-sync replicas than required."],
  NOT_ENOUGH_REPLICAS_AFTER_APPEND: ["NotEnoughReplicasAfterAppend", "Messages are written to the log, but to fewer in-sync replicas than required."],
  MESSAGE_TOO_LARGE: ["RecordTooLarge", "The request included a message larger than the max message size the server will accept."],
  RECORD_TOO_LARGE: ["RecordTooLarge", "The message is larger than max.request.size or buffer.memory."],
  REQUEST_TIMED_OUT: ["Timeout", "The request timed out."],
  NETWORK_EXCEPTION: ["Network", "The server disconnected before a response was received."],
  NOT_LEADER_OR_FOLLOWER: ["NotLeaderOrFollower", "For requests intended only for the leader, this error indicates that the broker is not the current leader. For requests intended for any replica, this error indicates that the broker is not a replica of the topic partition."],
  OUT_OF_ORDER_SEQUENCE_NUMBER: ["OutOfOrderSequence", "The broker received an out of order sequence number."],
  UNKNOWN_TOPIC_OR_PARTITION: ["UnknownTopicOrPartition", "This server does not host this topic-partition."],
};

function exceptionOf({ error, count, batch }: SendFailure, { topic, config }: ProducerJob): JavaException {
  if (error === "INVALID_RECORD") {
    return new JavaException(
      "org.apache.kafka.common.InvalidRecordException",
      `Compacted topic cannot accept message without key in topic partition ${batch?.tp.name}`,
    );
  }
  if (error === "METADATA_TIMEOUT")
    return kafkaError(
      "Timeout",
      `Topic ${topic} not present in metadata after ${config["max.block.ms"] ?? 60_000} ms.`,
    );
  if (error === "DELIVERY_TIMEOUT") {
    const ms = config["delivery.timeout.ms"] ?? 120_000;
    return kafkaError(
      "Timeout",
      `Expiring ${count} record(s) for ${batch?.tp.name}:${ms} ms has passed since batch creation`,
    );
  }
  const known = EXCEPTIONS[error];
  return known ? kafkaError(...known) : new JavaException("org.apache.kafka.common.KafkaException", error);
}
