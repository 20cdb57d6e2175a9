import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { MAX_ID_LENGTH, studentIdOf } from "../../sim/index.ts";
import { formatTime } from "../design/format.ts";
import { Icon, IconButton } from "../design/icon.tsx";
import { Popover } from "../design/popover.tsx";
import { ordinalOf } from "../learn/course.ts";
import { lessonLayout } from "../learn/lesson-layout.ts";
import { Links } from "../learn/links.tsx";
import { type ExercisePlace, isEmbedded, lessonBeside, openNamed, showContents } from "../learn/location.ts";
import { Panels } from "../learn/panels.tsx";
import { Prose } from "../learn/prose.tsx";
import { useStageState } from "../learn/stage-state.ts";
import { word } from "../learn/words.ts";
import { Stage } from "../stage/stage.tsx";
import { Controls } from "./controls.tsx";
import { HandIn } from "./hand-in.tsx";
import { Marks } from "./marks.tsx";
import { type Student, savedStudent, saveStudent } from "./student.ts";
import { Work } from "./work.ts";
import "./exercise.css";

/** The page's other shortcuts would change the Replay tab's scenario out of sight. */
function keepKeys(): () => void {
  const onKey = (event: KeyboardEvent) => ["t", "?"].includes(event.key) || event.stopPropagation();
  document.addEventListener("keydown", onKey);
  return () => document.removeEventListener("keydown", onKey);
}

export function ExerciseView({ place }: { place: ExercisePlace }) {
  const { handedIn } = place;
  const [student, setStudent] = useState(() =>
    handedIn ? { id: handedIn.student, name: handedIn.name } : savedStudent(),
  );
  const [isAsking, setAsking] = useState(student === null);
  useEffect(keepKeys, []);
  if (student && !isAsking)
    return <Working place={place} student={student} onChangeStudent={() => setAsking(true)} />;
  const begin = (given: Student) => {
    saveStudent(given);
    setStudent(given);
    setAsking(false);
  };
  return (
    <div class="exercise-door">
      <Heading place={place}>
        {place.exercise.summary && <p class="soft">{place.exercise.summary}</p>}
      </Heading>
      <StudentForm student={student} onBegin={begin} />
    </div>
  );
}

function Heading({
  place: { exercise, name },
  children,
}: {
  place: ExercisePlace;
  children: ComponentChildren;
}) {
  const ordinal = ordinalOf(name);
  return (
    <header>
      {!isEmbedded.value && (
        <div class="lesson-tools">
          <button type="button" class="button quiet" onClick={() => showContents()}>
            <Icon name="back" /> {word("lessons")}
          </button>
          <Popover class="button quiet" button={word("link")}>
            {() => <Links title={exercise.title} label="exerciseLink" />}
          </Popover>
        </div>
      )}
      <h2>
        {ordinal > 0 && <span class="soft">{ordinal}. </span>}
        {exercise.title}
      </h2>
      {children}
    </header>
  );
}

function StudentForm({ student, onBegin }: { student: Student | null; onBegin(student: Student): void }) {
  const [typed, setTyped] = useState(student ?? { id: "", name: "" });
  const field = (key: keyof Student, label: string) => (
    <label class="field">
      {label}
      <input
        class="input"
        dir="auto"
        autocomplete={key === "name" ? "name" : "off"}
        autocapitalize={key === "name" ? "words" : "off"}
        spellcheck={false}
        maxLength={MAX_ID_LENGTH}
        value={typed[key]}
        onInput={({ currentTarget }) => setTyped({ ...typed, [key]: currentTarget.value })}
      />
    </label>
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onBegin({ id: typed.id.trim(), name: typed.name.trim() });
      }}
    >
      <p>{word("idExplained")}</p>
      {field("id", word("studentId"))}
      {field("name", word("studentName"))}
      <button type="submit" class="button primary" disabled={studentIdOf(typed.id) === ""}>
        {word("begin")}
      </button>
    </form>
  );
}

function Working({
  place,
  student,
  onChangeStudent,
}: {
  place: ExercisePlace;
  student: Student;
  onChangeStudent(): void;
}) {
  const { exercise, name, handedIn, address } = place;
  const work = useMemo(
    () => new Work(exercise, student, handedIn ? null : (name ?? `link:${exercise.id}`), handedIn?.settings),
    [place, student],
  );
  useEffect(() => () => work.close(), [work]);
  useStageState(work);
  const { variant, run } = work;
  const next = work.marking.value?.status === "pass" && !handedIn && lessonBeside(name, 1);
  return (
    <div class="exercise" data-phase={work.playback.value ? work.phase.value : run.status.value}>
      <section class="exercise-task" aria-label={word("exercise")}>
        <Heading place={place}>
          <p class="soft">
            <bdi>{student.id}</bdi>
            {student.name && (
              <>
                {" "}
                · <bdi>{student.name}</bdi>
              </>
            )}{" "}
            {!handedIn && (
              <button type="button" class="link" onClick={onChangeStudent}>
                {word("change")}
              </button>
            )}
          </p>
          {handedIn && <p class="warning">{word("viewingSubmission")}</p>}
        </Heading>
        <form
          id="exercise-settings"
          class="exercise-text"
          onSubmit={(event) => {
            event.preventDefault();
            work.watch();
          }}
        >
          <p>
            <Prose text={variant.say} />
          </p>
          <Controls work={work} />
          <Marks work={work} />
        </form>
        <footer>
          <button
            type="submit"
            form="exercise-settings"
            class={next ? "button" : "button primary"}
            disabled={!work.isAllowed.value}
          >
            {word("runIt")}
          </button>
          {!handedIn && work.isAllowed.value && (
            <Popover button={word("handIn")} onOpen={() => work.phase.peek() === "asking" && work.watch()}>
              {() => <HandIn work={work} address={address} />}
            </Popover>
          )}
          {next && (
            <button type="button" class="button" onClick={() => openNamed(next.name)}>
              {word("next")}
            </button>
          )}
        </footer>
      </section>
      <div class="picture">
        <Stage
          run={run}
          playheadMs={work.playheadMs}
          parts={{ hide: variant.hide }}
          breakable={false}
          layoutOf={lessonLayout}
        />
        <Panels player={work} panel={variant.panel} figures={variant.figures} />
        <Scrubber work={work} />
      </div>
    </div>
  );
}

function Scrubber({ work }: { work: Work }) {
  const isRun = work.marking.value !== null;
  const time = formatTime(work.playheadMs.value * 1000, 1);
  return (
    <div class="scrubber" dir="ltr">
      <IconButton icon="undo" label={word("watchAgain")} disabled={!isRun} onClick={() => work.watch()} />
      <input
        type="range"
        aria-label={word("timeInRun")}
        aria-valuetext={time}
        max={work.playback.value?.atMs ?? 0}
        step="any"
        value={work.playheadMs.value}
        disabled={!isRun}
        onInput={({ currentTarget }) => work.seek(currentTarget.valueAsNumber)}
      />
      <span class="number soft">{time}</span>
    </div>
  );
}
