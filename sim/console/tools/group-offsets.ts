// kafka-consumer-groups --reset-offsets and --delete-offsets.

import { wantedOffset, withinLog } from "../../cluster/timeline/group-actions.ts";
import { aligned } from "../../kernel/aligned.ts";
import { distinct, groupedBy } from "../../kernel/collections.ts";
import { offsetForTime } from "../../protocol/facts/data.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { ResetTarget } from "../../scenario/plan/actions.ts";
import { API_TIMEOUT_MS, administer, type Context, catching } from "../command.ts";
import type { LiveAction } from "../edits.ts";
import {
  illegalArgument,
  type JavaException,
  kafkaError,
  timedOut,
  UsageError,
  unknownTopic,
  wrapped,
} from "../failures.ts";
import type { LiveRun } from "../live-run.ts";
import type { Options } from "../options.ts";
import { chosenGroups, groupNotFound, withCoordinators } from "./group-lookup.ts";
import { planInFile, targetIn } from "./reset-targets.ts";

type Move = { tp: TopicPartition; to: ResetTarget | "current" };

/** Reads `orders` or `orders:0,2`. Null if there is no such topic or partition. */
function partitionsIn(text: string, { metadata }: LiveRun): readonly TopicPartition[] | null {
  const [topic, numbers, more] = text.split(":");
  if (numbers === "" || more !== undefined)
    throw illegalArgument(`Invalid topic arg '${text}', expected topic name and partitions`);
  const all = metadata.topics.get(topic)?.partitions;
  const chosen = numbers?.split(",").map((number) => {
    if (/^\d+$/.test(number)) return all?.[Number(number)];
    throw illegalArgument(`Invalid partition '${number}' specified in topic arg '${text}''`);
  });
  if (!chosen) return all ?? null;
  return chosen.every((tp) => tp !== undefined) ? chosen : null;
}

function existingPartitions(text: string, run: LiveRun): readonly TopicPartition[] {
  const partitions = partitionsIn(text, run);
  if (partitions) return partitions;
  throw unknownTopic();
}

const committedOf = (group: string, run: LiveRun): ReadonlyMap<TopicPartition, number> =>
  run.cluster.groups.some(({ name }) => name === group)
    ? run.observer.groups.snapshot(group).committed
    : new Map();

