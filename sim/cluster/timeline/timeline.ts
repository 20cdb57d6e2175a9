import type { AdminTask } from "../../clients/admin/admin.ts";
import type { Clock, Timer } from "../../kernel/clock.ts";
import { spawn, type Task } from "../../kernel/task.ts";
import { SECOND } from "../../kernel/time.ts";
import type { Observer } from "../../observe/observer.ts";
import { isPlainFault } from "../../protocol/faults.ts";
import { isOlder, type Release } from "../../protocol/versions/index.ts";
import type { Action, RollingRestart } from "../../scenario/plan/actions.ts";
import type { ClusterPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Group, KafkaCluster } from "../nodes/kafka-cluster.ts";
import { type Node, type Nodes, namesOf } from "../nodes/nodes.ts";
import type { ProducerNode } from "../nodes/producer-node.ts";
import { Skipped } from "../skipped.ts";
import { Faults } from "./faults.ts";
import { offsetsToCommit, partitionsOf, refuseOtherProtocol } from "./group-actions.ts";
import { type RestartProgress, rollingRestart, whatIsLeftOf } from "./rolling-restart.ts";
import { stepsOf } from "./steps.ts";
import { TargetFinder } from "./targets.ts";

type Undo = (() => void) | null;

const PLAIN_RESTART: RollingRestart = {
  do: "rolling-restart",
  target: ["brokers"],
  how: "stop",
  release: null,
  downtimeUs: 5 * SECOND,
  waitUs: null,
};

/** Plays a scenario's actions, each at its time. */
export class Timeline {
  /** The operator's commands that the cluster has yet to answer, by their place in the timeline. */
  readonly awaitingAnswer = new Set<number>();
  private readonly faults: Faults;
  private readonly undos = new Map<number, Undo>();
  private readonly timerInTurn: ReturnType<Clock["reserveTurns"]>;
  private timers: Timer[] = [];
  private readonly rollingRestarts: RestartProgress[] = [];

  constructor(
    private readonly nodes: Nodes,
    private readonly clusters: readonly KafkaCluster[],
    private readonly observer: Observer,
    /** How many actions it may ever be given. */
    mostActions: number,
  ) {
    this.faults = new Faults(nodes, clusters);
    this.timerInTurn = nodes.world.clock.reserveTurns(2 * mostActions);
  }

  /** A later call replaces the actions from the present on. They play just as if they had been there from the start. */
  schedule(actions: readonly Action[]): void {
    const { clock } = this.nodes.world;
    const { undos } = this;
    for (const timer of this.timers) timer.cancel();
    this.timers = [];
    for (const [turn, { atUs, index, isEnd }] of stepsOf(actions).entries()) {
      if (atUs < clock.now) continue;
      const play = () =>
        isEnd ? undos.get(index)?.() : undos.set(index, this.tryPlay(actions[index], index));
      this.timers.push(this.timerInTurn(turn, atUs, play));
    }
  }

  /** At the end of the run: a test must not pass because its fault never happened. */
  skipTheRest(actions: readonly Action[]): void {
    for (const [index, action] of actions.entries()) {
      if (action.atUs >= this.nodes.world.clock.now) this.skip(action, index, "the run ends before its time");
    }
  }

  /** A clause for each rolling restart that is still under way. */
  unfinishedRestarts(): string[] {
    return this.rollingRestarts.flatMap((progress) => whatIsLeftOf(progress, this.observer) ?? []);
  }

  private tryPlay(action: Action, index: number): Undo {
    try {
      return this.play(action, index);
    } catch (error) {
      if (!(error instanceof Skipped)) throw error;
      this.skip(action, index, error.message);
      return null;
    }
  }

