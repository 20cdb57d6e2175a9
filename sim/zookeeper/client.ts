import type { Timer } from "../kernel/clock.ts";
import { Queue } from "../kernel/queue.ts";
import type { Random } from "../kernel/random.ts";
import { type Task, wait } from "../kernel/task.ts";
import { MS, SECOND } from "../kernel/time.ts";
import type { Process } from "../world/process.ts";
import type { Socket, SocketHandler } from "../world/socket.ts";
import { serverAddress } from "./ensemble.ts";
import {
  type ClientRequest,
  type ClientResponse,
  HEADER_BYTES,
  type Multi,
  type MultiResult,
  type ReadResult,
  type Watch,
  ZNODE_BYTES,
} from "./messages.ts";
import { NO_SESSION, type Session, type Znode } from "./znode.ts";

// ClientCnxn's and StaticHostProvider's constants.
const MAX_PING_GAP_US = 10 * SECOND;
const CLEANUP_US = 100 * MS;
const MAX_RECONNECT_SLEEP_US = SECOND;
const FULL_CIRCLE_SLEEP_US = SECOND;

export interface SessionListener {
  /** A new session is open: the first, or the one that replaces an expired one. */
  started(): void;
  /** The session's ephemeral znodes and watches are gone, and its waiting requests will never be answered. */
  expired(): void;
}

/** What a client reports to the observer. */
export interface ClientProbe {
  connectedTo(server: string | null): void;
  watchChanged(watch: Watch, state: "set" | "fired" | "dropped"): void;
}

export interface ClientOptions {
  servers: readonly string[];
  timeoutUs: number;
  probe: ClientProbe;
  /** A session that is already open, as at time 0. */
  resumed: Session | null;
}

interface Call {
  request: ClientRequest;
  done(result: ReadResult | readonly MultiResult[]): void;
}

/**
 * A session, with the retries that Kafka wraps around it. Requests that a lost connection leaves unanswered
 * are sent again.
 */
export class ZooKeeperClient implements SocketHandler<ClientResponse> {
  session = NO_SESSION;
  isConnected = false;
  private timeoutUs: number;
  private lastZxid = 0;
  private socket: Socket<ClientRequest> | null = null;
  private readonly random: Random;
  private readonly servers: readonly string[];
  private server: number;
  /** Where the search for a server began. */
  private lastGoodServer: number;
  private readonly calls = new Queue<Call>();
  private readonly watches = new Map<string, Watch & { existed: boolean; fire(): void }>();
  private readonly connector: Timer;
  private readonly readTimeout: Timer;
  private readonly pinger: Timer;
  /** A resumed session is part of the way through its ping interval. */
  private firstPingUs: number | undefined;
  private onClosed: (() => void) | null = null;

  constructor(
    private readonly process: Process,
    private readonly options: ClientOptions,
    private readonly listener: SessionListener,
  ) {
    this.random = process.random("zookeeper");
    this.servers = this.random.shuffled(options.servers);
    this.session = options.resumed?.id ?? NO_SESSION;
    this.timeoutUs = options.resumed?.timeoutUs ?? options.timeoutUs;
    this.server = this.lastGoodServer = Math.max(
      0,
      this.servers.indexOf(process.startingState?.zooKeeperServer ?? ""),
    );
    if (options.resumed)
      this.firstPingUs =
        process.firstDueUs("zookeeper-ping", this.pingIntervalUs) ??
        this.pingIntervalUs * (1 - this.random.next());
    this.connector = process.after(0, () => this.connect());
    this.readTimeout = process.timer(() => this.closed());
    this.pinger = process.timer(() => this.send({ api: "ZkPing" }));
  }

  *read(paths: readonly string[]): Task<readonly (Znode | undefined)[]> {
    return (yield* this.query(paths, "data")).znodes;
  }

  /** `watcher` is called once, when the znode is next created, changed or deleted. */
  *get(path: string, watcher?: () => void): Task<Znode | undefined> {
    return (yield* this.query([path], "data", watcher)).znodes[0];
  }

  *children(path: string, watcher?: () => void): Task<readonly string[]> {
    return (yield* this.query([path], "children", watcher)).children;
  }

  *write(multis: readonly Multi[]): Task<MultiResult[]> {
    const request = { api: "ZkWrite", multis } as const;
    const results = [...(yield* wait<readonly MultiResult[]>((done) => this.call({ request, done })))];
    for (const [index, result] of results.entries()) {
      // A write that was sent twice fails the second time. It counts as a success if the znode holds its own data.
      const operation = result.error && multis[index][result.failed];
      if (!operation || !("data" in operation) || operation.data === null) continue;
      const znode = yield* this.get(operation.path);
      if (znode?.data === operation.data) results[index] = { error: null, zxid: znode.mzxid };
    }
    return results;
  }

