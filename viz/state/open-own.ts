import { WorkerError } from "../engine/workers.ts";
import { notice, view } from "./focus.ts";
import { type OpenOptions, openScenario } from "./managing.ts";
import { check } from "./runs.ts";
import { opening } from "./workspace.ts";

export function refuse(text: string): void {
  notice.value = { severity: "bad", text };
}

/** A scenario with a mistake in it opens in the editor. */
export async function openOwn(text: string, options: OpenOptions): Promise<void> {
  openScenario(text, { ...options, keep: true });
  if (view.peek() === "learn") view.value = "replay";
  const opened = opening.peek();
  try {
    if ((await check(text)).problems && opening.peek() === opened) view.value = "edit";
  } catch (error) {
    // The run fails in the same way, and says so.
    if (!(error instanceof WorkerError)) throw error;
  }
}
