import type { Severity } from "../../sim/index.ts";
import { formatSpan, formatTime } from "../design/format.ts";
import { Icon } from "../design/icon.tsx";
import { type Run, view } from "../state/index.ts";
import { expectationsText } from "./expectations.tsx";
import "./verdict.css";

const LONG = 64;

/** Keeps a short name such as "broker-2" from being broken at its hyphen. */
const withWholeNames = (text: string) =>
  text.split(/((?<!\S)\w{1,16}-\d+)/).map((piece, index) =>
    index % 2 ? (
      <span key={index} class="whole">
        {piece}
      </span>
    ) : (
      piece
    ),
  );

/** Anything after the first sentence is a caveat, and is set smaller. */
function Sentence({ severity, text }: { severity: Severity; text: string }) {
  const [first, ...caveats] = text.split(/(?<=\.) (?=[A-Z])/);
  return (
    <h2 class="sentence" data-long={text.length > LONG}>
      <span class={severity}>
        <Icon name={severity} />
      </span>
      <span>
        {withWholeNames(first)} {caveats.length > 0 && <small>{caveats.join(" ")}</small>}
      </span>
    </h2>
  );
}

function RunAgain({ run }: { run: Run }) {
  return (
    <button type="button" class="button" onClick={() => run.restart()}>
      Run again
    </button>
  );
}

function Simulating({ run }: { run: Run }) {
  const { atMs = 0, durationMs = 0 } = run.progress.value ?? {};
  return (
    <div class="headline simulating" role="status">
      <h2 class="sentence soft">
        <span>
          Simulating…
          <small>
            {run.isOutdated.value
              ? "Below is the run before your change, until this one reaches the playhead."
              : "The verdict and the story come when the run ends."}
          </small>
        </span>
      </h2>
      <div class="simulated">
        <progress aria-label="Share of the run simulated" value={atMs / (durationMs || 1)} />
        {/* A screen reader would read out each new figure. */}
        <small class="number soft" aria-hidden="true">
          {durationMs > 0 && `${formatTime(atMs * 1000, 0)} of ${formatTime(durationMs * 1000, 0)}`}
        </small>
      </div>
      <button type="button" class="button" onClick={() => run.cancel()}>
        Cancel
      </button>
    </div>
  );
}

/** A run's verdict, or else why there is none. */
export function Headline({ run, heedsExpect = true }: { run: Run; heedsExpect?: boolean }) {
  const replay = run.replay.value;
  const status = run.status.value;
  if (status === "failed") {
    const [first, ...others] = (run.problem.value ?? "").split("\n");
    const openEditor = () => {
      view.value = "edit";
    };
    return (
      <div class="headline problem" role="alert">
        <Sentence severity="bad" text={others.length > 0 ? `${first} (and ${others.length} more)` : first} />
        {!run.isScenarioAtFault.value && <RunAgain run={run} />}
        {run.isScenarioAtFault.value && view.value === "replay" && (
          <button type="button" class="button" onClick={openEditor}>
            Correct it
          </button>
        )}
      </div>
    );
  }
  if (status === "cancelled") {
    return (
      <div class="headline" role="status">
        <Sentence
          severity="warning"
          text={`Cancelled at ${formatSpan((replay?.recordedMs ?? 0) * 1000)}, so there is no verdict`}
        />
        <RunAgain run={run} />
      </div>
    );
  }
  if (status === "done" && replay?.report) {
    const { severity, text } = replay.report.verdict;
    const caveat = heedsExpect && expectationsText(replay.report);
    return (
      <div class="headline" role="status">
        <Sentence
          severity={caveat && severity === "ok" ? "warning" : severity}
          text={caveat ? `${text} ${caveat}` : text}
        />
      </div>
    );
  }
  return <Simulating run={run} />;
}
