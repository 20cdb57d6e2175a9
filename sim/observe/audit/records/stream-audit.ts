import { LARGE_ZERO } from "../../../kernel/counter.ts";
import { NEVER, SECOND } from "../../../kernel/time.ts";
import type { BatchEncoding } from "../../../protocol/compression.ts";
import { type RecordBatch, type RecordStream, senderOf } from "../../../protocol/records.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import { BatchSizes } from "../../metrics/batch-sizes.ts";
import { Histogram } from "../../metrics/histogram.ts";
import { RangeSet } from "../range-set.ts";
import { Copies } from "./copies.ts";
import { StreamTransactions } from "./stream-transactions.ts";

export interface Stall {
  producer: string;
  /** The producer's node, or the one of its instances that waited. */
  node: string;
  tp: TopicPartition;
  fromUs: number;
  toUs: number;
  ongoing: boolean;
}

/** `count` records from `first` on are those from `toFirst` on in another stream. */
export interface Reroute {
  first: number;
  count: number;
  to: StreamAudit;
  toFirst: number;
}

const NOTABLE_STALL_US = SECOND;
/** A record sent with acks=0 may be on its way for this long, or up to twice that, without counting as lost. */
const TRANSIT_US = SECOND;

/** The counts that one producer's application saw, over all of its restarts. */
export class ProducerCounters {
  acked = 0;
  failed = 0;
  rejected = 0;
  notOffered = 0;
  /** With acks=0, the records that a broker would not append. */
  refused = 0;
  /** So many records are in more than one of its streams. */
  rerouted = 0;
  longestStallUs = 0;
  throttledUntilUs = -NEVER;
  readonly errors = new Map<string, number>();
  readonly latency = new Histogram();
  readonly batches = new BatchSizes();
  readonly stalls: Stall[] = [];
}

/** What the application was told about each record of one stream. */
export class StreamAudit {
  readonly acked = new RangeSet();
  readonly failed = new RangeSet();
  /** The records whose retry went to another partition. They are counted there. */
  readonly rerouted = new RangeSet();
  readonly reroutes: Reroute[] = [];
  /** The records that came here in that way, behind newer ones. */
  readonly overtaken = new RangeSet();
  readonly copies = new Copies();
  /** Null unless the stream is written in transactions. */
  transactions: StreamTransactions | null = null;
  /** How many records are acknowledged, have failed, or were rerouted. */
  resolved = 0;
  ackedBatches = 0;
  ackedBytes = LARGE_ZERO;
  /** Since when records have been waiting with none acknowledged. */
  private waitingSinceUs = 0;
  private lastResolvedUs = -1;
  private stall: Stall | null = null;
  /** With acks=0: the first record written in each of the last two periods of TRANSIT_US. */
  private writes: { first: number; atUs: number }[] = [];
  /** With acks=0: one past the last record that a broker refused. No earlier record can still be in transit. */
  private refusedEnd = 0;

  constructor(
    readonly stream: RecordStream,
    readonly counters: ProducerCounters,
    /** Null for records that were there at time 0. */
    private readonly encoding: BatchEncoding | null = null,
  ) {}

  /** The records that Kafka has to keep: those that are acknowledged, unless their transaction has not committed and never will. */
  get owed(): RangeSet {
    const { acked, transactions, copies } = this;
    if (transactions === null) return acked;
    const { givenUp, unknown, committed } = transactions;
    return acked.minus(givenUp).minus(unknown.minus(copies.visible)).minus(copies.aborted.minus(committed));
  }

  inTransactions(): StreamTransactions {
    this.transactions ??= new StreamTransactions();
    return this.transactions;
  }

