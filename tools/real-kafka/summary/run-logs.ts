// Reads a run's directory, with every time as milliseconds since time 0.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RUN_DATA_FILE, type RunData } from "../harness/run-data.ts";

export interface LogLine {
  atMs: number;
  text: string;
}

export interface JournalLine {
  atMs: number;
  node: string;
  life: number;
  kind: string;
  fields: string[];
}

export class RunLogs {
  readonly data: RunData;
  readonly endMs: number;
  /** Every client's journal up to the end of the run, in time order. */
  readonly journal: JournalLine[];

  constructor(private readonly directory: string) {
    this.data = JSON.parse(readFileSync(join(directory, RUN_DATA_FILE), "utf8"));
    this.endMs = this.since(this.data.end);
    this.journal = this.data.clientStarts
      .flatMap(({ node, journal }, life) =>
        this.lines(journal).map((line) => {
          const [atUs, kind = "", ...fields] = line.split(" ");
          return { atMs: this.since(Number(atUs) / 1000), node, life, kind, fields };
        }),
      )
      .filter(({ atMs }) => atMs <= this.endMs)
      .sort((a, b) => a.atMs - b.atMs);
  }

  since(epochMs: number): number {
    return epochMs - this.data.zero;
  }

  /** Up to the end of the run, from before time 0 too. */
  log(host: string): LogLine[] {
    return this.lines(`${host}.log`)
      .filter((line) => /^\d{4}-/.test(line))
      .map((text) => ({ atMs: this.since(Date.parse(text.slice(0, text.indexOf(" ")))), text }))
      .filter(({ atMs }) => atMs <= this.endMs);
  }

  /** What a client's library logged, wherever it ran. */
  clientLog(name: string): LogLine[] {
    // Before 1.0, only the name of its thread tells which producer wrote a line.
    const own = new RegExp(`(clientId=|network-thread \\| )${name}[\\],]`);
    return [...this.log(name), ...this.log("observer")].filter(({ text }) => own.test(text));
  }

  private lines(file: string): string[] {
    const path = join(this.directory, file);
    return existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
  }
}
