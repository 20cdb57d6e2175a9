import { appended, NONE } from "../../kernel/collections.ts";
import { firstIndex } from "../../kernel/search.ts";

/** A set of whole numbers, kept as half-open ranges. Adding at the end, the usual case, is constant time. */
export class RangeSet {
  size = 0;
  /** One past the largest member; 0 when empty. */
  end = 0;
  /** Where the last range starts. Most sets have no other, and so need no list. */
  private lastStart = 0;
  /** The start and the end of each earlier range in turn, in ascending order. */
  private earlier: number[] = NONE;

  /** Adds [from, to), and returns how many of those numbers are new. */
  add(from: number, to: number): number {
    if (to <= from) return 0;
    if (this.size === 0) this.lastStart = from;
    else if (from < this.end) return this.insert(from, to);
    else if (from > this.end) this.beginRange(from);
    this.end = to;
    this.size += to - from;
    return to - from;
  }

  has(value: number): boolean {
    return this.firstAbove(value) % 2 === 1;
  }

  /** The first number from `value` on that is not a member. */
  firstGapFrom(value: number): number {
    const at = this.firstAbove(value);
    return at % 2 === 1 ? this.bound(at) : value;
  }

  /** The first member from `value` on, or Infinity. */
  firstMemberFrom(value: number): number {
    const at = this.firstAbove(value);
    return at % 2 === 1 ? value : at < this.boundCount ? this.bound(at) : Infinity;
  }

  /** How many members lie in [from, to). */
  countIn(from: number, to: number): number {
    if (this.size === 0) return 0;
    let count = 0;
    for (const [start, end] of this.ranges(from, to)) count += end - start;
    return count;
  }

  /** Yields the set's ranges, clipped to [from, to). */
  *ranges(from = Number.NEGATIVE_INFINITY, to = Number.POSITIVE_INFINITY): Generator<[number, number]> {
    if (to <= from) return;
    for (let at = this.firstAbove(from) & ~1; at < this.boundCount && this.bound(at) < to; at += 2) {
      yield [Math.max(this.bound(at), from), Math.min(this.bound(at + 1), to)];
    }
  }

  minus(other: RangeSet): RangeSet {
    const result = new RangeSet();
    if (this.size === 0) return result;
    if (other.size === 0) {
      result.earlier = this.earlier.slice();
      result.lastStart = this.lastStart;
      result.end = this.end;
      result.size = this.size;
      return result;
    }
    for (const [from, to] of this.ranges()) {
      let next = from;
      for (const [start, end] of other.ranges(from, to)) {
        result.add(next, start);
        next = end;
      }
      result.add(next, to);
    }
    return result;
  }

  union(other: RangeSet): RangeSet {
    const result = new RangeSet();
    const all = [...this.ranges(), ...other.ranges()].sort(([a], [b]) => a - b);
    for (const [from, to] of all) result.add(Math.max(from, result.end), to);
    return result;
  }

  intersect(other: RangeSet): RangeSet {
    return this.minus(this.minus(other));
  }

  private get boundCount(): number {
    return this.size === 0 ? 0 : this.earlier.length + 2;
  }

  /** The starts and ends of all ranges in turn. */
  private bound(at: number): number {
    const { earlier } = this;
    return at < earlier.length ? earlier[at] : at === earlier.length ? this.lastStart : this.end;
  }

  private beginRange(start: number): void {
    this.earlier = appended(appended(this.earlier, this.lastStart), this.end);
    this.lastStart = start;
  }

  private insert(from: number, to: number): number {
    const added = to - from - this.countIn(from, to);
    const low = firstIndex(this.boundCount, (at) => this.bound(at) >= from);
    const high = this.firstAbove(to);
    const bounds = appended(appended(this.earlier, this.lastStart), this.end);
    bounds.splice(low, high - low, ...(low % 2 === 0 ? [from] : []), ...(high % 2 === 0 ? [to] : []));
    [this.lastStart, this.end] = bounds.splice(-2);
    this.earlier = bounds;
    this.size += added;
    return added;
  }

  private firstAbove(value: number): number {
    return firstIndex(this.boundCount, (at) => this.bound(at) > value);
  }
}
