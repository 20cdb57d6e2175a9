import { MS, NEVER, SECOND } from "../../../kernel/time.ts";

const POLL_CHECK_US = 500 * MS;

/**
 * When librdkafka's main thread wakes if no response comes: every second since the client was made, and twice a second
 * since the last assignment. It keeps no timer for a heartbeat, a join or a session, and sees then that one is due.
 */
export class MainThread {
  assignedUs = NEVER;

  constructor(private readonly createdUs: number) {}

  wakeUs(dueUs: number): number {
    const next = (sinceUs: number, everyUs: number) =>
      sinceUs + Math.ceil((dueUs - sinceUs) / everyUs) * everyUs;
    const scanUs = next(this.createdUs, SECOND);
    return this.assignedUs === NEVER ? scanUs : Math.min(scanUs, next(this.assignedUs, POLL_CHECK_US));
  }
}
