import type { Timer } from "../../kernel/clock.ts";
import { type Task, wait } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import { type ErrorCode, meansStaleMetadata } from "../../protocol/errors.ts";
import type { PartitionOffset } from "../../protocol/messages/groups.ts";
import { retryWaitUs } from "../retry-wait.ts";
import { ClassicMembership } from "./classic-membership.ts";
import { type Member, retryDelayUs } from "./membership.ts";

/** The errors that are no failure of the coordinator, and that make the member join again. */
const MEANS_REJOIN: ReadonlySet<ErrorCode> = new Set([
  "REBALANCE_IN_PROGRESS",
  "UNKNOWN_MEMBER_ID",
  "ILLEGAL_GENERATION",
  "NOT_COORDINATOR",
]);

/**
 * A member as kafkajs's Runner keeps it. One loop fetches, processes and sends heartbeats, so it stands still while
 * any of these waits. Each failure costs one of its retries, and after the last it restarts as a new member.
 */
export class RestartingMembership extends ClassicMembership {
  private failures = 0;
  private awaitsHeartbeat = false;
  private beatUs = 0;
  private hasHeardOfRebalance = false;
  private onMetadata: (() => void) | null = null;
  private readonly backoff: Timer;

  constructor(member: Member) {
    super(member);
    this.backoff = member.context.process.timer(() => member.wake());
  }

  get holdsPoll(): boolean {
    return this.awaitsHeartbeat || this.needsRebalance || this.backoff.isSet;
  }

  /** A failed heartbeat ends only the batch that it followed. Each queued batch fails in turn, after its first record. */
  get finishesFetched(): boolean {
    return this.needsRebalance;
  }

  /** Some broker has none of the member's partitions, so its loop only sleeps for `maxWaitTimeInMs` at a time. */
  private get hasIdleLoop(): boolean {
    return this.member.countSources() < this.member.client.image.brokers.size;
  }

  override metadataUpdated(): void {
    const { onMetadata } = this;
    this.onMetadata = null;
    onMetadata?.();
    super.metadataUpdated();
  }

  override commit(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void {
    super.commit(offsets, (error) => {
      this.countIfFailed(error);
      done(error);
    });
  }

  fetchFailed(error: ErrorCode): void {
    if (this.phase !== "stable") return;
    if (error !== "NETWORK_EXCEPTION" && meansStaleMetadata(error)) this.rejoin("member-rejoined");
    else this.countIfFailed(error);
  }

  /** Each join starts with fresh metadata, which kafkajs refuses while one of its partitions has no leader. */
  protected override *rebalance(): Task {
    const { member, link, backoff } = this;
    const { process } = member.context;
    if (backoff.isSet) yield* process.sleep(backoff.dueUs - process.now);
    if (this.needsPrepare) {
      member.client.requestUpdate();
      yield* wait((resume) => {
        this.onMetadata = resume;
      });
    }
    while (link.id === null) {
      if (this.isCoordinatorNotFound()) yield* this.giveUp();
      yield* process.sleep(retryDelayUs(member.setup.config));
    }
    yield* super.rebalance();
    if (this.phase === "stable") this.failures = 0;
  }

  /** It commits only when a heartbeat tells of a rebalance. So it repeats what it could not commit to a coordinator that moved. */
  protected override commitsBeforeJoining(): boolean {
    return this.hasHeardOfRebalance && super.commitsBeforeJoining();
  }

  protected override handleError(error: ErrorCode): void {
    const isJoining = this.phase !== "stable";
    if (isJoining && error === "COORDINATOR_NOT_AVAILABLE") this.link.forget();
    else if (error === "NOT_COORDINATOR") this.rejoin("member-rejoined");
    else super.handleError(error);
  }

  /** kafkajs does not watch its own session. */
  protected override sessionEnded(): void {}

  /**
   * Each broker has a loop of its own, which sends a heartbeat after a record or an empty fetch. The loop of a broker
   * that has none of the member's partitions never waits for the application, so it keeps the session alive.
   */
  protected override sendHeartbeat(): void {
    const { member } = this;
    const { now } = member.context.process;
    const waitUs = member.setup.config["fetch.max.wait.ms"] * MS;
    const hasComeRound = member.isPolling && this.heartbeatOverdue;
    const isRunning = !this.needsRebalance && !this.awaitsHeartbeat && !this.backoff.isSet;
    this.heartbeatOverdue = true;
    if (!isRunning || !(member.isPolling || this.hasIdleLoop)) return;
    const dueUs = this.beatUs + waitUs;
    if (!hasComeRound && now < dueUs) {
      this.heartbeat.at(dueUs);
      return;
    }
    this.heartbeatOverdue = false;
    this.awaitsHeartbeat = true;
    this.beatUs = now;
    this.beat();
  }

  protected override heartbeatAnswered(error: ErrorCode): void {
    this.awaitsHeartbeat = false;
    this.hasHeardOfRebalance = error === "REBALANCE_IN_PROGRESS";
    this.countIfFailed(error);
    this.member.wake();
  }

  private countIfFailed(error: ErrorCode): void {
    if (error === "NONE" || MEANS_REJOIN.has(error) || this.backoff.isSet || this.phase !== "stable") return;
    const { client, context, setup } = this.member;
    // Every loop must end before the wait for a retry begins. The first failure finds an idle one part of the way through.
    const share = this.failures === 0 ? client.random.between(0, 1) : 1;
    const endUs = this.hasIdleLoop ? Math.round(share * setup.config["fetch.max.wait.ms"] * MS) : 0;
    this.backoff.after(endUs + retryWaitUs(setup.config, this.failures, client.random));
    if (this.failures++ < setup.config.retries) return;
    this.failures = 0;
    context.probe.event({
      type: "consumer-crashed",
      group: setup.group,
      node: context.process.name,
      restarts: true,
    });
    this.losePartitions();
    this.leave("closed", () => {
      this.link.forget();
      client.disconnect();
    });
  }

  /** It asks each broker in turn, with all of its retries. */
  private isCoordinatorNotFound(): boolean {
    const { client, context, setup } = this.member;
    const patienceUs = client.image.brokers.size * setup.config.retryBudgetMs * MS;
    return context.process.now - this.link.unavailableSinceUs > patienceUs;
  }

  /** KafkaJSGroupCoordinatorNotFound is not retriable, so the consumer does not restart. Its process lives on. */
  private *giveUp(): Task {
    const { context, setup } = this.member;
    context.probe.event({
      type: "consumer-crashed",
      group: setup.group,
      node: context.process.name,
      restarts: false,
    });
    this.losePartitions();
    this.resetGeneration({ forgetsMemberId: true });
    yield* wait(() => {});
  }
}
