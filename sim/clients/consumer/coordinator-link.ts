import type { Timer } from "../../kernel/clock.ts";
import { type Task, wait } from "../../kernel/task.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type {
  FindCoordinatorResponse,
  GroupApis,
  MemberRequest,
  PartitionOffset,
} from "../../protocol/messages/groups.ts";
import type { RequestOf, ResponseOf } from "../../protocol/messages/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { Channel } from "../../rpc/channel.ts";
import { drawPace } from "../../rpc/service-times.ts";
import { type Member, retryDelayUs } from "./membership.ts";

export type LinkOwner = Pick<Member, "context" | "client" | "setup">;

export type LinkType<Link> = new (member: LinkOwner, changed: () => void) => Link;

export type GroupRequest = RequestOf<keyof GroupApis>;

const MEANS_MOVED: ReadonlySet<ErrorCode> = new Set([
  "NOT_COORDINATOR",
  "COORDINATOR_NOT_AVAILABLE",
  "REQUEST_TIMED_OUT",
]);

/** Finds the group's coordinator, talks to it on a connection of its own, and finds it again when it is lost. */
export class CoordinatorLink {
  /** The coordinator's broker id, while it is known. */
  id: number | null = null;
  /** The heartbeat thread is running. */
  heartbeatsRunning = false;
  /** When the consumer has finished setting itself up. */
  readonly readyUs: number;
  protected channel: Channel | null = null;
  private readonly channels = new Map<number, Channel>();
  protected readonly finder: Timer;
  /** Java's first search goes out before it has metadata, and so opens no connection to a broker by its id. */
  private firstAsked: Channel | null;
  protected readonly retryUs: number;
  private waiters: (() => void)[] = [];

  constructor(
    protected readonly member: LinkOwner,
    private readonly changed: () => void,
  ) {
    this.retryUs = retryDelayUs(member.setup.config);
    const { process, rules } = member.context;
    this.firstAsked = rules.reusesBootstrapConnection ? null : member.client.leastLoaded();
    this.firstAsked?.connect();
    // The members of a group run the same code, and in recordings they were ready within 50 ms of each other.
    const pace = drawPace(process.host.world.random("set-up", member.setup.group, process.incarnation));
    this.readyUs =
      process.now +
      (process.startingState?.setupUs ?? process.machine.consumerSetupUs * this.setupShare * pace);
    this.finder = process.timer(() => this.find()).at(this.readyUs);
  }

  /** How long this library took until its first JoinGroup in recordings, as a share of the Java client's time. */
  protected get setupShare(): number {
    return 1;
  }

  *known(): Task {
    while (this.id === null) yield* wait((resume) => this.waiters.push(resume));
  }

  *knownWithin(timeoutUs: number): Task {
    if (this.id !== null) return;
    yield* wait((resume) => {
      const timeout = this.member.context.process.after(timeoutUs, () => {
        this.waiters = this.waiters.filter((other) => other !== found);
        resume();
      });
      const found = () => {
        timeout.cancel();
        resume();
      };
      this.waiters.push(found);
    });
  }

  /** `done` gets null if there is no coordinator to send to, or no answer. */
  send<R extends GroupRequest>(
    request: R,
    done: (response: ResponseOf<R["api"]> | null) => void,
    timeoutUs?: number,
  ): void {
    const { channel } = this;
    if (channel === null) {
      done(null);
      return;
    }
    const answered = (response: ResponseOf<R["api"]> | null) => {
      if (response && MEANS_MOVED.has(response.error) && channel === this.channel)
        this.refused(request, response.error);
      done(response);
    };
    channel.send(request, answered, undefined, timeoutUs);
  }

  call<R extends GroupRequest>(request: R, timeoutUs?: number): Task<ResponseOf<R["api"]> | null> {
    return wait((resume) => this.send(request, resume, timeoutUs));
  }

  commit(sender: MemberRequest, offsets: readonly PartitionOffset[], done: (error: ErrorCode) => void): void {
    const { groupId, memberId, instanceId, generation } = sender;
    this.send({ api: "OffsetCommit", groupId, memberId, instanceId, generation, offsets }, (response) =>
      done(response?.error ?? "COORDINATOR_NOT_AVAILABLE"),
    );
  }

  fetchOffsets(
    partitions: readonly TopicPartition[],
    done: (offsets: readonly PartitionOffset[] | null, error: ErrorCode) => void,
  ): void {
    const { setup, context } = this.member;
    const requireStable = context.rules.groupFencesTransactions;
    this.send({ api: "OffsetFetch", groupId: setup.group, partitions, requireStable }, (response) =>
      done(response?.error === "NONE" ? response.offsets : null, response?.error ?? "NETWORK_EXCEPTION"),
    );
  }

  forget(): void {
    const { channel } = this;
    if (channel === null) return;
    this.channel = null;
    this.id = null;
    const { context, setup } = this.member;
    // The consumer of KIP-848 keeps the connection too, and so the requests that wait on it.
    const closes = context.rules.closesLostCoordinator && setup.config["group.protocol"] === "classic";
    this.finder.after(closes && channel.state === "ready" ? 0 : this.retryUs);
    if (closes && channel.state !== "disconnected") channel.disconnect();
    this.changed();
  }

  /** The connection to the coordinator has failed. */
  protected lost(_channel: Channel): void {
    this.member.client.connectionLost();
    this.forget();
  }

  /** The coordinator has said that it is none, or could not serve the request. */
  protected refused(_request: GroupRequest, _error: ErrorCode): void {
    this.forget();
  }

  protected connectionChanged(_channel: Channel): void {}

  protected find(): void {
    const { client, context } = this.member;
    if (this.heartbeatsRunning && context.rules.repeatsCoordinatorSearch) this.finder.after(2 * this.retryUs);
    const channel = this.firstAsked ?? client.leastLoaded();
    this.firstAsked = null;
    this.ask(channel, (response) => this.found(response));
  }

  protected ask(channel: Channel, done: (response: FindCoordinatorResponse | null) => void): void {
    channel.send({ api: "FindCoordinator", keyType: "group", key: this.member.setup.group }, done);
  }

  protected attach(broker: number): void {
    this.finder.cancel();
    this.id = broker;
    this.channel = this.channelTo(broker);
    this.channel.connect();
    this.changed();
    for (const resume of this.waiters.splice(0)) resume();
  }

  private found(response: FindCoordinatorResponse | null): void {
    // A late answer to an earlier search replaces the coordinator too, even if it comes from a broker with stale metadata.
    if (this.id !== null && response?.error !== "NONE") return;
    const { now } = this.member.context.process;
    if (response?.error !== "NONE") this.member.client.requestUpdate();
    if (response?.error === "NONE" && this.channelTo(response.coordinator).reconnectAtUs <= now)
      this.attach(response.coordinator);
    else if (this.id === null) this.finder.after(this.retryUs);
  }

  protected channelTo(broker: number): Channel {
    const { context, client } = this.member;
    const channel =
      this.channels.get(broker) ??
      new Channel(context.process, context.catalog.broker(broker), client.channelOptions, {
        accepted: (made) => this.connectionChanged(made),
        ready: (made) => this.connectionChanged(made),
        disconnected: (lost) => {
          this.connectionChanged(lost);
          // A connection that the client closes itself is no reason to ask for metadata.
          if (lost === this.channel) this.lost(lost);
        },
      });
    this.channels.set(broker, channel);
    return channel;
  }
}
