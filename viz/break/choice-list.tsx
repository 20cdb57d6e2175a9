import { signal } from "@preact/signals";
import type { Frame } from "../../sim/index.ts";
import { formatTime } from "../design/format.ts";
import { MenuItem } from "../design/popover.tsx";
import { addTimelineEntry, notice, run, undo } from "../state/index.ts";
import { type Choice, choicesFor, type Target } from "./choices.ts";

const FOR_GOOD = "";
const LENGTHS = ["1s", "5s", "10s", "30s", "1m", "5m", FOR_GOOD];

const length = signal("30s");

export default function ChoiceList({
  target,
  frame,
  onDone,
}: {
  target: Target;
  frame: Frame;
  onDone(): void;
}) {
  const choices = choicesFor(target, frame);
  const at = formatTime(frame.atMs * 1000);

  async function add({ entry, lasts, label }: Choice): Promise<void> {
    onDone();
    const lasting = lasts && length.value !== FOR_GOOD ? { ...entry, for: length.value } : entry;
    if (!(await addTimelineEntry(lasting))) return;
    notice.value = {
      severity: "ok",
      text: `Added to the timeline at ${at}: ${label} (${target.name}). Play to see what follows.`,
      action: { label: "Undo", act: undo },
    };
  }

  return (
    <>
      <p class="break-when">
        At {at}
        {choices.some((choice) => choice.lasts) && (
          <select
            class="button"
            aria-label="How long it lasts"
            value={length.value}
            onChange={({ currentTarget }) => {
              length.value = currentTarget.value;
            }}
          >
            {LENGTHS.map((one) => (
              <option key={one} value={one}>
                for {one === FOR_GOOD ? "good" : one.replace("s", " s").replace("m", " min")}
              </option>
            ))}
          </select>
        )}
      </p>
      <div class="break-choices">
        {choices.map((choice) => (
          <MenuItem key={choice.label} hint={choice.hint} onClick={() => add(choice)}>
            {choice.label}
          </MenuItem>
        ))}
      </div>
      <HeadStart />
    </>
  );
}

function HeadStart() {
  const share = run.headStart.value;
  if (share === null) return null;
  return (
    <p class="break-ready">
      {share < 1
        ? "Simulating up to here. A fault shows after that."
        : "Simulated up to here, and ready for a fault."}
      {share < 1 && <progress aria-label="Share of the way to the playhead" value={share} />}
    </p>
  );
}
