import { spawn, type Task } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import type { AdminApis } from "../../protocol/messages/admin.ts";
import type { Api, KRaftControllerApi, RequestOf, ResponseOf } from "../../protocol/messages/index.ts";
import type { MetadataEntry } from "../../protocol/metadata-log.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import { CONTROLLER_PORT } from "../../protocol/ports.ts";
import { isOlder } from "../../protocol/versions/index.ts";
import type { QuorumSetup, RaftReplica } from "../../raft/replica.ts";
import { Voter, type VoterListener } from "../../raft/voter.ts";
import { Channel } from "../../rpc/channel.ts";
import { adminHandlers, type Handler } from "../../rpc/connection.ts";
import { SocketServer } from "../../rpc/socket-server.ts";
import type { Program } from "../../world/supervisor.ts";
import { ActiveController } from "./active-controller.ts";
import { administer } from "./administration.ts";
import type { Decision } from "./decision.ts";
import { registerController } from "./features.ts";
import { REFUSED_HEARTBEAT } from "./heartbeat-manager.ts";
import { allocateProducerIds } from "./producer-ids.ts";
import { alterPartitions } from "./replication.ts";

/** Long enough for a leader's resignation to reach the others, and for it to vote for its successor. */
const STOP_US = 200 * MS;

const REGISTRATION_RETRY_US = 100 * MS;

/** What voters report to the observer. It never affects them. */
export interface QuorumProbe {
  elected(node: string, epoch: number): void;
  deposed(node: string): void;
  /** This node takes `entries` up to `highWatermark` for committed. */
  committed(node: string, entries: readonly MetadataEntry[], highWatermark: number): void;
}

/** A KRaft controller's process: a voter, which is the active controller while it leads. */
export class QuorumController implements Program, VoterListener {
  private readonly server: SocketServer;
  private readonly voter: Voter;
  private active: ActiveController | null = null;
  private isRegistering = false;

  constructor(
    private readonly context: NodeContext,
    private readonly setup: QuorumSetup,
    private readonly monitor: QuorumProbe,
  ) {
    this.server = new SocketServer(context.process, setup.config, CONTROLLER_PORT);
    this.voter = new Voter(context, setup, this.server, this);
    const error = "NOT_CONTROLLER";
    const register = this.handler<"BrokerRegistration">(
      { error, brokerEpoch: -1 },
      (decision, request, { sessions }) => sessions.register(decision, request),
    );
    this.server.serve<KRaftControllerApi>({
      BrokerRegistration: (request, caller) => {
        this.active?.sessions.fenceIfSilent(request.broker);
        register(request, caller);
      },
      BrokerHeartbeat: this.handler<"BrokerHeartbeat">(
        { error, ...REFUSED_HEARTBEAT },
        (decision, request, { sessions }) => sessions.heartbeat(decision, request),
      ),
      ControllerRegistration: this.handler<"ControllerRegistration">({ error }, (decision, request) => {
        registerController(decision, request);
        return { error: "NONE" };
      }),
      AllocateProducerIds: this.handler<"AllocateProducerIds">(
        { error, producerIdStart: -1 },
        allocateProducerIds,
      ),
      AlterPartition: this.handler<"AlterPartition">({ error, results: [] }, alterPartitions),
      ...adminHandlers(
        this.handler<keyof AdminApis>({ error }, (decision, request, { random }) => ({
          error: administer(decision, request, random),
        })),
      ),
    });
    this.server.listen();
    this.voter.start();
    if (setup.warm) this.committed();
  }

  /** The broker of a combined node reads the metadata log from here, and does not fetch a copy of its own. */
  get replica(): RaftReplica {
    return this.voter.replica;
  }

  shutDown(): void {
    spawn(this.stop());
  }

  private *stop(): Task {
    const { process } = this.context;
    yield* this.voter.handOver();
    yield* process.sleep(STOP_US);
    process.exit("stopped");
  }

  elected(): void {
    this.monitor.elected(this.context.process.name, this.voter.replica.log.epoch);
  }

  deposed(): void {
    const { active } = this;
    const { probe, process } = this.context;
    this.monitor.deposed(process.name);
    if (!active) return;
    this.active = null;
    active.close();
    probe.event({ type: "controller-resigned", node: process.name });
    probe.state({ type: "controller-role", node: process.name, role: "none", epoch: active.epoch });
  }

  committed(): void {
    const { probe, process } = this.context;
    const { replica, leaderState } = this.voter;
    // Only once an entry of its own epoch is committed does a leader know that its whole log is.
    if (leaderState && !this.active) {
      this.active = new ActiveController(this.context, replica, leaderState);
      const { epoch } = this.active;
      if (leaderState.startOffset > 0 || !replica.setup.warm)
        probe.event({ type: "controller-elected", node: process.name, epoch });
      probe.state({ type: "controller-role", node: process.name, role: "active", epoch });
    }
    this.monitor.committed(process.name, replica.log.entries, replica.highWatermark);
    this.active?.committed();
    if (!this.isRegistering && !this.isRegistered()) spawn(this.register());
  }

  private isRegistered(): boolean {
    return this.replica.metadata.controllers.get(this.context.process.name) === this.setup.release;
  }

  /** Tells the active controller its release (KIP-919). Kafka does so at every start, and the model only on a change. */
  private *register(): Task {
    const { process } = this.context;
    const { log, release } = this.setup;
    this.isRegistering = true;
    while (!this.isRegistered()) {
      const { metadataVersion } = this.replica.metadata.features;
      if (isOlder(release, metadataVersion))
        process.exit(`Kafka ${release} cannot read metadata version ${metadataVersion}`);
      else if (log.leader !== null) {
        const channel = new Channel(process, log.leader, this.replica.channelOptions);
        yield* channel.call({ api: "ControllerRegistration", controller: process.name, release });
        channel.disconnect();
      }
      yield* process.sleep(REGISTRATION_RETRY_US);
    }
    this.isRegistering = false;
  }

  private handler<A extends Api>(
    refusal: ResponseOf<A>,
    work: (decision: Decision, request: RequestOf<A>, active: ActiveController) => ResponseOf<A>,
  ): Handler<A> {
    return (request, caller) => {
      const { active } = this;
      if (!active) return caller.respond(refusal);
      const response = active.decide((decision) => work(decision, request, active));
      active.whenCommitted((committed) => caller.respond(committed ? response : refusal));
    };
  }
}
