// What follows from the language of a lesson, an exercise or a course.

import { type Language, wordIn } from "../sim/index.ts";

const RIGHT_TO_LEFT = ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg"];

/** The attributes of an element whose text is in this language. */
export function languageAttributes(lang = "en") {
  const { script = "" } = new Intl.Locale(lang).maximize();
  return { lang, dir: RIGHT_TO_LEFT.includes(script) ? "rtl" : "ltr" } as const;
}

/** A figure that stands alone, and is not part of a name such as orders-0. */
const FIGURE = /(?<![\w.-])\d{1,3}(?:,\d{3})*(?:\.\d+)?(?![\w.-])/g;

/** Rewrites a fact from its English form, in which "1,500" would read as one and a half in much of the world. */
export function factInLanguage(fact: string, { lang = "en", words = {} }: Language): string {
  if (fact === "none") return wordIn(words, "none");
  return fact
    .replace(FIGURE, (figure) =>
      Number(figure.replaceAll(",", "")).toLocaleString(lang, {
        numberingSystem: "latn",
        maximumFractionDigits: 9,
      }),
    )
    .replace(/ and /, () => ` ${wordIn(words, "and")} `);
}
