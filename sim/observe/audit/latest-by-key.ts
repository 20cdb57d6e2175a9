// For one producer and one topic: the latest record of each key that a group has processed so far.

import { entryOf } from "../../kernel/collections.ts";
import { firstIndex } from "../../kernel/search.ts";
import type { RecordStream, SendOrder, SentRun } from "../../protocol/records.ts";
import { RangeSet } from "./range-set.ts";

export interface SentRecord {
  stream: RecordStream;
  record: number;
}

/** Records that were processed out of order for one reason. */
export interface Disorder {
  /** The two records were in the same partition, or added partitions moved their key, or their partitioner ignores keys. */
  reason: "one-partition" | "moved" | "scattered";
  count: number;
  keys: Set<string>;
  /** The first such record, and the later one that overtook it. */
  first: { key: string; atUs: number; older: SentRecord; newer: SentRecord };
}

interface Latest extends SentRecord {
  order: SendOrder;
}

function isBefore(stream: RecordStream, record: number, latest: Latest): boolean {
  if (stream === latest.stream) return record < latest.record;
  const [one, other] = [stream.sendOrder(record), latest.order];
  const difference =
    one.startedUs - other.startedUs ||
    one.timeUs - other.timeUs ||
    one.source - other.source ||
    one.index - other.index;
  return difference < 0;
}

/** Keys repeat, so a range of records costs no more than one turn of its keys, however long it is. */
export class LatestByKey {
  readonly disorders: Disorder[] = [];
  private readonly byAuthor = new Map<string, Map<string, Latest>>();
  /** The records whose keys have been looked at, and those that were known to be in order without that. */
  private readonly seen = new Map<RecordStream, RangeSet>();
  private readonly unseen = new Map<RecordStream, RangeSet>();

  addInOrder(stream: RecordStream, from: number, to: number): void {
    entryOf(this.unseen, stream, newSet).add(from, to);
  }

  /** Record `from` was processed at `firstUs`, and each further one `gapUs` later. Repeats are left out. */
  compare(stream: RecordStream, from: number, to: number, firstUs: number, gapUs: number): void {
    if (this.unseen.size > 0) this.catchUp();
    this.eachNewRun(stream, from, to, (run, start, end) => {
      this.countLate(stream, run, start, end, firstUs + (start - from) * gapUs, gapUs);
      this.note(stream, run, start, end);
    });
  }

  private catchUp(): void {
    for (const [stream, numbers] of this.unseen) {
      for (const [from, to] of numbers.ranges())
        this.eachNewRun(stream, from, to, (run, start, end) => this.note(stream, run, start, end));
    }
    this.unseen.clear();
  }

  /** Visits the keyed records that have not been seen, in ranges that each lie within one run. */
  private eachNewRun(
    stream: RecordStream,
    from: number,
    to: number,
    visit: (run: SentRun, start: number, end: number) => void,
  ): void {
    const seen = entryOf(this.seen, stream, newSet);
    for (let start = seen.firstGapFrom(from); start < to; ) {
      const run = stream.sentRun(start);
      const end = Math.min(to, run.end, seen.firstMemberFrom(start));
      if (run.period > 0) visit(run, start, end);
      seen.add(start, end);
      start = seen.firstGapFrom(end);
    }
  }

  private countLate(
    stream: RecordStream,
    { author, period, hashedOver }: SentRun,
    start: number,
    end: number,
    startUs: number,
    gapUs: number,
  ): void {
    const byKey = entryOf(this.byAuthor, author, newMap);
    for (let record = start; record < Math.min(end, start + period); record++) {
      const key = stream.key(record) as string;
      const newer = byKey.get(key);
      if (!newer || !isBefore(stream, record, newer)) continue;
      const turns = Math.ceil((end - record) / period);
      const count =
        1 + firstIndex(turns - 1, (turn) => !isBefore(stream, record + (turn + 1) * period, newer));
      const reason = newer.stream.tp === stream.tp ? "one-partition" : hashedOver ? "moved" : "scattered";
      const known = this.disorders.find((each) => each.reason === reason);
      if (known) {
        known.count += count;
        known.keys.add(key);
        continue;
      }
      const first = { key, atUs: startUs + (record - start) * gapUs, older: { stream, record }, newer };
      this.disorders.push({ reason, count, keys: new Set([key]), first });
    }
  }

  private note(stream: RecordStream, { author, period }: SentRun, start: number, end: number): void {
    const byKey = entryOf(this.byAuthor, author, newMap);
    for (let record = Math.max(start, end - period); record < end; record++) {
      const key = stream.key(record) as string;
      const latest = byKey.get(key);
      if (!latest || !isBefore(stream, record, latest))
        byKey.set(key, { stream, record, order: stream.sendOrder(record) });
    }
  }
}

const newSet = () => new RangeSet();
const newMap = () => new Map<string, Latest>();
