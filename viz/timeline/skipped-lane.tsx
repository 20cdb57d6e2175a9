import type { SkippedStretch } from "../../sim/index.ts";
import { Lane, place, type TimeScale } from "./lane.tsx";

const MEANING =
  'Steady, so not played request by request. Offsets move once a second, and latencies are estimated. "exact": true in the scenario plays every request.';
const LEAST_LABEL = 60;

/** Where the run skipped ahead. */
export function SkippedLane({ stretches, x }: { stretches: readonly SkippedStretch[]; x: TimeScale }) {
  const spans = stretches.map(({ fromMs, toMs }) => ({ startMs: fromMs, endMs: toMs }));
  return (
    <Lane label="skipped ahead" part="skipped">
      {place(spans, x).map(({ span, width, style }) => (
        <div key={span.startMs} class="span calm" style={style} title={MEANING}>
          {width >= LEAST_LABEL && "steady"}
        </div>
      ))}
    </Lane>
  );
}
