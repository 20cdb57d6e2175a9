// A server's log directories, which can fill up and fail.

import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { BrokerPlan, NodePlan } from "../../../sim/scenario/plan/cluster-plan.ts";

const exec = promisify(execFile);

export class Disks {
  readonly directories: string[];
  private readonly capacityBytes: number;
  private readonly failures = new Map<string, number>();

  constructor(
    private readonly root: string,
    node: NodePlan | BrokerPlan,
  ) {
    this.directories = logDirectories(root, node);
    this.capacityBytes = "disk" in node ? node.disk.capacityBytes : Number.POSITIVE_INFINITY;
  }

  get exist(): boolean {
    return existsSync(this.root);
  }

  /** A disk with a capacity is a file system of that size. */
  async create(): Promise<void> {
    for (const directory of this.directories) {
      mkdirSync(directory, { recursive: true });
      if (Number.isFinite(this.capacityBytes))
        await exec("mount", ["-t", "tmpfs", "-o", `size=${this.capacityBytes}`, "tmpfs", directory]);
    }
  }

  /** The path of a folder, on whichever disk has it. */
  find(folder: string): string {
    const paths = this.directories.map((directory) => join(directory, folder));
    return paths.find((path) => existsSync(path)) ?? paths[0];
  }

  /** Every write to an immutable file fails, even if it is open already. The harness can still read it afterwards. */
  async setFailed(index: number, isFailed: boolean): Promise<void> {
    const directory = this.directories[index];
    const failures = (this.failures.get(directory) ?? 0) + (isFailed ? 1 : -1);
    this.failures.set(directory, failures);
    if (existsSync(directory)) await exec("chattr", ["-R", failures > 0 ? "+i" : "-i", directory]);
  }

  wipe(): void {
    releaseDisks(this.root);
    rmSync(this.root, { recursive: true });
  }
}

export function logDirectories(root: string, node: NodePlan | BrokerPlan): string[] {
  const count = "disk" in node ? node.config["log.dirs"].length : 1;
  return count === 1 ? [root] : Array.from({ length: count }, (_, index) => join(root, `disk-${index}`));
}

/** Undoes whatever would keep this directory from being removed. */
export function releaseDisks(root: string): void {
  const mounts = readFileSync("/proc/mounts", "utf8")
    .split("\n")
    .map((line) => (line.split(" ")[1] ?? "").replaceAll("\\040", " "));
  for (const mount of mounts) if (`${mount}/`.startsWith(`${root}/`)) spawnSync("umount", ["--lazy", mount]);
  spawnSync("chattr", ["-R", "-f", "-i", root]);
}
