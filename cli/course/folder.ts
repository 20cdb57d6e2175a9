// Writes a course's pages. Each ends with a digest of itself, and only a page that still matches it is replaced.

import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../failures.ts";
import { checkOutput, fileError, statOf, writeOutput } from "../files.ts";

const STAMP_START = "<!-- Built by highwater course. ";

/** Git may change the ends of the lines, which is no edit. */
const withUnixLines = (text: string) => text.replaceAll("\r\n", "\n");

const stamped = (html: string) =>
  `${html}${STAMP_START}${createHash("sha256").update(withUnixLines(html)).digest("hex")} -->\n`;

/** Call this before long work. It leaves nothing behind. */
export function checkFolder(folder: string, names: readonly string[]): void {
  if (!statOf(folder)) return;
  if (!statOf(folder)?.isDirectory()) throw new InputError(`${folder}: This is a file. Give --out a folder.`);
  for (const path of names.map((name) => join(folder, name))) {
    const reason = whyKept(path);
    if (reason)
      throw new InputError(`${path}: ${reason}, so it stays as it is. Move it, or choose another folder.`);
    checkOutput(path, []);
  }
}

function whyKept(path: string): string | null {
  try {
    const existing = lstatSync(path, { throwIfNoEntry: false });
    if (!existing) return null;
    const text = existing.isFile() ? withUnixLines(readFileSync(path, "utf8")) : "";
    const stampAt = text.lastIndexOf(STAMP_START);
    if (stampAt < 0) return '"highwater course" did not make this';
    return text === stamped(text.slice(0, stampAt)) ? null : "This has been edited since it was built";
  } catch (error) {
    throw fileError(path, "read", error);
  }
}

export async function writeFolder(folder: string, pages: Record<string, string>): Promise<void> {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw fileError(folder, "create", error);
  }
  checkFolder(folder, Object.keys(pages));
  for (const [name, html] of Object.entries(pages)) await writeOutput(join(folder, name), stamped(html));
}
