import { MS } from "../../kernel/time.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";

/**
 * Java's sender looks for overdue requests only when its poll returns. With nothing to send, that takes a whole request
 * timeout, unless `send()` wakes it by starting a batch or by adding to a backlog of full ones.
 */
export class SenderSleep {
  /** When a request or a response last woke the sender. */
  wokenUs = 0;

  constructor(
    private readonly accumulator: RecordAccumulator,
    private readonly requestTimeoutUs: number,
  ) {}

  /** Whether it fell asleep before this deadline and is still asleep. The accumulator must have every record that is due. */
  lastsThrough(deadlineUs: number, nowUs: number): boolean {
    let { wokenUs } = this;
    for (const { batches, stream } of this.accumulator.queues.values()) {
      if (batches.length === 0) continue;
      const sentUs = batches.length > 1 ? stream.timestampUs(stream.count - 1) : 0;
      wokenUs = Math.max(wokenUs, sentUs, batches.at(batches.length - 1).createdUs);
    }
    // Kafka's clock counts milliseconds, and a request is overdue only in the one after its deadline.
    return wokenUs < deadlineUs + MS && nowUs < wokenUs + this.requestTimeoutUs;
  }
}
