import type { BulkBytes } from "../../clients/producer/partition-queue.ts";
import type { Producer } from "../../clients/producer/producer.ts";
import type { Timer } from "../../kernel/clock.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import { Estimates } from "./estimates.ts";
import type { Participants } from "./participants.ts";
import { hasArrived } from "./settled.ts";
import { LONGEST_WAIT_US, longestLatencyUs } from "./steadiness.ts";
import { STEP_US } from "./supported.ts";
import type { Window } from "./window.ts";

/** Commits that are closer together than this share a step. */
const SHORTEST_STEP_US = 10 * MS;
const POLL_US = MS;
/** A step takes twice as long if the idle fetches have just expired, and have to be sent again. The rest is for jitter. */
const TRANSIT_MARGIN = 2.5;
/** A stretch is over at most this long after it was told to end. */
export const ENDS_WITHIN_US = 1000 * MS;

/** A moment at which offsets are read: by this group's commit, or else for the metrics. */
interface Use {
  atUs: number;
  group: string | null;
}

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
  private next = () => {};
  private steppedUs = NEVER;
  /** The time of the use that the last step was for. */
  private servedUs: number;
  /** How long a step takes to reach every follower and consumer, with a margin. */
  private transitUs: number;
  private isTransitMeasured = false;

  constructor(
    private readonly window: Window,
    /** `late` means that a step has not been acknowledged by the time of the next. */
    private readonly listener: { late(): void; ended(): void },
  ) {
    this.participants = window.participants;
    const { world, producers } = this.participants;
    this.estimates = new Estimates(window);
    for (const producer of producers) sendInBulk(producer, this.estimates.bytesOf(producer));
    world.clock.isSkippingAhead = true;
    this.timer = world.clock.timer(() => this.next());
    this.servedUs = world.clock.now;
    this.transitUs = Math.ceil(2 * longestLatencyUs(window)) + POLL_US;
    this.planStep();
  }

  /** Sends what is held back, and returns to single requests once that has arrived. */
  end(): void {
    if (this.isEnding) return;
    this.isEnding = true;
    // A step may be in the middle of setting the usual timer.
    const lastStep = () => {
      this.step();
      this.onArrival(() => this.resume());
    };
    this.participants.world.clock.timer(lastStep).after(0);
  }

  /** A last, small step takes what fell due meanwhile, so that the producers do not start with a backlog. */
  private resume(): void {
    const { world, producers } = this.participants;
    this.step();
    for (const producer of producers) sendInBulk(producer, null);
    this.after(this.transitUs, () => {
      this.estimates.endCommits();
      // Batches and fetches take a moment to fall back into step, so the estimates cover the rest of this second too.
      this.after(STEP_US - 1 - (world.clock.now % STEP_US), () => this.estimates.end());
      for (const rhythm of this.window.rhythms) rhythm.resume();
      world.clock.isSkippingAhead = false;
      this.listener.ended();
    });
  }

  /** It takes the records that would have arrived for this use, or else all that are due. */
  private step(use: Use | null = null): void {
    const { world, producers } = this.participants;
    this.steppedUs = world.clock.now;
    for (const producer of producers) {
      const dueByUs = use ? use.atUs - this.estimates.latencyUs(producer, use.group) : this.steppedUs;
      producer.application.catchUpInBulk(dueByUs);
      producer.sendNow(producer.accumulator.queues.values());
    }
  }

  private onArrival(arrived: () => void): void {
    const { participants } = this;
    const poll = () => {
      const isLate = participants.world.clock.now >= this.steppedUs + LONGEST_WAIT_US;
      if (isLate || hasArrived(participants)) arrived();
      else this.after(POLL_US, poll);
    };
    this.after(POLL_US, poll);
  }

  private planStep(): void {
    const { transitUs, participants } = this;
    const { clock } = participants.world;
    const use = this.nextUse();
    // A step that went before the last use had come would show it records too early.
    const sendUs = Math.max(use.atUs - transitUs, this.servedUs, clock.now);
    this.after(sendUs - clock.now, () => {
      const isLate = clock.now >= this.steppedUs + LONGEST_WAIT_US;
      if (isLate && !participants.producers.every(({ isIdle }) => isIdle)) return this.listener.late();
      this.step(use);
      this.servedUs = use.atUs;
      if (this.isTransitMeasured || use.group !== null) return this.planStep();
      this.isTransitMeasured = true;
      this.onArrival(() => {
        this.transitUs = Math.ceil(TRANSIT_MARGIN * (clock.now - this.steppedUs)) + POLL_US;
        this.planStep();
      });
    });
  }

  private nextUse(): Use {
    const { servedUs } = this;
    // One early step shows how long steps take. Until then, that is a guess.
    const periodUs = this.isTransitMeasured ? STEP_US : LONGEST_WAIT_US;
    let use: Use = { atUs: (Math.floor(servedUs / periodUs) + 1) * periodUs, group: null };
    for (const { consumer } of this.participants.consumers) {
      const { dueUs } = consumer.committer;
      if (dueUs < use.atUs && dueUs >= servedUs + SHORTEST_STEP_US)
        use = { atUs: dueUs, group: consumer.setup.group };
    }
    return use;
  }

  private after(delayUs: number, next: () => void): void {
    this.next = next;
    this.timer.after(delayUs);
  }
}

/** From now on the producer sends only at each step, as one batch for each partition. Null ends that. */
function sendInBulk(producer: Producer, bulkBytes: BulkBytes | null): void {
  const { accumulator } = producer;
  // No batch may hold records of both kinds.
  producer.sendNow(accumulator.queues.values());
  accumulator.bulkBytes = bulkBytes;
  producer.wakeUp();
}
