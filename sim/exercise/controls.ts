// The settings that an exercise leaves free, and the answers that they allow.

import * as z from "zod/mini";
import { assignmentOf, scalar, settings, text } from "../lesson/schema.ts";
import { fields, listOf, name } from "../scenario/schema/fields.ts";
import { quote, suggest } from "../scenario/schema/problems.ts";
import { converted, optional } from "../scenario/schema/zod-helpers.ts";

export interface ChoiceControl {
  kind: "choice";
  name: string;
  label: string;
  choices: { label: string; set: string[] }[];
  start: string;
}

export interface RangeControl {
  kind: "range";
  name: string;
  label: string;
  setting: string;
  min: number;
  max: number;
  step: number;
  unit: string;
  start: number;
}

export type Control = ChoiceControl | RangeControl;

/** For each control's name, a number or the label of a choice. */
export type Answer = Record<string, string | number | boolean>;

const RANGE_FIELDS = ["min", "max", "step", "unit"] as const;

const givenControl = fields({
  label: text,
  setting: optional(name),
  name: optional(name),
  choices: optional(listOf(z.union([scalar, fields({ label: name, set: settings })]), "choices", 12, 2)),
  min: optional(z.number()),
  max: optional(z.number()),
  step: optional(z.number().check(z.positive())),
  unit: optional(name),
  start: optional(scalar),
});

type Given = z.output<typeof givenControl>;
type Refuse = (message: string, field?: string) => void;

function choiceControl(given: Given, refuse: Refuse): ChoiceControl {
  const { label, setting, name = setting ?? "", choices: values = [] } = given;
  const choices = values.map((one) =>
    typeof one === "object" ? one : { label: String(one), set: [assignmentOf([setting ?? "", one])] },
  );
  const stray = RANGE_FIELDS.find((field) => given[field] !== undefined);
  if (stray) refuse('This belongs to a range. Remove it, or remove "choices".', stray);
  if (setting === undefined && values.some((one) => typeof one !== "object"))
    refuse('Name the "setting" that takes these values, or write each as {label, set}.', "choices");
  else if (name === "") refuse('Give it a "name", by which solutions and submissions refer to it.');
  if (new Set(choices.map((one) => one.label)).size < choices.length)
    refuse("Two choices have the same label. Keep one.", "choices");
  return { kind: "choice", name, label, choices, start: String(given.start ?? choices[0].label) };
}

function rangeControl(given: Given, refuse: Refuse): RangeControl {
  const { label, setting = "", name = setting, min = 0, max = 0, step = 1, unit = "", start = min } = given;
  if (given.min === undefined || given.max === undefined) refuse('Give "choices", or "min" and "max".');
  else if (min + step > max) refuse('This leaves nothing to choose. Raise it above "min" by a step.', "max");
  if (setting === "") refuse('Name the "setting" that takes this number.');
  return { kind: "range", name, label, setting, min, max, step, unit, start: start as number };
}

export const control = converted(givenControl, (given, refuse): Control => {
  const read = given.choices ? choiceControl(given, refuse) : rangeControl(given, refuse);
  const problem = given.start !== undefined && valueProblem(read, given.start);
  if (problem) refuse(problem, "start");
  return read;
});

/** Steps such as 0.1 are not exact in binary. */
const TOLERANCE = 1e-6;

/** Null if the control allows the value. */
export function valueProblem(control: Control, value: unknown): string | null {
  if (control.kind === "choice") {
    const labels = control.choices.map(({ label }) => label);
    const isOffered = typeof value !== "object" && labels.includes(String(value));
    return isOffered ? null : `${quote(value)} is not offered. Choose from ${labels.join(", ")}.`;
  }
  const { min, max, step } = control;
  const steps = typeof value === "number" && value >= min && value <= max ? (value - min) / step : Number.NaN;
  if (Math.abs(steps - Math.round(steps)) < TOLERANCE) return null;
  return `${quote(value)} is not allowed. Give a number from ${min} to ${max}, in steps of ${step}.`;
}

/** What is wrong with an answer, as pairs of a setting's name and a message. */
export function answerProblems(controls: readonly Control[], answer: Answer): [string, string][] {
  const names = controls.map(({ name }) => name);
  const locked = Object.keys(answer).filter((name) => !names.includes(name));
  return [
    ...locked.map((name): [string, string] => [name, `This is not free to change. ${suggest(name, names)}`]),
    ...controls.flatMap((one): [string, string][] => {
      const problem = Object.hasOwn(answer, one.name) ? valueProblem(one, answer[one.name]) : "Missing.";
      return problem ? [[one.name, problem]] : [];
    }),
  ];
}

/** Takes "ALL" for all and "110" for 110, in the controls' order. What fits no control stays, for `answerProblems` to name. */
export function asOffered(controls: readonly Control[], answer: Answer): Answer {
  const plain = (value: unknown) => String(value).normalize("NFKC").trim().toLowerCase();
  const offered = (one: Control, value: Answer[string]) => {
    if (one.kind === "range") return /^-?\d+$/.test(plain(value)) ? Number(plain(value)) : value;
    const alike = one.choices.filter(({ label }) => plain(label) === plain(value));
    return alike.length === 1 ? alike[0].label : value;
  };
  const free = controls.filter(({ name }) => Object.hasOwn(answer, name));
  const read = Object.fromEntries(free.map((one) => [one.name, offered(one, answer[one.name])]));
  return { ...read, ...answer, ...read };
}

export const startingAnswer = (controls: readonly Control[]): Answer =>
  Object.fromEntries(controls.map(({ name, start }) => [name, start]));

/** An allowed answer, as `--set` takes it. Only numbers come from the answer itself: all else is the teacher's. */
export function settingsOf(controls: readonly Control[], answer: Answer): string[] {
  return controls.flatMap((one) =>
    one.kind === "range"
      ? assignmentOf([one.setting, answer[one.name]])
      : (one.choices.find(({ label }) => label === String(answer[one.name]))?.set ?? []),
  );
}
