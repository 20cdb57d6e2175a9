import type { ReadonlySignal } from "@preact/signals";
import { sum } from "d3";
import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Frame, Replay } from "../../sim/index.ts";
import { NodeMenu, type Picked } from "../break/node-menu.tsx";
import { formatCount } from "../design/format.ts";
import { Icon, IconButton } from "../design/icon.tsx";
import { reducedMotion } from "../design/motion.ts";
import { onDemand } from "../design/on-demand.tsx";
import { type Parts, PartsStyle } from "../design/parts.tsx";
import { type Size, useSize } from "../design/use-size.ts";
import { playing, type Run, select, selection, speed } from "../state/index.ts";
import { isSlowMotion } from "../timeline/playback.ts";
import { Brokers } from "./brokers.tsx";
import { extraHeightOf, Group, Producer } from "./clients.tsx";
import { type Boxes, measureAnchors } from "./geometry.ts";
import { GroupLine } from "./group-line.tsx";
import { type Contents, chooseLayout, detailLayout, isRoomy, type Layout } from "./layout.ts";
import { detailLegend, LEGENDS, Legend } from "./legend.tsx";
import { Quorum, quorumHeight } from "./quorum.tsx";
import { racksOf, type Scene } from "./scene.ts";
import { tileWidthOf } from "./tile-width.ts";
import { Wires } from "./wires.tsx";
import "./stage.css";
import "./quorum.css";
import "./clients.css";
import "./wires.css";
import "./replica.css";
import "./legend.css";

const Flights = onDemand(() => import("./messages.tsx"), null);

const HeatMap = onDemand(() => import("./heat-map.tsx"));
const Reassignments = onDemand(() => import("./reassignments.tsx"), null);
const REASSIGNMENT_HEIGHT = 26;

export interface StageProps {
  run: Run;
  playheadMs: ReadonlySignal<number>;
  label?: string;
  parts?: Parts;
  /** Whether a click on a node offers to break it. */
  breakable?: boolean;
  /** Takes the place of `chooseLayout`. */
  layoutOf?: LayoutRule;
}

type LayoutRule = (
  size: Size,
  contents: Contents,
  remScale: number,
  frame: Frame,
  hidden: readonly string[],
) => Layout;

/** Draws the cluster at the playhead, and fills the box that it is given. */
export function Stage({
  run,
  playheadMs,
  label = "Cluster",
  parts = {},
  breakable = true,
  layoutOf = chooseLayout,
}: StageProps) {
  const scope = useId();
  const element = useRef<HTMLElement>(null);
  const size = useSize(element);
  const [picked, setPicked] = useState<Picked | null>(null);
  const replay = run.replay.value;
  const atMs = playheadMs.value;
  const frame = useMemo(() => replay?.frameAt(atMs), [replay, atMs]);

  const pick: Scene["pick"] = (kind, name, anchor) => {
    select({ kind, name });
    if (!breakable) return;
    playing.value = false;
    setPicked({ kind, name, anchor });
  };

  return (
    <section ref={element} class="stage" lang="en" dir="ltr" aria-label={label} data-scope={scope}>
      <PartsStyle scope={scope} parts={parts} />
      {replay && frame && size.width > 0 && (
        <StageDrawing
          run={run}
          replay={replay}
          frame={frame}
          size={size}
          hidden={parts.hide ?? []}
          pick={pick}
          layoutOf={layoutOf}
        />
      )}
      {frame && picked && (
        <NodeMenu key={picked.name} frame={frame} picked={picked} onClose={() => setPicked(null)} />
      )}
    </section>
  );
}

const DETAIL_BAR_HEIGHT = 60;
const TRANSACTION_LINE = 16;

interface StageDrawingProps {
  run: Run;
  replay: Replay;
  frame: Frame;
  size: Size;
  hidden: readonly string[];
  pick: Scene["pick"];
  layoutOf: LayoutRule;
}