  /** `unconfirmed` is for acks=0, where no broker has said that it has the records. */
  acknowledge(batch: RecordBatch, unconfirmed: boolean, nowUs: number): void {
    const { counters } = this;
    this.acked.add(batch.first, batch.first + batch.count);
    counters.acked += batch.count;
    this.ackedBatches++;
    this.ackedBytes += batch.bytes;
    if (this.encoding) counters.batches.add(batch, this.encoding);
    if (batch.transactional) this.inTransactions();
    counters.latency.addSpread(nowUs - batch.lastTimestampUs, nowUs - batch.firstTimestampUs, batch.count);
    this.resolve(batch, nowUs);
    this.waitingSinceUs = nowUs;
    if (unconfirmed && nowUs - (this.writes.at(-1)?.atUs ?? -NEVER) >= TRANSIT_US) {
      this.writes = [...this.writes.slice(-1), { first: batch.first, atUs: nowUs }];
    }
  }

  fail(batch: RecordBatch, nowUs: number): void {
    this.failed.add(batch.first, batch.first + batch.count);
    this.counters.failed += batch.count;
    this.resolve(batch, nowUs);
  }

  reroute(batch: RecordBatch, to: StreamAudit, toFirst: number, nowUs: number): void {
    const { first, count, firstTimestampUs } = batch;
    this.rerouted.add(first, first + count);
    this.reroutes.push({ first, count, to, toFirst });
    this.counters.rerouted += count;
    if (toFirst > 0 && to.stream.timestampUs(toFirst - 1) > firstTimestampUs)
      to.overtaken.add(toFirst, toFirst + count);
    this.resolve(batch, nowUs);
  }

  refuse({ first, count }: RecordBatch): void {
    this.counters.refused += count;
    this.refusedEnd = Math.max(this.refusedEnd, first + count);
  }

  /** Counts the wait of the records that are still pending at the end of the run. */
  close(nowUs: number): void {
    const sent = new RangeSet();
    sent.add(0, this.stream.count);
    const [oldest] = sent.minus(this.acked).minus(this.failed).minus(this.rerouted).ranges();
    if (oldest) this.waited(this.stream.timestampUs(oldest[0]), nowUs, true);
  }

  /** The first record that may simply not have reached the broker yet. */
  inTransitFrom(nowUs: number): number {
    // A broker that throttles a producer leaves its requests in the socket, for however long.
    if (this.writes.length > 0 && nowUs - this.counters.throttledUntilUs < TRANSIT_US) return this.refusedEnd;
    const recent = this.writes.find(({ atUs }) => nowUs - atUs < 2 * TRANSIT_US);
    return Math.max(this.refusedEnd, recent?.first ?? NEVER);
  }

  /** A batch may overtake older ones. The wait then began with the first of those. */
  private resolve({ first, count, firstTimestampUs }: RecordBatch, nowUs: number): void {
    this.waited(
      first > this.resolved ? this.stream.timestampUs(this.resolved) : firstTimestampUs,
      nowUs,
      false,
    );
    this.resolved += count;
  }

  /**
   * A record that was sent while no other was waiting begins a new wait. Any other record continues the last
   * wait.
   */
  private waited(recordUs: number, nowUs: number, ongoing: boolean): void {
    const { counters, stream } = this;
    if (recordUs > this.lastResolvedUs) this.waitingSinceUs = recordUs;
    this.lastResolvedUs = nowUs;
    // Records that wait for the next step of a skipped stretch are not stalled.
    if (counters.latency.isEstimating) return;
    const waitUs = nowUs - this.waitingSinceUs;
    if (waitUs > counters.longestStallUs) counters.longestStallUs = waitUs;
    if (waitUs < NOTABLE_STALL_US) return;
    if (this.stall?.fromUs !== this.waitingSinceUs) {
      this.stall = {
        producer: stream.producer,
        node: senderOf(stream),
        tp: stream.tp,
        fromUs: this.waitingSinceUs,
        toUs: nowUs,
        ongoing,
      };
      counters.stalls.push(this.stall);
    }
    this.stall.toUs = nowUs;
    this.stall.ongoing = ongoing;
  }
}
