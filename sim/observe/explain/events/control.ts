import { distinct, sumOf } from "../../../kernel/collections.ts";
import {
  agreeing,
  counted,
  figure,
  listed,
  namedOrCounted,
  sentences,
  span,
} from "../../../kernel/wording.ts";
import type { ControlEvent } from "../../../protocol/facts/control.ts";
import type { ActionName } from "../../../protocol/faults.ts";
import { ANY } from "../../view/event-index.ts";
import { causeOf, type EventDefinitions, newest, ownLine, type RunContext } from "./definition.ts";
import { deregistration, lastRecovery, lastReturn, missedHeartbeats } from "./node-causes.ts";

function previousController(
  node: string,
  { eventIndex, topology }: RunContext,
  beforeId = Infinity,
): string | undefined {
  const cluster = topology.clusterOf(node);
  const { quorum } = cluster.plan;
  const elected = eventIndex
    .all("controller-elected")
    .findLast((event) => event.id < beforeId && topology.clusterOf(event.node) === cluster);
  return (
    elected?.node ?? (quorum.mode === "zookeeper" ? cluster.catalog.broker(quorum.controller) : undefined)
  );
}

function quorumName(node: string, { topology }: RunContext): string {
  return topology.clusterOf(node).plan.quorum.mode === "zookeeper" ? "ZooKeeper" : "The controller quorum";
}

const topicChange = (
  does: ActionName,
  title: string,
): EventDefinitions<"topic-created">["topic-created"] => ({
  causes: (_, { eventIndex }) => [eventIndex.action(does)],
  groupKey: () => "",
  describe: (events) => ({
    title: `${namedOrCounted(
      events.map((event) => event.topic),
      "topic",
    )} ${agreeing(events, "is", "are")} ${title}`,
    detail: `With ${counted(
      sumOf(events, (event) => event.partitions),
      "partition",
    )}.`,
    severity: "info",
  }),
});

