import { MS, NEVER } from "../../kernel/time.ts";
import type { Participants } from "./participants.ts";
import { LONGEST_WAIT_US } from "./steadiness.ts";

/**
 * When the next segment can become old enough to roll. It rolls before a whole batch, and the new segment's age counts from
 * that batch. A step has no such batches, and its error would be handed on to each later roll, and so to retention.
 */
export function nextRollByAgeUs({ world, brokers, producers }: Participants): number {
  const { now } = world.clock;
  const topics = new Set(producers.flatMap(({ client }) => client.topics));
  let rollUs = NEVER;
  for (const { replicas } of brokers.values()) {
    // A segment may also begin during the stretch.
    for (const config of [...topics].map((topic) => replicas.configOf(topic)))
      rollUs = Math.min(rollUs, now + (config["segment.ms"] - config["segment.jitter.ms"]) * MS);
    for (const { tp, log } of replicas.partitionsWithRecords()) {
      const active = log.segments.at(-1);
      if (!active?.bytes || !topics.has(tp.topic)) continue;
      const dueUs = active.firstTimestampUs + active.longestAgeUs(replicas.configOf(tp.topic));
      // One that is long overdue gets few records, and rolls before the next of them however that is sent.
      if (dueUs >= now - LONGEST_WAIT_US) rollUs = Math.min(rollUs, dueUs);
    }
  }
  return rollUs;
}
