// Describes the timeline's actions, and their undoing, for the story.

import type { SeekTarget } from "../../../clients/consumer/topic-partition-state.ts";
import { MS } from "../../../kernel/time.ts";
import {
  agreeing,
  byteRate,
  counted,
  figure,
  listed,
  percent,
  sentences,
  span,
} from "../../../kernel/wording.ts";
import {
  faultKindOf,
  faultKinds,
  isPlainFault,
  plainKindOf,
  subjectOf,
  takesDown,
} from "../../../protocol/faults.ts";
import type { GivenRecord } from "../../../protocol/records.ts";
import type { Action, Fault, ResetTarget } from "../../../scenario/plan/actions.ts";
import { quote } from "../../../scenario/schema/problems.ts";
import type { EventOf } from "../../view/notable-event.ts";
import type { RunContext, StoryText } from "./definition.ts";

type Played = Pick<EventOf<"action">, "action" | "do" | "nodes" | "from">;

const fault = (title: string, detail: string): StoryText => ({ title, detail, severity: "warning" });
const note = (title: string, detail: string): StoryText => ({ title, detail, severity: "info" });

export function describeAction(played: Played, run: RunContext): StoryText {
  const planned = run.plan.timeline[played.action];
  // A rolling restart is played as single stops or kills.
  const step = { ...planned, do: played.do } as Action;
  const { nodes } = played;
  const { who, others } = sidesOf(played, run);
  const is = agreeing(nodes, "is", "are");
  const lasting = step.forUs === null ? "" : ` for ${span(step.forUs / MS)}`;
  if (isPlainFault(step)) {
    const [title, detail, forBrokers] = plainKindOf(step.do).begins(subjectOf(nodes, who));
    const brokers = nodes.some((node) => run.topology.kindOf(node) === "broker");
    return (faultKinds[step.do].isClean ? note : fault)(
      takesDown(step.do) ? title : title + lasting,
      sentences(
        planned.do !== played.do && "Part of a rolling restart.",
        (step.do === "stop" && describeControlledShutdown(nodes, run)) || detail,
        brokers && forBrokers,
        describeVoters(nodes, run),
      ),
    );
  }
  switch (step.do) {
    case "fail-disk":
      return fault(`A disk of ${who} fails`, "The broker finds out at its next write to that log directory.");
    case "start":
      return note(`${who} ${is} started`, describeStart(played, run));
    case "cut":
      return fault(`${who} ${is} cut off from ${others}`, describeCut(step, played, run));
    case "heal":
      return note(
        step.target ? `The links of ${who} are healed` : "Every cut is healed",
        "What was waiting is delivered when TCP next tries.",
      );
    case "slow":
      return fault(`${who} ${is} slowed${lasting}`, describeSlowdown(step));
    case "produce":
      return note(
        `${step.producer} sends ${counted(step.count, step.tombstones ? "tombstone" : "record")}`,
        step.records?.length === 1
          ? `To ${step.topic}, ${describeRecord(step.records[0])}.`
          : `To ${step.topic}.`,
      );
    case "set-rate":
      return note(`${step.producer} sends ${counted(step.rate, "record")} a second${lasting}`, "");
    case "add-producer":
      return note(`${step.producer} starts, as a new producer`, "");
    case "add-group":
      return note(`${step.group} is a new group`, "");
    case "add-consumer":
      return step.assign
        ? note(`${who} reads ${step.program?.topics[0]}-${step.assign.partition}`, "It joins no group.")
        : note(`${step.group} gets ${nodes[0] === `${step.group}-0` ? "a" : "another"} consumer`, "");
    case "reset-offsets":
      return note(`The offsets of ${step.group} are to be reset`, describeReset(step.to));
    case "delete-offsets":
      return note(`Committed offsets of ${step.group} are to be deleted`, "");
    case "delete-group":
      return note(`${step.group} is to be deleted`, "Its committed offsets go with it.");
    case "seek":
      return note(`${step.group} seeks to ${describeSeek(step.to)}`, "");
    case "add-broker":
      return note(`${step.broker.name} is added`, "Kafka moves no partition to it by itself.");
    case "add-partitions":
      return note(`${step.topic} is to have ${counted(step.total, "partition")}`, "");
    case "reassign":
      return note(
        `A reassignment of ${counted(step.moves.length, "partition")} is requested`,
        describeThrottle(step.throttleBytesPerSecond),
      );
    case "rebalance":
      return note(
        "A balanced assignment is requested",
        sentences(
          step.brokers && `Over ${agreeing(step.brokers, "broker", "brokers")} ${listed(step.brokers, 6)}.`,
          step.replicationFactor !== null &&
            `With ${counted(step.replicationFactor, "replica")} of each partition.`,
          describeThrottle(step.throttleBytesPerSecond),
        ),
      );
    case "create-topic":
      return note(`${step.topic.name} is to be created`, "");
    case "delete-topic":
      return note(`${step.topic} is to be deleted`, "");
    case "elect":
      return note(
        `${step.type === "unclean" ? "An unclean" : "A preferred"} election is requested`,
        step.partition ? `For ${step.partition.topic}-${step.partition.partition}.` : "For every partition.",
      );
    case "set-config":
      return note(
        `The settings of ${"topic" in step ? step.topic : who || "all brokers"} change`,
        Object.entries(step.config)
          .map(([name, value]) => `${name}=${value === Infinity ? -1 : (value ?? "its default")}`)
          .join(", "),
      );
    case "set-metadata-version":
      return note(
        `Metadata version ${step.features.metadataVersion} is requested`,
        run.topology.clusterOf(step.cluster).plan.quorum.mode === "zookeeper"
          ? "Under ZooKeeper this is inter.broker.protocol.version, which each broker takes up in a rolling restart."
          : "The controller checks that every broker and controller supports it.",
      );
    case "rolling-restart":
      return note(
        `A rolling restart of ${counted(nodes.length, "node")} begins`,
        `Each stays down for ${span(step.downtimeUs / MS)}.`,
      );
  }
}

