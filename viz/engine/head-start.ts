// The run that this worker plays ahead of an edit. It is loaded only for a scenario that takes long.

import { HeadStart, type Recorder, type Scenario } from "../../sim/index.ts";

/** It takes up the page's next message after this long at most. A browser makes each pause last 4 ms. */
const SLICE_MS = 150;

let headStart: HeadStart | null = null;
/** Counts the calls, since each replaces the one before. */
let calls = 0;

/** Plays up to that time, unless a later call comes first. It reports the share of the way, which is 1 only at the end. */
export async function playAhead(
  scenario: Scenario,
  atUs: number,
  onProgress: (share: number) => unknown,
): Promise<void> {
  const own = ++calls;
  if (headStart?.isOf(scenario)) headStart.aimAt(atUs);
  else headStart = new HeadStart(scenario, atUs);
  for (let untilMs = performance.now() + SLICE_MS; headStart.advance(); ) {
    if (performance.now() < untilMs) continue;
    onProgress(headStart.playedUs / (atUs + 1));
    await new Promise((resume) => setTimeout(resume));
    if (own !== calls) return;
    untilMs = performance.now() + SLICE_MS;
  }
  onProgress(1);
}

/** Ends the head start, and hands it over if it fits this scenario. */
export function takeRecorder(scenario: Scenario): Recorder | null {
  const taken = headStart;
  calls++;
  headStart = null;
  return taken?.recorderFor(scenario) ?? null;
}
