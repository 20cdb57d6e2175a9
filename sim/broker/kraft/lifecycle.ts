import type { Timer } from "../../kernel/clock.ts";
import { type RunningTask, spawn, type Task, wait } from "../../kernel/task.ts";
import { MS, NEVER, SECOND } from "../../kernel/time.ts";
import type { LogManager } from "../../log/log-manager.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import type { BrokerPhase } from "../../protocol/facts/control.ts";
import type { BrokerHeartbeatResponse } from "../../protocol/messages/quorum.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import type { QuorumSetup } from "../../raft/replica.ts";
import { Backoff } from "../../rpc/backoff.ts";
import { handoverWork } from "../../rpc/service-times.ts";
import type { Program } from "../../world/supervisor.ts";
import type { Broker, BrokerSetup } from "../broker.ts";
import type { ControllerChannel } from "../controller-channel.ts";
import { KRaftLink, type LocalVoter } from "./link.ts";

const CATCH_UP_POLL_US = 10 * MS;
/** A stopping broker that is told to wait asks again after this long, and from then on at its usual interval. */
const FIRST_HANDOVER_POLL_US = 50 * MS;
const FIRST_RETRY_MS = 100;
const MAX_HANDOVER_US = 300 * SECOND;
/** From taking up its replicas until it has published the first metadata to all of its parts. */
const FIRST_PUBLISH_US = 600 * MS;
/** From then, if it has registered and caught up, until it asks to be unfenced. */
const LAST_STEPS_US = 30 * MS;
/** From being unfenced until it answers its first client. It takes up its leaderships meanwhile. */
const OPENING_US = 60 * MS;
/** A stopping broker waits for each of its threads in turn. */
const THREADS_STOP_US = 500 * MS;

export interface KRaftBrokerSetup extends BrokerSetup, QuorumSetup {
  logs: LogManager;
  voter: LocalVoter | null;
  /** Its replicas at time 0. */
  hosted: readonly PartitionState[];
}

/** A broker's life in KRaft mode. It registers fenced, and is unfenced once it has caught up and loaded its logs. */
export class KRaftBroker implements Program {
  private readonly link: KRaftLink;
  private readonly controller: ControllerChannel;
  private readonly timeoutUs: number;
  private readonly backoff: Backoff;
  private phase: BrokerPhase = "registering";
  private wantFence: boolean;
  private hasLoadedLogs: boolean;
  private isCaughtUp = false;
  private readonly starting: RunningTask[] = [];
  private readonly heartbeatTimer: Timer;
  private isHeartbeatInFlight = false;
  /** Something changed while a heartbeat was in flight, so the next one is sent at once. */
  private isNextHeartbeatDue = false;
  /** Replaces the interval after the next answer. */
  private earlyHeartbeatUs: number | null = null;
  private failures = 0;
  private onHeartbeat: ((response: BrokerHeartbeatResponse) => void) | null = null;
  private readonly failedDirectory: Timer;

  constructor(
    private readonly context: NodeContext,
    private readonly setup: KRaftBrokerSetup,
  ) {
    const { process } = context;
    const { config, warm } = setup;
    const { "broker.session.timeout.ms": sessionMs, "broker.heartbeat.interval.ms": intervalMs } = config;
    const { heartbeatRetriesByInterval } = context.rules;
    this.timeoutUs = (heartbeatRetriesByInterval ? intervalMs : sessionMs / 2) * MS;
    this.link = new KRaftLink(context, setup, () => this.reportFailedDirectory());
    this.controller = this.link.newChannel("heartbeat", this.timeoutUs);
    this.backoff = heartbeatRetriesByInterval
      ? new Backoff(intervalMs)
      : new Backoff(FIRST_RETRY_MS, sessionMs);
    this.heartbeatTimer = process.timer(() => spawn(this.sendHeartbeat()));
    this.failedDirectory = process.timer(() =>
      process.exit("it could not report a failed log directory in time"),
    );
    this.wantFence = !warm;
    this.hasLoadedLogs = warm;
    if (!warm) {
      this.starting.push(spawn(this.register()), spawn(this.startUp()));
      return;
    }
    this.link.publisher.start(setup.hosted);
    this.serve();
    const intervalUs = intervalMs * MS;
    this.heartbeatTimer.after(
      process.firstDueUs("broker-heartbeat", intervalUs) ?? this.link.replica.random.below(intervalUs),
    );
  }

  get broker(): Broker {
    return this.link.broker;
  }

  shutDown(): void {
    for (const task of this.starting) task.cancel();
    spawn(this.stop());
  }

  private *startUp(): Task {
    const { link } = this;
    const { process, rules } = this.context;
    if (rules.loadsLogsWhileRegistering) {
      this.enter("connecting");
      yield* link.publisher.awaitMetadata();
    } else yield* this.catchUp();
    this.enter("recovering");
    yield* link.broker.recoverLogs();
    this.hasLoadedLogs = true;
    // A new quorum leader may report less than the last process acted on, and those entries are not published again.
    yield* link.publisher.awaitMetadata(link.replica.log.publishedOffset);
    link.publisher.start();
    yield* handoverWork(process, FIRST_PUBLISH_US);
    yield* this.catchUp();
    yield* handoverWork(process, LAST_STEPS_US);
    this.wantFence = false;
    this.heartbeatNow();
    yield* this.heartbeatWhere(({ isFenced }) => !isFenced);
    yield* handoverWork(process, OPENING_US);
    this.serve();
  }

