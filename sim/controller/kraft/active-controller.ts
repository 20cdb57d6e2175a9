import type { Timer } from "../../kernel/clock.ts";
import { Queue } from "../../kernel/queue.ts";
import type { Random } from "../../kernel/random.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import type { Metadata } from "../../protocol/metadata-log.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import type { BrokerConfig } from "../../protocol/settings/index.ts";
import type { LeaderState } from "../../raft/leader-state.ts";
import type { RaftReplica } from "../../raft/replica.ts";
import { lacksPreferredLeader } from "../elections.ts";
import { Decision } from "./decision.ts";
import { BrokerHeartbeatManager } from "./heartbeat-manager.ts";
import { electLeaderless, electPreferredLeaders } from "./replication.ts";

/** The controller's work on the quorum's leader. It acts on its own entries at once, but answers only once they are committed. */
export class ActiveController {
  readonly epoch: number;
  readonly sessions: BrokerHeartbeatManager;
  readonly random: Random;
  private readonly config: BrokerConfig;
  private metadata: Metadata;
  private readonly waiting = new Queue<{ offset: number; answer(committed: boolean): void }>();
  private readonly balancer: Timer;
  private readonly uncleanCheck: Timer;

  constructor(
    private readonly context: NodeContext,
    private readonly replica: RaftReplica,
    private readonly leaderState: LeaderState,
  ) {
    const { process, rules } = context;
    const { entries, epoch } = replica.log;
    this.epoch = epoch;
    this.config = replica.setup.config;
    this.random = process.random(`controller ${epoch}`);
    this.metadata = entries[entries.length - 1].metadata;
    // The controller of time 0 has long been active, so its periodic check may be in any phase.
    const sessionUs = this.config["broker.session.timeout.ms"] * MS;
    const sinceUs =
      process.now || (process.firstDueUs("broker-session-check", sessionUs) ?? -this.random.below(sessionUs));
    this.sessions = new BrokerHeartbeatManager(context, this.config, this.metadata, sinceUs, (work) =>
      this.decide(work),
    );
    this.balancer = process.timer(() => {
      this.decide((decision) => electPreferredLeaders(decision));
      this.planBalancing();
    });
    context.probe.expose({ kind: "leader-balancer", node: process.name, timer: this.balancer });
    this.planBalancing();
    this.uncleanCheck = process.every(this.config["unclean.leader.election.interval.ms"] * MS, () =>
      this.decide((decision) => electLeaderless(decision, "unclean-election")),
    );
    if (!rules.kraftUncleanElection) this.uncleanCheck.cancel();
  }

  decide<Result>(work: (decision: Decision) => Result): Result {
    const decision = new Decision(this.context, this.config, this.metadata, this.leaderState.nextOffset);
    const result = work(decision);
    const entry = decision.toEntry(this.epoch);
    if (entry) {
      this.metadata = entry.metadata;
      this.leaderState.append(entry);
      if (entry.partitions.length > 0) this.planBalancing(entry.partitions);
    }
    return result;
  }

  /** Calls back when all that it has decided so far is committed, or when it is deposed. */
  whenCommitted(answer: (committed: boolean) => void): void {
    this.waiting.push({ offset: this.leaderState.nextOffset, answer });
    this.committed();
  }

  committed(): void {
    const { waiting, replica } = this;
    while (waiting.length > 0 && waiting.at(0).offset <= replica.highWatermark) waiting.shift()?.answer(true);
  }

  close(): void {
    this.sessions.close();
    this.balancer.cancel();
    this.uncleanCheck.cancel();
    for (const { answer } of this.waiting.drain()) answer(false);
  }

  /** KRaft has no imbalance threshold. It checks on a fixed period, or before 4.0 one period after an imbalance arises. */
  private planBalancing(changed?: readonly PartitionState[]): void {
    const { config, balancer } = this;
    if (balancer.isSet || !config["auto.leader.rebalance.enable"]) return;
    if (
      this.context.rules.kraftPeriodicChecks ||
      (changed ?? this.metadata.image.states()).some(lacksPreferredLeader)
    ) {
      balancer.after(config["leader.imbalance.check.interval.seconds"] * SECOND);
    }
  }
}
