import { openNamed, SANDBOX } from "../learn/location.ts";
import type { Player } from "../learn/player.ts";
import { word } from "../learn/words.ts";

/** Takes the cluster of a lesson's step, as it is on screen, into the sandbox. */
export function OpenInSandbox({ player }: { player: Player }) {
  const scenario = player.run.scenario.value;
  async function open(): Promise<void> {
    const [atMs, hidden] = [player.playheadMs.peek(), player.hidden.peek()];
    const { openLessonMoment } = await import("./opening.ts");
    if (scenario) openLessonMoment(player.lesson.title, scenario, atMs, hidden);
    openNamed(SANDBOX);
  }
  return (
    <button type="button" class="button quiet" disabled={!scenario} onClick={open}>
      {word("tryInSandbox")}
    </button>
  );
}
