import type { Timer } from "../../kernel/clock.ts";
import { sumOf } from "../../kernel/collections.ts";
import { MS, NEVER, SECOND } from "../../kernel/time.ts";
import type { Listener, Observer } from "../../observe/observer.ts";
import type { EventType, NotableEvent } from "../../observe/view/notable-event.ts";
import type { StateFact, View } from "../../protocol/facts/index.ts";
import type { SkippedStretch } from "../../report/report.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import type { Nodes } from "../nodes/nodes.ts";
import { participantsOf } from "./participants.ts";
import { Schedule, WARM_UP_US } from "./schedule.ts";
import { nextPlayedRollUs } from "./segment-rolls.ts";
import { oldestWaitingUs, unsettledBy } from "./settled.ts";
import { hasEnoughRecords, longestStretchUs, STEADY_LATENCIES, unsteadyBy } from "./steadiness.ts";
import { ENDS_WITHIN_US, Stretch } from "./stretch.ts";
import { STEP_US, unsupportedIn } from "./supported.ts";
import { Window } from "./window.ts";

/** A window's error weighs on the run with the length of its stretch, so one before a short stretch may be short. */
const HALF_WINDOW = { leastUs: SECOND, usualUs: 3 * SECOND, perTimeLeft: 1 / 20 };
const SHORTEST_STRETCH_US = 4 * SECOND;
/** A stretch must save enough work to notice. Small runs therefore stay exact. */
const LEAST_TIMERS_SAVED = 100_000;
/** Steps cost as much as a few requests a second from each producer to each broker. */
const LEAST_REQUESTS_PER_STEP = 5;

/** Each half lasts this share of the time since the last change. So windows grow while they fail, and average out more. */
const HALF_WINDOW_SHARE = 0.2;
const BEFORE_WATCHED_US = 8 * SECOND;

/** These go on in a steady cluster. Any other fact is a change. */
const ROUTINE: ReadonlySet<EventType | StateFact["type"]> = new Set([
  "segments",
  "segments-deleted",
  "log-compacted",
  "offsets-expired",
  // A client states these when it first uses a partition, too.
  "client-leader",
  "client-leaders",
  "metadata-log",
  "metadata-committed",
]);

const lackingIn = (plan: Plan) => (plan.exact ? "leave to skip" : unsupportedIn(plan));

/**
 * Decides when a run skips ahead. It looks at the run once a second, between two slices, and sets no timer. So a run in
 * which it skips nothing is the very same as with `exact`. See docs/skipping.md.
 */
export class SkipAhead implements Listener {
  readonly skipped: SkippedStretch[] = [];
  /** What was missing the last time that it did not skip. */
  lacks: string | null;
  /** The changes that came during a stretch, although none should. Each ends its stretch at once. */
  readonly surprises: { atMs: number; what: string }[] = [];
  /** When `look` is next due. */
  lookUs: number;
  agreesUntilUs = NEVER;
  /** The comparison with exact runs lowers this, so that it can use short runs. */
  leastTimersSaved = LEAST_TIMERS_SAVED;
  /** Whether it can tell that the cluster is at rest. It also can after a power cut, which keeps a run from skipping. */
  private readonly knowsRest: boolean;
  private watchedUs = NEVER;
  private schedule: Schedule;
  private readonly balancers = new Map<string, Pick<Timer, "dueUs">>();
  private changedUs = 0;
  private lastSequence = 0;
  /** Whether some partition could go back to its preferred leader. It is null after a change. */
  private canBalance: boolean | null = null;
  private window: Window | null = null;
  /** The last window, if its latencies were unsteady and nothing has changed since. */
  private unsteady: Window | null = null;
  /** When the window ends, once its first half has. */
  private windowEndUs = NEVER;
  private stretch: Stretch | null = null;
  private stretchEndUs = NEVER;
  private diskGrowth: { freeBytes(): number; bytesPerUs: number }[] = [];

