// The ways in which a mirror or a pipeline repeats the same work for ever.

import type { NotableEvent } from "../../../sim/index.ts";
import { type Excuse, isOfClients, nodesThatExited } from "./excuse.ts";

export const excusesOfPipelines = {
  /** It cannot write a batch above the `segment.bytes` that it has copied, or a record above its `max.request.size`. */
  "a mirror's batch is too large": ({ kind, subject }, { events }, { clusters }) =>
    clusters
      .flatMap(({ groups }) => groups)
      .some(({ name, mirror }) => {
        if (!mirror) return false;
        // Each restart copies some records again, which keeps the target's readers busy.
        const readers = clusters.find(({ prefix }) => prefix === mirror.target)?.groups ?? [];
        const isAffected = subject === name || readers.some((reader) => reader.name === subject);
        return (
          (kind === "unsettled" || kind === "pending" || isAffected) &&
          nodesThatExited(events, /RECORD_(LIST_)?TOO_LARGE/).some((node) => node.startsWith(`${name}-`))
        );
      }),

  /** Under ZooKeeper, no partition can be placed while only some brokers have a rack. */
  "a mirror's target cannot add partitions": ({ kind, subject }, { report }, { clusters, timeline }) =>
    clusters.some(({ prefix, groups }) =>
      groups.some(({ name, mirror }) => {
        const target = clusters.find((each) => each.prefix === mirror?.target);
        if (!mirror || target?.quorum.mode !== "zookeeper" || kind !== "mirror" || subject !== name)
          return false;
        const added = timeline.flatMap((step) =>
          step.do === "add-broker" && step.broker.name.startsWith(`${target.prefix}broker-`)
            ? step.broker
            : [],
        );
        const hasRacks = new Set([...target.brokers, ...added].map(({ rack }) => rack !== null));
        const count = (topic: string) =>
          Object.keys(report.partitions).filter((each) => each.replace(/-\d+$/, "") === topic).length;
        return (
          hasRacks.size > 1 &&
          [...mirror.topics].some(([from, to]) => count(prefix + from) > count(target.prefix + to))
        );
      }),
    ),

  /** Its transaction aborts, so it reads the same records again, and makes the same batch. */
  "a pipeline's batch is too large": pipelineAbortsOn("RECORD_LIST_TOO_LARGE"),

  /** A compacted topic refuses each attempt. */
  "a pipeline's records have no keys": pipelineAbortsOn("INVALID_RECORD"),

  /** Each attempt reads the same backlog, and is aborted before the quota has let its output through. */
  "a quota holds a pipeline's transaction past its timeout": (part, { report, events }, { clusters }) =>
    isOfClients(part) &&
    clusters
      .flatMap(({ groups }) => groups)
      .some(
        ({ name, output }) =>
          output?.exactlyOnce &&
          report.producers[name].throttledMs > report.simulatedMs / 4 &&
          events.some((event) => event.type === "transaction-timed-out" && event.node.startsWith(`${name}-`)),
      ),

  /** Each attempt reads the same backlog. It is worst with kafkajs, where each record takes a round trip of its own. */
  "a pipeline's sends outlast its transaction": (part, { report, events }, { clusters }) =>
    isOfClients(part) &&
    clusters
      .flatMap(({ groups }) => groups)
      .some(({ name, output }) => {
        if (!output?.exactlyOnce) return false;
        const { latencyMs, longestStallMs } = report.producers[name];
        // Its sends waited behind each other, and not for a partition that was stuck.
        const waitMs = Math.max(longestStallMs, output.producer.config["transaction.timeout.ms"] / 4);
        const endings = ["transaction-timed-out", "transaction-failed"] as const;
        return latencyMs.p50 > waitMs && endings.some((type) => countSinceLastAction(events, type, name) > 0);
      }),

  /** The member leaves its group before it can commit, and then gets the same records again. */
  "a pipeline's sends block past its poll interval": (part, { events }, { clusters }) =>
    isOfClients(part) &&
    clusters
      .flatMap(({ groups }) => groups)
      .some(
        ({ name, config, output }) =>
          output &&
          output.producer.config["buffer.memory"] < config["max.poll.records"] * output.producer.recordSize &&
          countSinceLastAction(events, "poll-interval-exceeded", name) >= 3,
      ),
} satisfies Record<string, Excuse>;

function pipelineAbortsOn(error: "RECORD_LIST_TOO_LARGE" | "INVALID_RECORD"): Excuse {
  return (part, { report }, { clusters }) =>
    isOfClients(part) &&
    clusters
      .flatMap(({ groups }) => groups)
      .some(({ name, output }) => output?.exactlyOnce && report.producers[name].errors[error]);
}

/** No fault can explain these events of a group's members. */
function countSinceLastAction(events: NotableEvent[], type: NotableEvent["type"], group: string): number {
  return events
    .slice(events.findLastIndex((event) => event.type === "action") + 1)
    .filter((event) => event.type === type && "node" in event && event.node?.startsWith(`${group}-`)).length;
}
