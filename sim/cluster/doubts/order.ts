// Where "none reordered" or "none out of order" is no proof: real clients have races that are too fine for the
// model, and a run can end before the overtaken records are processed.

import { strategyOf } from "../../clients/producer/partitioner-factory.ts";
import type { Unfinished } from "../../observe/explain/unfinished/unfinished.ts";
import type { Report } from "../../report/report.ts";
import type { ProducerPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { breaksOnRise, type Claim, type Doubt, type Writer, writersOf } from "./doubt.ts";
import { couldRetriesChange } from "./unfinished.ts";

const OF_ONE_GROUP: Unfinished["kind"][] = ["rebalance", "coordinatorless", "pause"];

/** Why the real producer may reorder records where the model does not. Null if nothing is known to. */
export function orderHazardOf({ name, client, config }: ProducerPlan, hasRetried: boolean): string | null {
  const { retryOrder } = client.rules;
  if (retryOrder === "apart")
    return `${name} does not await each send(), and kafkajs lets such sends overtake one another in races of a few milliseconds, which one run can miss.`;
  const isGuarded = config["enable.idempotence"] || config["max.in.flight.requests.per.connection"] === 1;
  return retryOrder === "sorted" && hasRetried && config.retries > 0 && !isGuarded
    ? `${name} has no enable.idempotence, so librdkafka can reorder its retries in a race of a few milliseconds, which one run can miss.`
    : null;
}

/** The writers whose keyed records a claim about a group's `outOfOrder` counts. */
function keyedWritersOf(claim: Claim, plan: Plan, writers: ReadonlyMap<string, Writer>): Writer[] {
  if (claim.section !== "groups" || claim.figure !== "outOfOrder") return [];
  const groups = plan.clusters.flatMap(({ prefix, groups }) => groups.map((group) => ({ prefix, group })));
  const topics = groups.flatMap(({ prefix, group }) =>
    group.name === claim.subject ? group.topics.map((topic) => prefix + topic) : [],
  );
  const mayHaveKeys = ({ name, keys }: Writer) =>
    keys.length > 0 ||
    groups.some(({ group }) => group.name === name) ||
    plan.timeline.some((action) => action.do === "produce" && action.producer === name && action.keys);
  return [...writers.values()].filter(
    (writer) => writer.topicNames.some((topic) => topics.includes(topic)) && mayHaveKeys(writer),
  );
}

export function orderDoubts(
  plan: Plan,
  report: Report,
  writers: ReadonlyMap<string, Writer>,
  unfinished: readonly Unfinished[],
): Doubt[] {
  const races = [...writers.values()].flatMap((writer): Doubt[] => {
    const { sent = 0, errors = {} } = report.producers[writer.name] ?? {};
    const text = sent > 1 && orderHazardOf(writer, Object.keys(errors).length > 0);
    if (!text) return [];
    const counted = (claim: Claim) =>
      claim.figure === "reordered" ? writersOf(claim, writers) : keyedWritersOf(claim, plan, writers);
    return [{ text, couldBreak: (claim) => breaksOnRise(claim) && counted(claim).includes(writer) }];
  });
  const couldDisorder = (writer: Writer) =>
    couldRetriesChange("reordered", writer) ||
    report.producers[writer.name]?.reordered > 0 ||
    report.events["partitions-added"] > 0 ||
    strategyOf(writer.partitioner, writer.config, writer.client.rules, true) !== "by-key";
  const heldUp = unfinished.map(
    ({ kind, clause, subjects }): Doubt => ({
      text: `The run ended while ${clause}.`,
      couldBreak: (claim) =>
        breaksOnRise(claim) &&
        (!OF_ONE_GROUP.includes(kind) || subjects.includes(claim.subject ?? "")) &&
        keyedWritersOf(claim, plan, writers).some(couldDisorder),
    }),
  );
  return [...races, ...heldUp];
}
