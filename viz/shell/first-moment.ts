// Where the playhead starts, and how fast it goes.

import { batch, effect } from "@preact/signals";
import type { Replay } from "../../sim/index.ts";
import { reducedMotion } from "../design/motion.ts";
import {
  isResumed,
  openScenario,
  playheadMs,
  playing,
  run,
  type Settings,
  scenarioText,
  seek,
  speed,
  view,
} from "../state/index.ts";
import { partitionLanes } from "../timeline/lanes-of.ts";
import { SPEEDS } from "../timeline/playback.ts";

const WATCHING_MS = 40_000;

/** The speed at which a run takes about half a minute to watch. Single records need the real pace. */
function fittingSpeed({ info }: Replay): number {
  const wanted = Math.max(1, info.durationMs / WATCHING_MS / (info.showsRecords ? 2 : 1));
  return SPEEDS.find((one) => one >= wanted) ?? SPEEDS[SPEEDS.length - 1];
}

/**
 * Finds the moment that shows the failure best: two leaders at once, or else the last event in the chain of
 * causes, or else the first fault.
 */
function keyMomentMs(replay: Replay): number {
  const losing = [...partitionLanes(replay).values()].filter((lane) =>
    lane.marks.some((mark) => mark.lost > 0),
  );
  const stale = losing.flatMap((lane) => lane.staleLeaders)[0];
  if (stale) return Math.round((stale.startMs + stale.endMs) / 2);
  return replay.report?.findings[0]?.causes.at(-1)?.atMs ?? replay.lanes().faults[0]?.startMs ?? 0;
}

/** Acts once, on the first replay that passes the test. */
function whenReplay(isReady: (replay: Replay) => boolean, act: (replay: Replay) => void): void {
  effect(function (this: { dispose(): void }) {
    const replay = run.replay.value;
    if (!replay || !isReady(replay)) return;
    this.dispose();
    act(replay);
  });
}

function fitSpeed(): void {
  whenReplay(
    () => true,
    (replay) => {
      // The sandbox runs in real time.
      if (view.peek() !== "learn") speed.value = fittingSpeed(replay);
    },
  );
}

export function watchFromStart(text: string): void {
  openScenario(text);
  fitSpeed();
  playing.value = !reducedMotion.matches;
}

/** Opens a run that went wrong, paused at the moment of harm. With settings, those run beside it. */
export function watchHarm(text: string, comparison?: Settings): void {
  batch(() => {
    playing.value = false;
    view.value = "replay";
    openScenario(text, { comparison });
  });
  fitSpeed();
  whenReplay(
    (replay) => replay.report !== null,
    (replay) => {
      // The user may have moved on meanwhile.
      if (scenarioText.peek() === text && playheadMs.peek() === 0 && !playing.peek())
        seek(keyMomentMs(replay));
    },
  );
}

/** A first visit opens on the failure itself, unless a link or the user has chosen a moment. */
export function openOnFailure(isLink: boolean): void {
  fitSpeed();
  whenReplay(
    (replay) => replay.report !== null,
    (replay) => {
      const isChosen = isLink || isResumed.peek() || playheadMs.peek() > 0 || playing.peek();
      if (!isChosen) seek(keyMomentMs(replay));
    },
  );
}
