// Plays a lesson through, and checks everything that it says against its runs.

import { Replay } from "../observe/replay/read/replay.ts";
import { planScenario } from "../scenario/plan/planner.ts";
import { placingProblems } from "../scenario/read/jsonc.ts";
import { applySettings } from "../scenario/read/overrides.ts";
import { type Path, Problems, quote, suggest } from "../scenario/schema/problems.ts";
import { Recorder } from "../study/recorder.ts";
import { answerSettings, judgeChallenge } from "./challenge.ts";
import { factsComparedIn, holds } from "./claims.ts";
import { type Facts, factAt, whyNoFact } from "./facts.ts";
import { endFacts, findMoment, playbackOf, type ResolvedStep, resolvedStepsOf } from "./playback.ts";
import { readLesson } from "./read.ts";
import type { Challenge, Lesson, Step } from "./schema.ts";
import { factsNamedIn } from "./text.ts";

/**
 * As `readLesson`, and then runs it: every event must happen, every fact exist and every claim hold,
 * and the challenge must fail as it starts and pass with its solution.
 */
export function verifyLesson(text: string, fileName: string): Lesson {
  const lesson = readLesson(text, fileName);
  return placingProblems(text, fileName, () => {
    const problems = new Problems();
    const parts = new Set<string>();
    const runOf = (settings: string[]) => {
      const run = record(lesson, settings);
      for (const atMs of [0, run.recordedMs]) for (const part of namedPartsAt(run, atMs)) parts.add(part);
      return run;
    };
    let replay: Replay | undefined;
    for (const [index, resolvedStep] of resolvedStepsOf(lesson).entries()) {
      const step = lesson.steps[index];
      if (!replay || step.set) replay = runOf(resolvedStep.settings);
      checkStep(step, resolvedStep, replay, problems.within(["steps", index]));
    }
    if (lesson.challenge) checkChallenge(lesson.challenge, runOf, problems.within(["challenge"]));
    checkHiddenParts(lesson, parts, problems);
    problems.throwIfAny();
    return lesson;
  });
}

export function record({ scenario }: Pick<Lesson, "scenario">, settings: string[]): Replay {
  return Replay.of(new Recorder(planScenario(applySettings(scenario, settings))).finish());
}

function checkStep(step: Step, resolvedStep: ResolvedStep, replay: Replay, problems: Problems): void {
  for (const field of ["from", "at"] as const) {
    const moment = step[field];
    if (typeof moment !== "object" || findMoment(replay, moment)) continue;
    const types = new Set<string>(replay.events.map(({ type }) => type));
    const remedy = types.has(moment.event)
      ? 'Check "where" and "nth" against the output of "highwater run --events".'
      : suggest(moment.event, types);
    problems.add([field], `The run has no such ${quote(moment.event)} event. ${remedy}`);
  }
  const playback = playbackOf(resolvedStep, replay);
  if (!playback) return;
  if (playback.atMs < playback.fromMs)
    problems.add(["at"], 'This comes before the step begins. Give an earlier "from".');
  const { facts, factsBefore } = playback;
  checkView(step, replay, playback.atMs, facts, problems);
  const asked = step.predict ? [step.predict.ask, ...step.predict.choices] : [];
  haveFacts(factsBefore, asked.flatMap(factsNamedIn), ["predict"], problems);
  for (const [path, expected] of Object.entries(step.claims)) {
    const place = ["claims", path];
    if (!haveFacts(facts, [path, ...factsComparedIn(expected)], place, problems)) continue;
    if (!holds(facts, path, expected))
      problems.add(
        place,
        `The run says ${quote(factAt(facts, path))}. Correct the claim, and the text that rests on it.`,
      );
  }
}

function checkChallenge(challenge: Challenge, run: (settings: string[]) => Replay, problems: Problems): void {
  const { controls, goals, hint, why } = challenge;
  const runOf = (answer: number[]) => run(answerSettings(challenge, answer));
  const solved = runOf(controls.map(({ solution }) => solution));
  const facts = endFacts(solved);
  checkView(challenge, solved, solved.recordedMs, facts, problems);
  haveFacts(facts, factsNamedIn(why), ["why"], problems);
  const texts = [challenge.say, hint, ...goals.map(({ say }) => say), ...controls.map(({ label }) => label)];
  if (texts.flatMap(factsNamedIn).length > 0)
    problems.add([], 'Facts change with the answer, so in a challenge only "why" may name them.');
  for (const [index, { met, actual }] of judgeChallenge(challenge, facts).entries()) {
    const { fact, is } = goals[index];
    if (haveFacts(facts, [fact, ...factsComparedIn(is)], ["goals", index], problems) && !met)
      problems.add(
        ["goals", index],
        `The solution misses this goal: its run says ${actual}. Change one of the two.`,
      );
  }
  if (judgeChallenge(challenge, endFacts(runOf(controls.map(() => 0)))).every(({ met }) => met))
    problems.add(["controls"], "The first choices already meet every goal. Put a wrong answer first.");
}

function checkView(
  view: Step | Challenge,
  replay: Replay,
  atMs: number,
  facts: Facts,
  problems: Problems,
): void {
  haveFacts(facts, factsNamedIn(view.say), ["say"], problems);
  for (const [label, path] of Object.entries(view.figures))
    haveFacts(facts, [path], ["figures", label], problems);
  const known = namedPartsAt(replay, atMs);
  for (const [index, part] of view.point.entries()) {
    if (part.includes(":") && !known.includes(part))
      problems.add(
        ["point", index],
        `The stage has no ${quote(part)} at this moment. ${suggest(part, known)}`,
      );
  }
}

function namedPartsAt(replay: Replay, atMs: number): string[] {
  const frame = replay.frameAt(atMs);
  const { nodes, brokers, groups, partitions } = frame;
  return [
    ...nodes.map(({ name }) => `node:${name}`),
    ...brokers.flatMap(({ rack }) => (rack ? `rack:${rack}` : [])),
    ...groups.map(({ name }) => `group:${name}`),
    ...partitions.map((name) => `partition:${name}`),
    ...partitions.flatMap(
      (name) => frame.partition(name)?.assigned.map((broker) => `replica:${name}@${broker}`) ?? [],
    ),
  ];
}

/** What is hidden or shown holds from then on, so it may be a part of any of the lesson's runs. */
function checkHiddenParts({ hide, steps, challenge }: Lesson, known: Set<string>, problems: Problems): void {
  const check = (path: Path, parts: string[] = []) => {
    for (const [index, part] of parts.entries()) {
      if (part.includes(":") && !known.has(part))
        problems.add([...path, index], `No run of this lesson has ${quote(part)}. ${suggest(part, known)}`);
    }
  };
  check(["hide"], hide);
  for (const [index, { show }] of steps.entries()) check(["steps", index, "show"], show);
  check(["challenge", "show"], challenge?.show);
}

function haveFacts(facts: Facts, paths: string[], place: Path, problems: Problems): boolean {
  const isLeaf = (value: unknown) =>
    value !== undefined && [value].flat().every((one) => !one || typeof one !== "object");
  const missing = paths.find((path) => !isLeaf(factAt(facts, path)));
  if (missing === undefined) return true;
  problems.add(place, whyNoFact(facts, missing));
  return false;
}
