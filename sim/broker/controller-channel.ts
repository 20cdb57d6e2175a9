import { entryOf } from "../kernel/collections.ts";
import type { Task } from "../kernel/task.ts";
import { MS } from "../kernel/time.ts";
import type { ControlResponse } from "../protocol/messages/control.ts";
import type { Api, Request, RequestOf, ResponseOf } from "../protocol/messages/index.ts";
import { Channel } from "../rpc/channel.ts";
import type { ChannelOptions } from "../rpc/channel-options.ts";
import type { Process } from "../world/process.ts";

const RETRY_US = 100 * MS;

type ControllerRequest = { [A in Api]: ResponseOf<A> extends ControlResponse ? RequestOf<A> : never }[Api];
type Answer<R extends Request> = ResponseOf<R["api"]> & ControlResponse;

/**
 * A broker's connection to the controller. It stays with one controller until that one refuses or times out,
 * even if the broker has since heard of another.
 */
export class ControllerChannel {
  private channel: Channel | null = null;
  /** An attempt to connect goes on after its request has timed out, and the next request waits for it. */
  private readonly channels = new Map<string, Channel>();

  /** `locate` returns the address of the node that the broker believes to be the controller. */
  constructor(
    private readonly process: Process,
    private readonly options: ChannelOptions,
    private readonly locate: () => string | null,
  ) {}

  /** Sends the request once. Returns null if no controller answered. */
  *attempt<R extends ControllerRequest>(request: R, bytes?: number): Task<Answer<R> | null> {
    const address = this.channel?.address ?? this.locate();
    if (address === null) return null;
    const channel = entryOf(this.channels, address, () => new Channel(this.process, address, this.options));
    this.channel = channel;
    const response = (yield* channel.call(request, bytes)) as Answer<R> | null;
    if (response && response.error !== "NOT_CONTROLLER") return response;
    if (this.channel === channel) this.channel = null;
    if (response) channel.disconnect();
    return null;
  }

  /** Asks once for a block of producer ids. Returns its first id, or null. */
  *allocateProducerIds(sender: { broker: number; brokerEpoch: number }): Task<number | null> {
    const response = yield* this.attempt({ api: "AllocateProducerIds", ...sender });
    return response?.error === "NONE" ? response.producerIdStart : null;
  }

  /** Begins no further attempt after this long. Returns null if no controller has answered. */
  *callFor<R extends ControllerRequest>(
    timeoutUs: number,
    request: R,
    bytes?: number,
  ): Task<Answer<R> | null> {
    const endUs = this.process.now + timeoutUs;
    for (;;) {
      const response = yield* this.attempt(request, bytes);
      if (response || this.process.now >= endUs) return response;
      yield* this.process.sleep(RETRY_US);
    }
  }

  /** Tries until a controller answers. */
  call<R extends ControllerRequest>(request: R, bytes?: number): Task<Answer<R>> {
    return this.callFor(Infinity, request, bytes) as Task<Answer<R>>;
  }
}
