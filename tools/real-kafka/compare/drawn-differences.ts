// Where the model and a scenario that was drawn at random disagree, and by how much at most.
// From drawn-48 on they are held out, so no rule has been changed for them.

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
      "drawn-21": { "error NOT_ENOUGH_REPLICAS": {}, "error NOT_LEADER_OR_FOLLOWER": {} },
      "drawn-24": { "checkout reorders": {}, "error NOT_LEADER_OR_FOLLOWER": {} },
      "drawn-32": { "checkout duplicates": {} },
      "drawn-64": { "error NOT_LEADER_OR_FOLLOWER": {} },
      "drawn-65": { "payments duplicates": {} },
      "drawn-67": { "error REQUEST_TIMED_OUT": {} },
      "drawn-73": { "checkout reorders": {} },
      "drawn-76": { "error NOT_LEADER_OR_FOLLOWER": {} },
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
      "drawn-4": { "ISR last expanded": 1945 },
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
      "drawn-54": { "ISR first shrank": 2168 },
      "drawn-57": { "ISR last expanded": 3293 },
      "drawn-58": { "checkout stall": 2643 },
      "drawn-70": { "ISR last expanded": 3847 },
      "drawn-75": { "checkout records reordered": 47 },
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
    cause: "The group paused, rebalanced or ended otherwise than on most seeds. The cause is not known",
    bounds: {
      "drawn-19": { "billing pause": 6932 },
      "drawn-31": { "billing pause": 7052 },
      "drawn-39": { "billing last rebalance finished": 7223 },
      "drawn-56": { "billing pause": 3986 },
      "drawn-58": { "billing pause": 3767 },
      "drawn-62": { "billing pause": 7378, "billing last rebalance finished": 7115 },
      "drawn-65": { "billing pause": 4075 },
      "drawn-67": {
        "billing rebalances": {},
        "billing records reprocessed": 232,
        "billing pause": 3284,
        "billing last rebalance finished": 27001,
      },
      "drawn-76": { "billing last rebalance finished": 3059 },
      "drawn-77": {
        "billing rebalances": {},
        "billing records reprocessed": 315,
        "billing last rebalance finished": 25811,
      },
    },
  },
  {
    cause:
      "On a few seeds a kafkajs commit fails while its fetch waits for the leader that has no power, so the member is evicted",
    bounds: { "drawn-26": { "billing last rebalance finished": 5731 } },
  },
  {
    cause: "In one real run a commit came before the power cut, so the member stayed with the dead leader",
    bounds: { "drawn-34": { "billing pause": 14603 } },
  },
  {
    cause: "On some seeds the broker is fenced before the controller pauses, so no member's session ends",
    bounds: { "drawn-43": { "billing last rebalance finished": 8965 } },
  },
  {
    cause:
      "After a broker lost power, the kafkajs members stopped or restarted in another order than on the seeds, and read nothing for about 10 s longer",
    bounds: {
      "drawn-48": {
        "billing rebalances": { "3": 1, "5": 0.2, "6": 0.2 },
        "billing pause": 10598,
        "billing last rebalance finished": 3700,
      },
      "drawn-51": {
        "billing rebalances": {},
        "billing pause": 13227,
        "billing last rebalance finished": 5243,
      },
    },
  },
  {
    cause: "A few seeds take a much longer way than any real run. The cause has not been looked for",
    bounds: {
      "drawn-49": { "billing pause": 5767 },
      "drawn-52": { "billing records reprocessed": 134, "billing last rebalance finished": 7227 },
      "drawn-61": { "billing last rebalance finished": 3145 },
      "drawn-71": { "billing records reprocessed": 400 },
      "drawn-76": { "checkout records reordered": 52, "checkout stall": 3626 },
    },
  },
  {
    cause:
      "On most seeds the kafkajs member joins again after its coordinator has lost power. No real member did",
    bounds: {
      "drawn-64": {
        "billing rebalances": { "2": 0.7, "3": 0.2 },
        "billing pause": 3093,
        "billing last rebalance finished": 21678,
      },
    },
  },
  {
    cause:
      "The killed leader's registration races with the new controller's election. The controller came first in every real run, and does so on a third of the seeds",
    bounds: {
      "drawn-74": {
        "orders-0 at the end": { "first leader, full ISR": 0.8 },
        "orders-0 elections": { no: 0.8 },
        "billing reprocesses": { no: 0.9 },
        "billing pause": 3261,
        "billing last rebalance finished": 9908,
        "first leader elected at all": { no: 0.8 },
        "first leader elected": 2581,
      },
    },
  },
  {
    cause:
      "In two real runs a paused broker's ZooKeeper session expired just after it woke. On most seeds it reconnects in time",
    bounds: {
      "drawn-77": {
        "checkout loses": {},
        "orders-2 at the end": {},
        "error NOT_LEADER_OR_FOLLOWER": {},
        "orders-2 elections": {},
        "ISR last expanded": 2759,
        "session expired at all": {},
        "first leader elected at all": {},
      },
    },
  },
];
