import { bisectRight, groups, range, sort } from "d3";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type BrokerFrame, counted, type PartitionLane } from "../../sim/index.ts";
import { formatCount } from "../design/format.ts";
import { brokerColor } from "../design/hues.ts";
import { partitionLanes } from "../timeline/lanes-of.ts";
import { type Condition, conditionOf } from "./condition.ts";
import { heatPainter, rowPaths } from "./heat-cells.ts";
import { RowLabel } from "./heat-label.tsx";
import { Name } from "./node-button.tsx";
import { racksOf, type Scene } from "./scene.ts";
import "./heat-map.css";

const LABELS_WIDTH = 154;
const CHROME_HEIGHT = 86;
/** A stacked stage has its clients below the map. */
const CLIENTS_HEIGHT = 240;
const ROW_HEIGHT = { least: 13, most: 38 };
/** From this width there is room for two panes, each with the brokers' labels. */
const TWO_PANES_FROM = 520;

interface HeatMapProps {
  scene: Scene;
  open(partition: string): void;
  /** The heat map may finish loading after the rest of the stage has been measured. */
  onFirstDrawn(): void;
}

/** A large cluster: a row for each broker and a column for each partition. A click opens that partition. */
export default function HeatMap({ scene, open, onFirstDrawn }: HeatMapProps) {
  useLayoutEffect(onFirstDrawn, []);
  const { frame, replay, layout } = scene;
  const [hovered, setHovered] = useState<number | null>(null);
  const brokers = racksOf(frame.brokers).flatMap((rack) => rack.brokers);
  const room = layout.middle.height - CHROME_HEIGHT - (layout.stacked ? CLIENTS_HEIGHT : 0);
  const panes = brokers.length * ROW_HEIGHT.least > room && layout.middle.width >= TWO_PANES_FROM ? 2 : 1;
  const rowsInPane = Math.ceil(brokers.length / panes);
  const rowHeight = Math.max(ROW_HEIGHT.least, Math.min(ROW_HEIGHT.most, Math.floor(room / rowsInPane)));
  const width = layout.middle.width / panes - LABELS_WIDTH;
  const lanes = useMemo(() => [...partitionLanes(replay).values()], [replay]);
  const { rows, offline, underReplicated, worst } = useCells(scene, lanes, brokers, width);
  const rulers = useMemo(
    () => range(panes).map((pane) => <Ruler key={pane} lanes={lanes} width={width} />),
    [lanes, width, panes],
  );

  function indexAt({ currentTarget, clientX }: MouseEvent & { currentTarget: HTMLElement }): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(lanes.length - 1, Math.floor(((clientX - left) / width) * lanes.length)));
  }

  const conditions = brokers.map((broker) => conditionOf(broker, scene));
  const troubles = describeTroubles(brokers, conditions);
  const omitted = replay.omittedPartitions;
  const note =
    omitted > 0 ? `${formatCount(omitted)} idle partitions are not drawn` : "A column is a partition";
  const ofDrawn = (count: number) =>
    formatCount(count) + (omitted > 0 ? ` of the ${formatCount(lanes.length)} drawn` : "");
  const pointed = lanes[hovered ?? worst]?.name;
  return (
    <div
      class="card heat-map"
      data-anchor="brokers"
      data-part="brokers heat-map"
      data-racks={Boolean(brokers[0]?.rack)}
    >
      <div class="heat-head">
        <b>
          {counted(brokers.length, "broker")} · {counted(lanes.length + omitted, "partition")}
        </b>
        {offline > 0 && <span class="chip bad">{ofDrawn(offline)} offline</span>}
        {underReplicated > 0 && <span class="chip warning">{ofDrawn(underReplicated)} under-replicated</span>}
      </div>
      <div class="heat-rows">{rulers}</div>
      <div
        class="heat-rows"
        style={{
          gridTemplateRows: `repeat(${rowsInPane}, ${rowHeight}px)`,
          "--pointed": hovered === null ? "-9%" : `${(100 * (hovered + 0.5)) / lanes.length}%`,
        }}
      >
        {brokers.map((broker, row) => (
          <div
            key={broker.name}
            class="heat-row"
            data-look={conditions[row].look}
            style={{ "--hue": brokerColor(broker.id) }}
          >
            <RowLabel
              scene={scene}
              broker={broker}
              condition={conditions[row]}
              opensRack={row % rowsInPane === 0 || brokers[row - 1].rack !== broker.rack}
            />
            {/* The keyboard reaches the same detail through the button below. */}
            <div
              class="heat-cells"
              aria-hidden="true"
              onPointerMove={(event) => setHovered(indexAt(event))}
              onPointerLeave={() => setHovered(null)}
              onClick={(event) => lanes.length > 0 && open(lanes[indexAt(event)].name)}
            >
              {rows[row]}
            </div>
          </div>
        ))}
      </div>
      <div class="heat-foot">
        <span class={troubles ? "bad clip" : "soft clip"} title={troubles}>
          {troubles || note}
        </span>
        {pointed && (
          <button type="button" class="link clip" onClick={() => open(pointed)}>
            Open {pointed}
          </button>
        )}
      </div>
    </div>
  );
}

