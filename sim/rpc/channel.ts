import type { Timer } from "../kernel/clock.ts";
import { Queue } from "../kernel/queue.ts";
import { type Task, wait } from "../kernel/task.ts";
import { MS, NEVER } from "../kernel/time.ts";
import type { RequestFrame, ResponseFrame } from "../protocol/messages/header.ts";
import {
  type Request,
  type Response,
  type ResponseOf,
  SMALL_MESSAGE_BYTES,
} from "../protocol/messages/index.ts";
import { BROKER_PORT } from "../protocol/ports.ts";
import type { Process } from "../world/process.ts";
import type { Socket, SocketHandler } from "../world/socket.ts";
import type { ChannelOptions } from "./channel-options.ts";

export interface ChannelListener {
  /** The server's kernel has accepted the connection, and its API versions have yet to come. */
  accepted?(channel: Channel): void;
  ready(channel: Channel): void;
  /** This is called before the outstanding requests fail, and also when an attempt to connect has failed. */
  disconnected(channel: Channel): void;
  /** A deadline has passed. This is called each time before `sleepsThrough` is asked. */
  requestOverdue?(): void;
  /** Whether the client's thread has slept since before this deadline, and so has yet to see it pass. */
  sleepsThrough?(deadlineUs: number): boolean;
}

/** A failed attempt to connect keeps a client busy for this long, even with no latency and no backoff. */
const ATTEMPT_US = 200;
/** A sleeping client is asked again ever less often, up to this interval. */
const ASLEEP_CHECK_US = 50 * MS;

const API_VERSIONS = { api: "ApiVersions" } as const;

/** A request that awaits its response. */
interface Call {
  /** Null once it is sent. A long poll outlives several collections, and would take the request into the old generation. */
  frame: RequestFrame | null;
  bytes: number;
  timeoutUs: number;
  deadlineUs: number;
  done(response: Response | null): void;
}

/**
 * A connection to one Kafka server, as NetworkClient keeps it. Responses come in the order of their
 * requests. When one times out the connection is closed, and everything outstanding on it fails.
 */
export class Channel implements SocketHandler<ResponseFrame> {
  state: "disconnected" | "connecting" | "ready" = "disconnected";
  /** Why the last connection ended. */
  failure: "NETWORK_EXCEPTION" | "REQUEST_TIMED_OUT" = "NETWORK_EXCEPTION";
  lastAttemptUs = -1;
  lastSentUs = 0;
  /** The channel does not try to connect before this time. */
  reconnectAtUs = 0;
  private failures = 0;
  /** Only failed attempts to connect lengthen the setup timeout. Losing an open connection does not. */
  private failedSetups = 0;
  /** The socket is open, and the answer to ApiVersions has yet to come. */
  private awaitsVersions = false;
  private socket: Socket<RequestFrame> | null = null;
  /** These calls are in flight if the channel is ready, and otherwise wait for the connection. */
  private readonly calls = new Queue<Call>();
  /** How many responses are still to come for calls that have timed out. */
  private abandoned = 0;
  // Each timer is made when it is first needed. A client has a channel for every broker, and may use few of them.
  private connector: Timer | null = null;
  private timeout: Timer | null = null;
  private written: Timer | null = null;
  private idle: Timer | null = null;
  /** Ends the throttle time of the last response, and sends the calls that were made meanwhile. */
  private throttle: Timer | null = null;
  private heldBack: Call[] | null = null;
  private usedUs = 0;
  private onWritten: ((written: boolean) => void) | null = null;
  private writeDeadlineUs = NEVER;

  private static readonly actions = {
    connector: (channel: Channel) => (channel.state === "connecting" ? channel.closed() : channel.open()),
    timeout: (channel: Channel) => channel.checkDeadlines(),
    idle: (channel: Channel) => channel.closeIfIdle(),
  };

