// What a student hands in. It holds no result and no scenario, because neither could be trusted.

import * as z from "zod/mini";
import { named, scalar } from "../lesson/schema.ts";
import { parseJsonc, placingProblems } from "../scenario/read/jsonc.ts";
import { fields } from "../scenario/schema/fields.ts";
import { parseWith } from "../scenario/schema/validate.ts";
import { optional, withDefault } from "../scenario/schema/zod-helpers.ts";
import { MAX_ID_LENGTH, studentIdOf } from "./students.ts";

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

/** Throws a ScenarioError whose problems have their file, line and column. */
export function readSubmission(text: string, file: string): Submission {
  const given = parseJsonc(text, file);
  return placingProblems(text, file, () => parseWith(submissionSchema, given));
}
