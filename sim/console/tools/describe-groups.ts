// kafka-consumer-groups --describe.

import { aligned } from "../../kernel/aligned.ts";
import { groupedBy } from "../../kernel/collections.ts";
import type { DescribedCluster } from "../../observe/tables/from-observer.ts";
import { offsetLines, stateRemark } from "../../observe/tables/group-lines.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Context } from "../command.ts";
import { Refusal, wrapped } from "../failures.ts";
import type { LiveRun } from "../live-run.ts";
import type { Options } from "../options.ts";
import {
  chosenGroups,
  type Group,
  groupNotFound,
  instanceIdOf,
  protocolOf,
  withCoordinators,
} from "./group-lookup.ts";

/** A heading, a least width, and the cell of each row. */
type Column = [heading: string, width: number, cells: unknown[]];

export function describeGroups(options: Options, { run, out, err }: Context): void {
  const cluster = withCoordinators(options, run);
  const isVerbose = options.has("verbose");
  const chosen = chosenGroups(options, cluster).map(({ name, group }) => {
    if (group) return group;
    throw wrapped(groupNotFound(`Group ${name} not found.`));
  });
  for (const group of chosen) {
    const isEpochWanted = isVerbose && options.among("members", "state").length > 0;
    if (isEpochWanted && protocolOf(group.name, run) !== "classic")
      throw new Refusal(
        "The epochs that --verbose adds under group.protocol=consumer are not simulated. Leave it out.",
      );
    const lines = options.has("members")
      ? tableOf(memberColumns(group, run, isVerbose))
      : options.has("state")
        ? tableOf(stateColumns(group, cluster, run, isVerbose))
        : offsetLines(group, cluster, isVerbose);
    for (const line of stateRemark(group)) err(line);
    for (const line of lines) out(line);
  }
}

function tableOf(columns: Column[]): string[] {
  const rows = columns[0][2].map((_, row) => columns.map(([, , cells]) => String(cells[row] ?? "-")));
  return [
    "",
    ...aligned(
      [columns.map(([heading]) => heading), ...rows],
      " ",
      columns.map(([, width]) => width),
    ),
  ];
}

function assignmentText(partitions: readonly TopicPartition[]): string | null {
  const topics = [...groupedBy(partitions, ({ topic }) => topic)].map(
    ([topic, own]) => `${topic}:${own.map(({ partition }) => partition).sort((a, b) => a - b)}`,
  );
  return topics.sort().join(";") || null;
}

function memberColumns({ name }: Group, run: LiveRun, isVerbose: boolean): Column[] {
  const { members } = run.observer.groups.snapshot(name);
  const instances = members.map(({ node }) => instanceIdOf(name, node, run));
  const columns: (Column | false)[] = [
    ["GROUP", 15, members.map(() => name)],
    ["CONSUMER-ID", 15, members.map(({ memberId }) => memberId)],
    instances.some(Boolean) && ["GROUP-INSTANCE-ID", 17, instances],
    ["HOST", 15, members.map(({ node }) => `/${node}`)],
    ["CLIENT-ID", 15, members.map(({ clientId }) => clientId)],
    ["#PARTITIONS", 15, members.map(({ partitions }) => partitions.length)],
    isVerbose && ["CURRENT-EPOCH", 15, []],
    isVerbose && ["CURRENT-ASSIGNMENT", 20, members.map(({ partitions }) => assignmentText(partitions))],
    isVerbose && ["TARGET-EPOCH", 15, []],
    isVerbose && ["TARGET-ASSIGNMENT", 20, []],
  ];
  return columns.filter((column) => column !== false);
}

function stateColumns(
  group: Group,
  { brokers }: DescribedCluster,
  run: LiveRun,
  isVerbose: boolean,
): Column[] {
  const { name, state, coordinator, members } = group;
  const { assignor } = run.observer.groups.snapshot(name);
  const isClassic = protocolOf(name, run) === "classic";
  // An empty group has no protocol under the classic rules, and the brokers' first assignor under KIP-848.
  const strategy = state === "Empty" ? (isClassic ? null : "uniform") : assignor?.replace("round-", "round");
  const id = brokers.find((broker) => broker.name === coordinator)?.id;
  const columns: (Column | false)[] = [
    ["GROUP", 15, [name]],
    ["COORDINATOR (ID)", 25, [coordinator && `${coordinator}:9092  (${id})`]],
    ["ASSIGNMENT-STRATEGY", 20, [strategy]],
    ["STATE", 20, [state]],
    isVerbose && ["GROUP-EPOCH", 15, []],
    isVerbose && ["TARGET-ASSIGNMENT-EPOCH", 25, []],
    ["#MEMBERS", 0, [members]],
  ];
  return columns.filter((column) => column !== false);
}
