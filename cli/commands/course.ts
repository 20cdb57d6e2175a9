import { type Course, counted, WORDS } from "../../sim/index.ts";
import { handoutHtml } from "../../viz/handout/report-file.tsx";
import { coursePage } from "../course/course-page.ts";
import { checkFolder, writeFolder } from "../course/folder.ts";
import { loadCourse } from "../course/load-course.ts";
import { InputError } from "../failures.ts";
import { readPageTemplate } from "../output/replay-page.ts";
import { paragraph, print, toJson } from "../output/terminal.ts";

const PAGE = "index.html";
const HANDOUT = "handout.html";

export async function courseCommand(
  path: string | undefined,
  { out, words }: { out?: string; words?: boolean },
): Promise<void> {
  if (words) {
    if (path !== undefined || out !== undefined)
      throw new InputError("--words only prints the words. Give it alone.");
    return print([toJson(WORDS, 2)]);
  }
  if (path === undefined || !out)
    throw new InputError(
      "Give the course's file and a folder, as in: highwater course course.json --out site",
    );
  checkFolder(out, [PAGE, HANDOUT]);
  const template = await readPageTemplate();
  const course = await loadCourse(path, out);
  await writeFolder(out, { [PAGE]: coursePage(template, course), [HANDOUT]: handoutHtml(course) });
  const count = (kind: string) => counted(course.entries.filter((entry) => entry.kind === kind).length, kind);
  print([
    ...paragraph(
      `${out} has ${PAGE}, with ${count("lesson")} and ${count("exercise")}, and ${HANDOUT} to print. Copy both to any host, or open them from the disk.`,
    ),
    ...stillEnglish(course).flatMap((line) => paragraph(line)),
  ]);
}

function stillEnglish({ lang = "en", words = {}, entries }: Course): string[] {
  const isEnglish = (tag: string) => /^en\b/i.test(tag);
  if (isEnglish(lang)) return [];
  const all = Object.keys(WORDS).length;
  const left = all - Object.keys(words).length;
  const english = entries.filter((entry) => isEnglish(entry.lang ?? lang)).map(({ name }) => name);
  return [
    ...(left > 0
      ? [
          `${left} of the ${all} words around the lessons stay English. "highwater course --words" prints them all.`,
        ]
      : []),
    ...(english.length > 0 ? [`These are in English: ${english.join(", ")}.`] : []),
  ];
}