  /** It is refused while the session of its previous process lasts. */
  private *register(): Task {
    const { process } = this.context;
    const { id: broker, rack, release, config, logs } = this.setup;
    const timeout = process.after(config["initial.broker.registration.timeout.ms"] * MS, () =>
      process.exit("it could not register with the controller in time"),
    );
    const identity = {
      broker,
      rack,
      release,
      incarnation: process.incarnation,
      previousEpoch: logs.cleanShutdownEpoch,
    };
    for (let refusals = 0; ; refusals++) {
      const response = yield* this.controller.callFor(this.timeoutUs, {
        api: "BrokerRegistration",
        ...identity,
      });
      if (response) this.link.brokerEpoch = response.brokerEpoch;
      if (response?.error === "NONE") break;
      if (response?.error === "UNSUPPORTED_VERSION")
        process.exit(`Kafka ${release} does not support the cluster's metadata version`);
      yield* process.sleep(this.backoff.delayUs(refusals, this.link.replica.random));
    }
    timeout.cancel();
    this.heartbeatNow();
  }

  private serve(): void {
    this.enter("registered");
    this.link.broker.server.listen();
  }

  private *stop(): Task {
    const { process } = this.context;
    const { link } = this;
    const isControlled = this.phase === "registered" && this.setup.config["controlled.shutdown.enable"];
    this.enter("shutting-down");
    if (isControlled) {
      link.publisher.isShuttingDown = true;
      this.earlyHeartbeatUs = FIRST_HANDOVER_POLL_US;
      this.heartbeatNow();
      yield* this.heartbeatWhere(({ shouldShutDown }) => shouldShutDown, MAX_HANDOVER_US);
    }
    this.heartbeatTimer.cancel();
    link.broker.server.close();
    if (this.hasLoadedLogs) yield* link.broker.close(link.brokerEpoch);
    yield* handoverWork(process, THREADS_STOP_US);
    // A combined node stops its controller last, since the broker may need it to hand over.
    if (this.setup.voter) this.setup.voter.shutDown();
    else process.exit("stopped");
  }

  /** Waits until the controller says that the broker has read its own registration. */
  private *catchUp(): Task {
    if (this.isCaughtUp) return;
    this.enter("registering");
    yield* this.heartbeatWhere(({ isCaughtUp }) => isCaughtUp);
  }

  private heartbeatWhere(test: (response: BrokerHeartbeatResponse) => boolean, timeoutUs = NEVER): Task {
    return wait((resume) => {
      this.context.process.after(timeoutUs, resume);
      this.onHeartbeat = (response) => test(response) && resume();
    });
  }

  private reportFailedDirectory(): void {
    this.failedDirectory.noLaterThan(
      this.context.process.now + this.setup.config["log.dir.failure.timeout.ms"] * MS,
    );
    this.heartbeatNow();
  }

  private heartbeatNow(): void {
    if (this.isHeartbeatInFlight) this.isNextHeartbeatDue = true;
    else this.heartbeatTimer.after(0);
  }

  private *sendHeartbeat(): Task {
    const { link, setup, wantFence } = this;
    const { brokerEpoch, replica, unreported } = link;
    const offline = [...unreported];
    this.isHeartbeatInFlight = true;
    this.isNextHeartbeatDue = false;
    const response = yield* this.controller.callFor(this.timeoutUs, {
      api: "BrokerHeartbeat",
      broker: setup.id,
      brokerEpoch,
      offset: link.publisher.appliedOffset,
      wantFence,
      wantShutDown: link.publisher.isShuttingDown,
      offline,
    });
    this.isHeartbeatInFlight = false;
    if (response?.error !== "NONE") {
      this.heartbeatTimer.after(this.backoff.delayUs(this.failures++, replica.random));
      return;
    }
    this.failures = 0;
    this.isCaughtUp = response.isCaughtUp;
    for (const tp of offline) unreported.delete(tp);
    if (unreported.size === 0) this.failedDirectory.cancel();
    const intervalUs = response.isCaughtUp
      ? (this.earlyHeartbeatUs ?? setup.config["broker.heartbeat.interval.ms"] * MS)
      : CATCH_UP_POLL_US;
    this.earlyHeartbeatUs = null;
    this.heartbeatTimer.after(this.isNextHeartbeatDue || offline.length > 0 ? 0 : intervalUs);
    this.onHeartbeat?.(response);
  }

  private enter(phase: BrokerPhase): void {
    const { probe, process } = this.context;
    this.phase = phase;
    probe.state({ type: "broker-phase", node: process.name, phase });
  }
}
