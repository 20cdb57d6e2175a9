// The ways into the sandbox from the course. The sandbox itself is loaded when one is taken.

import { Icon } from "../design/icon.tsx";
import { openNamed, SANDBOX } from "../learn/location.ts";
import type { Player } from "../learn/player.ts";
import { word } from "../learn/words.ts";
import "./ways-in.css";

export function SandboxCard() {
  return (
    <button type="button" class="sandbox-card" onClick={() => openNamed(SANDBOX)}>
      <b>
        <Icon name="play" /> {word("sandbox")}
      </b>{" "}
      <span>{word("sandboxSummary")}</span>
    </button>
  );
}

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
    <button
      type="button"
      class="button quiet open-in-sandbox"
      aria-label={word("tryInSandbox")}
      disabled={!scenario}
      onClick={open}
    >
      <Icon name="pencil" /> <span>{word("tryInSandbox")}</span>
    </button>
  );
}
