// The cluster at one moment, ready to draw. Nodes and partitions go by name, and times are milliseconds.

import type { NodeKind } from "../../../protocol/facts/timeline.ts";
import type { ActionName } from "../../../protocol/faults.ts";
import type { QuotaType } from "../../../protocol/quotas.ts";
import type { Release } from "../../../protocol/versions/index.ts";
import type { BatchReport, ReassignmentReport } from "../../../report/report.ts";
import type { ProcessState } from "../../../world/supervisor.ts";
import type {
  AbortedTransaction,
  BlockingFrame,
  MarkerFrame,
  OutputFrame,
  TransactionFrame,
} from "./transactions.ts";

export interface Frame {
  readonly atMs: number;
  readonly brokers: readonly BrokerFrame[];
  /** One for each cluster. */
  readonly quorums: readonly QuorumFrame[];
  readonly producers: readonly ProducerFrame[];
  readonly groups: readonly GroupFrame[];
  /** The users' topics. */
  readonly topics: readonly TopicFrame[];
  /** The names of those topics' partitions. */
  readonly partitions: readonly string[];
  /** Brokers, quorum nodes, producers and consumers, in that order. */
  readonly nodes: readonly NodeFrame[];
  /** The faults that are in force. */
  readonly faults: readonly FaultSpan[];
  /** Those that have started, as a run that ended now would report them. Their bytes are sampled as the charts are. */
  readonly reassignments: readonly ReassignmentReport[];
  /** One for each transactional id. */
  readonly transactions: readonly TransactionFrame[];
  node(name: string): NodeFrame | null;
  /** A partition's frame is computed on demand, so ask only for those on screen. */
  partition(name: string): PartitionFrame | null;
  replicasOn(broker: string): ReplicaFrame[];
  /** A replica's last records, oldest first. Empty unless `RunInfo.showsRecords`. */
  records(partition: string, broker: string, limit: number): RecordFrame[];
  /** The commit and abort markers among a replica's last offsets. Empty unless `RunInfo.showsRecords`. */
  markers(partition: string, broker: string, limit: number): MarkerFrame[];
  /** The aborted transactions that a replica holds, oldest first. */
  aborted(partition: string, broker: string): AbortedTransaction[];
  /** A replica's directory and segments. Null until something has been written to it. */
  files(partition: string, broker: string): ReplicaFiles | null;
  /** Whether a cut silences connections between two nodes, in either direction. */
  isCut(one: string, other: string): boolean;
}

export interface NodeFrame {
  name: string;
  /** Its main role. A combined node is a broker. */
  kind: NodeKind;
  roles: readonly NodeKind[];
  /** The release of a broker or a KRaft controller. It is null for other nodes. */
  release: Release | null;
  /** Empty for the scenario's own cluster. */
  cluster: string;
  rack: string | null;
  process: ProcessState;
  /** The faults in force that target this node. */
  faults: readonly FaultSpan[];
  /** The node's outdated beliefs, in short phrases such as "thinks it leads orders-0". */
  stale: readonly string[];
}

export interface BrokerFrame extends NodeFrame {
  id: number;
  /** A "deposed" broker believes that it is the controller, although another has been elected. */
  controller: "active" | "deposed" | null;
  /** Whether the metadata store counts it as alive. A broker registers a moment after its session has begun. */
  registered: boolean;
  /** These three counts are from the metadata store, and cover all of the users' partitions. */
  leaders: number;
  replicas: number;
  outOfSync: number;
}

export interface TopicFrame {
  name: string;
  partitions: readonly string[];
  /** How many more partitions the topic has, for which the replay had no room. */
  omitted: number;
}

export type PartitionHealth = "healthy" | "under-replicated" | "under-min-isr" | "offline";

/** A partition's state in the metadata store. */
export interface StoredPartition {
  leader: string | null;
  leaderEpoch: number;
  /** In assignment order: the first is the preferred leader. */
  assigned: readonly string[];
  isr: readonly string[];
  /** Eligible leader replicas (KIP-966) are out of the ISR, but known to hold every committed record. */
  eligible: readonly string[];
  /** The replicas that a reassignment under way adds, and those that it will remove. */
  adding: readonly string[];
  removing: readonly string[];
  minIsr: number;
  health: PartitionHealth;
}

