import { signal } from "@preact/signals";
import { type Blanks, type Language, type Word, wordIn } from "../../sim/index.ts";
import { course } from "./course.ts";

/** The language of what is on screen, with its translations. */
export const language = signal<Language>(course);

export const word = (key: Word, blanks?: Blanks): string => wordIn(language.value.words ?? {}, key, blanks);
