import { entryOf } from "../kernel/collections.ts";
import { Queue } from "../kernel/queue.ts";
import { RecordBytes, RequestMeter, type ServerMeters } from "../protocol/facts/meters.ts";
import type { RequestFrame, ResponseFrame } from "../protocol/messages/header.ts";
import type { Api, Request } from "../protocol/messages/index.ts";
import { BROKER_PORT } from "../protocol/ports.ts";
import type { BrokerConfig } from "../protocol/settings/index.ts";
import type { Process } from "../world/process.ts";
import { ThreadPool } from "../world/thread-pool.ts";
import { buffersOf } from "./channel-options.ts";
import { Connection, type ConnectionOwner, type Handler, type Handlers } from "./connection.ts";
import { NetworkThread } from "./network-thread.ts";
import { handlerCostUs } from "./service-times.ts";

/** Kafka's SocketServer and request handler pool: network threads feed one bounded queue of requests. */
export class SocketServer implements ConnectionOwner, ServerMeters {
  readonly ioThreads: ThreadPool<Connection>;
  /** Every network thread that was ever started. Only the first `num.network.threads` get new connections. */
  readonly networkThreads: NetworkThread[];
  readonly requests = {
    Produce: new RequestMeter(),
    FetchConsumer: new RequestMeter(),
    FetchFollower: new RequestMeter(),
  };
  readonly recordBytes = new Map<string, RecordBytes>();
  handlerUs = 0;
  private readonly handlers = new Map<Api, Handler<Api>>();
  /** Requests whose network threads are blocked on the full queue. */
  private readonly blocked = new Queue<Connection>();
  readonly connections = new Set<Connection>();
  private accepted = 0;
  private resized: { atUs: number; ioUs: number; networkUs: number };

  constructor(
    readonly process: Process,
    private config: BrokerConfig,
    private readonly port = BROKER_PORT,
  ) {
    this.resized = { atUs: process.now, ioUs: 0, networkUs: 0 };
    this.networkThreads = Array.from(
      { length: config["num.network.threads"] },
      () => new NetworkThread(process.machine),
    );
    this.ioThreads = new ThreadPool(process, config["num.io.threads"], (connection) =>
      this.handle(connection),
    );
    this.serve<"ApiVersions">({ ApiVersions: (_, caller) => caller.respond({ error: "NONE" }) });
  }

  countSkippedPolls(): void {
    for (const connection of this.connections) connection.skipped?.count();
  }

  threadTime(nowUs: number): { ioUs: number; networkUs: number } {
    const { atUs, ioUs, networkUs } = this.resized;
    return {
      ioUs: ioUs + (nowUs - atUs) * this.config["num.io.threads"],
      networkUs: networkUs + (nowUs - atUs) * this.config["num.network.threads"],
    };
  }

  /** Resizes both thread pools. A network thread that is removed closes its connections. */
  reconfigure(config: BrokerConfig): void {
    const { networkThreads, process } = this;
    const wanted = config["num.network.threads"];
    this.resized = { atUs: process.now, ...this.threadTime(process.now) };
    this.config = config;
    this.ioThreads.resize(config["num.io.threads"]);
    while (networkThreads.length < wanted) networkThreads.push(new NetworkThread(process.machine));
    const removed = new Set(networkThreads.slice(wanted));
    for (const connection of [...this.connections])
      if (removed.has(connection.thread)) connection.disconnect();
  }

  /** Name the role's share of the APIs, such as `serve<BrokerApi>`, and the compiler asks for each handler. */
  serve<A extends Api>(handlers: Handlers<A>): void {
    for (const api of Object.keys(handlers) as A[]) this.handlers.set(api, handlers[api] as Handler<Api>);
  }

  listen(): void {
    const { config, networkThreads } = this;
    this.process.listen<RequestFrame, ResponseFrame>(
      this.port,
      (socket) => {
        const connection = new Connection(
          this,
          socket,
          networkThreads[this.accepted++ % this.config["num.network.threads"]],
          entryOf(this.recordBytes, socket.address, () => new RecordBytes()),
        );
        this.connections.add(connection);
        return connection;
      },
      buffersOf(config["socket.send.buffer.bytes"], config["socket.receive.buffer.bytes"]),
    );
  }

  /** Stops listening and drops every connection. */
  close(): void {
    this.process.listeners.delete(this.port);
    for (const connection of [...this.connections]) connection.disconnect();
  }

  enqueue(connection: Connection): void {
    if (this.ioThreads.queue.length < this.config["queued.max.requests"]) {
      this.ioThreads.submit(connection);
      return;
    }
    connection.thread.backlog = [];
    this.blocked.push(connection);
  }

  forget(connection: Connection): void {
    this.connections.delete(connection);
  }

  private handle(connection: Connection): void {
    const { process } = this;
    const request = connection.request as Request;
    connection.request = null;
    const serviceUs = handlerCostUs(process.machine, connection.requestBytes);
    this.ioThreads.holdUntil(process.now + serviceUs);
    this.handlerUs += serviceUs;
    if (request.api !== connection.api) {
      connection.api = request.api;
      connection.handler = this.handlers.get(request.api);
      connection.meter = this.meterOf(request);
    }
    connection.handledUs = process.now;
    connection.serviceUs = serviceUs;
    process.sendDelayUs = Math.max(0, connection.readUs - process.now) + serviceUs;
    // Kafka closes the connection on an API that it does not serve.
    if (connection.handler) connection.handler(request, connection);
    else connection.disconnect();
    process.sendDelayUs = 0;
    if (this.blocked.length > 0) this.unblock(this.blocked.shift() as Connection);
  }

  private meterOf(request: Request): RequestMeter | null {
    if (request.api !== "Fetch") return request.api === "Produce" ? this.requests.Produce : null;
    return request.params.replicaId < 0 ? this.requests.FetchConsumer : this.requests.FetchFollower;
  }

  private unblock(connection: Connection): void {
    this.ioThreads.queue.push(connection);
    connection.thread.resume();
  }
}
