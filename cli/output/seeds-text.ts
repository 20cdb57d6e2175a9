// What `run --seeds` prints.

import { wanted } from "../../common/formats/expectation.ts";
import {
  counted,
  type FigureRange,
  type FigureRanges,
  figure,
  type SeedsSummary,
  type Share,
  span,
} from "../../sim/index.ts";
import { expectationList, reasonLines } from "./expectation-text.ts";
import { caveatLines, colors, headingLines, joinSections } from "./outcome-text.ts";
import { more, paragraph, printable, styled } from "./terminal.ts";

const ROOM = { figures: 20, expectations: 6 };

/** These figures are always shown. Those of IF_ANY are shown only if they are not 0 on some seed. */
const ALWAYS = /^records\.(acked|lost|duplicated)$/;
const IF_ANY = [
  /^records\.(failed|aborted|reordered|pending|notOffered|atRisk)$/,
  /^producers\..*\.(latencyMs\.p(50|99)|longestStallMs)$/,
  /^groups\..*\.(processed|reprocessed|skipped|readAborted|outOfOrder|output\.\w+|lag|rebalances|longestPauseMs)$/,
  /^mirrors\..*\.(copied|missing|duplicated|behindMs)$/,
  /^canary\.\w+Availability$/,
];

export function describeSeeds(summary: SeedsSummary, name: string, { full = false }): string[] {
  const { runs, outcomes, expectations, unknown } = summary;
  const room = full ? Infinity : ROOM.expectations;
  const shareOf = (share: Share) => `${figure(share.runs)} of ${figure(runs)}`;
  const width = shareOf({ runs, share: 1, seeds: [] }).length;
  const on = (share: Share) => `on ${shareOf(share)} seeds, first on seed ${share.seeds[0]}`;
  return joinSections([
    headingLines(summary, name, runs === 1 ? "seed 1" : `seeds 1 to ${runs}`),
    outcomes.flatMap((outcome) =>
      paragraph(
        `${outcome.kind === "none" ? "no finding" : outcome.kind}, as on seed ${outcome.seeds[0]}: ${outcome.example}`,
        {
          label: `  ${shareOf(outcome).padStart(width)}  `,
          style: colors[outcome.severity],
        },
      ),
    ),
    figureTable(summary, full),
    [
      ...expectationList(expectations, room, ({ path, expected, status, fail, unknown }) => {
        const claim = `${path} is ${wanted(expected)}`;
        if (status === "fail") return `${claim}: fails ${on(fail)}`;
        return status === "unknown"
          ? `${claim}: cannot tell ${on(unknown)}`
          : `${claim} on ${counted(runs, "seed")}`;
      }),
      ...reasonLines(unknown, room),
      ...caveatLines(summary, full ? Infinity : 0),
    ],
    outcomes.some(({ severity }) => severity !== "ok") || !summary.passed
      ? paragraph(`For the story of the worst run, give --seed ${summary.worstSeed} in place of --seeds.`, {
          style: "dim",
        })
      : [],
  ]);
}

function flatten(ranges: FigureRanges, prefix = ""): [string, FigureRange][] {
  return Object.entries(ranges).flatMap(([name, each]): [string, FigureRange][] =>
    typeof each.min === "number"
      ? [[prefix + name, each as FigureRange]]
      : flatten(each as FigureRanges, `${prefix}${name}.`),
  );
}

function figureTable({ figures }: SeedsSummary, full: boolean): string[] {
  const chosen = flatten(figures).filter(
    ([path, { max }]) =>
      ALWAYS.test(path) || (max > 0 && (full || IF_ANY.some((pattern) => pattern.test(path)))),
  );
  const shown = full ? chosen : chosen.slice(0, ROOM.figures);
  const rows = [
    ["", "least", "mean", "most", "most on"],
    ...shown.map(([path, { min, mean, max, maxSeed }]) => [
      printable(path),
      ...[min, mean, max].map((value) => format(path, value)),
      min === max ? "" : `seed ${maxSeed}`,
    ]),
  ];
  const widths = rows[0].map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column].length), 0),
  );
  const [heading, ...lines] = rows.map((row) =>
    row
      .map((cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column])))
      .join("   ")
      .trimEnd(),
  );
  return [styled("dim", heading), ...lines, ...more(chosen.length - shown.length, "figure")];
}

/** A small mean keeps its decimals, so that one loss in ten runs does not read as none. */
function format(path: string, value: number): string {
  if (/Ms(\.|$)/.test(path)) return span(value);
  return value < 100 ? String(Number(value.toPrecision(3))) : figure(value);
}