export const controlEvents: EventDefinitions<ControlEvent["type"]> = {
  "controller-elected": {
    causes: ({ node, atMs }, run) => {
      const { eventIndex } = run;
      const previous = previousController(node, run);
      const sinceMs = eventIndex.latest("controller-elected", ANY)?.atMs ?? 0;
      const previousEnded =
        previous &&
        (deregistration(previous, run) ??
          newest(...eventIndex.faults(previous, run.topology.quorumOf(node), sinceMs)));
      // If no other node could take over, there was no controller until this node returned.
      const arrival = lastReturn(node, run, previousEnded ? previousEnded.atMs : atMs - 60_000);
      return [previousEnded || eventIndex.latest("session-expired", previous ?? node), arrival];
    },
    groupKey: ownLine,
    describe: ([event], run) => {
      const previous = previousController(event.node, run, event.id);
      const how =
        run.topology.clusterOf(event.node).plan.quorum.mode === "zookeeper"
          ? `${previous === event.node ? "Its earlier" : `${previous}'s`} session had ended, and it won the race for /controller`
          : "A majority of the quorum voted for it";
      return {
        title: `${event.node} becomes controller`,
        detail: `${how}. Epoch ${event.epoch}.`,
        severity: "info",
      };
    },
  },
  "controller-resigned": {
    causes: ({ node }, run) =>
      [newest(run.eventIndex.latest("controller-elected", ANY), deregistration(node, run))].filter(
        (cause) => cause?.type !== "controller-elected" || cause.node !== node,
      ),
    // A controller that resigns to shut down needs no line, since the stop already has one.
    groupKey: (event) => (event.causes.length > 0 ? ownLine(event) : null),
    describe: ([{ node }]) => ({
      title: `${node} steps down as controller`,
      detail: "It has learnt that it is no longer the controller.",
      severity: "info",
    }),
  },
  "metadata-version-changed": {
    causes: (_, { eventIndex }) => [eventIndex.action("set-metadata-version")],
    groupKey: ownLine,
    describe: ([{ from, to, minIsr }]) => ({
      title: `The metadata version goes from ${from} to ${to}`,
      detail: sentences(
        `The cluster-wide features are now those of Kafka ${to}, and no server can go back to an older release.`,
        minIsr !== null &&
          `Eligible leader replicas are on, so the controller's min.insync.replicas=${minIsr} is now the cluster's default.`,
      ),
      severity: "info",
    }),
  },
  "session-expired": {
    causes: missedHeartbeats,
    groupKey: () => "",
    describe: (events) => {
      const nodes = distinct(events.map((event) => event.node));
      return {
        title:
          nodes.length === 1
            ? `${nodes[0]}'s ZooKeeper session expires`
            : `The ZooKeeper sessions of ${namedOrCounted(nodes, "broker")} expire`,
        detail: `ZooKeeper has heard nothing from ${agreeing(nodes, "it", "them")} for ${span(Math.min(...events.map((event) => event.silentMs)))}.`,
        severity: "warning",
      };
    },
  },
  "broker-fenced": {
    causes: ({ node, atMs, silentMs }, run) =>
      silentMs === null
        ? [run.eventIndex.action("stop", node)]
        : missedHeartbeats({ node, atMs, silentMs }, run),
    // A broker that is fenced as it shuts down needs no line, since the stop already has one.
    groupKey: ({ silentMs }) => (silentMs === null ? null : ""),
    describe: (events) => {
      const nodes = distinct(events.map((event) => event.node));
      const silentMs = Math.min(...events.map((event) => event.silentMs ?? Infinity));
      return {
        title: `${namedOrCounted(nodes, "broker")} ${agreeing(nodes, "is", "are")} fenced`,
        detail:
          silentMs === Infinity
            ? "The controlled shutdown is complete."
            : `The controller has had no heartbeat from ${agreeing(nodes, "it", "them")} for ${span(silentMs)}.`,
        severity: silentMs === Infinity ? "info" : "warning",
      };
    },
  },
  "unclean-shutdown-detected": {
    causes: ({ node }, run) => [lastRecovery(node, run)],
    groupKey: () => "",
    describe: (events) => {
      const nodes = distinct(events.map((event) => event.node));
      return {
        title: `${namedOrCounted(nodes, "broker")} ${agreeing(nodes, "is", "are")} back from an unclean shutdown`,
        detail:
          "A log may have lost its tail, so it leads again only once it has caught up, or if no other replica is eligible (KIP-966).",
        severity: "info",
      };
    },
  },
  "broker-registered": {
    causes: ({ node }, run) => [
      newest(lastRecovery(node, run), run.eventIndex.latest("quorum-restored", ANY)),
    ],
    groupKey: () => "",
    describe: (events) => {
      const nodes = distinct(events.map((event) => event.node));
      return {
        title: `${namedOrCounted(nodes, "broker")} ${agreeing(nodes, "registers", "register")}`,
        detail: `The controller can give ${agreeing(nodes, "it", "them")} partitions to lead from now on.`,
        severity: "info",
      };
    },
  },
  "bounce-missed": {
    causes: ({ node }, { eventIndex }) => [eventIndex.latest("broker-registered", node)],
    groupKey: () => "",
    describe: (events) => {
      const nodes = distinct(events.map((event) => event.node));
      return {
        title: `The controller misses that ${namedOrCounted(nodes, "broker")} left and came back`,
        detail:
          "It only compares the ids in ZooKeeper, and none was missing when it looked. So a restarted broker is not told its roles (fixed in 2.2 by KIP-380).",
        severity: "warning",
      };
    },
  },
  "quorum-lost": {
    causes: ({ nodes, atMs }, { eventIndex, topology }) => {
      const quorum = topology.quorumOf(nodes[0] ?? "");
      return quorum.flatMap((node) => eventIndex.faults(node, quorum, atMs));
    },
    groupKey: ownLine,
    describe: ([{ nodes }], run) => ({
      title: `${quorumName(nodes[0] ?? "", run)} has no leader`,
      detail: "Until a majority elects one, no partition's leader or ISR can change.",
      severity: "warning",
    }),
  },
  "quorum-restored": {
    causes: ({ node }, run) => {
      const lost = run.eventIndex.latest("quorum-lost", ANY);
      return [
        lost,
        newest(...run.topology.quorumOf(node).map((member) => lastRecovery(member, run, lost?.atMs))),
      ];
    },
    groupKey: ownLine,
    describe: ([event], run) => {
      const lost = causeOf(event, "quorum-lost", run);
      return {
        title: `${event.node} leads ${quorumName(event.node, run).replace("The", "the")}`,
        detail: lost ? `There was no leader for ${span(event.atMs - lost.atMs)}.` : "",
        severity: "ok",
      };
    },
  },
  "reassignment-started": {
    causes: (_, { eventIndex }) => [newest(eventIndex.action("reassign"), eventIndex.action("rebalance"))],
    groupKey: () => "",
    describe: (events) => {
      const [{ from, to }] = events;
      const names = distinct(events.map((event) => event.partition));
      return {
        title: `${namedOrCounted(names, "partition")} ${agreeing(names, "starts", "start")} to move`,
        detail:
          events.length === 1
            ? `From replicas ${from.join(", ")} to ${to.join(", ")}.`
            : "New replicas copy the log before old ones are dropped.",
        severity: "info",
      };
    },
  },
  "reassignment-finished": {
    causes: ({ partition }, { eventIndex }) => {
      const started = eventIndex.latest("reassignment-started", partition);
      return [started, eventIndex.latest("isr-expanded", partition, started?.atMs)];
    },
    groupKey: () => "",
    describe: (events, run) => {
      const last = events[events.length - 1];
      const names = distinct(events.map((event) => event.partition));
      const started = causeOf(last, "reassignment-started", run);
      const took = started ? `, after ${span(last.atMs - started.atMs)}` : "";
      return {
        title: `${namedOrCounted(names, "partition")} ${agreeing(names, "has", "have")} moved`,
        detail:
          events.length === 1
            ? `Now on ${agreeing(last.to, "broker", "brokers")} ${listed(last.to, 9)}${took}.`
            : `Every new replica is in sync${took}.`,
        severity: "ok",
      };
    },
  },
  "topic-created": topicChange("create-topic", "created"),
  "topic-deleted": topicChange("delete-topic", "deleted"),
  "partitions-added": {
    causes: (_, { eventIndex }) => [eventIndex.action("add-partitions")],
    groupKey: ownLine,
    describe: ([{ topic, from, to }]) => ({
      title: `${topic} grows from ${figure(from)} to ${counted(to, "partition")}`,
      detail: "No record moves, but keys are now hashed over the new count.",
      severity: "info",
    }),
  },
};
