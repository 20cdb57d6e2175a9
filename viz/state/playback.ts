import { signal } from "@preact/signals";

export const playheadMs = signal(0);
/** Rounds down. The small term keeps a whole microsecond, such as 1.001 ms, from falling to the one before. */
export const playheadUs = (): number => Math.floor(playheadMs.peek() * 1000 + 1e-4);
export const playing = signal(false);
/** Simulated seconds for each real one. */
export const speed = signal(4);