export interface PartitionFrame extends StoredPartition {
  name: string;
  topic: string;
  /** These three are the leader's or, without a leader that is up, those of the longest replica. */
  lastStableOffset: number;
  highWatermark: number;
  endOffset: number;
  replicas: readonly ReplicaFrame[];
  /** Some transaction has written to it by now. */
  hasTransactions: boolean;
  blocking: BlockingFrame | null;
  /** What each replica held at time 0. */
  existing: { bytes: number; records: number } | null;
}

export interface OffsetRange {
  from: number;
  /** The offset after the last one in the range. */
  to: number;
}

export interface ReplicaFrame {
  partition: string;
  broker: string;
  /**
   * A "stale-leader" thinks it leads, although the metadata store says otherwise. An "offline" replica has no
   * process or no disk.
   */
  role: "leader" | "stale-leader" | "follower" | "offline";
  inIsr: boolean;
  /** The leader and epoch that this broker was last told of. */
  believedLeader: string | null;
  believedEpoch: number;
  startOffset: number;
  /** A read_committed consumer reads up to here. Without an open transaction, it is the high watermark. */
  lastStableOffset: number;
  highWatermark: number;
  endOffset: number;
  bytes: number;
  /** How many offsets its log end is behind the leader's. */
  behind: number;
  /** Records that it holds now and will drop later in the run. */
  doomed: OffsetRange | null;
  /** Acknowledged records that it holds now and the cluster will lose. Known once the run has ended. */
  willBeLost: (OffsetRange & { count: number }) | null;
}

export interface ReplicaFiles {
  directory: string;
  /** Its directory has failed. */
  offline: boolean;
  /** The oldest few, and the newest few. The last is the active one. */
  segments: readonly { name: string; bytes: number }[];
  /** How many more segments lie between the oldest and the newest. */
  omitted: number;
}

/** Names one record: the nth that a producer sent to a partition, from 0. */
export interface RecordId {
  /** The node that sent it: a producer, one of its instances, or a member of a pipeline. */
  producer: string;
  partition: string;
  index: number;
}

/** Names the record that a replica holds at an offset at some time, or else the next that it holds there. */
export interface RecordPlace {
  partition: string;
  broker: string;
  offset: number;
  atMs: number;
}

export interface RecordFrame extends RecordId {
  offset: number;
  key: string | null;
  /** Null for a tombstone. Absent for a generated record, which has only a size. */
  value?: string | null;
  leaderEpoch: number;
  /** What this replica knows of its transaction by now. Absent if it was written outside one. */
  transaction?: "open" | "committed" | "aborted";
}

/** A record as a consumer's poll returned it. */
export interface ReceivedRecord extends Omit<RecordFrame, "leaderEpoch" | "transaction"> {
  atMs: number;
}

/** A ZooKeeper ensemble, or a KRaft quorum in its place. */
export interface QuorumFrame {
  cluster: string;
  mode: "zookeeper" | "kraft";
  metadataVersion: Release;
  /** The combined nodes among them are in the frame's `brokers` too. */
  nodes: readonly NodeFrame[];
  /** The quorum's leader. It is null while the quorum has no majority or is electing. */
  leader: string | null;
  /** The node that acts as Kafka's controller. */
  controller: string | null;
  controllerEpoch: number;
  /** Each broker's ZooKeeper session, or its registration with the KRaft controller. */
  sessions: readonly SessionFrame[];
  /** KRaft's metadata log. Null for ZooKeeper. */
  log: MetadataLogFrame | null;
}

export interface MetadataLogFrame {
  highWatermark: number;
  /** Each node's end offset in the metadata log, with the controllers first and then the brokers. */
  ends: readonly { node: string; endOffset: number }[];
  /** The last few committed records, oldest first. */
  recent: readonly MetadataRecord[];
}

/** One decision of the KRaft controller. Kafka would write it as a batch of records. */
export interface MetadataRecord {
  offset: number;
  /** When it was committed. */
  atMs: number;
  text: string;
  /** The first of the users' partitions that it changes. */
  partitions: readonly string[];
}

export interface SessionFrame {
  node: string;
  /** A "silent" session has missed a heartbeat, and will expire unless one arrives. */
  state: "live" | "silent" | "expired" | "closed";
  /** The quorum node that it talks to. */
  server: string | null;
  timeoutMs: number;
  /** The time until the session expires, if no further heartbeat arrives. */
  leftMs: number;
}

