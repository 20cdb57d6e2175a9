import { MS } from "../../kernel/time.ts";
import type { BulkPartitioner } from "./bulk-partitioner.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";
import type { RecordSource } from "./workload.ts";

type Sources = readonly { source: RecordSource; partitioner: BulkPartitioner | null }[];

/** A time in which records are sent as they fall due. */
export interface SingleSends {
  fromUs: number;
  untilUs: number;
}

/** A wait of a second would count as a stall. The steps of all producers fall together, since each is this or a half of a longer one. */
const LONGEST_STEP_US = 960 * MS;
const SHORTEST_STEP_US = LONGEST_STEP_US / 64;
/** `send()` also blocks while the producer has no metadata, and no step may pass over a wait that would make it fail. */
const SHARE_OF_MAX_BLOCK = 1 / 20;
const INTERRUPTION_US = 250 * MS;
/** The room must hold this step's records and the next one's, with some to spare. */
const SHARE_OF_ROOM = 1 / 3;

/**
 * Hands an application's records to its producer in steps, so that they need far fewer requests. Every record keeps its
 * time, its partition and its memory. The steps shorten as the buffer fills, and end before it is full, so they never
 * make `send()` block or refuse.
 */
export class SendSteps {
  /** It is in the past while records are sent singly. */
  nextUs = 0;
  private takenUs = 0;
  private resumesUs = 0;
  private readonly longestUs: number;

  constructor(
    private readonly except: SingleSends,
    private readonly accumulator: RecordAccumulator,
    maxBlockMs: number,
  ) {
    this.longestUs = Math.min(LONGEST_STEP_US, SHARE_OF_MAX_BLOCK * maxBlockMs * MS);
  }

  /** The records that were due by the time returned may be sent now. */
  dueByUs(nowUs: number, sources: Sources): number {
    if (nowUs >= this.nextUs) {
      this.takenUs = nowUs;
      this.nextUs = this.stepAfter(nowUs, sources);
    }
    return this.takenUs;
  }

  /**
   * What follows a request's timeout depends on when `send()` last woke the sender, so records go singly for a moment.
   * Returns false if they already do.
   */
  interrupt(nowUs: number): boolean {
    if (this.nextUs <= nowUs) return false;
    this.nextUs = 0;
    this.resumesUs = nowUs + INTERRUPTION_US;
    return true;
  }

  private stepAfter(nowUs: number, sources: Sources): number {
    const { fromUs, untilUs } = this.except;
    if (nowUs < this.resumesUs || (nowUs >= fromUs && nowUs < untilUs)) return nowUs;
    let nextUs = nowUs;
    for (let us = SHORTEST_STEP_US; us <= this.longestUs && this.fits(nowUs, us, sources); us *= 2)
      nextUs = nowUs - (nowUs % us) + us;
    return nowUs < fromUs ? Math.min(nextUs, fromUs) : nextUs;
  }

  private fits(nowUs: number, stepUs: number, sources: Sources): boolean {
    const { freeBatches, maxRecords, heldRecords } = this.accumulator;
    let [records, batches] = [0, 0];
    for (const { source, partitioner } of sources) {
      if (partitioner === null) return false;
      const count = source.dueBy(nowUs + stepUs) - source.dueBy(nowUs);
      records += count;
      batches += partitioner.batchesFor(count);
    }
    return batches < SHARE_OF_ROOM * freeBatches && records < SHARE_OF_ROOM * (maxRecords - heldRecords);
  }
}
