import { readFileSync } from "node:fs";

/** The manual's exercise, so that the tests keep it true. */
export const manualsExercise = /```json\n(.*?)```/s.exec(readFileSync("docs/homework.md", "utf8"))?.[1] ?? "";

export function edited(edit: (exercise) => void): string {
  const exercise = JSON.parse(manualsExercise);
  edit(exercise);
  return JSON.stringify(exercise, null, 2);
}
