import { useSignalEffect } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { languageAttributes } from "../../common/language.ts";
import { onDemand } from "../design/on-demand.tsx";
import { ExerciseView } from "../exercise/exercise-view.tsx";
import { keepAddress } from "./address.ts";
import { Contents } from "./contents.tsx";
import { pendingLesson } from "./entry-points.ts";
import { LessonView } from "./lesson-view.tsx";
import { arriveAt, isEmbedded, isPresenting, place, showContents } from "./location.ts";
import { language, word } from "./words.ts";
import "./learn.css";
import "./lesson.css";
import "./panels.css";
import "./room.css";

const Sandbox = onDemand(() => import("../sandbox/sandbox.tsx"));

function openPendingLesson(): void {
  const source = pendingLesson.value;
  if (source === null) return;
  pendingLesson.value = null;
  arriveAt(source);
}

export default function Learn() {
  useSignalEffect(openPendingLesson);
  useEffect(keepAddress, []);
  const now = place.value;
  return (
    <div
      class="learn"
      {...languageAttributes(language.value.lang)}
      data-place={now.kind}
      data-presenting={isPresenting.value}
      data-embedded={isEmbedded.value}
    >
      {now.kind === "contents" && <Contents problems={now.problems} />}
      {now.kind === "sandbox" && <Sandbox />}
      {now.kind === "lesson" && <LessonView key={now.player} player={now.player} />}
      {now.kind === "exercise" && <ExerciseView key={now} place={now} />}
      {now.kind === "opening" && (
        <p class="waiting soft">
          {word("opening")}{" "}
          <button type="button" class="link" onClick={() => showContents()}>
            {word("cancel")}
          </button>
        </p>
      )}
    </div>
  );
}
