// Scenarios from outside: files, pasted text and links. One with a mistake in it opens in the editor.

import { signal } from "@preact/signals";
import { fileTooLarge, limits, looksLikeScenario, type SourceFile } from "../../sim/index.ts";
import { PASTED } from "../check/files/joined-files.ts";
import { droppedFiles, type PickedFile, pickedFiles } from "../check/files/picked-files.ts";
import { WorkerError, withEngine } from "../engine/workers.ts";
import { isScenarioForSandbox, looksLikeLesson, offerLesson, SANDBOX_LINK } from "../learn/entry-points.ts";
import { notice, view } from "./focus.ts";
import { type OpenOptions, openScenario } from "./managing.ts";
import { check } from "./runs.ts";
import { allSaved } from "./saving/saving.ts";
import { opening } from "./workspace.ts";

/** The page holds all of the files that it is given in memory. */
const MOST_BYTES = 8 * limits.importBytes;

function refuse(text: string): void {
  notice.value = { severity: "bad", text };
}

async function openOwn(text: string, options: OpenOptions): Promise<void> {
  openScenario(text, { ...options, keep: true });
  if (view.peek() === "learn") view.value = "replay";
  const opened = opening.peek();
  try {
    if ((await check(text)).problems && opening.peek() === opened) view.value = "edit";
  } catch (error) {
    // The run fails in the same way, and says so.
    if (!(error instanceof WorkerError)) throw error;
  }
}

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

/** A repository takes long enough to search that the page has to say so. */
export const foldersBeingRead = signal(0);

export async function openFolder(search: Promise<PickedFile[]> | PickedFile[]): Promise<void> {
  view.value = "check";
  foldersBeingRead.value++;
  try {
    await openFiles(await search);
  } catch (error) {
    refuse(`The folder could not be read. ${(error as Error).message}`);
  } finally {
    foldersBeingRead.value--;
  }
}

export const openPasted = (text: string): Promise<void> => openTexts([{ name: PASTED, text }]);

/** A scenario opens as it is. Anything else is taken for a cluster's own files. */
async function openTexts(sources: SourceFile[]): Promise<void> {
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

export function acceptPastes(): void {
  addEventListener("paste", ({ target, clipboardData }) => {
    if (target instanceof Element && target.closest("input, textarea, [contenteditable]")) return;
    const text = clipboardData?.getData("text/plain") ?? "";
    if (clipboardData?.files.length) openFiles(pickedFiles(clipboardData.files));
    else if (text.trim() !== "") openPasted(text);
  });
}

/** Opens the share link in the address bar, if there is one. */
export async function openLink(): Promise<void> {
  const { hash } = location;
  if (hash === "") return;
  const { LinkError, readLink } = await import("../share/link.ts");
  try {
    const shared = readLink(hash);
    if (!shared) return;
    const { text, ...place } = shared;
    openOwn(text, { ...place, name: "From a link" });
    const isForSandbox = new URLSearchParams(hash).has("sandbox");
    isScenarioForSandbox.value = isForSandbox;
    if (isForSandbox) offerLesson(SANDBOX_LINK);
    // Otherwise a reload would lead back to the link, away from the edits made since.
    if ((await allSaved()) && location.hash === hash)
      history.replaceState(
        null,
        "",
        location.pathname + location.search + (isForSandbox ? SANDBOX_LINK : ""),
      );
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    refuse(error.message);
  }
}

export function acceptDrops(): void {
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  // This listens in the capture phase, or the editor would take the file as text to insert.
  addEventListener(
    "drop",
    (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      event.stopPropagation();
      const { items, files } = event.dataTransfer;
      const hasFolder = [...items].some((item) => item.webkitGetAsEntry()?.isDirectory);
      if (hasFolder) openFolder(droppedFiles(event.dataTransfer));
      else openFiles(pickedFiles(files));
    },
    { capture: true },
  );
}
