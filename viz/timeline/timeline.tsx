import { computed, type ReadonlySignal } from "@preact/signals";
import { sort } from "d3";
import { useId, useMemo, useRef, useState } from "preact/hooks";
import type { PartitionLane, Replay } from "../../sim/index.ts";
import { formatCount } from "../design/format.ts";
import { type Parts, PartsStyle } from "../design/parts.tsx";
import { useSize } from "../design/use-size.ts";
import { playing, type Run, seek, selection } from "../state/index.ts";
import { Axis, Playhead, ticksOf } from "./axis.tsx";
import { Chart } from "./chart.tsx";
import { charted } from "./chart-picker.tsx";
import { FaultLane } from "./fault-lane.tsx";
import { GroupRows } from "./group-lanes.tsx";
import { px, type TimeScale } from "./lane.tsx";
import { outagesOf, partitionLanes, troubleOf } from "./lanes-of.ts";
import { panBy, timeWindow, zoomBy } from "./playback.ts";
import { linearScale } from "./scale.ts";
import { SkippedLane } from "./skipped-lane.tsx";
import { PartitionRow, SummaryRow } from "./state-lanes.tsx";
import "./timeline.css";
import "./lanes.css";

export interface TimelineProps {
  run: Run;
  playheadMs: ReadonlySignal<number>;
  /** A run beside this one, whose charts share its scales. */
  peer?: Run;
  label?: string;
  parts?: Parts;
}

/** A whole run on one axis. */
export function Timeline({ run, playheadMs, peer, label = "Timeline", parts = {} }: TimelineProps) {
  const scope = useId();
  const overlay = useRef<HTMLDivElement>(null);
  const { width } = useSize(overlay);
  const replay = run.replay.value;
  const { startMs, endMs } = timeWindow.value;
  const x = linearScale([startMs, endMs], [0, Math.max(1, width)]);
  const ticks = ticksOf(x);

  const timeAt = (event: MouseEvent) =>
    x.invert(event.clientX - (overlay.current?.getBoundingClientRect().left ?? 0));
  const scrubTo = (event: MouseEvent) => seek(Math.max(startMs, Math.min(endMs, timeAt(event))));

  function onPointerDown(event: PointerEvent & { currentTarget: HTMLElement }) {
    const target = event.target as Element;
    if (event.button !== 0 || !target.closest(".track") || target.closest("button, .popover")) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    playing.value = false;
    scrubTo(event);
  }

  // A pinch arrives as a wheel with Ctrl. The plain wheel is left to scroll the lanes.
  function onWheel(event: WheelEvent) {
    if (event.ctrlKey || event.metaKey) zoomBy(2 ** (-event.deltaY / 200), timeAt(event));
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      panBy((event.deltaX || event.deltaY) / width);
    else return;
    event.preventDefault();
  }

  return (
    <section
      class="timeline"
      aria-label={label}
      data-scope={scope}
      onPointerDown={onPointerDown}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && scrubTo(event)}
      onWheel={onWheel}
    >
      <PartsStyle scope={scope} parts={parts} />
      <div class="lane axis" data-part="axis">
        <div class="track">{replay && <Axis ticks={ticks} width={width} />}</div>
      </div>
      <div class="over-tracks grid-lines">
        {ticks.map(({ left, text }) => (
          <span key={text} style={{ left: px(left) }} />
        ))}
      </div>
      <div class="lanes">
        {replay && width > 0 && (
          <Lanes run={run} replay={replay} peer={peer?.replay.value} x={x} playheadMs={playheadMs} />
        )}
      </div>
      <div ref={overlay} class="over-tracks">
        {replay && replay.recordedMs < endMs && (
          <div class="unrecorded" style={{ left: px(Math.max(0, x(replay.recordedMs))) }}>
            {run.status.value === "running" ? "still to be simulated" : "not recorded"}
          </div>
        )}
        {replay && <Playhead x={x} playheadMs={playheadMs} durationMs={replay.info.durationMs} />}
      </div>
    </section>
  );
}

const ALL_SHOWN_UP_TO = 4;
const WORST_SHOWN = 2;
const MOST_EXPANDED = 300;

const selectedPartition = computed(() =>
  selection.value?.kind === "partition" ? selection.value.name : null,
);

interface LanesProps {
  run: Run;
  replay: Replay;
  peer: Replay | null | undefined;
  x: TimeScale;
  playheadMs: ReadonlySignal<number>;
}

function Lanes({ run, replay, peer, x, playheadMs }: LanesProps) {
  const [expanded, setExpanded] = useState(false);
  const { faults, outages, groups, partitions, worstFirst, frame } = useMemo(() => {
    const { faults, groups } = replay.lanes();
    const partitions = [...partitionLanes(replay).values()];
    const worstFirst = sort(partitions, (lane) => -troubleOf(lane));
    return {
      faults,
      outages: outagesOf(faults, replay.events),
      groups,
      partitions,
      worstFirst,
      frame: replay.frameAt(replay.recordedMs),
    };
  }, [replay]);

  const skipped = replay.report?.skippedAhead ?? [];
  const isLarge = partitions.length > ALL_SHOWN_UP_TO;
  const picked = new Set<PartitionLane>(worstFirst.slice(0, expanded ? MOST_EXPANDED : WORST_SHOWN));
  const shown = partitions.filter(
    (lane) => !isLarge || picked.has(lane) || lane.name === selectedPartition.value,
  );
  const seriesOf = (source: Replay | null | undefined, name: string) =>
    source?.series().find((one) => one.name === name);

  return (
    <>
      <FaultLane run={run} faults={faults} x={x} />
      {skipped.length > 0 && <SkippedLane stretches={skipped} x={x} />}
      {isLarge && (
        <SummaryRow
          lanes={partitions}
          outages={outages}
          x={x}
          expanded={expanded}
          toggle={() => setExpanded(!expanded)}
        />
      )}
      {shown.map((lane) => (
        <PartitionRow key={lane.name} lane={lane} frame={frame} outages={outages} x={x} />
      ))}
      {expanded && shown.length < partitions.length && (
        <p class="lanes-note soft">
          {formatCount(partitions.length - shown.length)} calmer partitions are left out. Open one on the
          stage to add it.
        </p>
      )}
      <GroupRows lanes={groups} x={x} />
      {charted.value.map((name) => {
        const series = name === "lag" && groups.length === 0 ? undefined : seriesOf(replay, name);
        return (
          series && (
            <Chart
              key={name}
              replay={replay}
              series={series}
              peer={seriesOf(peer, name)}
              x={x}
              playheadMs={playheadMs}
            />
          )
        );
      })}
    </>
  );
}
