// Defines the events for leader elections and ISR changes.

import { distinct } from "../../../kernel/collections.ts";
import { agreeing, counted, figure, namedOrCounted, sentences, span } from "../../../kernel/wording.ts";
import type { ChangeReason } from "../../../protocol/cluster-image.ts";
import { ANY } from "../../view/event-index.ts";
import type { EventOf } from "../../view/notable-event.ts";
import {
  type Causes,
  causeOf,
  causesOf,
  type EventDefinitions,
  newest,
  type RunContext,
} from "./definition.ts";
import { faultsBetween, lastReturn, whyGone } from "./node-causes.ts";

type Election = EventOf<"leader-elected">;
type IsrChange = EventOf<"isr-shrank" | "isr-expanded">;

const PLANNED: ChangeReason[] = ["reassignment", "controlled-shutdown"];

/** An operator's request counts as the cause of an election for this long. */
const REQUEST_LASTS_MS = 30_000;

/** Finds why leadership went from `previous` to `next`. A group's coordinator moves for the same reasons. */
export function whyLeaderChanged(
  { previous, reason, atMs }: { previous: string | null; reason: ChangeReason; atMs: number },
  next: string | null,
  run: RunContext,
): Causes {
  const { eventIndex } = run;
  if (reason === "reassignment")
    return [newest(eventIndex.action("reassign"), eventIndex.action("rebalance"))];
  const request = eventIndex.action("elect", ANY, atMs - REQUEST_LASTS_MS);
  if (reason === "preferred-election") return [request];
  if (reason === "log-dir-failed") return [eventIndex.latest("log-dir-failed", previous ?? ANY)];
  if (previous === null) {
    const forced =
      reason === "unclean-election" &&
      newest(request, eventIndex.action("set-config", ANY, atMs - REQUEST_LASTS_MS));
    return [forced || (next === null ? undefined : lastReturn(next, run))];
  }
  return reason === "controlled-shutdown" ? [eventIndex.action("stop", previous)] : whyGone(previous, run);
}

/** The change that last took this broker out of the partition's ISR. */
export function removal(partition: string, node: string, { eventIndex }: RunContext) {
  return eventIndex.all("isr-shrank", partition).findLast((event) => event.nodes.includes(node));
}

const partitionNames = (events: readonly { partition: string }[]) =>
  distinct(events.map((event) => event.partition));
const nodeNames = (events: readonly IsrChange[]) => distinct(events.flatMap((event) => event.nodes)).sort();

function isrsOf(events: readonly IsrChange[]): string {
  const names = partitionNames(events);
  return names.length === 1 ? `the ISR of ${names[0]}` : counted(names.length, "ISR");
}

function whyElected(events: readonly [Election, ...Election[]], run: RunContext): string {
  const [first] = events;
  const previous = namedOrCounted(distinct(events.flatMap((event) => event.previous ?? [])), "broker");
  switch (first.reason) {
    case "unclean-election":
      return "No in-sync replica was left, so one from outside the ISR leads. Whatever it lacks is lost.";
    case "preferred-election":
      return `${causeOf(first, "action", run) ? "As requested," : "At the leader balance check,"} leadership returns to the first replica in the assignment.`;
    case "reassignment":
      return `The reassignment takes leadership from ${previous}.`;
    case "controlled-shutdown":
      return `The controller moves leadership off ${previous} for the shutdown.`;
    case "log-dir-failed":
      return `A log directory of ${previous} has failed.`;
    case "follower-lagged":
    case "follower-caught-up":
      return `Nobody elected it. It still led a deleted topic of the same name, and wrote that one's state to ZooKeeper over the new one's.`;
  }
  if (first.previous === null) {
    const offline = causeOf(first, "partition-offline", run);
    return `A replica that may lead is back${offline ? `, after ${span(first.atMs - offline.atMs)} without a leader` : ""}.`;
  }
  return `The controller counts ${previous} as gone, and picks a live replica from ${agreeing(events, "the", "each")} ISR.`;
}

function whyShrunk(events: readonly [IsrChange, ...IsrChange[]], { topology }: RunContext): string {
  const [{ reason, leader, partition }] = events;
  const nodes = nodeNames(events);
  const it = agreeing(nodes, "it", "them");
  switch (reason) {
    case "follower-lagged": {
      const config = topology.configOf(leader ?? partition);
      const limit = span(config["replica.lag.time.max.ms"]);
      // Only a leader on 0.8 has this limit, whatever the release of the others.
      return Number.isFinite(config["replica.lag.max.messages"])
        ? `More than ${counted(config["replica.lag.max.messages"], "record")} behind, or silent for ${limit}.`
        : `Not caught up with the leader for over ${limit} (replica.lag.time.max.ms).`;
    }
    case "controlled-shutdown":
      return `The controller takes ${it} out for the shutdown.`;
    case "reassignment":
      return `The reassignment drops ${it}.`;
    case "log-dir-failed":
      return "A log directory has failed.";
    default:
      return `The controller counts ${it} as gone.`;
  }
}

export const partitionEvents: EventDefinitions<
  "leader-elected" | "partition-offline" | "isr-shrank" | "isr-expanded"
