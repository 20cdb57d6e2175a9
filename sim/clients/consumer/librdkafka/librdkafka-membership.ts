import type { Timer } from "../../../kernel/clock.ts";
import { spawn, type Task, wait } from "../../../kernel/task.ts";
import { MS, SECOND } from "../../../kernel/time.ts";
import type { ErrorCode } from "../../../protocol/errors.ts";
import {
  NO_GENERATION,
  type PartitionOffset,
  type SyncGroupRequest,
  type SyncGroupResponse,
} from "../../../protocol/messages/groups.ts";
import { ClassicMembership } from "../classic-membership.ts";
import { RETRIABLE_COMMIT_ERRORS } from "../committer.ts";
import { type Member, retryDelayUs } from "../membership.ts";
import { QueryingLink } from "./querying-link.ts";

const REQUEST_RETRIES = 2;
/** The least time from one attempt to join to the next. A refusal doubles it. */
const JOIN_INTERVAL_US = SECOND;
/** How much longer than a session it waits for the response to SyncGroup. */
const SYNC_LAPSE_US = 3 * SECOND;
/** It looks this often for a request that has timed out. */
const TIMEOUT_SCAN_US = SECOND;

/**
 * A member as librdkafka keeps it. It has one heartbeat in flight, behind any commits on the same connection, and gives
 * up its partitions when none has been answered for a session.
 */
export class LibrdkafkaMembership extends ClassicMembership<QueryingLink> {
  readonly retriesCommits = true;
  protected override readonly leaveTimeoutUs = 5 * SECOND;
  private readonly sessionUs: number;
  private readonly heartbeat: Timer;
  private readonly session: Timer;
  private sendsHeartbeats = false;
  private awaitsHeartbeat = false;
  private sessionEndUs = 0;
  /** The end of the last session whose expiry has raced with a poll. */
  private racedUs = 0;
  private nextBeatUs = 0;
  private nextJoinUs = 0;
  private openCommits = 0;
  private onCommitsDone: (() => void) | null = null;

  constructor(member: Member) {
    super(member, QueryingLink);
    const { process } = member.context;
    this.sessionUs = member.setup.config["session.timeout.ms"] * MS;
    this.heartbeat = process.timer(() => this.sendHeartbeat());
    this.session = process.timer(() => this.sessionEnded());
  }

  get createdUs(): number {
    return this.link.mainThread.createdUs;
  }

  override get canAutoCommit(): boolean {
    return !this.isSessionOver && super.canAutoCommit;
  }

  /** When the process wakes after its session, the main thread races with the records of a fetch that has waited. */
  override poll(): void {
    if (this.session.dueUs <= this.member.context.process.now && this.racedUs !== this.sessionEndUs) {
      this.racedUs = this.sessionEndUs;
      this.checkSessionEarly();
    }
    super.poll();
  }

