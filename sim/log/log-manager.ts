import type { Random } from "../kernel/random.ts";
import { SECOND } from "../kernel/time.ts";
import type { TruncationReason } from "../protocol/facts/data.ts";
import type { Probe } from "../protocol/facts/index.ts";
import { sizeOf } from "../protocol/records.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";
import type { BrokerRules } from "../protocol/versions/index.ts";
import type { Volume } from "../world/disk.ts";
import type { Host } from "../world/host.ts";
import { LogDirectory } from "./directory.ts";
import type { EarlierWrites } from "./earlier-writes.ts";
import { Log, type LogOwner } from "./log.ts";

/** The time that it takes to open one log's files and indexes. */
const LOAD_LOG_US = 2_000;
const NO_PARTITION: TopicPartition = { topic: "", partition: -1, name: "", id: -1, internal: false };

/** A broker's logs. They are on its disks, so they outlive its processes. */
export class LogManager implements Volume, LogOwner {
  readonly node: string;
  readonly directories: readonly LogDirectory[];
  readonly jitter: Random;
  /** Only logs that have held a record are listed, so that empty partitions cost no memory here. */
  readonly logs = new Map<TopicPartition, Log>();
  /** The broker epoch at the last clean shutdown, or null after an unclean one. */
  cleanShutdownEpoch: number | null = null;
  /** How many replicas the last process hosted, empty ones too. */
  hostedReplicas = 0;
  /** Null without established producers, and on disks that did not hold logs at time 0. */
  earlierWrites: EarlierWrites | null = null;
  /** The directory of each replica. It is filled only if there are several directories. */
  private readonly placements = new Map<TopicPartition, LogDirectory>();
  /** A large cluster has hundreds of thousands of replicas that never get a record. Those of a directory share one log. */
  private readonly emptyLogs: ReadonlyMap<LogDirectory, Log>;
  private wipes = 0;

  constructor(
    private readonly host: Host,
    paths: readonly string[],
    /** The rules of the release that has the logs open. */
    public rules: BrokerRules,
    private readonly probe: Probe,
  ) {
    const disks = host.splitDisk(paths.length);
    this.node = host.name;
    this.directories = paths.map((path, index) => new LogDirectory(path, disks[index]));
    this.jitter = host.world.random("segment-jitter", host.name);
    this.emptyLogs = new Map(this.directories.map((each) => [each, new Log(NO_PARTITION, each, this)]));
    host.disk.mount(this);
    probe.expose({ kind: "logs", node: this.node, logs: this.logs });
  }

  /**
   * Returns a replica's log for reading. Write only to what `open` makes of it. A new replica goes to the online
   * directory that has the fewest.
   */
  logOf(tp: TopicPartition): Log {
    const { directories, placements } = this;
    if (directories.length > 1 && !placements.has(tp)) {
      const [emptiest] = directories.toSorted(
        (a, b) => Number(a.offline) - Number(b.offline) || a.replicas - b.replicas,
      );
      emptiest.replicas++;
      placements.set(tp, emptiest);
    }
    return this.logs.get(tp) ?? (this.emptyLogs.get(placements.get(tp) ?? directories[0]) as Log);
  }

  /** Returns a log of the replica's own, in place of the shared one. */
  open(tp: TopicPartition, log = this.logOf(tp)): Log {
    return log.tp === tp ? log : new Log(tp, log.directory, this);
  }

  segmentsChanged(log: Log): void {
    const { tp, directory, segments } = log;
    if (tp === NO_PARTITION) throw new Error("A replica has written to the shared empty log.");
    this.logs.set(tp, log);
    this.probe.state({
      type: "segments",
      node: this.node,
      tp,
      directory: directory.path,
      offline: directory.offline,
      segments,
    });
  }

  delete(tp: TopicPartition): void {
    const log = this.logs.get(tp);
    const placed = this.placements.get(tp);
    if (log) log.directory.usedBytes -= log.bytes;
    if (log) this.probe.records.deleted(this.node, tp, log.batches);
    if (placed) placed.replicas--;
    this.logs.delete(tp);
    this.placements.delete(tp);
    this.earlierWrites?.logDeleted(tp);
  }

  /** A deleted segment keeps its space for a while, in case somebody is still reading it. */
  unlinkLater({ directory }: Log, bytes: number, delayUs: number): void {
    const { wipes } = this;
    directory.usedBytes += bytes;
    const unlink = () => {
      if (wipes === this.wipes) directory.usedBytes -= bytes;
    };
    this.host.world.clock.timer(unlink).after(delayUs);
  }

  truncate(log: Log, to: number, reason: TruncationReason): void {
    const from = log.endOffset;
    const dropped = log.truncateTo(to);
    if (to >= from) return;
    this.probe.event({ type: "log-truncated", node: this.node, tp: log.tp, from, to, reason, dropped });
  }

  setOffline(directory: LogDirectory, offline: boolean): void {
    if (directory.offline === offline) return;
    directory.offline = offline;
    for (const log of this.logs.values()) if (log.directory === directory) this.segmentsChanged(log);
  }

  checkpointHighWatermarks(): void {
    for (const log of this.logs.values()) log.checkpointedHighWatermark = log.highWatermark;
  }

  checkpointRecoveryPoints(): void {
    for (const log of this.logs.values()) log.checkpointedRecoveryPoint = log.recoveryPoint;
  }

  /**
   * Opens the logs for a new process, and returns how long that takes. After an unclean shutdown, each
   * directory reads every segment from its logs' recovery points on.
   */
  load(recoveryThreads: number): number {
    const readUs = new Map<LogDirectory, number>();
    for (const directory of this.directories) this.setOffline(directory, false);
    for (const log of this.logs.values()) {
      const { directory, segments } = log;
      log.highWatermark = Math.max(log.startOffset, log.checkpointedHighWatermark);
      if (this.cleanShutdownEpoch !== null) continue;
      const bytes = sizeOf(
        segments.filter((_, index) => log.segmentEnd(index) >= log.checkpointedRecoveryPoint),
      );
      readUs.set(
        directory,
        (readUs.get(directory) ?? 0) + (bytes * SECOND) / directory.disk.profile.bytesPerSecond,
      );
    }
    const threads = recoveryThreads * this.directories.length;
    return (this.hostedReplicas * LOAD_LOG_US) / threads + Math.max(0, ...readUs.values());
  }

  /** Returns the time at which everything is on the disk. */
  flushAll(): number {
    let doneUs = this.host.world.clock.now;
    for (const log of this.logs.values()) doneUs = log.flush(doneUs);
    this.checkpointRecoveryPoints();
    return doneUs;
  }

  losePower(): void {
    for (const log of this.logs.values()) this.truncate(log, log.durableEndOffset(), "power-loss");
  }

  wipe(): void {
    for (const log of this.logs.values()) this.truncate(log, 0, "wiped");
    for (const directory of this.directories) directory.usedBytes = directory.replicas = 0;
    this.logs.clear();
    this.placements.clear();
    this.cleanShutdownEpoch = this.earlierWrites = null;
    this.hostedReplicas = 0;
    this.wipes++;
  }
}
