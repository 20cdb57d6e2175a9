// The exercise format, version 1. A file is a template, which each variant fills in with its own values.

import * as z from "zod/mini";
import { languageFields } from "../lesson/language.ts";
import { named, parts, scalar, text, view } from "../lesson/schema.ts";
import { fields, listOf, name } from "../scenario/schema/fields.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import { converted, optional, withDefault } from "../scenario/schema/zod-helpers.ts";
import { type Answer, control } from "./controls.ts";

const MAX_VARIANTS = 100;

/** It names something in links, in file names and in the browser's storage. */
export const id = z
  .string('Give a short name that never changes, such as "week-3".')
  .check(
    z.regex(/^[a-z\d][a-z\d-]{0,59}$/, 'Use up to 60 small letters, digits and hyphens, such as "week-3".'),
  );

const bound = optional(z.number());

const goal = fields({
  say: text,
  fact: z
    .string()
    .check(z.regex(/^report\.[^*]+$/, 'Name one figure of the report, such as "report.records.lost".')),
  is: z.union([scalar, z.null(), listOf(scalar, "items", 50), fields({ atLeast: bound, atMost: bound })]),
});

const variedFields = {
  say: text,
  hint: optional(text),
  scenario: converted(z.record(z.string(), z.unknown()), (given) => given as Scenario),
  controls: listOf(control, "controls", 12, 1),
  goals: listOf(goal, "goals", 10, 1),
  hide: parts,
  panel: view.panel,
  figures: view.figures,
};

/** The part of the file that may have blanks, once they are filled in. */
export const taskSchema = fields(variedFields);

export const VARIED = Object.keys(variedFields) as (keyof typeof variedFields)[];

const unread = Object.fromEntries(VARIED.map((field) => [field, optional(z.unknown())]));

export const exerciseSchema = fields({
  version: z.literal(1, 'This release of Highwater reads exercise format version 1. Write "version": 1.'),
  id,
  title: name,
  summary: optional(text),
  ...languageFields,
  ...(unread as Record<keyof typeof variedFields, ReturnType<typeof optional<z.ZodMiniUnknown>>>),
  variants: listOf(
    fields({ values: withDefault(named(z.unknown()), {}), solution: optional(named(scalar)) }),
    "variants",
    MAX_VARIANTS,
    1,
  ),
});

export type Goal = z.output<typeof goal>;
export type Task = z.output<typeof taskSchema>;

/** What one student is asked. Its scenario expects the goals. */
export interface Variant extends Task {
  /** Counts from 1. */
  number: number;
  /** Only the teacher's copy has it. */
  solution?: Answer;
}

export interface Exercise
  extends Pick<z.output<typeof exerciseSchema>, "id" | "title" | "summary" | "lang" | "words"> {
  variants: Variant[];
  /** The texts with a gap for each value, for a sheet that the whole class shares. */
  outline: { say: string; controls: string[]; goals: string[] };
}
