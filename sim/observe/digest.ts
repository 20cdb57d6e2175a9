import crc32 from "crc-32";
import { keyBytes, murmur2 } from "../protocol/hashes.ts";

/** The text of millions of events is longer than a string may be, so it is written in pieces. */
const EVENTS_PER_PIECE = 10_000;

/** Returns sixteen hex digits from two unrelated hashes. They tell runs apart, but are not cryptographic. */
export function digestOf(figures: readonly unknown[], events: readonly unknown[]): string {
  // Together the pieces are the JSON of `[...figures, events]`.
  const pieces = [keyBytes(JSON.stringify([...figures, []]).slice(0, -2))];
  for (let from = 0; from < events.length; from += EVENTS_PER_PIECE) {
    const list = JSON.stringify(events.slice(from, from + EVENTS_PER_PIECE));
    pieces.push(keyBytes((from > 0 ? "," : "") + list.slice(1, -1)));
  }
  pieces.push(keyBytes("]]"));
  return [pieces.reduce((crc, piece) => crc32.buf(piece, crc), 0), murmur2(...pieces)]
    .map((hash) => (hash >>> 0).toString(16).padStart(8, "0"))
    .join("");
}
