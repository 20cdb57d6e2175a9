// Reads a course's file and the files that it names, and checks the teacher's own against their runs.

import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join, parse, sep } from "node:path";
import { bundledExercises } from "../../exercises/index.ts";
import { bundledLessons } from "../../lessons/index.ts";
import {
  type Course,
  type CourseEntry,
  fileWithoutSecrets,
  isPathEntry,
  looksLikeExercise,
  parseJsonc,
  readCourse,
  studentCopy,
  verifyExercise,
  verifyLesson,
} from "../../sim/index.ts";
import { InputError } from "../failures.ts";
import { displayName, readText, statOf } from "../files.ts";
import { Progress } from "../output/progress.ts";

const bundled: CourseEntry[] = [
  ...bundledLessons.map((lesson) => ({ ...lesson, kind: "lesson", lang: "en" }) as const),
  ...bundledExercises.map(
    (one) => ({ ...one, kind: "exercise", lang: "en", text: studentCopy(one.text) }) as const,
  ),
];

/** `published` is the folder that students will see. */
export async function loadCourse(path: string, published: string): Promise<Course> {
  const file = displayName(path);
  const {
    version: _,
    contents,
    ...course
  } = readCourse(
    await readText(path),
    file,
    bundled.map(({ name }) => name),
  );
  const progress = new Progress(course.title);
  const entries: CourseEntry[] = [];
  try {
    for (const given of contents) {
      progress.update(entries.length / contents.length);
      const named = isPathEntry(given) ? undefined : bundled.find(({ name }) => name === given);
      const entry =
        named ??
        (await ownEntry(
          isAbsolute(given) ? given : join(dirname(path), given.replaceAll("\\", "/")),
          published,
        ));
      const rival =
        entry.name === "sandbox"
          ? "the sandbox"
          : contents[entries.findIndex(({ name }) => name === entry.name)];
      if (rival !== undefined)
        throw new InputError(
          `${file}: ${given} and ${rival} would share the link #learn=${entry.name}. Rename or remove one.`,
        );
      entries.push(entry);
    }
  } finally {
    progress.clear();
  }
  return { ...course, entries };
}

async function ownEntry(path: string, published: string): Promise<CourseEntry> {
  const text = await readText(path);
  if (looksLikeExercise(text)) {
    if (statOf(published) && realpathSync(path).startsWith(join(realpathSync(published), sep)))
      throw new InputError(
        `${path}: This has solutions, and lies in the folder to be published. Give --out a folder of its own.`,
      );
    const { id, title, summary, lang } = verifyExercise(text, path);
    return { kind: "exercise", name: id, title, summary, lang, text: studentCopy(text) };
  }
  const { title, summary, lang } = verifyLesson(text, path);
  // Without its number, so that links and progress outlive a change of order.
  const name = parse(path)
    .name.normalize()
    .replace(/^\d+-(?=.)/, "");
  const withoutComments = JSON.stringify(parseJsonc(text, path), null, 1);
  return { kind: "lesson", name, title, summary, lang, text: fileWithoutSecrets(withoutComments) };
}
