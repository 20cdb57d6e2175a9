import type { Signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { formatCount } from "../design/format.ts";
import { search } from "../design/search.ts";
import { run } from "../state/index.ts";

const MOST_LISTED = 100;

export default function SeriesList({ charted }: { charted: Signal<readonly string[]> }) {
  const [query, setQuery] = useState("");
  const found = search(run.replay.value?.series() ?? [], query, ({ name, label }) => `${name} ${label}`);
  const toggle = (name: string) => {
    const now = charted.value;
    charted.value = now.includes(name) ? now.filter((one) => one !== name) : [...now, name];
  };
  return (
    <div class="series-list">
      <input
        class="input"
        type="search"
        aria-label="Find a metric"
        placeholder="Find a metric"
        value={query}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
      />
      <div>
        {found.slice(0, MOST_LISTED).map(({ name, label }) => (
          <label key={name} class="menu-item">
            <input type="checkbox" checked={charted.value.includes(name)} onChange={() => toggle(name)} />{" "}
            {label}
          </label>
        ))}
        {found.length === 0 && <p class="definition soft">No metric has that name.</p>}
        {found.length > MOST_LISTED && (
          <p class="definition soft">
            {formatCount(found.length - MOST_LISTED)} more. Type to narrow the list.
          </p>
        )}
      </div>
    </div>
  );
}
