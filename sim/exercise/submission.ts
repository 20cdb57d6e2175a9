// What a student hands in. It holds no result and no scenario, because neither could be trusted.

import * as z from "zod/mini";
import { named, scalar } from "../lesson/schema.ts";
import { parseJsonc, placingProblems } from "../scenario/read/jsonc.ts";
import { fields } from "../scenario/schema/fields.ts";
import { Problems, quote } from "../scenario/schema/problems.ts";
import { parseWith } from "../scenario/schema/validate.ts";
import { optional, withDefault } from "../scenario/schema/zod-helpers.ts";
import { answerProblems, asOffered } from "./controls.ts";
import type { Exercise } from "./schema.ts";
import { MAX_ID_LENGTH, studentIdOf, variantFor } from "./students.ts";

const short = z
  .string()
  .check(z.maxLength(MAX_ID_LENGTH, `Too long: the limit is ${MAX_ID_LENGTH} characters.`));

const submissionSchema = fields({
  version: z.literal(1, "This release of Highwater reads submission format version 1."),
  exercise: short,
  student: short.check(z.refine((typed) => studentIdOf(typed) !== "", "Give the student's id.")),
  name: withDefault(short, ""),
  settings: named(scalar),
  /** Only ever explains a mark. It never changes one. */
  edition: optional(short),
});

export type Submission = z.output<typeof submissionSchema>;

/** Reads an answer to this exercise that its student's variant allows, or else throws a ScenarioError. */
export function submissionFor(exercise: Exercise, text: string, file: string): Submission {
  const given = parseJsonc(text, file);
  return placingProblems(text, file, () => {
    const submission = parseWith(submissionSchema, given);
    const problems = new Problems();
    if (submission.exercise !== exercise.id)
      problems.fail(["exercise"], `This answers ${quote(submission.exercise)}, not ${quote(exercise.id)}.`);
    const { controls } = variantFor(exercise, submission.student);
    const settings = asOffered(controls, submission.settings);
    for (const [name, message] of answerProblems(controls, settings))
      problems.add(["settings", name], message);
    problems.throwIfAny();
    return { ...submission, settings };
  });
}
