// Keeps the address bar on what is on screen, so that the browser's Back and Forward move through the course.

import { effect } from "@preact/signals";
import { view } from "../state/focus.ts";
import { isCourseLink } from "./entry-points.ts";
import { fragment, isEmbedded, isPresenting } from "./location.ts";

/** Returns a function that stops it, and takes the course out of the address. */
export function keepAddress(): () => void {
  const cameFrom = location.hash;
  let written = { fragment: "", hash: isCourseLink(cameFrom) ? "" : cameFrom };
  const stop = effect(() => {
    const now = fragment.value;
    const modes = (isPresenting.value ? "&present" : "") + (isEmbedded.value ? "&embed" : "");
    if (now === null) return;
    // An address that was typed, or gone back to, has its entry already. A frame shares its host's history.
    const isMove = location.hash === written.hash && now !== written.fragment && !isEmbedded.value;
    history[isMove ? "pushState" : "replaceState"](null, "", now + modes);
    written = { fragment: now, hash: location.hash };
  });
  const leave = () => {
    if (location.hash === "") view.value = "replay";
  };
  addEventListener("popstate", leave);
  return () => {
    stop();
    removeEventListener("popstate", leave);
    if (isCourseLink(location.hash)) history.replaceState(null, "", location.pathname + location.search);
  };
}
