import type { Timer } from "../../kernel/clock.ts";
import { type Task, wait } from "../../kernel/task.ts";
import { NEVER } from "../../kernel/time.ts";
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

type GroupRequest = RequestOf<keyof GroupApis>;

const MEANS_MOVED: ReadonlySet<ErrorCode> = new Set([
  "NOT_COORDINATOR",
  "COORDINATOR_NOT_AVAILABLE",
  "REQUEST_TIMED_OUT",
]);

/** Finds the group's coordinator, talks to it on a connection of its own, and finds it again when it is lost. */
export class CoordinatorLink {
  /** The coordinator's broker id, while it is known. */
  id: number | null = null;
  /** The heartbeat thread is running. It repeats FindCoordinator without waiting for a response. */
  heartbeatsRunning = false;
  /** Since when every search has been told that the group has no coordinator. */
  unavailableSinceUs = NEVER;
  private channel: Channel | null = null;
  private readonly channels = new Map<number, Channel>();
  private readonly finder: Timer;
  private readonly retryUs: number;
  private waiters: (() => void)[] = [];

  constructor(
    private readonly member: LinkOwner,
    private readonly changed: () => void,
  ) {
    this.retryUs = retryDelayUs(member.setup.config);
    const { process } = member.context;
    // The members of a group run the same code, and in recordings they were ready within 50 ms of each other.
    const pace = drawPace(process.host.world.random("set-up", member.setup.group, process.incarnation));
    const setupUs = process.machine.consumerSetupUs * pace;
    this.finder = process.after(setupUs, () => this.find());
  }

  *known(): Task {
    while (this.id === null) yield* wait((resume) => this.waiters.push(resume));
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
      if (response && this.meansMoved(response.error) && channel === this.channel) this.forget();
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
    done: (offsets: readonly PartitionOffset[] | null) => void,
  ): void {
    const { setup, context } = this.member;
    const requireStable = context.rules.groupFencesTransactions;
    this.send({ api: "OffsetFetch", groupId: setup.group, partitions, requireStable }, (response) =>
      done(response?.error === "NONE" ? response.offsets : null),
    );
  }

  forget(): void {
    const { channel } = this;
    if (channel === null) return;
    this.channel = null;
    this.id = null;
    this.finder.after(channel.state === "ready" ? 0 : this.retryUs);
    if (channel.state !== "disconnected") channel.disconnect();
    this.changed();
  }

  /** kafkajs stays with its coordinator until that broker disowns the group, or the consumer joins again. */
  private get isLoyal(): boolean {
    return this.member.context.rules.rejoinsAfterErrors;
  }

  private meansMoved(error: ErrorCode): boolean {
    return this.isLoyal ? error === "NOT_COORDINATOR" : MEANS_MOVED.has(error);
  }

  private find(): void {
    const { client, setup } = this.member;
    if (this.heartbeatsRunning) this.finder.after(2 * this.retryUs);
    client
      .leastLoaded()
      .send({ api: "FindCoordinator", keyType: "group", key: setup.group }, (response) =>
        this.found(response),
      );
  }

  private found(response: FindCoordinatorResponse | null): void {
    if (this.id !== null) return;
    const isUnavailable = response?.error === "COORDINATOR_NOT_AVAILABLE";
    this.unavailableSinceUs = isUnavailable
      ? Math.min(this.unavailableSinceUs, this.member.context.process.now)
      : NEVER;
    const channel = response?.error === "NONE" ? this.channelTo(response.coordinator) : null;
    if (!response || !channel || channel.reconnectAtUs > this.member.context.process.now) {
      this.finder.after(this.retryUs);
      return;
    }
    this.finder.cancel();
    this.id = response.coordinator;
    this.channel = channel;
    channel.connect();
    this.changed();
    for (const resume of this.waiters.splice(0)) resume();
  }

  private channelTo(broker: number): Channel {
    const { context, client } = this.member;
    const channel =
      this.channels.get(broker) ??
      new Channel(context.process, context.catalog.broker(broker), client.channelOptions, {
        ready() {},
        disconnected: (lost) => {
          client.requestUpdate();
          if (lost === this.channel && !this.isLoyal) this.forget();
        },
      });
    this.channels.set(broker, channel);
    return channel;
  }
}
