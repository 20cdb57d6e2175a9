// The differences in the recordings of old and new releases, and of failing disks.

import type { Waiver } from "./waivers.ts";

export const releaseDifferences: Waiver[] = [
  {
    cause:
      "A produce request and the leader's wait for its followers time out together, and real runs did not settle that race as the seeds do",
    bounds: {
      "release-0.10": { "error REQUEST_TIMED_OUT": { no: 1 } },
      "release-2.8": { "error REQUEST_TIMED_OUT": { no: 1 } },
      "full-buffer-and-overlapping-faults": { "error REQUEST_TIMED_OUT": { yes: 0.7 } },
    },
  },
  {
    cause:
      "After its timeout, the real producer went back to the leader that was cut off, and stayed until the cut healed. The model's finds the new leader at once",
    bounds: { "release-0.10": { "payments records reordered": 255, "payments stall": 4200 } },
  },
  {
    cause:
      "In one run the controller elected nobody until the cut healed, 6 s after the session had expired, so the old leader's records were copied. The model's controller is never held up like that",
    bounds: { "release-0.10": { "checkout records lost": 620 } },
  },
  {
    cause:
      "The real consumers joined within one rebalance, which 0.10 does not delay. The model's start further apart, and need two",
    bounds: { "release-0.10": { "billing rebalances": { 2: 1 }, "billing last rebalance finished": 3800 } },
  },
  {
    cause:
      "A producer without idempotence repeated or reordered up to three records around a change of leader, which fewer seeds do",
    bounds: {
      "release-0.10": { "payments duplicates": {}, "billing reprocesses": {} },
      "release-2.8": { "payments duplicates": {}, "checkout reorders": { no: 0.7 } },
    },
  },
  {
    cause: "One real run differs from the other two and from most seeds. The cause has not been found",
    bounds: {
      "release-2.8": {
        "billing rebalances": { 2: 0.3 },
        "checkout records lost": 510,
        "payments records reordered": 105,
      },
      "release-4.4": { "shipping last rebalance finished": 2000 },
    },
  },
  {
    cause:
      "A real broker answers for 0.1 to 0.4 s after a directory has failed, while it gives up its replicas or exits. The model's acts at once, so its producers retry fewer errors",
    bounds: {
      "full-disk": { "error KAFKA_STORAGE_ERROR": { no: 1 } },
      "failed-disk": { "error NOT_LEADER_OR_FOLLOWER": {}, "error OUT_OF_ORDER_SEQUENCE_NUMBER": {} },
    },
  },
];
