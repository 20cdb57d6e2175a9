// Finds what students handed in: files, folders of them, links, and files that hold links.

import { join, resolve } from "node:path";
import type { HandedIn } from "../../sim/index.ts";
import { LinkError, unpack } from "../../viz/share/link.ts";
import { InputError } from "../failures.ts";
import { displayName, readText, statOf } from "../files.ts";
import { withoutFences } from "./fences.ts";

const MOST_SUBMISSIONS = 20_000;
/** A real one has a few hundred. */
const MOST_SUBMISSION_BYTES = 20_000;

/** In the HTML that a learning platform exports, the field follows "&amp;". */
const ANSWER_IN_LINK = /[#&;]answer=([\w-]*)/g;

const isLink = (given: string) => !statOf(given) && /#learn|[#&]answer=/.test(given);

/** The files in `own` are the teacher's, and are passed over in a folder. No submission makes this throw. */
export async function readSubmissions(given: readonly string[], own: readonly string[]) {
  const handedIn: HandedIn[] = [];
  const files = new Map<string, string>();
  const passedOver = new Set(own.map((path) => resolve(path)));
  for (const [index, one] of given.entries()) {
    if (isLink(one)) {
      handedIn.push(...submissionsIn(one, `link ${index + 1}`));
      continue;
    }
    for (const path of statOf(one)?.isDirectory() ? await filesIn(one) : [one]) {
      if (files.has(resolve(path)) || passedOver.has(resolve(path))) continue;
      files.set(resolve(path), path);
      handedIn.push(...(await submissionsInFile(path)));
    }
  }
  if (handedIn.length === 0) throw new InputError(`${given.join(", ")}: There are no submissions here.`);
  return { handedIn, files: [...files.values()] };
}

async function filesIn(folder: string): Promise<string[]> {
  const { globby } = await import("globby");
  const paths = await globby("**", { cwd: folder, followSymbolicLinks: false, suppressErrors: true });
  if (paths.length > MOST_SUBMISSIONS)
    throw new InputError(
      `${folder}: This folder has over ${MOST_SUBMISSIONS} files. Name the one with the submissions.`,
    );
  return paths.sort().map((path) => join(folder, path));
}

async function submissionsInFile(path: string): Promise<HandedIn[]> {
  const source = displayName(path);
  try {
    return submissionsIn(withoutFences(await readText(path)), source);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [{ source, problem: error.message.replace(`${source}: `, "") }];
  }
}

function submissionsIn(text: string, source: string): HandedIn[] {
  if (/^\s*(\{(?!\\rtf)|\/[/*])/.test(text)) {
    const isSmall = text.length <= MOST_SUBMISSION_BYTES;
    return [isSmall ? { source, text } : { source, problem: "This is too large to be a submission." }];
  }
  // A link in HTML is there twice, as the address and as its text.
  const links = [...new Set(Array.from(text.matchAll(ANSWER_IN_LINK), ([, packed]) => packed))];
  if (links.length === 0) return [{ source, problem: whyNoSubmission(text) }];
  if (links.length > MOST_SUBMISSIONS)
    return [{ source, problem: `This has over ${MOST_SUBMISSIONS} links.` }];
  return links.map((packed, index) =>
    fromLink(packed, links.length > 1 ? `${source}, link ${index + 1}` : source),
  );
}

function whyNoSubmission(text: string): string {
  if (text.trim() === "") return "The file is empty.";
  if (text.includes("#learn"))
    return 'This link has no answer in it. It is cut short, or is not the one from "Hand in".';
  if (text.startsWith("PK"))
    return "This is a zip file or an office document. Unzip it, or ask for the file that the page saves.";
  return "This is neither the file that the page saves, nor a link from it.";
}

function fromLink(packed: string, source: string): HandedIn {
  try {
    return { source, text: unpack(packed, MOST_SUBMISSION_BYTES) };
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    return { source, problem: error.message };
  }
}
