// Time in the sandbox runs on, although a scenario has an end: the end is moved whenever the playhead nears it.

import { computed, effect } from "@preact/signals";
import { word } from "../learn/words.ts";
import { notice, playheadMs, playing, run, scenarioText, speed } from "../state/index.ts";
import { withField } from "../state/json-edits.ts";
import { writeText } from "../state/scenario.ts";
import { change } from "../state/workspace.ts";

const MINUTE = 60_000;
/** The end is moved this long ahead, in real time, so that the longer run is ready before it is needed. */
const LEAD_MS = 15_000;
/** Every action runs the scenario again from its start, so a sandbox that was left alone must not grow. */
const IDLE_MINUTES = 5;
/** A scenario's clock counts microseconds. */
const TICK_MS = 0.001;
const REDRAW_MS = 100;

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

/** It is undone together with the action before it, since nobody asked for it. */
export function lastBeyond(atMs: number): void {
  if (!isCurrent.peek() || atMs < (run.replay.peek()?.info.durationMs ?? Infinity)) return;
  const text = withField(scenarioText.peek(), ["duration"], `${Math.ceil(atMs / MINUTE) + 1}m`);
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
    if (atMs - activeAtMs < IDLE_MINUTES * MINUTE) return lastBeyond(atMs + Math.min(MINUTE, LEAD_MS * speed.peek()));
    playing.value = false;
    notice.value = { severity: "ok", text: word("pausedWhenIdle", { minutes: IDLE_MINUTES }) };
  });
  return () => {
    stopNoting();
    stop();
  };
}
