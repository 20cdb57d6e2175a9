// Compares a run that skipped ahead with exact runs of the same scenario. docs/skipping.md has the rules.

import type { Outcome } from "../../../sim/index.ts";
import { sumOf } from "../../../sim/kernel/collections.ts";
import { MS } from "../../../sim/kernel/time.ts";
import type { Plan } from "../../../sim/scenario/plan/plan.ts";

export type Figures = Map<string, number | string>;

/** A figure may be off by this share of itself, whatever the seeds give. */
const SHARE = 0.01;
const METRIC_SHARE = 0.02;
/** A window has only a dozen of an idle connection's polls, and perhaps one commit that ends a poll early. */
const POLL_SHARE = 0.05;
/** A run's extremes are those of its windows and faults, so they may be milder by this share. They may not be more extreme. */
const EXTREME_SHARE = 0.25;
/** Each series of a metric is compared by its mean in so many parts of the run. */
const SERIES_PARTS = 4;
const IGNORED = new Set([
  "digest",
  "seed",
  "skippedAhead",
  "findings",
  "verdict",
  "expectations",
  "unknown",
  "assumed",
]);

export function figuresOf({ report, metrics }: Outcome): Figures {
  const figures: Figures = new Map();
  const add = (path: string, value: unknown) => {
    if (typeof value === "number") figures.set(path, value);
    else if (
      typeof value !== "object" ||
      value === null ||
      (typeof Object.values(value)[0] === "number" && Array.isArray(value))
    )
      figures.set(path, String(value));
    else for (const [key, inner] of Object.entries(value)) add(`${path}.${key}`, inner);
  };
  for (const [key, value] of Object.entries(report)) if (!IGNORED.has(key)) add(key, value);
  // The wording of a verdict follows from the findings, apart from its figures and names.
  figures.set("verdict", report.findings[0]?.kind ?? "no finding");
  for (const { kind, severity } of report.findings) figures.set(`findings.${kind}.${severity}`, "found");
  for (const { path, status } of report.expectations) figures.set(`expectations.${path}`, status);
  for (const { name, of, values } of metrics) {
    if (of?.label === "broker") continue;
    const length = Math.ceil(values.length / SERIES_PARTS);
    for (let part = 0; part < SERIES_PARTS; part++) {
      const known = values.slice(part * length, (part + 1) * length).filter((value) => !Number.isNaN(value));
      figures.set(
        `series.${name}.${of?.name ?? "all"}.${part}`,
        sumOf(known, (value) => value) / (known.length || 1),
      );
    }
  }
  return figures;
}

/** Which records are on their way at a given moment depends on where the producers' lingering began. */
export const onTheWayMs = ({ clusters: [{ producers }] }: Plan): number =>
  2 + Math.max(0, ...producers.map(({ config }) => config["linger.ms"]));

/** The least difference that counts, for each figure. */
export function resolutionOf(plan: Plan): (path: string) => number {
  const {
    clusters: [{ producers }],
    timeline,
  } = plan;
  const rate = Math.max(
    sumOf(producers, (producer) => producer.rate),
    ...timeline.map((action) => (action.do === "set-rate" ? action.rate : 0)),
  );
  const onTheWay = Math.ceil((rate * onTheWayMs(plan)) / MS);
  return (path) => {
    if (path.endsWith(".lost")) return onTheWay;
    if (/\.(sent|notOffered)$|^events\./.test(path)) return 0;
    if (
      /\.(pending|acked|processed|atRisk|duplicated|reprocessed|lag|maxLag)$|ConsumerLag|errors\./.test(path)
    )
      return onTheWay;
    return /Ms\b/.test(path) ? 0.05 : 0;
  };
}

function shareOf(path: string): number {
  if (/\.(sent|acked|processed)$/.test(path)) return 0;
  if (!/^(metrics|series)\.|Ms\./.test(path)) return SHARE;
  return path.includes(".Fetch") ? POLL_SHARE : METRIC_SHARE;
}

/** Describes each figure that is too far outside the exact runs' range, by its path. */
export function differences(
  skipped: Figures,
  exact: readonly Figures[],
  resolution: (path: string) => number,
): Map<string, string> {
  const found = new Map<string, string>();
  for (const path of new Set([...skipped.keys(), ...exact[0].keys()])) {
    if (skipped.get(path) === exact[0].get(path)) continue;
    const isText = typeof (skipped.get(path) ?? exact[0].get(path)) === "string";
    const [own, ...others] = [skipped, ...exact].map((figures) => figures.get(path) ?? (isText ? "none" : 0));
    if (others.includes(own)) continue;
    if (typeof own === "string") {
      found.set(path, `${path} is ${own}, and not ${[...new Set(others)].join(" or ")}`);
      continue;
    }
    const numbers = others.filter((other) => typeof other === "number");
    const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
    const slack = Math.max((high - low) / 2, shareOf(path) * high, resolution(path));
    const short = (value: number) => Number(value.toPrecision(7));
    const isMax = /\.max$|\.longest(Stall|Pause)Ms$|\.pausesMs\./.test(path) && !/ConsumerLag/.test(path);
    const least = low - Math.max(slack, isMax ? EXTREME_SHARE * low : 0);
    const most = high + Math.max(slack, path.endsWith(".min") ? EXTREME_SHARE * high : 0);
    if (!(own >= least && own <= most))
      found.set(path, `${path} is ${short(own)}, outside ${short(low)} to ${short(high)}`);
  }
  return found;
}
