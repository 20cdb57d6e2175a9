// What one terminal remembers between two lines. It is plain data, so a worker can pass it on.

import type { ConsumerJob } from "./jobs/consumer-job.ts";
import type { ProducerJob } from "./jobs/producer-job.ts";

export interface Terminal {
  /** The lines of a command that is not complete yet, and the word that will end them, if that is known. */
  unfinished: { text: string; awaits: string } | null;
  /** The producer that reads the terminal, with the lines that it has yet to send. */
  producer: (ProducerJob & { held: string }) | null;
  consumers: ConsumerJob[];
  variables: ReadonlyMap<string, string>;
  /** What `>` has written. It never reaches a disk. */
  files: ReadonlyMap<string, string>;
  /** How the lines of the last command's output began. It is null unless that command was pasted with its prompt. */
  exampleOutput: string[] | null;
}

export const newTerminal: Terminal = {
  unfinished: null,
  producer: null,
  consumers: [],
  variables: new Map(),
  files: new Map(),
  exampleOutput: null,
};

/** A copy that can be changed without changing the original. */
export const copyOf = (terminal: Terminal): Terminal => ({
  ...terminal,
  producer: terminal.producer && { ...terminal.producer },
  consumers: terminal.consumers.map((job) => ({ ...job })),
});

export const foregroundOf = ({ consumers }: Terminal): ConsumerJob | undefined =>
  consumers.find(({ number }) => number === null);
