/**
 * Binary search: returns the first index in [0, length) that passes, or `length` if none does. Once an index
 * passes, every later one must.
 */
export function firstIndex(length: number, passes: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The same, for an answer that is mostly among the last few. It looks at few items that are far from the end. */
export function firstIndexNearEnd(length: number, test: (index: number) => boolean): number {
  let span = 2;
  while (span < length && test(length - span)) span *= 2;
  const from = Math.max(0, length - span);
  return from + firstIndex(length - from, (index) => test(from + index));
}
