import { MS } from "../../kernel/time.ts";
import { CONSUMER_ID, type FetchParams } from "../../protocol/messages/data.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { ConsumerConfig } from "../../protocol/settings/index.ts";
import type { TopicPartitionState } from "./topic-partition-state.ts";

export interface FetchListener {
  /** There may be records to collect, or fetches to send. */
  fetchable(): void;
  outOfRange(partition: TopicPartitionState): void;
  /** The application will not see this marker, or these aborted records. */
  passedOver(batch: RecordBatch): void;
}

/** Where a consumer's polls get their records. */
export interface RecordSource {
  readonly readsCommitted: boolean;
  /** Call this whenever a partition's state, position or leader has changed. */
  route(partition: TopicPartitionState): void;
  /** Takes up to `limit` records, one partition after another. Null if there are none. */
  collect(limit: number): RecordBatch[] | null;
  sought?(partition: TopicPartitionState): void;
  sendFetches?(): void;
  stopSkippingIdlePolls?(): void;
  connectionChanged?(broker: number): void;
  reviewReadReplicas?(): void;
}

export function fetchParamsOf({ rules }: ClientContext, config: ConsumerConfig): FetchParams {
  return {
    replicaId: CONSUMER_ID,
    rack: (rules.followerFetching && config["client.rack"]) || null,
    readCommitted: config["isolation.level"] === "read_committed" && rules.transactions,
    maxWaitUs: config["fetch.max.wait.ms"] * MS,
    minBytes: config["fetch.min.bytes"],
    maxBytes: config["fetch.max.bytes"],
    partitionMaxBytes: config["max.partition.fetch.bytes"],
  };
}
