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
  /** The broker that the last answer named. It becomes the coordinator once its connection is ready. */
  private named: number | null = null;

  override forget(): void {
    this.named = null;
    // Unlike Java, it asks for metadata even when it has closed the connection itself.
    if (this.id !== null) this.member.client.requestUpdate();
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
        this.connectionChanged(channel);
      }
    }
    if (this.id !== null || this.finder.isSet) return;
    this.finder.after(this.named === null ? UNKNOWN_INTERVAL_US : CONNECTING_INTERVAL_US);
  }

  protected override connectionChanged(channel: Channel): void {
    if (this.named === null || this.id !== null || channel !== this.channelTo(this.named)) return;
    if (channel.state === "ready") this.attach(this.named);
    else channel.connect();
  }
}
