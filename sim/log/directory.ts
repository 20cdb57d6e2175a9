import { LARGE_ZERO } from "../kernel/counter.ts";
import type { Disk } from "../world/disk.ts";

/** One of a broker's `log.dirs`, on a disk of its own. */
export class LogDirectory {
  /** The first I/O error sets this, and only a restart clears it. */
  offline = false;
  /** A KRaft broker cannot run without the directory of its metadata log. */
  holdsMetadataLog = false;
  replicas = 0;
  /** The size of all segments, including deleted ones whose files are not yet removed. */
  usedBytes = LARGE_ZERO;

  constructor(
    readonly path: string,
    readonly disk: Disk,
  ) {}

  /** Returns why writing this much would fail, or null. */
  errorFor(bytes: number): "failed" | "full" | null {
    if (this.disk.failures > 0) return "failed";
    return this.usedBytes + bytes > this.disk.profile.capacityBytes ? "full" : null;
  }
}
