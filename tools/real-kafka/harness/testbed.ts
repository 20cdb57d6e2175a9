// The hosts, the processes and the directory of one real run.

import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Release } from "../../../sim/protocol/versions/index.ts";
import type { Disks } from "./disks.ts";
import { borrowsTools, type Installation, type Installations, type Role } from "./installation.ts";
import { driverCommand, OWN_JAVA } from "./libraries.ts";
import { Network } from "./network.ts";
import { RestartCalendar } from "./restart-calendar.ts";
import type { Note } from "./run-data.ts";
import type { RealScenario, Site } from "./scenario.ts";
import { Subprocess, TIMED_PRIORITY, WARMING_PRIORITY } from "./subprocess.ts";

export const BROKER_PORT = 9092;

/** No drawn producer sends less often than this. */
const MOST_LATENESS_MS = 100;

/** All runs of this process share the machine. */
const restarts = new RestartCalendar();

export class Testbed {
  readonly network: Network;
  readonly notes: Note[] = [];
  /** Time 0, in milliseconds since the epoch. */
  zero = Number.POSITIVE_INFINITY;
  /** Each run plays its steps a little late, so that no fault always meets a record that falls due. */
  readonly latenessMs = Math.floor(Math.random() * MOST_LATENESS_MS);
  private readonly subprocesses = new Set<Subprocess>();
  private readonly ending = new AbortController();
  private hasKilledProcesses = false;

  constructor(
    readonly scenario: RealScenario,
    private readonly installations: Installations,
    readonly directory: string,
    hosts: string[],
  ) {
    this.network = new Network(hosts);
    // Each step of the timeline that is still to come waits on this signal.
    setMaxListeners(0, this.ending.signal);
  }

  get ended(): boolean {
    return this.ending.signal.aborted;
  }

  get bootstrap(): { "bootstrap.servers": string } {
    return this.bootstrapOf(this.scenario);
  }

  bootstrapOf({ cluster }: Site): { "bootstrap.servers": string } {
    const addresses = cluster.brokers.map(({ name }) => `${this.network.address(name)}:${BROKER_PORT}`);
    return { "bootstrap.servers": addresses.join(",") };
  }

  launch(role: Role, host: string, release = this.scenario.cluster.release, ...flags: string[]): Subprocess {
    return this.spawn(host, [...this.installation(release).command(role, host), ...flags]);
  }

  /** Starts a driver that runs the clients of one library. */
  launchLibrary(library: string, host: string): Subprocess {
    const { release } = this.scenario.cluster;
    if (library === OWN_JAVA && !borrowsTools(release)) return this.launch("driver", host);
    const named = library === OWN_JAVA ? `java-${release}` : library;
    return this.spawn(host, driverCommand(named, this.installation(release)));
  }

  private installation(release: Release): Installation {
    const installation = this.installations.get(release);
    if (!installation) throw new Error(`Kafka ${release} is not installed`);
    return installation;
  }

  private spawn(host: string, command: string[]): Subprocess {
    const subprocess = new Subprocess(this.network.namespace(host), command, this.path(`${host}.log`));
    this.subprocesses.add(subprocess);
    // A restart can fall due just as the run is torn down, and its process would keep the harness from ending.
    if (this.hasKilledProcesses) subprocess.signal("SIGKILL");
    subprocess.prioritise(Number.isFinite(this.zero) ? TIMED_PRIORITY : WARMING_PRIORITY);
    return subprocess;
  }

  path(...parts: string[]): string {
    return join(this.directory, ...parts);
  }

  note(type: Note["type"], node: string): void {
    this.notes.push({ at: Date.now(), type, node });
  }

  prioritise(): void {
    for (const subprocess of this.subprocesses) subprocess.prioritise(TIMED_PRIORITY);
  }

  startClock(): void {
    this.zero = restarts.book(this.scenario.plan.timeline, Date.now() + 100);
  }

  /** Rejects when the timeline ends first. */
  sleep(ms: number): Promise<void> {
    return sleep(Math.max(0, ms), undefined, { signal: this.ending.signal });
  }

  async until(condition: () => boolean | Promise<boolean>): Promise<void> {
    while (!(await condition())) await this.sleep(200);
  }

  endTimeline(): void {
    this.ending.abort();
  }

  killProcesses(): void {
    this.endTimeline();
    this.hasKilledProcesses = true;
    for (const subprocess of this.subprocesses) subprocess.signal("SIGKILL");
  }

  tearDown(): void {
    this.killProcesses();
    this.network.destroy();
  }
}

/** Something that the timeline can stop and start. */
export interface Process {
  readonly name: string;
  readonly rack: string | null;
  readonly running: boolean;
  /** A broker or a KRaft controller comes back on `release`, if one is given. */
  start(wipe: boolean, release?: Release | null): Promise<void>;
  kill(): Promise<void>;
  stop(): Promise<void>;
  powerOff(): Promise<void>;
  /** Returns the undo, which has no effect on a later process. */
  pause(): (() => void) | undefined;
  /** Settles when the present process has ended. */
  exited(): Promise<unknown>;
  /** Only a server has them. */
  readonly disks?: Pick<Disks, "setFailed">;
  /** Only a consumer has one. Null is the scenario's own. */
  setProcessingTime?(us: number | null): Promise<void>;
}
