// A cluster that runs while the learner acts on it, by buttons or by Kafka's commands.

import { useEffect, useLayoutEffect } from "preact/hooks";
import { SkipLink } from "../design/skip-link.tsx";
import { Inspector } from "../inspector/index.tsx";
import { setPresenting } from "../learn/clicker.ts";
import { word } from "../learn/words.ts";
import { Stage } from "../stage/stage.tsx";
import { playheadMs, run, selection } from "../state/index.ts";
import { Bar } from "./bar.tsx";
import { Board } from "./board.tsx";
import { Console } from "./console.tsx";
import { adviceFor, Guide } from "./guide.tsx";
import { Life } from "./life.tsx";
import { enterSandbox, hiddenParts, leaveSandbox, letTimeRun, picture } from "./opening.ts";
import { startSession } from "./session.ts";
import { keepTimeAhead, shownFrame } from "./time.ts";
import "./sandbox.css";
import "./board.css";
import "./console.css";

function leavePresentOnEscape(): () => void {
  const onKey = ({ key, target }: KeyboardEvent) => {
    if (
      key === "Escape" &&
      !document.querySelector(":popover-open") &&
      !(target as Element).closest?.(".life")
    )
      setPresenting(false);
  };
  addEventListener("keydown", onKey, { capture: true });
  return () => removeEventListener("keydown", onKey, { capture: true });
}

export default function Sandbox() {
  useLayoutEffect(() => {
    enterSandbox();
    return leaveSandbox;
  }, []);
  // A lesson that is being left puts its own speed back first.
  useEffect(letTimeRun, []);
  useEffect(keepTimeAhead, []);
  useEffect(startSession, []);
  useEffect(leavePresentOnEscape, []);
  return (
    <div class="sandbox">
      <Bar />
      <SkipLink to=".console textarea">{word("skipToConsole")}</SkipLink>
      <Picture />
      <Console />
    </div>
  );
}

function Picture() {
  const problem = run.problem.value;
  if (problem)
    return (
      <p class="waiting bad" role="alert">
        {problem}
      </p>
    );
  return picture.value === "topics" ? <TopicsPicture /> : <BrokersPicture />;
}

function TopicsPicture() {
  const [replay, frame] = [run.replay.value, shownFrame.value];
  const chosen = selection.value;
  if (!replay || !frame) return <p class="waiting soft">{word("starting")}</p>;
  const advice = adviceFor(replay, frame);
  return (
    <div class="sandbox-picture" data-advice={advice.goal}>
      <Guide advice={advice} />
      <Board replay={replay} frame={frame} />
      {chosen?.kind === "record" && <Life key={chosen} record={chosen.record} />}
    </div>
  );
}

function BrokersPicture() {
  return (
    <div class="sandbox-picture">
      <Stage run={run} playheadMs={playheadMs} parts={{ hide: hiddenParts.value }} />
      <div class="side-panel">
        <Inspector />
      </div>
    </div>
  );
}
