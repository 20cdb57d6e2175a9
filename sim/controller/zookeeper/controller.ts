import type { Timer } from "../../kernel/clock.ts";
import { Queue } from "../../kernel/queue.ts";
import type { Random } from "../../kernel/random.ts";
import { type RunningTask, spawn, type Task } from "../../kernel/task.ts";
import { SECOND } from "../../kernel/time.ts";
import type { ClusterImage } from "../../protocol/cluster-image.ts";
import type { AdminApis } from "../../protocol/messages/admin.ts";
import type { Api, RequestOf, ResponseOf, ZooKeeperControllerApi } from "../../protocol/messages/index.ts";
import { claimBlockInZooKeeper } from "../../protocol/producer-ids.ts";
import {
  BROKER_IDS,
  CONTROLLER,
  CONTROLLER_EPOCH,
  ControllerZnode,
  EpochZnode,
  ISR_CHANGES,
  LOG_DIR_EVENTS,
} from "../../protocol/znodes.ts";
import { adminHandlers, type Handler } from "../../rpc/connection.ts";
import { drawPace, handoverWork } from "../../rpc/service-times.ts";
import type { SocketServer } from "../../rpc/socket-server.ts";
import type { ZooKeeperClient } from "../../zookeeper/client.ts";
import { ActiveController, type ControllerSetup } from "./active-controller.ts";
import { administer } from "./administration.ts";
import { CONTROLLER_COST } from "./costs.ts";
import { load, takeOver } from "./failover.ts";
import { alterPartitions, followIsrNotifications } from "./isr-updates.ts";
import { failReplicas, followLogDirEvents } from "./log-directories.ts";
import { followBrokers, shutDownBroker } from "./membership.ts";
import { type ControllerEpoch, MetadataStore } from "./metadata-store.ts";
import { balanceLeaders } from "./transitions.ts";

/** The epoch of the controller that is active at time 0. */
export const FIRST_CONTROLLER_EPOCH: ControllerEpoch = { epoch: 1, epochVersion: 1 };

const FIRST_BALANCE_CHECK_US = 5 * SECOND;

/** Kafka drops these from the queue without an answer, so their senders wait out the whole request timeout. */
const UNANSWERED_IF_PREEMPTED: readonly Api[] = ["AlterPartition", "AllocateProducerIds"];

interface ControllerEvent {
  run(): Task;
  /** The controller resigned before it was done. */
  abandon?(): void;
  /** It was still in the queue when the session ended. */
  preempt?(): void;
}

/** Every broker runs one of these, and the one that creates /controller becomes active. It handles one event at a time. */
export class KafkaController {
  private active: ActiveController | null = null;
  private readonly events = new Queue<ControllerEvent>();
  private current: { event: ControllerEvent; task: RunningTask } | null = null;
  private readonly balancer: Timer;
  /** Null until this process has raced for /controller. */
  private racePace: Random | null = null;

  constructor(
    private readonly setup: ControllerSetup,
    private readonly zooKeeper: ZooKeeperClient,
    server: SocketServer,
  ) {
    this.balancer = setup.context.process.timer(() => {
      this.balancer.after(setup.config["leader.imbalance.check.interval.seconds"] * SECOND);
      this.active?.schedule(balanceLeaders);
    });
    setup.context.probe.expose({
      kind: "leader-balancer",
      node: setup.context.process.name,
      timer: this.balancer,
    });
    const error = "NOT_CONTROLLER";
    server.serve<ZooKeeperControllerApi>({
      AlterPartition: this.handler<"AlterPartition">({ error, results: [] }, alterPartitions),
      AllocateProducerIds: this.handler<"AllocateProducerIds">(
        { error, producerIdStart: -1 },
        function* (_, { broker }) {
          return { error: "NONE", producerIdStart: yield* claimBlockInZooKeeper(zooKeeper, broker) };
        },
      ),
      ControlledShutdown: this.handler<"ControlledShutdown">({ error, remaining: 0 }, shutDownBroker),
      ...adminHandlers(
        this.handler<keyof AdminApis>({ error }, function* (active, request) {
          // The metadata version is a line in each broker's settings file here.
          if (request.api === "UpdateFeatures") return { error: "INVALID_REQUEST" };
          return { error: yield* administer(active, request) };
        }),
      ),
    });
  }

  /** Sets the watches of time 0, and becomes active if this broker is the first controller. */
  resume(image: ClusterImage): void {
    const { zooKeeper, setup } = this;
    zooKeeper.assumeWatch({ path: CONTROLLER, on: "data" }, () => this.runForController());
    if (image.controllerId !== setup.id) return;
    const active = this.becomeActive(FIRST_CONTROLLER_EPOCH);
    active.image = image;
    const { rules } = setup.context;
    const follow = (path: string, work: (active: ActiveController) => Task) =>
      zooKeeper.assumeWatch({ path, on: "children" }, () => active.schedule(work));
    follow(BROKER_IDS, followBrokers);
    if (rules.isrChangeNotifications) follow(ISR_CHANGES, followIsrNotifications);
    if (rules.survivesLogDirFailure) follow(LOG_DIR_EVENTS, followLogDirEvents);
    this.activate(active);
  }

