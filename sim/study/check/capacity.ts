// Whether the brokers that a failure leaves can carry the load, and how long a replaced broker takes to fill.

import { distinct, entryOf, highest, sumOf } from "../../kernel/collections.ts";
import { SECOND } from "../../kernel/time.ts";
import {
  agreeing,
  byteSize,
  counted,
  namedOrCounted,
  percent,
  roughSpan,
  sentences,
} from "../../kernel/wording.ts";
import { HIGHEST_TYPICAL_RATIO } from "../../protocol/compression.ts";
import { topicConfigOf } from "../../protocol/settings/index.ts";
import type { TopicPlan } from "../../scenario/plan/cluster-plan.ts";
import { usualRecordBytes } from "../../scenario/plan/record-bytes.ts";
import { limits } from "../../scenario/schema/limits.ts";
import { formatMicroseconds } from "../../scenario/schema/quantities.ts";
import { groupsFormedUs } from "../judge/costs.ts";
import type { Caveat } from "../judge/promises.ts";
import { sessionEndUs } from "../judge/timeouts.ts";
import { resultsOf, type Work } from "../work.ts";
import { busiestOfEachKind } from "./busiest.ts";
import type { Rebuild, SurvivorsLoad } from "./capacity-runs.ts";
import { type Domain, describeDomain, serversOf } from "./domains.ts";
import { withClientsOutside } from "./failure-modes.ts";
import { type Cluster, type Subject, withoutProbes } from "./subject.ts";
import type { CapacityAnswer } from "./summary.ts";

/** Queues grow without bound well before a resource is busy all the time. */
const FULL_SHARE = 0.95;
const WARM_UP_US = 2 * SECOND;
const SURVIVORS_US = 4 * SECOND;
/** Followers copy megabytes at a time, so a slow broker needs longer to show its rate. */
const REBUILD = { bytes: 500e6, leastUs: 12 * SECOND, mostUs: 60 * SECOND };
/** Of a link or a disk. */
const NEGLIGIBLE_SHARE = 0.02;

interface Answers {
  answers: CapacityAnswer[];
  caveats: Caveat[];
}

/** `rebuilds` adds the runs that only inform, and cannot change a promise. */
export function* capacityOf(
  subjects: readonly Subject[],
  { rebuilds }: { rebuilds: boolean },
): Work<Answers> {
  const several = subjects.filter(({ cluster }) => cluster.brokers.length > 1);
  const losses = several.filter(({ loads }) => loads.size > 0).map(lossOf);
  const replacements = rebuilds
    ? several.flatMap((each) => (each.isAfterTimeline ? [] : replacementOf(each)))
    : [];
  const results = yield* resultsOf(
    "Measuring capacity",
    [...losses, ...replacements].map(({ task }) => task),
  );
  const survivors = losses.map((loss, index) => survivorsAnswer(loss, results[index] as SurvivorsLoad));
  const uncompressed = yield* withoutAssumedRatios(losses, results as SurvivorsLoad[]);
  return {
    answers: [
      ...survivors.map(({ answer }) => answer),
      ...replacements.map((each, index) => rebuildAnswer(each, results[losses.length + index] as Rebuild)),
    ],
    caveats: [
      ...survivors.flatMap(({ caveats }) => caveats),
      ...uncompressed,
      ...subjects.flatMap(fullDisks),
    ],
  };
}

/** The domain is killed at once, and the producers start when the cluster is over it, so that no backlog is measured. */
function afterLosing(subject: Subject, domain: Domain): { scenario: Cluster; loadedUs: number } {
  const { cluster } = subject;
  const loadedUs = Math.ceil((sessionEndUs(cluster) + groupsFormedUs(cluster)) / SECOND) * SECOND;
  const scenario = withClientsOutside(withoutProbes(subject), [domain], cluster) as Cluster;
  return {
    loadedUs,
    scenario: {
      ...scenario,
      producers: scenario.producers.map((each) => ({ ...each, start: formatMicroseconds(loadedUs) })),
      timeline: [{ at: "500ms", do: "kill", target: serversOf(domain, cluster) }],
    },
  };
}

function lossOf(subject: Subject) {
  const [broker, rack] = busiestOfEachKind(subject);
  const { brokers } = subject.cluster;
  const domain = rack && brokers.some((each) => each.rack !== brokers[0].rack) ? rack : broker;
  const { scenario, loadedUs } = afterLosing(subject, domain);
  const fromUs = loadedUs + WARM_UP_US;
  const duration = formatMicroseconds(fromUs + SURVIVORS_US);
  return {
    subject,
    domain,
    task: { do: "measure-survivors", scenario: { ...scenario, duration }, fromUs } as const,
  };
}

