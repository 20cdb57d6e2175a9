// A course on paper: each lesson's text and questions, each exercise's task, and the lessons' answers at the back.

import { languageAttributes } from "../../common/language.ts";
import {
  type Blanks,
  type Challenge,
  type Control,
  type Course,
  type CourseEntry,
  type Exercise,
  type Language,
  notesOf,
  phrasesOf,
  readExercise,
  readLesson,
  type StepNotes,
  type Word,
  wordIn,
} from "../../sim/index.ts";
import { htmlDocument } from "../design/document.tsx";
import { Phrases } from "../learn/phrases.tsx";
import { rangeText } from "../learn/range-text.ts";
import css from "./handout.css?inline";

interface Sheet {
  entry: CourseEntry;
  heading: string;
  language: Language;
  steps: StepNotes[];
  challenge?: Challenge;
  exercise?: Exercise;
}

function sheetOf(course: Course, entry: CourseEntry, index: number): Sheet {
  const sheet = (own: Language) => ({
    entry,
    heading: `${index + 1}. ${entry.title}`,
    language: { lang: entry.lang ?? course.lang, words: { ...course.words, ...own.words } },
  });
  if (entry.kind === "exercise") {
    const exercise = readExercise(entry.text, entry.name);
    return { ...sheet(exercise), steps: [], exercise };
  }
  const lesson = readLesson(entry.text, entry.name);
  return { ...sheet(lesson), steps: notesOf(lesson), challenge: lesson.challenge };
}

export function handoutHtml(course: Course): string {
  const sheets = course.entries.map((entry, index) => sheetOf(course, entry, index));
  const answered = sheets.filter(({ steps }) => steps.some(({ predict }) => predict));
  const content = (
    <>
      <header>
        <h1>{course.title}</h1>
        {course.summary && <p>{course.summary}</p>}
        {course.url && <Address url={course.url} />}
      </header>
      {sheets.map((sheet) => (
        <Section key={sheet.entry.name} sheet={sheet} url={course.url} />
      ))}
      {answered.length > 0 && (
        <section class="answers">
          <h2>{wordIn(course.words ?? {}, "answers")}</h2>
          {answered.map((sheet) => (
            <Answers key={sheet.entry.name} {...sheet} />
          ))}
        </section>
      )}
    </>
  );
  return htmlDocument(course.title, css, content, languageAttributes(course.lang));
}

const Address = ({ url }: { url: string }) => (
  <p class="address">
    <a href={url} dir="ltr">
      {url}
    </a>
  </p>
);

const Text = ({ text }: { text: string }) => <Phrases phrases={phrasesOf(text, null)} language={{}} />;

const wordsOf =
  ({ words = {} }: Language) =>
  (key: Word, blanks?: Blanks) =>
    wordIn(words, key, blanks);

function Section({ sheet, url }: { sheet: Sheet; url?: string }) {
  const { entry, heading, language, steps, challenge, exercise } = sheet;
  return (
    <section class={entry.kind} {...languageAttributes(language.lang)}>
      <header>
        <h2>{heading}</h2>
        {entry.summary && <p class="soft">{entry.summary}</p>}
        {url && <Address url={`${url}#learn=${encodeURIComponent(entry.name)}`} />}
      </header>
      {steps.length > 0 && (
        <ol>
          {steps.map((step, index) => (
            <StepItem key={index} step={step} language={language} />
          ))}
        </ol>
      )}
      {challenge && <ChallengeBox challenge={challenge} language={language} />}
      {exercise && <ExerciseBox exercise={exercise} language={language} />}
    </section>
  );
}

/** The text of a step with a question is its answer, so that goes to the back. */
function StepItem({ step: { say, predict }, language }: { step: StepNotes; language: Language }) {
  if (!predict)
    return (
      <li>
        <Phrases phrases={say} language={language} />
      </li>
    );
  return (
    <li>
      <b>{wordsOf(language)("predict")}: </b>
      <Phrases phrases={predict.ask} language={language} />
      <div class="boxes">
        {predict.choices.map((choice, index) => (
          <span key={index}>
            <Phrases phrases={choice} language={language} />
          </span>
        ))}
      </div>
    </li>
  );
}

const Boxes = ({ choices }: { choices: readonly { label: string }[] }) => (
  <div class="boxes">
    {choices.map(({ label }) => (
      <span key={label}>{label}</span>
    ))}
  </div>
);

function Goals({ goals, language }: { goals: string[]; language: Language }) {
  return (
    <>
      <h3>{wordsOf(language)("goals")}</h3>
      <ul>
        {goals.map((say) => (
          <li key={say}>
            <Text text={say} />
          </li>
        ))}
      </ul>
    </>
  );
}

function ChallengeBox({ challenge, language }: { challenge: Challenge; language: Language }) {
  return (
    <div class="task">
      <h3>{wordsOf(language)("challenge")}</h3>
      <p>
        <Text text={challenge.say} />
      </p>
      {challenge.controls.map(({ label, choices }) => (
        <div key={label} class="control">
          <b>
            <Text text={label} />
          </b>
          <Boxes choices={choices} />
        </div>
      ))}
      <Goals goals={challenge.goals.map(({ say }) => say)} language={language} />
    </div>
  );
}

function ExerciseBox({
  exercise: { outline, variants },
  language,
}: {
  exercise: Exercise;
  language: Language;
}) {
  const word = wordsOf(language);
  const offerOf = (control: Control) =>
    control.kind === "range"
      ? rangeText(control, language)
      : control.choices.map(({ label }) => label).join("\n");
  return (
    <div class="task">
      <h3>{word("exercise")}</h3>
      <p>
        <Text text={outline.say} />
      </p>
      {variants.length > 1 && <p class="soft">{word("gapsExplained")}</p>}
      {variants[0].controls.map((control, index) => {
        const isShared = variants.every(
          ({ controls }) => controls[index] && offerOf(controls[index]) === offerOf(control),
        );
        return (
          <div key={control.name} class="control">
            <b>
              <Text text={outline.controls[index] ?? control.label} />
            </b>
            {control.kind === "choice" && isShared ? (
              <Boxes choices={control.choices} />
            ) : (
              <div>
                <span class="line" /> {isShared && <span class="soft">{offerOf(control)}</span>}
              </div>
            )}
          </div>
        );
      })}
      <Goals goals={[...outline.goals, word("workloadGoal")]} language={language} />
    </div>
  );
}

function Answers({ heading, steps, language }: Sheet) {
  return (
    <div {...languageAttributes(language.lang)}>
      <h3>{heading}</h3>
      <ol>
        {steps.map(
          ({ predict, say }, index) =>
            predict && (
              <li key={index} value={index + 1}>
                <b>
                  <Phrases phrases={predict.answer} language={language} />
                </b>
                <br />
                <Phrases phrases={say} language={language} />
              </li>
            ),
        )}
      </ol>
    </div>
  );
}
