// Every fault that a timeline can play. The schema, the player, the story, the causes and the page all read this table.

import { agreeing } from "../kernel/wording.ts";
import type { Host } from "../world/host.ts";
import type { ProcessState, Supervisor } from "../world/supervisor.ts";

/** The nodes that a fault struck, and the words that agree with them. */
export interface Subject {
  who: string;
  is: string;
  was: string;
  its: string;
  /** The ending of a verb in the present tense. */
  s: string;
}

export const subjectOf = (nodes: readonly string[], who: string): Subject => ({
  who,
  is: agreeing(nodes, "is", "are"),
  was: agreeing(nodes, "was", "were"),
  its: agreeing(nodes, "Its", "Their"),
  s: agreeing(nodes, "s", ""),
});

export interface FaultKind {
  /** For the JSON Schema and the editor's hints. */
  meaning: string;
  /** The state in which it leaves the node's process. Null if the process runs on. */
  process: ProcessState | null;
  /** Besides the end of its `for`, what ends it: any `start`, only a `start` with `wipe`, or nothing. */
  endedBy: "start" | "wipe" | null;
  /** The node closes its connections, so others notice at once and not after a timeout. */
  closesConnections?: true;
  /** The node has time to hand over its work and to commit. */
  isClean?: true;
  /** The node goes on doing all of its work, so any other fault is a likelier cause. */
  isMild?: true;
  /** What the node is while it lasts, on the page's timeline. */
  state: string;
  /** For a finding. */
  happened(subject: Subject): string;
  /** A fault that needs nothing but a target is complete with this. */
  plain?: PlainFaultKind;
}

export interface PlainFaultKind {
  /** Returns the undo. A process that it takes down is started again once no other fault holds it down. */
  strike(node: { host: Host; supervisor: Supervisor }): (() => void) | undefined;
  /** The story's line, its detail, and any further detail for brokers. */
  begins(subject: Subject): [title: string, detail: string, forBrokers?: string];
  /** Not needed where the process is started again. */
  ends?(subject: Subject): [title: string, detail: string];
  /** Its entry in the page's Break menu. */
  menu: [label: string, hint: string];
}

const table = {
  kill: {
    meaning: "SIGKILL: connections reset, and the page cache survives",
    process: "killed",
    endedBy: "start",
    closesConnections: true,
    state: "killed",
    happened: ({ who, was }) => `${who} ${was} killed`,
    plain: {
      strike: ({ supervisor }) => void supervisor.kill(),
      begins: ({ who, is, its }) => [
        `${who} ${is} killed`,
        `${its} connections are reset.`,
        "The page cache survives.",
      ],
      menu: ["Kill", "As with SIGKILL"],
    },
  },
  stop: {
    meaning: "A controlled shutdown; a client closes cleanly",
    process: "stopped",
    endedBy: "start",
    closesConnections: true,
    isClean: true,
    state: "stopped",
    happened: ({ who, was }) => `${who} ${was} stopped`,
    plain: {
      strike: ({ supervisor }) => void supervisor.stop(),
      begins: ({ who, is }) => [`${who} ${is} told to stop`, "A clean shutdown."],
      menu: ["Stop", "A clean shutdown"],
    },
  },
  pause: {
    meaning: "A garbage collection or a stalled virtual machine",
    process: "paused",
    endedBy: "start",
    state: "paused",
    happened: ({ who, was }) => `${who} ${was} paused`,
    plain: {
      strike: ({ supervisor }) => supervisor.pause(),
      begins: ({ who, is, its }) => [
        `${who} ${is} paused`,
        `${its} connections stay open, and nothing is answered.`,
      ],
      ends: ({ who, s }) => [`${who} resume${s}`, "The pause is over."],
      menu: ["Pause", "As in a long GC"],
    },
  },
  "power-off": {
    meaning: "The host falls silent, and unwritten data is gone",
    process: "powered-off",
    endedBy: "start",
    state: "powered off",
    happened: ({ who }) => `${who} lost power`,
    plain: {
      strike: ({ supervisor }) => void supervisor.powerOff(),
      begins: ({ who, its, s }) => [
        `${who} lose${s} power`,
        `${its} connections fall silent.`,
        "What was only in the page cache is gone.",
      ],
      menu: ["Power off", "Loses the page cache"],
    },
  },
  "fail-disk": {
    meaning: "One of a broker's log directories fails",
    process: null,
    endedBy: "wipe",
    state: "has a failed disk",
    happened: ({ who }) => `A disk of ${who} failed`,
  },
  cut: {
    meaning: "Packets vanish, on open connections too",
    process: null,
    endedBy: null,
    state: "cut off",
    happened: ({ who, was }) => `${who} ${was} cut off`,
  },
  slow: {
    meaning: "Replaces the given network, disk or processing values",
    process: null,
    endedBy: null,
    isMild: true,
    state: "slowed",
    happened: ({ who, was }) => `${who} ${was} slowed`,
  },
} satisfies Record<string, FaultKind>;

export type FaultName = keyof typeof table;
export type PlainFaultName = {
  [Name in FaultName]: (typeof table)[Name] extends { plain: object } ? Name : never;
}[FaultName];

export const faultKinds: Record<FaultName, FaultKind> = table;

/** The other actions. An operation restarts nodes or belongs with that, a repair ends faults, and the rest is work. */
const otherActions = {
  "rolling-restart": "operation",
  "set-metadata-version": "operation",
  start: "repair",
  heal: "repair",
  produce: "work",
  "set-rate": "work",
  "add-producer": "work",
  "add-group": "work",
  "add-consumer": "work",
  seek: "work",
  "reset-offsets": "work",
  "delete-offsets": "work",
  "delete-group": "work",
  "add-broker": "work",
  "create-topic": "work",
  "delete-topic": "work",
  "add-partitions": "work",
  reassign: "work",
  rebalance: "work",
  elect: "work",
  "set-config": "work",
} as const;

/** Whatever a timeline entry's `do` can be. */
export type ActionName = FaultName | keyof typeof otherActions;

export const isFaultName = (name: ActionName): name is FaultName => Object.hasOwn(table, name);

export const purposeOf = (name: ActionName) => (isFaultName(name) ? "fault" : otherActions[name]);

/** Null for an action that is no fault. */
export const faultKindOf = (name: ActionName): FaultKind | null =>
  isFaultName(name) ? faultKinds[name] : null;

export const plainFaults = Object.keys(table).filter(
  (name) => faultKinds[name as FaultName].plain,
) as PlainFaultName[];

export const plainKindOf = (name: PlainFaultName): PlainFaultKind => table[name].plain;

export function isPlainFault<Step extends { do: ActionName }>(
  step: Step,
): step is Extract<Step, { do: PlainFaultName }> {
  return faultKindOf(step.do)?.plain !== undefined;
}

/** Whether it ends the node's process. */
export function takesDown(name: ActionName): boolean {
  const process = faultKindOf(name)?.process ?? null;
  return process !== null && process !== "paused";
}

/** Whether it ends the node's process with no warning. */
export const crashes = (name: ActionName): boolean => takesDown(name) && !faultKindOf(name)?.isClean;
