import type { Task } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import type { LogDirectory } from "../../log/directory.ts";
import type { LogManager } from "../../log/log-manager.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { CurrentLeader } from "../../protocol/messages/data.ts";
import { PartitionMap } from "../../protocol/partition-map.ts";
import { type TopicConfig, topicConfigOf } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { BrokerState } from "../broker-state.ts";
import type { ControllerLink } from "../controller-link.ts";
import { DelayedFetches } from "./delayed-fetches.ts";
import { FetcherManager } from "./fetcher-manager.ts";
import type { PartitionHost } from "./in-sync-replicas.ts";
import { Partition } from "./partition.ts";
import type { FetcherHost } from "./replica-fetcher.ts";
import { ReplicationQuota } from "./replication-quota.ts";
import { Traffic } from "./traffic.ts";

type RoleListener = (tp: TopicPartition, leaderEpoch: number | null) => void;

/** The replicas that a broker hosts, and the roles that it was last told they have. */
export class ReplicaManager implements PartitionHost, FetcherHost {
  readonly partitions = new PartitionMap<Partition>();
  readonly delayedFetches = new DelayedFetches();
  readonly leaderQuota: ReplicationQuota;
  readonly followerQuota: ReplicationQuota;
  readonly traffic = new Traffic();
  /**
   * Under ZooKeeper, a broker that is stopping starts no fetcher. Otherwise leaders would wait for it after
   * it has gone.
   */
  startsFetchers = true;
  readonly fetchers: FetcherManager;
  private readonly topicConfigs = new Map<string, TopicConfig>();
  private readonly roleListeners: RoleListener[] = [];
  private heldRoles: Parameters<RoleListener>[] | null = null;
  /** Replicas on a directory that has failed. */
  private readonly offline = new Set<TopicPartition>();
  private closed = false;

  constructor(
    readonly broker: BrokerState,
    readonly logs: LogManager,
    readonly controller: ControllerLink,
  ) {
    this.fetchers = new FetcherManager(this);
    this.leaderQuota = new ReplicationQuota(broker, "leader");
    this.followerQuota = new ReplicationQuota(broker, "follower");

    const { config } = broker;
    const { process, rules } = broker.context;
    const isrCheckUs = (config["replica.lag.time.max.ms"] * MS) / (rules.isrCheckEveryHalfLag ? 2 : 1);
    const firstUs =
      process.firstDueUs("isr-check", isrCheckUs) ?? process.random("replica-timers").next() * isrCheckUs;
    process.every(isrCheckUs, () => this.shrinkIsrs(), firstUs);
  }

  partition(tp: TopicPartition): Partition | undefined {
    return this.partitions.get(tp);
  }

  /** Returns the online replicas that hold records. The others need no retention, compaction or flush. */
  partitionsWithRecords(): Partition[] {
    return [...this.logs.logs.keys()].flatMap((tp) => this.partitions.get(tp) ?? []);
  }

  /** The coordinators learn of the roles that `work` changes only once idle fetchers have ended. */
  *changeRolesAndFinishFetchers(work: Task): Task {
    const held: Parameters<RoleListener>[] = [];
    this.heldRoles = held;
    yield* work;
    yield* this.fetchers.finishIdleFetchers();
    this.heldRoles = null;
    for (const role of held) this.notifyRoleListeners(...role);
  }

  /** `leaderEpoch` is null when the broker has stopped leading. */
  onRoleChange(listener: RoleListener): void {
    this.roleListeners.push(listener);
  }

  /** Applies partition states from the controller. A state with an older epoch than the present one is ignored. */
  applyStates(states: readonly PartitionState[]): void {
    if (this.closed) return;
    const { logs } = this;
    const { context } = this.broker;
    const foundOffline: TopicPartition[] = [];
    for (const state of states) {
      const { tp } = state;
      let partition = this.partitions.get(tp);
      const before = partition?.state;
      if (before && (state.leaderEpoch < before.leaderEpoch || state.partitionEpoch < before.partitionEpoch))
        continue;
      if (!partition) {
        const log = logs.logOf(tp);
        if (log.directory.offline) {
          if (!this.offline.has(tp)) foundOffline.push(tp);
          continue;
        }
        partition = new Partition(this, state, log, this.configOf(tp.topic));
        this.partitions.add(partition);
      }
      const wasLeader = partition.isLeader;
      partition.apply(state);
      if (before?.leaderEpoch === state.leaderEpoch) continue;
      if (!this.startsFetchers) this.fetchers.unfollow(partition);
      // Before leader epochs, a follower did not restart its fetching unless the leader changed.
      else if (context.rules.truncatesByEpoch || before?.leader !== state.leader)
        this.fetchers.follow(partition);
      if (partition.isLeader || wasLeader)
        this.notifyRoleListeners(tp, partition.isLeader ? state.leaderEpoch : null);
    }
    logs.hostedReplicas = this.partitions.size;
    this.reportOffline(foundOffline);
    this.delayedFetches.checkAndComplete();
  }

