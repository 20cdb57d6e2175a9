// One record's life, beside the board.

import { useEffect, useRef } from "preact/hooks";
import type { RecordId, RecordLife, RecordPlace } from "../../sim/index.ts";
import { IconButton } from "../design/icon.tsx";
import { reveal } from "../design/keyboard-focus.ts";
import { RecordFacts } from "../inspector/record-facts.tsx";
import { Steps } from "../inspector/steps.tsx";
import { useRerun } from "../inspector/use-rerun.ts";
import { word } from "../learn/words.ts";
import { select } from "../state/index.ts";
import { shownMs } from "./time.ts";

export function Life({ record }: { record: RecordId | RecordPlace }) {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef(document.activeElement);
  useEffect(() => reveal(panel.current), []);
  const close = () => {
    select(null);
    // In a busy log, its tile may have moved out of the row by now.
    const tile = opener.current?.isConnected ? opener.current : document.querySelector(".board .record");
    if (tile instanceof HTMLElement) reveal(tile);
  };
  // Each action runs the scenario again, and the last answer stays on screen meanwhile.
  const known = useRef<RecordLife | null>(undefined);
  const answer = useRerun((engine, scenario) => engine.trace(scenario, record), [record]);
  if (answer !== undefined) known.current = answer;
  const life = known.current;
  const atMs = shownMs.value;
  const steps = life?.steps.filter((step) => step.atMs <= atMs) ?? [];
  return (
    <aside
      ref={panel}
      class="life inspector-panel"
      aria-label={word("recordLife")}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <h2>
        {word("recordLife")}
        <IconButton icon="close" label={word("close")} onClick={close} />
      </h2>
      {life === undefined && <p class="soft">{word("following")}</p>}
      {life !== undefined && steps.length === 0 && <p class="soft">{word("notSent")}</p>}
      {life && steps.length > 0 && (
        <>
          {life.note && <p class="soft">{life.note}</p>}
          <p class="soft">{word("sentBy", { producer: life.record.producer })}</p>
          <RecordFacts life={life} atMs={atMs} />
          <details>
            <summary>{word("everyStep")}</summary>
            <Steps label={word("everyStep")} steps={steps} decimals={3} current={steps.length - 1} />
          </details>
        </>
      )}
    </aside>
  );
}
