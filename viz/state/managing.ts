// Opens, makes and duplicates scenarios. None of these loses anything, and each can be undone.

import { batch } from "@preact/signals";
import { nanoid } from "nanoid";
import { textWithoutSecrets } from "../../sim/index.ts";
import { notice, view } from "./focus.ts";
import { withField } from "./json-edits.ts";
import { dataOf, freeName, tidyName, titleOf, UNTITLED } from "./names.ts";
import { comparison, lastSeenFirst, presentVisit, resume, type Settings } from "./visits.ts";
import { absorb, change, type SavedScenario, switchTo, type Workspace, workspace } from "./workspace.ts";

/** How many scenarios that were only looked at stay in the workspace. */
const MOST_VIEWED = 20;

const BLANK = `{
  "title": "${UNTITLED}",
  "duration": "1m",
  "brokers": 3,
  "topics": [{ "name": "orders", "partitions": 3, "replicationFactor": 3 }],
  "producers": [{ "name": "checkout", "topic": "orders", "rate": 100 }],
  "groups": [{ "name": "billing", "topics": ["orders"] }]
}
`;

interface Source {
  /** It is the user's own work, such as a file or a link, and stays until it is deleted. */
  keep?: boolean;
  /** What to call it if it has no title. */
  name?: string;
}

export interface OpenOptions extends Source {
  atMs?: number;
  /** Settings to run beside it, in the Compare tab. */
  comparison?: Settings | null;
}

export function newEntry(
  within: Workspace,
  text: string,
  { keep = false, name = "" }: Source,
): SavedScenario {
  const wanted = titleOf(text) || tidyName(name) || UNTITLED;
  return {
    id: nanoid(),
    name: keep ? freeName(within, wanted) : wanted,
    text,
    isKept: keep,
    changedAt: Date.now(),
  };
}

/** Puts a scenario into the workspace, unless it is there already, and returns its id. */
export function addScenario(text: string, source: Source = {}): string {
  const now = workspace.peek();
  const all = lastSeenFirst(now);
  const forms = [text, textWithoutSecrets(text)];
  const same = all.find((one) => forms.includes(one.text) && (one.isKept || !source.keep));
  if (same) return same.id;
  const entry = newEntry(now, text, source);
  const oldest = all.filter(({ id, isKept }) => !isKept && id !== now.currentId).slice(MOST_VIEWED);
  absorb(({ scenarios }) => {
    scenarios[entry.id] = entry;
    for (const { id } of oldest) delete scenarios[id];
  });
  return entry.id;
}

/** Opens a scenario of the workspace where the user left it. */
export function openSaved(id: string): void {
  if (id !== workspace.peek().currentId) change((draft) => switchTo(draft, id));
}

/** Opens a scenario's text. The one before it stays in the workspace, and undo leads back to it. */
export function openScenario(
  text: string,
  { atMs, comparison: settings, ...source }: OpenOptions = {},
): void {
  batch(() => {
    const wasView = view.peek();
    openSaved(addScenario(text, source));
    notice.value = null;
    view.value = settings ? "compare" : wasView;
    resume({ atMs, comparison: settings ?? comparison.peek(), isComparing: Boolean(settings) });
  });
}

/** The title goes with the name, so that a link or a saved file has it too. */
export function named(scenario: SavedScenario, name: string): SavedScenario {
  const text = dataOf(scenario.text) ? withField(scenario.text, ["title"], name) : scenario.text;
  return { ...scenario, name, text, changedAt: Date.now() };
}

function addAndOpen(entry: SavedScenario, what: string): void {
  change(
    (draft) => {
      draft.scenarios[entry.id] = named(entry, freeName(draft, entry.name));
      switchTo(draft, entry.id);
    },
    { what },
  );
}

export function newScenario(): void {
  addAndOpen(newEntry(workspace.peek(), BLANK, { keep: true }), "making a new scenario");
}

export function duplicateScenario(original: SavedScenario): void {
  const place = original.id === workspace.peek().currentId ? presentVisit() : undefined;
  batch(() => {
    addAndOpen(
      { ...original, id: nanoid(), isKept: true, isDeleted: false },
      `duplicating “${original.name}”`,
    );
    resume(place);
  });
}

/** Moves on to the scenario that was seen last, if the open one is gone. It is part of a recipe. */
export function leaveIfGone(draft: Workspace): void {
  if (draft.scenarios[draft.currentId] && !draft.scenarios[draft.currentId].isDeleted) return;
  const next = lastSeenFirst(draft).at(0) ?? newEntry(draft, BLANK, {});
  draft.scenarios[next.id] ??= next;
  switchTo(draft, next.id);
}
