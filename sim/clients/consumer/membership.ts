import type { Task } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { MemberPhase } from "../../protocol/facts/groups.ts";
import { type MemberRequest, NO_GENERATION, type PartitionOffset } from "../../protocol/messages/groups.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { ConsumerConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { KafkaClient } from "../kafka-client.ts";
import type { FetchListener, RecordSource } from "./record-source.ts";
import type { SeekTarget, TopicPartitionState } from "./topic-partition-state.ts";

export interface ConsumerSetup {
  group: string;
  topics: readonly string[];
  /** Null for a dynamic member. */
  instanceId: string | null;
  config: ConsumerConfig;
  bootstrap: readonly number[];
}

/** How a consumer gets its partitions, and where it stores its offsets. */
export interface Membership {
  /**
   * The application's thread is inside `poll()`. This is called on each iteration of that loop, so it must be
   * cheap.
   */
  poll(): void;
  /** `poll()` has returned records, and the application is busy with them. */
  pollReturned(): void;
  metadataUpdated(): void;
  /** kafkajs fetches in loops of its own. The other clients use `Fetcher`. */
  recordSource?(
    states: ReadonlyMap<TopicPartition, TopicPartitionState>,
    listener: FetchListener,
  ): RecordSource;
  /** When the client's timers started, if they keep their phase. */
  readonly createdUs?: number;
  /** The application gets no records meanwhile. */
  readonly holdsPoll?: boolean;
  /** `commit` makes all the retries that this client makes. */
  readonly retriesCommits?: boolean;
  /** Whether `poll()` may make its automatic commit now. */
  readonly canAutoCommit: boolean;
  /** Who the member last was in its group. A transaction's offsets carry this, so that the group can fence a zombie. */
  readonly groupMetadata?: MemberRequest | null;
  /** Makes one attempt to commit. */
  commit(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void;
  /** Makes one attempt to read the committed offsets. `done` gets null if it failed. */
  fetchCommitted(
    partitions: readonly TopicPartition[],
    done: (offsets: readonly PartitionOffset[] | null) => void,
  ): void;
  /** Makes the last automatic commit, and leaves. */
  close(): Task;
}

/** The consumer, as its membership sees it. */
export interface Member {
  readonly context: ClientContext;
  readonly setup: ConsumerSetup;
  readonly client: KafkaClient;
  readonly assigned: readonly TopicPartition[];
  readonly isPolling: boolean;
  /** The coordinator has accepted these offsets. */
  committed(offsets: readonly PartitionOffset[]): void;
  /** Partitions that it already has keep their positions and buffers. */
  assign(partitions: readonly TopicPartition[]): void;
  /** Returns false if the partition is not assigned to this consumer. */
  seek(tp: TopicPartition, to: SeekTarget): boolean;
  /** Stops returning records of these partitions. Their positions can still be committed. */
  suspend(partitions: readonly TopicPartition[]): void;
  /** If `enable.auto.commit` is on, commits the positions, with retries until the timeout. */
  autoCommit(timeoutUs: number): Task<ErrorCode>;
  /** Runs the application's `onPartitionsRevoked`. */
  notifyRevoked(): Task;
  /** Makes a waiting `poll()` run another iteration. */
  wake(): void;
  /** Throws a fatal exception at the application. */
  fail(exception: string): void;
}

/** Reports the member's own view of its state to the observer. The coordinator's view may differ. */
export function reportMemberState(
  { context, setup, assigned: partitions }: Member,
  phase: MemberPhase,
  generation = NO_GENERATION,
  coordinator: number | null = null,
): void {
  const node = context.process.name;
  context.probe.state({
    type: "member",
    node,
    group: setup.group,
    phase,
    generation,
    coordinator,
    partitions,
  });
}

/** The delay is at least 1 ms, because some attempts fail without any message and would otherwise stop the clock. */
export function retryDelayUs(config: ConsumerConfig): number {
  return Math.max(1, config["retry.backoff.ms"]) * MS;
}
