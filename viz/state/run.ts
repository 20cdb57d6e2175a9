import { batch, computed, signal } from "@preact/signals";
import { proxy } from "comlink";
import { type Chunk, formatProblem, type Problem, Replay, type Scenario } from "../../sim/index.ts";
import { Latest, WorkerError } from "../engine/workers.ts";
import { playheadMs } from "./playback.ts";

type RunStatus = "idle" | "running" | "done" | "cancelled" | "failed";

const NOTICEABLE_MS = 700;

interface Source {
  text: string;
  settings: string[];
}

interface Recorded {
  scenario: Scenario;
  replay: Replay;
}

/** One scenario, simulated in a worker and replayed as it arrives. */
export class Run {
  readonly replay = signal<Replay | null>(null);
  /** The scenario that `replay` was recorded from. */
  readonly scenario = signal<Scenario | null>(null);
  /** That scenario's text. While it runs again after an edit, this is still the text before the edit. */
  readonly text = signal("");
  readonly status = signal<RunStatus>("idle");
  /** How far the run that is under way has come. It is null until that run has begun. */
  readonly progress = signal<{ atMs: number; durationMs: number } | null>(null);
  /** The replay on screen is from before an edit, since the new run has yet to reach the playhead. */
  readonly isOutdated = signal(false);
  /** What is wrong with the scenario. The last good replay stays. */
  readonly problems = signal<readonly Problem[]>([]);
  readonly problem = computed(() => this.problems.value.map(formatProblem).join("\n") || null);
  /** The problem lies in the scenario, and not in Highwater or its loading. */
  readonly isScenarioAtFault = signal(false);
  readonly frame = computed(() => this.replay.value?.frameAt(playheadMs.value) ?? null);
  /** The scenario is being run again to capture single messages. */
  readonly capturing = signal(false);
  /** The share of the way to the playhead that a spare worker has played. At 1 it waits there for a fault. */
  readonly headStart = signal<number | null>(null);
  /** The real time that each simulated millisecond took, in the last run that was played from 0. */
  private pace = 0;
  private aims = 0;
  private readonly recording = new Latest();
  private readonly closeUp = new Latest();
  private source: Source = { text: "", settings: [] };
  /** What has been recorded of `source`. It is not on screen until it reaches the playhead. */
  private recorded: Recorded | null = null;
  /** The last finished run before this one, so that an undo has nothing to wait for. */
  private previous: { text: string; recorded: Recorded } | null = null;

  /** Whether this text and these settings have been run, or are running. */
  isOf(text: string, settings: string[] = []): boolean {
    return this.status.peek() !== "idle" && text === this.source.text && this.hasSettings(settings);
  }

  start(text: string, settings: string[] = []): void {
    const known = batch(() => {
      // A replay with other settings would stand under the name of these.
      if (!this.hasSettings(settings)) this.clear();
      const { previous, recorded, source } = this;
      if (recorded?.replay.report) this.previous = { text: source.text, recorded };
      this.source = { text, settings };
      this.recorded = previous?.text === text ? previous.recorded : null;
      this.recording.cancel();
      this.stopCapturing();
      this.status.value = this.recorded ? "done" : "running";
      this.progress.value = null;
      this.forgetHeadStart();
      this.isOutdated.value = this.replay.peek() !== null;
      if (!this.recorded) return false;
      this.problems.value = [];
      this.showRecorded();
      return true;
    });
    if (known) return;
    this.recording
      .start(async (engine, abandoned) => {
        const checked = await engine.check(text, "scenario", settings);
        if (checked.problems) return this.fail(checked.problems);
        this.problems.value = [];
        await engine.record(
          checked.scenario,
          proxy(this.receiver(checked.scenario, abandoned)),
          playheadMs.peek(),
        );
      })
      .catch((error: Error) => this.crash(error));
  }

  /** The playhead has moved or the scenario has changed, so what the spare worker reports no longer applies. */
  forgetHeadStart(): void {
    this.aims++;
    this.headStart.value = null;
  }