function StageDrawing({ run, replay, frame, size: whole, hidden, pick, layoutOf }: StageDrawingProps) {
  const element = useRef<HTMLDivElement>(null);
  const [boxes, setBoxes] = useState<Boxes>(new Map());
  const [opened, setOpened] = useState<string | null>(null);
  const chosen = selection.value;
  const selected = chosen && "name" in chosen ? chosen.name : null;
  useEffect(() => {
    if (chosen?.kind === "partition") setOpened(chosen.name);
  }, [chosen]);

  // The room is kept from the start, so that the stage does not jump when a move begins.
  const hasMoves = replay.hasReassignments && !hidden.includes("reassignments");
  const size = useMemo(
    () => ({ ...whole, height: whole.height - (hasMoves ? REASSIGNMENT_HEIGHT : 0) }),
    [whole, hasMoves],
  );
  const remScale = useMemo(
    () => Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 16,
    [size],
  );
  const tileWidth = useMemo(() => tileWidthOf(replay), [replay]);
  const overview = layoutOf(size, contentsOf(frame, frame, hidden, tileWidth), remScale, frame, hidden);
  const detail = overview.cell || !opened ? null : frame.partition(opened);
  const shown = detail
    ? {
        brokers: frame.brokers.filter(({ name }) => detail.replicas.some((one) => one.broker === name)),
        partitions: [detail.name],
      }
    : { brokers: frame.brokers, partitions: frame.partitions };
  const layout = detail
    ? detailLayout(
        { ...size, height: size.height - DETAIL_BAR_HEIGHT },
        contentsOf(frame, shown, hidden, tileWidth),
        remScale,
      )
    : overview;
  const scene: Scene = {
    replay,
    frame,
    layout,
    ...shown,
    msPerSecond: speed.value * 1000,
    tileWidth,
    showsFuture: !hidden.includes("lost"),
    selected,
    pick,
  };

  // Cards keep their size whatever their text, so they are measured again only when one of these values
  // changes.
  const layoutKeys = [
    shown.brokers.length,
    shown.partitions.length,
    frame.producers.length,
    frame.groups.map((group) => group.members.length),
  ];
  const arrangement = JSON.stringify([layout, layoutKeys, hidden, detail?.name]);
  const measure = () => {
    if (element.current) setBoxes(measureAnchors(element.current));
  };
  useLayoutEffect(measure, [arrangement, size, replay]);

  const slow = isSlowMotion.value;
  const recordsTravel = tileWidth > 0 && layout.cell !== null && !reducedMotion.matches;
  useEffect(() => {
    if (slow || recordsTravel) run.wantMessagesAt(frame.atMs);
  }, [run, frame, slow, recordsTravel]);
  const GroupCard = layout.members === "line" ? GroupLine : Group;
  const open = (name: string) => select({ kind: "partition", name });
  return (
    <>
      <div class="stage-legend">
        <Legend keys={layout.cell ? detailLegend(frame) : LEGENDS.heat} />
      </div>
      <div
        ref={element}
        class="scene"
        data-stacked={layout.stacked}
        data-overflows={layout.overflows}
        data-packed={layout.isPacked}
        data-cell={layout.cell}
        data-roomy={isRoomy(layout)}
        style={{
          zoom: layout.zoom,
          "--broker-width": `${layout.brokerWidth}px`,
          "--cell-height": `${layout.cellHeight}px`,
          "--side-width": `${layout.sideWidth}px`,
          "--gutter": `${layout.gutter}px`,
          "--middle-width": `${Math.floor(layout.middle.width)}px`,
        }}
      >
        <Wires scene={scene} boxes={boxes} showsFlow={!slow && !recordsTravel} />
        <div class="quorums" data-part="quorums">
          {frame.quorums.map((quorum) => (
            <Quorum key={quorum.cluster} scene={scene} quorum={quorum} />
          ))}
        </div>
        <div class="side producers" data-part="producers">
          {frame.producers.map((producer) => (
            <Producer key={producer.name} scene={scene} producer={producer} />
          ))}
        </div>
        <div class="middle">
          {layout.cell ? (
            <Brokers scene={scene} />
          ) : (
            <HeatMap scene={scene} open={open} onFirstDrawn={measure} />
          )}
        </div>
        <div class="side groups" data-style={layout.members} data-part="groups">
          {frame.groups.map((group) => (
            <GroupCard key={group.name} scene={scene} group={group} />
          ))}
        </div>
        {(slow || recordsTravel) && <Flights scene={scene} boxes={boxes} isSlow={slow} />}
      </div>
      {hasMoves && <Reassignments frame={frame} />}
      {detail && (
        <DetailBar all={frame.partitions} current={detail.name} open={open} close={() => setOpened(null)} />
      )}
    </>
  );
}

function contentsOf(
  frame: Frame,
  { brokers, partitions }: Pick<Scene, "brokers" | "partitions">,
  hidden: readonly string[],
  tileWidth: number,
): Contents {
  return {
    brokers: Math.max(1, brokers.length),
    racks: racksOf(brokers).filter((rack) => rack.label).length,
    partitions: partitions.length,
    producers: hidden.includes("producers") ? 0 : frame.producers.length,
    groups: hidden.includes("groups") ? [] : frame.groups.map((group) => group.members.length),
    extraHeight: {
      producers: hidden.includes("producers")
        ? 0
        : TRANSACTION_LINE * Math.min(frame.producers.length, frame.transactions.length),
      groups: hidden.includes("groups") ? 0 : sum(frame.groups, extraHeightOf),
    },
    quorumHeight: hidden.includes("quorum") ? 0 : quorumHeight(frame.quorums),
    showsRecords: tileWidth > 0,
  };
}

interface DetailBarProps {
  all: readonly string[];
  current: string;
  open(partition: string): void;
  close(): void;
}

function DetailBar({ all, current, open, close }: DetailBarProps) {
  const index = all.indexOf(current);
  const step = (by: number) => open(all[(index + by + all.length) % all.length]);
  return (
    <div class="detail-bar">
      <button type="button" class="button" onClick={close}>
        <Icon name="back" /> Whole cluster
      </button>
      <IconButton icon="back" label="Previous partition" onClick={() => step(-1)} />
      <span class="soft number">
        {formatCount(index + 1)} of {formatCount(all.length)}
      </span>
      <IconButton icon="forward" label="Next partition" onClick={() => step(1)} />
    </div>
  );
}
