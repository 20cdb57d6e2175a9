// Grades a class. Of a submission it takes the student's id and the free settings, and all else from the teacher's copy.

import { entryOf, groupedBy } from "../kernel/collections.ts";
import { listed } from "../kernel/wording.ts";
import type { Status } from "../report/report.ts";
import { formatProblem, ScenarioError } from "../scenario/schema/problems.ts";
import { type Answer, settingsOf } from "./controls.ts";
import { type Played, playAnswer } from "./play.ts";
import type { Exercise, Variant } from "./schema.ts";
import { editionOf, studentIdOf, variantFor } from "./students.ts";
import { submissionFor } from "./submission.ts";

/** A submission's text, or else why it could not be had. */
export type HandedIn = { source: string; text: string } | { source: string; problem: string };

/** Each student's name, which may be empty, by their id as the teacher writes it. */
export type Roster = ReadonlyMap<string, string>;

export interface Grade {
  student: string;
  name: string;
  /** "rejected" was not played: it is broken, or not an answer to this exercise. "missing" handed nothing in. */
  status: Status | "rejected" | "missing";
  variant: number | null;
  settings: Answer;
  goals: Played["goals"];
  reasons: string[];
  /** Where it came from. */
  source: string;
}

const blank: Omit<Grade, "status"> = {
  student: "",
  name: "",
  variant: null,
  settings: {},
  goals: [],
  reasons: [],
  source: "",
};

/** Gives one grade for each submission, in their order, and then one for each student of the roster who has none. */
export function gradeClass(
  exercise: Exercise,
  handedIn: readonly HandedIn[],
  { roster, onProgress }: { roster?: Roster; onProgress?(fraction: number): void } = {},
): Grade[] {
  // Many students of one variant give the same answer.
  const runs = new Map<string, Played>();
  const play = (variant: Variant, answer: Answer) =>
    entryOf(runs, JSON.stringify([variant.number, settingsOf(variant.controls, answer)]), () =>
      playSafely(variant, answer),
    );
  const grades = handedIn.map((one, index) => {
    onProgress?.(index / handedIn.length);
    return gradeOne(exercise, one, play);
  });
  const byStudent = groupedBy(
    grades.filter(({ student }) => student !== ""),
    ({ student }) => studentIdOf(student),
  );
  for (const same of byStudent.values()) noteRepeats(same);
  return roster ? heldToRoster(grades, roster) : grades;
}

function playSafely(variant: Variant, answer: Answer): Played {
  try {
    return playAnswer(variant, answer);
  } catch (error) {
    return {
      status: "unknown",
      goals: [],
      reasons: [`A fault in Highwater, not in the answer: ${(error as Error).message}`],
    };
  }
}

function gradeOne(exercise: Exercise, handedIn: HandedIn, play: typeof playAnswer): Grade {
  const { source } = handedIn;
  const rejected = (reasons: string[]): Grade => ({
    ...blank,
    ...authorOf(handedIn),
    status: "rejected",
    reasons,
    source,
  });
  if ("problem" in handedIn) return rejected([handedIn.problem]);
  try {
    const { student, name, settings, edition } = submissionFor(exercise, handedIn.text, source);
    const variant = variantFor(exercise, student);
    const notes =
      edition === undefined || edition === editionOf(variant)
        ? []
        : ["It was made for another id, or with another edition of the exercise or of Highwater."];
    const { status, goals, reasons } = play(variant, settings);
    return {
      student: student.trim(),
      name: name.trim(),
      status,
      variant: variant.number,
      settings,
      goals,
      reasons: [...reasons, ...notes],
      source,
    };
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    return rejected(
      error.problems
        .slice(0, 3)
        .map((problem) => formatProblem({ path: problem.path, message: problem.message })),
    );
  }
}

/** Whose a rejected submission is, if it still says so. */
function authorOf(handedIn: HandedIn): Pick<Grade, "student" | "name"> {
  const text = "text" in handedIn ? handedIn.text : "";
  const field = (key: string) =>
    new RegExp(`"${key}"\\s*:\\s*"([^"\\\\]{1,100})"`).exec(text)?.[1].trim() ?? "";
  return { student: field("student"), name: field("name") };
}

/** One id under two names is what a copied file looks like, and the file cannot say who copied. */
function noteRepeats(same: Grade[]): void {
  if (same.length < 2) return;
  const names = [...new Set(same.map(({ name }) => studentIdOf(name)))].filter(Boolean);
  for (const grade of same) {
    grade.reasons = [
      ...grade.reasons,
      `This id was handed in ${same.length} times${names.length > 1 ? `, under the names ${listed(names)}` : ""}.`,
    ];
    if (names.length > 1 && grade.status === "pass") grade.status = "unknown";
  }
}

/** Anyone can type ids until one leads to a classmate's variant, so only the roster's own count. */
function heldToRoster(grades: Grade[], roster: Roster): Grade[] {
  const enrolled = new Map([...roster].map(([student, name]) => [studentIdOf(student), { student, name }]));
  const seen = new Set(grades.map(({ student }) => studentIdOf(student)));
  const held = grades.map((grade): Grade => {
    const known = enrolled.get(studentIdOf(grade.student));
    if (known) return { ...grade, student: known.student, name: known.name || grade.name };
    if (grade.student === "") return grade;
    return { ...grade, status: "rejected", goals: [], reasons: ["This id is not on the roster."] };
  });
  const absent = [...enrolled].filter(([id]) => !seen.has(id));
  return [...held, ...absent.map(([, known]): Grade => ({ ...blank, ...known, status: "missing" }))];
}
