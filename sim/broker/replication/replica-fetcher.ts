import type { Timer } from "../../kernel/clock.ts";
import { type Task, wait } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import type { LogDirectory } from "../../log/directory.ts";

import type { LogManager } from "../../log/log-manager.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { FetchedPartition, FetchParams, FetchResponse } from "../../protocol/messages/data.ts";
import { RequestHeaders } from "../../protocol/messages/header.ts";
import { PartitionMap } from "../../protocol/partition-map.ts";
import { NO_EPOCH } from "../../protocol/records.ts";
import { hasLeaderEpochs } from "../../protocol/settings/topic.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { Backoff } from "../../rpc/backoff.ts";
import { Channel } from "../../rpc/channel.ts";
import { buffersOf } from "../../rpc/channel-options.ts";
import { FetchSessionHandler, fetchRequestBytes } from "../../rpc/fetch-session-handler.ts";
import { handlerCostUs } from "../../rpc/service-times.ts";
import type { Process } from "../../world/process.ts";
import type { BrokerState } from "../broker-state.ts";
import type { DelayedFetches } from "./delayed-fetches.ts";
import type { Partition } from "./partition.ts";
import type { ReplicationQuota } from "./replication-quota.ts";
import { truncationFor } from "./truncation.ts";

const CONNECTION_SETUP_MS = 10_000;

/** What a replica fetcher needs from the broker that it runs on. */
export interface FetcherHost {
  readonly broker: BrokerState;
  readonly logs: Pick<LogManager, "truncate">;
  readonly followerQuota: ReplicationQuota;
  readonly delayedFetches: DelayedFetches;
  failsToWrite(directory: LogDirectory, bytes: number): boolean;
}

class PartitionFetchState {
  /** A partition stays `fenced` until the controller names a new leader epoch. */
  phase: "truncating" | "fetching" | "ahead-of-leader" | "fenced" | "removed" = "fetching";
  inSession = false;
  /** The next request must mention this partition. */
  changed = false;
  notBeforeUs = 0;
  /** How far the log was behind the leader's high watermark at the last response, or -1 before the first. */
  lag = -1;

  constructor(
    readonly partition: Partition,
    readonly tp: TopicPartition,

    readonly hasEpochs: boolean,
  ) {}
}

/** A thread that copies partitions from one leader. It has one request in flight, and sends the next at once. */
export class ReplicaFetcher {
  private readonly followed = new PartitionMap<PartitionFetchState>();
  private readonly changed: PartitionFetchState[] = [];
  private readonly broker: BrokerState;
  private readonly process: Process;
  private readonly channel: Channel;
  private readonly params: FetchParams;
  private readonly nextRequestTimer: Timer;
  private session: FetchSessionHandler;
  private sessionSize = 0;
  private busy = false;
  private onFinished: (() => void) | null = null;
  private readonly onFetched = (response: FetchResponse | null) => this.handleResponse(response);

  constructor(
    private readonly host: FetcherHost,
    leader: number,
    thread: number,
  ) {
    this.broker = host.broker;
    const { config, context, id } = this.broker;
    const connectMs = config["replica.socket.timeout.ms"];
    this.process = context.process;
    this.params = {
      replicaId: id,
      rack: null,
      maxWaitUs: config["replica.fetch.wait.max.ms"] * MS,
      minBytes: config["replica.fetch.min.bytes"],
      maxBytes: config["replica.fetch.response.max.bytes"],
      partitionMaxBytes: config["replica.fetch.max.bytes"],
    };
    this.session = new FetchSessionHandler(this.params);
    this.channel = new Channel(this.process, context.catalog.broker(leader), {
      headers: new RequestHeaders(`broker-${id}-fetcher-${thread}`, context.rules),
      requestTimeoutUs: config["request.timeout.ms"] * MS,
      reconnectBackoff: new Backoff(0),
      setupTimeout: new Backoff(Math.min(CONNECTION_SETUP_MS, connectMs), connectMs),
      buffers: buffersOf(-1, config["replica.socket.receive.buffer.bytes"]),
      random: this.process.random(`fetcher-${leader}-${thread}`),
    });
    this.nextRequestTimer = this.process.timer(() => this.sendNextRequest());
  }

  add(partition: Partition): void {
    const { rules } = this.broker.context;
    const { log } = partition;
    const hasEpochs = hasLeaderEpochs(rules, partition.config["message.format.version"]);
    const followed = new PartitionFetchState(partition, partition.tp, hasEpochs);
    if (!hasEpochs) this.host.logs.truncate(log, log.highWatermark, "high-watermark");
    else if (!rules.fetchReportsDivergence && log.lastEpoch !== NO_EPOCH) followed.phase = "truncating";
    this.followed.add(followed);
    this.markChanged(followed);
    this.nextRequestTimer.noLaterThan(this.process.now);
  }

