import { factInLanguage } from "../../common/language.ts";
import type { Language, Phrase } from "../../sim/index.ts";

const TAGS = { plain: "span", term: "dfn", code: "code", fact: "data" } as const;

/** A line must not break inside a name such as orders-0. */
function unbroken(text: string) {
  return text.split(/(\b\w{1,20}-\d+)/).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <span key={index} class="unbroken">
        {piece}
      </span>
    ),
  );
}

export function Phrases({ phrases, language }: { phrases: Phrase[]; language: Language }) {
  return (
    <>
      {phrases.map(({ kind, text }, index) => {
        const Tag = TAGS[kind];
        // In a language that runs from the right, "19 s" and `a.setting=1` must keep their order.
        const dir = kind === "code" || kind === "fact" ? "auto" : undefined;
        return (
          <Tag key={index} dir={dir}>
            {unbroken(kind === "fact" ? factInLanguage(text, language) : text)}
          </Tag>
        );
      })}
    </>
  );
}
