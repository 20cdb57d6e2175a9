// What each of the sandbox's buttons does, and the command that it stands for.

import { commandFor } from "../../sim/console/command-for.ts";
import type { LiveAction } from "../../sim/console/edits.ts";
import type { Frame, GroupFrame, Scenario } from "../../sim/index.ts";
import { word } from "../learn/words.ts";
import { draft } from "../state/index.ts";

export interface Deed {
  command: string;
  /** Without these, the button enters its command, and gets Kafka's own answer. */
  actions?: LiveAction[];
  /** The console does not have this command. */
  isForeign?: boolean;
}

/** More of these would not fit the picture. The console has no such limits. */
export const MOST = { brokers: 9, partitions: 12, consumers: 8 };

const KEYS = ["oslo", "cairo", "lima", "quito", "delhi", "kyiv", "riga"];

/** Kafka's clients notice new partitions after five minutes, which nobody would wait for. */
const noticesSoon = { "metadata.max.age.ms": 1000 };

const commandOf = (action: LiveAction) => commandFor(action, draft.value as Scenario) ?? "";
const typed = (action: LiveAction): Deed => ({ command: commandOf(action) });
const acted = (action: LiveAction): Deed => ({ command: commandOf(action), actions: [action] });
const foreign = (command: string, ...actions: LiveAction[]): Deed => ({ command, actions, isForeign: true });

export const createTopic = (topic: string, partitions: number): Deed =>
  typed({ do: "create-topic", topic, partitions });
export const addPartition = (topic: string, total: number): Deed =>
  typed({ do: "add-partitions", topic, total });
export const deleteTopic = (topic: string): Deed => typed({ do: "delete-topic", topic });
export const deleteGroup = (group: string): Deed => typed({ do: "delete-group", group });

export type ResetTarget = Extract<LiveAction, { do: "reset-offsets" }>["to"];

export const resetOffsets = ({ name, topics }: GroupFrame, to: ResetTarget): Deed =>
  typed({ do: "reset-offsets", group: name, topics: [...topics], to });

/** The producer's first record makes it. */
function readyProducer(frame: Frame, name: string, topic: string, more = {}): LiveAction[] {
  const node = frame.producers.find((producer) => producer.name === name);
  if (!node) return [{ do: "add-producer", name, topic, config: noticesSoon, ...more }];
  return node.process === "running" ? [] : [{ do: "start", target: name }];
}

export function send(frame: Frame, topic: string, key: string | null, value: string): Deed {
  const producer = `${topic}-writer`;
  const action: LiveAction = { do: "produce", producer, records: [{ key, value }] };
  return {
    command: commandOf({ ...action, topic }),
    actions: [...readyProducer(frame, producer, topic), action],
  };
}

export const steadyProducerOf = (topic: string): string => `${topic}-app`;

export function sendSteadily(
  frame: Frame,
  topic: string,
  producer = steadyProducerOf(topic),
  rate = 1,
): Deed {
  const command = `while sleep ${1 / rate}; do echo "$KEY:$VALUE"; done | kafka-console-producer.sh --bootstrap-server localhost:9092 --topic ${topic} --property parse.key=true --property key.separator=:`;
  return foreign(command, ...readyProducer(frame, producer, topic, { keys: KEYS }), {
    do: "set-rate",
    producer,
    rate,
  });
}

export const stopSending = (producer: string): Deed =>
  foreign(word("ctrlC", { name: producer }), { do: "set-rate", producer, rate: 0 });

export function addGroup(name: string, topic: string, isFromStart: boolean): Deed {
  const config = { ...noticesSoon, "auto.offset.reset": isFromStart ? "earliest" : "latest" };
  return acted({ do: "add-group", name, topics: [topic], config });
}

export const addConsumer = (group: string): Deed => acted({ do: "add-consumer", group });

export const startConsumer = (group: string, target: string): Deed => ({
  ...addConsumer(group),
  actions: [{ do: "start", target }],
});

export const stopConsumers = (target: string[]): Deed =>
  foreign(word("ctrlC", { name: target.join(", ") }), { do: "stop", target });

export const crashConsumer = (target: string): Deed =>
  foreign(`kill -9 PID    # ${target}`, { do: "kill", target });

const startCommand = (id: number) => `kafka-server-start.sh config/broker-${id}.properties`;

export const changeBroker = (verb: "stop" | "kill" | "start", id: number, target: string): Deed => {
  const commands = {
    stop: `kafka-server-stop.sh`,
    kill: "kill -9 PID",
    start: startCommand(id),
  };
  const action = { do: verb, target };
  return foreign(`${commands[verb]}    # ${word("inThisConsole", { command: commandOf(action) })}`, action);
};

export function addBroker({ brokers }: Frame): Deed {
  const id = Math.max(...brokers.map((broker) => broker.id)) + 1;
  return foreign(startCommand(id), { do: "add-broker", id });
}

const REASSIGN =
  "kafka-reassign-partitions.sh --bootstrap-server localhost:9092 --reassignment-json-file plan.json --execute";

export const spreadPartitions = (): Deed => foreign(REASSIGN, { do: "rebalance" });

export const addReplica = (topic: string, replicationFactor: number): Deed =>
  foreign(REASSIGN, { do: "rebalance", topics: [topic], replicationFactor });