  remove({ tp }: Partition): void {
    const followed = this.followed.get(tp);
    if (!followed) return;
    this.followed.delete(tp);
    followed.phase = "removed";
    this.channel.stopSkippingIdlePolls();
    this.leaveSession(followed);
    // Kafka stops a thread that has no partitions left, but only after it has applied all of the present changes.
    if (this.followed.size === 0) this.process.after(0, () => this.closeIfIdle());
  }

  /** Returns at once, unless it has no partitions left and still waits for its last response. */
  *finishIfIdle(): Task {
    if (this.followed.size === 0) yield* this.finish();
  }

  /** Waits for the response to the request that is in flight. */
  *finish(): Task {
    if (!this.busy) return;
    this.channel.stopSkippingIdlePolls();
    yield* wait((resume) => {
      this.onFinished = resume;
    });
  }

  private closeIfIdle(): void {
    const mustFinish = this.busy && this.broker.context.rules.waitsForIdleFetchers;
    if (this.followed.size === 0 && !mustFinish) this.close();
  }

  close(): void {
    if (this.onFinished) this.process.after(0, this.onFinished);
    this.onFinished = null;
    this.channel.close();
    this.nextRequestTimer.cancel();
    this.busy = false;
    this.newSession();
  }

  private sendNextRequest(): void {
    if (this.busy) {
      this.channel.stopSkippingIdlePolls();
      return;
    }
    const { changed, session } = this;
    const { now } = this.process;
    const { fetchReportsDivergence } = this.broker.context.rules;
    let kept = 0;
    let toTruncate: PartitionFetchState[] | null = null;
    for (let index = 0; index < changed.length; index++) {
      const followed = changed[index];
      const { phase, partition } = followed;
      if (phase === "removed" || phase === "fenced") continue;
      const throttled = followed.lag !== 0 && this.host.followerQuota.holdsBack(partition);
      if (phase === "fetching" && followed.notBeforeUs <= now && !throttled) {
        const { log, state } = partition;
        const lastEpoch = followed.hasEpochs && fetchReportsDivergence ? log.lastEpoch : NO_EPOCH;
        session.put(partition.tp, log.endOffset, state.leaderEpoch, lastEpoch);
        if (!followed.inSession) this.sessionSize++;
        followed.inSession = true;
        followed.changed = false;
        continue;
      }
      changed[kept++] = followed;
      this.leaveSession(followed);
      if (phase !== "fetching" && followed.notBeforeUs <= now) {
        toTruncate ??= [];
        toTruncate.push(followed);
      }
    }
    while (changed.length > kept) changed.pop();

    if (toTruncate !== null) this.requestTruncationOffsets(toTruncate);
    else if (this.sessionSize > 0) {
      const request = session.build();
      this.busy = true;
      this.channel.send(request, this.onFetched, fetchRequestBytes(request));
      if (kept > 0) this.channel.stopSkippingIdlePolls();
    } else if (kept > 0) this.nextRequestTimer.after(this.backoffUs);
  }

  private handleResponse(response: FetchResponse | null): void {
    if (response === null) {
      this.connectionFailed();
      return;
    }
    const { process } = this;
    let writtenUs = 0;
    let bytes = 0;
    for (let index = 0; index < response.partitions.length; index++) {
      const fetched = response.partitions[index];
      const followed = this.followed.get(fetched.tp);
      if (!followed?.inSession || fetched.fetchOffset !== followed.partition.log.endOffset) continue;
      if (fetched.error !== "NONE" || fetched.divergingEpoch !== null) {
        this.handleMismatch(followed, fetched);
        continue;
      }
      const { partition } = followed;
      const log = fetched.batches.length > 0 ? partition.writableLog : partition.log;
      for (let at = 0; at < fetched.batches.length; at++) {
        const batch = fetched.batches[at];
        if (this.host.failsToWrite(log.directory, batch.bytes)) break;
        writtenUs = Math.max(writtenUs, log.append(batch, partition.config));
        partition.traffic.replicationBytesIn += batch.bytes;
        this.host.followerQuota.record(partition, batch.bytes);
        bytes += batch.bytes;
      }
      if (fetched.batches.length > 0) this.markChanged(followed);
      followed.lag = Math.max(0, fetched.highWatermark - log.endOffset);
      const highWatermark = Math.max(log.startOffset, Math.min(fetched.highWatermark, log.endOffset));
      if (highWatermark !== log.highWatermark) partition.setHighWatermark(highWatermark);
    }
    this.host.delayedFetches.checkAndComplete();
    if (writtenUs > process.now) {
      process.timer(() => this.resume()).at(writtenUs);
      return;
    }
    process.sendDelayUs = handlerCostUs(process.machine, process.clock.isSkippingAhead ? 0 : bytes);
    this.resume();
    process.sendDelayUs = 0;
  }

