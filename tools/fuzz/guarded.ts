// Takes out of a drawn scenario whatever would void Kafka's guarantees, so that the checks of them can fail.

import type { Config, DraftCluster, TimedEntry } from "./draft.ts";

/** These let a broker lose records, remove them, or forget a producer. */
const RISKY_FIELD =
  /^(ephemeral|capacity|wipe|chaos|unclean\.leader\.election\.enable|producer\.id\.expiration\.ms|(log\.)?(message\.format\.version|cleanup\.policy|retention\.(ms|minutes|hours|bytes)))$/;

/** These switch a Java producer's idempotence off. */
const AGAINST_IDEMPOTENCE = ["retries", "max.in.flight.requests.per.connection"];

function safeProducer<Producer extends { client?: string; config: Config }>(producer: Producer): Producer {
  if (producer.client === "kafkajs") return { ...producer, config: { ...producer.config, acks: -1 } };
  const kept = Object.entries(producer.config).filter(([name]) => !AGAINST_IDEMPOTENCE.includes(name));
  return { ...producer, config: { ...Object.fromEntries(kept), acks: "all", "enable.idempotence": true } };
}

function safeGroup<Group extends { client?: string; commit?: string; config: Config }>(group: Group): Group {
  const start = group.client === "kafkajs" ? { fromBeginning: true } : { "auto.offset.reset": "earliest" };
  return {
    ...group,
    ...(group.commit === "before-processing" && { commit: "after-processing" }),
    config: { ...group.config, ...start },
  };
}

function safeEntry(entry: TimedEntry): TimedEntry[] {
  if (entry.do === "power-off") return [{ ...entry, do: "kill" }];
  const destroys = ["fail-disk", "delete-topic", "seek", "reset-offsets"].includes(entry.do ?? "");
  return destroys || entry.type === "unclean" ? [] : [entry];
}

export function guarded(
  scenario: Pick<DraftCluster, "groups"> & { producers: { config: Config }[]; timeline: TimedEntry[] },
): object {
  const safe = {
    ...scenario,
    producers: scenario.producers.map(safeProducer),
    groups: scenario.groups.map(safeGroup),
    timeline: scenario.timeline.flatMap(safeEntry),
  };
  return JSON.parse(JSON.stringify(safe, (name, value) => (RISKY_FIELD.test(name) ? undefined : value)));
}
