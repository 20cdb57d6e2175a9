import { languageAttributes } from "../../common/language.ts";
import { type CourseEntry, fileTooLarge, limits } from "../../sim/index.ts";
import { Icon } from "../design/icon.tsx";
import { withEngine } from "../engine/workers.ts";
import { SandboxCard } from "../sandbox/ways-in.tsx";
import { course, extraExercises, isOwnCourse } from "./course.ts";
import { arriveAt, openNamed, showContents } from "./location.ts";
import { forgetProgress, progress } from "./progress.ts";
import { word } from "./words.ts";

async function openOwn(file: File | undefined): Promise<void> {
  if (!file) return;
  if (file.size > limits.fileBytes) showContents([`${file.name}: ${fileTooLarge(limits.fileBytes)}`]);
  else arriveAt({ name: file.name, text: await withEngine((engine) => engine.readFile(file)) });
}

export function Contents({ problems }: { problems: readonly string[] }) {
  const all = progress.value;
  const solved = course.entries.filter(({ name }) => all[name]?.solved).length;
  const next = course.entries.find(({ name }) => !all[name]?.solved);
  const hasBegun = [...course.entries, ...extraExercises].some(({ name }) => all[name]);
  return (
    <div class="contents">
      <header>
        <h2>{course.title}</h2>
        <p class="soft">{course.summary}</p>
        <div class="button-line">
          {next && (
            <button type="button" class="button primary" onClick={() => resume(next.name)}>
              {hasBegun ? word("continueWith", { title: next.title }) : word("startCourse")}
            </button>
          )}
          {isOwnCourse && (
            <a class="button" href="handout.html">
              {word("handout")}
            </a>
          )}
          <label class="button">
            {word("openFile")}
            <input
              type="file"
              class="offscreen"
              onChange={({ currentTarget }) => {
                openOwn(currentTarget.files?.[0]);
                currentTarget.value = "";
              }}
            />
          </label>
          {hasBegun && (
            <span class="soft hint">
              {word("solvedCount", { solved, total: course.entries.length })} ·{" "}
              <button type="button" class="link" onClick={forgetProgress}>
                {word("forgetProgress")}
              </button>
            </span>
          )}
        </div>
      </header>
      {problems.length > 0 && (
        <div class="lesson-problems" role="alert">
          <b>{word("cannotOpen")}</b>
          {problems.map((problem) => (
            <p key={problem}>{problem}</p>
          ))}
        </div>
      )}
      <SandboxCard />
      <Entries entries={course.entries} />
      {extraExercises.length > 0 && (
        <>
          <h3>{word("exercises")}</h3>
          <Entries entries={extraExercises} />
        </>
      )}
    </div>
  );
}

function resume(name: string): void {
  const { solved, step } = progress.peek()[name] ?? {};
  openNamed(name, solved ? 0 : Number(step) || 0);
}

function Entries({ entries }: { entries: readonly CourseEntry[] }) {
  const all = progress.value;
  return (
    <ol>
      {entries.map(({ kind, name, title, summary, lang = course.lang }, index) => (
        <li key={name}>
          <button type="button" data-solved={all[name]?.solved === true} onClick={() => resume(name)}>
            <span class="ordinal number">{all[name]?.solved ? <Icon name="check" /> : index + 1}</span>
            <b>
              <span {...languageAttributes(lang)}>{title}</span>
              {kind === "exercise" && isOwnCourse && (
                <>
                  {" "}
                  <span class="chip">{word("exercise")}</span>
                </>
              )}
              {all[name]?.solved && <span class="offscreen">, {word("solved")}</span>}
            </b>
            <span class="soft">
              <span {...languageAttributes(lang)}>{summary}</span>
              {all[name]?.solved && all[name]?.sawSolution && <i> {word("solvedAfterSolution")}</i>}
            </span>
          </button>
        </li>
      ))}
    </ol>
  );
}
