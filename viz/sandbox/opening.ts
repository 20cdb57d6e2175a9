// Which scenario the sandbox shows, and in which picture.

import { batch } from "@preact/signals";
import { withoutActionsFrom } from "../../sim/console/edits.ts";
import { formatScenario, type Scenario } from "../../sim/index.ts";
import { reducedMotion } from "../design/motion.ts";
import { isScenarioForSandbox } from "../learn/entry-points.ts";
import { openScenario, perScenario, playing, scenarioText, speed } from "../state/index.ts";
import { openSaved } from "../state/managing.ts";
import { titleOf } from "../state/names.ts";
import { lastSeenFirst } from "../state/visits.ts";
import { workspace } from "../state/workspace.ts";
import { initialScenario, isSandboxTitle, titleAfter } from "./scenario.ts";
import { closeTerminals } from "./terminals.ts";
import { justAfter } from "./time.ts";

export const picture = perScenario<"topics" | "brokers">("topics");
/** The parts of the stage that the lesson had not explained yet. */
export const hiddenParts = perScenario<readonly string[]>([]);

const open = (scenario: Scenario, atMs = 0) => openScenario(`${formatScenario(scenario)}\n`, { atMs });

export function letTimeRun(): void {
  speed.value = 1;
  playing.value = !reducedMotion.matches;
}

export function startOver(): void {
  open(initialScenario);
  closeTerminals();
  letTimeRun();
}

/** Goes back to the sandbox that was seen last, unless a link or a lesson has just brought one. */
export function enterSandbox(): void {
  const isChosen = isScenarioForSandbox.peek() || isSandboxTitle(titleOf(scenarioText.peek()));
  const earlier = lastSeenFirst(workspace.peek()).find(({ text }) => isSandboxTitle(titleOf(text)));
  if (!isChosen && earlier) openSaved(earlier.id);
  else if (!isChosen) open(initialScenario);
}

export function leaveSandbox(): void {
  isScenarioForSandbox.value = false;
  playing.value = false;
}

/** The lesson's past stays, and its future is the learner's to make. */
export function openLessonMoment(
  title: string,
  scenario: Scenario,
  atMs: number,
  hidden: readonly string[],
): void {
  const { expect: _, description: __, ...past } = withoutActionsFrom(scenario, justAfter(atMs));
  batch(() => {
    open({ ...past, title: titleAfter(title) }, atMs);
    closeTerminals();
    hiddenParts.value = hidden;
    picture.value = hidden.includes("isr") ? "topics" : "brokers";
  });
}
