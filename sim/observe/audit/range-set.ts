import { NONE } from "../../kernel/collections.ts";
import { firstIndex } from "../../kernel/search.ts";

/** A set of whole numbers, kept as half-open ranges. Adding at the end, the usual case, is constant time. */
export class RangeSet {
  size = 0;
  /** The start and the end of each range in turn, in ascending order. */
  private bounds: number[] = NONE;

  /** One past the largest member; 0 when empty. */
  get end(): number {
    return this.bounds.length === 0 ? 0 : this.bounds[this.bounds.length - 1];
  }

  /** Adds [from, to), and returns how many of those numbers are new. */
  add(from: number, to: number): number {
    const { bounds } = this;
    if (to <= from) return 0;
    const last = bounds.length - 1;
    if (last < 0) this.bounds = [from, to];
    else if (from > bounds[last]) bounds.push(from, to);
    else if (from === bounds[last]) bounds[last] = to;
    else return this.insert(from, to);
    this.size += to - from;
    return to - from;
  }

  has(value: number): boolean {
    return this.firstAbove(value) % 2 === 1;
  }

  /** The first number from `value` on that is not a member. */
  firstGapFrom(value: number): number {
    const at = this.firstAbove(value);
    return at % 2 === 1 ? this.bounds[at] : value;
  }

  /** The first member from `value` on, or Infinity. */
  firstMemberFrom(value: number): number {
    const at = this.firstAbove(value);
    return at % 2 === 1 ? value : at < this.bounds.length ? this.bounds[at] : Infinity;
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
    const { bounds } = this;
    if (to <= from) return;
    for (let at = this.firstAbove(from) & ~1; at < bounds.length && bounds[at] < to; at += 2) {
      yield [Math.max(bounds[at], from), Math.min(bounds[at + 1], to)];
    }
  }

  minus(other: RangeSet): RangeSet {
    const result = new RangeSet();
    if (this.size === 0) return result;
    if (other.size === 0) {
      result.bounds = this.bounds.slice();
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

  private insert(from: number, to: number): number {
    const { bounds } = this;
    const added = to - from - this.countIn(from, to);
    const low = firstIndex(bounds.length, (at) => bounds[at] >= from);
    const high = this.firstAbove(to);
    bounds.splice(low, high - low, ...(low % 2 === 0 ? [from] : []), ...(high % 2 === 0 ? [to] : []));
    this.size += added;
    return added;
  }

  private firstAbove(value: number): number {
    return firstIndex(this.bounds.length, (at) => this.bounds[at] > value);
  }
}