> = {
  "leader-elected": {
    causes: (event, run) => {
      const { partition, node, previous, reason } = event;
      if (reason === "reassignment") return [run.eventIndex.latest("reassignment-started", partition)];
      return [
        ...whyLeaderChanged(event, node, run),
        previous === null ? run.eventIndex.latest("partition-offline", partition) : undefined,
        reason === "unclean-election" ? removal(partition, node, run) : undefined,
        reason === "preferred-election"
          ? run.eventIndex.all("isr-expanded", partition).findLast(({ nodes }) => nodes.includes(node))
          : undefined,
      ];
    },
    groupKey: ({ reason, previous }) => `${reason} ${previous === null}`,
    describe: (events, run) => {
      const [{ node, partition, epoch, reason }] = events;
      const names = partitionNames(events);
      const unclean = reason === "unclean-election";
      const title =
        events.length === 1
          ? `${node} leads ${partition}, epoch ${epoch}`
          : `${counted(names.length, "partition")} ${agreeing(names, "elects", "elect")} new leaders`;
      return {
        title: unclean ? `Unclean election: ${title}` : title,
        detail: whyElected(events, run),
        severity: unclean ? "bad" : "info",
      };
    },
  },
  "partition-offline": {
    causes: (event, run) => [
      ...whyLeaderChanged(event, null, run),
      run.eventIndex.latest("isr-shrank", event.partition),
    ],
    groupKey: () => "",
    describe: (events) => {
      const names = partitionNames(events);
      const leaders = namedOrCounted(distinct(events.map((event) => event.previous)), "broker");
      return {
        title: `${namedOrCounted(names, "partition")} ${agreeing(names, "has", "have")} no leader`,
        detail: `With ${leaders} gone, no in-sync replica is left to elect.`,
        severity: "bad",
      };
    },
  },
  "isr-shrank": {
    causes: ({ nodes, leader, partition, reason, atMs }, run) => {
      const { eventIndex, topology } = run;
      switch (reason) {
        case "log-dir-failed":
          return nodes.map((node) => eventIndex.latest("log-dir-failed", node));
        case "follower-lagged": {
          // Depending on the release, the leader checks the lag every half or every whole
          // `replica.lag.time.max.ms`.
          const fromMs = atMs - 2 * topology.configOf(leader ?? partition)["replica.lag.time.max.ms"];
          const faults = nodes.flatMap((node) => faultsBetween(node, leader ? [leader] : [], fromMs, run));
          return faults.length > 0 ? faults : [eventIndex.action("set-rate", ANY, fromMs)];
        }
        case "reassignment":
          return [eventIndex.latest("reassignment-started", partition)];
        case "unclean-election":
          return [eventIndex.latest("leader-elected", partition)];
        default:
          return nodes.flatMap((previous) => whyLeaderChanged({ previous, reason, atMs }, null, run));
      }
    },
    groupKey: ({ reason }) => (reason === "unclean-election" ? null : reason),
    describe: (events, run) => {
      const nodes = nodeNames(events);
      const belowMinIsr = partitionNames(events.filter(({ isr, minIsr }) => isr.length < minIsr));
      const lone =
        events.length === 1 && events[0].isr.length === 1 && `Only broker ${events[0].isr[0]} is in sync.`;
      const below = `${partitionNames(events).length === 1 ? "The ISR is" : `${figure(belowMinIsr.length)} of them ${agreeing(belowMinIsr, "is", "are")}`} now below min.insync.replicas, so acks=all is refused.`;
      return {
        title: `${namedOrCounted(nodes, "broker")} ${agreeing(nodes, "leaves", "leave")} ${isrsOf(events)}`,
        detail: sentences(whyShrunk(events, run), belowMinIsr.length > 0 ? below : lone),
        severity: belowMinIsr.length > 0 ? "bad" : PLANNED.includes(events[0].reason) ? "info" : "warning",
      };
    },
  },
  "isr-expanded": {
    causes: ({ nodes, partition, reason }, run) =>
      reason === "unclean-election"
        ? [run.eventIndex.latest("leader-elected", partition)]
        : nodes.flatMap((node) => {
            const left = newest(
              removal(partition, node, run),
              run.eventIndex.latest("reassignment-started", partition),
            );
            return lastReturn(node, run, left?.atMs) ?? left;
          }),
    // A leader elected from outside the ISR joins it through the election, which already has a line.
    groupKey: ({ nodes, leader }) => (nodes.length === 1 && nodes[0] === leader ? null : ""),
    describe: (events, run) => {
      const nodes = nodeNames(events);
      const isNew = causesOf(events[0], run).some((cause) => cause.type === "reassignment-started");
      const verb = `${isNew ? "join" : "rejoin"}${agreeing(nodes, "s", "")}`;
      const now =
        partitionNames(events).length === 1 && `The ISR is ${events[events.length - 1].isr.join(", ")}.`;
      return {
        title: `${namedOrCounted(nodes, "broker")} ${verb} ${isrsOf(events)}`,
        detail: sentences(
          `${agreeing(nodes, "It has", "They have")} caught up with the high watermark.`,
          now,
        ),
        severity: "ok",
      };
    },
  },
};
