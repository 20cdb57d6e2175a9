// A run that goes on while its scenario grows. It does just what a later replay of that scenario does.

import { Simulation } from "../cluster/simulation.ts";
import { entryOf } from "../kernel/collections.ts";
import { MS } from "../kernel/time.ts";
import type { Listener, Observer } from "../observe/observer.ts";
import { type DescribedCluster, stateOfRun } from "../observe/tables/from-observer.ts";
import type { SendError } from "../protocol/errors.ts";
import type { ConsumerView } from "../protocol/facts/groups.ts";
import type { RecordBatch } from "../protocol/records.ts";
import type { Action } from "../scenario/plan/actions.ts";
import type { ClusterPlan } from "../scenario/plan/cluster-plan.ts";
import type { Plan } from "../scenario/plan/plan.ts";
import { planParsed } from "../scenario/plan/planner.ts";
import { limits } from "../scenario/schema/limits.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import type { ParsedEntry } from "../scenario/schema/timeline.ts";
import { parseShape } from "../scenario/schema/validate.ts";
import type { ProcessState } from "../world/supervisor.ts";
import { type LiveAction, lastingBeyond, withAction } from "./edits.ts";

/** How often a wait looks whether it is over. */
const STEP_MS = 10;

/** What a consumer that the timeline added has done. */
export interface Reading {
  /** Each with the count of the records before it. */
  batches: { batch: RecordBatch; before: number }[];
  count: number;
  /** When it started, or last received a record. */
  heardMs: number;
  positions: ConsumerView["positions"];
}

export interface SendFailure {
  error: SendError;
  count: number;
  batch: RecordBatch | null;
}

export class LiveRun {
  readonly readings = new Map<string, Reading>();
  readonly sendFailures = new Map<string, SendFailure[]>();
  /** Why each action that was skipped was, by its place in the plan's timeline. */
  readonly skipped = new Map<number, string>();
  private simulation: Simulation;
  /** The timeline as far as it has been parsed. It only grows, and parsing all of it for each action would be slow. */
  private entries: ParsedEntry[] = [];

  /** Throws a ScenarioError if the scenario is not valid. */
  constructor(public scenario: Scenario) {
    this.simulation = this.start(this.planOf(scenario));
  }

  /** What is due at this very time has yet to happen. It is always a whole number. */
  get nowMs(): number {
    return this.simulation.world.clock.now / MS;
  }

  get plan(): Plan {
    return this.simulation.plan;
  }

  /** The console talks to the scenario's own cluster. */
  get cluster(): ClusterPlan {
    return this.plan.clusters[0];
  }

  get observer(): Observer {
    return this.simulation.observer;
  }

  get metadata() {
    return this.observer.clusterView.allMetadata[0];
  }

  stateOf(node: string): ProcessState | undefined {
    return this.observer.clusterView.topology.nodes.get(node)?.state;
  }

  describe(withInternalTopics = false): DescribedCluster {
    return stateOfRun(this.observer, this.metadata, { withInternalTopics });
  }

  /** The actions that have been carried out by now. */
  played(): Action[] {
    return this.plan.timeline.filter(({ atUs }, index) => atUs < this.nowMs * MS && !this.skipped.has(index));
  }

  /** Adds actions at the present time, and returns the last one's place in the timeline. A ScenarioError changes nothing. */
  act(...actions: LiveAction[]): number {
    const scenario = actions.reduce((grown, action) => withAction(grown, this.nowMs, action), this.scenario);
    this.adopt(
      scenario,
      actions.some((action) => changesSetup(action, this.plan)),
    );
    const last = (scenario.timeline?.length ?? 0) - 1;
    return this.plan.timeline.findLastIndex(({ entry }) => entry === last);
  }

  /** Adds an action, and waits for the cluster's answer. Returns why it was refused, or null. */
  ask(...actions: LiveAction[]): string | null {
    const index = this.act(...actions);
    do this.runTo(this.nowMs + STEP_MS);
    while (this.simulation.awaitsAnswer(index));
    return this.skipped.get(index) ?? null;
  }

  runTo(timeMs: number): void {
    if (timeMs <= this.nowMs) return;
    const scenario = lastingBeyond(this.scenario, timeMs);
    if (scenario !== this.scenario) this.adopt(scenario, false);
    // The time series are left unsampled, since nobody reads them and a session has no end.
    this.simulation.world.clock.runUntil(Math.ceil(timeMs) * MS);
  }

  /** Returns false if it has not come true within this long. */
  waitFor(isDone: () => boolean, longestMs: number): boolean {
    const deadlineMs = this.nowMs + longestMs;
    while (!isDone()) {
      if (this.nowMs >= deadlineMs) return false;
      this.runTo(Math.min(deadlineMs, this.nowMs + STEP_MS));
    }
    return true;
  }

  private adopt(scenario: Scenario, replays: boolean): void {
    const plan = this.planOf(scenario);
    const { nowMs } = this;
    this.scenario = scenario;
    if (!replays) this.simulation.continueWith(plan);
    else {
      this.simulation = this.start(plan);
      this.runTo(nowMs);
    }
  }

  private planOf(scenario: Scenario): Plan {
    const parsed = parseShape({ ...scenario, timeline: scenario.timeline?.slice(this.entries.length) });
    const timeline = [...this.entries, ...parsed.timeline];
    const plan = planParsed({ ...parsed, timeline });
    this.entries = timeline;
    return plan;
  }

  private start(plan: Plan): Simulation {
    const { readings, sendFailures, skipped } = this;
    for (const known of [readings, sendFailures, skipped]) known.clear();
    const listener: Listener = {
      event(event) {
        if (event.type === "action-skipped") skipped.set(event.action, event.reason);
        if (event.type === "action" && event.do === "add-consumer")
          readings.set(event.nodes[0], { batches: [], count: 0, heardMs: event.atMs, positions: new Map() });
      },
      view(view) {
        const reading = readings.get(view.node);
        if (reading && view.kind === "consumer") reading.positions = view.positions;
      },
      received: (node, batches) => {
        const reading = readings.get(node);
        if (!reading) return;
        reading.heardMs = this.nowMs;
        for (const batch of batches) {
          reading.batches.push({ batch, before: reading.count });
          reading.count += batch.count;
        }
      },
      failed(producer, error, count, batch) {
        if (!batch?.stream || batch.stream.value(batch.first) !== undefined)
          entryOf(sendFailures, producer, () => []).push({ error, count, batch });
      },
    };
    return new Simulation(plan, listener, limits.actions);
  }
}

/** Whether the nodes of time 0 would have been set up differently, so that the run must be played again. */
function changesSetup(action: LiveAction, { clusters }: Plan): boolean {
  const sizesItsRecords = clusters.some(({ groups }) =>
    groups.some(({ mirror, output }) => mirror || output),
  );
  switch (action.do) {
    case "set-metadata-version":
      return true;
    case "produce":
      return action.topic !== undefined;
    case "add-group":
      return !("name" in action) || "writesTo" in action || "caughtUp" in action;
    case "add-producer":
      return (
        !("name" in action) || sizesItsRecords || /transactional/i.test(JSON.stringify(action.config ?? {}))
      );
    case "create-topic":
      return clusters.length > 1;
    default:
      return false;
  }
}
