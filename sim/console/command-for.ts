// The command that a timeline action stands for. Each one runs in the console as it is.

import { join } from "shlex";
import type { Scenario } from "../scenario/schema/scenario.ts";
import type { LiveAction } from "./edits.ts";

type Word = string | number | false | undefined;
type Config = Record<string, unknown> | undefined;

const tool = (name: string, ...words: Word[]) =>
  join([
    `kafka-${name}.sh`,
    "--bootstrap-server",
    "localhost:9092",
    ...words.filter((word) => word !== false && word !== undefined).map(String),
  ]);

const flag = (name: string, value: Word): Word[] =>
  value === undefined || value === false ? [] : [`--${name}`, value];

const pairs = (name: string, config: Config): Word[] =>
  Object.entries(config ?? {}).flatMap(([key, value]) => flag(name, `${key}=${value}`));

/** Null if the console has no command for it. `scenario` is where its producer or group is listed. */
export function commandFor(action: LiveAction, scenario: Scenario): string | null {
  switch (action.do) {
    case "create-topic":
      return tool(
        "topics",
        ...["--create", "--topic", action.topic],
        ...(action.assignment
          ? flag("replica-assignment", action.assignment.map((replicas) => replicas.join(":")).join(","))
          : [
              ...flag("partitions", action.partitions),
              ...flag("replication-factor", action.replicationFactor),
            ]),
        ...pairs("config", action.config),
      );
    case "add-partitions":
      return tool("topics", "--alter", "--topic", action.topic, "--partitions", action.total);
    case "delete-topic":
      return tool("topics", "--delete", "--topic", action.topic);
    case "set-config":
      return configCommand(action);
    case "produce":
      return producerCommand(action, scenario);
    case "add-group":
    case "add-consumer":
      return consumerCommand(action, scenario);
    case "reset-offsets":
    case "delete-offsets":
      return offsetsCommand(action, scenario);
    case "delete-group":
      return tool("consumer-groups", "--delete", "--group", action.group);
    case "kill":
    case "stop":
    case "power-off":
    case "pause":
    case "start":
    case "cut":
    case "heal": {
      const [, id] = /^broker-(\d+)$/.exec(String(action.target)) ?? [];
      const lasting =
        "for" in action && action.for !== undefined
          ? ` for ${action.for}${typeof action.for === "number" ? "ms" : ""}`
          : "";
      const isPlain = Object.keys(action).every((field) => ["at", "do", "target", "for"].includes(field));
      return id && isPlain ? `broker ${action.do} ${id}${lasting}` : null;
    }
    default:
      return null;
  }
}

type Of<Verb> = Extract<LiveAction, { do: Verb }>;

function configCommand({ topic, target, config, remove }: Of<"set-config">): string | null {
  const [, id] = /^broker-(\d+)$/.exec(String(target)) ?? [];
  if (target !== undefined && target !== "brokers" && !id) return null;
  const added = Object.entries(config ?? {}).map(
    ([name, value]) => `${name}=${String(value).includes(",") ? `[${value}]` : value}`,
  );
  const name = topic ?? id;
  return tool(
    "configs",
    ...["--alter", "--entity-type", topic ? "topics" : "brokers"],
    ...(name ? ["--entity-name", name] : ["--entity-default"]),
    ...flag("add-config", added.length > 0 && added.join(",")),
    ...flag("delete-config", remove?.join(",")),
  );
}

function producerCommand(
  { producer, topic: named, records }: Of<"produce">,
  { producers }: Scenario,
): string | null {
  const topic = named ?? producers?.find(({ name }) => name === producer)?.topic;
  if (!records || !topic) return null;
  const texts = records.flatMap(({ key, value }) => [key ?? "", value ?? ""]);
  const hasKeys = records.some(({ key }) => typeof key === "string");
  const hasNulls = records.some(({ key, value }) => value === null || (hasKeys && typeof key !== "string"));
  const separator = [":", "=", "|", "~"].find((each) => records.every(({ key }) => !key?.includes(each)));
  const marker = ["NULL", "<null>"].find((each) => !texts.includes(each));
  if (!separator || !marker || texts.some((text) => /[\r\n]/.test(text))) return null;
  const lines = records.map(
    ({ key, value }) => `${hasKeys ? `${key ?? marker}${separator}` : ""}${value ?? marker}`,
  );
  const source = lines.length === 1 && !lines[0].startsWith("-") ? ["echo"] : ["printf", "%s\\n"];
  const reader = {
    ...(hasKeys && { "parse.key": true, "key.separator": separator }),
    ...(hasNulls && { "null.marker": marker }),
  };
  return `${join([...source, ...lines])} | ${tool("console-producer", "--topic", topic, ...pairs("property", reader))}`;
}

function consumerCommand(action: Of<"add-group" | "add-consumer">, { groups }: Scenario): string | null {
  const name = "name" in action ? action.name : action.group;
  const own = action.do === "add-consumer" ? action : undefined;
  const program = "topics" in action && action.topics ? action : groups?.find((group) => group.name === name);
  const { topics = [], config } = program ?? {};
  const { "auto.offset.reset": reset, "client.id": id, ...others } = config ?? {};
  const from = own?.assign?.from;
  if (topics.length === 0 || typeof from === "object") return null;
  const isFromBeginning = reset === "earliest" && !own?.assign;
  return tool(
    "console-consumer",
    ...(topics.length === 1 ? ["--topic", topics[0]] : ["--include", topics.join("|")]),
    ...(own?.assign ? ["--partition", own.assign.partition, "--offset", from] : ["--group", name]),
    isFromBeginning && "--from-beginning",
    ...flag("max-messages", own?.maxMessages),
    ...pairs("consumer-property", {
      ...(reset && !isFromBeginning && { "auto.offset.reset": reset }),
      ...(id && id !== "console-consumer" && { "client.id": id }),
      ...others,
    }),
  );
}

function offsetsCommand(action: Of<"reset-offsets" | "delete-offsets">, { groups }: Scenario): string | null {
  const { group, partitions, topics = groups?.find(({ name }) => name === group)?.topics } = action;
  const scope = (partitions?.map((name) => name.replace(/-(\d+)$/, ":$1")) ?? topics ?? []).flatMap(
    (each) => ["--topic", each],
  );
  if (action.do === "delete-offsets")
    return tool("consumer-groups", "--delete-offsets", "--group", group, ...scope);
  const { to } = action;
  if (typeof to === "object" && "time" in to) return null;
  const target =
    typeof to === "string"
      ? [`--to-${to}`]
      : typeof to === "number"
        ? ["--to-offset", to]
        : ["--shift-by", to.shift];
  return tool("consumer-groups", "--reset-offsets", "--group", group, ...scope, ...target, "--execute");
}
