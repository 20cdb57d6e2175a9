export { answerSettings, type GoalResult, judgeChallenge } from "./challenge.ts";
export { type Facts, factAt, factsAt, formatFact } from "./facts.ts";
export { endFacts, playbackOf, type ResolvedStep, resolvedStepsOf, type StepPlayback } from "./playback.ts";
export { readLesson } from "./read.ts";
export type { Challenge, Lesson, Panel, Step } from "./schema.ts";
export { type Phrase, phrasesOf } from "./text.ts";
export { verifyLesson } from "./verify.ts";
export { type Blanks, type Language, WORDS, type Word, type Words, wordIn } from "./words.ts";
