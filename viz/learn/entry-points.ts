// The ways into the Learn tab from outside it. This is the only part of it in the page's first load.

import { batch, signal } from "@preact/signals";
import type { SourceFile } from "../../sim/index.ts";
import { view } from "../state/focus.ts";

/** Holds a link's fragment, or a teacher's file, until the Learn tab has opened it. */
export const pendingLesson = signal<string | SourceFile | null>(null);

export const isCourseLink = (fragment: string): boolean => /^#learn($|[=&])/.test(fragment);

/** An exercise counts too. */
export const looksLikeLesson = (text: string): boolean =>
  /"(steps|goals)"\s*:/.test(text) && /"scenario"\s*:/.test(text);

export function offerLesson(source: string | SourceFile): void {
  batch(() => {
    pendingLesson.value = source;
    view.value = "learn";
  });
}

export function followCourseLinks(): void {
  const follow = () => isCourseLink(location.hash) && offerLesson(location.hash);
  addEventListener("hashchange", follow);
  follow();
}
