// kafka-console-producer: its flags, and how it reads a line.

import type { GivenRecord } from "../../protocol/records.ts";
import { isInternalTopic } from "../../protocol/topic-partition.ts";
import { type Context, catching } from "../command.ts";
import { JavaException, Refusal, UsageError } from "../failures.ts";
import { OptionException, type Options } from "../options.ts";
import { clientSettings, propertiesIn } from "../settings.ts";
import type { Tool } from "../tool.ts";
import { checkTopicName } from "./entities.ts";

export interface ProducerSetup {
  topic: string;
  config: Record<string, string>;
  isSync: boolean;
  /** Null unless each line starts with a key. */
  keySeparator: string | null;
  nullMarker: string | null;
  ignoresErrors: boolean;
}

/** The producer's setting behind each flag. Of two flags for one setting, the later wins. */
const SETTING_OF = {
  timeout: "linger.ms",
  "request-required-acks": "acks",
  "request-timeout-ms": "request.timeout.ms",
  "message-send-max-retries": "retries",
  "retry-backoff-ms": "retry.backoff.ms",
  "socket-buffer-size": "send.buffer.bytes",
  "max-memory-bytes": "buffer.memory",
  "batch-size": "batch.size",
  "max-partition-memory-bytes": "batch.size",
  "metadata-expiry-ms": "metadata.max.age.ms",
  "max-block-ms": "max.block.ms",
};

/** Where the tool's defaults are not the producer's. */
const DEFAULTS = {
  "client.id": "console-producer",
  "linger.ms": "1000",
  "request.timeout.ms": "1500",
  retries: "3",
  "send.buffer.bytes": "102400",
};

const READER_PROPERTIES = ["parse.key", "key.separator", "null.marker", "ignore.error", "parse.headers"];

export const producer: Tool<ProducerSetup> = {
  name: "kafka-console-producer",
  summary: "Send each line of the input to a topic. Ctrl-D or Ctrl-C ends it.",
  examples: ["--topic orders", "--topic orders --property parse.key=true --property key.separator=:"],
  flags: `bootstrap-server= topic= property= reader-config= producer-property= producer.config= sync compression-codec=?
    ${Object.keys(SETTING_OF).join("= ")}=`,
  notSimulated: { "line-reader": "Each line is one record." },
  renamed: {
    "broker-list": "bootstrap-server",
    "command-property": "producer-property",
    "command-config": "producer.config",
    "reader-property": "property",
  },
  main(options, context) {
    options.require("topic");
    if (!options.text("bootstrap-server"))
      throw new UsageError("Error while validating the bootstrap address");
    let setup: ProducerSetup | undefined;
    const status = catching(
      () => {
        setup = setupOf(options, context);
      },
      (exception) => {
        context.err(exception instanceof OptionException ? exception.message : String(exception));
        return 1;
      },
    );
    return setup ?? status;
  },
};

function setupOf(options: Options, context: Context): ProducerSetup {
  const topic = options.text("topic") as string;
  checkTopicName(topic);
  if (isInternalTopic(topic)) throw new Refusal(`Writing to ${topic} is not simulated. Name another topic.`);
  const reader = new Map([
    ...propertiesIn(options.text("reader-config"), context),
    ...options.pairs("property"),
  ]);
  const isOn = (name: string) => reader.get(name)?.trim().toLowerCase() === "true";
  if (isOn("parse.headers")) throw new Refusal("Headers are not simulated. Leave out parse.headers.");
  for (const name of [...reader.keys()].filter((each) => !READER_PROPERTIES.includes(each)))
    context.note(
      `${name} is no property of the line reader, and Kafka's tool passes over it too. A producer's setting goes after --producer-property.`,
    );
  if (reader.has("key.separator") && !isOn("parse.key"))
    context.note(
      "Without --property parse.key=true the whole line is the value, whatever key.separator says.",
    );

  const given = new Map([
    ...propertiesIn(options.text("producer.config"), context),
    ...options.pairs("producer-property"),
  ]);
  if (given.has("transactional.id"))
    throw new Refusal("The console producer begins no transaction. Leave out transactional.id.");
  if (given.delete("compression.type"))
    context.note("Kafka's tool overrules compression.type. Use --compression-codec.");
  if (options.has("compression-codec"))
    given.set("compression.type", options.text("compression-codec") || "gzip");
  for (const [flag, name] of Object.entries(SETTING_OF)) {
    if (options.has(flag))
      given.set(name, String(name === "acks" ? options.text(flag) : options.integer(flag)));
  }
  return {
    topic,
    config: clientSettings("producer", DEFAULTS, given, context),
    isSync: options.has("sync"),
    keySeparator: isOn("parse.key") ? (reader.get("key.separator") ?? "\t") : null,
    nullMarker: reader.get("null.marker") ?? null,
    ignoresErrors: isOn("ignore.error"),
  };
}

export function recordOf(
  line: string,
  lineNumber: number,
  { keySeparator, nullMarker, ignoresErrors }: ProducerSetup,
): GivenRecord {
  const orNull = (text: string) => (text === nullMarker ? null : text);
  const at = keySeparator === null ? -1 : line.indexOf(keySeparator);
  if (keySeparator !== null && at >= 0)
    return { key: orNull(line.slice(0, at)), value: orNull(line.slice(at + keySeparator.length)) };
  if (keySeparator === null || ignoresErrors) return { key: null, value: orNull(line) };
  throw new JavaException(
    "org.apache.kafka.common.KafkaException",
    `No key separator found on line number ${lineNumber}: '${line}'`,
  );
}
