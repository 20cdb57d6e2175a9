// The data that topics hold at time 0.

import { sumOf } from "../../kernel/collections.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import { byteSize, listed } from "../../kernel/wording.ts";
import { storedCodec } from "../../protocol/compression.ts";
import { topicConfigOf } from "../../protocol/settings/index.ts";
import type { ParsedScenario } from "../schema/scenario.ts";
import type { ClusterPlan, ExistingData } from "./cluster-plan.ts";
import { sizeSettingsOf } from "./compression.ts";
import type { Planning } from "./planning.ts";
import { usualRecordBytes } from "./record-bytes.ts";

/** For a topic that no producer writes to. */
const DEFAULT_RECORD_BYTES = 1000;
/** Kafka's default retention. It stands in where a topic keeps its records for longer, or for good. */
const OLDEST_US = 7 * 86_400 * SECOND;

export function planExisting(
  { problems, assumed }: Planning,
  scenario: ParsedScenario,
  {
    topics,
    producers,
    groups,
    brokerConfig,
  }: Omit<ClusterPlan, "existing" | "offsetsTopic" | "transactionLog">,
): Map<string, ExistingData> {
  const all = new Map<string, ExistingData>();
  if (scenario.topics.every(({ existing }) => existing === undefined)) return all;
  const writers = new Map(
    producers
      .filter(({ addedUs }) => addedUs === undefined)
      .flatMap((each) => each.topics.map(({ name }) => [name, each] as const)),
  );
  const settingsOf = sizeSettingsOf({ topics, brokerConfig });
  const recordBytesOf = (topic: string, partitions: number) => {
    const writer = writers.get(topic);
    if (!writer) return DEFAULT_RECORD_BYTES;
    const codec = storedCodec(settingsOf(topic).codec, writer.config["compression.type"]);
    return Math.max(1, Math.round(usualRecordBytes(writer, codec, partitions)));
  };
  const planned = new Map(topics.map((topic) => [topic.name, topic]));
  for (const [index, { name, existing = 0 }] of scenario.topics.entries()) {
    const { partitions = 0, config = {} } = planned.get(name) ?? {};
    const bytes =
      typeof existing === "number" ? Array(partitions).fill(Math.round(existing / partitions)) : existing;
    if (bytes.length !== partitions) {
      problems.add(
        ["topics", index, "existing"],
        `${name} has ${partitions} partitions, and this lists ${bytes.length}. Give a size for each, or one for the whole topic.`,
      );
    }
    if (bytes.every((each) => each === 0)) continue;
    const { "retention.ms": retentionMs, "cleanup.policy": policy } = topicConfigOf(brokerConfig, config);
    if (policy.includes("compact") && groups.some(({ mirror }) => mirror?.topics.has(name))) {
      problems.add(
        ["topics", index, "existing"],
        "Existing records have no keys in the model, so a mirror cannot copy them to a compacted topic. Remove this, or the mirror.",
      );
    }
    all.set(name, {
      bytes,
      recordBytes: recordBytesOf(name, partitions),
      ageUs: Math.min(OLDEST_US, policy.includes("delete") ? retentionMs * MS : Infinity),
    });
  }
  if (all.size > 0)
    assumed.add(
      "Existing data was written at an even pace over its topic's retention, or over 7 days at most, and is not in the page cache.",
    );

  const backfilling = groups.filter(
    ({ caughtUp, mirror, config, topics }) =>
      !caughtUp &&
      !mirror &&
      config["auto.offset.reset"] === "earliest" &&
      topics.some((name) => all.has(name)),
  );
  for (const { name, topics } of backfilling.slice(0, 3)) {
    const bytes = sumOf(topics, (topic) => sumOf(all.get(topic)?.bytes ?? [], (each) => each));
    assumed.add(
      `${name} is new, and begins with the ${byteSize(bytes)} in ${listed(topics)}. If it has read that, set "caughtUp": true.`,
    );
  }
  return all;
}
