// What a real run's journals and logs say of its records.

/** What a log says of a record that was written in a transaction. */
export type Marked = "committed" | "aborted" | "open";

export interface ToldTransaction {
  /** The number of its first record. */
  first: number;
  /** It is `abandoned` if its process ended before it asked to commit, and `open` if the run did. */
  outcome: "committed" | "aborted" | "failed" | "abandoned" | "unknown" | "open";
  /** When it asked to commit, if the run ended with no answer. */
  committingSinceMs?: number;
}

export interface SentRecord {
  producer: string;
  /** The producer's life and the record's number in it. */
  id: string;
  partition: string;
  /** Only the Java driver notes it, as a hash. */
  key?: string;
  sentMs: number;
  /** Infinity while it is pending. */
  answeredMs: number;
  fate: "acked" | "failed" | "pending";
  offset: number;
  error: string | null;
  transaction?: ToldTransaction;
}

export interface FinalLog {
  start: number;
  highWatermark: number | null;
  isCompacted?: boolean;
  sizeBytes?: number;
  batches?: number;
  /** The offset after the last marker, if there is one. */
  markersEnd?: number;
  entries: { offset: number; life: number; number: number; marked?: Marked }[];
}
