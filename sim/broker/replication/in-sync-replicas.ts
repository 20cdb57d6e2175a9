import { NONE } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import type { Log } from "../../log/log.ts";
import type { LogManager } from "../../log/log-manager.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { IsrChange } from "../../protocol/messages/control.ts";
import type { TopicConfig } from "../../protocol/settings/index.ts";
import type { BrokerState } from "../broker-state.ts";
import type { ControllerLink } from "../controller-link.ts";
import type { DelayedFetches } from "./delayed-fetches.ts";
import type { Traffic } from "./traffic.ts";

const UNKNOWN_OFFSET = -1;
/** In place of a time. */
const NOT_YET = -1;

/** What a replica needs from the broker that hosts it. */
export interface PartitionHost {
  readonly broker: BrokerState;
  readonly logs: Pick<LogManager, "open" | "earlierWrites">;
  readonly controller: Pick<ControllerLink, "alterPartition" | "isEligible">;
  readonly delayedFetches: DelayedFetches;
  readonly traffic: Traffic;
}

/** The leader replica, as its ISR rules see it. */
interface Leader {
  readonly state: PartitionState;
  readonly log: Log;
  readonly config: TopicConfig;
  readonly isr: InSyncReplicas | null;
  apply(state: PartitionState): void;
  setHighWatermark(offset: number): void;
  updateFetchTimesOfIdleFollowers(): void;
}

/** What a leader knows of one follower, all of it from that follower's fetches. */
export class FollowerState {
  endOffset = UNKNOWN_OFFSET;
  inIsr = false;
  /** The follower is in the ISR, or is proposed for it. A proposed removal counts only once it is confirmed. */
  inMaximalIsr = false;
  caughtUpUs = NOT_YET;
  lastFetchUs = NOT_YET;
  leaderEndAtLastFetch = UNKNOWN_OFFSET;

  constructor(readonly id: number) {}
}

/** A leader's rules for who is in sync, and for the high watermark that follows from it. */
export class InSyncReplicas {
  followers: readonly FollowerState[] = NONE;
  epochStartOffset = 0;
  /** This counts the committed ISR, and decides whether an acks=all write is accepted. */
  underMinIsr = false;
  /** This counts the maximal ISR, and decides whether a replicated write is reported as a success. */
  coversMinIsr = true;
  private proposal: IsrChange | null = null;

  constructor(
    private readonly partition: Leader,
    private readonly host: PartitionHost,
  ) {}

  private get broker(): BrokerState {
    return this.host.broker;
  }

  follower(id: number): FollowerState | null {
    const { followers } = this;
    for (let index = 0; index < followers.length; index++)
      if (followers[index].id === id) return followers[index];
    return null;
  }

  /**
   * Each ISR member counts as caught up when an epoch starts. A newly elected leader knows no follower's log
   * end offset.
   */
  beginEpoch(elected: boolean): void {
    const { state, log } = this.partition;
    const { now } = this.broker.context.process;
    this.epochStartOffset = log.endOffset;
    this.updateFollowers();
    for (const follower of this.followers) {
      const inSync = state.isr.includes(follower.id);
      follower.caughtUpUs = inSync ? now : NOT_YET;
      follower.lastFetchUs = inSync && !elected ? now : NOT_YET;
      follower.leaderEndAtLastFetch = elected ? UNKNOWN_OFFSET : log.endOffset;
    }
  }

  /** The partition's state is now the committed one, and nothing is proposed. */
  commit(): void {
    this.proposal = null;
    this.updateFollowers();
    this.refresh();
  }

  refresh(): void {
    const { state, config } = this.partition;
    const configured = config["min.insync.replicas"];
    const capped = this.broker.context.rules.minIsrCappedByReplicas;
    const minIsr = capped ? Math.min(configured, state.replicas.length) : configured;
    let maximal = 1;
    for (const follower of this.followers) {
      follower.inIsr = state.isr.includes(follower.id);
      follower.inMaximalIsr = follower.inIsr || (this.proposal?.isr.includes(follower.id) ?? false);
      if (follower.inMaximalIsr) maximal++;
    }
    this.underMinIsr = state.isr.length < minIsr;
    this.coversMinIsr = maximal >= minIsr;
    this.advanceHighWatermark();
  }

