import type { Timer } from "../../kernel/clock.ts";
import { rotate } from "../../kernel/collections.ts";
import type {
  FetchedPartition,
  FetchParams,
  FetchRequest,
  FetchResponse,
} from "../../protocol/messages/data.ts";
import { FIRST_VERSION } from "../../protocol/messages/header.ts";
import { SMALL_MESSAGE_BYTES } from "../../protocol/messages/index.ts";
import { PartitionMap } from "../../protocol/partition-map.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Caller, Handler } from "../../rpc/connection.ts";
import type { Disk } from "../../world/disk.ts";
import type { Process } from "../../world/process.ts";
import type { ClientQuota, ClientQuotaManager } from "../quotas/client-quota-manager.ts";
import type { DelayedFetch } from "./delayed-fetches.ts";
import type { ReplicaManager } from "./replica-manager.ts";
import { type OwningSession, SessionPartition } from "./session-partition.ts";

const PARTITION_BYTES = 42;
const NOTHING_NEW: FetchResponse = { partitions: [] };
/** Up to these sizes every idle poll is a message that the page can show. Beyond them, playing each would dominate a run. */
const EVERY_POLL_UP_TO = { brokers: 12, connections: 100 };

export function fetchHandler(
  replicas: ReplicaManager,
  connections: ReadonlySet<unknown>,
  quotas: ClientQuotaManager | null,
): Handler<"Fetch"> {
  const isLarge = () =>
    replicas.broker.metadata.brokers.size > EVERY_POLL_UP_TO.brokers ||
    connections.size > EVERY_POLL_UP_TO.connections;
  return (request, caller) => {
    if (!caller.attachment) {
      const quota = request.params.replicaId < 0 ? (quotas?.quotaOf(caller) ?? null) : null;
      const params = quota ? withinQuota(request.params, quota) : request.params;
      caller.attachment = new FetchSession(replicas, caller, params, quota, isLarge);
    }
    (caller.attachment as FetchSession).fetch(request);
  };
}

function withinQuota(params: FetchParams, { maxFetchBytes }: ClientQuota): FetchParams {
  const maxBytes = Math.min(params.maxBytes, maxFetchBytes);
  return { ...params, maxBytes, minBytes: Math.min(params.minBytes, maxBytes) };
}

const responseBytes = (partitions: number, recordBytes: number) =>
  SMALL_MESSAGE_BYTES + partitions * PARTITION_BYTES + recordBytes;

/** The fetch session of one connection (KIP-227). A fetch looks only at the partitions that may have changed. */
export class FetchSession implements DelayedFetch, OwningSession {
  lastFetchUs = 0;
  readonly isFollower: boolean;
  readonly readsCommitted: boolean;
  readonly takesHints: boolean;
  readonly takesLargeRecords: boolean;
  /** The partitions that may have something to report. Any other adds itself here when its log or its state changes. */
  readonly active: SessionPartition[] = [];
  private readonly partitions = new PartitionMap<SessionPartition>();
  private readonly process: Process;
  private readonly maxWait: Timer;
  private isDelayed = false;
  private isCheckQueued = false;
  /** The partition that the queued check is for, or null if it is for several. */
  private changed: SessionPartition | null = null;
  /** When `isReady` last looked at every active partition. */
  private checkedUs = -1;
  /** The network is repeating its idle poll, so `lastFetchUs` and `isDelayed` are out of date. */
  private isSkipping = false;
  /** How many fetches in a row have asked for nothing new. */
  private idleFetches = 0;
  /** The time at which the disk reads for the present response finish. */
  private readUs = 0;
  private responseBytes = 0;
  private unlimited: FetchParams | null = null;

  constructor(
    readonly replicas: ReplicaManager,
    private readonly caller: Caller<FetchResponse>,
    private readonly asked: FetchParams,
    private readonly quota: ClientQuota | null,
    private readonly isLarge: () => boolean,
  ) {
    this.isFollower = asked.replicaId >= 0;
    this.readsCommitted = asked.readCommitted === true;
    this.takesHints = caller.header.apiVersion >= FIRST_VERSION.Fetch.leaderHints;
    this.takesLargeRecords = caller.header.apiVersion >= FIRST_VERSION.Fetch.fetchReturnsLargeRecords;
    this.process = replicas.broker.context.process;
    this.maxWait = this.process.timer(FetchSession.waitIsOver, this);
  }

  private static waitIsOver(session: FetchSession): void {
    session.complete();
  }

  /** While the run skips ahead, a fetch takes all that there is, at once. */
  get params(): FetchParams {
    if (!this.process.clock.isSkippingAhead) return this.asked;
    const minBytes = Math.min(1, this.asked.minBytes);
    this.unlimited ??= { ...this.asked, minBytes, maxBytes: Infinity, partitionMaxBytes: Infinity };
    return this.unlimited;
  }

