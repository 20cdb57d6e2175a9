import type { Step } from "../../sim/index.ts";
import { Icon } from "../design/icon.tsx";
import type { Player } from "./player.ts";
import { Prose } from "./prose.tsx";
import { word } from "./words.ts";

function markOf(choice: string, answer: string, guess: string | null): "right" | "wrong" | null {
  if (choice === answer) return "right";
  return choice === guess ? "wrong" : null;
}

/**
 * A step asks for a prediction, plays, and then explains. A step without a question shows its text while it
 * plays.
 */
export function StepCard({ player, step: { say, predict } }: { player: Player; step: Step }) {
  const playback = player.playback.value;
  const phase = player.phase.value;
  const guess = player.guess.value;
  const isTold = phase === "told";
  return (
    <>
      {player.run.problem.value && <p class="bad">{player.run.problem.value}</p>}
      {predict && (
        <div class="prediction" data-told={isTold}>
          <h3>{word("predict")}</h3>
          <p>
            <Prose text={predict.ask} facts={playback?.factsBefore} />
          </p>
          {predict.choices.map((choice, index) => {
            const mark = isTold ? markOf(choice, predict.answer, guess) : null;
            return (
              <button
                key={choice}
                type="button"
                class="choice"
                aria-pressed={choice === guess}
                data-mark={mark}
                disabled={phase !== "asking" || !playback}
                onClick={() => player.predict(choice)}
              >
                <span class="ordinal">
                  {mark ? <Icon name={mark === "right" ? "check" : "close"} /> : index + 1}
                </span>
                <span>
                  <Prose text={choice} facts={playback?.factsBefore} />
                  {mark && <span class="offscreen"> ({word(mark)})</span>}
                </span>
              </button>
            );
          })}
        </div>
      )}
      <div>
        {predict && phase !== "asking" && <h3>{word(isTold ? "why" : "watch")}</h3>}
        {(isTold || !predict) && (
          <p class="reason">
            <Prose text={say} facts={playback?.facts} />
          </p>
        )}
      </div>
    </>
  );
}
