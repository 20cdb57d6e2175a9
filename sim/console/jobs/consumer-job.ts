// A console consumer that runs: it joins its group, prints what it receives, and leaves.

import { firstIndex } from "../../kernel/search.ts";
import { counted } from "../../kernel/wording.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { type Context, linesOf } from "../command.ts";
import type { LiveAction } from "../edits.ts";
import { Refusal } from "../failures.ts";
import type { LiveRun } from "../live-run.ts";
import type { ConsumerSetup } from "../tools/consumer.ts";
import { type Format, recordText } from "../tools/formatter.ts";

export interface ConsumerJob {
  node: string;
  /** As it was typed. */
  command: string;
  /** Its number in the background, or null if it holds the terminal. */
  number: number | null;
  format: Format;
  timeoutMs: number | null;
  maxMessages: number | null;
  printed: number;
  /** It is one of its group's usual members, which the model starts again after a crash. */
  isUsual: boolean;
}

/** The longest wait for a consumer to join and catch up, or to leave. */
const PATIENCE_MS = 30_000;
/** The most records that are printed in one go. */
const MOST_PRINTED = 100_000;

export function startConsumer(setup: ConsumerSetup, command: string, { run }: Context): ConsumerJob {
  const { group, topics, config, format, timeoutMs, ...more } = setup;
  const commit = config["enable.auto.commit"] === "false" && ({ commit: "never" } as const);
  const own = { name: group, topics, consumers: 0, config, ...commit };
  const isNew = !run.cluster.groups.some(({ name }) => name === group);
  const listed = isNew ? own : run.scenario.groups?.find(({ name }) => name === group);
  // A member that is like its group says nothing of itself, so that it follows an edit of the group.
  const isUsual =
    !more.assign && !config["group.instance.id"] && JSON.stringify(listed) === JSON.stringify(own);
  const actions: LiveAction[] = [{ do: "add-consumer", group, ...(!isUsual && { topics, config }), ...more }];
  if (isNew) actions.unshift({ do: "add-group", ...own });
  const index = run.act(...actions);
  run.runTo(run.nowMs + 1);
  const started = run.observer.clusterView.eventIndex
    .all("action")
    .findLast(({ action }) => action === index);
  if (!started) throw new Refusal(`It cannot join: ${run.skipped.get(index)}.`);
  const job = {
    node: started.nodes[0],
    command,
    number: null,
    format,
    timeoutMs,
    maxMessages: more.maxMessages ?? null,
    printed: 0,
    isUsual,
  };
  const ends = new Map<TopicPartition, number>();
  const hasJoined = () =>
    more.assign ? run.readings.get(job.node)?.positions.size === 1 : run.observer.groups.isStable(group);
  run.waitFor(() => isOver(job, run) || (hasJoined() && hasCaughtUp(job, ends, run)), PATIENCE_MS);
  return job;
}

/** `ends` keeps where each partition ended at first sight, since a busy topic never stops growing. */
function hasCaughtUp(
  { node, maxMessages }: ConsumerJob,
  ends: Map<TopicPartition, number>,
  run: LiveRun,
): boolean {
  const { positions = [], count = 0 } = run.readings.get(node) ?? {};
  if (maxMessages !== null && count >= maxMessages) return false;
  return (
    count >= MOST_PRINTED ||
    [...positions].every(([tp, { position }]) => {
      if (!ends.has(tp)) ends.set(tp, run.observer.clusterView.logs.best(tp).lastStableOffset);
      return position >= (ends.get(tp) as number);
    })
  );
}

/** When `--timeout-ms` ends it, unless a record comes first. */
export const deadlineMs = ({ node, timeoutMs }: ConsumerJob, run: LiveRun): number =>
  Math.ceil((run.readings.get(node)?.heardMs ?? 0) + (timeoutMs ?? Infinity));

const isAlive = ({ node }: ConsumerJob, run: LiveRun) => run.observer.clusterView.topology.isUp(node);

const crashOf = ({ node }: ConsumerJob, run: LiveRun) =>
  run.observer.clusterView.eventIndex.latest("process-exited", node);

export const isOver = (job: ConsumerJob, run: LiveRun): boolean =>
  !isAlive(job, run) || crashOf(job, run) !== undefined || run.nowMs >= deadlineMs(job, run);

export function printReceived(job: ConsumerJob, { run, out, note }: Context): void {
  const { batches = [], count = 0 } = run.readings.get(job.node) ?? {};
  const end = Math.min(count, job.printed + MOST_PRINTED);
  let text = "";
  let place = firstIndex(batches.length, (index) => batches[index].before > job.printed) - 1;
  for (let record = job.printed; record < end; record++) {
    if (record >= batches[place].before + batches[place].batch.count) place++;
    text += recordText(batches[place].batch, record - batches[place].before, job.format);
  }
  for (const line of linesOf(text)) out(line);
  if (count > end) note(`It has received ${counted(count - end, "more record")}, too many to print.`);
  job.printed = count;
}

/** The model names the exception that ends a consumer. These are the words that Kafka's client has for it. */
const EXCEPTIONS: [RegExp, string][] = [
  [
    /^NoOffsetForPartitionException for (\S+),.*/,
    "clients.consumer.NoOffsetForPartitionException: Undefined offset with no reset policy for partitions: [$1]",
  ],
  [
    /^UnreleasedInstanceIdException$/,
    "common.errors.$&: The instance ID is still used by another member in the consumer group. That member must leave first.",
  ],
  [
    /^FencedInstanceIdException$/,
    "common.errors.$&: The broker rejected this static consumer since another consumer with the same group.instance.id has registered with a different member.id.",
  ],
];

function asJavaPrintsIt(reason: string): string {
  const found = EXCEPTIONS.find(([pattern]) => pattern.test(reason));
  return found ? `org.apache.kafka.${reason.replace(...found)}` : reason;
}

/** Ends it as Ctrl-C does, unless it has ended by itself, and prints its last words. */
export function endConsumer(job: ConsumerJob, context: Context): void {
  const { run, err } = context;
  const { node } = job;
  const crash = crashOf(job, run);
  const failure =
    (crash && asJavaPrintsIt(crash.reason)) ??
    (isAlive(job, run) && isOver(job, run) && "org.apache.kafka.common.errors.TimeoutException");
  const hadJoined = job.printed > 0 || (run.readings.get(node)?.positions.size ?? 0) > 0;
  if (isAlive(job, run) || (crash && job.isUsual)) {
    run.act({ do: "stop", target: node });
    run.runTo(run.nowMs + 1);
    run.waitFor(() => !isAlive(job, run), PATIENCE_MS);
  }
  printReceived(job, context);
  if (failure) {
    err("ERROR Error processing message, terminating consumer process: ");
    err(failure);
  }
  if (failure && !crash && !hadJoined)
    context.note(
      "--timeout-ms ran out before it had any partition. A new group waits group.initial.rebalance.delay.ms for its members.",
    );
  const wasKilled = ["killed", "powered-off"].includes(run.stateOf(node) ?? "");
  err(wasKilled ? "Killed" : `Processed a total of ${job.printed} messages`);
}
