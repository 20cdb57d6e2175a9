// Where in the course the page is, and the link that leads there: #learn=NAME&step=3&present&embed.
// A teacher's own lesson has no name. It travels in the link, as s=…

import { batch, computed, signal } from "@preact/signals";
import { type BundledLesson, bundledLessons } from "../../lessons/index.ts";
import { fileWithoutSecrets, type SourceFile } from "../../sim/index.ts";
import type { OpenedLesson } from "../engine/lessons.ts";
import { Latest } from "../engine/workers.ts";
import { LinkError, pack, unpack } from "../share/link.ts";
import { Player } from "./player.ts";
import { word } from "./words.ts";

export const SANDBOX = "sandbox";

export type Place =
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
  place.value = next;
}

export function showContents(problems: readonly string[] = []): void {
  moveTo({ kind: "contents", problems });
}

/** `step` counts from 0, and the one after the last is the challenge. */
export function openNamed(name: string, step = 0): void {
  const bundled = bundledLessons.find((one) => one.name === name);
  if (bundled) open(bundled, name, step);
  else if (name === SANDBOX) moveTo({ kind: "sandbox" });
  else showContents(name === "" ? [] : [word("noSuchLesson", { name: name.slice(0, 80) })]);
}

async function open(file: SourceFile, name: string | null, step: number): Promise<void> {
  moveTo({ kind: "opening" });
  try {
    const opened = await opening.start<OpenedLesson>((engine) => engine.lesson(file, name !== null));
    if (opened.problems) return showContents(opened.problems);
    const address = name === null ? `learn&s=${pack(fileWithoutSecrets(file.text))}` : `learn=${name}`;
    place.value = { kind: "lesson", player: new Player(opened.lesson, name, step), address };
  } catch (error) {
    const { message } = error as Error;
    showContents([
      error instanceof LinkError ? message : `This is a fault in Highwater, not in the lesson: ${message}`,
    ]);
  }
}

export function arriveAt(source: string | SourceFile): void {
  if (typeof source !== "string") return void open(source, null, 0);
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
    const address = packed === null ? `learn=${fields.get("learn")}` : `learn&s=${packed}`;
    try {
      if (now.kind === "lesson" && now.address === address) now.player.goTo(step);
      else if (packed === null) openNamed(fields.get("learn") ?? "", step);
      else open({ name: "The link's lesson", text: unpack(packed) }, null, step);
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      showContents([error.message]);
    }
  });
}

/** The link's fragment, without `present` and `embed`. It is null while a lesson is loading. */
export const fragment = computed(() => {
  const now = place.value;
  if (now.kind !== "lesson")
    return { contents: "#learn", sandbox: `#learn=${SANDBOX}`, opening: null }[now.kind];
  return `#${now.address}&step=${now.player.step.value ? now.player.index.value + 1 : "challenge"}`;
});

export function lessonBeside(name: string | null, direction: 1 | -1): BundledLesson | undefined {
  const index = bundledLessons.findIndex((one) => one.name === name);
  return index < 0 ? undefined : bundledLessons[index + direction];
}
