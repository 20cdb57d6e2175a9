// The run that this worker plays ahead of an edit. It is loaded only for a scenario that takes long.

import { HeadStart, type Recorder, type Scenario } from "../../sim/index.ts";

/** It takes up the page's next message after this long at most. */
const SLICE_MS = 40;

let headStart: HeadStart | null = null;
/** Counts the calls, since each replaces the one before. */
let calls = 0;

/** Resolves to true once it has played up to that time, and to false if a later call came first. */
export async function playAhead(scenario: Scenario, atUs: number): Promise<boolean> {
  const own = ++calls;
  if (headStart?.isOf(scenario)) headStart.aimAt(atUs);
  else headStart = new HeadStart(scenario, atUs);
  for (let untilMs = performance.now() + SLICE_MS; headStart.advance(); ) {
    if (performance.now() < untilMs) continue;
    await new Promise((resume) => setTimeout(resume));
    if (own !== calls) return false;
    untilMs = performance.now() + SLICE_MS;
  }
  return true;
}

/** Ends the head start, and hands it over if it fits this scenario. */
export function takeRecorder(scenario: Scenario): Recorder | null {
  const taken = headStart;
  calls++;
  headStart = null;
  return taken?.recorderFor(scenario) ?? null;
}
