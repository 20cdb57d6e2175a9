// The fields that say which language a lesson, an exercise or a course is in, and translate the words around it.

import * as z from "zod/mini";
import { quote, suggest } from "../scenario/schema/problems.ts";
import { converted, optional } from "../scenario/schema/zod-helpers.ts";
import { BLANK, WORDS, type Word, type Words } from "./words.ts";

const MAX_LENGTH = 500;

const blanksIn = (text: string) => [...new Set(text.match(BLANK))].sort().join(" and ");

function problemWith(key: string, translation: string): string | null {
  if (!Object.hasOwn(WORDS, key)) {
    // It is natural to give the English text in place of its key.
    const [meant] = Object.entries(WORDS).find(([, english]) => english === key) ?? [];
    const remedy = meant ? `Its key is ${quote(meant)}.` : suggest(key, Object.keys(WORDS));
    return `Unknown word ${quote(key)}. ${remedy} "highwater course --words" prints them all.`;
  }
  const english = WORDS[key as Word];
  if (translation.trim() === "") return "Write the translation, or remove the line to keep the English.";
  if (translation.length > MAX_LENGTH) return `Too long: the limit is ${MAX_LENGTH} characters.`;
  if (blanksIn(translation) === blanksIn(english)) return null;
  return `This needs the same blanks as ${quote(english)}: ${blanksIn(english) || "none"}.`;
}

const words = converted(z.record(z.string(), z.string()), (given, refuse): Words => {
  for (const [key, translation] of Object.entries(given)) {
    const problem = problemWith(key, translation);
    if (problem) refuse(problem, key);
  }
  return given;
});

const lang = z
  .string()
  .check(
    z.regex(
      /^[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\d{3}))?$/i,
      'Give a language tag, such as "de", "pt-BR" or "zh-Hant".',
    ),
  );

export const languageFields = { lang: optional(lang), words: optional(words) };
