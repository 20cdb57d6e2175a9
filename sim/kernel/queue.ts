import { NONE } from "./collections.ts";

/**
 * A first item, and a ring buffer for the rest. `Array.shift` is slow on long arrays, and these queues are on every
 * request's path.
 */
export class Queue<T> {
  length = 0;
  private first: T | undefined = undefined;
  private rest: (T | undefined)[] = NONE;
  /** The ring's capacity less one. The capacity is 0 or a power of two. */
  private mask = -1;
  private head = 0;

  peek(): T | undefined {
    return this.first;
  }

  /** The item `index` places behind the first, which must exist. */
  at(index: number): T {
    return (index === 0 ? this.first : this.rest[(this.head + index - 1) & this.mask]) as T;
  }

  push(item: T): void {
    if (this.length === 0) this.first = item;
    else {
      this.makeRoom();
      this.rest[(this.head + this.length - 1) & this.mask] = item;
    }
    this.length++;
  }

  unshift(item: T): void {
    if (this.length > 0) {
      this.makeRoom();
      this.head = (this.head - 1) & this.mask;
      this.rest[this.head] = this.first;
    }
    this.first = item;
    this.length++;
  }

  shift(): T | undefined {
    const item = this.first;
    if (this.length === 0) return undefined;
    if (--this.length === 0) this.first = undefined;
    else {
      this.first = this.rest[this.head];
      this.rest[this.head] = undefined;
      this.head = (this.head + 1) & this.mask;
    }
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
    this.first = undefined;
    this.rest = NONE;
    this.mask = -1;
    this.head = 0;
    this.length = 0;
    return all;
  }

  private makeRoom(): void {
    if (this.length - 1 > this.mask) this.grow();
  }

  private grow(): void {
    this.rest =
      this.rest === NONE
        ? [undefined, undefined]
        : [...this.toArray().slice(1), ...this.rest.map(() => undefined)];
    this.mask = this.rest.length - 1;
    this.head = 0;
  }
}
