// Follows whether writes, reads and commits go on after a fault, by looking at the run from time to time.

import { entryOf } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import type { Observer } from "../../observe/observer.ts";
import { Duties, type Duty } from "./duties.ts";
import type { Breach } from "./harm.ts";
import type { Promises } from "./promises.ts";

/** What the looks so far have shown of one duty. */
class Gauge {
  done = 0;
  due = 0;
  isExcused = false;
  /** When the last target that was reached in time was set. */
  keptUpUs = -1;
  halfway: { done: number; due: number } | null = null;

  constructor(
    readonly duty: Duty,
    /** What was due at `targetUs`. The next target is set when this one is reached. */
    public target: number,
    public targetUs: number,
  ) {}
}

/** A backlog that has grown by less than this may only be swinging with the size of a poll. */
const GROWTH = 1.2;

export class Progress {
  readonly #duties: Duties;
  readonly #gauges = new Map<Duty, Gauge>();
  #current: Gauge[] = [];

  constructor(
    private readonly observer: Observer,
    promised: Promises,
  ) {
    this.#duties = new Duties(observer, promised);
  }

  look(): void {
    const { nowUs } = this.observer.clusterView;
    this.#current = [];
    this.#duties.forEach((duty, done, due, isExcused) => {
      const gauge = entryOf(this.#gauges, duty, () => new Gauge(duty, due, nowUs));
      this.#current.push(gauge);
      gauge.done = done;
      gauge.due = due;
      gauge.isExcused = isExcused;
      // What is due can fall, as when a log is truncated.
      if (done < Math.min(gauge.target, due)) return;
      if (nowUs - gauge.targetUs <= duty.withinUs) gauge.keptUpUs = gauge.targetUs;
      if (done >= due) gauge.keptUpUs = nowUs;
      gauge.target = due;
      gauge.targetUs = nowUs;
    });
  }

  /** Some client has not done in time what was due. */
  get isLate(): boolean {
    const { nowUs } = this.observer.clusterView;
    return this.#current.some(({ targetUs, duty }) => nowUs - targetUs > duty.withinUs);
  }

  /** Every client has kept up with what fell due at this time or later. */
  keepsUpSince(timeUs: number): boolean {
    return this.#current.every(({ keptUpUs }) => keptUpUs >= timeUs);
  }

  /** Remembers where each client stands, for `standstills` to compare with. */
  markHalfway(): void {
    for (const gauge of this.#current) gauge.halfway = { done: gauge.done, due: gauge.due };
  }

  /** The clients that have got nowhere since the halfway mark, and the groups of which it is too soon to say. */
  standstills(halfwayUs: number): { breaches: Breach[]; catchingUp: Breach[] } {
    const { nowUs } = this.observer.clusterView;
    const found = { breaches: [] as Breach[], catchingUp: [] as Breach[] };
    for (const { duty, done, due, isExcused, halfway, keptUpUs, targetUs } of this.#current) {
      const { harm, topic, client } = duty;
      if (isExcused || !halfway || keptUpUs >= halfwayUs || done >= due) continue;
      const breach = { harm, topic, client, amount: Math.round((nowUs - targetUs) / MS) };
      const fallsBehind = harm === "behind" && due - done > (halfway.due - halfway.done) * GROWTH;
      if (done <= halfway.done || fallsBehind) found.breaches.push(breach);
      else if (harm === "behind") found.catchingUp.push(breach);
    }
    return found;
  }
}
