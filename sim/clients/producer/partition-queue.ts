import { Queue } from "../../kernel/queue.ts";
import { NEVER } from "../../kernel/time.ts";
import type { Channel } from "../../rpc/channel.ts";
import type { Leadership } from "../kafka-client.ts";
import type { CompressionEstimator } from "./compression-estimator.ts";
import type { SentStream } from "./sent-stream.ts";

export const NO_SEQUENCE = -1;
export const NOT_TRIED = -2;

/** What so many records of a stream would come to, in batches of the usual size. */
export type BulkBytes = (stream: SentStream, count: number) => number;

export class ProducerBatch {
  count = 0;
  attempts = 0;
  retryAtUs = 0;
  /** The leader epoch at the batch's last attempt. A newer epoch ends its backoff. */
  triedEpoch = NOT_TRIED;
  sequence = NO_SEQUENCE;
  producerEpoch = 0;
  /** The batch got a new sequence number after its last attempt was sent. */
  renumbered = false;
  done = false;
  /** It is a piece of a batch that was too large. Kafka takes its memory from outside `buffer.memory`. */
  isPiece = false;
  /** Its size, if it stands for all of a partition's batches in one step of a skipped stretch. It takes no memory. */
  bulkBytes: BulkBytes | null = null;

  constructor(
    readonly queue: PartitionQueue,
    /** The number of its first record in the stream. */
    public first: number,
    public firstTimestampUs: number,
    public createdUs: number,
    /** The records in it when it is full. */
    readonly capacity: number,
  ) {}
}

/** A producer's batches and sequence numbers for one partition. */
export class PartitionQueue {
  /** The batches that wait to be sent, with retries first. */
  readonly batches = new Queue<ProducerBatch>();
  /** The last of those batches, while it still accepts records. */
  open: ProducerBatch | null = null;
  /**
   * The batches that were sent at least once and are not yet done, oldest first. A client that may have very many
   * keeps them in the accumulator's `unordered` instead.
   */
  readonly incomplete: ProducerBatch[] = [];
  inFlight = 0;
  /** Where its latest batch went. */
  sentTo: NodeQueue | null = null;
  /** This queue is in its node's `queues`. */
  isListed = false;

  producerEpoch = 0;
  nextSequence = 0;
  ackedSequence = 0;
  /** Set when a batch has expired and may or may not have been written. It is the sequence number after that batch. */
  unresolvedSequence = NO_SEQUENCE;

  constructor(
    readonly stream: SentStream,
    readonly leadership: Leadership,
    public node: NodeQueue,
    /** Its topic's, if the client fills batches by their compressed size. */
    readonly estimator: CompressionEstimator | null,
    /** Its place among the producer's queues. */
    readonly rank: number,
  ) {}
}

/** A producer's queues for one topic. A partition has none until a record goes to it. */
export class TopicQueues {
  readonly queues: PartitionQueue[] = [];
  /** Once the producer follows the whole topic: the rank of partition 0, and the brokers that lead any partition. */
  firstRank: number | null = null;
  nodes: readonly NodeQueue[] = [];

  constructor(
    readonly name: string,
    readonly estimator: CompressionEstimator | null,
  ) {}
}

/** The partitions with something to send to one broker, or those that have no leader. */
export class NodeQueue {
  queues: PartitionQueue[] = [];
  /** The earliest time at which one of their batches can be sent. */
  readyAtUs = NEVER;
  /** False while the connection is down or full, so that a new batch could not be sent anyway. */
  accepting = true;
  drainedUs = 0;

  /** It is null until a connection to the broker first comes up or fails. Among many brokers, a producer may never write to most. */
  channel: Channel | null = null;

  constructor(readonly broker: number) {}
}
