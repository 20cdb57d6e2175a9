import type { Timer } from "../../kernel/clock.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { PartitionOffset } from "../../protocol/messages/groups.ts";
import { type Member, type Membership, retryDelayUs } from "./membership.ts";

export const RETRIABLE_COMMIT_ERRORS: ReadonlySet<ErrorCode> = new Set([
  "COORDINATOR_NOT_AVAILABLE",
  "COORDINATOR_LOAD_IN_PROGRESS",
  "NOT_COORDINATOR",
  "REQUEST_TIMED_OUT",
]);

interface SyncCommit {
  offsets: readonly PartitionOffset[];
  failures: number;
  done(error: ErrorCode): void;
}

/** Commits a consumer's positions: automatically, or while the caller waits. */
export class Committer {
  /** When the next automatic commit falls due. */
  dueUs = NEVER;
  /** The automatic commits so far, and how long they waited for a poll in all. */
  autoCommits = 0;
  lateUs = 0;
  /** While the run skips ahead no commit waits, so each interval is longer by the usual wait. */
  estimatedLateUs = 0;
  private sync: SyncCommit | null = null;
  private lastError: ErrorCode = "NONE";
  private readonly createdUs: number;
  private readonly autoCommitTimer: Timer;
  private readonly retry: Timer;
  private readonly deadline: Timer;

  constructor(
    private readonly member: Member,
    private readonly membership: Membership,
    private readonly consumed: () => PartitionOffset[],
  ) {
    const { process } = member.context;
    this.createdUs = membership.createdUs ?? process.now;
    this.autoCommitTimer = process.timer(() => this.autoCommitFellDue());
    this.retry = process.timer(() => this.attempt());
    this.deadline = process.timer(() => this.finish("REQUEST_TIMED_OUT"));
  }

  /** Java commits in its next poll, and librdkafka from a thread of its own. */
  get waitsForPoll(): boolean {
    return this.dueUs !== NEVER && this.member.context.rules.storesOffsets === "after-poll";
  }

  restartInterval(): void {
    const { context, setup } = this.member;
    // An interval of 0 commits on every poll. It counts as 1 ms, because a real poll takes time.
    const intervalUs = Math.max(1, setup.config["auto.commit.interval.ms"]) * MS + this.estimatedLateUs;
    // librdkafka's timer runs from the client's creation, whatever its group does.
    const keepsPhase = context.rules.storesOffsets === "before-record";
    this.scheduleAuto(intervalUs - (keepsPhase ? (context.process.now - this.createdUs) % intervalUs : 0));
  }

  /** This runs before the poll collects records, so it commits only what earlier polls returned. */
  commitAuto(): void {
    this.autoCommits++;
    this.lateUs += this.member.context.process.now - this.dueUs;
    this.restartInterval();
    this.send(this.consumed(), (error) => {
      this.reportFailure(error);
      if (this.isRetried(error)) this.scheduleAuto(retryDelayUs(this.member.setup.config));
    });
  }

  /** This replaces any synchronous commit that is still in progress. */
  commitSync(timeoutUs: number, done: (error: ErrorCode) => void): void {
    this.sync = { offsets: this.consumed(), failures: 0, done };
    this.retry.cancel();
    this.deadline.after(timeoutUs);
    this.attempt();
  }

  private autoCommitFellDue(): void {
    const { member } = this;
    if (this.waitsForPoll) member.wake();
    else if (this.membership.canAutoCommit) this.commitAuto();
    else this.scheduleAuto(retryDelayUs(member.setup.config));
  }

  private attempt(): void {
    const { sync } = this;
    const { client } = this.member;
    if (sync === null) return;
    this.send(sync.offsets, (error) => {
      if (sync !== this.sync) return;
      // The automatic commit before a revocation tries again with the new epoch. An application's commitSync() throws.
      const renewsEpoch = error === "STALE_MEMBER_EPOCH" && this.member.setup.config["enable.auto.commit"];
      if (!this.isRetried(error) && !renewsEpoch) this.finish(error);
      else this.retry.after(Math.max(MS, client.retryBackoff.delayUs(sync.failures++, client.random)));
    });
  }

  private isRetried(error: ErrorCode): boolean {
    return RETRIABLE_COMMIT_ERRORS.has(error) && !this.membership.retriesCommits;
  }

  private finish(error: ErrorCode): void {
    const { sync } = this;
    this.sync = null;
    this.retry.cancel();
    this.deadline.cancel();
    this.reportFailure(error);
    sync?.done(error);
  }

  private send(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void {
    const { member, membership } = this;
    if (offsets.length === 0) done("NONE");
    else if (member.context.rules.commitsUnreadPositions) membership.commit(offsets, done);
    else {
      membership.commit(offsets, (error) => {
        if (error === "NONE") member.committed(offsets);
        done(error);
      });
    }
  }

  private scheduleAuto(delayUs: number): void {
    const { setup, context } = this.member;
    // kafkajs has no timer for this. It commits between records.
    if (!setup.config["enable.auto.commit"] || context.rules.storesOffsets === "after-record") return;
    this.dueUs = context.process.now + delayUs;
    this.autoCommitTimer.at(this.dueUs);
  }

  private reportFailure(error: ErrorCode): void {
    const { context, setup } = this.member;
    // An automatic commit that meets a rebalance is routine, and the next one makes up for it.
    const isRoutine = error === "REBALANCE_IN_PROGRESS" && setup.config["enable.auto.commit"];
    if (error === this.lastError || isRoutine) return;
    this.lastError = error;
    if (error !== "NONE")
      context.probe.event({ type: "commit-failed", group: setup.group, node: context.process.name, error });
  }
}