  /** Where it would take long to get there again, has the next run's worker play up to this time. */
  playAheadTo(atUs: number): void {
    const [scenario, replay] = [this.scenario.peek(), this.replay.peek()];
    const atMs = atUs / 1000;
    if (!scenario || !replay || this.status.peek() !== "done") return;
    if (this.pace * atMs < NOTICEABLE_MS || atMs >= replay.info.durationMs) {
      this.recording.dismissSpare();
      return;
    }
    const aim = this.aims;
    const show = (share: number | null) => {
      if (aim === this.aims && this.status.peek() === "done") this.headStart.value = share;
    };
    show(0);
    this.recording
      .prepare((engine) => engine.playAhead(scenario, atUs, proxy(show)))
      // Without it the next run starts from 0, and meets and reports whatever went wrong here.
      .catch(() => {
        this.recording.dismissSpare();
        show(null);
      });
  }

  restart(): void {
    this.start(this.source.text, this.source.settings);
  }

  /** Stops the run, and keeps what has been recorded so far. */
  cancel(): void {
    this.recording.cancel();
    if (this.status.peek() !== "running") return;
    batch(() => {
      this.status.value = "cancelled";
      this.showRecorded();
    });
  }

  clear(): void {
    this.recording.cancel();
    this.recording.dismissSpare();
    this.stopCapturing();
    batch(() => {
      this.recorded = this.previous = null;
      this.showRecorded();
      this.problems.value = [];
      this.status.value = "idle";
    });
  }

  /** Runs again to capture the messages around this time, unless they are at hand. */
  wantMessagesAt(atMs: number): void {
    const replay = this.replay.peek();
    const scenario = this.scenario.peek();
    if (!replay || !scenario || this.status.peek() !== "done") return;
    if (this.capturing.peek() || replay.hasMessagesAt(atMs)) return;
    this.capturing.value = true;
    this.closeUp
      .start(async (engine) => {
        const closeUp = await engine.closeUp(scenario, atMs);
        batch(() => {
          this.replay.value = replay.withCloseUp(closeUp);
          this.capturing.value = false;
        });
      })
      .catch((error: Error) => this.crash(error));
  }

  private receiver(scenario: Scenario, abandoned: AbortSignal): (chunk: Chunk) => void {
    let first: { realMs: number; simulatedMs: number } | undefined;
    return (chunk) => {
      if (abandoned.aborted) return;
      first ??= { realMs: performance.now(), simulatedMs: chunk.untilMs };
      // The time after a fault can be far cheaper than that before it, so a run with a head start says too little.
      if (chunk.ending && first.simulatedMs === 0)
        this.pace = (performance.now() - first.realMs) / chunk.info.durationMs;
      const grown = this.recorded?.replay.with(chunk) ?? Replay.of(chunk);
      this.recorded = { scenario, replay: grown };
      batch(() => {
        this.progress.value = { atMs: grown.recordedMs, durationMs: grown.info.durationMs };
        if (grown.report) this.status.value = "done";
        // An edit seldom changes what came before it, so the old replay stays on screen until the new run
        // reaches the playhead.
        const isBehind = !grown.report && grown.recordedMs <= playheadMs.peek() && playheadMs.peek() > 0;
        if (isBehind && this.replay.peek() && this.scenario.peek() !== scenario) return;
        this.showRecorded();
      });
    };
  }

  private showRecorded(): void {
    this.scenario.value = this.recorded?.scenario ?? null;
    this.replay.value = this.recorded?.replay ?? null;
    this.text.value = this.recorded ? this.source.text : "";
    this.isOutdated.value = false;
  }

  private hasSettings(settings: string[]): boolean {
    return settings.join("\n") === this.source.settings.join("\n");
  }

  private stopCapturing(): void {
    this.closeUp.cancel();
    this.capturing.value = false;
  }

  private crash(error: Error): void {
    // Of an error's type, only its name survives the transfer from the worker.
    const isRefusal = ["SpinError", "ScenarioError"].includes(error.name);
    const blame =
      isRefusal || error instanceof WorkerError ? "" : "This is a fault in Highwater, not in the scenario: ";
    this.fail([{ path: [], message: blame + error.message }], isRefusal);
  }

  private fail(problems: Problem[], isScenarioAtFault = true): void {
    batch(() => {
      this.isScenarioAtFault.value = isScenarioAtFault;
      this.problems.value = problems;
      this.status.value = "failed";
      this.isOutdated.value = false;
      this.capturing.value = false;
    });
  }
}
