import type { Action } from "../../../sim/scenario/plan/actions.ts";

/** A broker's JVM keeps a core busy for this long as it starts. */
const STARTING_MS = 4000;
const ENDS_PROCESS: Action["do"][] = ["kill", "stop", "power-off"];

/** Keeps the restarts of runs that play side by side apart, since each would slow the other's. */
export class RestartCalendar {
  private readonly bookedMs: number[] = [];

  /** Returns the first time 0, from `earliestMs` on, at which no restart of this timeline meets one that is booked. */
  book(timeline: readonly Action[], earliestMs: number): number {
    const offsetsMs = timeline.flatMap(({ do: action, atUs, forUs }) =>
      ENDS_PROCESS.includes(action) && forUs !== null ? (atUs + forUs) / 1000 : [],
    );
    const isFree = (atMs: number) => this.bookedMs.every((other) => Math.abs(other - atMs) >= STARTING_MS);
    let zeroMs = earliestMs;
    while (!offsetsMs.every((offsetMs) => isFree(zeroMs + offsetMs))) zeroMs += 100;
    this.bookedMs.push(...offsetsMs.map((offsetMs) => zeroMs + offsetMs));
    return zeroMs;
  }
}
