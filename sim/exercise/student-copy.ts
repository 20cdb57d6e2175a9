import { parseJsonc } from "../scenario/read/jsonc.ts";
import { withoutSecrets } from "../scenario/schema/secrets.ts";

/** A valid exercise's text, without its solutions, its comments and its secrets. Only this is ever handed out. */
export function studentCopy(text: string): string {
  const exercise = parseJsonc(text, "exercise") as { variants: { values?: object }[] };
  const variants = exercise.variants.map(({ values }) => ({ values }));
  return JSON.stringify(withoutSecrets({ ...exercise, variants }));
}
