// What the page asks of the simulator. It runs in a worker, so everything in and out is plain data.

import { proxy } from "comlink";
import {
  type Chunk,
  type Problem,
  planScenario,
  Recorder,
  type RecordId,
  type RecordPlace,
  type Remedy,
  type RemedyChange,
  type Report,
  readScenario,
  type Scenario,
  ScenarioError,
  type SourceFile,
  type SweepOptions,
} from "../../sim/index.ts";
import { inPageWords } from "../design/page-words.ts";
import type { ClusterOptions } from "./cluster-files.ts";
import type { AnyTask, Job, StudyProgress } from "./studies.ts";

/** The page draws every chunk, so they come less often as a run goes on. */
const chunkEveryMs = (elapsedMs: number) => Math.min(2000, Math.max(150, elapsedMs / 5));

/** Each read is a round trip to the browser's own process, and holds a file open. */
const FILES_AT_ONCE = 128;

const reruns = () => import("./reruns.ts");
const clusterFiles = () => import("./cluster-files.ts");
const studies = () => import("./studies.ts");
const lessons = () => import("./lessons.ts");
const editing = () => import("./editing.ts");

let headStart: Promise<typeof import("./head-start.ts")> | null = null;

export type Checked = { scenario: Scenario; problems?: undefined } | { problems: Problem[] };

const problemInPageWords = (problem: Problem): Problem => ({
  ...problem,
  file: problem.file && inPageWords(problem.file),
  message: inPageWords(problem.message),
});

export const engine = {
  /** `settings` are as for `--set`. */
  check(text: string, fileName: string, settings: string[]): Checked {
    try {
      return { scenario: readScenario(text, fileName, settings) };
    } catch (error) {
      if (error instanceof ScenarioError) return { problems: error.problems.map(problemInPageWords) };
      throw error;
    }
  },

  async playAhead(scenario: Scenario, atUs: number, onProgress: (share: number) => unknown): Promise<void> {
    headStart ??= import("./head-start.ts");
    return (await headStart).playAhead(scenario, atUs, onProgress);
  },

  /** Hands over the starting state at once, and the rest as the run goes: most often just after `watchedMs`. */
  async record(scenario: Scenario, onChunk: (chunk: Chunk) => unknown, watchedMs = 0): Promise<void> {
    const recorder = (await headStart)?.takeRecorder(scenario) ?? new Recorder(planScenario(scenario));
    await onChunk(recorder.take());
    let startedAt = performance.now();
    let takenAt = startedAt;
    let awaitedMs = watchedMs || Infinity;
    while (recorder.advance()) {
      if (recorder.recordedMs > awaitedMs) {
        awaitedMs = Infinity;
        startedAt = performance.now();
      } else if (performance.now() - takenAt < chunkEveryMs(takenAt - startedAt)) continue;
      onChunk(recorder.take());
      takenAt = performance.now();
    }
    await onChunk(recorder.finish());
  },

  closeUp: async (scenario: Scenario, atMs: number) => (await reruns()).closeUp(scenario, atMs),

  groupMessages: async (scenario: Scenario, group: string, atMs: number) =>
    (await reruns()).groupMessages(scenario, group, atMs),

  trace: async (scenario: Scenario, record: RecordId | RecordPlace) =>
    (await reruns()).trace(scenario, record),

  async remedies(scenario: Scenario, report: Report, onRemedies: (best: Remedy[]) => unknown): Promise<void> {
    const { tryRemedies } = await import("./remedies.ts");
    for (const best of tryRemedies(scenario, report)) await onRemedies(best);
  },

  readFile: async (file: File) => (await editing()).decodeText(new Uint8Array(await file.arrayBuffer())),

  async readFiles(files: File[]): Promise<string[]> {
    const texts: string[] = [];
    for (let start = 0; start < files.length; start += FILES_AT_ONCE)
      texts.push(...(await Promise.all(files.slice(start, start + FILES_AT_ONCE).map(engine.readFile))));
    return texts;
  },

  readCluster: async (files: SourceFile[], options: ClusterOptions) =>
    (await clusterFiles()).readClusterFiles(files, options),

  remedyDiff: async (files: SourceFile[], options: ClusterOptions, changes: RemedyChange[]) =>
    (await clusterFiles()).remedyDiff(files, options, changes),

  format: async (scenario: Scenario) => (await studies()).formatScenario(scenario),

  player: async (job: Job) => proxy((await studies()).playerOf(job)),

  conduct: async (
    job: Job,
    lanes: number,
    play: (task: AnyTask, lane: number) => Promise<unknown>,
    onProgress: (progress: StudyProgress) => unknown,
  ) => (await studies()).conduct(job, lanes, play, onProgress),

  sweptScenario: async (scenario: Scenario, options: SweepOptions, index: number) =>
    (await studies()).sweptScenario(scenario, options, index),

  lesson: async (file: SourceFile, isOfCourse: boolean, handedIn: string | null) =>
    (await lessons()).openLesson(file, isOfCourse, handedIn),

  session: async () => proxy(new (await import("./console.ts")).Session()),

  jsonSchema: async (): Promise<object> => (await editing()).scenarioJsonSchema(),
};

export type Engine = typeof engine;
