// A lesson's keys, which are those that slide clickers send.

import { isPresenting, lessonBeside, openNamed, showContents } from "./location.ts";
import type { Player } from "./player.ts";

export function advance(player: Player): void {
  if (!player.playback.peek() || player.advance()) return;
  const next = lessonBeside(player.name, 1);
  if (next) openNamed(next.name);
  else showContents();
}

function retreat(player: Player): void {
  const previous = lessonBeside(player.name, -1);
  if (player.index.peek() > 0) player.back();
  else if (previous) openNamed(previous.name, Infinity);
}

export function setPresenting(isOn: boolean): void {
  isPresenting.value = isOn;
  // A browser may refuse the full screen, and the large type is worth having without it.
  if (isOn) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
}

const TAKES_EVERY_KEY = "dialog, :popover-open";
/** These keep the arrows, the space bar and the digits for themselves. A clicker's Page Down still gets through. */
const TAKES_TEXT = "input:not([type=radio], [type=range]), select, textarea";
const TAKES_ARROWS = "input, [role=tab]";
const TAKES_SPACE = "input, button, summary";
/**
 * The page's shortcuts that still work in a lesson. The others would change the Replay tab's scenario out of
 * sight.
 */
const PASSED_ON = ["t", "?"];

export function listenForClicker(player: Player): () => void {
  const forward = () => advance(player);
  const back = () => retreat(player);
  const clicks: Record<string, () => void> = {
    PageDown: forward,
    PageUp: back,
    Escape: () => setPresenting(false),
  };
  const keys: Record<string, () => void> = {
    ...clicks,
    ArrowRight: forward,
    ArrowDown: forward,
    " ": forward,
    ArrowLeft: back,
    ArrowUp: back,
  };

  // A click leaves the focus on what was clicked, but only someone who came there with Tab means to work it by keys.
  let cameByTab = false;
  const onPointer = () => {
    cameByTab = false;
  };

  function isForTarget(key: string, target: Element): boolean {
    if (target.matches(TAKES_TEXT)) return true;
    if (isPresenting.peek() || !(cameByTab || target.matches("[type=range], [role=tab]"))) return false;
    return target.matches(key === " " ? TAKES_SPACE : TAKES_ARROWS);
  }

  /** A digit answers the prediction, or sets the challenge's control that has the focus. */
  function choiceBy(key: string, target: Element): (() => void) | undefined {
    const index = Number(key) - 1;
    const step = player.step.peek();
    if (!step) {
      const control = target.closest("fieldset") ?? document.querySelector(".challenge fieldset");
      const radio = control?.querySelectorAll("input")[index];
      return radio && (() => radio.click());
    }
    const choice = player.phase.peek() === "asking" && step.predict?.choices[index];
    return choice ? () => player.predict(choice) : undefined;
  }

  function onKey(event: KeyboardEvent): void {
    const { key, target } = event;
    cameByTab ||= key === "Tab";
    if (!(target instanceof Element) || PASSED_ON.includes(key)) return;
    if (target.closest(TAKES_EVERY_KEY) && !/^Page/.test(key)) return;
    event.stopPropagation();
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const act = isForTarget(key, target) ? clicks[key] : (choiceBy(key, target) ?? keys[key]);
    if (!act) return;
    if (key !== "Escape") event.preventDefault();
    act();
  }

  // A browser keeps the Esc that ends the full screen for itself.
  const onFullScreen = () => {
    if (!document.fullscreenElement) isPresenting.value = false;
  };
  const listening = new AbortController();
  document.addEventListener("keydown", onKey, listening);
  document.addEventListener("pointerdown", onPointer, listening);
  document.addEventListener("fullscreenchange", onFullScreen, listening);
  return () => listening.abort();
}
