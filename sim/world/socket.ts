import type { Clock, Timer } from "../kernel/clock.ts";
import { Queue } from "../kernel/queue.ts";
import type { Address } from "./address.ts";
import type { Link, NetworkHost, Tap } from "./network.ts";
import { Packet, Pipe, type PipeEnd, SEGMENT_BYTES } from "./pipe.ts";
import { RepeatedPoll } from "./repeated-poll.ts";

export interface SocketHandler<In> {
  /** Only for the end that opened the connection. */
  connected?(): void;
  received(message: In, bytes: number): void;
  /** Refused, reset, or closed by the other end. Not called after this end's own `close`. */
  closed(): void;
}

export interface SocketBuffers {
  sendBytes: number;
  receiveBytes: number;
}

export interface Listener {
  buffers: SocketBuffers;
  accept(socket: Socket): SocketHandler<unknown>;
}

/** What a socket needs from the process that owns it. */
export interface SocketOwner {
  readonly now: number;
  readonly host: SocketHost;
  readonly listeners: ReadonlyMap<number, Listener>;
  readonly sendDelayUs: number;
  readonly running: boolean;
  timer<Target = void>(action: (target: Target) => void, target?: Target): Timer;
}

/** What a socket needs from the hosts at its two ends. */
interface SocketHost extends NetworkHost {
  readonly process: SocketOwner | null;
  readonly sockets: Set<Socket>;
  readonly disturbedUs: number;
  readonly world: {
    readonly clock: Clock;
    readonly network: {
      readonly tap: Tap | null;
      connectionsOpened: number;
      link(opener: SocketHost, acceptor: SocketHost): Link<SocketHost>;
    };
    host(name: string): SocketHost;
  };
}

/** What Linux's own tuning reaches when a program asks for no particular size. */
export const DEFAULT_BUFFERS: SocketBuffers = { sendBytes: 4_194_304, receiveBytes: 4_194_304 };
/** Ethernet, IP and TCP, on each segment. */
const HEADER_BYTES = 90;
/** The longest that a client which polls again at once takes to do so. */
const TURNAROUND_US = 1000;
/** News that comes while a repeated poll is on the wire is off by up to a round trip, so that must be short. */
const MAX_ROUND_TRIP_SHARE = 0.05;

/** One end of a TCP connection. */
export class Socket<Out = unknown> implements PipeEnd {
  private state: "connecting" | "open" | "closed" = "connecting";
  private process: SocketOwner | null = null;
  private handler: SocketHandler<unknown> | null = null;
  private readonly isOpener: boolean;
  private readonly host: SocketHost;
  private readonly remote: SocketHost;
  private readonly peer: Socket;
  private readonly outbound: Pipe;
  /** What has arrived, but the process has not read. It is null while there is nothing. */
  private inbox: Queue<Packet> | null = null;
  private reader: Timer | null = null;
  muted = false;
  /** Sent, and not yet read at the other end. */
  private backlogBytes = 0;
  private writer: Timer | null = null;
  /** The program at this end will not simply repeat its last request, so it has to see the response. */
  private needsResponse = false;
  /** The latest idle poll on this connection. It may have stopped. */
  private poll: RepeatedPoll | null = null;

  private constructor(
    private readonly link: Link<SocketHost>,
    private readonly id: number,
    /** The port that was connected to. */
    private readonly port: number,
    private buffers: SocketBuffers,
    opener: Socket | null,
  ) {
    this.peer = opener ?? new Socket(link, id, port, DEFAULT_BUFFERS, this);
    this.isOpener = opener === null;
    this.host = this.isOpener ? link.opener : link.acceptor;
    this.remote = this.isOpener ? link.acceptor : link.opener;
    this.outbound = new Pipe(link, this.host, this.remote, this, this.peer);
  }

  static open<Out>(
    process: SocketOwner,
    to: Address,
    handler: SocketHandler<unknown>,
    buffers: SocketBuffers,
  ) {
    const { world } = process.host;
    const { network } = world;
    const socket = new Socket<Out>(
      network.link(process.host, world.host(to.host)),
      ++network.connectionsOpened,
      to.port,
      buffers,
      null,
    );
    socket.attach(process, handler);
    socket.signal("syn");
    return socket;
  }

