import { type ReadonlySignal, useSignalEffect } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { playing, select, speed } from "../state/index.ts";

/** The stage reads the page's speed and selection, so a lesson or an exercise borrows them. */
export function useStageState(player: { speed: ReadonlySignal<number> }): void {
  const [before] = useState(() => speed.peek());
  useSignalEffect(() => {
    speed.value = player.speed.value;
  });
  useEffect(() => {
    playing.value = false;
    select(null);
    return () => {
      speed.value = before;
      select(null);
    };
  }, [before]);
}
