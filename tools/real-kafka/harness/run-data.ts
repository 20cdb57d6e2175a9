// What a real run leaves in its directory beside each node's log and each client's journal. Times are since the epoch.

import type { StoreEntry } from "./metadata-store.ts";

export interface Note {
  at: number;
  type: "launched" | "stopping" | "killed" | "exited" | "skipped" | "refused" | "late";
  node: string;
}

/** A batch that was written in a transaction, or the marker that ends one. */
export interface TransactionalBatch {
  producerId: number;
  first: number;
  last: number;
  holds: "RECORDS" | "COMMIT" | "ABORT";
}

/** A record of `__transaction_state`. */
export interface StoredTransactionState {
  id: string;
  phase: string;
  at: number;
  leaderEpoch: number;
}

export interface ReplicaLog {
  start: number;
  /** Offset, producer life and record number, for each record in turn. */
  records: number[];
  /** The size of the segments, and the number of batches in them. */
  bytes: number;
  batches: number;
  transactional: TransactionalBatch[];
}

export interface RunData {
  /** When the monotonic clock read 0. */
  booted: number;
  began: number;
  zero: number;
  latenessMs: number;
  end: number;
  finished: number;
  notes: Note[];
  store: StoreEntry[];
  /** The brokers whose process ran at the end. */
  running: string[];
  /** By partition, then broker id. */
  logs: Record<string, Record<string, ReplicaLog>>;
  /** What a mirror's target holds, by the name of the source's partition. */
  copies?: Record<string, ReplicaLog>;
  highWatermarks: Record<string, number>;
  lastStableOffsets: Record<string, number>;
  /** Each partition's records in turn, from its leader or else its first replica. */
  transactionStates: StoredTransactionState[];
  /** By group, then partition. Null when no coordinator answered. */
  committed: Record<string, Record<string, number> | null>;
  /** Each start of a client, in order. The index here is called its `life`, and a producer writes it into each record. */
  clientStarts: { node: string; journal: string }[];
}

export const RUN_DATA_FILE = "run.json";
