// Plays recordings on every core, and keeps the results until the model or the recording changes.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { deserialize, serialize } from "node:v8";
import { Tinypool } from "tinypool";
import { build } from "vite";
import writeFileAtomic from "write-file-atomic";
import type { Recording, Result } from "../recording.ts";
import { SEEDS } from "./compare.ts";

export interface Seeds {
  results: Result[];
  cpuMsEach: number;
}

const HOME = fileURLToPath(new URL("../../../.fidelity", import.meta.url));

export class SeedPlayer {
  private constructor(
    private readonly pool: Tinypool,
    private readonly cache: string,
  ) {}

  static async start(): Promise<SeedPlayer> {
    const [outDir, caches] = [join(HOME, "bundle"), join(HOME, "results")];
    await build({
      configFile: false,
      publicDir: false,
      logLevel: "warn",
      ssr: { noExternal: true, resolve: { mainFields: ["module", "main"] } },
      build: { ssr: fileURLToPath(new URL("worker.ts", import.meta.url)), target: "node20", outDir },
    });
    const filename = join(outDir, "worker.js");
    const model = hashOf(readFileSync(filename, "utf8"));
    mkdirSync(join(caches, model), { recursive: true });
    for (const other of readdirSync(caches))
      if (other !== model) rmSync(join(caches, other), { recursive: true });
    const pool = new Tinypool({
      // Processes, so that each can tell its own CPU time.
      runtime: "child_process",
      serialization: "advanced",
      filename,
      minThreads: 0,
      maxThreads: availableParallelism(),
      execArgv: ["--min-semi-space-size=64", "--max-semi-space-size=64", "--single-threaded-gc"],
    });
    return new SeedPlayer(pool, join(caches, model));
  }

  async play(recording: Recording): Promise<Seeds> {
    const task = { recording, count: SEEDS };
    // A recording that changes sides is played as before.
    const file = join(this.cache, hashOf(JSON.stringify([{ ...recording, use: null }, SEEDS])));
    if (existsSync(file)) return deserialize(readFileSync(file));
    const seeds: Seeds = await this.pool.run(task);
    await writeFileAtomic(file, serialize(seeds));
    return seeds;
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