  constructor(
    plan: Plan,
    private readonly nodes: Nodes,
    private readonly observer: Observer,
    private readonly isRestarting: () => boolean,
  ) {
    this.lacks = lackingIn(plan);
    this.lookUs = this.lacks === null ? STEP_US : NEVER;
    this.schedule = new Schedule(plan);
    const timeline = plan.timeline.filter((action) => action.do !== "power-off");
    this.knowsRest = lackingIn({ ...plan, timeline }) === null;
    if (this.knowsRest) observer.subscribe(this);
  }

  look(): void {
    const { now } = this.nodes.world.clock;
    this.lookUs += STEP_US;
    this.stretch?.estimates.update();
    if (this.stretch === null) this.measure(now);
    else if (now >= Math.min(this.stretchEndUs, this.diskFullUs(now)) || this.givesWay(now))
      this.stretch.end();
  }

  /**
   * For a second run that is to show the single requests at this moment. A stretch that would hide them ends early, or
   * does not begin. The two runs then differ a little, and must not be compared beyond `agreesUntilUs`.
   */
  playExactlyAround(atUs: number): void {
    this.watchedUs = atUs;
  }

  /** Goes on under `next`, unless that plan would have made it skip differently so far. Returns whether it does. */
  replan(plan: Plan, next: Plan): boolean {
    const lacks = lackingIn(next);
    if (lacks !== null) {
      if (this.stretch !== null || this.skipped.length > 0) return false;
      this.closeWindow();
      this.lacks = lacks;
      this.lookUs = NEVER;
      return true;
    }
    if (this.lookUs === NEVER) return false;
    const [before, after] = [new Schedule(plan), new Schedule(next)];
    for (let us = STEP_US; us < this.lookUs; us += STEP_US)
      if (before.around(us).untilUs !== after.around(us).untilUs) return false;
    this.schedule = after;
    return true;
  }

  /** Whether the cluster is at rest, and neither the plan nor the controller will change anything before `endUs`. */
  restsUntil(endUs: number): boolean {
    const { now } = this.nodes.world.clock;
    if (!this.knowsRest || this.stretch !== null) return false;
    const changedUs = Math.max(this.changedUs, this.schedule.around(now).changedUs);
    if (now < changedUs + WARM_UP_US || !this.schedule.isOver || this.balancingUs() <= endUs) return false;
    const participants = participantsOf(this.nodes, this.observer);
    return (
      participants?.recoveredUs === NEVER &&
      !this.isRestarting() &&
      oldestWaitingUs(participants) >= now - STEP_US &&
      unsettledBy(participants) === null
    );
  }

  event({ type }: NotableEvent): void {
    if (!ROUTINE.has(type)) this.changed(type);
  }

  state({ type }: StateFact): void {
    if (!ROUTINE.has(type)) this.changed(type);
  }

  view(view: View): void {
    if (view.kind === "leader-balancer") this.balancers.set(view.node, view.timer);
  }

  private changed(what: string): void {
    const { clock } = this.nodes.world;
    this.changedUs = clock.now;
    this.canBalance = this.unsteady = null;
    this.closeWindow();
    if (this.stretch === null || this.stretch.isEnding) return;
    this.surprises.push({ atMs: clock.now / MS, what });
    this.stretch.end();
  }

  /** Whether the stretch would hide the watched moment. If so, no other follows. */
  private givesWay(now: number): boolean {
    if (now < this.watchedUs - BEFORE_WATCHED_US || this.stretchEndUs <= this.watchedUs) return false;
    this.agreesUntilUs = this.stretchEndUs + WARM_UP_US;
    this.lookUs = NEVER;
    return true;
  }

  private closeWindow(): void {
    this.window?.close();
    this.window = null;
  }

