export function distinct<T>(values: Iterable<T>): T[] {
  return [...new Set(values)];
}

export function sumOf<T>(items: Iterable<T>, amount: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += amount(item);
  return sum;
}

/** Returns the first of the items with the highest score. The list must not be empty. */
export function highest<T>(items: readonly T[], score: (item: T) => number): T {
  return items.reduce((best, item) => (score(item) > score(best) ? item : best));
}

export function entryOf<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: NoInfer<V>): unknown },
  key: NoInfer<K>,
  create: () => NoInfer<V>,
): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

export function groupedBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) entryOf(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** An empty list to share, which must stay empty. Add to it with `appended`. */
export const NONE: never[] = [];

const SHORT_LIST = 4;

/**
 * Adds an item, and returns the list to use from now on. `push` makes room for 16 more items, which is most of the memory
 * of a million lists that hold one or two.
 */
export function appended<T>(items: T[], item: T): T[] {
  if (items.length < SHORT_LIST) return items.toSpliced(items.length, 0, item);
  items.push(item);
  return items;
}

/** Moves the first `count` items to the back. */
export function rotate<T>(items: T[], count: number): void {
  for (const item of items.splice(0, count)) items.push(item);
}
