import { setFlagsFromString } from "node:v8";

const MIB = 1024 * 1024;
/** A smaller run gains nothing, and a changed flag makes Node compile again the code that it has cached. */
const LARGE_RUN_BYTES = 32 * MIB;
/** From this size on, garbage would be most of what the process takes, since V8 lets a heap grow fourfold between collections. */
const LARGE_HEAP_BYTES = 256 * MIB;
/** How far a large heap may grow between two collections. */
const GROWTH_PERCENT = { least: 30, most: 150 };

/** Sets V8's garbage collector for large runs. Its flags hold for the whole process. */
export class CollectorTuner {
  private plannedBytes = 0;
  private growthPercent: number | null = null;

  runStarts(plannedBytes: number): void {
    this.plannedBytes = plannedBytes;
    // A large cluster's first requests are all in flight together. V8 would conclude that requests live long, and put
    // every later one straight into the old generation, where it takes a full collection to free it.
    if (plannedBytes > LARGE_RUN_BYTES) setFlagsFromString("--no-allocation-site-pretenuring");
  }

  /** A collection frees little while the run is still building its state, so the heap may grow to that size at once. */
  heapHas(usedBytes: number): void {
    if (this.growthPercent === null && usedBytes < LARGE_HEAP_BYTES) return;
    const { least, most } = GROWTH_PERCENT;
    const toPlanned = ((100 + least) * this.plannedBytes) / usedBytes - 100;
    const percent = Math.min(most, Math.max(least, 10 * Math.floor(toPlanned / 10)));
    if (percent !== this.growthPercent) setFlagsFromString(`--heap-growing-percent=${percent}`);
    this.growthPercent = percent;
  }
}
