import { useSignalEffect } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Contents } from "./contents.tsx";
import { isCourseLink, pendingLesson } from "./entry-points.ts";
import { LessonView } from "./lesson-view.tsx";
import { arriveAt, fragment, isEmbedded, isPresenting, place, showContents } from "./location.ts";
import { Sandbox } from "./sandbox.tsx";
import { word } from "./words.ts";
import "./learn.css";
import "./lesson.css";
import "./panels.css";

function openPendingLesson(): void {
  const source = pendingLesson.value;
  if (source === null) return;
  pendingLesson.value = null;
  arriveAt(source);
}

/** The address bar always holds the link to what is on screen. */
function keepAddress(): void {
  const modes = (isPresenting.value ? "&present" : "") + (isEmbedded.value ? "&embed" : "");
  if (fragment.value !== null) history.replaceState(null, "", fragment.value + modes);
}

function forgetAddress(): void {
  if (isCourseLink(location.hash)) history.replaceState(null, "", location.pathname + location.search);
}

export default function Learn() {
  useSignalEffect(openPendingLesson);
  useSignalEffect(keepAddress);
  useEffect(() => forgetAddress, []);
  const now = place.value;
  return (
    <div
      class="learn"
      data-place={now.kind}
      data-presenting={isPresenting.value}
      data-embedded={isEmbedded.value}
    >
      {now.kind === "contents" && <Contents problems={now.problems} />}
      {now.kind === "sandbox" && <Sandbox />}
      {now.kind === "lesson" && <LessonView key={now.player} player={now.player} />}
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
