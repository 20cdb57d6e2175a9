// Fills a variant's values into an exercise's `{blanks}`.

import type { Path } from "../scenario/schema/problems.ts";

const BLANK = /\{([^{}]+)\}/g;
const ONLY_BLANK = /^\{([^{}]+)\}$/;

const inText = (value: unknown) => (Array.isArray(value) ? value.join(", ") : String(value));

/** A string that is one blank and nothing else becomes the value itself, which may be a number or a list. */
export function filledIn(
  template: unknown,
  lookUp: (name: string, path: Path) => unknown,
  path: Path = [],
): unknown {
  if (typeof template === "string") {
    const [, name] = ONLY_BLANK.exec(template) ?? [];
    return name ? lookUp(name, path) : template.replace(BLANK, (_, one) => inText(lookUp(one, path)));
  }
  if (Array.isArray(template)) return template.map((item, index) => filledIn(item, lookUp, [...path, index]));
  if (typeof template !== "object" || template === null) return template;
  return Object.fromEntries(
    Object.entries(template).map(([field, inner]) => [field, filledIn(inner, lookUp, [...path, field])]),
  );
}