  private handleMismatch(followed: PartitionFetchState, fetched: FetchedPartition): void {
    const { writableLog: log } = followed.partition;
    const { logs } = this.host;
    const { context } = this.broker;
    this.markChanged(followed);
    if (fetched.divergingEpoch !== null) {
      logs.truncate(log, truncationFor(log, fetched.divergingEpoch, context.rules).offset, "diverged");
    } else if (fetched.error !== "OFFSET_OUT_OF_RANGE") this.handleError(followed, fetched.error);
    else if (log.endOffset < fetched.logStartOffset) log.restartAt(fetched.logStartOffset);
    else followed.phase = "ahead-of-leader";
  }

  private handleError(followed: PartitionFetchState, error: ErrorCode): void {
    followed.notBeforeUs = this.backoffEndUs;
    if (error !== "FENCED_LEADER_EPOCH") return;
    followed.phase = "fenced";
    this.leaveSession(followed);
  }

  /** Asks the leader where this log's last epoch ends, or where the leader's log ends, and truncates to the answer. */
  private requestTruncationOffsets(toTruncate: PartitionFetchState[]): void {
    const { logs } = this.host;
    const { context, id } = this.broker;
    const { phase } = toTruncate[0];
    const asked = toTruncate.filter((followed) => followed.phase === phase);
    const partitions = asked.map(({ partition: { tp, state, log } }) => {
      return { tp, leaderEpoch: state.leaderEpoch, epoch: log.lastEpoch, at: "latest" as const };
    });
    const each =
      <Answer extends { error: ErrorCode }>(apply: (partition: Partition, answer: Answer) => boolean) =>
      (response: { partitions: readonly Answer[] } | null) => {
        response?.partitions.forEach((answer, index) => {
          const followed = asked[index];
          if (followed.phase !== phase) return;
          if (answer.error !== "NONE") this.handleError(followed, answer.error);
          else if (apply(followed.partition, answer)) followed.phase = "fetching";
        });
        if (response) this.resume();
        else this.connectionFailed();
      };

    this.busy = true;
    if (phase === "truncating") {
      this.channel.send(
        { api: "OffsetsForLeaderEpoch", partitions },
        each(({ log }, { end }) => {
          const truncation = end ? truncationFor(log, end, context.rules) : null;
          logs.truncate(
            log,
            truncation?.offset ?? log.highWatermark,
            truncation ? "diverged" : "high-watermark",
          );
          return truncation?.complete ?? true;
        }),
      );
      return;
    }
    this.channel.send(
      { api: "ListOffsets", replicaId: id, partitions },
      each(({ log, config }, { offset }) => {
        if (
          offset < log.endOffset &&
          context.rules.exitsWhenAheadOfLeader &&
          !config["unclean.leader.election.enable"]
        ) {
          this.process.exit(
            `its log of ${log.tp.name} is ahead of the leader's, and unclean election is off`,
          );
        } else logs.truncate(log, offset, "out-of-range");
        return true;
      }),
    );
  }

  /** The connection has failed, which also ends the fetch session. */
  private connectionFailed(): void {
    this.newSession();
    for (const followed of this.followed.values()) followed.notBeforeUs = this.backoffEndUs;
    this.resume();
  }

  private resume(): void {
    this.busy = false;
    if (this.onFinished) this.close();
    // The response that was just handled may have made this broker exit.
    if (this.process.alive) this.sendNextRequest();
  }

  private newSession(): void {
    this.session = new FetchSessionHandler(this.params);
    this.sessionSize = 0;
    for (const followed of this.followed.values()) {
      followed.inSession = false;
      this.markChanged(followed);
    }
  }

  private leaveSession(followed: PartitionFetchState): void {
    if (!followed.inSession) return;
    followed.inSession = false;
    this.sessionSize--;
    this.session.forget(followed.tp);
  }

  private markChanged(followed: PartitionFetchState): void {
    if (followed.changed) return;
    followed.changed = true;
    this.changed.push(followed);
  }

  /** Rounding lets V8 store it as an integer. Otherwise the first error would make it rebuild every partition's state. */
  private get backoffEndUs(): number {
    return Math.ceil(this.process.now + this.backoffUs);
  }

  /** The backoff is at least 10 ms, because even a release without one takes some time to retry. */
  private get backoffUs(): number {
    return Math.max(this.broker.config["replica.fetch.backoff.ms"], 10) * MS;
  }
}
