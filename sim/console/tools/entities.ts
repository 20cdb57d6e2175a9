// The topics and the settings that Kafka's tools would find.

import { entryOf } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import { lookUpSetting } from "../../protocol/settings/lookup.ts";
import { OFFSETS_TOPIC } from "../../protocol/topic-partition.ts";
import { kafkaError } from "../failures.ts";
import type { LiveRun } from "../live-run.ts";
import type { Settings } from "../settings.ts";

/** In order. The model has the offsets topic from the start, but Kafka makes it when the first group needs it. */
export function topicNames({ metadata, cluster, nowMs }: LiveRun): string[] {
  const hasGroups = cluster.groups.some(({ addedUs = -1 }) => addedUs < nowMs * MS);
  return [...metadata.topics.keys()].filter((name) => hasGroups || name !== OFFSETS_TOPIC).sort();
}

const LONGEST_NAME = 249;

export function checkTopicName(name: string): void {
  const objection =
    (name === "" && "the empty string is not allowed") ||
    ((name === "." || name === "..") && `'${name}' is not allowed`) ||
    (name.length > LONGEST_NAME &&
      `the length of '${name}' is longer than the max allowed length ${LONGEST_NAME}`) ||
    (/[^\w.-]/.test(name) &&
      `'${name}' contains one or more characters other than ASCII alphanumerics, '.', '_' and '-'`);
  if (objection) throw kafkaError("InvalidTopic", `Topic name is invalid: ${objection}`);
}

/**
 * The simulated cluster holds only the settings that it acts on, so the others are read from the scenario. The
 * keys are "topic NAME", "broker ID", and "broker " for the default of all brokers.
 */
export function unmodelledSettings(run: LiveRun): Map<string, Settings> {
  const { topics = [], timeline = [] } = run.scenario;
  const all = new Map<string, Settings>();
  const change = (scope: "topic" | "broker", owner: string, config: object = {}, remove: string[] = []) => {
    const own = entryOf(all, `${scope} ${owner}`, () => new Map());
    for (const name of remove) own.delete(name);
    for (const [name, value] of Object.entries(config))
      if (lookUpSetting(scope, name, run.cluster.release).kind === "unmodelled") own.set(name, String(value));
  };
  for (const { name, config } of topics) change("topic", name, config);
  for (const action of run.played()) {
    const entry = action.cluster === "" ? timeline[action.entry ?? -1] : undefined;
    if (entry?.do === "delete-topic") all.delete(`topic ${entry.topic}`);
    if (entry?.do === "create-topic") change("topic", entry.topic, entry.config);
    if (entry?.do !== "set-config") continue;
    const brokers = [entry.target ?? ""].flat().map((target) => target.replace(/^broker(-|s$)/, ""));
    for (const owner of entry.topic ? [entry.topic] : brokers)
      change(entry.topic ? "topic" : "broker", owner, entry.config, entry.remove);
  }
  return all;
}
