import type { Clock } from "../kernel/clock.ts";
import { LARGE_ZERO } from "../kernel/counter.ts";
import { Queue } from "../kernel/queue.ts";
import { MS, SECOND } from "../kernel/time.ts";
import type { DiskProfile } from "./profiles.ts";

/** Whatever a program keeps on a disk, and so outlives its process. */
export interface Volume {
  /** Forget what had not been written back. */
  losePower(): void;
  wipe(): void;
}

/** Linux holds writers back once this share of the page cache is waiting for the device. */
const DIRTY_RATIO = 0.2;

/** A device behind a page cache. Each operation returns the time at which its caller may go on. */
export class Disk {
  /** Everything that has passed through the page cache. */
  writtenBytes = LARGE_ZERO;
  cacheShare = 1;
  /** While above 0, every write to it is an error. */
  failures = 0;
  /** Writes that had to wait for the device, which shows that a slow disk had an effect. */
  heldWrites = 0;
  /** What had been written at the last power cut is no longer cached. */
  private coldBytes = 0;
  private usPerByte = 0;
  /** When the device will have written everything handed to it so far. */
  private backlogUntilUs = 0;
  private readonly volumes: Volume[] = [];

  constructor(
    readonly clock: Clock,
    public profile: DiskProfile,
  ) {
    this.setProfile(profile);
  }

  setProfile(profile: DiskProfile): void {
    const { now } = this.clock;
    const backlogBytes = this.backlogUntilUs > now ? (this.backlogUntilUs - now) / this.usPerByte : 0;
    this.profile = profile;
    this.usPerByte = SECOND / profile.bytesPerSecond;
    this.backlogUntilUs = now + backlogBytes * this.usPerByte;
  }

  mount<T extends Volume>(volume: T): T {
    this.volumes.push(volume);
    return volume;
  }

  /** Into the page cache: no wait, unless the device has fallen far behind. */
  write(bytes: number): number {
    this.writtenBytes += bytes;
    if (this.clock.isSkippingAhead) return this.clock.now;
    this.backlogUntilUs = Math.max(this.backlogUntilUs, this.clock.now) + bytes * this.usPerByte;
    const doneUs = this.backlogUntilUs - this.cacheBytes * DIRTY_RATIO * this.usPerByte;
    if (doneUs > this.clock.now) this.heldWrites++;
    return doneUs;
  }

  /** An fsync that starts at `startUs`. Several may overlap, but each waits for the data before it. */
  sync(startUs = this.clock.now): number {
    return Math.max(this.backlogUntilUs, startUs) + this.profile.latencyUs;
  }

  /** A read that misses the page cache. It queues with the writes, and so slows them too. */
  read(bytes: number): number {
    const startUs = Math.max(this.backlogUntilUs, this.clock.now);
    this.backlogUntilUs = startUs + this.profile.latencyUs + bytes * this.usPerByte;
    return this.backlogUntilUs;
  }

  get cacheBytes(): number {
    return this.profile.cacheBytes * this.cacheShare;
  }

  /** The cache holds what was written last: everything after this many of `writtenBytes`. */
  get evictedBytes(): number {
    return Math.max(this.coldBytes, this.writtenBytes - this.cacheBytes);
  }

  /** When a byte written now, and never synced, reaches the device. */
  writtenBackUs(): number {
    return Math.max(this.clock.now + this.profile.writebackUs, this.backlogUntilUs);
  }

  losePower(): void {
    this.backlogUntilUs = this.clock.now;
    this.coldBytes = this.writtenBytes;
    for (const volume of this.volumes) volume.losePower();
  }

  wipe(): void {
    for (const volume of this.volumes) volume.wipe();
  }
}

/** Appends this close together share a page, and so reach the device together. */
const PAGE_AGE_US = 100 * MS;

/** Pages that are safe are remembered in steps of this share of the cache. */
const CACHE_STEP = 1 / 64;

interface Page {
  end: number;
  safeAtUs: number;
  /** The disk's `writtenBytes` when it was written. */
  writtenBytes: number;
}

/** Tracks how much of an append-only file is on the device, and how much in the cache. Positions are in the caller's units. */
export class CachedFile {
  private safeEnd = 0;
  private evictedEnd = 0;
  private readonly pages = new Queue<Page>();
  private readonly safePages = new Queue<Page>();
  private newest: Page = { end: 0, safeAtUs: LARGE_ZERO, writtenBytes: LARGE_ZERO };
  private newestUntilUs = 0;

  constructor(private readonly disk: Disk) {}

  /** An empty file holds this much from the start, on the device and not in the cache. */
  preload(end: number): void {
    this.safeEnd = this.evictedEnd = end;
  }

  /** The file now ends at `end`. */
  append(bytes: number, end: number): number {
    const { disk } = this;
    const doneUs = disk.write(bytes);
    if (disk.clock.now < this.newestUntilUs) {
      this.newest.end = end;
    } else {
      this.cachedFrom();
      this.newest = { end, safeAtUs: disk.writtenBackUs(), writtenBytes: disk.writtenBytes };
      this.newestUntilUs = disk.clock.now + Math.min(PAGE_AGE_US, disk.profile.writebackUs);
      this.pages.push(this.newest);
    }
    return doneUs;
  }

  sync(startUs?: number): number {
    const doneUs = this.disk.sync(startUs);
    for (let index = this.pages.length - 1; index >= 0 && this.pages.at(index).safeAtUs > doneUs; index--) {
      this.pages.at(index).safeAtUs = doneUs;
    }
    this.newestUntilUs = 0;
    return doneUs;
  }

  durableEnd(): number {
    const { pages } = this;
    while (pages.length > 0 && pages.at(0).safeAtUs <= this.disk.clock.now) {
      this.remember(pages.shift() as Page);
    }
    return this.safeEnd;
  }

  /** Reading below this goes to the device. */
  cachedFrom(): number {
    const { safePages, pages, disk } = this;
    // Memory pressure writes a page back before its time.
    while (pages.length > 1 && pages.at(0).writtenBytes <= disk.writtenBytes - disk.cacheBytes)
      this.remember(pages.shift() as Page);
    this.durableEnd();
    while (safePages.length > 0 && safePages.at(0).writtenBytes <= this.disk.evictedBytes) {
      this.evictedEnd = (safePages.shift() as Page).end;
    }
    return this.evictedEnd;
  }

  truncate(end: number): void {
    this.safeEnd = Math.min(this.safeEnd, end);
    this.evictedEnd = Math.min(this.evictedEnd, end);
    for (const page of [...this.pages.toArray(), ...this.safePages.toArray()])
      page.end = Math.min(page.end, end);
    this.newestUntilUs = 0;
  }

  private remember(page: Page): void {
    const { safePages, disk } = this;
    const last = safePages.length > 0 ? safePages.at(safePages.length - 1) : null;
    this.safeEnd = page.end;
    const sharesStep = last !== null && page.writtenBytes - last.writtenBytes < disk.cacheBytes * CACHE_STEP;
    if (sharesStep && last.writtenBytes > disk.evictedBytes) last.end = page.end;
    else safePages.push(page);
  }
}
