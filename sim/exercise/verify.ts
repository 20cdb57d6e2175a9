// The teacher's check: plays every variant as it starts, with its solution, and with other variants' solutions.

import { factAt, whyNoFact } from "../lesson/facts.ts";
import { endFacts } from "../lesson/playback.ts";
import { record } from "../lesson/verify.ts";
import { placingProblems } from "../scenario/read/jsonc.ts";
import { Problems } from "../scenario/schema/problems.ts";
import { type Answer, answerProblems, settingsOf, startingAnswer } from "./controls.ts";
import { playAnswer } from "./play.ts";
import { readExercise } from "./read.ts";
import type { Exercise, Variant } from "./schema.ts";

/** Trying every pair would take a time that grows with the square of the variants. */
const COPIES_PER_SOLUTION = 11;

/** As `readExercise`, and then runs it: each variant must fail as it starts, and pass with its solution. */
export function verifyExercise(text: string, file: string): Exercise {
  const exercise = readExercise(text, file);
  return placingProblems(text, file, () => {
    const problems = new Problems();
    const { variants } = exercise;
    for (const [index, variant] of variants.entries())
      checkVariant(variant, problems.within(["variants", index]));
    problems.throwIfAny();
    checkFigures(variants[0], problems);
    const universal = variants.findIndex(({ solution = {} }, index) =>
      othersThan(variants, index).every((other) => passes(other, solution)),
    );
    if (variants.length > 1 && universal >= 0)
      problems.add(
        ["variants", universal, "solution"],
        "This passes every variant, so students could share it. Make the values differ more, or add a goal that stops it.",
      );
    problems.throwIfAny();
    return exercise;
  });
}

function checkVariant(variant: Variant, problems: Problems): void {
  if (!variant.solution) {
    problems.add([], 'Add a "solution", which proves that it can be solved. Students never get it.');
    return;
  }
  const { status, reasons } = playAnswer(variant, variant.solution);
  if (status !== "pass") {
    const outcome =
      status === "fail" ? "The solution fails." : "The run cannot tell whether the solution passes.";
    problems.add(["solution"], `${outcome} ${reasons.join(" ")}`);
  }
  if (passes(variant, startingAnswer(variant.controls)))
    problems.add([], 'This is solved as it starts. Give a control another "start", or tighten a goal.');
}

function checkFigures(variant: Variant, problems: Problems): void {
  const figures = Object.entries(variant.figures);
  if (figures.length === 0) return;
  const facts = endFacts(record(variant, settingsOf(variant.controls, variant.solution ?? {})));
  for (const [label, path] of figures) {
    if (factAt(facts, path) === undefined) problems.add(["figures", label], whyNoFact(facts, path));
  }
}

const othersThan = (variants: Variant[], index: number) => [
  ...variants.slice(index + 1),
  ...variants.slice(0, index),
];

const passes = (variant: Variant, answer: Answer) =>
  answerProblems(variant.controls, answer).length === 0 && playAnswer(variant, answer).status === "pass";

/** Hands each solution in for the variants that follow its own. */
export function tryCopying({ variants }: Exercise): { tries: number; passes: number } {
  const results = variants.flatMap(({ solution = {} }, index) =>
    othersThan(variants, index)
      .slice(0, COPIES_PER_SOLUTION)
      .map((other) => passes(other, solution)),
  );
  return { tries: results.length, passes: results.filter(Boolean).length };
}
