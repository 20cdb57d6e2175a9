import type { Timer } from "../kernel/clock.ts";
import { SECOND } from "../kernel/time.ts";
import type { Host } from "./host.ts";
import { Process } from "./process.ts";

export interface Program {
  /** SIGTERM. The program tidies up and then calls `process.exit`. */
  shutDown(): void;
}

export type ProcessState =
  "starting" | "running" | "paused" | "stopping" | "stopped" | "killed" | "powered-off";

export interface Service {
  /** From the command to the program's first step. */
  startupUs: number;
  /** The disk is empty at every start but the first. */
  ephemeral?: boolean;
  /** Nothing starts it again when it ends by itself, as with a command that somebody typed. */
  runsOnce?: boolean;
  /** `warm` is true only for a process that is already up, and in sync, at time 0. */
  launch(process: Process, warm: boolean): Program;
  /** `reason` is given when the program ended by itself. */
  changed(state: ProcessState, reason: string | null): void;
}

const RESTART_DELAY_US = SECOND;
/** JVMs that start together are not ready together, and the first broker to register becomes controller. */
const STARTUP_SPREAD = 0.1;

/** Starts, stops and restarts the one program of a host. */
export class Supervisor {
  state: ProcessState = "stopped";
  /** Null until its process has started up. */
  program: Program | null = null;
  private latestProcess: Process | null = null;
  private incarnation = 0;
  private finishedStarts = 0;
  private pauses = 0;
  private stopping = false;
  private isDue = false;
  private takenDown = false;
  /** A start that came while the old process was still shutting down. */
  private queuedStart: { wipe: boolean } | null = null;
  private starter: Timer | null = null;

  constructor(
    readonly host: Host,
    private readonly service: Service,
  ) {}

  /** The process that the host runs now, if there is one. */
  get process(): Process | null {
    return this.latestProcess?.alive ? this.latestProcess : null;
  }

  /** Brings the program up at once, as at time 0, unless its host was taken down beforehand. */
  boot(warm: boolean): void {
    this.isDue = true;
    if (!this.host.process && !this.takenDown) this.launch(this.newProcess(), warm);
  }

  /** What took it down is over. A program whose time has not yet come goes on waiting for it. */
  restore(): void {
    if (this.isDue) {
      this.start();
      return;
    }
    this.takenDown = false;
    this.host.powered = true;
    this.report("stopped");
  }

  start(wipe = false): void {
    this.isDue = true;
    if (this.stopping) this.queuedStart = { wipe: wipe || (this.queuedStart?.wipe ?? false) };
    if (this.host.process) return;
    this.starter?.cancel();
    this.host.powered = true;
    if (wipe || (this.service.ephemeral && this.incarnation > 0)) this.host.disk.wipe();
    const process = this.newProcess();
    this.report("starting");
    process.after(this.startupUs(process), () => {
      this.finishedStarts++;
      this.launch(process, false);
    });
  }

  stop(): void {
    const { process, program } = this;
    this.queuedStart = null;
    if (this.stopping) return;
    if (!process || !program) {
      this.end("stopped");
      return;
    }
    this.stopping = true;
    this.report("stopping");
    process.after(0, () => program.shutDown());
  }

  kill(): void {
    this.end("killed");
  }

  powerOff(): void {
    this.host.powerOff();
    this.end("powered-off");
  }

  /** Pauses the present process until the returned function is called. Pauses stack. */
  pause(): () => void {
    const { process } = this;
    if (!process) return () => {};
    this.pauses++;
    process.pause();
    this.report("paused");
    return () => {
      if (!process.alive || --this.pauses > 0) return;
      process.resume();
      this.report(this.stopping ? "stopping" : this.program ? "running" : "starting");
    };
  }

  /** A start beyond those that the run was told of takes as long as the last of them. */
  private startupUs(process: Process): number {
    const given = this.host.world.profile.startupsUs?.[process.name]
      ?.slice(0, this.finishedStarts + 1)
      .at(-1);
    return (
      given ??
      this.service.startupUs * process.random("start-up").between(1 - STARTUP_SPREAD, 1 + STARTUP_SPREAD)
    );
  }

  private newProcess(): Process {
    const process = new Process(this.host, this.incarnation++);
    this.host.process = process;
    this.latestProcess = process;
    this.pauses = 0;
    process.onExit((reason) => this.exited(reason));
    return process;
  }

  private launch(process: Process, warm: boolean): void {
    this.report("running");
    const program = this.service.launch(process, warm);
    if (process.alive) this.program = program;
  }

  private end(state: ProcessState): void {
    this.takenDown = true;
    const wasDown = !this.host.process && !this.starter?.isSet;
    this.starter?.cancel();
    this.host.process?.kill();
    if (!wasDown || state === "powered-off") this.report(state);
  }

  private exited(reason: string | null): void {
    const { stopping, queuedStart } = this;
    this.program = null;
    this.stopping = false;
    this.queuedStart = null;
    if (reason === null) return;
    this.report("stopped", stopping ? null : reason);
    if ((stopping || this.service.runsOnce) && !queuedStart) return;
    this.starter = this.host.world.clock
      .timer(() => this.start(queuedStart?.wipe))
      .after(stopping ? 0 : RESTART_DELAY_US);
  }

  private report(state: ProcessState, reason: string | null = null): void {
    this.state = state;
    this.service.changed(state, reason);
  }
}
