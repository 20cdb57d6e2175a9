import type { Timer } from "../../kernel/clock.ts";
import { type RunningTask, spawn, type Task, type TaskQueue } from "../../kernel/task.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { LogManager } from "../../log/log-manager.ts";
import type { ClusterImage, PartitionState } from "../../protocol/cluster-image.ts";
import type { BrokerPhase } from "../../protocol/facts/control.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import { BROKER_IDS, BrokerZnode } from "../../protocol/znodes.ts";
import { connectToZooKeeper } from "../../protocol/zookeeper-session.ts";
import { drawPace, handoverWork } from "../../rpc/service-times.ts";
import type { SocketServer } from "../../rpc/socket-server.ts";
import type { Program } from "../../world/supervisor.ts";
import type { SessionListener, ZooKeeperClient } from "../../zookeeper/client.ts";
import type { Session } from "../../zookeeper/znode.ts";
import { Broker, type BrokerSetup } from "../broker.ts";
import { serveControlRequests } from "./control-requests.ts";
import { ZooKeeperLink } from "./link.ts";

/** The time from a starting broker's registration until it accepts connections. */
const LAST_STEPS_US = 150 * MS;
/** A stopping broker waits for each of its threads in turn, and closes its session last. */
const THREADS_STOP_US = 700 * MS;
/** One whose start failed has started few of them. */
const FAILED_START_STOP_US = 210 * MS;
/** The time from the ControlledShutdown response until the broker stops reading requests. */
const LAST_ANSWERS_US = 40 * MS;
/** A thread that waits for throttled requests looks this often whether it should end. */
const QUOTA_POLL_US = SECOND;

/** The controller that runs in this broker's process, and shares its ZooKeeper session. */
export interface Candidate {
  resume(image: ClusterImage): void;
  runForController(): void;
  withdraw(): void;
}

/** What a broker that is already up at time 0 knows. */
export interface WarmStart {
  session: Session;
  image: ClusterImage;
  hosted: readonly PartitionState[];
}

export interface ZooKeeperBrokerSetup extends BrokerSetup {
  logs: LogManager;
  servers: readonly string[];
  warm: WarmStart | null;
  candidate(zooKeeper: ZooKeeperClient, server: SocketServer): Candidate;
}

/** A broker's start and stop in ZooKeeper mode. Losing its session never makes it give up a partition. */
export class ZooKeeperBroker implements Program, SessionListener {
  private readonly zooKeeper: ZooKeeperClient;
  private readonly link: ZooKeeperLink;
  readonly broker: Broker;
  private readonly candidate: Candidate;
  private readonly stateChanges: TaskQueue;
  private readonly connectTimeout: Timer;
  private phase: BrokerPhase = "connecting";
  private isServing = false;
  private starting: RunningTask | null = null;

  constructor(
    private readonly context: NodeContext,
    private readonly setup: ZooKeeperBrokerSetup,
  ) {
    const { config, servers, warm } = setup;
    const timeoutUs = config["zookeeper.session.timeout.ms"] * MS;
    this.zooKeeper = connectToZooKeeper(
      context,
      { servers, timeoutUs, resumed: warm?.session ?? null },
      this,
    );
    this.link = new ZooKeeperLink(context, setup, this.zooKeeper, () => this.broker);
    this.broker = new Broker(context, setup, setup.logs, this.link);
    this.stateChanges = serveControlRequests(this.broker, this.link);
    this.candidate = setup.candidate(this.zooKeeper, this.broker.server);
    this.connectTimeout = context.process.timer(() =>
      context.process.exit("it could not connect to ZooKeeper in time"),
    );
    if (!warm) {
      this.enter("connecting");
      this.connectTimeout.after(config["zookeeper.connection.timeout.ms"] * MS);
      return;
    }
    this.link.epochs.controllerEpoch = 1;
    this.broker.updateMetadata(warm.image);
    this.broker.replicas.applyStates(warm.hosted);
    this.serve();
    this.candidate.resume(warm.image);
  }

