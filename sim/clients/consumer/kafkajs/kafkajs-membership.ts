import { sumOf } from "../../../kernel/collections.ts";
import { type Task, wait } from "../../../kernel/task.ts";
import { MS, NEVER } from "../../../kernel/time.ts";
import type { ErrorCode } from "../../../protocol/errors.ts";
import { type MemberRequest, NO_MEMBER_ID, type PartitionOffset } from "../../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import { retryWaitUs } from "../../retry-wait.ts";
import { ClassicMembership } from "../classic-membership.ts";
import type { Member } from "../membership.ts";
import type { FetchListener } from "../record-source.ts";
import type { TopicPartitionState } from "../topic-partition-state.ts";
import { KafkajsCluster } from "./cluster.ts";
import { type Failure, meansNoConnection, meansRebalance, SharedStep } from "./failure.ts";
import { FetchLoops, type LoopGroup } from "./fetch-loops.ts";

const meansRejoin = (failure: Failure) => meansRebalance(failure) || failure === "UNKNOWN_MEMBER_ID";

/**
 * A member as kafkajs's Runner keeps it. Any failure stops its loops. It then joins again, or spends one of its retries,
 * which only a join gives back. After the last, it restarts as a new member. It keeps its partitions until a join succeeds.
 */
export class KafkajsMembership extends ClassicMembership<KafkajsCluster> implements LoopGroup {
  readonly retriesCommits = true;
  private loops!: FetchLoops;
  private beatUs = 0;
  private partitionsAtJoin = 0;
  /** Commits name the member as it was when it got its partitions. */
  private owner: MemberRequest | null = null;
  /** It has joined since it last started, and has not crashed. */
  private isRunning = false;
  private onHalted: (() => void) | null = null;
  private refreshFailure: Failure = "NONE";
  private readonly beating = new SharedStep(() => this.beat());
  private readonly committing = new SharedStep(() => this.commitResolved());
  private readonly joining = new SharedStep(() => this.join());

  constructor(member: Member) {
    super(member, KafkajsCluster);
  }

  get isHeartbeatDue(): boolean {
    const { context, setup } = this.member;
    const dueUs = this.beatUs + setup.config["heartbeat.interval.ms"] * MS;
    return this.memberId !== NO_MEMBER_ID && context.process.now >= dueUs;
  }

  get hasNewPartitions(): boolean {
    return this.knownPartitions > this.partitionsAtJoin;
  }

  recordSource(
    states: ReadonlyMap<TopicPartition, TopicPartitionState>,
    listener: FetchListener,
  ): FetchLoops {
    this.loops = new FetchLoops(this.member, this.link, this, states, listener);
    return this.loops;
  }

  /** It commits when a heartbeat tells it to join again, and not when a commit does. */
  *heartbeat(): Task<Failure> {
    if (!this.isHeartbeatDue) return "NONE";
    const failure = yield* this.beating.run();
    const committed = meansRebalance(failure) ? yield* this.autoCommit() : "NONE";
    return committed === "NONE" ? failure : committed;
  }

  autoCommit(): Task<Failure> {
    return this.committing.run();
  }

  resync(): Task<Failure> {
    return this.joining.run();
  }

  override metadataUpdated(): void {
    this.link.metadataUpdated();
  }

