import { type Language, type RangeControl, wordIn } from "../../sim/index.ts";

/** The numbers are written as they are typed, without separators. */
export function rangeText({ min, max, step, unit }: RangeControl, { words = {} }: Language): string {
  return wordIn(words, step === 1 ? "allowedRange" : "allowedSteps", {
    min,
    max: `${max} ${unit}`.trim(),
    step,
  });
}
