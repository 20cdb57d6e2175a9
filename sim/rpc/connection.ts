import type { RecordBytes, RequestMeter } from "../protocol/facts/meters.ts";
import { ADMIN_APIS } from "../protocol/messages/admin.ts";
import type { RequestFrame, RequestHeader, ResponseFrame } from "../protocol/messages/header.ts";
import {
  type Api,
  type Request,
  type RequestOf,
  type Response,
  type ResponseOf,
  SMALL_MESSAGE_BYTES,
} from "../protocol/messages/index.ts";
import type { Process } from "../world/process.ts";
import type { RepeatedPoll } from "../world/repeated-poll.ts";
import type { Socket, SocketHandler } from "../world/socket.ts";
import type { NetworkThread } from "./network-thread.ts";
import { networkCostUs } from "./service-times.ts";
import { type HandlerTime, SkippedPolls } from "./skipped-polls.ts";

export interface Attachment {
  close(): void;
}

/** The connection that a request came on. It reads no further request until this one is answered. */
export interface Caller<R> {
  /** The client's node name. */
  readonly address: string;
  /** The header of the request that is being handled. */
  readonly header: RequestHeader;
  readonly requestBytes: number;
  readonly recordBytes: RecordBytes;
  /** State that lasts as long as the connection, such as its fetch session. */
  attachment: Attachment | null;
  respond(response: R, bytes?: number): void;
  /** Gives the next response this throttle time, and reads no request for that long after it (KIP-219). */
  throttle(throttleTimeUs: number): void;
  /** Calls `respond` after this throttle time, as brokers did before KIP-219. */
  delayResponse(throttleTimeUs: number, respond: () => void): void;
  /** The network thread sends straight from the file, and so serves no other connection until `readUs`. */
  respondFromDisk(response: R, bytes: number, readUs: number): void;
  /** The I/O thread that is handling the request is held until then. */
  waitForDisk(untilUs: number): void;
  /** Goes on to the next request without an answer, as for acks=0. */
  skipResponse(): void;
  disconnect(): void;
  /** Leaves an idle long poll to the network, which sends `response` after `waitUs` and repeats the exchange. */
  skipIdlePolls(response: R, waitUs: number, periodUs: number): void;
  /** Ends that, and tells what this connection has received and sent meanwhile. */
  resumePolls(): Pick<RepeatedPoll, "lastRequestUs" | "isAnswered">;
}

export type Handler<A extends Api> = (request: RequestOf<A>, caller: Caller<ResponseOf<A>>) => void;

/** A handler for each of these APIs. Leaving one out is a compile error. */
export type Handlers<A extends Api> = { readonly [Each in A]: Handler<Each> };

type ListedAdminApi = (typeof ADMIN_APIS)[number];

/** Uses one handler for all of the admin APIs. */
export function adminHandlers(handler: Handler<ListedAdminApi>): Handlers<ListedAdminApi> {
  return Object.fromEntries(ADMIN_APIS.map((api) => [api, handler])) as Record<
    ListedAdminApi,
    typeof handler
  >;
}

const NO_HEADER: RequestHeader = { clientId: "", apiVersion: 0 };

/** The socket server, as its connections see it. */
export interface ConnectionOwner extends HandlerTime {
  readonly process: Process;
  readonly ioThreads: { busyUs: number; holdUntil(timeUs: number): void };
  enqueue(connection: Connection): void;
  forget(connection: Connection): void;
}

/** The server's end of one client's socket. Handlers see it as a `Caller`. */
export class Connection implements Caller<Response>, SocketHandler<RequestFrame> {
  attachment: Attachment | null = null;
  header = NO_HEADER;
  /** The request that waits for an I/O thread. */
  request: Request | null = null;
  requestBytes = 0;
  /** The time at which the network thread has finished reading the request. */
  readUs = 0;
  /** Most connections carry one API, so its handler and its meter are kept. */
  api: Api | null = null;
  handler: Handler<Api> | undefined = undefined;
  meter: RequestMeter | null = null;
  handledUs = 0;
  serviceUs = 0;
  skipped: SkippedPolls | null = null;
  private receivedUs = 0;
  private throttleTimeUs = 0;

  constructor(
    private readonly server: ConnectionOwner,
    private readonly socket: Socket<ResponseFrame>,
    readonly thread: NetworkThread,
    readonly recordBytes: RecordBytes,
  ) {}

  get address(): string {
    return this.socket.address;
  }

  /** How long the present request has waited for its answer. Its meter will count that only when it is answered. */
  get waitedUs(): number {
    const { now } = this.server.process;
    if (this.skipped) return this.skipped.poll.isAnswered ? 0 : now - this.skipped.poll.lastRequestUs;
    return this.socket.muted ? now - this.handledUs : 0;
  }

