// Fits a lesson's stage. It has to be read from the back of a room, so it gives up detail before it gives up size.

import { max } from "d3";
import type { Frame } from "../../sim/index.ts";
import type { Size } from "../design/use-size.ts";
import {
  arrange,
  brokersFit,
  type CellStyle,
  type Contents,
  chooseLayout,
  type Layout,
  QUORUM_WIDTH,
} from "../stage/layout.ts";

/** As shares of the page's own scale. The stage is drawn smaller than the page only where nothing else fits. */
const LEGIBLE = [1.3, 1.2, 1.1, 1];
const CRAMPED = [0.92, 0.85];
/** A larger picture is not worth the records that narrower brokers would leave out. */
const MAGNIFIED_BROKER_WIDTH = 250;
/** A member's name and its count of unread records fit on one line. */
const ROOMY_SIDE_WIDTH = 160;
const CELLS: CellStyle[] = ["full", "tall", "brief", "slim"];

export function lessonLayout(
  size: Size,
  all: Contents,
  remScale: number,
  frame: Frame,
  hidden: readonly string[],
): Layout {
  // Rows line up the replicas of a partition. Where each has only one, there is nothing to line up.
  const isPacked = frame.partitions.every((name) => frame.partition(name)?.replicas.length === 1);
  const contents = {
    ...all,
    partitions: isPacked ? (max(frame.brokers, ({ replicas }) => replicas) ?? 0) : all.partitions,
    groups: all.groups.filter((_, index) => !hidden.includes(`group:${frame.groups[index].name}`)),
    hidesStatus: hidden.includes("status"),
  };
  const usual = chooseLayout(size, contents, remScale);
  if (usual.stacked) return { ...usual, isPacked };

  const fitting = (shares: number[]) =>
    [{ ...contents, leastSideWidth: ROOMY_SIDE_WIDTH }, contents]
      .flatMap((tried) =>
        CELLS.flatMap((cell) =>
          shares.map((share) => arrange(size, tried, { stacked: false, zoom: share * remScale, cell })),
        ),
      )
      .filter(
        (layout) =>
          brokersFit(layout, contents) &&
          !layout.overflows &&
          (layout.zoom <= remScale || layout.brokerWidth >= MAGNIFIED_BROKER_WIDTH) &&
          (contents.quorumHeight === 0 || layout.middle.width >= QUORUM_WIDTH),
      );
  const legible = fitting(LEGIBLE);
  const hasFullMembers = ({ members }: Layout) => members === "full";
  const best =
    legible.find((layout) => hasFullMembers(layout) && layout.producers === "full") ??
    legible.find(hasFullMembers) ??
    legible.find(({ zoom }) => zoom === remScale) ??
    fitting(CRAMPED)[0];
  return { ...(best ?? usual), isPacked };
}
