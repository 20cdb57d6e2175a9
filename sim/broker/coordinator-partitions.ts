import { entryOf } from "../kernel/collections.ts";
import type { Log } from "../log/log.ts";
import { NO_LEADER } from "../protocol/cluster-image.ts";
import type { ErrorCode } from "../protocol/errors.ts";
import { offsetsPartitionOf } from "../protocol/hashes.ts";
import type { FindCoordinatorResponse } from "../protocol/messages/groups.ts";
import type { RecordBatch } from "../protocol/records.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";
import type { BrokerState } from "./broker-state.ts";

const REPLAY_BYTES_PER_US = 100;

/** What a client is told when a coordinator's own write fails. */
const WRITE_ERRORS: Partial<Record<ErrorCode, ErrorCode>> = {
  UNKNOWN_TOPIC_OR_PARTITION: "COORDINATOR_NOT_AVAILABLE",
  NOT_ENOUGH_REPLICAS: "COORDINATOR_NOT_AVAILABLE",
  NOT_ENOUGH_REPLICAS_AFTER_APPEND: "COORDINATOR_NOT_AVAILABLE",
  NOT_LEADER_OR_FOLLOWER: "NOT_COORDINATOR",
  KAFKA_STORAGE_ERROR: "NOT_COORDINATOR",
  MESSAGE_TOO_LARGE: "UNKNOWN_SERVER_ERROR",
  RECORD_LIST_TOO_LARGE: "UNKNOWN_SERVER_ERROR",
};

export const coordinatorErrorOf = (writeError: ErrorCode) => WRITE_ERRORS[writeError] ?? writeError;

/** The broker's own replicas, as its coordinators use them. */
export interface LocalLogs {
  logOf(tp: TopicPartition): Pick<Log, "batches" | "bytes" | "endOffset"> | undefined;
  /** `done` gets an error for each batch. */
  append(
    batches: readonly RecordBatch[],
    acks: 1 | -1,
    timeoutUs: number,
    done: (errors: ErrorCode[]) => void,
  ): void;
  /** `done` gets the high watermark once it has reached the offset, or null if the broker stops leading first. */
  whenCommitted(tp: TopicPartition, endOffset: number, done: (highWatermark: number | null) => void): void;
}

/** The state that the leader of an internal topic's partition keeps in memory. */
export interface CoordinatorPartition {
  readonly loaded: boolean;
  load(batches: readonly RecordBatch[]): void;
  unload(): void;
}

/** The partitions of one internal topic that this broker leads. It coordinates the keys that hash to them. */
export class CoordinatorPartitions<State extends CoordinatorPartition> {
  readonly led = new Map<TopicPartition, State>();
  private readonly partitionsByKey = new Map<string, TopicPartition>();

  constructor(
    private readonly broker: BrokerState,
    private readonly logs: LocalLogs,
    private readonly topic: string,
    private readonly partitionCount: number,
  ) {}

  partitionFor(key: string): TopicPartition {
    return entryOf(this.partitionsByKey, key, () =>
      this.broker.context.catalog.partition(this.topic, offsetsPartitionOf(key, this.partitionCount)),
    );
  }

  /** Any broker answers this, from its metadata cache. */
  findCoordinator(key: string): FindCoordinatorResponse {
    const coordinator = this.broker.metadata.liveLeader(this.partitionFor(key));
    return { error: coordinator === NO_LEADER ? "COORDINATOR_NOT_AVAILABLE" : "NONE", coordinator };
  }

  loadedFor(key: string): State | "NOT_COORDINATOR" | "COORDINATOR_LOAD_IN_PROGRESS" {
    const state = this.led.get(this.partitionFor(key));
    if (!state) return "NOT_COORDINATOR";
    return state.loaded ? state : "COORDINATOR_LOAD_IN_PROGRESS";
  }

  write(batch: RecordBatch, timeoutUs: number, done: (error: ErrorCode) => void): void {
    this.logs.append([batch], -1, timeoutUs, ([error]) => done(coordinatorErrorOf(error)));
  }

  /** Replays the partition's log into `state`, which takes a while. */
  onElection(tp: TopicPartition, state: State): void {
    this.led.set(tp, state);
    this.reportStatus(tp, "loading");
    const bytes = this.logs.logOf(tp)?.bytes ?? 0;
    this.broker.context.process.after(bytes / REPLAY_BYTES_PER_US, () => {
      if (this.led.get(tp) !== state) return;
      this.reportStatus(tp, "active");
      state.load(this.logs.logOf(tp)?.batches ?? []);
    });
  }

  onResignation(tp: TopicPartition): void {
    const state = this.led.get(tp);
    if (!state) return;
    this.led.delete(tp);
    state.unload();
    this.reportStatus(tp, "resigned");
  }

  private reportStatus(tp: TopicPartition, status: "loading" | "active" | "resigned"): void {
    const { probe, process } = this.broker.context;
    probe.state({ type: "coordinator", node: process.name, tp, status });
  }
}
