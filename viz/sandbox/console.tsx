// Terminals that take Kafka's own commands.

import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon, IconButton } from "../design/icon.tsx";
import { Tabs } from "../design/tabs.tsx";
import { useSize } from "../design/use-size.ts";
import { word } from "../learn/words.ts";
import { playheadMs } from "../state/index.ts";
import { StandsFor } from "./deed-button.tsx";
import { type } from "./session.ts";
import {
  currentTerminal,
  type Exchange,
  lastOf,
  MOST_TERMINALS,
  openTerminal,
  pastOf,
  SHELL_PROMPT,
  terminals,
  typedText,
} from "./terminals.ts";

const MOST_LINES = 1000;

/** What has been entered in any terminal, for the arrow keys. */
const entered: string[] = [];

export function Console() {
  const [isTall, setTall] = useState(false);
  const all = terminals.value[currentTerminal.value];
  // The playhead moves on every frame, and this count seldom does.
  const count = useComputed(() => pastOf(terminals.value[currentTerminal.value], playheadMs.value).length);
  const past = pastOf(all, Infinity).slice(0, count.value);
  const state = lastOf(past);
  const tabs = terminals.value.map((_, index) => ({
    id: String(index),
    label: word("terminal", { number: index + 1 }),
  }));
  return (
    <section class="console" aria-label={word("console")} data-tall={isTall}>
      <StandsFor />
      <div class="terminal" dir="ltr">
        <header>
          <Tabs
            label={word("console")}
            tabs={tabs}
            current={String(currentTerminal.value)}
            onChange={(id) => (currentTerminal.value = Number(id))}
          />
          <IconButton
            icon="plus"
            label={word("newTerminal")}
            disabled={tabs.length >= MOST_TERMINALS}
            onClick={openTerminal}
          />
          {state.prompt !== SHELL_PROMPT && (
            <button type="button" class="button" onClick={() => type({ key: "ctrl-c" })}>
              {word("interrupt")}
            </button>
          )}
          <button
            type="button"
            class="button quiet square enlarge"
            aria-label={word("tallConsole")}
            title={word("tallConsole")}
            aria-pressed={isTall}
            onClick={() => setTall(!isTall)}
          >
            <Icon name="down" />
          </button>
        </header>
        <Screen past={past} />
      </div>
    </section>
  );
}

function Screen({ past }: { past: Exchange[] }) {
  const screen = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  const lastTop = useRef(0);
  useSize(screen);
  const lines = past.flatMap((exchange) => exchange.lines);
  const skipped = Math.max(0, lines.length - MOST_LINES);
  const toEnd = () => {
    isAtEnd.current = true;
    screen.current?.scrollTo(0, screen.current.scrollHeight);
  };
  useLayoutEffect(() => {
    if (isAtEnd.current) toEnd();
  });
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard reaches the line by itself
    // biome-ignore lint/a11y/useKeyWithClickEvents: as above
    <div
      ref={screen}
      class="screen"
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        // Only a move upward is the reader's. The end also slips away when the lines wrap anew.
        const isNearEnd = scrollTop + clientHeight > scrollHeight - 30;
        if (isNearEnd || scrollTop < lastTop.current) isAtEnd.current = isNearEnd;
        lastTop.current = scrollTop;
      }}
      onClick={({ currentTarget }) =>
        getSelection()?.isCollapsed && currentTarget.querySelector("textarea")?.focus({ preventScroll: true })
      }
    >
      <div role="log" aria-label={word("consoleOutput")}>
        {lines.length === 0 && <pre data-kind="button">{word("consoleWelcome")}</pre>}
        {lines.slice(skipped).map(({ text, kind }, place) => (
          <pre key={skipped + place} data-kind={kind}>
            {text || " "}
          </pre>
        ))}
      </div>
      <CommandLine state={lastOf(past)} onChange={toEnd} />
    </div>
  );
}

function CommandLine({ state: { prompt, isBusy }, onChange }: { state: Exchange; onChange(): void }) {
  const recalled = useRef(Infinity);
  const text = typedText.value;
  useLayoutEffect(() => void onChange(), [text]);

  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void {
    const { key, ctrlKey, shiftKey, isComposing, currentTarget: field } = event;
    const hasSelection = field.selectionStart !== field.selectionEnd;
    const step = text.includes("\n") ? undefined : { ArrowUp: -1, ArrowDown: 1 }[key];
    if (key === "Enter" && !shiftKey && !isComposing) {
      if (text.trim() !== "" && text !== entered.at(-1)) entered.push(text);
      recalled.current = Infinity;
      typedText.value = "";
      type({ line: text });
    } else if (ctrlKey && key === "c" && !hasSelection) {
      typedText.value = "";
      type({ key: "ctrl-c" });
    } else if (ctrlKey && key === "d") type({ key: "ctrl-d" });
    else if (step) {
      recalled.current = Math.max(
        0,
        Math.min(entered.length, Math.min(recalled.current, entered.length) + step),
      );
      typedText.value = entered[recalled.current] ?? "";
    } else return;
    event.preventDefault();
  }

  const hint = isBusy ? "busyHint" : prompt === ">" ? "producerHint" : null;
  return (
    <label class="command-line">
      <span aria-hidden="true">{prompt}</span>
      {/* The copy of the text gives the field its height. */}
      <span class="growing" data-text={text}>
        <textarea
          rows={1}
          aria-label={word("command")}
          placeholder={hint ? word(hint) : ""}
          value={text}
          autocapitalize="off"
          autocomplete="off"
          autocorrect="off"
          spellcheck={false}
          enterkeyhint="send"
          onInput={({ currentTarget }) => (typedText.value = currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </span>
    </label>
  );
}
