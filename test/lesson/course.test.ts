import { describe, expect, it } from "vitest";
import { bundledLessons } from "../../lessons/index.ts";
import {
  answerSettings,
  endFacts,
  judgeChallenge,
  phrasesOf,
  readLesson,
  verifyLesson,
} from "../../sim/index.ts";
import { record } from "../../sim/lesson/verify.ts";

const course = bundledLessons.map(({ name, text }) => ({ name, text, lesson: readLesson(text, name) }));

/** Links and saved progress name a lesson and the number of a step, and the step after the last is the challenge. */
const RELEASED_STEPS = {
  log: 6,
  keys: 6,
  "hot-keys": 5,
  commits: 6,
  groups: 5,
  "two-groups": 4,
  rebalance: 6,
  assignors: 6,
  delivery: 5,
  "slow-consumer": 6,
  replication: 7,
  acks: 6,
  zookeeper: 6,
  kraft: 6,
  unclean: 5,
  retention: 5,
  batches: 4,
  "adding-a-broker": 6,
};

it("gives each lesson a name of its own, and keeps the released ones with their steps", () => {
  const steps = Object.fromEntries(course.map(({ name, lesson }) => [name, lesson.steps.length]));
  expect(Object.keys(steps)).toHaveLength(course.length);
  expect(steps).toMatchObject(RELEASED_STEPS);
});

it("cannot be passed by the position of the answers", () => {
  const places = {
    first: () => 0,
    second: () => 1,
    third: (count) => Math.min(2, count - 1),
    last: (count) => count - 1,
  };
  const challenges = course.map(({ lesson }) => lesson.challenge.controls);
  const habits = Object.values(places).flatMap((inFirst) =>
    Object.values(places).map((inRest) => [inFirst, inRest]),
  );
  for (const [inFirst, inRest] of habits) {
    const guessed = (controls) =>
      controls.every(
        ({ choices, solution }, index) => solution === (index ? inRest : inFirst)(choices.length),
      );
    expect(challenges.filter(guessed).length).toBeLessThanOrEqual(challenges.length * 0.4);
    expect(challenges.slice(0, 10).filter(guessed).length).toBeLessThanOrEqual(4);
  }
  const predictions = course.flatMap(({ lesson }) => lesson.steps.flatMap(({ predict }) => predict ?? []));
  for (const place of Object.values(places)) {
    const right = predictions.filter(({ choices, answer }) => choices[place(choices.length)] === answer);
    expect(right.length).toBeLessThanOrEqual(predictions.length * 0.55);
  }
});

describe.each(course)("$name", ({ name, text, lesson: { steps, challenge, summary }, lesson }) => {
  it("says only what its runs bear out, and its solution passes", () => {
    expect(() => verifyLesson(text, name)).not.toThrow();
  });

  it("asks for a prediction, and says each step in at most three sentences", () => {
    expect(summary).toBeTruthy();
    expect(steps.some(({ predict }) => predict)).toBe(true);
    expect(steps.map(({ say }) => say).filter((say) => say.split(/[.?!]"? /).length > 3)).toEqual([]);
  });

  it("rejects an answer that is one choice away from the solution", () => {
    const solution = challenge.controls.map((control) => control.solution);
    const nearMisses = challenge.controls.flatMap(({ choices }, index) =>
      [...choices.keys()]
        .filter((choice) => choice !== solution[index])
        .map((choice) => solution.with(index, choice)),
    );
    const isRejected = (answer) =>
      judgeChallenge(challenge, endFacts(record(lesson, answerSettings(challenge, answer)))).some(
        ({ met }) => !met,
      );
    expect(nearMisses.some(isRejected)).toBe(true);
  });
});

/** In the order in which a learner meets them. Settings and facts are no prose. */
function prosePhrases({ steps, challenge }) {
  const { say, controls, goals, hint, why } = challenge;
  return [
    ...steps.flatMap(({ predict, say }) => [...(predict ? [predict.ask, ...predict.choices] : []), say]),
    say,
    ...controls.flatMap(({ label, choices }) => [label, ...choices.map((choice) => choice.label)]),
    ...goals.map((goal) => goal.say),
    hint,
    why,
  ].flatMap((text) => phrasesOf(text, null).filter(({ kind }) => kind === "plain" || kind === "term"));
}

function usedBeforeExplained(lessons) {
  const early = [];
  let read = "";
  for (const { kind, text } of lessons.flatMap(prosePhrases)) {
    const stem = text.replace(/(?<=.{4})s$/, "");
    if (kind === "term" && new RegExp(`\\b${stem}(s|ed|ted|ting)?\\b`, "i").test(read)) early.push(text);
    read += ` ${text}`;
  }
  return early;
}

it("uses no term before the step that explains it", () => {
  const lessons = course.map(({ lesson }) => lesson);
  expect(usedBeforeExplained(lessons)).toEqual([]);
  expect(usedBeforeExplained(lessons.toReversed())).toContain("broker");
});
