// A cluster's own files stay with the scenario that was made of them.

import { batch, computed, effect, signal } from "@preact/signals";
import { newEntry } from "./managing.ts";
import { writeText } from "./scenario.ts";
import { type ClusterFiles, change, current, switchTo, workspace } from "./workspace.ts";

const NOT_IMPORTED = "// These files make no scenario yet.\n";

/** The scenario whose files the page works with. It stays while another is open, such as a problem's replay. */
export const importId = signal("");

export const clusterFiles = computed(() => {
  const { isDeleted, cluster } = workspace.value.scenarios[importId.value] ?? {};
  return (!isDeleted && cluster) || null;
});

const openImportId = computed(() => current.value?.cluster && current.value.id);

effect(() => {
  if (openImportId.value) importId.value = openImportId.value;
});

/**
 * Keeps the files, and opens the scenario that was made of them. Its text is null if they could not be imported.
 * A scenario that the user has edited since stays as it is, and the files start another.
 */
export function keepClusterFiles(cluster: ClusterFiles, text: string | null): void {
  const now = workspace.peek();
  const earlier = clusterFiles.peek() && now.scenarios[importId.peek()];
  const entry =
    earlier && (earlier.isAsImported || text === null)
      ? earlier
      : { ...newEntry(now, text ?? NOT_IMPORTED, { keep: true, name: "My cluster" }), isAsImported: true };
  batch(() => {
    importId.value = entry.id;
    change((draft) => {
      draft.scenarios[entry.id] = { ...entry, cluster, changedAt: Date.now() };
      if (text === null) return;
      writeText(draft, entry.id, text);
      draft.scenarios[entry.id] = { ...draft.scenarios[entry.id], isAsImported: true };
      if (draft.currentId !== entry.id) switchTo(draft, entry.id);
    });
  });
}

/** The next files start another scenario. */
export function leaveClusterFiles(): void {
  importId.value = "";
}
