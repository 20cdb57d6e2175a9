// One student's work on an exercise: their variant, their settings, and the run of those.

import { batch, computed, effect, signal } from "@preact/signals";
import {
  type Answer,
  answerProblems,
  type Exercise,
  editionOf,
  endFacts,
  markRun,
  type StepPlayback,
  type Submission,
  settingsOf,
  startingAnswer,
  studentIdOf,
  type Variant,
  valueProblem,
  variantFor,
} from "../../sim/index.ts";
import { animate, reducedMotion } from "../design/motion.ts";
import type { Phase } from "../learn/player.ts";
import { noteProgress, progress } from "../learn/progress.ts";
import { Run } from "../state/index.ts";
import type { Student } from "./student.ts";

/** The run is sped up to take this long. Its marks show at once. */
const WATCHING_MS = 6000;

export class Work {
  readonly run = new Run();
  readonly playheadMs = signal(0);
  /** "asking" until the settings on screen have been run. */
  readonly phase = signal<Phase>("asking");
  /** While a number is being typed, it may be one that its control does not allow. */
  readonly answer = signal<Answer>({});
  readonly variant: Variant;
  readonly hidden = computed(() => this.variant.hide);
  readonly isAllowed = computed(() => answerProblems(this.variant.controls, this.answer.value).length === 0);
  private readonly stopPlaying: () => void;

  /** Null until the run has ended. */
  readonly playback = computed((): StepPlayback | null => {
    const replay = this.run.status.value === "done" && this.run.replay.peek();
    if (!replay) return null;
    const facts = endFacts(replay);
    return { fromMs: 0, atMs: replay.recordedMs, factsBefore: facts, facts };
  });

  readonly speed = computed(() => Math.max(1, (this.playback.value?.atMs ?? 0) / WATCHING_MS));

  /** By the rules that `highwater grade` applies. Null until the student has run these settings. */
  readonly marking = computed(() => {
    const report = this.phase.value !== "asking" && this.playback.value?.facts.report;
    return report ? markRun(this.variant, report) : null;
  });

  /** Progress is kept under `savedAs`. It is null for work that was handed in, which starts from `handedIn`. */
  constructor(
    readonly exercise: Exercise,
    readonly student: Student,
    private readonly savedAs: string | null,
    handedIn?: Answer,
  ) {
    this.variant = variantFor(exercise, student.id);
    const { controls } = this.variant;
    const saved = savedAs === null ? undefined : progress.peek()[savedAs];
    const id = studentIdOf(student.id);
    const earlier = handedIn ?? (saved?.answers && Object.hasOwn(saved.answers, id) ? saved.answers[id] : {});
    // Saved work may be from before the teacher changed a range.
    const kept = controls.filter((one) => valueProblem(one, earlier[one.name]) === null);
    this.answer.value = {
      ...startingAnswer(controls),
      ...Object.fromEntries(kept.map(({ name }) => [name, earlier[name]])),
    };
    // Another student's tick is not this one's.
    if (savedAs !== null && saved?.student !== id) noteProgress(savedAs, { student: id, solved: false });
    this.simulate();
    if (handedIn) this.watch();
    this.stopPlaying = effect(() => this.followPhase());
  }

  close(): void {
    this.stopPlaying();
    this.run.clear();
  }

  set(name: string, value: string | number): void {
    batch(() => {
      this.answer.value = { ...this.answer.peek(), [name]: value };
      this.phase.value = "asking";
      this.simulate();
    });
    if (this.savedAs === null || !this.isAllowed.peek()) return;
    const answers = {
      ...progress.peek()[this.savedAs]?.answers,
      [studentIdOf(this.student.id)]: this.answer.peek(),
    };
    noteProgress(this.savedAs, { answers });
  }

  watch(): void {
    this.phase.value = "watching";
  }

  seek(atMs: number): void {
    this.phase.value = "told";
    this.playheadMs.value = atMs;
  }

  submission(): Submission {
    const { id: student, name } = this.student;
    return {
      version: 1,
      exercise: this.exercise.id,
      student,
      name,
      settings: this.answer.value,
      edition: editionOf(this.variant),
    };
  }

  private simulate(): void {
    if (!this.isAllowed.peek()) return;
    const { scenario, controls } = this.variant;
    const source = [JSON.stringify(scenario), settingsOf(controls, this.answer.peek())] as const;
    if (!this.run.isOf(...source)) this.run.start(...source);
  }

  /** If this starts an animation, it returns a function that stops it. */
  private followPhase(): (() => void) | undefined {
    const playback = this.playback.value;
    const phase = this.phase.value;
    if (phase !== "told") this.playheadMs.value = 0;
    if (!playback || phase !== "watching") return;
    if (this.savedAs !== null && this.marking.peek()?.status === "pass")
      noteProgress(this.savedAs, { solved: true });
    return animate((elapsedMs) => {
      const toMs = this.playheadMs.peek() + elapsedMs * this.speed.peek();
      if (toMs >= playback.atMs || reducedMotion.matches) this.seek(playback.atMs);
      else this.playheadMs.value = toMs;
    });
  }
}
