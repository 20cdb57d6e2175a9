import type { Session, TrackedSession, Znode, ZnodeTree } from "../../zookeeper/znode.ts";
import type { PartitionState } from "../cluster-image.ts";
import type { TopicPartition } from "../topic-partition.ts";
import type { Release } from "../versions/index.ts";

export type ControlEvent =
  | { type: "controller-elected"; node: string; epoch: number }
  | { type: "controller-resigned"; node: string }
  /** ZooKeeper ended a broker's session. `silentMs` is how long it had heard nothing. */
  | { type: "session-expired"; node: string; silentMs: number }
  /** KRaft's controller counts a broker as gone. `silentMs` is null at the end of a controlled shutdown. */
  | { type: "broker-fenced"; node: string; silentMs: number | null }
  /** It registered without proof of a clean stop, and so is no longer eligible to lead (KIP-966). */
  | { type: "unclean-shutdown-detected"; node: string }
  /** A broker that started, or that got a new session, is in the metadata store again. Under KRaft: is unfenced. */
  | { type: "broker-registered"; node: string }
  /** It left and registered again between two of the controller's reads, which therefore missed the restart (before KIP-380). */
  | { type: "bounce-missed"; node: string }
  /** No server leads a majority any more. `nodes` are the servers that last did. */
  | { type: "quorum-lost"; nodes: readonly string[] }
  /** `minIsr` is the cluster-wide default that came on with eligible leader replicas, if one did. */
  | { type: "metadata-version-changed"; node: string; from: Release; to: Release; minIsr: number | null }
  | { type: "quorum-restored"; node: string }
  | {
      type: "reassignment-started";
      node: string;
      tp: TopicPartition;
      from: readonly number[];
      to: readonly number[];
    }
  | { type: "reassignment-finished"; node: string; tp: TopicPartition; to: readonly number[] }
  | { type: "topic-created" | "topic-deleted"; node: string; topic: string; partitions: number }
  | { type: "partitions-added"; node: string; topic: string; from: number; to: number };

export type BrokerPhase = "connecting" | "recovering" | "registering" | "registered" | "shutting-down";

/** `cluster` is the cluster's prefix. What a process believes, or watches, ends with the process. */
export type ControlState =
  /**
   * The metadata store committed this, on a write by the node `by`. The observer derives elections and
   * ISR changes from it, in one way for both modes.
   */
  | { type: "partition-stored"; state: PartitionState; by: string }
  /** The metadata store no longer has it: its topic was deleted. */
  | { type: "partition-deleted"; tp: TopicPartition }
  /** A loading controller has won the election, but does not act yet. Several nodes may claim the role. */
  | { type: "controller-role"; node: string; role: "none" | "loading" | "active"; epoch: number }
  | { type: "broker-phase"; node: string; phase: BrokerPhase }
  /** A leader or follower that is still syncing counts as looking, since it serves no client. */
  | { type: "ensemble-role"; node: string; role: "looking" | "follower" | "leader"; epoch: number }
  /** Where a controller's or a broker's copy of KRaft's metadata log ends. */
  | { type: "metadata-log"; node: string; endOffset: number }
  | { type: "metadata-committed"; cluster: string; offset: number; summary: string }
  /** The znodes and sessions of time 0. The tree never changes, and makes its znodes on demand. */
  | { type: "znodes-seeded"; cluster: string; tree: ZnodeTree; sessions: readonly Session[] }
  /** Committed by the ensemble. Null means deleted. `znode.data?.text()` is what Kafka would have written. */
  | { type: "znode-changed"; cluster: string; path: string; znode: Znode | null; by: string }
  | { type: "session-changed"; cluster: string; session: Session; state: "open" | "closed" | "expired" }
  /** The server that a client is connected to, if any. */
  | { type: "session-connection"; node: string; server: string | null }
  /** A client's one-shot watch. It is dropped when the client learns that its session has expired. */
  | {
      type: "watch";
      node: string;
      path: string;
      on: "data" | "children";
      state: "set" | "fired" | "dropped";
    };

export type ControlView =
  /** The sessions that this server is timing. Empty unless it leads, and stale once its process has ended. */
  | { kind: "sessions"; node: string; sessions: ReadonlyMap<number, TrackedSession> }
  /** The timer of this controller's next check for preferred leaders. */
  | { kind: "leader-balancer"; node: string; timer: { readonly dueUs: number } };
