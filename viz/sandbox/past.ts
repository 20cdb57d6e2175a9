// What the scenario's timeline has done by the moment on screen.

import type { Frame, Replay, Scenario } from "../../sim/index.ts";
import { run } from "../state/index.ts";

export interface PastAction {
  atMs: number;
  entry: NonNullable<Scenario["timeline"]>[number];
}

export function pastActions(replay: Replay, frame: Frame): PastAction[] {
  const timeline = run.scenario.value?.timeline ?? [];
  return replay.lanes().faults.flatMap(({ entry: place, startMs }) => {
    const entry = timeline[place ?? -1];
    return entry && startMs <= frame.atMs ? [{ atMs: startMs, entry }] : [];
  });
}

export const producerEntry = (name: string) =>
  run.scenario.value?.producers?.find((one) => one.name === name);
