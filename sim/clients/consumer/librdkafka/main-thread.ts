import { MS, NEVER, SECOND } from "../../../kernel/time.ts";

const POLL_CHECK_US = 500 * MS;
/** In recordings its timers started after this share of the time until its first attempt to join. */
const SHARE_BEFORE_TIMERS = 0.2;

/**
 * When librdkafka's main thread wakes if no response comes: every second since the client was made, and twice a second
 * since the last assignment. It keeps no timer for a heartbeat, a join or a session, and sees then that one is due.
 */
export class MainThread {
  readonly createdUs: number;
  assignedUs = NEVER;

  constructor(startUs: number, readyUs: number) {
    this.createdUs = Math.round(startUs + (readyUs - startUs) * SHARE_BEFORE_TIMERS);
  }

  wakeUs(dueUs: number): number {
    const next = (sinceUs: number, everyUs: number) =>
      sinceUs + Math.ceil((dueUs - sinceUs) / everyUs) * everyUs;
    const scanUs = next(this.createdUs, SECOND);
    return this.assignedUs === NEVER ? scanUs : Math.min(scanUs, next(this.assignedUs, POLL_CHECK_US));
  }
}