  constructor(
    private readonly process: Process,
    readonly address: string,
    private readonly options: ChannelOptions,
    private readonly listener: ChannelListener | null = null,
  ) {}

  get outstanding(): number {
    return this.calls.length;
  }

  /** It is connecting, or waiting out its backoff in order to. */
  get wantsConnection(): boolean {
    return this.state !== "ready" && this.connector?.isSet === true;
  }

  get isAccepted(): boolean {
    return this.awaitsVersions || this.state === "ready";
  }

  /** A request is waiting for room in the socket buffer, and nothing else can be sent. */
  get isWriting(): boolean {
    return this.onWritten !== null;
  }

  /** The client sends nothing before this time, because of a quota. It is 0 if the client is free to send. */
  get throttledUntilUs(): number {
    return this.throttle === null ? 0 : this.throttle.dueUs;
  }

  /** Connects as soon as the reconnect backoff allows. */
  connect(): void {
    if (this.state !== "disconnected") return;
    if (this.process.now >= this.reconnectAtUs) this.open();
    else this.connectTimer().at(this.reconnectAtUs);
  }

  /** Connects first if need be. `done` gets null if the connection fails or the request times out. */
  send<R extends Request>(
    request: R,
    done: (response: ResponseOf<R["api"]> | null) => void,
    bytes = SMALL_MESSAGE_BYTES,
    timeoutUs = this.options.requestTimeoutUs,
  ): void {
    const { throttle } = this;
    const deadlineUs = (throttle === null ? this.process.now : throttle.dueUs) + timeoutUs;
    const frame = { header: this.options.headers.of(request.api), body: request };
    const call: Call = { frame, bytes, timeoutUs, deadlineUs, done };
    this.calls.push(call);
    this.lastSentUs = this.process.now;
    this.timeoutTimer().noLaterThan(deadlineUs);
    if (this.state !== "ready") this.connect();
    else if (throttle === null) this.write(call);
    else this.heldBack?.push(call);
  }

  /** This is `send`, for use in a task. */
  call<R extends Request>(request: R, bytes?: number, timeoutUs?: number): Task<ResponseOf<R["api"]> | null> {
    return wait((resume) => this.send(request, resume, bytes, timeoutUs));
  }

  /** For acks=0, on a ready channel: `done` learns whether the request got as far as the socket buffer. */
  sendOneWay(request: Request, done: (written: boolean) => void, bytes: number): void {
    this.usedUs = this.lastSentUs = this.process.now;
    this.onWritten = done;
    this.writeDeadlineUs = this.process.now + this.options.requestTimeoutUs;
    this.timeoutTimer().noLaterThan(this.writeDeadlineUs);
    this.socket?.send({ header: this.options.headers.of(request.api), body: request }, bytes);
    this.socket?.whenWritten(this.writtenTimer());
  }

  /** Calls `done` once all that was sent fits into the socket buffer. Until then the channel `isWriting`. */
  whenWritten(done: () => void): void {
    if (!this.socket?.isFull) return;
    this.onWritten = done;
    this.writeDeadlineUs = NEVER;
    this.socket.whenWritten(this.writtenTimer());
  }

  /** Drops the connection, and fails what is outstanding. */
  disconnect(): void {
    this.fail("NETWORK_EXCEPTION");
  }

  /** Drops the connection without calling any callback. */
  close(): void {
    this.socket?.close();
    this.socket = null;
    this.state = "disconnected";
    this.awaitsVersions = false;
    this.calls.drain();
    this.abandoned = 0;
    // The throttle time itself outlasts the connection, as in the Java client.
    this.heldBack?.splice(0);
    this.onWritten = null;
    for (const timer of [this.connector, this.timeout, this.written, this.idle]) timer?.cancel();
  }

