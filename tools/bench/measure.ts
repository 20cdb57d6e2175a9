// Times whole Node processes, from start to exit.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const folder = mkdtempSync(join(tmpdir(), "highwater-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const program = resolve("dist/cli/main.js");

/** Returns the file's path. */
export function write(name: string, content: unknown): string {
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  return join(folder, name);
}

const usageHook = write(
  "usage.cjs",
  `if (require("node:worker_threads").isMainThread)
     process.on("exit", () => require("node:fs").writeSync(3, JSON.stringify(process.resourceUsage())));`,
);

/** A command that takes longer is ended, and counts as failed. */
const LONGEST_MS = 20 * 60_000;

/** A run may fail its expectations, or be unable to tell. */
export const measure = (...args: string[]) => measureExit([0, 1, 4], ...args);

/** Throws unless the process ends with one of these statuses. */
export function measureExit(statuses: number[], ...args: string[]) {
  const startedAt = performance.now();
  const { stdout, stderr, status, output } = spawnSync(process.execPath, ["--require", usageHook, ...args], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 1e9,
    timeout: LONGEST_MS,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const wall = (performance.now() - startedAt) / 1000;
  if (status === null || !statuses.includes(status))
    throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
  const usage = JSON.parse(String(output[3]));
  return {
    stdout,
    stderr,
    wall,
    cpu: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    megabytes: usage.maxRSS / 1024,
  };
}

/** The fastest run of each command. They take turns, so that a busy moment slows them alike. */
export function sideBySide(rounds: number, ...commands: string[][]) {
  const runs = Array.from({ length: rounds }, () => commands.map((args) => measure(...args)));
  return commands.map((_, index) => runs.map((round) => round[index]).sort((a, b) => a.wall - b.wall)[0]);
}
