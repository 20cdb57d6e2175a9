// A lesson's steps as text, with the facts that its runs give.

import { playbackOf, resolvedStepsOf } from "../lesson/playback.ts";
import type { Lesson } from "../lesson/schema.ts";
import { type Phrase, phrasesOf } from "../lesson/text.ts";
import { record } from "../lesson/verify.ts";
import type { Replay } from "../observe/replay/read/replay.ts";

export interface StepNotes {
  say: Phrase[];
  predict?: { ask: Phrase[]; choices: Phrase[][]; answer: Phrase[] };
}

export function notesOf(lesson: Lesson): StepNotes[] {
  let replay: Replay | undefined;
  return resolvedStepsOf(lesson).map((resolvedStep, index) => {
    const { set, say, predict } = lesson.steps[index];
    if (!replay || set) replay = record(lesson, resolvedStep.settings);
    const playback = playbackOf(resolvedStep, replay);
    const asked = (text: string) => phrasesOf(text, playback?.factsBefore ?? null);
    return {
      say: phrasesOf(say, playback?.facts ?? null),
      predict: predict && {
        ask: asked(predict.ask),
        choices: predict.choices.map(asked),
        answer: asked(predict.answer),
      },
    };
  });
}
