// Users' text, made safe for a terminal and for any file that may be printed on one.

import { unsafeCharacters, withEscapes } from "../../sim/index.ts";

/** One line that cannot move the cursor or change the terminal. */
export function printable(text: string): string {
  return withEscapes(text.replace(/[\t\r\n]+/g, " "));
}

/** JSON that is as safe to print. JSON.stringify leaves line breaks only between values. */
export function toJson(value: unknown, indent = 0): string {
  return JSON.stringify(value, null, indent).replace(unsafeCharacters, (each) =>
    each === "\n" ? each : withEscapes(each),
  );
}
