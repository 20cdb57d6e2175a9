// The course format, version 1, and the course as the page and the handout take it.

import * as z from "zod/mini";
import { id } from "../exercise/schema.ts";
import { languageFields } from "../lesson/language.ts";
import { text } from "../lesson/schema.ts";
import type { Language } from "../lesson/words.ts";
import { parseJsonc, placingProblems } from "../scenario/read/jsonc.ts";
import { fields, listOf, name } from "../scenario/schema/fields.ts";
import { nearest, Problems, quote, ScenarioError } from "../scenario/schema/problems.ts";
import { parseWith } from "../scenario/schema/validate.ts";
import { optional } from "../scenario/schema/zod-helpers.ts";

const MAX_ENTRIES = 200;

const courseSchema = fields({
  version: z.literal(1, 'This release of Highwater reads course format version 1. Write "version": 1.'),
  id,
  title: name,
  summary: optional(text),
  ...languageFields,
  url: optional(
    z
      .string()
      .check(z.regex(/^https?:\/\/[^\s#]+$/, 'Give an address such as "https://example.edu/kafka/".')),
  ),
  contents: listOf(z.string(), "entries", MAX_ENTRIES, 1),
});

export type CourseFile = z.output<typeof courseSchema>;

export interface CourseEntry {
  kind: "lesson" | "exercise";
  /** Links and progress go by it. */
  name: string;
  title: string;
  summary?: string;
  /** Where it is not the course's. */
  lang?: string;
  /** Its file. An exercise's has no solutions. */
  text: string;
}

export interface Course extends Language {
  id: string;
  title: string;
  summary?: string;
  /** Where it will be published, for the handout. */
  url?: string;
  entries: readonly CourseEntry[];
}

/** Any other entry of `contents` is the name of something bundled. */
export const isPathEntry = (entry: string): boolean => /[./\\]/.test(entry);

/** Throws a ScenarioError whose problems have their file, line and column. */
export function readCourse(text: string, file: string, bundledNames: readonly string[]): CourseFile {
  if (text.trim() === "") {
    const message = "The file is empty. A course needs a version, an id, a title and contents.";
    throw new ScenarioError([{ file, path: [], message }]);
  }
  const given = parseJsonc(text, file);
  return placingProblems(text, file, () => {
    const course = parseWith(courseSchema, given);
    const problems = new Problems();
    for (const [index, entry] of course.contents.entries()) {
      if (isPathEntry(entry) || bundledNames.includes(entry)) continue;
      const meant = nearest(entry, bundledNames);
      const remedy = meant
        ? `Did you mean ${quote(meant)}?`
        : `Give a file's path, or one of ${bundledNames.join(", ")}.`;
      problems.add(["contents", index], `No bundled lesson or exercise is called ${quote(entry)}. ${remedy}`);
    }
    problems.throwIfAny();
    return course;
  });
}
