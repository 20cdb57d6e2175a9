// Reads the files or the text that the user gives, and opens them as what they are. It is loaded on first use.

import { fileTooLarge, limits, looksLikeScenario, type SourceFile } from "../../sim/index.ts";
import type { PickedFile } from "../check/files/picked-files.ts";
import { withEngine } from "../engine/workers.ts";
import { looksLikeLesson, offerLesson } from "../learn/entry-points.ts";
import { view } from "./focus.ts";
import { openOwn, refuse } from "./open-own.ts";

/** The page holds all of the files that it is given in memory. */
const MOST_BYTES = 8 * limits.importBytes;

export async function openFiles(picked: readonly PickedFile[]): Promise<void> {
  const tooLarge = picked.find(({ file }) => file.size > limits.importBytes);
  if (tooLarge) return refuse(`${tooLarge.name}: ${fileTooLarge(limits.importBytes)}`);
  // In the order of their names, since a browser lists a folder in any order.
  const inFolders = picked.filter(({ found }) => found);
  const files = [
    ...picked.filter(({ found }) => !found),
    ...inFolders.sort((a, b) => (a.name < b.name ? -1 : 1)),
  ];
  if (files.length === 0) return refuse("The folder has no file of a kind that describes a cluster.");
  if (files.reduce((sum, { file }) => sum + file.size, 0) > MOST_BYTES)
    return refuse(
      `These files come to more than ${MOST_BYTES >> 20} MB. Choose the folder that describes the cluster.`,
    );
  const texts = await withEngine((engine) => engine.readFiles(files.map(({ file }) => file))).catch(
    ({ message }: Error) => refuse(`The files could not be read. ${message}`),
  );
  if (texts)
    await openTexts(files.map(({ file: _, ...source }, place) => ({ ...source, text: texts[place] })));
}

/** A scenario opens as it is. Anything else is taken for a cluster's own files. */
export async function openTexts(sources: SourceFile[]): Promise<void> {
  const [{ name, text, found }] = sources;
  const isScenario = (source: SourceFile) => !source.found && looksLikeScenario(source);
  if (sources.length === 1 && !found && looksLikeLesson(text)) offerLesson({ name, text });
  else if (!sources.some(isScenario)) await (await import("../check/files/own-files.ts")).addFiles(sources);
  else if (!sources.every(isScenario))
    refuse(
      "A scenario describes a whole cluster. Open scenarios or a cluster's own files, and not both at once.",
    );
  else {
    await Promise.all(sources.map(({ name, text }) => openOwn(text, { name })));
    if (view.peek() === "check") (await import("../check/checking.ts")).checkOpenScenario();
  }
}
