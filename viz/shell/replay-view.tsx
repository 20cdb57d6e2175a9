import { SkipLink } from "../design/skip-link.tsx";
import { Inspector } from "../inspector/index.tsx";
import { Stage } from "../stage/stage.tsx";
import { playheadMs, run } from "../state/index.ts";
import { Timeline } from "../timeline/timeline.tsx";
import { Transport } from "../timeline/transport.tsx";
import { Verdict } from "../verdict/verdict.tsx";

export function ReplayView() {
  return (
    <div class="replay-view" data-outdated={run.isOutdated.value}>
      <Verdict />
      <SkipLink to=".transport .play">Skip the stage</SkipLink>
      <Stage run={run} playheadMs={playheadMs} />
      <Transport />
      <Timeline run={run} playheadMs={playheadMs} />
      <SkipLink to=".masthead [aria-selected=true]">Back to the top</SkipLink>
      <div class="side-panel">
        <Inspector />
      </div>
    </div>
  );
}
