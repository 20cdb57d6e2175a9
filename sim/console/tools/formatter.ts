// How the console consumer prints a record, as Kafka's DefaultMessageFormatter does.

import { MS } from "../../kernel/time.ts";
import { type RecordBatch, senderOf } from "../../protocol/records.ts";
import { type Context, EPOCH_MS } from "../command.ts";
import { Refusal } from "../failures.ts";
import type { Options } from "../options.ts";
import { propertiesIn } from "../settings.ts";

/** In the order of printing. */
const FIELDS = ["timestamp", "partition", "offset", "delivery", "epoch", "headers", "key", "value"] as const;
const TEXTS = {
  "key.separator": "\t",
  "line.separator": "\n",
  "null.literal": "null",
  "headers.separator": ",",
};

export interface Format {
  fields: (typeof FIELDS)[number][];
  texts: typeof TEXTS;
}

export function formatOf(options: Options, context: Context): Format {
  if (!(options.text("formatter") ?? ".DefaultMessageFormatter").endsWith(".DefaultMessageFormatter"))
    throw new Refusal("Only Kafka's default --formatter is simulated. Leave it out.");
  const given = new Map([
    ...propertiesIn(options.text("formatter-config"), context),
    ...["key", "value"].flatMap((part) =>
      options.all(`${part}-deserializer`).map((name) => [`${part}.deserializer`, name] as const),
    ),
    ...options.pairs("property"),
  ]);
  for (const [name, value] of given) {
    const isDeserializer = name.endsWith(".deserializer");
    if (isDeserializer && !value.endsWith(".StringDeserializer"))
      throw new Refusal(
        `Keys and values are text here, so the only ${name} that is simulated is StringDeserializer.`,
      );
    if (!isDeserializer && !Object.hasOwn(TEXTS, name) && !FIELDS.some((field) => name === `print.${field}`))
      context.note(
        `${name} is no property of the formatter, and Kafka's tool passes over it too. A consumer's setting goes after --consumer-property.`,
      );
  }
  return {
    fields: FIELDS.filter(
      (field) => (given.get(`print.${field}`)?.trim().toLowerCase() ?? String(field === "value")) === "true",
    ),
    texts: Object.fromEntries(
      Object.entries(TEXTS).map(([name, usual]) => [name, given.get(name) ?? usual]),
    ) as typeof TEXTS,
  };
}

/** The record `index` places into a batch, with the separator that ends it. */
export function recordText(batch: RecordBatch, index: number, { fields, texts }: Format): string {
  const { stream, tp, first, baseOffset } = batch;
  const record = first + index;
  const value = stream?.value(record);
  const parts = {
    timestamp: `CreateTime:${EPOCH_MS + Math.floor(batch.timestampUs(index) / MS)}`,
    partition: `Partition:${tp.partition}`,
    offset: `Offset:${baseOffset + index}`,
    delivery: "Delivery:NOT_PRESENT",
    // Kafka's tool copies each record without its epoch.
    epoch: "Epoch:NOT_PRESENT",
    headers: "NO_HEADERS",
    key: stream?.key(record),
    // A record that the scenario generates has a size, and no content.
    value: stream && value === undefined ? `<record ${record} of ${senderOf(stream)} to ${tp.name}>` : value,
  };
  const line = fields.map((field) => parts[field] ?? texts["null.literal"]).join(texts["key.separator"]);
  return fields.length > 0 ? line + texts["line.separator"] : "";
}
