import { type Facts, phrasesOf } from "../../sim/index.ts";
import { Phrases } from "./phrases.tsx";
import { language } from "./words.ts";

export function Prose({ text, facts = null }: { text: string; facts?: Facts | null }) {
  return <Phrases phrases={phrasesOf(text, facts)} language={language.value} />;
}
