import { max, mean } from "d3";
import type { Replay } from "../../sim/index.ts";

/** Records a second, up to which the eye can follow each one. */
const TEACHING_RATE = 20;
const WIDTH = { least: 36, most: 72 };
const SAMPLED = 24;

/** Roughly, in pixels: CJK characters and emoji are square. */
const textWidth = (text: string) =>
  [...text].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 11 : 6.8), 0);

/** How wide a record must be drawn for its key to show. 0 when there are too many to draw one by one. */
export function tileWidthOf(replay: Replay): number {
  const acked = replay.series().find(({ name }) => name === "acked");
  if (!replay.info.showsRecords || (mean(acked?.values ?? []) ?? 0) > TEACHING_RATE) return 0;
  const last = replay.frameAt(replay.recordedMs);
  const records = last.partitions
    .slice(0, SAMPLED)
    .flatMap((name) => last.records(name, last.partition(name)?.assigned[0] ?? "", SAMPLED));
  const widest = max(records, ({ key }) => textWidth(key ?? "")) ?? 0;
  return Math.max(WIDTH.least, Math.min(WIDTH.most, widest + 8));
}
