// The user's scenarios, which of them is open, and this tab's undo history.

import { batch, computed, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import type { SourceFile } from "../../sim/index.ts";
import type { ClusterOptions } from "../engine/cluster-files.ts";

/** A cluster's own files, and how they are read. */
export interface ClusterFiles {
  files: SourceFile[];
  options: ClusterOptions;
  /** The names of those that have to do with Kafka. The rest of a folder is not stored. */
  relevant?: string[];
}

export interface SavedScenario {
  id: string;
  name: string;
  text: string;
  changedAt: number;
  /** It is the user's own. One that was only looked at never changes: its first edit makes a copy that is kept. */
  isKept: boolean;
  /** The id of the scenario that it is an edited copy of. */
  copyOf?: string;
  isDeleted?: boolean;
  cluster?: ClusterFiles;
  /** Its text is what `cluster` gave, so importing again overwrites no edit. */
  isAsImported?: boolean;
}

export interface Workspace {
  scenarios: Record<string, Readonly<SavedScenario>>;
  currentId: string;
  /** Changes each time a scenario is opened. A first edit changes `currentId`, and not this. */
  opening: number;
}

/** It may set the workspace's fields and replace a scenario, but not change one: undo keeps the old ones. */
type Recipe = (workspace: Workspace) => void;

/** One thing that the user did. Its two states share all that did not change. */
interface Step {
  before: Workspace;
  after: Workspace;
  changedIds: string[];
  /** What to call it when it is undone, if that would not show on screen. */
  what?: string;
}

const MAX_UNDO = 200;

const state = signal<Workspace>({ scenarios: {}, currentId: "", opening: 0 });
const done = signal<readonly Step[]>([]);
const undone = signal<readonly Step[]>([]);
const openListeners: ((leftId: string) => void)[] = [];
let openings = 0;

export const workspace: ReadonlySignal<Workspace> = state;
/** It is undefined only until the page has started. */
export const current = computed(
  (): SavedScenario | undefined => state.value.scenarios[state.value.currentId],
);
export const opening = computed(() => state.value.opening);
export const canUndo = computed(() => done.value.length > 0);
export const canRedo = computed(() => undone.value.length > 0);
/** How many steps the user has taken, without undo and redo. */
export const stepsTaken = signal(0);

/** The listener is called as soon as another scenario is open, before any effect. */
export function onOpen(listener: (leftId: string) => void): void {
  openListeners.push(listener);
}

/** A signal that goes back to its first value whenever another scenario opens. */
export function perScenario<Value>(initial: Value): Signal<Value> {
  const kept = signal(initial);
  onOpen(() => {
    kept.value = initial;
  });
  return kept;
}

/** Opens a scenario, as part of a recipe. */
export function switchTo(draft: Workspace, id: string): void {
  draft.currentId = id;
  draft.opening = ++openings;
}

function show(next: Workspace): void {
  const before = state.peek();
  state.value = next;
  if (next.opening !== before.opening) for (const listener of openListeners) listener(before.currentId);
}

function changedIdsOf({ scenarios: before }: Workspace, { scenarios: after }: Workspace): string[] {
  return Object.keys({ ...before, ...after }).filter((id) => before[id] !== after[id]);
}

/** The same workspace if the recipe changes nothing. */
function changed(before: Workspace, recipe: Recipe): Workspace {
  const after = { ...before, scenarios: { ...before.scenarios } };
  recipe(after);
  if (changedIdsOf(before, after).length > 0) return after;
  const isSame = after.currentId === before.currentId && after.opening === before.opening;
  return isSame ? before : { ...after, scenarios: before.scenarios };
}

/** Makes a change that can be undone. With `continues`, it is undone together with the one before. */
export function change(
  recipe: Recipe,
  { what, continues }: { what?: string; continues?: boolean } = {},
): void {
  const now = state.peek();
  const after = changed(now, recipe);
  if (after === now) return;
  const last = continues && undone.peek().length === 0 ? done.peek().at(-1) : undefined;
  const before = last?.after === now ? last.before : now;
  const earlier = done.peek().slice(1 - MAX_UNDO, before === now ? undefined : -1);
  batch(() => {
    if (before.currentId)
      done.value = [...earlier, { before, after, what, changedIds: changedIdsOf(before, after) }];
    undone.value = [];
    stepsTaken.value++;
    show(after);
  });
}

/**
 * Takes in a change that the user did not make here, such as another tab's. Undo must not revert it, so the
 * history ends at the last step that has to do with the same scenarios.
 */
export function absorb(recipe: Recipe): void {
  const now = state.peek();
  const next = changed(now, recipe);
  const ids = changedIdsOf(now, next);
  const isGone = (id: string) => ids.includes(id) && (next.scenarios[id]?.isDeleted ?? !next.scenarios[id]);
  const isOutdated = ({ before, after, changedIds }: Step) =>
    changedIds.some((id) => ids.includes(id)) || isGone(before.currentId) || isGone(after.currentId);
  batch(() => {
    for (const steps of [done, undone])
      steps.value = steps.peek().slice(steps.peek().findLastIndex(isOutdated) + 1);
    show(next);
  });
}

/** Undoes or redoes a step, and returns what it was called. */
export function travel(to: "before" | "after"): string | undefined {
  const [source, destination] = to === "before" ? [done, undone] : [undone, done];
  const step = source.peek().at(-1);
  if (!step) return;
  const { scenarios, currentId, opening } = step[to];
  const next = changed(state.peek(), (draft) => {
    Object.assign(draft, { currentId, opening });
    for (const id of step.changedIds) {
      if (scenarios[id]) draft.scenarios[id] = scenarios[id];
      else delete draft.scenarios[id];
    }
  });
  batch(() => {
    source.value = source.peek().slice(0, -1);
    destination.value = [...destination.peek(), step];
    show(next);
  });
  return step.what;
}
