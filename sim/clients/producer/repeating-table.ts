/**
 * A table that repeats for ever, and maps each record's index to a group: a key, a topic or a partition. It
 * can count a group's records in any range of indexes without visiting them.
 */
export class RepeatingTable {
  /** The groups that appear in the table, in order. */
  readonly usedGroups: readonly number[];
  /** A few keys may be spread over thousands of partitions, so this has holes. */
  private readonly slotsOf: number[][];

  constructor(
    /** The group in each slot, before `shift` is added. */
    readonly groups: readonly number[],
    readonly groupCount: number,
    /** The groups are partitions, which were chosen by the hash of each key. */
    readonly hashesKeys = false,
    private readonly shift = 0,
    unshifted?: RepeatingTable,
  ) {
    this.slotsOf = unshifted?.slotsOf ?? slotsByGroup(groups);
    this.usedGroups = unshifted?.usedGroups ?? Object.keys(this.slotsOf).map(Number);
  }

  /** Makes a table of each group in turn. */
  static inTurn(groupCount: number): RepeatingTable {
    return new RepeatingTable(
      Array.from({ length: groupCount }, (_, group) => group),
      groupCount,
    );
  }

  /** Makes a table in which each group appears as often as its weight, spread as evenly as possible. */
  static weighted(weights: readonly number[]): RepeatingTable {
    // This is a fast path, because a mirror lists thousands of keys of equal weight each time it starts.
    if (weights.every((weight) => weight === 1)) return RepeatingTable.inTurn(weights.length);
    const turns = weights.flatMap((weight, group) =>
      Array.from({ length: weight }, (_, turn) => ({ group, at: (turn + 0.5) / weight })),
    );
    return new RepeatingTable(
      turns.sort((a, b) => a.at - b.at).map(({ group }) => group),
      weights.length,
    );
  }

  /** For a table in which every group appears: the same, with each group moved on by `shift`. It shares this one's memory. */
  shifted(shift: number): RepeatingTable {
    return new RepeatingTable(this.groups, this.groupCount, false, shift % this.groupCount, this);
  }

  groupAt(index: number): number {
    return this.groupIn(index % this.groups.length);
  }

  groupIn(slot: number): number {
    const group = this.groups[slot] + this.shift;
    return group < this.groupCount ? group : group - this.groupCount;
  }

  /** How many indexes below `index` belong to `group`. */
  countBefore(group: number, index: number): number {
    const slots = this.slotsFor(group);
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
    const slots = this.slotsFor(group);
    if (slots.length === 0) return Number.POSITIVE_INFINITY;
    const rounds = Math.floor(n / slots.length);
    return rounds * this.groups.length + slots[n - rounds * slots.length];
  }

  private slotsFor(group: number): readonly number[] {
    const { shift } = this;
    return this.slotsOf[group < shift ? group - shift + this.groupCount : group - shift] ?? NO_SLOTS;
  }
}

const NO_SLOTS: readonly number[] = [];

function slotsByGroup(groups: readonly number[]): number[][] {
  const slotsOf: number[][] = [];
  groups.forEach((group, slot) => {
    if (slotsOf[group]) slotsOf[group].push(slot);
    else slotsOf[group] = [slot];
  });
  return slotsOf;
}