  received(frame: RequestFrame, bytes: number): void {
    const { server, thread } = this;
    this.socket.mute();
    if (thread.backlog !== null) {
      thread.backlog.push(this.received.bind(this, frame, bytes));
      return;
    }
    const { now } = server.process;
    this.header = frame.header;
    this.request = frame.body;
    this.receivedUs = now;
    this.requestBytes = bytes;
    this.readUs = now + thread.work(now, 0, bytes);
    server.enqueue(this);
  }

  respond(response: Response, bytes = SMALL_MESSAGE_BYTES): void {
    const { thread, socket } = this;
    if (thread.backlog !== null) {
      thread.backlog.push(this.respond.bind(this, response, bytes));
      return;
    }
    const { now, sendDelayUs } = this.server.process;
    const delayUs = thread.work(now, sendDelayUs, bytes);
    socket.send({ throttleTimeUs: this.throttleTimeUs, body: response }, bytes, delayUs - sendDelayUs);
    this.readNextRequest(delayUs);
    this.measure(now + sendDelayUs, delayUs - sendDelayUs);
  }

  respondFromDisk(response: Response, bytes: number, readUs: number): void {
    const { thread } = this;
    const { process } = this.server;
    if (thread.backlog !== null) {
      thread.backlog.push(() => this.respondFromDisk(response, bytes, readUs));
      return;
    }
    thread.backlog = [() => this.respond(response, bytes)];
    thread.busyUs += Math.max(0, readUs - process.now);
    process.timer(() => thread.resume()).at(readUs);
  }

  throttle(throttleTimeUs: number): void {
    this.throttleTimeUs = throttleTimeUs;
  }

  delayResponse(throttleTimeUs: number, respond: () => void): void {
    this.postpone(throttleTimeUs);
    this.server.process.after(throttleTimeUs, respond);
  }

  waitForDisk(untilUs: number): void {
    this.server.ioThreads.holdUntil(untilUs);
    this.serviceUs = Math.max(this.serviceUs, untilUs - this.handledUs);
  }

  skipResponse(): void {
    const { now, sendDelayUs } = this.server.process;
    this.readNextRequest(sendDelayUs);
    this.measure(now + sendDelayUs, 0);
  }

  skipIdlePolls(body: Response, waitUs: number, periodUs: number): void {
    const { machine } = this.thread;
    const sendUs = networkCostUs(machine, SMALL_MESSAGE_BYTES);
    const cost = {
      readUs: networkCostUs(machine, this.requestBytes),
      handlerUs: this.serviceUs,
      waitUs,
      sendUs,
    };
    const poll = this.socket.repeatResponse(
      { throttleTimeUs: 0, body },
      SMALL_MESSAGE_BYTES,
      waitUs + sendUs,
      periodUs,
    );
    this.skipped = new SkippedPolls(poll, cost, this.server, this.thread, this.meter as RequestMeter);
  }

  resumePolls(): RepeatedPoll {
    const skipped = this.skipped as SkippedPolls;
    const { poll } = skipped;
    this.skipped = null;
    poll.cancel();
    skipped.count();
    if (poll.isAnswered) return poll;
    // The request that is waiting is now the last of the repeats.
    this.postpone(poll.lastRequestUs - this.handledUs);
    return poll;
  }

  disconnect(): void {
    this.socket.close();
    this.closed();
  }

  closed(): void {
    this.attachment?.close();
    this.server.forget(this);
  }

  /** Measures the request as if it had come this much later, so that the time counts for none of its stages. */
  private postpone(laterUs: number): void {
    this.receivedUs += laterUs;
    this.readUs += laterUs;
    this.handledUs += laterUs;
  }

  private readNextRequest(delayUs: number): void {
    if (this.throttleTimeUs === 0) this.socket.unmute(delayUs);
    else this.unmuteAfterThrottle(delayUs);
  }

  private unmuteAfterThrottle(delayUs: number): void {
    this.server.process.after(delayUs + this.throttleTimeUs, () => this.socket.unmute());
    this.throttleTimeUs = 0;
  }

  /** Splits the request's time into the stages of Kafka's RequestMetrics. */
  private measure(answeredUs: number, sendUs: number): void {
    const { meter, serviceUs } = this;
    if (meter === null) return;
    const startedUs = Math.max(this.handledUs, this.readUs);
    meter.count++;
    meter.queueUs += startedUs - this.receivedUs;
    meter.localUs += serviceUs;
    meter.remoteUs += Math.max(0, answeredUs - startedUs - serviceUs);
    meter.sendUs += sendUs;
  }
}
