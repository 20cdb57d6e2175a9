// Chooses how much detail fits. Lengths are the scene's own pixels, before it is zoomed.

import { sum } from "d3";
import type { Size } from "../design/use-size.ts";

export interface Contents {
  brokers: number;
  racks: number;
  partitions: number;
  producers: number;
  /** Each group's number of members. */
  groups: readonly number[];
  /** What the cards of producers and of groups need, in all, to show transactions and outputs. */
  extraHeight?: { producers: number; groups: number };
  quorumHeight: number;
  showsRecords: boolean;
  hidesStatus?: boolean;
  leastSideWidth?: number;
}

/** "tall" gives the role a line of its own, "brief" shortens it, and "slim" also drops the figures. */
export type CellStyle = "full" | "tall" | "brief" | "slim";

export type ClientStyle = "full" | "slim";

/** "slim" draws each member as a small square, and "line" leaves the members out. */
export type GroupStyle = ClientStyle | "line";

export interface Layout {
  /** Clients go under the brokers, not beside them. */
  stacked: boolean;
  zoom: number;
  /** Null when the replicas don't fit, and the heat map stands in. */
  cell: CellStyle | null;
  cellHeight: number;
  brokerWidth: number;
  sideWidth: number;
  gutter: number;
  /** What is left for the brokers, or the heat map. */
  middle: Size;
  producers: ClientStyle;
  members: GroupStyle;
  /** The clients are taller than the stage, which then scrolls. */
  overflows: boolean;
  /** A broker leaves no room for the partitions that it lacks. */
  isPacked?: boolean;
}

const STACK_BELOW = 660;
const PADDING = { across: 12, down: 8 };
const GAP = 6;
const BROKER_GAP = 12;
const BROKER_WIDTH = { least: 104, roomy: 186, most: 260 };

/** A broker's heading, and the wires under it. */
const BROKER_CHROME = 34 + 26;
const BROKER_STATUS = 36;
export const QUORUM_WIDTH = 320;
const RACK_LABEL = 22;
const CELL_HEIGHT = { full: 68, tall: 74, brief: 52, slim: 34 };
const RECORD_TILES = 22;
const PRODUCER_HEIGHT = { full: 124, slim: 64 };
const GROUP_HEAD = 88;
const GROUP_LINE = 50;
const MEMBER_HEIGHT = 54;
const MEMBER_SQUARE = 27;
/** The stage is drawn larger where there is room, so that it can be read on a projector. */
const ZOOMS = [2.4, 2, 1.8, 1.6, 1.45, 1.3, 1.2, 1.1, 1, 0.92];
/** The most by which the stage may be larger than the rest of the page. */
const MOST_MAGNIFIED = 1.3;
/** A stacked stage is as tall as it needs to be, up to this. */
const STACKED_HEIGHT = 720;

export function chooseLayout(stage: Size, contents: Contents, remScale: number): Layout {
  const stacked = stage.width < STACK_BELOW;
  const room = stacked ? { ...stage, height: STACKED_HEIGHT } : stage;
  const zooms = ZOOMS.filter((zoom) => zoom <= remScale * (stacked ? 1 : MOST_MAGNIFIED));
  const tried = (cell: CellStyle, among: number[]) =>
    among.map((zoom) => arrange(room, contents, { stacked, zoom, cell })).find((one) => fits(one, contents));
  const modest = zooms.filter((zoom) => zoom <= remScale);
  return (
    tried("full", zooms) ??
    tried("tall", modest) ??
    tried("brief", modest) ??
    tried("slim", modest) ??
    arrange(room, contents, { stacked, zoom: stacked ? 1 : remScale, cell: null })
  );
}

/** Lays out a few partitions that must be drawn in detail, even if the stage then has to scroll. */
export function detailLayout(stage: Size, contents: Contents, remScale: number): Layout {
  const layout = chooseLayout(stage, contents, remScale);
  return layout.cell ? layout : arrange(stage, contents, { ...layout, cell: "tall" });
}

export function arrange(
  stage: Size,
  contents: Contents,
  choice: Pick<Layout, "stacked" | "zoom" | "cell">,
): Layout {
  const { stacked, zoom, cell } = choice;
  const width = stage.width / zoom - 2 * PADDING.across;
  const height = stage.height / zoom - 2 * PADDING.down - contents.quorumHeight;
  const sideWidth = Math.round(Math.min(164, Math.max(contents.leastSideWidth ?? 128, width * 0.15)));
  const gutter = Math.round(Math.min(44, Math.max(22, width * 0.035)));
  const sides = stacked ? 0 : Math.sign(contents.producers) + Math.sign(contents.groups.length);
  const middle = { width: width - sides * (sideWidth + gutter), height };
  const gaps = (contents.brokers - 1) * BROKER_GAP + contents.racks * 2 * GAP;
  const tiles = contents.showsRecords && cell !== "slim" ? RECORD_TILES : 0;
  const share = Math.floor((middle.width - gaps) / contents.brokers);
  return {
    stacked,
    zoom,
    cell,
    cellHeight: cell ? CELL_HEIGHT[cell] + tiles : 0,
    brokerWidth: Math.min(BROKER_WIDTH.most * (contents.brokers < 3 ? 1.4 : 1), share),
    sideWidth,
    gutter,
    middle,
    ...arrangeClients(contents, sideWidth, stacked ? null : height),
  };
}

/** Clients under the brokers have no height to keep to, but should not push the timeline far down. */
function arrangeClients(contents: Contents, width: number, height: number | null) {
  const { producers, groups, quorumHeight, extraHeight: extra = { producers: 0, groups: 0 } } = contents;
  const squaresInRow = Math.floor((width - 14) / MEMBER_SQUARE);
  const full = extra.groups + sum(groups, (count) => GROUP_HEAD + count * MEMBER_HEIGHT);
  const slim =
    extra.groups + sum(groups, (count) => GROUP_HEAD + Math.ceil(count / squaresInRow) * MEMBER_SQUARE);
  let members: GroupStyle = full <= (height ?? 300) ? "full" : "slim";
  if (members === "slim" && slim > (height ?? 400) && groups.length > 1) members = "line";
  const style: ClientStyle =
    extra.producers + producers * PRODUCER_HEIGHT.full <= (height ?? 300) ? "full" : "slim";
  // Groups in lines may also use the room beside the quorum.
  const tallest = Math.max(
    producers * PRODUCER_HEIGHT[style],
    { full, slim, line: groups.length * GROUP_LINE - quorumHeight }[members],
  );
  return { producers: style, members, overflows: height !== null && tallest > height };
}

/** Whether a broker's card has room for whole phrases. */
export const isRoomy = (layout: Layout): boolean => layout.brokerWidth >= BROKER_WIDTH.roomy;

export function brokersFit(layout: Layout, { racks, hidesStatus, partitions }: Contents): boolean {
  const chrome = BROKER_CHROME + (hidesStatus ? 0 : BROKER_STATUS) + (racks ? RACK_LABEL : 0);
  const least = layout.cell === "full" ? BROKER_WIDTH.roomy : BROKER_WIDTH.least;
  return (
    layout.brokerWidth >= least && chrome + partitions * (layout.cellHeight + GAP) <= layout.middle.height
  );
}

function fits(layout: Layout, contents: Contents): boolean {
  const isSqueezed =
    layout.members !== "full" || layout.producers !== "full" || layout.middle.width < QUORUM_WIDTH;
  return brokersFit(layout, contents) && (layout.zoom <= 1 || !isSqueezed);
}
