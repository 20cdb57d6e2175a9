import type { Clock } from "../../kernel/clock.ts";
import { firstIndex } from "../../kernel/search.ts";
import { SECOND } from "../../kernel/time.ts";
import type { LogView } from "../../protocol/facts/data.ts";
import type { TransactionState } from "../../protocol/facts/transactions.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { COMPLETED, preparedResult, type TransactionMetadata } from "../../protocol/transactions.ts";

/** A shorter transaction holds up no reader long enough to be explained. */
export const NOTABLE_US = SECOND;

/** A transaction from its first partition until its markers were written. */
export interface TransactionPeriod {
  /** As it last was before it completed. */
  metadata: TransactionMetadata;
  fromUs: number;
  /** Infinity if it has not ended. */
  toUs: number;
}

/** A transaction that is open in a partition's log. */
export interface OpenTransaction {
  firstOffset: number;
  /** About when its first record was written, if the log still has it. */
  sinceUs: number | undefined;
  /** The latest that any coordinator has stored under this producer id. */
  metadata: TransactionMetadata;
  /** No coordinator knows that it is open, so none will write its marker. */
  isHanging: boolean;
}

/** What the transaction coordinators have stored. */
export class Transactions {
  /** By cluster prefix and producer id. */
  private readonly byProducerId = new Map<string, TransactionMetadata>();
  /** By cluster prefix and transactional id. */
  private readonly current = new Map<string, TransactionState>();
  private readonly long: TransactionPeriod[] = [];
  /** States after which a coordinator went on without some of their partitions, and wrote those no marker. */
  private readonly forgotten: { metadata: TransactionMetadata; atUs: number }[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly prefixOf: (name: string) => string,
  ) {}

  stored(fact: TransactionState): void {
    const { metadata } = fact;
    const prefix = this.prefixOf(fact.node);
    const key = `${prefix} ${metadata.transactionalId}`;
    const before = this.current.get(key)?.metadata;
    const { now } = this.clock;
    if (
      before &&
      before.partitions.length > 0 &&
      metadata.partitions.length === 0 &&
      now - before.startUs >= NOTABLE_US
    )
      this.long.push({ metadata: before, fromUs: before.startUs, toUs: now });
    if (before && !completes(metadata, before)) {
      const partitions = before.partitions.filter((tp) => !metadata.partitions.includes(tp));
      if (partitions.length > 0) this.forgotten.push({ metadata: { ...before, partitions }, atUs: now });
    }
    this.current.set(key, fact);
    this.byProducerId.set(`${prefix} ${metadata.producerId}`, metadata);
  }

  /** The last state that a coordinator of this cluster has stored for the id. */
  latestOf(prefix: string, transactionalId: string): TransactionMetadata | undefined {
    return this.current.get(`${prefix} ${transactionalId}`)?.metadata;
  }

  /** The transactions that had this partition for a second or more, and have ended. */
  longOn(tp: TopicPartition): TransactionPeriod[] {
    return this.long.filter(({ metadata }) => metadata.partitions.includes(tp));
  }

  /** Whether a coordinator once stored this transaction in `tp`, and no coordinator has completed it. */
  wasNeverCompleted({ metadata, sinceUs = 0 }: OpenTransaction, tp: TopicPartition): boolean {
    const since = this.forgotten.flatMap((each) => (each.atUs >= sinceUs ? each.metadata : []));
    return [metadata, ...since].some(
      ({ producerId, partitions }) => producerId === metadata.producerId && partitions.includes(tp),
    );
  }

  /** Oldest first. A coordinator that has lost its log has forgotten what it stored, which `isForgotten` tells. */
  openIn(log: LogView, isForgotten: (metadata: TransactionMetadata) => boolean): OpenTransaction[] {
    const prefix = this.prefixOf(log.tp.name);
    return (log.transactions?.open() ?? []).flatMap(({ producerId, firstOffset }) => {
      const metadata = this.byProducerId.get(`${prefix} ${producerId}`);
      if (!metadata) return [];
      const isKnown = metadata.partitions.includes(log.tp) && !isForgotten(metadata);
      const index = firstIndex(log.batches.length, (at) => log.batches[at].endOffset > firstOffset);
      // A delayed write is older than the batch before it.
      const sinceUs =
        index === log.batches.length
          ? undefined
          : Math.max(log.batches[index].firstTimestampUs, log.batches[index - 1]?.lastTimestampUs ?? 0);
      return { firstOffset, sinceUs, metadata, isHanging: !isKnown };
    });
  }
}

function completes(next: TransactionMetadata, before: TransactionMetadata): boolean {
  const result = preparedResult(before.phase);
  return result !== null && next.phase === COMPLETED[result] && next.startUs === before.startUs;
}
