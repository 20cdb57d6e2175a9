import type { ErrorCode } from "../errors.ts";
import type { JoinReason, LeaveReason, PartitionOffset } from "../messages/groups.ts";
import type { RecordBatch } from "../records.ts";
import type { TopicPartition } from "../topic-partition.ts";

/** The coordinator's states. Assigning and Reconciling are KIP-848's. */
export type GroupPhase =
  "Empty" | "PreparingRebalance" | "CompletingRebalance" | "Assigning" | "Reconciling" | "Stable" | "Dead";

/** Which deadline a member missed. */
export type EvictionReason = "session-expired" | "join-timeout" | "sync-timeout" | "revocation-timeout";

export type RebalanceReason = JoinReason | LeaveReason | EvictionReason | "assignment-not-stored";

/** `node` is the one that the event is about, or happened on. `coordinator` is a broker's node name. */
export type GroupEvent = { group: string } & GroupEventBody;

type GroupEventBody =
  /** `node` is the consumer that set it off. `generation` is the one that is ending. */
  | { type: "rebalance-started"; node: string | null; generation: number; reason: RebalanceReason }
  /** Derived by the audit. `moved` partitions have a new owner, and `unowned` wait for a second round. */
  | {
      type: "rebalance-finished";
      generation: number;
      members: number;
      moved: number;
      unowned: number;
      durationMs: number;
    }
  /** `replaces` is true when a static member took its earlier self's place. */
  | { type: "member-joined"; node: string; replaces: boolean }
  | { type: "member-left"; node: string; reason: LeaveReason }
  | { type: "member-evicted"; node: string; coordinator: string; reason: EvictionReason; timeoutMs: number }
  /** The client's own finding. It goes on processing what it has in hand. */
  | { type: "poll-interval-exceeded"; node: string; limitMs: number }
  /** kafkajs ran out of retries, or else found no coordinator, after which it does not restart. */
  | { type: "consumer-crashed"; node: string; restarts: boolean }
  /** A consumer learnt that it is no longer a member, and dropped these without committing. */
  | { type: "partitions-lost"; node: string; count: number }
  /** Not stated again for a member until one of its commits has succeeded, or the error changes. */
  | { type: "commit-failed"; node: string; error: ErrorCode }
  /** `from` is null when the group had no offset. */
  | {
      type: "offset-reset";
      node: string;
      tp: TopicPartition;
      from: number | null;
      to: number;
      /** The value of `auto.offset.reset`. */
      policy: string;
    }
  /** KIP-320: the records that it had read from `to` up to `from` are no longer in the log. */
  | { type: "truncation-detected"; node: string; tp: TopicPartition; from: number; to: number }
  | { type: "offsets-expired"; node: string; count: number }
  /** A ZooKeeper consumer used up `rebalance.max.retries`, and owns nothing until the next change. */
  | { type: "rebalance-failed"; node: string; attempts: number };

export type MemberPhase = "unjoined" | "joining" | "syncing" | "stable";

export type GroupState =
  /** A broker's hold on one partition of the offsets topic. It ends with the broker's process too. */
  | { type: "coordinator"; node: string; tp: TopicPartition; status: "loading" | "active" | "resigned" }
  /** What the coordinator `node` believes. A deposed one may go on stating its own. Dead clears the members. */
  | {
      type: "group";
      node: string;
      group: string;
      phase: GroupPhase;
      generation: number;
      assignor: string | null;
    }
  /** One row of that coordinator's member list; `member` is a node name. Null partitions remove the row. */
  | {
      type: "group-member";
      node: string;
      group: string;
      memberId: string;
      clientId: string;
      member: string;
      partitions: readonly TopicPartition[] | null;
    }
  /** What a consumer believes. `coordinator` is a broker's id. `partitions` is the same array until it changes. */
  | {
      type: "member";
      node: string;
      group: string;
      phase: MemberPhase;
      generation: number;
      coordinator: number | null;
      partitions: readonly TopicPartition[];
    };

export interface ConsumerView {
  kind: "consumer";
  node: string;
  group: string;
  topics: readonly string[];
  /** For each assigned partition, the next offset that `poll()` will return; -1 while that is unknown. */
  positions: ReadonlyMap<TopicPartition, { readonly position: number }>;
}

export type GroupView = ConsumerView;

/** An application at work on what one poll returned. */
export interface WorkView {
  /** States through `processed` what it has finished by now, and has not stated yet. The run is unchanged. */
  stateProgress(): void;
  /** Whatever it has yet to state was finished at this time or later. */
  unstatedFromUs?(): number;
  /** Polled, and not yet processed. */
  inHand(): readonly RecordBatch[];
  /** With `writesTo`: polled, and perhaps not yet given to the producer. */
  unsent?(): readonly RecordBatch[];
}

export interface GroupProbe {
  /** A consumer process has started. */
  attached(view: ConsumerView, work: WorkView): void;
  /** A poll has returned these records to the application on `node`. */
  received(node: string, batches: readonly RecordBatch[]): void;
  /** Its first record was finished at `firstUs`, and each further one `gapUs` later. */
  processed(group: string, batch: RecordBatch, firstUs: number, gapUs: number): void;
  /** A consumer has dropped this marker or, with `read_committed`, these aborted records. */
  passedOver(group: string, batch: RecordBatch): void;
  /** A consumer will go on from here, having been told to or for want of a valid position. */
  jumped(group: string, tp: TopicPartition, offset: number): void;
  /** These are safely stored. */
  committed(group: string, offsets: readonly PartitionOffset[]): void;
  /** These are all that the group has, after a replay or an expiry. */
  offsetsReplaced(group: string, offsets: readonly PartitionOffset[]): void;
  /** Its coordinator has forgotten it. */
  deleted(group: string): void;
  /** A coordinator has settled who owns what. Stated before the members hear of it. */
  assigned(group: string, generation: number, owners: readonly Ownership[]): void;
}

export interface Ownership {
  readonly node: string;
  readonly partitions: readonly TopicPartition[];
}
