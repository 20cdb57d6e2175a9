// Where the model and a scenario that was drawn at random disagree, and by how much at most.
// From drawn-108 on they are held out, so no rule has been changed for them.

import type { Waiver } from "./waivers.ts";

export const drawnDifferences: Waiver[] = [
  {
    cause: "One or two real runs in three had an outcome that few seeds or none have",
    bounds: {
      "drawn-16": {
        "error NOT_ENOUGH_REPLICAS": { "other than no": 1 },
        "session expired at all": { "other than no": 1 },
        "ISR first shrank at all": { "other than no": 1 },
        "ISR last expanded at all": { "other than no": 1 },
      },
      "drawn-2": { "checkout duplicates": { "other than yes": 1 } },
      "drawn-14": {
        "orders-1 at the end": { "first leader, full ISR": 0.2, "other than leader 2, ISR 0 1 2": 1 },
        "orders-1 elections": { no: 0.2, "other than 2": 1 },
        "error NOT_LEADER_OR_FOLLOWER": { "other than no": 1 },
      },
      "drawn-19": { "checkout reorders": { "other than yes": 1 }, "checkout records reordered": 830 },
      "drawn-21": { "error NOT_ENOUGH_REPLICAS": { "other than no": 1 } },
      "drawn-24": {
        "checkout reorders": { "other than no": 1 },
        "error NOT_LEADER_OR_FOLLOWER": { "other than yes": 1 },
      },
      "drawn-32": { "checkout duplicates": { "other than yes": 1 } },
      "drawn-64": { "error NOT_LEADER_OR_FOLLOWER": { "other than no": 1 } },
      "drawn-65": { "payments duplicates": { "other than yes": 1 } },
      "drawn-67": { "error REQUEST_TIMED_OUT": { "other than no": 1 } },
      "drawn-73": { "checkout reorders": { "other than no": 1 } },
      "drawn-11": { "error NOT_LEADER_OR_FOLLOWER": { "other than yes": 1 } },
      "drawn-15": { "error NOT_ENOUGH_REPLICAS": { "other than no": 1 } },
      "drawn-49": { "error NOT_LEADER_OR_FOLLOWER": { yes: 0.7 } },
      "drawn-106": { "payments loses": { no: 0.8 } },
      "drawn-110": { "checkout reorders": { "other than yes": 1 } },
      "drawn-118": { "payments reorders": { "other than yes": 1 } },
      "drawn-125": { "error NETWORK_EXCEPTION": { "other than no": 1 } },
      "drawn-130": {
        "checkout duplicates": { "other than yes": 1 },
        "payments reorders": { no: 0.9 },
        "error DELIVERY_TIMEOUT": { "other than no": 1 },
      },
      "drawn-137": { "error NETWORK_EXCEPTION": { yes: 0.7 } },
      "drawn-85": { "error OUT_OF_ORDER_SEQUENCE_NUMBER": { yes: 0.7 } },
      "drawn-9": { "checkout loses": { "other than no": 1 } },
    },
  },
  {
    cause: "The real runs or the seeds spread widely, and cover each other only in part",
    bounds: {
      "drawn-2": {
        "checkout records reordered": 28,
        "billing pause": 5440,
        "billing last rebalance finished": 12144,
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
      "drawn-58": { "checkout stall": 2643, "ISR last expanded": 1636 },
      "drawn-70": { "ISR last expanded": 2175 },
      "drawn-59": { "ISR last expanded": 1415 },
      "drawn-106": { "ISR last expanded": 1557 },
      "drawn-82": { "checkout records reordered": 182 },
      "drawn-86": { "checkout stall": 5497 },
      "drawn-87": {
        "controller elected": 1723,
        "first leader elected": 1670,
        "ISR first shrank": 1866,
        "ISR last expanded": 2164,
      },
      "drawn-90": { "payments stall": 1319 },
      "drawn-92": { "ISR last expanded": 1503 },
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
      "drawn-18": { "billing pause": 1360, "broker fenced": 2585, "ISR last expanded": 2630 },
      "drawn-45": { "broker fenced": 2663, "ISR last expanded": 2915 },
      "drawn-49": { "ISR last expanded": 2682 },
    },
  },
  {
    cause: "The group paused, rebalanced or ended otherwise than on most seeds. The cause is not known",
    bounds: {
      "drawn-19": { "billing pause": 6932 },
      "drawn-31": { "billing pause": 7052 },
      "drawn-39": { "billing last rebalance finished": 7223 },
      "drawn-58": { "billing pause": 3767 },
      "drawn-62": { "billing pause": 7378, "billing last rebalance finished": 10963 },
      "drawn-65": { "billing pause": 7319 },
      "drawn-67": {
        "billing rebalances": { "other than 1": 1 },
        "billing records reprocessed": 232,
        "billing pause": 13219,
        "billing last rebalance finished": 27001,
      },
      "drawn-76": { "billing last rebalance finished": 3059 },
      "drawn-77": { "billing records reprocessed": 123 },
      "drawn-17": { "billing records reprocessed": 257 },
      "drawn-34": { "billing last rebalance finished": 10420 },
      "drawn-63": { "billing records reprocessed": 153 },
      "drawn-106": { "billing last rebalance finished": 3668 },
      "drawn-88": { "billing pause": 1697, "billing last rebalance finished": 13286 },
      "drawn-92": { "billing pause": 6555 },
    },
  },
  {
    cause: "In one real run a commit came before the power cut, so the member stayed with the dead leader",
    bounds: {
      "drawn-34": { "billing pause": 14603 },
    },
  },
  {
    cause: "On some seeds the broker is fenced before the controller pauses, so no member's session ends",
    bounds: {
      "drawn-43": { "billing last rebalance finished": 8965 },
    },
  },
  {
    cause:
      "After a broker lost power, the kafkajs members stopped or restarted in another order than on the seeds, and read nothing for about 10 s longer",
    bounds: {
      "drawn-48": { "billing last rebalance finished": 3700 },
    },
  },
  {
    cause: "A few seeds take a much longer way than any real run. The cause has not been looked for",
    bounds: {
      "drawn-49": { "billing pause": 8558 },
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
      "drawn-64": { "billing pause": 5889, "billing last rebalance finished": 21678 },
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
        "billing last rebalance finished": 3130,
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
        "checkout loses": { "other than yes": 1 },
        "orders-2 at the end": { "other than leader 1, ISR 0 1 2": 1 },
        "error NOT_LEADER_OR_FOLLOWER": { "other than yes": 1 },
        "orders-2 elections": { "other than 1": 1 },
        "ISR last expanded": 2759,
        "session expired at all": { "other than yes": 1 },
        "first leader elected at all": { "other than yes": 1 },
      },
    },
  },
  {
    cause:
      "On a few seeds a follower's fetch was acknowledged just before its leader lost power, so under 0.10 it holds up the broker until it times out",
    bounds: {
      "drawn-48": { "ISR last expanded": 3299 },
      "drawn-6": {
        "checkout records duplicated": 103,
        "checkout stall": 4090,
        "billing records reprocessed": 103,
        "controller elected": 3741,
        "ISR last expanded": 3347,
      },
    },
  },
  {
    cause:
      "A broker's failed starts each end after a random 1 to 4 s under 2.8, which decides when it returns",
    bounds: {
      "drawn-100": {
        "error NOT_LEADER_OR_FOLLOWER": { "other than no": 1 },
        "orders-1 at the end": { "first leader, full ISR": 0.2, "other than leader 1, ISR 0 1 2": 1 },
        "orders-1 elections": { no: 0.2, "other than 1": 1 },
      },
      "drawn-80": { "checkout stall": 6538 },
      "drawn-83": { "checkout stall": 2877, "ISR last expanded": 1919 },
    },
  },
  {
    cause:
      "In one real run the new controller let the stopping broker back into the ISR. The seeds also reorder less often than the real runs",
    bounds: {
      "drawn-107": {
        "payments duplicates": { "other than yes": 1 },
        "payments reorders": { no: 1 },
        "error NETWORK_EXCEPTION": { "other than yes": 1 },
        "checkout stall": 23460,
        "payments stall": 24048,
        "ISR last expanded": 1752,
      },
    },
  },
  {
    cause: "It is held out, and the cause has not been looked for",
    bounds: {
      "drawn-109": { "ISR last expanded": 1579 },
      "drawn-116": { "ISR first shrank": 1602, "ISR last expanded": 22969 },
      "drawn-119": { "ISR last expanded": 1939 },
      "drawn-120": { "billing last rebalance finished": 6538 },
      "drawn-123": {
        "session expired": 2602,
        "controller elected": 2611,
        "first leader elected": 2556,
        "ISR first shrank": 2373,
        "ISR last expanded": 3578,
      },
      "drawn-125": { "checkout records reordered": 358 },
      "drawn-129": {
        "billing reprocesses": { yes: 0.7 },
        "billing pause": 9445,
        "billing last rebalance finished": 9419,
        "ISR last expanded": 2040,
      },
      "drawn-130": {
        "checkout records reordered": 149,
        "payments records failed": 134,
        "ISR last expanded": 2989,
      },
      "drawn-132": { "ISR last expanded": 8551 },
      "drawn-134": { "ISR last expanded": 2134 },
      "drawn-137": {
        "billing rebalances": { "4": 0.2, "other than 1": 1 },
        "billing pause": 33270,
        "billing last rebalance finished": 27897,
        "ISR last expanded": 2338,
      },
    },
  },
  {
    cause:
      "In one real run the broker was fenced a heartbeat later, probably as the cut came later than the recording says",
    bounds: {
      "drawn-78": { "broker fenced": 1437, "first leader elected": 1437, "ISR first shrank": 1437 },
    },
  },
  {
    cause:
      "The seeds process more records again than the real runs, probably as the evicted consumer fetches before it learns of that",
    bounds: {
      "drawn-86": { "billing reprocesses": { "other than no": 1 }, "billing records reprocessed": 73 },
    },
  },
  {
    cause:
      "Real 0.10 hands over one partition at a time in a controlled shutdown, so an expiry can come between them. The model does it in one step",
    bounds: {
      "drawn-93": {
        "error REQUEST_TIMED_OUT": { "other than yes": 1 },
        "checkout records reordered": 101,
        "checkout records failed": 761,
        "checkout stall": 19797,
        "billing records reprocessed": 917,
        "billing pause": 2186,
        "first leader elected": 17922,
        "ISR first shrank": 5817,
      },
    },
  },
];
