// One server or driver process in a host's namespace.

import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, existsSync, fstatSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

/** Processes on a timeline go before the machine's other work, and far before another run's that are warming up. */
export const TIMED_PRIORITY = -10;
export const WARMING_PRIORITY = 5;

/** Where Linux shares the CPU by session, a harness whose session is ahead already keeps its processes in it. */
const OWN_SESSIONS =
  !existsSync("/proc/self/autogroup") ||
  Number(readFileSync("/proc/self/autogroup", "utf8").split(" ").at(-1)) > TIMED_PRIORITY;

type Reply = { id: number; result?: unknown; error?: string };

export class Subprocess {
  readonly exited: Promise<void>;
  running = true;
  private readonly child: ChildProcess;
  private readonly logStart: number;
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private requests = 0;
  private pauses = 0;

  constructor(
    namespace: string,
    command: string[],
    private readonly logFile: string,
  ) {
    const log = openSync(logFile, "a");
    this.logStart = fstatSync(log).size;
    // The parent-death signal ends the process even when the harness itself is killed outright.
    const launch = ["--pdeathsig", "KILL", "ip", "netns", "exec", namespace, ...command];
    this.child = spawn("setpriv", launch, { stdio: ["pipe", "pipe", log], detached: OWN_SESSIONS });
    closeSync(log);
    this.child.stdin?.on("error", () => this.abandonRequests());
    this.exited = new Promise((resolve) => {
      this.child.on("exit", () => {
        this.running = false;
        this.abandonRequests();
        resolve();
      });
    });
    if (!this.child.stdout) return;
    createInterface(this.child.stdout).on("line", (line) => {
      if (!line.startsWith('{"id"')) return;
      const reply: Reply = JSON.parse(line);
      this.waiting.get(reply.id)?.(reply);
      this.waiting.delete(reply.id);
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** Pauses stack, and end with the process. Returns the undo. */
  pause(): () => void {
    this.pauses++;
    this.signal("SIGSTOP");
    return () => {
      if (--this.pauses === 0) this.signal("SIGCONT");
    };
  }

  prioritise(priority: number): void {
    if (OWN_SESSIONS && this.running && this.child.pid) prioritiseSession(this.child.pid, priority);
  }

  hasLogged(pattern: RegExp): boolean {
    return pattern.test(readFileSync(this.logFile).subarray(this.logStart).toString());
  }

  /** Sends a request to the driver. */
  ask<Result = true>(request: { do: string } & Record<string, unknown>): Promise<Result> {
    const id = this.requests++;
    this.child.stdin?.write(`${JSON.stringify({ ...request, id })}\n`);
    return new Promise((resolve, reject) => {
      this.waiting.set(id, ({ result, error }) =>
        error ? reject(new Error(`${request.do}: ${error}`)) : resolve(result as Result),
      );
      if (!this.running) this.abandonRequests();
    });
  }

  private abandonRequests(): void {
    for (const [id, settle] of this.waiting) settle({ id, error: "the process has exited" });
    this.waiting.clear();
  }
}

/** Where Linux shares the CPU by session, a process's own priority counts only within its session. */
function prioritiseSession(pid: number, priority: number): void {
  const file = `/proc/${pid}/autogroup`;
  if (existsSync(file)) writeFileSync(file, String(priority));
}
