// The scenario's run, the run that it is compared with, and the remedies that were tried.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { proxy } from "comlink";
import type { Finding, Remedy } from "../../sim/index.ts";
import { formatSpan } from "../design/format.ts";
import type { Checked } from "../engine/engine.ts";
import { Latest, withEngine } from "../engine/workers.ts";
import { inspectorTab, notice, view, why } from "./focus.ts";
import { playheadMs, playheadUs, playing } from "./playback.ts";
import { Run } from "./run.ts";
import { scenarioText, setData, settledText } from "./scenario.ts";
import { comparison, type Settings } from "./visits.ts";
import { onOpen, opening } from "./workspace.ts";

export const run = new Run();
/** The scenario with the settings of `comparison`. */
export const otherRun = new Run();
/** The remedies that were tried, the best first. */
export const remedies = signal<readonly Remedy[]>([]);
export const findingRemedies = signal(false);

const report = computed(() => (run.status.value === "done" ? (run.replay.value?.report ?? null) : null));
const durationMs = computed(() => run.replay.value?.info.durationMs ?? Number.POSITIVE_INFINITY);
const remedySearch = new Latest();

const AT_REST_MS = 300;

const assignments = (settings: Settings) => Object.entries(settings).map((pair) => pair.join("="));

export function seek(toMs: number): void {
  playheadMs.value = Math.max(0, Math.min(toMs, durationMs.peek()));
}

/** Reads a scenario's text in a worker, with settings applied to it. */
export const check = (text: string, settings: Settings = {}): Promise<Checked> =>
  withEngine<Checked>((engine) => engine.check(text, "scenario", assignments(settings)));

export function compareWith(settings: Settings): void {
  batch(() => {
    comparison.value = settings;
    view.value = "compare";
  });
}

/** Writes settings into the scenario's text. */
export async function keepSettings(settings: Settings): Promise<void> {
  const [opened, text] = [opening.peek(), scenarioText.peek()];
  const checked = await check(text, settings);
  // The answer is for a text that may have been edited or left meanwhile.
  if (opening.peek() !== opened) return;
  if (scenarioText.peek() !== text) return keepSettings(settings);
  if (checked.problems) notice.value = { severity: "bad", text: checked.problems[0].message };
  else setData(checked.scenario);
}

export async function keepComparison(): Promise<void> {
  const settings = comparison.peek();
  batch(() => {
    comparison.value = null;
    view.value = "replay";
  });
  if (settings) await keepSettings(settings);
}

/** Shows a finding's chain of causes, and moves the playhead to the first. */
export function explain(finding: Finding): void {
  batch(() => {
    why.value = finding;
    view.value = "replay";
    inspectorTab.value = "story";
    playing.value = false;
    if (finding.causes.length > 0) seek(finding.causes[0].atMs);
  });
}

/** The sandbox runs its scenario again at each action, and would search again each time. */
const wantsRemedies = computed(() => view.value !== "learn");

function findRemedies(): void {
  const found = wantsRemedies.value ? report.value : null;
  const scenario = run.scenario.peek();
  remedySearch.cancel();
  remedies.value = [];
  why.value = null;
  findingRemedies.value = found !== null && found.findings.length > 0;
  if (!found || !scenario || !findingRemedies.peek()) return;
  remedySearch
    .start((engine, abandoned) => {
      const show = (best: Remedy[]) => {
        if (!abandoned.aborted) remedies.value = best;
      };
      return engine.remedies(scenario, found, proxy(show));
    })
    .catch(({ message }: Error) => {
      notice.value = { severity: "bad", text: `No remedies could be tried. ${message}` };
    })
    .finally(() => {
      findingRemedies.value = false;
    });
}

function warnOfShortReplay(): void {
  const replay = report.value && run.replay.peek();
  if (!replay || replay.recordedMs >= replay.info.durationMs) return;
  const text = `So much changes in this run that its replay stops at ${formatSpan(replay.recordedMs * 1000)}. The verdict and the story cover all of it.`;
  notice.value = { severity: "bad", text };
}

/** A fault is added at the playhead, so the run is played up to there once the playhead is at rest. */
function prepareWhatIf(): (() => void) | undefined {
  run.forgetHeadStart();
  if (!report.value || playing.value) return;
  void playheadMs.value;
  const timer = setTimeout(() => run.playAheadTo(playheadUs()), AT_REST_MS);
  return () => clearTimeout(timer);
}

/** From here on, every change to the scenario runs it again. */
export function keepRunning(): void {
  onOpen(() => {
    if (run.text.peek() !== scenarioText.peek()) for (const one of [run, otherRun]) one.clear();
  });
  effect(() => {
    const text = settledText.value;
    // Two scenarios can have the same text, and the run is cleared between them if it had not caught up.
    void opening.value;
    untracked(() => run.isOf(text) || run.start(text));
  });
  effect(() => {
    const [text, settings] = [settledText.value, comparison.value];
    void opening.value;
    untracked(() => {
      if (!settings) otherRun.clear();
      else if (!otherRun.isOf(text, assignments(settings))) otherRun.start(text, assignments(settings));
    });
  });
  effect(findRemedies);
  effect(prepareWhatIf);
  effect(warnOfShortReplay);
  effect(() => {
    if (playheadMs.peek() > durationMs.value) seek(durationMs.value);
  });
}
