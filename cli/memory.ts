// Tells the engine how much memory this thread has, so that it stops a run before V8 aborts the process.

import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { limitMemory } from "../sim/index.ts";
import { CollectorTuner } from "./collector-tuner.ts";

const MIB = 1024 * 1024;
/** Of the heap. The rest is for garbage and for writing the report. */
const USABLE_SHARE = 0.8;
/** The heap's figure includes garbage. Once it passes this share, a collection shows what is really held. */
const SUSPECT_SHARE = 0.87;
/** The heap's limit counts this, but nothing stays in it. */
const YOUNG_GENERATION_BYTES = 48 * MIB;

/** Only a program that owns the process may tune its garbage collector. */
export function limitMemoryToHeap({ tunesCollector = true } = {}): void {
  const heapBytes = getHeapStatistics().heap_size_limit - YOUNG_GENERATION_BYTES;
  const bytes = heapBytes * USABLE_SHARE;
  const usedBytes = () => getHeapStatistics().used_heap_size;
  const tuner = tunesCollector ? new CollectorTuner() : null;
  limitMemory({
    bytes,
    remedy: (wanted) =>
      `Or give Node more, with NODE_OPTIONS=--max-old-space-size=${256 * Math.ceil(wanted / USABLE_SHARE / (256 * MIB))}.`,
    onStart: (plannedBytes) => tuner?.runStarts(plannedBytes),
    isExceeded() {
      const used = usedBytes();
      tuner?.heapHas(used);
      if (used < heapBytes * SUSPECT_SHARE) return false;
      setFlagsFromString("--expose-gc");
      runInNewContext("gc")();
      return usedBytes() > bytes;
    },
  });
}
