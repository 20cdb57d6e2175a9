import { useEffect, useId, useRef } from "preact/hooks";
import type { Challenge } from "../../sim/index.ts";
import { Icon } from "../design/icon.tsx";
import type { Player } from "./player.ts";
import { Prose } from "./prose.tsx";
import { word } from "./words.ts";

export function ChallengeCard({ player, challenge }: { player: Player; challenge: Challenge }) {
  const id = useId();
  const answer = player.answer.value;
  const results = player.results.value;
  const [refusal] = player.run.problems.value;
  const judgement = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    judgement.current?.scrollIntoView({ block: "nearest" });
  }, [results]);
  return (
    <div class="challenge">
      <h3>{word("challenge")}</h3>
      <p>
        <Prose text={challenge.say} />
      </p>
      {challenge.controls.map(({ label, choices }, control) => (
        <fieldset key={label}>
          <legend>
            <Prose text={label} />
          </legend>
          {choices.map((choice, index) => (
            <label key={choice.label}>
              <input
                type="radio"
                name={`${id} ${control}`}
                checked={answer[control] === index}
                onChange={() => player.choose(answer.with(control, index))}
              />
              {choice.label}
            </label>
          ))}
        </fieldset>
      ))}
      <ul class="goals" aria-label={word("goals")}>
        {challenge.goals.map(({ say }, index) => {
          const result = results?.[index];
          return (
            <li key={say} data-met={result?.met}>
              <span class="ordinal">{result && <Icon name={result.met ? "check" : "close"} />}</span>
              <span>
                <Prose text={say} />
                {result && <span class="offscreen"> ({word(result.met ? "met" : "missed")})</span>}
              </span>
              <span class="number soft">{result?.actual}</span>
            </li>
          );
        })}
      </ul>
      {refusal && (
        <p class="judgement bad">
          {word("refused")} {refusal.message}
        </p>
      )}
      {results && (
        <p class="judgement" ref={judgement}>
          <b class={player.isSolved.value ? "ok" : "warning"}>
            {`${word(player.isSolved.value ? "solved" : "notYet")}. `}
          </b>
          <Prose
            text={player.isSolved.value ? challenge.why : challenge.hint}
            facts={player.playback.value?.facts}
          />{" "}
          {player.showsSolution.value && (
            <button type="button" class="link" onClick={() => player.choose(answer.map(() => 0))}>
              {word("tryYourself")}
            </button>
          )}
        </p>
      )}
    </div>
  );
}
