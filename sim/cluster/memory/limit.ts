// Refuses a run that would not fit in memory, which would otherwise end the whole process without a word of why.

import { highest, sumOf } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import { byteSize, figure, sentences, span } from "../../kernel/wording.ts";
import type { ClusterView } from "../../observe/view/cluster-view.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { ScenarioError } from "../../scenario/schema/problems.ts";
import { gatheredBytes, memoryUses } from "./estimate.ts";

export interface MemoryLimit {
  /** The most that one run may hold. */
  bytes: number;
  /** Called before a run builds anything, with about the memory that it will hold once its nodes have started. */
  onStart?(plannedBytes: number): void;
  /** Whether the heap holds more than that now. It is asked as the run goes. Without it, the engine estimates. */
  isExceeded?(): boolean;
  /** A sentence on how to raise the limit to this. */
  remedy?(bytes: number): string;
}

/** This fits in a heap of 2 GiB, which is what Node has on most machines, with room to collect garbage and to write the report. */
let limit: MemoryLimit = { bytes: 1_750_000_000 };

/** The estimate is the least that a run needs, so a remedy asks for this much more. */
const ROOM_TO_GROW = 1.25;

/** An estimate visits every log, so it is made only after so many timers that, at this size each, they would fill the limit. */
const BYTES_PER_TIMER = 2000;

/** Sets the limit for every run in this thread. The engine cannot see the heap, so the program around it has to say. */
export function limitMemory(to: MemoryLimit): void {
  limit = to;
}

/** Returns the memory that the run starts with. */
export function refuseIfTooLarge(plan: Plan): number {
  const uses = memoryUses(plan);
  const bytes = sumOf(uses, (use) => use.bytes);
  if (bytes <= limit.bytes) {
    limit.onStart?.(bytes);
    return bytes;
  }
  const most = highest(uses, (use) => use.bytes);
  const message = sentences(
    `A run would need ${byteSize(bytes)} of memory or more, and the limit is ${byteSize(limit.bytes)}.`,
    `Its ${figure(most.count)} ${most.what} take ${byteSize(most.bytes)} of that, so use fewer.`,
    limit.remedy?.(ROOM_TO_GROW * bytes),
  );
  throw new ScenarioError([{ path: [most.field], message }]);
}

/** What a run keeps also grows as it goes: with its events, and with batches of different producers that cannot be merged. */
export function stopWhenOutOfMemory(clusterView: ClusterView, plannedBytes: number): void {
  const { clock } = clusterView;
  let estimatedAt = 0;
  const seemsExceeded = () => {
    if (clock.sequence - estimatedAt < limit.bytes / BYTES_PER_TIMER) return false;
    estimatedAt = clock.sequence;
    return plannedBytes + gatheredBytes(clusterView) > limit.bytes;
  };
  clock.checkUsage = () => {
    if (limit.isExceeded ? limit.isExceeded() : seemsExceeded()) stop(clock.now);
  };
}

function stop(nowUs: number): never {
  const message = sentences(
    `After ${span(nowUs / MS)} the run holds more than its limit of ${byteSize(limit.bytes)} of memory.`,
    "Shorten it, or use fewer clients or partitions.",
    limit.remedy?.(2 * limit.bytes),
  );
  throw new ScenarioError([{ path: ["duration"], message }]);
}
