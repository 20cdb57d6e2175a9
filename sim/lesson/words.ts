// The words that the page puts around a lesson, in English. A course, a lesson or an exercise may translate
// any of them by its key, so a key is never renamed. `{name}` stands for something that the page fills in.

import { SANDBOX_WORDS } from "./sandbox-words.ts";

export const WORDS = {
  ...SANDBOX_WORDS,

  // The list of lessons.
  startCourse: "Start the course",
  continueWith: "Continue: {title}",
  sandbox: "Sandbox",
  openFile: "Open a lesson file",
  solvedCount: "{solved} of {total} solved",
  forgetProgress: "Forget my progress",
  progressForgotten: "Your progress is forgotten.",
  undo: "Undo",
  opening: "Opening the lesson…",
  cancel: "Cancel",
  cannotOpen: "That lesson could not be opened.",
  noSuchLesson: 'There is no lesson called "{name}". Choose one below.',

  // Around a lesson.
  lesson: "Lesson",
  lessons: "Lessons",
  link: "Link",
  linkToStep: "Link to this step",
  embed: "Embed it in another page",
  localLink:
    "This address ({address}) works only on this computer. For a class, put the page on a web host, and take the link from there.",
  openInHighwater: "Open in Highwater",
  present: "Present",
  steps: "Steps",
  step: "Step {number}",
  back: "Back",
  next: "Next",
  nextLesson: "Next lesson",
  finish: "Finish",
  skipAhead: "Skip ahead",
  watchAgain: "Watch this step again",
  timeInRun: "Time in the run",
  slowMotion: "slow motion",
  spedUp: "sped up",

  // A step.
  predict: "Predict",
  justShowMe: "Just show me",
  watch: "Watch…",
  why: "Why",
  right: "right",
  wrong: "wrong",

  // The challenge.
  challenge: "Challenge",
  goals: "Goals",
  runIt: "Run it",
  met: "met",
  missed: "missed",
  solved: "Solved",
  notYet: "Not yet",
  showSolution: "Show a solution",
  tryYourself: "Try it yourself",
  solvedAfterSolution: "Solved after seeing the solution.",
  refused: "Kafka refuses these settings.",

  // An exercise.
  exercise: "Exercise",
  exercises: "Exercises",
  studentId: "Your student id",
  studentName: "Your name",
  idExplained: "The numbers in your task follow from your id, so type it as your teacher has it.",
  begin: "Begin",
  change: "Change",
  allowedRange: "From {min} to {max}",
  allowedSteps: "From {min} to {max}, in steps of {step}",
  workloadGoal: "The rest of the work gets done, and every fault happens",
  cannotTell: "Cannot tell",
  whatHappened: "What happened",
  handIn: "Hand in",
  handInNow: "Now hand it in.",
  handInExplained: "Nothing is sent from this page. Give your teacher the file or the link.",
  handInUnsolved: "These settings have not met every goal.",
  saveFile: "Save the file",
  handInLink: "Or copy the link",
  exerciseLink: "Link to this exercise. It holds no solution, and none of your work",
  openExerciseFirst: 'This answers the exercise "{name}". Open that, and then drop this file on it.',
  viewingSubmission: "This is work that was handed in. Nothing that you change here is kept.",

  // The handout.
  handout: "Handout",
  answers: "Answers",
  gapsExplained: "The page fills in the gaps once you give your student id.",

  // In a fact of the run.
  and: "and",
  none: "none",

  // The panels under the stage.
  readsNext: "{group} reads next",
  committed: "{group} committed",
  nothingYet: "nothing yet",
  commitKey: "Key: group, partition",
  commitValue: "Newest value: offset",
  commitKeeper: "Kept by",
  typeKey: "Type a key",
  itsHash: "Its hash",
  remainder: "Divided by {partitions}, the remainder is",
  landsIn: "So it lands in",
  lag: "Lag",
  highestLag: "highest so far {lag}",
  znodeOwner: "Goes with the session of",
  znodeWatchers: "Watched by",
  znodeDeleted: "deleted",
  filesOf: "The files of {partition} on {broker}",
  filesOmitted: "less {count} in the middle",
  beingWritten: "being written",
};

export type Word = keyof typeof WORDS;
export type Words = Partial<Record<Word, string>>;
export type Blanks = Record<string, string | number>;

export interface Language {
  /** A tag such as "de" or "pt-BR". */
  lang?: string;
  words?: Words;
}

export const BLANK = /\{(\w+)\}/g;

export const wordIn = (words: Words, key: Word, blanks: Blanks = {}): string =>
  (words[key] ?? WORDS[key]).replace(BLANK, (_, name) => String(blanks[name]));
