import { MS } from "../kernel/time.ts";
import { RequestHeaders } from "../protocol/messages/header.ts";
import type { BrokerConfig } from "../protocol/settings/index.ts";
import type { Process } from "../world/process.ts";
import { DEFAULT_BUFFERS } from "../world/socket.ts";
import { Backoff } from "./backoff.ts";
import type { ChannelOptions } from "./channel-options.ts";

/** The defaults of `socket.connection.setup.timeout.ms` and its maximum. */
const SETUP_TIMEOUT = new Backoff(10_000, 30_000);

/**
 * Options for a connection between a controller and a broker. There is no reconnect backoff, since callers
 * have their own.
 */
export function controllerChannelOptions(
  process: Process,
  config: BrokerConfig,
  purpose: string,
): ChannelOptions {
  return {
    headers: new RequestHeaders(process.name),
    requestTimeoutUs: config["controller.socket.timeout.ms"] * MS,
    reconnectBackoff: new Backoff(0),
    setupTimeout: SETUP_TIMEOUT,
    keepsConnecting: true,
    buffers: DEFAULT_BUFFERS,
    random: process.random(purpose),
  };
}