  started(): void {
    this.connectTimeout.cancel();
    if (this.phase === "connecting") this.starting = spawn(this.startUp());
    else if (this.phase === "shutting-down" ? this.isServing : this.phase !== "recovering")
      this.starting = spawn(this.register());
  }

  expired(): void {
    if (this.phase === "registering") this.starting?.cancel();
    if (this.phase === "registered") this.enter("registering");
    this.candidate.withdraw();
    this.link.sessionExpired();
  }

  shutDown(): void {
    this.starting?.cancel();
    this.connectTimeout.cancel();
    if (this.phase !== "shutting-down") spawn(this.stop("stopped"));
  }

  private *startUp(): Task {
    this.enter("recovering");
    yield* this.broker.recoverLogs();
    yield* this.register();
  }

  private *register(): Task {
    const { process, probe, rules } = this.context;
    const { id, rack, config } = this.setup;
    // A broker that is stopping renews an expired session and its registration like any other.
    const isStopping = this.phase === "shutting-down";
    if (!isStopping) this.enter("registering");
    for (;;) {
      const data = new BrokerZnode(process.name, rack, process.now, rules);
      const [result] = yield* this.zooKeeper.write([
        [{ op: "create", path: `${BROKER_IDS}/${id}`, data, mode: "ephemeral" }],
      ]);
      if (!result.error) {
        this.link.epochs.brokerEpoch = result.zxid;
        break;
      }
      if (isStopping) return;
      if (!rules.registrationWaitsForOldSession) {
        spawn(this.stop("its previous session still holds its registration (NodeExists)"));
        return;
      }
      yield* process.sleep(config["zookeeper.session.timeout.ms"] * MS);
    }
    probe.event({ type: "broker-registered", node: process.name });
    this.candidate.runForController();
    if (!this.isServing && rules.recordBatches && !rules.controllerAllocatesProducerIds)
      this.broker.producerIds.requestBlock();
    if (!this.isServing && !rules.listensBeforeRegistering) yield* handoverWork(process, LAST_STEPS_US);
    if (!isStopping) this.serve();
  }

  private serve(): void {
    this.enter("registered");
    this.isServing = true;
    this.broker.server.listen();
  }

  private *stop(reason: string): Task {
    const { process, rules } = this.context;
    const hasLoadedLogs = this.phase !== "connecting" && this.phase !== "recovering";
    this.enter("shutting-down");
    this.broker.replicas.startsFetchers = false;
    if (this.isServing && this.setup.config["controlled.shutdown.enable"])
      yield* this.link.controlledShutdown();
    yield* handoverWork(process, LAST_ANSWERS_US);
    this.broker.server.close();
    yield* this.stateChanges.drained();
    if (rules.waitsForIdleFetchers) yield* this.broker.replicas.fetchers.finishAll();
    if (hasLoadedLogs) yield* this.broker.close();
    if (rules.quotaThreadsStop === "before-session") yield* this.stopQuotaThreads();
    const threadsUs = this.isServing ? THREADS_STOP_US : FAILED_START_STOP_US;
    yield* handoverWork(process, threadsUs * drawPace(process.random("stopping")));
    this.candidate.withdraw();
    yield* this.zooKeeper.close();
    if (rules.quotaThreadsStop === "after-session") yield* this.stopQuotaThreads();
    process.exit(reason);
  }

  /** They started together, so when one has ended, the next has either just begun a new wait or is about to end its own. */
  private *stopQuotaThreads(): Task {
    const { process, rules } = this.context;
    const random = process.random("quota threads");
    yield* process.sleep(random.below(QUOTA_POLL_US));
    for (let thread = 1; thread < Number(rules.quotaThreads); thread++)
      yield* process.sleep(random.below(2) * QUOTA_POLL_US);
  }

  private enter(phase: BrokerPhase): void {
    const { probe, process } = this.context;
    this.phase = phase;
    probe.state({ type: "broker-phase", node: process.name, phase });
  }
}