  fetch(request: FetchRequest): void {
    const { partitions, active } = this;
    const { now } = this.process;
    this.resumePolls();
    if (request.forgotten.length > 0) this.forget(request.forgotten);
    for (let index = 0; index < request.partitions.length; index++) {
      const wanted = request.partitions[index];
      let partition = partitions.get(wanted.tp);
      if (partition === undefined) {
        partition = new SessionPartition(this, wanted.tp);
        partitions.add(partition);
      }
      partition.update(wanted);
    }
    const periodUs = now - this.lastFetchUs;
    this.lastFetchUs = now;
    this.idleFetches = active.length === 0 ? this.idleFetches + 1 : 0;
    for (let index = 0; index < active.length; index++) active[index].fetched(now);

    if (this.params.maxWaitUs === 0 || partitions.size === 0 || this.isReady()) this.complete();
    else {
      this.isDelayed = true;
      this.isSkipping = this.maySkipPolls();
      if (this.isSkipping) this.caller.skipIdlePolls(NOTHING_NEW, this.params.maxWaitUs, periodUs);
      else this.maxWait.at(now + this.params.maxWaitUs);
    }
    this.replicas.delayedFetches.checkAndComplete();
  }

  get reader(): string {
    return this.caller.address;
  }

  /** Call this before reading `lastFetchUs`, or giving the session something to report. */
  resumePolls(): void {
    if (!this.isSkipping) return;
    const { lastRequestUs, isAnswered } = this.caller.resumePolls();
    this.isSkipping = false;
    this.lastFetchUs = lastRequestUs;
    this.isDelayed = !isAnswered;
    if (this.isDelayed) this.maxWait.at(lastRequestUs + this.params.maxWaitUs);
  }

  /** Something has changed in this partition that may complete the delayed fetch. */
  queueCompletionCheck(partition: SessionPartition): void {
    if (!this.isDelayed) return;
    this.changed = this.isCheckQueued && this.changed !== partition ? null : partition;
    if (this.isCheckQueued) return;
    this.isCheckQueued = true;
    this.replicas.delayedFetches.checkLater(this);
  }

  tryComplete(): void {
    this.isCheckQueued = false;
    if (!this.isDelayed) return;
    // A follower that returns joins thousands of ISRs in one instant. Each join need not look at all the others again.
    const isUnchanged =
      this.checkedUs === this.process.now && this.changed?.bytesReady(this.params.minBytes) === 0;
    if (!isUnchanged && this.isReady()) this.complete();
  }

  readFromDisk(disk: Disk, bytes: number): void {
    this.readUs = Math.max(this.readUs, disk.read(bytes));
  }

  close(): void {
    this.resumePolls();
    this.isDelayed = false;
    this.maxWait.cancel();
    for (const partition of this.partitions.values()) partition.forget();
  }

  private forget(tps: readonly TopicPartition[]): void {
    for (const tp of tps) {
      this.partitions.get(tp)?.forget();
      this.partitions.delete(tp);
    }
  }

  /** It takes two idle fetches in a row to measure the period of the polls. */
  private maySkipPolls(): boolean {
    return this.idleFetches >= 2 && this.isLarge();
  }

  private isReady(): boolean {
    const { active } = this;
    const { minBytes } = this.params;
    this.checkedUs = this.process.now;
    let bytes = 0;
    for (let index = 0; index < active.length; index++) {
      bytes += active[index].bytesReady(minBytes);
      if (bytes >= minBytes) return true;
    }
    return minBytes === 0;
  }

  private complete(): void {
    this.isDelayed = false;
    this.maxWait.cancel();
    if (this.quota === null) this.respond(this.read());
    else this.completeWithin(this.quota);
  }

  /** Responses without records are not counted. They are small, and the network may be repeating them. */
  private completeWithin(quota: ClientQuota): void {
    const { caller, params } = this;
    let partitions = 0;
    let recordBytes = 0;
    for (const partition of this.active) {
      const bytes = partition.bytesToRead(params.maxBytes - recordBytes, recordBytes === 0);
      recordBytes += bytes;
      if (bytes > 0) partitions++;
    }
    const bytes = responseBytes(partitions, recordBytes);
    const throttleTimeUs = recordBytes > 0 ? quota.record(bytes) : 0;
    const isEmpty = throttleTimeUs > 0 && quota.mutesChannel;
    if (isEmpty) quota.unrecord(bytes);
    this.responseBytes = SMALL_MESSAGE_BYTES;
    const response = isEmpty ? NOTHING_NEW : this.read();
    quota.throttle(caller, throttleTimeUs, () => this.respond(response));
  }

  private read(): FetchResponse {
    const { active } = this;
    const { maxBytes } = this.params;
    const partitions: FetchedPartition[] = [];
    let recordBytes = 0;
    let kept = 0;
    let served = 0;
    for (let index = 0; index < active.length; index++) {
      const partition = active[index];
      const bytes = partition.readInto(partitions, maxBytes - recordBytes, recordBytes === 0);
      recordBytes += bytes;
      if (partition.staysActive()) active[kept++] = partition;
      if (bytes > 0) served = kept;
    }
    while (active.length > kept) active.pop();
    // When a response is full, the partitions that it served move to the back, so that none starves.
    if (served < kept && recordBytes + this.params.partitionMaxBytes > maxBytes) rotate(active, served);
    if (this.isFollower) this.caller.recordBytes.replicate += recordBytes;
    else this.caller.recordBytes.consume += recordBytes;
    this.responseBytes = responseBytes(
      partitions.length,
      this.process.clock.isSkippingAhead ? 0 : recordBytes,
    );
    return { partitions };
  }

  private respond(response: FetchResponse): void {
    const { caller, responseBytes, readUs } = this;
    if (readUs > this.process.now) caller.respondFromDisk(response, responseBytes, readUs);
    else caller.respond(response, responseBytes);
  }
}
