// Every exercises/N-ID.json, in the order of their numbers. The page's build leaves their solutions out.

import { parse } from "jsonc-parser";

export interface BundledExercise {
  /** The exercise's id. */
  name: string;
  title: string;
  summary: string;
  text: string;
}

const files = import.meta.glob<string>("./*.json", { query: "?raw", import: "default", eager: true });

export const bundledExercises: readonly BundledExercise[] = Object.values(files).map((text) => {
  const { id, title, summary } = parse(text);
  return { name: id, title, summary, text };
});
