import type { Random } from "../kernel/random.ts";
import type { RequestHeaders } from "../protocol/messages/header.ts";
import type { ClientRules } from "../protocol/versions/index.ts";
import { DEFAULT_BUFFERS, type SocketBuffers } from "../world/socket.ts";
import type { Backoff } from "./backoff.ts";

/** How one client or broker keeps its connections. */
export interface ChannelOptions {
  headers: RequestHeaders;
  /** The default is the broker's port. */
  port?: number;
  requestTimeoutUs: number;
  reconnectBackoff: Backoff;
  /** The backoff starts over once no attempt has been made for this long after its end. By default it never does. */
  backoffLapseUs?: number;
  setupTimeout: Backoff;
  /** A client that has this asks each new connection for its API versions, and sends nothing else until it has them. */
  apiVersionsTimeoutUs?: number;
  buffers: SocketBuffers;
  /** `connections.max.idle.ms`. */
  maxIdleUs?: number;
  /** What a client does about a throttle time. Brokers are given none by each other. */
  throttling?: Pick<ClientRules, "waitsOutThrottle" | "throttleExtendsTimeout">;
  /** A request that times out fails alone, and its late response is dropped. */
  outlivesTimeouts?: boolean;
  /** A request that times out before there is a connection fails alone, and the attempt to connect goes on. */
  keepsConnecting?: boolean;
  /** When the connection ends, the latest request is the first to fail. */
  failsNewestFirst?: boolean;
  /** The random stream for the backoffs' jitter. */
  random: Random;
}

/** Socket buffers from Kafka's settings, where -1 leaves the size to the operating system. */
export function buffersOf(sendBytes: number, receiveBytes: number): SocketBuffers {
  return {
    sendBytes: sendBytes > 0 ? sendBytes : DEFAULT_BUFFERS.sendBytes,
    receiveBytes: receiveBytes > 0 ? receiveBytes : DEFAULT_BUFFERS.receiveBytes,
  };
}
