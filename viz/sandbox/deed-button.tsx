// A button that acts on the cluster, and the line that shows which command it stands for.

import type { ComponentChildren } from "preact";
import type { Frame, Replay } from "../../sim/index.ts";
import { word } from "../learn/words.ts";
import { perScenario, run } from "../state/index.ts";
import type { Deed } from "./deeds.ts";
import { perform } from "./session.ts";
import { turnToShell, typedText } from "./terminals.ts";
import { actionMs } from "./time.ts";

/** A deed is worked out when its turn comes, since an earlier press may have changed the cluster. */
export type DeedOf = (frame: Frame) => Deed;

/** The button that was last pointed at, focused or filled in. */
export const pointed = perScenario<{ label: string; deed: Deed } | null>(null);

const deedNow = (deedOf: DeedOf) => deedOf((run.replay.peek() as Replay).frameAt(actionMs()));

export function pointAt(label: string, deedOf: DeedOf): void {
  pointed.value = { label, deed: deedNow(deedOf) };
}

export const press = (deedOf: DeedOf): Promise<boolean> => perform(() => deedNow(deedOf));

interface DeedButtonProps {
  /** Its whole name, which starts with or contains what it shows. */
  label: string;
  deed: DeedOf;
  children?: ComponentChildren;
  class?: string;
  disabled?: boolean;
  onDone?(): void;
}

export function DeedButton({
  label,
  deed,
  children = label,
  class: look = "button",
  disabled,
  onDone,
}: DeedButtonProps) {
  const point = () => pointAt(label, deed);
  return (
    <button
      type="button"
      class={look}
      aria-label={label}
      disabled={disabled}
      onPointerEnter={point}
      onFocus={point}
      onClick={async () => {
        point();
        if (await press(deed)) onDone?.();
      }}
    >
      {children}
    </button>
  );
}

/** Puts a command on the console's line, for the learner to change or enter. */
export function offerToType(command: string): void {
  turnToShell();
  typedText.value = command;
  document.querySelector<HTMLElement>(".console textarea")?.focus();
}

export function StandsFor() {
  const { label, deed } = pointed.value ?? {};
  if (!label || !deed) return <p class="stands-for soft">{word("pointAtButton")}</p>;
  return (
    <div class="stands-for">
      <p>
        <span class="soft">{word("standsFor", { button: label })}</span> <code dir="ltr">{deed.command}</code>{" "}
        {!deed.isForeign && (
          <button type="button" class="link" onClick={() => offerToType(deed.command)}>
            {word("putInConsole")}
          </button>
        )}
      </p>
    </div>
  );
}
