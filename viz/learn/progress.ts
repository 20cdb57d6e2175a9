// How far the learner has come, kept in this browser.

import { signal } from "@preact/signals";
import type { Answer } from "../../sim/index.ts";
import { notice } from "../state/focus.ts";
import { withStorage } from "../state/storage.ts";
import { course, isOwnCourse } from "./course.ts";
import { word } from "./words.ts";

export interface Progress {
  /** The step that was last open, from 0. */
  step?: number;
  /** The learner's own answer has met the goals. */
  solved?: boolean;
  /** The solution was shown before that. */
  sawSolution?: boolean;
  /** Of an exercise: who last worked on it, and each student's settings, by their id. */
  student?: string;
  answers?: Record<string, Answer>;
}

/** Several courses may share a host, and so its storage. */
const KEY = isOwnCourse ? `highwater.course.v1.${course.id}` : "highwater.course.v1";

const load = (): Record<string, Progress | undefined> | null =>
  withStorage((storage) => JSON.parse(storage.getItem(KEY) ?? "null"));

export const progress = signal(load() ?? {});

/** Another tab may have got further since this one loaded. */
const latest = () => load() ?? progress.peek();

function save(all: Record<string, Progress | undefined>): void {
  progress.value = all;
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(all)));
}

export function noteProgress(lesson: string, news: Progress): void {
  const all = latest();
  save({ ...all, [lesson]: { ...all[lesson], ...news } });
}

export function noteSolutionSeen(lesson: string): void {
  if (!latest()[lesson]?.solved) noteProgress(lesson, { sawSolution: true });
}

export function forgetProgress(): void {
  const before = latest();
  save({});
  const act = () => {
    save({ ...latest(), ...before });
    notice.value = null;
  };
  notice.value = { severity: "ok", text: word("progressForgotten"), action: { label: word("undo"), act } };
}