/** The client library of a producer or a group. */
export interface ClientFrame {
  /** "Java 2.8", "librdkafka" or "kafkajs". */
  label: string;
  /** It is not the Java client of the cluster's own release. */
  isChosen: boolean;
}

/** What one quota has done to a producer or a group. */
export interface ThrottleFrame {
  quota: QuotaType;
  bytesPerSecond: number;
  totalMs: number;
  /** It has held the client back within the last second. */
  isActive: boolean;
}

/** One of the several processes of a producer. */
export interface InstanceFrame extends NodeFrame {
  producer: string;
  routes: readonly Route[];
}

/**
 * The counts of a producer with several instances are those of them all. Its faults are those that hit them all, and
 * its process and routes are those of the first that is well.
 */
export interface ProducerFrame extends NodeFrame {
  /** Empty unless it has several. */
  instances: readonly InstanceFrame[];
  /** Those acknowledged so far. */
  batches: BatchReport;
  throttles: readonly ThrottleFrame[];
  client: ClientFrame | null;
  acks: "0" | "1" | "all";
  topics: readonly string[];
  /** Over the last second. */
  ackedPerSecond: number;
  /** These three are totals so far. `pending` records were sent, and are neither acknowledged nor failed. */
  acked: number;
  failed: number;
  pending: number;
  /** The broker to which the producer sends each partition's records. */
  routes: readonly Route[];
}

export interface Route {
  partition: string;
  broker: string | null;
  /** The metadata store names another leader. */
  stale: boolean;
}

export interface GroupFrame {
  name: string;
  /** The cluster that it reads. Empty for the scenario's own. */
  cluster: string;
  isMirror: boolean;
  /** It reads with read_committed, in a cluster that has transactional producers. */
  readsCommitted: boolean;
  /** The open transactions at which its members stand still, oldest first. */
  heldBy: readonly BlockingFrame[];
  output: OutputFrame | null;
  throttles: readonly ThrottleFrame[];
  client: ClientFrame | null;
  /** The group's state as Kafka names it: Empty, PreparingRebalance, CompletingRebalance or Stable. */
  state: string;
  generation: number;
  coordinator: string | null;
  topics: readonly string[];
  /** The sum of `lagOf` over the group's partitions. */
  lag: number;
  /** Every consumer that the group has had so far, with what each believes. */
  members: readonly MemberFrame[];
  /** The members according to the coordinator. A dead one stays until its session ends. */
  roster: readonly { node: string; partitions: readonly string[] }[];
  /** The high watermark minus the committed offset or, before a commit, minus the group's first offset. */
  lagOf(partition: string): number;
  /** Null until the group has committed an offset there. */
  committed(partition: string): number | null;
}

export interface MemberFrame extends NodeFrame {
  group: string;
  /** "idle" is a member that was given no partition. */
  activity: "consuming" | "rebalancing" | "idle" | "down";
  /** The partitions that the member believes it owns. */
  partitions: readonly OwnedPartition[];
  /** For a mirror or a pipeline, the broker to which it sends each partition that it writes. */
  copies: readonly Route[];
}

export interface OwnedPartition extends Route {
  /** The next offset that it will read; null until it has one. */
  position: number | null;
  /** The high watermark minus the position. The group's lag also counts what was read and is not yet committed. */
  unread: number;
  /** The open transaction that keeps it from reading on. */
  heldBy: BlockingFrame | null;
}

/** One timeline action, from when it happened until it was undone. */
export interface FaultSpan {
  /** The scenario's `do`. */
  do: ActionName;
  /** Its place in the scenario's `timeline`; null when `chaos` drew it. */
  entry: number | null;
  nodes: readonly string[];
  /** The other side of a cut. */
  from: readonly string[];
  /** For example, "broker-0 cut off". */
  label: string;
  /** For example, "cut off from brokers and ZooKeeper". */
  effect: string;
  startMs: number;
  /**
   * This equals `startMs` for an action that takes no time. For one that is never undone, it is the end of
   * the run.
   */
  endMs: number;
}

export interface ZnodeFrame {
  path: string;
  data: string;
  version: number;
  /** For an ephemeral znode, the node whose session owns it. */
  owner: string | null;
  /** Nodes that watch it or its children. */
  watchers: readonly string[];
  changedMs: number;
}
