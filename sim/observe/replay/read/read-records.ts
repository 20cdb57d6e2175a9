// Reads what a replica's log holds: single records, markers, and aborted transactions.

import type { ReceivedRecord, RecordFrame } from "../format/frame.ts";
import type { Moment } from "../format/recording.ts";
import { type Histories, keyOf, type Tracks } from "../format/tracks.ts";
import type { AbortedTransaction, MarkerFrame } from "../format/transactions.ts";
import { readLog } from "./read-partition.ts";

const STATES = { commit: "committed", abort: "aborted" } as const;

/**
 * Whether what was recorded at an offset at some time is what the replica holds there now. A close-up shows an append a
 * little earlier than the coarser sample in which it was recorded, so that time may be yet to come.
 */
function isCurrent(
  { recording, atMs }: Moment,
  replica: string,
  offset: number,
  recordedMs: number,
): boolean {
  return !recording.histories
    .of("truncation", replica)
    .some((cut) => cut.value && cut.value.from <= offset && cut.atMs <= atMs !== cut.atMs <= recordedMs);
}

function heldAt<T extends "record" | "marker">(moment: Moment, track: T, replica: string, offset: number) {
  const history = moment.recording.histories.of(track, keyOf(replica, offset));
  return history.find(({ atMs }) => isCurrent(moment, replica, offset, atMs))?.value as Tracks[T] | undefined;
}

/** The records and the markers at a replica's last `limit` offsets, each oldest first. */
export function readTail(moment: Moment, partition: string, broker: string, limit: number) {
  const replica = keyOf(broker, partition);
  const { startOffset, endOffset } = readLog(moment, replica);
  const records: RecordFrame[] = [];
  const markers: MarkerFrame[] = [];
  // A record belongs to the next marker of its producer, so the log is read backwards.
  const states = new Map<number, RecordFrame["transaction"]>();
  for (let offset = endOffset - 1; offset >= Math.max(startOffset, endOffset - limit); offset--) {
    const record = heldAt(moment, "record", replica, offset);
    const marker = record ? undefined : heldAt(moment, "marker", replica, offset);
    if (marker) states.set(marker.producerId, STATES[marker.result]);
    if (moment.recording.histories.at("compacted", keyOf(replica, offset), moment.atMs)) continue;
    if (marker) markers.push({ offset, result: marker.result });
    if (!record) continue;
    const { inTransactionOf, ...plain } = record;
    records.push(
      inTransactionOf === undefined
        ? record
        : { ...plain, transaction: states.get(inTransactionOf) ?? "open" },
    );
  }
  return { records: records.reverse(), markers: markers.reverse() };
}

export function readAborted(moment: Moment, partition: string, broker: string): AbortedTransaction[] {
  const replica = keyOf(broker, partition);
  const { startOffset, endOffset } = readLog(moment, replica);
  const held: AbortedTransaction[] = [];
  for (const { atMs, value } of moment.recording.histories.of("aborted", replica)) {
    for (const aborted of value ?? []) {
      const { to, markerOffset } = aborted;
      if (to > startOffset && markerOffset < endOffset && isCurrent(moment, replica, markerOffset, atMs))
        held.push(aborted);
    }
  }
  return held;
}

export function readReceived(histories: Histories, consumer: string, atMs: number, limit: number) {
  const count = histories.at("receivedCount", consumer, atMs) ?? 0;
  const records: ReceivedRecord[] = [];
  for (let place = Math.max(0, count - limit); place < count; place++) {
    const [entry] = histories.of("received", keyOf(consumer, place));
    if (entry?.value) records.push({ ...entry.value, atMs: entry.atMs });
  }
  return { count, records };
}
