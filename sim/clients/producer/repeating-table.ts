/**
 * A table that repeats for ever, and maps each record's index to a group: a key, a topic or a partition. It
 * can count a group's records in any range of indexes without visiting them.
 */
export class RepeatingTable {
  private readonly slotsOf: number[][];

  constructor(
    readonly groups: readonly number[],
    readonly groupCount: number,
    /** The groups are partitions, which were chosen by the hash of each key. */
    readonly hashesKeys = false,
  ) {
    this.slotsOf = Array.from({ length: groupCount }, () => []);
    groups.forEach((group, slot) => {
      this.slotsOf[group].push(slot);
    });
  }

  /** Makes a table in which each group appears as often as its weight, spread as evenly as possible. */
  static weighted(weights: readonly number[]): RepeatingTable {
    // This is a fast path, because a mirror lists thousands of keys of equal weight each time it starts.
    if (weights.every((weight) => weight === 1))
      return new RepeatingTable([...weights.keys()], weights.length);
    const turns = weights.flatMap((weight, group) =>
      Array.from({ length: weight }, (_, turn) => ({ group, at: (turn + 0.5) / weight })),
    );
    return new RepeatingTable(
      turns.sort((a, b) => a.at - b.at).map(({ group }) => group),
      weights.length,
    );
  }

  groupAt(index: number): number {
    return this.groups[index % this.groups.length];
  }

  /** How many indexes below `index` belong to `group`. */
  countBefore(group: number, index: number): number {
    const slots = this.slotsOf[group];
    const rounds = Math.floor(index / this.groups.length);
    const slot = index - rounds * this.groups.length;
    let low = 0;
    for (let high = slots.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (slots[middle] < slot) low = middle + 1;
      else high = middle;
    }
    return rounds * slots.length + low;
  }

  /** Returns the index at which the group appears for the nth time, from 0. Returns Infinity if it never appears. */
  nth(group: number, n: number): number {
    const slots = this.slotsOf[group];
    if (slots.length === 0) return Number.POSITIVE_INFINITY;
    const rounds = Math.floor(n / slots.length);
    return rounds * this.groups.length + slots[n - rounds * slots.length];
  }
}