  /** The fetch offset is the follower's acknowledgement of everything before it. */
  fetched(follower: FollowerState, fetchOffset: number, nowUs: number): void {
    const leaderEnd = this.partition.log.endOffset;
    const { rules } = this.broker.context;
    if (fetchOffset >= leaderEnd) follower.caughtUpUs = nowUs;
    else if (fetchOffset >= follower.leaderEndAtLastFetch && rules.catchUpByPreviousFetch) {
      follower.caughtUpUs = Math.max(follower.caughtUpUs, follower.lastFetchUs);
    }
    const moved = fetchOffset !== follower.endOffset;
    follower.endOffset = fetchOffset;
    follower.lastFetchUs = nowUs;
    follower.leaderEndAtLastFetch = leaderEnd;
    if (!follower.inIsr) this.expandIfInSync(follower);
    if (moved) this.advanceHighWatermark();
  }

  advanceHighWatermark(): void {
    const { log } = this.partition;
    let offset = log.endOffset;
    for (let index = 0; index < this.followers.length; index++) {
      const follower = this.followers[index];
      if (follower.endOffset < offset && (follower.inMaximalIsr || this.isAboutToJoin(follower))) {
        offset = follower.endOffset;
      }
    }
    if (offset <= log.highWatermark) return;
    if (this.underMinIsr && this.broker.context.rules.highWatermarkNeedsMinIsr) return;
    this.partition.setHighWatermark(offset);
  }

  shrinkIfLagging(): void {
    if (this.proposal !== null) return;
    const { partition } = this;
    if (!this.broker.context.rules.idleFollowerStaysInSync) partition.updateFetchTimesOfIdleFollowers();
    if (this.followers.every((follower) => !follower.inIsr || this.isCaughtUp(follower))) return;
    const isr = partition.state.isr.filter((id) => {
      const follower = this.follower(id);
      return follower === null || this.isCaughtUp(follower);
    });
    this.propose({ from: partition.state, isr, reason: "follower-lagged" });
  }

  private updateFollowers(): void {
    const { replicas } = this.partition.state;
    this.followers = replicas
      .filter((id) => id !== this.broker.id)
      .map((id) => this.follower(id) ?? new FollowerState(id));
  }

  private isCaughtUp(follower: FollowerState): boolean {
    const { config, context } = this.broker;
    const behind = this.partition.log.endOffset - follower.endOffset;
    if (behind === 0 && context.rules.idleFollowerStaysInSync) return true;
    const byMessages = context.rules.isrByLagMessages;
    if (byMessages && follower.endOffset >= 0 && behind > config["replica.lag.max.messages"]) return false;
    const sinceUs = byMessages ? Math.max(follower.lastFetchUs, follower.caughtUpUs) : follower.caughtUpUs;
    return sinceUs !== NOT_YET && context.process.now - sinceUs <= config["replica.lag.time.max.ms"] * MS;
  }

  /** The high watermark waits for a caught-up follower outside the ISR, which might otherwise never reach it. */
  private isAboutToJoin(follower: FollowerState): boolean {
    const { context, metadata } = this.broker;
    return (
      context.rules.highWatermarkWaitsForCaughtUp &&
      this.isCaughtUp(follower) &&
      this.host.controller.isEligible(follower.id, metadata)
    );
  }

  private expandIfInSync(follower: FollowerState): void {
    const { context, metadata } = this.broker;
    const { state, log } = this.partition;
    if (this.proposal !== null || follower.endOffset < log.highWatermark) return;
    if (context.rules.expandNeedsEpochStart && follower.endOffset < this.epochStartOffset) return;
    if (!this.host.controller.isEligible(follower.id, metadata)) return;
    this.propose({ from: state, isr: [...state.isr, follower.id], reason: "follower-caught-up" });
  }

  private propose(proposal: IsrChange): void {
    this.proposal = proposal;
    this.refresh();
    this.host.controller.alterPartition(proposal, (result) => {
      if (this.proposal !== proposal || this.partition.isr !== this) return;
      this.handleProposalResult(proposal, result);
      this.host.delayedFetches.checkAndComplete();
    });
  }

  private handleProposalResult(proposal: IsrChange, result: PartitionState | ErrorCode): void {
    const { traffic } = this.host;
    if (typeof result === "string") {
      traffic.failedIsrUpdates++;
      // After any other error the change may have been applied, so it stays pending until the controller sends a new
      // state.
      if (result === "INELIGIBLE_REPLICA" || !this.broker.context.rules.alterPartition) this.commit();
      return;
    }
    if (proposal.reason === "follower-lagged") traffic.isrShrinks++;
    else traffic.isrExpands++;
    const { isr, partitionEpoch, reason } = result;
    this.partition.apply({ ...this.partition.state, isr, partitionEpoch, reason });
  }
}
