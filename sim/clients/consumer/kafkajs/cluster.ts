import { type Task, wait } from "../../../kernel/task.ts";
import { MS } from "../../../kernel/time.ts";
import { ClusterImage } from "../../../protocol/cluster-image.ts";
import type { RequestOf, ResponseOf } from "../../../protocol/messages/index.ts";
import type { Channel } from "../../../rpc/channel.ts";
import { retryWaitUs } from "../../retry-wait.ts";
import { CoordinatorLink, type GroupRequest } from "../coordinator-link.ts";
import { type Failure, meansNoConnection, SharedStep, whyUnanswered } from "./failure.ts";

/**
 * What a kafkajs consumer knows of its cluster. It learns nothing by itself: it asks for metadata after certain errors,
 * and for its coordinator when it joins. That coordinator shares the connection on which it asks.
 */
export class KafkajsCluster extends CoordinatorLink {
  image = ClusterImage.EMPTY;
  /** The brokers of `image`, without those that have closed a connection since. A change makes a new array. */
  brokers: readonly number[] = [];
  /** Why the latest request to the coordinator had no response, or null if it had one. */
  unanswered: Failure | null = null;
  readonly refreshMetadata = new SharedStep(() => this.refresh());
  private expiresUs = 0;
  private inFlight = 0;
  private onAllAnswered: (() => void) | null = null;
  private onMetadata: ((isAnswered: boolean) => void) | null = null;
  private readonly patience = this.member.context.process.timer(() => this.onMetadata?.(false));

  *refreshIfExpired(): Task<Failure> {
    return this.member.context.process.now < this.expiresUs ? "NONE" : yield* this.refreshMetadata.run();
  }

  metadataUpdated(): void {
    this.onMetadata?.(true);
  }

  removeBroker(broker: number): void {
    this.brokers = this.brokers.filter((id) => id !== broker);
    this.expiresUs = 0;
  }

  disconnect(): void {
    this.forget();
    this.expiresUs = 0;
    this.member.client.disconnect();
  }

  /** It asks the brokers in a random order. Each gets all of the retries while it says that there is no coordinator. */
  *findCoordinator(): Task<Failure> {
    const { client, setup, context } = this.member;
    const request: RequestOf<"FindCoordinator"> = {
      api: "FindCoordinator",
      keyType: "group",
      key: setup.group,
    };
    for (const broker of client.random.shuffled(this.brokers)) {
      const channel = client.channel(broker);
      for (let failures = 0; failures <= setup.config.retries; failures++) {
        if (failures > 0)
          yield* context.process.sleep(retryWaitUs(setup.config, failures - 1, client.random));
        const wasReady = channel.state === "ready";
        const response = yield* channel.call(request);
        if (response?.error === "NONE") {
          this.attach(response.coordinator);
          return "NONE";
        }
        if (response) continue;
        const failure = whyUnanswered(channel, wasReady, context.process.now);
        if (meansNoConnection(failure)) return failure;
        break;
      }
    }
    return "COORDINATOR_NOT_FOUND";
  }

  /** It takes a broker as its coordinator only once it has connected to it. */
  returnTo(coordinator: number | null): void {
    if (coordinator !== null && coordinator !== this.id) this.attach(coordinator);
  }

  /** It closes its connection to the coordinator only when no request is in flight there. */
  *allAnswered(): Task {
    if (this.inFlight === 0) return;
    yield* wait((resume) => {
      this.onAllAnswered = resume;
    });
  }

  override send<R extends GroupRequest>(
    request: R,
    done: (response: ResponseOf<R["api"]> | null) => void,
    timeoutUs?: number,
  ): void {
    const { channel } = this;
    const wasReady = channel?.state === "ready";
    const answered = (response: ResponseOf<R["api"]> | null) => {
      const { now } = this.member.context.process;
      this.unanswered = response || !channel ? null : whyUnanswered(channel, wasReady, now);
      this.inFlight--;
      done(response);
      if (this.inFlight === 0) this.onAllAnswered?.();
    };
    this.inFlight++;
    super.send(request, answered, timeoutUs);
  }

  protected override get setupShare(): number {
    return 0.7;
  }

  protected override find(): void {}
  protected override refused(): void {}

  protected override channelTo(broker: number): Channel {
    return this.member.client.channel(broker);
  }

  private *refresh(): Task<Failure> {
    const { client, setup, context } = this.member;
    const { config } = setup;
    const channel = client.leastLoaded();
    const failure = yield* channel.state === "ready" ? this.askUntilLed(channel) : this.connectAndAsk();
    if (failure !== "NONE") return failure;
    this.image = client.image;
    this.expiresUs = context.process.now + config["metadata.max.age.ms"] * MS;
    const { brokers } = this.image;
    if (brokers.size !== this.brokers.length || this.brokers.some((id) => !brokers.has(id)))
      this.brokers = [...brokers.keys()];
    return "NONE";
  }

  /** A response in which one of its partitions has no leader costs a retry, which goes to the same broker. */
  private *askUntilLed(channel: Channel): Task<Failure> {
    const { client, setup, context } = this.member;
    for (let failures = 0; ; failures++) {
      const wasReady = channel.state === "ready";
      const isAnswered = yield* wait<boolean>((resume) => client.askForMetadata(channel, resume));
      if (!isAnswered) return whyUnanswered(channel, wasReady, context.process.now);
      if (!client.wasRefused) return "NONE";
      if (failures >= setup.config.retries) return "RETRIES_EXCEEDED";
      yield* context.process.sleep(retryWaitUs(setup.config, failures, client.random));
    }
  }

  private *connectAndAsk(): Task<Failure> {
    const { client, setup, context } = this.member;
    const { now } = context.process;
    client.requestUpdate();
    if (yield* this.metadataBy(now + setup.config.retryBudgetMs * MS)) return "NONE";
    if (client.wasRefused) return "RETRIES_EXCEEDED";
    return (yield* this.metadataBy(now + setup.config["request.timeout.ms"] * MS))
      ? "NONE"
      : "REQUEST_TIMED_OUT";
  }

  private *metadataBy(deadlineUs: number): Task<boolean> {
    this.patience.at(deadlineUs);
    const isAnswered = yield* wait<boolean>((resume) => {
      this.onMetadata = resume;
    });
    this.onMetadata = null;
    this.patience.cancel();
    return isAnswered;
  }
}