/** Names the target of an action and the other side of a cut. A whole site is called by its name. */
function sidesOf({ action, nodes, from, do: verb }: Played, { plan, topology }: RunContext) {
  const step = plan.timeline[action];
  const site = (targets: readonly string[] | null) =>
    step.do === verb &&
    targets?.length === 1 &&
    targets[0].startsWith("site:") &&
    `all nodes at ${targets[0].slice("site:".length)}`;
  return {
    who: ("target" in step && site(step.target)) || topology.describe(nodes),
    others: (step.do === "cut" && site(step.from)) || topology.describe(from, nodes),
  };
}

export function describeUndoing(played: Played, run: RunContext): StoryText {
  const { nodes } = played;
  const { who, others } = sidesOf(played, run);
  const is = agreeing(nodes, "is", "are");
  if (takesDown(played.do)) return note(`${who} ${is} started again`, describeStart(played, run));
  const ending = faultKindOf(played.do)?.plain?.ends?.(subjectOf(nodes, who));
  if (ending) return note(...ending);
  switch (played.do) {
    case "cut":
      return note(
        `${who} can reach ${others} again`,
        "The cut is over. What was waiting is delivered when TCP next tries.",
      );
    case "slow":
      return note(`${who} ${is} back to normal speed`, "");
    case "fail-disk":
      return note(`The disk of ${who} is repaired`, "A running broker uses it again only after a restart.");
    case "set-rate":
      return note("The burst ends", "The earlier rate holds again.");
    default:
      return note(`The ${played.do} ends`, "");
  }
}

/** A fault on a combined node strikes the quorum too. */
function describeVoters(nodes: readonly string[], { topology }: RunContext): string | false {
  const voters = nodes.filter(
    (node) => topology.kindOf(node) === "broker" && topology.quorumOf(node).includes(node),
  );
  if (voters.length === 0) return false;
  const who = voters.length === nodes.length ? agreeing(voters, "It", "They") : listed(voters);
  return `${who} ${agreeing(voters, "is", "are")} also ${voters.length} of the quorum's ${counted(topology.quorumOf(voters[0]).length, "voter")}.`;
}

