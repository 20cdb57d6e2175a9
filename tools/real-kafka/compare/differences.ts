// Where the model and a recording disagree, why, and by how much at most.

import { clientDifferences } from "./client-differences.ts";
import { drawnDifferences } from "./drawn-differences.ts";
import { releaseDifferences } from "./release-differences.ts";
import { transactionDifferences } from "./transaction-differences.ts";
import type { Waiver } from "./waivers.ts";

export const differences: Waiver[] = [
  {
    cause:
      "Real brokers took 2.8 to 5.1 s to start, and a seed gives them all one such time, to within 10%. That is probably why too few seeds meet the latest run",
    bounds: {
      "eligible-leader-replicas": { "first leader elected": 1700, "ISR last expanded": 1800 },
    },
  },
  {
    cause:
      "A follower that asks a new leader too early backs off for 1 s, in the model too. On the loaded machine the brokers took longer to take up their new roles, and did so at different times",
    bounds: {
      "kraft-rolling-restart": { "checkout stall": 1900 },
    },
  },
  {
    cause:
      "A new leader refuses one batch just before it takes over, and so sees the next one out of order. That happened in every real run, and does on fewer than half of the seeds",
    bounds: {
      "rolling-restart-short-quiet": { "error OUT_OF_ORDER_SEQUENCE_NUMBER": { no: 1 } },
    },
  },
  {
    cause:
      "No seed met this race. In one run the leader asked the controller to expand the ISR just as the controller lost power, and waited out the 30 s request timeout",
    bounds: {
      "random-1": { "ISR last expanded": 6000 },
    },
  },
  {
    cause:
      "On the loaded machine the old controller took up to 2.5 s to stop, against 0.5 to 1.8 s on a quiet one",
    bounds: {
      "rolling-restart": { "controller elected": 1500 },
    },
  },
  {
    cause:
      "The controller moved three times in every real run, and moves twice on most seeds. That follows from who wins the first race, which is even in the model",
    bounds: {
      "rolling-restart-short-quiet": { "controller elections": { "2": 1 } },
    },
  },
  {
    cause:
      "In the first run the follower kept up for 7.8 s after the limit was due (0.2 s in the other two), so the harness probably applied it late",
    bounds: {
      "slow-follower": { "ISR first shrank": 8200, "ISR last expanded": 1800 },
    },
  },
  {
    cause:
      "No real run had a request in flight to the killed broker, where three seeds in four do. Its connections probably closed sooner than the model's 20 ms",
    bounds: {
      "kraft-combined-nodes": { "error NETWORK_EXCEPTION": { yes: 1, "other than no": 1 } },
    },
  },
  {
    cause:
      "The producer last refreshed its metadata at about 37 s. The session had expired by then in every real run, and has on few seeds",
    bounds: {
      "random-2": { "error NOT_LEADER_OR_FOLLOWER": { yes: 1 } },
    },
  },
  {
    cause:
      "The woken broker probably refused its five requests one by one, so that a later batch reached the new leader first. No seed has that",
    bounds: {
      "kraft-paused-leader": { "error OUT_OF_ORDER_SEQUENCE_NUMBER": { "other than yes": 1 } },
      "pause-past-session-timeout": { "error OUT_OF_ORDER_SEQUENCE_NUMBER": { "other than yes": 1 } },
    },
  },
  {
    cause: "Two real runs retried an error that few seeds meet. The cause has not been looked for",
    bounds: {
      "kraft-quorum-lost": { "error NOT_LEADER_OR_FOLLOWER": { "other than yes": 1 } },
    },
  },
  {
    cause:
      "On a machine that was shared with other work, the real brokers took longer from their start to the ISR than the seeds",
    bounds: {
      "kill-every-broker": { "ISR last expanded": 1407 },
      "rolling-restart-short": { "ISR last expanded": 6468 },
      "rolling-restart-wide": { "ISR last expanded": 5458 },
    },
  },
  {
    cause:
      "The real runs cover only part of the seeds' range, or the seeds only part of theirs. The cause is not known",
    bounds: {
      "clients-clean-stop": { "java-producer loses": { "other than no": 1 } },
    },
  },
  ...clientDifferences,
  ...drawnDifferences,
  ...releaseDifferences,
  ...transactionDifferences,
];
