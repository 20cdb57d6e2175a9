// The commands that both consoles are given, and what a real run of them left.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export const RECORDING = here("../../test/console/real-tools.json");

/** What one command printed, and its exit status. */
export interface Printed {
  command: string;
  out: string[];
  err: string[];
  status: number;
}

export const commands = (): string[] =>
  readFileSync(here("commands.txt"), "utf8")
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => line.replace(" @ ", " --bootstrap-server localhost:9092 "));
