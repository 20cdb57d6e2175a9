import { bundledLessons } from "../../lessons/index.ts";
import { fileTooLarge, limits } from "../../sim/index.ts";
import { Icon } from "../design/icon.tsx";
import { withEngine } from "../engine/workers.ts";
import { arriveAt, openNamed, SANDBOX, showContents } from "./location.ts";
import { forgetProgress, progress } from "./progress.ts";
import { word } from "./words.ts";

async function openOwn(file: File | undefined): Promise<void> {
  if (!file) return;
  if (file.size > limits.fileBytes) showContents([`${file.name}: ${fileTooLarge(limits.fileBytes)}`]);
  else arriveAt({ name: file.name, text: await withEngine((engine) => engine.readFile(file)) });
}

export function Contents({ problems }: { problems: readonly string[] }) {
  const all = progress.value;
  const solved = bundledLessons.filter(({ name }) => all[name]?.solved).length;
  const next = bundledLessons.find(({ name }) => !all[name]?.solved);
  const hasBegun = bundledLessons.some(({ name }) => all[name]);
  const resume = (name: string) => openNamed(name, all[name]?.solved ? 0 : Number(all[name]?.step) || 0);
  return (
    <div class="contents">
      <header>
        <h2>Kafka, from the first record</h2>
        <p class="soft">
          {bundledLessons.length} short lessons, about an hour in all. You predict what will happen, watch a
          simulated cluster do it, and then get the reason. Each ends with a challenge.
        </p>
        <div class="button-line">
          {next && (
            <button type="button" class="button primary" onClick={() => resume(next.name)}>
              {hasBegun ? word("continueWith", { title: next.title }) : word("startCourse")}
            </button>
          )}
          <button type="button" class="button" onClick={() => openNamed(SANDBOX)}>
            {word("sandbox")}
          </button>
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
              {word("solvedCount", { solved, total: bundledLessons.length })} ·{" "}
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
      <ol>
        {bundledLessons.map(({ name, title, summary }, index) => (
          <li key={name}>
            <button type="button" data-solved={all[name]?.solved === true} onClick={() => resume(name)}>
              <span class="ordinal number">{all[name]?.solved ? <Icon name="check" /> : index + 1}</span>
              <b>
                {title}
                {all[name]?.solved && <span class="offscreen">, solved</span>}
              </b>
              <span class="soft">
                {summary}
                {all[name]?.solved && all[name]?.sawSolution && <i> {word("solvedAfterSolution")}</i>}
              </span>
            </button>
          </li>
        ))}
      </ol>
    </div>
  );
}
