// Fills a variant's values into an exercise's `{blanks}`.

import type { Path } from "../scenario/schema/problems.ts";

const BLANK = /\{([^{}]+)\}/g;
const ONLY_BLANK = /^\{([^{}]+)\}$/;

const inText = (value: unknown) => (Array.isArray(value) ? value.join(", ") : String(value));

/** A string that is one blank and nothing else becomes the value itself, which may be a number or a list. */
export function filledIn(
  template: unknown,
  valueOf: (name: string, path: Path) => unknown,
  path: Path = [],
): unknown {
  if (typeof template === "string") {
    const [, name] = ONLY_BLANK.exec(template) ?? [];
    return name ? valueOf(name, path) : template.replace(BLANK, (_, one) => inText(valueOf(one, path)));
  }
  if (Array.isArray(template))
    return template.map((item, index) => filledIn(item, valueOf, [...path, index]));
  if (typeof template !== "object" || template === null) return template;
  return Object.fromEntries(
    Object.entries(template).map(([field, inner]) => [field, filledIn(inner, valueOf, [...path, field])]),
  );
}
