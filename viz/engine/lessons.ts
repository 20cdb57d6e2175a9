// Reading lessons and exercises. The worker loads it when it is first asked.

import {
  type Exercise,
  fileWithoutSecrets,
  formatProblem,
  type Lesson,
  looksLikeExercise,
  readExercise,
  readLesson,
  ScenarioError,
  type SourceFile,
  type Submission,
  studentCopy,
  submissionFor,
  verifyExercise,
  verifyLesson,
} from "../../sim/index.ts";

/** `forLink` is the text that may travel in a link. */
export type Opened =
  | { lesson: Lesson; forLink: string }
  | { exercise: Exercise; handedIn: Submission | null; forLink: string }
  | { problems: string[] };

/** What is part of the course has been verified already, so only a teacher's own file is run before it opens. */
export function openLesson({ name, text }: SourceFile, isOfCourse: boolean, handedIn: string | null): Opened {
  try {
    if (!looksLikeExercise(text)) {
      const lesson = (isOfCourse ? readLesson : verifyLesson)(text, name);
      return { lesson, forLink: isOfCourse ? "" : fileWithoutSecrets(text) };
    }
    if (readExercise(text, name).variants.some(({ solution }) => solution)) verifyExercise(text, name);
    // The teacher sees what students will see.
    const forLink = studentCopy(text);
    const exercise = readExercise(forLink, name);
    return {
      exercise,
      handedIn: handedIn === null ? null : submissionFor(exercise, handedIn, "The submission"),
      forLink,
    };
  } catch (error) {
    if (error instanceof ScenarioError) return { problems: error.problems.map(formatProblem) };
    throw error;
  }
}
