export {
  type Answer,
  answerProblems,
  type Control,
  type RangeControl,
  settingsOf,
  startingAnswer,
  valueProblem,
} from "./controls.ts";
export { type GoalVerdict, type Marking, markRun } from "./goals.ts";
export { type Grade, gradeClass, type HandedIn, type Roster } from "./grader.ts";
export { looksLikeExercise } from "./looks.ts";
export { readExercise } from "./read.ts";
export type { Exercise, Variant } from "./schema.ts";
export { studentCopy } from "./student-copy.ts";
export { editionOf, MAX_ID_LENGTH, studentIdOf, variantFor } from "./students.ts";
export { type Submission, submissionFor } from "./submission.ts";
export { tryCopying, verifyExercise } from "./verify.ts";
