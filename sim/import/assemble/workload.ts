// The traffic. Settings say nothing about it, so a topic whose traffic was not measured gets a modest amount.

import { groupedBy, sumOf } from "../../kernel/collections.ts";
import { counted } from "../../kernel/wording.ts";
import { defaultsOf } from "../../protocol/settings/index.ts";
import { limits } from "../../scenario/schema/limits.ts";
import type { Scenario } from "../../scenario/schema/scenario.ts";
import { type Inventory, someOf } from "../inventory.ts";
import { measuredLoad } from "../readings/load.ts";
import { quotasOf } from "../readings/quotas.ts";
import type { Brokers } from "./brokers.ts";
import { importClients } from "./clients.ts";
import type { ConfigFilter } from "./configs.ts";
import type { ScenarioTopic } from "./topics.ts";

/** A producer sends a record a second to each partition, within these bounds. */
const LEAST_RATE = 20;
const MOST_RATE = 500;
/** However many topics there are, each gets a record this often. */
const SLOWEST_SECONDS = 20;
const RECORD_SIZE = "1KB";
const WRITING_SECONDS = 56;

/** Brokers write to this themselves, with acks=all. */
const isKafkasOwn = ({ name }: ScenarioTopic) => name === "__share_group_state";

export function assembleWorkload(
  inventory: Inventory,
  filter: ConfigFilter,
  brokers: Brokers,
  all: ScenarioTopic[],
): Pick<Scenario, "duration" | "producers" | "groups" | "quotas"> {
  const namesOf = (some: ScenarioTopic[]) => some.map(({ name }) => name);
  const ofUsers = all.filter((topic) => !isKafkasOwn(topic));
  const { producers, groups } = importClients(
    inventory,
    filter,
    namesOf(ofUsers),
    namesOf(all.filter(isKafkasOwn)),
  );
  const defaultCount = Number(brokers.brokerConfig["num.partitions"] ?? 1);
  const partitions = new Map(
    all.map((each) => [each.name, each.assignment?.length ?? each.partitions ?? defaultCount]),
  );
  const start = secondsUntilReady(groups, brokers, filter);
  const seconds = start + WRITING_SECONDS;
  const unmeasured = namesOf(all).filter((name) => !inventory.topics.get(name)?.traffic);
  if (unmeasured.length > 0) {
    const read = inventory.runningGroups.length > 0 ? "" : ", and groups read them";
    inventory.note(
      "assumed",
      `Producers write ${LEAST_RATE} or more keyed records of ${RECORD_SIZE} a second${read}, over ${counted(unmeasured.length, "topic")}: ${someOf(unmeasured, 5)}. Put in your own traffic before you trust the latencies.`,
    );
  }
  const writers = groupedBy(
    producers.flatMap(({ topics }) => topics),
    (topic) => topic,
  );
  const allNames = namesOf(all);
  const hasData = all.some(({ existing }) => existing !== undefined);
  if (hasData && groups.length > 0) inventory.note("assumed", "Every group starts with no lag.");
  return {
    duration: seconds === 60 ? "1m" : `${seconds}s`,
    producers: producers.map(({ name, topics, client, config }) => {
      const counts = topics.map((topic) => partitions.get(topic) ?? 1);
      const wanted = Math.min(
        sumOf(counts, (count) => count),
        MOST_RATE,
      );
      return {
        name,
        ...(topics.length > 1 ? { topics } : { topic: topics[0] }),
        rate: Math.max(LEAST_RATE, wanted, Math.ceil(topics.length / SLOWEST_SECONDS)),
        recordSize: RECORD_SIZE,
        ...measuredLoad(inventory, { topics, config }, (topic) => writers.get(topic)?.length ?? 1),
        keys: keysFor(counts, producers.length),
        start: `${start}s`,
        ...(client && { client }),
        ...(config && { config }),
      };
    }),
    groups: groups.map(({ name, ...rest }) => ({
      name,
      topics: rest.topics ?? allNames.filter((topic) => topic !== rest.writesTo?.topic),
      ...(hasData && { caughtUp: true }),
      ...rest,
    })),
    ...quotasOf(
      inventory,
      producers,
      groups.map((group) => ({ topics: allNames, ...group })),
    ),
  };
}

/** Keys spread even a low rate over all partitions, and a compacted topic refuses records without a key. */
function keysFor(partitionCounts: number[], producers: number): number {
  const most = partitionCounts.reduce((a, b) => Math.max(a, b));
  return Math.floor(Math.min(Math.max(100, 10 * most), 10_000, limits.keys / producers));
}

/** A group that starts at the latest offset would miss what is written before it has formed. */
function secondsUntilReady(
  groups: ReturnType<typeof importClients>["groups"],
  { brokerConfig, list }: Brokers,
  { release }: ConfigFilter,
): number {
  const longest = (name: "group.initial.rebalance.delay.ms" | "group.consumer.heartbeat.interval.ms") =>
    Math.max(
      ...list.map(({ config }) =>
        Number(config?.[name] ?? brokerConfig[name] ?? defaultsOf("broker", release)[name]),
      ),
    );
  const waits = groups.map(({ consumers = 1, config }) => {
    const isClassic = String(config?.["group.protocol"]).toLowerCase() !== "consumer";
    // Members that join after the first make the coordinator wait again.
    const rounds = consumers > 1 ? 2 : 1;
    return (
      rounds *
      longest(isClassic ? "group.initial.rebalance.delay.ms" : "group.consumer.heartbeat.interval.ms")
    );
  });
  return Math.max(3, Math.ceil(Math.max(...waits) / 1000)) + 1;
}
