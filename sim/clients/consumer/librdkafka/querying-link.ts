import { type Task, wait } from "../../../kernel/task.ts";
import { MS, SECOND } from "../../../kernel/time.ts";
import type { ErrorCode } from "../../../protocol/errors.ts";
import type { FindCoordinatorResponse } from "../../../protocol/messages/groups.ts";
import type { Channel } from "../../../rpc/channel.ts";
import { CoordinatorLink, type GroupRequest } from "../coordinator-link.ts";
import { MainThread } from "./main-thread.ts";

/** The intervals between queries while no coordinator is named, and while the named one takes no connection. */
const UNKNOWN_INTERVAL_US = 500 * MS;
const CONNECTING_INTERVAL_US = SECOND;
/** The main thread has looked at a connection this soon after another thread closed it. */
const NOTICE_US = 2 * MS;

/**
 * librdkafka's link. An error makes it ask who the coordinator is, but it keeps the connection, and the requests that
 * wait there, unless the answer is another broker.
 */
export class QueryingLink extends CoordinatorLink {
  readonly mainThread = new MainThread(this.member.context.process.now, this.readyUs);
  /** The broker that the last answer named. It becomes the coordinator once its kernel has accepted a connection. */
  private named: number | null = null;
  private askedUs = 0;

  protected override get setupShare(): number {
    return 0.45;
  }

  override forget(): void {
    this.named = null;
    // Unlike Java, it asks for metadata even when it has closed the connection itself.
    if (this.id !== null) this.member.client.connectionLost();
    super.forget();
  }

  /** Returns whether the coordinator answered. */
  refreshMetadata(): Task<boolean> {
    const { channel, member } = this;
    return wait((resume) => (channel ? member.client.askForMetadata(channel, resume) : resume(false)));
  }

  protected override refused({ api }: GroupRequest, error: ErrorCode): void {
    // Another thread closes the connection, so this commit's retry stays ahead of those of the commits behind it.
    if (api === "OffsetCommit" && error !== "REQUEST_TIMED_OUT")
      this.member.context.process.after(0, () => this.forget());
    else this.find();
  }

  /** After a timeout it connects again at once. Whether the main thread sees the gap is a race. */
  protected override lost(channel: Channel): void {
    const { client, context } = this.member;
    if (channel.failure !== "REQUEST_TIMED_OUT" || client.random.below(2) === 0) {
      this.forget();
      this.findAfter(UNKNOWN_INTERVAL_US);
      return;
    }
    client.connectionLost();
    connectAtOnce(channel);
    context.process.after(NOTICE_US, () => {
      if (channel === this.channel && !channel.isAccepted) this.forget();
    });
  }

  protected override find(): void {
    const { client, context } = this.member;
    const channel = client.leastLoaded();
    // It asks only a connected broker. The search for metadata makes that connection.
    if (channel.state !== "ready") {
      client.requestUpdate();
      this.finder.after(this.retryUs);
      return;
    }
    this.askedUs = context.process.now;
    if (this.named !== null && this.id === null) this.findAfter(CONNECTING_INTERVAL_US);
    this.ask(channel, (response) => this.answered(response));
  }

  private findAfter(intervalUs: number): void {
    const dueUs = this.askedUs + intervalUs;
    const { now } = this.member.context.process;
    this.finder.at(dueUs <= now ? now : this.mainThread.wakeUs(dueUs));
  }

  private answered(response: FindCoordinatorResponse | null): void {
    const named = response?.error === "NONE" ? response.coordinator : null;
    if (response !== null && named !== this.named) {
      this.forget();
      this.named = named;
      this.finder.cancel();
      if (named !== null) {
        connectAtOnce(this.channelTo(named));
        this.connectionChanged(this.channelTo(named));
      }
    }
    if (this.id === null && !this.finder.isSet)
      this.findAfter(this.named === null ? UNKNOWN_INTERVAL_US : CONNECTING_INTERVAL_US);
  }

  protected override connectionChanged(channel: Channel): void {
    if (this.named === null || this.id !== null || channel !== this.channelTo(this.named)) return;
    if (channel.isAccepted) this.attach(this.named);
    else channel.connect();
  }
}

function connectAtOnce(channel: Channel): void {
  channel.reconnectAtUs = 0;
  channel.connect();
}