function survivorsAnswer(
  { subject, domain }: ReturnType<typeof lossOf>,
  { busiest, isWhole }: SurvivorsLoad,
) {
  const { cluster, prefix, loads, isAfterTimeline } = subject;
  const { broker, resource, share } = busiest;
  const lost = prefix + describeDomain(domain, cluster.quorum.mode);
  const without = `Without ${lost}${isAfterTimeline ? ", after the timeline's changes" : ""}`;
  const carries = share < FULL_SHARE && (isWhole || null);
  const use = `${prefix}${broker}'s ${resource}, at ${share < 0.01 ? "under 1%" : percent(share)}`;
  const text =
    carries === null
      ? `${without}, some partitions take no writes, so the other brokers were not tried under the whole load.`
      : `${without}, the other brokers ${carries ? "carry" : "cannot carry"} the load. The busiest part is ${use}.`;
  const topics = [...loads.keys()].map((topic) => prefix + topic);
  const doubt = `${without}, the load needs more than the brokers have: ${use}. The runs are too short to show what follows.`;
  return {
    answer: { question: "survivors", lost, carries, busiestShare: Number(share.toFixed(3)), text } as const,
    caveats: carries === false ? [{ text: doubt, promises: ["writable", "readable"], topics } as const] : [],
  };
}

/** Where the survivors carry the load by a ratio that was only assumed, they are tried with data that does not compress. */
function* withoutAssumedRatios(
  losses: ReturnType<typeof lossOf>[],
  results: SurvivorsLoad[],
): Work<Caveat[]> {
  const suspect = losses.flatMap((loss, index) => {
    const guessed = loss.subject.flows.filter(({ producer, storedAs }) => {
      return (
        !producer.isRatioGiven && (storedAs !== "none" || producer.config["compression.type"] !== "none")
      );
    });
    const { share } = results[index].busiest;
    const names = distinct(guessed.map(({ producer }) => producer.name));
    const mayFill = share < FULL_SHARE && share * HIGHEST_TYPICAL_RATIO >= FULL_SHARE / 2;
    return names.length > 0 && mayFill ? { ...loss, names } : [];
  });
  if (suspect.length === 0) return [];
  const tasks = suspect.map(({ task, names }) => {
    // A pipeline's records compress as those that it reads do.
    const hasPipeline = task.scenario.groups.some(({ name, writesTo }) => writesTo && names.includes(name));
    const producers = task.scenario.producers.map((each) =>
      hasPipeline || names.includes(each.name) ? { compressionRatio: 1, ...each } : each,
    );
    return { ...task, scenario: { ...task.scenario, producers } };
  });
  const again = yield* resultsOf("Measuring capacity", tasks);
  return suspect.flatMap((loss, index) => {
    const { answer, caveats } = survivorsAnswer(loss, again[index] as SurvivorsLoad);
    const text = `Without ${answer.lost}, the other brokers carry the load only if the records of ${namedOrCounted(loss.names, "producer")} compress well. Give ${agreeing(loss.names, "its", "their")} compressionRatio.`;
    return caveats.map((caveat) => ({ ...caveat, text }));
  });
}

/** Each partition's size: as given, or else what its producers write while retention keeps it. Null if neither is known. */
function sizesOf(
  { existing, loads, cluster }: Subject,
  { name, partitions, config }: TopicPlan,
): readonly number[] | null {
  const given = existing.get(name);
  if (given) return given.bytes;
  const own = topicConfigOf(cluster.brokerConfig, config);
  const rate = (loads.get(name)?.bytes ?? 0) / partitions;
  const bytes = Math.min((rate * own["retention.ms"]) / 1000, own["retention.bytes"]);
  const isKnown = rate > 0 && bytes <= limits.existingBytes && !own["cleanup.policy"].includes("compact");
  return isKnown ? Array(partitions).fill(Math.ceil(bytes)) : null;
}

/** The bytes that each broker holds, of the partitions that pass the test. */
function bytesByBroker(
  { placement }: Subject,
  sizes: Iterable<readonly [string, readonly number[] | null]>,
  counts: (replicas: readonly number[]) => boolean,
): { id: number; bytes: number }[] {
  const held = new Map<number, { id: number; bytes: number }>();
  for (const [topic, bytes] of sizes) {
    for (const [partition, replicas] of (placement.get(topic) ?? []).entries())
      for (const id of counts(replicas) ? replicas : [])
        entryOf(held, id, () => ({ id, bytes: 0 })).bytes += bytes?.[partition] ?? 0;
  }
  return [...held.values()].filter(({ bytes }) => bytes > 0);
}

