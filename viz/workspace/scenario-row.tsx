import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted } from "../../sim/index.ts";
import { IconButton } from "../design/icon.tsx";
import { duplicateScenario } from "../state/managing.ts";
import { dataOf, LONGEST_NAME } from "../state/names.ts";
import { type SavedScenario, workspace } from "../state/workspace.ts";
import { downloadScenario } from "./downloads.ts";
import { deleteScenario, renameScenario, restoreScenario } from "./tidying.ts";

const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** What tells two scenarios apart at a glance. The text is unchecked, so any field may hold anything. */
function summaryOf({ text, cluster, changedAt, isKept }: SavedScenario): string {
  const data = dataOf(text);
  const count = (things: unknown, noun: string) => {
    const number = Array.isArray(things) ? things.length : things;
    return typeof number === "number" && number > 0 && counted(number, noun);
  };
  const parts = data
    ? [count(data.brokers, "broker"), count(data.topics, "topic"), count(data.timeline, "action")]
    : ["Needs mending"];
  return [
    ...parts,
    count(cluster?.files, "file"),
    isKept && dateFormat.format(changedAt).replaceAll(" ", "\u00a0"),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function ScenarioRow({ scenario, onOpen }: { scenario: SavedScenario; onOpen(): void }) {
  const [isRenaming, setRenaming] = useState(false);
  const { id, name, isKept } = scenario;
  return (
    <li aria-label={name}>
      {isRenaming ? (
        <NameBox scenario={scenario} onDone={() => setRenaming(false)} />
      ) : (
        <button
          type="button"
          class="menu-item"
          aria-current={id === workspace.value.currentId}
          onClick={onOpen}
        >
          <b>{name}</b>
          <small>{summaryOf(scenario)}</small>
        </button>
      )}
      {isKept && <IconButton icon="pencil" label={`Rename ${name}`} onClick={() => setRenaming(true)} />}
      <IconButton icon="copy" label={`Duplicate ${name}`} onClick={() => duplicateScenario(scenario)} />
      <IconButton icon="download" label={`Download ${name}`} onClick={() => downloadScenario(scenario)} />
      {isKept && <IconButton icon="bin" label={`Delete ${name}`} onClick={() => deleteScenario(scenario)} />}
    </li>
  );
}

/** Enter or leaving the box renames, and Escape does not. */
function NameBox({ scenario, onDone }: { scenario: SavedScenario; onDone(): void }) {
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.select();
  }, []);
  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLInputElement }) {
    const { key, currentTarget: input, isComposing } = event;
    if (isComposing || (key !== "Enter" && key !== "Escape")) return;
    // Escape would close the dialog, and Enter would press the button that gets the focus.
    event.preventDefault();
    if (key === "Escape") input.value = scenario.name;
    input.parentElement?.querySelector("button")?.focus();
  }
  return (
    <input
      ref={box}
      class="input"
      aria-label="Name"
      maxLength={LONGEST_NAME}
      defaultValue={scenario.name}
      onKeyDown={onKeyDown}
      onBlur={({ currentTarget }) => {
        renameScenario(scenario.id, currentTarget.value);
        onDone();
      }}
    />
  );
}

export function DeletedRow({ scenario }: { scenario: SavedScenario }) {
  const { name } = scenario;
  return (
    <li aria-label={name}>
      <p class="soft">
        {name}
        <small>{summaryOf(scenario)}</small>
      </p>
      <button
        type="button"
        class="button"
        aria-label={`Restore ${name}`}
        onClick={() => restoreScenario(scenario)}
      >
        Restore
      </button>
    </li>
  );
}
