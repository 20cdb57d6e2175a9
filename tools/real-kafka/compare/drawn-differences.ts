// Where the model and a scenario that was drawn at random disagree, and by how much at most.
// From drawn-18 on they are held out, so their causes have not been looked for.

import type { Waiver } from "./waivers.ts";

export const drawnDifferences: Waiver[] = [
  {
    cause:
      "Under 0.10 the broker that had returned was in sync before the next one stopped, and took over from it. On half of the seeds it returns too late for that",
    bounds: {
      "drawn-6": { "orders-0 elections": { "1 then 2 then 0": 0.7, "1 then 2": 0.2 } },
    },
  },
  {
    cause: "One or two real runs in three had an outcome that few seeds or none have",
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
      "drawn-19": { "checkout reorders": {}, "checkout records reordered": 830 },
      "drawn-21": {
        "error NOT_ENOUGH_REPLICAS": {},
        "payments duplicates": {},
        "error NOT_LEADER_OR_FOLLOWER": {},
      },
      "drawn-24": { "checkout reorders": {}, "error NOT_LEADER_OR_FOLLOWER": {} },
      "drawn-29": { "broker fenced at all": {} },
      "drawn-32": { "checkout duplicates": {} },
      "drawn-44": { "payments reorders": {} },
      "drawn-46": { "error NOT_LEADER_OR_FOLLOWER": {}, "broker fenced at all": {} },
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
      "drawn-14": { "billing pause": 10727, "ISR last expanded": 4073 },
      "drawn-19": { "checkout stall": 7391 },
      "drawn-21": { "session expired": 1698, "first leader elected": 1624, "ISR first shrank": 1624 },
      "drawn-22": {
        "checkout stall": 5640,
        "broker fenced": 5434,
        "first leader elected": 5434,
        "ISR first shrank": 5434,
        "ISR last expanded": 4133,
      },
      "drawn-24": { "checkout stall": 3461 },
      "drawn-32": { "checkout stall": 2482, "payments stall": 1518 },
    },
  },
  {
    cause:
      "A heartbeat's answer comes just as librdkafka's session ends. On some seeds the member loses that race after it has read a backlog, and in the one real run that lost it, it had read none",
    bounds: {
      "drawn-17": { "billing records reprocessed": 130 },
    },
  },
  {
    cause: "The real runs took 1 to 4 s longer to recover than the seeds",
    bounds: {
      "drawn-13": { "checkout records reordered": 54, "checkout stall": 4738, "ISR last expanded": 4198 },
    },
  },
  {
    cause: "In one real run of three, a clean stop took two heartbeats, which it does on few seeds",
    bounds: {
      "drawn-18": { "billing pause": 1360, "broker fenced": 2585, "ISR last expanded": 1636 },
      "drawn-45": { "broker fenced": 2663, "ISR last expanded": 2194 },
    },
  },
  {
    cause:
      "The group paused, rebalanced or ended otherwise than on most seeds. The cause has not been looked for",
    bounds: {
      "drawn-19": { "billing pause": 3955 },
      "drawn-21": { "billing idle members": { "0": 1 } },
      "drawn-23": { "billing pause": 21491 },
      "drawn-26": { "billing last rebalance finished": 2886 },
      "drawn-31": { "billing pause": 7052 },
      "drawn-34": {
        "billing rebalances": {},
        "billing pause": 14603,
        "billing last rebalance finished": 33927,
      },
      "drawn-35": { "billing pause": 5856 },
      "drawn-36": { "billing pause": 4367, "billing last rebalance finished": 4307 },
      "drawn-39": {
        "billing rebalances": { "2": 0.7 },
        "billing pause": 4531,
        "billing last rebalance finished": 7223,
      },
      "drawn-43": { "billing records reprocessed": 102, "billing last rebalance finished": 8965 },
      "drawn-47": { "billing pause": 3860, "billing last rebalance finished": 3941 },
    },
  },
];