/** The broker that has the most to copy returns with an empty disk. */
function replacementOf(subject: Subject) {
  const { cluster, placement, plan } = subject;
  const sizes = new Map(cluster.topics.map((topic) => [topic.name, sizesOf(subject, topic)]));
  const isReplicated = (replicas: readonly number[]) => replicas.length > 1;
  const held = bytesByBroker(subject, sizes, isReplicated);
  if (held.length === 0) return [];
  const { id, bytes } = highest(held, (each) => each.bytes);
  const isCopied = (replicas: readonly number[]) => isReplicated(replicas) && replicas.includes(id);
  const { scenario, loadedUs } = afterLosing(subject, { kind: "broker", id });
  const [broker, startUs] = [
    `broker-${id}`,
    Math.max(sessionEndUs(cluster), loadedUs - plan.machine.brokerStartupUs),
  ];
  const slowest = Math.min(
    ...cluster.brokers.flatMap((each) => [each.network.bytesPerSecond, each.disk.bytesPerSecond]),
  );
  const copyUs = Math.min(
    REBUILD.mostUs,
    Math.max(REBUILD.leastUs, Math.round(REBUILD.bytes / slowest) * SECOND),
  );
  const takesSteps = sparedBySteps(subject, id) < NEGLIGIBLE_SHARE * slowest;
  const { disk, brokers } = scenario;
  const played: Cluster = {
    ...scenario,
    duration: formatMicroseconds(startUs + plan.machine.brokerStartupUs + copyUs),
    // Whether the data fits is another question, which `fullDisks` answers where the sizes are given.
    disk: disk && { ...disk, capacity: undefined },
    brokers:
      typeof brokers === "number"
        ? brokers
        : brokers.map((each) => ({ ...each, disk: each.disk && { ...each.disk, capacity: undefined } })),
    topics: scenario.topics.map((topic) => ({
      ...topic,
      existing: sizes
        .get(topic.name)
        ?.map((each, index) => (isCopied(placement.get(topic.name)?.[index] ?? []) ? each : 0)),
    })),
    groups: cluster.rules.zooKeeperConsumer
      ? []
      : scenario.groups.map((group) => ({ ...group, caughtUp: true })),
    timeline: [
      ...(scenario.timeline ?? []),
      { at: formatMicroseconds(startUs), do: "start", target: broker, wipe: true },
    ],
  };
  const topics = cluster.topics.flatMap(({ name }) => (placement.get(name)?.some(isCopied) ? name : []));
  return {
    subject,
    bytes,
    partitions: sumOf(topics, (name) => placement.get(name)?.filter(isCopied).length ?? 0),
    unsized: topics.filter((name) => !sizes.get(name)),
    derived: topics.filter((name) => sizes.get(name) && !subject.existing.has(name)),
    task: { do: "measure-rebuild", scenario: played, broker, startUs, takesSteps } as const,
  };
}

/** At most how many bytes a second the broker would be spared by larger batches, which share a header and compress better. */
function sparedBySteps({ flows, placement }: Subject, id: number): number {
  return sumOf(flows, (flow) => {
    const { producer, topic, rate, storedAs } = flow;
    const partitions = placement.get(topic) ?? [];
    const share = partitions.filter((replicas) => replicas.includes(id)).length / (partitions.length || 1);
    const leastBytes = storedAs === "none" ? producer.recordSize : 0;
    return rate * share * (usualRecordBytes(producer, storedAs, flow.spread) - leastBytes);
  });
}

function rebuildAnswer(
  {
    subject: { prefix },
    bytes,
    partitions,
    unsized,
    derived,
    task,
  }: Exclude<ReturnType<typeof replacementOf>, never[]>,
  { outlook, lengthMs }: Rebuild,
): CapacityAnswer {
  const broker = prefix + task.broker;
  const named = (topics: string[]) =>
    namedOrCounted(
      topics.map((topic) => prefix + topic),
      "topic",
    );
  const length =
    lengthMs !== null
      ? `for about ${roughSpan(lengthMs)}`
      : outlook === "never"
        ? "for good: it does not catch up"
        : "for a time that the run did not show";
  const text = sentences(
    `Replacing ${broker}, which has ${byteSize(bytes)} to copy, leaves ${counted(partitions, "partition")} short of a replica ${length}.`,
    derived.length > 0 &&
      `The size of ${named(derived)} is taken as its rate times its retention; "existing" gives the real one.`,
    unsized.length > 0 &&
      `${named(unsized)} ${agreeing(unsized, "has", "have")} no known size, and would add to that.`,
  );
  return { question: "replacement", broker, bytes, partitions, lengthMs, text };
}

/** The other runs start with empty logs, so they would not see a disk that is full already. */
function fullDisks(subject: Subject): Caveat[] {
  const { cluster, existing, prefix } = subject;
  const sizes = [...existing].map(([topic, { bytes }]) => [topic, bytes] as const);
  const held = new Map(bytesByBroker(subject, sizes, () => true).map(({ id, bytes }) => [id, bytes]));
  const capacityOf = ({ disk, config }: (typeof cluster.brokers)[number]) =>
    disk.capacityBytes * config["log.dirs"].length;
  const full = cluster.brokers.filter(
    (broker) => (held.get(broker.id) ?? 0) >= FULL_SHARE * capacityOf(broker),
  );
  return full.slice(0, 1).map((broker) => ({
    text: `${prefix}${broker.name} holds ${byteSize(held.get(broker.id) ?? 0)} on ${byteSize(capacityOf(broker))} of disk. A full disk takes it offline, and the runs start with empty ones.`,
    promises: ["writable", "readable"],
    topics: cluster.topics.map(({ name }) => prefix + name),
  }));
}
