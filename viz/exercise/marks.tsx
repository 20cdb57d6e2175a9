import { useEffect, useRef } from "preact/hooks";
import { factInLanguage } from "../../common/language.ts";
import type { GoalVerdict } from "../../sim/index.ts";
import { formatTime } from "../design/format.ts";
import { Icon } from "../design/icon.tsx";
import { Prose } from "../learn/prose.tsx";
import { language, word } from "../learn/words.ts";
import type { Work } from "./work.ts";

const MOST_LINES = 40;

const outcomes = {
  pass: { all: "solved", one: "met", tone: "ok", isMet: true },
  fail: { all: "notYet", one: "missed", tone: "warning", isMet: false },
  unknown: { all: "cannotTell", one: "cannotTell", tone: "warning", isMet: undefined },
} as const;

/** The goals, and once the settings have been run, how they fared and why. */
export function Marks({ work }: { work: Work }) {
  const { goals, hint } = work.variant;
  const marking = work.marking.value;
  const [problem] = work.run.problems.value;
  const status = marking?.status;
  const doubts = new Set(
    marking ? [...marking.goals, marking.workload].flatMap(({ unknown }) => unknown) : [],
  );
  const judgement = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (status || problem) judgement.current?.scrollIntoView({ block: "nearest" });
  }, [status, problem]);
  return (
    <>
      <ul class="exercise-goals" aria-label={word("goals")}>
        {goals.map(({ say }, index) => (
          <Goal key={index} say={say} verdict={marking?.goals[index]} />
        ))}
        <Goal say={word("workloadGoal")} verdict={marking?.workload} />
      </ul>
      <div ref={judgement} class="exercise-judgement" role="status">
        {problem && (
          <p class="bad">
            {work.run.isScenarioAtFault.value && word("refused")} <English text={problem.message} />
          </p>
        )}
        {status && (
          <p>
            <b class={outcomes[status].tone}>{word(outcomes[status].all)}. </b>
            {status === "pass" && word("handInNow")}
            {status === "fail" && hint && <Prose text={hint} />}
            {status === "unknown" && <English text={[...doubts].join(" ")} />}
          </p>
        )}
      </div>
      {marking && <Story work={work} />}
    </>
  );
}

/** What the engine says is not translated. */
const English = ({ text }: { text: string }) => (
  <span lang="en" dir="ltr">
    {text}
  </span>
);

function Goal({ say, verdict }: { say: string; verdict?: GoalVerdict }) {
  const outcome = verdict && outcomes[verdict.status];
  return (
    <li data-met={outcome?.isMet}>
      <span class="ordinal">
        {outcome && (outcome.isMet === undefined ? "?" : <Icon name={outcome.isMet ? "check" : "close"} />)}
      </span>
      <span>
        <Prose text={say} />
        {outcome && <span class="offscreen"> ({word(outcome.one)})</span>}
      </span>
      <span class="number soft" dir="ltr">
        {verdict && factInLanguage(verdict.actual, language.value)}
      </span>
    </li>
  );
}

function Story({ work }: { work: Work }) {
  const replay = work.run.replay.value;
  return (
    <details class="exercise-story">
      <summary>{word("whatHappened")}</summary>
      <div lang="en" dir="ltr">
        <p>{replay?.report?.verdict.text}</p>
        {replay?.story.slice(0, MOST_LINES).map(({ atMs, title }, index) => (
          <p key={index}>
            <button type="button" class="link number" onClick={() => work.seek(atMs)}>
              {formatTime(atMs * 1000, 1)}
            </button>{" "}
            {title}
          </p>
        ))}
        {replay && replay.story.length > MOST_LINES && <p>…</p>}
      </div>
    </details>
  );
}