export function resetOffsets(options: Options, context: Context): void {
  const { run, out } = context;
  const rows = chosenGroups(options, withCoordinators(options, run)).flatMap(({ name, group }) => {
    if (group && group.state !== "Empty") {
      out("");
      out(
        `Error: Assignments can only be reset if the group '${name}' is inactive, but the current state is ${group.state}.`,
      );
      return [];
    }
    const offsets = movesOf(name, options, context).map((move) => ({
      tp: move.tp,
      offset: newOffset(name, move, context),
    }));
    if (options.has("execute") && offsets.length > 0) commit(name, offsets, run);
    return offsets.map(({ tp, offset }) => [name, tp.topic, String(tp.partition), String(offset)]);
  });
  const isOneGroup = options.all("group").length === 1;
  const field = (text: string) => (/[",\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lines = options.has("export")
    ? [
        ...rows.map((row) =>
          row
            .slice(isOneGroup ? 1 : 0)
            .map(field)
            .join(","),
        ),
        "",
      ]
    : ["", ...aligned([["GROUP", "TOPIC", "PARTITION", "NEW-OFFSET"], ...rows], " ", [30, 30, 10])];
  for (const line of lines) out(line);
}

function movesOf(group: string, options: Options, context: Context): Move[] {
  const { run, out } = context;
  const file = options.text("from-file");
  if (file !== undefined) {
    const planned = planInFile(file, group, context);
    for (const line of planned.length === 0 ? ["", `Error: No reset plan for group ${group} found`] : [])
      out(line);
    return planned.map(({ topic, partition, offset }) => ({
      tp: existingPartitions(`${topic}:${partition}`, run)[0],
      to: { offset },
    }));
  }
  if (options.among("all-topics", "topic").length === 0)
    throw new UsageError("One of the reset scopes should be defined: --all-topics, --topic.");
  const partitions = options.has("all-topics")
    ? [...committedOf(group, run).keys()].sort((a, b) =>
        a.topic === b.topic ? a.partition - b.partition : a.topic < b.topic ? -1 : 1,
      )
    : distinct(options.all("topic").flatMap((text) => existingPartitions(text, run)));
  const to = targetIn(options, context);
  return partitions.map((tp) => ({ tp, to }));
}

function newOffset(group: string, { tp, to }: Move, { run, out, err }: Context): number {
  const { logs } = run.observer.clusterView;
  const log = run.waitFor(() => logs.liveLeader(tp) !== null, API_TIMEOUT_MS / 2) && logs.liveLeader(tp);
  if (!log) throw wrapped(timedOut("listOffsets"));
  const committed = committedOf(group, run).get(tp);
  if (to === "current") return committed ?? log.highWatermark;
  const wanted = wantedOffset(to, log, committed);
  if (wanted === null)
    throw illegalArgument(
      `Cannot shift offset for partition ${tp.name} since there is no current committed offset`,
    );
  if (typeof to === "object" && "timeUs" in to && offsetForTime(log, to.timeUs) !== wanted) {
    out("");
    out(
      `Warn: Partition ${tp.partition} from topic ${tp.topic} is empty. Falling back to latest known offset.`,
    );
  }
  const offset = withinLog(wanted, log);
  if (offset !== wanted) {
    const beyond = wanted > offset ? "higher than latest" : "lower than earliest";
    err(
      `WARN New offset (${wanted}) is ${beyond} offset for topic partition ${tp.name}. Value will be set to ${offset}`,
    );
  }
  return offset;
}

/** The tool commits the very offsets that it prints, so the actions hold those and not the way to them. */
function commit(group: string, offsets: { tp: TopicPartition; offset: number }[], run: LiveRun): void {
  const isListed = run.cluster.groups.some(({ name }) => name === group);
  const topics = distinct(offsets.map(({ tp }) => tp.topic));
  const actions: LiveAction[] = [...groupedBy(offsets, ({ offset }) => offset)].map(([to, own]) => ({
    do: "reset-offsets",
    group,
    partitions: own.map(({ tp }) => tp.name),
    to,
  }));
  if (!isListed) actions.unshift({ do: "add-group", name: group, topics, consumers: 0 });
  administer(run, "offsetCommit", actions, {
    UNKNOWN_MEMBER_ID: kafkaError("UnknownMemberId", "The coordinator is not aware of this member."),
  });
}

export function deleteOffsets(options: Options, { run, out }: Context): void {
  const [{ name, group }] = chosenGroups(options, withCoordinators(options, run));
  const GROUP_SUBSCRIBED_TO_TOPIC = kafkaError(
    "GroupSubscribedToTopic",
    "Deleting offsets of a topic is forbidden while the consumer group is actively subscribed to it.",
  );
  const failures: JavaException[] = [];
  const rows = options.all("topic").flatMap((text) => {
    const partitions = partitionsIn(text, run);
    if (!partitions) return [[text.split(":")[0], "-", `Error: ${unknownTopic()}`]];
    const failed = catching(
      () => {
        if (!group) throw groupNotFound();
        const action = {
          do: "delete-offsets",
          group: name,
          partitions: partitions.map((tp) => tp.name),
        } as const;
        const isRead = partitions.some((tp) => group.owners.has(tp.name));
        if (isRead) throw GROUP_SUBSCRIBED_TO_TOPIC;
        administer(run, "deleteConsumerGroupOffsets", [action], { GROUP_SUBSCRIBED_TO_TOPIC });
      },
      (exception) => failures.push(exception),
    );
    return partitions.map((tp) => [
      tp.topic,
      String(tp.partition),
      failed ? `Error: ${failures.at(-1)}` : "Successful",
    ]);
  });
  const [failure] = failures;
  const head = !failure
    ? [`Request succeeded for deleting offsets from group ${name}.`]
    : [
        "",
        `Error: ${failure === GROUP_SUBSCRIBED_TO_TOPIC ? "Encountered some partition-level error, see the follow-up details." : failure.message}`,
      ];
  for (const line of [...head, "", ...aligned([["TOPIC", "PARTITION", "STATUS"], ...rows], " ", [15, 10])])
    out(line);
}
