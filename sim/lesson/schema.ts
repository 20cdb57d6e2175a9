// The lesson format, version 1. What only a run can decide is checked in verify.ts.

import * as z from "zod/mini";
import { fields, listOf, name, time } from "../scenario/schema/fields.ts";
import { quote, suggest } from "../scenario/schema/problems.ts";
import type { Scenario } from "../scenario/schema/scenario.ts";
import { converted, optional, withDefault } from "../scenario/schema/zod-helpers.ts";
import { languageFields } from "./language.ts";

const MAX_STEPS = 100;
const MAX_ITEMS = 50;

export const text = z
  .string()
  .check(
    z.regex(/\S/, "Write something here."),
    z.maxLength(2000, "Too long: the limit is 2,000 characters. Split it over several steps."),
  );
export const scalar = z.union([z.string(), z.number(), z.boolean()]);
export const named = <Value extends z.ZodMiniType>(value: Value) =>
  z
    .record(z.string(), value)
    .check(z.refine((all) => Object.keys(all).length <= MAX_ITEMS, `Too many: the limit is ${MAX_ITEMS}.`));

// biome-ignore format: by area, as in docs/page.md
const PARTS = [
  "producers", "brokers", "groups", "quorum", "heat-map", "wires", "writes", "reads", "messages", "legend",
  "replicas", "role", "isr", "behind", "log", "records", "log-end", "high-watermark", "lost", "status",
  "controller", "sessions", "metadata-log", "acks", "group-state", "generation", "assignment", "lag",
  "transaction", "open", "aborted", "last-stable-offset", "held", "output", "reassignments", "release",
];

const part = z.string().check(
  z.refine((given) => PARTS.includes(given) || /^(node|rack|group|partition|replica):./.test(given), {
    error: ({ input }) =>
      `The stage has no part ${quote(input)}. ${suggest(String(input), [...PARTS, "node:NAME"])}`,
  }),
);
export const parts = withDefault(listOf(part, "parts", MAX_ITEMS), []);

export const assignmentOf = ([setting, value]: [string, unknown]) =>
  `${setting}=${typeof value === "string" ? value : JSON.stringify(value)}`;

/** The settings become a list of `NAME=VALUE`, as `--set` takes them. */
export const settings = converted(named(z.unknown()), (given) => Object.entries(given).map(assignmentOf));

const moment = z.union([
  z.enum(["start", "end"]),
  fields({
    event: z.string(),
    where: withDefault(named(scalar), {}),
    nth: withDefault(z.int().check(z.minimum(1)), 1),
    plus: withDefault(time, 0),
    minus: withDefault(time, 0),
  }),
]);

/** A number, or the name of another fact. */
const bound = optional(z.union([z.number(), z.string()]));

const expected = z.union([
  z.string(),
  z.number(),
  z.boolean(),
  z.null(),
  listOf(scalar, "items", MAX_ITEMS),
  fields({ atLeast: bound, atMost: bound, sameAs: optional(z.string()) }).check(
    z.refine((bounds) => Object.keys(bounds).length > 0, "Give atLeast, atMost or sameAs."),
  ),
]);

export const view = {
  point: parts,
  show: parts,
  panel: optional(z.enum(["logs", "commits", "offsets", "keys", "bars", "lag", "znodes", "segments"])),
  figures: withDefault(named(z.string()), {}),
};

const step = fields({
  say: text,
  set: optional(settings),
  from: optional(moment),
  at: optional(moment),
  speed: optional(z.number().check(z.minimum(0.0001), z.maximum(1_000_000))),
  predict: optional(fields({ ask: text, choices: listOf(text, "choices", 6, 2), answer: text })),
  claims: withDefault(named(expected), {}),
  ...view,
});

const choice = z.union([scalar, fields({ label: name, set: settings })]);

const control = converted(
  fields({
    label: text,
    setting: optional(z.string()),
    choices: listOf(choice, "choices", 12, 2),
    solution: scalar,
  }),
  ({ label, setting, choices, solution }, refuse) => {
    const read = choices.map((one) =>
      typeof one === "object" ? one : { label: String(one), set: [assignmentOf([setting ?? "", one])] },
    );
    if (setting === undefined && choices.some((one) => typeof one !== "object")) {
      refuse('Name the "setting" that takes these values, or write each as {label, set}.', "choices");
    }
    const labels = read.map((one) => one.label);
    if (new Set(labels).size < labels.length) refuse("Two choices have the same label. Keep one.", "choices");
    const index = labels.indexOf(String(solution));
    if (index < 0) refuse(`This is not one of the choices. ${suggest(String(solution), labels)}`, "solution");
    return { label, choices: read, solution: index };
  },
);

const challenge = fields({
  say: text,
  set: withDefault(settings, []),
  controls: listOf(control, "controls", 6, 1),
  goals: listOf(fields({ say: text, fact: z.string(), is: expected }), "goals", 10, 1),
  hint: text,
  why: text,
  ...view,
});

export const lessonSchema = fields({
  version: z.literal(1, 'This release of Highwater reads lesson format version 1. Write "version": 1.'),
  title: name,
  summary: optional(text),
  ...languageFields,
  scenario: converted(z.record(z.string(), z.unknown()), (given) => given as Scenario),
  hide: parts,
  steps: listOf(step, "steps", MAX_STEPS, 1),
  challenge: optional(challenge),
});

export type Lesson = z.output<typeof lessonSchema>;
export type Step = z.output<typeof step>;
export type Challenge = z.output<typeof challenge>;
export type Moment = z.output<typeof moment>;
export type Expected = z.output<typeof expected>;
export type Panel = NonNullable<Step["panel"]>;
