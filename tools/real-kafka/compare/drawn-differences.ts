// Where the model and a scenario that was drawn at random disagree, and by how much at most.
// Most of these are held out, so their causes have not been looked for.

import type { Waiver } from "./waivers.ts";

export const drawnDifferences: Waiver[] = [
  {
    cause: "The producer reorders records on every seed, and did so in no real run",
    bounds: {
      "drawn-7": { "checkout reorders": { yes: 1 } },
      "drawn-17": { "checkout reorders": { yes: 1 } },
    },
  },
  {
    cause:
      "Under 0.10 the broker that had returned was in sync before the next one stopped, and took over from it. On most seeds it returns too late for that",
    bounds: {
      "drawn-6": {
        "orders-0 at the end": { "leader 2, ISR 0 1 2": 1 },
        "orders-0 elections": { "1 then 2": 1, "1 then 2 then 0": 0.2 },
        "checkout stall": 18388,
        "controller elected": 5070,
        "ISR last expanded": 14456,
      },
    },
  },
  {
    cause: "One real run in three had an outcome that few seeds or none have",
    bounds: {
      "drawn-16": {
        "error NOT_ENOUGH_REPLICAS": {},
        "session expired at all": {},
        "ISR first shrank at all": {},
        "ISR last expanded at all": {},
      },
      "drawn-2": { "checkout duplicates": {} },
      "drawn-14": {
        "orders-1 at the end": { "first leader, full ISR": 0.3 },
        "orders-1 elections": { no: 0.3 },
      },
    },
  },
  {
    cause: "The real runs or the seeds spread widely, and cover each other only in part",
    bounds: {
      "drawn-2": {
        "checkout records reordered": 28,
        "billing pause": 5440,
        "billing last rebalance finished": 18696,
      },
      "drawn-4": { "ISR last expanded": 1407 },
      "drawn-8": { "billing pause": 5735, "billing last rebalance finished": 5746 },
      "drawn-11": { "payments records lost": 90 },
      "drawn-12": { "billing last rebalance finished": 4354 },
      "drawn-14": { "billing pause": 10727, "ISR last expanded": 2636 },
    },
  },
  {
    cause:
      "A heartbeat's answer comes just as librdkafka's session ends. On some seeds the member loses that race after it has read a backlog, and in the one real run that lost it, it had read none",
    bounds: { "drawn-17": { "billing records reprocessed": 130 } },
  },
  {
    cause: "The real runs took 1 to 4 s longer to recover than the seeds",
    bounds: {
      "drawn-13": { "checkout records reordered": 54, "checkout stall": 4738, "ISR last expanded": 4198 },
    },
  },
];
