import type { Timer } from "../../kernel/clock.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import { Estimates } from "./estimates.ts";
import type { Participants } from "./participants.ts";
import { hasArrived } from "./settled.ts";
import { LONGEST_WAIT_US } from "./steadiness.ts";
import { STEP_US } from "./supported.ts";
import type { Window } from "./window.ts";

/** Commits that are closer together than this share a step. */
const SHORTEST_STEP_US = 10 * MS;
const POLL_US = MS;
/** The first step comes after the batches of the window have gone. */
const FIRST_STEP_US = LONGEST_WAIT_US;
/** A stretch is over at most this long after it was told to end. */
export const ENDS_WITHIN_US = 1000 * MS;

/**
 * One skipped stretch. The producers hold their records back, and at each step send them all, as one batch for each
 * partition. Those batches are appended, replicated and read by the usual code, but take no time for their size.
 *
 * Steps are timed to arrive just before the offsets are used: at each commit, and each whole second for the metrics.
 */
export class Stretch {
  isEnding = false;
  private readonly participants: Participants;
  readonly estimates: Estimates;
  private readonly timer: Timer;
  private next: () => void;
  private steppedUs = NEVER;
  /** How long a step takes to reach every follower and consumer, with a margin. */
  private transitUs = LONGEST_WAIT_US;

  constructor(
    private readonly window: Window,
    /** `late` means that a step has not been acknowledged by the time of the next. */
    private readonly listener: { late(): void; ended(): void },
  ) {
    this.participants = window.participants;
    const { world, producers } = this.participants;
    this.estimates = new Estimates(window);
    for (const producer of producers) producer.sendInBulk(this.estimates.bytesOf(producer));
    world.clock.isSkippingAhead = true;
    this.timer = world.clock.timer(() => this.next()).after(FIRST_STEP_US);
    this.next = () =>
      this.stepAndWait(() => {
        this.transitUs = Math.ceil(1.5 * (world.clock.now - this.steppedUs)) + POLL_US;
        this.planStep();
      });
  }

  /** Sends what is held back, and returns to single requests once that has arrived. */
  end(): void {
    if (this.isEnding) return;
    this.isEnding = true;
    // A step may be in the middle of setting the usual timer.
    this.participants.world.clock.timer(() => this.stepAndWait(() => this.resume())).after(0);
  }

  /** A last, small step takes what fell due meanwhile, so that the producers do not start with a backlog. */
  private resume(): void {
    const { world, producers } = this.participants;
    this.step();
    for (const producer of producers) producer.sendInBulk(null);
    this.after(this.transitUs, () => {
      this.estimates.end();
      for (const rhythm of this.window.rhythms) rhythm.resume();
      world.clock.isSkippingAhead = false;
      this.listener.ended();
    });
  }

  /** With `useUs`, it takes the records that would have arrived by then. Otherwise it takes all that are due. */
  private step(useUs: number | null = null): void {
    const { world, producers } = this.participants;
    this.steppedUs = world.clock.now;
    for (const producer of producers)
      producer.sendStep(useUs === null ? this.steppedUs : useUs - this.estimates.latencyUs(producer));
  }

  private stepAndWait(arrived: () => void): void {
    const { participants } = this;
    const poll = () => {
      const isLate = participants.world.clock.now >= this.steppedUs + LONGEST_WAIT_US;
      if (isLate || hasArrived(participants)) arrived();
      else this.after(POLL_US, poll);
    };
    this.step();
    this.after(POLL_US, poll);
  }

  private planStep(): void {
    const { transitUs, participants } = this;
    const { now } = participants.world.clock;
    let useUs = (Math.floor((now + transitUs) / STEP_US) + 1) * STEP_US;
    for (const { consumer } of participants.consumers) {
      const { dueUs } = consumer.committer;
      if (dueUs < useUs && dueUs - transitUs >= now + SHORTEST_STEP_US) useUs = dueUs;
    }
    this.after(useUs - transitUs - now, () => {
      const isLate = participants.world.clock.now >= this.steppedUs + LONGEST_WAIT_US;
      if (isLate && !participants.producers.every(({ isIdle }) => isIdle)) this.listener.late();
      else {
        this.step(useUs);
        this.planStep();
      }
    });
  }

  private after(delayUs: number, next: () => void): void {
    this.next = next;
    this.timer.after(delayUs);
  }
}
