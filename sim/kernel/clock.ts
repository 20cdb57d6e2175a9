import { MS, NEVER } from "./time.ts";
import { TimerHeap } from "./timer-heap.ts";

/** Decides whether its timers may fire. A paused process delays them, and a dead one drops them. */
export class TimerOwner {
  running = true;
  /** Timers that fell due while it was not running. */
  readonly overdue: Timer[] = [];
}

/** Thrown when a run's events keep coming while the clock barely advances. */
export class SpinError extends Error {
  override readonly name = "SpinError";

  constructor(timeUs: number) {
    super(
      `The clock stands still at ${timeUs / MS} ms while events keep coming: something retries without waiting. Raise network.latency, or any backoff or wait that is 0.`,
    );
  }
}

const MAX_EVENTS_PER_MS = 5_000_000;
const TIMERS_PER_CHECK = 5000;
/** Most messages arrive within this time, and most timeouts are longer. */
const SOON_US = 2 * MS;
const LARGEST_INTEGER = 0x7fffffff;

export class Clock {
  now = 0;
  /** How many times a timer has been set. */
  sequence = 0;
  /**
   * The run is skipping a steady stretch. Records then travel in a few large batches, whose size costs no time and is
   * held to no limit. See docs/skipping.md.
   */
  isSkippingAhead = false;
  /** It is called between events, once in every few thousand timers, and may throw to stop the run. */
  checkUsage: (() => void) | null = null;
  private checkedAtSequence = 0;
  // A large cluster has 100,000 timeouts, and a few dozen messages under way. Apart, the messages need not pass the timeouts.
  private readonly soon = new TimerHeap<Timer>();
  private readonly later = new TimerHeap<Timer>();
  private readonly owner = new TimerOwner();
  private instantWatchers: Set<() => void> | null = null;

  /** `durationUs` is how long it is expected to run, and affects only the speed. */
  constructor(private readonly durationUs = 0) {}

  /** No event is due before this time. */
  get quietUntilUs(): number {
    return this.firstHeap().firstTime;
  }

  /** The heap for a timer that is set now. */
  heapFor(dueUs: number): TimerHeap<Timer> {
    return dueUs - this.now < SOON_US ? this.soon : this.later;
  }

  /** A timer that belongs to no process. */
  timer<Target = void>(action: (target: Target) => void, target?: Target): Timer {
    return new Timer(this, this.owner, action, target);
  }

  /**
   * Sets aside turns in the order of events. A timer that takes one later fires as if it had been set now:
   * before the timers of the same microsecond that were set meanwhile.
   */
  reserveTurns(count: number): (turn: number, timeUs: number, action: () => void) => Timer {
    const first = this.sequence + 1;
    this.sequence += count;
    return (turn, timeUs, action) => {
      const timer = this.timer(action);
      timer.dueUs = Math.ceil(timeUs);
      timer.sequence = first + turn;
      timer.enqueue();
      return timer;
    };
  }

  /**
   * Calls `watcher` once, when every event of the present microsecond has run. It is for observers, which see
   * a state that is complete. It sets no timer, so it cannot change a run.
   */
  afterInstant(watcher: () => void): void {
    this.instantWatchers ??= new Set();
    this.instantWatchers.add(watcher);
  }

  /** Runs every event before `endUs`, in (time, sequence) order. Running in slices changes nothing. */
  runUntil(endUs: number): void {
    let countedUntilUs = 0;
    let counted = 0;
    for (let heap = this.firstHeap(); heap.firstTime < endUs; heap = this.firstHeap()) {
      const { firstTime: time, firstSequence } = heap;
      const timer = heap.pop();
      const wasMoved = timer.sequence !== firstSequence;
      timer.heap = null;
      if (wasMoved) {
        timer.enqueue();
        continue;
      }
      if (this.instantWatchers !== null && time > this.now) this.endInstant();
      this.moveTo(time);
      if (time >= countedUntilUs) {
        countedUntilUs = time + MS;
        counted = 0;
        if (this.sequence - this.checkedAtSequence >= TIMERS_PER_CHECK) this.check();
      } else if (++counted > MAX_EVENTS_PER_MS) {
        throw new SpinError(time);
      }
      if (timer.owner.running) {
        timer.dueUs = NEVER;
        timer.action(timer.target as never);
      } else {
        timer.owner.overdue.push(timer);
      }
    }
    if (endUs > this.now) this.endInstant();
    this.moveTo(endUs);
  }

  /**
   * V8 keeps an integer inside the object that holds it, and a floating-point number in an object of its own. A run
   * that outlasts 31 bits uses those from the start, since a change on the way would discard the compiled code.
   */
  private moveTo(timeUs: number): void {
    const integer = timeUs | 0;
    this.now = integer === timeUs && this.durationUs <= LARGEST_INTEGER ? integer : timeUs;
  }

  /** The heap that has the next event. */
  private firstHeap(): TimerHeap<Timer> {
    const { soon, later } = this;
    soon.settle();
    later.settle();
    if (soon.firstTime !== later.firstTime) return soon.firstTime < later.firstTime ? soon : later;
    return soon.firstSequence < later.firstSequence ? soon : later;
  }

  private check(): void {
    this.checkedAtSequence = this.sequence;
    this.checkUsage?.();
  }

  private endInstant(): void {
    const watchers = this.instantWatchers;
    this.instantWatchers = null;
    for (const watcher of watchers ?? []) watcher();
  }
}

/**
 * A reusable event. Delaying or cancelling it leaves its heap entry in place, and the entry is corrected when
 * it reaches the top. So a timeout that is renewed with every request costs almost nothing.
 */
export class Timer {
  dueUs = NEVER;
  sequence = 0;
  /** The heap that has an entry for it. */
  heap: TimerHeap<Timer> | null = null;
  heapSlot = -1;

  constructor(
    private readonly clock: Clock,
    readonly owner: TimerOwner,
    readonly action: (target: never) => void,
    /** It is given to the action. The timers of each connection use it in place of a closure, to save memory. */
    readonly target: unknown,
  ) {}

  get isSet(): boolean {
    return this.dueUs !== NEVER;
  }

  /** Replaces any earlier setting. A time in the past means now, and NEVER cancels. */
  at(timeUs: number): this {
    const { clock } = this;
    const dueUs = timeUs > clock.now ? Math.ceil(timeUs) : clock.now;
    this.dueUs = dueUs;
    this.sequence = ++clock.sequence;
    if (this.heap === null) this.enqueue();
    else this.heap.advance(this, dueUs, this.sequence);
    return this;
  }

  after(delayUs: number): this {
    return this.at(this.clock.now + delayUs);
  }

  /** Fires at `timeUs` unless it is already set to fire sooner. */
  noLaterThan(timeUs: number): void {
    if (timeUs < this.dueUs) this.at(timeUs);
  }

  cancel(): void {
    this.dueUs = NEVER;
    this.sequence = -1;
  }

  enqueue(): void {
    if (this.dueUs === NEVER) return;
    this.heap = this.clock.heapFor(this.dueUs);
    this.heap.push(this, this.dueUs, this.sequence);
  }
}
