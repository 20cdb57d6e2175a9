import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { TermName } from "./glossary.ts";
import { Popover } from "./popover.tsx";

/** They stay out of the first load, and come when a term is first pointed at or opened. */
const definitions = signal<Record<TermName, string> | "failed" | null>(null);

function loadDefinitions(): void {
  import("./glossary.ts").then(
    ({ glossary }) => (definitions.value = glossary),
    () => (definitions.value = "failed"),
  );
}

/** A word that gives its definition on hover, and on a click or tap. */
export function Term({ name, children = name }: { name: TermName; children?: ComponentChildren }) {
  const loaded = definitions.value;
  const definition = loaded === "failed" ? "This could not be loaded. Reload the page." : loaded?.[name];
  return (
    <Popover
      class="term"
      button={children}
      title={definition}
      onPointerEnter={loadDefinitions}
      onOpen={loadDefinitions}
    >
      {() => (
        <p class="definition">
          <b>{name}.</b> {definition ?? "Loading…"}
        </p>
      )}
    </Popover>
  );
}
