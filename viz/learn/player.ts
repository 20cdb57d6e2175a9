// Plays one lesson on a run and a playhead of its own, so that the scenario in the Replay tab stays as it
// was.

import { batch, computed, effect, signal } from "@preact/signals";
import {
  answerSettings,
  endFacts,
  judgeChallenge,
  type Lesson,
  playbackOf,
  resolvedStepsOf,
  type StepPlayback,
} from "../../sim/index.ts";
import { animate, reducedMotion } from "../design/motion.ts";
import { Run } from "../state/index.ts";
import { noteProgress, noteSolutionSeen } from "./progress.ts";

/**
 * "asking" waits for a prediction or for the challenge's answer. "told" shows the explanation or the
 * challenge's result.
 */
export type Phase = "asking" | "watching" | "told";

/** A longer stretch of the run is sped up to take this long. */
const WATCHING_MS = 6000;

export class Player {
  readonly run = new Run();
  readonly playheadMs = signal(0);
  /** The index of the current step. The one after the last step is the challenge. */
  readonly index = signal(0);
  readonly phase = signal<Phase>("asking");
  readonly guess = signal<string | null>(null);
  /** A choice for each of the challenge's controls. */
  readonly answer = signal<readonly number[]>([]);
  /** The answer is the lesson's own, and not one that the learner chose. */
  readonly showsSolution = signal(false);
  readonly lastIndex: number;
  private readonly resolvedSteps;
  private readonly stopPlaying: () => void;
  private settings: string | null = null;

  readonly step = computed(() => this.lesson.steps.at(this.index.value));
  private readonly isReady = computed(() => this.run.status.value === "done");

  /** Null until the run has ended. */
  readonly playback = computed((): StepPlayback | null => {
    const resolvedStep = this.resolvedSteps.at(this.index.value);
    const replay = this.isReady.value && this.run.replay.peek();
    if (!replay) return null;
    if (resolvedStep) return playbackOf(resolvedStep, replay);
    const facts = endFacts(replay);
    return { fromMs: 0, atMs: replay.recordedMs, factsBefore: facts, facts };
  });

  readonly hidden = computed(() => {
    const resolvedStep = this.resolvedSteps.at(this.index.value);
    if (resolvedStep) return this.phase.value === "asking" ? resolvedStep.hiddenBefore : resolvedStep.hidden;
    const shown = this.lesson.challenge?.show ?? [];
    return this.resolvedSteps[this.resolvedSteps.length - 1].hidden.filter((part) => !shown.includes(part));
  });

  /** Simulated seconds for each real one. */
  readonly speed = computed(() => {
    const playback = this.playback.value;
    const fitting =
      playback && this.phase.value === "watching" ? (playback.atMs - playback.fromMs) / WATCHING_MS : 1;
    return this.step.value?.speed ?? Math.max(1, fitting);
  });

  /** Null until the challenge's run has been watched. */
  readonly results = computed(() => {
    const { challenge } = this.lesson;
    const playback = this.playback.value;
    return challenge && playback && !this.step.value && this.phase.value === "told"
      ? judgeChallenge(challenge, playback.facts)
      : null;
  });

  readonly isSolved = computed(() => this.results.value?.every(({ met }) => met) ?? false);

  /** `name` is null for a teacher's own lesson, whose progress is not kept. */
  constructor(
    readonly lesson: Lesson,
    readonly name: string | null,
    index: number,
  ) {
    this.resolvedSteps = resolvedStepsOf(lesson);
    this.lastIndex = lesson.steps.length - (lesson.challenge ? 0 : 1);
    this.answer.value = lesson.challenge?.controls.map(() => 0) ?? [];
    this.goTo(index);
    this.stopPlaying = effect(() => this.followPhase());
  }

  close(): void {
    this.stopPlaying();
    this.run.clear();
  }

  goTo(wanted: number, phase?: Phase): void {
    const index = Math.max(0, Math.min(wanted, this.lastIndex));
    const step = this.lesson.steps.at(index);
    batch(() => {
      this.index.value = index;
      this.guess.value = null;
      this.phase.value = phase ?? (step && !step.predict ? "watching" : "asking");
      this.simulate();
    });
    if (this.name !== null) noteProgress(this.name, { step: index });
  }

  predict(choice: string): void {
    batch(() => {
      this.guess.value = choice;
      this.phase.value = "watching";
    });
  }

  choose(answer: readonly number[]): void {
    batch(() => {
      this.showsSolution.value = false;
      this.answer.value = answer;
      this.phase.value = "asking";
      this.simulate();
    });
  }

  showSolution(): void {
    batch(() => {
      this.choose(this.lesson.challenge?.controls.map(({ solution }) => solution) ?? []);
      this.showsSolution.value = true;
      this.phase.value = "watching";
    });
    if (this.name !== null) noteSolutionSeen(this.name);
  }

  /** Handles one press of a slide clicker. Returns false when the lesson is over. */
  advance(): boolean {
    const phase = this.phase.peek();
    if (phase !== "told") this.phase.value = phase === "asking" ? "watching" : "told";
    else if (this.index.peek() < this.lastIndex) this.goTo(this.index.peek() + 1);
    else if (this.results.peek() && !this.isSolved.peek()) this.showSolution();
    else return false;
    return true;
  }

  back(): void {
    this.goTo(this.index.peek() - 1, "told");
  }

  private simulate(): void {
    const { scenario, challenge } = this.lesson;
    const resolvedStep = this.resolvedSteps.at(this.index.peek());
    const settings =
      resolvedStep?.settings ?? (challenge ? answerSettings(challenge, this.answer.peek()) : []);
    if (this.settings === settings.join("\n")) return;
    this.settings = settings.join("\n");
    this.playheadMs.value = 0;
    this.run.clear();
    this.run.start(JSON.stringify(scenario), settings);
  }

  /** If this starts an animation, it returns a function that stops it. */
  private followPhase(): (() => void) | undefined {
    const playback = this.playback.value;
    const phase = this.phase.value;
    if (!playback) return;
    this.playheadMs.value = phase === "told" ? playback.atMs : playback.fromMs;
    if (this.name !== null && this.isSolved.value && !this.showsSolution.peek())
      noteProgress(this.name, { solved: true });
    if (phase !== "watching") return;
    return animate((elapsedMs) => {
      const toMs = this.playheadMs.peek() + elapsedMs * this.speed.peek();
      if (toMs >= playback.atMs || reducedMotion.matches) this.phase.value = "told";
      else this.playheadMs.value = toMs;
    });
  }
}
