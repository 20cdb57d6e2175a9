// The sandbox's clock, and its ways out.

import { formatTime } from "../design/format.ts";
import { Icon, IconButton } from "../design/icon.tsx";
import { MenuItem, Popover } from "../design/popover.tsx";
import { Tabs } from "../design/tabs.tsx";
import { pauseAt } from "../inspector/steps.tsx";
import { isEmbedded, showContents } from "../learn/location.ts";
import { PresentButton } from "../learn/present-button.tsx";
import { word } from "../learn/words.ts";
import { canRedo, canUndo, playing, redo, run, seek, speed, undo } from "../state/index.ts";
import { durationMs, SPEEDS } from "../timeline/playback.ts";
import { picture, startOver } from "./opening.ts";
import { shownMs } from "./time.ts";

const MOST_ACTIONS = 200;
const LONGEST_DETAIL = 60;

export function Bar() {
  const pictures = [
    { id: "topics", label: word("topics") },
    { id: "brokers", label: word("brokers") },
  ] as const;
  return (
    // The page's playback keys work wherever there is a transport.
    <div class="transport sandbox-bar">
      {!isEmbedded.value && (
        <button type="button" class="button quiet" onClick={() => showContents()}>
          <Icon name="back" /> {word("lessons")}
        </button>
      )}
      <Tabs
        label={word("picture")}
        tabs={pictures}
        current={picture.value}
        onChange={(id) => (picture.value = id)}
      />
      <Clock />
      <span class="button-row">
        <Actions />
        <IconButton icon="undo" label={word("undo")} disabled={!canUndo.value} onClick={undo} />
        <IconButton icon="redo" label={word("redo")} disabled={!canRedo.value} onClick={redo} />
      </span>
      <span class="button-row">
        <button type="button" class="button quiet" onClick={startOver}>
          {word("startOver")}
        </button>
        <PresentButton />
      </span>
    </div>
  );
}

const actionsOf = () => run.replay.value?.lanes().faults.slice(-MOST_ACTIONS) ?? [];

function Clock() {
  const atMs = shownMs.value;
  const speeds = SPEEDS.filter((one) => (one >= 0.25 && one <= 30) || one === speed.value);
  return (
    <span class="sandbox-clock">
      <button
        type="button"
        class="button primary play"
        aria-label={word(playing.value ? "pause" : "play")}
        onClick={() => (playing.value = !playing.value)}
      >
        <Icon name={playing.value ? "pause" : "play"} />
      </button>
      <span class="clock number">{formatTime(atMs * 1000)}</span>
      <span class="rewinder">
        {actionsOf().map(({ startMs }, place) => (
          <i key={place} style={{ "--share": startMs / durationMs.value }} />
        ))}
        <input
          type="range"
          aria-label={word("timeInRun")}
          aria-valuetext={formatTime(atMs * 1000)}
          max={durationMs.value}
          step={100}
          value={atMs}
          onPointerDown={() => (playing.value = false)}
          onInput={({ currentTarget }) => seek(currentTarget.valueAsNumber)}
        />
      </span>
      <select
        class="button"
        aria-label={word("speed")}
        value={speed.value}
        onChange={({ currentTarget }) => (speed.value = Number(currentTarget.value))}
      >
        {speeds.map((one) => (
          <option key={one} value={one}>
            {one}×
          </option>
        ))}
      </select>
    </span>
  );
}

/** What tells an action from others of its kind. */
function detailOf(place: number | null): string | undefined {
  const entry = run.scenario.value?.timeline?.[place ?? -1];
  if (entry?.do === "produce" && entry.records) {
    const [{ key, value }] = entry.records;
    return [key, value].filter(Boolean).join(" ").slice(0, LONGEST_DETAIL);
  }
  return entry && "topic" in entry ? entry.topic : undefined;
}

/** Everything that was done, each with a way back to just before it. */
function Actions() {
  return (
    <Popover class="button quiet" button={word("whatWasDone")}>
      {(close) => (
        <>
          <h3>{word(actionsOf().length > 0 ? "rewindTo" : "nothingDone")}</h3>
          {actionsOf().map(({ label, startMs, entry }, place) => (
            <MenuItem
              hint={detailOf(entry)}
              key={place}
              onClick={() => {
                pauseAt(startMs - 1);
                close();
              }}
            >
              <span class="soft number">{formatTime(startMs * 1000)}</span> {label}
            </MenuItem>
          ))}
        </>
      )}
    </Popover>
  );
}
