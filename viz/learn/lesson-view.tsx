import { useEffect, useRef } from "preact/hooks";
import type { Lesson, Word } from "../../sim/index.ts";
import { formatTime } from "../design/format.ts";
import { Icon, IconButton } from "../design/icon.tsx";
import { Popover } from "../design/popover.tsx";
import { useSize } from "../design/use-size.ts";
import { OpenInSandbox } from "../sandbox/ways-in.tsx";
import { Stage } from "../stage/stage.tsx";
import { ChallengeCard } from "./challenge.tsx";
import { advance, listenForClicker } from "./clicker.ts";
import { ordinalOf } from "./course.ts";
import { lessonLayout } from "./lesson-layout.ts";
import { Links } from "./links.tsx";
import { fragment, isEmbedded, isPresenting, lessonBeside, showContents } from "./location.ts";
import { Panels } from "./panels.tsx";
import type { Player } from "./player.ts";
import { PresentButton } from "./present-button.tsx";
import { useStageState } from "./stage-state.ts";
import { StepCard } from "./step.tsx";
import { useFittedText } from "./use-fitted-text.ts";
import { word } from "./words.ts";

/** In pixels. Between these, the text and the stage fit a screen only one above the other. */
const MIDDLING = { from: 700, to: 900 };

/** On a projector, several brokers side by side need the whole width, unless a tall panel needs the height. */
function isWide({ scenario, steps }: Lesson, isStep: boolean, width: number): boolean {
  if (width < MIDDLING.to) return width >= MIDDLING.from && (isPresenting.value || isEmbedded.value);
  const hasTallPanel = steps.some(({ panel = "bars" }) => panel !== "bars");
  return isPresenting.value && isStep && scenario.brokers !== 1 && !hasTallPanel;
}

export function LessonView({ player }: { player: Player }) {
  useStageState(player);
  useEffect(() => listenForClicker(player), [player]);
  const element = useRef<HTMLDivElement>(null);
  const text = useRef<HTMLDivElement>(null);
  const { width } = useSize(element);
  useFittedText(text);
  const { lesson, run, playheadMs } = player;
  const step = player.step.value;
  const view = step ?? lesson.challenge;
  const phase = player.phase.value;
  // A highlight often gives the answer away.
  const highlight = phase === "told" || (step && !step.predict) ? view?.point : [];
  return (
    <div
      ref={element}
      class="lesson"
      data-wide={isWide(lesson, step !== undefined, width)}
      data-step={player.index.value}
      data-phase={player.playback.value ? phase : run.status.value}
    >
      <section class="script" aria-label={word("lesson")}>
        <Heading player={player} />
        <div ref={text} class="script-text" aria-live="polite">
          {step && <StepCard player={player} step={step} />}
          {!step && lesson.challenge && <ChallengeCard player={player} challenge={lesson.challenge} />}
        </div>
        <StepButtons player={player} />
      </section>
      <div class="picture">
        <Stage
          run={run}
          playheadMs={playheadMs}
          parts={{ highlight, hide: player.hidden.value }}
          breakable={false}
          layoutOf={lessonLayout}
        />
        {view && <Panels player={player} panel={view.panel} figures={view.figures} />}
        <Scrubber player={player} />
      </div>
    </div>
  );
}

function Heading({ player }: { player: Player }) {
  const { lesson, name, lastIndex } = player;
  const ordinal = ordinalOf(name);
  return (
    <header>
      <div class="lesson-tools">
        {isEmbedded.value ? (
          <a class="link" href={fragment.value ?? ""} target="_blank" rel="noopener">
            {word("openInHighwater")}
          </a>
        ) : (
          <>
            <button type="button" class="button quiet" onClick={() => showContents()}>
              <Icon name="back" /> {word("lessons")}
            </button>
            <Popover class="button quiet" button={word("link")}>
              {() => <Links title={lesson.title} />}
            </Popover>
            <PresentButton />
          </>
        )}
      </div>
      <h2>
        {ordinal > 0 && <span class="soft">{ordinal}. </span>}
        {lesson.title}
      </h2>
      <nav class="step-dots" aria-label={word("steps")}>
        {Array.from({ length: lastIndex + 1 }, (_, index) => (
          <button
            key={index}
            type="button"
            aria-label={index < lesson.steps.length ? word("step", { number: index + 1 }) : word("challenge")}
            aria-current={index === player.index.value && "step"}
            data-passed={index <= player.index.value}
            onClick={() => player.goTo(index)}
          />
        ))}
      </nav>
    </header>
  );
}

function nextLabel(player: Player): Word {
  const phase = player.phase.value;
  if (phase === "watching") return "skipAhead";
  if (phase === "asking") return player.step.value ? "justShowMe" : "runIt";
  if (player.index.value < player.lastIndex) return "next";
  if (player.results.value && !player.isSolved.value) return "showSolution";
  return lessonBeside(player.name, 1) ? "nextLesson" : "finish";
}

function StepButtons({ player }: { player: Player }) {
  const label = nextLabel(player);
  const isUrged = ["next", "runIt", "nextLesson", "finish"].includes(label);
  return (
    <footer>
      <button type="button" class="button" disabled={player.index.value === 0} onClick={() => player.back()}>
        {word("back")}
      </button>
      <button
        type="button"
        class={isUrged ? "button primary" : "button"}
        disabled={!player.playback.value}
        onClick={() => advance(player)}
      >
        {word(label)}
      </button>
    </footer>
  );
}

/** The scrubber goes no further than the lesson has played, so that it gives no answer away. */
function Scrubber({ player }: { player: Player }) {
  const playback = player.playback.value;
  const phase = player.phase.value;
  const atMs = player.playheadMs.value;
  const pace = player.speed.value;
  return (
    <div class="scrubber" dir="ltr">
      <IconButton
        icon="undo"
        label={word("watchAgain")}
        disabled={phase !== "told" || !playback || playback.atMs === playback.fromMs}
        onClick={() => {
          player.phase.value = "watching";
        }}
      />
      <input
        type="range"
        aria-label={word("timeInRun")}
        aria-valuetext={formatTime(atMs * 1000)}
        max={(phase === "asking" ? playback?.fromMs : playback?.atMs) ?? 0}
        step="any"
        value={atMs}
        disabled={phase === "watching"}
        onInput={({ currentTarget }) => {
          player.playheadMs.value = currentTarget.valueAsNumber;
        }}
      />
      <span class="number soft">
        {pace !== 1 && `${word(pace < 1 ? "slowMotion" : "spedUp")} · `}
        {formatTime(atMs * 1000, pace < 1 ? 3 : 1)}
      </span>
      {!isEmbedded.value && <OpenInSandbox player={player} />}
    </div>
  );
}
