// Where the model and a recording of transactions disagree, why, and by how much at most.

import type { Waiver } from "./waivers.ts";

export const transactionDifferences: Waiver[] = [
  {
    cause:
      "The real member got its partitions at 3.3 to 3.6 s, and the model's does by 3.5 s. So an automatic commit, 10 s later, fell on either side of the kill at 13.5 s, where the model's comes before it",
    bounds: {
      "transactions-pipelines-killed-2": {
        "shipping reprocesses": { "other than no": 1 },
        "shipping repeats output": { "other than no": 1 },
      },
    },
  },
  {
    cause:
      "A producer that wakes from a pause sends its 360 overdue records at once. The model's sends take no time, so all of them join the transaction that has timed out. The real application sometimes met the error part of the way through",
    bounds: {
      "transactions-paused-past-timeout": {
        "bank records failed": 320,
        "ledger records processed": 320,
        "monitor records processed": 320,
      },
      "transactions-paused-past-timeout-3.9": {
        "error UNKNOWN_SERVER_ERROR": { "other than yes": 1 },
        "bank records failed": 280,
      },
    },
  },
  {
    cause:
      "The real producer's records fell due from the command to start it, and so waited for a new JVM to load its classes and to get its producer id. The model's fall due once the process is up, and its clients use no CPU time",
    bounds: {
      "transactions-producer-restarted": { "bank stall": 2600 },
    },
  },
  {
    cause:
      "The member that wakes aborts about a second's more records than the real one. The cause is not known",
    bounds: {
      "transactions-pipeline-paused": { "billing records reprocessed": 45, "billing records aborted": 45 },
    },
  },
];
