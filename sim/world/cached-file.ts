import { MS } from "../kernel/time.ts";
import type { Disk } from "./disk.ts";

/** Appends this close together share a page, and so reach the device together. */
const PAGE_AGE_US = 100 * MS;

/** Pages that are safe are remembered in steps of this share of the cache. */
const CACHE_STEP = 1 / 64;

// The numbers of one page: where it ends, when it is on the device, and the disk's `writtenBytes` when it was written.
const END = 0;
const SAFE_AT_US = 1;
const WRITTEN_BYTES = 2;
const FIELDS = 3;

/**
 * A queue of pages, oldest first. A busy log has hundreds, which each live for half a minute. As objects they would be
 * most of what the garbage collector has to move, so they are kept as a flat list of numbers.
 */
class Pages {
  length = 0;
  private readonly numbers: number[] = [];
  private head = 0;

  get(page: number, field: number): number {
    return this.numbers[this.head + FIELDS * page + field];
  }

  set(page: number, field: number, value: number): void {
    this.numbers[this.head + FIELDS * page + field] = value;
  }

  push(end: number, safeAtUs: number, writtenBytes: number): void {
    this.numbers.push(end, safeAtUs, writtenBytes);
    this.length++;
  }

  dropFirst(): void {
    this.head += FIELDS;
    this.length--;
    if (2 * this.head < this.numbers.length) return;
    this.numbers.splice(0, this.head);
    this.head = 0;
  }

  truncate(end: number): void {
    for (let page = 0; page < this.length; page++) this.set(page, END, Math.min(this.get(page, END), end));
  }
}

/** Tracks how much of an append-only file is on the device, and how much in the cache. Positions are in the caller's units. */
export class CachedFile {
  /** This is also where the last dirty page ends, which is written into it only once another follows. */
  private end = 0;
  private safeEnd = 0;
  private evictedEnd = 0;
  private readonly dirty = new Pages();
  private readonly safe = new Pages();
  /** Until this time, an append goes to the last dirty page. */
  private newestUntilUs = 0;

  constructor(private readonly disk: Disk) {}

  /** An empty file holds this much from the start, on the device and not in the cache. */
  preload(end: number): void {
    this.safeEnd = this.evictedEnd = end;
  }

  /** The file now ends at `end`. */
  append(bytes: number, end: number): number {
    const { disk, dirty } = this;
    const doneUs = disk.write(bytes);
    if (disk.clock.now >= this.newestUntilUs) {
      this.cachedFrom();
      if (dirty.length > 0) dirty.set(dirty.length - 1, END, this.end);
      dirty.push(end, disk.writtenBackUs(), disk.writtenBytes);
      this.newestUntilUs = disk.clock.now + Math.min(PAGE_AGE_US, disk.profile.writebackUs);
    }
    this.end = end;
    return doneUs;
  }

  sync(startUs?: number): number {
    const { dirty } = this;
    const doneUs = this.disk.sync(startUs);
    for (let page = dirty.length - 1; page >= 0 && dirty.get(page, SAFE_AT_US) > doneUs; page--)
      dirty.set(page, SAFE_AT_US, doneUs);
    this.newestUntilUs = 0;
    return doneUs;
  }

  durableEnd(): number {
    const { dirty } = this;
    while (dirty.length > 0 && dirty.get(0, SAFE_AT_US) <= this.disk.clock.now) this.writeBackOldest();
    return this.safeEnd;
  }

  /** Reading below this goes to the device. */
  cachedFrom(): number {
    const { safe, dirty, disk } = this;
    // Memory pressure writes a page back before its time.
    while (dirty.length > 1 && dirty.get(0, WRITTEN_BYTES) <= disk.writtenBytes - disk.cacheBytes)
      this.writeBackOldest();
    this.durableEnd();
    while (safe.length > 0 && safe.get(0, WRITTEN_BYTES) <= disk.evictedBytes) {
      this.evictedEnd = safe.get(0, END);
      safe.dropFirst();
    }
    return this.evictedEnd;
  }

  truncate(end: number): void {
    this.end = Math.min(this.end, end);
    this.safeEnd = Math.min(this.safeEnd, end);
    this.evictedEnd = Math.min(this.evictedEnd, end);
    this.dirty.truncate(end);
    this.safe.truncate(end);
    this.newestUntilUs = 0;
  }

  private writeBackOldest(): void {
    const { safe, dirty, disk } = this;
    const end = dirty.length > 1 ? dirty.get(0, END) : this.end;
    const writtenBytes = dirty.get(0, WRITTEN_BYTES);
    const stepBytes = safe.length > 0 ? safe.get(safe.length - 1, WRITTEN_BYTES) : -Infinity;
    const sharesStep = writtenBytes - stepBytes < disk.cacheBytes * CACHE_STEP;
    if (sharesStep && stepBytes > disk.evictedBytes) safe.set(safe.length - 1, END, end);
    else safe.push(end, dirty.get(0, SAFE_AT_US), writtenBytes);
    this.safeEnd = end;
    dirty.dropFirst();
  }
}