  /** The name of the host at the other end. */
  get address(): string {
    return this.remote.name;
  }

  /** Something that it sent was lost, and may yet arrive. A host without power will take nothing. */
  get isStalled(): boolean {
    return this.state !== "closed" && this.outbound.stalled && this.remote.powered;
  }

  get hasUndelivered(): boolean {
    return this.backlogBytes > 0 && this.peer.state === "open" && this.remote.powered;
  }

  /** The other end is gone without a word, as after a power cut, and this end will find out only when it next sends. */
  get isHalfOpen(): boolean {
    return this.state === "open" && this.peer.state === "closed";
  }

  get hasUnread(): boolean {
    return this.inbox !== null;
  }

  send(message: Out, bytes: number, delayUs = 0): void {
    if (this.state !== "open" || this.process === null) return;
    this.poll?.stop();
    this.needsResponse = false;
    const packet = new Packet("data", message, bytes + HEADER_BYTES * Math.ceil(bytes / SEGMENT_BYTES));
    const { tap } = this.host.world.network;
    if (tap !== null) {
      const route = {
        from: this.host.name,
        to: this.address,
        connection: this.id,
        fromOpener: this.isOpener,
      };
      packet.onArrival = tap.sent({ ...route, message, bytes });
    }
    this.backlogBytes += packet.bytes;
    this.peer.outbound.answered();
    this.outbound.send(packet, this.process.sendDelayUs + delayUs);
  }

  /** Not all that was sent fits into the socket buffers. */
  get isFull(): boolean {
    const farBytes = this.link.cut || this.outbound.stalled ? 0 : this.peer.buffers.receiveBytes;
    return this.backlogBytes > this.buffers.sendBytes + farBytes;
  }

  /** Fires `timer` once everything sent so far fits into the socket buffers. */
  whenWritten(timer: Timer): void {
    this.writer = timer;
    this.wakeWriter();
  }

  /**
   * For the server's end, which has just read an idle long poll. The socket sends `message` after `waitUs` and
   * unmutes itself. While nothing disturbs the exchange, it repeats every `periodUs` and costs no events.
   */
  repeatResponse(message: Out, bytes: number, waitUs: number, periodUs: number): RepeatedPoll {
    const { peer } = this;
    const poll = new RepeatedPoll(this.process as SocketOwner, periodUs, waitUs, () => {
      this.send(message, bytes);
      this.unmute();
    });
    this.poll = peer.poll = poll;
    const isRepeated = peer.state === "open" && !peer.needsResponse && peer.backlogBytes === 0;
    if (!isRepeated || !this.isSteady(waitUs, periodUs)) poll.stop();
    return poll;
  }

  /** The response to the outstanding request is delivered as a message, even if that request is an idle poll. */
  stopSkippingIdlePolls(): void {
    this.needsResponse = true;
    this.poll?.stop();
  }

  /** When this connection last repeated an idle poll, or 0. */
  get lastRepeatUs(): number {
    return this.poll?.lastRequestUs ?? 0;
  }

  /** Leaves what arrives in the socket buffer. */
  mute(): void {
    this.muted = true;
  }

  unmute(delayUs = 0): void {
    this.muted = false;
    if (this.inbox !== null) this.readAfter(delayUs);
  }

  /** What was already sent is still delivered, if TCP can. The other end is told after `delayUs`. */
  close(delayUs = 0): void {
    this.poll?.stop();
    this.inbox = null;
    if (this.state === "closed") return;
    if (this.state === "connecting") {
      this.closeSilently();
      return;
    }
    this.state = "closed";
    this.outbound.orphaned = true;
    this.signal("fin", delayUs);
  }

  /** The other end repeats what this one has not acknowledged, and so is refused once the host is back. */
  losePower(): void {
    this.closeSilently();
    this.peer.loseAck();
  }

  /** A request whose acknowledgement is lost is retransmitted, and all that is sent later waits behind it. */
  loseAck(): void {
    if (this.state === "open" && this.outbound.awaitsAck) this.signal("repeat");
  }

  get isCut(): boolean {
    return this.link.cut;
  }

  /** Ends without a word to the other side. */
  private closeSilently(): void {
    this.state = "closed";
    this.inbox = null;
    this.outbound.clear();
    this.host.sockets.delete(this);
  }

