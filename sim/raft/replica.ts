import type { Timer } from "../kernel/clock.ts";
import type { Random } from "../kernel/random.ts";
import { MS } from "../kernel/time.ts";
import type { QuorumFetchResponse, QuorumView } from "../protocol/messages/quorum.ts";
import { type Metadata, NO_METADATA } from "../protocol/metadata-log.ts";
import type { NodeContext } from "../protocol/node-context.ts";
import { CONTROLLER_PORT } from "../protocol/ports.ts";
import type { BrokerConfig } from "../protocol/settings/index.ts";
import type { Release } from "../protocol/versions/index.ts";
import { Backoff } from "../rpc/backoff.ts";
import { Channel } from "../rpc/channel.ts";
import type { ChannelOptions } from "../rpc/channel-options.ts";
import { controllerChannelOptions } from "../rpc/controller-options.ts";
import type { QuorumLog } from "./log.ts";

const RECONNECT_BACKOFF = new Backoff(50, 500);

export interface QuorumSetup {
  voters: readonly string[];
  release: Release;
  config: BrokerConfig;
  log: QuorumLog;
  /** It is already following, or leading, at time 0. */
  warm: boolean;
}

export interface ReplicaListener {
  /** It has heard of a new epoch, or of this one's leader. */
  leaderChanged(): void;
  /** The leader has answered a fetch. */
  fetched(): void;
  committed(): void;
}

/** The broker of a combined node, which only reads what its voter has replicated. */
export type ReplicaReader = Omit<ReplicaListener, "fetched">;

/** What voters and brokers share: they pull the metadata log from whoever they take for the leader. */
export class RaftReplica {
  readonly log: QuorumLog;
  readonly random: Random;
  readonly channelOptions: ChannelOptions;
  highWatermark: number;
  reader: ReplicaReader | null = null;
  private readonly channels = new Map<string, Channel>();
  private readonly fetcher: Timer;
  private source: Channel | null = null;
  /** The last fetch failed. A broker then asks any voter, while a voter keeps to its leader until it times out. */
  private lastFetchFailed = false;

  constructor(
    private readonly context: NodeContext,
    readonly setup: QuorumSetup,
    private readonly listener: ReplicaListener,
  ) {
    const { process } = context;
    const { config, log, warm } = setup;
    this.log = log;
    this.random = process.random("raft");
    this.highWatermark = warm ? log.entries.length : 0;
    this.channelOptions = {
      ...controllerChannelOptions(process, config, "raft channels"),
      port: CONTROLLER_PORT,
      requestTimeoutUs: config["controller.quorum.request.timeout.ms"] * MS,
      reconnectBackoff: RECONNECT_BACKOFF,
    };
    this.fetcher = process.timer(() => this.fetch());
    this.reportLogEnd();
  }

  get view(): QuorumView {
    return { epoch: this.log.epoch, leader: this.log.leader };
  }

  /** As of the high watermark. */
  get metadata(): Metadata {
    return this.log.entries[this.highWatermark - 1]?.metadata ?? NO_METADATA;
  }

  /** Takes up a newer epoch, or the leader of the present one. Returns whether anything changed. */
  learn({ epoch, leader: named }: QuorumView): boolean {
    const { log } = this;
    // Others may still name a leader that has restarted or resigned.
    const leader = named === this.context.process.name ? null : named;
    if (epoch < log.epoch || (epoch === log.epoch && (log.leader !== null || leader === null))) return false;
    if (epoch > log.epoch) log.votedFor = null;
    log.epoch = epoch;
    log.leader = leader;
    this.lastFetchFailed = false;
    this.listener.leaderChanged();
    this.reader?.leaderChanged();
    return true;
  }

  startFetching(): void {
    this.stopFetching();
    this.fetcher.at(this.log.safeAtUs);
  }

  stopFetching(): void {
    this.fetcher.cancel();
    if (this.source?.outstanding) this.source.close();
  }

  commit(highWatermark: number): void {
    if (highWatermark <= this.highWatermark) return;
    this.highWatermark = highWatermark;
    this.listener.committed();
    this.reader?.committed();
  }

  reportLogEnd(): void {
    const { probe, process } = this.context;
    probe.state({ type: "metadata-log", node: process.name, endOffset: this.log.entries.length });
  }

  private fetch(): void {
    const { log, highWatermark } = this;
    const { process } = this.context;
    const { voters } = this.setup;
    const isBroker = !voters.includes(process.name);
    const asksAnyVoter = this.lastFetchFailed && isBroker;
    const address = log.leader === null || asksAnyVoter ? this.random.pick(voters) : log.leader;
    this.source = this.channels.get(address) ?? new Channel(process, address, this.channelOptions);
    this.channels.set(address, this.source);
    const request = { api: "QuorumFetch", epoch: log.epoch, ...log.end, highWatermark } as const;
    // A broker that wakes from a pause finds its fetch overdue before it reads the answer.
    const dueUs = process.now + this.channelOptions.requestTimeoutUs;
    const wasAsleep = () => process.pausedAtUs < dueUs && process.resumedAtUs > dueUs;
    this.source.send(request, (response) => this.received(isBroker && wasAsleep() ? null : response));
  }

  private received(response: QuorumFetchResponse | null): void {
    const { log } = this;
    if (response && this.learn(response)) return;
    this.lastFetchFailed = response?.error !== "NONE";
    if (!response || this.lastFetchFailed) {
      this.fetcher.after(this.setup.config["controller.quorum.retry.backoff.ms"] * MS);
      return;
    }
    const { entries, diverging } = response;
    if (diverging) log.truncate(Math.min(diverging.endOffset, log.endOfEpoch(diverging.lastEpoch).endOffset));
    // Only a quorum that has lost its disks can take back what it committed.
    this.highWatermark = Math.min(this.highWatermark, log.entries.length);
    if (entries.length > 0) log.append(entries);
    if (!diverging) log.noOps = response.noOps;
    if (diverging || entries.length > 0) this.reportLogEnd();
    // The next fetch acknowledges these entries, so it waits until they are on the device.
    this.fetcher.at(log.safeAtUs);
    this.listener.fetched();
    if (!diverging) this.commit(Math.min(response.highWatermark, log.entries.length));
  }
}
