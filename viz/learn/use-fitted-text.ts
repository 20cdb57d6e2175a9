import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useSize } from "../design/use-size.ts";

/** A text that is still too long at the last of these scrolls. */
const SCALES = [1, 0.95, 0.9, 0.85, 0.8];

/** After each render, sets the element's `--fit` to the largest scale at which all of its text is in sight. */
export function useFittedText(element: RefObject<HTMLElement | null>): void {
  useSize(element);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    for (const scale of SCALES) {
      box.style.setProperty("--fit", String(scale));
      if (box.scrollHeight <= box.clientHeight) return;
    }
  });
}
