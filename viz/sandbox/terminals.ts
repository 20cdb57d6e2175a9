// The console's terminals. What each has shown is kept with its time, so that it rewinds with the cluster.

import { batch, computed } from "@preact/signals";
import { newTerminal, type Terminal } from "../../sim/console/index.ts";
import { draft, perScenario, playheadMs } from "../state/index.ts";

export interface Line {
  text: string;
  /** A "button" line is the command that a button stood for. */
  kind: "typed" | "button" | "output" | "error";
}

/** One input and its answer, with the terminal as they left it. */
export interface Exchange {
  atMs: number;
  /** How many actions the timeline had by then. Undo hides the exchanges of the actions that it takes away. */
  actions: number;
  lines: Line[];
  terminal: Terminal;
  prompt: string;
  isBusy: boolean;
}

export const MOST_TERMINALS = 4;

const fresh: Exchange = {
  atMs: 0,
  actions: 0,
  lines: [],
  terminal: newTerminal,
  prompt: "$ ",
  isBusy: false,
};
export const SHELL_PROMPT = fresh.prompt;

export const terminals = perScenario<readonly (readonly Exchange[])[]>([[]]);
export const currentTerminal = perScenario(0);
/** What is being typed. */
export const typedText = perScenario("");

export const actionCount = computed(() => draft.value?.timeline?.length ?? 0);

export const pastOf = (exchanges: readonly Exchange[], atMs = playheadMs.peek()): Exchange[] =>
  exchanges.filter((one) => one.atMs <= atMs && one.actions <= actionCount.value);

export const lastOf = (exchanges: readonly Exchange[]): Exchange => exchanges.at(-1) ?? fresh;

/** Whatever the terminal showed after `fromMs` is replaced. */
export function addExchange(index: number, fromMs: number, exchange: Exchange): void {
  terminals.value = terminals
    .peek()
    .map((all, place) => (place === index ? [...pastOf(all, fromMs), exchange] : all));
}

export function forgetExchangesAfter(atMs: number): void {
  terminals.value = terminals.peek().map((all) => pastOf(all, atMs));
}

export function openTerminal(): void {
  batch(() => {
    currentTerminal.value = terminals.peek().length;
    terminals.value = [...terminals.peek(), []];
  });
}

/** Moves to a terminal that takes commands, if there is one or can be. */
export function turnToShell(): void {
  const isAtShell = (all: readonly Exchange[]) => lastOf(pastOf(all)).prompt === SHELL_PROMPT;
  if (isAtShell(terminals.peek()[currentTerminal.peek()])) return;
  const free = terminals.peek().findIndex(isAtShell);
  if (free >= 0) currentTerminal.value = free;
  else if (terminals.peek().length < MOST_TERMINALS) openTerminal();
}

export function closeTerminals(): void {
  batch(() => {
    terminals.value = [[]];
    currentTerminal.value = 0;
  });
}
