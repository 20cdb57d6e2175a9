/** Shared by the queues that have never held an item, which most of a large cluster's have not. */
const UNUSED = [undefined];

/** A ring buffer: `Array.shift` is slow on long arrays, and these queues are on every request's path. */
export class Queue<T> {
  length = 0;
  private items: (T | undefined)[] = UNUSED;
  /** The capacity less one. The capacity is 0 or a power of two. */
  private mask = -1;
  private head = 0;

  peek(): T | undefined {
    return this.items[this.head];
  }

  /** The item `index` places behind the first, which must exist. */
  at(index: number): T {
    return this.items[(this.head + index) & this.mask] as T;
  }

  push(item: T): void {
    if (this.length > this.mask) this.grow();
    this.items[(this.head + this.length++) & this.mask] = item;
  }

  unshift(item: T): void {
    if (this.length > this.mask) this.grow();
    this.head = (this.head - 1) & this.mask;
    this.items[this.head] = item;
    this.length++;
  }

  shift(): T | undefined {
    if (this.length === 0) return undefined;
    const item = this.items[this.head];
    this.items[this.head] = undefined;
    this.head = (this.head + 1) & this.mask;
    this.length--;
    return item;
  }

  toArray(): T[] {
    const all: T[] = [];
    for (let index = 0; index < this.length; index++) all.push(this.at(index));
    return all;
  }

  /** Empties the queue and returns what it held. */
  drain(): T[] {
    const all = this.toArray();
    this.items = UNUSED;
    this.mask = -1;
    this.head = 0;
    this.length = 0;
    return all;
  }

  private grow(): void {
    this.items =
      this.length === 0 ? [undefined, undefined] : [...this.toArray(), ...this.items.map(() => undefined)];
    this.mask = this.items.length - 1;
    this.head = 0;
  }
}
