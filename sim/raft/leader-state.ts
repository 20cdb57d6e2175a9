import type { Timer } from "../kernel/clock.ts";
import { MS } from "../kernel/time.ts";
import type { QuorumFetchRequest, QuorumFetchResponse } from "../protocol/messages/quorum.ts";
import type { MetadataEntry } from "../protocol/metadata-log.ts";
import type { NodeContext } from "../protocol/node-context.ts";
import type { Caller } from "../rpc/connection.ts";
import { bytesOf } from "./log.ts";
import type { RaftReplica } from "./replica.ts";

/** An idle controller appends a no-op this often, which answers every delayed fetch at the same moment. */
const IDLE_INTERVAL_US = 500 * MS;

interface DelayedFetch {
  request: QuorumFetchRequest;
  caller: Caller<QuorumFetchResponse>;
}

interface Progress {
  endOffset: number;
  fetchedUs: number;
}

export function refusal({ view }: RaftReplica): QuorumFetchResponse {
  return {
    ...view,
    error: "NOT_LEADER_OR_FOLLOWER",
    entries: [],
    noOps: 0,
    highWatermark: 0,
    diverging: null,
  };
}

/** A leader's state for one epoch. It serves fetches, and commits what a majority of the voters has synced. */
export class LeaderState {
  /** The other voters. */
  readonly followers = new Map<string, Progress>();
  /** The offset of its first entry. Nothing commits until that does. */
  readonly startOffset: number;
  private readonly delayedFetches: DelayedFetch[] = [];
  private readonly noOpTimer: Timer;
  private lingering: MetadataEntry[] = [];
  private readonly writer: Timer;
  private syncedOffset = 0;
  private isOver = false;

  constructor(
    private readonly context: NodeContext,
    private readonly replica: RaftReplica,
  ) {
    const { process } = context;
    const { log } = replica;
    for (const voter of replica.setup.voters) {
      if (voter !== process.name) this.followers.set(voter, { endOffset: 0, fetchedUs: process.now });
    }
    this.startOffset = log.endOfEpoch(log.epoch - 1).endOffset;
    this.writer = process.timer(() => this.flush());
    this.noOpTimer = process.every(
      IDLE_INTERVAL_US,
      () => {
        log.noOps++;
        this.completeDelayedFetches();
      },
      replica.random.below(IDLE_INTERVAL_US),
    );
  }

  /** The offset that the next entry will get. */
  get nextOffset(): number {
    return this.replica.log.entries.length + this.lingering.length;
  }

  /** When a majority, itself included, had last been heard from. */
  get majorityFetchedAtUs(): number {
    return this.ofMajority(this.context.process.now, ({ fetchedUs }) => fetchedUs);
  }

  append(entry: MetadataEntry): void {
    const lingerUs = this.replica.setup.config["controller.quorum.append.linger.ms"] * MS;
    this.lingering.push(entry);
    this.writer.noLaterThan(this.context.process.now + lingerUs);
  }

  flush(): void {
    const { process } = this.context;
    const { log } = this.replica;
    this.writer.cancel();
    log.append(this.lingering);
    this.lingering = [];
    this.replica.reportLogEnd();
    const { endOffset } = log.end;
    process.after(log.safeAtUs - process.now, () => {
      this.syncedOffset = endOffset;
      this.advanceHighWatermark();
    });
    this.completeDelayedFetches();
  }

  fetch(request: QuorumFetchRequest, caller: Caller<QuorumFetchResponse>): void {
    const { process, rules } = this.context;
    const { replica } = this;
    const shared = replica.log.endOfEpoch(request.lastEpoch);
    if (shared.lastEpoch !== request.lastEpoch || shared.endOffset < request.endOffset) {
      caller.respond({ ...refusal(replica), error: "NONE", diverging: shared });
      return;
    }
    const follower = this.followers.get(caller.address);
    if (follower) {
      follower.fetchedUs = process.now;
      if (follower.endOffset !== request.endOffset) {
        follower.endOffset = request.endOffset;
        this.advanceHighWatermark();
      }
    }
    const missesCommit = rules.quorumFetchReturnsOnCommit && request.highWatermark < replica.highWatermark;
    if (missesCommit || request.endOffset < replica.log.entries.length) this.answer({ request, caller });
    else this.delayedFetches.push({ request, caller });
  }

  /** What was still lingering is dropped. */
  end(): void {
    this.isOver = true;
    this.noOpTimer.cancel();
    this.writer.cancel();
    this.completeDelayedFetches();
  }

  private advanceHighWatermark(): void {
    const { replica } = this;
    const offset = this.ofMajority(this.syncedOffset, ({ endOffset }) => endOffset);
    if (this.isOver || offset <= Math.max(this.startOffset, replica.highWatermark)) return;
    replica.commit(offset);
    if (this.context.rules.quorumFetchReturnsOnCommit) this.completeDelayedFetches();
  }

  /** The highest value that a majority has reached. */
  private ofMajority(own: number, valueIn: (follower: Progress) => number): number {
    const values = [own, ...[...this.followers.values()].map(valueIn)].sort((a, b) => b - a);
    return values[Math.floor(values.length / 2)];
  }

  private completeDelayedFetches(): void {
    for (const fetch of this.delayedFetches.splice(0)) this.answer(fetch);
  }

  private answer({ request, caller }: DelayedFetch): void {
    const { log, highWatermark } = this.replica;
    if (this.isOver) {
      caller.respond(refusal(this.replica));
      return;
    }
    const entries = log.entries.slice(request.endOffset);
    const { epoch, leader, noOps } = log;
    caller.respond(
      { epoch, leader, error: "NONE", entries, noOps, highWatermark, diverging: null },
      bytesOf(entries),
    );
  }
}
