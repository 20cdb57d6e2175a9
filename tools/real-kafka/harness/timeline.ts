// Plays a scenario's timeline on a real cluster.

import { type Step, stepsOf } from "../../../sim/cluster/timeline/steps.ts";
import type { Action, ClientStep } from "../../../sim/scenario/plan/actions.ts";
import type { RealCluster } from "./cluster.ts";
import { RealFaults, type Undo } from "./faults.ts";
import { operate, restartInTurn } from "./operations.ts";
import { resolve } from "./targets.ts";
import type { Process } from "./testbed.ts";

/** A run with a step later than this did not play its scenario, and is thrown away. */
const LATE_MS = 500;

interface Sides {
  targets: Process[];
  others: Process[];
}

export class Timeline {
  private readonly faults: RealFaults;
  private readonly undos = new Map<number, Undo | undefined>();
  /** When the steps that are being played were due. Null between steps. */
  private dueMs: number | null = null;

  constructor(private readonly cluster: RealCluster) {
    const perform = this.perform.bind(this);
    this.faults = new RealFaults(cluster.testbed.network, perform, new Set(cluster.clients));
  }

  async play(): Promise<void> {
    const { testbed, clients, brokers } = this.cluster;
    const { timeline, durationUs } = testbed.scenario.plan;
    if (timeline.some((action) => action.do === "power-off")) {
      for (const { pageCache } of brokers.values()) pageCache.sync();
      const sample = () => {
        for (const { pageCache } of brokers.values()) pageCache.sample();
        return false;
      };
      void this.perform("sampling", () => this.until(0).then(() => testbed.until(sample)));
    }
    for (const client of clients) {
      const { startUs } = client.plan;
      if (startUs === null) continue;
      const boot = () => this.asOf(startUs, () => this.faults.boot(client));
      void this.perform(client.name, () => this.until(startUs).then(boot));
    }
    void this.perform("the timeline", () => this.playSteps(timeline));
    await this.until(durationUs);
    testbed.endTimeline();
  }

  /** Finding a target can take a while, so all steps of one moment find theirs first, and are then played together. */
  private async playSteps(actions: Action[]): Promise<void> {
    const all = stepsOf(actions);
    const latenessUs = this.cluster.testbed.latenessMs * 1000;
    for (const atUs of new Set(all.map((step) => step.atUs))) {
      const steps = all.filter((step) => step.atUs === atUs);
      await this.until(atUs + latenessUs);
      const sides = await Promise.all(
        steps.map(({ index, isEnd }) => (isEnd ? null : this.sidesOf(actions[index]))),
      );
      this.asOf(atUs + latenessUs, () => {
        for (const [place, step] of steps.entries()) this.playStep(step, actions[step.index], sides[place]);
      });
    }
  }

  private playStep({ index }: Step, action: Action, sides: Sides | null): void {
    if (sides) this.undos.set(index, this.apply(action, sides));
    else this.undos.get(index)?.();
  }

  private async sidesOf(action: Action): Promise<Sides> {
    const { cluster } = this;
    return {
      targets:
        "target" in action && action.target ? await resolve(cluster, action.target) : cluster.processes,
      others: action.do === "cut" ? await resolve(cluster, action.from) : [],
    };
  }

  private until(timeUs: number): Promise<void> {
    const { testbed } = this.cluster;
    return testbed.sleep(testbed.zero + timeUs / 1000 - Date.now());
  }

  private asOf(timeUs: number, play: () => void): void {
    this.dueMs = this.cluster.testbed.zero + timeUs / 1000;
    play();
    this.dueMs = null;
  }

  private perform(what: string, work: () => unknown, after: Promise<unknown> = Promise.resolve()) {
    const { testbed } = this.cluster;
    const dueMs = this.dueMs ?? Date.now();
    return after
      .then(() => {
        if (Date.now() - dueMs > LATE_MS) testbed.note("late", what);
        return work();
      })
      .catch((error) => testbed.ended || testbed.note("refused", `${what}: ${error.message}`));
  }

  private apply(action: Action, { targets, others }: Sides): Undo | undefined {
    const { cluster, faults } = this;
    switch (action.do) {
      case "produce":
      case "set-rate":
      case "add-consumer":
      case "seek":
        return this.applyClientStep(action);
      case "add-broker":
      case "add-partitions":
      case "reassign":
      case "elect":
      case "set-config":
      case "set-metadata-version":
        void this.perform(action.do, () => operate(cluster, action));
        return;
    }
    if (!("target" in action)) throw new Error(`${action.do} can't be played`);
    if (targets.length === 0) cluster.testbed.note("skipped", action.do);
    else if (action.do !== "rolling-restart") return faults.play(action, targets, others);
    else void this.perform(action.do, () => restartInTurn(cluster, faults, targets, action));
  }

  private applyClientStep(step: ClientStep): Undo | undefined {
    const { testbed, clients } = this.cluster;
    const addressed = clients.filter(({ name, plan }) =>
      "group" in step ? plan.group === step.group : name === step.producer,
    );
    const tell = (message: object) => Promise.all(addressed.map((client) => client.tell(message)));
    if (step.do === "produce") void this.perform(step.do, () => tell(step));
    if (step.do === "add-consumer") {
      const next = addressed.find(
        (client) => client.plan.startUs === null && this.faults.hasYetToStart(client),
      );
      if (next) this.faults.boot(next);
    }
    if (step.do === "seek") {
      const byTime = typeof step.to === "object" &&
        "timeUs" in step.to && { timeUs: testbed.zero * 1000 + step.to.timeUs };
      void this.perform(step.do, () => tell({ seek: byTime || step.to }));
    }
    if (step.do !== "set-rate") return;
    const usual = testbed.scenario.cluster.producers.find(({ name }) => name === step.producer)?.rate ?? 0;
    return this.faults.override(addressed[0], step.do, step.rate, (rate) =>
      tell({ rate: rate ?? usual, sinceUs: Date.now() * 1000 }),
    );
  }
}
