// A log rolls before a whole batch, but a step is divided at a record. Each such error is handed on to the later rolls, and
// retention or the end of the run can turn it into a whole segment. So the rolls where it matters are played.

import { groupedBy, sumOf } from "../../kernel/collections.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import type { Participants } from "./participants.ts";
import { LONGEST_WAIT_US } from "./steadiness.ts";
import type { Window } from "./window.ts";

/** A segment that holds this many batches may fill up in a stretch. */
const LEAST_BATCHES_IN_SEGMENT = 2000;
/** The rate at which a segment fills is known only roughly. */
const SHARE_OF_ROOM = 0.9;

/** The earliest time of a roll that no stretch may include. */
export const nextPlayedRollUs = (window: Window): number =>
  Math.min(nextRollByAgeUs(window.participants), nextSmallRollUs(window));

/** Ages, retention times and the intervals of their checks are round numbers, so they often meet within one batch. */
function nextRollByAgeUs({ world, brokers, producers }: Participants): number {
  const { now } = world.clock;
  const topics = new Set(producers.flatMap(({ client }) => client.topics));
  let rollUs = NEVER;
  for (const { replicas } of brokers.values()) {
    // A segment may also begin during the stretch.
    for (const config of [...topics].map((topic) => replicas.configOf(topic)))
      rollUs = Math.min(rollUs, now + (config["segment.ms"] - config["segment.jitter.ms"]) * MS);
    for (const { tp, log, config } of replicas.partitionsWithRecords()) {
      const active = log.segments.at(-1);
      if (!active?.bytes || !topics.has(tp.topic)) continue;
      const dueUs = active.firstTimestampUs + active.longestAgeUs(config);
      // One that is long overdue gets few records, and rolls before the next of them however that is sent.
      if (dueUs >= now - LONGEST_WAIT_US) rollUs = Math.min(rollUs, dueUs);
    }
  }
  return rollUs;
}

function nextSmallRollUs({ participants: { world, brokers }, streams, timeUs }: Window): number {
  let leftUs = NEVER;
  for (const [tp, written] of groupedBy([...streams], ([stream]) => stream.tp)) {
    const bytes = sumOf(written, ([, measured]) => measured.bytes.soFar);
    const batches = sumOf(written, ([, measured]) => measured.batches.soFar);
    for (const { replicas } of brokers.values()) {
      const replica = replicas.partition(tp);
      if (!replica) continue;
      const segmentBytes = replica.config["segment.bytes"];
      if (segmentBytes * batches >= LEAST_BATCHES_IN_SEGMENT * bytes) continue;
      const roomBytes = segmentBytes - (replica.log.segments.at(-1)?.bytes ?? 0);
      leftUs = Math.min(leftUs, (roomBytes * timeUs.soFar) / bytes);
    }
  }
  return world.clock.now + SHARE_OF_ROOM * leftUs;
}
