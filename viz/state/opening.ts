// Scenarios from outside: files, pasted text and links.

import { signal } from "@preact/signals";
import { PASTED } from "../check/files/joined-files.ts";
import { droppedFiles, type PickedFile, pickedFiles } from "../check/files/picked-files.ts";
import { isScenarioForSandbox, offerLesson, SANDBOX_LINK } from "../learn/entry-points.ts";
import { view } from "./focus.ts";
import { openOwn, refuse } from "./open-own.ts";
import { allSaved } from "./saving/saving.ts";

const reading = () => import("./opening-files.ts");

export const openFiles = async (picked: readonly PickedFile[]): Promise<void> =>
  (await reading()).openFiles(picked);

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

export const openPasted = async (text: string): Promise<void> =>
  (await reading()).openTexts([{ name: PASTED, text }]);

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