  private play(action: Action, index: number): Undo {
    const { faults, clusters, observer } = this;
    const { probe } = this.nodes;
    const subject = clusters.find(({ plan }) => plan.prefix === action.cluster) as KafkaCluster;
    const targets = new TargetFinder(this.nodes, subject, clusters, observer);
    const state = (...nodes: Pick<Node, "name">[]) => {
      const played = { action: index, do: action.do, nodes: namesOf(nodes), from: [] };
      probe.event({ type: "action", ...played });
      return played;
    };
    const administerIn = (cluster: KafkaCluster, task: AdminTask, ...nodes: Node[]) => {
      state(...nodes);
      this.awaitingAnswer.add(index);
      cluster.administer(task, (error) => {
        this.awaitingAnswer.delete(index);
        if (error !== null) this.skip(action, index, error);
      });
      return null;
    };
    const administer = (task: AdminTask, ...nodes: Node[]) => administerIn(subject, task, ...nodes);

    if (isPlainFault(action)) return faults.play(action, index, targets.find(action.target), []);
    switch (action.do) {
      case "fail-disk":
      case "start":
      case "slow":
      case "heal":
        return faults.play(action, index, targets.find(action.target ?? []), []);
      case "cut":
        return faults.play(action, index, targets.find(action.target), targets.find(action.from));
      case "rolling-restart":
        spawn(this.restartInTurn(action, index, targets.find(action.target)));
        return null;
      case "set-metadata-version": {
        if (subject.plan.quorum.mode === "kraft") return administer(action);
        const brokers = targets.find(["brokers"]);
        const { metadataVersion } = action.features;
        const behind = brokers.find(({ release }) => isOlder(release, metadataVersion));
        if (behind)
          throw new Skipped(`${behind.name} is still on Kafka ${behind.release}, and would not start`);
        if (this.unfinishedRestarts().length > 0) throw new Skipped("a rolling restart is still under way");
        state();
        if (metadataVersion !== subject.interBrokerVersion)
          spawn(this.raiseInterBrokerVersion(subject, metadataVersion, index, brokers));
        return null;
      }
      case "produce":
        if (!this.producer(action.producer).produce(action))
          throw new Skipped(`${action.producer} is not running`);
        state({ name: action.producer });
        return null;
      case "set-rate": {
        const played = state({ name: action.producer });
        const undo = this.producer(action.producer).setRate(action.rate);
        return () => {
          probe.event({ type: "action-undone", ...played });
          undo();
        };
      }
      case "add-producer": {
        const [cluster, plan] = this.listed(({ producers }) => producers, action.producer);
        const added = cluster.addProducer(plan);
        state(...added);
        for (const { supervisor } of added) supervisor.boot(false);
        return null;
      }
      case "add-group": {
        const [cluster, plan] = this.listed(({ groups }) => groups, action.group);
        state(...Array.from({ length: plan.consumers }, (_, index) => ({ name: `${plan.name}-${index}` })));
        cluster.addGroup(plan);
        return null;
      }
      case "add-consumer": {
        const [cluster, group] = this.group(action.group);
        const node = cluster.addConsumer(group, action);
        refuseOtherProtocol(group, node, this.nodes);
        state(node);
        node.supervisor.boot(false);
        return null;
      }
      case "reset-offsets":
      case "delete-offsets": {
        const [cluster] = this.group(action.group);
        const partitions = partitionsOf(action, cluster.catalog, observer);
        if (action.do === "delete-offsets") return administerIn(cluster, { ...action, partitions });
        const offsets = offsetsToCommit(action, partitions, observer);
        return administerIn(cluster, { do: action.do, group: action.group, offsets });
      }
      case "delete-group":
        return administerIn(this.group(action.group)[0], action);
      case "seek":
        state(...targets.find([`group:${action.group}`]));
        this.group(action.group)[1].members.seek(action.to);
        return null;
      case "add-broker": {
        const node = subject.addBroker(action.broker);
        state(node);
        node.supervisor.start();
        return null;
      }
      case "set-config": {
        if (!("target" in action)) return administer(action);
        const brokers = targets.find(action.target).filter(({ roles }) => roles.includes("broker"));
        // Ids repeat from cluster to cluster, so the subject's controller would change a broker of its own.
        const foreign = brokers.find(({ catalog }) => catalog !== subject.catalog);
        if (foreign)
          throw new Skipped(`${foreign.name} is in another cluster. Give it an entry with that "cluster"`);
        return administer(
          { do: "set-config", brokers: brokers.map(({ id = -1 }) => id), config: action.config },
          ...brokers,
        );
      }
      default:
        return administer(action);
    }
  }

  private restartInTurn(step: RollingRestart, index: number, targets: Node[]): Task {
    const { nodes, faults, observer } = this;
    const progress = { nodes: targets, restarted: 0, isDone: false };
    this.rollingRestarts.push(progress);
    return rollingRestart(step, index, progress, { nodes, faults, observer });
  }

  /** Under ZooKeeper the version is a line in each broker's settings file, so it takes a rolling restart. */
  private *raiseInterBrokerVersion(cluster: KafkaCluster, to: Release, index: number, brokers: Node[]): Task {
    const from = cluster.interBrokerVersion;
    cluster.interBrokerVersion = to;
    yield* this.restartInTurn(PLAIN_RESTART, index, brokers);
    const node = brokers[brokers.length - 1].name;
    this.nodes.probe.event({ type: "metadata-version-changed", node, from, to, minIsr: null });
  }

  private skip(action: Action, index: number, reason: string): void {
    this.nodes.probe.event({ type: "action-skipped", action: index, do: action.do, reason });
  }

  /** Finds a client that the plan lists, and its cluster. */
  private listed<Client extends { name: string }>(
    clientsOf: (plan: ClusterPlan) => Client[],
    name: string,
  ): [KafkaCluster, Client] {
    const find = ({ plan }: KafkaCluster) => clientsOf(plan).find((client) => client.name === name);
    const cluster = this.clusters.find(find) as KafkaCluster;
    return [cluster, find(cluster) as Client];
  }

  private producer(name: string): ProducerNode {
    return this.clusters.flatMap(({ producers }) => producers.get(name) ?? [])[0];
  }

  private group(name: string): [KafkaCluster, Group] {
    const cluster = this.clusters.find(({ groups }) => groups.has(name)) as KafkaCluster;
    return [cluster, cluster.groups.get(name) as Group];
  }
}
