// A waiver lets a known difference pass the tests, up to a bound. The check still counts as different in every figure.

import type { Check } from "./compare.ts";
import { missingShares, missOf, strayOf, unseenShares } from "./score.ts";
import { describeCheck } from "./wording.ts";

/**
 * For a time or a count, the largest gap between the model and the real runs, in milliseconds, records or bytes.
 * For an outcome, the largest share of seeds that may give each outcome that no real run gave. A real outcome that too
 * few seeds give is named as `other than` it, with the share that may miss it.
 */
export type Bound = number | Record<string, number>;

export interface Waiver {
  /** Why the model differs, as a sentence without its full stop. */
  cause: string;
  /** By recording, and then by check. */
  bounds: Record<string, Record<string, Bound>>;
}

/** A bound above this many times the gap would hide a change for the worse. */
const LOOSEST = 2;

/** What a waiver of this check must allow. */
export function gapOf(check: Check): Bound {
  return check.kind === "outcome"
    ? { ...unseenShares(check.real, check.model), ...missingShares(check.real, check.model) }
    : Math.ceil(Math.max(missOf(check.real, check.model), strayOf(check.real, check.model)));
}

/** Every difference that has no waiver or has outgrown it, and every waiver that is no longer needed. */
export function complaintsAbout(recording: string, checks: Check[], waivers: Waiver[]): string[] {
  const bounds = boundsOf(recording, waivers);
  const differing = checks.filter(({ agrees }) => !agrees);
  const unneeded = [...bounds.keys()].filter((name) => !differing.some((check) => check.name === name));
  return [
    ...differing.flatMap((check) => {
      const gap = gapOf(check);
      const problem = problemWith(bounds.get(check.name), gap, check.model.length);
      return problem
        ? [`${problem}: ${recording}, ${describeCheck(check)} | gap ${JSON.stringify(gap)}`]
        : [];
    }),
    ...unneeded.map((name) => `The waiver is no longer needed: ${recording}, ${name}`),
  ];
}

/** A few seeds may well have a smaller gap, so this is for checks with all of them. */
export function looseBounds(recording: string, checks: Check[], waivers: Waiver[]): string[] {
  const bounds = boundsOf(recording, waivers);
  return checks.flatMap((check) => {
    const [bound, gap] = [bounds.get(check.name), gapOf(check)];
    const isLoose =
      !check.agrees && typeof bound === "number" && typeof gap === "number" && bound > LOOSEST * gap;
    return isLoose ? `The waiver's bound is too loose: ${recording}, ${check.name} | gap ${gap}` : [];
  });
}

/** For each difference that has no waiver, a bound with some room for a change in the seeds' draws. */
export function missingBounds(recording: string, checks: Check[], waivers: Waiver[]): Record<string, Bound> {
  const bounds = boundsOf(recording, waivers);
  const withRoom = (gap: Bound): Bound =>
    typeof gap === "number"
      ? Math.ceil(gap * 1.3)
      : Object.fromEntries(
          Object.entries(gap).map(([outcome, share]) => [
            outcome,
            Math.min(1, Math.ceil(share * 10 + 1) / 10),
          ]),
        );
  return Object.fromEntries(
    checks
      .filter(({ agrees, name }) => !agrees && !bounds.has(name))
      .map((check) => [check.name, withRoom(gapOf(check))]),
  );
}

function boundsOf(recording: string, waivers: Waiver[]): Map<string, Bound> {
  return new Map(waivers.flatMap(({ bounds }) => Object.entries(bounds[recording] ?? {})));
}

function problemWith(bound: Bound | undefined, gap: Bound, seeds: number): string | null {
  if (bound === undefined) return "No waiver";
  if (typeof bound === "number" && typeof gap === "number")
    return gap > bound ? "Past the waiver's bound" : null;
  if (typeof bound === "number" || typeof gap === "number") return "The waiver's bound is of the wrong kind";
  // A share is rounded up to whole seeds.
  const isPast = Object.entries(gap).some(
    ([outcome, share]) => share > Math.ceil((bound[outcome] ?? 0) * seeds) / seeds,
  );
  return isPast ? "Past the waiver's bound" : null;
}
