// Time in the sandbox runs on, although a scenario has an end: the end is moved whenever the playhead nears it.

import { computed, effect } from "@preact/signals";
import { lastingBeyond } from "../../sim/console/edits.ts";
import type { Scenario } from "../../sim/index.ts";
import { word } from "../learn/words.ts";
import { draft, notice, playheadMs, playing, run, scenarioText, speed } from "../state/index.ts";
import { withChanges } from "../state/json-edits.ts";
import { writeText } from "../state/scenario.ts";
import { change } from "../state/workspace.ts";

const MINUTE = 60_000;
/** The page moves the end this much sooner than the session would, so that the two keep to the same scenario. */
const LEAD_MS = 10_000;
/** Every action runs the scenario again from its start, so a sandbox that was left alone must not grow. */
const IDLE_MINUTES = 5;
/** A scenario's clock counts microseconds. */
const TICK_MS = 0.001;
const REDRAW_MS = 100;

/** Actions happen on whole milliseconds, and never before what is on screen. */
export const actionMs = (): number => Math.ceil(playheadMs.peek());

export const justAfter = (atMs: number): number => atMs + TICK_MS;

/** Nothing in the sandbox's own picture moves smoothly, so it need not be drawn on every frame. */
export const shownMs = computed(() => {
  const step = REDRAW_MS * speed.value;
  return playing.value ? Math.floor(playheadMs.value / step) * step : playheadMs.value;
});

export const shownFrame = computed(() => run.replay.value?.frameAt(shownMs.value) ?? null);

/** The replay on screen is that of the scenario as it now stands. */
const isCurrent = computed(() => run.text.value === scenarioText.value);

export function untilReplayed(): Promise<void> {
  const isSettled = computed(() => isCurrent.value || run.status.value !== "running");
  return new Promise((resolve) => {
    const stop = effect(() => {
      if (isSettled.value) queueMicrotask(() => resolve(stop()));
    });
  });
}

/** The end moves seldom and far, since each move runs the scenario again. */
export function withTimeAhead(scenario: Scenario, atMs: number): Scenario {
  const isLongEnough = lastingBeyond(scenario, atMs + LEAD_MS) === scenario;
  return isLongEnough ? scenario : lastingBeyond(scenario, atMs + LEAD_MS + MINUTE);
}

/** It is undone together with the action before it, since nobody asked for it. */
export function lastBeyond(atMs: number): void {
  const before = draft.peek();
  if (!before || !isCurrent.peek()) return;
  const after = withTimeAhead(before, atMs);
  if (after === before) return;
  const text = withChanges(scenarioText.peek(), before, after);
  change((workspace) => writeText(workspace, workspace.currentId, text), { continues: true });
}

let activeAtMs = 0;

export function noteActivity(): void {
  activeAtMs = playheadMs.peek();
}

/** Returns a function that stops it. */
export function keepTimeAhead(): () => void {
  const stopNoting = playing.subscribe(noteActivity);
  const stop = effect(() => {
    const atMs = shownMs.value;
    if (!playing.value) return;
    if (atMs - activeAtMs < IDLE_MINUTES * MINUTE) return lastBeyond(atMs);
    playing.value = false;
    notice.value = { severity: "ok", text: word("pausedWhenIdle", { minutes: IDLE_MINUTES }) };
  });
  return () => {
    stopNoting();
    stop();
  };
}
