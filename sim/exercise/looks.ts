/** Tells an exercise from a lesson before either is read, so that each gets its own messages. */
export const looksLikeExercise = (text: string): boolean =>
  /"(variants|goals)"\s*:/.test(text) && !/"steps"\s*:/.test(text);