  stopReplicas(tps: readonly TopicPartition[], deleteLogs: boolean): void {
    for (const tp of tps) {
      const partition = this.partitions.get(tp);
      if (partition) this.fetchers.unfollow(partition);
      // Without deletion it only stops fetching, as a follower does in a controlled shutdown.
      if (!deleteLogs) continue;
      this.logs.delete(tp);
      this.offline.delete(tp);
      if (partition) this.removePartition(partition);
    }
    this.delayedFetches.checkAndComplete();
  }

  /** Returns true if writing this much is an I/O error, and then takes the whole directory offline. */
  failsToWrite(directory: LogDirectory, bytes: number): boolean {
    if (directory.offline) return true;
    const error = directory.errorFor(bytes);
    if (error !== null) this.takeOffline(directory, error);
    return error !== null;
  }

  /** The error for a request about a partition that this broker does not lead, or does not host. */
  notLeaderError(tp: TopicPartition): ErrorCode {
    if (this.offline.has(tp)) return "KAFKA_STORAGE_ERROR";
    const known = this.partitions.get(tp) !== undefined || this.broker.metadata.partition(tp) !== undefined;
    return known ? "NOT_LEADER_OR_FOLLOWER" : "UNKNOWN_TOPIC_OR_PARTITION";
  }

  /** Returns the current leader, for the errors that carry one (KIP-951). */
  leaderHint(tp: TopicPartition, error: ErrorCode): CurrentLeader | null {
    const { context, metadata } = this.broker;
    if (!context.rules.leaderHints) return null;
    if (error !== "NOT_LEADER_OR_FOLLOWER" && error !== "FENCED_LEADER_EPOCH") return null;
    const state = this.partitions.get(tp)?.state ?? metadata.partition(tp);
    return state ? { leader: state.leader, leaderEpoch: state.leaderEpoch } : null;
  }

  /** A topic's or the broker's settings have changed. */
  reconfigure(): void {
    this.topicConfigs.clear();
    for (const partition of this.partitions.values()) partition.configure(this.configOf(partition.tp.topic));
    this.fetchers.reconfigure(this.partitions.values());
    this.delayedFetches.checkAndComplete();
  }

  close(): void {
    this.closed = true;
    this.fetchers.close();
  }

  private takeOffline(directory: LogDirectory, error: "failed" | "full"): void {
    const { logs } = this;
    const { context } = this.broker;
    const { process, probe, rules } = context;
    const lost = [...this.partitions.values()].filter(({ log }) => log.directory === directory);
    logs.setOffline(directory, true);
    probe.event({
      type: "log-dir-failed",
      node: process.name,
      directory: directory.path,
      error,
      replicas: lost.length,
    });
    if (
      !rules.survivesLogDirFailure ||
      directory.holdsMetadataLog ||
      logs.directories.every(({ offline }) => offline)
    ) {
      this.closed = true;
      process.exit(`its log directory ${directory.path} ${error === "full" ? "is full" : "has failed"}`);
      return;
    }
    this.reportOffline(lost.map(({ tp }) => tp));
    for (const partition of lost) this.removePartition(partition);
    process.after(0, () => this.delayedFetches.checkAndComplete());
  }

  private reportOffline(tps: readonly TopicPartition[]): void {
    for (const tp of tps) this.offline.add(tp);
    if (tps.length > 0) this.controller.replicasOffline(tps);
  }

  private removePartition(partition: Partition): void {
    const wasLeader = partition.isLeader;
    this.fetchers.unfollow(partition);
    this.partitions.delete(partition.tp);
    partition.remove();
    if (wasLeader) this.notifyRoleListeners(partition.tp, null);
  }

  configOf(topic: string): TopicConfig {
    let config = this.topicConfigs.get(topic);
    if (!config) {
      config = topicConfigOf(this.broker.config, this.broker.metadata.topics.get(topic)?.config ?? {});
      this.topicConfigs.set(topic, config);
    }
    return config;
  }

  private notifyRoleListeners(tp: TopicPartition, leaderEpoch: number | null): void {
    if (this.heldRoles) this.heldRoles.push([tp, leaderEpoch]);
    else for (const listener of this.roleListeners) listener(tp, leaderEpoch);
  }

  private shrinkIsrs(): void {
    if (this.closed) return;
    for (const partition of this.partitions.values()) partition.isr?.shrinkIfLagging();
  }
}