/** The map's marks. They are drawn again only when some partition changes, which is seldom. */
function useCells({ frame, replay }: Scene, lanes: PartitionLane[], brokers: BrokerFrame[], width: number) {
  const changesMs = useMemo(() => {
    const spans = lanes.flatMap((lane) => [...lane.spans, ...lane.staleLeaders]);
    return sort(new Set(spans.flatMap(({ startMs, endMs }) => [startMs, endMs])));
  }, [lanes]);
  const columns = Math.max(1, Math.min(lanes.length, Math.floor(width / 2)));
  const gap = width / columns > 4 ? Math.min(0.2, (4 * columns) / width) : 0;
  const paint = useMemo(
    () =>
      heatPainter(
        lanes,
        brokers.map(({ name }) => name),
        columns,
        replay.recordedMs,
      ),
    [lanes, brokers.length, columns],
  );
  return useMemo(() => {
    const map = paint(frame.atMs);
    const rows = brokers.map((_, row) => (
      <Marks key="marks" cells={map.cells.subarray(row * columns, (row + 1) * columns)} gap={gap} />
    ));
    return { ...map, rows };
  }, [paint, gap, bisectRight(changesMs, frame.atMs)]);
}

const asText = new TextDecoder();

/** One broker's row. Most changes leave most rows as they were. */
function Marks({ cells, gap }: { cells: Uint8Array; gap: number }) {
  return useMemo(
    () => (
      <svg viewBox={`0 0 ${cells.length} 1`} preserveAspectRatio="none" aria-hidden="true">
        {[...rowPaths(cells, gap)].map(([heat, path]) => (
          <path key={heat} data-heat={heat} d={path} />
        ))}
      </svg>
    ),
    [asText.decode(cells), gap],
  );
}

const NAME_WIDTH = 72;

/** Names as many columns as there is room for. */
function Ruler({ lanes, width }: { lanes: PartitionLane[]; width: number }) {
  const every = Math.ceil(lanes.length / Math.max(1, Math.floor(width / NAME_WIDTH)));
  return (
    <div class="heat-ruler">
      {lanes
        .filter((_, index) => index % every === 0 && index + every <= lanes.length)
        .map(({ name }) => (
          <span key={name} style={{ width: `${(100 * every) / lanes.length}%` }}>
            <Name text={name} />
          </span>
        ))}
    </div>
  );
}

/** "broker-4, broker-17 killed · broker-9 cut off" */
function describeTroubles(brokers: BrokerFrame[], conditions: Condition[]): string {
  const troubled = brokers
    .map(({ name }, row) => ({ name, word: conditions[row].word }))
    .filter(({ word }) => word);
  return groups(troubled, ({ word }) => word)
    .map(
      ([word, same]) =>
        `${same.length > 2 ? `${same.length} brokers` : same.map(({ name }) => name).join(", ")} ${word}`,
    )
    .join(" · ");
}
