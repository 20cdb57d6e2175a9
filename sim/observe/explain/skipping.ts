import { sumOf } from "../../kernel/collections.ts";
import { roughSpan } from "../../kernel/wording.ts";
import type { SkippedStretch } from "../../report/report.ts";

/** Says how much of a run was skipped. `which` follows the count of stretches. */
export function describeSkipping(stretches: readonly SkippedStretch[], which = ""): string {
  const length = roughSpan(sumOf(stretches, ({ fromMs, toMs }) => toMs - fromMs));
  const count = stretches.length === 1 ? "1 steady stretch" : `${stretches.length} steady stretches`;
  return `${length} in ${count}${which}, where latencies and sizes are estimated from the seconds before.`;
}
