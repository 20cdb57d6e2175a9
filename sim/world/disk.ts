import type { Clock } from "../kernel/clock.ts";
import { LARGE_ZERO } from "../kernel/counter.ts";
import { SECOND } from "../kernel/time.ts";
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
