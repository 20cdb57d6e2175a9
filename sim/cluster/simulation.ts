import { Observer } from "../observe/observer.ts";
import type { Figures, Outcome } from "../observe/outcome.ts";
import { InvariantError } from "../observe/view/invariants.ts";
import type { Plan } from "../scenario/plan/plan.ts";
import { World } from "../world/world.ts";
import { refuseIfTooLarge, stopWhenOutOfMemory } from "./memory/limit.ts";
import { KafkaCluster } from "./nodes/kafka-cluster.ts";
import { kraftPlane } from "./nodes/kraft-plane.ts";
import { MirrorNodes } from "./nodes/mirror-nodes.ts";
import { Nodes } from "./nodes/nodes.ts";
import { zooKeeperPlane } from "./nodes/zookeeper-plane.ts";
import { SkipAhead } from "./skip-ahead/skip-ahead.ts";
import { Timeline } from "./timeline/timeline.ts";
import { type Judgement, judged } from "./verdict.ts";

export type Listener = Parameters<Observer["subscribe"]>[0];

/** Plays a plan to its end. If skipping leaves an expectation undecided, it plays the plan again, exactly. */
export function decided(plan: Plan, start = (each: Plan) => new Simulation(each)): Outcome {
  const { outcome, needsExactRun } = start(plan).judge();
  return needsExactRun ? start({ ...plan, exact: true }).finish() : outcome;
}

/** One run of a plan. */
export class Simulation {
  readonly world: World;
  readonly observer: Observer;
  readonly skipAhead: SkipAhead;
  /** A run that is to end with `figures` needs no metrics, which are a large part of a quiet run's work. */
  takesSamples = true;
  private readonly clusters: KafkaCluster[];
  private readonly timeline: Timeline;

  /** `listener` hears everything, from the state at time 0 on. A run that is to go on with more actions says how many in all. */
  constructor(
    readonly plan: Plan,
    listener?: Listener,
    mostActions = plan.timeline.length,
  ) {
    const plannedBytes = refuseIfTooLarge(plan);
    this.world = new World(plan);
    this.observer = new Observer(plan, this.world.clock);
    stopWhenOutOfMemory(this.observer.clusterView, plannedBytes);
    if (listener) this.observer.subscribe(listener);
    const nodes = new Nodes(this.world, this.observer);
    // Skipping looks ahead at the timeline, so that must be complete.
    const exact = plan.exact || mostActions > plan.timeline.length;
    this.skipAhead = new SkipAhead(
      { ...plan, exact },
      nodes,
      this.observer,
      () => this.unfinishedRestarts().length > 0,
    );
    this.clusters = plan.clusters.map((cluster) => {
      const plane = cluster.quorum.mode === "zookeeper" ? zooKeeperPlane : kraftPlane;
      return new KafkaCluster(cluster, plan, nodes, this.observer, plane);
    });
    this.startMirrors();
    this.timeline = new Timeline(nodes, this.clusters, this.observer, mostActions);
    this.timeline.schedule(plan.timeline);
  }

  /** Running in slices changes nothing. */
  runUntil(timeUs: number): void {
    this.runOn(Math.min(timeUs, this.plan.durationUs));
  }

  /** As `runUntil`, and past the plan's duration too. */
  runOn(endUs: number): void {
    const { observer, skipAhead } = this;
    const { clock } = this.world;
    const nextStopUs = () => Math.min(observer.nextSampleUs, skipAhead.lookUs);
    for (let stopUs = nextStopUs(); stopUs <= endUs; stopUs = nextStopUs()) {
      clock.runUntil(stopUs);
      if (stopUs === skipAhead.lookUs) skipAhead.look();
      if (stopUs === observer.nextSampleUs) {
        if (this.takesSamples) observer.sample();
        else observer.skipSample();
      }
      // In a cluster with very many partitions, a few timers can take much memory.
      clock.checkUsage?.();
    }
    if (endUs > clock.now) clock.runUntil(endUs);
  }

  /**
   * Goes on under a plan that differs from this run's only from the present on: in its actions, its duration,
   * and the plain producers and groups that those actions add. The nodes then do what they would in a run of
   * that plan, but the report is not that run's.
   */
  continueWith(next: Plan): void {
    const { plan } = this;
    for (const [index, { producers, groups }] of next.clusters.entries())
      Object.assign(plan.clusters[index], { producers, groups });
    Object.assign(plan, { timeline: next.timeline, durationUs: next.durationUs });
    this.observer.clientsAdded();
    this.timeline.schedule(plan.timeline);
  }

  /**
   * Becomes the run of a plan that has another fault in place of one that is still to come, with that run's very report.
   * Returns false, and changes nothing, if that run would have differed by now.
   */
  replan(next: Plan): boolean {
    const { plan } = this;
    const { now } = this.world.clock;
    const pastOf = ({ timeline }: Plan) => JSON.stringify(timeline.map((each) => each.atUs < now && each));
    if (pastOf(next) !== pastOf(plan) || !this.skipAhead.replan(plan, next)) return false;
    Object.assign(plan, next, { clusters: plan.clusters });
    this.timeline.schedule(plan.timeline);
    return true;
  }

  /** Makes the present the end of the run. */
  endNow(): void {
    this.plan.durationUs = this.world.clock.now;
  }

  /** Whether the cluster has yet to answer this action of the timeline, which an operator's tool sent. */
  awaitsAnswer(action: number): boolean {
    return this.timeline.awaitingAnswer.has(action);
  }

  /** A clause for each rolling restart that is still under way. */
  unfinishedRestarts(): string[] {
    return this.timeline.unfinishedRestarts();
  }

  /** Runs to the end, and judges the run. */
  finish(): Outcome {
    return this.judge().outcome;
  }

  /** As `finish`, and says whether an exact run would decide more. */
  judge(): Judgement {
    this.end();
    const outcome = this.observer.finish(this.timeline.unfinishedRestarts());
    outcome.report.skippedAhead = this.skipAhead.skipped;
    return judged(this.plan, outcome);
  }

  /** Runs to the end, and audits the run without explaining it. */
  figures(): Figures {
    this.end();
    return this.observer.figures();
  }

  private end(): void {
    this.runUntil(this.plan.durationUs);
    if (this.world.clock.isSkippingAhead) throw new InvariantError("The run ended in a skipped stretch.");
    this.timeline.skipTheRest(this.plan.timeline);
    for (const { producers } of this.clusters)
      for (const producer of producers.values()) producer.stopOffering();
  }

  private startMirrors(): void {
    const clusterAt = (prefix: string) =>
      this.clusters.find(({ plan }) => plan.prefix === prefix) as KafkaCluster;
    for (const source of this.clusters) {
      for (const group of source.plan.groups) {
        const { mirror } = group;
        if (!mirror) continue;
        source.addGroup(group, {
          members: new MirrorNodes(group, mirror, source, clusterAt(mirror.target)),
          site: clusterAt(mirror.site).site,
        });
      }
    }
  }
}
