// A broker, a KRaft controller, both in one process, or a ZooKeeper node or a mirror, under a supervisor.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Release } from "../../../sim/protocol/versions/index.ts";
import type { NodePlan } from "../../../sim/scenario/plan/cluster-plan.ts";
import { Disks } from "./disks.ts";
import type { Role } from "./installation.ts";
import { PageCache } from "./page-cache.ts";
import type { Settings } from "./scenario.ts";
import type { Subprocess } from "./subprocess.ts";
import type { Process, Testbed } from "./testbed.ts";

/** The line that ends a server's start-up. */
export const STARTED = /\],? started$|Kafka Server started|Peer state changed: \w+ - broadcast/m;
export const SUPERVISOR_DELAY_MS = 1000;

/** Readies an empty data directory. */
export type Format = (server: Server) => unknown;

export class Server implements Process {
  readonly name: string;
  readonly rack: string | null;
  readonly disks: Disks;
  readonly pageCache: PageCache;
  release: Release;
  private subprocess: Subprocess | null = null;
  private wanted = false;

  constructor(
    private readonly testbed: Testbed,
    readonly role: Role,
    node: NodePlan & { release?: Release },
    settings: Settings,
    private readonly format: Format,
  ) {
    this.name = node.name;
    this.rack = node.rack;
    this.release = node.release ?? testbed.scenario.cluster.release;
    this.disks = new Disks(testbed.path("data", node.name), node);
    this.pageCache = new PageCache(this.disks.directories, testbed.scenario.plan.disk.writebackUs / 1000);
    mkdirSync(dirname(this.settingsFile), { recursive: true });
    writeFileSync(
      this.settingsFile,
      Object.entries(settings)
        .map(([key, value]) => `${key}=${value}\n`)
        .join(""),
    );
  }

  get settingsFile(): string {
    return this.testbed.path(`${this.name}.properties`);
  }

  get running(): boolean {
    return this.wanted;
  }

  hasLogged(pattern: RegExp): boolean {
    return this.subprocess?.hasLogged(pattern) ?? false;
  }

  write(file: string, text: string): void {
    writeFileSync(join(this.disks.directories[0], file), text);
  }

  async start(wipe = false, release?: Release | null): Promise<void> {
    if (this.wanted) return;
    if (release && this.role !== "zookeeper") this.release = release;
    this.wanted = true;
    await this.subprocess?.exited;
    await this.testbed.network.plugIn(this.name);
    if (wipe) this.disks.wipe();
    if (!this.disks.exist) {
      await this.disks.create();
      await this.format(this);
    }
    this.launch();
  }

  kill(): Promise<void> {
    return this.end("SIGKILL");
  }

  async stop(): Promise<void> {
    await this.end("SIGTERM");
    if (this.hasLogged(/shut down completed/)) this.pageCache.sync();
  }

  async powerOff(): Promise<void> {
    await this.testbed.network.unplug(this.name);
    await this.kill();
    if (this.role === "broker") this.pageCache.lose();
  }

  pause(): (() => void) | undefined {
    return this.subprocess?.pause();
  }

  async exited(): Promise<void> {
    await this.subprocess?.exited;
  }

  private launch(): void {
    if (!this.wanted || this.testbed.ended) return;
    this.testbed.note("launched", this.name);
    const subprocess = this.testbed.launch(this.role, this.name, this.release, this.settingsFile);
    this.subprocess = subprocess;
    void subprocess.exited.then(() => {
      this.testbed.note("exited", this.name);
      if (this.wanted)
        setTimeout(
          () => this.subprocess === subprocess && !subprocess.running && this.launch(),
          SUPERVISOR_DELAY_MS,
        );
    });
  }

  private async end(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    this.wanted = false;
    if (!this.subprocess?.running) return;
    this.testbed.note(signal === "SIGKILL" ? "killed" : "stopping", this.name);
    this.subprocess.signal(signal);
    await this.subprocess.exited;
  }
}