  /** Watches /controller, and races for it whenever it is vacant. */
  runForController(): void {
    this.enqueue({ run: () => this.elect() });
  }

  /** Drops whatever it was doing, as when its session has expired or its broker stops. */
  withdraw(): void {
    for (const event of this.events.drain()) event.preempt?.();
    this.abandonEvents();
  }

  private abandonEvents(): void {
    const abandoned = [this.current?.event, ...this.events.drain()];
    this.current?.task.cancel();
    this.current = null;
    this.resign();
    for (const event of abandoned) event?.abandon?.();
  }

  private *elect(): Task {
    const { zooKeeper } = this;
    const { process, probe } = this.setup.context;
    const holder = yield* zooKeeper.get(CONTROLLER, () => this.runForController());
    if (holder?.ephemeralOwner !== zooKeeper.session) this.resign();
    if (holder) return;

    const { firstRaceUs, laterRaceUs } = CONTROLLER_COST;
    const raceUs = this.racePace ? laterRaceUs : firstRaceUs;
    this.racePace ??= process.random("races");
    yield* handoverWork(process, raceUs * drawPace(this.racePace));
    const last = yield* zooKeeper.get(CONTROLLER_EPOCH);
    const epoch = last ? (last.data as EpochZnode).epoch + 1 : FIRST_CONTROLLER_EPOCH.epoch;
    const raised = { path: CONTROLLER_EPOCH, data: new EpochZnode(epoch) };
    const [{ error }] = yield* zooKeeper.write([
      [
        {
          op: "create",
          path: CONTROLLER,
          data: new ControllerZnode(this.setup.id, process.now),
          mode: "ephemeral",
        },
        last ? { op: "set", ...raised, version: last.version } : { op: "create", ...raised },
      ],
    ]);
    if (error) return;

    const active = this.becomeActive({ epoch, epochVersion: last ? last.version + 1 : 0 });
    probe.event({ type: "controller-elected", node: process.name, epoch });
    this.reportRole("loading", active);
    yield* load(active);
    yield* takeOver(active);
    this.activate(active);
  }

  private becomeActive(elected: ControllerEpoch): ActiveController {
    const store = new MetadataStore(this.zooKeeper, elected, this.setup.context.rules, () => {
      this.abandonEvents();
      this.runForController();
    });
    const schedule = (work: (active: ActiveController) => Task) =>
      this.enqueue({ run: () => this.whileActive(active, work) });
    const active: ActiveController = new ActiveController(
      this.setup,
      elected.epoch,
      store,
      schedule,
      failReplicas,
    );
    this.active = active;
    return active;
  }

  private *whileActive(active: ActiveController, work: (active: ActiveController) => Task): Task {
    if (active === this.active) yield* work(active);
  }

  private activate(active: ActiveController): void {
    this.reportRole("active", active);
    if (this.setup.config["auto.leader.rebalance.enable"]) this.balancer.after(FIRST_BALANCE_CHECK_US);
  }

  private resign(): void {
    const { active } = this;
    const { probe, process } = this.setup.context;
    if (!active) return;
    active.close();
    this.active = null;
    this.balancer.cancel();
    probe.event({ type: "controller-resigned", node: process.name });
    this.reportRole("none", active);
  }

  private reportRole(role: "none" | "loading" | "active", { epoch }: ActiveController): void {
    const { probe, process } = this.setup.context;
    probe.state({ type: "controller-role", node: process.name, role, epoch });
  }

  private handler<A extends Api>(
    refusal: ResponseOf<A>,
    work: (active: ActiveController, request: RequestOf<A>) => Task<ResponseOf<A>>,
  ): Handler<A> {
    const answer = (request: RequestOf<A>) => this.active && work(this.active, request);
    return (request, caller) =>
      this.enqueue({
        *run() {
          const task = answer(request);
          caller.respond(task ? yield* task : refusal);
        },
        abandon: () => caller.respond(refusal),
        preempt: () => UNANSWERED_IF_PREEMPTED.includes(request.api) || caller.respond(refusal),
      });
  }

  private enqueue(event: ControllerEvent): void {
    this.events.push(event);
    if (!this.current) this.startNext();
  }

  private startNext(): void {
    const event = this.events.shift();
    this.current = event ? { event, task: spawn(this.handle(event)) } : null;
  }

  private *handle(event: ControllerEvent): Task {
    yield* this.setup.context.process.sleep(CONTROLLER_COST.eventUs);
    yield* event.run();
    this.startNext();
  }
}
