// Plays a scenario up to the moment at which a fault may be added, so that the new run need not start from 0.

import { MS } from "../kernel/time.ts";
import { isFaultName } from "../protocol/faults.ts";
import type { Plan } from "../scenario/plan/plan.ts";
import { planScenario } from "../scenario/plan/planner.ts";
import { formatMicroseconds } from "../scenario/schema/quantities.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import { Recorder } from "./recorder.ts";

/**
 * A run skips ahead only until shortly before its next fault. So this one has a stand-in for the fault that is to come,
 * and stops just before it. Nothing is copied, and it serves one new run.
 */
export class HeadStart {
  readonly #scenario: Scenario;
  #recorder: Recorder;
  #atUs: number;

  constructor(scenario: Scenario, atUs: number) {
    this.#scenario = scenario;
    this.#atUs = atUs;
    this.#recorder = new Recorder(this.#withStandIn());
  }

  get playedUs(): number {
    return this.#recorder.recordedMs * MS;
  }

  isOf(scenario: Scenario): boolean {
    return JSON.stringify(partsOf(scenario)) === JSON.stringify(partsOf(this.#scenario));
  }

  /** Keeps what it has played, if that holds for the other moment too. */
  aimAt(atUs: number): void {
    this.#atUs = atUs;
    const plan = this.#withStandIn();
    if (!this.#recorder.replan(plan)) this.#recorder = new Recorder(plan);
  }

  /** Plays a little more. False once it is ready. */
  advance(): boolean {
    return this.#recorder.nextSampleUs <= this.#atUs && this.#recorder.advance();
  }

  /** Null unless `next` is the scenario with one more fault, and a run of it would have been the same so far. */
  recorderFor(next: Scenario): Recorder | null {
    const { timeline = [] } = next;
    const added = timeline.at(-1);
    if (!added || !isFaultName(added.do) || !this.isOf({ ...next, timeline: timeline.slice(0, -1) }))
      return null;
    return this.#recorder.replan(planScenario(next)) ? this.#recorder : null;
  }

  #withStandIn(): Plan {
    const { timeline = [] } = this.#scenario;
    const standIn = { at: formatMicroseconds(this.#atUs), do: "kill", target: "brokers" } as const;
    return planScenario({ ...this.#scenario, timeline: [...timeline, standIn] });
  }
}

const partsOf = ({ timeline = [], ...rest }: Scenario) => [rest, timeline];
