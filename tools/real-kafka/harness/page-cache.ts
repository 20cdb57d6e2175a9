// Stands in for a power cut's effect on a broker's disk, by trimming what the kernel need not have written yet.

import { existsSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";

export class PageCache {
  private samples: { at: number; sizes: Map<string, number> }[] = [];

  constructor(
    private readonly directories: string[],
    private readonly writebackMs: number,
  ) {}

  sample(): void {
    const sizes = new Map(
      this.directories.flatMap(activeSegments).map((file) => [file, statSync(file).size]),
    );
    this.samples.push({ at: Date.now(), sizes });
  }

  /** Everything is on disk now: at time 0, and after a clean shutdown. */
  sync(): void {
    this.samples = [];
    this.sample();
  }

  lose(): void {
    const written = this.samples.findLast(({ at }) => at <= Date.now() - this.writebackMs) ?? this.samples[0];
    for (const file of this.directories.flatMap(activeSegments)) {
      truncateSync(file, Math.min(statSync(file).size, written?.sizes.get(file) ?? 0));
    }
    this.sync();
  }
}

/** Kafka itself syncs rolled segments and the metadata log. */
function activeSegments(directory: string): string[] {
  if (!existsSync(directory)) return [];
  return readdirSync(directory)
    .filter((name) => /-\d+$/.test(name) && !name.startsWith("__cluster_metadata"))
    .flatMap((name) => {
      const segments = readdirSync(join(directory, name)).filter((file) => file.endsWith(".log"));
      return segments
        .sort()
        .slice(-1)
        .map((file) => join(directory, name, file));
    });
}