  override commit(offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void {
    this.link.commit(this.owner ?? this.identity(), offsets, done);
  }

  override fetchCommitted(
    partitions: readonly TopicPartition[],
    done: (offsets: readonly PartitionOffset[] | null) => void,
  ): void {
    this.link.fetchOffsets(partitions, (offsets, error) => {
      done(offsets);
      if (offsets === null) this.loops.positionsSettled(error);
    });
  }

  /** It has no timeout. A consumer that is not running sends no LeaveGroup, so a join in flight leaves a dead member behind. */
  override *close(): Task {
    const { isRunning, loops } = this;
    if (!isRunning) {
      this.stopRebalancing();
      yield* this.link.allAnswered();
      return;
    }
    yield* loops.stop();
    if (this.isRunning)
      yield* wait((resume) => {
        this.onHalted = resume;
      });
    yield* wait((done) => this.leave("closed", done));
  }

  /** One life of the consumer, from its start to its restart. */
  protected override *rebalance(): Task {
    const { member, link, loops } = this;
    const { process, probe } = member.context;
    yield* process.sleep(link.readyUs - process.now);
    this.beatUs = process.now;
    let failure = yield* link.refreshIfExpired();
    if (failure === "NONE") failure = yield* this.resync();
    const hasRun = failure === "NONE";
    this.isRunning = hasRun;
    if (hasRun) failure = yield* this.consume();
    this.isRunning = false;
    if (loops.isStopped) yield* wait(() => this.onHalted?.());
    // KafkaJSGroupCoordinatorNotFound is not retriable, so the consumer does not restart. Its process lives on.
    const restarts = failure !== "COORDINATOR_NOT_FOUND";
    probe.event({ type: "consumer-crashed", group: member.setup.group, node: process.name, restarts });
    this.losePartitions();
    if (hasRun) yield* wait((done) => this.leave("closed", done));
    else this.resetGeneration({ forgetsMemberId: true });
    link.disconnect();
    loops.disconnect();
    if (!restarts) yield* wait(() => {});
    // The error carries the next wait only if it comes from the outermost retries.
    const isOutermost = hasRun === (failure !== "RETRIES_EXCEEDED");
    yield* this.backOff(isOutermost ? member.setup.config.retries : 0);
  }

  protected override *beforeAssigning(): Task<ErrorCode> {
    this.refreshFailure = yield* this.link.refreshMetadata.run();
    return this.refreshFailure === "NONE" ? "NONE" : "LEADER_NOT_AVAILABLE";
  }

  protected override commitsBeforeJoining(): boolean {
    return false;
  }

  protected coordinatorChanged(): void {}
  protected startHeartbeats(): void {}
  protected stopHeartbeats(): void {}

  private get knownPartitions(): number {
    const { topics } = this.link.image;
    return sumOf(this.member.setup.topics, (topic) => topics.get(topic)?.partitions.length ?? 0);
  }

  /** Returns the failure that makes the consumer crash, or NONE once it is closing. */
  private *consume(): Task<Failure> {
    const { loops, member } = this;
    for (let failures = 0; !loops.isStopped; ) {
      // After a failed join the loops run again, until a heartbeat or a commit asks for another.
      let failure = this.memberId === NO_MEMBER_ID ? "UNKNOWN_MEMBER_ID" : yield* loops.run();
      if (meansRejoin(failure)) {
        if (failure === "UNKNOWN_MEMBER_ID") this.resetGeneration({ forgetsMemberId: true });
        failure = yield* this.resync();
        if (failure === "NONE") failures = 0;
      }
      if (failure === "NONE") continue;
      const isFinal = failure === "RETRIES_EXCEEDED" || failure === "COORDINATOR_NOT_FOUND";
      if (isFinal || failures >= member.setup.config.retries) return failure;
      yield* this.backOff(failures++);
    }
    return "NONE";
  }

  private *join(): Task<Failure> {
    const { member } = this;
    for (let failures = 0; ; failures++) {
      const failure = yield* this.joinOnce();
      if (!meansRejoin(failure) && failure !== "CONNECTION_REFUSED") return failure;
      if (failures >= member.setup.config.retries) return "RETRIES_EXCEEDED";
      yield* this.backOff(failures);
    }
  }

  private *joinOnce(): Task<Failure> {
    const { link, member } = this;
    const { memberId } = this;
    const lastCoordinator = link.id;
    const found = yield* link.findCoordinator();
    if (found !== "NONE") return found;
    let outcome = yield* this.joinAndSync();
    if (outcome === "MEMBER_ID_REQUIRED") outcome = yield* this.joinAndSync();
    if (typeof outcome === "string") {
      // It keeps a new member id only once the JoinGroup has succeeded.
      if (this.phase === "joining") this.memberId = memberId;
      this.handleError(outcome);
      if (outcome === "LEADER_NOT_AVAILABLE") return this.refreshFailure;
      const failure = link.unanswered ?? outcome;
      if (!meansNoConnection(failure)) return failure;
      link.returnTo(lastCoordinator);
      const refreshed = yield* link.refreshMetadata.run();
      return refreshed === "NONE" ? failure : refreshed;
    }
    if (outcome.some((tp) => !link.image.partition(tp))) yield* link.refreshMetadata.run();
    // Each join forgets the positions, even of the partitions that the member keeps.
    if (member.assigned.length > 0) member.assign([]);
    member.assign(outcome);
    this.enter("stable");
    this.owner = this.identity();
    this.partitionsAtJoin = this.knownPartitions;
    this.loops.worker.restartCommitInterval();
    if (outcome.length === 0) this.loops.positionsSettled("NONE");
    return "NONE";
  }

  private *beat(): Task<Failure> {
    const response = yield* this.link.call({ api: "Heartbeat", ...this.identity() });
    if (response?.error === "NONE") this.beatUs = this.member.context.process.now;
    return response?.error ?? "NETWORK_EXCEPTION";
  }

  private *commitResolved(): Task<Failure> {
    const { link } = this;
    const error = yield* this.member.autoCommit(NEVER);
    if (error === "NONE") return error;
    const failure = link.unanswered ?? error;
    const mayHaveMoved = failure === "NOT_COORDINATOR" || meansNoConnection(failure);
    const refreshed = mayHaveMoved ? yield* link.refreshMetadata.run() : "NONE";
    return refreshed === "NONE" ? failure : refreshed;
  }

  private backOff(failures: number): Task {
    const { context, setup, client } = this.member;
    return context.process.sleep(retryWaitUs(setup.config, failures, client.random));
  }
}
