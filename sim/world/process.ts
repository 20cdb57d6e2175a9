import { type Clock, Timer, TimerOwner } from "../kernel/clock.ts";
import type { Random } from "../kernel/random.ts";
import { type Task, wait } from "../kernel/task.ts";
import { MS } from "../kernel/time.ts";
import type { Address } from "./address.ts";
import type { PeriodicTimer, StartingState } from "./givens.ts";
import type { Host } from "./host.ts";
import type { MachineProfile } from "./machines.ts";
import { DEFAULT_BUFFERS, type Listener, Socket, type SocketBuffers, type SocketHandler } from "./socket.ts";

/**
 * A running program's way to the clock and the network. Its timers and sockets end with it and wait
 * while it is paused, so no node ever asks whether it is alive.
 */
export class Process {
  readonly clock: Clock;
  /** By port. */
  readonly listeners = new Map<number, Listener>();
  /** Time already spent on the request in hand, which whatever it sends must wait out. */
  sendDelayUs = 0;
  alive = true;
  /** When it was last paused, and last resumed. */
  pausedAtUs = 0;
  resumedAtUs = 0;
  private readonly owner = new TimerOwner();
  private readonly exitHooks: ((reason: string | null) => void)[] = [];

  constructor(
    readonly host: Host,
    /** 0 for the process that is already up at time 0, then 1, 2, … */
    readonly incarnation: number,
  ) {
    this.clock = host.world.clock;
  }

  get name(): string {
    return this.host.name;
  }

  get machine(): MachineProfile {
    return this.host.world.profile.machine;
  }

  get now(): number {
    return this.clock.now;
  }

  get running(): boolean {
    return this.owner.running;
  }

  /** A new stream; keep it rather than asking again. */
  random(purpose: string): Random {
    return this.host.world.random(this.name, this.incarnation, purpose);
  }

  /** Undefined unless it is time 0 and the run has been told. */
  get startingState(): StartingState | undefined {
    return this.now === 0 ? this.host.world.profile.startingStates?.[this.name] : undefined;
  }

  /** How long from time 0 until a timer is due, if the run has been told when it last ran. */
  firstDueUs(timer: PeriodicTimer, periodUs: number): number | undefined {
    const lastRunMs = this.startingState?.lastRunMs[timer];
    return lastRunMs === undefined ? undefined : periodUs - ((-lastRunMs * MS) % periodUs);
  }

  timer<Target = void>(action: (target: Target) => void, target?: Target): Timer {
    return new Timer(this.clock, this.owner, action, target);
  }

  after(delayUs: number, action: () => void): Timer {
    return this.timer(action).after(delayUs);
  }

  every(periodUs: number, action: () => void, firstDelayUs = periodUs): Timer {
    const timer: Timer = this.after(firstDelayUs, () => {
      timer.after(periodUs);
      action();
    });
    return timer;
  }

  sleep(delayUs: number): Task {
    return wait((resume) => this.after(delayUs, resume));
  }

  connect<In, Out>(address: Address, handler: SocketHandler<In>, buffers = DEFAULT_BUFFERS): Socket<Out> {
    return Socket.open<Out>(this, address, handler, buffers);
  }

  /** `accept` also runs for a paused process, so it should only build the handler. */
  listen<In, Out>(
    port: number,
    accept: (socket: Socket<Out>) => SocketHandler<In>,
    buffers: SocketBuffers = DEFAULT_BUFFERS,
  ): void {
    this.listeners.set(port, { accept, buffers });
  }

  /** For stating facts about what died with the process. `reason` is null when it was killed. */
  onExit(hook: (reason: string | null) => void): void {
    this.exitHooks.push(hook);
  }

  /** The program ends by itself. Unless it was asked to stop, its supervisor starts it again. */
  exit(reason: string): void {
    this.end(reason);
  }

  kill(): void {
    this.end(null);
  }

  pause(): void {
    if (!this.running) return;
    this.host.disturb();
    this.owner.running = false;
    this.pausedAtUs = this.now;
  }

  resume(): void {
    if (this.running || !this.alive) return;
    this.owner.running = true;
    this.resumedAtUs = this.now;
    for (const timer of this.owner.overdue.splice(0)) if (timer.dueUs <= this.now) timer.after(0);
  }

  private end(reason: string | null): void {
    if (!this.alive) return;
    this.pause();
    this.alive = false;
    this.listeners.clear();
    this.host.process = null;
    const closeUs = reason === null ? this.machine.teardownUs : 0;
    for (const socket of [...this.host.sockets]) socket.close(closeUs);
    for (const hook of this.exitHooks) hook(reason);
  }
}
