// The ways into the Learn tab from outside it. This is the only part of it in the page's first load.

import { batch, signal } from "@preact/signals";
import type { SourceFile } from "../../sim/index.ts";
import { view } from "../state/focus.ts";

/** Holds a link's fragment, or a teacher's file, until the Learn tab has opened it. */
export const pendingLesson = signal<string | SourceFile | null>(null);

/** A link has brought the open scenario for the sandbox, whatever its title. */
export const isScenarioForSandbox = signal(false);

export const SANDBOX_LINK = "#learn=sandbox";

export const isCourseLink = (fragment: string): boolean => /^#learn($|[=&])/.test(fragment);

export const exerciseAnsweredIn = (text: string): string | undefined =>
  /"student"\s*:/.test(text) ? /"exercise"\s*:\s*"([a-z\d-]+)"/.exec(text)?.[1] : undefined;

/** An exercise counts too, and so does a submission to one. */
export const looksLikeLesson = (text: string): boolean =>
  (/"(steps|goals)"\s*:/.test(text) && /"scenario"\s*:/.test(text)) || exerciseAnsweredIn(text) !== undefined;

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
