// State that changes rarely is kept as one history for each node, partition and so on. So a seek reads only
// the histories that the page shows.

import { entryOf } from "../../../kernel/collections.ts";
import { firstIndex } from "../../../kernel/search.ts";
import type { Codec } from "../../../protocol/compression.ts";
import type { MemberPhase } from "../../../protocol/facts/groups.ts";
import type { TransactionResult } from "../../../protocol/transactions.ts";
import type { ReassignmentReport } from "../../../report/report.ts";
import type { ProcessState } from "../../../world/supervisor.ts";
import type { BlockingTransaction } from "../../view/transaction-states.ts";
import type {
  BrokerFrame,
  ClientFrame,
  FaultSpan,
  GroupFrame,
  MetadataRecord,
  NodeFrame,
  OffsetRange,
  PartitionFrame,
  ProducerFrame,
  QuorumFrame,
  ReceivedRecord,
  RecordFrame,
  ReplicaFiles,
  SessionFrame,
  StoredPartition,
  ZnodeFrame,
} from "./frame.ts";
import type { AbortedTransaction, OutputFrame, TransactionEnd, TransactionFrame } from "./transactions.ts";

/**
 * The type of each track's values. A comment says what the keys are, for its track and the uncommented ones
 * below it.
 */
export interface Tracks {
  /** The key is a node's name. */
  node: Pick<NodeFrame, "kind" | "roles" | "cluster" | "rack"> & { id: number; group: string | null };
  process: ProcessState;
  release: NonNullable<NodeFrame["release"]>;
  /** The key is a producer's name. */
  producer: Pick<ProducerFrame, "acks" | "topics"> & { codec: Codec; nodes: readonly string[] };
  /** The key is one of several instances, and the value is their producer. */
  fleet: string;
  /** The key is "producer" or "group", and its name. */
  client: ClientFrame;
  /** The key is a mirror's group, and the value has the topics that the mirror writes. */
  mirror: readonly string[];
  /** The key is a node's name. */
  member: { phase: MemberPhase; generation: number; partitions: readonly string[] };
  load: Pick<BrokerFrame, "leaders" | "replicas" | "outOfSync">;
  claimsControl: boolean;
  registered: boolean;
  /** The key is a broker's name. The value has the partitions that it wrongly thinks it leads. */
  falseLeads: { count: number; first: string };
  session: Pick<SessionFrame, "server" | "timeoutMs"> & { state: "open" | "closed" | "expired" };
  /** The key is a cluster's prefix. */
  quorum: Pick<QuorumFrame, "mode" | "metadataVersion" | "leader" | "controller" | "controllerEpoch">;
  metadataHighWatermark: number;
  /** The key is a cluster's prefix and an offset. */
  metadataRecord: Omit<MetadataRecord, "offset" | "atMs">;
  /** The key is a topic's name. The ranges are those of its partitions' numbers. */
  topic: { ranges: readonly OffsetRange[]; omitted: number };
  /** The key is a group's name. */
  group: Pick<GroupFrame, "cluster" | "state" | "generation" | "coordinator" | "topics">;
  readsCommitted: boolean;
  output: Pick<OutputFrame, "topic" | "exactlyOnce">;
  /** The key is a cluster's prefix and a transactional id. What changes with each transaction is sampled. */
  transactionalId: Omit<TransactionFrame, "stored"> & { owner: string | null; timeoutMs: number };
  /** The key is a group and a member's id. */
  roster: GroupFrame["roster"][number] & { group: string };
  /** The key is a partition's name. */
  partition: StoredPartition & { topic: string };
  existing: NonNullable<PartitionFrame["existing"]>;
  staleLeaders: readonly string[];
  blocking: BlockingTransaction;
  /** An entry for each transaction that leaves `blocking`, at that time. */
  unblocked: TransactionEnd;
  /** The key is a node and a partition. */
  belief: { leader: string | null; epoch: number };
  /** The key is a client and a topic, and the value is a key of `leaders`. It holds for the partitions without a `belief`. */
  topicBelief: string;
  /** The leaders of one topic's partitions, by number, as any number of clients were told them. */
  leaders: (string | null)[];
  /** The key is a broker and a partition. The active segment holds whatever the log has beyond `closedBytes`. */
  files: ReplicaFiles & { closedBytes: number };
  /** The key is a broker and a partition. */
  truncation: OffsetRange;
  /** Each entry has those whose markers have come since the last. */
  aborted: readonly AbortedTransaction[];
  /** The key is a broker, a partition and an offset. */
  record: RecordFrame & { inTransactionOf?: number };
  marker: { producerId: number; result: TransactionResult };
  compacted: boolean;
  /** The key is a consumer, and how many records it had received before this one. */
  received: Omit<ReceivedRecord, "atMs">;
  /** The key is a consumer. */
  receivedCount: number;
  /** The key is a running number. An action that is undone gets a second entry, with its end. */
  fault: FaultSpan;
  /** The key is its place in the report. */
  reassignment: ReassignmentReport;
  /** The key is a cluster's prefix and a znode's path. */
  znode: Omit<ZnodeFrame, "watchers" | "changedMs">;
  watchers: readonly string[];
}

export type Track = keyof Tracks;

/** A null value means that the subject no longer exists. */
export type Change = [track: Track, key: string, atMs: number, value: unknown];

export interface Entry<T> {
  atMs: number;
  value: T | null;
}

/** A line break is a safe separator, since no name may hold a control character. */
export const keyOf = (...names: (string | number)[]): string => names.join("\n");

/**
 * Remembers joined keys. A frame looks up several for each partition, and a new string must be hashed each
 * time, which costs more than the lookup.
 */
export class KeyCache {
  private readonly longer = new Map<string, KeyCache>();

  constructor(private readonly key: string | null = null) {}

  of(...names: string[]): string {
    let cache: KeyCache = this;
    for (const name of names) cache = cache.longer.get(name) ?? cache.extend(name);
    return cache.key ?? "";
  }

  private extend(name: string): KeyCache {
    const cache = new KeyCache(this.key === null ? name : keyOf(this.key, name));
    this.longer.set(name, cache);
    return cache;
  }
}

export class Histories {
  readonly keyCache = new KeyCache();
  private readonly tracks = new Map<Track, Map<string, Entry<unknown>[]>>();

  add(changes: readonly Change[]): void {
    for (const [track, key, atMs, value] of changes) {
      const history = entryOf(
        entryOf(this.tracks, track, () => new Map()),
        key,
        () => [],
      );
      if (history.at(-1)?.atMs === atMs) history.pop();
      history.push({ atMs, value });
    }
  }

  /** Returns the keys in the order of their first appearance. */
  keys(track: Track): string[] {
    return [...(this.tracks.get(track)?.keys() ?? [])];
  }

  of<T extends Track>(track: T, key: string): readonly Entry<Tracks[T]>[] {
    return (this.tracks.get(track)?.get(key) ?? []) as Entry<Tracks[T]>[];
  }

  entryAt<T extends Track>(track: T, key: string, atMs: number): Entry<Tracks[T]> | undefined {
    const history = this.of(track, key);
    return history[firstIndex(history.length, (index) => history[index].atMs > atMs) - 1];
  }

  at<T extends Track>(track: T, key: string, atMs: number): Tracks[T] | null {
    return this.entryAt(track, key, atMs)?.value ?? null;
  }

  /** Everything on a track that exists at this time. */
  allAt<T extends Track>(track: T, atMs: number): [key: string, value: Tracks[T]][] {
    return this.keys(track).flatMap((key) => {
      const value = this.at(track, key, atMs);
      return value === null ? [] : [[key, value]];
    });
  }
}
