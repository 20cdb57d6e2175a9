import { appended, NONE } from "../kernel/collections.ts";
import type { FetchParams, FetchPartition, FetchRequest } from "../protocol/messages/data.ts";
import { SMALL_MESSAGE_BYTES } from "../protocol/messages/index.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";

const PARTITION_BYTES = 33;

/** The client's side of a fetch session, for followers and consumers. It collects the changes for the next request. */
export class FetchSessionHandler {
  private partitions: FetchPartition[] = NONE;
  private forgotten: TopicPartition[] = NONE;

  constructor(private readonly params: FetchParams) {}

  /** Adds a partition, or moves it to a new offset or epoch. */
  put(tp: TopicPartition, fetchOffset: number, leaderEpoch: number, lastFetchedEpoch: number): void {
    const wanted = { tp, fetchOffset, leaderEpoch, lastFetchedEpoch };
    if (this.partitions === NONE) this.partitions = [wanted];
    else this.partitions.push(wanted);
  }

  /**
   * The broker removes partitions before it adds any, so do not call this for one that is put into the same
   * request.
   */
  forget(tp: TopicPartition): void {
    this.forgotten = appended(this.forgotten, tp);
  }

  build(): FetchRequest {
    const { params, partitions, forgotten } = this;
    this.partitions = this.forgotten = NONE;
    return { api: "Fetch", params, partitions, forgotten };
  }
}

export function fetchRequestBytes(request: FetchRequest): number {
  return SMALL_MESSAGE_BYTES + request.partitions.length * PARTITION_BYTES;
}