function describeStart({ action, nodes }: Played, { plan }: RunContext): string {
  const step = plan.timeline[action];
  const brokers = [
    ...plan.clusters.flatMap((cluster) => cluster.brokers),
    ...plan.timeline.flatMap((each) => (each.do === "add-broker" ? each.broker : [])),
  ];
  const isEphemeral = brokers.some(({ name, ephemeral }) => ephemeral && nodes.includes(name));
  return sentences(
    "release" in step && step.release !== null && `On Kafka ${step.release}.`,
    isEphemeral
      ? "An ephemeral disk comes back empty."
      : step.do === "start" && step.wipe && "On an empty disk.",
  );
}

function describeControlledShutdown(nodes: readonly string[], { topology }: RunContext): string | false {
  const [node] = nodes;
  if (topology.kindOf(node) !== "broker") return false;
  return topology.configOf(node)["controlled.shutdown.enable"]
    ? "A controlled shutdown: the controller is asked to move leaderships first."
    : "Controlled shutdown is off, so no leadership is moved first.";
}

function describeCut(
  { direction }: Extract<Fault, { do: "cut" }>,
  { nodes, from }: Played,
  { topology }: RunContext,
): string {
  const it = agreeing(nodes, "it", "them");
  const touched = new Set([...nodes, ...from]);
  const clients = [...topology.ofKind("producer"), ...topology.ofKind("consumer")];
  const sparesClients =
    clients.length > 0 &&
    clients.every((client) => !touched.has(client.name)) &&
    nodes.some((node) => topology.kindOf(node) === "broker");
  return sentences(
    direction === "both" && "Packets vanish both ways.",
    direction === "inbound" && `Only on connections that the others open to ${it}.`,
    direction === "outbound" && `Only on connections that ${agreeing(nodes, "it opens", "they open")}.`,
    sparesClients && "The cut spares the clients.",
  );
}

function describeSlowdown({ network, disk, processingTimeUs }: Extract<Fault, { do: "slow" }>): string {
  const time = (us: number) => span(us / MS);
  const values: [string, number | null | undefined, (value: number) => string][] = [
    ["network latency", network.latencyUs, time],
    ["jitter", network.jitterUs, time],
    ["packet loss", network.loss, percent],
    ["bandwidth", network.bytesPerSecond, byteRate],
    ["disk latency", disk.latencyUs, time],
    ["disk throughput", disk.bytesPerSecond, byteRate],
    ["writeback delay", disk.writebackUs, time],
    ["processing time", processingTimeUs, time],
  ];
  const changes = values.flatMap(([name, value, format]) =>
    typeof value === "number" ? `${name} ${format(value)}` : [],
  );
  return changes.length > 0 ? `Now with ${listed(changes, values.length)}.` : "";
}

function describeThrottle(bytesPerSecond: number | null): string {
  return bytesPerSecond === null ? "Without a throttle." : `Throttled to ${byteRate(bytesPerSecond)}.`;
}

function describeRecord({ key, value }: GivenRecord): string {
  return `with ${key === null ? "no key" : `the key ${quote(key)}`} and ${value === null ? "no value" : `the value ${quote(value)}`}`;
}

function describeReset(to: ResetTarget): string {
  if (typeof to === "string" || !("shift" in to)) return `To ${describeSeek(to)}.`;
  return `${to.shift < 0 ? "Back" : "Forward"} by ${figure(Math.abs(to.shift))}.`;
}

function describeSeek(to: SeekTarget): string {
  if (typeof to === "string") return `the ${to} offsets`;
  return "offset" in to ? `offset ${figure(to.offset)}` : `the records of ${span(to.timeUs / MS)}`;
}
