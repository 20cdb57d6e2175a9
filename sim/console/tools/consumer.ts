// kafka-console-consumer: its flags.

import { Random } from "../../kernel/random.ts";
import { isInternalTopic } from "../../protocol/topic-partition.ts";
import { type Context, catching, patternOf } from "../command.ts";
import { Refusal, UsageError } from "../failures.ts";
import type { Options } from "../options.ts";
import { clientSettings, propertiesIn, type Settings } from "../settings.ts";
import type { Tool } from "../tool.ts";
import { checkTopicName, topicNames } from "./entities.ts";
import { type Format, formatOf } from "./formatter.ts";

export interface ConsumerSetup {
  group: string;
  topics: string[];
  config: Record<string, string>;
  assign?: { partition: number; from: "earliest" | "latest" | number };
  maxMessages?: number;
  timeoutMs: number | null;
  format: Format;
}

export const consumer: Tool<ConsumerSetup> = {
  name: "kafka-console-consumer",
  summary: "Print the records of a topic as they come. Ctrl-C ends it.",
  examples: [
    "--topic orders --from-beginning",
    "--topic orders --group billing --property print.key=true --property print.partition=true",
    "--topic orders --partition 0 --offset 2 --max-messages 1",
  ],
  flags: `bootstrap-server= topic= include= group= from-beginning partition= offset= max-messages= timeout-ms= isolation-level=
    property= formatter= formatter-config= key-deserializer= value-deserializer= consumer-property= consumer.config=`,
  notSimulated: {
    "skip-message-on-error": "Every record here can be printed. Leave it out.",
    "enable-systest-events": "It is for Kafka's own tests. Leave it out.",
  },
  renamed: {
    zookeeper: "bootstrap-server",
    "new-consumer": null,
    whitelist: "include",
    "command-property": "consumer-property",
    "command-config": "consumer.config",
    "formatter-property": "property",
  },
  main(options, context) {
    checkFlags(options);
    const given = new Map([
      ...propertiesIn(options.text("consumer.config"), context),
      ...options.pairs("consumer-property"),
    ]);
    const group = groupIn(options, given);
    const reset = given.get("auto.offset.reset") ?? "earliest";
    if (options.has("from-beginning") && reset !== "earliest") {
      context.err(
        `Can't simultaneously specify --from-beginning and 'auto.offset.reset=${reset}', please remove one option`,
      );
      return 1;
    }
    let setup: ConsumerSetup | undefined;
    const status = catching(
      () => {
        setup = setupOf(options, group, given, context);
      },
      (exception) => {
        context.err("ERROR Unknown error when running consumer: ");
        context.err(String(exception));
        return 1;
      },
    );
    return setup ?? status;
  },
};

function checkFlags(options: Options): void {
  if (options.among("topic", "include").length !== 1)
    throw new UsageError("Exactly one of --include/--topic is required. ");
  if (options.has("partition") && !options.has("topic"))
    throw new UsageError("The topic is required when partition is specified.");
  if (options.has("offset") && !options.has("partition"))
    throw new UsageError("The partition is required when offset is specified.");
  if (options.has("offset") && options.has("from-beginning"))
    throw new UsageError("Options from-beginning and offset cannot be specified together.");
  options.require("bootstrap-server");
}

/** Takes `group.id` out of the settings. */
function groupIn(options: Options, given: Settings): string | undefined {
  const [group, other] = new Set(
    [options.text("group"), given.get("group.id")].filter((name) => name !== undefined),
  );
  given.delete("group.id");
  if (other !== undefined) {
    throw new UsageError(
      `The group ids provided in different places (directly using '--group', via '--consumer-property', or via '--consumer.config') do not match. Detected group ids: '${group}', '${other}'`,
    );
  }
  if (group !== undefined && options.has("partition"))
    throw new UsageError("Options group and partition cannot be specified together.");
  return group;
}

function setupOf(
  options: Options,
  group: string | undefined,
  given: Settings,
  context: Context,
): ConsumerSetup {
  const from = startIn(options);
  const format = formatOf(options, context);
  if (options.has("isolation-level")) given.set("isolation.level", options.text("isolation-level") as string);
  const defaults = {
    "client.id": "console-consumer",
    ...(options.has("from-beginning") && {
      "auto.offset.reset": context.run.cluster.rules.zooKeeperConsumer ? "smallest" : "earliest",
    }),
    // A group that nobody will name again has no use for its offsets.
    ...(group === undefined && { "enable.auto.commit": "false" }),
  };
  const partition = options.integer("partition");
  const maxMessages = options.integer("max-messages") ?? -1;
  const timeoutMs = options.integer("timeout-ms") ?? -1;
  const topics = topicsIn(options, context);
  const count = context.run.metadata.topics.get(topics[0])?.partitions.length;
  if (partition !== undefined && count !== undefined && partition >= count)
    context.note(`${topics[0]} has no partition ${partition}. Kafka's tool waits for it too.`);
  return {
    group: group ?? unusedGroup(context),
    topics,
    config: clientSettings("consumer", defaults, given, context),
    ...(partition !== undefined && { assign: { partition, from } }),
    ...(maxMessages !== -1 && { maxMessages: Math.max(0, maxMessages) }),
    timeoutMs: timeoutMs < 0 ? null : timeoutMs,
    format,
  };
}

function startIn(options: Options): "earliest" | "latest" | number {
  const text = options.text("offset") ?? (options.has("from-beginning") ? "earliest" : "latest");
  const word = text.toLowerCase();
  if (word === "earliest" || word === "latest") return word;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UsageError(
    `The provided offset value '${text}' is incorrect. Valid values are 'earliest', 'latest', or a non-negative long.`,
  );
}

function topicsIn(options: Options, { run, note }: Context): string[] {
  const topic = options.text("topic");
  if (topic !== undefined) {
    checkTopicName(topic);
    if (isInternalTopic(topic))
      throw new Refusal(
        `Reading ${topic} is not simulated. kafka-consumer-groups --describe shows the commits.`,
      );
    return [topic];
  }
  const pattern = patternOf(options.text("include") as string);
  const topics = topicNames(run).filter((name) => !isInternalTopic(name) && pattern?.test(name));
  if (topics.length === 0)
    throw new Refusal(
      "--include matches no topic, and waiting for one is not simulated. Create the topic first.",
    );
  note(`It reads ${topics.join(", ")}. A topic that --include comes to match later is not picked up here.`);
  return topics;
}

function unusedGroup({ run }: Context): string {
  const { groups } = run.cluster;
  const random = new Random(run.plan.seed, "console-consumer", groups.length);
  for (;;) {
    const name = `console-consumer-${random.below(100_000)}`;
    if (!groups.some((group) => group.name === name)) return name;
  }
}
