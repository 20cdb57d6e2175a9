// The differences in the recordings of old and new releases, and of failing disks.

import type { Waiver } from "./waivers.ts";

export const releaseDifferences: Waiver[] = [
  {
    cause:
      "A produce request and the leader's wait for its followers time out together, and real runs did not settle that race as the seeds do",
    bounds: {
      "full-buffer-and-overlapping-faults": { "error REQUEST_TIMED_OUT": { yes: 1 } },
    },
  },
  {
    cause:
      "A whole batch is overtaken or not, and too few seeds have one of the size of the second real run's",
    bounds: {
      "release-0.10": { "payments records reordered": 54 },
    },
  },
  {
    cause:
      "A producer without idempotence repeated or reordered up to three records around a change of leader, which fewer seeds do",
    bounds: {
      "release-2.8": { "payments duplicates": { "other than yes": 1 }, "checkout reorders": { no: 0.9 } },
    },
  },
  {
    cause: "One real run differs from the other two and from most seeds. The cause has not been found",
    bounds: {
      "release-2.8": { "checkout records lost": 510, "payments records reordered": 105 },
      "release-4.4": { "shipping last rebalance finished": 2000 },
    },
  },
  {
    cause:
      "A real broker answers for 0.1 to 0.4 s after a directory has failed, while it gives up its replicas or exits. The model's acts at once, so its producers retry fewer errors",
    bounds: {
      "full-disk": { "error KAFKA_STORAGE_ERROR": { no: 1, "other than yes": 1 } },
      "failed-disk": { "error OUT_OF_ORDER_SEQUENCE_NUMBER": { "other than yes": 1 } },
    },
  },
  {
    cause:
      "The group's pause depends on where its members' heartbeats fall, and the real runs cover only part of the seeds' range",
    bounds: {
      "release-4.4": { "shipping pause": 1550 },
    },
  },
];