  /** Registers a watch without a request, for a session that is already open at time 0. */
  assumeWatch(watch: Watch, fire: () => void): void {
    this.addWatch(watch, true, fire);
  }

  /** Ends the session, if a server can be told. Otherwise the session is left to expire. */
  close(): Task {
    return wait((resume) => {
      this.onClosed = resume;
      this.calls.drain();
      this.dropWatches();
      if (this.isConnected) this.send({ api: "ZkClose" });
      else this.closed();
    });
  }

  connected(): void {
    const { session, lastZxid, options } = this;
    this.socket?.send({ api: "ZkConnect", session, timeoutUs: options.timeoutUs, lastZxid }, HEADER_BYTES);
  }

  received(response: ClientResponse): void {
    if (response.api === "ZkExpired") {
      this.expire();
      return;
    }
    if (response.api === "ZkConnected") this.timeoutUs = response.timeoutUs;
    // The client gives up on a silent server while a third of the session timeout is left to find another.
    this.readTimeout.after((2 * this.timeoutUs) / 3);
    if (response.api === "ZkConnected") {
      this.resume(response.session);
    } else if (response.api === "ZkReply") {
      this.lastZxid = response.zxid;
      this.calls.shift()?.done(response.result);
    } else if (response.api === "ZkWatchEvent") {
      const watch = this.watches.get(keyOf(response));
      if (!watch) return;
      this.watches.delete(keyOf(watch));
      this.options.probe.watchChanged(watch, "fired");
      watch.fire();
    }
  }

  closed(): void {
    this.disconnect();
    if (this.onClosed) {
      this.onClosed();
      return;
    }
    this.server = (this.server + 1) % this.servers.length;
    const circleUs = this.server === this.lastGoodServer ? FULL_CIRCLE_SLEEP_US : 0;
    this.connector.after(CLEANUP_US + circleUs + this.random.below(MAX_RECONNECT_SLEEP_US));
  }

  private query(paths: readonly string[], on: Watch["on"], watcher?: () => void): Task<ReadResult> {
    return wait((resume) =>
      this.call({
        request: { api: "ZkRead", paths, on, watch: watcher !== undefined },
        done: (result: ReadResult) => {
          if (watcher) this.addWatch({ path: paths[0], on }, result.znodes[0] !== undefined, watcher);
          resume(result);
        },
      }),
    );
  }

  private call(call: Call): void {
    if (this.onClosed) return;
    this.calls.push(call);
    if (this.isConnected) this.send(call.request);
  }

  private send(request: ClientRequest): void {
    const bytes = HEADER_BYTES + (request.api === "ZkWrite" ? request.multis.length * ZNODE_BYTES : 0);
    this.socket?.send(request, bytes);
    this.pinger.after(this.firstPingUs ?? this.pingIntervalUs);
    this.firstPingUs = undefined;
  }

  private get pingIntervalUs(): number {
    return Math.min(this.timeoutUs / 3, MAX_PING_GAP_US);
  }

  private connect(): void {
    this.socket = this.process.connect(serverAddress(this.servers[this.server]), this);
    this.readTimeout.after(this.timeoutUs / this.servers.length);
  }

  private resume(session: number): void {
    const isNew = session !== this.session;
    this.session = session;
    this.isConnected = true;
    this.lastGoodServer = this.server;
    this.options.probe.connectedTo(this.servers[this.server]);
    const watches = [...this.watches.values()].map(({ path, on, existed }) => ({ path, on, existed }));
    this.send({ api: "ZkSetWatches", sinceZxid: this.lastZxid, watches });
    for (const { request } of this.calls.toArray()) this.send(request);
    if (isNew) this.listener.started();
  }

  private expire(): void {
    this.disconnect();
    this.session = NO_SESSION;
    this.lastZxid = 0;
    this.calls.drain();
    this.dropWatches();
    this.connector.after(CLEANUP_US);
    this.listener.expired();
  }

  private disconnect(): void {
    if (this.isConnected) this.options.probe.connectedTo(null);
    this.isConnected = false;
    this.socket?.close();
    this.socket = null;
    for (const timer of [this.connector, this.readTimeout, this.pinger]) timer.cancel();
  }

  private addWatch(watch: Watch, existed: boolean, fire: () => void): void {
    if (!this.watches.has(keyOf(watch))) this.options.probe.watchChanged(watch, "set");
    this.watches.set(keyOf(watch), { ...watch, existed, fire });
  }

  private dropWatches(): void {
    for (const watch of this.watches.values()) this.options.probe.watchChanged(watch, "dropped");
    this.watches.clear();
  }
}

function keyOf({ path, on }: Watch): string {
  return `${on} ${path}`;
}
