// Where in the course the page is, and the link that leads there: #learn=NAME&step=3&present&embed.
// A teacher's own lesson or exercise has no name. It travels in the link, as s=…, and a submission as answer=…

import { batch, computed, signal } from "@preact/signals";
import type { CourseEntry, Exercise, SourceFile, Submission } from "../../sim/index.ts";
import type { Opened } from "../engine/lessons.ts";
import { Latest } from "../engine/workers.ts";
import { LinkError, pack, unpack } from "../share/link.ts";
import { course, entryNamed, ordinalOf } from "./course.ts";
import { exerciseAnsweredIn } from "./entry-points.ts";
import { Player } from "./player.ts";
import { language, word } from "./words.ts";

export const SANDBOX = "sandbox";

export interface ExercisePlace {
  kind: "exercise";
  exercise: Exercise;
  /** Null if it is not part of the course. */
  name: string | null;
  address: string;
  /** The students' copy. */
  file: SourceFile;
  /** The work that a link or a file has brought, in place of the visitor's own. */
  handedIn: Submission | null;
}

export type Place =
  | ExercisePlace
  | { kind: "contents"; problems: readonly string[] }
  | { kind: "opening" | "sandbox" }
  | { kind: "lesson"; player: Player; address: string };

export const place = signal<Place>({ kind: "contents", problems: [] });
export const isPresenting = signal(false);
export const isEmbedded = signal(false);

const opening = new Latest();

function moveTo(next: Place): void {
  opening.cancel();
  const now = place.peek();
  if (now.kind === "lesson") now.player.close();
  batch(() => {
    language.value = course;
    place.value = next;
  });
}

export function showContents(problems: readonly string[] = []): void {
  moveTo({ kind: "contents", problems });
}

/** `step` counts from 0, and the one after the last is the challenge. `handedIn` is a submission to an exercise. */
export function openNamed(name: string, step = 0, handedIn: string | null = null): void {
  const entry = entryNamed(name);
  if (entry) open(entry, name, step, handedIn);
  else if (name === SANDBOX) moveTo({ kind: "sandbox" });
  else showContents(name === "" ? [] : [word("noSuchLesson", { name: name.slice(0, 80) })]);
}

const addressOf = (name: string) => `learn=${encodeURIComponent(name)}`;

async function open(
  file: SourceFile,
  name: string | null,
  step: number,
  handedIn: string | null = null,
): Promise<void> {
  moveTo({ kind: "opening" });
  try {
    const opened = await opening.start<Opened>((engine) => engine.lesson(file, name !== null, handedIn));
    if ("problems" in opened) return showContents(opened.problems);
    const address = name === null ? `learn&s=${pack(opened.forLink)}` : addressOf(name);
    const own = "lesson" in opened ? opened.lesson : opened.exercise;
    batch(() => {
      const lang = own.lang ?? (name === null ? "en" : (entryNamed(name)?.lang ?? course.lang));
      language.value = { lang, words: { ...course.words, ...own.words } };
      place.value =
        "lesson" in opened
          ? { kind: "lesson", player: new Player(opened.lesson, name, step), address }
          : {
              kind: "exercise",
              exercise: opened.exercise,
              handedIn: opened.handedIn,
              file: { name: file.name, text: opened.forLink },
              name,
              address,
            };
    });
  } catch (error) {
    const { message } = error as Error;
    showContents([
      error instanceof LinkError ? message : `This is a fault in Highwater, not in the lesson: ${message}`,
    ]);
  }
}

/** A submission opens in the exercise that it answers: the one on screen, or else the course's. */
function openFile(file: SourceFile): void {
  const id = exerciseAnsweredIn(file.text);
  const now = place.peek();
  if (id === undefined) open(file, null, 0);
  else if (now.kind === "exercise" && now.exercise.id === id) open(now.file, now.name, 0, file.text);
  else if (entryNamed(id)?.kind === "exercise") openNamed(id, 0, file.text);
  else showContents([word("openExerciseFirst", { name: id })]);
}

export function arriveAt(source: string | SourceFile): void {
  if (typeof source !== "string") return void openFile(source);
  const fields = new URLSearchParams(source.slice(1));
  const step =
    fields.get("step") === "challenge"
      ? Infinity
      : Math.max(0, Math.floor(Number(fields.get("step"))) - 1 || 0);
  const packed = fields.get("s");
  batch(() => {
    isPresenting.value = fields.has("present");
    isEmbedded.value = fields.has("embed");
    const now = place.peek();
    const address = packed === null ? addressOf(fields.get("learn") ?? "") : `learn&s=${packed}`;
    try {
      const answer = fields.get("answer");
      const handedIn = answer === null ? null : unpack(answer);
      if (now.kind === "lesson" && now.address === address) now.player.goTo(step);
      else if (packed === null) openNamed(fields.get("learn") ?? "", step, handedIn);
      else open({ name: "The link's lesson", text: unpack(packed) }, null, step, handedIn);
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      showContents([error.message]);
    }
  });
}

/** The link's fragment, without `present` and `embed`. It is null while a lesson is loading. */
export const fragment = computed(() => {
  const now = place.value;
  if (now.kind === "exercise")
    return `#${now.address}${now.handedIn ? `&answer=${pack(JSON.stringify(now.handedIn))}` : ""}`;
  if (now.kind !== "lesson")
    return { contents: "#learn", sandbox: `#learn=${SANDBOX}`, opening: null }[now.kind];
  return `#${now.address}&step=${now.player.step.value ? now.player.index.value + 1 : "challenge"}`;
});

export function lessonBeside(name: string | null, direction: 1 | -1): CourseEntry | undefined {
  const ordinal = ordinalOf(name);
  return ordinal === 0 ? undefined : course.entries[ordinal - 1 + direction];
}