  retime(usPerByteBefore: number): void {
    this.outbound.retime(usPerByteBefore);
    this.peer.outbound.retime(usPerByteBefore);
  }

  timedOut(): void {
    this.reset();
  }

  arrived(packet: Packet): void {
    this.outbound.heardBack();
    if (packet.kind === "data" && this.state === "open") {
      if (!this.muted && this.inbox === null && this.process?.running) this.read(packet);
      else this.hold(packet);
      return;
    }
    if (packet.kind === "fin") this.remote.sockets.delete(this.peer);
    if (packet.kind === "reset") this.reset();
    else if (this.state === "closed") this.refuse(packet);
    else if (packet.kind === "syn") this.accept();
    else if (packet.kind !== "repeat") {
      if (packet.kind === "syn-ack") this.state = "open";
      this.hold(packet);
    }
  }

  /** Whether the last period was one wait and one short round trip, with no fault, queue or pause in it. */
  private isSteady(waitUs: number, periodUs: number): boolean {
    const { link, host, remote } = this;
    const disturbedUs = Math.max(host.disturbedUs, remote.disturbedUs);
    if (link.loss > 0 || disturbedUs >= host.world.clock.now - periodUs) return false;
    const roundTripUs = periodUs - waitUs;
    return (
      roundTripUs <=
      Math.min(2 * (link.latencyUs + link.jitterUs) + TURNAROUND_US, MAX_ROUND_TRIP_SHARE * periodUs)
    );
  }

  /** The kernel completes the handshake, even for a paused process. */
  private accept(): void {
    const { process } = this.host;
    const listener = process?.listeners.get(this.port);
    if (!process || !listener) {
      this.state = "closed";
      this.signal("reset");
      return;
    }
    const { buffers } = listener;
    this.buffers = buffers;
    this.outbound.windowBytes = Math.min(buffers.sendBytes, this.peer.buffers.receiveBytes);
    this.peer.outbound.windowBytes = Math.min(this.peer.buffers.sendBytes, buffers.receiveBytes);
    this.state = "open";
    this.signal("syn-ack");
    this.attach(process, listener.accept(this));
  }

  private refuse(packet: Packet): void {
    if (packet.kind === "fin" || this.peer.state === "closed") return;
    // The reset does not wait behind what was lost: the kernel drops that.
    if (this.outbound.stalled) this.closeSilently();
    this.signal("reset");
  }

  /** A reset overtakes whatever the process has not read. */
  private reset(): void {
    const wasOpen = this.state !== "closed";
    if (!wasOpen && this.inbox !== null) return;
    this.closeSilently();
    if (!wasOpen) return;
    this.muted = false;
    this.hold(new Packet("reset", null, 0));
  }

  private attach(process: SocketOwner, handler: SocketHandler<unknown>): void {
    this.process = process;
    this.handler = handler;
    this.host.sockets.add(this);
  }

  private signal(kind: Packet["kind"], delayUs = 0): void {
    this.outbound.send(new Packet(kind, null, HEADER_BYTES), delayUs);
  }

  private hold(packet: Packet): void {
    this.inbox ??= new Queue();
    this.inbox.push(packet);
    if (!this.muted && !this.reader?.isSet) this.readAfter(0);
  }

  private readAfter(delayUs: number): void {
    this.reader ??= this.process?.timer(Socket.readerIsDue, this) ?? null;
    this.reader?.after(delayUs);
  }

  private static readerIsDue(socket: Socket): void {
    socket.readInbox();
  }

  private readInbox(): void {
    while (!this.muted && this.inbox !== null && !this.reader?.isSet && this.process?.running) {
      const packet = this.inbox.shift() as Packet;
      if (this.inbox.length === 0) this.inbox = null;
      if (packet.kind === "data") this.read(packet);
      else if (packet.kind === "syn-ack") this.handler?.connected?.();
      else {
        this.close();
        this.handler?.closed();
      }
    }
  }

  private read(packet: Packet): void {
    const { peer } = this;
    peer.backlogBytes -= packet.bytes;
    if (peer.writer !== null) peer.wakeWriter();
    this.handler?.received(packet.message, packet.bytes);
  }

  private wakeWriter(): void {
    if (this.isFull) return;
    this.writer?.after(0);
    this.writer = null;
  }
}
