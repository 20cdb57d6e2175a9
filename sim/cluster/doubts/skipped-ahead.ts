// An expectation that holds by less than skipping ahead can be off. docs/skipping.md lists the estimated figures.

import { type Bounds, isObject } from "../../report/expectations.ts";
import type { Report } from "../../report/report.ts";
import type { Claim, Doubt } from "./doubt.ts";

const ESTIMATED =
  /^(traffic|metrics\.(?!.*(Count|Partitions|Isr|Election)))|\.(batches|latencyMs|endToEndMs|pausesMs)\.|\.(sizeBytes|logStartOffset|lag|maxLag|longestStallMs|longestPauseMs)$/;
const EXTREME = /\.(min|max|longestStallMs|longestPauseMs)$|\.pausesMs\./;
/** How far an estimate can be off, as a share of itself. An extreme of steady running comes from a short sample. */
const ERROR = { usual: 0.02, metric: 0.05, extreme: 0.35 };
/** A wait that is longer than this did not happen in steady running, and so was played request by request. */
const LONGEST_STEADY_WAIT_MS = 250;

export function skippedAheadDoubts({ skippedAhead }: Report): Doubt[] {
  const text =
    "Steady stretches were skipped, and an estimated figure is too close to its limit. Run with --exact to be sure.";
  return skippedAhead.length > 0 ? [{ text, couldBreak: isClose }] : [];
}

function isClose({ section, path, expected, actual }: Claim): boolean {
  const name = path.join(".");
  if (typeof actual !== "number" || actual === 0 || !ESTIMATED.test(name)) return false;
  const isSampled = EXTREME.test(name) && (section === "metrics" || actual <= LONGEST_STEADY_WAIT_MS);
  const error = actual * ERROR[isSampled ? "extreme" : section === "metrics" ? "metric" : "usual"];
  const limits = isObject(expected) ? Object.values(expected as Bounds) : [expected];
  return limits.some((limit) => typeof limit === "number" && Math.abs(limit - actual) <= error);
}