  override commit(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void {
    if (this.isSessionOver) this.sessionEnded();
    if (this.phase === "stable") spawn(this.commitOrDefer(offsets, done));
    else done(this.phase === "unjoined" ? "UNKNOWN_MEMBER_ID" : "REBALANCE_IN_PROGRESS");
  }

  protected override *beforeJoining(): Task {
    const { link } = this;
    const { process } = this.member.context;
    if (this.openCommits > 0) {
      this.stopHeartbeats();
      yield* wait((resume) => {
        this.onCommitsDone = resume;
      });
    }
    if (process.now < this.nextJoinUs) {
      yield* process.sleep(this.nextJoinUs - process.now);
      if (link.id !== null) yield* process.sleep(link.mainThread.wakeUs(process.now) - process.now);
    }
    yield* link.known();
    this.nextJoinUs = process.now + JOIN_INTERVAL_US;
  }

  protected override joinRefused(error: ErrorCode): void {
    this.nextJoinUs = error === "MEMBER_ID_REQUIRED" ? 0 : this.nextJoinUs + JOIN_INTERVAL_US;
  }

  /** If the interval has passed, the next attempt goes to the same broker before any query is answered. */
  protected override *afterFailedJoin(): Task {}

  protected override *beforeAssigning(): Task<ErrorCode> {
    return (yield* this.link.refreshMetadata()) ? "NONE" : "COORDINATOR_NOT_AVAILABLE";
  }

  /** After a lost connection the same request goes to whichever broker is the coordinator by then. */
  protected override *sync(request: SyncGroupRequest): Task<SyncGroupResponse | null> {
    const { link, member } = this;
    const { process } = member.context;
    const deadlineUs = process.now + this.sessionUs + SYNC_LAPSE_US;
    for (let retries = 0; retries <= REQUEST_RETRIES && process.now < deadlineUs; retries++) {
      const response = yield* link.call(request, deadlineUs - process.now);
      if (response) return response;
      yield* process.sleep(retryDelayUs(member.setup.config));
      yield* link.knownWithin(Math.max(0, deadlineUs - process.now));
    }
    return null;
  }

  protected override commitsBeforeJoining(): boolean {
    return this.generation !== NO_GENERATION;
  }

  protected coordinatorChanged(): void {
    this.scheduleHeartbeat();
  }

  protected startHeartbeats(): void {
    if (this.phase !== "stable") return;
    this.nextJoinUs = 0;
    this.link.mainThread.assignedUs = this.member.context.process.now;
    this.sendsHeartbeats = true;
    this.renewSession();
    this.scheduleHeartbeat();
  }

  protected stopHeartbeats(): void {
    this.sendsHeartbeats = false;
    this.heartbeat.cancel();
    this.session.cancel();
  }

  /** A commit that finds no coordinator, at first or after its retries, waits once for one, and for a session at most. */
  private *commitOrDefer(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): Task {
    const { link, generation } = this;
    this.openCommits++;
    let error: ErrorCode =
      link.id === null ? "NOT_COORDINATOR" : yield* this.commitWithRetries(offsets, generation);
    if (error === "NOT_COORDINATOR" || error === "COORDINATOR_NOT_AVAILABLE") {
      yield* link.knownWithin(this.sessionUs);
      error =
        link.id === null ? "COORDINATOR_NOT_AVAILABLE" : yield* this.commitWithRetries(offsets, generation);
    }
    if (error !== "REBALANCE_IN_PROGRESS" && generation === this.generation) this.handleError(error);
    done(error);
    if (--this.openCommits === 0) this.onCommitsDone?.();
  }

  /** A retry is the same request, so it still names the member that has given up its partitions meanwhile. */
  private *commitWithRetries(offsets: readonly PartitionOffset[], generation: number): Task<ErrorCode> {
    const { link, member } = this;
    const sender = { ...this.identity(), generation };
    for (let retries = 0; ; retries++) {
      const error = yield* wait<ErrorCode>((resume) => link.commit(sender, offsets, resume));
      this.checkSessionEarly();
      if (retries === REQUEST_RETRIES || !RETRIABLE_COMMIT_ERRORS.has(error)) return error;
      yield* member.context.process.sleep(retryDelayUs(member.setup.config));
      yield* link.knownWithin(member.client.channelOptions.requestTimeoutUs);
      if (link.id === null) return "REQUEST_TIMED_OUT";
    }
  }

  /** One that is overdue goes ahead of the commits that have waited for the coordinator. */
  private scheduleHeartbeat(): void {
    if (!this.sendsHeartbeats || this.link.id === null) return;
    if (this.member.context.process.now >= this.nextBeatUs) this.sendHeartbeat();
    else this.heartbeat.at(this.link.mainThread.wakeUs(this.nextBeatUs));
  }

  private sendHeartbeat(): void {
    const { context, setup, client } = this.member;
    const { generation, link } = this;
    if (this.isSessionOver) this.sessionEnded();
    if (link.id === null || !this.sendsHeartbeats) return;
    this.nextBeatUs = context.process.now + setup.config["heartbeat.interval.ms"] * MS;
    this.heartbeat.at(link.mainThread.wakeUs(this.nextBeatUs));
    // While one is in flight, the next is left out.
    if (this.awaitsHeartbeat) return;
    this.awaitsHeartbeat = true;
    const limitUs = Math.min(this.sessionUs, client.channelOptions.requestTimeoutUs);
    link.send(
      { api: "Heartbeat", ...this.identity() },
      (response) => {
        this.awaitsHeartbeat = false;
        if (response && this.sendsHeartbeats && generation === this.generation) this.heard(response.error);
      },
      limitUs + client.random.below(TIMEOUT_SCAN_US),
    );
  }

  private renewSession(): void {
    this.sessionEndUs = this.member.context.process.now + this.sessionUs;
    this.session.at(this.link.mainThread.wakeUs(this.sessionEndUs));
  }

  /** A response wakes the thread that watches the session. Whether a heartbeat's answer just behind it is in time is a race. */
  private checkSessionEarly(): void {
    if (this.isSessionOver && this.member.client.random.below(2) === 0) this.sessionEnded();
  }

  /** The main thread looks at this first, so a process that wakes from a long pause sends nothing as the old member. */
  private get isSessionOver(): boolean {
    return this.session.isSet && this.member.context.process.now >= this.sessionEndUs;
  }

  private heard(error: ErrorCode): void {
    if (error === "NONE" || error === "REBALANCE_IN_PROGRESS") this.renewSession();
    this.handleError(error);
  }

  /** It forgets its member id, so the coordinator waits out the old member's session before it lets the new one in. */
  private sessionEnded(): void {
    this.resetGeneration({ forgetsMemberId: true });
    this.losePartitions();
  }
}
