import { MS, SECOND } from "../../../kernel/time.ts";
import type { ErrorCode } from "../../../protocol/errors.ts";
import type { FindCoordinatorResponse } from "../../../protocol/messages/groups.ts";
import type { Channel } from "../../../rpc/channel.ts";
import { CoordinatorLink, type GroupRequest } from "../coordinator-link.ts";

/** The intervals between queries while no coordinator is named, and while the named one has yet to answer. */
const UNKNOWN_INTERVAL_US = 500 * MS;
const CONNECTING_INTERVAL_US = SECOND;

/**
 * librdkafka's link. An error makes it ask who the coordinator is, but it keeps the connection, and the requests that
 * wait there, unless the answer is another broker.
 */
export class QueryingLink extends CoordinatorLink {
  /** The broker that the last answer named. It becomes the coordinator once it has answered on a connection. */
  private named: number | null = null;

  override forget(): void {
    this.named = null;
    super.forget();
  }

  protected override refused({ api }: GroupRequest, error: ErrorCode): void {
    if (api === "OffsetCommit" && error !== "REQUEST_TIMED_OUT") this.forget();
    else this.find();
  }

  protected override find(): void {
    if (this.named !== null && this.id === null) this.finder.after(CONNECTING_INTERVAL_US);
    this.ask(this.member.client.leastLoaded(), (response) => this.answered(response));
  }

  private answered(response: FindCoordinatorResponse | null): void {
    const named = response?.error === "NONE" ? response.coordinator : null;
    if (response !== null && named !== this.named) {
      this.forget();
      this.named = named;
      this.finder.cancel();
      if (named !== null) {
        const channel = this.channelTo(named);
        // A newly named coordinator is tried at once.
        channel.reconnectAtUs = 0;
        this.greet(named, channel);
      }
    }
    if (this.id !== null || this.finder.isSet) return;
    this.finder.after(this.named === null ? UNKNOWN_INTERVAL_US : CONNECTING_INTERVAL_US);
  }

  /** This request stands for ApiVersions, which a frozen broker does not answer though it takes the connection. */
  private greet(broker: number, channel: Channel): void {
    if (channel.outstanding > 0) return;
    this.ask(channel, (response) => {
      if (broker !== this.named || this.id !== null) return;
      if (response === null) this.greet(broker, channel);
      else this.attach(broker);
    });
  }
}