  private measure(now: number): void {
    const { sequence } = this.nodes.world.clock;
    const timersPerUs = (sequence - this.lastSequence) / STEP_US;
    this.lastSequence = sequence;
    const planned = this.schedule.around(now);
    const { window } = this;
    const untilUs = Math.min(planned.untilUs, this.nextOwnChangeUs() - WARM_UP_US) - ENDS_WITHIN_US;
    const quietUs = now - Math.max(this.changedUs, planned.changedUs);
    const { leastUs, usualUs, perTimeLeft } = HALF_WINDOW;
    const forStretchUs = Math.min(usualUs, perTimeLeft * (untilUs - now));
    const halfUs = Math.max(leastUs, forStretchUs, HALF_WINDOW_SHARE * quietUs);
    if (untilUs - now < SHORTEST_STRETCH_US || quietUs < WARM_UP_US) {
      this.closeWindow();
      this.unsteady = null;
    } else if (window === null) {
      if (timersPerUs * (untilUs - now) < this.leastTimersSaved) return;
      const participants = participantsOf(this.nodes, this.observer);
      this.window = participants && !this.isRestarting() ? new Window(participants) : null;
      this.windowEndUs = NEVER;
    } else if (now >= this.windowEndUs) {
      window.mark();
      this.closeWindow();
      this.skipIfSteady(window, now, untilUs);
    } else if (this.windowEndUs === NEVER && window.timeUs.soFar >= halfUs) {
      if (!hasEnoughRecords(window, untilUs)) return;
      window.mark();
      this.windowEndUs = now + window.timeUs.soFar;
    }
  }

  private skipIfSteady(window: Window, now: number, untilUs: number): void {
    const { participants, timeUs, timers, produceRequests } = window;
    this.diskGrowth = window.directories.map(({ directory, written }) => ({
      freeBytes: () => directory.disk.profile.capacityBytes - directory.usedBytes,
      bytesPerUs: written.total / timeUs.total,
    }));
    const endUs = Math.min(untilUs, now + longestStretchUs(window));
    const lengthUs = Math.min(endUs, this.diskFullUs(now)) - now;
    const connections = sumOf(participants.producers, ({ accumulator }) => accumulator.nodes.length);
    const isWorthwhile =
      lengthUs >= SHORTEST_STRETCH_US &&
      (timers.total * lengthUs) / timeUs.total >= this.leastTimersSaved &&
      (produceRequests.total * STEP_US) / timeUs.total >= LEAST_REQUESTS_PER_STEP * connections;
    this.lacks = isWorthwhile
      ? (unsteadyBy(window, this.unsteady) ?? unsettledBy(participants))
      : "enough to save";
    this.unsteady = this.lacks === STEADY_LATENCIES ? window : null;
    this.stretchEndUs = Math.floor(endUs / STEP_US) * STEP_US;
    if (this.lacks !== null || this.givesWay(now)) return;
    this.stretch = new Stretch(window, {
      late: () => this.changed("a late step"),
      ended: () => {
        const { clock } = participants.world;
        this.skipped.push({ fromMs: now / MS, toMs: clock.now / MS });
        this.stretch = null;
        this.changedUs = clock.now;
      },
    });
  }

  /** The next change that the cluster makes by itself, as far as that is known. */
  private nextOwnChangeUs(): number {
    const { window } = this;
    const seenUs = window ? Math.min(nextPlayedRollUs(window), window.participants.recoveredUs) : NEVER;
    return Math.min(seenUs, this.balancingUs());
  }

  /** When the controller will next give partitions back to their preferred leaders, if there are any to give. */
  private balancingUs(): number {
    const { clusterView } = this.observer;
    const [metadata] = clusterView.allMetadata;
    if (metadata.counts.imbalanced === 0) return NEVER;
    const dueUs = this.balancers.get(clusterView.activeController("") ?? "")?.dueUs ?? NEVER;
    this.canBalance ??= metadata
      .all()
      .some(({ leader, replicas, isr }) => leader !== replicas[0] && isr.includes(replicas[0]));
    return this.canBalance ? dueUs : NEVER;
  }

  /** When to stop skipping, at the latest, if nothing is deleted from any disk. It is early, to allow for chance. */
  private diskFullUs(now: number): number {
    const leftUs = this.diskGrowth.reduce(
      (least, { freeBytes, bytesPerUs }) => Math.min(least, freeBytes() / bytesPerUs),
      NEVER,
    );
    return now + 0.9 * leftUs - this.schedule.beforeFaultUs - ENDS_WITHIN_US;
  }
}