  /** The kernel of a paused broker accepts a connection too, so only an answer shows that the broker is there. */
  connected(): void {
    const { apiVersionsTimeoutUs, headers } = this.options;
    this.failedSetups = 0;
    if (apiVersionsTimeoutUs === undefined) {
      this.becomeReady();
      return;
    }
    this.awaitsVersions = true;
    this.connectTimer().after(apiVersionsTimeoutUs);
    this.socket?.send({ header: headers.of(API_VERSIONS.api), body: API_VERSIONS }, SMALL_MESSAGE_BYTES);
    this.listener?.accepted?.(this);
  }

  received({ throttleTimeUs, body }: ResponseFrame): void {
    this.usedUs = this.process.now;
    if (throttleTimeUs > 0) this.holdBack(throttleTimeUs);
    if (this.awaitsVersions) this.becomeReady();
    else if (this.abandoned > 0) this.abandoned--;
    else this.calls.shift()?.done(body);
  }

  /** The next fetch will differ from the outstanding one or come late, so the network must not repeat that one. */
  stopSkippingIdlePolls(): void {
    this.socket?.stopSkippingIdlePolls();
  }

  closed(): void {
    this.fail("NETWORK_EXCEPTION");
  }

  private becomeReady(): void {
    this.state = "ready";
    this.awaitsVersions = false;
    this.failures = 0;
    this.usedUs = this.lastSentUs = this.process.now;
    this.connector?.cancel();
    if (this.options.maxIdleUs !== undefined) {
      this.idle ??= this.process.timer(Channel.actions.idle, this);
      this.idle.after(this.options.maxIdleUs);
    }
    const calls = this.calls.toArray();
    // A request's timeout runs from when it is sent, so the time to connect takes nothing from it.
    for (const call of calls) call.deadlineUs = Math.max(call.deadlineUs, this.process.now + call.timeoutUs);
    if (this.throttle !== null) this.heldBack?.push(...calls);
    else for (const call of calls) this.write(call);
    this.listener?.ready(this);
  }

  private write(call: Call): void {
    this.socket?.send(call.frame as RequestFrame, call.bytes);
    call.frame = null;
  }

  private connectTimer(): Timer {
    this.connector ??= this.process.timer(Channel.actions.connector, this);
    return this.connector;
  }

  private timeoutTimer(): Timer {
    this.timeout ??= this.process.timer(Channel.actions.timeout, this);
    return this.timeout;
  }

  private writtenTimer(): Timer {
    this.written ??= this.process.timer(() => {
      const done = this.onWritten;
      this.onWritten = null;
      done?.(true);
    });
    return this.written;
  }

  private holdBack(throttleTimeUs: number): void {
    const { throttling } = this.options;
    if (!throttling?.waitsOutThrottle) return;
    this.heldBack ??= [];
    const { heldBack } = this;
    // The server reads none of the requests in flight meanwhile, so an older client may time them out.
    for (const call of throttling.throttleExtendsTimeout ? this.calls.toArray() : heldBack)
      call.deadlineUs += throttleTimeUs;
    this.throttle?.cancel();
    this.throttle = this.process.after(throttleTimeUs, () => {
      this.throttle = null;
      for (const call of heldBack.splice(0)) this.write(call);
    });
  }

  private closeIfIdle(): void {
    const { now } = this.process;
    const idleUs = (this.calls.length > 0 ? now : this.usedUs) + (this.options.maxIdleUs ?? NEVER);
    if (idleUs > now) this.idle?.at(idleUs);
    else this.disconnect();
  }

  private open(): void {
    const { process, options } = this;
    this.state = "connecting";
    this.lastAttemptUs = process.now;
    if (process.now - this.reconnectAtUs > (options.backoffLapseUs ?? NEVER)) this.failures = 0;
    const { port = BROKER_PORT } = options;
    this.socket = process.connect({ host: this.address, port }, this, options.buffers);
    const setupUs = options.setupTimeout.delayUs(this.failedSetups, options.random);
    // Such a sender looks at the clock only when its poll returns, which takes up to a request timeout.
    const pollUs = options.keepsConnecting ? Math.min(options.requestTimeoutUs, setupUs) : 0;
    this.connectTimer().after(pollUs > 0 ? Math.ceil(setupUs / pollUs) * pollUs : setupUs);
  }

