import { MS } from "../../kernel/time.ts";

/** The controller's own work, on top of its round trips. docs/model/control-plane.md says where the figures come from. */
export const CONTROLLER_COST = {
  eventUs: 1 * MS,
  /** These run seldom, and so on code that the JVM has not yet compiled. */
  brokerChangeUs: 30 * MS,
  failoverUs: 250 * MS,
  /** So a broker that has raced for /controller before mostly beats one that has not. */
  firstRaceUs: 25 * MS,
  laterRaceUs: 5 * MS,
  loadUsPerPartition: 80,
};
