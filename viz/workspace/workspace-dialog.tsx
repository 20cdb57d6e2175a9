// "My scenarios": the user's own, those that were only looked at, and the deleted ones.

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { counted } from "../../sim/index.ts";
import { Dialog } from "../design/dialog.tsx";
import { Icon, IconButton } from "../design/icon.tsx";
import { search } from "../design/search.ts";
import { canRedo, canUndo, notice, redo, undo, view } from "../state/index.ts";
import { newScenario, openSaved } from "../state/managing.ts";
import { isSaving, NOT_SAVED } from "../state/saving/saving.ts";
import { lastSeenFirst } from "../state/visits.ts";
import { type SavedScenario, workspace } from "../state/workspace.ts";
import { downloadAll } from "./downloads.ts";
import { DeletedRow, ScenarioRow } from "./scenario-row.tsx";
import { eraseDeleted } from "./tidying.ts";
import "./workspace-dialog.css";

/** A shorter list needs no search. */
const FEW = 8;

export default function WorkspaceDialog({ onClose }: { onClose(): void }) {
  const body = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const all = Object.values(workspace.value.scenarios);
  // The order is fixed while the dialog is open, so that no row moves under the pointer. New ones come first.
  const [order] = useState(
    () => new Map(lastSeenFirst(workspace.peek()).map(({ id }, place) => [id, place])),
  );
  const found = search(all, query, ({ name, text }) => `${name} ${text}`).toSorted(
    (a, b) => (order.get(a.id) ?? -1) - (order.get(b.id) ?? -1) || b.changedAt - a.changedAt,
  );
  const kept = found.filter(({ isKept, isDeleted }) => isKept && !isDeleted);
  const viewed = found.filter(({ isKept, isDeleted }) => !isKept && !isDeleted);
  const deleted = found.filter(({ isDeleted }) => isDeleted);
  const own = all.filter(({ isKept, isDeleted }) => isKept && !isDeleted);

  // Closing it this way gives the focus back to the button that opened it.
  const close = () => body.current?.closest("dialog")?.close();
  function open({ id }: SavedScenario): void {
    openSaved(id);
    if (view.peek() === "learn") view.value = "replay";
    close();
  }
  function create(): void {
    newScenario();
    view.value = "edit";
    close();
  }
  const rowOf = (one: SavedScenario) => <ScenarioRow key={one.id} scenario={one} onOpen={() => open(one)} />;

  return (
    <Dialog title="My scenarios" onClose={onClose}>
      <div ref={body} class="workspace">
        <div class="workspace-bar">
          <button type="button" class="button primary" onClick={create}>
            <Icon name="plus" /> New scenario
          </button>
          <button type="button" class="button" disabled={own.length === 0} onClick={() => downloadAll(own)}>
            Download all
          </button>
          <IconButton icon="undo" label="Undo" disabled={!canUndo.value} onClick={undo} />
          <IconButton icon="redo" label="Redo" disabled={!canRedo.value} onClick={redo} />
          {(all.length > FEW || query) && (
            <input
              class="input"
              type="search"
              aria-label="Find among my scenarios"
              placeholder="Find a name, topic or setting"
              value={query}
              onInput={({ currentTarget }) => setQuery(currentTarget.value)}
            />
          )}
        </div>
        <p class={isSaving.value ? "soft" : "bad"} role="status">
          {isSaving.value
            ? (notice.value?.text ?? "Saved in this browser, without passwords or keys.")
            : NOT_SAVED}
        </p>
        {own.length === 0 && (
          <p class="workspace-empty soft">
            None yet. Edit or break any scenario, open a file or follow a link, and it is kept here.
          </p>
        )}
        {query && found.length === 0 && <p class="workspace-empty soft">No scenario mentions that.</p>}
        <Shelf title="Saved">{kept.map(rowOf)}</Shelf>
        <Shelf title="Recently viewed">{viewed.map(rowOf)}</Shelf>
        <Shelf title="Deleted">
          {deleted.map((one) => (
            <DeletedRow key={one.id} scenario={one} />
          ))}
        </Shelf>
        {deleted.length > 0 && !query && (
          <button type="button" class="link" onClick={eraseDeleted}>
            Erase {counted(deleted.length, "deleted scenario")}
          </button>
        )}
      </div>
    </Dialog>
  );
}

function Shelf({ title, children }: { title: string; children: ComponentChildren[] }) {
  if (children.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul>{children}</ul>
    </section>
  );
}