  private checkDeadlines(): void {
    // Each repeat of an idle poll is a new request, with a deadline of its own.
    const poll = this.calls.peek();
    const repeatUs = this.socket?.lastRepeatUs ?? 0;
    if (poll && repeatUs > 0)
      poll.deadlineUs = Math.max(poll.deadlineUs, repeatUs + this.options.requestTimeoutUs);
    const { outlivesTimeouts } = this.options;
    // Where calls time out one by one, only the oldest is watched.
    const watched = outlivesTimeouts ? Math.min(1, this.calls.length) : this.calls.length;
    let earliestUs = this.isWriting ? this.writeDeadlineUs : NEVER;
    for (let index = 0; index < watched; index++)
      earliestUs = Math.min(earliestUs, this.calls.at(index).deadlineUs);
    if (earliestUs > this.process.now) this.timeout?.at(earliestUs);
    // After a pause the response may be waiting in the socket, and Kafka reads before it checks the time.
    else if (this.socket?.hasUnread) this.timeout?.after(1);
    else this.deadlinePassed(earliestUs);
  }

  private deadlinePassed(earliestUs: number): void {
    this.listener?.requestOverdue?.();
    if (this.listener?.sleepsThrough?.(earliestUs))
      this.timeout?.after(MS + Math.min((this.process.now - earliestUs) / 2, ASLEEP_CHECK_US));
    else if (this.options.outlivesTimeouts && this.calls.length > 0 && this.state === "ready")
      this.abandonOldest();
    else if (this.state === "connecting") this.timeOutWhileConnecting();
    else this.fail("REQUEST_TIMED_OUT");
  }

  /** An attempt gets a request timeout of its own. A call that has waited out a long backoff would otherwise cut each one short. */
  private timeOutWhileConnecting(): void {
    const { keepsConnecting, requestTimeoutUs } = this.options;
    const endUs = keepsConnecting ? NEVER : this.lastAttemptUs + requestTimeoutUs;
    if (endUs <= this.process.now) {
      this.fail("REQUEST_TIMED_OUT");
      return;
    }
    this.connector?.noLaterThan(endUs);
    this.expireUnsent();
  }

  private expireUnsent(): void {
    const calls = this.calls.drain();
    const isExpired = ({ deadlineUs }: Call) => deadlineUs <= this.process.now;
    for (const call of calls) if (!isExpired(call)) this.calls.push(call);
    this.failure = "REQUEST_TIMED_OUT";
    this.timeout?.after(0);
    for (const call of calls) if (isExpired(call)) call.done(null);
  }

  private abandonOldest(): void {
    this.stopSkippingIdlePolls();
    this.abandoned++;
    this.failure = "REQUEST_TIMED_OUT";
    this.timeout?.after(0);
    this.calls.shift()?.done(null);
  }

  private fail(failure: Channel["failure"]): void {
    const { reconnectBackoff, random } = this.options;
    const calls = this.calls.toArray();
    const { onWritten } = this;
    // A call that times out while it waits for the backoff must not renew that backoff, or no attempt would ever be made.
    const isBackingOff = this.state === "disconnected" && this.reconnectAtUs > this.process.now;
    if (this.state === "connecting" && !this.awaitsVersions) this.failedSetups++;
    this.close();
    this.failure = failure;
    if (!isBackingOff) {
      this.reconnectAtUs = Math.max(
        this.process.now + reconnectBackoff.delayUs(this.failures++, random),
        this.lastAttemptUs + ATTEMPT_US,
      );
    }
    this.listener?.disconnected(this);
    if (this.options.failsNewestFirst) calls.reverse();
    for (const call of calls) call.done(null);
    onWritten?.(false);
  }
}
