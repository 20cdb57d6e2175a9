// Renames, deletes and restores scenarios. Each of these can be undone.

import { notice } from "../state/focus.ts";
import { leaveIfGone, named } from "../state/managing.ts";
import { freeName, tidyName } from "../state/names.ts";
import { undo } from "../state/scenario.ts";
import { change, type SavedScenario, workspace } from "../state/workspace.ts";

export function renameScenario(id: string, wanted: string): void {
  const scenario = workspace.peek().scenarios[id];
  const name = freeName(workspace.peek(), tidyName(wanted), id);
  if (!scenario || name === "" || name === scenario.name) return;
  change(
    ({ scenarios }) => {
      scenarios[id] = named(scenario, name);
    },
    { what: `renaming “${scenario.name}”` },
  );
}

/** A deleted scenario can be restored, after a reload too, until it is erased. */
export function deleteScenario({ id, name }: SavedScenario): void {
  change(
    (draft) => {
      draft.scenarios[id] = { ...draft.scenarios[id], isDeleted: true, changedAt: Date.now() };
      leaveIfGone(draft);
    },
    { what: `deleting “${name}”` },
  );
  notice.value = { severity: "ok", text: `Deleted “${name}”.`, action: { label: "Undo", act: undo } };
}

export function restoreScenario({ id, name }: SavedScenario): void {
  change(
    (draft) => {
      draft.scenarios[id] = { ...draft.scenarios[id], isDeleted: false, name: freeName(draft, name, id) };
    },
    { what: `restoring “${name}”` },
  );
}

export function eraseDeleted(): void {
  change(
    ({ scenarios }) => {
      for (const { id, isDeleted } of Object.values(scenarios)) if (isDeleted) delete scenarios[id];
    },
    { what: "erasing the deleted scenarios" },
  );
}
