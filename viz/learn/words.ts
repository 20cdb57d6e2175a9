import { signal } from "@preact/signals";
import { type Blanks, type Word, type Words, wordIn } from "../../sim/index.ts";

/** The translations that came with what is on screen. */
export const translations = signal<Words>({});

export const word = (key: Word, blanks?: Blanks): string => wordIn(translations.value, key, blanks);
