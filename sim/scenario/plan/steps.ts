// Checks one timeline entry against the cluster as it stands at that time.

import { isPlainFault } from "../../protocol/faults.ts";
import { type Path, quote } from "../schema/problems.ts";
import { parseSelector } from "../schema/selectors.ts";
import type { Entry, ParsedEntry } from "../schema/timeline.ts";
import type { Step } from "./actions.ts";
import {
  planAddPartitions,
  planCreateTopic,
  planDeleteTopic,
  planElect,
  planReassign,
  planRebalance,
  planSetConfig,
} from "./admin-steps.ts";
import { diskChanges, networkChanges, planBroker } from "./brokers.ts";
import { planGroupStep, planProducerStep } from "./client-steps.ts";
import type { TimelineContext } from "./timeline-context.ts";
import { checkClientsAgainst, planRelease, planSetMetadataVersion } from "./upgrades.ts";

export function planStep(context: TimelineContext, entry: ParsedEntry, path: Path): Step {
  const { registry, problems } = context;
  if ("target" in entry && entry.target) {
    registry.checkTargets(entry.target, [...path, "target"]);
    const ambiguous = entry.target.find(
      (each) => registry.nodes.has(each) && parseSelector(each).kind !== "node",
    );
    if (ambiguous)
      problems.add(
        [...path, "target"],
        `${quote(ambiguous)} is both a selector and a client. Rename the client.`,
      );
  }
  if (isPlainFault(entry)) return { do: entry.do, target: entry.target };
  switch (entry.do) {
    case "fail-disk":
      return planFailDisk(context, entry, path);
    case "start":
      return {
        do: "start",
        target: entry.target,
        wipe: entry.wipe,
        release: planRelease(context, entry.kafka, entry.target, path),
      };
    case "cut":
      return planCut(context, entry, path);
    case "heal":
      return { do: "heal", target: entry.target ?? null };
    case "slow":
      return planSlow(context, entry, path);
    case "produce":
    case "set-rate":
    case "add-producer":
      return planProducerStep(context, entry, path);
    case "add-group":
    case "add-consumer":
    case "seek":
    case "reset-offsets":
    case "delete-offsets":
    case "delete-group":
      return planGroupStep(context, entry, path);
    case "add-broker": {
      const broker = planBroker(context, context.template, entry, path);
      registry.addBroker(broker, [...path, "id"]);
      checkClientsAgainst(context, broker.release, [...path, "kafka"]);
      return { do: "add-broker", broker };
    }
    case "create-topic":
      return planCreateTopic(context, entry, path);
    case "delete-topic":
      return planDeleteTopic(context, entry, path);
    case "add-partitions":
      return planAddPartitions(context, entry, path);
    case "reassign":
      return planReassign(context, entry, path);
    case "rebalance":
      return planRebalance(context, entry, path);
    case "elect":
      return planElect(context, entry, path);
    case "set-config":
      return planSetConfig(context, entry, path);
    case "set-metadata-version":
      return planSetMetadataVersion(context, entry, path);
    case "rolling-restart": {
      const upgradesQuorum = entry.kafka && context.mode === "kraft";
      const { target = upgradesQuorum ? ["controllers", "brokers"] : ["brokers"] } = entry;
      return {
        do: entry.do,
        target,
        release: planRelease(context, entry.kafka, target, path),
        how: entry.how,
        downtimeUs: entry.downtime,
        waitUs: entry.wait ?? null,
      };
    }
  }
}

function planCut(context: TimelineContext, { target, direction, ...entry }: Entry<"cut">, path: Path): Step {
  // A cut from the metadata store means the same in both modes, so that one scenario can compare releases.
  const { quorumSelector } = context.registry;
  const from = entry.from.map((each) => {
    if ((each !== "zookeeper" && each !== "controllers") || each === quorumSelector) return each;
    context.assumed.add(`A cut from "${each}" is a cut from "${quorumSelector}" in this mode.`);
    return quorumSelector;
  });
  context.registry.checkTargets(from, [...path, "from"]);
  return { do: "cut", target, from, direction };
}

function planFailDisk(
  { registry, problems }: TimelineContext,
  { target, dir }: Entry<"fail-disk">,
  path: Path,
): Step {
  const directories = registry.mostLogDirs;
  if (!registry.checkTargets(target, [...path, "target"]).includes("broker")) {
    problems.add([...path, "target"], "Only brokers have log directories. Target one.");
  }
  if (dir >= directories) {
    problems.add(
      [...path, "dir"],
      `log.dirs names ${directories}, counted from 0. Lower this, or list more directories.`,
    );
  }
  return { do: "fail-disk", target, disk: dir };
}

function planSlow(context: TimelineContext, entry: Entry<"slow">, path: Path): Step {
  const { target, processingTime = null } = entry;
  const network = networkChanges(entry.network);
  const disk = diskChanges(entry.disk);
  const kinds = context.registry.checkTargets(target, [...path, "target"]);
  if (Object.keys({ ...network, ...disk }).length === 0 && processingTime === null) {
    context.problems.add(path, 'Nothing is slowed. Give "network", "disk" or "processingTime".');
  }
  if (processingTime !== null && !kinds.includes("consumer")) {
    context.problems.add(
      [...path, "processingTime"],
      "Only consumers have a processing time. Target one, or a group.",
    );
  }
  if (entry.disk && !kinds.includes("broker") && !kinds.includes("quorum")) {
    context.problems.add([...path, "disk"], "Clients have no disk. Target a server.");
  }
  return { do: "slow", target, network, disk, processingTimeUs: processingTime };
}
