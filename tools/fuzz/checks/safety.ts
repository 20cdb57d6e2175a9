// What Kafka guarantees about records, under the conditions in which it does.

import type { Outcome } from "../../../sim/index.ts";
import { distinct } from "../../../sim/kernel/collections.ts";
import { MS } from "../../../sim/kernel/time.ts";
import { covers } from "../../../sim/protocol/versions/index.ts";
import type { Action } from "../../../sim/scenario/plan/actions.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";

const destroysData = (action: Action) =>
  action.do === "power-off" ||
  action.do === "fail-disk" ||
  action.do === "delete-topic" ||
  (action.do === "start" && action.wipe);

/** Nothing destroyed data, and no replica outside the ISR was made leader. Releases before 2.1 guarantee nothing. */
function guaranteesApply({ events }: Outcome, { clusters, timeline, ignored }: Plan): boolean {
  return (
    // An old message format has no leader epochs (KIP-101).
    !ignored.some(({ setting }) => setting.endsWith("message.format.version")) &&
    // Followers send their leader epoch only from that inter-broker protocol (KIP-320).
    clusters.every(({ metadataVersion }) => covers({ since: "2.1" }, metadataVersion)) &&
    !timeline.some(destroysData) &&
    !clusters.some(({ brokers }) => brokers.some(({ ephemeral }) => ephemeral)) &&
    !events.some(
      (event) =>
        event.type === "log-dir-failed" || ("reason" in event && event.reason === "unclean-election"),
    )
  );
}

/** No broker can forget a producer's sequence numbers within the run. */
function remembersProducers({ clusters, timeline, durationUs }: Plan): boolean {
  const brokers = clusters.flatMap((cluster) => cluster.brokers);
  return (
    brokers.every(({ config }) => config["producer.id.expiration.ms"] * MS > durationUs) &&
    !timeline.some((action) => action.do === "set-config" && "producer.id.expiration.ms" in action.config)
  );
}

/** A consumer that is added as a program of its own may choose another place to start. */
const startsElsewhere = (group: string, { timeline }: Plan) =>
  timeline.some(
    (step) =>
      step.do === "add-consumer" &&
      step.group === group &&
      step.program &&
      (step.assign ? step.assign.from : step.program.config["auto.offset.reset"]) !== "earliest",
  );

/** The one loss with acks=all that takes no destroyed data and no unclean election. */
export const implicitAckIn = ({ findings }: Outcome["report"]): string | undefined =>
  findings.some(({ kind }) => kind === "lost-implicit-ack")
    ? "librdkafka counted a failed batch as written"
    : undefined;

/** One check of one client or partition, in a run that could have broken it. */
interface Judged {
  check: "acks=all loses nothing" | "idempotence" | "replicas agree" | "a group skips nothing";
  violation: string | false;
}

function* judged(outcome: Outcome, plan: Plan): Generator<Judged> {
  if (!guaranteesApply(outcome, plan)) return;
  const { report } = outcome;
  const { events } = report;
  const producers = plan.clusters.flatMap((cluster) => cluster.producers);
  const keptEveryRecord = events["segments-deleted"] + events["log-compacted"] === 0;
  // KIP-360: after an epoch bump a batch gets new sequence numbers, and its old copy may still be on its way.
  const deduplicates = keptEveryRecord && remembersProducers(plan) && events["producer-epoch-bumped"] === 0;
  for (const { name, config, client } of producers) {
    // kafkajs gives a failed request's sequence numbers to other records, so its idempotence guarantees nothing.
    if (config["enable.idempotence"] && client.rules.reusesSequences) continue;
    const { acked, failedButWritten, lost, duplicated, reordered } = report.producers[name];
    const isExcused = client.family === "librdkafka" && config["enable.idempotence"] && implicitAckIn(report);
    if (config.acks === -1 && acked > 0 && !isExcused)
      yield { check: "acks=all loses nothing", violation: lost > 0 && `${name} lost records with acks=all` };
    if (
      config["enable.idempotence"] &&
      deduplicates &&
      acked + failedButWritten + duplicated + reordered > 0
    ) {
      const violation =
        duplicated + reordered > 0 && `${name} repeated or reordered records despite idempotence`;
      yield { check: "idempotence", violation };
    }
  }

  for (const [name, { diverged, replicas, logEndOffset }] of Object.entries(report.partitions))
    if (diverged || (replicas.length > 1 && logEndOffset > 0))
      yield { check: "replicas agree", violation: diverged && `the replicas of ${name} diverged` };

  const canReadEverything =
    keptEveryRecord &&
    producers.every(({ config }) => config.acks === -1) &&
    !plan.timeline.some((action) => action.do === "seek" || action.do === "reset-offsets");
  for (const { name, commit, config, client, poison } of canReadEverything ? plan.clusters[0].groups : []) {
    const storesEarly =
      commit === "auto" && client.rules.storesOffsets === "before-record" && config.storesOnDelivery;
    const isAtLeastOnce =
      !poison && commit !== "before-processing" && !storesEarly && config["auto.offset.reset"] === "earliest";
    const { processed, skipped } = report.groups[name];
    if (isAtLeastOnce && !startsElsewhere(name, plan) && processed + skipped > 0)
      yield { check: "a group skips nothing", violation: skipped > 0 && `${name} skipped records` };
  }
}

export const safetyViolations = (outcome: Outcome, plan: Plan): string[] =>
  [...judged(outcome, plan)].flatMap(({ violation }) => violation || []);

/** The checks that had something to judge, after at least one action. */
export const safetyChecksReached = (outcome: Outcome, plan: Plan): string[] =>
  outcome.report.events.action > 0 ? distinct([...judged(outcome, plan)].map(({ check }) => check)) : [];
